//! Search and triggers over what one audience may read.

use std::cell::RefCell;
use std::collections::{BinaryHeap, HashMap};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::{View, Viewer};
use crate::engine::record::Record;
use crate::markdown::words;
use crate::model::Kind;
use crate::search::analysis::Analyzer;
use crate::search::passage::{self, Document, Passage};
use crate::search::rank::{Corpus, Scored};
use crate::search::row::NameKind;
use crate::search::shard::Shard;
use crate::search::{Row, triggers};

const MOST_TERMS: usize = 96;
const LONG_QUERY: usize = 10;

pub struct Hit {
    pub record: Arc<Record>,
    pub passage: Passage,
    pub score: f32,
    /// The score from its words alone, without the lift that a name gives.
    pub relevance: f32,
}

pub struct Searcher<'a> {
    view: View<'a>,
    /// In order of path, but for threads with no note, so that ties break the same way everywhere.
    rows: Vec<&'a Row>,
    corpus: Arc<Corpus>,
    documents: RefCell<HashMap<usize, Arc<Document>>>,
}

impl<'a> View<'a> {
    pub fn searcher(&self) -> Searcher<'a> {
        let rows: Vec<&Row> = self.rows().collect();
        // A character's corpus depends on who it is, so only the narrator's and the GM's are kept.
        let shared = self.character().is_none().then(|| &self.campaign.corpora[usize::from(self.is_gm())]);
        let corpus = shared.and_then(OnceLock::get).cloned().unwrap_or_else(|| Arc::new(self.corpus(&rows)));
        if let Some(shared) = shared {
            shared.get_or_init(|| corpus.clone());
        }
        Searcher { view: self.clone(), rows, corpus, documents: RefCell::default() }
    }

    fn corpus(&self, rows: &[&Row]) -> Corpus {
        let mut unindexed = Vec::new();
        let mut keys = Vec::with_capacity(rows.len());
        for row in rows {
            let document = if self.reads_index(row) { None } else { self.document(row) };
            keys.push(document.as_ref().map_or(passage::key_for(row, self.is_gm()), |document| document.key));
            unindexed.extend(document.map(Arc::unwrap_or_clone));
        }
        let mut shards = self.campaign.shards(self.is_gm());
        if !unindexed.is_empty() {
            shards.push(Arc::new(Shard::in_memory(unindexed.into_iter(), &self.settings().language)));
        }
        Corpus::new(shards, &keys, self.is_gm())
    }

    /// Whether the shared index holds this note as this audience reads it.
    fn reads_index(&self, row: &Row) -> bool {
        self.campaign.is_catalogued(row)
            && !matches!(&self.viewer, Viewer::Character(perspective) if !perspective.reads_whole(row))
    }

    fn document(&self, row: &Row) -> Option<Arc<Document>> {
        let record = self.record(&row.path)?;
        let file = self.campaign.source(row)?;
        let make = || Arc::new(Document::of(row, &file.note, self.settings(), self.is_gm()));
        let document = file.documents[usize::from(self.is_gm())].get_or_init(make);
        if self.character().is_none() || self.reads_index(row) {
            return Some(document.clone());
        }
        Some(Arc::new(Document {
            // Any other key will do, as long as the shared index does not have it.
            key: passage::key_for(row, false).rotate_left(17),
            other_names: self.campaign.identity_of(row, &file).triggers.clone(),
            passages: passage::passages(&record.name, &record.fields, &record.body, self.settings(), false),
            ..Document::clone(document)
        }))
    }
}

