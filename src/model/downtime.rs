//! The `Downtime` section of a session's note, and the line that `advance-time` adds to it.
//!
//! The line is stored as text that a person can edit, so its writer and its reader are kept together.

use super::Vocabulary;
use super::time::{TimeOfDay, Watch};
use crate::markdown::plain::count_with_noun;

const SEPARATOR: &str = " passed → ";
/// Stands for the number of days when the day has not changed.
const LESS_THAN_A_DAY: &str = "Time";

/// Returns a line such as `3 days passed → Day 8, evening`. `arrival` is the part after the arrow.
pub fn time_passed_line(days: i64, arrival: &str) -> String {
    format!("{}{SEPARATOR}{arrival}", duration_text(days))
}

/// True if the whole line has the form that [`time_passed_line`] writes. A line that only contains
/// those words, or that someone has added to, says something of its own.
pub fn is_time_passed_line(line: &str) -> bool {
    line.split_once(SEPARATOR).is_some_and(|(duration, arrival)| is_duration(duration) && is_arrival(arrival))
}

fn duration_text(days: i64) -> String {
    if days > 0 { count_with_noun(days, "day") } else { LESS_THAN_A_DAY.to_owned() }
}

fn is_duration(text: &str) -> bool {
    let days = text.split(' ').next().and_then(|number| number.parse().ok()).unwrap_or(0);
    text == duration_text(days)
}

/// True for `Day 8, evening` and for `Day 8 (Anvilday, 3 Frostfall), afternoon (14:30)`.
fn is_arrival(text: &str) -> bool {
    let Some((day, time)) = text.strip_prefix("Day ").and_then(|rest| rest.rsplit_once(", ")) else {
        return false;
    };
    let (number, _date) = split_parenthesis(day);
    let (watch, hour) = split_parenthesis(time);
    let is_hour = |hour| matches!(TimeOfDay::parse(hour), Some(TimeOfDay::Minute(_)));
    number.parse::<u64>().is_ok() && Watch::parse(watch).is_some() && hour.is_none_or(is_hour)
}

/// Splits `afternoon (14:30)` into `afternoon` and `14:30`.
fn split_parenthesis(text: &str) -> (&str, Option<&str>) {
    match text.strip_suffix(')').and_then(|rest| rest.split_once(" (")) {
        Some((before, inside)) => (before, Some(inside)),
        None => (text, None),
    }
}
