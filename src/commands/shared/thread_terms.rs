//! The optional arguments that `add-thread`, `update-thread` and `set-clock` share.

use std::slice;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::commands::shared::properties::{NoteAge, PropertyUpdates};
use crate::commands::shared::{clocks, newcomers};
use crate::engine::command::NonExhaustive;
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::engine::visibility::View;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::fields::Lookup;
use crate::model::thread::Priority;
use crate::model::time::{self, TimeOfDay};
use crate::model::{Kind, Property};

/// The optional terms of a thread. `None` leaves a term as it is, and empty text removes it.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ThreadTerms {
    /// How pressing it is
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

fn trimmed(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim)
}

impl ClockTerms {
    /// Adds the terms that the caller passed to `updates`.
    pub(crate) fn add_to(&self, updates: &mut PropertyUpdates) {
        updates.set(Property::IfFilled, trimmed(&self.if_filled));
        updates.set(Property::IfIgnored, trimmed(&self.if_ignored));
        updates.set(Property::DaysPerSegment, self.days_per_segment);
    }
}

impl ThreadTerms {
    /// Adds the terms that the caller passed to `updates`, all but `segments`.
    ///
    /// It looks up every name, so that the transaction knows whether the call is secret before any write.
    pub(crate) fn add_to(&self, transaction: &mut Transaction, updates: &mut PropertyUpdates) -> Result<()> {
        updates.set(Property::Priority, self.priority);
        updates.set(Property::Stakes, trimmed(&self.stakes));
        updates.set(Property::NextStep, trimmed(&self.next_step));
        updates.set(Property::Involves, resolve_subjects(transaction, self.involves.as_deref())?);
        updates.set(Property::Front, resolve_one(transaction, &self.front, &[Kind::Front])?);
        updates.set(Property::OwedBy, resolve_one(transaction, &self.owed_by, Kind::ACTORS)?);
        updates.set(Property::OwedTo, resolve_one(transaction, &self.owed_to, Kind::ACTORS)?);
        updates.set(Property::KnownBy, resolve_list(transaction, self.known_by.as_deref(), Kind::ACTORS)?);
        updates.set(Property::DueDay, self.due_day);
        match self.due_time.as_deref() {
            None => {}
            Some("") => updates.unset(Property::DueTime),
            Some(time) => updates.set(Property::DueTime, Some(TimeOfDay::require(time)?.to_string())),
        }
        self.clock.add_to(updates);
        Ok(())
    }

    /// Resizes the clock if `segments` was passed, and writes `updates`. Returns a phrase for each change.
    pub(crate) fn write(
        &self,
        transaction: &mut Transaction,
        thread: &Arc<Record>,
        mut updates: PropertyUpdates,
        age: NoteAge,
    ) -> Result<Vec<String>> {
        let mut changes = Vec::new();
        if let Some(segments) = self.segments {
            changes.extend(clocks::resize(transaction, thread, segments, None, age)?);
        }
        if self.clock.days_per_segment.is_some_and(|days| days > 0) {
            let thread = transaction.reload(thread);
            clocks::assume_clock(transaction, &thread, age)?;
        }
        self.assume_due_day(transaction, thread, &mut updates)?;
        changes.extend(updates.apply(transaction, thread, age)?);

        let thread = transaction.reload(thread);
        self.ensure_consistent(&transaction.view(), &thread)?;
        if let Some(day) = self.due_day
            && day < transaction.view().now().day
        {
            let path = thread.path.clone();
            transaction.warn_while("already-due", move |view| {
                let thread = view.record(&path).filter(|thread| !thread.status.is_closed())?;
                (thread.int(Property::DueDay) == Some(day))
                    .then(|| format!("day {day} has passed, so {} is due at once", thread.name))
            });
        }
        Ok(changes)
    }

