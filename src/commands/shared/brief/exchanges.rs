//! Quotes the transcript: where play stands, and the earlier exchanges that match the message.

use super::item::{Repeats, rank_by_offset};
use super::{Brief, BriefItem, Line, Rank, Recipient, Section};
use crate::engine::record::Record;
use crate::engine::story::sessions::{Exchange, SessionStory, Speech, Transcript};
use crate::markdown::plain::shortened;
use crate::markdown::readable;
use crate::markdown::words::{has_phrase, words};

/// About this much of the end of each speech in the last exchange is in every brief.
const LEAD_BYTES: usize = 300;
/// No more than this much of each speech in the last exchange is offered.
const MAX_LAST_BYTES: usize = 1200;
/// The limit for each speech in an earlier exchange.
const MAX_MATCH_CHARS: usize = 500;
/// The caller already has an exchange if one of its messages contains this many of the exchange's last words.
const COMPARED_WORDS: usize = 12;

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

    /// True if the messages that the caller passed have the end of the exchange.
    pub(super) fn caller_has(&self, exchange: &Exchange) -> bool {
        let final_speech_words =
            exchange.speeches.last().map(|speech| words(&speech.text)).unwrap_or_default();
        let ending = &final_speech_words[final_speech_words.len().saturating_sub(COMPARED_WORDS)..];
        self.earlier_words.iter().any(|message| has_phrase(message, ending))
    }
}

fn speaker_label(speech: &Speech) -> String {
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

/// An exchange that matches the message.
pub(super) fn quoted(
    note: &Record,
    exchange: &Exchange,
    rank: Rank,
    matches: impl FnMut(&str) -> bool,
) -> BriefItem {
    let label = format!("{} › Transcript: ", super::text::name_bullet(note));
    BriefItem::about(Section::History, note, "a passage that matches the message › Transcript")
        .line(line(label, exchange, rank, matches))
}

/// An exchange as one piece, so that no question is printed without its answer. A long speech starts at its
/// first sentence that `matches`.
pub(super) fn line(
    label: String,
    exchange: &Exchange,
    rank: Rank,
    mut matches: impl FnMut(&str) -> bool,
) -> Line {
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
    Line::new(label).phrase(rank, lines.join(" / "))
}
