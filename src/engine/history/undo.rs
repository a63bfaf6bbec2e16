//! Undoes events: finds the later events that must go with them, and checks who is asking.

use super::History;
use super::already_gone::fates;
use super::dependencies::Amounts;
use super::reversal::Reverser;
use super::undo_summary::Summary;
use super::visible::{EventFilter, VisibleEvent};
use crate::engine::transaction::Transaction;
use crate::engine::visibility::View;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::model::{EventId, Settings};
use crate::storage::change::{Actor, Change, Event, Op};
use crate::storage::ledger::EventHeader;
use crate::storage::paths::PROPOSALS;

/// The tool that writes down a player's words. They count as a person's even when an agent calls it.
pub const TRANSCRIBE: &str = "transcribe";

/// How far an undo goes.
#[derive(Clone, Copy, Default)]
pub struct UndoScope {
    /// Also undo the later events that depend on the targets. Otherwise any such event is an error.
    pub cascade: bool,
    /// The targets are all the events of one turn. Earlier versions of the turn, which they replaced,
    /// are not brought back.
    pub whole_turn: bool,
    /// Leave whatever cannot be taken back. Otherwise it is an error.
    pub partial: bool,
}

impl History {
    /// True if undoing `event` would repeat the `reveal` of a secret property. The gate compares words, and would
    /// miss a number.
    fn undoing_reveals(&self, event: &Event, settings: &Settings) -> bool {
        let undone_by = |later: &Event| -> Vec<&Event> {
            later.reverts.iter().filter(|id| **id < later.id).filter_map(|id| self.get(id)).collect()
        };
        let is_secret_property = |change: &Change| matches!(&change.op, Op::Field(edit) if edit.path.keys().any(|key| settings.secrets.is_secret_property(key)));
        let is_reveal = |event: &Event| {
            let by_reveal =
                |change: &Change| event.calls.get(change.call).is_some_and(|call| call.tool == "reveal");
            event.changes.iter().any(|change| by_reveal(change) && is_secret_property(change))
        };
        let mut restored = if event.is_reversal() { undone_by(event) } else { Vec::new() };
        while let Some(event) = restored.pop() {
            if is_reveal(event) {
                return true;
            }
            // Restoring a redo also restores the events that it redid.
            restored.extend(undone_by(event).into_iter().flat_map(undone_by));
        }
        false
    }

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
}

/// True if an event did anything but make, decide or withdraw proposals, and save a turn's words.
pub fn changes_canon(event: &Event) -> bool {
    event.state_changes().any(|change| !change.note.starts_with(PROPOSALS))
}

/// Undoes `targets`, which are given oldest first. Returns the summary. If all of them are hidden from the
/// narrator, it returns the GM's summary, and the call is marked secret.
pub fn undo(
    transaction: &mut Transaction,
    mut history: History,
    targets: &[EventId],
    scope: UndoScope,
) -> Result<String> {
    history.follow_notes(transaction.campaign(), targets.iter().min());
    let history = &history;
    let targets: &[&Event] = &targets.iter().filter_map(|id| history.get(id)).collect::<Vec<_>>();
    let dependants = find_dependants(transaction, history, targets, scope);
    ensure_may_undo_dependants(&transaction.view(), &dependants, scope)?;
    let mut events = [targets, &dependants].concat();
    events.sort_by(|a, b| b.id.cmp(&a.id));
    if transaction.metadata.actor == Actor::Agent
        && events.iter().any(|event| belongs_to_person(event, scope))
    {
        return Err(Error::new(Code::Forbidden, "an agent cannot undo what a person did")
            .with_hint("ask the GM to undo it"));
    }
    if !transaction.gm && events.iter().any(|event| history.undoing_reveals(event, transaction.settings())) {
        return Err(Error::new(Code::RuledOut, "the change would bring a secret into the open")
            .with_hint(hint::needs_gm("nothing was changed; only {} can do this")));
    }
    let reverser = reverser_for(transaction, history, &events, scope);
    let (mut public, mut complete) = (Summary::default(), Summary::default());
    let mut with_secret_parts = Vec::new();
    for event in events {
        let is_part_of_turn = scope.whole_turn && targets.iter().any(|target| target.id == event.id);
        let before = transaction.campaign().clone();
        let effect = reverser.reverse(transaction, event, is_part_of_turn)?;
        transaction.reverts.push(event.id.clone());
        if is_part_of_turn {
            transaction.reverts.extend(event.reverts.iter().cloned());
        }
        let after = transaction.campaign();
        let public_part = public.add(history, event, [before.narrator(), after.narrator()], effect.in_public);
        let whole = complete.add(history, event, [before.gm(), after.gm()], effect.at_all);
        if whole != public_part {
            with_secret_parts.extend(whole);
        }
    }
    let Some(summary) = public.text() else {
        transaction.mark_secret();
        return Ok(complete.text().unwrap_or_default());
    };
    for whole in with_secret_parts {
        transaction.with_gm_access(|transaction| transaction.report_effect(format!("In full: {whole}")));
    }
    Ok(summary)
}

fn reverser_for<'a>(
    transaction: &Transaction,
    history: &'a History,
    events: &[&Event],
    scope: UndoScope,
) -> Reverser<'a> {
    let mut events = events.to_vec();
    events.sort_by_key(|event| &event.id);
    let forked_amounts = history.forked_amounts(transaction.campaign(), &events);
    Reverser {
        history,
        forked_amounts,
        fates: fates(history, transaction.campaign(), &events),
        is_partial: scope.partial,
    }
}

/// The later events that must be undone together with `targets`.
///
/// A gain of gold can usually be undone while a later spend stays. The spend counts as a dependant only if
/// undoing the gain alone fails, as when it would leave less than nothing.
fn find_dependants<'a>(
    transaction: &mut Transaction,
    history: &'a History,
    targets: &[&'a Event],
    scope: UndoScope,
) -> Vec<&'a Event> {
    let dependants = history.dependants(targets, Amounts::Independent);
    let with_amounts = history.dependants(targets, Amounts::Dependent);
    if with_amounts.len() > dependants.len()
        && !can_revert(transaction, history, &[targets, &dependants].concat(), scope)
    {
        return with_amounts;
    }
    dependants
}

/// Tries to revert `events`, and leaves the transaction as it was.
fn can_revert(transaction: &mut Transaction, history: &History, events: &[&Event], scope: UndoScope) -> bool {
    let savepoint = transaction.savepoint();
    let reverser = reverser_for(transaction, history, events, scope);
    let succeeds = events.iter().rev().all(|event| reverser.reverse(transaction, event, true).is_ok());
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
    let flags = if any_hidden { hint::shell("--cascade --gm") } else { hint::argument("cascade") };
    let advice = Hint::new("{} with {} takes them back together", [hint::tool("undo"), flags])
        .otherwise("tell the GM what should be taken back");
    Err(Error::new(Code::UndoConflict, format!("later events depend on it: {}", descriptions.join("; ")))
        .with_candidates(visible.iter().map(|dependant| dependant.event.id.to_string()).collect())
        .with_hint(advice))
}

/// True if an agent may not undo the event. When undoing a whole turn, an agent may undo a person's event
/// that changed only proposals.
fn belongs_to_person(event: &Event, scope: UndoScope) -> bool {
    let is_by_person = event.actor == Actor::Person || event.calls.iter().any(|call| call.tool == TRANSCRIBE);
    is_by_person && (!scope.whole_turn || changes_canon(event))
}
