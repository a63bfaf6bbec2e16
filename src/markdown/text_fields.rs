//! Finds the fields in a note's body: Dataview's `gold:: 40`, `[gold:: 40]` and `(gold:: 40)`, and labelled
//! lines such as `- **Status:** Completed`. This module does not decide whether a field is about the note
//! itself.

use std::ops::Range;

use super::outline::Outline;
use super::prose::split_block_id;
use super::{line_end, line_start};

/// A longer key is a sentence.
const MAX_KEY_BYTES: usize = 48;
/// A key with its emphasis and emoji.
const MAX_WRITTEN_KEY_BYTES: usize = 256;
/// A line with more fields is data, and has none.
const MAX_FIELDS_IN_A_LINE: usize = 100;
/// What may separate several labels on one line.
const DIVIDERS: [&str; 3] = [" | ", " · ", " • "];
pub const EMPHASIS: [&str; 5] = ["**", "__", "==", "*", "_"];
const WIDE_COLON: char = '：';
/// The last byte of [`WIDE_COLON`].
const WIDE_COLON_END: u8 = 0x9a;
/// A caption is looked for in only this many lines above a field.
pub const MAX_LINES_TO_CAPTION: usize = 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// `key:: value`, with or without brackets.
    Inline,
    /// `Key: value`
    Label,
    /// `## Key: value`
    Heading,
}

/// Offsets count from the start of the body.
#[derive(Debug, Clone)]
pub struct TextField<'a> {
    /// The key, without emphasis or emoji.
    pub key: &'a str,
    pub form: Form,
    pub line_start: usize,
    /// The value, without the emphasis around it or a comment after it. It may be empty.
    pub value: Range<usize>,
}

/// Every field outside code, comments and tasks, in order.
pub fn find<'a>(body: &'a str, outline: &'a Outline) -> Vec<TextField<'a>> {
    let text = outline.with_comments_blanked(body);
    let (mut fields, mut position) = (Vec::new(), 0);
    while let Some(distance) = memchr::memchr2(b':', WIDE_COLON_END, &text.as_bytes()[position..]) {
        let start = line_start(text, position + distance);
        position = line_end(text, start);
        let line = split_block_id(&text[start..position]).0.trim_end_matches(['\r', '\n']);
        let content = without_markers(line);
        // A field in a task, as in `- [ ] Buy twine [priority:: high]`, belongs to the task.
        if matches!(content.as_bytes(), [b'[', _, b']', b' ', ..]) {
            continue;
        }
        let found = if line.contains("::") { in_brackets(line) } else { Vec::new() };
        let found =
            if found.is_empty() { fields_along_line(line, line.len() - content.len()) } else { found };
        if found.len() > MAX_FIELDS_IN_A_LINE {
            continue;
        }
        for (key, form, value) in found {
            let mut value = start + value.start..start + value.end;
            let next = outline.comments.partition_point(|comment| comment.start < value.start);
            if let Some(comment) = outline.comments.get(next).filter(|comment| comment.start < value.end) {
                value.end = value.start + text[value.start..comment.start].trim_end().len();
            }
            // A value such as `= this.status` in backticks is worked out by a plugin.
            if !outline.in_code(start + key.start) && !text[value.clone()].starts_with(['`', '<']) {
                fields.push(TextField { key: &line[key], form, line_start: start, value });
            }
        }
    }
    fields
}

impl TextField<'_> {
    /// The title of the nearest heading above the field, or an empty text.
    pub fn section<'o>(&self, outline: &'o Outline) -> &'o str {
        let above = outline.headings.partition_point(|heading| heading.span.start < self.line_start);
        above.checked_sub(1).map_or("", |index| &outline.headings[index].title)
    }

    /// The list item that the field is nested in, or the bold line that opens its paragraph or list.
    pub fn caption<'b>(&self, body: &'b str) -> Option<&'b str> {
        let depth = |line: &str| line.len() - line.trim_start_matches([' ', '\t', '>']).len();
        let own_depth = depth(&body[self.line_start..]);
        let above = body[..self.line_start].lines().rev().take(MAX_LINES_TO_CAPTION);
        let mut block = above.take_while(|line| !line.trim().is_empty() && !line.starts_with('#'));
        let caption = block.find(|line| {
            let content = without_markers(line).trim_end();
            let is_item = depth(line) + content.len() < line.trim_end().len();
            let bold =
                content.strip_prefix("**").and_then(|rest| rest.trim_end_matches(':').strip_suffix("**"));
            (is_item && depth(line) < own_depth)
                || (!is_item && bold.is_some_and(|bold| !bold.contains(['*', ':'])))
        });
        caption.map(without_markers)
    }
}

/// A line without its indent, quote marks and bullet.
pub(super) fn without_markers(line: &str) -> &str {
    let line = line.trim_start_matches([' ', '\t', '>', '\u{feff}']);
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[char] = if after_number.len() < line.len() { &['.', ')'] } else { &['-', '*', '+'] };
    after_number
        .strip_prefix(marks)
        .filter(|rest| rest.starts_with([' ', '\t']))
        .map_or(line, str::trim_start)
}

/// A field's key, form and value, with offsets in its line.
type Found = (Range<usize>, Form, Range<usize>);

