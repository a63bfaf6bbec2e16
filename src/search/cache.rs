//! Keeps the catalogue and the shards between requests: in memory, and in a folder if it has one.
//!
//! Nothing here can fail a request. What is missing, corrupt, old or unwritable is made again.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Catalogue;
use super::passage::{self, Document};
use super::row::Row;
use super::shard::Shard;
use crate::model::Settings;
use crate::storage::scan::{self, Scan};

/// Changes with the code that reads notes, so that no build trusts another's rows.
const READER: &str = env!("PALIMPSEST_READER");

/// Until this much is new, it is indexed in memory on each request: quicker than a synced shard.
const LOOSE_NOTES: usize = 12;
const LOOSE_BYTES: u64 = 48 << 10;
/// Bounds the memory that building takes.
const SHARD_BYTES: u64 = 24 << 20;

/// Told what is being done, how much of it is done, and how much there is.
pub type Progress = Arc<dyn Fn(&str, usize, usize) + Send + Sync>;

#[derive(Default, Clone)]
pub struct ProgressReporter(pub Option<Progress>);

impl ProgressReporter {
    /// Gives the function to call after each of `total` steps.
    pub fn start<'a>(&'a self, doing: &'a str, total: usize) -> impl Fn() + Sync + 'a {
        let done = AtomicUsize::new(0);
        move || {
            if let Some(report) = &self.0 {
                report(doing, done.fetch_add(1, Ordering::Relaxed) + 1, total);
            }
        }
    }
}

pub struct Cache {
    root: PathBuf,
    folder: Option<PathBuf>,
    meter: ProgressReporter,
    catalogue: Mutex<Option<(u64, Arc<Catalogue>)>>,
    shards: Mutex<Vec<Arc<Shard>>>,
}

impl Cache {
    pub fn new(root: &Path, home: Option<&Path>, meter: ProgressReporter) -> Self {
        let key = xxhash_rust::xxh3::xxh3_64(root.as_os_str().as_encoded_bytes());
        let folder = home.map(|home| home.join(format!("{key:016x}")));
        Self { root: root.to_owned(), folder, meter, catalogue: Mutex::default(), shards: Mutex::default() }
    }

    /// Scans the campaign. The scan's notes have become the catalogue's rows.
    pub fn catalogue(&self, settings: &Settings, for_a_write: bool) -> (Arc<Catalogue>, Scan) {
        let mut held = self.catalogue.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = held.take().filter(|(fingerprint, _)| *fingerprint == settings.fingerprint);
        let moment = SystemTime::now();
        let (mut scan, mut catalogue) = rayon::join(
            || scan::scan(&self.root, settings),
            || kept.map_or_else(|| Arc::new(self.load(settings).unwrap_or_default()), |(_, kept)| kept),
        );
        let mut found = std::mem::take(&mut scan.notes);
        if !catalogue.is_current(&found) {
            let old =
                Arc::try_unwrap(catalogue).map_or_else(|shared| shared.rows().to_vec(), Catalogue::into_rows);
            let (fresh, read) =
                Catalogue::refreshed(old, &mut found, &self.root, settings, moment, &self.meter);
            // A write is about to make it stale again, so a few rows are not worth saving.
            if !for_a_write || read > LOOSE_NOTES {
                self.save(&fresh, settings);
            }
            catalogue = Arc::new(fresh);
        }
        *held = Some((settings.fingerprint, catalogue.clone()));
        (catalogue, scan)
    }

    fn header(settings: &Settings) -> String {
        format!("palimpsest {READER} {:016x}\n", settings.fingerprint)
    }

    fn load(&self, settings: &Settings) -> Option<Catalogue> {
        let bytes = fs::read(self.folder.as_ref()?.join("catalogue")).ok()?;
        let (sum, rows) = bytes.strip_prefix(Self::header(settings).as_bytes())?.split_first_chunk()?;
        (u32::from_le_bytes(*sum) == crc32fast::hash(rows)).then(|| postcard::from_bytes(rows).ok())?
    }

