//! Gives each request the campaign as it is at that moment, reusing the last request's snapshot.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::SystemTime;

use super::Campaign;
use super::snapshot::{Renewal, Snapshot};
use super::surroundings::SettingsSource;
use crate::error::Result;
use crate::search::Cache;
use crate::storage::watcher::{Position, Watcher};

pub struct Loader {
    root: Arc<Path>,
    /// The folder as the caller named it, with its symlinks.
    named_root: PathBuf,
    cache: Arc<Cache>,
    /// Started by the first request. It holds `None` if watching was not asked for, or file events cannot be
    /// trusted here.
    watcher: OnceLock<Option<Watcher>>,
    /// Locked only to copy it or replace it. Renewing uses rayon, and a rayon thread that waits may
    /// pick up another request, which would then wait for the lock that its own thread holds.
    latest: Mutex<Option<Latest>>,
}

#[derive(Clone)]
struct Latest {
    campaign: Campaign,
    settings_source: Arc<SettingsSource>,
    /// Where the watcher's log stood before the campaign was read.
    position: Option<Position>,
    /// The campaign as the last commit left it. The notes that it wrote need not be parsed again.
    committed: Option<Campaign>,
}

impl Loader {
    pub fn new(root: Arc<Path>, named_root: &Path, cache: Arc<Cache>, watch_files: bool) -> Self {
        let watcher = if watch_files { OnceLock::new() } else { OnceLock::from(None) };
        let named_root = std::path::absolute(named_root).unwrap_or_else(|_| root.to_path_buf());
        Self { root, named_root, cache, watcher, latest: Mutex::default() }
    }

    #[cfg(feature = "cli")]
    pub fn cache(&self) -> &Cache {
        &self.cache
    }

    fn latest(&self) -> MutexGuard<'_, Option<Latest>> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The campaign with every edit that ended before this call.
    pub fn load(&self, for_a_write: bool) -> Result<Campaign> {
        let watcher = self.watcher.get_or_init(|| Watcher::start(&self.root)).as_ref();
        let source = SettingsSource::read(&self.root, &self.named_root)?;
        let previous = self.latest().clone().filter(|latest| *latest.settings_source == source);
        let mut position = watcher.and_then(Watcher::sync);
        let renewed = previous.and_then(|previous| {
            let Some(renewal) = Self::renew(&previous, watcher, &mut position, for_a_write) else {
                return Some(previous.campaign.for_another_request());
            };
            renewal.snapshot.has_same_secret_paths().then(|| previous.campaign.renewed(renewal))
        });
        let campaign = match renewed {
            Some(campaign) => campaign,
            None => {
                let settings = source.settings(&self.root)?;
                Campaign::new(Snapshot::load(self.root.clone(), settings, self.cache.clone(), for_a_write))
            }
        };
        // If two requests run at once, the older campaign may be stored last. That is harmless: the next
        // request just has more changes to catch up on.
        let latest =
            Latest { campaign: campaign.clone(), settings_source: source.into(), position, committed: None };
        *self.latest() = Some(latest);
        Ok(campaign)
    }

    /// Gives `None` if no note has changed.
    fn renew(
        previous: &Latest,
        watcher: Option<&Watcher>,
        position: &mut Option<Position>,
        for_a_write: bool,
    ) -> Option<Renewal> {
        let snapshot = &previous.campaign.snapshot;
        let in_memory = |path: &str| previous.committed.as_ref()?.edited_note(path);
        let started = SystemTime::now();
        let reported = watcher
            .zip(previous.position.zip(*position))
            .and_then(|(watcher, (from, to))| watcher.changed_between(from, to))
            .and_then(|paths| snapshot.notes_among(paths));
        match reported {
            Some(notes) if notes.is_empty() => None,
            Some(notes) => Some(snapshot.updated(notes, started, &in_memory)),
            None => {
                // A new folder is watched only after its event has been delivered. A second cookie
                // waits for that, so that no edit falls between the stat pass and the watch.
                *position = position.and_then(|_| watcher?.sync());
                snapshot.rescanned(&in_memory, for_a_write)
            }
        }
    }

    /// Keeps the notes that a commit has just written, for the next request.
    pub fn remember_commit(&self, committed: &Campaign) {
        if let Some(latest) = &mut *self.latest() {
            latest.committed = Some(committed.clone());
        }
    }

    /// Makes the next request start afresh, after a commit has failed, since the disk may not be as expected.
    pub fn forget(&self) {
        *self.latest() = None;
    }
}
