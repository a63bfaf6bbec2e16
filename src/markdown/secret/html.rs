//! Finds the secrets between HTML tags, as Foundry writes them, and between BBCode tags, as World Anvil does.

use std::cell::LazyCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Body, SecretMarkup, SecretSpan, is_escaped};
use crate::markdown::line_end;
use crate::markdown::secret_words::is_hiding_flag;

/// A longer tag is taken for prose.
const MAX_TAG_BYTES: usize = 1000;
const MAX_BBCODE_BYTES: usize = 80;
/// These have no closing tag.
const VOID_ELEMENTS: [&str; 5] = ["img", "br", "hr", "input", "source"];
/// BBCode tags whose parameter decides whether they are secret: `[container:gm-only]`.
const BBCODE_CONTAINERS: [&str; 3] = ["container", "section", "quote"];

/// `<name rest>` or `[name rest]`.
struct Tag<'a> {
    span: Range<usize>,
    name: &'a str,
    rest: &'a str,
    closes: bool,
}

/// The tags that start with the byte `open`, at or after `from` and outside code.
fn tags<'a>(body: &'a Body<'a>, from: usize, open: u8) -> impl Iterator<Item = Tag<'a>> {
    let text = body.text;
    let (close, limit) = if open == b'<' { (b'>', MAX_TAG_BYTES) } else { (b']', MAX_BBCODE_BYTES) };
    memchr::memchr_iter(open, &text.as_bytes()[from..]).filter_map(move |distance| {
        let start = from + distance;
        if text.as_bytes()[..start].ends_with(b"[") && open == b'[' {
            return None;
        }
        let window = &text.as_bytes()[start + 1..text.len().min(start + limit)];
        let length = memchr::memchr2(open, close, window).filter(|length| window[*length] == close)?;
        let inside = &text[start + 1..start + 1 + length];
        let (closes, inside) = inside.strip_prefix('/').map_or((false, inside), |inside| (true, inside));
        let name_length = inside.find(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_'));
        let (name, rest) = inside.split_at(name_length.unwrap_or(inside.len()));
        let is_tag = !name.is_empty() && !is_escaped(text, start) && !body.outline.in_code(start);
        is_tag.then_some(Tag { span: start..start + length + 2, name, rest, closes })
    })
}

/// For the start of each tag, the tag that closes it, allowing for others of its name in between.
fn closing_tags(body: &Body<'_>, open: u8) -> FxHashMap<usize, Range<usize>> {
    let (mut closers, mut unclosed) = (FxHashMap::default(), FxHashMap::<String, Vec<usize>>::default());
    for tag in tags(body, 0, open) {
        let starts = unclosed.entry(tag.name.to_lowercase()).or_default();
        if tag.closes {
            closers.extend(starts.pop().map(|start| (start, tag.span)));
        } else {
            starts.push(tag.span.start);
        }
    }
    closers
}

/// As much of a title as is needed to tell whether it is a marker.
fn start_of(title: &str) -> &str {
    &title[..title.floor_char_boundary(MAX_TAG_BYTES)]
}

pub fn find_elements(body: &Body<'_>, secrets: &mut Vec<SecretSpan>) {
    let (mut position, closers) = (0, LazyCell::new(|| closing_tags(body, b'<')));
    for tag in tags(body, 0, b'<') {
        let is_element = tag.rest.is_empty() || tag.rest.starts_with([' ', '\t', '\r', '\n', '/']);
        if tag.span.start < position || tag.closes || !is_element {
            continue;
        }
        let summary = summary_of(body, &tag);
        let has_secret_title = summary.as_ref().is_some_and(|(title, _)| body.rules.is_secret_heading(title));
        if !has_secret_title && !is_secret_element(body, &tag) {
            continue;
        }
        let marker = tag.span.start..summary.map_or(tag.span.end, |(_, end)| end);
        let is_void = VOID_ELEMENTS.iter().any(|name| tag.name.eq_ignore_ascii_case(name));
        let closer =
            if is_void { Some(marker.end..marker.end) } else { closers.get(&tag.span.start).cloned() };
        let secret = body.enclosed(SecretMarkup::Html, marker, closer);
        position = secret.span.end;
        secrets.push(secret);
    }
}

/// `<h2>GM Notes</h2>` or `[h2]Secrets[/h2]` hides up to the next heading of its level, of any syntax.
pub fn find_headings(body: &Body<'_>, secrets: &mut Vec<SecretSpan>) {
    if memchr::memmem::find(body.text.as_bytes(), b"/h").is_none() {
        return;
    }
    let level_of = |tag: &Tag<'_>| {
        tag.name.strip_prefix('h')?.parse::<usize>().ok().filter(|level| !tag.closes && *level < 10)
    };
    for open in *b"<[" {
        let headings: Vec<_> = tags(body, 0, open).filter_map(|tag| Some((level_of(&tag)?, tag))).collect();
        let closers = LazyCell::new(|| closing_tags(body, open));
        for (level, tag) in &headings {
            let Some(closer) = closers.get(&tag.span.start) else { continue };
            if !body.rules.is_secret_heading(start_of(&body.text[tag.span.end..closer.start])) {
                continue;
            }
            let mut later =
                headings[headings.partition_point(|(_, tag)| tag.span.start < closer.end)..].iter();
            let end =
                later.find(|(other, _)| other <= level).map_or(body.text.len(), |(_, tag)| tag.span.start);
            let in_markdown = &body.outline.headings;
            let later =
                &in_markdown[in_markdown.partition_point(|heading| heading.span.start < closer.end)..];
            let end = (later.iter().take_while(|heading| heading.span.start < end))
                .find(|heading| !heading.underlined && heading.level <= *level)
                .map_or(end, |heading| heading.span.start);
            secrets.push(SecretSpan::new(
                tag.span.start..end,
                SecretMarkup::Section,
                tag.span.start..closer.end,
            ));
        }
    }
}

