//! Reads the properties of `calendar.md`.

use serde_json::Value;

use super::leap::{Interval, LeapRule};
use super::real::{self, RealCalendar};
use super::years::MAX_CYCLE_YEARS;
use super::{Calendar, LeapDay, Mistake, Month};
use crate::markdown::fields::{self, Lookup, normalised_key, same_key};
use crate::markdown::words::name_key;
use crate::markdown::{Fields, link};
use crate::model::{Property, Vocabulary};

pub const MAX_MONTH_DAYS: i64 = 100_000;

/// Each list is the ways to write one key.
pub const SOURCE: &[&str] = &["calendar", "calendar_file", "fc_calendar", "file"];
const LEAP_DAYS: &[&str] =
    &["leap_days", "leap_day", "leap", "leap_year", "leap_years", "leap_rule", "leapdays"];
const OUTSIDE_WEEK: &[&str] = &["outside_week", "intercalary"];
const DAYS: &[&str] = &["days", "length"];
const EVERY: &[&str] = &["every", "interval"];
const EXCEPT: &[&str] = &["except", "except_every"];
const UNLESS: &[&str] = &["unless", "unless_every"];

const NOTE_KEYS: &[&[&str]] = &[
    &["months", "weekdays", "day_one", "era", "era_before", "year_zero", "week_restarts"],
    SOURCE,
    LEAP_DAYS,
];
const MONTH_KEYS: &[&[&str]] =
    &[&["name", "type", "weekdays", "offset"], DAYS, OUTSIDE_WEEK, EVERY, EXCEPT, UNLESS];
const LEAP_DAY_KEYS: &[&[&str]] =
    &[&["month", "name", "after", "offset"], DAYS, OUTSIDE_WEEK, EVERY, EXCEPT, UNLESS];
const DATE_KEYS: &[&[&str]] = &[&["day", "month", "year", "weekday"]];
/// Keys that any note may have, which are not reported as unknown.
const GENERAL_KEYS: &str = "type name title aliases alias tags tag cssclass cssclasses description summary notes \
    status last_updated created modified updated date publish dg_publish draft permalink pinned triggers";

/// Where a calendar note says that its calendar is.
pub enum CalendarSource {
    /// In the note's own properties, or in the real world.
    Note,
    /// A JSON file: Calendarium's data, or an export of Fantasy Calendar.
    File(String),
    /// In a plugin's data, under this name or else as its default.
    Plugin { name: Option<String>, is_asked_for: bool },
}

fn any_of<'a>(map: &'a impl Lookup, keys: &[&str]) -> Option<&'a Value> {
    keys.iter().find_map(|key| map.value(*key))
}

/// True if the properties describe a calendar, or try to. A note named Calendar may be a plan of game nights.
fn has_calendar_keys(fields: &Fields) -> bool {
    let is_like_ours = |key: &String| {
        let is_near =
            |known: &&str| strsim::osa_distance(known, &normalised_key(key)) <= usize::from(known.len() > 4);
        NOTE_KEYS.concat().iter().any(is_near)
    };
    fields.keys().any(is_like_ours)
}

impl CalendarSource {
    pub fn of(fields: &Fields) -> Self {
        let Some(name) = any_of(fields, SOURCE).and_then(fields::text) else {
            let has_own = fields.value(Property::Months).or(fields.value(Property::Weekdays)).is_some();
            return if has_own { Self::Note } else { Self::Plugin { name: None, is_asked_for: false } };
        };
        let name = link::find(&name).pop().map_or(name, |link| link.target);
        match name_key(&name).as_str() {
            _ if name.to_lowercase().ends_with(".json") => Self::File(name),
            // If the note lists its own months, this value is only the calendar's name.
            _ if RealCalendar::named(&name).is_some() || fields.value(Property::Months).is_some() => {
                Self::Note
            }
            "calendarium" | "fantasy calendar" => Self::Plugin { name: None, is_asked_for: true },
            _ => Self::Plugin { name: Some(name), is_asked_for: true },
        }
    }
}

impl Calendar {
    /// Reads a calendar note's properties. They add to, and overrule, a calendar that was read from a file.
    pub fn read(fields: &Fields, from_file: Option<Self>) -> Self {
        let real = any_of(fields, SOURCE).and_then(fields::text).and_then(|name| RealCalendar::named(&name));
        let mut calendar = from_file.or(real.map(RealCalendar::calendar)).unwrap_or_default();
        if has_calendar_keys(fields) {
            let is_general = |key: &&String| GENERAL_KEYS.split(' ').any(|general| same_key(general, *key));
            for key in fields.keys().filter(|key| !is_general(key)) {
                calendar.check_key(key, key, NOTE_KEYS);
            }
        }
        if let Err(mistake) = calendar.read_properties(fields) {
            calendar.mistakes.push(mistake);
        }
        calendar
    }

