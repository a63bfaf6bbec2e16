//! Finds the labels that are not bold: `Secret: …`, `*GM note:* …`, `(GM: …)`, `[secret:: …]`, `[GM] …` and
//! `… (GM only)`. These could be prose, so a label counts only if it is a marker and nothing more.

use std::ops::Range;

use super::blocks::{Line, block_end};
use super::fences::is_fence;
use super::{Body, LinePrefix, SecretMarkup, SecretSpan, is_escaped};
use crate::markdown::lines;
use crate::markdown::outline::parse_heading_line;
use crate::markdown::prose::split_block_id;

const MAX_LABEL_BYTES: usize = 72;
const BRACKETS: [char; 3] = ['(', '[', '{'];
const EMPHASIS: [char; 4] = ['*', '_', '=', '~'];
/// The tags that other tools write for emphasis and paragraphs.
const TAGS: [&str; 6] = ["b", "i", "u", "em", "strong", "p"];
const WIDE_COLON: &str = "：";
const MAX_LONE_LABEL_BYTES: usize = 32;
const DASHES: [&str; 4] = [" - ", " -- ", "—", " – "];
/// What separates the parts of a log line. A caller's reason follows it, and is not a label.
const LOG_SEPARATOR: &str = " · ";

pub fn find(body: &Body<'_>, secrets: &mut Vec<SecretSpan>) {
    let (mut found, mut marks) = (Found::default(), Vec::new());
    for (start, source) in lines(body.text) {
        if source.len() < 3 || parse_heading_line(source).is_some() || is_fence(source) {
            continue;
        }
        let line = Line { source, start, prefix: LinePrefix::of(source) };
        let finder = Finder { body, line: &line };
        let mut add = |secret: Option<SecretSpan>, found: &mut Found| {
            if let Some(secret) = secret.filter(|secret| !body.outline.in_code(secret.marker.start)) {
                found.add(&secret, body.text);
                secrets.push(secret);
            }
        };
        if start >= found.label_end {
            add(finder.label_without_colon(), &mut found);
        }
        let ascii_marks =
            memchr::memchr3_iter(b':', b'(', b'[', source.as_bytes()).map(|at| (at, &source[at..=at]));
        let wide_colons = memchr::memchr_iter(WIDE_COLON.as_bytes()[0], source.as_bytes())
            .filter(|at| source[*at..].starts_with(WIDE_COLON));
        marks.clear();
        marks.extend(wide_colons.map(|at| (at, WIDE_COLON)).chain(ascii_marks));
        marks.sort_unstable();
        for &(offset, mark) in &marks {
            let at = start + offset;
            let secret = match mark {
                _ if is_escaped(body.text, at) => None,
                "(" | "[" if found.covers_label_at(at, start) => None,
                "(" | "[" => finder.remark(at),
                _ => finder.label(at..at + mark.len(), &found),
            };
            add(secret, &mut found);
        }
    }
}

/// The latest secret of each kind. One may open inside a secret of another kind, and close after it.
#[derive(Default)]
struct Found {
    label_end: usize,
    /// In the order of [`BRACKETS`].
    in_brackets: [Range<usize>; 3],
}

impl Found {
    fn add(&mut self, secret: &SecretSpan, text: &str) {
        let marker = text[secret.marker.clone()].trim_start_matches('^');
        match BRACKETS.iter().position(|bracket| marker.starts_with(*bracket)) {
            Some(kind) if secret.rule == SecretMarkup::Brackets => {
                self.in_brackets[kind] = secret.span.clone()
            }
            _ => self.label_end = secret.span.end.max(self.label_end),
        }
    }

    /// True inside a labelled secret, and inside brackets that opened on the same line.
    fn covers_label_at(&self, at: usize, line_start: usize) -> bool {
        at < self.label_end || self.in_brackets.iter().any(|span| span.start >= line_start && at < span.end)
    }
}

struct Finder<'a> {
    body: &'a Body<'a>,
    line: &'a Line<'a>,
}

