//! Finds the secret blocks that a run of punctuation opens: Admonition's ```` ```ad-secret ````, the
//! container `:::secret`, and `!!! secret`.

use std::ops::Range;

use memchr::memmem;

use super::{Body, LinePrefix, SecretMarkup, SecretSpan};
use crate::markdown::outline::Outline;
use crate::markdown::{line_end, line_start, lines};

const MARKS: [&str; 5] = ["```", "~~~", ":::", "!!!", "???"];
/// The lines with which an Admonition block may begin.
const OPTIONS: [&str; 5] = ["title", "collapse", "icon", "color", "metadata"];
/// Admonitions are looked into to this depth. A deeper one is hidden whole.
const MAX_DEPTH: usize = 8;

/// A line that starts with three or more of one mark.
struct Fence<'a> {
    mark: char,
    length: usize,
    /// What follows the marks, such as `ad-note`.
    info: &'a str,
}

impl<'a> Fence<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let text = LinePrefix::of(line).text;
        if !matches!(text.as_bytes().first(), Some(b'`' | b'~' | b':' | b'!' | b'?')) {
            return None;
        }
        let mark = MARKS.iter().find(|mark| text.starts_with(**mark))?.chars().next()?;
        let info = text.trim_start_matches(mark);
        let is_inline_code = mark == '`' && info.contains('`');
        (!is_inline_code).then_some(Self { mark, length: text.len() - info.len(), info: info.trim() })
    }

    /// The type and title: `note` and `"GM only"` for `!!! ad-note "GM only"`.
    fn kind_and_title(&self) -> (&str, &str) {
        let info = self.info.trim_start_matches(['+', '{', '.', ' ']);
        let (kind, title) = info.split_once([' ', '[', '{', '}']).unwrap_or((info, ""));
        let has_prefix = kind.get(..3).is_some_and(|prefix| prefix.eq_ignore_ascii_case("ad-"));
        (if has_prefix { &kind[3..] } else { kind }, title.trim_start_matches("title="))
    }
}

pub fn is_fence(line: &str) -> bool {
    Fence::of(line).is_some_and(|fence| matches!(fence.mark, '`' | '~' | ':'))
}

pub fn find(body: &Body<'_>, secrets: &mut Vec<SecretSpan>) {
    if MARKS.iter().all(|mark| memmem::find(body.text.as_bytes(), mark.as_bytes()).is_none()) {
        return;
    }
    let mut position = 0;
    for (start, line) in lines(body.text) {
        let Some(fence) = Fence::of(line).filter(|fence| start >= position && !fence.info.is_empty()) else {
            continue;
        };
        let end = start + line.len();
        let marks = end - LinePrefix::of(line).text.len();
        let code = body.outline.code.get(body.outline.code.partition_point(|code| code.end <= marks));
        let code = code.filter(|code| code.contains(&marks));
        if code.is_some_and(|code| code.start < start) {
            continue;
        }
        let is_admonition = fence.info.to_ascii_lowercase().starts_with("ad-");
        let (title, options_end) = if is_admonition { options(body.text, end) } else { ("", end) };
        let (kind, inline_title) = fence.kind_and_title();
        let is_secret = body.rules.is_secret_callout(kind, inline_title)
            || body.rules.is_secret_heading(title)
            || body.rules.is_secret_label(fence.info)
            || inline_title
                .split(' ')
                .any(|class| class.starts_with('.') && body.rules.is_secret_markup(class));
        if is_secret || (is_admonition && body.depth == MAX_DEPTH) {
            let closer = closing_line(body.text, &fence, start, options_end);
            let secret = body.enclosed(SecretMarkup::Fence, start..options_end, closer);
            position = secret.span.end;
            secrets.push(secret);
        } else if is_admonition && let Some(code) = code {
            position = code.end;
            let closing_line = line_start(body.text, code.end - 1);
            find_inside(body, end..closing_line.max(end), secrets);
        }
    }
}

/// An Admonition block is code to markdown, but its plugin shows it as prose, so markers count inside it.
fn find_inside(body: &Body<'_>, inside: Range<usize>, secrets: &mut Vec<SecretSpan>) {
    let source = &body.source[inside.clone()];
    let found = super::find_spans(source, &Outline::read(source), body.rules, body.depth + 1);
    let moved = |range: Range<usize>| inside.start + range.start..inside.start + range.end;
    secrets.extend(found.into_iter().map(|secret| SecretSpan {
        span: moved(secret.span),
        rule: secret.rule,
        marker: moved(secret.marker),
        closer: moved(secret.closer),
    }));
}

/// The `title:` of the Admonition block whose second line starts at `from`, and where its options end.
fn options(text: &str, from: usize) -> (&str, usize) {
    let (mut title, mut end) = ("", from);
    for (offset, line) in lines(&text[from..]).filter(|(_, line)| !LinePrefix::of(line).is_blank()) {
        let Some((key, value)) = LinePrefix::of(line).text.split_once(':') else { break };
        if !OPTIONS.iter().any(|option| key.eq_ignore_ascii_case(option)) {
            break;
        }
        if key.eq_ignore_ascii_case("title") {
            title = value.trim();
        }
        end = from + offset + line.len();
    }
    (title, end)
}

/// The line that closes the block that starts at `start`. It is empty if indentation alone ends the block.
fn closing_line(text: &str, opening: &Fence<'_>, start: usize, from: usize) -> Option<Range<usize>> {
    let later_lines = lines(&text[from..]).map(|(offset, line)| (from + offset, line));
    let mut later_lines = later_lines.filter(|(_, line)| !LinePrefix::of(line).is_blank()).peekable();
    let indent = LinePrefix::of(&text[start..line_end(text, start)]).indent;
    let is_indented = |(_, line): &(usize, &str)| LinePrefix::of(line).indent > indent;
    let may_be_indented = matches!(opening.mark, '!' | '?');
    if may_be_indented && later_lines.peek().is_some_and(is_indented) {
        let (last_start, last_line) = later_lines.take_while(is_indented).last()?;
        let end = last_start + last_line.len();
        return Some(end..end);
    }
    // A nested block takes the next closing line, although markdown would end the outer block there.
    let mut depth = 1;
    for (offset, line) in later_lines {
        let fence =
            Fence::of(line).filter(|fence| fence.mark == opening.mark && fence.length >= opening.length);
        match fence {
            Some(fence) if fence.info.is_empty() => depth -= 1,
            Some(_) => depth += 1,
            None if may_be_indented && line.trim() == "--- admonition" => depth -= 1,
            None => {}
        }
        if depth == 0 {
            return Some(offset..offset + line.len());
        }
    }
    None
}
