//! Reads the real date of a session, however it is spelt.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::name::Tokens;
use super::words::{MONTHS, NUMBER_MARKS};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Date {
    year: u16,
    month: u8,
    day: u8,
}

impl Date {
    fn new(year: u32, month: u32, day: u32) -> Option<Self> {
        let is_valid = year <= 9999 && (1..=12).contains(&month) && (1..=31).contains(&day);
        is_valid.then_some(Self { year: year as u16, month: month as u8, day: day as u8 })
    }

    /// A count of days that is good enough to compare two gaps.
    pub fn rough_days(self) -> i64 {
        i64::from(self.year) * 372 + i64::from(self.month) * 31 + i64::from(self.day)
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04}-{:02}-{:02}", self.year, self.month, self.day)
    }
}

/// A date as a note has it. `01/02/2024` has two readings, `25/02/2024` has one, and for `2024-02-25`
/// both are the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct WrittenDate {
    pub day_first: Option<Date>,
    pub month_first: Option<Date>,
}

impl WrittenDate {
    fn plain(year: u32, month: u32, day: u32) -> Option<Self> {
        let date = Some(Date::new(year, month, day)?);
        Some(Self { day_first: date, month_first: date })
    }

    pub fn parse(text: &str) -> Option<Self> {
        Self::find(&Tokens::of(text)).map(|(date, _)| date)
    }

    /// The first date among the tokens, and which of them spell it.
    pub(super) fn find(tokens: &Tokens<'_>) -> Option<(Self, Range<usize>)> {
        let at = |start: usize| {
            let (date, length) = in_digits(tokens, start).or_else(|| with_month_name(tokens, start))?;
            Some((date, start..start + length))
        };
        (0..tokens.words.len()).find_map(at)
    }

    pub fn is_ambiguous(self) -> bool {
        self.day_first.is_some() && self.month_first.is_some() && self.day_first != self.month_first
    }

    pub fn read(self, is_day_first: bool) -> Option<Date> {
        if is_day_first { self.day_first.or(self.month_first) } else { self.month_first.or(self.day_first) }
    }
}

/// Reads `20240105`, `2024年1月5日`, `2024-01-05`, `5.1.2024` or `1/5/24`, and says how many tokens it has.
fn in_digits(tokens: &Tokens<'_>, start: usize) -> Option<(WrittenDate, usize)> {
    let first = tokens.digits(start)?;
    let width = |index: usize| tokens.words[start + index].len();
    if width(0) == 8 {
        return Some((WrittenDate::plain(first / 10_000, first / 100 % 100, first % 100)?, 1));
    }
    if tokens.words.get(start + 1).is_some_and(|word| word == "年" || word == "년") {
        let date = WrittenDate::plain(first, tokens.digits(start + 2)?, tokens.digits(start + 4)?)?;
        return Some((date, 5));
    }
    let (second, third) = (tokens.digits(start + 1)?, tokens.digits(start + 2)?);
    let separator = tokens.gap_before(start + 1);
    if separator != tokens.gap_before(start + 2) || width(1) > 2 {
        return None;
    }
    if width(0) == 4 && width(2) <= 2 {
        return Some((WrittenDate::plain(first, second, third)?, 3));
    }
    // In `session-04-01-02-2024` the date starts one number later.
    let starts_later =
        tokens.words.get(start + 3).is_some_and(|word| word.len() == 4) && tokens.digits(start + 3).is_some();
    let year = match width(2) {
        4 => third,
        2 if ["/", ".", "-"].contains(&separator) && !starts_later => 2000 + third,
        _ => return None,
    };
    let day_first = Date::new(year, second, first);
    // Those who write dots put the day first.
    let is_dotted = separator.starts_with('.') && day_first.is_some();
    let month_first = if is_dotted { day_first } else { Date::new(year, first, second) };
    day_first.or(month_first).map(|_| (WrittenDate { day_first, month_first }, 3))
}

/// Reads `5 January 2024`, `Jan 5th, 2024` or `5 de enero de 2024`.
fn with_month_name(tokens: &Tokens<'_>, start: usize) -> Option<(WrittenDate, usize)> {
    let words = &tokens.words;
    let is_filler = |&index: &usize| {
        index > start
            && (["de", "of", "er"].contains(&&*words[index]) || NUMBER_MARKS.has(&words[index..=index]))
    };
    let mut parts = (start..words.len()).filter(|index| !is_filler(index));
    let (first, second, last) = (parts.next()?, parts.next()?, parts.next()?);
    if words[last].len() != 4 {
        return None;
    }
    let year = tokens.digits(last)?;
    let (day, month) = if tokens.digits(first).is_some() { (first, second) } else { (second, first) };
    let is_month = |names: &&str| names.split(' ').any(|name| words[month].starts_with(name));
    let month = MONTHS.iter().position(is_month)? as u32 + 1;
    Some((WrittenDate::plain(year, month, tokens.digits(day)?)?, last + 1 - start))
}
