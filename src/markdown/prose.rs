//! Reads a body as a person would: paragraphs, bullets, sections and tags.

use std::ops::Range;

use super::outline::{Outline, covers};
use super::secret::LinePrefix;
use super::{Note, lines, link, plain};

/// A line without its trailing `^block-id`, and that id.
pub fn split_block_id(line: &str) -> (&str, Option<&str>) {
    let is_id = |id: &str| !id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    match line.trim_end().rsplit_once('^').and_then(|(words, id)| Some((words.strip_suffix(' ')?, id))) {
        Some((words, id)) if is_id(id) => (words, Some(id)),
        _ => (line, None),
    }
}

/// Text as one line of words: no link brackets, block ids or bullets.
pub fn flat(text: &str) -> String {
    let mut flat = String::new();
    for line in text.lines() {
        let lead = LinePrefix::of(split_block_id(line).0);
        if !flat.is_empty() {
            let listed = lead.bullet && !flat.ends_with(['.', ':', '!', '?', ';']);
            flat.push_str(if listed { "; " } else { " " });
        }
        flat.push_str(lead.text.trim());
    }
    plain::one_line(&link::unlinked(&flat))
}

/// The runs of lines between blank lines, headings and rules.
pub fn paragraphs(body: &str, outline: &Outline) -> Vec<Range<usize>> {
    let headings: Vec<_> = outline.headings.iter().map(|heading| heading.span.clone()).collect();
    let mut found: Vec<Range<usize>> = Vec::new();
    for (at, line) in lines(body) {
        let is_gap = line.chars().all(|c| c.is_whitespace() || "-*_>".contains(c));
        if is_gap || covers(&headings, at) || covers(&outline.queries, at) {
            continue;
        }
        match found.last_mut() {
            Some(last) if last.end == at => last.end += line.len(),
            _ => found.push(at..at + line.len()),
        }
    }
    found
}

/// The top-level bullets within `range`, each with the lines that continue it.
pub fn bullets(body: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for (at, line) in lines(&body[range.clone()]) {
        let (at, lead) = (range.start + at, LinePrefix::of(line));
        let continues = lead.indent > 1 && !line.trim().is_empty();
        match found.last_mut() {
            Some(last) if last.end == at && continues => last.end += line.len(),
            _ if lead.bullet => found.push(at..at + line.len()),
            _ => {}
        }
    }
    found
}

/// The `#tags` of a note's body, outside its code and its `hidden` parts.
pub fn tags<'a>(note: &'a Note, hidden: &'a [Range<usize>]) -> impl Iterator<Item = &'a str> {
    let outline = note.outline();
    let text = outline.uncommented(note.body());
    memchr::memchr_iter(b'#', text.as_bytes()).filter_map(move |at| {
        let opens = text[..at].chars().next_back().is_none_or(char::is_whitespace);
        let rest = if opens { &text[at + 1..] } else { "" };
        let end = rest.find(|c: char| !c.is_alphanumeric() && !"_-/".contains(c)).unwrap_or(rest.len());
        (end > 0 && !outline.in_code(at) && !covers(hidden, at)).then(|| &rest[..end])
    })
}
