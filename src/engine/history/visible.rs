//! Filters events for an audience. It hides what was secret when the event was made, and also what
//! the GM has hidden since.

use serde::Serialize;
use serde_json::Value;

use super::text_search::TextSearch;
use crate::engine::visibility::View;
use crate::markdown::fields::display;
use crate::markdown::words::name_key;
use crate::model::{NotePath, identity};
use crate::search::row::{NameKind, RowFlag};
use crate::storage::change::event::UNDO;
use crate::storage::change::{CallRecord, Change, Event, FieldEdit, Op, is_json};
use crate::storage::paths::PROPOSALS;

/// Text shorter than this is too likely to be found in a secret by chance.
const MIN_SECRET_BYTES: usize = 4;

/// One value that changed, as far as the reader may see it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct VisibleChange {
    /// The file that changed.
    pub note: NotePath,
    /// A property's path such as `relationships.jake.tier`, a section's title, `text` or `file`.
    pub field: String,
    /// The old value, or null if there was none.
    pub before: Value,
    /// The new value, or null if there is none.
    pub after: Value,
}

/// The calls and changes of an event that an audience may see.
pub(in crate::engine) struct VisibleEvent<'a> {
    /// The unfiltered event.
    pub event: &'a Event,
    pub calls: Vec<&'a CallRecord>,
    pub changes: Vec<VisibleChange>,
}

/// Filters any number of events for one audience, and remembers what it learns about the notes.
pub(super) struct EventFilter<'a> {
    view: View<'a>,
    search: TextSearch<'a>,
    /// For a view of the past, a filter for today's narrator, which knows what has been hidden since.
    today: Option<Box<EventFilter<'a>>>,
}

/// A change as a receipt or the log shows it. Returns `None` for bookkeeping and for a hidden change.
pub fn change(view: &View<'_>, change: &Change) -> Option<VisibleChange> {
    EventFilter::new(view).change(change)
}

/// Marks as secret each call of an old event that would give away something hidden since.
pub fn mark_calls_hidden_since(view: &View<'_>, mut event: Event) -> Event {
    let filter = EventFilter::new(view);
    for change in event.changes.iter().filter(|change| filter.was_hidden_later(change)) {
        let Some(call) = event.calls.get_mut(change.call) else { continue };
        call.secret = true;
        for remark in &mut call.remarks {
            remark.secret = true;
        }
    }
    event
}

impl<'a> EventFilter<'a> {
    pub fn new(view: &View<'a>) -> Self {
        let today = view.campaign.past().map(|past| Box::new(Self::new(&past.today.narrator())));
        Self { view: view.clone(), search: TextSearch::new(view.campaign), today }
    }

