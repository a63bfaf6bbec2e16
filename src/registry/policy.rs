//! Plans a write for its caller. A person's goes ahead; an agent's goes ahead, waits or is refused.

use serde_json::json;

use super::Role;
use super::apply::{self, Apply};
use super::call::Call;
use crate::change::{Actor, CallRecord, Change, Event};
use crate::draft::Draft;
use crate::error::{Code, Error, Result};
use crate::history::History;
use crate::history::judge::{Case, SECRET_COMING_OUT};
use crate::history::proposal::{Held, Overwritten, Proposal};
use crate::history::rests::rests_on;
use crate::history::undo::{Reach, changes_canon, undo};
use crate::note::fields::Lookup;
use crate::store::ledger;
use crate::store::place::PROPOSALS;
use crate::story::settings::{Policy, SETTINGS_FILE};

const UNDER_REVIEW: &str = "the policy is review";
const REPLACES_DECIDED: &str = "it replaces a turn that the GM had a hand in";

pub fn submit(draft: &mut Draft, call: &Call) -> Result<()> {
    let policy = (draft.occasion.actor == Actor::Agent).then(|| draft.campaign().settings().policy);
    if policy == Some(Policy::Manual) && call.entry.role != Role::Transcript {
        return Err(
            forbidden("the policy is manual, so an agent cannot change the campaign").in_file(SETTINGS_FILE)
        );
    }
    match (call.entry.role, policy) {
        (Role::Transcript, _) => {
            let occasion = draft.occasion.clone();
            *draft = draft.as_a_persons();
            take_back_turn(draft, |_| true, "")?;
            draft.occasion = occasion;
            call.plan(draft)
        }
        (Role::Decision, Some(_)) => Err(forbidden("an agent cannot approve or reject")),
        (Role::Reversal, Some(policy)) => reverse(draft, call, policy),
        (Role::Batch, _) => {
            let mut calls = super::parse::<Apply>(call.own_args())?.calls()?;
            for (key, value) in
                ["unsure", "because", "reason"].into_iter().filter_map(|key| call.args.get_key_value(key))
            {
                calls.iter_mut().for_each(|inner| _ = inner.args.entry(key).or_insert(value.clone()));
            }
            let replaces_turn = !take_back_turn(draft, |event| may_take_back(policy, event), "")?;
            match policy {
                None => (0..calls.len()).try_for_each(|index| apply::plan_one(draft, &calls, index)),
                Some(policy) => sift(draft, &calls, policy, replaces_turn, apply::plan_one),
            }
        }
        (Role::Story, Some(policy)) => {
            sift(draft, std::slice::from_ref(call), policy, false, |draft, calls, index| {
                calls[index].plan(draft)
            })
        }
        (_, None) => call.plan(draft),
    }
}

fn forbidden(message: &str) -> Error {
    Error::new(Code::Forbidden, message).with_hint("tell the GM what should change")
}

/// An undo cannot wait as a proposal, so one that would have to is refused.
fn reverse(draft: &mut Draft, call: &Call, policy: Policy) -> Result<()> {
    let start = draft.campaign().clone();
    call.plan(draft)?;
    let case = Case {
        start: &start,
        before: &start,
        after: draft.campaign(),
        earlier: &[],
        changes: draft.changes(),
    };
    match draft.changes().iter().any(|change| !change.note.starts_with(PROPOSALS)) {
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
pub fn take_back_turn(draft: &mut Draft, allowed: impl Fn(&Event) -> bool, spared: &str) -> Result<bool> {
    let Some(turn) = draft.turn.clone() else { return Ok(true) };
    let root = draft.campaign().root().to_owned();
    if ledger::recent_holding(&root, &format!("\"turn\":{}", json!(turn)), u64::MAX)?.is_empty() {
        return Ok(true);
    }
    let history = History::load(&root)?;
    let mut events = history.of_turn(&turn);
    events.retain(|event| event.own_changes().all(|change| change.note != spared));
    // A host that counts its turns from 1 in each chat must not unravel last month's.
    let session = draft.campaign().narrator().now().session;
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
                    .own_changes()
                    .all(|change| matches!(draft.campaign().file(&change.note), Ok(Some(_))))
        });
    }
    if !events.is_empty() {
        let record =
            CallRecord { tool: "undo".to_owned(), args: json!({"turn": turn}), ..CallRecord::default() };
        draft.call(record, |draft| {
            undo(draft, &history, &events, Reach { cascade: false, whole_turn: true })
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
fn sift(
    draft: &mut Draft,
    calls: &[Call],
    policy: Policy,
    replaces_turn: bool,
    plan: fn(&mut Draft, &[Call], usize) -> Result<()>,
) -> Result<()> {
    let mut rehearsal = if replaces_turn { draft.as_a_persons() } else { draft.clone() };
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
            let mut trial = draft.clone();
            match plan(&mut trial, calls, index) {
                Ok(()) => {
                    *draft = trial;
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
        let base = if replaces_turn { &start } else { draft.campaign() };
        let held = Held {
            calls: group.calls.iter().map(|&index| calls[index].to_json()).collect(),
            overwrites: Overwritten::all(base, &group.changes),
            gm: draft.gm,
            replaces_turn,
        };
        let spoils = group.why == SECRET_COMING_OUT || group.records.iter().any(|record| record.secret);
        let summary =
            group.records.iter().map(|record| record.summary.as_str()).collect::<Vec<_>>().join("; ");
        let summary = if summary.is_empty() { "Take the turn back".to_owned() } else { summary };
        draft.call(
            CallRecord { tool: "propose".to_owned(), secret: spoils, ..CallRecord::default() },
            |draft| {
                let id = draft.unseen(|draft| Proposal::write(draft, group.why, &summary, spoils, &held))?;
                Ok(format!("Proposed as {id}, because {}: {summary}", group.why))
            },
        )?;
    }
    Ok(())
}
