//! Works out what a branch holds after a request, from the messages that match its entries and those between.

use std::ops::Range;

use super::branch::{Branch, Entry, State};
use super::interpretation::Doubt;
use super::notes::Notes;
use super::request::{self, Message, Request};
use super::text::{self, Candidate};
use crate::llm::chat::commands::is_command;

/// More neighbouring messages than this are seldom deleted, and often hidden to save tokens.
const MAX_DELETED: usize = 20;
/// Like `MAX_DELETED`, but for the messages that follow a chat's opening, which a client may pin while it
/// trims the rest.
const MAX_DELETED_AFTER_OPENING: usize = 4;

/// An entry, and the message that shows it in this request.
pub struct Placed<'r> {
    pub entry: Entry,
    pub message: Option<&'r Message<'r>>,
    /// True unless the branch held this very message before
    pub is_new: bool,
}

#[derive(Default)]
pub struct Revision<'r> {
    pub line: Vec<Placed<'r>>,
    /// Messages from before the line's start, with what they appear to be
    pub before: Vec<(&'r Message<'r>, State)>,
    /// The fingerprints of the messages that turned out to be injected notes
    pub notes: Vec<u64>,
    /// True if the line holds the pending reply, as served or edited
    pub has_pending: bool,
    /// True if the last message was taken for a note in the model's role
    pub ends_in_note: bool,
    pub doubt: Option<Doubt>,
}

pub struct Reviser<'a, 'r> {
    pub request: &'r Request<'r>,
    pub messages: &'a [&'r Message<'r>],
    pub branch: &'a Branch,
    pub notes: &'a Notes,
    pub revision: Revision<'r>,
}

/// What a message appears to be, going by its text and by what it follows.
fn apparent_state(message: &Message, previous: Option<State>, is_group: bool, reply: State) -> State {
    match previous {
        _ if message.is_player && is_command(message.text) => State::Command,
        _ if message.is_player => State::Said,
        Some(State::Command) => State::Answer,
        Some(State::Answer) if is_group => State::Answer,
        _ => reply,
    }
}

