//! Writes files that are generated from the notes, but never over a file that a person has made or edited.
//!
//! A file counts as generated only while its checksum matches. The checksum is stored in the file
//! itself, or in a manifest in the same folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::json;

use super::disk::Disk;
use super::{paths, scaffold};
use crate::error::{Code, Error, Result};
use crate::markdown::link;

/// A placeholder in a generated file's text, which [`write_with_checksums`] replaces with the checksum.
pub const CHECKSUM_PLACEHOLDER: &str = "palimpsest-00000000";
const SEAL_PREFIX: &str = "palimpsest-";
/// The file in which [`write_with_manifest`] stores the checksums.
const MANIFEST: &str = ".palimpsest-export";

/// Maps each file's path within its folder to its text.
pub type Files = BTreeMap<String, String>;

/// What came of writing a set of generated files.
#[derive(Debug, Default)]
pub struct Written {
    /// The files that are up to date, whether or not they had to be written.
    pub up_to_date: Vec<String>,
    /// How many files were written or removed.
    pub changed: usize,
    /// The files that were left alone because a person made or edited them.
    pub left_alone: Vec<String>,
}

/// Line ends are ignored, since git and sync services may change them.
fn checksum(text: &str) -> String {
    format!("{:08x}", crc32fast::hash(text.replace("\r\n", "\n").as_bytes()))
}

fn with_checksum(text: &str) -> String {
    let checksum = checksum(&without_link_targets(text));
    text.replacen(CHECKSUM_PLACEHOLDER, &format!("{SEAL_PREFIX}{checksum}"), 1)
}

/// Obsidian updates the links to a note that is moved or renamed, which must not count as a person's edit.
/// The words that a link shows still count toward the checksum.
fn without_link_targets(text: &str) -> String {
    link::replace_links(text, |link| match &link.label {
        Some(label) if link.wiki => Some(format!("[[{label}]]")),
        None if link.wiki && link.embed => Some("![[]]".to_owned()),
        _ => None,
    })
}

/// True for a generated file that no one has edited.
pub fn has_valid_checksum(text: &str) -> bool {
    let seal = text.find(SEAL_PREFIX).and_then(|start| text.get(start..start + CHECKSUM_PLACEHOLDER.len()));
    let Some(seal) = seal else { return false };
    let unsealed = text.replacen(seal, CHECKSUM_PLACEHOLDER, 1);
    // An earlier release counted the targets of links too.
    with_checksum(&unsealed) == text || seal[SEAL_PREFIX.len()..] == checksum(&unsealed)
}

fn write_file(disk: Option<&dyn Disk>, path: &Path, before: Option<&str>, after: &str) -> Result<()> {
    let Some(disk) = disk else { return Ok(()) };
    scaffold::write_file(disk, path, before, after)
}

impl Written {
    /// Writes one file, unless there is one already whose text fails `is_generated`.
    fn write(
        &mut self,
        disk: Option<&dyn Disk>,
        folder: &Path,
        name: &str,
        text: &str,
        is_generated: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let path = folder.join(name);
        let replaceable_text = fs::read_to_string(&path)
            .ok()
            .filter(|old| !path.is_symlink() && (old == text || is_generated(old)));
        if replaceable_text.is_none() && path.symlink_metadata().is_ok() {
            self.left_alone.push(name.to_owned());
            return Ok(());
        }
        if replaceable_text.as_deref() != Some(text) {
            write_file(disk, &path, replaceable_text.as_deref(), text)?;
            self.changed += 1;
        }
        self.up_to_date.push(name.to_owned());
        Ok(())
    }

    /// Removes a file of an earlier export, unless a person has edited it.
    fn remove(
        &mut self,
        disk: Option<&dyn Disk>,
        folder: &Path,
        name: &str,
        old_checksum: &str,
    ) -> Result<()> {
        let path = folder.join(name);
        let Ok(text) = fs::read_to_string(&path) else { return Ok(()) };
        if checksum(&text) != old_checksum {
            self.left_alone.push(name.to_owned());
            return Ok(());
        }
        if let Some(disk) = disk {
            disk.remove(&path).map_err(|cause| Error::io("remove", name, &cause))?;
        }
        self.changed += 1;
        Ok(())
    }
}

/// Writes files that each contain [`CHECKSUM_PLACEHOLDER`]. With no `disk`, it is a dry run.
pub fn write_with_checksums(disk: Option<&dyn Disk>, folder: &Path, files: &Files) -> Result<Written> {
    let mut written = Written::default();
    for (name, text) in files {
        written.write(disk, folder, name, &with_checksum(text), has_valid_checksum)?;
    }
    Ok(written)
}

/// Writes an export into a folder that is empty or holds an earlier export, and removes the earlier
/// export's files that are not in `files`. With no `disk`, it is a dry run.
pub fn write_with_manifest(disk: Option<&dyn Disk>, folder: &Path, files: &Files) -> Result<Written> {
    let manifest_path = folder.join(MANIFEST);
    let old_manifest = match fs::read_to_string(&manifest_path) {
        Ok(manifest) => manifest,
        Err(_) => {
            ensure_empty(folder)?;
            // The manifest is written first, so that an interrupted export can be run again.
            write_file(disk, &manifest_path, None, "{}")?;
            "{}".to_owned()
        }
    };
    let old_checksums: Files = serde_json::from_str(&old_manifest).unwrap_or_default();
    let mut written = Written::default();
    for (name, text) in files {
        written.write(disk, folder, name, text, |old| old_checksums.get(name) == Some(&checksum(old)))?;
    }
    for (name, old_checksum) in &old_checksums {
        if !files.contains_key(name) && paths::ensure_writable(name).is_ok() {
            written.remove(disk, folder, name, old_checksum)?;
        }
    }
    let checksums: Files = files.iter().map(|(name, text)| (name.clone(), checksum(text))).collect();
    write_file(disk, &manifest_path, Some(&old_manifest), &format!("{:#}\n", json!(checksums)))?;
    Ok(written)
}

/// Refuses a file, or a folder that holds anything but dot files.
fn ensure_empty(folder: &Path) -> Result<()> {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    if folder.is_file() || entries.any(|entry| !entry.file_name().to_string_lossy().starts_with('.')) {
        let message = format!("`{}` is not empty, and is no earlier export", folder.display());
        return Err(Error::new(Code::PathTaken, message).in_argument("dest").with_hint("name a new folder"));
    }
    Ok(())
}
