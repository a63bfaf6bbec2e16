//! Plans a write for its caller. A person's goes ahead; an agent's goes ahead, waits or is refused.

use super::batch::apply_or_propose;
use super::rules::{Case, WaitReason};
use super::turns::{EarlierVersion, take_back_turn};
use crate::engine::command::Role;
use crate::engine::command::call::{Call, plan_in_batch};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::model::Kind;
use crate::model::settings::{Policy, SETTINGS_FILE};
use crate::storage::change::{Actor, Change};
use crate::storage::paths::PROPOSALS;

/// Plans `call` in the transaction, as far as the policy lets its caller.
pub fn submit(transaction: &mut Transaction, call: &Call) -> Result<()> {
    // The policy binds agents only.
    let policy = (transaction.metadata.actor == Actor::Agent).then(|| transaction.settings().policy);
    match (call.definition.role, policy) {
        (Role::Transcript, _) => {
            transaction.as_person(|transaction| take_back_turn(transaction, &[], None))?;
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
            apply_or_propose(transaction, std::slice::from_ref(call), policy, None, plan)
        }
        (_, None) => call.plan(transaction),
    }
}

fn forbidden(message: &str) -> Error {
    Error::new(Code::Forbidden, message).with_hint("tell the GM what should change")
}

fn submit_batch(transaction: &mut Transaction, batch: &Call, policy: Option<Policy>) -> Result<()> {
    let mut calls = batch.unpack()?;
    let mut exchange = calls.pop_if(|call| call.definition.role == Role::Transcript);
    // A narrator may make a turn's changes one by one, and then save its words. Saving them must not replace
    // those changes.
    let is_only_words = exchange.is_some() && calls.is_empty();
    let earlier = EarlierVersion::find(transaction)?.filter(|earlier| !is_only_words || earlier.has_words());
    let replacement_waits = match earlier {
        Some(earlier) => earlier.replace(transaction, batch, &mut calls, policy)?,
        None => None,
    };
    // The new words wait only if the old ones stay, so that the transcript never has a turn twice.
    calls.extend(exchange.take_if(|_| replacement_waits.is_some()));
    let plan = |transaction: &mut Transaction, index: usize| plan_in_batch(transaction, &calls, index);
    match policy {
        Some(policy) => apply_or_propose(transaction, &calls, policy, replacement_waits, plan),
        None => (0..calls.len()).try_for_each(|index| plan(transaction, index)),
    }?;
    exchange.map_or(Ok(()), |exchange| exchange.plan(transaction))
}

/// An undo cannot wait as a proposal, so one that would have to wait is refused.
fn reverse_for_agent(transaction: &mut Transaction, call: &Call, policy: Policy) -> Result<()> {
    let start = transaction.campaign().clone();
    call.plan(transaction)?;
    let changes = transaction.changes();
    let is_transcript = |change: &Change| {
        change.is_bookkeeping && start.row(&change.note).is_some_and(|row| row.kind == Kind::Session)
    };
    if changes.iter().all(|change| change.note.starts_with(PROPOSALS) || is_transcript(change)) {
        return Ok(());
    }
    if policy == Policy::Review {
        return Err(forbidden("under review, an agent can undo only its own proposals"));
    }
    let case = Case { start: &start, before: &start, after: transaction.campaign(), earlier: &[], changes };
    let forbids = |reason: &WaitReason| match policy {
        Policy::Solo => reason.holds_in_solo(transaction.gm),
        _ => reason.is_irreversible(),
    };
    match case.reasons().into_iter().find(forbids) {
        Some(reason) => Err(forbidden(&format!("an agent cannot undo this: {reason}"))),
        None => Ok(()),
    }
}
