//! Undoes events: finds the later events that must go with them, checks who is asking, and words the summary.

use super::History;
use super::dependencies::Amounts;
use super::revert::revert_changes;
use super::visible::{EventFilter, VisibleEvent};
use crate::engine::transaction::Transaction;
use crate::engine::visibility::View;
use crate::error::{Code, Error, Result};
use crate::storage::change::event::is_reversal_tool;
use crate::storage::change::{Actor, Event};
use crate::storage::ledger::EventHeader;
use crate::storage::paths::PROPOSALS;

/// The tool that writes down a player's words. They count as a person's even when an agent calls it.
pub const TRANSCRIBE: &str = "transcribe";

/// How far an undo goes.
#[derive(Clone, Copy)]
pub struct UndoScope {
    /// Also undo the later events that depend on the targets. Otherwise any such event is an error.
    pub cascade: bool,
    /// The targets are all the events of one turn. Earlier versions of the turn, which they replaced,
    /// are not brought back.
    pub whole_turn: bool,
}

impl History {
    /// The event that a bare `undo` takes back.
    pub fn last_in_effect(&self) -> Option<&Event> {
        self.in_effect().rev().find_map(|header| self.event(header))
    }

    /// The undo that `redo` takes back: the last one, provided that only undos and redos have come since.
    pub fn redoable_undo(&self) -> Option<&Event> {
        let is_redo = |header: &EventHeader| {
            header.reverts.iter().filter_map(|id| self.header(id)).any(|other| other.is_reversal)
        };
        // An ordinary event ends the search even if it has been undone since.
        let mut latest_reversals = self.headers().iter().rev().take_while(|header| header.is_reversal);
        self.event(latest_reversals.find(|header| !self.is_undone(&header.id) && !is_redo(header))?)
    }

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

/// True if an event did anything but make, decide or withdraw proposals.
pub fn changes_canon(event: &Event) -> bool {
    event.direct_changes().any(|change| !change.note.starts_with(PROPOSALS))
}

/// Undoes `targets`, which are given oldest first. Returns the summary, which is fit for the narrator.
pub fn undo(
    transaction: &mut Transaction,
    history: &History,
    targets: &[&Event],
    scope: UndoScope,
) -> Result<String> {
    let dependants = find_dependants(transaction, history, targets);
    ensure_may_undo_dependants(&transaction.view(), &dependants, scope)?;
    let mut events = [targets, &dependants].concat();
    events.sort_by(|a, b| b.id.cmp(&a.id));
    if transaction.metadata.actor == Actor::Agent
        && events.iter().any(|event| belongs_to_person(event, scope))
    {
        return Err(Error::new(Code::Forbidden, "an agent cannot undo what a person did")
            .with_hint("ask the GM to undo it"));
    }
    let mut summaries: Vec<String> = Vec::new();
    let mut is_redo = false;
    for event in events {
        let public = VisibleEvent::of(&transaction.campaign().narrator(), event);
        report_secret_parts(transaction, event, public.as_ref());
        let is_part_of_turn = scope.whole_turn && targets.iter().any(|target| target.id == event.id);
        if is_part_of_turn {
            revert_changes(transaction, event, &event.direct_changes().collect::<Vec<_>>())?;
            transaction.reverts.push(event.id.clone());
            transaction.reverts.extend(event.reverts.iter().cloned());
        } else {
            revert_changes(transaction, event, &event.changes.iter().collect::<Vec<_>>())?;
            transaction.reverts.push(event.id.clone());
        }
        let Some(public) = public else { continue };
        let shows_only_reversal = public.calls.iter().all(|call| is_reversal_tool(&call.tool));
        if summaries.is_empty() && shows_only_reversal && history.takes_away(event) {
            is_redo = true;
            summaries.push(describe_restored(&transaction.campaign().narrator(), history, event));
        } else {
            summaries.push(public.summary());
        }
    }
    if summaries.is_empty() {
        transaction.mark_secret();
        return Ok("Undid a hidden change".to_owned());
    }
    Ok(format!("{}: {}", if is_redo { "Redid" } else { "Undid" }, summaries.join("; ")))
}

/// The later events that must be undone together with `targets`.
///
/// A gain of gold can usually be undone beneath a later spend. The spend counts as a dependant only
/// if undoing the gain alone fails, as when it would leave less than nothing.
fn find_dependants<'a>(
    transaction: &mut Transaction,
    history: &'a History,
    targets: &[&'a Event],
) -> Vec<&'a Event> {
    let dependants = history.dependants(targets, Amounts::Independent);
    let with_amounts = history.dependants(targets, Amounts::Dependent);
    if with_amounts.len() > dependants.len() && !can_revert(transaction, &[targets, &dependants].concat()) {
        return with_amounts;
    }
    dependants
}

/// Tries to revert `events`, and leaves the transaction as it was.
fn can_revert(transaction: &mut Transaction, events: &[&Event]) -> bool {
    let savepoint = transaction.savepoint();
    let succeeds = events
        .iter()
        .rev()
        .all(|event| revert_changes(transaction, event, &event.direct_changes().collect::<Vec<_>>()).is_ok());
    transaction.roll_back(savepoint);
    succeeds
}

/// Refuses if there are dependants, unless the caller asked for a cascade and can see all of them.
fn ensure_may_undo_dependants(view: &View<'_>, dependants: &[&Event], scope: UndoScope) -> Result<()> {
    let filter = EventFilter::new(view);
    let visible: Vec<VisibleEvent<'_>> = dependants.iter().filter_map(|event| filter.event(event)).collect();
    let any_hidden = visible.len() < dependants.len();
    if dependants.is_empty() || (scope.cascade && !any_hidden) {
        return Ok(());
    }
    let mut descriptions: Vec<String> = visible
        .iter()
        .map(|dependant| format!("{} ({})", dependant.event.id.short(), dependant.summary()))
        .collect();
    if any_hidden {
        descriptions.push("one that only the GM can see".to_owned());
    }
    let flags = if any_hidden { "--cascade --gm" } else { "--cascade" };
    Err(Error::new(Code::UndoConflict, format!("later events rest on it: {}", descriptions.join("; ")))
        .with_candidates(visible.iter().map(|dependant| dependant.event.id.to_string()).collect())
        .with_hint(format!("`undo` with `{flags}` takes them back together")))
}

/// True if an agent may not undo the event. With its turn, an agent may undo a person's event that
/// changed only proposals.
fn belongs_to_person(event: &Event, scope: UndoScope) -> bool {
    let is_by_person = event.actor == Actor::Person || event.calls.iter().any(|call| call.tool == TRANSCRIBE);
    is_by_person && (!scope.whole_turn || changes_canon(event))
}

/// Tells the GM the event's full summary, if the public one leaves something out.
fn report_secret_parts(transaction: &mut Transaction, event: &Event, public: Option<&VisibleEvent<'_>>) {
    let Some(complete) = VisibleEvent::of(&transaction.campaign().gm(), event) else { return };
    let summary = complete.summary();
    if public.is_none_or(|public| public.summary() != summary) {
        transaction.with_gm_access(|transaction| transaction.report_effect(format!("In full: {summary}")));
    }
}

/// The summaries of the events that have just come back because `undo` was undone.
fn describe_restored(narrator: &View<'_>, history: &History, undo: &Event) -> String {
    let filter = EventFilter::new(narrator);
    let restored = history.restored_by_undoing(undo).into_iter().filter_map(|event| filter.event(event));
    let summaries: Vec<String> = restored.map(|event| event.summary()).collect();
    if summaries.is_empty() { format!("what event {} undid", undo.id.short()) } else { summaries.join("; ") }
}
