//! A thread's priority, outcome and deadline, and the consequences that it triggers.

use serde::Serialize;

use super::time::TimeOfDay;
use super::vocabulary::vocabulary;
use super::{Clock, Now, Property};
use crate::markdown::fields::Lookup;
use crate::markdown::plain::count_with_noun;
use crate::markdown::{Fields, prose};

vocabulary! {
    /// How hard a thread presses.
    Priority { Urgent "urgent", High "high", Medium "medium", Low "low" }
}

vocabulary! {
    /// How a thread ended. The last three are for promises and debts.
    ThreadOutcome { Resolved "resolved", Failed "failed", Kept "kept", Broken "broken", Forgiven "forgiven" }
}

/// When a thread is due. Without a time, it is due by the end of the day.
#[derive(Debug, Clone, Copy)]
pub struct Deadline {
    pub day: i64,
    pub time: Option<TimeOfDay>,
}

impl Deadline {
    /// The deadline in a note's properties, if it has a `due_day`.
    pub fn read(fields: &Fields) -> Option<Self> {
        let time = fields.text(Property::DueTime).and_then(|text| TimeOfDay::parse(&text));
        Some(Self { day: fields.int(Property::DueDay)?, time })
    }

    pub fn is_missed(self, now: Now) -> bool {
        now.day > self.day
            || (now.day == self.day && self.time.is_some_and(|time| time.is_past(now.time.minute())))
    }

    /// The deadline as text, such as `day 9, evening (in 4 days)`.
    pub fn describe(self, now: Now) -> String {
        let time = self.time.map(|time| format!(", {time}")).unwrap_or_default();
        let distance = match self.day.saturating_sub(now.day) {
            0 => "today".to_owned(),
            1 => "tomorrow".to_owned(),
            days @ 2.. => format!("in {days} days"),
            days => format!("{} ago", count_with_noun(days.unsigned_abs(), "day")),
        };
        format!("day {}{time} ({distance})", self.day)
    }
}

/// A full clock or a missed deadline, whose consequence the GM has yet to play out.
#[derive(Debug, Clone, Serialize)]
pub struct Due {
    /// Such as `the clock is full`.
    pub cause: String,
    /// The thread's `if_filled` or `if_ignored`.
    pub consequence: Option<String>,
}

impl Due {
    /// What is due for a thread with this clock and these properties: none, one or both of the two.
    pub fn all(clock: Option<Clock>, fields: &Fields, now: Now) -> Vec<Self> {
        let mut due = Vec::new();
        if clock.is_some_and(Clock::is_full) {
            let consequence = fields.text(Property::IfFilled).or_else(|| fields.text(Property::IfIgnored));
            due.push(Self { cause: "the clock is full".to_owned(), consequence });
        }
        if let Some(deadline) = Deadline::read(fields)
            && deadline.is_missed(now)
        {
            let cause = format!("it was due {}", deadline.describe(now));
            due.push(Self { cause, consequence: fields.text(Property::IfIgnored) });
        }
        due
    }

    /// The cause and the consequence on one line.
    pub fn describe(&self) -> String {
        match &self.consequence {
            Some(consequence) => format!("{}: {}", self.cause, prose::to_plain_line(consequence)),
            None => self.cause.clone(),
        }
    }
}
