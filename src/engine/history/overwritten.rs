//! Finds logged changes that a note has lost, as happens when an editor saves from a stale buffer.
//!
//! A person may also have put a value back on purpose. The difference is that a stale save loses
//! everything that the event did to the note, its Chronicle line included.

use std::collections::BTreeMap;

use super::History;
use super::visible::{self, VisibleEvent};
use crate::engine::visibility::View;
use crate::error::Problem;
use crate::markdown::Fields;
use crate::markdown::fields::same_value;
use crate::storage::change::{Change, Event, FieldEdit, Op};

/// The greatest number of events that a stale buffer is assumed to have missed.
const MAX_MISSED_EVENTS: usize = 8;

/// What one event did to one note.
struct NoteUpdate<'a> {
    event: &'a Event,
    changes: Vec<&'a Change>,
}

impl History {
    /// One `overwritten-change` warning for each note that has lost a change of this session or the last.
    pub(super) fn overwritten_changes(&self, view: &View<'_>) -> Vec<Problem> {
        let first_session = view.now().session - 1;
        let mut updates_by_note: BTreeMap<&str, Vec<NoteUpdate<'_>>> = BTreeMap::new();
        let headers = self.headers().iter().filter(|header| header.session >= first_session);
        for event in headers.filter_map(|header| self.event(header)) {
            for change in &event.changes {
                let updates = updates_by_note.entry(&change.note).or_default();
                match updates.last_mut() {
                    Some(last) if last.event.id == event.id => last.changes.push(change),
                    _ => updates.push(NoteUpdate { event, changes: vec![change] }),
                }
            }
        }
        updates_by_note.into_iter().filter_map(|(path, updates)| check_note(view, path, &updates)).collect()
    }
}

fn check_note(view: &View<'_>, path: &str, updates: &[NoteUpdate<'_>]) -> Option<Problem> {
    let file = view.campaign.file(path).ok()??;
    let fields = view.campaign.recorded_values(path)?;
    let lost = find_lost_updates(updates, &fields, file.note.text())?;
    let last = lost.last()?;
    let (change, edit) = last.changes.iter().find_map(|change| Some((change, story_edit(change)?)))?;
    // Nothing is reported about a change that this audience may not see.
    visible::change(view, change)?;
    let events = lost.iter().filter_map(|update| VisibleEvent::of(view, update.event));
    let summary = events.map(|event| event.summary()).collect::<Vec<_>>().join("; ");
    if summary.is_empty() {
        return None;
    }
    let message = format!("the note has lost what event {} did: {summary}", last.event.id.short());
    let fix = "if an editor saved over it, make the change again; if it was meant, this ends in two sessions";
    Some(
        Problem::warning(
            "overwritten-change",
            path,
            view.campaign.line_of(path, &file, edit.path.key()),
            message,
        )
        .with_fix(fix),
    )
}

/// The newest run of consecutive updates that left no trace in the note. It need not end with the
/// last update, because a tool may have written on top of the stale save.
fn find_lost_updates<'u, 'e>(
    updates: &'u [NoteUpdate<'e>],
    fields: &Fields,
    text: &str,
) -> Option<&'u [NoteUpdate<'e>]> {
    let oldest = updates.len().saturating_sub(MAX_MISSED_EVENTS);
    for last in (oldest..updates.len()).rev() {
        for first in (oldest..=last).rev() {
            if is_lost(&updates[first..=last], &updates[last + 1..], fields, text) {
                return Some(&updates[first..=last]);
            }
        }
    }
    None
}

/// The change's property edit, unless it is bookkeeping.
fn story_edit(change: &Change) -> Option<&FieldEdit> {
    match &change.op {
        Op::Field(edit) if !change.is_bookkeeping => Some(edit),
        _ => None,
    }
}

fn story_edits<'a>(updates: &[NoteUpdate<'a>]) -> Vec<&'a FieldEdit> {
    updates.iter().flat_map(|update| &update.changes).filter_map(|change| story_edit(change)).collect()
}

/// True if `run` was made on one real day, and the note is exactly as if `run` had never happened.
fn is_lost(run: &[NoteUpdate<'_>], later: &[NoteUpdate<'_>], fields: &Fields, text: &str) -> bool {
    let (edits, later_edits) = (story_edits(run), story_edits(later));
    let has_old_value = |edit: &&FieldEdit| {
        let first = edits.iter().find(|other| other.path == edit.path).unwrap_or(edit);
        let last = edits.iter().rfind(|other| other.path == edit.path).unwrap_or(edit);
        let current = edit.path.get(fields);
        same_value(current, first.before.as_ref())
            && !same_value(current, last.after.as_ref())
            && !later_edits.iter().any(|other| other.path.overlaps(&edit.path))
    };
    let left_a_trace = |change: &&Change| match &change.op {
        Op::Text(edit) => edit.block_id().is_some_and(|id| text.contains(id)),
        Op::Field(_) => false,
        Op::File { .. } | Op::Move { .. } => true,
    };
    let is_one_day = run.iter().all(|update| update.event.at.get(..10) == run[0].event.at.get(..10));
    !edits.is_empty()
        && is_one_day
        && edits.iter().all(has_old_value)
        && !run.iter().flat_map(|update| &update.changes).any(left_a_trace)
}
