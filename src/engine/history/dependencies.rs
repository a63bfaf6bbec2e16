//! Decides whether one change depends on another. A change cannot be undone, or held back for
//! review, without the changes that depend on it.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::History;
use crate::model::{EventId, identity};
use crate::storage::change::{Change, Event, Op};

/// How much of a note's id [`reference_key`] uses.
const MAX_KEY_BYTES: usize = 64;

/// The text that a change wrote. For a property, that is the JSON of its value and of the list
/// entries that it is in.
fn written_text(change: &Change) -> Cow<'_, str> {
    match &change.op {
        Op::Field(edit) => {
            let entries: Vec<_> = edit.path.identities().collect();
            serde_json::to_string(&(&edit.after, entries)).unwrap_or_default().into()
        }
        Op::Text(edit) => edit.after.as_str().into(),
        Op::File { after, .. } => after.as_deref().unwrap_or_default().into(),
        Op::Move { .. } => "".into(),
    }
}

/// True if a change writes a link to the note at `path`, or its id as a property's value.
pub(super) fn refers_to(change: &Change, path: &str) -> bool {
    let (text, id) = (written_text(change), identity::id(path));
    text.match_indices(id).any(|(start, _)| {
        let (before, after) = (&text[..start], &text[start + id.len()..]);
        let is_link = (before.ends_with("[[") || before.ends_with('/')) && after.starts_with([']', '|', '#']);
        let is_quoted_value = before.ends_with('"') && after.starts_with('"') && !after.starts_with("\":");
        is_link || (is_quoted_value && matches!(change.op, Op::Field(_)))
    })
}

/// True if `later` makes no sense without `earlier`. For example, it edits or links to a note that
/// `earlier` created, or it overwrites a value that `earlier` set.
pub fn depends_on(later: &Change, earlier: &Change) -> bool {
    let is_same_note = later.note == earlier.note;
    match (&later.op, &earlier.op) {
        // A file that was created as bookkeeping, such as the timeline, stays after an undo if it has changed
        // since.
        (_, Op::File { before: None, .. }) if earlier.is_bookkeeping => false,
        (_, Op::File { before: None, .. }) => is_same_note || refers_to(later, &earlier.note),
        (_, Op::Move { to }) => later.note == *to || is_same_note || refers_to(later, to),
        (Op::Move { .. } | Op::File { .. }, _) => is_same_note,
        (Op::Field(later_edit), Op::Field(earlier_edit)) => {
            let both_add_to_an_amount = later_edit.delta && earlier_edit.delta;
            is_same_note
                && !(later.is_bookkeeping || earlier.is_bookkeeping || both_add_to_an_amount)
                && later_edit.path.overlaps(&earlier_edit.path.leading_to(earlier_edit.after.as_ref()))
        }
        _ => false,
    }
}

fn edits_same_value(later: &Change, earlier: &Change) -> bool {
    let (Op::Field(later_edit), Op::Field(earlier_edit)) = (&later.op, &earlier.op) else { return false };
    later.note == earlier.note && !later.is_bookkeeping && later_edit.path.overlaps(&earlier_edit.path)
}

/// Whether two changes that add to the same amount, such as a gain and a spend of gold, are related.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Amounts {
    Independent,
    Dependent,
}

impl History {
    /// The events in effect that depend on any of `targets`, directly or through one another, oldest first.
    pub(super) fn dependants<'a>(&'a self, targets: &[&'a Event], amounts: Amounts) -> Vec<&'a Event> {
        let Some(oldest) = targets.iter().map(|target| &target.id).min() else { return Vec::new() };
        let mut to_undo = EventsToUndo::default();
        for target in targets {
            to_undo.add(target);
        }
        let mut dependants = Vec::new();
        for header in self.in_effect().filter(|header| header.id > *oldest) {
            let is_dependant = !to_undo.ids.contains(&header.id)
                && self
                    .parse(header)
                    .map(|event| self.without_rival_time_of_day(event, targets))
                    .is_some_and(|event| to_undo.are_needed_by(&event, amounts));
            if is_dependant && let Some(event) = self.event(header) {
                to_undo.add(event);
                dependants.push(event);
            }
        }
        dependants
    }
}

/// A change, with the id of its event.
type LoggedChange<'a> = (&'a EventId, &'a Change);

/// The changes of some events, indexed so that a later change is compared with only a few of them.
#[derive(Default)]
struct EventsToUndo<'a> {
    ids: FxHashSet<&'a EventId>,
    /// Creations and moves, under each path that they involve.
    new_files_by_path: FxHashMap<&'a str, Vec<LoggedChange<'a>>>,
    /// The same changes, under the [`reference_key`] of the note's new id.
    new_files_by_reference: FxHashMap<&'a [u8], Vec<LoggedChange<'a>>>,
    /// All other changes.
    edits_by_path: FxHashMap<&'a str, Vec<LoggedChange<'a>>>,
}

impl<'a> EventsToUndo<'a> {
    fn add(&mut self, event: &'a Event) {
        self.ids.insert(&event.id);
        for change in event.direct_changes() {
            let logged = (&event.id, change);
            if !matches!(change.op, Op::File { before: None, .. } | Op::Move { .. }) {
                self.edits_by_path.entry(&change.note).or_default().push(logged);
                continue;
            }
            self.new_files_by_path.entry(&change.note).or_default().push(logged);
            if let Op::Move { to } = &change.op {
                self.new_files_by_path.entry(to).or_default().push(logged);
            }
            let key = reference_key(identity::id(change.path_after()).as_bytes());
            self.new_files_by_reference.entry(key).or_default().push(logged);
        }
    }

    /// True if `event` depends on one of these events that is older than it.
    fn are_needed_by(&self, event: &Event, amounts: Amounts) -> bool {
        if event.because.iter().chain(&event.reverts).any(|id| *id < event.id && self.ids.contains(id)) {
            return true;
        }
        event.direct_changes().any(|later| {
            self.related_to(later).into_iter().flatten().any(|(id, earlier)| {
                **id < event.id
                    && (depends_on(later, earlier)
                        || (amounts == Amounts::Dependent && edits_same_value(later, earlier)))
            })
        })
    }

    /// Lists that together hold every change that `later` could depend on.
    fn related_to(&self, later: &Change) -> Vec<&[LoggedChange<'a>]> {
        let mut lists = Vec::new();
        lists.extend(self.new_files_by_path.get(later.note.as_str()).map(Vec::as_slice));
        // A text edit never depends on another edit.
        if !matches!(later.op, Op::Text(_)) {
            lists.extend(self.edits_by_path.get(later.note.as_str()).map(Vec::as_slice));
        }
        if !self.new_files_by_reference.is_empty() {
            let text = written_text(later);
            for (offset, _) in text.match_indices(['[', '/', '"']) {
                let key = reference_key(&text.as_bytes()[offset + 1..]);
                lists.extend(self.new_files_by_reference.get(key).map(Vec::as_slice));
            }
        }
        lists
    }
}

/// The start of `text`, up to the first byte that can end a reference. A note's id and any text that
/// starts with a reference to that note have the same key: `marlena|Marl]]` gives `marlena`.
fn reference_key(text: &[u8]) -> &[u8] {
    let length = text.iter().take(MAX_KEY_BYTES).take_while(|byte| !b"]|#\"".contains(byte)).count();
    &text[..length]
}
