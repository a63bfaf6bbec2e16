//! Leaves out the parts of notes that date themselves after a session, such as `## Session 7` or a
//! Chronicle's `- Day 12 · …`. The ledger knows nothing of such parts if they were written by hand.

use std::collections::BTreeSet;
use std::ops::Range;

use rayon::prelude::*;
use serde_json::Value;

use super::cutoff::Cutoff;
use crate::engine::campaign::{Campaign, Versions};
use crate::markdown::fields::Lookup;
use crate::markdown::outline::Heading;
use crate::markdown::prose::{self, split_block_id};
use crate::markdown::secret::{self, LinePrefix};
use crate::markdown::{Note, edit, link, words};
use crate::model::session::SessionName;
use crate::model::wording::{LineDate, OwnSection};
use crate::model::{Kind, NotePath, Property};
use crate::search::Row;
use crate::search::row::RowFlag;

const DAY_WORDS: [&str; 8] = ["day", "tag", "dia", "jour", "giorno", "dag", "dzien", "день"];
/// A date is looked for in this many bytes at the start of a line.
const OPENING_BYTES: usize = 48;

/// The number in `Session 7` or `Day 2 (Session 07)`.
pub fn session_in(title: &str) -> Option<i64> {
    read_name(title)?.stated_number.map(i64::from)
}

/// The session that a line starts with, as in `Session 7: arrested`, or ends with, as in `Arrested (Session 7)`.
fn session_of_line(line: &str) -> Option<i64> {
    let plain = link::strip_links_cow(line);
    let opening = read_name(opening_of(&plain)).filter(|name| name.opens_with_number);
    let ending =
        plain.trim_end_matches(['.', '*', '_']).strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    let name = opening.or_else(|| read_name(ending?.1).filter(|name| name.opens_with_number))?;
    name.stated_number.map(i64::from)
}

/// Text without a digit is not parsed, since nearly every heading and bullet of a campaign passes through
/// here.
fn read_name(text: &str) -> Option<SessionName> {
    text.contains(char::is_numeric).then(|| SessionName::parse(&link::strip_links_cow(text)))
}

/// The number in a text that starts like `Day 2`.
pub fn day_in(text: &str) -> Option<i64> {
    if let Some(date) = LineDate::read(opening_of(text)) {
        return date.day();
    }
    let words = words::words(opening_of(text));
    let [label, number, ..] = words.as_slice() else { return None };
    if DAY_WORDS.contains(&label.as_str()) { number.parse().ok() } else { None }
}

fn opening_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(OPENING_BYTES)]
}

/// New versions of the notes that have later parts, with those parts removed. Without `last_day`, a part is
/// dated only by a session number.
pub fn without_later_parts(
    campaign: &Campaign,
    cutoff: &Cutoff<'_>,
    later_sessions: &BTreeSet<NotePath>,
    last_day: Option<i64>,
) -> Versions {
    let narrator = campaign.narrator();
    let last_note = narrator.sessions().note(cutoff.session);
    let is_wanted = |row: &&Row| {
        let is_last_note = last_note.as_ref().is_some_and(|note| note.path == row.path);
        row.is_story() && !row.is(RowFlag::Unwritten) && (row.session.is_none() || is_last_note)
    };
    let rows: Vec<&Row> = campaign.rows().filter(is_wanted).collect();
    let shorten = |row: &&Row| {
        let file = campaign.file_of(row)?;
        let dating = Dating { campaign, later_sessions, cutoff, last_day, row, note: &file.note };
        Some((row.path.clone(), Some(dating.shortened()?)))
    };
    rows.par_iter().filter_map(shorten).collect()
}

struct Dating<'a> {
    campaign: &'a Campaign,
    later_sessions: &'a BTreeSet<NotePath>,
    cutoff: &'a Cutoff<'a>,
    last_day: Option<i64>,
    row: &'a Row,
    note: &'a Note,
}