    /// Returns `None` if the audience may know nothing of the event. A character sees no calls, only
    /// the changes to their own properties and to the time.
    pub fn event<'e>(&self, event: &'e Event) -> Option<VisibleEvent<'e>> {
        let is_call_visible = self.call_visibility(event);
        let mut calls = Vec::new();
        if self.view.character().is_none() {
            calls.extend(
                (0..event.calls.len())
                    .filter(|&index| is_call_visible[index])
                    .map(|index| &event.calls[index]),
            );
        }
        let changes: Vec<VisibleChange> = event
            .changes
            .iter()
            .filter(|change| is_call_visible.get(change.call) == Some(&true))
            .filter_map(|change| self.change(change))
            .collect();
        if calls.is_empty() && changes.is_empty() {
            return None;
        }
        Some(VisibleEvent { event, calls, changes })
    }

    /// For each call of the event, true if neither it nor anything that it wrote is a secret from this audience.
    fn call_visibility(&self, event: &Event) -> Vec<bool> {
        if self.view.is_gm() {
            return vec![true; event.calls.len()];
        }
        let mut visibility: Vec<bool> = event.calls.iter().map(|call| !call.secret).collect();
        for change in &event.changes {
            if let Some(is_visible) = visibility.get_mut(change.call) {
                *is_visible = *is_visible && !self.was_hidden_later(change);
            }
        }
        visibility
    }

    fn change(&self, change: &Change) -> Option<VisibleChange> {
        if change.is_bookkeeping || change.note.starts_with(PROPOSALS) || !self.may_see(change) {
            return None;
        }
        let note = &change.note;
        let path_if_present =
            |text: &Option<String>| if text.is_some() { note.clone().into() } else { Value::Null };
        let (field, before, after) = match &change.op {
            Op::Field(edit) => (
                edit.path.to_string(),
                self.redact(note, edit, edit.before.as_ref()),
                self.redact(note, edit, edit.after.as_ref()),
            ),
            Op::Text(edit) => (
                edit.section.clone().unwrap_or_else(|| "text".to_owned()),
                self.quote(note, &edit.before),
                self.quote(note, &edit.after),
            ),
            Op::File { before, after } => {
                ("file".to_owned(), path_if_present(before), path_if_present(after))
            }
            Op::Move { to } => ("file".to_owned(), note.clone().into(), to.clone().into()),
        };
        if before == after && !matches!(change.op, Op::Text(_)) {
            return None;
        }
        Some(VisibleChange { note: note.clone(), field, before, after })
    }

    fn redact(&self, note: &str, edit: &FieldEdit, value: Option<&Value>) -> Value {
        value.and_then(|value| self.view.redact_value(note, &edit.path, value)).unwrap_or_default()
    }

    /// One side of a text edit. Text that the note does not show today becomes `…`, since the GM may
    /// have hidden it.
    fn quote(&self, note: &NotePath, text: &str) -> Value {
        if text.is_empty() {
            return Value::Null;
        }
        let text = text.trim();
        if !self.view.is_gm() && !self.search.is_in_public_body(note, &text.replace("\r\n", "\n")) {
            return "…".into();
        }
        if text.is_empty() { Value::Null } else { text.into() }
    }

    fn may_see(&self, change: &Change) -> bool {
        if self.view.is_gm() {
            return true;
        }
        if let Some(character) = self.view.character() {
            let is_own_or_time = character.path == change.note || is_json(&change.note);
            if !is_own_or_time || !matches!(change.op, Op::Field(_)) {
                return false;
            }
        }
        let may_see_destination = match &change.op {
            Op::Move { to } => may_mention_file(&self.view, to),
            _ => true,
        };
        !change.secret && may_see_destination && may_mention_file(&self.view, &change.note)
    }

    /// True if a change was public when it was made, but its note or its text is secret today. The
    /// summary of its call could then give the secret away.
    fn was_hidden_later(&self, change: &Change) -> bool {
        if change.secret {
            return false;
        }
        if self.today.as_ref().is_some_and(|today| today.was_hidden_later(change)) {
            return true;
        }
        let narrator = self.view.campaign.narrator();
        // Redaction rewrites links, so text with a link can be missing from the public body and be no secret.
        let is_secret_text = |text: &str| {
            text.len() >= MIN_SECRET_BYTES
                && !text.contains("[[")
                && self.search.is_only_in_secret_parts(&change.note, text)
        };
        let wrote_a_secret = match &change.op {
            Op::Field(edit) => edit.after.as_ref().is_some_and(|value| {
                narrator.redact_value(&change.note, &edit.path, value).is_none()
                    || value.as_str().is_some_and(|text| {
                        is_secret_text(text)
                            || self.search.is_value_partly_hidden(&change.note, &edit.path, text)
                    })
            }),
            Op::Text(edit) => match edit.block_id() {
                Some(id) => {
                    is_secret_text(id) || self.search.is_line_partly_hidden(&change.note, id, &edit.after)
                }
                None => is_secret_text(edit.after.trim()),
            },
            Op::File { .. } | Op::Move { .. } => false,
        };
        wrote_a_secret || !may_mention_file(&narrator, &change.note)
    }
}

/// True if the log may mention this path. If no note is there today, a secret note of the same name
/// may be that file after a move, so the path is hidden then too.
fn may_mention_file(view: &View<'_>, path: &str) -> bool {
    if view.is_gm() || is_json(path) {
        return true;
    }
    if let Some(row) = view.campaign.row(path) {
        return view.can_see(row);
    }
    let namesakes = view.campaign.named(&name_key(identity::id(path)));
    view.may_name(path)
        && !namesakes.iter().any(|(how, row)| *how < NameKind::Trigger && row.is(RowFlag::Secret))
}

impl<'a> VisibleEvent<'a> {
    /// Filters a single event. See [`EventFilter::event`].
    pub fn of(view: &View<'_>, event: &'a Event) -> Option<Self> {
        EventFilter::new(view).event(event)
    }

    /// The summaries of the visible calls or, if there are none, the visible changes.
    pub fn summary(&self) -> String {
        if self.calls.is_empty() {
            let describe = |change: &VisibleChange| {
                format!("{} {} → {}", change.field, display(&change.before), display(&change.after))
            };
            return self.changes.iter().map(describe).collect::<Vec<_>>().join("; ");
        }
        // A turn that replaces an earlier version starts by undoing it, which is not worth saying.
        let calls = self.calls.iter().filter(|call| call.tool != UNDO || self.calls.len() == 1);
        calls.map(|call| call.summary.as_str()).collect::<Vec<_>>().join("; ")
    }
}
