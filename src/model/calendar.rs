//! Gives days their names.

use crate::markdown::Fields;
use crate::markdown::fields::Lookup;
use crate::markdown::words::name_key;

#[derive(Debug)]
pub struct Calendar {
    months: Vec<(String, i64)>,
    weekdays: Vec<String>,
    era: Option<String>,
    first: Start,
}

/// The date of day 1. Each part counts from 0, but for the year.
#[derive(Debug, Default)]
struct Start {
    day_of_year: i64,
    weekday: i64,
    year: Option<i64>,
}

impl Calendar {
    /// `day_one` is a map of `day`, `month`, `year` and `weekday`, or words such as `3 Frost 412`.
    pub fn read(fields: &Fields) -> Self {
        let month =
            |month: &serde_json::Value| Some((month.text("name")?, month.int("days")?.clamp(1, 100_000)));
        let mut calendar = Self {
            months: fields.list("months").iter().filter_map(month).collect(),
            weekdays: fields.words("weekdays"),
            era: fields.text("era"),
            first: Start::default(),
        };
        let words = match fields.value("day_one") {
            Some(parts) if parts.is_object() => {
                let named =
                    parts.int("month").and_then(|n| calendar.months.get(usize::try_from(n - 1).ok()?));
                let month = named.map(|(name, _)| name.clone()).or(parts.text("month"));
                let day = parts.text("day").or(Some("1".to_owned()));
                [parts.text("weekday"), day, month, parts.text("year")]
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>()
                    .join(" ")
            }
            _ => fields.text("day_one").unwrap_or_default(),
        };
        calendar.first = calendar.start(&words);
        calendar
    }

    fn start(&self, date: &str) -> Start {
        let words = format!(" {} ", name_key(date));
        let names = |name: &str| words.contains(&format!(" {} ", name_key(name)));
        let numbers: Vec<i64> = (words.split(' '))
            .filter_map(|word| word.trim_end_matches(char::is_alphabetic).parse::<i32>().ok().map(i64::from))
            .collect();
        let named = (0..self.months.len())
            .filter(|&at| names(&self.months[at].0))
            .max_by_key(|&at| self.months[at].0.len());
        let (year, month, day) = match (named, numbers.as_slice()) {
            (None, &[year, month, day]) => (Some(year), (month - 1).max(0) as usize, day),
            (month, numbers) => {
                (numbers.get(1).copied(), month.unwrap_or(0), numbers.first().copied().unwrap_or(1))
            }
        };
        Start {
            day_of_year: self.months.iter().take(month).map(|(_, days)| days).sum::<i64>() + day - 1,
            weekday: self.weekdays.iter().position(|name| names(name)).unwrap_or(0) as i64,
            year,
        }
    }

    /// Such as `Anvilday, 3 Frostfall 412 AF`.
    pub fn name(&self, day: i64) -> Option<String> {
        let week = (self.weekdays.len() as i64).max(1);
        let weekday = self.weekdays.get((self.first.weekday + day - 1).rem_euclid(week) as usize);
        let parts: Vec<String> = weekday.cloned().into_iter().chain(self.date(day)).collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    }

    fn date(&self, day: i64) -> Option<String> {
        let length = self.months.iter().map(|(_, days)| days).sum::<i64>();
        let count = self.first.day_of_year + day - 1;
        let mut left = count.checked_rem_euclid(length)?;
        let (month, _) = self.months.iter().find(|(_, days)| {
            left < *days || {
                left -= days;
                false
            }
        })?;
        let year = self.first.year.map(|year| (year + count.div_euclid(length)).to_string());
        let words = [Some((left + 1).to_string()), Some(month.clone()), year, self.era.clone()];
        Some(words.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}
