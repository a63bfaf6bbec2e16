//! Finds the secrets between two comments, such as `<!-- gm-only -->` and `<!-- /gm-only -->`, and between
//! the spoiler marks of chat programs.

use std::ops::Range;

use memchr::memmem;

use super::vocabulary::{Role, roles};
use super::{Body, LinePrefix, SecretMarkup, SecretSpan, is_escaped};
use crate::markdown::prose::split_block_id;
use crate::markdown::secret_words::split_at_humps;
use crate::markdown::{line_end, line_start, words};

/// A longer comment is a remark, not a marker.
const MAX_MARKER_BYTES: usize = 64;
/// The spoiler marks of Discord and Reddit.
const SPOILER_MARKS: [(&str, &str); 2] = [("||", "||"), (">!", "!<")];

enum Comment {
    Opens,
    Closes,
    /// `<!-- end -->`, which may belong to something else.
    MayClose,
    Remark,
}

pub fn find_between_comments(body: &Body<'_>, secrets: &mut Vec<SecretSpan>) {
    let mut open: Vec<Range<usize>> = Vec::new();
    let mut last_remark = None;
    for comment in body.outline.comments.iter().cloned() {
        let opener = match read_comment(body, &comment) {
            Comment::Opens => {
                open.push(comment);
                continue;
            }
            Comment::Remark => {
                last_remark = Some(comment);
                continue;
            }
            Comment::MayClose => open.pop(),
            // With no marker open, the last remark is taken for the opener: `<!-- gm-only until act 3 -->`.
            Comment::Closes => open.pop().or(last_remark.take()),
        };
        if let Some(opener) = opener {
            last_remark = None;
            secrets.push(body.enclosed(SecretMarkup::PairedComments, opener, Some(comment)));
        }
    }
    if let Some(opener) = open.into_iter().next() {
        // `He lies. <!-- secret -->` is about the words before it.
        let line = line_start(body.text, opener.start);
        let ends_line = body.text[opener.end..line_end(body.text, opener.end)].trim().is_empty();
        let mut secret = body.enclosed(SecretMarkup::PairedComments, opener, None);
        if ends_line {
            secret.span.start = line;
        }
        secrets.push(secret);
    }
}

fn read_comment(body: &Body<'_>, comment: &Range<usize>) -> Comment {
    if comment.len() > MAX_MARKER_BYTES {
        return Comment::Remark;
    }
    // A secret log line is `- %% text %% ^id`, whatever its text.
    let is_log_line = body.text[comment.end..].starts_with(" ^")
        && split_block_id(&body.text[comment.end..line_end(body.text, comment.end)]).1.is_some();
    if is_log_line {
        return Comment::Remark;
    }
    let text = &body.source[comment.clone()];
    let has_slash = text.split(char::is_alphanumeric).next().is_some_and(|start| start.contains('/'));
    let mut words = words::words(&split_at_humps(text));
    if let Some(name) = words.first().and_then(|word| word.strip_prefix("end"))
        && body.rules.is_secret_markup(name)
    {
        return Comment::Closes;
    }
    let has_role = |word: &String, role: Role| roles(std::slice::from_ref(word)).has(role);
    let closes = has_slash || words.iter().any(|word| has_role(word, Role::End));
    words.retain(|word| !has_role(word, Role::Start) && !has_role(word, Role::End) && word != "of");
    let is_named = |words: &[String]| body.rules.is_secret_markup(&words.join(" "));
    // "Begin secret section" and "GM-only content" have a noun that changes nothing.
    let is_noun = |word: &String| matches!(word.as_str(), "section" | "block" | "content" | "part" | "below");
    let is_marker =
        is_named(&words) || words.split_last().is_some_and(|(last, rest)| is_noun(last) && is_named(rest));
    match (is_marker, closes) {
        (true, false) => Comment::Opens,
        (true, true) => Comment::Closes,
        (false, true) if words.is_empty() => Comment::MayClose,
        _ => Comment::Remark,
    }
}

/// `||this||` and `>!this!<`. Both marks must be on one line, since `||` has other uses.
pub fn find_spoilers(body: &Body<'_>, secrets: &mut Vec<SecretSpan>) {
    let text = body.text;
    for (open, close) in SPOILER_MARKS {
        let (mut position, mut end, mut is_table_row) = (0, 0, false);
        for start in memmem::find_iter(text.as_bytes(), open) {
            if start < position || is_escaped(text, start) || body.outline.in_code(start) {
                continue;
            }
            if start >= end {
                end = line_end(text, start);
                let line = LinePrefix::of(&text[line_start(text, start)..end]).text;
                is_table_row = open == "||" && line.starts_with('|') && line.replace(open, "").contains('|');
            }
            let inside = start + open.len();
            let Some(length) = text[inside..end].find(close).filter(|_| !is_table_row) else {
                position = end;
                continue;
            };
            position = inside + length + close.len();
            secrets.push(body.enclosed(
                SecretMarkup::Spoiler,
                start..inside,
                Some(inside + length..position),
            ));
        }
    }
}
