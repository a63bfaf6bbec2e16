//! A branch: one version of a chat's history, as a list of entries.

use serde::{Deserialize, Serialize};

use super::interpretation::{ChatId, ExchangeId, RequestId};
use super::request::Message;
use super::text::{self, Candidate};

/// This many of the last settled entries keep their text. Older ones keep only their fingerprints.
const ENTRIES_WITH_TEXT: usize = 4;
/// Past this many entries, a branch forgets all but the last `REMEMBERED_ENTRIES`.
const MAX_ENTRIES: usize = 6_000;
const REMEMBERED_ENTRIES: usize = 5_000;

/// What a message is to the campaign.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum State {
    /// The player's words
    Said,
    Command,
    /// Reads as a command, and was not run because it may be a note
    Unsure,
    /// The server's answer to a command
    Answer,
    /// A greeting, or a reply from before the chat was first seen. It is never recorded.
    Earlier,
    /// A reply that this server did not relay, and that follows another reply. It counts as an injected note
    /// unless a later request shows it in the same place.
    Unproven,
    /// A reply that is recorded as soon as another message follows it
    Waiting,
    /// Holds the exchange's id, and a fingerprint of the message and the reply as they were recorded.
    Recorded(ExchangeId, u64),
    /// A reply that `!undo` took back, although the chat still holds it
    Dropped,
}

impl State {
    pub fn is_player(self) -> bool {
        matches!(self, Self::Said | Self::Command | Self::Unsure)
    }

    pub fn is_command(self) -> bool {
        matches!(self, Self::Command | Self::Unsure)
    }

    /// True for a reply that was played through this server, and so belongs to no other chat.
    pub fn is_played(self) -> bool {
        matches!(self, Self::Waiting | Self::Recorded(..) | Self::Dropped)
    }

    pub fn id(self) -> Option<ExchangeId> {
        if let Self::Recorded(id, _) = self { Some(id) } else { None }
    }
}

/// What only a few entries have.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Details {
    pub text: Option<String>,
    pub speaker: Option<String>,
    /// True if the client expands a macro in it afresh for each request, so a change is no edit
    pub is_volatile: bool,
    /// True if the client leaves it out, although its turn stands
    pub is_hidden: bool,
}

/// A message that a request has shown. It is saved as a list, since a chat has thousands.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(from = "SavedEntry", into = "SavedEntry")]
pub struct Entry {
    pub fingerprint: u64,
    pub loose_fingerprint: u64,
    pub state: State,
    pub details: Option<Box<Details>>,
}

type SavedEntry = (u64, u64, State, Option<Box<Details>>);

impl From<SavedEntry> for Entry {
    fn from((fingerprint, loose_fingerprint, state, details): SavedEntry) -> Self {
        Self { fingerprint, loose_fingerprint, state, details }
    }
}

impl From<Entry> for SavedEntry {
    fn from(entry: Entry) -> Self {
        (entry.fingerprint, entry.loose_fingerprint, entry.state, entry.details)
    }
}

impl Entry {
    pub fn new(message: &Message, state: State) -> Self {
        Self {
            fingerprint: message.fingerprint,
            loose_fingerprint: text::loose_fingerprint(message.text),
            state,
            details: None,
        }
    }

    /// The reply `text`, which no request has shown.
    pub fn unseen(text: &str, state: State) -> Self {
        let details = Details { text: Some(text.to_owned()), ..Details::default() };
        Self {
            fingerprint: text::fingerprint(text),
            loose_fingerprint: text::loose_fingerprint(text),
            state,
            details: Some(details.into()),
        }
    }

    pub fn details_mut(&mut self) -> &mut Details {
        self.details.get_or_insert_default()
    }

    pub fn forget_text(&mut self) {
        self.details.take_if(|details| !details.is_volatile && !details.is_hidden);
        if let Some(details) = &mut self.details {
            (details.text, details.speaker) = (None, None);
        }
    }

    pub fn text(&self) -> Option<&str> {
        self.details.as_ref()?.text.as_deref()
    }

    pub fn speaker(&self) -> Option<&str> {
        self.details.as_ref()?.speaker.as_deref()
    }

