//! Writes files that are not story: a new campaign's skeleton and settings.

use std::io;
use std::path::Path;

use super::disk::{Disk, create_folders};
use super::swap::Swap;
use crate::error::{Code, Error, Result};

/// Replaces the file at `path` in one step, provided that it still holds `before`.
pub fn write_file(disk: &dyn Disk, path: &Path, before: Option<&str>, after: &str) -> Result<()> {
    let path = std::path::absolute(path).map_err(|cause| Error::io("find", path.display(), &cause))?;
    let tag = format!("{}-{:08x}", std::process::id(), crc32fast::hash(after.as_bytes()));
    let swap = Swap::new(disk, path.clone(), &tag, before, Some(after));
    let write = || -> io::Result<bool> {
        swap.stage()?;
        let landed = swap.land()?;
        disk.sync(swap.folder())?;
        Ok(landed)
    };
    let landed = write();
    let _ = disk.remove(&swap.spare);
    match landed.map_err(|cause| Error::io("write", path.display(), &cause))? {
        true => Ok(()),
        false => Err(Error::new(Code::Changed, format!("{} is not as it was a moment ago", path.display()))
            .with_hint("it was left alone; try again")),
    }
}

pub fn make_folder(disk: &dyn Disk, path: &Path) -> Result<()> {
    let made = std::path::absolute(path).and_then(|path| create_folders(disk, &path));
    made.map_err(|cause| Error::io("create", path.display(), &cause))
}
