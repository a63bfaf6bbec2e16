//! Progress clocks, and how passing days fill them.

use std::fmt;
use std::ops::RangeInclusive;

use serde::Serialize;

use super::{Kind, Property, iron_vault};
use crate::error::{Code, Error, Result};
use crate::markdown::Fields;
use crate::markdown::fields::Lookup;

/// The sizes that a command may give a clock.
pub const SEGMENTS: RangeInclusive<i64> = 2..=12;
/// The size of a project's clock if its note gives none.
pub const PROJECT_SEGMENTS: i64 = 8;

/// A progress clock. `filled` is always between 0 and `segments`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Clock {
    segments: i64,
    filled: i64,
}

impl Clock {
    /// Fails if the size is outside [`SEGMENTS`], or `filled` does not fit it.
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

    /// The clock in a note's properties, if it has one. Any positive size is accepted, since people
    /// write these by hand. The segments of a progress track are its ticks.
    pub fn read(kind: Kind, fields: &Fields) -> Option<Self> {
        let default_segments = (kind == Kind::Project).then_some(PROJECT_SEGMENTS);
        let segments =
            iron_vault::track_size(fields).or(fields.int(Property::ClockSegments)).or(default_segments)?;
        if segments <= 0 {
            return None;
        }
        Some(Self { segments, filled: fields.int(Property::ClockFilled).unwrap_or(0).clamp(0, segments) })
    }

    /// Fills `by` more segments, or empties some if it is negative. The clock stops at full and at empty.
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

    /// Draws the clock, as in `[█████░░░] 5/8`. One with over twelve segments is scaled down.
    pub fn bar(self) -> String {
        let width = match self.segments {
            iron_vault::TRACK_TICKS => iron_vault::TRACK_TICKS / iron_vault::TICKS_PER_BOX,
            segments => segments.min(*SEGMENTS.end()),
        };
        let filled = (i128::from(self.filled) * i128::from(width) / i128::from(self.segments)) as usize;
        format!("[{}{}] {self}", "█".repeat(filled), "░".repeat(width as usize - filled))
    }
}

impl fmt::Display for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.filled, self.segments)
    }
}

/// For a clock that fills one segment every `days_per_segment` days, returns how many segments are due
/// by `day`, and the day on which the next one will be.
pub fn ticks(next_tick_day: i64, days_per_segment: i64, day: i64) -> (i64, i64) {
    if day < next_tick_day {
        return (0, next_tick_day);
    }
    let segments_due = day.saturating_sub(next_tick_day) / days_per_segment + 1;
    (segments_due, next_tick_day.saturating_add(segments_due.saturating_mul(days_per_segment)))
}
