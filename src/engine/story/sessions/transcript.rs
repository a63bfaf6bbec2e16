//! Reads the Transcript section of a session's note as exchanges: what someone said, and the answer to it.

use std::ops::Range;

use crate::engine::record::Record;
use crate::markdown::fields::Lookup;
use crate::markdown::readable::{self, Block};
use crate::markdown::{line_end, line_start};
use crate::model::Property;
use crate::model::session::sections::{NARRATOR, TRANSCRIPT};
use crate::model::session::text::starts_with_speaker;

/// Of a longer speech, only this many paragraphs on either side of the one that was asked for are read.
const MAX_PARAGRAPHS: usize = 12;
/// This much of a passage's start is enough to find its paragraph.
const SEARCHED_BYTES: usize = 80;

/// What one speaker said at one time, as one line of plain text.
#[derive(Debug, Clone)]
pub struct Speech {
    pub speaker: Option<String>,
    pub text: String,
}

#[derive(Debug, Clone)]
pub struct Exchange {
    /// The index of its first block in the note.
    pub start: usize,
    /// One or two, in order.
    pub speeches: Vec<Speech>,
    /// True if it was played elsewhere, and came in with a chat.
    pub is_imported: bool,
}

pub struct Transcript<'a> {
    note: &'a Record,
    blocks: &'a [Block],
    /// The indexes of the blocks under the heading.
    span: Range<usize>,
}

impl<'a> Transcript<'a> {
    /// Returns `None` if the note has no transcript, or an empty one.
    pub fn of(note: &'a Record) -> Option<Self> {
        if !note.body.contains(TRANSCRIPT) {
            return None;
        }
        let blocks = note.blocks();
        let heading = blocks.iter().rposition(|block| block.is_heading() && block.text == TRANSCRIPT)?;
        let is_under = |index: &usize| readable::headings_above(blocks, *index).any(|above| above == heading);
        let span = heading + 1..(heading + 1..blocks.len()).take_while(is_under).last()? + 1;
        Some(Self { note, blocks, span })
    }

    pub fn last_exchange(&self) -> Exchange {
        self.exchange_at(self.span.end - 1)
    }

    pub fn newest_first(&self) -> impl Iterator<Item = Exchange> {
        let before = |later: &Exchange| {
            let earlier = (later.start > self.span.start).then(|| self.exchange_at(later.start - 1));
            earlier.filter(|earlier| earlier.start < later.start)
        };
        std::iter::successors(Some(self.last_exchange()), before)
    }

    /// The latest exchange that has a passage which a search found.
    pub fn exchange_with(&self, passage: &str) -> Option<Exchange> {
        let text = readable::blocks(passage).into_iter().next()?.text;
        let opening = &text[..text.floor_char_boundary(SEARCHED_BYTES)];
        let whole = self.span.clone().rfind(|&index| self.blocks[index].text == text);
        let index =
            whole.or_else(|| self.span.clone().rfind(|&index| self.blocks[index].text.contains(opening)))?;
        Some(self.exchange_at(index))
    }

    /// True if `text` is how the transcript ends.
    pub fn ends_with(&self, text: &str) -> bool {
        let unlabelled = text.strip_prefix(NARRATOR).and_then(|rest| rest.strip_prefix(':'));
        self.blocks[self.span.end - 1].text.ends_with(unlabelled.unwrap_or(text).trim())
    }

    fn exchange_at(&self, index: usize) -> Exchange {
        let players_line = (self.span.start..=index).rfind(|&other| self.opens_players_message(other));
        let is_imported = players_line.is_none() && self.note.value(Property::Imported).is_some();
        let spans = match players_line {
            Some(start) => self.message_and_reply(start),
            None if is_imported => self.speech_and_neighbour(index),
            None => {
                let opening = self.span.start..self.next(index, |other| self.opens_players_message(other));
                vec![opening]
            }
        };
        let speech = |span: &Range<usize>| self.speech(span.clone(), index, !is_imported);
        Exchange { start: spans[0].start, speeches: spans.iter().map(speech).collect(), is_imported }
    }

    /// A player's message is a quote, and all that follows it up to the next one is the reply.
    fn message_and_reply(&self, start: usize) -> Vec<Range<usize>> {
        let end = self.next(start, |other| self.opens_players_message(other));
        let reply = self.next(start, |other| !self.source(other).starts_with('>')).min(end);
        [start..reply, reply..end].into_iter().filter(|span| !span.is_empty()).collect()
    }

    /// A chat does not say who narrates. A speech that is shorter than the next is taken to be answered by it.
    fn speech_and_neighbour(&self, index: usize) -> Vec<Range<usize>> {
        let speech_at = |index: usize| {
            let start = (self.span.start..=index).rfind(|&other| self.has_speaker(other));
            start.unwrap_or(self.span.start)..self.next(index, |other| self.has_speaker(other))
        };
        let length = |span: &Range<usize>| {
            self.blocks[span.clone()].iter().map(|block| block.text.len()).sum::<usize>()
        };
        let own = speech_at(index);
        let before = (own.start > self.span.start).then(|| speech_at(own.start - 1));
        let after = (own.end < self.span.end).then(|| speech_at(own.end));
        match after.filter(|after| before.is_none() || length(after) > length(&own)) {
            Some(after) => vec![own, after],
            None => before.into_iter().chain([own]).collect(),
        }
    }

    fn speech(&self, span: Range<usize>, near: usize, has_narrator: bool) -> Speech {
        let near = near.clamp(span.start, span.end - 1);
        let read = span.start.max(near.saturating_sub(MAX_PARAGRAPHS))..span.end.min(near + MAX_PARAGRAPHS);
        let is_named =
            if has_narrator { self.opens_players_message(span.start) } else { self.has_speaker(span.start) };
        let label = self.blocks[span.start].text.split_once(':').filter(|_| is_named);
        let paragraphs = read.map(|index| match label {
            Some((_, words)) if index == span.start => words.trim_start(),
            _ => self.blocks[index].text.as_str(),
        });
        let speaker = label.map(|(name, _)| name).or(has_narrator.then_some(NARRATOR));
        Speech { speaker: speaker.map(str::to_owned), text: readable::join(paragraphs) }
    }

    /// The first block after `index` that passes `test`, or else the transcript's end.
    fn next(&self, index: usize, test: impl Fn(usize) -> bool) -> usize {
        (index + 1..self.span.end).find(|&other| test(other)).unwrap_or(self.span.end)
    }

    fn opens_players_message(&self, index: usize) -> bool {
        self.source(index).starts_with('>') && self.has_speaker(index)
    }

    fn has_speaker(&self, index: usize) -> bool {
        starts_with_speaker(self.source(index))
    }

    /// The line of markdown on which a block starts.
    fn source(&self, index: usize) -> &str {
        let body = &self.note.body;
        let offset = body.floor_char_boundary(self.blocks[index].offset);
        &body[line_start(body, offset)..line_end(body, offset)]
    }
}
