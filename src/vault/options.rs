//! What a front end passes in, so that the library need not read its surroundings.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::sync::Arc;

use crate::model::moment::Moment;
use crate::search::cache::ProgressReporter;
use crate::storage::disk::{Disk, RealDisk};

/// How to open a [`Vault`](crate::Vault). By default the cache is in memory, the clock is the
/// system's in UTC, and ids are random.
#[derive(Clone)]
pub struct Options {
    pub(super) cache_folder: Option<PathBuf>,
    pub(super) clock: Arc<dyn Fn() -> Moment + Send + Sync>,
    seed: Option<u64>,
    pub(super) watch_files: bool,
    pub(super) progress: ProgressReporter,
    pub(super) disk: Arc<dyn Disk>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            cache_folder: None,
            clock: Arc::new(Moment::now),
            seed: None,
            watch_files: false,
            progress: ProgressReporter::default(),
            disk: Arc::new(RealDisk),
        }
    }
}

impl std::fmt::Debug for Options {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Options")
            .field("cache_folder", &self.cache_folder)
            .field("seed", &self.seed)
            .finish_non_exhaustive()
    }
}

impl Options {
    /// Keeps the catalogue and the index under this folder, which many campaigns and processes can share.
    #[must_use]
    pub fn cache_in(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache_folder: Some(folder.into()), ..self }
    }

    /// Learns of changes from the system's file events, so that a request need not stat every note. It
    /// suits a vault that serves many requests. Every edit that ended before a request is still in its answer.
    ///
    /// This takes effect on Linux, on a local disk, in a campaign without symlinks or hard links.
    #[must_use]
    pub fn watch_files(self, watch_files: bool) -> Self {
        Self { watch_files, ..self }
    }

    /// The source of events' times and of `last_updated`.
    #[must_use]
    pub fn clock(self, now: impl Fn() -> Moment + Send + Sync + 'static) -> Self {
        Self { clock: Arc::new(now), ..self }
    }

    /// Makes event ids repeatable, for tests. Two copies of a campaign must not share a seed.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Called from any thread while notes are read or indexed, with what is being done, how many
    /// notes are done, and how many there are.
    #[must_use]
    pub fn on_progress(self, report: impl Fn(&str, usize, usize) + Send + Sync + 'static) -> Self {
        Self { progress: ProgressReporter(Some(Arc::new(report))), ..self }
    }

    /// Sends every write through a disk that a test controls.
    #[cfg(feature = "internals")]
    #[doc(hidden)]
    #[must_use]
    pub fn disk(self, disk: Arc<dyn Disk>) -> Self {
        Self { disk, ..self }
    }

    pub(super) fn entropy(&self) -> u128 {
        let random = || u128::from(RandomState::new().hash_one(0));
        self.seed.map_or_else(|| random() << 64 | random(), u128::from)
    }
}
