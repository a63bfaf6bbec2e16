//! A named list of words, phrases, stems and endings.

use rustc_hash::FxHashMap;

use super::Token;
use crate::markdown::words::{folded, words};

#[derive(Default)]
pub struct List {
    pub first: Option<&'static str>,
    /// Maps the first word of each phrase to its remaining words.
    phrases: FxHashMap<String, Vec<Vec<String>>>,
    stems: Vec<String>,
    endings: Vec<String>,
}

impl List {
    /// Adds entries that have commas between them.
    pub fn add(&mut self, entries: &'static str) {
        for entry in entries.split(',').map(str::trim).filter(|entry| !entry.is_empty()) {
            self.first.get_or_insert(entry);
            if let Some(stem) = entry.strip_suffix('*') {
                self.stems.push(folded(stem));
            } else if let Some(ending) = entry.strip_prefix('*') {
                self.endings.push(folded(ending));
            } else if let Some((first, others)) = words(entry).split_first() {
                self.phrases.entry(first.clone()).or_default().push(others.to_vec());
            }
        }
    }

    pub fn has(&self, word: &str) -> bool {
        self.phrases.get(word).is_some_and(|phrases| phrases.iter().any(Vec::is_empty))
            || self.has_part_of(word)
    }

    /// True if an entry starts with this word.
    pub fn may_start_with(&self, word: &str) -> bool {
        self.phrases.contains_key(word) || self.has_part_of(word)
    }

    fn has_part_of(&self, word: &str) -> bool {
        self.stems.iter().any(|stem| word.starts_with(stem))
            || self.endings.iter().any(|ending| word.len() > ending.len() + 1 && word.ends_with(ending))
    }

    /// The lengths of the entries that `tokens` start with, longest first.
    pub fn lengths(&self, tokens: &[Token]) -> Vec<usize> {
        let Some((first, later)) = tokens.split_first() else { return Vec::new() };
        let follows = |others: &&Vec<String>| {
            others.len() <= later.len() && others.iter().zip(later).all(|(word, token)| *word == token.word)
        };
        let phrases = self.phrases.get(&first.word).into_iter().flatten();
        let mut lengths: Vec<usize> = phrases.filter(follows).map(|others| others.len() + 1).collect();
        lengths.extend(self.has_part_of(&first.word).then_some(1));
        lengths.sort_by(|a, b| b.cmp(a));
        lengths
    }
}
