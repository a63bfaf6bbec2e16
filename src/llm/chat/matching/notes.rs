//! The notes that a client injects between messages. A note has no mark: it shows itself by moving.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::branch::{Branch, State};
use super::recent::Recent;
use super::request::{Message, Request};
use super::text;

/// A player may well type something shorter that a system message also says.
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
    pub fn add(&mut self, print: u64) {
        self.seen.add(print);
    }

    pub fn contains(&self, print: u64) -> bool {
        self.seen.contains(&print)
    }

    pub fn add_served(&mut self, reply: &str) {
        self.served.add(text::loose_print(reply));
    }

    pub fn is_served(&self, reply: &str) -> bool {
        self.served.contains(&text::loose_print(reply))
    }

    pub fn prints(&self) -> impl Iterator<Item = u64> {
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
            self.add(text::print(part));
        }
        if let Some(print) = notes.last().map(|note| ending_print(note)) {
            self.add(print);
        }
    }

    /// True if a request for play has ended as the system message `text` does.
    pub fn knows_ending(&self, text: &str) -> bool {
        self.contains(ending_print(text))
    }

    /// The request's messages without the known notes. What `branch` holds as story is no note there.
    pub fn filter<'r>(&self, request: &'r Request, branch: Option<&Branch>) -> Vec<&'r Message<'r>> {
        let notes: FxHashSet<u64> = self.prints().collect();
        let story = branch.map_or(&[][..], |branch| &branch.entries[..branch.answered()]);
        let state = |index: Option<usize>| Some(story.get(index?)?.state);
        // Beside other words of the player's, it was a note that had not shown itself yet.
        let is_played = |index: usize| match story[index].state {
            State::Said => {
                state(Some(index + 1)).is_some_and(State::is_played)
                    && state(index.checked_sub(1)) != Some(State::Said)
            }
            other => other.is_played(),
        };
        let is_story = |print| (0..story.len()).any(|index| story[index].print == print && is_played(index));
        request
            .messages
            .iter()
            .filter(|message| !notes.contains(&message.print) || is_story(message.print))
            .collect()
    }
}

/// Differs from the fingerprint of any message, so a short last line hides nothing that the player types.
fn ending_print(text: &str) -> u64 {
    text::print(text.trim().lines().last().unwrap_or_default()).rotate_left(1)
}