impl<'r> Reviser<'_, 'r> {
    /// Adds all the messages after the branch's entries. None of their replies is recorded.
    pub fn append(mut self) -> Revision<'r> {
        self.carry_over(0..self.branch.entries.len());
        for message in self.messages {
            self.add(message, State::Earlier);
        }
        self.revision
    }

    /// `pairs` holds at least one message with its entry. The entry after the last is the pending reply.
    pub fn revise(mut self, pairs: &[(usize, usize)]) -> Revision<'r> {
        let pending = self.branch.entries.len();
        self.revision.line.reserve(pending + 2);
        let last_reply = pairs.iter().rfind(|pair| !self.messages[pair.0].is_player).map_or(0, |pair| pair.0);
        let has_moved_on = pairs.last().is_some_and(|pair| pair.1 == pending);
        let mut next = (0, 0);
        for (number, &(message, entry)) in pairs.iter().enumerate() {
            if number == 0 {
                self.head(message, entry);
            } else if next.1 < entry
                && message <= last_reply
                && self.is_hidden(next.0..message, next.1..entry)
            {
                self.hide(next.1..entry);
            } else {
                self.middle(next.0..message, next.1..entry);
            }
            self.replace(entry, self.messages[message]);
            if let Some(placed) =
                self.revision.line.last_mut().filter(|placed| placed.entry.state == State::Unproven)
                && has_moved_on
            {
                placed.entry.state = State::Waiting;
            }
            next = (message + 1, entry + 1);
        }
        self.tail(next.0, next.1);
        self.revision
    }

    /// What comes before the first match was trimmed, unless the request reaches back to the branch's start.
    fn head(&mut self, messages: usize, entries: usize) {
        let edited_from = if entries <= messages { 0 } else { self.branch.answered().min(entries) };
        let is_same_role =
            |back: &usize| self.messages[messages - back].is_player == self.is_player(entries - back);
        let edited = (1..=messages.min(entries - edited_from)).take_while(is_same_role).count();
        let (messages, entries) = (messages - edited, entries - edited);
        for &message in &self.messages[..messages] {
            let previous = self.revision.before.last().map(|(_, state)| *state);
            self.revision
                .before
                .push((message, apparent_state(message, previous, self.branch.is_group, State::Earlier)));
        }
        if messages > 0 && entries > 0 {
            let (message, entry) = (self.messages[messages - 1], &self.branch.entries[entries - 1]);
            if message.is_player == entry.state.is_player() && !self.is_unchanged(entry, message) {
                self.revision.doubt = Some(Doubt::ChangeOutOfReach);
            }
        }
        // A note that is injected N messages from the end does not move until the chat has N messages, so it
        // may have been taken for the first message.
        let is_note = |entry: &Entry| entry.state == State::Said && self.notes.contains(entry.fingerprint);
        let was_note = entries > 0 && self.is_player(entries) && is_note(&self.branch.entries[entries - 1]);
        self.carry_over(0..entries - usize::from(was_note));
        self.middle(messages..messages + edited, entries..entries + edited);
    }

    /// Between two matches, a message with no entry of its role is a note: no one inserts into a chat.
    fn middle(&mut self, messages: Range<usize>, mut entries: Range<usize>) {
        let messages = &self.messages[messages];
        // A served reply comes back only with a branch that the player returns to.
        let has_returned =
            messages.iter().any(|message| !message.is_player && self.notes.is_served(message.text));
        for &message in messages {
            match entries.clone().find(|&entry| self.is_player(entry) == message.is_player) {
                Some(entry) => {
                    self.replace(entry, message);
                    entries.start = entry + 1;
                }
                None if has_returned => self.add(message, State::Waiting),
                None => self.note(message),
            }
        }
    }

    /// After the last match come edits, for as long as the player's words are the same, and then new messages.
    fn tail(&mut self, from: usize, mut entry: usize) {
        let pending = self.branch.entries.len();
        let was_answered = !self.branch.pending.candidates.is_empty() && self.branch.answered() < pending;
        let answered = request::answered(self.messages);
        for (position, &message) in self.messages.iter().enumerate().skip(from) {
            if !message.is_player && (self.branch.answered()..pending).contains(&entry) {
                entry = pending;
            }
            let previous = self.revision.line.last().map(|placed| (placed.entry.state, placed.is_new));
            if position < answered && entry <= pending && self.is_player(entry) == message.is_player {
                self.replace(entry, message);
                let is_rewritten =
                    message.is_player && self.revision.line.last().is_some_and(|placed| placed.is_new);
                entry = if is_rewritten { pending + 1 } else { entry + 1 };
            } else if message.is_player && position < answered && entry == pending && was_answered {
                self.note(message);
            } else if message.is_player {
                self.add(message, State::Said);
                entry = pending + 1;
            } else if self.notes.is_served(message.text) {
                self.add(message, State::Waiting);
            } else if position + 1 == self.messages.len()
                && previous.is_some_and(|(state, is_new)| state.is_player() && is_new)
            {
                self.note(message);
                self.revision.ends_in_note = true;
            } else {
                let is_member = self.branch.is_group && message.speaker.is_some();
                let follows_reply = previous.is_some_and(|(state, _)| !state.is_player());
                self.add(message, if follows_reply && !is_member { State::Unproven } else { State::Waiting });
            }
        }
    }

    fn is_hidden(&self, messages: Range<usize>, entries: Range<usize>) -> bool {
        let all = &self.branch.entries;
        let missing = entries.len().saturating_sub(messages.len());
        if missing == 0
            || !all[entries.start..all.len().min(entries.end + 1)].iter().any(|entry| entry.state.is_played())
        {
            return false;
        }
        let follows_opening = !all[..entries.start].iter().any(|entry| entry.state.is_played());
        // SillyTavern, which sends the marker, does not pin a chat's opening when it trims the history.
        let may_be_pinned = !self.request.has_marker && all[entries.start - 1].state == State::Earlier;
        missing > MAX_DELETED
            || (follows_opening && (may_be_pinned || missing > MAX_DELETED_AFTER_OPENING))
            || all[entries.start].is_hidden()
    }

    fn hide(&mut self, entries: Range<usize>) {
        if !self.branch.entries[entries.start].is_hidden() {
            self.revision.doubt = Some(Doubt::HiddenOrDeleted);
        }
        let first = self.revision.line.len();
        self.carry_over(entries);
        if let Some(placed) = self.revision.line.get_mut(first) {
            placed.entry.details_mut().is_hidden = true;
        }
    }

    /// Keeps entries that the request does not show.
    fn carry_over(&mut self, entries: Range<usize>) {
        let answered = self.branch.answered();
        for index in entries {
            let entry = &self.branch.entries[index];
            if index < answered || !self.notes.contains(entry.fingerprint) {
                self.revision.line.push(Placed { entry: entry.clone(), message: None, is_new: false });
            }
        }
    }

    /// Puts `message` in the place of an entry, or of the pending reply.
    fn replace(&mut self, entry: usize, message: &'r Message<'r>) {
        let Some(old) = self.branch.entries.get(entry) else {
            self.revision.has_pending = true;
            let pending = &self.branch.pending;
            let mut entry =
                Entry::new(message, if pending.is_answer { State::Answer } else { State::Waiting });
            let is_as_served = pending.candidates.iter().any(|candidate| candidate.text() == message.text);
            if !is_as_served && pending.candidates.iter().any(Candidate::is_volatile) {
                entry.details_mut().is_volatile = true;
            }
            return self.revision.line.push(Placed { entry, message: Some(message), is_new: true });
        };
        let is_new = !self.is_unchanged(old, message);
        if is_new && message.is_player {
            return self.add(message, State::Said);
        }
        let mut entry = if is_new {
            Entry::new(message, old.state)
        } else {
            Entry { fingerprint: message.fingerprint, ..old.clone() }
        };
        if let Some(details) = &mut entry.details {
            details.is_hidden = false;
        }
        self.revision.line.push(Placed { entry, message: Some(message), is_new });
    }

    /// Adds `message` as a new entry. It gets the state `reply` unless it is the player's, or answers a
    /// command.
    fn add(&mut self, message: &'r Message<'r>, reply: State) {
        let previous = self.revision.line.last().map(|placed| placed.entry.state);
        let entry =
            Entry::new(message, apparent_state(message, previous, self.request.names.is_group, reply));
        self.revision.line.push(Placed { entry, message: Some(message), is_new: true });
    }

    /// Text that the history also holds elsewhere is passed over, and not remembered as a note.
    fn note(&mut self, message: &Message) {
        if self.messages.iter().filter(|other| other.fingerprint == message.fingerprint).count() == 1 {
            self.revision.notes.push(message.fingerprint);
        }
    }

    fn is_player(&self, entry: usize) -> bool {
        self.branch.entries.get(entry).is_some_and(|entry| entry.state.is_player())
    }

    fn is_unchanged(&self, entry: &Entry, message: &Message) -> bool {
        // The name in front of a message may have been unknown when it was first seen.
        let with_name = || &self.request.contents[message.index].text[message.span.clone()];
        entry.fingerprint == message.fingerprint
            || entry.is_volatile()
            || entry.loose_fingerprint == text::loose_fingerprint(message.text)
            || entry.loose_fingerprint == text::loose_fingerprint(with_name())
    }
}
