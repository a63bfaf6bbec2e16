//! Progress clocks, and the pace at which time fills them.

use std::fmt;
use std::ops::RangeInclusive;

use super::Kind;
use crate::error::{Code, Error, Result};
use crate::markdown::Fields;
use crate::markdown::fields::Lookup;

pub const SEGMENTS: RangeInclusive<i64> = 2..=12;
pub const PROJECT_SEGMENTS: i64 = 8;

/// A clock, never less than empty or more than full.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub struct Clock {
    segments: i64,
    filled: i64,
}

impl Clock {
    pub fn new(segments: i64, filled: i64) -> Result<Self> {
        if !SEGMENTS.contains(&segments) {
            return Err(Error::new(Code::InvalidValue, format!("a clock cannot have `{segments}` segments"))
                .with_hint("use 2 to 12; 4, 6 and 8 are usual"));
        }
        if !(0..=segments).contains(&filled) {
            return Err(Error::new(
                Code::InvalidValue,
                format!("`{filled}` of {segments} segments cannot be filled"),
            )
            .with_hint(format!("use 0 to {segments}")));
        }
        Ok(Self { segments, filled })
    }

    /// A note's clock. A size that no tool would write is still read.
    pub fn read(kind: Kind, fields: &Fields) -> Option<Self> {
        let usual = (kind == Kind::Project).then_some(PROJECT_SEGMENTS);
        let segments = fields.int("clock_segments").or(usual).filter(|&segments| segments > 0)?;
        Some(Self { segments, filled: fields.int("clock_filled").unwrap_or(0).clamp(0, segments) })
    }

    pub fn advanced(self, by: i64) -> Self {
        Self { filled: self.filled.saturating_add(by).clamp(0, self.segments), ..self }
    }

    pub fn segments(self) -> i64 {
        self.segments
    }

    pub fn filled(self) -> i64 {
        self.filled
    }

    pub fn is_full(self) -> bool {
        self.filled == self.segments
    }

    /// Such as `[█████░░░] 5/8`.
    pub fn bar(self) -> String {
        let width = self.segments.min(*SEGMENTS.end());
        let filled = (i128::from(self.filled) * i128::from(width) / i128::from(self.segments)) as usize;
        format!("[{}{}] {self}", "█".repeat(filled), "░".repeat(width as usize - filled))
    }
}

impl fmt::Display for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.filled, self.segments)
    }
}

/// The segments that fall due by `day`, and the day of the one after them.
pub fn ticks(next_tick_day: i64, days_per_segment: i64, day: i64) -> (i64, i64) {
    let due = if day < next_tick_day { 0 } else { day.saturating_sub(next_tick_day) / days_per_segment + 1 };
    (due, next_tick_day.saturating_add(due.saturating_mul(days_per_segment)))
}
