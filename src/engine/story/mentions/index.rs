//! Asks the search index how the story uses a word, and which notes may name a subject.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::pattern::{Name, Pattern};
use crate::engine::visibility::View;
use crate::engine::visibility::search::Searcher;
use crate::search::Row;
use crate::search::analysis::Analyzer;
use crate::search::inflection::Inflection;
use crate::search::proper_names::terms::{NameTerm, is_log, spelling_in};

/// The index as one audience may read it, so that no secret decides what is taken for a name.
pub struct NameIndex<'v> {
    pub view: &'v View<'v>,
    pub searcher: Searcher<'v>,
    pub inflection: Arc<Inflection>,
    analyzer: RefCell<Analyzer>,
    usages: RefCell<FxHashMap<String, Usage>>,
}

/// How often the story has a word in each way.
#[derive(Debug, Clone, Copy, Default)]
pub struct Usage {
    pub capitalised: u32,
    /// With a capital where only a name would have one.
    pub as_name: u32,
    /// In lower case, or as a German noun.
    pub as_ordinary_word: u32,
}

impl Usage {
    pub fn is_ordinary(self) -> bool {
        self.as_ordinary_word > self.as_name
    }
}

impl<'v> NameIndex<'v> {
    pub fn new(view: &'v View<'v>) -> Self {
        let language = &view.settings().language;
        Self {
            view,
            searcher: view.searcher(),
            inflection: Inflection::of(language),
            analyzer: RefCell::new(Analyzer::new(language)),
            usages: RefCell::default(),
        }
    }

    fn counts(&self, term: NameTerm<'_>) -> Vec<(usize, u32)> {
        self.searcher.corpus().name_counts(&term.to_string())
    }

    pub fn notes(&self, term: NameTerm<'_>) -> BTreeSet<usize> {
        self.counts(term).into_iter().map(|(note, _)| note).collect()
    }

    pub fn total(&self, term: NameTerm<'_>) -> u32 {
        self.counts(term).iter().map(|(_, count)| count).sum()
    }

    fn search_terms(&self, text: &str) -> Vec<String> {
        let mut terms = Vec::new();
        self.analyzer.borrow_mut().each_term(text, |term| terms.push(term.to_owned()));
        terms
    }

    /// `key` is a folded word, and `spelling` is how it or one of its forms is written.
    pub fn usage(&self, key: &str, spelling: &str) -> Usage {
        if let Some(usage) = self.usages.borrow().get(key) {
            return *usage;
        }
        let capitalised = self.total(NameTerm::Capitalised(key));
        let usage = Usage {
            capitalised,
            as_name: self.total(NameTerm::UsedAsName(key)),
            as_ordinary_word: self.total_in_any_case(spelling).saturating_sub(capitalised)
                + self.total(NameTerm::UsedAsNoun(key)),
        };
        self.usages.borrow_mut().insert(key.to_owned(), usage);
        usage
    }

    fn total_in_any_case(&self, spelling: &str) -> u32 {
        match &self.search_terms(spelling)[..] {
            // Stop words are not indexed, and are as ordinary as words can be.
            [] => u32::MAX / 2,
            [term] => {
                self.searcher.corpus().total_in_passages(term, |note| is_log(self.searcher.row(note))) as u32
            }
            _ => 0,
        }
    }

    /// The longer names that have this word, each with how often the story uses it.
    pub fn full_names_with(&self, word: &str) -> Vec<(String, u32)> {
        self.spellings(NameTerm::InFullName(word, ""))
    }

    /// Every word that the story has with a capital, folded, with how often.
    pub fn capitalised_words(&self) -> BTreeMap<String, u32> {
        let prefix = NameTerm::Capitalised("").to_string();
        let terms = self.searcher.corpus().name_terms_starting(&prefix);
        terms.into_iter().map(|(term, uses)| (term[prefix.len()..].to_owned(), uses)).collect()
    }

    /// The words of the unlabelled links that start with this word.
    pub fn links_starting(&self, word: &str) -> Vec<String> {
        if self.counts(NameTerm::StartsLink(word)).is_empty() {
            return Vec::new();
        }
        self.spellings(NameTerm::LinkText(word, "")).into_iter().map(|(text, _)| text).collect()
    }

    fn spellings(&self, prefix: NameTerm<'_>) -> Vec<(String, u32)> {
        let terms = self.searcher.corpus().name_terms_starting(&prefix.to_string());
        terms.into_iter().map(|(term, uses)| (spelling_in(&term), uses)).collect()
    }

    /// The logs, and the notes with a Chronicle, that may match a pattern. They are in order of path.
    pub fn rows_that_may_match(&self, pattern: &Pattern) -> Vec<&'v Row> {
        let mut notes: BTreeSet<usize> =
            pattern.names.iter().flat_map(|name| self.notes_with_name(name)).collect();
        let subject = pattern.note.as_ref().and_then(|path| self.view.row(path));
        let has_true_name = subject.is_some_and(|row| row.true_names().next().is_some());
        let may_be_disguised = self.view.character().is_some() || (has_true_name && !self.view.is_gm());
        for note in pattern.link_keys.iter().flat_map(|key| self.notes(NameTerm::LinkTo(key))) {
            // The index also has links that disguise someone. This audience must not learn of those, even
            // from a count.
            let row = self.searcher.row(note);
            if !may_be_disguised || pattern.is_linked_from(self.view, row) {
                notes.insert(note);
            }
        }
        notes.into_iter().map(|note| self.searcher.row(note)).collect()
    }

    fn notes_with_name(&self, name: &Name) -> BTreeSet<usize> {
        let with_capital = name.words.iter().map(|word| self.notes(NameTerm::Capitalised(word)));
        let mut notes = with_capital.reduce(|a, b| &a & &b).unwrap_or_default();
        let lacking_capitals = self.notes(NameTerm::LacksCapitals);
        if name.words.len() == 1 && name.needs_capital && lacking_capitals.is_empty() {
            return notes;
        }
        let terms = self.search_terms(&name.spelling);
        let mut in_any_case = self.searcher.corpus().notes_with_phrase(&terms);
        if name.words.len() == 1 && name.needs_capital {
            in_any_case.retain(|note| lacking_capitals.contains(note));
        }
        // In a language without endings the phrase search is enough, and is more exact: two capitalised words
        // may be far apart.
        if terms.len() > 1 && !self.inflection.has_endings() {
            notes.clear();
        }
        if in_any_case.iter().any(|&note| !is_log(self.searcher.row(note))) {
            let with_chronicle = self.notes(NameTerm::HasChronicle);
            in_any_case.retain(|note| is_log(self.searcher.row(*note)) || with_chronicle.contains(note));
        }
        notes.extend(in_any_case);
        notes
    }
}
