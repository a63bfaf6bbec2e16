//! Tells undo which logged values a note has lost already, as after a stale save or `git checkout`.
//!
//! Each logged edit of a value starts where the one before it ended, and the last ends at today's value.
//! Where that does not hold, the value jumped: someone edited it, or put an older file back. A hand edit
//! leaves the rest of what the event wrote, such as its Chronicle line. An older file has none of that.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::History;
use super::respell::Spellings;
use crate::engine::campaign::Campaign;
use crate::markdown::Fields;
use crate::markdown::fields::same_value;
use crate::model::{EventId, NotePath};
use crate::storage::change::revert::line_with_block_id;
use crate::storage::change::{Change, Event, FieldEdit, Op};
use crate::storage::ledger::{ChangeKind, EventHeader};

/// An older file that was put back is assumed to lack at most this many earlier events on its note.
const MAX_EARLIER_EVENTS: usize = 64;

/// What has become of an edit whose value has jumped since.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    /// The note no longer holds the edit, so there is nothing to take back.
    Lost,
    EditedByHand,
}

/// The fate of each edit whose value has jumped, by its event and its index among that event's changes.
pub type Fates = FxHashMap<(EventId, usize), Fate>;

/// `events` are given oldest first.
pub fn fates(history: &History, campaign: &Campaign, events: &[&Event]) -> Fates {
    let mut trails: FxHashMap<&NotePath, Option<Trail<'_>>> = FxHashMap::default();
    let mut fates = Fates::default();
    for event in events {
        for (index, change) in event.changes.iter().enumerate() {
            if matches!(change.op, Op::Field(_))
                && let Some(trail) = trails
                    .entry(&change.note)
                    .or_insert_with(|| Trail::of(history, campaign, &change.note, &event.id))
                && let Ok(step) =
                    trail.steps.binary_search_by_key(&(&event.id, index), |step| (&step.event.id, step.index))
                && let Some(fate) = trail.fate(step)
            {
                fates.insert((event.id.clone(), index), fate);
            }
        }
    }
    fates
}

/// The logged changes to one note, oldest first, undos included, and the note as it is today.
struct Trail<'a> {
    history: &'a History,
    steps: Vec<Step<'a>>,
    text: String,
    fields: Fields,
}

struct Step<'a> {
    event: &'a Event,
    index: usize,
    change: Cow<'a, Change>,
}

impl Step<'_> {
    fn edit(&self) -> Option<&FieldEdit> {
        if let Op::Field(edit) = &self.change.op { Some(edit) } else { None }
    }
}

/// A value that was not what the last edit had left.
struct Jump<'t> {
    /// The index of the step that made that edit.
    from: usize,
    to: Option<&'t Value>,
}

impl<'a> Trail<'a> {
    /// The trail of the note that the event `start` knew at `path`. Returns `None` if the note is gone.
    fn of(history: &'a History, campaign: &Campaign, path: &'a NotePath, start: &EventId) -> Option<Self> {
        let (earlier, later) = history.headers().split_at(history.position(start)?);
        let touches = |header: &&EventHeader| header.changes.iter().any(|change| change.note == *path);
        let earlier: Vec<_> = earlier.iter().rev().filter(touches).take(MAX_EARLIER_EVENTS).collect();
        let (mut path, mut steps) = (path, Vec::new());
        for header in earlier.into_iter().rev().chain(later) {
            for (index, change) in header.changes.iter().enumerate() {
                match &change.kind {
                    _ if change.note != *path => {}
                    ChangeKind::Move { to } if header.id >= *start => path = to,
                    _ => {
                        let event = history.event(header)?;
                        steps.push(Step { event, index, change: Cow::Borrowed(event.changes.get(index)?) });
                    }
                }
            }
        }
        let text = campaign.file(path).ok()??.note.text().to_owned();
        let changes: Vec<&Change> = steps.iter().map(|step| &step.event.changes[step.index]).collect();
        let spellings = Spellings::find(history, campaign, path, &text, &changes);
        for (step, change) in steps.iter_mut().zip(changes) {
            step.change = spellings.apply(change);
        }
        let is_readable = campaign.file(path).ok()??.note.parse_errors().is_empty();
        let fields = campaign.recorded_values(path).filter(|_| is_readable)?;
        Some(Self { history, steps, text, fields })
    }

    /// Returns `None` if the value has not jumped since this step.
    fn fate(&self, step: usize) -> Option<Fate> {
        let jumps = self.jumps_after(step);
        if jumps.is_empty() {
            return None;
        }
        let is_lost = jumps.iter().any(|jump| self.is_lost_in(step, jump));
        Some(if is_lost { Fate::Lost } else { Fate::EditedByHand })
    }

