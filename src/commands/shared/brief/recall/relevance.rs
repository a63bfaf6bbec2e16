//! Prints the waiting pieces of a page in order of how much they say about the present moment.
//!
//! A piece starts with a score for what it is: an event scores more than a line of talk. It gains for each
//! word that it shares with the message or the scene, and the rarer the word, the more. It loses as its words
//! appear elsewhere on the page. The weights were chosen by replaying solo games, and counting how many of the
//! details that each turn needed were in its brief.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::MIN_ROOM;
use crate::commands::shared::brief::fit::{Address, Page, PieceState};
use crate::commands::shared::brief::item::Piece;
use crate::commands::shared::brief::{BriefItem, Rank, Section};
use crate::search::analysis::Analyzer;

/// A shared word counts this many times more in a note or an event than in a transcript, which is wordier.
const NOTE_MATCH_WEIGHT: f32 = 6.0;
/// What a shared word counts if it is not in the piece itself, but in the same note or exchange.
const NEARBY_MATCH_WEIGHT: f32 = 0.4;
/// Each time that a word is printed, its weight is multiplied by this, so that the message's other words get
/// their turn.
const FADE: f32 = 0.8;
/// A piece with no new words keeps this much of its score.
const MIN_NOVELTY: f32 = 0.05;
/// Players come back to what was said far more often than to how things looked. An excerpt of the transcript with
/// no speech in it keeps this much of its score.
const DESCRIPTION_WEIGHT: f32 = 0.4;
const QUOTATION_MARKS: [char; 8] = ['"', '“', '”', '„', '«', '»', '「', '」'];
/// The page counts as full once this many pieces in a row have not fitted.
const MAX_MISSES: usize = 24;

/// Words that say what the present moment is about.
pub struct Cue {
    pub text: String,
    pub weight: f32,
}

#[derive(Default, Clone, Copy)]
struct Term {
    /// How many pieces have it.
    count: usize,
    /// From 0 for a term that is in every piece, to about 1 for one that is in a single piece.
    rarity: f32,
    /// What a piece gains by having it.
    weight: f32,
    is_printed: bool,
}

/// Gives each term of the page an index.
struct Vocabulary {
    analyzer: Analyzer,
    indexes: FxHashMap<String, usize>,
    terms: Vec<Term>,
}

impl Vocabulary {
    /// The indexes of a text's terms, each once.
    fn read(&mut self, text: &str) -> Vec<usize> {
        let mut found = Vec::new();
        self.analyzer.each_term(text, |term| {
            found.push(self.indexes.get(term).copied().unwrap_or_else(|| {
                self.indexes.insert(term.to_owned(), self.terms.len());
                self.terms.push(Term::default());
                self.terms.len() - 1
            }));
        });
        found.sort_unstable();
        found.dedup();
        found
    }
}

struct Candidate {
    address: Address,
    section: Section,
    base_score: f32,
    /// True for an excerpt of the transcript in which no one speaks.
    is_description: bool,
    terms: Vec<usize>,
    /// The cues' terms that it lacks, and that the rest of its note or exchange has.
    nearby_terms: Vec<usize>,
}

impl Candidate {
    /// The score never rises as more is printed.
    fn score(&self, terms: &[Term]) -> f32 {
        let sum = |indexes: &[usize], value: fn(&Term) -> f32| {
            indexes.iter().map(|&index| value(&terms[index])).sum::<f32>()
        };
        let matches = sum(&self.terms, |term| term.weight)
            + NEARBY_MATCH_WEIGHT * sum(&self.nearby_terms, |term| term.weight);
        let match_weight = if self.section == Section::EarlierPlay { 1.0 } else { NOTE_MATCH_WEIGHT };
        let new = sum(&self.terms, |term| if term.is_printed { 0.0 } else { term.rarity });
        let novelty = new / sum(&self.terms, |term| term.rarity).max(f32::EPSILON);
        let weight = if self.is_description { DESCRIPTION_WEIGHT } else { 1.0 };
        weight * (self.base_score + match_weight * matches) * (MIN_NOVELTY + novelty)
    }
}

fn has_speech(piece: &Piece) -> bool {
    piece.text.contains(QUOTATION_MARKS)
}

/// The score of a piece that shares no word with the cues.
fn base_score(item: &BriefItem, line: usize, piece: &Piece) -> f32 {
    let halved_every = |steps: f32, age: usize| 0.5_f32.powf(age as f32 / steps);
    match (item.section, piece.rank) {
        (Section::EarlierEvents, _) => 1.5 + 0.3 * halved_every(4.0, item.lines.len() - 1 - line),
        (Section::EarlierPlay, _) => {
            let least = if has_speech(piece) { 0.3 } else { 0.02 };
            item.turns_ago.map_or(0.0, |age| least + 0.5 * halved_every(1.5, age))
        }
        (Section::Offstage, _) => 0.8,
        (_, Rank::Detail) => 1.5,
        (_, Rank::FullText) => 0.7,
        (_, Rank::Spare) => 0.2,
        _ => 2.0,
    }
}

