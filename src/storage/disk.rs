//! The file operations that every write is made of. They are behind a trait, and small, so that a
//! test can make any one of them fail.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use super::in_use;
use super::paths::is_missing;

/// A file system.
pub trait Disk: Send + Sync {
    /// A file's bytes, or `None` if there is no such file.
    fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>>;
    /// Creates a folder, unless it exists. Its parent must exist.
    fn create_folder(&self, path: &Path) -> io::Result<()>;
    /// Creates a file that must not exist yet. If `template` exists, the file gets its owner, permissions,
    /// extended attributes and creation time, as far as the system allows.
    fn create(&self, path: &Path, bytes: &[u8], template: &Path) -> io::Result<()>;
    /// Adds bytes to the end of a file, creating it if need be.
    fn append(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;
    /// Makes a file's bytes, or a folder's names, survive a loss of power.
    fn sync(&self, path: &Path) -> io::Result<()>;
    /// Renames a file, replacing any file at `to`. It does not wait for a file that is in use, since
    /// whoever has that open may be changing it.
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;
    /// Renames a file, or fails with `AlreadyExists` if there is one at `to`.
    fn rename_new(&self, from: &Path, to: &Path) -> io::Result<()>;
    /// Exchanges two files atomically. Returns false, having done nothing, if the file system cannot.
    fn exchange(&self, a: &Path, b: &Path) -> io::Result<bool>;
    /// Removes a file. It is no error if there is none.
    fn remove(&self, path: &Path) -> io::Result<()>;
}

/// The operating system's file system.
#[derive(Debug)]
pub struct RealDisk;

impl Disk for RealDisk {
    fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        match in_use::retry(|| fs::read(path)) {
            Err(cause) if is_missing(&cause) => Ok(None),
            read => read.map(Some),
        }
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        match fs::create_dir(path) {
            Err(_) if path.is_dir() => Ok(()),
            created => created,
        }
    }

    fn create(&self, path: &Path, bytes: &[u8], template: &Path) -> io::Result<()> {
        let mut file = File::create_new(path)?;
        copy_metadata(template, &file);
        file.write_all(bytes)
    }

    fn append(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        // Reopened for every event: git replaces the file, and an old handle would write to the deleted copy.
        in_use::retry(|| OpenOptions::new().append(true).create(true).open(path))?.write_all(bytes)
    }

    fn sync(&self, path: &Path) -> io::Result<()> {
        let synced = if !cfg!(windows) {
            File::open(path)?.sync_all()
        } else if path.is_dir() {
            Ok(())
        } else {
            // Windows syncs only a file that is open for writing.
            in_use::retry(|| OpenOptions::new().append(true).open(path))?.sync_all()
        };
        match synced {
            Err(cause) if is_unsupported(&cause) => Ok(()),
            synced => synced,
        }
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        match fs::rename(from, to) {
            // Windows gives the same error for a file that is open as for one that is read-only.
            Err(cause) if cfg!(windows) && cause.kind() == io::ErrorKind::PermissionDenied => {
                if fs::metadata(to).is_ok_and(|file| file.permissions().readonly()) {
                    return Err(io::Error::new(cause.kind(), "it is marked read-only"));
                }
                Err(io::ErrorKind::ResourceBusy.into())
            }
            renamed => renamed,
        }
    }

    fn rename_new(&self, from: &Path, to: &Path) -> io::Result<()> {
        if rename_atomically(from, to, RenameMode::NoReplace)? {
            return Ok(());
        }
        if to.symlink_metadata().is_ok() {
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        self.rename(from, to)
    }

    fn exchange(&self, a: &Path, b: &Path) -> io::Result<bool> {
        rename_atomically(a, b, RenameMode::Exchange)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        #[cfg(windows)]
        clear_read_only(path);
        match in_use::retry(|| fs::remove_file(path)) {
            Err(cause) if is_missing(&cause) => Ok(()),
            removed => removed,
        }
    }
}

/// Only root may change a file's owner, and some file systems have no modes or attributes. None of that stops
/// a write.
fn copy_metadata(template: &Path, file: &File) {
    let Ok(metadata) = fs::metadata(template) else { return };
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};

        use xattr::FileExt;

        let _ = fchown(file, Some(metadata.uid()), Some(metadata.gid()));
        for name in xattr::list_deref(template).into_iter().flatten() {
            if let Ok(Some(value)) = xattr::get_deref(template, &name) {
                let _ = file.set_xattr(&name, &value);
            }
        }
    }
    // Linux has no call that sets the creation time.
    #[cfg(any(target_os = "macos", windows))]
    if let Ok(created) = metadata.created() {
        #[cfg(target_os = "macos")]
        use std::os::macos::fs::FileTimesExt;
        #[cfg(windows)]
        use std::os::windows::fs::FileTimesExt;

        let _ = file.set_times(fs::FileTimes::new().set_created(created));
    }
    // Permissions come last, since a read-only file takes no attributes. They are not copied on Windows,
    // which cannot sync a read-only file.
    #[cfg(unix)]
    let _ = file.set_permissions(metadata.permissions());
}

/// Some Windows file systems refuse to remove a file that is marked read-only.
#[cfg(windows)]
#[expect(clippy::permissions_set_readonly_false, reason = "on Windows it changes no one's access")]
fn clear_read_only(path: &Path) {
    if let Ok(mut permissions) = fs::symlink_metadata(path).map(|file| file.permissions())
        && permissions.readonly()
    {
        permissions.set_readonly(false);
        let _ = fs::set_permissions(path, permissions);
    }
}

fn is_unsupported(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported)
}

enum RenameMode {
    Exchange,
    NoReplace,
}

/// Returns false, having done nothing, if the system or the file system lacks this kind of rename.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn rename_atomically(from: &Path, to: &Path, mode: RenameMode) -> io::Result<bool> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    let flags = match mode {
        RenameMode::Exchange => RenameFlags::EXCHANGE,
        RenameMode::NoReplace => RenameFlags::NOREPLACE,
    };
    match renameat_with(CWD, from, CWD, to, flags) {
        Ok(()) => Ok(true),
        Err(errno) if errno == rustix::io::Errno::NOTSUP || is_unsupported(&errno.into()) => Ok(false),
        Err(errno) => Err(errno.into()),
    }
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn rename_atomically(_from: &Path, _to: &Path, _mode: RenameMode) -> io::Result<bool> {
    Ok(false)
}

/// Creates a folder and any missing parents, so that they survive a loss of power.
pub fn create_folders(disk: &dyn Disk, folder: &Path) -> io::Result<()> {
    let Some(parent) = folder.parent() else { return Ok(()) };
    if folder.is_dir() {
        return Ok(());
    }
    create_folders(disk, parent)?;
    disk.create_folder(folder)?;
    disk.sync(parent)
}
