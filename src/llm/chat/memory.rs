//! What a chat game remembers across a restart: the chats that it has seen, and the work that they left. Both
//! are in one file, so that neither is ever ahead of the other.

use std::collections::VecDeque;
use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use serde::{Deserialize, Serialize};

use super::commands::Undone;
use super::matching::{Changes, Chats, Exchange, ExchangeId};
use super::taking_back::StandingTurn;
use crate::error::{Code, Error, Result};
use crate::llm::reader::Reading;
use crate::storage::disk::RealDisk;
use crate::storage::lock::local_folder;
use crate::storage::scaffold;

const MEMORY_FILE: &str = "memory.json";

#[derive(Clone, Serialize, Deserialize)]
pub struct Memory {
    pub chats: Chats,
    pub work: Work,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    /// Oldest first, like the other lists. A job stays here until all of it is done.
    pub jobs: VecDeque<Job>,
    /// The ids of the turns that the transcript has refused so far.
    pub unwritten: VecDeque<String>,
    pub unread: VecDeque<UnreadTurn>,
    /// The turns that the reader has set aside, because it kept failing on them for a reason other than an
    /// outage.
    pub passed_over: Vec<UnreadTurn>,
    /// A hash of the text of every turn that stands, in order.
    pub story_hash: u64,
    /// The turns that left their chat, and could not be undone.
    pub standing: VecDeque<StandingTurn>,
}

/// What one request asks of the campaign, in the order of the fields.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Job {
    /// Newest first.
    pub take_back: Vec<ExchangeId>,
    pub starts_session: bool,
    pub keep: Vec<Exchange>,
    /// Where to say what came of each turn in `take_back`.
    #[serde(skip)]
    pub report: Option<Sender<Undone>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct UnreadTurn {
    pub id: String,
    /// True if a later turn has been read.
    pub is_late: bool,
    /// True if the turn has come back with its branch, so that reading it needs no model.
    pub has_saved_reading: bool,
    /// True if it has failed often before. One more failure passes it over again.
    pub was_passed_over: bool,
}

impl Memory {
    pub fn new() -> Self {
        Self { chats: Chats::new(RandomState::new().hash_one(0)), work: Work::default() }
    }

    pub fn backlog(&self) -> usize {
        let queued: usize = self.work.jobs.iter().map(|job| job.keep.len()).sum();
        queued + self.work.unread.len().max(self.work.unwritten.len())
    }
}

impl Work {
    pub fn retry_passed_over(&mut self) {
        for turn in self.passed_over.drain(..).rev() {
            self.unread.push_front(UnreadTurn { was_passed_over: true, ..turn });
        }
    }

    /// Stops waiting to read a turn.
    pub fn remove_unread(&mut self, id: &str) {
        self.unread.retain(|turn| turn.id != id);
        self.passed_over.retain(|turn| turn.id != id);
    }
}

impl From<Changes> for Job {
    fn from(changes: Changes) -> Self {
        Self { take_back: changes.take_back, keep: changes.keep, ..Self::default() }
    }
}

impl Job {
    /// True if a brief would be wrong until the job is done.
    pub fn is_urgent(&self) -> bool {
        !self.take_back.is_empty() || self.starts_session
    }

    pub fn is_empty(&self) -> bool {
        !self.is_urgent() && self.keep.is_empty()
    }
}

/// The folder `.palimpsest/chat/`.
pub struct ChatFolder {
    path: PathBuf,
}

/// The result of loading the memory's file.
pub enum Loaded {
    Memory(Box<Memory>),
    Nothing,
    /// The file has been set aside.
    Damaged(Error),
}

impl ChatFolder {
    /// Also returns the lock file, which keeps other games out until it is closed, or the process dies.
    pub fn lock(campaign_root: &Path) -> Result<(Self, File)> {
        let path = local_folder(campaign_root)?.join("chat");
        scaffold::make_folder(&RealDisk, &path)?;
        let lock_path = path.join("lock");
        let file =
            File::create(&lock_path).map_err(|cause| Error::io("open", lock_path.display(), &cause))?;
        // Any other failure means a file system without locks.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::new(Code::Busy, "another `serve` is running on this campaign").with_hint(
                "stop it first, or point your client at it: one server takes any number of chats",
            ));
        }
        Ok((Self { path }, file))
    }

    pub fn load(&self) -> Result<Loaded> {
        let path = self.path.join(MEMORY_FILE);
        let bytes = match fs::read(&path) {
            Ok(bytes) => bytes,
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Loaded::Nothing),
            Err(cause) => return Err(Error::io("read", path.display(), &cause)),
        };
        let cause = match serde_json::from_slice(&bytes) {
            Ok(memory) => return Ok(Loaded::Memory(memory)),
            Err(cause) => cause,
        };
        let aside = path.with_extension("damaged");
        fs::rename(&path, &aside).map_err(|cause| Error::io("move", path.display(), &cause))?;
        let message =
            format!("the memory of the chats is damaged ({cause}), and is kept as {}", aside.display());
        let hint =
            "the campaign is as it was, but changing a message from before this start will not undo it";
        Ok(Loaded::Damaged(Error::new(Code::BrokenNote, message).with_hint(hint)))
    }

    /// Replaces the file atomically, and syncs it.
    pub fn save(&self, memory: &Memory) -> Result<()> {
        let path = self.path.join(MEMORY_FILE);
        let text = serde_json::to_string(memory)
            .map_err(|cause| Error::io("write", path.display(), &cause.into()))?;
        scaffold::make_folder(&RealDisk, &self.path)?;
        scaffold::write_file(&RealDisk, &path, fs::read_to_string(&path).ok().as_deref(), &text)
    }

    fn reading_path(&self, story_hash: u64) -> PathBuf {
        self.path.join(format!("reading-{story_hash:016x}.json"))
    }

    /// Keeps the reading of a turn that is taken back, in case the turn returns. If that fails, the turn is
    /// only read again.
    pub fn save_reading(&self, story_hash: u64, reading: &Reading) {
        if let Ok(text) = serde_json::to_vec(reading) {
            let _ = fs::write(self.reading_path(story_hash), text);
        }
    }

    pub fn has_reading(&self, story_hash: u64) -> bool {
        self.reading_path(story_hash).exists()
    }

    /// The reading of the same text after the same turns. It is handed out once.
    pub fn take_reading(&self, story_hash: u64) -> Option<Reading> {
        let bytes = fs::read(self.reading_path(story_hash)).ok()?;
        let _ = fs::remove_file(self.reading_path(story_hash));
        serde_json::from_slice(&bytes).ok()
    }
}
