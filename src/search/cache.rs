//! Keeps the catalogue and the search index between processes, in the user's cache folder.
//!
//! Nothing here can fail a request. What is missing, corrupt, old or unwritable is made again.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Catalogue;
use super::passage::{self, Document};
use super::row::Row;
use super::shard::Shard;
use crate::model::Settings;

/// Changes with the code that reads notes, so that no build trusts another's rows.
const CODE_VERSION: &str = env!("PALIMPSEST_READER");

/// How much may be indexed in memory only. Writing and syncing a shard takes longer than indexing this
/// much again in the next process.
const MAX_UNSAVED: Amount = Amount { notes: Cache::FEW_NOTES, bytes: 48 << 10 };
/// The same for a long-lived process, which keeps its shards in memory between requests.
const MAX_UNSAVED_WHEN_LONG_LIVED: Amount = Amount { notes: 256, bytes: 2 << 20 };
/// More shards in memory than this are merged into one.
const MAX_RECENT_SHARDS: usize = 8;
/// Bounds the memory that building takes.
const SHARD_BYTES: u64 = 24 << 20;

/// A callback that receives the name of the task, the number of steps done, and the total.
pub type Progress = Arc<dyn Fn(&str, usize, usize) + Send + Sync>;

#[derive(Default, Clone)]
pub struct ProgressReporter(pub Option<Progress>);

impl ProgressReporter {
    /// Gives the function to call after each of `total` steps.
    pub fn start<'a>(&'a self, task: &'a str, total: usize) -> impl Fn() + Sync + 'a {
        let done = AtomicUsize::new(0);
        move || {
            if let Some(report) = &self.0 {
                report(task, done.fetch_add(1, Ordering::Relaxed) + 1, total);
            }
        }
    }
}

struct Amount {
    notes: usize,
    bytes: u64,
}

pub struct Cache {
    root: PathBuf,
    folder: Option<PathBuf>,
    is_long_lived: bool,
    pub progress: ProgressReporter,
    /// Locked only to copy it or replace it, since building shards uses rayon.
    shards: Mutex<OpenShards>,
}

#[derive(Default, Clone)]
struct OpenShards {
    /// On disk, if the cache has a folder.
    lasting: Vec<Arc<Shard>>,
    /// Small shards of the latest changes, in memory only.
    recent: Vec<Arc<Shard>>,
}

/// A shard, and the keys of those of its documents that match a current note.
struct LiveShard {
    shard: Arc<Shard>,
    live_keys: Vec<u64>,
}

impl Cache {
    /// Rereading this many notes is quicker than saving what was read.
    pub const FEW_NOTES: usize = 12;

    pub fn new(root: &Path, home: Option<&Path>, progress: ProgressReporter, is_long_lived: bool) -> Self {
        let key = xxhash_rust::xxh3::xxh3_64(root.as_os_str().as_encoded_bytes());
        let folder = home.map(|home| home.join(format!("{key:016x}")));
        Self { root: root.to_owned(), folder, is_long_lived, progress, shards: Mutex::default() }
    }

    fn header(settings: &Settings) -> String {
        format!("palimpsest {CODE_VERSION} {:016x}\n", settings.fingerprint)
    }

    pub fn load_catalogue(&self, settings: &Settings) -> Option<Catalogue> {
        let bytes = fs::read(self.folder.as_ref()?.join("catalogue")).ok()?;
        let (sum, rows) = bytes.strip_prefix(Self::header(settings).as_bytes())?.split_first_chunk()?;
        (u32::from_le_bytes(*sum) == crc32fast::hash(rows)).then(|| postcard::from_bytes(rows).ok())?
    }

    /// The file is not synced: the checksum catches whatever a crash leaves.
    pub fn save_catalogue(&self, catalogue: &Catalogue, settings: &Settings) -> Option<()> {
        let folder = self.private_folder()?;
        let rows = postcard::to_stdvec(catalogue).ok()?;
        let mut file = tempfile::Builder::new().prefix("tmp-").tempfile_in(folder).ok()?;
        file.write_all(&[Self::header(settings).as_bytes(), &crc32fast::hash(&rows).to_le_bytes()].concat())
            .ok()?;
        file.write_all(&rows).ok()?;
        // Renaming over a file makes ext4 flush the new one, and a missing catalogue is only rebuilt.
        let _ = fs::remove_file(folder.join("catalogue"));
        file.persist(folder.join("catalogue")).ok().map(drop)
    }

    /// Stores a short list of numbers under `name`, and returns the list that was there. It writes only if
    /// the list has changed.
    #[cfg(feature = "cli")]
    pub fn replace_list(&self, name: &str, numbers: &[u64]) -> Vec<u64> {
        let bytes = self.folder.as_ref().and_then(|folder| fs::read(folder.join(name)).ok());
        let earlier: Vec<u64> = bytes.and_then(|bytes| postcard::from_bytes(&bytes).ok()).unwrap_or_default();
        if earlier != numbers
            && let Some(folder) = self.private_folder()
            && let Ok(bytes) = postcard::to_stdvec(numbers)
        {
            let _ = fs::write(folder.join(name), bytes);
        }
        earlier
    }

