//! Scores passages with tantivy's BM25, over the statistics of one audience's live documents.
//!
//! tantivy's own statistics count dead and secret text, which would let both move a score.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tantivy::fieldnorm::FieldNormReader;
use tantivy::query::Bm25Weight;

use super::shard::{Part, Shard, passage_at};

/// How far a passage's neighbourhood reaches on each side, and what a match within it is worth.
const REACHES: [(usize, f32); 3] = [(0, 1.0), (1, 0.4), (3, 0.8)];
const NOTE_WEIGHT: f32 = 0.7;
const NAME_WEIGHT: f32 = 0.5;
/// What a note's best passage lends to its others.
const BEST_WEIGHT: f32 = 0.6;
/// What two terms that are neighbours in the query are worth side by side, and within three places.
const PAIR_WEIGHTS: (f32, f32) = (0.8, 0.45);
/// Only this many notes are scored passage by passage. The rest follow them, by their score as a whole.
const CLOSE_READS: usize = 200;

const DEAD: u32 = u32::MAX;

/// The documents that one audience reads. A note is known by its place in the keys given.
pub struct Corpus {
    gm: bool,
    /// Each shard, with the note that each of its documents is.
    shards: Vec<(Arc<Shard>, Vec<u32>)>,
    /// Each note's shard and document.
    places: Vec<Option<(u32, u32)>>,
}

#[derive(Debug, Clone, Copy)]
pub struct Scored {
    pub note: usize,
    pub passage: usize,
    pub score: f32,
}

/// Where one term stands.
#[derive(Default)]
struct Holders {
    positions: Vec<u32>,
    /// Each note, with its stretch of `positions`; in order of note.
    notes: Vec<(u32, Range<u32>)>,
    passages: usize,
}

impl Holders {
    fn in_note(&self, note: usize) -> &[u32] {
        let found = self.notes.binary_search_by_key(&(note as u32), |(note, _)| *note);
        found.map_or(&[], |at| self.stretch(&self.notes[at].1))
    }

    fn stretch(&self, range: &Range<u32>) -> &[u32] {
        &self.positions[range.start as usize..range.end as usize]
    }
}

/// A note that is scored passage by passage.
struct CloseRead {
    note: usize,
    /// The number of terms before each passage, and then in all.
    terms_before: Vec<u32>,
    scores: Vec<f32>,
}

fn weight(holding: usize, all: usize, average_length: f32) -> Bm25Weight {
    Bm25Weight::for_one_term_without_explain(holding as u64, all as u64, average_length.max(1.0))
}

impl Corpus {
    pub fn new(shards: Vec<Arc<Shard>>, keys: &[u64], gm: bool) -> Self {
        let mut wanted: FxHashMap<u64, u32> = keys.iter().copied().zip(0..).collect();
        let mut places = vec![None; keys.len()];
        let mut claim = |(shard, at): (Arc<Shard>, u32)| {
            let notes: Vec<u32> = shard.keys().iter().map(|key| wanted.remove(key).unwrap_or(DEAD)).collect();
            for (&note, document) in notes.iter().zip(0..).filter(|(note, _)| **note != DEAD) {
                places[note as usize] = Some((at, document));
            }
            (shard, notes)
        };
        Self { gm, shards: shards.into_iter().zip(0..).map(&mut claim).collect(), places }
    }

    fn each_holder(&self, part: Part, term: &str, mut take: impl FnMut(usize, &[u32])) {
        for (shard, notes) in &self.shards {
            shard.each_holder(part, self.gm, term, |document, passages| match notes[document as usize] {
                DEAD => {}
                note => take(note as usize, passages),
            });
        }
    }

    /// The notes that hold a term, in order.
    pub fn holders(&self, part: Part, term: &str) -> Vec<usize> {
        let mut notes = Vec::new();
        self.each_holder(part, term, |note, _| notes.push(note));
        notes.sort_unstable();
        notes
    }

    fn holders_of(&self, term: &str) -> Holders {
        let mut all = Holders::default();
        self.each_holder(Part::Text, term, |note, positions| {
            let start = all.positions.len() as u32;
            all.positions.extend(positions);
            all.notes.push((note as u32, start..all.positions.len() as u32));
            let passages = positions.chunk_by(|a, b| passage_at(*a) == passage_at(*b));
            all.passages += passages.filter(|same| passage_at(same[0]).is_some()).count();
        });
        all.notes.sort_by_key(|(note, _)| *note);
        all
    }

