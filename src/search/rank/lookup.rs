//! Looks terms up in a corpus without scoring them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::postings::TermPostings;
use super::{Corpus, NOT_IN_CORPUS};
use crate::search::shard::{IndexPart, passage_at};

/// In a script without spaces, a pair of characters is indexed between two single ones.
const MAX_GAP_IN_PHRASE: u32 = 2;

impl Corpus {
    /// Each note that has a term of [`IndexPart::Names`], with how often, in no order.
    pub fn name_counts(&self, term: &str) -> Vec<(usize, u32)> {
        let mut counts = Vec::new();
        for (shard, notes) in &self.shards {
            shard.for_each_count(IndexPart::Names, self.gm, term, |document, count| {
                if notes[document as usize] != NOT_IN_CORPUS {
                    counts.push((notes[document as usize] as usize, count));
                }
            });
        }
        counts
    }

    /// How often the passages of the notes that `is_wanted` accepts have a term.
    pub fn total_in_passages(&self, term: &str, is_wanted: impl Fn(usize) -> bool) -> usize {
        let postings = self.postings(term);
        let positions =
            postings.iter().filter(|(note, _)| is_wanted(*note)).flat_map(|(_, positions)| positions);
        positions.filter(|position| passage_at(**position).is_some()).count()
    }

    /// Those terms that start with `prefix`, in order, each with how often the notes have it.
    pub fn name_terms_starting(&self, prefix: &str) -> BTreeMap<String, u32> {
        let mut terms = BTreeMap::new();
        for term in
            self.shards.iter().flat_map(|(shard, _)| shard.terms_starting(IndexPart::Names, self.gm, prefix))
        {
            terms.entry(term).or_insert_with_key(|term: &String| {
                self.name_counts(term).iter().map(|(_, count)| count).sum()
            });
        }
        terms.retain(|_, total| *total > 0);
        terms
    }

    /// The terms for triggers that start with `prefix`. Some may be in no note of this corpus.
    pub fn trigger_terms_starting(&self, prefix: &str) -> Vec<String> {
        self.shards
            .iter()
            .flat_map(|(shard, _)| shard.terms_starting(IndexPart::Triggers, self.gm, prefix))
            .collect()
    }

    /// The notes whose passages have these terms one after another, in no order.
    pub fn notes_with_phrase(&self, terms: &[String]) -> Vec<usize> {
        let postings: Vec<_> = terms.iter().map(|term| self.postings(term)).collect();
        let Some(rarest) = postings.iter().min_by_key(|term| term.note_count()) else { return Vec::new() };
        let has_phrase = |note: &usize| {
            let mut starts = postings[0].positions_in(*note).iter();
            starts.any(|&start| passage_at(start).is_some() && continues_from(start, &postings[1..], *note))
        };
        rarest.iter().map(|(note, _)| note).filter(has_phrase).collect()
    }
}

/// True if a note has these terms one after another, straight after `position`.
fn continues_from(position: u32, terms: &[Arc<TermPostings>], note: usize) -> bool {
    let mut ends = vec![position];
    for term in terms {
        let positions = term.positions_in(note);
        ends = ends.iter().flat_map(|end| end + 1..=end + MAX_GAP_IN_PHRASE).collect();
        ends.sort_unstable();
        ends.dedup();
        ends.retain(|end| positions.binary_search(end).is_ok());
        if ends.is_empty() {
            return false;
        }
    }
    true
}
