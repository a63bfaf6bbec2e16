//! Plans a write for its caller. A person's goes ahead; an agent's goes ahead, waits or is refused.

use serde_json::json;

use super::proposal::{Held, Overwritten, Proposal};
use super::rules::{Case, SECRET_COMING_OUT};
use crate::engine::command::Role;
use crate::engine::command::call::Call;
use crate::engine::history::History;
use crate::engine::history::dependencies::rests_on;
use crate::engine::history::undo::{Reach, changes_canon, undo};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::Lookup;
use crate::model::settings::{Policy, SETTINGS_FILE};
use crate::storage::change::{Actor, CallRecord, Change, Event};
use crate::storage::ledger;
use crate::storage::paths::PROPOSALS;

const UNDER_REVIEW: &str = "the policy is review";
const REPLACES_DECIDED: &str = "it replaces a turn that the GM had a hand in";

pub fn submit(transaction: &mut Transaction, call: &Call) -> Result<()> {
    let policy =
        (transaction.metadata.actor == Actor::Agent).then(|| transaction.campaign().settings().policy);
    if policy == Some(Policy::Manual) && call.definition.role != Role::Transcript {
        return Err(
            forbidden("the policy is manual, so an agent cannot change the campaign").in_file(SETTINGS_FILE)
        );
    }
    match (call.definition.role, policy) {
        (Role::Transcript, _) => {
            let metadata = transaction.metadata.clone();
            *transaction = transaction.as_person();
            take_back_turn(transaction, |_| true, "")?;
            transaction.metadata = metadata;
            call.plan(transaction)
        }
        (Role::Decision, Some(_)) => Err(forbidden("an agent cannot approve or reject")),
        (Role::Reversal, Some(policy)) => reverse(transaction, call, policy),
        (Role::Batch, _) => {
            let mut calls =
                call.definition.unpack.map_or(Ok(Vec::new()), |unpack| unpack(call.command_args()))?;
            for (key, value) in
                ["unsure", "because", "reason"].into_iter().filter_map(|key| call.args.get_key_value(key))
            {
                calls.iter_mut().for_each(|inner| _ = inner.args.entry(key).or_insert(value.clone()));
            }
            let replaces_turn = !take_back_turn(transaction, |event| may_take_back(policy, event), "")?;
            match policy {
                None => (0..calls.len()).try_for_each(|index| {
                    crate::engine::command::call::plan_in_batch(transaction, &calls, index)
                }),
                Some(policy) => apply_or_propose(
                    transaction,
                    &calls,
                    policy,
                    replaces_turn,
                    crate::engine::command::call::plan_in_batch,
                ),
            }
        }
        (Role::Story, Some(policy)) => apply_or_propose(
            transaction,
            std::slice::from_ref(call),
            policy,
            false,
            |transaction, calls, index| calls[index].plan(transaction),
        ),
        (_, None) => call.plan(transaction),
    }
}

fn forbidden(message: &str) -> Error {
    Error::new(Code::Forbidden, message).with_hint("tell the GM what should change")
}

/// An undo cannot wait as a proposal, so one that would have to is refused.
fn reverse(transaction: &mut Transaction, call: &Call, policy: Policy) -> Result<()> {
    let start = transaction.campaign().clone();
    call.plan(transaction)?;
    let case = Case {
        start: &start,
        before: &start,
        after: transaction.campaign(),
        earlier: &[],
        changes: transaction.changes(),
    };
    match transaction.changes().iter().any(|change| !change.note.starts_with(PROPOSALS)) {
        true if policy == Policy::Review => {
            Err(forbidden("under review, an agent can undo only its own proposals"))
        }
        true => case
            .disclosure()
            .map_or(Ok(()), |why| Err(forbidden(&format!("an agent cannot undo this: {why}")))),
        false => Ok(()),
    }
}

fn may_take_back(policy: Option<Policy>, event: &Event) -> bool {
    policy.is_none()
        || !changes_canon(event)
        || (policy == Some(Policy::Automatic) && event.actor == Actor::Agent)
}

/// Takes back what the draft's turn has done, but for the event that made the proposal at `spared`.
/// If `allowed` refuses any of it, only the proposals that still wait are withdrawn, and it gives false.
pub fn take_back_turn(
    transaction: &mut Transaction,
    allowed: impl Fn(&Event) -> bool,
    spared: &str,
) -> Result<bool> {
    let Some(turn) = transaction.turn.clone() else { return Ok(true) };
    let root = transaction.campaign().root().to_owned();
    if ledger::recent_holding(&root, &format!("\"turn\":{}", json!(turn)), u64::MAX)?.is_empty() {
        return Ok(true);
    }
    let history = History::load(&root)?;
    let mut events = history.of_turn(&turn);
    events.retain(|event| event.direct_changes().all(|change| change.note != spared));
    // A host that counts its turns from 1 in each chat must not unravel last month's.
    let session = transaction.campaign().narrator().now().session;
    if let Some(old) = events.iter().find(|event| event.session < session && spared.is_empty()) {
        let error = Error::new(
            Code::InvalidValue,
            format!("the turn `{turn}` was played in session {}", old.session),
        );
        return Err(error.in_argument("turn").with_hint(
            "give a new turn an id that has never been used; `undo --turn` takes an old one back",
        ));
    }
    let whole = events.iter().all(|event| allowed(event));
    if !whole {
        events.retain(|event| {
            !changes_canon(event)
                && event
                    .direct_changes()
                    .all(|change| matches!(transaction.campaign().file(&change.note), Ok(Some(_))))
        });
    }
    if !events.is_empty() {
        let record =
            CallRecord { tool: "undo".to_owned(), args: json!({"turn": turn}), ..CallRecord::default() };
        transaction.call(record, |transaction| {
            undo(transaction, &history, &events, Reach { cascade: false, whole_turn: true })
        })?;
    }
    Ok(whole)
}

