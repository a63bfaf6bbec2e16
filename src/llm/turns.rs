//! The record of each turn, in `.palimpsest/turns/`. It is this machine's own, and no part of the story.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::ask::Attempt;
use super::reader::Reading;
use crate::error::{Code, Error, Result};
use crate::markdown::words::slug;
use crate::model::vocabulary::vocabulary;
use crate::storage::disk::RealDisk;
use crate::storage::lock::local_folder;
use crate::storage::paths::LOCAL;
use crate::storage::scaffold;
use crate::vault::Vault;

const LAST_NUMBER: &str = "last-number";

vocabulary! {
    /// How far a turn's update has come. `Interrupted` is never stored: it is `Reading` with no reader.
    State {
        Waiting "waiting", Reading "reading", Interrupted "interrupted", Done "done", Failed "failed", Undone "undone",
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Turn {
    pub id: String,
    pub at: String,
    /// Counts up, since many turns can share a second.
    pub number: u64,
    pub session: i64,
    pub state: State,
    /// Made by `play`, which picks it up again.
    pub played: bool,
    pub message: String,
    /// Every reply that was written for it.
    pub versions: Vec<Version>,
    /// Which of them stands, from 0.
    pub chosen: usize,
    #[serde(flatten)]
    pub reading: Reading,
    pub receipt: Option<Value>,
    pub error: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Version {
    pub reply: String,
    /// The narrator's private scene plan, and its thinking.
    pub plan: String,
    pub attempts: Vec<Attempt>,
}

impl Turn {
    pub fn version(&self) -> Option<&Version> {
        self.versions.get(self.chosen)
    }

    pub fn reply(&self) -> &str {
        self.version().map_or("", |version| &version.reply)
    }

    /// Forgets what was read from a reply that no longer stands.
    pub fn reset(&mut self, state: State) {
        (self.state, self.reading, self.receipt, self.error) = (state, Reading::default(), None, None);
    }
}

pub struct Turns {
    root: PathBuf,
}

/// The right to read a turn, which the system takes back if the process dies.
pub struct Hold {
    _file: File,
}

impl Turns {
    pub fn of(root: &Path) -> Self {
        Self { root: root.to_owned() }
    }

    /// Made if need be.
    pub fn made_folder(&self) -> Result<PathBuf> {
        local_folder(&self.root)?;
        scaffold::make_folder(&RealDisk, &self.folder()).map(|()| self.folder())
    }

    fn folder(&self) -> PathBuf {
        self.root.join(LOCAL).join("turns")
    }

    fn path(&self, id: &str, ending: &str) -> PathBuf {
        self.folder().join(format!("{}-{:08x}.{ending}", slug(id), crc32fast::hash(id.as_bytes())))
    }

    /// A turn that no one has saved yet.
    pub fn start(&self, id: &str, vault: &Vault, message: &str) -> Result<Turn> {
        Ok(Turn {
            id: id.to_owned(),
            at: vault.now().timestamp(),
            session: vault.with_view(|view| Ok(view.now().session))?,
            number: self.last_number() + 1,
            state: State::Waiting,
            played: false,
            message: message.to_owned(),
            versions: Vec::new(),
            chosen: 0,
            reading: Reading::default(),
            receipt: None,
            error: None,
        })
    }

    /// From a file of its own where there is one, so that a new turn need not read all the old.
    fn last_number(&self) -> u64 {
        let kept =
            fs::read_to_string(self.folder().join(LAST_NUMBER)).ok().and_then(|text| text.parse().ok());
        kept.unwrap_or_else(|| self.all().last().map_or(0, |last| last.number))
    }

    /// Whether a turn that came after this one has been read.
    pub fn has_moved_on_from(&self, turn: &Turn) -> bool {
        turn.number < self.last_number()
            && self.all().iter().any(|later| later.number > turn.number && later.state == State::Done)
    }

    pub fn save(&self, turn: &Turn) -> Result<()> {
        local_folder(&self.root)?;
        let path = self.path(&turn.id, "json");
        let before = fs::read_to_string(&path).ok();
        scaffold::write_file(
            &RealDisk,
            &path,
            before.as_deref(),
            &format!("{:#}\n", serde_json::json!(turn)),
        )?;
        let _ = fs::write(self.folder().join(LAST_NUMBER), self.last_number().max(turn.number).to_string());
        Ok(())
    }

    pub fn hold(&self, id: &str) -> Result<Hold> {
        self.made_folder()?;
        let path = self.path(id, "lock");
        let file = File::create(&path).map_err(|cause| Error::io("open", path.display(), &cause))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                Err(Error::new(Code::Busy, format!("another process is reading the turn `{id}`"))
                    .with_hint("`turn activity` shows when it is done"))
            }
            _ => Ok(Hold { _file: file }),
        }
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let entries = fs::read_dir(self.folder()).into_iter().flatten().flatten();
        entries
            .map(|entry| entry.path())
            .filter(|path| path.extension().is_some_and(|ending| ending == "json"))
    }

    fn read(&self, path: &Path) -> Option<Turn> {
        let mut turn: Turn = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
        let is_held =
            || File::open(path.with_extension("lock")).is_ok_and(|file| file.try_lock_shared().is_err());
        if turn.state == State::Reading && !is_held() {
            turn.state = State::Interrupted;
        }
        Some(turn)
    }

    pub fn get(&self, id: &str) -> Option<Turn> {
        self.read(&self.path(id, "json"))
    }

    /// Oldest first. A record that cannot be read is passed over: its turn is in the ledger if it counted.
    pub fn all(&self) -> Vec<Turn> {
        let mut all: Vec<Turn> = self.files().filter_map(|path| self.read(&path)).collect();
        all.sort_by(|a, b| (&a.number, &a.at, &a.id).cmp(&(&b.number, &b.at, &b.id)));
        all
    }

    /// The turn with this id, or else the last that passes `test`.
    pub fn find(&self, id: Option<&str>, test: impl Fn(&Turn) -> bool) -> Result<Turn> {
        let found = id.map_or_else(|| self.all().into_iter().rfind(test), |id| self.get(id));
        found.ok_or_else(|| {
            let message =
                id.map_or("there is no such turn".to_owned(), |id| format!("no turn has the id `{id}`"));
            Error::new(Code::UnknownEvent, message).with_hint("`turn activity` lists them")
        })
    }
}
