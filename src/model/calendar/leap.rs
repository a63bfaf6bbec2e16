//! Says which years have a leap day or a leap month.

/// Intervals of years. The longest that divides a year decides, so 4, not 100, 400 is the Gregorian rule.
#[derive(Debug, Default, Clone)]
pub struct LeapRule(Vec<Interval>);

#[derive(Debug, Clone, Copy)]
pub struct Interval {
    pub years: i64,
    /// Any one year that the interval falls on.
    pub offset: i64,
    pub is_exception: bool,
}

impl LeapRule {
    /// Returns `None` if there is no interval, or one is not a positive number of years.
    pub fn new(mut intervals: Vec<Interval>) -> Option<Self> {
        intervals.sort_by_key(|interval| -interval.years.max(0));
        (intervals.last()?.years > 0).then_some(Self(intervals))
    }

    /// Reads Fantasy Calendar's notation, such as `400,!100,4`. There, `+` means that the offset does not apply.
    pub fn parse(text: &str, offset: i64) -> Option<Self> {
        let interval = |part: &str| {
            Some(Interval {
                years: part.trim().trim_start_matches(['!', '+']).parse().ok()?,
                offset: if part.contains('+') { 0 } else { offset },
                is_exception: part.contains('!'),
            })
        };
        Self::new(text.split(',').map(interval).collect::<Option<_>>()?)
    }

    pub fn includes(&self, year: i64) -> bool {
        let falls_on_year = |interval: &&Interval| {
            year.rem_euclid(interval.years) == interval.offset.rem_euclid(interval.years)
        };
        match self.0.iter().find(falls_on_year) {
            Some(interval) => !interval.is_exception,
            // A rule that has only exceptions includes all the remaining years.
            None => self.0.iter().all(|interval| interval.is_exception),
        }
    }

    pub fn intervals(&self) -> impl Iterator<Item = i64> {
        self.0.iter().map(|interval| interval.years)
    }
}
