//! The campaign's own logs: the time, the timeline, and the Downtime of a session's note.

use serde_json::{Value, json};

use crate::engine::story::sessions::DOWNTIME;
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::outline::{Heading, covers};
use crate::markdown::plain;
use crate::markdown::words::words;
use crate::model::time::Watch;
use crate::model::{Now, Vocabulary};
use crate::storage::change::FieldPath;
use crate::storage::paths::TEMPORAL_INDEX;

const TIMELINE: &str = "canon/timeline.md";
const GM_TIMELINE: &str = "_gm/gm-timeline.md";

/// Sets one key of `temporal-index.json`, which is made if it is missing.
pub fn set_time(transaction: &mut Transaction, key: &str, value: Value, delta: bool) -> Result<()> {
    if transaction.campaign().file(TEMPORAL_INDEX)?.is_none() {
        let Now { day, time, session } = transaction.campaign().default_time();
        let start = json!({"current_day": day, "current_time": time.to_string(), "session": session});
        transaction
            .as_bookkeeping(|transaction| transaction.create_file(TEMPORAL_INDEX, format!("{start:#}\n")))?;
    }
    transaction.put(TEMPORAL_INDEX, &FieldPath::of(key), Some(value), delta)
}

/// Between sessions, notes something that the players will hear of. Secrets are left out.
pub fn note_downtime(transaction: &mut Transaction, words: &str) -> Result<()> {
    let ended = transaction
        .campaign()
        .narrator()
        .sessions()
        .ended()
        .filter(|_| !transaction.is_secret() && !transaction.has_gm_access());
    let Some(ended) = ended else { return Ok(()) };
    let line = transaction.line_with_block_id(&ended.path, &plain::inert_line(words));
    transaction.as_bookkeeping(|transaction| transaction.append(&ended.path, DOWNTIME, &line))
}

/// Adds a bullet to the timeline, with any headings that it lacks, in order. A secret one goes to
/// the GM's own timeline.
pub fn note_in_timeline(transaction: &mut Transaction, day: i64, watch: Watch, words: &str) -> Result<()> {
    let public = transaction.campaign().special_note("timeline").map_or(TIMELINE, |row| &row.path);
    let path = if transaction.is_secret() { GM_TIMELINE } else { public }.to_owned();
    if transaction.campaign().file(&path)?.is_none() {
        let title = if transaction.is_secret() { "GM Timeline" } else { "Timeline" };
        transaction.as_bookkeeping(|transaction| {
            transaction.create_file(&path, format!("---\ntype: index\n---\n\n# {title}\n"))
        })?;
    }
    let now = transaction.view().now();
    let title = match day == now.day {
        true => format!("## Day {day} (Session {:02} - {})", now.session, transaction.metadata.today),
        false => format!("## Day {day}"),
    };
    let whole = 0..transaction.open(&path)?.note.body().len();
    let of_day = heading_in_order(transaction, &path, whole, &title, day, |heading| {
        day_of(heading).filter(|_| heading.level == 2)
    })?;
    let rank = |watch: Watch| Watch::ALL.iter().position(|own| *own == watch).unwrap_or_default() as i64;
    let order = |heading: &Heading| Watch::from_word(&heading.title).filter(|_| heading.level == 3).map(rank);
    let of_watch = heading_in_order(
        transaction,
        &path,
        of_day.span.start..of_day.end,
        &format!("### {}", watch.title()),
        rank(watch),
        order,
    )?;
    let line = transaction.line_with_block_id(&path, &plain::inert_line(words));
    transaction.insert(&path, of_watch.span.start..of_watch.own_end, &line, Some(&watch.title()))
}

/// The last public heading in `within` whose `order` is `wanted`, added in its place if there is none.
fn heading_in_order(
    transaction: &mut Transaction,
    path: &str,
    within: std::ops::Range<usize>,
    line: &str,
    wanted: i64,
    order: impl Fn(&Heading) -> Option<i64>,
) -> Result<Heading> {
    let mut within = within;
    for _ in 0..2 {
        let file = transaction.open(path)?;
        let hidden = transaction.secret_spans(&file.note);
        let inside = file
            .note
            .outline()
            .headings
            .iter()
            .filter(|h| within.contains(&h.span.start) && !covers(&hidden, h.span.start));
        let ordered: Vec<_> = inside.filter_map(|heading| Some((order(heading)?, heading))).collect();
        if let Some((_, heading)) = ordered.iter().rfind(|(own, _)| *own == wanted) {
            return Ok((*heading).clone());
        }
        let later = ordered.iter().find(|(own, _)| *own > wanted).map(|(_, next)| next.span.start);
        let end = later.or(ordered.last().map(|(_, last)| last.end)).unwrap_or(within.end);
        transaction.as_bookkeeping(|transaction| {
            transaction.insert(path, within.start..end, line, Some(line.trim_start_matches(['#', ' '])))
        })?;
        within.end += transaction.open(path)?.note.body().len().saturating_sub(file.note.body().len());
    }
    Err(crate::engine::transaction::prose::no_place(path))
}

fn day_of(heading: &Heading) -> Option<i64> {
    match words(&heading.title).as_slice() {
        [day, number, ..] if day == "day" => number.parse().ok(),
        _ => None,
    }
}
