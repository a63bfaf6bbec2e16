//! A list of phrases that is matched without regard to letter case, accents or punctuation.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use crate::markdown::words::words;

/// The longest phrase in any list has this many words. In Chinese, each character is one.
const MAX_WORDS: usize = 7;

/// Its methods take folded words, as [`words`] gives them.
pub struct Phrases {
    /// The phrases, separated by commas.
    list: &'static str,
    folded: OnceLock<FxHashSet<String>>,
}

impl Phrases {
    pub const fn new(list: &'static str) -> Self {
        Self { list, folded: OnceLock::new() }
    }

    /// Each phrase as the list spells it.
    pub fn all(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.list.split(',').map(str::trim)
    }

    fn folded(&self) -> &FxHashSet<String> {
        self.folded.get_or_init(|| self.all().map(|phrase| words(phrase).join(" ")).collect())
    }

    /// True if `text` is one of the phrases.
    pub fn has(&self, text: &[String]) -> bool {
        !text.is_empty() && self.length_at_start(text) == Some(text.len())
    }

    /// How many words the longest phrase has that `text` starts with.
    pub fn length_at_start(&self, text: &[String]) -> Option<usize> {
        let (mut phrase, mut longest) = (String::new(), None);
        for (index, word) in text.iter().take(MAX_WORDS).enumerate() {
            phrase += word;
            if self.folded().contains(&phrase) {
                longest = Some(index + 1);
            }
            phrase.push(' ');
        }
        longest
    }

    pub fn occurs_in(&self, text: &[String]) -> bool {
        (0..text.len()).any(|start| self.length_at_start(&text[start..]).is_some())
    }

    /// Returns `text` with every phrase taken out.
    pub fn removed_from(&self, mut text: &[String]) -> Vec<String> {
        let mut kept = Vec::new();
        while let Some(word) = text.first() {
            let length = self.length_at_start(text);
            if length.is_none() {
                kept.push(word.clone());
            }
            text = &text[length.unwrap_or(1)..];
        }
        kept
    }
}
