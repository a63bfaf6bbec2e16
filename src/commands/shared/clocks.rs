//! Moving a clock, with all that follows from it.

use std::sync::Arc;

use serde_json::json;

use crate::engine::bookkeeping::logs;
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::Lookup;
use crate::model::{Clock, Kind, Status};
use crate::storage::change::FieldPath;

/// The clock of a thread or project that is still open.
pub fn running_clock(transaction: &Transaction, note: &Record) -> Result<Clock> {
    let refuse = |why: String, hint: String| {
        Error::new(Code::RuledOut, why).in_file(&note.source_path).with_hint(hint)
    };
    if note.status.is_closed() {
        let tool = if note.kind == Kind::Project {
            "update-entity NAME --set status=active"
        } else {
            "update-thread THREAD --status active"
        };
        return Err(refuse(format!("{} is {}", note.name, note.status), format!("reopen it with `{tool}`")));
    }
    ensure_readable(transaction, note, &["clock_segments", "clock_filled"])?;
    note.clock().ok_or_else(|| {
        refuse(format!("{} has no clock", note.name), format!("give it one with `set-clock {} 6`", note.id()))
    })
}

/// Refuses to work from a number that is broken, or is not one.
pub fn ensure_readable(transaction: &Transaction, note: &Record, keys: &[&str]) -> Result<()> {
    let Some(file) = transaction.campaign().file(&note.path)? else { return Ok(()) };
    for key in keys {
        crate::markdown::edit::ensure_writable(&file.note, Some(key))
            .map_err(|error| error.in_file(&note.path))?;
        let is_scalar = note.value(key).is_some_and(|value| !value.is_object() && !value.is_array());
        if is_scalar && note.amount(key).is_none() && !note.list(key).is_empty() {
            return Err(Error::new(Code::BrokenNote, format!("`{key}` is not a number"))
                .in_file(&note.path)
                .at_line(file.note.line_of(key))
                .with_hint("write a plain number there"));
        }
    }
    Ok(())
}

/// Records a clock's move on `day`, and gives it in words.
pub fn move_clock(
    transaction: &mut Transaction,
    note: &Arc<Record>,
    before: Clock,
    after: Clock,
    day: i64,
    reason: Option<&str>,
) -> Result<String> {
    if before == after {
        return Ok(format!("{} stays at {after}", note.name));
    }
    transaction.put(&note.path, &FieldPath::of("clock_filled"), Some(after.filled().into()), true)?;
    let what = format!("clock {} → {} of {}", before.filled(), after.filled(), after.segments());
    transaction.chronicle_on(note, day, &what, reason)?;
    let completes = after.is_full() && note.kind == Kind::Project;
    let view = transaction.campaign().narrator();
    let known = view.record(&note.path).is_some_and(|seen| {
        view.people().party().iter().any(|member| view.threads().is_known_to(&seen, member, true))
    });
    if known {
        let doing = if note.kind == Kind::Project {
            format!("Worked on {}", note.name)
        } else {
            format!("{}: clock", note.name)
        };
        logs::note_downtime(
            transaction,
            &format!("{doing} → {after}{}", if completes { ", complete" } else { "" }),
        )?;
    }
    if completes {
        transaction.set_key(note, "status", Status::Resolved)?;
        transaction.report_effect(format!("{} is complete", note.name));
    } else if after.is_full() {
        announce_due(transaction, note);
    }
    Ok(format!("{} {before} → {after}", note.name))
}

/// Says that a thread has fallen due, and offers the ways to answer it.
pub fn announce_due(transaction: &mut Transaction, note: &Record) {
    let view = transaction.view_for_messages();
    let Some(thread) = view.record(&note.path).map(|note| view.threads().thread(note)) else { return };
    let causes: Vec<String> = thread.due.iter().map(|due| due.words()).collect();
    let front = view.threads().front_of(&thread.record).filter(|front| front.status.is_live());
    let reason = thread
        .due
        .iter()
        .find_map(|due| due.consequence.clone())
        .unwrap_or_else(|| format!("{} fell due", note.name));
    let outcome = if thread.record.is_promise() { "broken" } else { "failed" };
    transaction.report_effect(format!("DUE: {} ({})", note.name, causes.join("; ")));
    transaction.suggest(
        "once the story has answered it".to_owned(),
        "resolve_thread",
        json!({"thread": note.id(), "outcome": outcome, "reason": reason}),
    );
    if let Some(front) = front {
        let offer = |transaction: &mut Transaction| {
            transaction.suggest(
                format!("{} gains by it", front.name),
                "advance_front",
                json!({"front": front.id(), "reason": reason}),
            )
        };
        if front.secret { transaction.with_gm_access(offer) } else { offer(transaction) }
    }
}

/// Counts a thread's pace from today, or stops counting if it has none.
pub fn restart_pace(transaction: &mut Transaction, note: &Arc<Record>) -> Result<()> {
    let (whole, today) = (transaction.unredacted(note), transaction.view().now().day);
    // A pace that comes from a hidden front must not show before it moves the clock.
    let view = if whole.secret { transaction.campaign().gm() } else { transaction.campaign().narrator() };
    let shown = view
        .record(&note.path)
        .and_then(|note| view.threads().pace(&note))
        .filter(|_| whole.clock().is_some());
    transaction.as_bookkeeping(|transaction| {
        transaction.with_gm_access(|transaction| transaction.unset(&whole, "gm_next_tick_day"))?;
        transaction.set(
            &whole,
            &FieldPath::of("next_tick_day"),
            shown.map(|days| today.saturating_add(days).into()),
        )
    })
}
