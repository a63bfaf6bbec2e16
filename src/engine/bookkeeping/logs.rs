//! The campaign's own logs: the time, the timeline, and the Downtime of a session's note.

use std::ops::Range;

use serde_json::{Value, json};

use crate::engine::transaction::Transaction;
use crate::engine::transaction::appends::Destination;
use crate::engine::transaction::prose::no_place;
use crate::error::Result;
use crate::markdown::fields::Lookup;
use crate::markdown::literal;
use crate::markdown::outline::{Heading, any_span_contains};
use crate::model::time::{TimelineHeading, Watch};
use crate::model::wording::{LineDate, OwnSection};
use crate::model::{Now, Property};
use crate::storage::change::FieldPath;
use crate::storage::paths::TEMPORAL_INDEX;

const TIMELINE: &str = "canon/timeline.md";
const GM_TIMELINE: &str = "_gm/gm-timeline.md";

/// Sets one key of `temporal-index.json`, which is made if it is missing.
pub fn set_time(transaction: &mut Transaction, key: &str, value: Value, delta: bool) -> Result<()> {
    if transaction.file(TEMPORAL_INDEX)?.is_none() {
        let Now { day, time, session } = transaction.campaign().time_in_notes();
        let start = json!({"current_day": day, "current_time": time.to_string(), "session": session});
        transaction
            .as_bookkeeping(|transaction| transaction.create_file(TEMPORAL_INDEX, format!("{start:#}\n")))?;
    }
    transaction.put(TEMPORAL_INDEX, &FieldPath::of(key), Some(value), delta)
}

/// Between sessions, adds a line that the players will hear of to the last session's note. Nothing is
/// added for a secret call.
pub fn note_downtime(transaction: &mut Transaction, text: &str) -> Result<()> {
    if transaction.is_secret() || transaction.has_gm_access() {
        return Ok(());
    }
    let Some(session) = transaction.narrator_view().sessions().ended() else { return Ok(()) };
    // A late approval may be for something that happened in an earlier session.
    if transaction.now()?.session != transaction.campaign().now()?.session {
        return Ok(());
    }
    transaction.append_log_line(&session.path, OwnSection::Downtime, &literal::line(text))
}

/// Adds a bullet to the timeline under its day and time, making those headings if they are missing. A
/// secret call writes to the GM's own timeline.
pub fn note_in_timeline(transaction: &mut Transaction, day: i64, watch: Watch, text: &str) -> Result<()> {
    let (path, title) = if transaction.is_secret() {
        (GM_TIMELINE.into(), "GM Timeline")
    } else {
        (transaction.special_note("timeline").map_or(TIMELINE.into(), |row| row.path.clone()), "Timeline")
    };
    if transaction.file(&path)?.is_none() {
        let empty = format!("---\ntype: index\n---\n\n# {title}\n");
        transaction.as_bookkeeping(|transaction| transaction.create_file(&path, empty))?;
    }
    let line = transaction.line_with_block_id(&path, &literal::line(text));
    if let LineDate::Session(session) = transaction.line_date(day)? {
        return note_under_session(transaction, &path, session, &line);
    }
    let (section, session) = (watch.title(), transaction.now()?.session);
    let to = Destination { path: &path, key: &format!("{day} {session} {section}"), section: Some(&section) };
    transaction.append_line(to, &line, |transaction| {
        let heading = timeline_heading(transaction, &path, day, watch)?;
        transaction.insert(&path, heading.span.start..heading.content_end, &line, to.section)
    })
}

/// In a campaign that does not count story days, the timeline has a heading for each session, and no times of
/// day.
fn note_under_session(transaction: &mut Transaction, path: &str, session: i64, line: &str) -> Result<()> {
    let title = transaction.campaign().wording().date(LineDate::Session(session));
    let to = Destination { path, key: &title, section: Some(&title) };
    transaction.append_line(to, line, |transaction| {
        let body = 0..transaction.open(path)?.note.body().len();
        // The heading goes after any days of its own session, and before those of later ones.
        let rank = |heading: &Heading| match date_of(heading)? {
            LineDate::Session(session) => Some((session, true)),
            LineDate::Day(_) => Some((TimelineHeading::read(&heading.title)?.session?, false)),
        };
        let heading =
            heading_in_order(transaction, path, body, &format!("## {title}"), (session, true), rank)?;
        transaction.insert(path, heading.span.start..heading.content_end, line, to.section)
    })
}

fn timeline_heading(transaction: &mut Transaction, path: &str, day: i64, watch: Watch) -> Result<Heading> {
    let now = transaction.now()?;
    let wording = transaction.campaign().wording();
    let mut day_line = format!("## {}", wording.date(LineDate::Day(day)));
    if day == now.day {
        day_line += &format!(" ({} - {})", wording.padded_session(now.session), transaction.metadata.today);
    }
    let body = 0..transaction.open(path)?.note.body().len();
    // A session that starts on the day on which the last one ended gets a heading of its own for that day.
    let start_day =
        transaction.view().sessions().note(now.session).and_then(|note| note.int(Property::StartDay));
    let is_shared_day = day == now.day && start_day == Some(day);
    let rank = |heading: &Heading| {
        // A new day goes after a heading such as `Session 1`, unless a later day comes before that.
        let heading_day = date_of(heading)?.day().unwrap_or(i64::MIN);
        let session = || TimelineHeading::read(&heading.title)?.session;
        let is_of_earlier_session =
            is_shared_day && heading_day == day && session().is_some_and(|session| session < now.session);
        Some((heading_day, !is_of_earlier_session))
    };
    let day_heading = heading_in_order(transaction, path, body, &day_line, (day, true), rank)?;
    let day_section = day_heading.span.start..day_heading.end;
    heading_in_order(transaction, path, day_section, &format!("### {}", watch.title()), watch, watch_of)
}

/// The last public heading in `within` for which `order` gives `wanted`. If there is none, `line` is added
/// before the first heading that sorts after `wanted`.
fn heading_in_order<T: Ord>(
    transaction: &mut Transaction,
    path: &str,
    mut within: Range<usize>,
    line: &str,
    wanted: T,
    order: impl Fn(&Heading) -> Option<T>,
) -> Result<Heading> {
    // The second round finds the heading that the first one added.
    for _ in 0..2 {
        let file = transaction.open(path)?;
        let secrets = transaction.secret_spans(&file.note);
        let is_candidate = |heading: &&Heading| {
            within.contains(&heading.span.start) && !any_span_contains(&secrets, heading.span.start)
        };
        let candidates = || file.note.outline().headings.iter().filter(is_candidate);
        if let Some(heading) = candidates().rfind(|heading| order(heading).as_ref() == Some(&wanted)) {
            return Ok(heading.clone());
        }
        let later = candidates().find(|heading| order(heading).is_some_and(|rank| rank > wanted));
        let last = candidates().rfind(|heading| order(heading).is_some());
        let end = later.map(|next| next.span.start).or(last.map(|last| last.end)).unwrap_or(within.end);
        let title = line.trim_start_matches(['#', ' ']);
        transaction
            .as_bookkeeping(|transaction| transaction.insert(path, within.start..end, line, Some(title)))?;
        within.end += transaction.open(path)?.note.body().len().saturating_sub(file.note.body().len());
    }
    Err(no_place(path))
}

fn watch_of(heading: &Heading) -> Option<Watch> {
    if heading.level == 3 { Watch::from_word(&heading.title) } else { None }
}

fn date_of(heading: &Heading) -> Option<LineDate> {
    let title = heading.title.trim_start_matches(|c: char| !c.is_alphanumeric());
    if heading.level == 2 { LineDate::read(title) } else { None }
}
