//! Lays the o200k vocabulary out as a hash table that the binary can use without loading it, and
//! fingerprints the code whose results the cache holds.

use std::path::{Path, PathBuf};
use std::{env, fs};

include!("src/search/tokens/table.rs");

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    if !out.join("o200k.slots").exists() {
        write_table(&out);
    }
    let mut sources = Vec::new();
    for folder in ["src/markdown", "src/model", "src/search"] {
        println!("cargo::rerun-if-changed={folder}");
        read_sources(Path::new(folder), &mut sources);
    }
    println!("cargo::rerun-if-changed=campaigns");
    println!("cargo::rustc-env=PALIMPSEST_READER={:016x}", xxhash_rust::xxh3::xxh3_64(&sources));
}

fn read_sources(folder: &Path, sources: &mut Vec<u8>) {
    let entries = fs::read_dir(folder).expect("the sources are there");
    let mut files: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    files.sort();
    sources.extend(files.iter().flat_map(|file| fs::read(file).unwrap_or_default()));
}

fn write_table(out: &Path) {
    let vocabulary = tiktoken_rs::o200k_base().expect("the vocabulary ships with the crate");
    let (mut slots, mut words) = (vec![0_u32; SLOTS], vec![0_u8]);
    for token in (0..).map_while(|rank| vocabulary.decode_bytes(&[rank]).ok()) {
        let slot = probes(&token).find(|&slot| slots[slot] == 0).expect("the table has room");
        slots[slot] = words.len() as u32;
        words.push(token.len() as u8);
        words.extend(token);
    }
    let slots: Vec<u8> = slots.iter().flat_map(|offset| offset.to_le_bytes()).collect();
    fs::write(out.join("o200k.words"), words).expect("OUT_DIR is writable");
    fs::write(out.join("o200k.slots"), slots).expect("OUT_DIR is writable");
}