/// The key in `line[span]`, without the emphasis and emoji around it.
fn key_in(line: &str, span: Range<usize>) -> Option<Range<usize>> {
    let is_ornament = |c: char| {
        matches!(c, '*' | '_' | ' ' | '\t') || (!c.is_ascii() && (!c.is_alphanumeric() || c == 'ℹ'))
    };
    let written = &line[span.clone()];
    let start = span.end - written.trim_start_matches(is_ornament).len();
    let key = written.trim_matches(is_ornament);
    let is_key = key.len() <= MAX_KEY_BYTES
        && key.starts_with(char::is_alphabetic)
        && key.chars().all(|c| c.is_alphanumeric() || matches!(c, ' ' | '_' | '-' | '\u{300}'..='\u{36f}'));
    is_key.then_some(start..start + key.len())
}

/// The fields of a line that is nothing but `key:: value`, or one or more labels.
fn fields_along_line(line: &str, mut start: usize) -> Vec<Found> {
    let hashes = line[start..].bytes().take_while(|byte| *byte == b'#').count();
    if hashes == 1 {
        return Vec::new();
    }
    start += hashes;
    let mut found = Vec::new();
    while let Some((key, form, value_start)) = opening(line, start) {
        let next = line[value_start..].match_indices(' ').find_map(|(distance, _)| {
            let at = value_start + distance;
            let after = at + DIVIDERS.iter().find(|divider| line[at..].starts_with(**divider))?.len();
            opening(line, after).map(|_| (at, after))
        });
        let (end, next_start) = next.unwrap_or((line.len(), line.len()));
        let is_emphasis_open =
            line[start..key.start].contains('*') && !line[key.end..value_start].contains('*');
        let form = if hashes > 0 { Form::Heading } else { form };
        found.push((key, form, bare_value(line, value_start..end, is_emphasis_open)));
        start = next_start;
    }
    found
}

/// Reads `**Key:**` or `key::` at `start`. Returns the key, the form, and where the rest begins.
fn opening(line: &str, start: usize) -> Option<(Range<usize>, Form, usize)> {
    let colon = start
        + line[start..line.floor_char_boundary(start + MAX_WRITTEN_KEY_BYTES)].find([':', WIDE_COLON])?;
    let key = key_in(line, start..colon)?;
    let (form, rest) = match line[colon..].strip_prefix("::") {
        Some(rest) => (Form::Inline, rest),
        None => (Form::Label, line[colon..].strip_prefix([':', WIDE_COLON])?),
    };
    let is_emphasised = line[start..key.start].contains(['*', '_']);
    let value = if is_emphasised { rest.trim_start_matches(['*', '_']) } else { rest };
    // `https://` and `Day 3:15` are not labels.
    let is_separated = form == Form::Inline
        || !value.starts_with(|c: char| {
            c == '/' || c == ':' || c.is_ascii_digit() && key_ends_in_digit(line, &key)
        });
    is_separated.then_some((key, form, line.len() - value.len()))
}

fn key_ends_in_digit(line: &str, key: &Range<usize>) -> bool {
    line[key.clone()].ends_with(|c: char| c.is_ascii_digit())
}

/// A value without spaces, a closing `<br>` or emphasis around it.
fn bare_value(line: &str, span: Range<usize>, is_emphasis_open: bool) -> Range<usize> {
    let written = &line[span.clone()];
    let mut value = written.trim();
    value = ["<br>", "<br/>", "<br />"]
        .iter()
        .find_map(|tag| value.strip_suffix(tag))
        .unwrap_or(value)
        .trim_end();
    if is_emphasis_open {
        value = value.trim_end_matches('*').trim_end();
    }
    if value.is_empty() {
        let after_space = span.start + usize::from(written.starts_with(' '));
        return after_space..after_space;
    }
    let start = span.end - written.trim_start().len();
    for mark in EMPHASIS {
        let inner = value.strip_prefix(mark).and_then(|rest| rest.strip_suffix(mark));
        if let Some(inner) = inner.filter(|inner| !inner.is_empty() && !inner.contains(mark)) {
            return start + mark.len()..start + mark.len() + inner.len();
        }
    }
    start..start + value.len()
}

/// The fields such as `[gold:: 40]` and `(gold:: 40)` in a line.
fn in_brackets(line: &str) -> Vec<Found> {
    let (mut found, mut position) = (Vec::new(), 0);
    while let Some(colons) = line[position..].find("::").map(|distance| position + distance) {
        let open = line[position..colons].rfind(['[', '(']).map(|distance| position + distance);
        position = colons + 2;
        let Some((open, key)) = open.and_then(|open| Some((open, key_in(line, open + 1..colons)?))) else {
            continue;
        };
        let (opener, closer) = if line[open..].starts_with('[') { (b'[', b']') } else { (b'(', b')') };
        let mut depth = 1;
        let Some(length) = line[position..].bytes().position(|byte| {
            depth += i32::from(byte == opener) - i32::from(byte == closer);
            depth == 0
        }) else {
            break;
        };
        found.push((key, Form::Inline, bare_value(line, position..position + length, false)));
        position += length;
    }
    found
}
