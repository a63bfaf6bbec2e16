//! Story time: the day, the time of day and the session.

use std::fmt;

use super::vocabulary::vocabulary;
use super::wording::LineDate;
use super::{Property, Vocabulary};
use crate::error::{Code, Error, Result};
use crate::markdown::Fields;
use crate::markdown::fields::Lookup;
use crate::markdown::words::words;

/// The time file's key for the day.
pub const CURRENT_DAY: &str = "current_day";
pub const MINUTES_A_DAY: i64 = 24 * 60;
/// The most days that one command may advance time by.
pub const MAX_DAYS_PER_STEP: i64 = 36_500;
/// The greatest day number. It keeps sums of days and minutes far from overflowing.
pub const LAST_DAY: i64 = 1_000_000_000;

vocabulary! {
    /// A part of the day. The day's number changes at midnight, in the middle of the night.
    Watch { Dawn "dawn", Morning "morning", Midday "midday", Afternoon "afternoon", Evening "evening", Night "night" }
}

impl Watch {
    /// Reads the last word of a phrase such as `late evening`, and accepts synonyms such as `dusk`.
    pub(crate) fn from_word(word: &str) -> Option<Self> {
        let word = word.trim().to_lowercase();
        match word.rsplit(' ').next()? {
            "light" if word.ends_with("first light") => Some(Self::Dawn),
            "sunrise" | "daybreak" | "sunup" => Some(Self::Dawn),
            "noon" => Some(Self::Midday),
            "dusk" | "sunset" | "sundown" | "twilight" | "nightfall" => Some(Self::Evening),
            "midnight" | "tonight" => Some(Self::Night),
            last => Self::parse(last),
        }
    }

    /// The minute of the day at which it begins.
    pub(crate) fn start(self) -> i64 {
        60 * [5, 8, 12, 14, 18, 22][self as usize]
    }

    /// The part of the day that contains this minute.
    pub(crate) fn at(minute: i64) -> Self {
        Self::ALL.iter().rev().copied().find(|watch| watch.start() <= minute).unwrap_or(Self::Night)
    }

    /// The word with a capital, for a heading: `Morning`.
    pub(crate) fn title(self) -> String {
        self.word()[..1].to_uppercase() + &self.word()[1..]
    }
}

/// True for a time such as `tomorrow morning` or `the next evening`.
pub fn says_tomorrow(text: &str) -> bool {
    let words = words(text);
    words.iter().any(|word| word == "tomorrow")
        || (words.iter().any(|word| word == "next") && words.len() > 1)
}

/// Reads an hour such as `3pm` or `7:30 a.m.` as the minute of the day.
fn twelve_hour_minute(text: &str) -> Option<i64> {
    let text = text.to_lowercase().replace([' ', '.'], "");
    let (digits, first_hour) =
        text.strip_suffix("am").map(|digits| (digits, 0)).or_else(|| Some((text.strip_suffix("pm")?, 12)))?;
    let (hour, minute) = digits.split_once(':').unwrap_or((digits, "0"));
    let (hour, minute): (u8, u8) = (hour.parse().ok()?, minute.parse().ok()?);
    ((1..=12).contains(&hour) && minute < 60)
        .then(|| i64::from(hour % 12 + first_hour) * 60 + i64::from(minute))
}

/// A word such as `evening`, or an hour such as `14:30`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TimeOfDay {
    Watch(Watch),
    Minute(i64),
}

impl TimeOfDay {
    pub fn parse(text: &str) -> Option<Self> {
        if let Some(watch) = Watch::from_word(text) {
            return Some(Self::Watch(watch));
        }
        if let Some(minute) = twelve_hour_minute(text) {
            return Some(Self::Minute(minute));
        }
        let (hour, minute) = text.trim().split_once(':')?;
        let (hour, minute): (u8, u8) = (hour.parse().ok()?, minute.parse().ok()?);
        (hour < 24 && minute < 60).then(|| Self::Minute(i64::from(hour) * 60 + i64::from(minute)))
    }

