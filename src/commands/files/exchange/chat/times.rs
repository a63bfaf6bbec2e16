//! Works out when each message was sent, from the many ways in which chats spell that.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime};

use super::Message;
use crate::model::session::WrittenDate;

/// A Unix timestamp is read as milliseconds if it is at least this large, and otherwise as seconds.
const MIN_MILLISECONDS: i64 = 100_000_000_000;

/// The local time of each message that has a date. `now` is in RFC 3339, and gives the offset from UTC.
pub fn read(messages: &[Message], now: &str) -> Vec<Option<NaiveDateTime>> {
    let zone = DateTime::parse_from_rfc3339(now).unwrap_or_default().timezone();
    let stamp = |message: &Message| {
        let text = match instant(&message.sent) {
            Some(instant) => instant.with_timezone(&zone).format("%Y-%m-%d %H:%M").to_string(),
            None => with_date_set_apart(&message.sent),
        };
        Some((WrittenDate::parse(&text)?, clock_in(&text).unwrap_or_default()))
    };
    let stamps: Vec<Option<(WrittenDate, NaiveTime)>> = messages.iter().map(stamp).collect();
    let reading = |is_day_first: bool| -> Vec<Option<NaiveDateTime>> {
        let time = |(date, clock): (WrittenDate, NaiveTime)| {
            Some(date.read(is_day_first)?.to_string().parse::<NaiveDate>().ok()?.and_time(clock))
        };
        stamps.iter().map(|stamp| stamp.and_then(time)).collect()
    };
    // `3/4/2026` may be day first or month first. The order that fits more of the dates wins, and then the
    // order that keeps the messages closer in time.
    let doubt = |is_day_first: bool| {
        let misfits = stamps.iter().flatten().filter(|(date, _)| {
            if is_day_first { date.day_first.is_none() } else { date.month_first.is_none() }
        });
        let times: Vec<NaiveDateTime> = reading(is_day_first).into_iter().flatten().collect();
        (misfits.count(), times.windows(2).map(|pair| (pair[1] - pair[0]).num_days().abs()).sum::<i64>())
    };
    reading(doubt(true) < doubt(false))
}

/// Reads `2026-01-04T19:15:02.000Z`, or a Unix timestamp.
fn instant(text: &str) -> Option<DateTime<chrono::Utc>> {
    match text.parse::<i64>() {
        Ok(count) if count >= MIN_MILLISECONDS => DateTime::from_timestamp_millis(count),
        Ok(count) => DateTime::from_timestamp(count, 0).filter(|_| count > 0),
        Err(_) => Some(DateTime::parse_from_rfc3339(text).ok()?.to_utc()),
    }
}

/// Puts a space after the date in `2026-01-04T20:15` and `2026-1-4@20h15m02s`.
fn with_date_set_apart(text: &str) -> String {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        text.replace(['T', '@'], " ")
    } else {
        text.to_owned()
    }
}

/// The first `20:15`, `8:15pm`, `20h15m` or `20h 15m`.
fn clock_in(text: &str) -> Option<NaiveTime> {
    let text = text.to_lowercase();
    let is_digit = |c: char| c.is_ascii_digit();
    text.match_indices([':', 'h']).find_map(|(at, _)| {
        let (before, after) = (&text[..at], text[at + 1..].trim_start());
        let hour: u32 = before[before.trim_end_matches(is_digit).len()..].parse().ok()?;
        let minute: u32 = after.split(|c| !is_digit(c)).next()?.parse().ok()?;
        let hour = match (after.contains("am"), after.contains("pm")) {
            (true, _) => hour % 12,
            (_, true) => hour % 12 + 12,
            _ => hour,
        };
        NaiveTime::from_hms_opt(hour, minute, 0)
    })
}
