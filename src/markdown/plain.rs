//! Keeps text from being anything but text: to a note's structure, a context, or a terminal.

use std::borrow::Cow;

fn is_unprintable(c: char) -> bool {
    let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    (c.is_control() && c != '\n' && c != '\t') || reorders
}

/// Without the control characters that a terminal would obey.
pub fn printable(text: &str) -> Cow<'_, str> {
    // A pass over bytes with no early exit compiles to vector instructions.
    let is_plain = text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~' | b'\n'));
    match !is_plain && text.contains(is_unprintable) {
        true => text.replace(is_unprintable, "").into(),
        false => text.into(),
    }
}

pub fn one_line(text: &str) -> String {
    printable(&text.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned()
}

/// Text whose comment markers and code fences no longer open or close anything.
pub fn disarmed(text: &str) -> String {
    let mut text = text.replace("<!--", "<! --").replace("-->", "-- >").replace('`', "'");
    for (armed, safe) in [("%%", "% %"), ("~~~", "~ ~ ~")] {
        while text.contains(armed) {
            text = text.replace(armed, safe);
        }
    }
    text
}

/// One line that is safe anywhere in a note, its start included.
pub fn inert_line(text: &str) -> String {
    let line = disarmed(&one_line(text)).replace("**", "\\*\\*").replace("__", "\\_\\_");
    let lower = line.to_lowercase();
    let opens_block = line.starts_with(['#', '>', '-', '=', '+', '*', '|', '<']) || line.starts_with("[!");
    match line.find('_') {
        _ if opens_block => format!("\\{line}"),
        Some(at) if lower.starts_with("gm_") || lower.starts_with("secret_") => {
            crate::markdown::spliced(&line, at..at, "\\")
        }
        _ => line,
    }
}

/// At most about `limit` characters, cut after a sentence or a word.
pub fn shortened(text: &str, limit: usize) -> String {
    let Some((cut, _)) = text.char_indices().nth(limit) else { return text.to_owned() };
    let head = &text[..cut];
    let sentence = [". ", "! ", "? ", "。"].iter().filter_map(|end| Some(head.rfind(end)? + end.len())).max();
    match sentence.filter(|&end| end > cut / 3) {
        Some(end) => head[..end].trim_end().to_owned(),
        None => format!("{}…", head.rsplit_once(' ').map_or(head, |(kept, _)| kept)),
    }
}

/// `1 day`, `3 days`.
pub fn counted(count: impl Into<i128>, noun: &str) -> String {
    match count.into() {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}
