use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::clocks::{self, ClockMove};
use crate::commands::shared::downtime::DowntimeLog;
use crate::commands::shared::scenes;
use crate::engine::bookkeeping::logs;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::fields::Lookup;
use crate::markdown::words::words;
use crate::model::chronicle_wording::{DEADLINE_MISSED, TIME_PASSED};
use crate::model::downtime::time_passed_line;
use crate::model::situation;
use crate::model::thread::Deadline;
use crate::model::time::{self, LAST_DAY, MAX_DAYS_PER_STEP, MINUTES_A_DAY, TimeOfDay, Watch};
use crate::model::{Kind, Now, Property, clock};
use crate::storage::change::FieldPath;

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
        let after = self.as_meant(transaction, before).target_time(before)?;
        if after.minutes() == before.minutes() {
            return Ok(format!("It is still {}", transaction.view().describe().day_and_time()));
        }
        if after.day > before.day {
            scenes::date_situation(transaction, |text| situation::dated_by_day(text, before.day));
        }
        write_time(transaction, after)?;

        let new_time = transaction.view().describe().day_and_time();
        logs::note_downtime(transaction, &time_passed_line(after.day - before.day, &new_time))?;

        // A campaign can have hundreds of open threads, so nothing inside this loop may scan every note.
        let downtime = DowntimeLog::find(transaction);
        let open_notes =
            transaction.gm_view().records(|row| Kind::CLOCKED.contains(&row.kind) && !row.status.is_closed());
        for note in &open_notes {
            transaction.apply_side_effect(note, |transaction| {
                if after.day > before.day {
                    tick_clock(transaction, note, before.day, after.day, &downtime)?;
                }
                record_missed_deadline(transaction, note, before, after)
            })?;
        }
        Ok(format!("Day {}, {} → {new_time}", before.day, before.describe_time()))
    }
}

impl AdvanceTime {
    /// Reads `tomorrow morning` as a day and a time. A model's `days: 0` beside `to` is treated as filler, so
    /// a time that has passed means tomorrow.
    fn as_meant(&self, transaction: &Transaction, now: Now) -> Self {
        let Some(to) = self.to.as_deref() else { return self.clone() };
        let is_midnight = words(to).iter().any(|word| word == "midnight");
        if is_midnight {
            // The day's number changes at midnight, so tomorrow's midnight starts the day after.
            let days = self.days.filter(|days| *days != 0).or(time::says_tomorrow(to).then_some(2));
            return Self { days, to: Some("00:00".to_owned()), ..self.clone() };
        }
        let has_no_days = self.days.is_none() || (self.days == Some(0) && transaction.is_models_call);
        if !has_no_days {
            return self.clone();
        }
        // After midnight, "tomorrow morning" is a few hours off.
        let is_before_dawn = now.time.minute() < Watch::Dawn.start();
        let is_next_day = time::says_tomorrow(to) && !is_before_dawn;
        let to = if to.trim().eq_ignore_ascii_case("tomorrow") { Watch::Morning.as_str() } else { to };
        Self { days: is_next_day.then_some(1), to: Some(to.to_owned()), ..self.clone() }
    }

    /// Returns the time that the call leads to. It is exact to the minute only if the campaign's time or
    /// one of the arguments is; otherwise it is a part of the day, such as `evening`.
    fn target_time(&self, now: Now) -> Result<Now> {
        let step = self.step_in_minutes()?;
        if step > MAX_DAYS_PER_STEP * MINUTES_A_DAY || now.day + step / MINUTES_A_DAY >= LAST_DAY {
            return Err(Error::new(Code::TooLarge, "one step of time is limited to 36,500 days")
                .in_argument("days")
                .with_hint("take several steps"));
        }
        let mut minutes = now.minutes() + step;
        let time_of_day = self.to.as_deref().map(TimeOfDay::require).transpose()?;
        if let Some(time_of_day) = time_of_day {
            // At 19:30, `to: evening` alone does not wait for tomorrow's evening.
            let is_already_then = step == 0 && time_of_day == TimeOfDay::Watch(now.time.watch());
            if !is_already_then {
                minutes = self.move_to(time_of_day, minutes)?;
            }
        }

        let is_exact = matches!(now.time, TimeOfDay::Minute(_))
            || matches!(time_of_day, Some(TimeOfDay::Minute(_)))
            || self.hours.is_some()
            || self.minutes.is_some();
        let exact_time = TimeOfDay::Minute(minutes % MINUTES_A_DAY);
        let time = if is_exact { exact_time } else { TimeOfDay::Watch(exact_time.watch()) };
        Ok(Now { day: minutes / MINUTES_A_DAY, time, ..now })
    }

