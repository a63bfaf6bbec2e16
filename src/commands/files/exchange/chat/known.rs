//! Finds how much of a chat the notes have already.
//!
//! An imported note's `imported` property is a fingerprint of its last messages, so the note can be edited
//! freely. If those messages have since changed in the chat, as when the last reply is regenerated (a
//! "swipe"), the chat's text is compared with the notes instead.

use std::collections::HashSet;

use xxhash_rust::xxh3::xxh3_64;

use super::Message;
use super::served::Origin;
use crate::engine::transaction::Transaction;
use crate::engine::visibility::View;
use crate::markdown::fields::Lookup;
use crate::markdown::link::strip_links;
use crate::markdown::plain::{one_line, shortened};
use crate::model::Property;
use crate::model::session::sections::TRANSCRIPT;
use crate::search::Row;

/// Fewer letters than this may be the same in two chats by chance: every evening ends with "Good night".
const MIN_DISTINCTIVE_BYTES: usize = 400;

/// The letters and digits of a chat, which are the same in its notes whatever was escaped or linked there.
pub struct Keys<'a> {
    messages: &'a [Message],
    letters: String,
    /// Where each message starts in `letters`, and then where the last one ends.
    bounds: Vec<usize>,
}

pub fn letters_of(text: &str) -> String {
    let mut letters = strip_links(text).to_string();
    letters.retain(char::is_alphanumeric);
    letters
}

impl<'a> Keys<'a> {
    pub fn of(messages: &'a [Message]) -> Self {
        let (mut letters, mut bounds) = (String::new(), vec![0]);
        for message in messages {
            letters.extend([letters_of(&message.speaker), letters_of(&message.text)]);
            bounds.push(letters.len());
        }
        Self { messages, letters, bounds }
    }

    fn key(&self, index: usize) -> &str {
        &self.letters[self.bounds[index]..self.bounds[index + 1]]
    }

    /// A hash of the message at `index`, with enough of the text before it to tell it from a repeat.
    pub fn fingerprint(&self, index: usize) -> String {
        let start = self.bounds[index].saturating_sub(MIN_DISTINCTIVE_BYTES);
        format!("chat{:016x}", xxh3_64(&self.letters.as_bytes()[start..self.bounds[index + 1]]))
    }

    /// How many messages at the start of the chat have been imported. It warns if the notes lack one of those.
    pub fn count_imported(&self, transaction: &mut Transaction, origins: &[Origin]) -> usize {
        // A row lists the value of `imported` among its possible references, so no note has to be read.
        let fingerprints: HashSet<&str> = transaction.campaign().rows().flat_map(Row::values).collect();
        let is_marked = |index: &usize| fingerprints.contains(self.fingerprint(*index).as_str());
        let mut count = (0..self.messages.len()).rfind(is_marked).map_or(0, |index| index + 1);
        let transcripts = imported_transcripts(&transaction.view());
        while let Some(more) = transcripts.iter().filter_map(|text| self.count_opening(count, text)).max() {
            count += more;
        }
        if let Some(message) = self.first_missing(&origins[..count], &transcripts.concat()) {
            let words = shortened(&one_line(&message.text), 60);
            let warning = format!(
                "the notes and the chat differ in what was imported before, first at “{words}”; \
                the notes are left as they are"
            );
            transaction.warn("chat-differs", warning);
        }
        count
    }

    /// How many messages from `start` on match the beginning of this transcript. Returns `None` if the match
    /// is too short to trust, since two chats with one character open with the same greeting.
    fn count_opening(&self, start: usize, transcript: &str) -> Option<usize> {
        let offset = |index: usize| self.bounds[index] - self.bounds[start];
        let is_there = |index: &usize| {
            transcript.get(offset(*index)..).is_some_and(|rest| rest.starts_with(self.key(*index)))
        };
        let count = (start..self.messages.len()).take_while(is_there).count();
        let is_enough = offset(start + count) >= MIN_DISTINCTIVE_BYTES.min(transcript.len() / 4).max(1);
        (is_enough && (count >= 2 || start > 0)).then_some(count)
    }

    fn first_missing(&self, origins: &[Origin], transcripts: &str) -> Option<&Message> {
        let mut rest = transcripts;
        for index in (0..origins.len()).filter(|&index| origins[index] == Origin::Elsewhere) {
            let key = self.key(index);
            match rest.find(key) {
                Some(at) => rest = &rest[at + key.len()..],
                None => return Some(&self.messages[index]),
            }
        }
        None
    }
}

/// The letters of each imported session's transcript, oldest first.
pub fn imported_transcripts(view: &View<'_>) -> Vec<String> {
    let paths = view.sessions().played().into_iter().flat_map(|session| session.notes);
    let notes = paths.filter_map(|path| view.record(&path));
    let imported = notes.filter(|note| note.value(Property::Imported).is_some());
    imported.filter_map(|note| note.section(&[TRANSCRIPT]).map(letters_of)).collect()
}
