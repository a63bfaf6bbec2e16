//! Reads the things in a bulleted list: `- 3 torches`, `- **Shortbow** - Primary weapon`, `- Arrows: 20`.

use std::ops::Range;

use super::count::Counted;
use super::outline::{Heading, Outline, any_span_contains};
use super::prose::split_block_id;
use super::text_fields::without_markers;
use super::words::name_key;
use super::{indent_of, lines, link};

/// The marks that separate a thing from a remark about it.
const REMARK_MARKS: [&str; 6] = [" - ", " – ", " — ", " -- ", ": ", ":** "];
/// A thing is looked for in only this much of a bullet.
const MAX_ENTRY_BYTES: usize = 1000;
/// After one of these labels comes the thing itself: `Weapon: Longsword`.
const SLOT_LABELS: &str = "weapon armor armour shield primary secondary worn wielded equipped carried name";
/// Words that describe a thing or a list, and are never a thing's name.
const NOT_THINGS: &str = "none nothing empty tbd type damage attack range feature weight total note notes";

/// Offsets count from the start of the body.
#[derive(Debug)]
pub struct ItemBullet {
    /// Its line and the lines nested under it.
    pub lines: Range<usize>,
    /// The indent and the bullet's sign.
    pub marker: Range<usize>,
    /// The thing and its count, without a remark. It is empty if the bullet names no thing.
    pub entry: Range<usize>,
}

/// The bullets directly under a heading. A nested bullet is a remark on its parent, unless the parent is a
/// caption such as `- Backpack:`. A bullet's text is read only up to its first `hidden` span.
pub fn find(body: &str, outline: &Outline, heading: &Heading, hidden: &[Range<usize>]) -> Vec<ItemBullet> {
    let text = outline.with_comments_blanked(body);
    let mut bullets: Vec<ItemBullet> = Vec::new();
    for (offset, line) in lines(&text[heading.span.end..heading.content_end]) {
        let start = heading.span.end + offset;
        let (end, indent) = (start + line.len(), indent_of(line));
        if let Some(last) = bullets.last_mut()
            && last.lines.end == start
            && indent > indent_of(&body[last.marker.clone()])
            && !line.trim().is_empty()
        {
            last.lines.end = end;
            continue;
        }
        let marker = start..end - without_markers(line).len();
        let is_bullet = marker.len() > indent && !line[..marker.len()].contains(['>', '\u{feff}']);
        let is_hidden = any_span_contains(hidden, marker.end);
        if !is_bullet || is_hidden || outline.in_code(start + indent) {
            continue;
        }
        let next_start = |spans: &[Range<usize>]| {
            spans.get(spans.partition_point(|span| span.start < marker.end)).map_or(end, |span| span.start)
        };
        let limit = body.floor_char_boundary(end.min(marker.end + MAX_ENTRY_BYTES));
        let public_end = next_start(hidden).min(next_start(&outline.comments)).min(limit);
        let content = split_block_id(&body[marker.end..public_end]).0.trim_end();
        if !content.trim_end_matches('*').ends_with(':') {
            let entry = entry_in(content).unwrap_or(0..0);
            let entry = marker.end + entry.start..marker.end + entry.end;
            bullets.push(ItemBullet { lines: start..end, marker, entry });
        }
    }
    bullets
}

fn entry_in(content: &str) -> Option<Range<usize>> {
    // A task, or a template's `[Primary weapon]`.
    let is_in_brackets = content.starts_with('[') && !content.starts_with("[[") && !content.contains("](");
    if is_in_brackets || content.starts_with("{{") || content.contains("::") {
        return None;
    }
    let is_outside_brackets =
        |at: usize| content[..at].matches(['[', '(']).count() <= content[..at].matches([']', ')']).count();
    let is_outside_bold = |at: usize| content[..at].matches("**").count().is_multiple_of(2);
    let marks = REMARK_MARKS.iter().flat_map(|mark| content.match_indices(mark));
    let remark =
        marks.filter(|(at, mark)| is_outside_brackets(*at) && is_outside_bold(at + mark.len())).min();
    let (end, mark) = remark.unwrap_or((content.len(), ""));
    let (head, rest) = (name_key(&link::strip_links(&content[..end])), end + mark.len());
    let is_among = |words: &str| words.split(' ').any(|word| word == head);
    if is_among(NOT_THINGS) || !head.contains(char::is_alphanumeric) {
        return None;
    }
    if mark.starts_with(':') && content[rest..].chars().all(|c| c.is_ascii_digit() || c == ',') {
        return Some(0..content.len());
    }
    if mark.starts_with(':') && is_among(SLOT_LABELS) {
        return entry_in(&content[rest..]).map(|entry| rest + entry.start..rest + entry.end);
    }
    // The colon of `**Potion:** heals` is inside the bold.
    Some(if mark == ":** " && content.starts_with("**") { 2..end } else { 0..end })
}

/// An entry without its count.
pub fn thing_in(entry: &str) -> String {
    Counted::parse(entry).map_or_else(|| entry.to_owned(), |counted| counted.name().to_owned())
}

impl ItemBullet {
    /// The entry without bold marks.
    pub fn text(&self, body: &str) -> String {
        body[self.entry.clone()].replace("**", "").trim().to_owned()
    }

    /// The bullet's lines with another entry, keeping the old entry's bold marks.
    pub fn with_entry(&self, body: &str, entry: &str) -> String {
        let entry = match body[self.entry.clone()].split("**").collect::<Vec<_>>()[..] {
            ["", _, ""] => format!("**{entry}**"),
            [_, bold, _] if !bold.is_empty() => entry.replacen(bold, &format!("**{bold}**"), 1),
            _ => entry.to_owned(),
        };
        [&body[self.lines.start..self.entry.start], &entry, &body[self.entry.end..self.lines.end]].concat()
    }

    /// The marker of the bullet that comes `distance` after this one: the same sign, or a higher number.
    pub fn marker_after(&self, body: &str, distance: usize) -> String {
        let marker = &body[self.marker.clone()];
        let digits = marker.trim_matches(|c: char| !c.is_ascii_digit());
        match digits.parse::<usize>() {
            Ok(number) => marker.replacen(digits, &number.saturating_add(distance).to_string(), 1),
            Err(_) => marker.to_owned(),
        }
    }
}