    /// Not synced: the checksum catches what a crash leaves.
    fn save(&self, catalogue: &Catalogue, settings: &Settings) -> Option<()> {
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

    /// The index holds secrets, so only its user may enter.
    fn private_folder(&self) -> Option<&Path> {
        let folder = self.folder.as_deref()?;
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder).ok().map(|()| folder)
    }

    /// Shards that between them hold every row's public document, and with `gm` its whole one too.
    ///
    /// A shard never changes, and a document counts only while a row has its key. So processes share
    /// shards without a lock, and the index can lag the catalogue but never contradict it.
    pub fn shards(&self, catalogue: &Catalogue, settings: &Settings, gm: bool) -> Vec<Arc<Shard>> {
        let mut held = self.shards.lock().unwrap_or_else(PoisonError::into_inner);
        self.open_new(&mut held);
        held.sort_by_key(|shard| std::cmp::Reverse(shard.keys().len()));
        let rows: Vec<&Row> = catalogue.rows().iter().filter(|row| row.is_story()).collect();
        let mut missing = FxHashSet::with_capacity_and_hasher(rows.len() * 3 / 2, Default::default());
        missing.extend(rows.iter().flat_map(|row| passage::keys(row)));
        let live: Vec<Vec<u64>> = held
            .iter()
            .map(|shard| shard.keys().iter().copied().filter(|key| missing.remove(key)).collect())
            .collect();
        let is_wanted = |row: &Row, key: u64| gm || key == row.content_key;
        let lacking = |missing: &FxHashSet<u64>| -> Vec<&Row> {
            let rows = rows.iter().copied().filter(|_| !missing.is_empty());
            rows.filter(|row| passage::keys(row).any(|key| is_wanted(row, key) && missing.contains(&key)))
                .collect()
        };
        let loose = lacking(&missing);
        let few =
            loose.len() <= LOOSE_NOTES && loose.iter().map(|row| row.stamp.size).sum::<u64>() <= LOOSE_BYTES;
        // Shards that are mostly dead, or no larger than the new one, go into it: their number stays logarithmic.
        let mut kept = Vec::new();
        for (shard, live) in std::mem::take(&mut *held).into_iter().zip(live).rev() {
            if live.is_empty()
                || (!few && (live.len() <= loose.len().min(2000) || live.len() * 2 < shard.keys().len()))
            {
                missing.extend(live);
                shard.delete();
            } else {
                kept.push(shard);
            }
        }
        let lasting = !few || kept.is_empty();
        let built = self.build(
            &lacking(&missing),
            &|row, key| is_wanted(row, key) && missing.contains(&key),
            settings,
            lasting,
        );
        *held = kept.iter().chain(built.iter().filter(|_| lasting)).cloned().collect();
        [kept, built].concat()
    }

    fn open_new(&self, held: &mut Vec<Arc<Shard>>) {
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
            } else if name.starts_with("shard-") && held.iter().all(|shard| shard.folder() != Some(&path)) {
                match Shard::open(&path, READER) {
                    Some(shard) => held.push(Arc::new(shard)),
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
        let tick = self.meter.start("Indexing", rows.len());
        let folder = if lasting { self.private_folder() } else { None };
        let documents = |row: &&Row| -> Vec<Document> {
            tick();
            passage::read_documents(&self.root, row, settings, |key| wants(row, key))
        };
        let chunks: Vec<&[&Row]> = rows.chunks(rows.len().div_ceil(parts).max(1)).collect();
        let build = |rows: &&[&Row]| {
            let on_disk = folder.and_then(|folder| {
                Shard::write(folder, READER, rows.iter().flat_map(documents), &settings.language)
            });
            Arc::new(
                on_disk
                    .unwrap_or_else(|| Shard::in_memory(rows.iter().flat_map(documents), &settings.language)),
            )
        };
        chunks.chunks(threads).flat_map(|batch| batch.par_iter().map(build).collect::<Vec<_>>()).collect()
    }
}
