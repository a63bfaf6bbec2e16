//! Every write to a campaign, as steps small enough for a test to fail or cut off each one.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

pub trait Disk: Send + Sync {
    /// A file's bytes, or nothing if there is no such file.
    fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>>;
    fn create_folder(&self, path: &Path) -> io::Result<()>;
    /// Makes a file that must not exist yet, with the permissions of `like` if that does.
    fn create(&self, path: &Path, bytes: &[u8], like: &Path) -> io::Result<()>;
    fn append(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;
    /// Makes a file's bytes, or a folder's names, survive a loss of power.
    fn sync(&self, path: &Path) -> io::Result<()>;
    /// Renames over whatever is there.
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;
    /// Renames, or fails with `AlreadyExists`.
    fn rename_new(&self, from: &Path, to: &Path) -> io::Result<()>;
    /// Exchanges two names in one step. False where the file system cannot.
    fn exchange(&self, a: &Path, b: &Path) -> io::Result<bool>;
    fn remove(&self, path: &Path) -> io::Result<()>;
}

#[derive(Debug)]
pub struct RealDisk;

impl Disk for RealDisk {
    fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        match fs::read(path) {
            Err(cause) if crate::storage::paths::is_missing(&cause) => Ok(None),
            read => read.map(Some),
        }
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        match fs::create_dir(path) {
            Err(_) if path.is_dir() => Ok(()),
            made => made,
        }
    }

    fn create(&self, path: &Path, bytes: &[u8], like: &Path) -> io::Result<()> {
        let mut file = File::create_new(path)?;
        if let Ok(model) = fs::metadata(like) {
            // Only root may give a file away, and some file systems have no modes; neither stops a write.
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                let _ = fchown(&file, Some(model.uid()), Some(model.gid()));
            }
            let _ = file.set_permissions(model.permissions());
        }
        file.write_all(bytes)
    }

    fn append(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        // Reopened for every event: git replaces the file, and an old handle would write to the deleted copy.
        OpenOptions::new().append(true).create(true).open(path)?.write_all(bytes)
    }

    fn sync(&self, path: &Path) -> io::Result<()> {
        let synced = match cfg!(windows) {
            true if path.is_dir() => Ok(()),
            true => OpenOptions::new().append(true).open(path)?.sync_all(),
            false => File::open(path)?.sync_all(),
        };
        match synced {
            Err(cause) if is_unsupported(&cause) => Ok(()),
            synced => synced,
        }
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        // On Windows a virus scanner or an indexer holds a fresh file for a moment.
        #[cfg(windows)]
        for _ in 0..20 {
            match fs::rename(from, to) {
                Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => {
                    std::thread::sleep(std::time::Duration::from_millis(25));
                }
                renamed => return renamed,
            }
        }
        fs::rename(from, to)
    }

    fn rename_new(&self, from: &Path, to: &Path) -> io::Result<()> {
        match rename_specially(from, to, false)? {
            true => Ok(()),
            false if to.symlink_metadata().is_ok() => Err(io::ErrorKind::AlreadyExists.into()),
            false => self.rename(from, to),
        }
    }

    fn exchange(&self, a: &Path, b: &Path) -> io::Result<bool> {
        rename_specially(a, b, true)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        match fs::remove_file(path) {
            Err(cause) if crate::storage::paths::is_missing(&cause) => Ok(()),
            removed => removed,
        }
    }
}

fn is_unsupported(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported)
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn rename_specially(from: &Path, to: &Path, exchange: bool) -> io::Result<bool> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    let flags = if exchange { RenameFlags::EXCHANGE } else { RenameFlags::NOREPLACE };
    match renameat_with(CWD, from, CWD, to, flags) {
        Ok(()) => Ok(true),
        Err(errno) if errno == rustix::io::Errno::NOTSUP || is_unsupported(&errno.into()) => Ok(false),
        Err(errno) => Err(errno.into()),
    }
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn rename_specially(_from: &Path, _to: &Path, _exchange: bool) -> io::Result<bool> {
    Ok(false)
}

/// Makes a folder and those above it, durably.
pub fn create_folders(disk: &dyn Disk, folder: &Path) -> io::Result<()> {
    let Some(parent) = folder.parent().filter(|_| !folder.is_dir()) else { return Ok(()) };
    create_folders(disk, parent)?;
    disk.create_folder(folder)?;
    disk.sync(parent)
}
