//! Finds the secrets that one line introduces: a callout, an inline property or a bold label. Each
//! hides the rest of its quote, bullet or paragraph.

use super::fences::is_fence;
use super::line::{LinePrefix, callout, labels};
use super::{Body, SecretMarkup, SecretSpan};
use crate::markdown::outline::{Outline, parse_heading_line};
use crate::markdown::secret_words::SecretRules;
use crate::markdown::{line_end, lines};

pub fn find(body: &Body<'_>, secrets: &mut Vec<SecretSpan>) {
    let text = body.text;
    let finder = Finder { body, text, outline: body.outline, rules: body.rules };
    let mut position = 0;
    for (start, source) in lines(text) {
        if start < position || !may_have_marker(source) {
            continue;
        }
        let line = Line { source, start, prefix: LinePrefix::of(source) };
        let secret =
            finder.callout(&line).or_else(|| finder.inline_property(&line)).or_else(|| finder.label(&line));
        if let Some(secret) = secret {
            position = secret.span.end;
            secrets.push(secret);
        }
    }
}

/// Rules out plain prose quickly. Every marker has one of these characters.
fn may_have_marker(line: &str) -> bool {
    let bytes = line.as_bytes();
    memchr::memchr3(b'*', b'_', b':', bytes).is_some() || memchr::memchr2(b'>', b'#', bytes).is_some()
}

pub struct Line<'a> {
    pub source: &'a str,
    pub start: usize,
    pub prefix: LinePrefix<'a>,
}

impl Line<'_> {
    pub fn end(&self) -> usize {
        self.start + self.source.len()
    }

    /// The offset of the text after the quote marks and the bullet.
    pub fn text_start(&self) -> usize {
        self.end() - self.prefix.text.len()
    }
}

struct Finder<'a> {
    body: &'a Body<'a>,
    text: &'a str,
    outline: &'a Outline,
    rules: &'a SecretRules,
}

impl Finder<'_> {
    /// `> [!secret]`, or a secret heading inside a quote or a list, such as `> ## Secrets`.
    fn callout(&self, line: &Line<'_>) -> Option<SecretSpan> {
        let is_secret_callout =
            callout(line.source).is_some_and(|(kind, title)| self.rules.is_secret_callout(kind, title));
        let is_nested_secret_heading = parse_heading_line(line.source).is_none()
            && parse_heading_line(line.prefix.text)
                .is_some_and(|(_, title)| self.rules.is_secret_heading(title));
        if !(is_secret_callout || is_nested_secret_heading) || self.outline.in_code(line.text_start()) {
            return None;
        }
        let before_marker = &line.source[..line.source.find(['[', '#']).unwrap_or(0)];
        let end = match before_marker.matches('>').count() {
            0 => block_end(self.text, line, true),
            depth => quote_end(self.text, line.end(), depth),
        };
        Some(SecretSpan::new(line.start..end, SecretMarkup::Callout, line.start..line.end()))
    }

    /// `gm_motive: revenge`, or Dataview's `secret:: revenge`.
    fn inline_property(&self, line: &Line<'_>) -> Option<SecretSpan> {
        let (key, value) = line.prefix.text.split_once(':')?;
        let is_property =
            (key.contains('_') || value.starts_with(':')) && !key.contains([' ', '(', '[', '\\']);
        let key_start = line.text_start();
        if !is_property || !self.rules.is_secret_property(key) || self.outline.in_code(key_start) {
            return None;
        }
        Some(SecretSpan::new(
            line.start..block_end(self.text, line, false),
            SecretMarkup::InlineProperty,
            key_start..key_start + key.len() + 1 + usize::from(value.starts_with(':')),
        ))
    }

    /// `**Secret:** she is the heir`. Text before the label stays public, except in a table row.
    fn label(&self, line: &Line<'_>) -> Option<SecretSpan> {
        if parse_heading_line(line.source).is_some() {
            return None;
        }
        let (_, label) = labels(line.source).find(|(label, span)| {
            self.rules.is_secret_heading(label)
                && !self.body.is_speaker(label, line.start)
                && !self.outline.in_code(line.start + span.start)
        })?;
        let marker = line.start + label.start..line.start + label.end;
        let is_table_row = line.prefix.text.starts_with('|');
        if is_table_row {
            return Some(SecretSpan::new(line.start..line.end(), SecretMarkup::Label, marker));
        }
        let before_label = &self.text[line.text_start().min(marker.start)..marker.start];
        let start = if before_label.contains(char::is_alphabetic) { marker.start } else { line.start };
        let ends_line = !line.source[label.end..].contains(char::is_alphanumeric);
        Some(SecretSpan::new(start..block_end(self.text, line, ends_line), SecretMarkup::Label, marker))
    }
}

/// The end of a quote that is `depth` marks deep. As in CommonMark, a line without the marks still
/// belongs to the quote if it continues a paragraph.
fn quote_end(text: &str, from: usize, depth: usize) -> usize {
    let mut in_paragraph = true;
    for (offset, line) in lines(&text[from..]) {
        let prefix = LinePrefix::of(line);
        let continues_paragraph = in_paragraph && !prefix.is_blank() && parse_heading_line(line).is_none();
        if prefix.quotes < depth && !continues_paragraph {
            return from + offset;
        }
        in_paragraph = !prefix.is_blank();
    }
    text.len()
}

/// The end of the bullet or paragraph that starts on `first_line`. A paragraph also takes in the
/// block after it if it ends in a colon, or if `marker_ends_line` (as a lone `**Secrets**` does).
pub fn block_end(text: &str, first_line: &Line<'_>, marker_ends_line: bool) -> usize {
    let first = &first_line.prefix;
    let from = line_end(text, first_line.start);
    let ends_in_colon = |line: &str| line.trim_end().ends_with(':') && !is_fence(line);
    let mut end = from;
    let mut after_blank = false;
    let mut in_list = first.bullet;
    let mut in_fence = false;
    let mut takes_next_block = !first.bullet && (marker_ends_line || ends_in_colon(first_line.source));
    for (offset, line) in lines(&text[from..]) {
        let prefix = LinePrefix::of(line);
        if !in_fence {
            if prefix.is_blank() {
                after_blank = true;
                continue;
            }
            let is_nested = prefix.indent > first.indent;
            let starts_section = parse_heading_line(line).is_some() && !is_nested;
            let leaves_quote = after_blank && prefix.quotes < first.quotes;
            let continues_block = if first.bullet {
                is_nested || (!after_blank && !prefix.bullet)
            } else {
                is_nested || !after_blank || takes_next_block || (in_list && prefix.bullet)
            };
            if starts_section || leaves_quote || !continues_block {
                break;
            }
        }
        in_fence ^= prefix.text.starts_with("```") || prefix.text.starts_with("~~~");
        in_list |= prefix.bullet;
        takes_next_block = !first.bullet && ends_in_colon(line);
        after_blank = false;
        end = from + offset + line.len();
    }
    end
}