impl<'a> Searcher<'a> {
    /// The notes that a message's triggers call up, each with the words that did.
    pub fn called_up<'m>(&self, message: &'m str) -> Vec<(&'a Row, &'m str)> {
        triggers::matches(&self.corpus, message)
            .into_iter()
            .map(|found| (self.rows[found.note], &message[found.span]))
            .collect()
    }

    /// Passages, best first. Notes are read only as their hits are taken.
    pub fn search(&self, query: &str, kinds: &[Kind]) -> impl Iterator<Item = Hit> + use<'_, 'a> {
        let mut analyzer = Analyzer::new(&self.view.settings().language);
        let mut terms: Vec<String> = Vec::new();
        analyzer.each_term(query, |term| {
            if terms.len() < MOST_TERMS && !terms.iter().any(|known| known == term) {
                terms.push(term.to_owned());
            }
        });
        let mut mended = query.to_owned();
        let mut scored = self.corpus.score(
            &terms,
            |note| self.rows[note].kind.is_among(kinds),
            |index| {
                let mut stand_ins = Vec::new();
                if let Some((typed, name)) = self.misspelt_name(query, &terms[index], &mut analyzer) {
                    analyzer.each_term(name, |term| stand_ins.push(term.to_owned()));
                    mended = mended.replace(typed, name);
                }
                stand_ins
            },
        );
        let top = scored.iter().map(|hit| hit.score).fold(1.0, f32::max);
        self.lift_named(&mended, top, &mut scored);
        scored.retain(|hit| self.rows[hit.note].kind.is_among(kinds));
        // Scores are positive, so their bits order as they do.
        let mut best: BinaryHeap<_> = scored
            .into_iter()
            .map(|hit| (hit.score.to_bits(), std::cmp::Reverse((hit.note as u32, hit.passage as u32))))
            .collect();
        std::iter::from_fn(move || best.pop()).filter_map(
            move |(score, std::cmp::Reverse((note, passage)))| {
                let row = self.rows[note as usize];
                let record = self.view.record(&row.path).filter(|_| !row.is_retired_fact())?;
                let passage = self.document(note as usize)?.passages.get(passage as usize)?.clone();
                Some(Hit {
                    record,
                    passage,
                    score: f32::from_bits(score),
                    relevance: f32::from_bits(score).min(top),
                })
            },
        )
    }

    fn document(&self, note: usize) -> Option<Arc<Document>> {
        let known = self.documents.borrow().get(&note).cloned();
        let document = known.or_else(|| self.view.document(self.rows[note]))?;
        self.documents.borrow_mut().insert(note, document.clone());
        Some(document)
    }

    /// A query that is a note's name, alias or trigger puts that note first. One that only mentions it
    /// leaves the order to the other words, but is sure to find it.
    fn lift_named(&self, query: &str, top: f32, scored: &mut Vec<Scored>) {
        let telling = |text: &str| {
            words::words(text).iter().filter(|word| !crate::search::analysis::is_function_word(word)).count()
        };
        let all = telling(query);
        let resolved = self.view.matching(query, Kind::ANY, NameKind::Trigger);
        let mut named: Vec<(usize, f32)> = resolved
            .iter()
            .filter_map(|row| self.rows.iter().position(|own| std::ptr::eq(*own, *row)))
            .map(|note| (note, 2.0 * top))
            .collect();
        for found in triggers::matches(&self.corpus, query).into_iter().take(16) {
            named.push((found.note, if telling(&query[found.span]) == all { top } else { 0.0 }));
        }
        for (note, lift) in named {
            match scored
                .iter_mut()
                .filter(|hit| hit.note == note)
                .max_by(|a, b| a.score.total_cmp(&b.score).then(b.passage.cmp(&a.passage)))
            {
                Some(best) => best.score += lift,
                None => scored.push(Scored { note, passage: 0, score: lift.max(0.01) }),
            }
        }
    }

    /// The word of the query that gave `term`, and the word of a name that is a slip or two from it.
    fn misspelt_name<'q>(
        &self,
        query: &'q str,
        term: &str,
        analyzer: &mut Analyzer,
    ) -> Option<(&'q str, &'a str)> {
        let typed = words::spans(query).take(4 * MOST_TERMS).map(|span| &query[span]).find(|word| {
            let mut gives = false;
            analyzer.each_term(word, |own| gives |= own == term);
            gives
        })?;
        // In a long message most unknown words are just words, unless they are written as names.
        if words::spans(query).nth(LONG_QUERY).is_some() && !typed.starts_with(char::is_uppercase) {
            return None;
        }
        let word = words::folded(typed);
        let slips = match word.chars().count() {
            0..4 => return None,
            4..8 => 1,
            _ => 2,
        };
        let letters = |word: &str| word.bytes().fold(0_u64, |set, byte| set | 1 << (byte % 64));
        let own = letters(&word);
        let could_be = |name: &&str| {
            name.len().abs_diff(word.len()) <= 2 * slips
                && (letters(name) ^ own).count_ones() as usize <= 2 * slips
        };
        let knows_aliases = self.view.character().is_none();
        let nearest = |row: &&'a Row| {
            let names = row
                .names()
                .filter(|(naming, _)| *naming != NameKind::Alias || knows_aliases)
                .flat_map(|(_, name)| name.split(' '));
            names.filter(could_be).map(|name| (strsim::osa_distance(name, &word), name)).min()
        };
        let (distance, name) = self.rows.par_iter().filter_map(nearest).min()?;
        (1..=slips).contains(&distance).then_some((typed, name))
    }
}
