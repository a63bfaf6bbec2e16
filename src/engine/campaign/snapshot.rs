//! The notes on disk at one moment. A snapshot never changes: renewing it gives another, which shares
//! everything about the notes that stayed the same.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::File;
use super::surroundings::missing_entries;
use crate::error::Result;
use crate::markdown::Note;
use crate::model::{NotePath, Settings};
use crate::search::row::RowFlag;
use crate::search::{Cache, Catalogue, Row};
use crate::storage::paths;
use crate::storage::scan::{self, PathState, Scan, ScannedNote};

/// If a pass reads at most this many notes, they stay parsed. A larger pass is usually the first indexing,
/// which should not hold the whole campaign in memory.
const MAX_FILES_KEPT_FROM_A_PASS: usize = 256;

pub struct Snapshot {
    pub root: Arc<Path>,
    pub settings: Arc<Settings>,
    pub catalogue: Catalogue,
    /// What the last stat pass found besides notes.
    pub scan: Arc<Scan>,
    pub cache: Arc<Cache>,
    /// The notes that have been asked for, parsed.
    files: Mutex<FxHashMap<NotePath, Arc<File>>>,
}

/// Gives a row and file that are already in memory for a path. They are reused if the disk has the same text.
pub type Lookup<'a> = &'a (dyn Fn(&str) -> Option<(Row, Arc<File>)> + Sync);

/// A snapshot, and the paths at which it may differ from the one that it was renewed from.
pub struct Renewal {
    pub snapshot: Snapshot,
    pub changed: Vec<NotePath>,
}

impl Snapshot {
    /// Takes a first snapshot, starting from the saved catalogue if there is one.
    pub fn load(root: Arc<Path>, mut settings: Settings, cache: Arc<Cache>, for_a_write: bool) -> Self {
        let started = SystemTime::now();
        let (mut scan, mut saved) =
            rayon::join(|| scan::scan(&root, &settings), || cache.load_catalogue(&settings));
        let mut scanned = std::mem::take(&mut scan.notes);
        let missing = missing_entries(&root, &settings, scanned.iter().map(|note| note.path.as_str()));
        if !missing.is_empty() {
            // A missing entry changes which notes are secret, so rows saved under the earlier settings are
            // not valid.
            settings = settings.with_missing(&missing);
            saved = cache.load_catalogue(&settings);
        }
        let settings = Arc::new(settings);
        let catalogue = saved.unwrap_or_default();
        let mut snapshot =
            Self { root, settings, catalogue, scan: Arc::new(scan), cache, files: Mutex::default() };
        if !snapshot.catalogue.matches(&scanned) {
            snapshot.catch_up(&mut scanned, started, &|_| None, for_a_write);
        }
        snapshot
    }

    /// False if a path in `secret_folders` has gone or come back since the settings were read.
    pub fn has_same_secret_paths(&self) -> bool {
        let notes = self.catalogue.rows().iter().map(|row| row.path.as_str());
        let missing = missing_entries(&self.root, &self.settings, notes);
        self.settings.secret_paths().iter().all(|listed| listed.is_missing == missing.contains(&listed.entry))
    }

    /// Stats every note and rereads those that have changed. Gives `None` if nothing has.
    pub fn rescanned(&self, in_memory: Lookup<'_>, for_a_write: bool) -> Option<Renewal> {
        let started = SystemTime::now();
        let mut scan = scan::scan(&self.root, &self.settings);
        let mut scanned = std::mem::take(&mut scan.notes);
        if self.catalogue.matches(&scanned) && scan == *self.scan {
            return None;
        }
        let mut snapshot = Self { scan: Arc::new(scan), ..self.copy() };
        let changed = snapshot.catch_up(&mut scanned, started, in_memory, for_a_write);
        Some(Renewal { snapshot, changed })
    }

    /// The notes among the paths that a watcher reported, each with its current state, or `None` if it is
    /// gone. Gives `None` if a folder or a link is among them, since only the stat pass can tell what that
    /// changed.
    pub fn notes_among(&self, paths: Vec<String>) -> Option<Vec<(NotePath, Option<ScannedNote>)>> {
        if self.scan.has_links {
            return None;
        }
        let mut notes = Vec::new();
        for path in paths {
            if self.scan.may_change_copies(&path, |other| self.catalogue.at(other).is_some()) {
                return None;
            }
            match scan::state_of(&self.root, &self.settings, &path) {
                PathState::Note(note) => notes.push((path.into(), Some(note))),
                PathState::NeedsScan => return None,
                PathState::NoNote if self.catalogue.has_folder(&path) || self.scan.reports(&path) => {
                    return None;
                }
                PathState::NoNote if self.catalogue.at(&path).is_some() => notes.push((path.into(), None)),
                PathState::NoNote => {}
            }
        }
        Some(notes)
    }

    /// Rereads just these notes, which were looked up at `started`.
    pub fn updated(
        &self,
        notes: Vec<(NotePath, Option<ScannedNote>)>,
        started: SystemTime,
        in_memory: Lookup<'_>,
    ) -> Renewal {
        let mut snapshot = self.copy();
        let changed = snapshot.reread(notes, started, in_memory);
        Renewal { snapshot, changed }
    }

    fn reread(
        &mut self,
        notes: Vec<(NotePath, Option<ScannedNote>)>,
        started: SystemTime,
        in_memory: Lookup<'_>,
    ) -> Vec<NotePath> {
        let mut changed = Vec::new();
        for (path, scanned) in notes {
            let (row, file) = scanned.and_then(|note| self.read_note(&note, started, in_memory)).unzip();
            self.catalogue.set(&path, row);
            self.replace_file(&path, file.flatten());
            changed.push(path);
        }
        changed
    }

