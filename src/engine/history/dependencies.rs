//! Whether one change stands on another, so that the first cannot go or wait without the second.

use crate::model::identity;
use crate::storage::change::{Change, Event, Op};

/// Whether a change writes a reference to the note at `path`.
pub fn names(change: &Change, path: &str) -> bool {
    let written = match &change.op {
        Op::Field(edit) => serde_json::to_string(&(&edit.after, edit.path.identities().collect::<Vec<_>>()))
            .unwrap_or_default(),
        Op::Text(edit) => edit.after.clone(),
        Op::File { after, .. } => after.clone().unwrap_or_default(),
        Op::Move { .. } => return false,
    };
    let id = identity::id(path);
    written.match_indices(id).any(|(at, _)| {
        let (before, after) = (&written[..at], &written[at + id.len()..]);
        let is_link = (before.ends_with("[[") || before.ends_with('/')) && after.starts_with([']', '|', '#']);
        let is_bare = matches!(change.op, Op::Field(_))
            && before.ends_with('"')
            && after.starts_with('"')
            && !after.starts_with("\":");
        is_link || is_bare
    })
}

pub fn rests_on(later: &Change, earlier: &Change) -> bool {
    let same_note = later.note == earlier.note;
    match (&later.op, &earlier.op) {
        // A file made in passing, such as the timeline, simply stays.
        (_, Op::File { before: None, .. }) if earlier.is_bookkeeping => false,
        (_, Op::File { before: None, .. }) => same_note || names(later, &earlier.note),
        (_, Op::Move { to }) => later.note == *to || same_note || names(later, to),
        (Op::Move { .. } | Op::File { .. }, _) => same_note,
        (Op::Field(now), Op::Field(then)) => {
            let overlaps = now.path.overlaps(&then.path.leading_to(then.after.as_ref()));
            same_note
                && overlaps
                && !(later.is_bookkeeping || earlier.is_bookkeeping || (now.delta && then.delta))
        }
        _ => false,
    }
}

fn moves_the_same(later: &Change, earlier: &Change) -> bool {
    let (Op::Field(now), Op::Field(then)) = (&later.op, &earlier.op) else { return false };
    later.note == earlier.note && !later.is_bookkeeping && now.path.overlaps(&then.path)
}

/// The events after `targets` that rest on any of them, directly or through one another. With
/// `amounts`, so does one that moved the same amount.
pub fn dependants<'a>(
    standing: impl Iterator<Item = &'a Event>,
    targets: &[&'a Event],
    amounts: bool,
) -> Vec<&'a Event> {
    let mut fallen: Vec<&Event> = targets.to_vec();
    for event in standing.filter(|event| targets.iter().all(|target| target.id != event.id)) {
        let rests = |earlier: &&Event| {
            let by_change = || {
                event.direct_changes().any(|later| {
                    earlier
                        .direct_changes()
                        .any(|change| rests_on(later, change) || (amounts && moves_the_same(later, change)))
                })
            };
            earlier.id < event.id
                && (event.because.contains(&earlier.id) || event.reverts.contains(&earlier.id) || by_change())
        };
        if fallen.iter().any(rests) {
            fallen.push(event);
        }
    }
    fallen.split_off(targets.len())
}
