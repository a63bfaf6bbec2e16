//! Asks the two branches' ledgers how a value came about. If both sides spent gold, there is no conflict. If
//! people typed two different numbers, there is.

use std::cell::OnceCell;

use serde_json::Value;

use super::Versions;
use crate::markdown::fields::same_value;
use crate::model::EventId;
use crate::storage::change::{Event, FieldEdit, FieldPath, Op};

/// The events that each side has logged since the two parted: ours, and then theirs.
pub type NewEvents = [Vec<Event>; 2];

pub struct Ledgers<'a> {
    /// The file that is being merged, as a path in the campaign.
    note: &'a str,
    load: &'a dyn Fn() -> NewEvents,
    /// Loaded on first use, since most merges never ask.
    events: OnceCell<NewEvents>,
}

struct LoggedEdit<'a> {
    event: &'a EventId,
    edit: &'a FieldEdit,
    is_delta: bool,
    is_bookkeeping: bool,
}

/// Gives the parts of a logged edit to compare: its changes to the frontmatter, or the edit itself, which is
/// in Palimpsest's names and words.
type PartsOf = fn(&FieldEdit) -> Vec<&FieldEdit>;

impl<'a> Ledgers<'a> {
    pub fn new(note: &'a str, load: &'a dyn Fn() -> NewEvents) -> Self {
        Self { note, load, events: OnceCell::new() }
    }

    fn events(&self) -> &NewEvents {
        self.events.get_or_init(self.load)
    }

    /// Chooses one side's value, provided that the other can be worked out again.
    ///
    /// Bookkeeping gives way to any other change. If tools only added to an amount, the value that was
    /// written last stands in until `check --fix` adds up both sides. The choice is the same whichever branch
    /// is merged into the other.
    pub fn choose<'v>(
        &self,
        path: &FieldPath,
        values: Versions<Option<&'v Value>>,
    ) -> Option<Option<&'v Value>> {
        self.choose_by(path, values, |edit| edit.in_frontmatter().collect())
    }

    /// Like [`Self::choose`], for a field in the body. Its path and values are in Palimpsest's names and
    /// words.
    pub fn choose_in_our_words<'v>(
        &self,
        path: &FieldPath,
        values: Versions<Option<&'v Value>>,
    ) -> Option<Option<&'v Value>> {
        self.choose_by(path, values, |edit| vec![edit])
    }

    fn choose_by<'v>(
        &self,
        path: &FieldPath,
        values: Versions<Option<&'v Value>>,
        parts_of: PartsOf,
    ) -> Option<Option<&'v Value>> {
        let [our_edits, their_edits] =
            self.events().each_ref().map(|events| self.edits_of(path, events, parts_of));
        let ours = last_to_write(&our_edits, values.ours);
        let theirs = last_to_write(&their_edits, values.theirs);
        let is_only_bookkeeping = |last: Option<&LoggedEdit<'_>>, edits: &[LoggedEdit<'_>]| {
            last.is_some()
                && edits.iter().all(|logged| logged.is_bookkeeping)
                && has_no_hand_edit(edits.iter(), values.base)
        };
        let newer = || Some(if ours?.event > theirs?.event { values.ours } else { values.theirs });
        match (is_only_bookkeeping(ours, &our_edits), is_only_bookkeeping(theirs, &their_edits)) {
            (true, true) => return newer(),
            (true, false) => return Some(values.theirs),
            (false, true) => return Some(values.ours),
            (false, false) => {}
        }
        let edits = our_edits.iter().chain(&their_edits).filter(|logged| !logged.is_bookkeeping);
        let start = edits.clone().min_by_key(|logged| logged.event)?.edit.before.as_ref();
        let only_adds = edits.clone().all(|logged| logged.is_delta) && has_no_hand_edit(edits, start);
        if only_adds { newer() } else { None }
    }

    fn edits_of<'e>(&self, path: &FieldPath, events: &'e [Event], parts_of: PartsOf) -> Vec<LoggedEdit<'e>> {
        let names = self.names_of_note();
        let mut edits = Vec::new();
        for event in events {
            for change in event.changes.iter().filter(|change| names.contains(&change.note.as_str())) {
                let Op::Field(whole) = &change.op else { continue };
                let is_at_path = |edit: &&FieldEdit| {
                    edit.path.overlaps(path) && edit.path.keys().count() == path.keys().count()
                };
                edits.extend(parts_of(whole).into_iter().filter(is_at_path).map(|edit| LoggedEdit {
                    event: &event.id,
                    edit,
                    is_delta: whole.delta,
                    is_bookkeeping: change.is_bookkeeping,
                }));
            }
        }
        edits
    }

    /// The note's path, and those that it had before a side renamed it.
    fn names_of_note(&self) -> Vec<&str> {
        let mut names = vec![self.note];
        for change in self.events().iter().flatten().flat_map(|event| &event.changes).rev() {
            if matches!(&change.op, Op::Move { to } if names.contains(&to.as_str())) {
                names.push(&change.note);
            }
        }
        names
    }
}

fn last_to_write<'a, 'e>(edits: &'a [LoggedEdit<'e>], value: Option<&Value>) -> Option<&'a LoggedEdit<'e>> {
    let writers = edits.iter().filter(|logged| same_value(logged.edit.after.as_ref(), value));
    writers.max_by_key(|logged| logged.event)
}

/// True if each edit started from `start`, or from what another one left.
fn has_no_hand_edit<'a>(
    edits: impl Iterator<Item = &'a LoggedEdit<'a>> + Clone,
    start: Option<&Value>,
) -> bool {
    edits.clone().map(|logged| logged.edit.before.as_ref()).all(|before| {
        same_value(before, start) || edits.clone().any(|other| same_value(other.edit.after.as_ref(), before))
    })
}