    fn copy(&self) -> Self {
        Self {
            root: self.root.clone(),
            settings: self.settings.clone(),
            catalogue: self.catalogue.clone(),
            scan: self.scan.clone(),
            cache: self.cache.clone(),
            files: Mutex::new(self.files.lock().unwrap_or_else(PoisonError::into_inner).clone()),
        }
    }

    fn replace_file(&mut self, path: &NotePath, file: Option<Arc<File>>) {
        let files = self.files.get_mut().unwrap_or_else(PoisonError::into_inner);
        match file {
            Some(file) => files.insert(path.clone(), file),
            None => files.remove(path),
        };
    }

    /// Makes the catalogue agree with a scan, and gives the paths that were reread or have gone.
    fn catch_up(
        &mut self,
        scanned: &mut [ScannedNote],
        started: SystemTime,
        in_memory: Lookup<'_>,
        for_a_write: bool,
    ) -> Vec<NotePath> {
        let changed = match self.catalogue.few_stale(scanned) {
            Some(stale) => {
                let notes = stale.into_iter().map(|note| (note.path.as_str().into(), Some(note.clone())));
                let changed = self.reread(notes.collect(), started, in_memory);
                self.catalogue.update_digest();
                changed
            }
            None => self.rebuild(scanned, started, in_memory),
        };
        // A write is about to make the saved catalogue stale again, so a few rows are not worth saving.
        if !for_a_write || changed.len() > Cache::FEW_NOTES {
            self.cache.save_catalogue(&self.catalogue, &self.settings);
        }
        changed
    }

    /// Makes the catalogue anew, from the rows that are still current and the other notes reread on all cores.
    fn rebuild(
        &mut self,
        scanned: &mut [ScannedNote],
        started: SystemTime,
        in_memory: Lookup<'_>,
    ) -> Vec<NotePath> {
        scanned.par_sort_unstable_by(|a, b| a.path.cmp(&b.path));
        let mut old_rows = std::mem::take(&mut self.catalogue).into_rows().into_iter().peekable();
        let mut changed: Vec<NotePath> = Vec::new();
        let mut rows: Vec<Option<Row>> = Vec::with_capacity(scanned.len());
        for note in scanned.iter() {
            while let Some(gone) = old_rows.next_if(|row| row.path.as_str() < note.path.as_str()) {
                changed.push(gone.path);
            }
            rows.push(old_rows.next_if(|row| row.path == note.path).filter(|row| row.is_current_for(note)));
        }
        changed.extend(old_rows.map(|gone| gone.path));
        for gone in &changed {
            self.replace_file(gone, None);
        }

        let stale: Vec<_> = rows.iter_mut().zip(&*scanned).filter(|(row, _)| row.is_none()).collect();
        let stale_count = stale.len();
        let cache = self.cache.clone();
        let report_one = cache.progress.start("Reading notes", stale_count);
        let read = |(slot, note): (&mut Option<Row>, &ScannedNote)| {
            let (row, file) = self.read_note(note, started, in_memory).unzip();
            *slot = row;
            report_one();
            let file = if stale_count <= MAX_FILES_KEPT_FROM_A_PASS { file.flatten() } else { None };
            (NotePath::from(note.path.as_str()), file)
        };
        for (path, file) in stale.into_par_iter().map(read).collect::<Vec<_>>() {
            self.replace_file(&path, file);
            changed.push(path);
        }
        self.catalogue = Catalogue::new(rows.into_iter().flatten().collect());
        changed
    }

    /// A note's row and, unless it cannot be read, its file. Gives `None` if the note has just gone.
    fn read_note(
        &self,
        note: &ScannedNote,
        started: SystemTime,
        in_memory: Lookup<'_>,
    ) -> Option<(Row, Option<Arc<File>>)> {
        let parse = |text: String, foreign: Option<&'static str>| {
            let file = File::new(Note::parse(text), foreign);
            (file.make_row(&note.path, &self.settings, note.links_to_secret), Arc::new(file))
        };
        let (mut row, file) = match paths::read_text(&self.root, &note.path) {
            Ok(None) => return None,
            Ok(Some(read)) => {
                let unchanged = in_memory(&note.path).filter(|(row, file)| {
                    file.note.text() == read.text
                        && file.foreign_encoding == read.foreign_encoding
                        && row.is(RowFlag::LinksToSecret) == note.links_to_secret
                });
                let (row, file) = unchanged.unwrap_or_else(|| parse(read.text, read.foreign_encoding));
                (row, Some(file))
            }
            Err(_) => (parse(String::new(), None).0.with_flag(RowFlag::Unreadable), None),
        };
        row.stamp = note.stamp;
        row.settled = note.stamp.is_settled(started) && file.is_some();
        Some((row, file))
    }

    /// A catalogued note that has been parsed already.
    pub fn parsed(&self, path: &str) -> Option<Arc<File>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner).get(path).cloned()
    }

    /// Reads any file of the campaign. A catalogued note is kept for later requests.
    pub fn read(&self, path: &str) -> Result<Option<Arc<File>>> {
        let Some(read) = paths::read_text(&self.root, path)? else { return Ok(None) };
        let file = Arc::new(File::new(Note::parse(read.text), read.foreign_encoding));
        let Some(row) = self.catalogue.at(path) else { return Ok(Some(file)) };
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(Some(files.entry(row.path.clone()).or_insert(file).clone()))
    }
}
