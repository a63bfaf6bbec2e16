//! Threads: their priority, their deadline, and when they fall due.

use super::time::TimeOfDay;
use super::vocabulary::vocabulary;
use super::{Clock, Now};
use crate::markdown::Fields;
use crate::markdown::fields::Lookup;
use crate::markdown::plain::counted;

vocabulary! {
    /// How hard a thread presses.
    Priority { Urgent "urgent", High "high", Medium "medium", Low "low" }
}

vocabulary! {
    /// How a thread ended. The last three are for promises and debts.
    Outcome { Resolved "resolved", Failed "failed", Kept "kept", Broken "broken", Forgiven "forgiven" }
}

#[derive(Debug, Clone, Copy)]
pub struct Deadline {
    pub day: i64,
    pub time: Option<TimeOfDay>,
}

impl Deadline {
    pub fn read(fields: &Fields) -> Option<Self> {
        let time = fields.text("due_time").and_then(|text| TimeOfDay::parse(&text));
        Some(Self { day: fields.int("due_day")?, time })
    }

    pub fn is_missed(self, now: Now) -> bool {
        now.day > self.day
            || (now.day == self.day && self.time.is_some_and(|time| time.is_past(now.time.minute())))
    }

    /// Such as `day 9, evening (in 4 days)`.
    pub fn words(self, now: Now) -> String {
        let time = self.time.map(|time| format!(", {time}")).unwrap_or_default();
        let distance = match self.day.saturating_sub(now.day) {
            0 => "today".to_owned(),
            1 => "tomorrow".to_owned(),
            days @ 2.. => format!("in {days} days"),
            days => format!("{} ago", counted(days.unsigned_abs(), "day")),
        };
        format!("day {}{time} ({distance})", self.day)
    }
}

/// A consequence that waits for an answer.
#[derive(Debug, Clone, serde::Serialize)]
pub struct Due {
    pub cause: String,
    pub consequence: Option<String>,
}

impl Due {
    pub fn all(clock: Option<Clock>, fields: &Fields, now: Now) -> Vec<Self> {
        let full = clock.filter(|clock| clock.is_full()).map(|_| Self {
            cause: "the clock is full".to_owned(),
            consequence: fields.text("if_filled").or_else(|| fields.text("if_ignored")),
        });
        let missed = Deadline::read(fields).filter(|deadline| deadline.is_missed(now)).map(|deadline| Self {
            cause: format!("it was due {}", deadline.words(now)),
            consequence: fields.text("if_ignored"),
        });
        full.into_iter().chain(missed).collect()
    }

    pub fn words(&self) -> String {
        match &self.consequence {
            Some(consequence) => format!("{}: {}", self.cause, crate::markdown::prose::flat(consequence)),
            None => self.cause.clone(),
        }
    }
}
