//! Recognises the markdown within one line: its quote marks and bullet, a callout, and bold labels.

use std::ops::Range;

use crate::markdown::indent_of;

const COLONS: [char; 2] = [':', '：'];

/// A line split into its prefix (quote marks, indentation and a bullet) and the text after that.
pub struct LinePrefix<'a> {
    /// The number of `>` marks.
    pub quotes: usize,
    /// The indentation after the quote marks, in columns. A tab counts as four.
    pub indent: usize,
    /// True if the line starts a list item, numbered or not.
    pub bullet: bool,
    /// The rest of the line, with its line ending.
    pub text: &'a str,
}

impl<'a> LinePrefix<'a> {
    pub fn of(line: &'a str) -> Self {
        let (mut rest, mut quotes) = (line, 0);
        while let Some(quoted) = rest[indent_of(rest)..].strip_prefix('>') {
            rest = quoted.strip_prefix(' ').unwrap_or(quoted);
            quotes += 1;
        }
        let (indentation, rest) = rest.split_at(indent_of(rest));
        let indent = indentation.bytes().map(|byte| if byte == b'\t' { 4 } else { 1 }).sum();
        let item = after_bullet(rest);
        Self { quotes, indent, bullet: item.is_some(), text: item.unwrap_or(rest) }
    }

    pub(super) fn is_blank(&self) -> bool {
        !self.bullet && self.text.trim_start().is_empty()
    }
}

/// The text after a list marker such as `- ` or `12. `, or `None` if there is no marker.
fn after_bullet(text: &str) -> Option<&str> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let markers: &[u8] = if digits > 0 { b".)" } else { b"-*+" };
    if !markers.contains(text.as_bytes().get(digits)?) {
        return None;
    }
    let rest = &text[digits + 1..];
    let gap = indent_of(rest);
    (gap > 0).then_some(&rest[gap..])
}

/// The type and title of the callout that a line opens: `> [!note] Tides` gives `("note", "Tides")`.
pub fn callout(line: &str) -> Option<(&str, &str)> {
    if !line.contains('>') {
        return None;
    }
    let (before, rest) = line.split_once("[!")?;
    let (kind, title) = rest.split_once(']')?;
    let title = title.trim_start_matches(['+', '-']).trim();
    before.trim_end().ends_with('>').then_some((kind, title))
}

/// The text and span of each label on a line. A label is bold text with a colon, as in `**Stakes:**`
/// or `**Stakes**:`, or bold text that starts the line and stands apart from what follows it.
pub fn labels(line: &str) -> impl Iterator<Item = (&str, Range<usize>)> {
    let bold_spans = bold_spans(line, b'*').chain(bold_spans(line, b'_'));
    bold_spans.filter_map(move |bold| as_label(line, bold))
}

/// Each span that starts and ends with a doubled `mark`, such as `**this**`.
fn bold_spans(line: &str, mark: u8) -> impl Iterator<Item = Range<usize>> {
    let bytes = line.as_bytes();
    let find_doubled = move |from: usize| {
        let mut marks = memchr::memchr_iter(mark, &bytes[from..]).map(|distance| from + distance);
        marks.find(|offset| bytes.get(offset + 1) == Some(&mark))
    };
    let mut position = 0;
    std::iter::from_fn(move || {
        let start = find_doubled(position)?;
        position = find_doubled(start + 2)? + 2;
        Some(start..position)
    })
}

fn as_label(line: &str, bold: Range<usize>) -> Option<(&str, Range<usize>)> {
    let label = &line[bold.start + 2..bold.end - 2];
    let rest = line[bold.end..].trim_start_matches(['*', ' ']);
    if let Some(after_colon) = rest.strip_prefix(COLONS) {
        return Some((label, bold.start..line.len() - after_colon.len()));
    }
    if label.trim_end().ends_with(COLONS) {
        return Some((label, bold));
    }
    let starts_line = !LinePrefix::of(&line[..bold.start]).text.contains(char::is_alphanumeric);
    let stands_apart = rest.trim().is_empty() || rest.starts_with(['|', '—', '–', '-', '(']);
    (starts_line && (stands_apart || label.contains(':'))).then_some((label, bold))
}
