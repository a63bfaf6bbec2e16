//! Writes files outside any commit and the ledger, such as a new campaign's skeleton and its settings.

use std::io;
use std::path::Path;

use super::disk::{Disk, create_folders};
use super::paths::without_verbatim_prefix;
use super::swap::Swap;
use crate::error::{Code, Error, Result};

/// Replaces the file at `path` atomically, provided that it still holds `before`. If `before` is
/// `None`, the file must not exist.
pub fn write_file(disk: &dyn Disk, path: &Path, before: Option<&str>, after: &str) -> Result<()> {
    let path = std::path::absolute(path).map_err(|cause| Error::io("find", path.display(), &cause))?;
    let tag = format!("{}-{:08x}", std::process::id(), crc32fast::hash(after.as_bytes()));
    let swap = Swap::new(disk, path.clone(), &tag, before, Some(after));
    let write = || -> io::Result<bool> {
        swap.prepare()?;
        let is_replaced = swap.replace_target()?;
        disk.sync(swap.folder())?;
        Ok(is_replaced)
    };
    let is_replaced = write();
    let path = without_verbatim_prefix(&path);
    if !matches!(is_replaced, Ok(true)) && swap.has_displaced_a_save() {
        let kept = without_verbatim_prefix(&swap.temp_file);
        return Err(Error::new(
            Code::Changed,
            format!("{} was saved while it was being replaced", path.display()),
        )
        .with_hint(format!("what was saved is in {}", kept.display())));
    }
    let _ = disk.remove(&swap.temp_file);
    if !is_replaced.map_err(|cause| Error::io("write", path.display(), &cause))? {
        return Err(Error::new(Code::Changed, format!("{} is not as it was a moment ago", path.display()))
            .with_hint("it was left alone; try again"));
    }
    Ok(())
}

/// Creates a folder and any missing parents.
pub fn make_folder(disk: &dyn Disk, path: &Path) -> Result<()> {
    let created = std::path::absolute(path).and_then(|path| create_folders(disk, &path));
    created.map_err(|cause| Error::io("create", without_verbatim_prefix(path).display(), &cause))
}
