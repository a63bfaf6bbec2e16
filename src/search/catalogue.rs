//! One row for each note, brought up to date by a scan.

use std::path::Path;
use std::time::SystemTime;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cache::ProgressReporter;
use super::row::{Row, RowFlag};
use crate::markdown::Note;
use crate::model::Settings;
use crate::storage::paths;
use crate::storage::scan::{FileStamp, ScannedNote};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Catalogue {
    /// In order of path.
    rows: Vec<Row>,
    /// The hash of each folded name above the number of its row, in order.
    names: Vec<[u8; 8]>,
    /// Stands for every path and stamp in any order, so that an unchanged campaign needs no sorting.
    /// None while a stamp is too recent to trust.
    digest: Option<u64>,
}

fn digest(path: &str, stamp: FileStamp, links_to_secret: bool) -> u64 {
    xxhash_rust::xxh3::xxh3_64_with_seed(path.as_bytes(), stamp.digest() ^ u64::from(links_to_secret))
}

fn hash(key: &str) -> u32 {
    xxhash_rust::xxh3::xxh3_64(key.as_bytes()) as u32
}

impl Catalogue {
    fn new(rows: Vec<Row>) -> Self {
        let numbered = rows.par_iter().enumerate();
        let mut names: Vec<u64> = numbered
            .flat_map_iter(|(at, row)| {
                row.names().map(move |(_, key)| u64::from(hash(key)) << 32 | at as u64)
            })
            .collect();
        names.par_sort_unstable();
        names.dedup();
        let digests = rows
            .iter()
            .map(|row| row.settled.then(|| digest(&row.path, row.stamp, row.is(RowFlag::LinksToSecret))));
        let digest = digests.into_iter().try_fold(0, |all: u64, own| Some(all.wrapping_add(own?)));
        Self { rows, names: names.into_iter().map(u64::to_be_bytes).collect(), digest }
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub fn into_rows(self) -> Vec<Row> {
        self.rows
    }

    pub fn at(&self, path: &str) -> Option<&Row> {
        self.rows.binary_search_by(|row| row.path.as_str().cmp(path)).ok().map(|at| &self.rows[at])
    }

    /// The rows that may have this folded name.
    pub fn maybe_named(&self, key: &str) -> impl Iterator<Item = &Row> + use<'_> {
        let wanted = u64::from(hash(key));
        let from = self.names.partition_point(|name| u64::from_be_bytes(*name) >> 32 < wanted);
        let names = self.names[from..].iter().map(|name| u64::from_be_bytes(*name));
        names.take_while(move |name| name >> 32 == wanted).map(|name| &self.rows[name as u32 as usize])
    }

    pub fn is_current(&self, found: &[ScannedNote]) -> bool {
        let digests = found.iter().map(|note| digest(&note.path, note.stamp, note.links_to_secret));
        self.digest == Some(digests.fold(0, u64::wrapping_add))
    }

    /// The rows for `found`, reading only the notes that `old` cannot vouch for. The scan began at
    /// `moment`. Also gives how many were read.
    pub fn refreshed(
        old: Vec<Row>,
        found: &mut [ScannedNote],
        root: &Path,
        settings: &Settings,
        moment: SystemTime,
        meter: &ProgressReporter,
    ) -> (Self, usize) {
        found.par_sort_unstable_by(|a, b| a.path.cmp(&b.path));
        let mut old = old.into_iter().peekable();
        let mut rows: Vec<Option<Row>> = (found.iter())
            .map(|note| {
                while old.next_if(|row| row.path < note.path).is_some() {}
                old.next_if(|row| still_holds(row, note))
            })
            .collect();
        let stale: Vec<_> = rows.iter_mut().zip(&*found).filter(|(row, _)| row.is_none()).collect();
        let read = stale.len();
        let tick = meter.start("Reading notes", read);
        stale.into_par_iter().for_each(|(row, note)| {
            *row = read_row(root, note, settings, moment);
            tick();
        });
        (Self::new(rows.into_iter().flatten().collect()), read)
    }
}

fn still_holds(row: &Row, note: &ScannedNote) -> bool {
    row.settled
        && row.stamp == note.stamp
        && row.path == note.path
        && row.is(RowFlag::LinksToSecret) == note.links_to_secret
}

fn read_row(root: &Path, found: &ScannedNote, settings: &Settings, moment: SystemTime) -> Option<Row> {
    let of = |text: String| Row::of(&found.path, &Note::parse(text), settings, found.links_to_secret);
    let mut row = match paths::read_text(root, &found.path) {
        Ok(None) => return None,
        Ok(Some(read)) if read.foreign.is_some() => of(read.text).with_flag(RowFlag::Flawed),
        Ok(Some(read)) => of(read.text),
        Err(_) => of(String::new()).with_flag(RowFlag::Unreadable),
    };
    row.stamp = found.stamp;
    row.settled = found.stamp.is_settled(moment) && !row.is(RowFlag::Unreadable);
    Some(row)
}
