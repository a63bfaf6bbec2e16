//! The lines of a note's `## Chronicle`, where reasons live.

use std::ops::Range;

use crate::markdown::outline::Outline;
use crate::markdown::prose::{self, split_block_id};
use crate::markdown::secret::LinePrefix;
use crate::markdown::{lines, plain, spliced};

pub const CHRONICLE: &str = "Chronicle";
const GAP: &str = " · ";

/// The words of a new line. `what` is the tool's own text, and may hold links.
pub fn entry(day: i64, what: &str, reason: Option<&str>) -> String {
    let what = plain::disarmed(&plain::one_line(what));
    match reason {
        Some(reason) => format!("Day {day}{GAP}{what}{GAP}{}", plain::inert_line(reason)),
        None => format!("Day {day}{GAP}{what}"),
    }
}

/// One line as it stands today, which a person may have reworded.
#[derive(Debug, Clone)]
pub struct Line {
    pub span: Range<usize>,
    /// Without its bullet and block id.
    pub text: String,
    pub block: Option<String>,
}

impl Line {
    pub fn day(&self) -> Option<i64> {
        self.text.strip_prefix("Day ")?.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    }

    /// What changed; the whole line if it no longer has that shape.
    pub fn what(&self) -> &str {
        self.text.split(GAP).nth(1).unwrap_or(&self.text)
    }

    pub fn reason(&self) -> Option<String> {
        let reason = if self.text.contains(GAP) { self.text.splitn(3, GAP).nth(2)? } else { &self.text };
        Some(prose::flat(reason.trim_end_matches("%%")))
    }
}

pub fn is_struck(line: &str) -> bool {
    let words = LinePrefix::of(split_block_id(line).0).text.trim();
    words.len() > 4 && words.starts_with("~~") && words.ends_with("~~")
}

/// A line with its words struck through, and its bullet and block id as they were.
pub fn struck(line: &str) -> String {
    let before_id = split_block_id(line).0;
    let lead = LinePrefix::of(before_id);
    let start = before_id.len() - lead.text.len();
    let words = lead.text.trim_end();
    spliced(line, start..start + words.len(), &format!("~~{words}~~"))
}

/// The bullets of a section that still stand, oldest first.
pub fn read(body: &str, outline: &Outline, section: &str) -> Vec<Line> {
    let sections = outline.headings.iter().filter(|heading| heading.is_titled(section));
    let bullets = sections.flat_map(|heading| prose::bullets(body, heading.span.end..heading.end));
    let line = |span: Range<usize>| {
        let (words, block) = split_block_id(&body[span.clone()]);
        let text = plain::one_line(LinePrefix::of(words).text);
        (!text.is_empty() && !is_struck(&body[span.clone()])).then(|| Line {
            span,
            text,
            block: block.map(Into::into),
        })
    };
    bullets.filter_map(line).collect()
}

/// A Chronicle whose lines are all secret must not show even as a heading.
pub fn without_empty(body: String) -> String {
    if !body.contains(CHRONICLE) {
        return body;
    }
    let Some((at, line)) = lines(&body).find(|(_, line)| line.trim_end() == "## Chronicle") else {
        return body;
    };
    let rest = body[at + line.len()..].trim_start();
    match rest.is_empty() || rest.starts_with("# ") || rest.starts_with("## ") {
        true => spliced(&body, at..body.len() - rest.len(), ""),
        false => body,
    }
}
