//! Writes the summary of an undo or a redo.

use super::History;
use super::visible::{EventFilter, VisibleEvent};
use crate::engine::visibility::View;
use crate::storage::change::event::is_reversal_tool;
use crate::storage::change::{Event, Op};

/// What an undo did, as one audience may know it.
#[derive(Default)]
pub struct Summary {
    is_redo: bool,
    reversed: Vec<String>,
    /// The events that had nothing left to reverse.
    passed_over: Vec<String>,
}

impl Summary {
    /// Adds an event that has just been reversed, given the views from before and after that. Returns
    /// how it was described, or `None` if it is hidden.
    pub fn add(
        &mut self,
        history: &History,
        event: &Event,
        [before, after]: [View<'_>; 2],
        had_effect: bool,
    ) -> Option<String> {
        let visible = VisibleEvent::of(&before, event)?;
        let is_first = self.reversed.is_empty() && self.passed_over.is_empty();
        let shows_only_reversal = visible.calls.iter().all(|call| is_reversal_tool(&call.tool));
        let is_redo = is_first && shows_only_reversal && history.takes_away(event);
        self.is_redo |= is_redo;
        let description = if is_redo { describe_restored(&after, history, event) } else { visible.summary() };
        let was_passed_over = event.is_reversal()
            && event.changes.iter().all(|change| change.is_bookkeeping && matches!(change.op, Op::Field(_)));
        let list = if had_effect && !was_passed_over { &mut self.reversed } else { &mut self.passed_over };
        list.push(description.clone());
        Some(description)
    }

    pub fn text(&self) -> Option<String> {
        let (did, verb) = if self.is_redo { ("Redid", "bring back") } else { ("Undid", "take back") };
        let (reversed, passed_over) = (self.reversed.join("; "), self.passed_over.join("; "));
        match (self.reversed.is_empty(), self.passed_over.is_empty()) {
            (true, true) => None,
            (false, true) => Some(format!("{did}: {reversed}")),
            (true, false) => Some(format!("Found nothing to {verb} of: {passed_over}")),
            (false, false) => Some(format!("{did}: {reversed}. Found nothing to {verb} of: {passed_over}")),
        }
    }
}

/// The summaries of the events that have just come back because `undo` was undone.
fn describe_restored(view: &View<'_>, history: &History, undo: &Event) -> String {
    let filter = EventFilter::new(view);
    let restored = history.restored_by_undoing(undo).into_iter().filter_map(|event| filter.event(event));
    let summaries: Vec<String> = restored.map(|event| event.summary()).collect();
    if summaries.is_empty() { format!("what event {} undid", undo.id.short()) } else { summaries.join("; ") }
}

impl History {
    /// True if a reversal took something away, and false if it brought something back. Reversing a
    /// reversal does the opposite, so this follows the chain down to an ordinary event.
    fn takes_away(&self, reversal: &Event) -> bool {
        let (mut id, mut reverts, mut takes_away) = (&reversal.id, &reversal.reverts, true);
        while let Some(reverted) = reverts.first().and_then(|reverted| self.header(reverted))
            && reverted.is_reversal
            && reverted.id < *id
        {
            (id, reverts, takes_away) = (&reverted.id, &reverted.reverts, !takes_away);
        }
        takes_away
    }

    /// The events that come back when `undo` is undone, newest first. That leaves out any earlier
    /// version of a turn, which stays replaced.
    fn restored_by_undoing(&self, undo: &Event) -> Vec<&Event> {
        let events: Vec<&Event> = undo.reverts.iter().filter_map(|id| self.get(id)).collect();
        let is_replaced = |event: &Event| events.iter().any(|other| other.reverts.contains(&event.id));
        events.iter().copied().filter(|event| !is_replaced(event)).collect()
    }
}
