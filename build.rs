//! Writes the o200k token vocabulary as a hash table that the binary embeds and uses without parsing.
//! Also hashes the source code whose results are cached, so that a changed build ignores old caches.

use std::path::{Path, PathBuf};
use std::{env, fs};

include!("src/search/tokens/table.rs");

fn main() {
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    if !out_dir.join("o200k.slots").exists() {
        write_table(&out_dir);
    }
    let mut sources = Vec::new();
    for folder in ["src/markdown", "src/model", "src/search"] {
        println!("cargo::rerun-if-changed={folder}");
        read_sources(Path::new(folder), &mut sources);
    }
    println!("cargo::rerun-if-changed=campaigns");
    println!("cargo::rustc-env=PALIMPSEST_READER={:016x}", xxhash_rust::xxh3::xxh3_64(&sources));
}

/// Appends every file under `folder` to `sources`, in a fixed order.
fn read_sources(folder: &Path, sources: &mut Vec<u8>) {
    let entries = fs::read_dir(folder).expect("the source folder exists");
    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    for path in paths {
        if path.is_dir() {
            read_sources(&path, sources);
        } else {
            sources.extend(fs::read(path).unwrap_or_default());
        }
    }
}

/// Writes the two files of the token table. `src/search/tokens/table.rs` describes their layout.
fn write_table(out_dir: &Path) {
    let vocabulary = tiktoken_rs::o200k_base().expect("the vocabulary ships with the crate");
    let (mut slots, mut tokens) = (vec![0_u32; SLOTS], vec![0_u8]);
    for token in (0..).map_while(|rank| vocabulary.decode_bytes(&[rank]).ok()) {
        let slot = probes(&token).find(|&slot| slots[slot] == 0).expect("the table has room");
        slots[slot] = tokens.len() as u32;
        tokens.push(token.len() as u8);
        tokens.extend(token);
    }
    let slots: Vec<u8> = slots.iter().flat_map(|offset| offset.to_le_bytes()).collect();
    fs::write(out_dir.join("o200k.words"), tokens).expect("OUT_DIR is writable");
    fs::write(out_dir.join("o200k.slots"), slots).expect("OUT_DIR is writable");
}
