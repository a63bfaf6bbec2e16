//! Matches the keys that are more than whole words: patterns, parts of words, and secondary keys.
//!
//! The index holds a piece of text that each such key needs. A note is read, and its pattern compiled, only
//! for a message that has that piece.

use std::cell::OnceCell;

use super::inflection::Inflection;
use super::rank::Corpus;
use super::shard::IndexPart;
use crate::markdown::words::{self, is_unspaced};
use crate::model::lore::keys::Keys;
use crate::model::lore::{macros, pattern};

/// The term indexed for each note that needs more than a match of its name or trigger.
const RESTRICTED_TERM: &str = "?";
/// The prefix of a term that holds required text: a key can match only a message that contains that text.
const REQUIRED_TEXT_PREFIX: &str = "/";
const MAX_REQUIRED_CHARS: usize = 24;
/// In a longer message, only this much at the end is matched.
const MAX_MESSAGE_BYTES: usize = 32 << 10;

/// The terms to index for a note's keys. Ordinary triggers need none.
pub fn terms(keys: &Keys) -> Vec<String> {
    let required_texts = |key: &String| {
        if pattern::is_pattern(key) { pattern::required_texts(key) } else { vec![key.clone()] }
    };
    let term = |text: String| {
        REQUIRED_TEXT_PREFIX.chars().chain(in_one_case(&text).chars().take(MAX_REQUIRED_CHARS)).collect()
    };
    let mut terms: Vec<String> = keys.not_whole_words().flat_map(required_texts).map(term).collect();
    if keys.is_restricted() {
        terms.push(RESTRICTED_TERM.to_owned());
    }
    terms
}

/// Folds letter case, so that texts which are equal under a pattern's flag `i` become identical.
fn in_one_case(text: &str) -> String {
    text.chars().flat_map(char::to_lowercase).flat_map(char::to_uppercase).collect()
}

/// What the index says about the notes that have such keys.
pub struct KeyIndex {
    /// The sorted numbers of the notes that have [`RESTRICTED_TERM`].
    restricted: Vec<usize>,
    required_terms: Vec<String>,
}

impl KeyIndex {
    pub fn of(corpus: &Corpus) -> Self {
        Self {
            restricted: corpus.notes_with(IndexPart::Triggers, RESTRICTED_TERM),
            required_terms: corpus.trigger_terms_starting(REQUIRED_TEXT_PREFIX),
        }
    }

    pub fn is_restricted(&self, note: usize) -> bool {
        self.restricted.binary_search(&note).is_ok()
    }

    /// The notes with a pattern, or a part of a word, that may match. They are in order.
    pub fn candidates(&self, corpus: &Corpus, message: &Message<'_>) -> Vec<usize> {
        let is_there = |term: &&String| message.in_one_case().contains(&term[REQUIRED_TEXT_PREFIX.len()..]);
        let terms = self.required_terms.iter().filter(is_there);
        let mut notes: Vec<usize> =
            terms.flat_map(|term| corpus.notes_with(IndexPart::Triggers, term)).collect();
        notes.sort_unstable();
        notes.dedup();
        notes
    }
}

/// A message in which to look for keys. Each form of it is worked out when a key first needs it.
pub struct Message<'a> {
    text: &'a str,
    inflection: &'a Inflection,
    in_one_case: OnceCell<String>,
    /// For each word, the folded forms that it may be inflected from.
    word_forms: OnceCell<Vec<Vec<String>>>,
}

impl<'a> Message<'a> {
    pub fn new(text: &'a str, inflection: &'a Inflection) -> Self {
        let text = &text[text.ceil_char_boundary(text.len().saturating_sub(MAX_MESSAGE_BYTES))..];
        Self { text, inflection, in_one_case: OnceCell::new(), word_forms: OnceCell::new() }
    }

    fn in_one_case(&self) -> &str {
        self.in_one_case.get_or_init(|| in_one_case(self.text))
    }

    /// What the first of a note's patterns, or parts of words, matches.
    pub fn first_match(&self, keys: &Keys) -> Option<String> {
        keys.not_whole_words().find_map(|key| {
            if !pattern::is_pattern(key) {
                return self.has_words(key, keys).then(|| key.clone());
            }
            let found = pattern::compile(key).ok()?.find(self.text)?.as_str().trim();
            Some(if found.is_empty() { key.clone() } else { found.to_owned() })
        })
    }

    /// True if the message has these words, as the options in `keys` say to look for them.
    pub fn has_words(&self, key: &str, keys: &Keys) -> bool {
        match (keys.case_sensitive == Some(true), keys.whole_words != Some(false)) {
            (true, true) => self.has_exact_words(key),
            (true, false) => self.text.contains(key),
            (false, true) if words::spans(key).next().is_some() => self.has_folded_words(&words::words(key)),
            (false, _) => self.in_one_case().contains(&in_one_case(key)),
        }
    }

    fn has_exact_words(&self, key: &str) -> bool {
        let is_in_word = |c: char| c.is_alphanumeric() && !is_unspaced(c);
        self.text.match_indices(key).any(|(start, _)| {
            let (before, after) = (&self.text[..start], &self.text[start + key.len()..]);
            let starts_inside = key.starts_with(is_in_word) && before.ends_with(is_in_word);
            let ends_inside = key.ends_with(is_in_word) && after.starts_with(is_in_word);
            !starts_inside && !ends_inside
        })
    }

    fn has_folded_words(&self, key: &[String]) -> bool {
        let word_forms = self.word_forms.get_or_init(|| {
            words::words(self.text).iter().map(|word| self.inflection.base_forms_in_phrase(word)).collect()
        });
        word_forms.windows(key.len()).any(|run| run.iter().zip(key).all(|(forms, word)| forms.contains(word)))
    }
}

/// True if the messages, taken together, meet all of a note's conditions.
pub fn meet_conditions(messages: &[Message<'_>], keys: &Keys) -> bool {
    let is_found = |key: &String| {
        if macros::names_in(key).next().is_some() {
            return None;
        }
        if !pattern::is_pattern(key) {
            return Some(messages.iter().any(|message| message.has_words(key, keys)));
        }
        let compiled = pattern::compile(key).ok()?;
        Some(messages.iter().any(|message| compiled.is_match(message.text)))
    };
    keys.conditions().all(|condition| condition.logic.is_met(condition.keys.iter().map(is_found)))
}