    /// The index holds secrets, so only the folder's owner may open it.
    fn private_folder(&self) -> Option<&Path> {
        let folder = self.folder.as_deref()?;
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder).ok().map(|()| folder)
    }

    /// Shards that between them hold every note's public document and, with `gm`, its unredacted one too.
    ///
    /// Editing a note changes its key, and search ignores documents that have an old key. So a shard never
    /// has to change, and processes share shards without a lock.
    pub fn shards(&self, catalogue: &Catalogue, settings: &Settings, gm: bool) -> Vec<Arc<Shard>> {
        let lock = || self.shards.lock().unwrap_or_else(PoisonError::into_inner);
        let mut open = lock().clone();
        self.open_new(&mut open.lasting);
        open.lasting.sort_by_key(|shard| std::cmp::Reverse(shard.keys().len()));
        let rows: Vec<&Row> = catalogue.rows().iter().filter(|row| row.is_story()).collect();
        let mut missing = FxHashSet::with_capacity_and_hasher(rows.len() * 3 / 2, Default::default());
        missing.extend(rows.iter().flat_map(|row| passage::keys(row)));
        let is_wanted = |row: &Row, key: u64| gm || key == row.content_key;
        let rows_to_index = |missing: &FxHashSet<u64>| -> Vec<&Row> {
            if missing.is_empty() {
                return Vec::new();
            }
            let lacks =
                |row: &&Row| passage::keys(row).any(|key| is_wanted(row, key) && missing.contains(&key));
            rows.iter().copied().filter(lacks).collect()
        };

        let lasting = claim_keys(std::mem::take(&mut open.lasting), &mut missing);
        let unsaved = rows_to_index(&missing);
        let max_unsaved = if self.is_long_lived { MAX_UNSAVED_WHEN_LONG_LIVED } else { MAX_UNSAVED };
        let are_few = unsaved.len() <= max_unsaved.notes
            && unsaved.iter().map(|row| row.stamp.size).sum::<u64>() <= max_unsaved.bytes;
        for LiveShard { shard, live_keys } in lasting.into_iter().rev() {
            // Merging small and mostly outdated shards into the new shard keeps the number of shards
            // logarithmic.
            let is_worth_merging =
                live_keys.len() <= unsaved.len().min(2000) || live_keys.len() * 2 < shard.keys().len();
            if live_keys.is_empty() || (!are_few && is_worth_merging) {
                missing.extend(live_keys);
                shard.delete();
            } else {
                open.lasting.push(shard);
            }
        }
        let should_last = !are_few || open.lasting.is_empty();
        if should_last || open.recent.len() >= MAX_RECENT_SHARDS {
            open.recent.clear();
        }
        let recent = claim_keys(open.recent, &mut missing).into_iter();
        open.recent =
            recent.filter(|recent| !recent.live_keys.is_empty()).map(|recent| recent.shard).collect();

        let wants = |row: &Row, key: u64| is_wanted(row, key) && missing.contains(&key);
        let built = self.build(&rows_to_index(&missing), &wants, settings, should_last);
        if should_last { &mut open.lasting } else { &mut open.recent }.extend(built);
        *lock() = open.clone();
        [open.lasting, open.recent].concat()
    }

    /// Opens the shards that other processes have written, and deletes damaged and abandoned ones.
    fn open_new(&self, open: &mut Vec<Arc<Shard>>) {
        let entries = self.folder.iter().flat_map(fs::read_dir).flatten().flatten();
        for entry in entries.filter(|entry| entry.file_name() != "catalogue") {
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            if name.starts_with("tmp-") {
                let age = entry
                    .metadata()
                    .and_then(|file| file.modified())
                    .ok()
                    .and_then(|time| time.elapsed().ok());
                if age.is_some_and(|age| age > Duration::from_secs(3600)) {
                    let _ = fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path));
                }
            } else if name.starts_with("shard-") && open.iter().all(|shard| shard.folder() != Some(&path)) {
                match Shard::open(&path, CODE_VERSION) {
                    Some(shard) => open.push(Arc::new(shard)),
                    None => drop(fs::remove_dir_all(&path)),
                }
            }
        }
    }

    fn build(
        &self,
        rows: &[&Row],
        wants: &(dyn Fn(&Row, u64) -> bool + Sync),
        settings: &Settings,
        lasting: bool,
    ) -> Vec<Arc<Shard>> {
        let bytes: u64 = rows.iter().map(|row| row.stamp.size).sum();
        let threads = if bytes > 1 << 20 { rayon::current_num_threads().min(4) } else { 1 };
        let parts = (bytes.div_ceil(SHARD_BYTES) as usize).max(1).next_multiple_of(threads);
        let report_one = self.progress.start("Indexing", rows.len());
        let folder = if lasting { self.private_folder() } else { None };
        let documents = |row: &&Row| -> Vec<Document> {
            report_one();
            passage::read_documents(&self.root, row, settings, |key| wants(row, key))
        };
        let chunks: Vec<&[&Row]> = rows.chunks(rows.len().div_ceil(parts).max(1)).collect();
        let build = |rows: &&[&Row]| {
            let on_disk = folder.and_then(|folder| {
                Shard::write(folder, CODE_VERSION, rows.iter().flat_map(documents), &settings.language)
            });
            Arc::new(
                on_disk
                    .unwrap_or_else(|| Shard::in_memory(rows.iter().flat_map(documents), &settings.language)),
            )
        };
        chunks.chunks(threads).flat_map(|batch| batch.par_iter().map(build).collect::<Vec<_>>()).collect()
    }
}

/// Takes the keys that each shard holds out of `missing`. The first shard to hold a key gets it.
fn claim_keys(shards: Vec<Arc<Shard>>, missing: &mut FxHashSet<u64>) -> Vec<LiveShard> {
    let claim = |shard: Arc<Shard>| {
        let live_keys = shard.keys().iter().copied().filter(|key| missing.remove(key)).collect();
        LiveShard { shard, live_keys }
    };
    shards.into_iter().map(claim).collect()
}
