//! Finds the parts of a played session's note that plan the next session.

use std::ops::Range;

use super::name::{SessionName, is_only};
use super::sections::{self, Section};
use super::words::{NEXT, PLANS_AHEAD, PREP, PREVIOUSLY, SESSION};
use crate::markdown::outline::{Outline, parse_heading_line};
use crate::markdown::secret::{self, LinePrefix};
use crate::markdown::words::words;
use crate::markdown::{Fields, lines};

/// A longer title is part of the story, whatever words it has.
const MAX_TITLE_WORDS: usize = 7;

/// The sections, callouts and labelled blocks that plan ahead, in order of their start. `number` is the
/// note's own session number.
pub fn spans(body: &str, outline: &Outline, number: Option<u32>) -> Vec<Range<usize>> {
    // The note's own title says nothing of its parts.
    let has_title = outline
        .headings
        .first()
        .is_some_and(|first| first.level == 1 && body[..first.span.start].trim().is_empty());
    let sections = outline
        .headings
        .iter()
        .skip(usize::from(has_title))
        .filter(|heading| is_heading_of_plan(&heading.title, number));
    let mut spans: Vec<_> = sections.map(|heading| heading.span.start..heading.end).collect();
    for (start, line) in lines(body) {
        if parse_heading_line(line).is_none() && label_of(line).is_some_and(is_title_of_plan) {
            spans.push(start..block_end(body, start, line));
        }
    }
    spans.sort_by_key(|span| span.start);
    spans
}

/// True for a property such as `next_session_ideas` or `prep`.
pub fn is_plan_property(key: &str) -> bool {
    is_title_of_plan(&key.replace('_', " "))
}

pub fn has_any(fields: &Fields, body: &str, outline: &Outline, number: Option<u32>) -> bool {
    fields.keys().any(|key| is_plan_property(key)) || !spans(body, outline, number).is_empty()
}

fn is_heading_of_plan(title: &str, number: Option<u32>) -> bool {
    let has_next_number =
        || SessionName::parse(title).stated_number.zip(number).is_some_and(|(stated, own)| stated == own + 1);
    let main_title = title.split([':', '(', '—']).next().unwrap_or_default();
    let main_title = main_title.split(" - ").next().unwrap_or_default();
    is_title_of_plan(main_title)
        || sections::of_heading(title, number) == Some(Section::Prep)
        || (title.contains(char::is_numeric) && has_next_number())
}

fn is_title_of_plan(title: &str) -> bool {
    let words = words(title);
    if words.is_empty() || words.len() > MAX_TITLE_WORDS || PREVIOUSLY.occurs_in(&words) {
        return false;
    }
    PLANS_AHEAD.occurs_in(&words)
        || NEXT.has(&words)
        || (SESSION.occurs_in(&words) && (NEXT.occurs_in(&words) || PREP.occurs_in(&words)))
        || is_only(title, &PREP)
}

/// The title of a callout, or the words that open a line before a colon or in bold.
fn label_of(line: &str) -> Option<&str> {
    if let Some((kind, title)) = secret::callout(line) {
        return Some(if title.is_empty() { kind } else { title });
    }
    let text = LinePrefix::of(line).text.trim();
    let bold = text.strip_prefix("**").and_then(|rest| rest.strip_suffix("**"));
    sections::split_label(text).map(|(label, _)| label).or(bold)
}

/// The end of the bullet, quote or paragraph that starts on `first_line`, with the list that it introduces.
fn block_end(body: &str, start: usize, first_line: &str) -> usize {
    let first = LinePrefix::of(first_line);
    let mut end = start + first_line.len();
    let mut awaits_text = sections::split_label(first.text)
        .map_or(first.quotes == 0, |(_, value)| !value.contains(char::is_alphanumeric));
    let mut is_after_blank = false;
    for line in body[end..].split_inclusive('\n') {
        let prefix = LinePrefix::of(line);
        let is_blank = line.trim().is_empty();
        let continues = if first.bullet {
            prefix.indent > first.indent
        } else {
            !is_after_blank || awaits_text || (prefix.bullet && first.quotes == 0)
        };
        if parse_heading_line(line).is_some() || !(is_blank || continues) {
            break;
        }
        awaits_text &= is_blank;
        is_after_blank = is_blank;
        end += line.len();
    }
    end
}
