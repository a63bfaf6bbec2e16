//! Decides which notes a message brings into a brief, by every kind of key that they have.

use super::search::Searcher;
use crate::markdown::plain::shortened;
use crate::model::Kind;
use crate::search::Row;
use crate::search::inflection::Inflection;
use crate::search::lore_keys::{KeyIndex, Message, meet_conditions};
use crate::search::passage::Document;

/// A pattern can match a whole message, of which only the start is quoted.
const MAX_QUOTED_CHARS: usize = 120;

#[derive(Default)]
pub struct Triggered<'a> {
    /// Each with the words that called it up.
    pub notes: Vec<(&'a Row, String)>,
    /// The notes that are mentioned, but whose secondary keys or letter case say that they are not meant.
    pub held_back: Vec<&'a Row>,
}

impl<'a> Searcher<'a> {
    /// The notes that `messages[index]` triggers, at most `limit` of them. Secondary keys may also be in the
    /// messages next to it.
    pub fn triggered(&self, messages: &[&str], index: usize, limit: usize) -> Triggered<'a> {
        let inflection = Inflection::of(&self.view.settings().language);
        let first = index.saturating_sub(1);
        let nearby: Vec<Message<'_>> =
            messages.iter().take(index + 2).skip(first).map(|text| Message::new(text, &inflection)).collect();
        let message = &nearby[index - first];
        let key_index = self.key_index.get_or_init(|| KeyIndex::of(self.corpus()));

        let by_words = self.trigger_matches(messages[index]).into_iter();
        let by_words = by_words.map(|found| (found.note, messages[index][found.span].to_owned(), true));
        let by_pattern = key_index.candidates(self.corpus(), message).into_iter().filter_map(|note| {
            let words = message.first_match(&self.document(note)?.keys)?;
            Some((note, shortened(&words, MAX_QUOTED_CHARS), false))
        });

        let mut triggered = Triggered::default();
        for (note, words, case_was_ignored) in by_words.chain(by_pattern) {
            let row = self.row(note);
            if triggered.notes.iter().any(|(known, _)| known.path == row.path) {
                continue;
            }
            let restricted = if key_index.is_restricted(note) { self.document(note) } else { None };
            let is_meant = restricted.is_none_or(|document| {
                (!case_was_ignored || has_right_case(message, &document))
                    && meet_conditions(&nearby, &document.keys)
            });
            if is_meant {
                triggered.notes.push((row, words));
            } else {
                triggered.held_back.push(row);
            }
            if triggered.notes.len() >= limit {
                break;
            }
        }
        triggered
    }
}

fn has_right_case(message: &Message<'_>, document: &Document) -> bool {
    // The name of an entry that has keys is only a title.
    let is_title = document.kind == Kind::Note && !document.keys.primary.is_empty();
    let mut names = document.other_names.iter().chain((!is_title).then_some(&document.name));
    document.keys.case_sensitive != Some(true) || names.any(|name| message.has_words(name, &document.keys))
}
