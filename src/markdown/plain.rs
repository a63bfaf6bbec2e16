//! Cleans up text for one line of output, and so that it cannot act as a control sequence in a terminal.

use std::borrow::Cow;

const SENTENCE_ENDS: [&str; 4] = [". ", "! ", "? ", "。"];

fn is_unprintable(c: char) -> bool {
    let changes_text_direction = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    (c.is_control() && c != '\n' && c != '\t') || changes_text_direction
}

/// Removes the control characters that a terminal would obey. Newlines and tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    // A pass over bytes with no early exit compiles to vector instructions.
    let is_plain_ascii = text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~' | b'\n'));
    if is_plain_ascii || !text.contains(is_unprintable) {
        return text.into();
    }
    text.replace(is_unprintable, "").into()
}

/// Trims the text, turns each run of white space into one space, and removes control characters.
pub fn one_line(text: &str) -> String {
    let text = text.trim();
    if is_one_clean_line(text) {
        return text.to_owned();
    }
    let mut line = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
    }
    match printable(&line) {
        Cow::Borrowed(_) => line,
        Cow::Owned(cleaned) => cleaned,
    }
}

/// True if the text has no control characters, and no white space other than single spaces.
fn is_one_clean_line(text: &str) -> bool {
    let is_clean = |c: char| matches!(c, ' '..='~') || !(c.is_whitespace() || is_unprintable(c));
    // As in `printable`, these two passes have no early exit so that they are vectorised.
    let bytes = text.as_bytes();
    let is_plain_ascii = bytes.iter().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'));
    let neighbours = bytes.iter().zip(bytes.get(1..).unwrap_or_default());
    let has_double_space = neighbours.fold(false, |found, (&a, &b)| found | ((a == b' ') & (b == b' ')));
    !has_double_space && (is_plain_ascii || text.chars().all(is_clean))
}

/// Cuts text to about `limit` characters: after a sentence if that keeps over a third of them, and
/// otherwise after a word, with `…` added.
pub fn shortened(text: &str, limit: usize) -> String {
    let Some((cut, _)) = text.char_indices().nth(limit) else { return text.to_owned() };
    let head = &text[..cut];
    let sentence_end = SENTENCE_ENDS.iter().filter_map(|end| Some(head.rfind(end)? + end.len())).max();
    if let Some(end) = sentence_end
        && end > cut / 3
    {
        return head[..end].trim_end().to_owned();
    }
    let whole_words = head.rsplit_once(' ').map_or(head, |(before_last_space, _)| before_last_space);
    format!("{whole_words}…")
}

/// A number with its noun, such as `1 day` or `3 days`.
pub fn count_with_noun(count: impl Into<i128>, noun: &str) -> String {
    match count.into() {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}
