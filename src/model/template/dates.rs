//! Writes a date in a Moment.js format such as `dddd, Do MMMM YYYY`, which is what Obsidian's templates use.

use chrono::{Datelike, NaiveDateTime};

/// Each token with its `strftime` format. A token comes before any that it starts with.
const TOKENS: [(&str, &str); 33] = [
    ("YYYY", "%Y"),
    ("yyyy", "%Y"),
    ("YY", "%y"),
    ("gggg", "%G"),
    ("GGGG", "%G"),
    ("MMMM", "%B"),
    ("MMM", "%b"),
    ("MM", "%m"),
    ("M", "%-m"),
    ("DDDD", "%j"),
    ("DDD", "%-j"),
    ("DD", "%d"),
    ("D", "%-d"),
    ("dddd", "%A"),
    ("ddd", "%a"),
    ("HH", "%H"),
    ("H", "%-H"),
    ("hh", "%I"),
    ("h", "%-I"),
    ("mm", "%M"),
    ("m", "%-M"),
    ("ss", "%S"),
    ("s", "%-S"),
    ("A", "%p"),
    ("a", "%P"),
    ("ww", "%V"),
    ("WW", "%V"),
    ("w", "%-V"),
    ("W", "%-V"),
    ("LT", "%-I:%M %p"),
    ("LL", "%B %-d, %Y"),
    ("L", "%m/%d/%Y"),
    ("X", "%s"),
];

/// Text in square brackets, and any letter that is no token, is kept as it is. Names are in English.
pub fn format_date(when: NaiveDateTime, format: &str) -> String {
    let (mut text, mut rest) = (String::new(), format);
    while let Some(first) = rest.chars().next() {
        if let Some((literal, after)) = rest.strip_prefix('[').and_then(|inside| inside.split_once(']')) {
            text += literal;
            rest = after;
        } else if let Some(after) = rest.strip_prefix("Do") {
            text += &ordinal(when.day());
            rest = after;
        } else if let Some((token, code)) = TOKENS.iter().find(|(token, _)| rest.starts_with(token)) {
            text += &when.format(code).to_string();
            rest = &rest[token.len()..];
        } else {
            text.push(first);
            rest = &rest[first.len_utf8()..];
        }
    }
    text
}

fn ordinal(day: u32) -> String {
    let ending = match day {
        1 | 21 | 31 => "st",
        2 | 22 => "nd",
        3 | 23 => "rd",
        _ => "th",
    };
    format!("{day}{ending}")
}
