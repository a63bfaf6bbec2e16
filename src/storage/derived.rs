//! Writes files that are made from the notes, and never over one that a person has made or edited.
//!
//! A file is ours only while its checksum holds. The checksum is in the file, or in a list beside it.

use std::collections::BTreeMap;
use std::path::Path;

use super::disk::Disk;
use crate::error::{Code, Error, Result};

/// Stands in a file's text where its checksum will.
pub const SEAL: &str = "palimpsest-00000000";
const SEAL_START: &str = "palimpsest-";
const LIST: &str = ".palimpsest-export";

/// Each file's path in its folder, and its text.
pub type Files = BTreeMap<String, String>;

#[derive(Debug, Default)]
pub struct Written {
    /// The files that are now up to date, and how many of them were not.
    pub current: Vec<String>,
    pub changed: usize,
    /// The files that are a person's.
    pub kept: Vec<String>,
}

/// Git and sync services may change the line ends, which is no edit.
fn checksum(text: &str) -> String {
    format!("{:08x}", crc32fast::hash(text.replace("\r\n", "\n").as_bytes()))
}

fn sealed(text: &str) -> String {
    text.replacen(SEAL, &format!("{SEAL_START}{}", checksum(text)), 1)
}

fn is_sealed(text: &str) -> bool {
    let seal = text.find(SEAL_START).and_then(|at| text.get(at..at + SEAL.len()));
    seal.is_some_and(|seal| sealed(&text.replacen(seal, SEAL, 1)) == text)
}

/// With no disk it is a dry run.
fn write_file(disk: Option<&dyn Disk>, path: &Path, before: Option<&str>, after: &str) -> Result<()> {
    disk.map_or(Ok(()), |disk| crate::storage::scaffold::write_file(disk, path, before, after))
}

impl Written {
    fn put(
        &mut self,
        disk: Option<&dyn Disk>,
        folder: &Path,
        name: &str,
        text: &str,
        is_ours: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let path = folder.join(name);
        let old = std::fs::read_to_string(&path)
            .ok()
            .filter(|old| !path.is_symlink() && (old == text || is_ours(old)));
        if old.is_none() && path.symlink_metadata().is_ok() {
            self.kept.push(name.to_owned());
            return Ok(());
        }
        if old.as_deref() != Some(text) {
            write_file(disk, &path, old.as_deref(), text)?;
            self.changed += 1;
        }
        self.current.push(name.to_owned());
        Ok(())
    }
}

/// For files that hold [`SEAL`].
pub fn write_sealed(disk: Option<&dyn Disk>, folder: &Path, files: &Files) -> Result<Written> {
    let mut written = Written::default();
    files.iter().try_for_each(|(name, text)| written.put(disk, folder, name, &sealed(text), is_sealed))?;
    Ok(written)
}

/// For a folder of our own making. A file from last time that is no longer wanted is removed.
pub fn write_listed(disk: Option<&dyn Disk>, folder: &Path, files: &Files) -> Result<Written> {
    let list = std::fs::read_to_string(folder.join(LIST)).ok();
    let mut entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    if list.is_none()
        && (folder.is_file() || entries.any(|entry| !entry.file_name().to_string_lossy().starts_with('.')))
    {
        let error = Error::new(
            Code::PathTaken,
            format!("`{}` is not empty, and is no earlier export", folder.display()),
        );
        return Err(error.in_argument("dest").with_hint("name a new folder"));
    }
    let old: Files = list.as_deref().and_then(|list| serde_json::from_str(list).ok()).unwrap_or_default();
    // With a list in place, an export that is cut off can be run again.
    let list =
        list.map_or_else(|| write_file(disk, &folder.join(LIST), None, "{}").map(|()| "{}".to_owned()), Ok)?;
    let mut written = Written::default();
    for (name, text) in files {
        written.put(disk, folder, name, text, |standing| old.get(name) == Some(&checksum(standing)))?;
    }
    for (name, sum) in old.iter().filter(|(name, _)| {
        !files.contains_key(*name) && crate::storage::paths::ensure_writable(name).is_ok()
    }) {
        match std::fs::read_to_string(folder.join(name)) {
            Ok(standing) if checksum(&standing) == *sum => {
                disk.map_or(Ok(()), |disk| disk.remove(&folder.join(name)))
                    .map_err(|cause| Error::io("remove", name, &cause))?;
                written.changed += 1;
            }
            Ok(_) => written.kept.push(name.clone()),
            Err(_) => {}
        }
    }
    let sums: Files = files.iter().map(|(name, text)| (name.clone(), checksum(text))).collect();
    write_file(disk, &folder.join(LIST), Some(&list), &format!("{:#}\n", serde_json::json!(sums)))
        .map(|()| written)
}
