//! Reads and formats the lines of a note's `## Chronicle` section, which records each change to the note and
//! the reason for it: `- Day 5 · clock 4/8 → 5/8 · The guards were bribed ^7shwar`. In a campaign that does
//! not count story days, a line starts with `Session 4`.

use std::ops::Range;

use super::chronicle_wording::TIME_PASSED;
use super::wording::{LineDate, OwnSection};
use crate::markdown::outline::Outline;
use crate::markdown::prose::{self, split_block_id};
use crate::markdown::secret::LinePrefix;
use crate::markdown::{lines, literal, plain, spliced};

const SEPARATOR: &str = " · ";

/// The text of a new line, without its bullet and block id. Both parts may hold a caller's words, so all
/// markup but links is escaped.
pub fn entry(date: &str, change: &str, reason: Option<&str>) -> String {
    let change = literal::inline(change);
    match reason {
        Some(reason) => format!("{date}{SEPARATOR}{change}{SEPARATOR}{}", literal::inline(reason)),
        None => format!("{date}{SEPARATOR}{change}"),
    }
}

/// One line of the section. A person may have reworded it, so it can have any shape.
#[derive(Debug, Clone)]
pub struct Line {
    /// Where it is in the body.
    pub span: Range<usize>,
    /// The line without its bullet and block id.
    pub text: String,
    /// The block id, without the `^`. It ties the line to the event that wrote it.
    pub block_id: Option<String>,
}

impl Line {
    /// The number in the leading `Day 5`.
    pub fn day(&self) -> Option<i64> {
        self.date()?.day()
    }

    /// The leading `Day 5` or `Session 4`.
    pub fn date(&self) -> Option<LineDate> {
        LineDate::read(&self.text)
    }

    /// The part that says what changed, or the whole text if it has no parts.
    pub fn change(&self) -> &str {
        self.text.split(SEPARATOR).nth(1).unwrap_or(&self.text)
    }

    /// The part that says why, as plain text, or the whole text if it has no parts.
    pub fn reason(&self) -> Option<String> {
        reason_in(&self.text)
    }

    /// See [`story_reason`].
    pub fn story_reason(&self) -> Option<String> {
        story_reason(&self.text)
    }
}

fn reason_in(line: &str) -> Option<String> {
    let reason = if line.contains(SEPARATOR) { line.splitn(3, SEPARATOR).nth(2)? } else { line };
    Some(prose::to_plain_line(reason.trim_end_matches("%%")))
}

/// The reason that a line gives, unless the reason is just "Time passed".
pub fn story_reason(line: &str) -> Option<String> {
    reason_in(line).filter(|reason| reason != TIME_PASSED)
}

/// True if all of a line's text is `~~struck through~~`.
pub fn is_struck(line: &str) -> bool {
    is_struck_text(LinePrefix::of(split_block_id(line).0).text)
}

fn is_struck_text(text: &str) -> bool {
    let text = text.trim();
    text.len() > 4 && text.starts_with("~~") && text.ends_with("~~")
}

/// Returns the line with its text struck through. The bullet and block id stay outside the marks.
pub fn strike_through(line: &str) -> String {
    let before_id = split_block_id(line).0;
    let text = LinePrefix::of(before_id).text;
    let start = before_id.len() - text.len();
    let text = text.trim_end();
    spliced(line, start..start + text.len(), &format!("~~{text}~~"))
}

/// The bullets under every heading of `section`, from top to bottom. Struck ones are left out.
pub fn read(body: &str, outline: &Outline, section: OwnSection) -> Vec<Line> {
    let mut lines = Vec::new();
    for heading in outline.headings.iter().filter(|heading| section.has_title(&heading.title)) {
        let bullets = prose::bullets(body, heading.span.end..heading.end);
        lines.reserve(bullets.len());
        for span in bullets {
            let (bullet, block_id) = split_block_id(&body[span.clone()]);
            let source = LinePrefix::of(bullet).text;
            let text = plain::one_line(source);
            if !text.is_empty() && !is_struck_text(source) {
                lines.push(Line { span, text, block_id: block_id.map(Into::into) });
            }
        }
    }
    lines
}

/// Removes a Chronicle heading that has nothing under it. Once secret lines are removed, such a
/// heading would show that there were some.
pub fn without_empty_section(body: String) -> String {
    let is_heading =
        |line: &str| line.strip_prefix("## ").is_some_and(|title| OwnSection::Chronicle.has_title(title));
    let Some((start, heading)) = lines(&body).find(|(_, line)| is_heading(line)) else { return body };
    let rest = body[start + heading.len()..].trim_start();
    let is_empty = rest.is_empty() || rest.starts_with("# ") || rest.starts_with("## ");
    if is_empty { spliced(&body, start..body.len() - rest.len(), "") } else { body }
}
