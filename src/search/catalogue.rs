//! One row for each note, with indexes by name, type and flag.

use std::sync::OnceLock;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Cache;
use super::row::{Row, RowFlag};
use crate::model::{Kind, Vocabulary};
use crate::storage::scan::{FileStamp, ScannedNote};

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Catalogue {
    /// In order of path.
    rows: Vec<Row>,
    /// Sorted, so that the rows with one name are found by binary search.
    names: Vec<NameEntry>,
    /// A hash of every path and stamp that does not depend on their order, so that an unchanged
    /// campaign is recognised without sorting its scan. `None` if a stamp is too recent to trust.
    digest: Option<u64>,
    #[serde(skip)]
    groups: OnceLock<Groups>,
}

/// The hash of a folded name, and the number of a row that has it. Both are big-endian bytes, which
/// sort as the numbers do and load without decoding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct NameEntry {
    hash: [u8; 4],
    row: [u8; 4],
}

impl NameEntry {
    fn new(name: &str, row: usize) -> Self {
        let hash = xxhash_rust::xxh3::xxh3_64(name.as_bytes()) as u32;
        Self { hash: hash.to_be_bytes(), row: (row as u32).to_be_bytes() }
    }

    fn row(self) -> usize {
        u32::from_be_bytes(self.row) as usize
    }

    fn order(self) -> (u32, u32) {
        (u32::from_be_bytes(self.hash), u32::from_be_bytes(self.row))
    }
}

/// Row numbers for each type and each flag.
#[derive(Debug, Clone)]
struct Groups {
    by_kind: Vec<Vec<u32>>,
    by_flag: [Vec<u32>; RowFlag::CAPACITY],
}

fn digest_of(path: &str, stamp: FileStamp, links_to_secret: bool) -> u64 {
    xxhash_rust::xxh3::xxh3_64_with_seed(path.as_bytes(), stamp.digest() ^ u64::from(links_to_secret))
}

impl Catalogue {
    /// `rows` must be in order of path.
    pub fn new(rows: Vec<Row>) -> Self {
        let mut names: Vec<NameEntry> = rows
            .par_iter()
            .enumerate()
            .flat_map_iter(|(number, row)| row.index_keys().map(move |key| NameEntry::new(&key, number)))
            .collect();
        names.par_sort_unstable_by_key(|entry| entry.order());
        names.dedup();
        let mut catalogue = Self { rows, names, digest: None, groups: OnceLock::new() };
        catalogue.update_digest();
        catalogue
    }

    /// Lets [`Self::matches`] recognise the rows again after [`Self::set`].
    pub fn update_digest(&mut self) {
        self.digest = self.rows.iter().all(|row| row.settled).then(|| {
            let digests =
                self.rows.iter().map(|row| digest_of(&row.path, row.stamp, row.is(RowFlag::LinksToSecret)));
            digests.fold(0, u64::wrapping_add)
        });
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub fn into_rows(self) -> Vec<Row> {
        self.rows
    }

    fn position(&self, path: &str) -> Result<usize, usize> {
        self.rows.binary_search_by(|row| row.path.as_str().cmp(path))
    }

    pub fn at(&self, path: &str) -> Option<&Row> {
        self.position(path).ok().map(|number| &self.rows[number])
    }

    /// True if any note lies under this folder.
    pub fn has_folder(&self, folder: &str) -> bool {
        let prefix = format!("{folder}/");
        let first = self.position(&prefix).unwrap_or_else(|next| next);
        self.rows.get(first).is_some_and(|row| row.path.starts_with(&prefix))
    }

    /// The rows that have this folded name, and rarely one whose name only has the same hash.
    pub fn maybe_named(&self, name: &str) -> impl Iterator<Item = &Row> + use<'_> {
        let wanted = NameEntry::new(name, 0);
        let first = self.names.partition_point(|entry| entry.order() < wanted.order());
        let same_hash = self.names[first..].iter().take_while(move |entry| entry.hash == wanted.hash);
        same_hash.map(|entry| &self.rows[entry.row()])
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Row> {
        self.groups().by_kind[kind as usize].iter().map(|&number| &self.rows[number as usize])
    }

    pub fn flagged(&self, flag: RowFlag) -> impl Iterator<Item = &Row> {
        self.groups().by_flag[flag as usize].iter().map(|&number| &self.rows[number as usize])
    }

    fn groups(&self) -> &Groups {
        self.groups.get_or_init(|| {
            let mut groups =
                Groups { by_kind: vec![Vec::new(); Kind::ALL.len()], by_flag: Default::default() };
            for (row, number) in self.rows.iter().zip(0..) {
                groups.by_kind[row.kind as usize].push(number);
                for flag in row.flag_numbers() {
                    groups.by_flag[flag].push(number);
                }
            }
            groups
        })
    }

    /// True if a scan found exactly these notes with these stamps.
    pub fn matches(&self, scanned: &[ScannedNote]) -> bool {
        let digests = scanned.iter().map(|note| digest_of(&note.path, note.stamp, note.links_to_secret));
        self.digest == Some(digests.fold(0, u64::wrapping_add))
    }

    /// The scanned notes that are new or have changed, if they are few and no note has gone.
    pub fn few_stale<'a>(&self, scanned: &'a [ScannedNote]) -> Option<Vec<&'a ScannedNote>> {
        if self.rows.len().abs_diff(scanned.len()) > Cache::FEW_NOTES {
            return None;
        }
        let is_stale = |note: &&ScannedNote| !self.at(&note.path).is_some_and(|row| row.is_current_for(note));
        let stale: Vec<&ScannedNote> = scanned.par_iter().with_min_len(2000).filter(is_stale).collect();
        let new_count = stale.iter().filter(|note| self.at(&note.path).is_none()).count();
        (stale.len() <= Cache::FEW_NOTES && self.rows.len() + new_count == scanned.len()).then_some(stale)
    }

    /// Replaces, adds or removes the row of one note.
    pub fn set(&mut self, path: &str, row: Option<Row>) {
        self.digest = None;
        self.groups = OnceLock::new();
        if let Ok(number) = self.position(path) {
            if let Some(row) = row.as_ref().filter(|row| row.resolves_like(&self.rows[number])) {
                self.rows[number] = row.clone();
                return;
            }
            self.rows.remove(number);
            self.names.retain(|entry| entry.row() != number);
            self.renumber(number, -1);
        }
        if let (Some(row), Err(number)) = (row, self.position(path)) {
            self.renumber(number, 1);
            for key in row.index_keys() {
                let entry = NameEntry::new(&key, number);
                if let Err(place) = self.names.binary_search(&entry) {
                    self.names.insert(place, entry);
                }
            }
            self.rows.insert(number, row);
        }
    }

    /// Moves the name entries of the rows from `first` on, after a row was inserted or removed there.
    fn renumber(&mut self, first: usize, by: i32) {
        for entry in self.names.iter_mut().filter(|entry| entry.row() >= first) {
            entry.row = (entry.row() as u32).wrapping_add_signed(by).to_be_bytes();
        }
    }
}
