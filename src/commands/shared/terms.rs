//! The terms of a thread, which `add-thread` and `update-thread` share.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::assign::Assigner;
use crate::commands::shared::clocks;
use crate::engine::command::NonExhaustive;
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::Lookup;
use crate::model::thread::Priority;
use crate::model::time::TimeOfDay;
use crate::model::{Clock, Kind};

/// The optional terms of a thread. `None` leaves a term as it is, and empty text removes it.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ThreadTerms {
    /// How hard a thread presses.
    pub priority: Option<Priority>,
    /// What the party could do next
    pub next_step: Option<String>,
    /// What stands to be lost
    pub stakes: Option<String>,
    /// The people, places and things in it
    pub involves: Option<Vec<String>>,
    /// The size of its clock, 2 to 12
    pub segments: Option<i64>,
    /// The pace and consequences of its clock
    #[serde(flatten)]
    pub clock: ClockTerms,
    /// The last day to act
    pub due_day: Option<i64>,
    /// A word such as evening, or 14:30
    pub due_time: Option<String>,
    /// The front behind it
    pub front: Option<String>,
    /// For a promise or debt: who owes
    pub owed_by: Option<String>,
    /// To whom it is owed
    pub owed_to: Option<String>,
    /// Who knows of it, if not the whole party
    pub known_by: Option<Vec<String>>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

/// How fast a clock fills, and what comes of it. `None` leaves a term as it is, and empty text removes it.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ClockTerms {
    /// What happens when the clock fills
    pub if_filled: Option<String>,
    /// What happens if no one acts
    pub if_ignored: Option<String>,
    /// Days that time takes to fill a segment; 0 for never
    pub days_per_segment: Option<i64>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

/// The properties that a call gives; empty text stands for one to remove.
pub type Given = Vec<(&'static str, Option<Value>)>;

fn text(value: &Option<String>) -> Option<Value> {
    value.as_deref().map(|text| text.trim().into())
}

impl ClockTerms {
    pub(crate) fn given(&self) -> Given {
        vec![
            ("if_filled", text(&self.if_filled)),
            ("if_ignored", text(&self.if_ignored)),
            ("days_per_segment", self.days_per_segment.map(Value::from)),
        ]
    }
}

impl ThreadTerms {
    pub(crate) fn resizes(&self) -> bool {
        self.segments.is_some()
    }

    /// Resolves every name, so that the call knows whether it is secret before it writes.
    pub(crate) fn given(&self, transaction: &mut Transaction) -> Result<Given> {
        let mut notes = |names: Option<Vec<String>>, kinds: &[Kind], single: bool| -> Result<Option<Value>> {
            let Some(names) = names else { return Ok(None) };
            let names: Vec<String> = names.into_iter().filter(|name| !name.trim().is_empty()).collect();
            let paths: Vec<Value> =
                transaction.find_all(&names, kinds)?.iter().map(|note| note.path.clone().into()).collect();
            Ok(Some(match paths.as_slice() {
                [] => "".into(),
                [only] if single => only.clone(),
                _ => paths.into(),
            }))
        };
        let one = |name: &Option<String>| name.clone().map(|name| vec![name]);
        let time = self.due_time.as_deref().map(|time| {
            if time.is_empty() {
                Ok(String::new())
            } else {
                TimeOfDay::require(time).map(|time| time.to_string())
            }
        });
        let mut given = vec![
            ("priority", self.priority.map(Value::from)),
            ("stakes", text(&self.stakes)),
            ("next_step", text(&self.next_step)),
            ("involves", notes(self.involves.clone(), Kind::ANY, false)?),
            ("front", notes(one(&self.front), &[Kind::Front], true)?),
            ("owed_by", notes(one(&self.owed_by), Kind::ACTORS, true)?),
            ("owed_to", notes(one(&self.owed_to), Kind::ACTORS, true)?),
            ("known_by", notes(self.known_by.clone(), Kind::ACTORS, false)?),
            ("due_day", self.due_day.map(Value::from)),
            ("due_time", time.transpose()?.map(Value::from)),
        ];
        given.extend(self.clock.given());
        Ok(given)
    }

    /// Writes the terms, and says what changed.
    pub(crate) fn write(
        &self,
        transaction: &mut Transaction,
        thread: &Arc<Record>,
        given: Given,
        is_new: bool,
    ) -> Result<Vec<String>> {
        let resized =
            self.segments.map(|segments| resize(transaction, thread, segments, None, !is_new)).transpose()?;
        let said = assign(transaction, thread, given, is_new)?;
        let thread = transaction.reload(thread);
        let refuse = |message: &str, hint: &str| Err(Error::new(Code::InvalidValue, message).with_hint(hint));
        if self.due_time.is_some() && thread.value("due_time").is_some() && thread.value("due_day").is_none()
        {
            return refuse("`due_time` needs a day", "pass `due_day` too");
        }
        if self.clock.days_per_segment.is_some_and(|days| days > 0) && thread.clock().is_none() {
            return refuse("`days_per_segment` needs a clock", "pass `segments` too");
        }
        let view = transaction.view();
        if (self.owed_by.is_some() || self.owed_to.is_some())
            && view
                .referenced_by_property(&thread, "owed_by")
                .iter()
                .any(|who| view.refers(&thread, "owed_to", who))
        {
            return refuse("no one can owe themself", "name two different sides in `owed_by` and `owed_to`");
        }
        if self.due_day.is_some_and(|day| day < view.now().day) {
            transaction.warn(
                "already-due",
                format!(
                    "day {} has passed, so {} is due at once",
                    self.due_day.unwrap_or_default(),
                    thread.name
                ),
            );
        }
        Ok(resized.flatten().into_iter().chain(said).collect())
    }
}

pub fn assign(
    transaction: &mut Transaction,
    note: &Arc<Record>,
    given: Given,
    is_new: bool,
) -> Result<Vec<String>> {
    let note = transaction.reload(note);
    let mut assigner = Assigner::new(transaction, &note, is_new);
    for (key, value) in given {
        match value {
            Some(value) if value == "" => assigner.unset(key)?,
            Some(value) => assigner.set(key, &value)?,
            None => {}
        }
    }
    assigner.finish()
}

/// Gives a note a clock of this size. Without `filled` it keeps what it has, as far as that fits.
pub fn resize(
    transaction: &mut Transaction,
    note: &Arc<Record>,
    segments: i64,
    filled: Option<i64>,
    recorded: bool,
) -> Result<Option<String>> {
    let before = note.clock();
    let after =
        Clock::new(segments, filled.unwrap_or_else(|| before.map_or(0, Clock::filled).min(segments)))?;
    if before == Some(after) && note.int("clock_filled") == Some(after.filled()) {
        return Ok(None);
    }
    transaction.set_key(note, "clock_segments", after.segments())?;
    transaction.set_key(note, "clock_filled", after.filled())?;
    clocks::restart_pace(transaction, note)?;
    let what = format!("clock set to {} of {}", after.filled(), after.segments());
    if recorded {
        transaction.chronicle(note, &what)?;
    }
    Ok(Some(before.map_or(format!("clock {after}"), |before| format!("clock {before} → {after}"))))
}

/// Warns of a description that leaves a model to guess.
pub fn review_description(transaction: &mut Transaction, thread: &Record) {
    let view = transaction.view_for_messages();
    let gaps =
        view.record(&thread.path).map(|thread| view.threads().description_gaps(&thread)).unwrap_or_default();
    gaps.into_iter().for_each(|gap| transaction.warn("vague-description", gap));
}