    fn read_properties(&mut self, fields: &Fields) -> Result<(), Mistake> {
        if let Some(months) = fields.value(Property::Months) {
            self.months = month_entries(fields, months)
                .iter()
                .map(|entry| self.read_month(entry))
                .collect::<Result<_, _>>()?;
        }
        if fields.value(Property::Weekdays).is_some() {
            let weekdays = weekday_names(fields);
            // The note may list the same weekdays, starting from a different one.
            let shift = self
                .weekdays
                .first()
                .and_then(|first| weekdays.iter().position(|name| real::is_short_for(name, first)));
            self.new_year_weekday =
                self.new_year_weekday.map(|(year, weekday)| (year, weekday + shift.unwrap_or(0) as i64));
            self.weekdays = weekdays;
        }
        let flag = |key: &str| fields.value(key).and_then(fields::flag);
        self.era = fields.text(Property::Era);
        self.era_before = fields.text("era_before");
        self.week_restarts = flag("week_restarts").unwrap_or(self.week_restarts);
        self.skips_year_zero = flag("year_zero").map_or(self.skips_year_zero, |has_zero| !has_zero);

        let leap_key = LEAP_DAYS.iter().find(|key| fields.value(**key).is_some());
        if let Some(key) = leap_key {
            let entries = fields.list(*key).iter().filter(|entry| **entry != false && **entry != "none");
            self.leap_days = entries.map(|entry| self.read_leap_day(key, entry)).collect::<Result<_, _>>()?;
        }
        let is_real_by_months =
            leap_key.is_none() && self.new_year_weekday.is_none() && self.has_real_months();
        if is_real_by_months {
            self.leap_days = vec![RealCalendar::Gregorian.leap_day()];
            self.new_year_weekday =
                RealCalendar::Gregorian.first_weekday(&self.weekdays).map(|weekday| (1, weekday));
        }
        if self.cycle().is_none() {
            let message = format!("the leap rules take more than {MAX_CYCLE_YEARS} years to repeat");
            return Err(Mistake::fatal(leap_key.unwrap_or(&"months"), message, "use shorter intervals"));
        }
        let day_one = fields.value(Property::DayOne).filter(|value| !fields::list(value).is_empty());
        self.check_keys(Property::DayOne.word(), day_one, DATE_KEYS);
        let mistake_count = self.mistakes.len();
        self.day_one = Some(self.read_start(day_one)?);
        if is_real_by_months {
            // A made-up world may borrow the months and not the weekdays.
            self.mistakes.truncate(mistake_count);
        }
        Ok(())
    }

    fn check_keys(&mut self, property: &str, map: Option<&Value>, known: &[&[&str]]) {
        for key in map.and_then(Value::as_object).into_iter().flat_map(Fields::keys) {
            self.check_key(property, key, known);
        }
    }

    fn check_key(&mut self, property: &str, key: &str, known: &[&[&str]]) {
        if !known.concat().iter().any(|known| same_key(*known, key)) {
            let usual: Vec<&str> =
                known[0].iter().chain(known[1..].iter().map(|ways| &ways[0])).copied().collect();
            let message = format!("`{key}` means nothing to a calendar, and was ignored");
            self.mistakes.push(Mistake::minor(
                property,
                message,
                format!("the keys here are: {}", usual.join(", ")),
            ));
        }
    }

    fn read_month(&mut self, entry: &Value) -> Result<Month, Mistake> {
        let key = Property::Months.word();
        self.check_keys(key, Some(entry), MONTH_KEYS);
        let mistake =
            |message: String| Mistake::fatal(key, message, "write each month like `{name: Thaw, days: 30}`");
        let name = entry.text(Property::Name).ok_or_else(|| mistake("a month has no `name`".to_owned()))?;
        let days = any_of(entry, DAYS).map_or_else(|| real::days_in(&name), fields::int);
        let days = days.filter(|days| (0..=MAX_MONTH_DAYS).contains(days));
        Ok(Month {
            days: days.ok_or_else(|| {
                mistake(format!("`days` of `{name}` is no whole number from 0 to {MAX_MONTH_DAYS}"))
            })?,
            is_outside_week: is_outside_week(entry)
                || entry.text(Property::Type).is_some_and(|kind| same_key(&kind, "intercalary")),
            weekdays: weekday_names(entry),
            years: any_of(entry, EVERY).map(|_| leap_rule(key, entry)).transpose()?,
            name,
        })
    }