    /// Returns the sum of `days`, `hours` and `minutes`, or one day if the call has no arguments.
    fn step_in_minutes(&self) -> Result<i64> {
        if self.days.is_none() && self.hours.is_none() && self.minutes.is_none() && self.to.is_none() {
            return Ok(MINUTES_A_DAY);
        }
        let amounts =
            [("days", self.days, MINUTES_A_DAY), ("hours", self.hours, 60), ("minutes", self.minutes, 1)];
        let mut total: i64 = 0;
        for (argument, amount, minutes_each) in amounts {
            let amount = amount.unwrap_or(0);
            if amount < 0 {
                return Err(runs_backwards(argument));
            }
            total = total.saturating_add(amount.saturating_mul(minutes_each));
        }
        Ok(total)
    }

    /// Returns `time_of_day` on the same day as `minutes`. Both `minutes` and the result count from day 0. If
    /// that time has passed and the call did not fix the day with `days`, it returns that time on the next
    /// day.
    fn move_to(&self, time_of_day: TimeOfDay, minutes: i64) -> Result<i64> {
        let on_same_day = minutes - minutes % MINUTES_A_DAY + time_of_day.minute();
        if on_same_day >= minutes {
            return Ok(on_same_day);
        }
        match self.days {
            None => Ok(on_same_day + MINUTES_A_DAY),
            Some(0) => Err(runs_backwards("to")),
            Some(_) => Ok(on_same_day),
        }
    }
}

fn runs_backwards(argument: &str) -> Error {
    Error::new(Code::RuledOut, "time does not run backwards").in_argument(argument).with_hint(
        Hint::new("{} takes time back", [hint::tool("undo")])
            .and(Hint::new("{} writes in the past", [hint::tool("record_event").flag("day")])),
    )
}

/// Writes the time into `temporal-index.json`.
fn write_time(transaction: &mut Transaction, now: Now) -> Result<()> {
    logs::set_time(transaction, "current_day", now.day.into(), true)?;
    logs::set_time(transaction, "current_time", now.time.watch().into(), false)?;
    if let TimeOfDay::Minute(_) = now.time {
        logs::set_time(transaction, "hour", now.time.to_string().into(), false)?;
    }
    Ok(())
}

/// Fills the segments of a paced clock that fall due by `to_day`, and schedules its next tick.
///
/// The schedule moves on even while a clock is full or dormant, so that one long step equals many short ones.
fn tick_clock(
    transaction: &mut Transaction,
    note: &Record,
    from_day: i64,
    to_day: i64,
    downtime: &DowntimeLog,
) -> Result<()> {
    let Some(before) = note.clock() else { return Ok(()) };
    let Some(days_per_segment) = transaction.gm_view().threads().pace(note) else { return Ok(()) };
    let property = next_tick_property(transaction, note);
    let scheduled_day = note.int(property);
    let first_tick_day = scheduled_day.unwrap_or(from_day.saturating_add(days_per_segment));
    let (tick_count, next_tick_day) = clock::ticks(first_tick_day, days_per_segment, to_day);

    let after = before.advanced(tick_count);
    if note.status.is_live() && after != before {
        let later_ticks = after.filled() - before.filled() - 1;
        let last_tick_day = first_tick_day.saturating_add(later_ticks.saturating_mul(days_per_segment));
        let reason = Some(TIME_PASSED.to_owned());
        let clock_move = ClockMove { before, after, day: last_tick_day.max(from_day), reason };
        transaction.report_effect(format!("{} {before} → {after}", note.name));
        clocks::record_move(transaction, note, &clock_move, downtime)?;
    }

    let is_delta = scheduled_day.is_some();
    transaction.as_bookkeeping(|transaction| {
        transaction.with_gm_access(|transaction| {
            transaction.put(&note.path, &FieldPath::of(property), Some(next_tick_day.into()), is_delta)
        })
    })
}

/// Returns the property that holds the day of a clock's next tick. It is a secret one if the note is
/// public but its pace is not, as when the pace comes from a secret front.
fn next_tick_property(transaction: &Transaction, note: &Record) -> Property {
    let view = transaction.narrator_view();
    let pace_is_hidden = view.record(&note.path).is_some_and(|note| view.threads().pace(&note).is_none());
    if pace_is_hidden { Property::GmNextTickDay } else { Property::NextTickDay }
}

/// Announces a thread whose deadline passed between `before` and `after`, and notes it in the Chronicle.
fn record_missed_deadline(
    transaction: &mut Transaction,
    note: &Record,
    before: Now,
    after: Now,
) -> Result<()> {
    if !note.kind.is_thread() || note.value(Property::DueDay).is_none() {
        return Ok(());
    }
    let visible_note = transaction.view_for_messages().record(&note.path);
    let Some(deadline) = visible_note.and_then(|note| Deadline::read(&note.fields)) else { return Ok(()) };
    if deadline.is_missed(after) && !deadline.is_missed(before) {
        clocks::announce_due(transaction, note);
        transaction.chronicle_on(note, deadline.day, DEADLINE_MISSED, None)?;
    }
    Ok(())
}
