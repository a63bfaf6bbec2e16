//! Names a session like the one before it: `002` gives `003`, and `Session 12 - The Docks` gives `Session 13`.

use chrono::{Datelike, NaiveDate};

use super::SessionName;
use super::date::WrittenDate;
use super::name::Tokens;
use super::words::{CHAPTER, EPISODE, PART, SESSION};
use crate::markdown::spliced;
use crate::markdown::words::words;

/// Holds the date's place while the number is looked for.
const DATE: &str = "\u{1}";

/// `latest` with `step` added to its number, today's date, and no title. It is `None` if `latest` has neither
/// a number nor a date. `earlier` is the name before `latest`: text that both start with is kept, since it is
/// not a title.
pub fn next_name(latest: &str, earlier: Option<&str>, step: i64, today: NaiveDate) -> Option<String> {
    let whole = Tokens::of(latest);
    let date = WrittenDate::find(&whole).map(|(date, at)| (date, whole.span_of(&at)));
    let undated = date.as_ref().map_or(latest.to_owned(), |(_, span)| spliced(latest, span.clone(), DATE));
    let name = match with_next_number(&undated, earlier, step) {
        Some(name) => name,
        None => {
            let (before, _) = undated.split_once(DATE)?;
            format!("{}{DATE}", if is_label(before) { before } else { "" })
        }
    };
    let name = match date {
        Some((date, span)) => name.replace(DATE, &spelt_like(&latest[span], date, today)),
        None => name,
    };
    let closer = [('(', ")"), ('[', "]")]
        .into_iter()
        .find(|(open, close)| name.contains(*open) && !name.contains(close));
    Some(name + closer.map_or("", |(_, close)| close))
}

fn with_next_number(name: &str, earlier: Option<&str>, step: i64) -> Option<String> {
    let tokens = Tokens::of(name);
    let (number, marker) = tokens.stated_number().or_else(|| tokens.likely_number())?;
    let is_number = |index: &usize| tokens.digits(*index) == Some(number);
    let index = marker.clone().rfind(is_number).unwrap_or(marker.end - 1);
    let (span, whole) = (tokens.span_of(&(index..index + 1)), tokens.span_of(&marker));
    let (old, next) = (&name[span.clone()], i64::from(number) + step);
    let width = if old.starts_with('0') { old.len() } else { 0 };
    let (span, digits) = match name[whole.clone()].strip_prefix('第') {
        // The number may be several numerals, as in 第十二回.
        Some(_) if !is_number(&index) => (whole.start + '第'.len_utf8()..span.start, next.to_string()),
        _ => (span, format!("{next:0width$}")),
    };
    let before = match &name[..whole.start] {
        label if is_label(label) || !label.trim_end().ends_with(['-', '–', '—', '(', ',']) => label,
        label if earlier.is_some_and(|earlier| earlier.starts_with(label)) => label,
        // What is set apart before the number is that session's title.
        _ => "",
    };
    let after = &name[whole.end..];
    let date =
        after.find(DATE).map(|at| if words(&after[..at]).is_empty() { &after[..=at] } else { " \u{1}" });
    Some(
        [
            before,
            &name[whole.start..span.start],
            &digits,
            &name[span.end..whole.end],
            date.unwrap_or_default(),
        ]
        .concat(),
    )
}

/// True for text that every session of a chapter could start with: `Session `, `Arc 2 - `, or nothing.
fn is_label(text: &str) -> bool {
    let words = Tokens::of(text).words;
    let rest =
        [&SESSION, &EPISODE, &CHAPTER, &PART].iter().fold(words, |rest, phrases| phrases.removed_from(&rest));
    rest.iter().all(|word| word.len() == 1 || word.starts_with(char::is_numeric))
        || SessionName::parse(text).chapter.is_some()
}

/// Today's date, with the order and the separators of `example`. One with a month's name gives `2024-03-01`.
fn spelt_like(example: &str, date: WrittenDate, today: NaiveDate) -> String {
    let parts: Vec<&str> =
        example.split(|c: char| !c.is_ascii_digit()).filter(|part| !part.is_empty()).collect();
    let (year, month, day) = (today.year().unsigned_abs(), today.month(), today.day());
    let values = match parts.as_slice() {
        [digits] if digits.len() == 8 => return today.format("%Y%m%d").to_string(),
        [first, _, _] if first.len() == 4 => [year, month, day],
        [_, _, last] => {
            let year = if last.len() == 2 { year % 100 } else { year };
            if date.day_first.is_some() { [day, month, year] } else { [month, day, year] }
        }
        _ => return today.to_string(),
    };
    let width = if parts.iter().any(|part| part.len() == 1) { 1 } else { 2 };
    let separators = example.split(|c: char| c.is_ascii_digit()).filter(|part| !part.is_empty()).chain([""]);
    values.iter().zip(separators).map(|(value, separator)| format!("{value:0width$}{separator}")).collect()
}
