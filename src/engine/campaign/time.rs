//! The story's day, time and session, from the time file or else from the notes.

use super::Campaign;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::Lookup;
use crate::markdown::json;
use crate::model::session::sections::TRANSCRIPT;
use crate::model::time::CURRENT_DAY;
use crate::model::wording::Wording;
use crate::model::{NotePath, Now};
use crate::search::Row;
use crate::storage::paths::TEMPORAL_INDEX;

impl Campaign {
    /// Fails if the time file is broken. If a session note is later than the file's session, the note's
    /// session is used.
    pub fn now(&self) -> Result<Now> {
        let read = || {
            let Some(file) = self.file(TEMPORAL_INDEX)? else { return Ok(self.time_in_notes()) };
            let in_time_file = |error: Error| error.in_file(TEMPORAL_INDEX);
            let fields = json::read(file.note.text()).map_err(in_time_file)?;
            let mut now = Now::read(&fields).map_err(in_time_file)?;
            if fields.value(CURRENT_DAY).is_none() {
                if let Some(key) = fields.keys().find(|key| key.to_lowercase().contains("day")) {
                    let error =
                        Error::new(Code::BrokenNote, format!("it has `{key}`, but no `{CURRENT_DAY}`"));
                    return Err(in_time_file(
                        error.with_hint(format!("write the day like `\"{CURRENT_DAY}\": 5`")),
                    ));
                }
                now.day = self.time_in_notes().day;
            }
            Ok(Now { session: now.session.max(self.session_order().latest().unwrap_or(0)), ..now })
        };
        self.time.get_or_init(read).clone()
    }

    /// False if the campaign does not count story days: a whole session has been played, there is no
    /// calendar, and it is still day 1.
    pub fn keeps_story_days(&self) -> bool {
        let Ok(now) = self.now() else { return true };
        // A new game's first turn makes a note for its transcript, without `start-session`.
        let has_transcript = |row: &Row| {
            self.file_of(row).is_some_and(|file| {
                file.note.outline().headings.iter().any(|heading| heading.title == TRANSCRIPT)
            })
        };
        let is_written_by_hand =
            |row: &Row| row.session.as_ref().is_some_and(|label| !label.is_tracked) && !has_transcript(row);
        let has_played = || now.session > 1 || self.latest_session_row().is_some_and(is_written_by_hand);
        now.day != Now::default().day || !has_played() || self.special_note("calendar").is_some()
    }

    /// The headings and dates of the vault's language.
    pub fn wording(&self) -> &'static Wording {
        Wording::of(&self.settings().language, self.latest_session_row().map(Row::id))
    }

    fn latest_session_row(&self) -> Option<&Row> {
        self.row(&self.session_order().played.last()?.notes[0])
    }

    /// The morning of the latest day that the notes name, in the last session that was played.
    pub fn time_in_notes(&self) -> Now {
        let start = Now::default();
        Now {
            day: self.latest_day().map_or(start.day, |(day, _)| i64::from(*day).max(start.day)),
            session: self.session_order().latest().unwrap_or(start.session),
            ..start
        }
    }

    /// The note that the current day was taken from. `None` if the time file gives the day, or no note goes
    /// past day 1.
    pub fn source_of_guessed_day(&self) -> Option<&NotePath> {
        if let Some(file) = self.file(TEMPORAL_INDEX).ok()?
            && json::read(file.note.text()).ok()?.value(CURRENT_DAY).is_some()
        {
            return None;
        }
        self.latest_day().filter(|(day, _)| *day > 1).map(|(_, path)| path)
    }

    fn latest_day(&self) -> Option<&(u32, NotePath)> {
        let find = || {
            let days =
                self.rows().filter_map(|row| Some((row.latest_day?, row))).filter(|(_, row)| row.is_story());
            days.map(|(day, row)| (day, &row.path)).max().map(|(day, path)| (day, path.clone()))
        };
        self.latest_day.get_or_init(find).as_ref()
    }
}
