//! Session notes, and the downtime between sessions.

use std::sync::Arc;

use super::Sessions;
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::markdown::fields::Lookup;
use crate::markdown::prose;
use crate::model::downtime::DOWNTIME;
use crate::model::{Kind, Property, chronicle, downtime};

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

impl Sessions<'_> {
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