    fn jumps_after(&self, step: usize) -> Vec<Jump<'_>> {
        let mut jumps = Vec::new();
        let Some(mut last) = self.steps[step].edit() else { return jumps };
        let (mut from, mut path) = (step, last.path.leading_to(last.after.as_ref()));
        for (position, later) in self.steps.iter().enumerate().skip(step + 1) {
            let next = match &later.change.op {
                Op::Field(next) if next.path.overlaps(&path) || next.path == last.path => next,
                Op::File { .. } => return jumps,
                _ => continue,
            };
            // An edit to a part of the value, or to the map or list around it, does not record the value
            // itself.
            if !next.path.is_same(&path) && !next.path.is_same(&last.path) {
                return jumps;
            }
            if !same_value(next.before.as_ref(), last.after.as_ref()) {
                jumps.push(Jump { from, to: next.before.as_ref() });
            }
            (from, last, path) = (position, next, next.path.leading_to(next.after.as_ref()));
        }
        let today = path.get(&self.fields).or_else(|| last.path.get(&self.fields));
        if !same_value(today, last.after.as_ref()) {
            jumps.push(Jump { from, to: today });
        }
        jumps
    }

    /// True if the jump went back to a version of the note from before `step`.
    fn is_lost_in(&self, step: usize, jump: &Jump<'_>) -> bool {
        let Some(edit) = self.steps[step].edit() else { return false };
        // Whoever typed the old value back has undone the edit already.
        if jump.from == step && same_value(edit.before.as_ref(), jump.to) {
            return true;
        }
        let starts_at_jump_target = |other: &usize| {
            self.steps[*other].edit().is_some_and(|other| {
                other.path.is_same(&edit.path) && same_value(other.before.as_ref(), jump.to)
            })
        };
        let first_missed = (0..=step).rev().find(starts_at_jump_target);
        let missed = self.whole_events(first_missed.unwrap_or(step), step);
        let lines: Vec<bool> = missed.clone().filter_map(|other| self.is_line_kept(other, step)).collect();
        if lines.contains(&true) {
            return false;
        }
        if !lines.is_empty() && first_missed.is_some() {
            return true;
        }
        let is_other_value =
            |other: &usize| self.steps[*other].edit().is_some_and(|other| !other.path.overlaps(&edit.path));
        let values: Vec<bool> = missed
            .clone()
            .filter(is_other_value)
            .filter_map(|other| self.is_value_kept(other, &missed))
            .collect();
        if !values.is_empty() || !lines.is_empty() {
            return !values.contains(&true);
        }
        // With no other evidence, the edit is lost if the note went back to a value from earlier in the same
        // session, unless a later step started from that value too.
        let is_later_value = (step + 1..=jump.from).any(|other| starts_at_jump_target(&other));
        !is_later_value
            && first_missed
                .is_some_and(|first| self.steps[first].event.session == self.steps[step].event.session)
    }

    /// The steps from `first` to `last`, widened at both ends to whole events.
    fn whole_events(&self, first: usize, last: usize) -> Range<usize> {
        let start = self.steps.partition_point(|step| step.event.id < self.steps[first].event.id);
        start..self.steps.partition_point(|step| step.event.id <= self.steps[last].event.id)
    }

    /// For a step that added or removed a line with a block id, whether that line is still present, or still
    /// absent.
    fn is_line_kept(&self, step: usize, judged: usize) -> Option<bool> {
        let Step { event, change, .. } = &self.steps[step];
        let Op::Text(edit) = &change.op else { return None };
        let stands = !event.is_reversal() && self.history.is_in_effect(event);
        if !stands && event.id != self.steps[judged].event.id {
            return None;
        }
        let is_present = |id: &str| line_with_block_id(&self.text, id).is_some();
        edit.block_id().map(is_present).or_else(|| edit.removed_block_id().map(|id| !is_present(id)))
    }

    /// For a value that the `missed` steps changed: true if the note kept it, false if the note went back to
    /// an earlier value, and `None` if that cannot be told.
    fn is_value_kept(&self, step: usize, missed: &Range<usize>) -> Option<bool> {
        let edit = self.steps[step].edit()?;
        let edits = self.steps[missed.clone()].iter().filter_map(Step::edit);
        let mut edits = edits.filter(|other| other.path.is_same(&edit.path));
        let first = edits.next()?;
        if same_value(first.before.as_ref(), edits.next_back().unwrap_or(first).after.as_ref()) {
            return None;
        }
        let jumps = self.jumps_after(step);
        if jumps.is_empty() {
            return Some(true);
        }
        let earlier =
            self.steps[..=step].iter().filter_map(Step::edit).filter(|other| other.path.is_same(&edit.path));
        let mut earlier_values = earlier.map(|other| other.before.as_ref());
        earlier_values.any(|value| jumps.iter().any(|jump| same_value(value, jump.to))).then_some(false)
    }
}
