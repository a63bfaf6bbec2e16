//! Search and triggers over what one audience may read.

use std::cell::{OnceCell, RefCell};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::{View, Viewer};
use crate::engine::record::Record;
use crate::markdown::words;
use crate::model::{Kind, NotePath};
use crate::search::analysis::{Analyzer, is_function_word};
use crate::search::inflection::Inflection;
use crate::search::lore_keys::KeyIndex;
use crate::search::passage::{Document, Passage};
use crate::search::rank::{Corpus, ScoredPassage};
use crate::search::row::NameKind;
use crate::search::{Row, triggers};

const MAX_TERMS: usize = 96;
/// In a query of more words than this, only a capitalised one is taken for a misspelt name.
const LONG_QUERY: usize = 10;

pub struct Hit {
    pub record: Arc<Record>,
    pub passage: Passage,
    /// The passage's index among those of its note that this audience reads.
    pub position: usize,
    pub score: f32,
    /// The score from its words alone, without the boost that a name gives.
    pub relevance: f32,
}

pub struct Searcher<'a> {
    pub(super) view: View<'a>,
    /// In order of path, with threads that have no note last, so that ties break the same way everywhere.
    rows: Vec<&'a Row>,
    corpus: Arc<Corpus>,
    documents: RefCell<HashMap<usize, Arc<Document>>>,
    pub(super) key_index: OnceCell<KeyIndex>,
}

impl<'a> View<'a> {
    pub fn searcher(&self) -> Searcher<'a> {
        let rows: Vec<&Row> = self.rows().collect();
        let cached = match &self.viewer {
            Viewer::Character(perspective) => &perspective.corpus,
            Viewer::Gm | Viewer::Narrator => &self.campaign.corpora[usize::from(self.is_gm())],
        };
        let corpus = cached.get().cloned().unwrap_or_else(|| Arc::new(self.corpus(&rows)));
        cached.get_or_init(|| corpus.clone());
        Searcher {
            view: self.clone(),
            rows,
            corpus,
            documents: RefCell::default(),
            key_index: OnceCell::new(),
        }
    }
}

impl<'a> Searcher<'a> {
    pub(in crate::engine) fn corpus(&self) -> &Corpus {
        &self.corpus
    }

