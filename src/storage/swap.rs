//! Replaces one file, unless someone else has changed it first.

use std::io;
use std::path::{Path, PathBuf};

use super::disk::{Disk, create_folders};
use super::in_use;

/// The replacement, creation or removal of one file. `None` for a text means that there is no file.
pub struct Swap<'a> {
    disk: &'a dyn Disk,
    pub target: PathBuf,
    /// Holds the new text until the swap, and usually the old text after it. It is beside the
    /// target, and has a name that Obsidian and the scan skip.
    pub temp_file: PathBuf,
    /// The file whose permissions and attributes the new text gets.
    template: PathBuf,
    before: Option<&'a [u8]>,
    after: Option<&'a [u8]>,
}

impl<'a> Swap<'a> {
    /// `tag` makes the temporary file's name unique.
    pub fn new(
        disk: &'a dyn Disk,
        path: PathBuf,
        tag: &str,
        before: Option<&'a str>,
        after: Option<&'a str>,
    ) -> Self {
        // An edit follows a symlink. A removal deletes the link, and leaves the file that it points at.
        let follows_symlink = before.is_some() && after.is_some() && path.is_symlink();
        let target = if follows_symlink { path.canonicalize().unwrap_or(path) } else { path };
        let temp_file = target.with_file_name(format!(".palimpsest-{tag}.tmp"));
        let (before, after) = (before.map(str::as_bytes), after.map(str::as_bytes));
        Self { disk, template: target.clone(), target, temp_file, before, after }
    }

    /// For a note that is being moved: it keeps the permissions and attributes that it has at `path`.
    pub fn moved_from(mut self, path: Option<PathBuf>) -> Self {
        if self.before.is_none()
            && let Some(path) = path
        {
            self.template = path;
        }
        self
    }

    pub fn folder(&self) -> &Path {
        self.target.parent().unwrap_or(&self.target)
    }

    /// Writes and syncs the temporary file.
    pub fn prepare(&self) -> io::Result<()> {
        self.write_temp_file()?;
        self.sync_temp_file()
    }

    pub fn sync_temp_file(&self) -> io::Result<()> {
        if self.after.is_some() { self.disk.sync(&self.temp_file) } else { Ok(()) }
    }

    pub fn write_temp_file(&self) -> io::Result<()> {
        let Some(after) = self.after else { return Ok(()) };
        create_folders(self.disk, self.folder())?;
        self.disk.create(&self.temp_file, after, &self.template)
    }

    /// Puts the new text in place. Returns false if the target holds anything but `before`, and
    /// leaves the other writer's text there.
    pub fn replace_target(&self) -> io::Result<bool> {
        match self.try_replace_target() {
            Err(cause) if matches!(cause.kind(), io::ErrorKind::AlreadyExists | io::ErrorKind::NotFound) => {
                Ok(false)
            }
            outcome => outcome,
        }
    }

    /// True if the target holds `before`.
    pub fn target_is_unchanged(&self) -> io::Result<bool> {
        Ok(self.disk.read(&self.target)?.as_deref() == self.before)
    }

    /// True if the temporary file holds someone else's text, which could not be put back.
    pub fn has_displaced_a_save(&self) -> bool {
        let Ok(Some(text)) = self.disk.read(&self.temp_file) else { return false };
        // A write that failed may have left only the start of the new text.
        Some(text.as_slice()) != self.before && !self.after.is_some_and(|after| after.starts_with(&text))
    }

    fn try_replace_target(&self) -> io::Result<bool> {
        let Self { disk, target, temp_file, .. } = self;
        // Each try compares afresh: the program that has the note open may be saving it.
        match in_use::retry(|| self.compare_and_rename())? {
            Renamed::Nothing => return Ok(false),
            Renamed::NewText => return Ok(true),
            Renamed::OldTextToTempFile => {}
        }
        // An editor can save between the comparison and the rename, so the displaced file is checked too.
        if disk.read(temp_file)?.as_deref() == self.before {
            return Ok(true);
        }
        if self.after.is_some() {
            disk.exchange(temp_file, target)?;
        } else {
            in_use::retry(|| disk.rename_new(temp_file, target))?;
        }
        Ok(false)
    }

    fn compare_and_rename(&self) -> io::Result<Renamed> {
        let Self { disk, target, temp_file, .. } = self;
        if !self.target_is_unchanged()? {
            return Ok(Renamed::Nothing);
        }
        if self.before.is_none() {
            disk.rename_new(temp_file, target)?;
            return Ok(Renamed::NewText);
        }
        if self.after.is_none() {
            disk.rename(target, temp_file)?;
        } else if !disk.exchange(temp_file, target)? {
            disk.rename(temp_file, target)?;
            return Ok(Renamed::NewText);
        }
        Ok(Renamed::OldTextToTempFile)
    }
}

enum Renamed {
    /// Someone else has changed the target.
    Nothing,
    /// The new text is in place, and no old file is left to check.
    NewText,
    OldTextToTempFile,
}
