//! The record of one turn: the player's message, the narrator's replies, and what was read from them.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::reader::Reading;
use super::request::Attempt;
use crate::markdown::plain::{one_line, shortened};
use crate::model::vocabulary::vocabulary;

const OPENING_CHARS: usize = 40;

vocabulary! {
    /// How far the reading of a turn's state has come.
    ///
    /// `Interrupted` is never stored. It is what `Reading` means once the process that was reading has died.
    State {
        Waiting "waiting", Reading "reading", Interrupted "interrupted", Done "done", Failed "failed", Undone "undone",
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Turn {
    pub id: String,
    /// When it was started, in real time.
    #[serde(rename = "at")]
    pub timestamp: String,
    /// Gives the order of turns, since many can share a second.
    pub number: u64,
    pub session: i64,
    pub state: State,
    /// True if `play` made it, so that the next game resumes from it. False if `turn` or `serve` did.
    #[serde(rename = "played")]
    pub is_from_play: bool,
    /// Empty if the narrator spoke unasked, as in a greeting.
    pub message: String,
    /// For a card's greeting, the path of its character's note.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub greeter: Option<String>,
    /// Who gave the reply, in a group chat.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub speaker: Option<String>,
    /// Where it stands in a chat, if `serve` made it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chat: Option<ChatLink>,
    /// Every reply that was written for the message.
    pub versions: Vec<Version>,
    /// The index of the version that is part of the story.
    pub chosen: usize,
    #[serde(flatten)]
    pub reading: Reading,
    /// The receipt of its changes, as `--json` printed it.
    pub receipt: Option<Value>,
    /// Why reading it failed.
    pub error: Option<String>,
}

/// What ties a turn to the chat that it was kept from.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ChatLink {
    pub chat: u64,
    /// A hash of the text of every turn that stood before this one.
    pub hash_before: u64,
    /// The same hash, with this turn's text too.
    pub story_hash: u64,
    /// The id of a turn that could not be undone, and of which this one is a repeat or an edit.
    pub stands_for: Option<String>,
}

/// One reply from the narrator.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Version {
    pub reply: String,
    /// The narrator's private scene plan, and its thinking.
    pub plan: String,
    /// The requests that it took to get the reply.
    pub attempts: Vec<Attempt>,
}

/// What the player and the narrator said in a turn.
#[derive(Debug, Clone, Copy)]
pub struct TurnText<'a> {
    pub message: &'a str,
    pub reply: &'a str,
}

/// The ledger has a turn's text under a different turn id from its state, so that either can be replaced alone.
pub fn transcript_id(turn_id: &str) -> String {
    format!("{turn_id}/text")
}

impl Turn {
    /// The chosen version, or `None` if the narrator has not replied.
    pub fn version(&self) -> Option<&Version> {
        self.versions.get(self.chosen)
    }

    /// The text of the chosen version. It is empty if the narrator has not replied.
    pub fn reply(&self) -> &str {
        self.version().map_or("", |version| &version.reply)
    }

    pub fn has_reply(&self) -> bool {
        !self.reply().is_empty()
    }

    /// The first words of the message, or of the reply if there is no message.
    pub fn opening(&self) -> String {
        shortened(
            &one_line(if self.message.is_empty() { self.reply() } else { &self.message }),
            OPENING_CHARS,
        )
    }

    pub fn transcript_id(&self) -> String {
        transcript_id(&self.id)
    }

    /// Adds a version, and chooses it.
    pub fn add_version(&mut self, version: Version) {
        self.chosen = self.versions.len();
        self.versions.push(version);
    }

    pub fn needs_retry(&self) -> bool {
        matches!(self.state, State::Failed | State::Interrupted)
    }

    /// Forgets what was read from the reply, and sets the state.
    pub fn reset(&mut self, state: State) {
        self.state = state;
        self.reading = Reading::default();
        self.receipt = None;
        self.error = None;
    }
}
