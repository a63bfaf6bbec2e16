//! Finds a fact by what it says. Only the facts that the audience can see are compared.

use super::View;
use crate::markdown::link;
use crate::markdown::words::{self, name_key};
use crate::model::Kind;
use crate::search::Row;
use crate::search::analysis::is_function_word;

/// When a fact is asked for, a part of its statement identifies it only with this many words, not counting
/// ones such as "of".
const FEWEST_WORDS: usize = 2;
/// The same minimum when other types of note are accepted too. "Harbor Watch" is then a name, though a fact
/// may have those words.
const FEWEST_WORDS_AMONG_NAMES: usize = 4;

/// The folded words with a space around each, so that `contains` finds whole words.
fn padded(text: &str) -> String {
    format!(" {} ", words::words(&name_key(&link::strip_links(text))).join(" "))
}

fn content_words(padded: &str) -> Vec<&str> {
    padded.split_whitespace().filter(|word| !is_function_word(word)).collect()
}

impl<'a> View<'a> {
    /// The facts whose statement is `text`, or else those whose statement has its words in a row.
    pub(super) fn facts_stating(&self, text: &str, kinds: &[Kind]) -> Vec<&'a Row> {
        let wanted = padded(text);
        if !Kind::Fact.is_among(kinds) || !wanted.trim().contains(' ') {
            return Vec::new();
        }
        let mut facts = self.statements();
        facts.retain(|(_, statement)| statement.contains(&wanted));
        let fewest = if kinds == [Kind::Fact] { FEWEST_WORDS } else { FEWEST_WORDS_AMONG_NAMES };
        let is_whole = facts.iter().any(|(_, statement)| *statement == wanted);
        if is_whole || content_words(&wanted).len() < fewest {
            facts.retain(|(_, statement)| *statement == wanted);
        }
        facts.into_iter().map(|(row, _)| row).collect()
    }

    /// The facts that `text` may be another wording of: those that share half the words of the shorter.
    pub fn facts_worded_like(&self, text: &str) -> Vec<&'a Row> {
        let wanted = padded(text);
        let wanted = content_words(&wanted);
        let is_alike = |statement: &str| {
            let words = content_words(statement);
            let shared = wanted.iter().filter(|word| words.contains(word)).count();
            shared >= FEWEST_WORDS && 2 * shared >= wanted.len().min(words.len())
        };
        self.statements()
            .into_iter()
            .filter(|(_, statement)| is_alike(statement))
            .map(|(row, _)| row)
            .collect()
    }

    fn statements(&self) -> Vec<(&'a Row, String)> {
        let facts = self.knowledge().facts();
        facts.iter().filter_map(|fact| Some((self.row(&fact.path)?, padded(&fact.statement())))).collect()
    }
}