    /// If a model gives a `due_time` with no day, as in "by nightfall", the thread is due at the next such
    /// time.
    fn assume_due_day(
        &self,
        transaction: &mut Transaction,
        thread: &Record,
        updates: &mut PropertyUpdates,
    ) -> Result<()> {
        let Some(time) = self.due_time.as_deref().and_then(TimeOfDay::parse) else { return Ok(()) };
        if !transaction.is_models_call || self.due_day.is_some() || thread.value(Property::DueDay).is_some() {
            return Ok(());
        }
        let now = transaction.now()?;
        let is_tomorrow =
            self.due_time.as_deref().is_some_and(time::says_tomorrow) || time.is_past(now.time.minute());
        let day = now.day + i64::from(is_tomorrow);
        updates.set(Property::DueDay, Some(day));
        transaction.report_effect(format!("No day was given, so it is due on day {day}"));
        Ok(())
    }

    /// Refuses a term that this call passed if it does not fit the rest of the edited thread.
    fn ensure_consistent(&self, view: &View<'_>, thread: &Record) -> Result<()> {
        let refuse = |message: &str, hint: Hint| Err(Error::new(Code::InvalidValue, message).with_hint(hint));
        if self.due_time.is_some()
            && thread.value(Property::DueTime).is_some()
            && thread.value(Property::DueDay).is_none()
        {
            return refuse(
                "a time to be due needs a day",
                Hint::new("pass {} too", [hint::argument("due_day")]),
            );
        }
        if self.clock.days_per_segment.is_some_and(|days| days > 0) && thread.clock().is_none() {
            return refuse("a pace needs a clock", Hint::new("pass {} too", [hint::argument("segments")]));
        }
        if self.owed_by.is_some() || self.owed_to.is_some() {
            let debtors = view.referenced_by_property(thread, Property::OwedBy);
            if debtors.iter().any(|debtor| view.refers(thread, Property::OwedTo, debtor)) {
                return refuse(
                    "no one can owe themself",
                    Hint::new(
                        "name two different sides in {} and {}",
                        ["owed_by", "owed_to"].map(hint::argument),
                    ),
                );
            }
        }
        Ok(())
    }
}

/// Returns the paths of the named notes as a list. With only blank names it returns empty text, which
/// removes the property.
fn resolve_list(
    transaction: &mut Transaction,
    names: Option<&[String]>,
    kinds: &[Kind],
) -> Result<Option<Value>> {
    let Some(names) = names else { return Ok(None) };
    let names: Vec<String> = names.iter().filter(|name| !name.trim().is_empty()).cloned().collect();
    let notes = transaction.find_all(&names, kinds)?;
    if notes.is_empty() {
        return Ok(Some("".into()));
    }
    Ok(Some(notes.iter().map(|note| note.path.clone()).collect()))
}

/// Like [`resolve_list`], for `involves`. If none of the names has a note, the property stays as it is.
fn resolve_subjects(transaction: &mut Transaction, names: Option<&[String]>) -> Result<Option<Value>> {
    let given: Vec<String> =
        names.unwrap_or_default().iter().filter(|name| !name.trim().is_empty()).cloned().collect();
    if given.is_empty() {
        return resolve_list(transaction, names, Kind::ANY);
    }
    let notes = newcomers::find_subjects(transaction, &given)?;
    Ok((!notes.is_empty()).then(|| notes.iter().map(|note| note.path.clone()).collect()))
}

/// Like [`resolve_list`], but a single path is not wrapped in a list. The name `party` can still give a list.
fn resolve_one(
    transaction: &mut Transaction,
    name: &Option<String>,
    kinds: &[Kind],
) -> Result<Option<Value>> {
    match resolve_list(transaction, name.as_ref().map(slice::from_ref), kinds)? {
        Some(Value::Array(mut paths)) if paths.len() == 1 => Ok(paths.pop()),
        other => Ok(other),
    }
}

/// Warns if a thread's description does not say whom it is about, or where they are.
pub fn warn_if_description_is_vague(transaction: &mut Transaction, thread: &Record) {
    let view = transaction.view_for_messages();
    let Some(thread) = view.record(&thread.path) else { return };
    for gap in view.threads().description_gaps(&thread) {
        let path = thread.path.clone();
        transaction.warn_while("vague-description", move |view| {
            let thread = view.record(&path)?;
            view.threads().description_gaps(&thread).into_iter().find(|open_gap| *open_gap == gap)
        });
    }
}
