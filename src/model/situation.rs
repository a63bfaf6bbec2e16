//! Puts a date in front of a scene's `situation` once it is over: `Day 5: The shutters are half down.`
//!
//! The date is part of the text, so no word is lost, and a situation written over it by hand is current again.

use super::Now;

const DAY: &str = "Day ";
const SESSION: &str = "End of session ";

pub fn dated_by_day(situation: &str, day: i64) -> String {
    format!("{DAY}{day}: {situation}")
}

pub fn dated_by_session(situation: &str, session: i64) -> String {
    format!("{SESSION}{session}: {situation}")
}

/// True for a situation that is dated to an earlier day, or to the end of a session.
pub fn is_over(situation: &str, now: Now) -> bool {
    let number_after = |prefix: &str| situation.strip_prefix(prefix)?.split_once(':')?.0.parse::<i64>().ok();
    number_after(DAY).is_some_and(|day| day < now.day) || number_after(SESSION).is_some()
}
