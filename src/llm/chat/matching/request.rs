//! Reads a request into the messages that may be the story, and what the client says about them.

use std::ops::Range;

use super::content::{Content, Role};
use super::interpretation::Hints;
use super::names::{KnownNames, Names};
use super::text;
use super::wording::{self, Nudge};

/// Nudges are looked for only among this many messages at the end.
const NUDGE_DEPTH: usize = 4;

/// A chat message or an injected note. Post-processing fuses several of them into one of the request's messages.
#[derive(Debug, Clone)]
pub struct Message<'a> {
    /// The index of the request's message that holds it
    pub index: usize,
    /// Where it is in that message's text, with its name and its thinking
    pub span: Range<usize>,
    pub is_player: bool,
    pub speaker: Option<&'a str>,
    pub text: &'a str,
    pub fingerprint: u64,
}

/// How many of `messages` come before the player's last, unanswered ones.
pub fn answered(messages: &[&Message]) -> usize {
    messages.iter().rposition(|message| !message.is_player).map_or(0, |last| last + 1)
}

/// What the client asked for, where it said so.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Unstated,
    Send,
    Retry,
    Continue,
    Task,
}

pub struct Request<'a> {
    pub contents: &'a [Content<'a>],
    pub messages: Vec<Message<'a>>,
    pub names: Names<'a>,
    pub action: Action,
    /// True if the model is asked to write the player's next message
    pub is_impersonation: bool,
    /// A fingerprint of the prompt's first line, which tells one card's chats from another's
    pub header: u64,
    /// True if the start of the history is marked, as SillyTavern marks it
    pub has_marker: bool,
    /// True if post-processing has joined neighbouring messages
    pub is_fused: bool,
    /// True if the client's index of the last message shows that earlier ones are left out
    pub is_trimmed: bool,
    /// Where the history starts: a message's index, and an offset in its text
    start: (usize, usize),
}

