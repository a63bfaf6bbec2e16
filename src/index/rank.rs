//! Scores passages with tantivy's BM25, over the statistics of one audience's live documents.
//!
//! tantivy's own statistics count dead and secret text, which would let both move a score.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tantivy::fieldnorm::FieldNormReader;
use tantivy::query::Bm25Weight;

use super::shard::{Part, Shard};

/// How far a passage's neighbourhood reaches on each side, and what a match within it is worth.
const REACHES: [(usize, f32); 3] = [(0, 1.0), (1, 0.6), (3, 0.6)];
const NOTE_WEIGHT: f32 = 1.0;
const NAME_WEIGHT: f32 = 0.5;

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

/// Every passage of the corpus in one row, note after note.
struct Layout {
    /// Where each note's passages start, and then where the last ends.
    starts: Vec<usize>,
    /// The number of terms before each passage, and then in all.
    terms_before: Vec<u64>,
}

impl Layout {
    fn passages(&self) -> usize {
        self.terms_before.len() - 1
    }

    fn norm(&self, from: usize, to: usize) -> u8 {
        FieldNormReader::fieldnorm_to_id((self.terms_before[to] - self.terms_before[from]) as u32)
    }

    fn average(&self, among: usize) -> f32 {
        (self.terms_before[self.passages()] as f32 / among as f32).max(1.0)
    }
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

    fn layout(&self) -> Layout {
        let mut layout = Layout { starts: vec![0], terms_before: vec![0] };
        let mut total = 0;
        for place in &self.places {
            for length in
                place.iter().flat_map(|&(shard, document)| self.shards[shard as usize].0.lengths(document))
            {
                total += u64::from(length);
                layout.terms_before.push(total);
            }
            layout.starts.push(layout.passages());
        }
        layout
    }

    /// Every passage that matches or stands near one that does, in no order. `unheld` is asked for
    /// stand-ins for each term that no note holds.
    pub fn score(&self, terms: &[String], mut unheld: impl FnMut(usize) -> Vec<String>) -> Vec<Scored> {
        let layout = self.layout();
        let mut scores =
            Scores { passages: vec![0.0; layout.passages()], notes: vec![0.0; self.places.len()] };
        for (index, term) in terms.iter().enumerate() {
            if !self.add_term(term, &layout, &mut scores) {
                for term in unheld(index) {
                    self.add_term(&term, &layout, &mut scores);
                }
            }
        }
        let mut scored = Vec::new();
        for (note, &shared) in scores.notes.iter().enumerate().filter(|(_, score)| **score > 0.0) {
            let own = scores.passages[layout.starts[note]..layout.starts[note + 1]].iter().enumerate();
            let before = scored.len();
            scored.extend(own.filter(|(_, own)| **own > 0.0).map(|(passage, own)| Scored {
                note,
                passage,
                score: own + shared,
            }));
            if scored.len() == before {
                scored.push(Scored { note, passage: 0, score: shared });
            }
        }
        scored
    }

    /// False if no note holds the term.
    fn add_term(&self, term: &str, layout: &Layout, scores: &mut Scores) -> bool {
        let mut positions: Vec<u32> = Vec::new();
        let mut holders = Vec::new();
        let mut passages_holding = 0;
        self.each_holder(Part::Text, term, |note, passages| {
            holders.push((note, positions.len()..positions.len() + passages.len()));
            positions.extend(passages);
            passages_holding += passages.chunk_by(|a, b| a == b).filter(|same| same[0] > 0).count();
        });
        let weigh = |holding: usize, all: usize, span: usize| {
            Bm25Weight::for_one_term_without_explain(
                holding as u64,
                all as u64,
                layout.average(all) * span as f32,
            )
        };
        let in_note = weigh(holders.len(), self.places.len(), 1);
        let nearby = REACHES.map(|(reach, worth)| {
            (reach, weigh(passages_holding, layout.passages(), 2 * reach + 1).boost_by(worth))
        });
        let mut before: Vec<u32> = Vec::new();
        for (note, range) in &holders {
            let (first, end) = (layout.starts[*note], layout.starts[*note + 1]);
            let positions = &positions[range.clone()];
            scores.notes[*note] +=
                NOTE_WEIGHT * in_note.score(layout.norm(first, end), positions.len() as u32);
            if positions[0] == 0 {
                scores.notes[*note] += NAME_WEIGHT * in_note.score(0, 1);
            }
            // How often the term occurs before each passage, so that any stretch is one subtraction.
            before.clear();
            before.resize(end - first + 1, 0);
            positions
                .iter()
                .filter(|&&position| position > 0)
                .for_each(|&position| before[position as usize] += 1);
            (1..before.len()).for_each(|at| before[at] += before[at - 1]);
            for (reach, weight) in &nearby {
                for passage in 0..end - first {
                    let (from, to) = (passage.saturating_sub(*reach), (passage + reach + 1).min(end - first));
                    if before[to] > before[from] {
                        scores.passages[first + passage] +=
                            weight.score(layout.norm(first + from, first + to), before[to] - before[from]);
                    }
                }
            }
        }
        !holders.is_empty()
    }
}

struct Scores {
    passages: Vec<f32>,
    notes: Vec<f32>,
}
