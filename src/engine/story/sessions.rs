//! Session notes, and the downtime between sessions.

use std::sync::Arc;

use super::Sessions;
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::error::Problem;
use crate::markdown::fields::Lookup;
use crate::markdown::{prose, readable};
use crate::model::downtime::DOWNTIME;
use crate::model::{Kind, NotePath, Property, chronicle, downtime, identity};
use crate::search::Row;

/// With more session notes than this that have no number in their name, none of them is opened to look
/// for one. Reading them all would cost more than the rest of the request.
const MAX_UNNUMBERED_NOTES: usize = 300;

/// What happened between the end of the last session and the start of the next.
#[derive(Debug)]
pub struct Downtime {
    pub days: i64,
    /// The lines of the `Downtime` section, except those that only say that time passed.
    pub events: Vec<String>,
}

/// A session that has been played, or is being played.
#[derive(Debug, Clone)]
pub struct PlayedSession {
    pub number: i64,
    /// The main note comes first.
    pub notes: Vec<NotePath>,
    pub date: Option<String>,
}

/// What a session's notes say, as plain quoted lines. It never holds a secret.
#[derive(Debug, Clone)]
pub struct SessionStory {
    pub number: i64,
    /// The note's name without the session's number. It may be empty.
    pub title: String,
    pub path: NotePath,
    pub summary: Vec<String>,
    pub ending: Vec<String>,
    pub events: Vec<String>,
}

/// A question or a task that a session left open.
#[derive(Debug, Clone)]
pub struct LooseEnd {
    pub text: String,
    pub session: Option<i64>,
    pub path: NotePath,
}

/// A line of the timeline.
#[derive(Debug, Clone)]
pub struct TimelineEvent {
    pub text: String,
    pub day: Option<i64>,
    pub session: Option<i64>,
}

impl Sessions<'_> {
    /// Oldest first.
    pub fn played(&self) -> Vec<PlayedSession> {
        let session = |row: &Row| {
            Some(PlayedSession {
                number: self.number_of(&row.path)?,
                notes: vec![row.path.clone()],
                date: None,
            })
        };
        let mut sessions: Vec<_> = self.rows_of(&[Kind::Session]).filter_map(session).collect();
        sessions.sort_by_key(|session| session.number);
        sessions
    }

    /// The played session that a note records.
    pub fn number_of(&self, path: &str) -> Option<i64> {
        self.row(path).filter(|row| !self.is_prep(row))?.number.map(i64::from)
    }

    pub fn is_prep(&self, row: &Row) -> bool {
        identity::is_prep(row.kind, row.id())
    }

    /// The session that "last time" means.
    pub fn last_with_story(&self) -> Option<i64> {
        let mut numbers = self.played().into_iter().rev().map(|session| session.number);
        numbers.find(|&number| self.story(number).is_some_and(|story| !story.ending.is_empty()))
    }

    pub fn story(&self, number: i64) -> Option<SessionStory> {
        let note = self.note(number)?;
        let last = readable::blocks(&note.body).into_iter().rfind(|block| !block.is_heading());
        Some(SessionStory {
            number,
            title: String::new(),
            path: note.path.clone(),
            summary: Vec::new(),
            ending: last.into_iter().map(|block| block.text).collect(),
            events: Vec::new(),
        })
    }

    pub fn gm_notes(&self, _number: i64) -> Vec<String> {
        Vec::new()
    }

    pub fn loose_ends(&self) -> Vec<LooseEnd> {
        Vec::new()
    }

    pub fn coming_prep(&self) -> Vec<Arc<Record>> {
        Vec::new()
    }

    pub fn latest_events(&self, _count: usize) -> Vec<TimelineEvent> {
        Vec::new()
    }

    pub fn last_place(&self) -> Option<(i64, String)> {
        None
    }

    pub fn order_doubts(&self) -> Vec<Problem> {
        Vec::new()
    }

    /// Finds a session's public note: by the number in its name, else by its `session` property, else
    /// by its position among the session notes in order of `date` and name.
    pub fn note(&self, number: i64) -> Option<Arc<Record>> {
        let view = self.without_secrets();
        numbered_note(&view, number).or_else(|| unnumbered_note(&view, number))
    }

    /// Returns the current session's note if that session has ended and no other has started.
    pub fn ended(&self) -> Option<Arc<Record>> {
        self.note(self.now().session).filter(|note| note.int(Property::EndDay).is_some())
    }

    /// True between two sessions. Every audience may know this, even one that cannot read session notes.
    pub fn is_downtime(&self) -> bool {
        self.campaign.narrator().sessions().ended().is_some()
    }

    /// Returns the latest downtime, unless no day passed in it and nothing was noted.
    pub fn downtime(&self) -> Option<Downtime> {
        let now = self.now();
        let (last_session, last_day) = match self.ended() {
            Some(ended) => (ended, now.day),
            None => {
                let previous = self.note(now.session - 1)?;
                let start_day = self.note(now.session).and_then(|note| note.int(Property::StartDay));
                (previous, start_day.unwrap_or(now.day))
            }
        };
        let end_day = last_session.int(Property::EndDay);
        let days = end_day.map_or(0, |end_day| last_day.saturating_sub(end_day).max(0));
        let lines = chronicle::read(&last_session.body, last_session.outline(), DOWNTIME);
        if days == 0 && lines.is_empty() {
            return None;
        }
        let texts = lines.iter().map(|line| prose::to_plain_line(&line.text));
        Some(Downtime { days, events: texts.filter(|text| !downtime::is_time_passed_line(text)).collect() })
    }
}

/// Finds the note that has `number` in its name, and no `session` property that disagrees.
fn numbered_note(view: &View<'_>, number: i64) -> Option<Arc<Record>> {
    view.records_of(&[Kind::Session], |row| row.number.map(i64::from) == Some(number))
        .into_iter()
        .filter(|note| note.int(Property::Session).is_none_or(|declared| declared == number))
        .min_by_key(|note| (note.int(Property::Session).is_none(), note.path.len()))
}

/// Finds session `number` among the notes that have no number in their name.
fn unnumbered_note(view: &View<'_>, number: i64) -> Option<Arc<Record>> {
    if view.rows_of(&[Kind::Session]).filter(|row| row.number.is_none()).count() > MAX_UNNUMBERED_NOTES {
        return None;
    }
    let mut notes = view.records_of(&[Kind::Session], |row| row.number.is_none());
    if let Some(note) = notes.iter().find(|note| note.int(Property::Session) == Some(number)) {
        return Some(note.clone());
    }
    // A note's position says which session it is only if no session note has a number anywhere.
    notes.retain(|note| note.int(Property::Session).is_none());
    if notes.len() != view.rows_of(&[Kind::Session]).count() {
        return None;
    }
    notes.sort_by_key(|note| note.text(Property::Date));
    notes.get(usize::try_from(number - 1).ok()?).cloned()
}
