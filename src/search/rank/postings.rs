//! Where one term occurs, across all the shards of a corpus.

use std::ops::Range;

use crate::search::shard::passage_at;

#[derive(Default)]
pub struct TermPostings {
    /// The positions in every note, one note after another.
    positions: Vec<u32>,
    /// Each note that has the term, with its part of `positions`.
    notes: Vec<(u32, Range<u32>)>,
    /// How many passages have the term.
    pub passage_count: usize,
}

impl TermPostings {
    pub fn add(&mut self, note: usize, positions: &[u32]) {
        let start = self.positions.len() as u32;
        self.positions.extend(positions);
        self.notes.push((note as u32, start..self.positions.len() as u32));
        let by_passage = positions.chunk_by(|a, b| passage_at(*a) == passage_at(*b));
        self.passage_count += by_passage.filter(|group| passage_at(group[0]).is_some()).count();
    }

    /// Must be called after the last [`Self::add`], and before [`Self::positions_in`].
    pub fn sort(&mut self) {
        self.notes.sort_by_key(|(note, _)| *note);
    }

    /// How many notes have the term.
    pub fn note_count(&self) -> usize {
        self.notes.len()
    }

    /// Each note that has the term, with the term's positions in it.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &[u32])> {
        self.notes.iter().map(|(note, range)| (*note as usize, self.slice(range)))
    }

    /// The term's positions in one note, in order.
    pub fn positions_in(&self, note: usize) -> &[u32] {
        let index = self.notes.binary_search_by_key(&(note as u32), |(note, _)| *note);
        index.map_or(&[], |index| self.slice(&self.notes[index].1))
    }

    fn slice(&self, range: &Range<u32>) -> &[u32] {
        &self.positions[range.start as usize..range.end as usize]
    }
}
