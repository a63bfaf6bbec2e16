use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::clocks;
use crate::engine::bookkeeping::logs;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::Lookup;
use crate::markdown::plain::counted;
use crate::model::thread::Deadline;
use crate::model::time::{LAST_DAY, LONGEST_STEP, MINUTES_A_DAY, TimeOfDay};
use crate::model::{Kind, Now, clock};
use std::sync::Arc;

/// Let story time pass; paced clocks tick and deadlines fall due
///
/// With no argument, one day passes. `to` alone means the next such time.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct AdvanceTime {
    /// Days to pass
    pub days: Option<i64>,
    /// Hours to pass
    pub hours: Option<i64>,
    /// Minutes to pass
    pub minutes: Option<i64>,
    /// dawn, morning, midday, afternoon, evening, night, or 14:30
    pub to: Option<String>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for AdvanceTime {
    const SPEC: CommandSpec = CommandSpec::new("advance_time", &["days"], "2 --to evening");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let before = transaction.now()?;
        let after = self.target(before)?;
        if after.minutes() == before.minutes() {
            return Ok(format!("It is still {}", transaction.view().describe().when()));
        }
        logs::set_time(transaction, "current_day", after.day.into(), true)?;
        logs::set_time(transaction, "current_time", after.time.watch().into(), false)?;
        if let TimeOfDay::Minute(_) = after.time {
            logs::set_time(transaction, "hour", after.time.to_string().into(), false)?;
        }
        let when = transaction.view().describe().when();
        let passed = if after.day > before.day {
            format!("{} passed", counted(after.day - before.day, "day"))
        } else {
            "Time passed".to_owned()
        };
        logs::note_downtime(transaction, &format!("{passed} → {when}"))?;
        for note in transaction
            .campaign()
            .gm()
            .records(|row| Kind::CLOCKED.contains(&row.kind) && !row.status.is_closed())
        {
            transaction.apply_side_effect(&note, |transaction| {
                tick(transaction, &note, before.day, after.day)
                    .and_then(|()| note_deadline(transaction, &note, before, after))
            })?;
        }
        Ok(format!("Day {}, {} → {when}", before.day, before.time_words()))
    }
}

impl AdvanceTime {
    fn target(&self, now: Now) -> Result<Now> {
        let backwards = |argument: &str| {
            Error::new(Code::RuledOut, "time does not run backwards")
                .in_argument(argument)
                .with_hint("`undo` takes time back; `record-event --day` writes in the past")
        };
        let amounts =
            [("days", self.days, MINUTES_A_DAY), ("hours", self.hours, 60), ("minutes", self.minutes, 1)];
        if let Some((argument, ..)) =
            amounts.iter().find(|(_, amount, _)| amount.is_some_and(|amount| amount < 0))
        {
            return Err(backwards(argument));
        }
        let given = amounts
            .iter()
            .filter_map(|(_, amount, unit)| Some((*amount)?.saturating_mul(*unit)))
            .reduce(i64::saturating_add);
        let step = given.unwrap_or(if self.to.is_some() { 0 } else { MINUTES_A_DAY });
        if step > LONGEST_STEP * MINUTES_A_DAY || now.day + step / MINUTES_A_DAY >= LAST_DAY {
            return Err(Error::new(Code::TooLarge, "one step of time is limited to 36,500 days")
                .in_argument("days")
                .with_hint("take several steps"));
        }
        let mut minutes = now.minutes() + step;
        let to = self.to.as_deref().map(TimeOfDay::require).transpose()?;
        if let Some(to) = to.filter(|to| step > 0 || *to != TimeOfDay::Watch(now.time.watch())) {
            let wanted = minutes - minutes % MINUTES_A_DAY + to.minute();
            minutes = match (wanted < minutes, self.days) {
                (true, None) => wanted + MINUTES_A_DAY,
                (true, Some(0)) => return Err(backwards("to")),
                _ => wanted,
            };
        }
        let exact = [Some(now.time), to].iter().any(|time| matches!(time, Some(TimeOfDay::Minute(_))))
            || self.hours.or(self.minutes).is_some();
        let time = TimeOfDay::Minute(minutes % MINUTES_A_DAY);
        Ok(Now {
            day: minutes / MINUTES_A_DAY,
            time: if exact { time } else { TimeOfDay::Watch(time.watch()) },
            ..now
        })
    }
}

/// The count of days runs on while a clock is full or dormant, so that one long step equals many short ones.
fn tick(transaction: &mut Transaction, note: &Arc<Record>, from: i64, to: i64) -> Result<()> {
    let (Some(days), Some(before), true) =
        (transaction.campaign().gm().threads().pace(note), note.clock(), to > from)
    else {
        return Ok(());
    };
    let narrator = transaction.campaign().narrator();
    let pace_is_hidden =
        narrator.record(&note.path).is_some_and(|seen| narrator.threads().pace(&seen).is_none());
    let key = if pace_is_hidden { "gm_next_tick_day" } else { "next_tick_day" };
    let first = note.int(key).unwrap_or(from.saturating_add(days));
    let (due, next) = clock::ticks(first, days, to);
    let after = if note.status.is_live() { before.advanced(due) } else { before };
    if after != before {
        let last_tick = first.saturating_add((after.filled() - before.filled() - 1).saturating_mul(days));
        transaction.report_effect(format!("{} {before} → {after}", note.name));
        clocks::move_clock(transaction, note, before, after, last_tick.max(from), Some("Time passed"))?;
    }
    let (path, moves) = (crate::storage::change::FieldPath::of(key), note.int(key).is_some());
    transaction.as_bookkeeping(|transaction| {
        transaction.with_gm_access(|transaction| transaction.put(&note.path, &path, Some(next.into()), moves))
    })
}

fn note_deadline(transaction: &mut Transaction, note: &Arc<Record>, before: Now, after: Now) -> Result<()> {
    let seen = transaction.view_for_messages().record(&note.path).filter(|seen| seen.kind.is_thread());
    match seen
        .and_then(|seen| Deadline::read(&seen.fields))
        .filter(|deadline| deadline.is_missed(after) && !deadline.is_missed(before))
    {
        Some(deadline) => {
            clocks::announce_due(transaction, note);
            transaction.chronicle_on(note, deadline.day, "deadline missed", None)
        }
        None => Ok(()),
    }
}