    /// The passages of `wanted` notes that match or stand near one that does, in no order. `unheld` is
    /// asked for stand-ins for each term that no note holds.
    pub fn score(
        &self,
        terms: &[String],
        wanted: impl Fn(usize) -> bool,
        mut unheld: impl FnMut(usize) -> Vec<String>,
    ) -> Vec<Scored> {
        let mut held: Vec<Holders> = Vec::new();
        for (index, own) in
            terms.par_iter().map(|term| self.holders_of(term)).collect::<Vec<_>>().into_iter().enumerate()
        {
            let stand_ins = if own.notes.is_empty() { unheld(index) } else { Vec::new() };
            held.extend(
                stand_ins
                    .iter()
                    .map(|term| self.holders_of(term))
                    .chain([own])
                    .filter(|holders| !holders.notes.is_empty()),
            );
        }
        let size = |place: &Option<(u32, u32)>| {
            place.map_or((0, 0), |(shard, document)| self.shards[shard as usize].0.size(document))
        };
        let (passages, length) = self
            .places
            .iter()
            .map(size)
            .fold((0, 0), |(all, terms), own| (all + own.0 as usize, terms + own.1 as usize));
        // Each note's score, and its promise: the same without the penalty for length, since a long
        // log can hold the one best passage.
        let mut notes = vec![(0.0_f32, 0.0_f32, 0_u32); self.places.len()];
        for holders in &held {
            let weight =
                weight(holders.notes.len(), self.places.len(), length as f32 / self.places.len() as f32);
            for (note, range) in &holders.notes {
                let (positions, (score, promise, first)) =
                    (holders.stretch(range), &mut notes[*note as usize]);
                let own = weight.score(
                    FieldNormReader::fieldnorm_to_id(size(&self.places[*note as usize]).1),
                    positions.len() as u32,
                );
                let named =
                    if passage_at(positions[0]).is_none() { NAME_WEIGHT * weight.score(0, 1) } else { 0.0 };
                *score += NOTE_WEIGHT * own + named;
                *promise += own + named + weight.score(0, 1);
                *first = passage_at(positions[0]).unwrap_or(0) as u32;
            }
        }
        let mut matching: Vec<usize> =
            (0..notes.len()).filter(|&note| notes[note].0 > 0.0 && wanted(note)).collect();
        if matching.len() > CLOSE_READS {
            matching.select_nth_unstable_by(CLOSE_READS, |&a, &b| {
                notes[b].1.total_cmp(&notes[a].1).then(a.cmp(&b))
            });
        }
        let (close, rest) = matching.split_at(matching.len().min(CLOSE_READS));
        let mut scored: Vec<Scored> = rest
            .iter()
            .map(|&note| Scored { note, passage: notes[note].2 as usize, score: notes[note].0 })
            .collect();
        let mut reads: Vec<CloseRead> = close.iter().map(|&note| self.close_read(note)).collect();
        held.iter()
            .for_each(|holders| add_term(&mut reads, holders, passages, length as f32 / passages as f32));
        held.windows(2).for_each(|pair| add_pair(&mut reads, &pair[0], &pair[1], passages));
        for CloseRead { note, scores, .. } in reads {
            let best = scores.iter().copied().fold(0.0, f32::max);
            let own = scores
                .into_iter()
                .enumerate()
                .filter(|&(passage, own)| own > 0.0 || (best == 0.0 && passage == 0));
            scored.extend(own.map(|(passage, own)| Scored {
                note,
                passage,
                score: own + notes[note].0 + BEST_WEIGHT * best,
            }));
        }
        scored
    }

    fn close_read(&self, note: usize) -> CloseRead {
        let lengths = self.places[note]
            .iter()
            .flat_map(|&(shard, document)| self.shards[shard as usize].0.lengths(document));
        let mut terms_before = vec![0];
        lengths.for_each(|length| terms_before.push(terms_before[terms_before.len() - 1] + length));
        CloseRead { note, scores: vec![0.0; terms_before.len() - 1], terms_before }
    }
}

fn add_term(reads: &mut [CloseRead], holders: &Holders, passages: usize, average: f32) {
    let nearby = REACHES.map(|(reach, worth)| {
        (reach, weight(holders.passages, passages, average * (2 * reach + 1) as f32).boost_by(worth))
    });
    for CloseRead { note, terms_before, scores } in reads {
        // How often the term occurs before each passage, so that any stretch is one subtraction.
        let mut before = vec![0_u32; terms_before.len()];
        holders
            .in_note(*note)
            .iter()
            .filter_map(|&position| passage_at(position))
            .for_each(|passage| before[passage + 1] += 1);
        (1..before.len()).for_each(|at| before[at] += before[at - 1]);
        for (reach, weight) in &nearby {
            for (passage, score) in scores.iter_mut().enumerate() {
                let (from, to) =
                    (passage.saturating_sub(*reach), (passage + reach + 1).min(before.len() - 1));
                if before[to] > before[from] {
                    *score += weight.score(
                        FieldNormReader::fieldnorm_to_id(terms_before[to] - terms_before[from]),
                        before[to] - before[from],
                    );
                }
            }
        }
    }
}

/// Rewards the passages in which two terms stand together, the more so the fewer there are.
fn add_pair(reads: &mut [CloseRead], first: &Holders, second: &Holders, passages: usize) {
    for (gaps, worth) in [((0, 1), PAIR_WEIGHTS.0), ((3, 3), PAIR_WEIGHTS.1)] {
        let mut found: Vec<(usize, usize)> = Vec::new();
        for (at, read) in reads.iter().enumerate() {
            let others = second.in_note(read.note);
            let has_partner = |&&own: &&u32| {
                let next = others.get(others.partition_point(|&other| other + gaps.0 < own));
                next.is_some_and(|&other| other <= own + gaps.1 && passage_at(other) == passage_at(own))
            };
            found.extend(
                first
                    .in_note(read.note)
                    .iter()
                    .filter(has_partner)
                    .filter_map(|&own| Some((at, passage_at(own)?))),
            );
        }
        found.dedup();
        let rarity = (1.0 + passages as f32 / found.len() as f32).ln();
        found.into_iter().for_each(|(at, passage)| reads[at].scores[passage] += worth * rarity);
    }
}
