//! Reads `day_one`, the date on which the story begins.

use serde_json::Value;

use super::real::is_short_for;
use super::{Calendar, Date, Mistake, StartDate};
use crate::markdown::fields::{self, Key, Lookup};
use crate::markdown::words::name_key;
use crate::model::Property;

const KEY: &str = Property::DayOne.as_str();
const ERAS_BEFORE: [&str; 2] = ["BC", "BCE"];
/// A lone number after a month's name is a year if it is larger than both this and the month's length.
const LARGEST_LIKELY_DAY: i64 = 99;

/// A date's parts, as they are written. A missing day or month is the first.
#[derive(Default)]
struct WrittenDate {
    day: Option<i64>,
    /// The name of a month, or of a leap day.
    month: Option<String>,
    year: Option<i64>,
    weekday: Option<String>,
}

/// The words and numbers of a date. A minus sign stays with its number unless it joins two parts.
fn tokens(text: &str) -> Vec<String> {
    let text = text.replace(['−', '–'], "-").replace("B.C.", "BC").replace("BCE.", "BCE");
    let mut tokens = Vec::new();
    for part in text.split([' ', ',']) {
        let first = tokens.len();
        tokens.extend(name_key(part).split(' ').filter(|token| !token.is_empty()).map(String::from));
        if part.starts_with('-')
            && let Some(token) = tokens.get_mut(first)
        {
            token.insert(0, '-');
        }
    }
    tokens
}

/// Reads `3`, `-44` or `3rd`.
fn number(token: &str) -> Option<i64> {
    token.trim_end_matches(char::is_alphabetic).parse::<i32>().ok().map(i64::from)
}

/// Finds one of `names` in `tokens`, takes it out, and returns it with its position. The longest name wins, so
/// that "Late Frost" is not read as "Frost". `Feb` will do for February if it fits no other name.
fn take_name<'a>(tokens: &mut Vec<String>, names: &[&'a str]) -> Option<(&'a str, usize)> {
    let whole = names.iter().filter_map(|name| {
        let words = self::tokens(name);
        Some((*name, tokens.windows(words.len().max(1)).position(|window| window == words)?, words.len()))
    });
    let shortened = || {
        tokens.iter().enumerate().find_map(|(at, token)| {
            let mut fitting = names.iter().filter(|name| is_short_for(token, name));
            Some((*fitting.next()?, at, 1)).filter(|_| fitting.next().is_none())
        })
    };
    let (name, at, length) = whole.max_by_key(|(name, ..)| name.len()).or_else(shortened)?;
    tokens.drain(at..at + length);
    Some((name, at))
}

impl Calendar {
    /// Works out day 1 from the note's `day_one`, or else from the current date in a plugin's file.
    pub(super) fn read_start(&mut self, day_one: Option<&Value>) -> Result<StartDate, Mistake> {
        let written = match day_one {
            Some(map) if map.is_object() => self.parts_of_map(map)?,
            Some(text) => self.parts_of_text(&fields::display(text))?,
            None => WrittenDate::default(),
        };
        let (date, has_year) = match self.current_date {
            Some(date) if day_one.is_none() => (date, true),
            _ => (self.date_of(&written)?, written.year.is_some()),
        };
        let into_year = self.place_of(date).map_or(0, |place| place.weekdays_into_year);
        let known = self.new_year_weekday.filter(|_| has_year);
        let known = known.map(|(year, weekday)| weekday + self.length_between(year, date.year).weekdays);
        let given = written.weekday.as_ref().map(|name| self.weekday_index(name)).transpose()?;
        let new_year_weekday = given.map(|weekday| weekday - into_year).or(known).unwrap_or(-into_year);
        if let Some(known) = known
            && !self.week_restarts
            && let Some(expected) = super::nth_weekday(&self.weekdays, known + into_year)
            && let Some(given) = super::nth_weekday(&self.weekdays, new_year_weekday + into_year)
            && given != expected
        {
            let message = format!("`{KEY}` is a {expected} in this calendar, and no {given}");
            self.mistakes.push(Mistake::minor(KEY, message, "correct the date, or leave the weekday out"));
        }
        Ok(StartDate { date, has_year, new_year_weekday })
    }

    fn weekday_index(&self, name: &str) -> Result<i64, Mistake> {
        let index = self.weekdays.iter().position(|known| name_key(known) == name_key(name));
        let index = index.or_else(|| self.weekdays.iter().position(|known| is_short_for(name, known)));
        let by_number = || {
            number(name)
                .map(|number| number - 1)
                .filter(|index| (0..self.weekdays.len() as i64).contains(index))
        };
        let unknown = || {
            Mistake::fatal(
                KEY,
                format!("no weekday is named `{name}`"),
                format!("use one of: {}", self.weekdays.join(", ")),
            )
        };
        index
            .map(|index| index as i64)
            .or_else(by_number)
            .or(self.weekdays.is_empty().then_some(0))
            .ok_or_else(unknown)
    }

    fn month_names(&self) -> Vec<&str> {
        let of_leap_days = self.leap_days.iter().filter_map(|leap| leap.name.as_deref());
        self.months.iter().map(|month| month.name.as_str()).chain(of_leap_days).collect()
    }

    fn unknown_month(&self, written: &str) -> Mistake {
        Mistake::fatal(
            KEY,
            format!("no month is named `{written}`"),
            format!("use one of: {}", self.month_names().join(", ")),
        )
    }

