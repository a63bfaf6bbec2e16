//! The lock that keeps writers apart, and readers from seeing half a commit.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};

use super::disk::{Disk, RealDisk};
use super::paths::LOCAL;
use crate::error::{Code, Error, Result};

const PATIENCE: Duration = Duration::from_secs(10);

/// Held until dropped. The system releases it if the process dies.
#[derive(Debug)]
pub struct Lock {
    _file: Option<File>,
}

impl Lock {
    /// Whether this copy of the campaign has ever been written to.
    pub fn exists(root: &Path) -> bool {
        root.join(LOCAL).join("lock").exists()
    }

    /// Creates nothing: where no one has written, there is no half commit to see.
    pub fn shared(root: &Path) -> Result<Self> {
        let open = |name: &str| File::open(root.join(LOCAL).join(name)).ok();
        let Some(file) = open("lock") else { return Ok(Self { _file: None }) };
        Self::through(open("gate"), file, File::try_lock_shared)
    }

    pub fn exclusive(root: &Path) -> Result<Self> {
        let local = local_folder(root)?;
        let open = |name: &str| {
            let opened = OpenOptions::new().append(true).read(true).create(true).open(local.join(name));
            opened.map_err(|cause| Error::io("open", format_args!("{LOCAL}/{name}"), &cause))
        };
        Self::through(Some(open("gate")?), open("lock")?, File::try_lock)
    }

    /// Everyone waits for the lock while holding the gate, so a stream of readers cannot starve a writer.
    fn through(gate: Option<File>, file: File, attempt: Attempt) -> Result<Self> {
        let deadline = Instant::now() + PATIENCE;
        if let Some(gate) = &gate {
            wait(gate, File::try_lock, deadline)?;
        }
        wait(&file, attempt, deadline)?;
        if let Some(gate) = &gate {
            let _ = gate.unlock();
        }
        Ok(Self { _file: Some(file) })
    }
}

/// The folder for what belongs to this machine alone, made if need be. It ignores itself in git.
pub fn local_folder(root: &Path) -> Result<std::path::PathBuf> {
    let local = root.join(LOCAL);
    let ignore = local.join(".gitignore");
    if fs::metadata(&ignore).map_or(true, |file| file.len() == 0) {
        // The journal is no use if a loss of power takes its folder.
        let made = fs::create_dir_all(&local)
            .and_then(|()| RealDisk.sync(root))
            .and_then(|()| fs::write(ignore, "*\n"));
        made.map_err(|cause| Error::io("create", LOCAL, &cause))?;
    }
    Ok(local)
}

type Attempt = fn(&File) -> Result<(), TryLockError>;

fn wait(file: &File, attempt: Attempt, deadline: Instant) -> Result<()> {
    // Any other failure is a file system without locks, where compare-before-rename is the only guard.
    while let Err(TryLockError::WouldBlock) = attempt(file) {
        if Instant::now() > deadline {
            return Err(Error::new(Code::Busy, "another process has held the campaign for 10 seconds")
                .in_file(&format!("{LOCAL}/lock"))
                .with_hint("try again; the lock frees itself when that process ends"));
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}