/// The title of a `<details>` element, and where its `<summary>` ends.
fn summary_of(body: &Body<'_>, details: &Tag<'_>) -> Option<(String, usize)> {
    if !details.name.eq_ignore_ascii_case("details") {
        return None;
    }
    let mut later_tags = tags(body, details.span.end, b'<');
    let summary = later_tags.next().filter(|tag| tag.name.eq_ignore_ascii_case("summary"))?;
    let (mut title, mut position) = (String::new(), summary.span.end);
    for tag in later_tags {
        title += &body.text[position..tag.span.start];
        position = tag.span.end;
        if ["summary", "details"].iter().any(|name| tag.name.eq_ignore_ascii_case(name)) {
            let is_closed = tag.closes && tag.name.eq_ignore_ascii_case("summary");
            if is_closed {
                return Some((title, position));
            }
            break;
        }
    }
    let rest = start_of(&body.text[summary.span.end..]);
    Some((rest[..line_end(rest, 0)].to_owned(), summary.span.end))
}

fn is_secret_element(body: &Body<'_>, tag: &Tag<'_>) -> bool {
    let is_secret = |name: &str| body.rules.is_secret_markup(name);
    let hides = |(key, value): (&str, &str)| match key.to_ascii_lowercase().trim_start_matches("data-") {
        // Foundry adds the class `revealed` to a secret that the GM has shown to the players.
        "class" => {
            value.split_whitespace().any(is_secret)
                && !value.split_whitespace().any(|name| name == "revealed")
        }
        "callout" | "type" => is_secret(value),
        "style" => value.replace(' ', "").to_lowercase().contains("display:none"),
        key => is_hiding_flag(key, if value.is_empty() || value == key { "true" } else { value }),
    };
    is_secret(tag.name) || attributes(tag.rest).any(hides)
}

/// Each key and value in `id=a class="b c" hidden`.
fn attributes(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        text = text.trim_start();
        if text.is_empty() {
            return None;
        }
        let (key, rest) =
            text.split_at(text.find(|c: char| c == '=' || c.is_whitespace()).unwrap_or(text.len()));
        let Some(rest) = rest.trim_start().strip_prefix('=').map(str::trim_start) else {
            text = rest;
            return Some((key, ""));
        };
        let quote = rest.chars().next().filter(|c| matches!(c, '"' | '\'' | '“'));
        let rest = &rest[quote.map_or(0, char::len_utf8)..];
        let ends_value = |c: char| quote.map_or(c.is_whitespace(), |quote| c == quote || c == '”');
        let value;
        (value, text) = rest.split_once(ends_value).unwrap_or((rest, ""));
        Some((key, value))
    })
}

/// An unclosed `[GM]` before a space or a colon is skipped here, because `plain_labels` reads it as a label.
pub fn find_bbcode(body: &Body<'_>, secrets: &mut Vec<SecretSpan>) {
    let bytes = body.text.as_bytes();
    let is_wikilink_bracket = |at: usize| bytes.get(at + 1) == Some(&b'[') || bytes[..at].ends_with(b"[");
    if memchr::memchr_iter(b'[', bytes).all(is_wikilink_bracket) {
        return;
    }
    let (mut position, closers) = (0, LazyCell::new(|| closing_tags(body, b'[')));
    for tag in tags(body, 0, b'[') {
        let after = &body.text[tag.span.end..];
        if tag.span.start < position || tag.closes || !is_secret_bbcode(body, &tag) {
            continue;
        }
        let closer = closers.get(&tag.span.start).cloned();
        let is_alone = body.is_alone_on_its_line(&tag.span);
        // `[secret:123]` stands for a text that is kept elsewhere, and `[Secret: …]` has its text inside the
        // brackets.
        let holds_its_text = tag.rest.starts_with([':', ' ']) && body.rules.is_secret_markup(tag.name);
        if closer.is_none() && (holds_its_text || !(is_alone || after.starts_with(char::is_alphanumeric))) {
            continue;
        }
        let secret = body.enclosed(SecretMarkup::BbCode, tag.span, closer);
        position = secret.span.end;
        secrets.push(secret);
    }
}

fn is_secret_bbcode(body: &Body<'_>, tag: &Tag<'_>) -> bool {
    match tag.rest.strip_prefix([':', '=', '|']) {
        Some(parameter) if BBCODE_CONTAINERS.iter().any(|name| tag.name.eq_ignore_ascii_case(name)) => {
            parameter.split(' ').chain([parameter]).any(|name| body.rules.is_secret_markup(name))
        }
        Some(_) => body.rules.is_secret_markup(tag.name),
        None => body.rules.is_secret_markup(&body.text[tag.span.start + 1..tag.span.end - 1]),
    }
}
