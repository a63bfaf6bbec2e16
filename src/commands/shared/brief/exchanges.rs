//! Quotes the transcript: where play stands, and the earlier exchanges that match the message.

use std::sync::Arc;

use super::fit::Page;
use super::item::{Repeats, rank_by_offset};
use super::text::name_bullet;
use super::{Brief, BriefItem, Line, Rank, Recipient, Section};
use crate::engine::record::Record;
use crate::engine::story::sessions::{Exchange, SessionStory, Speech, Transcript};
use crate::engine::visibility::View;
use crate::engine::visibility::search::Hit;
use crate::markdown::plain::shortened;
use crate::markdown::readable;
use crate::markdown::words::{has_phrase, words};
use crate::model::session::sections::TRANSCRIPT;
use crate::model::{Kind, NotePath};

/// About this much of the end of each speech in the last exchange is in every brief.
const LEAD_BYTES: usize = 300;
/// No more than this much of each speech in the last exchange is offered.
const MAX_LAST_BYTES: usize = 1200;
/// The limit for each speech in an earlier exchange.
const MAX_MATCH_CHARS: usize = 500;
/// The caller already has an exchange if one of its messages contains this many of the exchange's last words.
const COMPARED_WORDS: usize = 12;

/// An exchange, and the session's note that has it.
pub(super) struct PastExchange {
    pub note: Arc<Record>,
    pub exchange: Exchange,
}

impl PastExchange {
    /// The exchange that a hit is part of, if it is in a session's transcript.
    pub fn of(hit: &Hit) -> Option<Self> {
        if hit.record.kind != Kind::Session || !hit.passage.heading.ends_with(TRANSCRIPT) {
            return None;
        }
        let exchange = Transcript::of(&hit.record)?.exchange_with(&hit.passage.text)?;
        Some(Self { note: hit.record.clone(), exchange })
    }

    pub fn starts_at(&self, path: &NotePath, block: usize) -> bool {
        self.note.path == *path && self.exchange.start == block
    }

    /// Sorts in the order of play.
    pub fn position(&self, view: &View<'_>) -> (Option<i64>, NotePath, usize) {
        (view.sessions().number_of(&self.note.path), self.note.path.clone(), self.exchange.start)
    }
}

impl Brief<'_> {
    /// Adds the last exchange of the running session, unless the caller has it already. Clears the ending of
    /// `story` if that only repeats the end of the transcript.
    pub(super) fn add_last_exchange(&mut self, story: Option<&mut SessionStory>) {
        let sessions = self.view.sessions();
        let Some(note) = sessions.note(self.now.session).filter(|_| !sessions.is_downtime()) else {
            return;
        };
        let Some(transcript) = Transcript::of(&note) else { return };
        let exchange = transcript.last_exchange();
        if exchange.is_imported {
            return;
        }
        if let Some(story) = story
            && story.number == self.now.session
            && story.ending.last().is_some_and(|text| transcript.ends_with(text))
        {
            story.ending.clear();
        }
        if self.recipient == Recipient::Reader {
            self.unquoted_note = Some(note.path.clone());
            return;
        }
        self.last_exchange = Some((note.path.clone(), exchange.start));
        if self.caller_has(&exchange) {
            self.skip("last-exchange", "it is among the earlier messages");
        } else {
            let item = BriefItem::new(Section::LastExchange, "last-exchange", "the end of the transcript");
            self.items.push(item.lines(exchange.speeches.iter().map(last_words)));
        }
    }

    /// Offers the exchanges that match the message, in the order of play.
    pub(super) fn offer_whole_exchanges(&self, page: &mut Page, mut matching: Vec<(PastExchange, Rank)>) {
        if matching.is_empty() {
            return;
        }
        matching.sort_by_cached_key(|(past, _)| past.position(self.view));
        let mut matches = self.word_matcher();
        let to_item = |(PastExchange { note, exchange }, rank)| {
            let line = Line::new(format!("{} › Transcript: ", name_bullet(&note)));
            BriefItem::about(Section::History, &note, "a passage that matches the message › Transcript")
                .line(line.phrase(rank, whole_text(&exchange, &mut matches)))
        };
        page.add(matching.into_iter().map(to_item).collect());
    }

    /// True if the messages that the caller passed have the end of the exchange.
    pub(super) fn caller_has(&self, exchange: &Exchange) -> bool {
        let final_speech_words =
            exchange.speeches.last().map(|speech| words(&speech.text)).unwrap_or_default();
        let ending = &final_speech_words[final_speech_words.len().saturating_sub(COMPARED_WORDS)..];
        self.earlier_words.iter().any(|message| has_phrase(message, ending))
    }
}

pub(super) fn speaker_label(speech: &Speech) -> String {
    speech.speaker.as_ref().map(|name| format!("{name}: ")).unwrap_or_default()
}

/// The end of a speech, whose last sentences matter most.
fn last_words(speech: &Speech) -> Line {
    let text = &speech.text;
    let earliest = text.len().saturating_sub(MAX_LAST_BYTES);
    let sentence = readable::sentences(text).into_iter().map(|span| span.start).find(|&at| at >= earliest);
    let start = sentence.unwrap_or_else(|| text.ceil_char_boundary(earliest));
    let text = &text[start..];
    Line::new(format!("- {}", speaker_label(speech)))
        .quote_ranked(text, |span| rank_by_offset(Rank::Core, LEAD_BYTES, text.len() - span.end))
        .with_repeats(Repeats::Kept)
}

/// An exchange as one text, so that no question is printed without its answer. A long speech starts at its
/// first sentence that `matches`.
pub(super) fn whole_text(exchange: &Exchange, mut matches: impl FnMut(&str) -> bool) -> String {
    let mut lines = Vec::new();
    for speech in &exchange.speeches {
        let text = &speech.text;
        let is_long = text.chars().count() > MAX_MATCH_CHARS;
        let first_match =
            readable::sentences(text).into_iter().find(|span| is_long && matches(&text[span.clone()]));
        let start = first_match.map_or(0, |span| span.start);
        let gap = if start > 0 { "… " } else { "" };
        lines.push(format!(
            "{}{gap}{}",
            speaker_label(speech),
            shortened(text[start..].trim(), MAX_MATCH_CHARS)
        ));
    }
    lines.join(" / ")
}
