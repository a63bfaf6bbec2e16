//! Story time: the day, the time of day and the session.

use std::fmt;

use super::Vocabulary;
use super::vocabulary::vocabulary;
use crate::error::{Code, Error, Result};
use crate::markdown::Fields;
use crate::markdown::fields::Lookup;

pub const MINUTES_A_DAY: i64 = 24 * 60;
pub const LONGEST_STEP: i64 = 36_500;
pub const LAST_DAY: i64 = 1_000_000_000;

vocabulary! {
    /// A part of the day. The day's number changes at midnight, in the middle of the night.
    Watch { Dawn "dawn", Morning "morning", Midday "midday", Afternoon "afternoon", Evening "evening", Night "night" }
}

impl Watch {
    pub fn from_word(word: &str) -> Option<Self> {
        let word = word.trim().to_lowercase();
        match word.rsplit(' ').next()? {
            "sunrise" | "daybreak" => Some(Self::Dawn),
            "noon" => Some(Self::Midday),
            "dusk" | "sunset" => Some(Self::Evening),
            "midnight" => Some(Self::Night),
            last => Self::parse(last),
        }
    }

    /// The minute of the day at which it begins.
    pub fn start(self) -> i64 {
        60 * [5, 8, 12, 14, 18, 22][self as usize]
    }

    pub fn at(minute: i64) -> Self {
        Self::ALL.iter().rev().copied().find(|watch| watch.start() <= minute).unwrap_or(Self::Night)
    }

    /// As a heading spells it.
    pub fn title(self) -> String {
        self.word()[..1].to_uppercase() + &self.word()[1..]
    }
}

/// A word such as `evening`, or an hour such as `14:30`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TimeOfDay {
    Watch(Watch),
    Minute(i64),
}

impl TimeOfDay {
    pub fn parse(text: &str) -> Option<Self> {
        let minute = || {
            let (hour, minute) = text.trim().split_once(':')?;
            let (hour, minute): (u8, u8) = (hour.parse().ok()?, minute.parse().ok()?);
            (hour < 24 && minute < 60).then(|| i64::from(hour) * 60 + i64::from(minute))
        };
        Watch::from_word(text).map(Self::Watch).or_else(|| minute().map(Self::Minute))
    }

    pub fn require(text: &str) -> Result<Self> {
        Self::parse(text).ok_or_else(|| {
            Error::new(Code::InvalidValue, format!("`{text}` is not a time of day"))
                .with_hint(format!("use an hour such as 14:30, or one of: {}", Watch::words().join(", ")))
        })
    }

    pub fn minute(self) -> i64 {
        match self {
            Self::Watch(watch) => watch.start(),
            Self::Minute(minute) => minute,
        }
    }

    pub fn watch(self) -> Watch {
        Watch::at(self.minute())
    }

    /// Whether this time is over at `minute` of the same day.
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

/// Where the story stands.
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
    /// Reads `temporal-index.json`. Where the word and the hour disagree, a person changed the word.
    pub fn read(fields: &Fields) -> Result<Self> {
        let number = |key: &str, default: i64| match fields.value(key) {
            None => Ok(default),
            Some(_) => fields.int(key).filter(|number| (0..=LAST_DAY).contains(number)).ok_or_else(|| {
                Error::new(Code::BrokenNote, format!("`{key}` is not a whole number from 0 to {LAST_DAY}"))
                    .with_hint(format!("write it like `\"{key}\": 5`"))
            }),
        };
        let time = |key: &str| fields.text(key).and_then(|text| TimeOfDay::parse(&text));
        let default = Self::default();
        Ok(Self {
            day: number("current_day", default.day)?,
            session: number("session", default.session)?,
            time: match (time("current_time"), time("hour")) {
                (Some(word), Some(hour)) if word.watch() == hour.watch() => hour,
                (word, hour) => word.or(hour).unwrap_or(default.time),
            },
        })
    }

    pub fn minutes(self) -> i64 {
        self.day * MINUTES_A_DAY + self.time.minute()
    }

    /// Such as `morning`, or `afternoon (14:30)`.
    pub fn time_words(self) -> String {
        match self.time {
            TimeOfDay::Watch(watch) => watch.to_string(),
            hour => format!("{} ({hour})", hour.watch()),
        }
    }
}
