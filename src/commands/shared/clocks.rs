//! Moves and resizes clocks, and handles what follows: the Chronicle, due threads and the next tick.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::commands::receipt::ONCE_ANSWERED;
use crate::commands::shared::downtime::DowntimeLog;
use crate::commands::shared::ensure_number_is_readable;
use crate::commands::shared::properties::NoteAge;
use crate::engine::record::Record;
use crate::engine::transaction::{EFFECT, Transaction};
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::fields::Lookup;
use crate::model::thread::ThreadOutcome;
use crate::model::{Clock, Kind, Property, Status, chronicle_wording, iron_vault};
use crate::storage::change::FieldPath;

/// The size of a clock that a call needs and does not give.
const USUAL_SEGMENTS: i64 = 6;

/// Gives an open note a clock of the usual size, if a model's call needs one and it has none.
pub fn assume_clock(transaction: &mut Transaction, note: &Arc<Record>, age: NoteAge) -> Result<Arc<Record>> {
    let has_clock = note.clock().is_some() || note.value(Property::ClockSegments).is_some();
    if transaction.is_models_call && !has_clock && !note.status.is_closed() {
        resize(transaction, note, USUAL_SEGMENTS, None, age)?;
        transaction
            .report_effect(format!("{} had no clock, and gets one of {USUAL_SEGMENTS} segments", note.name));
    }
    Ok(transaction.reload(note))
}

/// Returns the clock of a thread or project. Refuses one that is closed, or has no readable clock.
pub fn running_clock(transaction: &Transaction, note: &Record) -> Result<Clock> {
    if note.status.is_closed() {
        let command = if note.kind == Kind::Project {
            hint::tool("update_entity").on("name", note.id()).setting("status", "active")
        } else {
            hint::tool("update_thread").on("thread", note.id()).with("status", "active")
        };
        return Err(Error::new(Code::RuledOut, format!("{} is {}", note.name, note.status))
            .in_file(&note.source_path)
            .with_hint(Hint::new("reopen it with {}", [command])));
    }
    ensure_number_is_readable(transaction, note, Property::ClockSegments)?;
    ensure_number_is_readable(transaction, note, Property::ClockFilled)?;
    note.clock().ok_or_else(|| {
        Error::new(Code::RuledOut, format!("{} has no clock", note.name))
            .in_file(&note.source_path)
            .with_hint(Hint::new(
                "give it one with {}",
                [hint::tool("set_clock").on("thread", note.id()).on("segments", USUAL_SEGMENTS)],
            ))
    })
}

/// Fills `segments` of a running clock today, for the call's reason. Returns the move, as [`record_move`] does.
pub fn advance(
    transaction: &mut Transaction,
    note: &Record,
    segments: i64,
    downtime: &DowntimeLog,
) -> Result<String> {
    let before = running_clock(transaction, note)?;
    let clock_move = ClockMove {
        before,
        after: before.advanced(segments.saturating_mul(step_of(note)?)),
        day: transaction.now()?.day,
        reason: transaction.reason(),
    };
    record_move(transaction, note, &clock_move, downtime)
}

/// How many segments one step fills. That is one, except on an Iron Vault progress track, where the rank
/// decides.
fn step_of(note: &Record) -> Result<i64> {
    if !iron_vault::is_track(&note.fields) {
        return Ok(1);
    }
    iron_vault::ticks_per_mark(&note.fields).ok_or_else(|| {
        Error::new(Code::BrokenNote, format!("{} is a progress track with no known `rank`", note.name))
            .in_file(&note.source_path)
            .with_hint(format!("use one of {}", iron_vault::RANKS.map(|(rank, _)| rank).join(", ")))
    })
}

/// One change to how full a clock is.
pub struct ClockMove {
    pub before: Clock,
    pub after: Clock,
    /// The day of the Chronicle line. A tick in the middle of a long step of time is earlier than today.
    pub day: i64,
    pub reason: Option<String>,
}

/// Writes a move. A full clock completes a project, and makes a thread due.
///
/// Returns the move as a phrase, such as `Missing Shipment 3/8 → 4/8`.
pub fn record_move(
    transaction: &mut Transaction,
    note: &Record,
    clock_move: &ClockMove,
    downtime: &DowntimeLog,
) -> Result<String> {
    let ClockMove { before, after, day, .. } = *clock_move;
    if before == after {
        return Ok(format!("{} stays at {after}", note.name));
    }
    transaction.put(&note.path, &FieldPath::of(Property::ClockFilled), Some(after.filled().into()), true)?;
    let change = chronicle_wording::clock_moved(before, after);
    transaction.chronicle_on(note, day, &change, clock_move.reason.as_deref())?;
    downtime.record_clock(transaction, note, after)?;
    if after.is_full() && note.kind == Kind::Project {
        transaction.set_key(note, Property::Status, Status::Resolved)?;
        transaction.report_effect(format!("{} is complete", note.name));
    } else if after.is_full() && iron_vault::is_track(&note.fields) {
        transaction.report_effect(format!("every box of {} is filled", note.name));
    } else if after.is_full() {
        announce_due(transaction, note);
    }
    Ok(format!("{} {before} → {after}", note.name))
}