pub fn spend(page: &mut Page, cues: &[Cue], language: &str) {
    let (candidates, mut terms) = candidates(page, cues, language);
    // Scores are not negative, so their bits order as they do. Of two equal pieces, the earlier comes first.
    let entry = |index: usize, terms: &[Term]| (candidates[index].score(terms).to_bits(), Reverse(index));
    let mut queue: BinaryHeap<_> = (0..candidates.len()).map(|index| entry(index, &terms)).collect();
    // For each slot, the candidates that make no sense until more of it is printed.
    let mut postponed: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    let mut misses = 0;
    while let Some((old_score, Reverse(index))) = queue.pop()
        && old_score > 0
        && page.room() >= MIN_ROOM
        && misses < MAX_MISSES
    {
        let (address, current) = (candidates[index].address, entry(index, &terms));
        if current.0 < old_score {
            queue.push(current);
            continue;
        }
        if !page.is_ready(address) || is_unanswered(page, address) {
            postponed.entry(address.slot).or_default().push(index);
            continue;
        }
        page.choose(address, page.room());
        match page.slots[address.slot].states[address.line][address.piece] {
            PieceState::Waiting => misses += 1,
            PieceState::Repeated => {}
            PieceState::Printed => {
                misses = 0;
                for &term in &candidates[index].terms {
                    terms[term].is_printed = true;
                    terms[term].weight *= FADE;
                }
            }
        }
        queue.extend(postponed.remove(&address.slot).into_iter().flatten().map(|index| entry(index, &terms)));
    }
}

/// True for a part of a player's message whose reply is not printed. Alone, it says only what they tried.
fn is_unanswered(page: &Page, address: Address) -> bool {
    let slot = &page.slots[address.slot];
    slot.item.section == Section::EarlierPlay
        && address.line + 1 < slot.item.lines.len()
        && !slot.is_printed()
}

/// Returns the waiting pieces, and the terms that they refer to.
fn candidates(page: &Page, cues: &[Cue], language: &str) -> (Vec<Candidate>, Vec<Term>) {
    let mut vocabulary =
        Vocabulary { analyzer: Analyzer::new(language), indexes: FxHashMap::default(), terms: Vec::new() };
    for cue in cues {
        for index in vocabulary.read(&cue.text) {
            vocabulary.terms[index].weight = vocabulary.terms[index].weight.max(cue.weight);
        }
    }
    // The cues were read first, so their terms have the lowest indexes.
    let cue_terms = 0..vocabulary.terms.len();
    let mut all = Vec::new();
    for (slot, item) in page.slots.iter().map(|slot| &slot.item).enumerate() {
        let first = all.len();
        for (line, pieces) in item.lines.iter().map(|line| &line.pieces).enumerate() {
            all.extend(pieces.iter().enumerate().map(|(index, piece)| Candidate {
                address: Address { slot, line, piece: index },
                section: item.section,
                base_score: base_score(item, line, piece),
                is_description: item.section == Section::EarlierPlay && !has_speech(piece),
                terms: vocabulary.read(&piece.text),
                nearby_terms: Vec::new(),
            }));
        }
        // The timeline is one item, but an event says nothing about the events beside it.
        if !matches!(item.section, Section::Events | Section::EarlierEvents) {
            let mut nearby = vocabulary.read(item.name_line.as_deref().unwrap_or_default());
            nearby.extend(all[first..].iter().flat_map(|candidate| &candidate.terms));
            nearby.retain(|term| cue_terms.contains(term));
            nearby.sort_unstable();
            nearby.dedup();
            for Candidate { terms, nearby_terms, .. } in &mut all[first..] {
                nearby_terms.extend(nearby.iter().filter(|term| !terms.contains(term)));
            }
        }
    }

    let state = |Address { slot, line, piece }: Address| page.slots[slot].states[line][piece];
    let mut terms = vocabulary.terms;
    for candidate in &all {
        for &index in &candidate.terms {
            terms[index].count += 1;
            terms[index].is_printed |= state(candidate.address) == PieceState::Printed;
        }
    }
    let total = all.len() as f32 + 1.0;
    for term in &mut terms {
        term.rarity = (total / (term.count as f32 + 0.5)).ln() / total.ln();
        term.weight *= term.rarity * term.rarity;
    }
    all.retain(|candidate| state(candidate.address) == PieceState::Waiting);
    (all, terms)
}
