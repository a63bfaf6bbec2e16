//! One row for each note, brought up to date by a scan.

use std::path::Path;
use std::sync::OnceLock;
use std::time::SystemTime;

use rayon::prelude::*;

use super::cache::Meter;
use super::row::{Mark, Row};
use crate::note::Note;
use crate::store::place;
use crate::store::scan::Found;
use crate::story::Settings;

#[derive(Debug, Default)]
pub struct Catalogue {
    /// In order of path.
    rows: Vec<Row>,
    /// The hash of each folded name, with its row.
    names: OnceLock<Vec<(u32, u32)>>,
}

fn hash(key: &str) -> u32 {
    xxhash_rust::xxh3::xxh3_64(key.as_bytes()) as u32
}

impl Catalogue {
    pub fn new(rows: Vec<Row>) -> Self {
        Self { rows, names: OnceLock::new() }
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
        let names = self.names.get_or_init(|| {
            let rows = self.rows.iter().zip(0..);
            let mut names: Vec<_> =
                rows.flat_map(|(row, at)| row.namings().map(move |(_, key)| (hash(key), at))).collect();
            names.sort_unstable();
            names.dedup();
            names
        });
        let wanted = hash(key);
        let from = names.partition_point(|&(hash, _)| hash < wanted);
        names[from..]
            .iter()
            .take_while(move |&&(hash, _)| hash == wanted)
            .map(|&(_, at)| &self.rows[at as usize])
    }

    pub fn is_current(&self, found: &[Found]) -> bool {
        self.rows.len() == found.len()
            && self.rows.iter().zip(found).all(|(row, note)| still_holds(row, note))
    }

    /// The rows for `found`, reading only the notes that `old` cannot vouch for. The scan began at `moment`.
    pub fn refreshed(
        old: Vec<Row>,
        found: &[Found],
        root: &Path,
        settings: &Settings,
        moment: SystemTime,
        meter: &Meter,
    ) -> Self {
        let mut old = old.into_iter().peekable();
        let mut rows: Vec<Option<Row>> = (found.iter())
            .map(|note| {
                while old.next_if(|row| row.path < note.path).is_some() {}
                old.next_if(|row| still_holds(row, note))
            })
            .collect();
        let stale: Vec<_> = rows.iter_mut().zip(found).filter(|(row, _)| row.is_none()).collect();
        let tick = meter.start("Reading notes", stale.len());
        stale.into_par_iter().for_each(|(row, note)| {
            *row = read_row(root, note, settings, moment);
            tick();
        });
        Self::new(rows.into_iter().flatten().collect())
    }
}

fn still_holds(row: &Row, note: &Found) -> bool {
    row.settled
        && row.stamp == note.stamp
        && row.path == note.path
        && row.is(Mark::LinksToSecret) == note.links_to_secret
}

fn read_row(root: &Path, found: &Found, settings: &Settings, moment: SystemTime) -> Option<Row> {
    let of = |text: String| Row::of(&found.path, &Note::parse(text), settings, found.links_to_secret);
    let mut row = match place::read_text(root, &found.path) {
        Ok(None) => return None,
        Ok(Some(read)) if read.foreign.is_some() => of(read.text).marked(Mark::Flawed),
        Ok(Some(read)) => of(read.text),
        Err(_) => of(String::new()).marked(Mark::Unreadable),
    };
    row.stamp = found.stamp;
    row.settled = found.stamp.is_settled(moment) && !row.is(Mark::Unreadable);
    Some(row)
}
