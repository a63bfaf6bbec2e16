//! Finds the paragraphs, bullets and tags of a note's body, and turns markdown into plain text.

use std::ops::Range;

use super::outline::{Outline, any_span_contains};
use super::secret::LinePrefix;
use super::{Note, lines, link, plain};

/// Splits `text ^block-id` into the text and the id. A line without an id is returned as it is.
pub fn split_block_id(line: &str) -> (&str, Option<&str>) {
    let trimmed = line.trim_end();
    let is_id_byte = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'-';
    let id_length = trimmed.bytes().rev().take_while(is_id_byte).count();
    let (before, id) = trimmed.split_at(trimmed.len() - id_length);
    match before.strip_suffix(" ^") {
        Some(text) if !id.is_empty() => (text, Some(id)),
        _ => (line, None),
    }
}

/// Turns markdown into one line without link brackets, block ids or bullets. List items are joined
/// with semicolons.
pub fn to_plain_line(text: &str) -> String {
    let mut joined = String::with_capacity(text.len());
    for line in text.lines() {
        let prefix = LinePrefix::of(split_block_id(line).0);
        if !joined.is_empty() {
            let needs_semicolon = prefix.bullet && !joined.ends_with(['.', ':', '!', '?', ';']);
            joined.push_str(if needs_semicolon { "; " } else { " " });
        }
        joined.push_str(prefix.text.trim());
    }
    plain::one_line(&link::strip_links_cow(&joined))
}

/// The runs of lines between blank lines, headings, horizontal rules and plugins' queries.
pub fn paragraphs(body: &str, outline: &Outline) -> Vec<Range<usize>> {
    let headings: Vec<_> = outline.headings.iter().map(|heading| heading.span.clone()).collect();
    let mut paragraphs: Vec<Range<usize>> = Vec::new();
    for (start, line) in lines(body) {
        let is_blank_or_rule = line.chars().all(|c| c.is_whitespace() || matches!(c, '-' | '*' | '_' | '>'));
        if is_blank_or_rule
            || any_span_contains(&headings, start)
            || any_span_contains(&outline.queries, start)
        {
            continue;
        }
        match paragraphs.last_mut() {
            Some(last) if last.end == start => last.end += line.len(),
            _ => paragraphs.push(start..start + line.len()),
        }
    }
    paragraphs
}

/// The top-level bullets within `range`, each with the indented lines that continue it.
pub fn bullets(body: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let mut bullets: Vec<Range<usize>> = Vec::new();
    for (offset, line) in lines(&body[range.clone()]) {
        let start = range.start + offset;
        let prefix = LinePrefix::of(line);
        let is_continuation = prefix.indent > 1 && !line.trim().is_empty();
        match bullets.last_mut() {
            Some(last) if last.end == start && is_continuation => last.end += line.len(),
            _ if prefix.bullet => bullets.push(start..start + line.len()),
            _ => {}
        }
    }
    bullets
}

/// The `#tags` in a note's body, without the `#`. Those in code or in a `hidden` span are left out.
pub fn tags<'a>(note: &'a Note, hidden: &'a [Range<usize>]) -> impl Iterator<Item = &'a str> {
    let outline = note.outline();
    let text = outline.with_comments_blanked(note.body());
    memchr::memchr_iter(b'#', text.as_bytes()).filter_map(move |hash| {
        let tag = tag_at(text, hash)?;
        (!outline.in_code(hash) && !any_span_contains(hidden, hash)).then_some(tag)
    })
}

/// The tag that the `#` at offset `hash` starts, if it starts one.
fn tag_at(text: &str, hash: usize) -> Option<&str> {
    let starts_word = text[..hash].chars().next_back().is_none_or(char::is_whitespace);
    if !starts_word {
        return None;
    }
    let rest = &text[hash + 1..];
    let is_tag_char = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '/');
    let length = rest.find(|c| !is_tag_char(c)).unwrap_or(rest.len());
    (length > 0).then_some(&rest[..length])
}
