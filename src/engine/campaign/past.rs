//! The extra state of a campaign that was wound back to the end of a session.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::Campaign;
use crate::markdown::Note;
use crate::model::{EventId, NotePath, Now};

/// New texts for some files. `None` means that the file does not exist.
pub type Versions = BTreeMap<NotePath, Option<Note>>;

#[derive(Clone)]
pub struct Past {
    pub session: i64,
    /// The git tag that the notes come from. Without one, hand edits are not wound back.
    pub tag: Option<String>,
    /// The events of the ledger that had not happened yet.
    pub later_events: FxHashSet<EventId>,
    pub today: Campaign,
    /// Today's path of each file that a tool has moved since, by its earlier path.
    pub moves: BTreeMap<NotePath, NotePath>,
    /// The notes that count as secret whatever their text says, because they are secret today.
    pub hidden_since: BTreeSet<NotePath>,
}

impl Campaign {
    /// `None` for today's campaign.
    pub(in crate::engine) fn past(&self) -> Option<&Past> {
        self.past.as_deref()
    }

    pub(in crate::engine) fn set_past(&mut self, past: Past) {
        self.past = Some(Arc::new(past));
    }

    /// Sets the story's time, until the time file is edited.
    pub(in crate::engine) fn set_now(&mut self, now: Now) {
        self.time = Arc::new(OnceLock::from(Ok(now)));
    }

    /// The campaign that everyone but the GM reads. It is `self`, unless `self` was wound back.
    pub(in crate::engine) fn for_players(&self) -> &Self {
        self.without_later_secrets.as_deref().unwrap_or(self)
    }

    /// Gives everyone but the GM another campaign to read, until this one is edited.
    pub(in crate::engine) fn set_for_players(&mut self, campaign: Self) {
        self.without_later_secrets = Some(Arc::new(campaign));
    }

    /// Lays many files over the disk at once.
    pub(in crate::engine) fn put_all(&mut self, mut versions: Versions) {
        // The summary is read again whenever a thread in it comes or goes, so it is put in last.
        let summary_path = self.special_note("open-threads").map(|row| row.path.clone());
        let summary = summary_path.and_then(|path| versions.remove_entry(&path));
        if let Some((path, _)) = &summary {
            self.put(path, None);
        }
        for (path, note) in versions.into_iter().chain(summary) {
            self.put_note(&path, note);
        }
    }
}
