//! The notes that a client injects between messages. Nothing marks a note. It is recognised because it
//! changes its place from one request to the next.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::branch::{Branch, State};
use super::recent::Recent;
use super::request::{Message, Request};
use super::text;

/// Shorter system text is not remembered as a note, because a player may well type the same words.
const MIN_SYSTEM_NOTE_BYTES: usize = 16;
/// Only the last system messages are learned, so that a long history does not crowd out the other notes.
const MAX_SYSTEM_NOTES: usize = 48;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Notes {
    /// The fingerprints of the notes seen lately
    seen: Recent<u64, 256>,
    /// The loose fingerprints of the replies served lately, which are no notes wherever they turn up
    served: Recent<u64, 256>,
}

impl Notes {
    pub fn add(&mut self, fingerprint: u64) {
        self.seen.add(fingerprint);
    }

    pub fn contains(&self, fingerprint: u64) -> bool {
        self.seen.contains(&fingerprint)
    }

    pub fn add_served(&mut self, reply: &str) {
        self.served.add(text::loose_fingerprint(reply));
    }

    pub fn is_served(&self, reply: &str) -> bool {
        self.served.contains(&text::loose_fingerprint(reply))
    }

    pub fn fingerprints(&self) -> impl Iterator<Item = u64> {
        self.seen.iter().copied()
    }

    /// Learns the system messages in and after the history, which may come back in another role or fused.
    pub fn learn_from_system(&mut self, request: &Request) {
        let notes: Vec<&str> = request.system_notes().map(str::trim).collect();
        let parts = notes.iter().rev().flat_map(|&note| {
            let paragraphs = text::paragraphs(note).into_iter().map(move |paragraph| &note[paragraph]);
            [note].into_iter().chain(paragraphs)
        });
        for part in parts.filter(|part| part.len() >= MIN_SYSTEM_NOTE_BYTES).take(MAX_SYSTEM_NOTES) {
            self.add(text::fingerprint(part));
        }
        if let Some(fingerprint) = notes.last().map(|note| ending_fingerprint(note)) {
            self.add(fingerprint);
        }
    }

    /// True if a request for play has ended as the system message `text` does.
    pub fn knows_ending(&self, text: &str) -> bool {
        self.contains(ending_fingerprint(text))
    }

    /// The request's messages without the known notes. A message that `branch` holds as story is kept, even
    /// if a note has the same text.
    pub fn filter<'r>(&self, request: &'r Request, branch: Option<&Branch>) -> Vec<&'r Message<'r>> {
        let notes: FxHashSet<u64> = self.fingerprints().collect();
        let story = branch.map_or(&[][..], |branch| &branch.entries[..branch.answered()]);
        let state = |index: Option<usize>| Some(story.get(index?)?.state);
        // An entry next to another message of the player's was a note that had not been recognised yet.
        let is_played = |index: usize| match story[index].state {
            State::Said => {
                state(Some(index + 1)).is_some_and(State::is_played)
                    && state(index.checked_sub(1)) != Some(State::Said)
            }
            other => other.is_played(),
        };
        let is_story = |fingerprint| {
            (0..story.len()).any(|index| story[index].fingerprint == fingerprint && is_played(index))
        };
        request
            .messages
            .iter()
            .filter(|message| !notes.contains(&message.fingerprint) || is_story(message.fingerprint))
            .collect()
    }
}

/// A fingerprint of the last line of `text`. It is rotated so that it differs from that of a message with the
/// same words, which would otherwise be dropped as a note.
fn ending_fingerprint(text: &str) -> u64 {
    text::fingerprint(text.trim().lines().last().unwrap_or_default()).rotate_left(1)
}