/// Calls that wait together: one that must, and those that need it.
struct Waiting {
    why: &'static str,
    calls: Vec<usize>,
    changes: Vec<Change>,
    records: Vec<CallRecord>,
}

/// Commits the calls that may go ahead, and proposes the rest. `rehearsal` makes every call, so
/// that each is judged, and checked, with all before it in place.
fn apply_or_propose(
    transaction: &mut Transaction,
    calls: &[Call],
    policy: Policy,
    replaces_turn: bool,
    plan: fn(&mut Transaction, &[Call], usize) -> Result<()>,
) -> Result<()> {
    let mut rehearsal = if replaces_turn { transaction.as_person() } else { transaction.clone() };
    if replaces_turn {
        take_back_turn(&mut rehearsal, |_| true, "")?;
    }
    let (start, first) = (rehearsal.campaign().clone(), rehearsal.changes().len());
    let blanket = if replaces_turn {
        Some(REPLACES_DECIDED)
    } else {
        (policy == Policy::Review).then_some(UNDER_REVIEW)
    };
    let mut waiting: Vec<Waiting> = Vec::from_iter(replaces_turn.then(|| Waiting {
        why: REPLACES_DECIDED,
        calls: Vec::new(),
        changes: Vec::new(),
        records: Vec::new(),
    }));
    for index in 0..calls.len() {
        let (before, from, records) =
            (rehearsal.campaign().clone(), rehearsal.changes().len(), rehearsal.calls().len());
        plan(&mut rehearsal, calls, index)?;
        let (earlier, changes) = rehearsal.changes()[first..].split_at(from - first);
        let case = Case { start: &start, before: &before, after: rehearsal.campaign(), earlier, changes };
        let unsure = calls[index].args.flag("unsure").then_some("the agent was not sure");
        let why = case.verdict().or(unsure).or(blanket).filter(|_| !changes.is_empty());
        let needs = |group: &Waiting| {
            blanket.is_some()
                || changes.iter().any(|later| group.changes.iter().any(|earlier| rests_on(later, earlier)))
        };
        let (mut joined, apart): (Vec<_>, Vec<_>) = std::mem::take(&mut waiting).into_iter().partition(needs);
        waiting = apart;
        if why.is_none() && joined.is_empty() {
            let mut trial = transaction.clone();
            match plan(&mut trial, calls, index) {
                Ok(()) => {
                    *transaction = trial;
                    continue;
                }
                Err(error) if waiting.is_empty() => return Err(error),
                Err(_) => joined = std::mem::take(&mut waiting),
            }
        }
        let reasons = || joined.iter().map(|group| group.why).chain(why);
        let why = reasons()
            .min_by_key(|why| (*why != SECRET_COMING_OUT, *why == UNDER_REVIEW))
            .unwrap_or(UNDER_REVIEW);
        joined.push(Waiting {
            why,
            calls: vec![index],
            changes: changes.to_vec(),
            records: rehearsal.calls()[records..].to_vec(),
        });
        waiting.extend(joined.into_iter().reduce(|mut all, mut group| {
            all.calls.append(&mut group.calls);
            all.changes.append(&mut group.changes);
            all.records.append(&mut group.records);
            Waiting { why, ..all }
        }));
    }
    for mut group in waiting {
        group.calls.sort_unstable();
        let base = if replaces_turn { &start } else { transaction.campaign() };
        let held = Held {
            calls: group.calls.iter().map(|&index| calls[index].to_json()).collect(),
            overwrites: Overwritten::all(base, &group.changes),
            gm: transaction.gm,
            replaces_turn,
        };
        let spoils = group.why == SECRET_COMING_OUT || group.records.iter().any(|record| record.secret);
        let summary =
            group.records.iter().map(|record| record.summary.as_str()).collect::<Vec<_>>().join("; ");
        let summary = if summary.is_empty() { "Take the turn back".to_owned() } else { summary };
        transaction.call(
            CallRecord { tool: "propose".to_owned(), secret: spoils, ..CallRecord::default() },
            |transaction| {
                let id = transaction.with_gm_access(|transaction| {
                    Proposal::write(transaction, group.why, &summary, spoils, &held)
                })?;
                Ok(format!("Proposed as {id}, because {}: {summary}", group.why))
            },
        )?;
    }
    Ok(())
}
