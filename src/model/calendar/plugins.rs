//! Reads a calendar from Calendarium's `data.json`, or from an export of Fantasy Calendar.

use serde::Deserialize;
use serde_json::Value;

use super::leap::{Interval, LeapRule};
use super::note::{MAX_MONTH_DAYS, SOURCE, weekday_names};
use super::{Calendar, Date, LeapDay, Mistake, Month};
use crate::markdown::bom_len;
use crate::markdown::fields::{self, Lookup};
use crate::markdown::words::same_name;

/// The parts of either format that are read. Events, which can be many, are skipped.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Stored {
    calendars: Vec<Stored>,
    #[serde(rename = "defaultCalendar")]
    default_calendar: Value,
    id: Value,
    name: Value,
    /// These two are Calendarium's.
    r#static: Value,
    current: Value,
    /// These two are Fantasy Calendar's.
    static_data: Value,
    dynamic_data: Value,
}

impl Calendar {
    /// Reads the calendar with this name from a file's text, or else the file's default one. The error text
    /// says why it could not be read.
    pub fn from_json(text: &str, name: Option<&str>) -> Result<Self, String> {
        let text = text[bom_len(text)..].trim_start();
        let file = if text.starts_with('[') {
            serde_json::from_str(text).map(|calendars| Stored { calendars, ..Stored::default() })
        } else {
            serde_json::from_str(text)
        };
        let file = file.map_err(|cause| format!("its JSON is broken: {cause}"))?;
        let all = if file.calendars.is_empty() { std::slice::from_ref(&file) } else { &file.calendars };
        let name_of = |stored: &Stored| fields::display(&stored.name);
        let stored = match name {
            Some(name) => all.iter().find(|stored| same_name(&name_of(stored), name)).ok_or_else(|| {
                format!(
                    "it has no `{name}`, but only: {}",
                    all.iter().map(name_of).collect::<Vec<_>>().join(", ")
                )
            })?,
            None => all.iter().find(|stored| stored.id == file.default_calendar).unwrap_or(&all[0]),
        };
        let calendar = match (&stored.r#static, &stored.static_data) {
            (Value::Object(_), _) => calendarium(&stored.r#static, &stored.current),
            (_, Value::Object(_)) => fantasy_calendar(&stored.static_data, &stored.dynamic_data),
            _ => return Err("it holds no calendar of Calendarium or Fantasy Calendar".to_owned()),
        };
        calendar
            .filter(|calendar| !calendar.months.is_empty())
            .ok_or_else(|| "its months or leap days are incomplete".to_owned())
    }

    /// True if a plugin's file has a current date, which is day 1 unless the note sets `day_one`.
    pub fn has_current_date(&self) -> bool {
        self.current_date.is_some()
    }

    /// Eras that renumber or cut short the years are not followed.
    fn report_unread_eras(&mut self, data: &Value) {
        let changes_years = |era: &Value| {
            ["restart", "ends_year", "endsYear"]
                .iter()
                .any(|key| era.flag(*key) || era["settings"].flag(*key))
        };
        if data.list("eras").iter().any(changes_years) || data.flag("useCustomYears") {
            let message =
                "the calendar's file has eras or names that change how years are counted, which are not read";
            self.mistakes.push(Mistake::minor(
                SOURCE[0],
                message.to_owned(),
                "give the year and its `era` in `calendar.md`",
            ));
        }
    }
}

/// A year or an offset, small enough to calculate with.
fn small_int(holder: &Value, key: &str) -> Option<i64> {
    holder.int(key).filter(|number| i32::try_from(*number).is_ok())
}

/// Both formats write a month alike.
fn month(entry: &Value) -> Option<Month> {
    let interval = entry.text("interval").filter(|interval| interval != "0" && interval != "1");
    let offset = entry.int("offset").unwrap_or(0);
    Some(Month {
        name: entry.text("name")?,
        days: entry.int("length").filter(|days| (0..=MAX_MONTH_DAYS).contains(days))?,
        is_outside_week: entry["type"] == "intercalary",
        weekdays: entry
            .list("week")
            .iter()
            .filter_map(|day| day.text("name").or_else(|| fields::text(day)))
            .collect(),
        years: interval.map_or(Some(None), |interval| LeapRule::parse(&interval, offset).map(Some))?,
    })
}

/// `after` counts only for a day outside the week. Any other leap day lengthens its month.
fn leap_day(entry: &Value, after: &str, is_numbered: bool, years: LeapRule) -> Option<LeapDay> {
    let is_intercalary = entry.flag("intercalary");
    Some(LeapDay {
        name: entry.text("name").filter(|_| is_intercalary && !is_numbered),
        month: entry.int("timespan")?.try_into().ok()?,
        after: entry.int(after).filter(|_| is_intercalary),
        days: 1,
        is_outside_week: is_intercalary || entry.flag("adds_week_day"),
        years,
    })
}

fn calendarium(data: &Value, current: &Value) -> Option<Calendar> {
    let read_leap_day = |entry: &Value| {
        let interval = |condition: &Value| {
            let offset = if condition.flag("ignore") { 0 } else { entry.int("offset").unwrap_or(0) };
            Some(Interval {
                years: condition.int("interval")?,
                offset,
                is_exception: condition.flag("exclusive"),
            })
        };
        let years = LeapRule::new(entry.list("interval").iter().map(interval).collect::<Option<_>>()?)?;
        leap_day(entry, "after", entry.flag("numbered"), years)
    };
    let first_weekday = small_int(data, "firstWeekDay").unwrap_or(0) + small_int(data, "offset").unwrap_or(0);
    let mut calendar = Calendar {
        months: data.list("months").iter().map(month).collect::<Option<_>>()?,
        leap_days: data.list("leapDays").iter().map(read_leap_day).collect::<Option<_>>()?,
        weekdays: weekday_names(data),
        week_restarts: data["overflow"] == false,
        skips_year_zero: true,
        new_year_weekday: Some((1, first_weekday)),
        ..Calendar::default()
    };
    calendar.read_current_date(current, "month");
    calendar.report_unread_eras(data);
    Some(calendar)
}

fn fantasy_calendar(data: &Value, current: &Value) -> Option<Calendar> {
    let read_leap_day = |entry: &Value| {
        let years = LeapRule::parse(&entry.text("interval")?, entry.int("offset").unwrap_or(0))?;
        leap_day(entry, "day", !entry.flag("not_numbered"), years)
    };
    let year = data.value("year_data")?;
    let has_year_zero = data["settings"].flag("year_zero_exists");
    let mut calendar = Calendar {
        months: year.list("timespans").iter().map(month).collect::<Option<_>>()?,
        leap_days: year.list("leap_days").iter().map(read_leap_day).collect::<Option<_>>()?,
        weekdays: year.texts("global_week"),
        week_restarts: year["overflow"] == false,
        skips_year_zero: !has_year_zero,
        new_year_weekday: Some((i64::from(!has_year_zero), small_int(year, "first_day").unwrap_or(1) - 1)),
        ..Calendar::default()
    };
    calendar.read_current_date(current, "timespan");
    calendar.report_unread_eras(data);
    Some(calendar)
}

impl Calendar {
    /// Reads the file's own date, whose month counts from 0. A day past the month's last is a leap day in it.
    fn date_in_file(&self, current: &Value, month_key: &str) -> Option<Date> {
        let (year, day) = (self.gapless_year(small_int(current, "year")?), small_int(current, "day")?);
        let month = current.int(month_key)?.try_into().ok()?;
        let is_leap_day = day > self.months.get::<usize>(month)?.days;
        let leap_day =
            || self.find_date(year, 1, |run| is_leap_day && run.month == month && run.name.is_some());
        self.date_in_month(year, month, day).or_else(leap_day)
    }

    fn read_current_date(&mut self, current: &Value, month_key: &str) {
        self.current_date = self.date_in_file(current, month_key);
        if self.current_date.is_none() && !current.is_null() {
            let message = "the current date in the calendar's file is no day of that calendar".to_owned();
            self.mistakes.push(Mistake::minor(
                SOURCE[0],
                message,
                "correct it there, or set `day_one` in `calendar.md`",
            ));
        }
    }
}