    /// Like [`Self::parse`], but unreadable text is an error.
    pub fn require(text: &str) -> Result<Self> {
        Self::parse(text).ok_or_else(|| {
            Error::new(Code::InvalidValue, format!("`{text}` is not a time of day"))
                .with_hint(format!("use an hour such as 14:30, or one of: {}", Watch::words().join(", ")))
        })
    }

    /// The minute of the day. For a word, it is the minute at which that part of the day begins.
    pub fn minute(self) -> i64 {
        match self {
            Self::Watch(watch) => watch.start(),
            Self::Minute(minute) => minute,
        }
    }

    pub fn watch(self) -> Watch {
        Watch::at(self.minute())
    }

    /// True if this time has passed by `minute` of the same day. `evening` lasts until night begins.
    pub fn is_past(self, minute: i64) -> bool {
        minute > self.minute() && self != Self::Watch(Watch::at(minute))
    }
}

impl fmt::Display for TimeOfDay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Watch(watch) => watch.fmt(f),
            Self::Minute(minute) => write!(f, "{:02}:{:02}", minute / 60, minute % 60),
        }
    }
}

/// The current day, time and session of the story.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Now {
    pub day: i64,
    pub time: TimeOfDay,
    pub session: i64,
}

impl Default for Now {
    fn default() -> Self {
        Self { day: 1, time: TimeOfDay::Watch(Watch::Morning), session: 1 }
    }
}

impl Now {
    /// Reads the keys of `temporal-index.json`.
    pub fn read(fields: &Fields) -> Result<Self> {
        let default = Self::default();
        let read_time = |key: &str| fields.text(key).and_then(|text| TimeOfDay::parse(&text));
        // Commands keep the word and the hour in step. If they disagree, a person changed the word.
        let time = match (read_time("current_time"), read_time("hour")) {
            (Some(word), Some(hour)) if word.watch() == hour.watch() => hour,
            (word, hour) => word.or(hour).unwrap_or(default.time),
        };
        Ok(Self {
            day: read_number(fields, CURRENT_DAY, default.day)?,
            session: read_number(fields, Property::Session.as_str(), default.session)?,
            time,
        })
    }

    /// Minutes since the start of day 0, for comparing and subtracting times.
    pub fn minutes(self) -> i64 {
        self.day * MINUTES_A_DAY + self.time.minute()
    }

    /// The time of day as text, such as `morning` or `afternoon (14:30)`.
    pub fn describe_time(self) -> String {
        match self.time {
            TimeOfDay::Watch(watch) => watch.to_string(),
            hour => format!("{} ({hour})", hour.watch()),
        }
    }
}

/// What a heading of the timeline says, such as `Day 5 (Session 03 - 2025-12-25)`.
#[derive(Debug, Clone, Copy)]
pub struct TimelineHeading {
    pub day: Option<i64>,
    pub session: Option<i64>,
}

impl TimelineHeading {
    /// Gives `None` for a heading that names neither a day nor a session.
    pub fn read(title: &str) -> Option<Self> {
        if !title.contains(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let words = words(title);
        let number_after =
            |word: &str| words.get(words.iter().position(|other| other == word)? + 1)?.parse().ok();
        let dates = || title.split('(').filter_map(LineDate::read);
        let day = number_after("day").or_else(|| dates().find_map(LineDate::day));
        let session = number_after("session").or_else(|| dates().find_map(LineDate::session));
        day.or(session).map(|_| Self { day, session })
    }
}

/// Reads a day or session number, or returns `default` if the key is missing.
fn read_number(fields: &Fields, key: &str, default: i64) -> Result<i64> {
    if fields.value(key).is_none() {
        return Ok(default);
    }
    fields.int(key).filter(|number| (0..=LAST_DAY).contains(number)).ok_or_else(|| {
        Error::new(Code::BrokenNote, format!("`{key}` is not a whole number from 0 to {LAST_DAY}"))
            .with_hint(format!("write it like `\"{key}\": 5`"))
    })
}
