//! Stores the record of each turn in `.palimpsest/turns/`. The records stay on this machine, and are no part
//! of the story.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use serde_json::json;

use super::reader::Reading;
use super::turn::{State, Turn};
use crate::error::{Code, Error, Result};
use crate::markdown::words::slug;
use crate::storage::disk::RealDisk;
use crate::storage::lock::local_folder;
use crate::storage::paths::LOCAL_FOLDER;
use crate::storage::scaffold;
use crate::vault::Vault;

/// Holds the highest turn number, so that starting a turn need not read every old record.
const LAST_NUMBER_FILE: &str = "last-number";
const RECORD_EXTENSION: &str = "json";
const LOCK_EXTENSION: &str = "lock";

pub struct TurnStore {
    campaign_root: PathBuf,
}

/// Keeps other processes from reading the state of a turn. The system releases it if this process dies.
pub struct TurnLock {
    _file: File,
}

impl TurnStore {
    pub fn new(campaign_root: &Path) -> Self {
        Self { campaign_root: campaign_root.to_owned() }
    }

    /// Returns the store's folder, after creating it if it is missing.
    pub fn create_folder(&self) -> Result<PathBuf> {
        local_folder(&self.campaign_root)?;
        let folder = self.folder();
        scaffold::make_folder(&RealDisk, &folder)?;
        Ok(folder)
    }

    fn folder(&self) -> PathBuf {
        self.campaign_root.join(LOCAL_FOLDER).join("turns")
    }

    /// The hash keeps apart ids that have the same slug, such as `5/a` and `5-a`.
    fn path(&self, id: &str, extension: &str) -> PathBuf {
        self.folder().join(format!("{}-{:08x}.{extension}", slug(id), crc32fast::hash(id.as_bytes())))
    }

    /// Returns a turn with the next number and no reply. It is not saved yet.
    pub fn new_turn(&self, id: &str, vault: &Vault, message: &str) -> Result<Turn> {
        Ok(Turn {
            id: id.to_owned(),
            timestamp: vault.now().timestamp(),
            session: vault.with_view(|view| Ok(view.now().session))?,
            number: self.last_number() + 1,
            state: State::Waiting,
            is_from_play: false,
            message: message.to_owned(),
            greeter: None,
            speaker: None,
            chat: None,
            versions: Vec::new(),
            chosen: 0,
            reading: Reading::default(),
            receipt: None,
            error: None,
        })
    }

    fn last_number(&self) -> u64 {
        let text = fs::read_to_string(self.folder().join(LAST_NUMBER_FILE)).unwrap_or_default();
        text.parse().unwrap_or_else(|_| self.all().last().map_or(0, |turn| turn.number))
    }

    /// True if the state of a turn after this one has been read.
    pub fn has_read_later_turn(&self, turn: &Turn) -> bool {
        turn.number < self.last_number()
            && self.all().iter().any(|other| other.number > turn.number && other.state == State::Done)
    }

    pub fn save(&self, turn: &Turn) -> Result<()> {
        local_folder(&self.campaign_root)?;
        let path = self.path(&turn.id, RECORD_EXTENSION);
        let old_text = fs::read_to_string(&path).ok();
        scaffold::write_file(&RealDisk, &path, old_text.as_deref(), &format!("{:#}\n", json!(turn)))?;
        // The number can be worked out from the records, so a failure to write it is no error.
        let last_number = self.last_number().max(turn.number);
        let _ = fs::write(self.folder().join(LAST_NUMBER_FILE), last_number.to_string());
        Ok(())
    }

    /// Locks a turn while its state is read. It is an error if another process has the lock.
    pub fn lock(&self, id: &str) -> Result<TurnLock> {
        self.create_folder()?;
        let path = self.path(id, LOCK_EXTENSION);
        let file = File::create(&path).map_err(|cause| Error::io("open", path.display(), &cause))?;
        // Any other failure means a file system without locks, where the turn is read unguarded.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::new(Code::Busy, format!("another process is reading the turn `{id}`"))
                .with_hint("`turn activity` shows when it is done"));
        }
        Ok(TurnLock { _file: file })
    }

    /// Returns `None` if the record is missing or damaged.
    pub fn get(&self, id: &str) -> Option<Turn> {
        read_record(&self.path(id, RECORD_EXTENSION))
    }

    /// Like [`Self::get`], but a missing turn is an error.
    pub fn find(&self, id: &str) -> Result<Turn> {
        self.get(id).ok_or_else(|| unknown_turn(format!("no turn has the id `{id}`")))
    }

    /// The turn with this id or, if there is no id, the last turn that `is_wanted` accepts.
    pub fn find_or_last(&self, id: Option<&str>, is_wanted: impl Fn(&Turn) -> bool) -> Result<Turn> {
        match id {
            Some(id) => self.find(id),
            None => {
                self.all().into_iter().rfind(is_wanted).ok_or_else(|| unknown_turn("there is no such turn"))
            }
        }
    }

    /// Every turn, oldest first. A damaged record is skipped; whatever its turn changed is still in the ledger.
    pub fn all(&self) -> Vec<Turn> {
        let Ok(entries) = fs::read_dir(self.folder()) else { return Vec::new() };
        let mut turns: Vec<Turn> = entries
            .flatten()
            .map(|entry| entry.path())
            .filter(|path| path.extension().is_some_and(|extension| extension == RECORD_EXTENSION))
            .filter_map(|path| read_record(&path))
            .collect();
        turns.sort_by(|a, b| (a.number, &a.timestamp, &a.id).cmp(&(b.number, &b.timestamp, &b.id)));
        turns
    }
}

fn read_record(path: &Path) -> Option<Turn> {
    let mut turn: Turn = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
    if turn.state == State::Reading && !is_locked(&path.with_extension(LOCK_EXTENSION)) {
        turn.state = State::Interrupted;
    }
    Some(turn)
}

fn is_locked(lock_path: &Path) -> bool {
    File::open(lock_path).is_ok_and(|file| file.try_lock_shared().is_err())
}

fn unknown_turn(message: impl Into<String>) -> Error {
    Error::new(Code::UnknownEvent, message).with_hint("`turn activity` lists them")
}