impl Dating<'_> {
    /// Returns `None` if nothing in the note is later.
    fn shortened(&self) -> Option<Note> {
        let mut spans = if self.row.session.is_some() { self.downtime() } else { self.later_spans() };
        if spans.is_empty() {
            return self.without_later_holders(self.note);
        }
        spans.sort_by_key(|span| span.start);
        let body = secret::remove_spans(self.note.body(), spans);
        let note = self.note.with_replaced(self.note.body_start()..self.note.text().len(), &body);
        Some(self.without_later_holders(&note).unwrap_or(note))
    }

    /// The downtime in the session's own note. Where `end-session` was used, the ledger has wound it back.
    fn downtime(&self) -> Vec<Range<usize>> {
        if self.cutoff.ending.is_some() || self.note.fields().value(Property::EndDay).is_none() {
            return Vec::new();
        }
        let section = self
            .note
            .outline()
            .headings
            .iter()
            .find(|heading| OwnSection::Downtime.has_title(&heading.title));
        section.map(|heading| heading.span.start..heading.end).into_iter().collect()
    }

    fn later_spans(&self) -> Vec<Range<usize>> {
        let (body, headings) = (self.note.body(), &self.note.outline().headings);
        let is_timeline = words::words(self.row.id()).iter().any(|word| word == "timeline");
        let is_in_log = |offset: usize| {
            let is_around = |heading: &Heading| (heading.span.end..heading.end).contains(&offset);
            is_timeline
                || headings
                    .iter()
                    .any(|heading| is_around(heading) && OwnSection::Chronicle.has_title(&heading.title))
        };
        let sections = headings
            .iter()
            .filter(|heading| self.is_later_section(heading, is_in_log(heading.span.start)))
            .map(|heading| heading.span.start..heading.end);
        let bullets = prose::bullets(body, 0..body.len()).into_iter();
        let lines = bullets.filter(|span| self.is_later_line(&body[span.clone()], || is_in_log(span.start)));
        sections.chain(lines).collect()
    }

    /// A tool can record an event for a day that is yet to come, so a section stays if it has a line that was
    /// written before the cutoff.
    fn is_later_section(&self, heading: &Heading, is_in_log: bool) -> bool {
        let is_later = self.is_later_session(session_in(&heading.title))
            || (is_in_log && self.is_later_day(day_in(&heading.title)));
        let lines = self.note.body()[heading.span.end..heading.end].lines();
        is_later && lines.map(|line| self.is_later_by_ledger(line)).all(|is_later| is_later != Some(false))
    }

    fn is_later_line(&self, line: &str, is_in_log: impl Fn() -> bool) -> bool {
        self.is_later_by_ledger(line).unwrap_or_else(|| {
            let text = LinePrefix::of(line).text.trim_end();
            self.is_later_session(session_of_line(text))
                || self.opens_with_later_link(text)
                || (self.is_later_day(day_in(text)) && is_in_log())
        })
    }

    /// True for a text such as `[[007 The Fall]]: arrested`.
    fn opens_with_later_link(&self, text: &str) -> bool {
        let text = text.trim_start_matches(['*', '_']);
        if !text.starts_with("[[") {
            return false;
        }
        let target = link::find(text)
            .first()
            .and_then(|link| self.campaign.linked(&self.row.path, &link.target, Kind::ANY));
        target.is_some_and(|target| self.later_sessions.contains(&target.path))
    }

    fn is_later_by_ledger(&self, line: &str) -> Option<bool> {
        self.cutoff.is_line_later(split_block_id(line).1?)
    }

    fn is_later_session(&self, session: Option<i64>) -> bool {
        session.is_some_and(|session| session > self.cutoff.session)
    }

    fn is_later_day(&self, day: Option<i64>) -> bool {
        day.zip(self.last_day).is_some_and(|(day, last_day)| day > last_day)
    }

    /// Removes from a fact the holders who learnt it on a later day. Returns `None` if there are none.
    fn without_later_holders(&self, note: &Note) -> Option<Note> {
        let holders = note.fields().list(Property::Holders);
        let earlier: Vec<Value> =
            holders.iter().filter(|holder| !self.is_later_day(holder.int(Property::Day))).cloned().collect();
        if earlier.len() == holders.len() {
            return None;
        }
        edit::set_property(note, Property::Holders.as_str(), Some(&earlier.into())).ok()
    }
}
