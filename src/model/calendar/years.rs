//! Counts the days of years. Whole cycles of the leap rules are skipped, so a distant date costs no more than
//! a near one.

use super::{Calendar, Date, LeapDay, Month};

/// Leap rules that take longer than this to repeat are refused.
pub const MAX_CYCLE_YEARS: i64 = 100_000;

/// Days in a row that are alike: part of a month, or a leap day.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub month: usize,
    /// Set if the days go by a name, and not by their number in the month.
    pub name: Option<&'a str>,
    pub first_number: i64,
    pub days: i64,
    pub is_outside_week: bool,
}

/// Where in its year a date is.
pub struct Place<'a> {
    pub run: Run<'a>,
    pub number: i64,
    /// How many days before it have a weekday.
    pub weekdays_into_year: i64,
    pub weekdays_into_month: i64,
}

#[derive(Clone, Copy, Default)]
pub struct Length {
    pub days: i64,
    /// The days that have a weekday.
    pub weekdays: i64,
}

impl Length {
    fn plus(self, times: i64, other: Self) -> Self {
        Self {
            days: self.days.saturating_add(other.days.saturating_mul(times)),
            weekdays: self.weekdays.saturating_add(other.weekdays.saturating_mul(times)),
        }
    }
}

impl Month {
    fn is_in(&self, year: i64) -> bool {
        self.years.as_ref().is_none_or(|rule| rule.includes(year))
    }
}

impl Calendar {
    /// After how many years the leap rules repeat, or `None` if that is past [`MAX_CYCLE_YEARS`].
    pub(super) fn cycle(&self) -> Option<i64> {
        let of_months = self.months.iter().filter_map(|month| month.years.as_ref());
        let rules = of_months.chain(self.leap_days.iter().map(|leap| &leap.years));
        rules.flat_map(|rule| rule.intervals()).try_fold(1, |cycle, years| {
            (1..=MAX_CYCLE_YEARS / cycle).map(|times| times * cycle).find(|multiple| multiple % years == 0)
        })
    }

    /// A year's days, in order.
    pub(super) fn runs(&self, year: i64) -> Vec<Run<'_>> {
        let mut runs = Vec::with_capacity(self.months.len() + 2);
        for (index, month) in self.months.iter().enumerate().filter(|(_, month)| month.is_in(year)) {
            let follows = |leap: &LeapDay| leap.after.map_or(month.days, |day| day.clamp(0, month.days));
            let mut leap_days: Vec<&LeapDay> = self
                .leap_days
                .iter()
                .filter(|leap| leap.month == index && leap.years.includes(year))
                .collect();
            leap_days.sort_by_key(|leap| follows(leap));
            let is_feast_day =
                month.is_outside_week && month.days == 1 && leap_days.iter().all(|leap| leap.name.is_some());
            let mut ordinary = Run {
                month: index,
                name: is_feast_day.then_some(&month.name),
                first_number: 1,
                days: 0,
                is_outside_week: month.is_outside_week,
            };
            let mut placed = 0;
            for leap in leap_days {
                runs.push(Run { days: follows(leap) - placed, ..ordinary });
                ordinary.first_number += follows(leap) - placed;
                placed = follows(leap);
                let is_outside_week = leap.is_outside_week || month.is_outside_week;
                let run = Run { name: leap.name.as_deref(), days: leap.days, is_outside_week, ..ordinary };
                if leap.name.is_some() {
                    runs.push(Run { first_number: 1, ..run });
                } else {
                    runs.push(run);
                    ordinary.first_number += leap.days;
                }
            }
            runs.push(Run { days: month.days - placed, ..ordinary });
        }
        runs.retain(|run| run.days > 0);
        runs
    }

    fn length_of(&self, year: i64) -> Length {
        let of_run = |run: &Run<'_>| Length {
            days: run.days,
            weekdays: if run.is_outside_week { 0 } else { run.days },
        };
        self.runs(year).iter().map(of_run).fold(Length::default(), |sum, length| sum.plus(1, length))
    }

    /// From the start of one year to the start of another. It is negative if `to` is the earlier.
    pub(super) fn length_between(&self, from: i64, to: i64) -> Length {
        if to < from {
            return Length::default().plus(-1, self.length_between(to, from));
        }
        let of_years = |count: i64| {
            (from..from + count).fold(Length::default(), |sum, year| sum.plus(1, self.length_of(year)))
        };
        match self.cycle() {
            Some(cycle) if to - from >= cycle => {
                of_years((to - from) % cycle).plus((to - from) / cycle, of_years(cycle))
            }
            _ => of_years(to - from),
        }
    }

    /// Returns `None` if no year has any days.
    pub(super) fn date_after(&self, start: Date, days: i64) -> Option<Date> {
        let mut date = Date { year: start.year, day_of_year: start.day_of_year + days };
        let cycle = self.cycle()?;
        if !(0..self.length_of(date.year).days).contains(&date.day_of_year) {
            let days_in_cycle = self.length_between(date.year, date.year + cycle).days;
            date.year += date.day_of_year.checked_div_euclid(days_in_cycle)? * cycle;
            date.day_of_year = date.day_of_year.rem_euclid(days_in_cycle);
        }
        loop {
            let length = self.length_of(date.year).days;
            if date.day_of_year < length {
                return Some(date);
            }
            date = Date { year: date.year + 1, day_of_year: date.day_of_year - length };
        }
    }

    pub(super) fn place_of(&self, date: Date) -> Option<Place<'_>> {
        let (mut remaining, mut into_year, mut into_month, mut month) = (date.day_of_year, 0, 0, 0);
        for run in self.runs(date.year) {
            if run.month != month {
                (month, into_month) = (run.month, 0);
            }
            let weekdays = if run.is_outside_week { 0 } else { run.days.min(remaining) };
            (into_year, into_month) = (into_year + weekdays, into_month + weekdays);
            if remaining < run.days {
                let number = run.first_number + remaining;
                return Some(Place {
                    run,
                    number,
                    weekdays_into_year: into_year,
                    weekdays_into_month: into_month,
                });
            }
            remaining -= run.days;
        }
        None
    }

    /// The date of the day with this number among the runs that pass `test`, if `year` has one.
    pub(super) fn find_date(&self, year: i64, number: i64, test: impl Fn(&Run<'_>) -> bool) -> Option<Date> {
        let mut days_before = 0;
        for run in self.runs(year) {
            if test(&run) && (run.first_number..run.first_number + run.days).contains(&number) {
                return Some(Date { year, day_of_year: days_before + number - run.first_number });
            }
            days_before += run.days;
        }
        None
    }

    /// The date of a day of a month, if `year` has it.
    pub(super) fn date_in_month(&self, year: i64, month: usize, day: i64) -> Option<Date> {
        let name = self.months.get(month)?.name.as_str();
        let is_numbered = |run: &Run<'_>| run.month == month && run.name.is_none_or(|other| other == name);
        self.find_date(year, day, is_numbered)
    }
}