impl Finder<'_> {
    /// `Secret - she lies`, a table row that starts with `| Secret |`, or a line `*GM only*` or `SECRET`.
    fn label_without_colon(&self) -> Option<SecretSpan> {
        let (text, start) = (self.line.prefix.text, self.line.text_start());
        let head = &text[..text.floor_char_boundary(MAX_LABEL_BYTES)];
        if let Some(row) = head.strip_prefix('|') {
            let label = row.split_once('|')?.0;
            let marker = start + 1..start + 1 + label.len();
            return self.is_label(label, start).then(|| self.rest_of_block(marker));
        }
        let stands_out = || text.starts_with(EMPHASIS) || !text.contains(char::is_lowercase);
        if text.len() <= MAX_LONE_LABEL_BYTES
            && !self.line.prefix.bullet
            && stands_out()
            && !text.contains([':', '：', '(', '[', '-', '—', '–', '|', '.', '!', '?'])
            && self.is_label(text.trim(), start)
        {
            return Some(self.rest_of_block(start..start + text.trim_end().len()));
        }
        // Each long dash starts with the same byte.
        memchr::memchr2(b'-', "—".as_bytes()[0], head.as_bytes())?;
        let (length, dash) = DASHES.iter().filter_map(|dash| Some((head.find(dash)?, dash))).min()?;
        let label = &head[..length];
        let is_label = !label.contains([':', '(', '[', '\\']) && self.is_label(label, start);
        is_label.then(|| self.rest_of_block(start..start + length + dash.trim_end().len()))
    }

    /// The secret whose label ends at this colon.
    /// Inside a secret of its own kind, it adds nothing.
    fn label(&self, colon: Range<usize>, found: &Found) -> Option<SecretSpan> {
        let text = self.body.text;
        let start = self.label_start(colon.start)?;
        let bracket_kind = BRACKETS.iter().position(|bracket| text[..start].ends_with(*bracket));
        let is_nested = match bracket_kind {
            Some(kind) => colon.start < found.in_brackets[kind].end,
            None => found.covers_label_at(colon.start, self.line.start),
        };
        if is_nested {
            return None;
        }
        let is_field = text[colon.end..].starts_with(':');
        let label = without_tags(&text[start..colon.start]).trim_matches(EMPHASIS).trim();
        // In prose `gm_motive:` is a key, and "Secret door:" is not.
        let is_key = is_field || (!label.contains([' ', '-']) && label.len() > "secret".len());
        let is_secret =
            (is_key && self.body.rules.is_secret_property(label) && !self.is_exempt(label, start))
                || self.is_label(label, start);
        if !is_secret || text[colon.end..].starts_with("//") {
            return None;
        }
        let after_colon = text[colon.end..self.line.end()].trim_start_matches(':');
        let end = self.line.end() - without_closing_emphasis(after_colon).len();
        if bracket_kind.is_some() {
            return self.in_brackets(start - 1..end);
        }
        let start = start + text[start..end].len() - text[start..end].trim_start().len();
        let mut secret = self.rest_of_block(start..end);
        if is_field {
            secret.rule = SecretMarkup::InlineProperty;
        }
        (!self.is_in_log_line(start)).then_some(secret)
    }

    /// Where the words before a colon begin: with the line, a sentence, a bracket, a cell or some emphasis.
    fn label_start(&self, colon: usize) -> Option<usize> {
        let line_start = self.line.text_start().min(colon);
        let from = self.body.text.ceil_char_boundary(colon.saturating_sub(MAX_LABEL_BYTES).max(line_start));
        let mut before = without_closing_tag(&self.body.text[from..colon]);
        // "Secret (DC 15):"
        if let Some((label, _)) =
            before.trim_end_matches(EMPHASIS).strip_suffix(')').and_then(|s| s.rsplit_once('('))
        {
            before = label;
        }
        let mut next = ' ';
        for (offset, c) in before.char_indices().rev() {
            let after = offset + c.len_utf8();
            let is_boundary = match c {
                '(' | '[' | '{' | '|' | '>' | ']' | '。' => true,
                '.' | '!' | '?' | ';' => next == ' ',
                ':' => before[..offset].ends_with(']'),
                ' ' => EMPHASIS.contains(&next) && before[after..].contains(char::is_alphanumeric),
                _ => false,
            };
            if is_boundary {
                return Some(from + after);
            }
            next = c;
        }
        (from == line_start).then_some(from)
    }

    /// `(GM: she lies)`. The marker starts at the bracket, and the secret may run over several lines.
    fn in_brackets(&self, mut marker: Range<usize>) -> Option<SecretSpan> {
        let text = self.body.text;
        let open = text.as_bytes()[marker.start];
        let is_link = open == b'[' && text[..marker.start].ends_with('[');
        if is_link || is_escaped(text, marker.start) {
            return None;
        }
        let close = match open {
            b'(' => b')',
            b'[' => b']',
            _ => b'}',
        };
        let mut depth = 1;
        let brackets = memchr::memchr2_iter(open, close, &text.as_bytes()[marker.end..]);
        let closer = brackets.map(|distance| marker.end + distance).find(|at| {
            depth += if text.as_bytes()[*at] == open { 1 } else { -1 };
            depth == 0
        });
        // `^[…]` is an inline footnote.
        marker.start -= usize::from(text[..marker.start].ends_with('^'));
        Some(self.body.enclosed(SecretMarkup::Brackets, marker, closer.map(|at| at..at + 1)))
    }

    /// `[GM] she lies` or `She lies (GM only)`. In mid-sentence it is prose: "a door (secret) leads down".
    fn remark(&self, open: usize) -> Option<SecretSpan> {
        let text = self.body.text;
        let rest = &text[open + 1..text.floor_char_boundary(self.line.end().min(open + MAX_LABEL_BYTES))];
        if rest.starts_with(['[', '/', '^', '!']) || text[..open].ends_with(['[', ']', '!']) {
            return None;
        }
        let label = &rest[..rest.find([')', ']'])?];
        let end = open + label.len() + 2;
        if label.contains([':', '(', '['])
            || text[end..].starts_with(['(', '['])
            || !self.is_label(label, open)
        {
            return None;
        }
        let before = text[self.line.text_start().min(open)..open].trim_end_matches([' ', '*', '_', '=']);
        let after = split_block_id(&text[end..self.line.end()]).0.trim_start_matches([' ', '*', '_', '=']);
        let starts_sentence = !before.contains(char::is_alphabetic) || before.ends_with(['.', '!', '?', '|']);
        let ends_sentence = after.trim().is_empty() || after.starts_with(['.', ':', '|']);
        // With a closing tag it is BBCode, which `html` handles.
        let is_closed = || text[end..self.line.end()].contains("[/");
        if !(starts_sentence || ends_sentence) || self.is_in_log_line(open) || is_closed() {
            return None;
        }
        if !ends_sentence
            || (starts_sentence && after.contains(char::is_alphanumeric) && after.starts_with(':'))
        {
            return Some(self.rest_of_block(open..end + usize::from(text[end..].starts_with(':'))));
        }
        // Taking the remark off must not leave a space before a full stop.
        let takes_space = !before.is_empty() && text[..open].ends_with(' ') && !text[end..].starts_with(' ');
        let mut secret = self.rest_of_block(open - usize::from(takes_space)..end);
        secret.span.start = self.line.start;
        secret.rule = SecretMarkup::Remark;
        Some(secret)
    }

    fn is_label(&self, label: &str, at: usize) -> bool {
        self.body.rules.is_secret_label(label) && !self.is_exempt(label, at)
    }

    fn is_exempt(&self, label: &str, at: usize) -> bool {
        self.body.rules.is_listed_as_public(label) || self.body.is_speaker(label, at)
    }

    fn is_in_log_line(&self, offset: usize) -> bool {
        self.line.prefix.bullet && self.body.text[self.line.start..offset].contains(LOG_SEPARATOR)
    }

    /// As for a bold label, text before the marker stays public, except in a table row.
    fn rest_of_block(&self, marker: Range<usize>) -> SecretSpan {
        let (text, line) = (self.body.text, self.line);
        if line.prefix.text.starts_with('|') {
            return SecretSpan::new(line.start..line.end(), SecretMarkup::Label, marker);
        }
        let before = text[line.text_start().min(marker.start)..marker.start].trim_start_matches("[x]");
        let start =
            if without_tags(before).contains(char::is_alphabetic) { marker.start } else { line.start };
        let stands_alone =
            start == line.start && !text[marker.end..line.end()].contains(char::is_alphanumeric);
        SecretSpan::new(start..block_end(text, line, stands_alone), SecretMarkup::Label, marker)
    }
}

/// The text without the tag that opens it, or closes it: `<b>Secret</b>` gives `Secret`.
fn without_tags(text: &str) -> &str {
    let opened = text.strip_prefix(['<', '[']).and_then(|rest| rest.split_once(['>', ']']));
    without_closing_tag(opened.filter(|(name, _)| TAGS.contains(name)).map_or(text, |(_, rest)| rest))
}

fn without_closing_tag(text: &str) -> &str {
    let closed = text.strip_suffix(['>', ']']).and_then(|rest| rest.rsplit_once(['<', '[']));
    closed.filter(|(_, name)| name.starts_with('/')).map_or(text, |(rest, _)| rest)
}

/// What follows a colon, without the `*` that closes an italic label.
fn without_closing_emphasis(text: &str) -> &str {
    let rest = text.trim_start_matches(EMPHASIS);
    if rest.starts_with(char::is_alphanumeric) { text } else { rest }
}
