//! Cuts a chat into sessions: at long pauses, and then by size.

use std::ops::Range;

use chrono::{NaiveDateTime, TimeDelta};

use super::Message;

const PAUSE: TimeDelta = TimeDelta::hours(6);
/// A pause ends a session only if the session has this many messages, or a tenth of all those being imported.
/// Otherwise a game of one post a day would have a note for each post.
const ENOUGH_MESSAGES: usize = 40;
/// About 45,000 words: a long evening's talk.
const MAX_SESSION_BYTES: usize = 256 << 10;
/// A very long chat gets longer sessions, so that pauses make no more notes than this.
const MAX_PAUSES: usize = 300;

pub struct Session {
    /// Positions in the chat.
    pub messages: Range<usize>,
    /// The day on which it began, such as `2026-01-04`.
    pub date: Option<String>,
}

/// Splits the messages into sessions. `messages` must not be empty.
pub fn split(messages: &[Message], times: &[Option<NaiveDateTime>]) -> Vec<Session> {
    let stretches = between_pauses(times).into_iter();
    let ranges = stretches.flat_map(|stretch| in_even_parts(messages, stretch));
    let session = |range: Range<usize>| {
        // A greeting is dated when the chat was opened, which may be long before anyone answered it.
        let time = times[range.clone()].iter().flatten().take(2).last();
        Session { date: time.map(|time| time.date().to_string()), messages: range }
    };
    ranges.map(session).collect()
}

fn between_pauses(times: &[Option<NaiveDateTime>]) -> Vec<Range<usize>> {
    let (count, mut start) = (times.len(), 0);
    let enough = (count / 10).clamp(2, ENOUGH_MESSAGES).max(count / MAX_PAUSES);
    let mut stretches = Vec::new();
    let mut last_time = None;
    for (index, time) in times.iter().enumerate() {
        let follows_pause =
            time.zip(last_time).is_some_and(|(time, last): (_, NaiveDateTime)| time - last >= PAUSE);
        if follows_pause && index - start >= enough {
            stretches.push(start..index);
            start = index;
        }
        last_time = time.or(last_time);
    }
    stretches.push(start..times.len());
    stretches
}

fn in_even_parts(messages: &[Message], stretch: Range<usize>) -> Vec<Range<usize>> {
    let total: usize = messages[stretch.clone()].iter().map(|message| message.text.len()).sum();
    let share = total.div_ceil(total.div_ceil(MAX_SESSION_BYTES).max(1));
    let mut parts = Vec::new();
    let (mut start, mut bytes) = (stretch.start, 0);
    for index in stretch.clone() {
        bytes += messages[index].text.len();
        if bytes >= share || index + 1 == stretch.end {
            parts.push(start..index + 1);
            (start, bytes) = (index + 1, 0);
        }
    }
    parts
}
