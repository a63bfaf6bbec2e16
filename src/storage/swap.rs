//! Replaces one file, unless someone else has changed it first.

use std::io;
use std::path::{Path, PathBuf};

use super::disk::{Disk, create_folders};

pub struct Swap<'a> {
    disk: &'a dyn Disk,
    pub target: PathBuf,
    /// Beside the target, with a name that Obsidian and the scan skip.
    pub spare: PathBuf,
    before: Option<&'a [u8]>,
    after: Option<&'a [u8]>,
}

impl<'a> Swap<'a> {
    pub fn new(
        disk: &'a dyn Disk,
        path: PathBuf,
        tag: &str,
        before: Option<&'a str>,
        after: Option<&'a str>,
    ) -> Self {
        // An edit goes through a symlink; a removal takes the link and leaves what it points at.
        let through = before.is_some() && after.is_some() && path.is_symlink();
        let target = if through { path.canonicalize().unwrap_or(path) } else { path };
        let spare = target.with_file_name(format!(".palimpsest-{tag}.tmp"));
        Self { disk, target, spare, before: before.map(str::as_bytes), after: after.map(str::as_bytes) }
    }

    pub fn folder(&self) -> &Path {
        self.target.parent().unwrap_or(&self.target)
    }

    pub fn stage(&self) -> io::Result<()> {
        self.write().and_then(|()| self.sync())
    }

    pub fn sync(&self) -> io::Result<()> {
        self.after.map_or(Ok(()), |_| self.disk.sync(&self.spare))
    }

    pub fn write(&self) -> io::Result<()> {
        let Some(after) = self.after else { return Ok(()) };
        create_folders(self.disk, self.folder())?;
        self.disk.create(&self.spare, after, &self.target)
    }

    /// False if the target no longer holds `before`; the other writer's text is then in place.
    pub fn land(&self) -> io::Result<bool> {
        match self.try_landing() {
            Err(cause) if matches!(cause.kind(), io::ErrorKind::AlreadyExists | io::ErrorKind::NotFound) => {
                Ok(false)
            }
            landed => landed,
        }
    }

    /// Whether the target holds `before` again.
    pub fn is_put_back(&self) -> io::Result<bool> {
        Ok(self.disk.read(&self.target)?.as_deref() == self.before)
    }

    fn try_landing(&self) -> io::Result<bool> {
        let Self { disk, target, spare, .. } = self;
        if disk.read(target)?.as_deref() != self.before {
            return Ok(false);
        }
        if self.before.is_none() {
            return disk.rename_new(spare, target).map(|()| true);
        }
        if self.after.is_none() {
            disk.rename(target, spare)?;
        } else if !disk.exchange(spare, target)? {
            return disk.rename(spare, target).map(|()| true);
        }
        // A save can land between the compare and the rename, so the displaced file is checked too.
        if disk.read(spare)?.as_deref() == self.before {
            return Ok(true);
        }
        match self.after {
            Some(_) => disk.exchange(spare, target).map(|_| false),
            None => disk.rename_new(spare, target).map(|()| false),
        }
    }
}
