# A tag such as v0.2.0 drafts a release with a wheel, an archive and their checksums for each system.
# A run that is started by hand only builds them.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, name: linux-x86-64 }
          - { runner: ubuntu-24.04-arm, name: linux-arm }
          - { runner: macos-15-intel, name: macos-x86-64 }
          - { runner: macos-15, name: macos-arm }
          - { runner: windows-2025, name: windows-x86-64 }
          - { runner: windows-11-arm, name: windows-arm }
    name: build (${{ matrix.name }})
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      # The program then needs no Visual C++ runtime on the user's computer.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
      CARGO_TARGET_AARCH64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@1.95.0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install "maturin>=1.9,<2" "ziglang; sys_platform == 'linux'"
      - run: cargo install --locked cargo-bundle-licenses
      - run: python scripts/package.py
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist/*
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Check that the tag is the version in Cargo.toml
        run: grep -qFx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - name: Check the files against their checksums
        working-directory: dist
        run: sha256sum --check ./*.sha256
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --notes-file CHANGELOG.md
