//! Session notes, and the downtime between sessions.

use std::sync::Arc;

use super::Sessions;
use crate::engine::record::Record;
use crate::markdown::fields::Lookup;
use crate::markdown::prose;
use crate::model::{Kind, chronicle};
use crate::search::Row;

pub const DOWNTIME: &str = "Downtime";

/// What happened since the last session ended.
#[derive(Debug)]
pub struct Downtime {
    pub days: i64,
    pub lines: Vec<String>,
}

impl Sessions<'_> {
    /// A session's public note: by its `session` property, else the number in its name, else its
    /// place among the notes in order of `date` and name.
    pub fn note(&self, number: i64) -> Option<Arc<Record>> {
        let view = self.without_secrets();
        let is_session = |row: &Row| row.kind == Kind::Session;
        let agrees = |note: &Arc<Record>| note.int("session").is_none_or(|own| own == number);
        let by_name = view
            .records(|row| is_session(row) && row.number.map(i64::from) == Some(number))
            .into_iter()
            .filter(agrees);
        if let Some(note) = by_name.min_by_key(|note| (note.int("session").is_none(), note.path.len())) {
            return Some(note);
        }
        // Reading every note of a vast folder of logs would cost more than the rest of the request.
        let unnumbered = |row: &Row| is_session(row) && row.number.is_none();
        let mut notes = if view.rows().filter(|row| unnumbered(row)).count() <= 300 {
            view.records(unnumbered)
        } else {
            Vec::new()
        };
        if let Some(note) = notes.iter().find(|note| note.int("session") == Some(number)) {
            return Some(note.clone());
        }
        notes.retain(|note| note.int("session").is_none());
        notes.sort_by_key(|note| note.text("date"));
        let all_unnumbered = view.rows().filter(|row| is_session(row)).count() == notes.len();
        notes.get(usize::try_from(number - 1).ok()?).filter(|_| all_unnumbered).cloned()
    }

    /// The note of the session that has ended, while no other has started.
    pub fn ended(&self) -> Option<Arc<Record>> {
        self.note(self.now().session).filter(|note| note.int("end_day").is_some())
    }

    pub fn downtime(&self) -> Option<Downtime> {
        let now = self.now();
        let (ended, until) = match self.ended() {
            Some(ended) => (ended, None),
            None => {
                (self.note(now.session - 1)?, self.note(now.session).and_then(|note| note.int("start_day")))
            }
        };
        let days = ended.int("end_day").map_or(0, |end| until.unwrap_or(now.day).saturating_sub(end).max(0));
        let lines: Vec<String> = chronicle::read(&ended.body, ended.outline(), DOWNTIME)
            .iter()
            .map(|line| prose::flat(&line.text))
            .collect();
        (days > 0 || !lines.is_empty()).then_some(Downtime { days, lines })
    }
}
