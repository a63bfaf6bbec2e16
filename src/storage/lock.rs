//! The campaign's lock. It allows one writer at a time, and stops readers from seeing half a commit.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::disk::{Disk, RealDisk};
use super::paths::LOCAL_FOLDER;
use crate::error::{Code, Error, Result};

const TIMEOUT: Duration = Duration::from_secs(10);

/// Held until dropped. The system releases it if the process dies.
#[derive(Debug)]
pub struct Lock {
    _file: Option<File>,
}

impl Lock {
    /// Holds nothing.
    pub const NONE: Self = Self { _file: None };

    /// True if this copy of the campaign has ever been written to.
    pub fn exists(root: &Path) -> bool {
        root.join(LOCAL_FOLDER).join("lock").exists()
    }

    /// Takes the lock for reading. It creates no file: if there is no lock file, nothing has ever
    /// been written, so no commit can be half done.
    pub fn shared(root: &Path) -> Result<Self> {
        Ok(Self::shared_unless(root, &|| false)?.unwrap_or(Self::NONE))
    }

    /// Like [`Self::shared`], but returns `None` as soon as it would have to wait while `gives_up` is true.
    pub fn shared_unless(root: &Path, gives_up: &dyn Fn() -> bool) -> Result<Option<Self>> {
        let open = |name: &str| File::open(root.join(LOCAL_FOLDER).join(name)).ok();
        let Some(file) = open("lock") else { return Ok(Some(Self::NONE)) };
        Self::acquire(open("gate"), file, File::try_lock_shared, gives_up)
    }

    /// Takes the lock for writing.
    pub fn exclusive(root: &Path) -> Result<Self> {
        let local = local_folder(root)?;
        let open = |name: &str| {
            let opened = OpenOptions::new().append(true).read(true).create(true).open(local.join(name));
            opened.map_err(|cause| Error::io("open", format_args!("{LOCAL_FOLDER}/{name}"), &cause))
        };
        Ok(Self::acquire(Some(open("gate")?), open("lock")?, File::try_lock, &|| false)?
            .unwrap_or(Self::NONE))
    }

    /// Locks `file` while holding a second lock, `gate`. A waiting writer holds the gate, which stops
    /// new readers, so a stream of readers cannot starve it.
    fn acquire(
        gate: Option<File>,
        file: File,
        try_lock: TryLock,
        gives_up: &dyn Fn() -> bool,
    ) -> Result<Option<Self>> {
        let deadline = Instant::now() + TIMEOUT;
        if let Some(gate) = &gate
            && !wait_for_lock(gate, File::try_lock, deadline, gives_up)?
        {
            return Ok(None);
        }
        if !wait_for_lock(&file, try_lock, deadline, gives_up)? {
            return Ok(None);
        }
        if let Some(gate) = &gate {
            let _ = gate.unlock();
        }
        Ok(Some(Self { _file: Some(file) }))
    }
}

/// Returns `.palimpsest`, the folder for what belongs to this machine alone, and creates it if need
/// be. Its `.gitignore` keeps all of it out of git.
pub fn local_folder(root: &Path) -> Result<PathBuf> {
    let local = root.join(LOCAL_FOLDER);
    let ignore = local.join(".gitignore");
    if fs::metadata(&ignore).map_or(true, |file| file.len() == 0) {
        // The sync makes the folder survive a loss of power, since the journal will be in it.
        let created = fs::create_dir_all(&local)
            .and_then(|()| RealDisk.sync(root))
            .and_then(|()| fs::write(ignore, "*\n"));
        created.map_err(|cause| Error::io("create", LOCAL_FOLDER, &cause))?;
    }
    Ok(local)
}

type TryLock = fn(&File) -> Result<(), TryLockError>;

/// Returns false if `gives_up` became true while it waited.
fn wait_for_lock(
    file: &File,
    try_lock: TryLock,
    deadline: Instant,
    gives_up: &dyn Fn() -> bool,
) -> Result<bool> {
    // Any other error means that the file system has no locks. The comparison that `Swap` makes
    // before each rename is then the only guard.
    while let Err(TryLockError::WouldBlock) = try_lock(file) {
        if gives_up() {
            return Ok(false);
        }
        if Instant::now() > deadline {
            return Err(Error::new(Code::Busy, "another process has held the campaign for 10 seconds")
                .in_file(&format!("{LOCAL_FOLDER}/lock"))
                .with_hint("try again; the lock frees itself when that process ends"));
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(true)
}
