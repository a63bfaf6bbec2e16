//! The latest story day that a note names. It stands in for a time file that is missing.

use memchr::memmem;

use super::identity::{self, Identity};
use super::time::{LAST_DAY, TimelineHeading};
use super::wording::{LineDate, OwnSection};
use super::{Kind, Property};
use crate::markdown::fields::Lookup;
use crate::markdown::{Note, line_end};

/// A Chronicle grows downwards, so only this many of its last lines are read.
const CHRONICLE_LINES_READ: usize = 8;

/// Reads a session's `start_day` and `end_day`, a timeline's headings, and Chronicle lines. A secret names no day.
pub fn in_note(path: &str, note: &Note, identity: &Identity) -> Option<u32> {
    if identity.hidden_by.is_some() {
        return None;
    }
    let is_public = |offset: &usize| !identity.secrets.iter().any(|secret| secret.span.contains(offset));
    let body = note.body();
    let mut days: Vec<i64> = Vec::new();
    if identity.kind == Kind::Session {
        days.extend(
            [Property::StartDay, Property::EndDay].into_iter().filter_map(|key| note.fields().int(key)),
        );
    }
    let headings = &note.outline().headings;
    if identity::id(path).eq_ignore_ascii_case("timeline") {
        let public = headings.iter().filter(|heading| is_public(&heading.span.start));
        days.extend(public.filter_map(|heading| TimelineHeading::read(&heading.title)?.day));
    }
    if let Some(section) = headings.iter().rfind(|heading| OwnSection::Chronicle.has_title(&heading.title)) {
        let starts =
            memmem::rfind_iter(&body.as_bytes()[..section.end], "\n- ").map(|newline| newline + "\n- ".len());
        let lines = starts.take_while(|start| *start > section.span.start).filter(is_public);
        days.extend(
            lines
                .filter_map(|start| LineDate::read(&body[start..line_end(body, start)]))
                .take(CHRONICLE_LINES_READ)
                .filter_map(LineDate::day),
        );
    }
    days.into_iter().filter(|day| *day <= LAST_DAY).max()?.try_into().ok()
}
