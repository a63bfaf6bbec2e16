//! Finds what has become of an earlier note, which may have been renamed, moved or merged since.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use crate::engine::campaign::Campaign;
use crate::engine::history::likeness::{self, Sentences};
use crate::model::NotePath;
use crate::search::Row;
use crate::search::row::{NameKind, RowFlag};

pub struct Successors<'a> {
    earlier: &'a Campaign,
    today: &'a Campaign,
    /// Today's path of each file that a tool has moved, by its earlier path.
    moves: &'a BTreeMap<NotePath, NotePath>,
    /// The notes whose paths did not exist then, each with its sentences.
    new_notes: OnceCell<Vec<(&'a Row, Sentences)>>,
}

impl<'a> Successors<'a> {
    pub fn new(earlier: &'a Campaign, today: &'a Campaign, moves: &'a BTreeMap<NotePath, NotePath>) -> Self {
        Self { earlier, today, moves, new_notes: OnceCell::new() }
    }

    /// Today's note for an earlier one: by the ledger, or else by its path, its text or its name.
    pub fn of(&self, row: &Row) -> Option<&'a Row> {
        let moved = self.moves.get(&row.path).and_then(|path| self.today.row(path));
        moved
            .or_else(|| self.today.row(&row.path))
            .or_else(|| self.with_same_text(row))
            .or_else(|| self.namesakes(row).into_iter().max_by_key(|other| self.match_preference(other)))
    }

    /// Today's notes that have one of an earlier note's names.
    pub fn namesakes(&self, row: &Row) -> Vec<&'a Row> {
        let names = row.names().filter(|(how, _)| *how < NameKind::Trigger);
        names.flat_map(|(_, name)| likeness::namesakes(self.today, name)).collect()
    }

    /// Ranks namesakes. A note that is new since then is likelier to be the successor, and of two such notes
    /// the secret one is the safer guess.
    fn match_preference(&self, row: &Row) -> (bool, bool) {
        (self.earlier.row(&row.path).is_none(), row.is(RowFlag::Secret))
    }

    /// The new note that has the most of this one's sentences, if that is at least half of them.
    fn with_same_text(&self, row: &Row) -> Option<&'a Row> {
        let sentences = Sentences::of_row(self.earlier, row);
        let new_notes = self.new_notes.get_or_init(|| {
            let rows = self.earlier.edited_paths().filter(|path| self.earlier.row(path).is_none());
            let rows = rows.filter_map(|path| self.today.row(path));
            rows.map(|row| (row, Sentences::of_row(self.today, row))).collect()
        });
        let counts =
            new_notes.iter().filter_map(|(other, theirs)| Some((sentences.kept_in(theirs)?, *other)));
        let (_, best) = counts.max_by_key(|(shared, other)| (*shared, other.is(RowFlag::Secret)))?;
        Some(best)
    }
}
