//! The summary, story and ending of one session, gathered from its notes.

use std::sync::Arc;

use crate::engine::record::Record;
use crate::markdown::fields::Lookup;
use crate::model::Property;
use crate::model::session::digest;
use crate::model::session::text::{Line, SessionText};
use crate::model::wording::OwnSection;

/// A longer summary is cut down to its most informative sentences.
pub const SUMMARY_BYTES: usize = 1100;

/// The lines of the notes that tell a session best.
#[derive(Default)]
pub struct Telling {
    pub notes: Vec<Arc<Record>>,
    pub summary: Vec<Line>,
    pub story: Vec<Line>,
    pub ending: Vec<Line>,
    pub is_written_up: bool,
}

impl Telling {
    /// True if the summary is so long that it is the story, with an ending of its own.
    pub fn is_told_by_summary(&self) -> bool {
        digest::length(&self.summary) > SUMMARY_BYTES.max(digest::length(&self.story))
    }

    pub fn narrative(&self) -> &[Line] {
        if self.is_told_by_summary() { &self.summary } else { &self.story }
    }

    pub fn is_empty(&self) -> bool {
        self.summary.is_empty() && self.story.is_empty() && self.ending.is_empty()
    }

    /// Adds what commands wrote in the session's main note, whichever note tells the rest: the summary that
    /// ended the session comes first, and the transcript says where it stopped.
    pub fn add_play(&mut self, note: &Arc<Record>, text: &SessionText) {
        let has_ended = note.value(Property::EndDay).is_some();
        let closing: Vec<Line> =
            text.summary.iter().filter(|line| has_ended && is_under_summary(line)).cloned().collect();
        let has_closing = !closing.is_empty();
        let was_played = text.ends_in_transcript && note.value(Property::Imported).is_none();
        if has_closing {
            self.lead_with(closing);
        }
        if was_played {
            self.story.retain(|line| !line.is_in_transcript());
            self.story.append(&mut self.ending);
            self.story.extend(text.story.iter().filter(|line| line.is_in_transcript()).cloned());
        }
        if was_played && self.is_told_by_summary() {
            let to_line = |text| Line { text, heading: String::new(), links: Vec::new() };
            self.ending = digest::split_ending(&self.story).1.into_iter().map(to_line).collect();
        }
        if (has_closing || was_played) && !self.notes.contains(note) {
            self.notes.insert(0, note.clone());
        }
    }

    /// Puts `closing` at the start of the summary. Any other summary joins the story if the two are too long
    /// together, since cutting them down might lose `closing`.
    fn lead_with(&mut self, closing: Vec<Line>) {
        self.summary.retain(|line| !closing.contains(line));
        if self.is_told_by_summary() {
            self.story = std::mem::take(&mut self.summary);
        } else if digest::length(&self.summary) + digest::length(&closing) > SUMMARY_BYTES {
            self.story.splice(0..0, self.summary.drain(..));
        }
        self.summary.splice(0..0, closing);
        self.is_written_up = true;
    }
}

/// True for a line directly under the heading to which `end-session` appends.
fn is_under_summary(line: &Line) -> bool {
    let heading = line.heading.trim_start_matches(|c: char| !c.is_alphanumeric());
    OwnSection::titled(heading) == Some(OwnSection::Summary)
}
