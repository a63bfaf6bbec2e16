//! Whether the story uses a word as a name or as an ordinary word.

use super::index::{NameIndex, Usage};
use crate::engine::story::Mentions;
use crate::search::proper_names::Words;

/// Counts how words are used, in only the text that the audience may read.
pub struct WordUsage<'v>(NameIndex<'v>);

impl<'v> Mentions<'v> {
    pub fn word_usage(&self) -> WordUsage<'v> {
        WordUsage(NameIndex::new(self.0))
    }
}

impl WordUsage<'_> {
    /// Splits a text by the rules of the campaign's language.
    pub fn words<'a>(&'a self, text: &'a str) -> Words<'a> {
        Words::read(text, &self.0.inflection)
    }

    /// True if the story has the word in lower case more often than as a name.
    pub fn is_ordinary(&self, words: &Words<'_>, index: usize) -> bool {
        self.usage(words, index).is_ordinary()
    }

    /// True if the word has a capital somewhere that only a name would.
    pub fn is_used_as_name(&self, words: &Words<'_>, index: usize) -> bool {
        self.usage(words, index).as_name > 0
    }

    fn usage(&self, words: &Words<'_>, index: usize) -> Usage {
        self.0.usage(&words.key(index), words.spelling(index))
    }
}