    fn month_by_number(&self, number: i64) -> Result<String, Mistake> {
        let month = usize::try_from(number - 1).ok().and_then(|index| self.months.get(index));
        let hint = || format!("use 1 to {}, or the month's name", self.months.len());
        Ok(month
            .ok_or_else(|| Mistake::fatal(KEY, format!("there is no month {number}"), hint()))?
            .name
            .clone())
    }

    /// Takes an era out of `tokens`. Returns -1 if it counts its years backwards, and otherwise 1.
    fn take_era(&mut self, tokens: &mut Vec<String>) -> i64 {
        let eras: Vec<&str> =
            self.era.as_deref().into_iter().chain(self.era_before.as_deref()).chain(ERAS_BEFORE).collect();
        let Some(era) = take_name(tokens, &eras).map(|(era, _)| era.to_owned()) else { return 1 };
        if self.era.as_ref() == Some(&era) {
            return 1;
        }
        self.skips_year_zero |= ERAS_BEFORE.contains(&era.as_str());
        self.era_before.get_or_insert(era);
        -1
    }

    fn parts_of_map(&mut self, map: &Value) -> Result<WrittenDate, Mistake> {
        let mut number_at = |property: Property| {
            let Some(text) = map.text(property) else { return Ok(None) };
            let mut tokens = tokens(&text);
            let sign = self.take_era(&mut tokens);
            match tokens.iter().filter_map(|token| number(token)).collect::<Vec<_>>()[..] {
                [number] => Ok(Some(sign * number)),
                _ => Err(Mistake::fatal(
                    KEY,
                    format!("`{}` cannot be `{text}`", property.key()),
                    "use a whole number",
                )),
            }
        };
        let (day, year) = (number_at(Property::Day)?, number_at(Property::Year)?);
        let month = map.text(Property::Month).filter(|_| !self.months.is_empty()).map(|text| {
            match (take_name(&mut tokens(&text), &self.month_names()), map.int(Property::Month)) {
                (Some((name, _)), _) => Ok(name.to_owned()),
                (None, Some(number)) => self.month_by_number(number),
                (None, None) => Err(self.unknown_month(&text)),
            }
        });
        Ok(WrittenDate { day, month: month.transpose()?, year, weekday: map.text(Property::Weekday) })
    }

    /// Reads `Anvilday, 3rd Frost 412`, `March 15, 44 BC`, `412-02-03` or `3.2.412`.
    fn parts_of_text(&mut self, text: &str) -> Result<WrittenDate, Mistake> {
        let mut tokens = tokens(text);
        let sign = self.take_era(&mut tokens);
        let weekdays: Vec<&str> = self.weekdays.iter().map(String::as_str).collect();
        // The month goes first, since `Sun` may be a month as well as short for `Sunday`.
        let month = take_name(&mut tokens, &self.month_names());
        let has_number_first =
            month.is_some_and(|(_, at)| tokens[..at].iter().any(|token| number(token).is_some()));
        let weekday = take_name(&mut tokens, &weekdays).map(|(name, _)| name.to_owned());
        let numbers: Vec<i64> = tokens.iter().filter_map(|token| number(token)).collect();
        let stray_word = tokens
            .iter()
            .find(|token| number(token).is_none() && !["of", "the", "day", "year"].contains(&token.as_str()));
        let month = month.map(|(name, _)| name.to_owned());
        let (day, month, year) = match (month, &numbers[..]) {
            _ if self.months.is_empty() => (None, None, None),
            (None, &[day, month, year, ..]) if text.contains('.') && year > day => {
                (Some(day), Some(self.month_by_number(month)?), Some(year))
            }
            (None, &[year, month, day, ..]) => (Some(day), Some(self.month_by_number(month)?), Some(year)),
            (None, _) if stray_word.is_some() => {
                return Err(self.unknown_month(stray_word.map_or(text, |word| word)));
            }
            (Some(name), &[year]) if !has_number_first && self.cannot_be_day_of(&name, year) => {
                (None, Some(name), Some(year))
            }
            (month, numbers) => (numbers.first().copied(), month, numbers.get(1).copied()),
        };
        Ok(WrittenDate { day, month, year: year.map(|year| sign * year), weekday })
    }

    /// True for the `1492` of `Midwinter 1492`.
    fn cannot_be_day_of(&self, name: &str, number: i64) -> bool {
        let days = self.months.iter().find(|month| month.name == name).map_or(1, |month| month.days);
        number < 1 || days == 1 || number > days.max(LARGEST_LIKELY_DAY)
    }

    fn date_of(&self, written: &WrittenDate) -> Result<Date, Mistake> {
        if written.year == Some(0) && self.skips_year_zero {
            return Err(Mistake::fatal(
                KEY,
                "this calendar has no year 0".to_owned(),
                "use -1 or 1, or set `year_zero: true`",
            ));
        }
        let (year, day) = (self.gapless_year(written.year.unwrap_or(1)), written.day.unwrap_or(1));
        let Some(name) = &written.month else { return Ok(Date { year, day_of_year: day - 1 }) };
        let date_in = |year: i64| match self.months.iter().position(|month| month.name == *name) {
            Some(month) => self.date_in_month(year, month, day),
            None => self.find_date(year, day, |run| run.name == Some(name)),
        };
        // A leap day without a year is in the first year that has it.
        let last_year = if written.year.is_some() { year } else { self.cycle().unwrap_or(year) };
        let date = (year..=last_year).find_map(date_in);
        date.ok_or_else(|| {
            let in_year = written.year.map(|year| format!(" in {year}")).unwrap_or_default();
            Mistake::fatal(
                KEY,
                format!("there is no {day} {name}{in_year}"),
                "correct the date, the month's `days`, or `leap_days`",
            )
        })
    }
}
