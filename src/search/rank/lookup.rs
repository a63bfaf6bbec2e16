//! Looks terms up in a corpus without scoring them.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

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
        let mut total = 0;
        self.for_each_note_with(IndexPart::Text, term, |note, positions| {
            if is_wanted(note) {
                total += positions.iter().filter(|position| passage_at(**position).is_some()).count();
            }
        });
        total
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

    /// The notes whose passages have these terms one after another, in no order.
    pub fn notes_with_phrase(&self, terms: &[String]) -> Vec<usize> {
        // For each note, the positions at which the terms so far end.
        let mut ends: FxHashMap<usize, Vec<u32>> = FxHashMap::default();
        for (index, term) in terms.iter().enumerate() {
            let earlier = std::mem::take(&mut ends);
            self.for_each_note_with(IndexPart::Text, term, |note, positions| {
                let previous = earlier.get(&note).map_or(&[][..], Vec::as_slice);
                let follows = |position: u32| {
                    (1..=MAX_GAP_IN_PHRASE)
                        .any(|gap| previous.binary_search(&position.wrapping_sub(gap)).is_ok())
                };
                let fits =
                    |&position: &u32| passage_at(position).is_some() && (index == 0 || follows(position));
                let fitting: Vec<u32> = positions.iter().copied().filter(fits).collect();
                if !fitting.is_empty() {
                    ends.insert(note, fitting);
                }
            });
            if ends.is_empty() {
                break;
            }
        }
        ends.into_keys().collect()
    }
}