/// Reports that a thread has fallen due, and suggests resolving it and advancing its front.
pub fn announce_due(transaction: &mut Transaction, note: &Record) {
    let view = transaction.view_for_messages();
    let Some(visible_note) = view.record(&note.path) else { return };
    let thread = view.threads().thread(visible_note);
    let live_front = view.threads().front_of(&thread.record).filter(|front| front.status.is_live());

    let causes: Vec<String> = thread.due.iter().map(|due| due.describe()).collect();
    let (path, notice) = (note.path.clone(), format!("DUE: {} ({})", note.name, causes.join("; ")));
    transaction
        .warn_while(EFFECT, move |view| (!view.record(&path)?.status.is_closed()).then(|| notice.clone()));

    let consequence = thread.due.iter().find_map(|due| due.consequence.clone());
    let reason = consequence.unwrap_or_else(|| format!("{} fell due", note.name));
    let outcome = if thread.record.is_promise() { ThreadOutcome::Broken } else { ThreadOutcome::Failed };
    transaction.suggest(
        ONCE_ANSWERED.to_owned(),
        "resolve_thread",
        json!({"thread": note.id(), "outcome": outcome, "reason": reason}),
    );

    let Some(front) = live_front else { return };
    if front.secret {
        transaction.with_gm_access(|transaction| suggest_advancing_front(transaction, &front, Some(reason)));
    } else {
        suggest_advancing_front(transaction, &front, Some(reason));
    }
}

/// Suggests `advance-front`, after one of the front's threads has gone against the party.
pub fn suggest_advancing_front(transaction: &mut Transaction, front: &Record, reason: Option<String>) {
    let args = json!({"front": front.id(), "reason": reason});
    transaction.suggest(format!("{} gains by it", front.name), "advance_front", args);
}

/// If a thread is due, links the event that made it due as a cause of this one.
pub fn link_cause_if_due(transaction: &mut Transaction, thread: &Arc<Record>) {
    if !transaction.view().threads().thread(thread.clone()).due.is_empty() {
        transaction.link_cause(thread.last_due_line().as_ref());
    }
}

/// Gives a note a clock of `segments`. Without `filled`, the filled segments stay, as many as fit.
///
/// Returns the change as a phrase, such as `clock 3/6 → 3/8`, or `None` if nothing changed.
pub fn resize(
    transaction: &mut Transaction,
    note: &Arc<Record>,
    segments: i64,
    filled: Option<i64>,
    age: NoteAge,
) -> Result<Option<String>> {
    if iron_vault::is_track(&note.fields) {
        return Err(Error::new(
            Code::RuledOut,
            format!("{} is a progress track, which has ten boxes", note.name),
        )
        .in_file(&note.source_path)
        .with_hint(
            Hint::new("mark progress with {}", [hint::tool("advance_clock")]).or("change its `rank`"),
        ));
    }
    let before = note.clock();
    let filled = filled.unwrap_or(before.map_or(0, Clock::filled).min(segments));
    let after = Clock::new(segments, filled)?;
    if before == Some(after) && note.int(Property::ClockFilled) == Some(after.filled()) {
        return Ok(None);
    }
    transaction.set_key(note, Property::ClockSegments, after.segments())?;
    transaction.set_key(note, Property::ClockFilled, after.filled())?;
    schedule_next_tick(transaction, note)?;
    if age == NoteAge::Existing {
        transaction.chronicle(note, &chronicle_wording::clock_set(after))?;
    }
    Ok(Some(match before {
        Some(before) => format!("clock {before} → {after}"),
        None => format!("clock {after}"),
    }))
}

/// Sets `next_tick_day` by counting the clock's pace from today, or removes it if there is no pace.
pub fn schedule_next_tick(transaction: &mut Transaction, note: &Arc<Record>) -> Result<()> {
    let note = transaction.unredacted(note);
    let next_tick_day = match visible_pace(transaction, &note) {
        Some(days) => Some(transaction.now()?.day.saturating_add(days)),
        None => None,
    };
    transaction.as_bookkeeping(|transaction| {
        transaction.with_gm_access(|transaction| transaction.unset(&note, Property::GmNextTickDay))?;
        transaction.set(&note, &FieldPath::of(Property::NextTickDay), next_tick_day.map(Value::from))
    })
}

/// Returns the days per segment, as whoever can see the note would work them out.
///
/// A public thread can take its pace from a secret front. A `next_tick_day` would give that front away.
fn visible_pace(transaction: &Transaction, note: &Record) -> Option<i64> {
    note.clock()?;
    let view = if note.secret { transaction.gm_view() } else { transaction.narrator_view() };
    let visible_note = view.record(&note.path)?;
    view.threads().pace(&visible_note)
}