impl<'a> Request<'a> {
    pub fn read(contents: &'a [Content<'a>], hints: &'a Hints, known: &mut KnownNames) -> Self {
        let marker = contents.iter().enumerate().rev().find_map(|(index, content)| {
            let may_hold_it = content.role == Role::System || contents.len() == 1;
            let (at, line) = may_hold_it.then(|| wording::history_marker(&content.text))??;
            Some((index, at, line))
        });
        let nudges = nudges(contents);
        let speaker =
            nudges.iter().find_map(|nudge| if let Nudge::Speaker(name) = nudge { Some(*name) } else { None });
        let action = match hints.generation.as_deref().map(str::trim) {
            Some("impersonate" | "quiet") => Action::Task,
            // A raw prompt carries the headers of the request before it.
            _ if contents.len() == 1
                && marker.is_none()
                && hints.last_message.is_some_and(|last| last > 0) =>
            {
                Action::Task
            }
            _ if nudges.first() == Some(&Nudge::Task) => Action::Task,
            _ if nudges.contains(&Nudge::Continue) => Action::Continue,
            Some("continue") => Action::Continue,
            Some("swipe" | "regenerate") => Action::Retry,
            Some("normal") => Action::Send,
            _ => Action::Unstated,
        };
        let is_impersonation = match hints.generation.as_deref().map(str::trim) {
            Some("impersonate") if contents.len() > 1 => true,
            _ => {
                action == Action::Task
                    && contents.last().is_some_and(|last| last.text.contains(wording::IMPERSONATION))
            }
        };
        let first_line = contents
            .first()
            .filter(|first| first.role != Role::Assistant && (marker.is_some() || first.role == Role::System))
            .map_or("", |first| text::first_line(&first.text));
        let mut request = Self {
            contents,
            messages: Vec::with_capacity(contents.len()),
            names: Names::find(contents, hints, marker.map(|(.., line)| line), speaker, known),
            action,
            is_impersonation,
            header: text::fingerprint(first_line),
            has_marker: marker.is_some(),
            is_fused: marker.is_some_and(|(_, at, _)| at > 0),
            is_trimmed: false,
            start: marker.map_or((0, 0), |(index, at, line)| (index, at + line.len())),
        };
        if request.is_single_message() {
            request.read_single_message(known);
        } else {
            request.read_messages(known);
        }
        request.is_trimmed = hints.last_message.is_some_and(|last| last >= request.messages.len());
        request
    }

    pub fn is_single_message(&self) -> bool {
        self.has_marker && self.contents.len() == 1 && self.contents[0].role == Role::User
    }

    fn read_messages(&mut self, known: &KnownNames) {
        for (index, content) in self.contents.iter().enumerate().skip(self.start.0) {
            if !content.is_story() {
                continue;
            }
            let is_player = content.role == Role::User;
            let is_near_an_end = index <= self.start.0 + 1 || index + NUDGE_DEPTH >= self.contents.len();
            if is_player && is_near_an_end {
                self.push_without_nudges(index, 0..content.text.len(), true, known);
            } else {
                self.messages.extend(self.message(index, 0..content.text.len(), is_player, known));
            }
        }
    }

    /// A paragraph that starts with a speaker's name starts a message.
    fn read_single_message(&mut self, known: &KnownNames) {
        let whole = &self.contents[0].text;
        let mut starts = Vec::new();
        for paragraph in
            text::paragraphs(whole).into_iter().filter(|paragraph| paragraph.start >= self.start.1)
        {
            let speaks =
                |&is_player: &bool| self.names.split(&whole[paragraph.clone()], is_player, known).is_some();
            starts
                .extend([false, true].into_iter().find(speaks).map(|is_player| (paragraph.start, is_player)));
        }
        for (number, &(start, is_player)) in starts.iter().enumerate() {
            let end = starts.get(number + 1).map_or(whole.len(), |next| next.0);
            self.push_without_nudges(0, start..end, is_player, known);
        }
    }

    fn push_without_nudges(&mut self, index: usize, span: Range<usize>, is_player: bool, known: &KnownNames) {
        let whole = &self.contents[index].text[span.clone()];
        let mut start = span.start;
        for paragraph in text::paragraphs(whole) {
            if wording::nudge(&whole[paragraph.clone()]).is_some() {
                self.messages.extend(self.message(
                    index,
                    start..span.start + paragraph.start,
                    is_player,
                    known,
                ));
                start = span.start + paragraph.end;
            }
        }
        self.messages.extend(self.message(index, start..span.end, is_player, known));
    }

    /// The part `span` of a request's message, unless it has no words.
    pub fn message(
        &self,
        index: usize,
        span: Range<usize>,
        is_player: bool,
        known: &KnownNames,
    ) -> Option<Message<'a>> {
        let content = &self.contents[index];
        let whole = content.text[span.clone()].trim();
        let named = self.names.split(whole, is_player, known);
        let words = named.map_or(whole, |(_, words)| words);
        let text = if is_player { words } else { text::without_thinking(words) };
        let speaker = named.map(|(name, _)| name).or(content.name);
        (!text.is_empty()).then(|| Message {
            index,
            span,
            is_player,
            speaker,
            text,
            fingerprint: text::fingerprint(text),
        })
    }

    /// The system messages in and after the history.
    pub fn system_notes(&self) -> impl Iterator<Item = &'a str> {
        let first = self.messages.first().map_or(self.contents.len(), |message| message.index);
        let among = self.contents[first..].iter().filter(|content| content.role == Role::System);
        let after_marker =
            self.has_marker.then(|| &self.contents[self.start.0]).filter(|_| !self.is_single_message());
        among.map(|content| &*content.text).chain(after_marker.map(|content| &content.text[self.start.1..]))
    }
}

/// The nudges at the end of a request, the last one first. A task counts only as the request's last words.
fn nudges<'a>(contents: &'a [Content<'a>]) -> Vec<Nudge<'a>> {
    let mut found = Vec::new();
    for (depth, content) in contents.iter().rev().take(NUDGE_DEPTH).enumerate() {
        if matches!(content.role, Role::System | Role::User) {
            // Squashed system messages are joined by one line break.
            let nudges = content.text.lines().rev().filter_map(wording::nudge);
            found.extend(nudges.filter(|nudge| depth == 0 || matches!(nudge, Nudge::Speaker(_))));
        }
    }
    found
}
