//! Logged changes that a note no longer has, as when an editor saves from a stale buffer.
//!
//! A person may also have put a value back on purpose. What tells the two apart is that a stale save
//! takes with it everything that the event did to the note, Chronicle line and all.

use std::collections::BTreeMap;

use super::{Check, Finding, Scope};
use crate::engine::history::visible::VisibleEvent;
use crate::error::{Problem, Severity};
use crate::markdown::Fields;
use crate::markdown::fields::same_value;
use crate::storage::change::{self, Change, Event, FieldEdit, Op};

pub const CHECK: Check = Check {
    codes: &[(
        "overwritten-change",
        Severity::Warning,
        "A note is back as it was before a change of this session or the last.",
    )],
    find,
};

/// How many events a stale buffer is taken to have missed, at most.
const LOOK_BACK: usize = 8;

type Touch<'a> = (&'a Event, Vec<&'a Change>);

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let since = scope.view.now().session - 1;
    let mut by_note: BTreeMap<&str, Vec<Touch<'_>>> = BTreeMap::new();
    for event in scope.history.events.iter().filter(|event| event.session >= since) {
        for change in &event.changes {
            match by_note.entry(&change.note).or_default() {
                touches if touches.last().is_some_and(|(last, _)| last.id == event.id) => {
                    touches.last_mut().into_iter().for_each(|(_, all)| all.push(change))
                }
                touches => touches.push((event, vec![change])),
            }
        }
    }
    by_note.into_iter().filter_map(|(path, touches)| lost_in(scope, path, &touches)).collect()
}

fn lost_in(scope: &Scope<'_>, path: &str, touches: &[Touch<'_>]) -> Option<Finding> {
    let file = scope.view.campaign().file(path).ok()??;
    let fields = change::fields_of(path, file.note.text()).ok()?;
    // A later write may have gone on top of the stale save, so the lost run need not be the last.
    let recent = touches.len().saturating_sub(LOOK_BACK);
    let mut runs =
        (recent..touches.len()).rev().flat_map(|end| (recent..=end).rev().map(move |start| (start, end + 1)));
    let (start, end) =
        runs.find(|&(start, end)| is_lost(&touches[start..end], &touches[end..], &fields, file.note.text()))?;
    let (event, changes) = &touches[end - 1];
    let (change, edit) = changes.iter().find_map(|change| Some((change, field_of(change)?)))?;
    crate::engine::history::visible::change(scope.view, change)?;
    let shown = touches[start..end].iter().filter_map(|(event, _)| VisibleEvent::of(scope.view, event));
    let said = Some(shown.map(|shown| shown.summary()).collect::<Vec<_>>().join("; "))
        .filter(|said| !said.is_empty())?;
    let message = format!("the note has lost what event {} did: {said}", event.id.short());
    let problem = Problem::warning("overwritten-change", path, file.note.line_of(edit.path.key()), message);
    Some(problem.with_fix("if an editor saved over it, make the change again; if it was meant, this ends in two sessions").into())
}

fn field_of(change: &Change) -> Option<&FieldEdit> {
    if let (Op::Field(edit), false) = (&change.op, change.is_bookkeeping) { Some(edit) } else { None }
}

fn is_lost(run: &[Touch<'_>], later: &[Touch<'_>], fields: &Fields, text: &str) -> bool {
    let changes = || run.iter().flat_map(|(_, changes)| changes);
    let edits: Vec<&FieldEdit> = changes().filter_map(|change| field_of(change)).collect();
    let is_back = |edit: &&FieldEdit| {
        let of_field = || edits.iter().filter(|other| other.path == edit.path);
        let (first, last) = (of_field().next().unwrap_or(edit), of_field().next_back().unwrap_or(edit));
        let mut since = later.iter().flat_map(|(_, changes)| changes).filter_map(|change| field_of(change));
        let current = edit.path.get(fields);
        same_value(current, first.before.as_ref())
            && !same_value(current, last.after.as_ref())
            && !since.any(|other| other.path.overlaps(&edit.path))
    };
    let is_left = |change: &&Change| match &change.op {
        Op::Text(edit) => edit.block_id().is_some_and(|id| text.contains(id)),
        Op::Field(_) => false,
        Op::File { .. } | Op::Move { .. } => true,
    };
    let is_one_sitting = run.iter().all(|(event, _)| event.at.get(..10) == run[0].0.at.get(..10));
    !edits.is_empty() && is_one_sitting && edits.iter().all(is_back) && !changes().any(is_left)
}
