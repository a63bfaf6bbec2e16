//! Finds everyone and everything that a piece of text names, with a note or without.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::index::NameIndex;
use super::subjects::short_name;
use super::unwritten::Unwritten;
use crate::markdown::words::{name_key, same_name};
use crate::search::Row;
use crate::search::analysis::is_function_word;
use crate::search::proper_names::{Case, Words};

/// In a longer message, only this much at the end is read for names that have no note.
const MAX_MESSAGE_BYTES: usize = 8000;
const MAX_UNWRITTEN: usize = 32;

/// The notes and the unwritten names that a text mentions, each list in order of first mention.
pub struct Named<'v> {
    pub notes: Vec<&'v Row>,
    pub unwritten: Vec<Unwritten>,
}

impl<'v> NameIndex<'v> {
    pub fn named_in(&self, message: &str) -> Named<'v> {
        let called_up = self.searcher.notes_named_in(message);
        let mut reader = Reader { index: self, taken_words: FxHashSet::default(), found: Vec::new() };
        for (row, trigger) in &called_up {
            reader.take_words_of(short_name(row.name()));
            reader.take_words_of(trigger);
        }
        let end = &message[message.ceil_char_boundary(message.len().saturating_sub(MAX_MESSAGE_BYTES))..];
        let words = Words::read(end, &self.inflection);
        reader.read_unwritten_links(&words);
        let mut runs = words.runs();
        // A full name says more than its parts, so it is read before them.
        runs.sort_by_key(|run| run.len() == 1);
        runs.into_iter().for_each(|run| reader.read_run(&words, run));
        reader.found.sort_by_key(|(start, _)| *start);
        Named {
            notes: called_up.into_iter().map(|(row, _)| row).collect(),
            unwritten: reader.found.into_iter().map(|(_, unwritten)| unwritten).collect(),
        }
    }
}

struct Reader<'a, 'v> {
    index: &'a NameIndex<'v>,
    /// The folded words of the names found so far.
    taken_words: FxHashSet<String>,
    /// Each with the index of its first word.
    found: Vec<(usize, Unwritten)>,
}

impl Reader<'_, '_> {
    fn take_words_of(&mut self, name: &str) {
        self.taken_words.extend(Words::read(name, &self.index.inflection).keys());
    }

    fn is_taken(&self, words: &Words<'_>, index: usize) -> bool {
        words.forms(index).iter().any(|form| self.taken_words.contains(form))
    }

    fn add(&mut self, start: usize, unwritten: Unwritten) {
        self.taken_words.extend(unwritten.pattern.names.iter().flat_map(|name| name.words.iter().cloned()));
        if self.found.iter().all(|(_, known)| !same_name(&known.name, &unwritten.name)) {
            self.found.push((start, unwritten));
        }
    }

    /// A link shows a name where no capital does: `[[the drowned bell]]`, or `[[李明]]`.
    fn read_unwritten_links(&mut self, words: &Words<'_>) {
        let keys = words.keys();
        for start in 0..keys.len() {
            if self.found.len() == MAX_UNWRITTEN || (is_function_word(&keys[start]) && keys[start] != "the") {
                continue;
            }
            for text in self.index.links_starting(&keys[start]) {
                let link = Words::read(&text, &self.index.inflection);
                let run = start..start + link.words.len();
                let is_said = keys.get(run.clone()).is_some_and(|said| said == link.keys());
                // One capitalised word is left to the test for names, so that [[Hope]] is not every hope.
                if !is_said || (run.len() == 1 && link.is_capitalised(0)) {
                    continue;
                }
                if run.clone().all(|index| self.is_taken(words, index)) || self.has_note(&text) {
                    continue;
                }
                let parts = self.index.parts_in(&link, 0..link.words.len(), false);
                self.add(start, self.index.unwritten(&text, &parts));
            }
        }
    }

    fn has_note(&self, link_text: &str) -> bool {
        self.index.view.follow_link("", link_text).is_some_and(|row| {
            // Following an alias would tell a character whose alias it is.
            self.index.view.character().is_none()
                || [row.id(), row.name()].iter().any(|name| same_name(name, link_text))
        })
    }

    fn read_run(&mut self, words: &Words<'_>, mut run: Range<usize>) {
        if self.found.len() >= MAX_UNWRITTEN || run.clone().all(|index| self.is_taken(words, index)) {
            return;
        }
        let parts = self.index.parts_in(words, run.clone(), false);
        if parts.is_empty() {
            return self.read_run_of_ordinary_words(words, run);
        }
        if parts.iter().all(|part| self.taken_words.contains(&part.key)) {
            return;
        }
        let is_part = |index: usize| parts.iter().any(|part| part.spelling == words.spelling(index));
        while words.words[run.start].case != Case::Name
            && !is_part(run.start)
            && words.title(run.start).is_none()
        {
            run.start += 1;
        }
        self.add(run.start, self.index.unwritten(&words.text[words.span_of(&run)], &parts));
    }

    /// Neither word of "Salt Mine" is a name, but the two are if the story has them together.
    fn read_run_of_ordinary_words(&mut self, words: &Words<'_>, run: Range<usize>) {
        if run.len() == 1 {
            return;
        }
        let name = &words.text[words.span_of(&run)];
        let key = name_key(name);
        if self.index.full_names_with(&words.key(run.start)).iter().any(|(other, _)| name_key(other) == key) {
            self.add(run.start, self.index.unwritten(name, &[]));
        }
    }
}
