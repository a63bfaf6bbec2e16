"""Builds this system's wheel and archive in dist/, with a checksum for each, and tries the wheel.

It needs `pip install maturin ziglang` and `cargo install cargo-bundle-licenses`.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
DIST = PROJECT / "dist"
IS_WINDOWS = sys.platform == "win32"
PROGRAM = "palimpsest.exe" if IS_WINDOWS else "palimpsest"


def run(*command: str | Path, folder: Path = PROJECT) -> None:
    subprocess.run(command, cwd=folder, check=True)


def build_wheel() -> Path:
    run("cargo", "bundle-licenses", "--format", "yaml", "--output", "LICENSE-THIRD-PARTY.yml")
    # Zig links against an old glibc, whichever one this system has.
    portability = ["--zig", "--compatibility", "manylinux_2_17"] if sys.platform == "linux" else []
    run("maturin", "build", "--release", "--out", DIST, *portability)
    return max(DIST.glob("palimpsest-*.whl"), key=os.path.getmtime)


def try_wheel(wheel: Path) -> None:
    """Installs it in a new environment outside the checkout, and asks the demo for a brief."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        venv.create(folder / "env", with_pip=True)
        programs = folder / "env" / ("Scripts" if IS_WINDOWS else "bin")
        run(programs / "python", "-m", "pip", "install", "--no-index", wheel, folder=folder)
        run(programs / PROGRAM, "init", "--demo", "seagate", folder=folder)
        ask = [programs / PROGRAM, "-C", "seagate", "context", "I ask the component dealer about the token"]
        brief = subprocess.check_output(ask, cwd=folder, encoding="utf-8")
    if "Marlena" not in brief:
        sys.exit(f"The installed program's brief lacks Marlena:\n{brief}")


def build_archive(wheel: Path) -> Path:
    """Packs the wheel's program for people who have no Python."""
    _, version, _, _, platforms = wheel.stem.split("-")
    name = f"palimpsest-{version}-{platforms.split('.')[0]}"
    with tempfile.TemporaryDirectory() as parent, zipfile.ZipFile(wheel) as contents:
        folder = Path(parent) / name
        shutil.copytree(PROJECT / "docs", folder / "docs")
        for file in [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *PROJECT.glob("LICENSE-*")]:
            shutil.copy(file, folder)
        (folder / PROGRAM).write_bytes(contents.read(f"palimpsest-{version}.data/scripts/{PROGRAM}"))
        (folder / PROGRAM).chmod(0o755)
        return Path(shutil.make_archive(str(DIST / name), "zip" if IS_WINDOWS else "gztar", parent, name))


def write_checksum(file: Path) -> None:
    line = f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n"
    file.with_name(f"{file.name}.sha256").write_bytes(line.encode())


def main() -> None:
    wheel = build_wheel()
    try_wheel(wheel)
    for file in [wheel, build_archive(wheel)]:
        write_checksum(file)
        print(file)


if __name__ == "__main__":
    main()