    /// The row of the note that has this number in the corpus.
    pub(in crate::engine) fn row(&self, note: usize) -> &'a Row {
        self.rows[note]
    }

    pub(super) fn trigger_matches(&self, message: &str) -> Vec<triggers::Match> {
        triggers::matches(&self.corpus, message, &Inflection::of(&self.view.settings().language))
    }

    /// The notes that a text mentions by name, alias or trigger, each with the words that do.
    pub fn notes_named_in<'m>(&self, message: &'m str) -> Vec<(&'a Row, &'m str)> {
        self.trigger_matches(message)
            .into_iter()
            .map(|found| (self.rows[found.note], &message[found.span]))
            .collect()
    }

    /// Passages, best first. Notes are read only as their hits are taken.
    pub fn search(&self, query: &str, kinds: &[Kind]) -> impl Iterator<Item = Hit> + use<'_, 'a> {
        self.search_rows(query, &|row| row.kind.is_among(kinds))
    }

    /// Like [`Self::search`], in these notes alone.
    pub fn search_in(&self, query: &str, notes: &[NotePath]) -> impl Iterator<Item = Hit> + use<'_, 'a> {
        self.search_rows(query, &|row| notes.contains(&row.path))
    }

    /// Every passage of one note, in its order and with no score.
    pub fn passages_of(&self, path: &str) -> Vec<Hit> {
        let document = self.view.row(path).and_then(|row| self.view.document(row));
        let Some((record, document)) = self.view.record(path).zip(document) else { return Vec::new() };
        let hit = |(position, passage)| Hit {
            record: record.clone(),
            passage,
            position,
            score: 0.0,
            relevance: 0.0,
        };
        document.passages.iter().cloned().enumerate().map(hit).collect()
    }

    fn search_rows(
        &self,
        query: &str,
        is_wanted: &dyn Fn(&Row) -> bool,
    ) -> impl Iterator<Item = Hit> + use<'_, 'a> {
        let mut analyzer = Analyzer::new(&self.view.settings().language);
        let mut terms: Vec<String> = Vec::new();
        analyzer.each_term(query, |term| {
            if terms.len() < MAX_TERMS && !terms.iter().any(|known| known == term) {
                terms.push(term.to_owned());
            }
        });
        let mut corrected = query.to_owned();
        let mut scored = self.corpus.score(
            &terms,
            |note| is_wanted(self.rows[note]),
            |index| {
                let mut replacements = Vec::new();
                if let Some((typed, name)) = self.misspelt_name(query, &terms[index], &mut analyzer) {
                    analyzer.each_term(name, |term| replacements.push(term.to_owned()));
                    corrected = corrected.replace(typed, name);
                }
                replacements
            },
        );
        let top = scored.iter().map(|hit| hit.score).fold(1.0, f32::max);
        self.boost_named(&corrected, top, &mut scored);
        scored.retain(|hit| is_wanted(self.rows[hit.note]));
        // Scores are positive, so their bits order as they do.
        let mut best: BinaryHeap<_> = scored
            .into_iter()
            .map(|hit| (hit.score.to_bits(), Reverse((hit.note as u32, hit.passage as u32))))
            .collect();
        let mut taken = HashSet::new();
        std::iter::from_fn(move || best.pop()).filter_map(move |(score, Reverse((note, passage)))| {
            let row = self.rows[note as usize];
            if row.is_retired_fact() {
                return None;
            }
            let (record, document) = (self.view.record(&row.path)?, self.document(note as usize)?);
            let position = position_to_show(&document, passage as usize, &terms, &mut analyzer)?;
            if !taken.insert((note, position)) {
                return None;
            }
            let (passage, score) = (document.passages[position].clone(), f32::from_bits(score));
            Some(Hit { record, passage, position, score, relevance: score.min(top) })
        })
    }

    pub(super) fn document(&self, note: usize) -> Option<Arc<Document>> {
        let known = self.documents.borrow().get(&note).cloned();
        let document = known.or_else(|| self.view.document(self.rows[note]))?;
        self.documents.borrow_mut().insert(note, document.clone());
        Some(document)
    }

    /// A query that is a note's name, alias or trigger puts that note first. One that only mentions it
    /// leaves the order to the other words, but is sure to find it.
    fn boost_named(&self, query: &str, top: f32, scored: &mut Vec<ScoredPassage>) {
        let count_content_words =
            |text: &str| words::words(text).iter().filter(|word| !is_function_word(word)).count();
        let query_words = count_content_words(query);
        let resolved = self.view.matching(query, Kind::ANY, NameKind::Trigger);
        let mut named: Vec<(usize, f32)> = resolved
            .iter()
            .filter_map(|row| self.rows.iter().position(|other| std::ptr::eq(*other, *row)))
            .map(|note| (note, 2.0 * top))
            .collect();
        for found in self.trigger_matches(query).into_iter().take(16) {
            named.push((
                found.note,
                if count_content_words(&query[found.span]) == query_words { top } else { 0.0 },
            ));
        }
        for (note, boost) in named {
            match scored
                .iter_mut()
                .filter(|hit| hit.note == note)
                .max_by(|a, b| a.score.total_cmp(&b.score).then(b.passage.cmp(&a.passage)))
            {
                Some(best) => best.score += boost,
                None => scored.push(ScoredPassage { note, passage: 0, score: boost.max(0.01) }),
            }
        }
    }

    /// The word of the query that gave `term`, and the word of a name that is one or two edits away from it.
    fn misspelt_name<'q>(
        &self,
        query: &'q str,
        term: &str,
        analyzer: &mut Analyzer,
    ) -> Option<(&'q str, &'a str)> {
        let typed = words::spans(query).take(4 * MAX_TERMS).map(|span| &query[span]).find(|word| {
            let mut gives = false;
            analyzer.each_term(word, |other| gives |= other == term);
            gives
        })?;
        // In a long message most unknown words are just words, unless they are written as names.
        if words::spans(query).nth(LONG_QUERY).is_some() && !typed.starts_with(char::is_uppercase) {
            return None;
        }
        let word = words::folded(typed);
        let max_edits = match word.chars().count() {
            0..4 => return None,
            4..8 => 1,
            _ => 2,
        };
        let letters = |word: &str| word.bytes().fold(0_u64, |set, byte| set | 1 << (byte % 64));
        let typed_letters = letters(&word);
        let could_be = |name: &&str| {
            name.len().abs_diff(word.len()) <= 2 * max_edits
                && (letters(name) ^ typed_letters).count_ones() as usize <= 2 * max_edits
        };
        let knows_aliases = self.view.character().is_none();
        let nearest = |row: &&'a Row| {
            let names = row
                .names()
                .filter(|(how, _)| *how != NameKind::Alias || knows_aliases)
                .flat_map(|(_, name)| name.split(' '));
            names.filter(could_be).map(|name| (strsim::osa_distance(name, &word), name)).min()
        };
        let (distance, name) = self.rows.par_iter().filter_map(nearest).min()?;
        (1..=max_edits).contains(&distance).then_some((typed, name))
    }
}

/// The passage to show for a hit. If a property scored only through its neighbours or its note's name, the
/// note's opening is shown instead. Nobody who asks about a professor wants to read
/// `campaign: The Ashford Case`.
fn position_to_show(
    document: &Document,
    scored: usize,
    terms: &[String],
    analyzer: &mut Analyzer,
) -> Option<usize> {
    let passage = document.passages.get(scored)?;
    let mut has_a_term = |text: &str| analyzer.terms(text).iter().any(|term| terms.contains(term));
    if !passage.is_property || has_a_term(&passage.text) || has_a_term(&passage.heading) {
        return Some(scored);
    }
    Some(document.passages.iter().position(|passage| !passage.is_property).unwrap_or(scored))
}
