//! Turns a day's number into a date in the campaign's own calendar.

use serde_json::Value;

use super::Property;
use crate::markdown::Fields;
use crate::markdown::fields::Lookup;
use crate::markdown::words::name_key;

const MAX_MONTH_DAYS: i64 = 100_000;

#[derive(Debug)]
pub struct Calendar {
    months: Vec<Month>,
    weekdays: Vec<String>,
    era: Option<String>,
    day_one: StartDate,
}

#[derive(Debug)]
struct Month {
    name: String,
    days: i64,
}

/// The date of day 1. The day of the year and the weekday count from 0.
#[derive(Debug, Default)]
struct StartDate {
    day_of_year: i64,
    weekday: i64,
    year: Option<i64>,
}

impl Month {
    fn read(value: &Value) -> Option<Self> {
        Some(Self {
            name: value.text(Property::Name)?,
            days: value.int(Property::Days)?.clamp(1, MAX_MONTH_DAYS),
        })
    }
}

impl Calendar {
    /// Reads a calendar note's properties. `day_one` is text such as `3 Frost 412`, or a map with
    /// `day`, `month`, `year` and `weekday`.
    pub fn read(fields: &Fields) -> Self {
        let mut calendar = Self {
            months: fields.list(Property::Months).iter().filter_map(Month::read).collect(),
            weekdays: fields.comma_list(Property::Weekdays),
            era: fields.text(Property::Era),
            day_one: StartDate::default(),
        };
        let day_one = match fields.value(Property::DayOne) {
            Some(map) if map.is_object() => calendar.date_from_map(map),
            _ => fields.text(Property::DayOne).unwrap_or_default(),
        };
        calendar.day_one = calendar.parse_start_date(&day_one);
        calendar
    }

    /// Writes a date's parts as the text that a person would have typed. `month` may be a number.
    fn date_from_map(&self, map: &Value) -> String {
        let month_by_number =
            map.int(Property::Month).and_then(|number| self.months.get(usize::try_from(number - 1).ok()?));
        let month = month_by_number.map(|month| month.name.clone()).or(map.text(Property::Month));
        let day = map.text(Property::Day).unwrap_or_else(|| "1".to_owned());
        join_present([map.text(Property::Weekday), Some(day), month, map.text(Property::Year)])
    }

    /// Reads `Anvilday, 3rd Frost 412` or `412-02-03`. A missing day, month or weekday is the first.
    fn parse_start_date(&self, date: &str) -> StartDate {
        let padded_date = format!(" {} ", name_key(date));
        let mentions = |name: &str| padded_date.contains(&format!(" {} ", name_key(name)));
        let parse_number = |word: &str| word.trim_end_matches(char::is_alphabetic).parse::<i32>().ok();
        let numbers: Vec<i64> = padded_date.split(' ').filter_map(parse_number).map(i64::from).collect();
        // The longest name wins, so that "Late Frost" is not read as "Frost".
        let named_month = (0..self.months.len())
            .filter(|&index| mentions(&self.months[index].name))
            .max_by_key(|&index| self.months[index].name.len());
        let (year, month_index, day) = match (named_month, numbers.as_slice()) {
            (None, &[year, month, day]) => (Some(year), (month - 1).max(0) as usize, day),
            _ => (numbers.get(1).copied(), named_month.unwrap_or(0), numbers.first().copied().unwrap_or(1)),
        };
        let days_before_month: i64 = self.months.iter().take(month_index).map(|month| month.days).sum();
        StartDate {
            day_of_year: days_before_month + day - 1,
            weekday: self.weekdays.iter().position(|name| mentions(name)).unwrap_or(0) as i64,
            year,
        }
    }

    /// The date of a day, such as `Anvilday, 3 Frostfall 412 AF`. Returns `None` if the calendar has
    /// neither months nor weekdays.
    pub fn name(&self, day: i64) -> Option<String> {
        match (self.weekday(day), self.date(day)) {
            (Some(weekday), Some(date)) => Some(format!("{weekday}, {date}")),
            (weekday, date) => weekday.cloned().or(date),
        }
    }

    fn weekday(&self, day: i64) -> Option<&String> {
        let index = (self.day_one.weekday + day - 1).checked_rem_euclid(self.weekdays.len() as i64)?;
        self.weekdays.get(index as usize)
    }

    fn date(&self, day: i64) -> Option<String> {
        let year_length: i64 = self.months.iter().map(|month| month.days).sum();
        let days_since_first_new_year = self.day_one.day_of_year + day - 1;
        let mut remaining_days = days_since_first_new_year.checked_rem_euclid(year_length)?;
        let years_passed = days_since_first_new_year.div_euclid(year_length);
        let year = self.day_one.year.map(|first_year| (first_year + years_passed).to_string());
        for month in &self.months {
            if remaining_days < month.days {
                let day_and_month = format!("{} {}", remaining_days + 1, month.name);
                return Some(join_present([Some(day_and_month), year, self.era.clone()]));
            }
            remaining_days -= month.days;
        }
        None
    }
}

/// Joins the parts that are present with spaces.
fn join_present(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
