//! Scores each passage of the most promising notes.

use super::postings::TermPostings;
use super::{ScoredPassage, Totals, bm25, bm25_score};
use crate::search::shard::passage_at;

/// A passage is scored alone, and together with its neighbours. Each entry is how many neighbours on
/// each side are included, and the weight of that score.
const WINDOWS: [(usize, f32); 3] = [(0, 1.0), (1, 0.4), (3, 0.8)];

/// The share of a note's best passage score that is added to each of its matching passages.
const BEST_PASSAGE_WEIGHT: f32 = 0.6;

/// A note is taken for a transcript if it has at least this many passages, and they average fewer than
/// [`MAX_TERMS_PER_TURN`] terms.
const MIN_TRANSCRIPT_PASSAGES: usize = 30;
const MAX_TERMS_PER_TURN: usize = 30;
/// In a transcript, a turn's score fades to about a third over this many terms of the talk around it.
const FADE_TERMS: f32 = 200.0;
/// How far a turn's score rises toward the faded score of a better turn nearby.
const LIFT: f32 = 0.6;
/// A faded score below this share of the note's best lifts nothing.
const MIN_LIFTING_SHARE: f32 = 0.3;

/// A bonus for two terms that follow each other in the query, and are close together in a passage.
struct Proximity {
    /// How many positions before the first term the second may be, and how many after.
    before: u32,
    after: u32,
    weight: f32,
}

const PROXIMITIES: [Proximity; 2] =
    [Proximity { before: 0, after: 1, weight: 0.8 }, Proximity { before: 3, after: 3, weight: 0.45 }];

/// The scores of one note's passages.
pub struct PassageScores {
    pub note: usize,
    /// The number of terms before each passage, and last the number in the whole note.
    terms_before: Vec<u32>,
    scores: Vec<f32>,
}

impl PassageScores {
    /// Starts every passage at zero, given the number of terms in each.
    pub fn new(note: usize, passage_lengths: impl Iterator<Item = u32>) -> Self {
        let mut terms_before = vec![0];
        let mut total = 0;
        for length in passage_lengths {
            total += length;
            terms_before.push(total);
        }
        Self { note, scores: vec![0.0; terms_before.len() - 1], terms_before }
    }

    /// The final score of each passage that matched. If only the note's name matched, the result is its first
    /// passage.
    pub fn into_results(mut self, note_score: f32) -> impl Iterator<Item = ScoredPassage> {
        let note = self.note;
        let best = self.scores.iter().copied().fold(0.0, f32::max);
        if self.is_transcript() {
            self.lift_turns_near_good_ones(MIN_LIFTING_SHARE * best);
        }
        let scores = self.scores.into_iter().enumerate();
        scores.filter(move |&(passage, score)| score > 0.0 || (best == 0.0 && passage == 0)).map(
            move |(passage, score)| ScoredPassage {
                note,
                passage,
                score: score + note_score + BEST_PASSAGE_WEIGHT * best,
            },
        )
    }

    fn is_transcript(&self) -> bool {
        let count = self.scores.len();
        count >= MIN_TRANSCRIPT_PASSAGES && (self.terms_before[count] as usize) < MAX_TERMS_PER_TURN * count
    }

    /// At the table a matter is named once and then talked over in turns that do not name it again.
    /// Those turns are worth more than a stray match elsewhere. The best turn's score does not change.
    fn lift_turns_near_good_ones(&mut self, floor: f32) {
        let count = self.scores.len();
        let mut nearby = vec![0.0_f32; count];
        let mut carry = |passages: &mut dyn Iterator<Item = usize>| {
            let mut carried = 0.0_f32;
            for passage in passages {
                if carried > floor {
                    let length = self.terms_before[passage + 1] - self.terms_before[passage];
                    // A turn with no terms still takes room.
                    carried *= (-(length.max(1) as f32) / FADE_TERMS).exp();
                }
                carried = carried.max(self.scores[passage]);
                nearby[passage] = nearby[passage].max(carried);
            }
        };
        carry(&mut (0..count));
        carry(&mut (0..count).rev());
        for (score, nearby) in self.scores.iter_mut().zip(nearby) {
            if nearby > floor {
                *score += LIFT * (nearby - *score);
            }
        }
    }

    /// How often a term occurs before each passage, so that its count in any window is one subtraction.
    fn occurrences_before(&self, term: &TermPostings) -> Vec<u32> {
        let mut counts = vec![0_u32; self.terms_before.len()];
        for passage in term.positions_in(self.note).iter().filter_map(|&position| passage_at(position)) {
            counts[passage + 1] += 1;
        }
        for index in 1..counts.len() {
            counts[index] += counts[index - 1];
        }
        counts
    }
}

/// Adds one term's BM25 score to each passage that has it or is near one that does.
pub fn add_term_scores(notes: &mut [PassageScores], term: &TermPostings, totals: Totals) {
    let average_passage_length = totals.terms as f32 / totals.passages as f32;
    let windows = WINDOWS.map(|(radius, boost)| {
        let average_length = average_passage_length * (2 * radius + 1) as f32;
        (radius, bm25(term.passage_count, totals.passages, average_length).boost_by(boost))
    });
    for note in notes {
        let occurrences_before = note.occurrences_before(term);
        let passage_count = note.scores.len();
        for (radius, weight) in &windows {
            for (passage, score) in note.scores.iter_mut().enumerate() {
                let start = passage.saturating_sub(*radius);
                let end = (passage + radius + 1).min(passage_count);
                let occurrences = occurrences_before[end] - occurrences_before[start];
                if occurrences > 0 {
                    *score +=
                        bm25_score(weight, note.terms_before[end] - note.terms_before[start], occurrences);
                }
            }
        }
    }
}

/// Rewards the passages in which two terms are close together. The fewer such passages there are,
/// the greater the reward.
pub fn add_proximity_scores(
    notes: &mut [PassageScores],
    first: &TermPostings,
    second: &TermPostings,
    totals: Totals,
) {
    for proximity in PROXIMITIES {
        // Each is an index into `notes`, and a passage of that note.
        let mut matches: Vec<(usize, usize)> = Vec::new();
        for (index, note) in notes.iter().enumerate() {
            let second_positions = second.positions_in(note.note);
            for &position in first.positions_in(note.note) {
                if let Some(passage) = passage_at(position)
                    && proximity.is_near(position, second_positions)
                {
                    matches.push((index, passage));
                }
            }
        }
        matches.dedup();
        let rarity = (1.0 + totals.passages as f32 / matches.len() as f32).ln();
        for (index, passage) in matches {
            notes[index].scores[passage] += proximity.weight * rarity;
        }
    }
}

impl Proximity {
    /// True if the first of the sorted `others` that is in range of `position` is in the same passage.
    fn is_near(&self, position: u32, others: &[u32]) -> bool {
        let first_in_range = others.get(others.partition_point(|&other| other + self.before < position));
        first_in_range
            .is_some_and(|&other| other <= position + self.after && passage_at(other) == passage_at(position))
    }
}
