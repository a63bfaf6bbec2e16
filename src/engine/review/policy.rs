//! Plans a write for its caller. A person's goes ahead; an agent's goes ahead, waits or is refused.

use serde_json::json;

use super::batch::apply_or_propose;
use super::rules::Case;
use crate::engine::command::Role;
use crate::engine::command::call::{Call, plan_in_batch};
use crate::engine::history::History;
use crate::engine::history::undo::{UndoScope, changes_canon, undo};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::model::settings::{Policy, SETTINGS_FILE};
use crate::storage::change::{Actor, CallRecord, Event};
use crate::storage::ledger;
use crate::storage::paths::PROPOSALS;

/// Plans `call` in the transaction, as far as the policy lets its caller.
pub fn submit(transaction: &mut Transaction, call: &Call) -> Result<()> {
    // The policy binds agents only.
    let policy = (transaction.metadata.actor == Actor::Agent).then(|| transaction.settings().policy);
    match (call.definition.role, policy) {
        (Role::Transcript, _) => {
            transaction.as_person(|transaction| take_back_turn(transaction, |_| true, ""))?;
            call.plan(transaction)
        }
        (_, Some(Policy::Manual)) => {
            Err(forbidden("the policy is manual, so an agent cannot change the campaign")
                .in_file(SETTINGS_FILE))
        }
        (Role::Decision, Some(_)) => Err(forbidden("an agent cannot approve or reject")),
        (Role::Reversal, Some(policy)) => reverse_for_agent(transaction, call, policy),
        (Role::Batch, _) => submit_batch(transaction, call, policy),
        (Role::Story, Some(policy)) => {
            let plan = |transaction: &mut Transaction, _| call.plan(transaction);
            apply_or_propose(transaction, std::slice::from_ref(call), policy, false, plan)
        }
        (_, None) => call.plan(transaction),
    }
}

fn forbidden(message: &str) -> Error {
    Error::new(Code::Forbidden, message).with_hint("tell the GM what should change")
}

fn submit_batch(transaction: &mut Transaction, batch: &Call, policy: Option<Policy>) -> Result<()> {
    let calls = batch.unpack()?;
    let may_take_back = |event: &Event| {
        policy.is_none()
            || !changes_canon(event)
            || (policy == Some(Policy::Automatic) && event.actor == Actor::Agent)
    };
    let replaces_decided_turn = !take_back_turn(transaction, may_take_back, "")?;
    let plan = |transaction: &mut Transaction, index: usize| plan_in_batch(transaction, &calls, index);
    match policy {
        Some(policy) => apply_or_propose(transaction, &calls, policy, replaces_decided_turn, plan),
        None => (0..calls.len()).try_for_each(|index| plan(transaction, index)),
    }
}

/// An undo cannot wait as a proposal, so one that would have to wait is refused.
fn reverse_for_agent(transaction: &mut Transaction, call: &Call, policy: Policy) -> Result<()> {
    let start = transaction.campaign().clone();
    call.plan(transaction)?;
    let changes = transaction.changes();
    if changes.iter().all(|change| change.note.starts_with(PROPOSALS)) {
        return Ok(());
    }
    if policy == Policy::Review {
        return Err(forbidden("under review, an agent can undo only its own proposals"));
    }
    match (Case { start: &start, before: &start, after: transaction.campaign(), earlier: &[], changes })
        .irreversible_reason()
    {
        Some(reason) => Err(forbidden(&format!("an agent cannot undo this: {reason}"))),
        None => Ok(()),
    }
}

/// Takes back what the transaction's turn did before, except for the event that made the proposal at
/// the path `spared`.
///
/// Returns false if `allowed` refuses any of those events. Then only the turn's waiting proposals are withdrawn.
pub fn take_back_turn(
    transaction: &mut Transaction,
    allowed: impl Fn(&Event) -> bool,
    spared: &str,
) -> Result<bool> {
    let Some(turn) = transaction.turn.clone() else { return Ok(true) };
    let root = transaction.campaign().root().to_owned();
    if ledger::recent_events_containing(&root, &format!("\"turn\":{}", json!(turn)), u64::MAX)?.is_empty() {
        return Ok(true);
    }
    let history = History::load(&root)?;
    let mut events = history.events_of_turn(&turn);
    events.retain(|event| event.direct_changes().all(|change| change.note != spared));
    // A host that counts its turns from 1 in each chat must not undo a turn of last month's.
    let session = transaction.narrator_view().now().session;
    if let Some(old) = events.iter().find(|event| event.session < session && spared.is_empty()) {
        let error = Error::new(
            Code::InvalidValue,
            format!("the turn `{turn}` was played in session {}", old.session),
        );
        return Err(error.in_argument("turn").with_hint(
            "give a new turn an id that has never been used; `undo --turn` takes an old one back",
        ));
    }
    let is_all_allowed = events.iter().all(|event| allowed(event));
    if !is_all_allowed {
        events.retain(|event| {
            !changes_canon(event)
                && event.direct_changes().all(|change| matches!(transaction.file(&change.note), Ok(Some(_))))
        });
    }
    if !events.is_empty() {
        let record =
            CallRecord { tool: "undo".to_owned(), args: json!({"turn": turn}), ..CallRecord::default() };
        let ids: Vec<_> = events.iter().map(|event| event.id.clone()).collect();
        transaction.call(record, |transaction| {
            undo(transaction, history, &ids, UndoScope { whole_turn: true, ..UndoScope::default() })
        })?;
    }
    Ok(is_all_allowed)
}