    pub fn is_volatile(&self) -> bool {
        self.details.as_ref().is_some_and(|details| details.is_volatile)
    }

    pub fn is_hidden(&self) -> bool {
        self.details.as_ref().is_some_and(|details| details.is_hidden)
    }
}

/// The reply that is to follow a branch's last entry.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Pending {
    /// The requests that asked for this reply
    pub requests: Vec<RequestId>,
    /// The replies that those requests got, oldest first. The player may swipe back to any of them.
    pub candidates: Vec<Candidate>,
    /// The character who was asked
    pub character: Option<String>,
    pub is_answer: bool,
    /// True if the candidates go on from the last entry
    pub is_continuation: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Branch {
    pub chat: ChatId,
    /// True for the one branch of its chat that the campaign follows. The player may return to the others.
    pub stands: bool,
    /// False for a branch that the player left, if all that sets it apart is an unconfirmed reply. Such
    /// branches are forgotten first.
    pub has_own_turns: bool,
    pub entries: Vec<Entry>,
    pub pending: Pending,
    /// The last request that was placed here
    pub last_request: u64,
    pub header: u64,
    pub is_group: bool,
    pub is_streamed: bool,
    pub player: Option<String>,
}

impl Branch {
    pub fn is_played(&self) -> bool {
        self.entries.iter().rev().any(|entry| entry.state.is_played())
    }

    /// The id and the fingerprint of each recorded exchange.
    pub fn recorded(&self) -> Vec<(ExchangeId, u64)> {
        let recorded = |entry: &Entry| {
            if let State::Recorded(id, fingerprint) = entry.state { Some((id, fingerprint)) } else { None }
        };
        self.entries.iter().filter_map(recorded).collect()
    }

    /// How many entries come before the player's last, unanswered messages.
    pub fn answered(&self) -> usize {
        self.entries.iter().rposition(|entry| !entry.state.is_player()).map_or(0, |last| last + 1)
    }

    pub fn has(&self, message: &Message) -> bool {
        self.entries.iter().rev().any(|entry| entry.fingerprint == message.fingerprint)
    }

    /// True if the branch holds these messages, starting at the entry `from`.
    pub fn holds(&self, from: usize, messages: &[&Message]) -> bool {
        let fingerprints = self.entries[from..].iter().take(messages.len()).map(|entry| entry.fingerprint);
        fingerprints.eq(messages.iter().map(|message| message.fingerprint))
    }

    /// Takes the reply that was served last as kept, although no request has shown it.
    pub fn assume_last_reply(&mut self) {
        let pending = std::mem::take(&mut self.pending);
        let Some(reply) = pending.candidates.last() else { return };
        let state = if pending.is_answer { State::Answer } else { State::Waiting };
        let continued = self.entries.pop_if(|last| pending.is_continuation && last.state == State::Waiting);
        let mut entry = match continued.as_ref().and_then(Entry::text) {
            Some(start) => Entry::unseen(&format!("{start} {}", reply.text()), state),
            None => Entry::unseen(reply.text(), state),
        };
        entry.details_mut().is_volatile = reply.is_volatile();
        entry.details_mut().speaker = pending.character.filter(|_| self.is_group);
        self.entries.push(entry);
    }

    /// Forgets the oldest exchanges of a very long chat. Returns true if it did.
    pub fn forget_oldest(&mut self) -> bool {
        if self.entries.len() <= MAX_ENTRIES {
            return false;
        }
        let excess = self.entries.len() - REMEMBERED_ENTRIES;
        let last_reply = self.entries[..excess].iter().rposition(|entry| entry.state.is_played());
        self.entries.drain(..last_reply.map_or(excess, |last| last + 1));
        true
    }
}

/// The index of the first entry whose text is kept, given the states of all. What is not recorded yet keeps its text.
pub fn first_with_text(mut states: impl DoubleEndedIterator<Item = State> + ExactSizeIterator) -> usize {
    let settled =
        states.rposition(|state| matches!(state, State::Earlier | State::Recorded(..) | State::Dropped));
    settled.map_or(0, |last| (last + 1).saturating_sub(ENTRIES_WITH_TEXT))
}