    fn read_leap_day(&mut self, key: &str, entry: &Value) -> Result<LeapDay, Mistake> {
        self.check_keys(key, Some(entry), LEAP_DAY_KEYS);
        let mistake =
            |message: String| Mistake::fatal(key, message, "write it like `{month: Thaw, every: 4}`");
        let written = entry.text(Property::Month);
        let name = written.as_deref().unwrap_or("February");
        let by_number = || {
            usize::try_from(entry.int(Property::Month)? - 1).ok().filter(|index| *index < self.months.len())
        };
        let month =
            self.months.iter().position(|month| name_key(&month.name) == name_key(name)).or_else(by_number);
        let number = |value: Option<&Value>| {
            let read = |value: &Value| fields::int(value).filter(|days| (0..=MAX_MONTH_DAYS).contains(days));
            let unreadable =
                |value: &Value| mistake(format!("`{}` is no number of days", fields::display(value)));
            value.map(|value| read(value).ok_or_else(|| unreadable(value))).transpose()
        };
        Ok(LeapDay {
            name: entry.text(Property::Name).filter(|_| is_outside_week(entry)),
            month: month.ok_or_else(|| {
                mistake(written.map_or("a leap day has no `month`".to_owned(), |name| {
                    format!("no month is named `{name}`")
                }))
            })?,
            after: number(entry.value("after"))?,
            days: number(any_of(entry, DAYS))?.unwrap_or(1),
            is_outside_week: is_outside_week(entry),
            years: leap_rule(key, entry)?,
        })
    }
}

fn is_outside_week(entry: &Value) -> bool {
    any_of(entry, OUTSIDE_WEEK).and_then(fields::flag).unwrap_or(false)
}

pub fn weekday_names(holder: &impl Lookup) -> Vec<String> {
    let of_maps: Vec<String> =
        holder.list(Property::Weekdays).iter().filter_map(|day| day.text(Property::Name)).collect();
    if of_maps.is_empty() { holder.comma_list(Property::Weekdays) } else { of_maps }
}

/// Each month as a map with a `name`. People also write `Thaw: 30`, and real months by name alone.
fn month_entries(fields: &Fields, months: &Value) -> Vec<Value> {
    if months.is_string() {
        return fields
            .comma_list(Property::Months)
            .iter()
            .map(|name| serde_json::json!({"name": name}))
            .collect();
    }
    let expanded = |entry: &Value| match entry {
        Value::Object(map) if map.raw(Property::Name).is_none() && any_of(map, DAYS).is_none() => {
            map.iter().map(|(name, days)| serde_json::json!({"name": name, "days": days})).collect()
        }
        Value::Object(_) => vec![entry.clone()],
        name => vec![serde_json::json!({"name": name})],
    };
    fields::list(months).iter().flat_map(expanded).collect()
}

/// Reads `{every: 4, except: 100, unless: 400}`. `every` may also be `400,!100,4` or `gregorian`.
fn leap_rule(key: &str, entry: &Value) -> Result<LeapRule, Mistake> {
    let read = || {
        let offset = entry.value("offset").map_or(Some(0), fields::int)?;
        let every = fields::display(if entry.is_object() { any_of(entry, EVERY)? } else { entry });
        if any_of(entry, EXCEPT).or(any_of(entry, UNLESS)).is_none() {
            return RealCalendar::named(&every)
                .map(RealCalendar::leap_rule)
                .or_else(|| LeapRule::parse(&every, offset));
        }
        let parts = [(EVERY, false), (EXCEPT, true), (UNLESS, false)].into_iter().filter_map(
            |(keys, is_exception)| {
                any_of(entry, keys)
                    .map(|years| Some(Interval { years: fields::int(years)?, offset, is_exception }))
            },
        );
        LeapRule::new(parts.collect::<Option<_>>()?)
    };
    let message = || format!("`{}` does not say which years are leap years", fields::display(entry));
    read().ok_or_else(|| {
        Mistake::fatal(key, message(), "use whole numbers, as in `every: 4, except: 100, unless: 400`")
    })
}
