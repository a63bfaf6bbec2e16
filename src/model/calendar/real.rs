//! The Gregorian and Julian calendars.

use super::leap::LeapRule;
use super::{Calendar, LeapDay, Month};
use crate::markdown::words::name_key;

const MONTHS: [(&str, i64); 12] = [
    ("January", 31),
    ("February", 28),
    ("March", 31),
    ("April", 30),
    ("May", 31),
    ("June", 30),
    ("July", 31),
    ("August", 31),
    ("September", 30),
    ("October", 31),
    ("November", 30),
    ("December", 31),
];
const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RealCalendar {
    Gregorian,
    Julian,
}

/// True if `written` is `name`, or its first three letters or more.
pub fn is_short_for(written: &str, name: &str) -> bool {
    let written = name_key(written);
    written.chars().count() >= 3 && name_key(name).starts_with(&written)
}

/// The length in a common year of the real month with this name.
pub fn days_in(name: &str) -> Option<i64> {
    MONTHS.iter().find(|(real, _)| real.eq_ignore_ascii_case(name)).map(|(_, days)| *days)
}

impl RealCalendar {
    pub fn named(name: &str) -> Option<Self> {
        match name_key(name).trim_end_matches(" calendar") {
            "gregorian" | "real" | "real world" | "earth" => Some(Self::Gregorian),
            "julian" => Some(Self::Julian),
            _ => None,
        }
    }

    pub fn leap_rule(self) -> LeapRule {
        LeapRule::parse(if self == Self::Gregorian { "400,!100,4" } else { "4" }, 0).unwrap_or_default()
    }

    pub fn leap_day(self) -> LeapDay {
        LeapDay { month: 1, days: 1, years: self.leap_rule(), ..LeapDay::default() }
    }

    /// The weekday of 1 January in year 1, as an index into `weekdays`.
    pub fn first_weekday(self, weekdays: &[String]) -> Option<i64> {
        let name = if self == Self::Gregorian { "Monday" } else { "Saturday" };
        let index = weekdays.iter().position(|weekday| is_short_for(weekday, name))?;
        (weekdays.len() == WEEKDAYS.len()).then_some(index as i64)
    }

    pub fn calendar(self) -> Calendar {
        let weekdays = WEEKDAYS.map(String::from).to_vec();
        Calendar {
            months: MONTHS
                .map(|(name, days)| Month { name: name.to_owned(), days, ..Month::default() })
                .into(),
            leap_days: vec![self.leap_day()],
            new_year_weekday: self.first_weekday(&weekdays).map(|weekday| (1, weekday)),
            weekdays,
            skips_year_zero: true,
            ..Calendar::default()
        }
    }
}

impl Calendar {
    /// True for the twelve English months, with February at 28 days.
    pub(super) fn has_real_months(&self) -> bool {
        let is_real = |(month, (name, days)): (&Month, (&str, i64))| {
            month.days == days && is_short_for(&month.name, name)
        };
        self.months.len() == MONTHS.len() && self.months.iter().zip(MONTHS).all(is_real)
    }
}
