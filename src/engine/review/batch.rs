//! Divides an agent's calls into those that apply at once and those that wait as proposals.

use super::delay::{SceneMark, StoryTime};
use super::proposal::{OverwrittenValue, Proposal, ProposedCalls};
use super::rules::{Case, WaitReason};
use super::solo;
use super::turns::{explain_waiting_replacement, new_turn_advice, take_back_turn};
use crate::engine::campaign::Campaign;
use crate::engine::command::call::Call;
use crate::engine::history::dependencies::depends_on;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Result};
use crate::model::settings::Policy;
use crate::storage::change::{CallRecord, Change};

/// The calls of one proposal: one that must wait, and those that depend on it.
struct WaitingCalls {
    reason: WaitReason,
    /// Positions in the batch.
    calls: Vec<usize>,
    /// When in the story the first of them was made.
    happened: StoryTime,
    changes: Vec<Change>,
    records: Vec<CallRecord>,
}

/// Plans the calls that may go ahead, and writes proposals for the rest. `plan` plans the call at a position.
///
/// Each call is judged with all the earlier ones applied, whether they wait or not. Until a call has to wait,
/// the transaction itself serves for that, and each call is planned once. After that, every call is judged in
/// a copy of the transaction, and those that go ahead are planned again in the real one.
///
/// With `replacement_waits`, the calls are a new version of a turn, and all wait for that reason.
pub fn apply_or_propose(
    transaction: &mut Transaction,
    calls: &[Call],
    policy: Policy,
    replacement_waits: Option<WaitReason>,
    plan: impl Fn(&mut Transaction, usize) -> Result<()>,
) -> Result<()> {
    let mut with_every_call = None;
    let mut waiting = Vec::new();
    // A reason that holds for every call of the batch.
    let mut general_reason = (policy == Policy::Review).then_some(WaitReason::ReviewPolicy);
    let replaces_turn = replacement_waits.is_some();
    if let Some(reason) = replacement_waits {
        let copy = with_every_call.insert(transaction.as_person(|transaction| transaction.clone()));
        take_back_turn(copy, calls, None).map_err(|error| {
            if reason == WaitReason::ReplacesEarlierTurn && error.code() == Code::UndoConflict {
                return error
                    .with_hint(format!("undo the later turns first, or {}", new_turn_advice(transaction)));
            }
            error
        })?;
        general_reason = Some(reason);
        waiting.push(WaitingCalls {
            reason,
            happened: StoryTime::of(copy.campaign()),
            calls: Vec::new(),
            changes: Vec::new(),
            records: Vec::new(),
        });
    }
    let judged = with_every_call.as_ref().unwrap_or(transaction);
    let (start, first_change) = (judged.campaign().clone(), judged.changes().len());

    for (index, call) in calls.iter().enumerate() {
        let savepoint = transaction.savepoint();
        let judged = with_every_call.as_mut().unwrap_or(transaction);
        let (before, change_count, call_count) =
            (judged.campaign().clone(), judged.changes().len(), judged.calls().len());
        plan(judged, index)?;
        let (earlier, changes) = judged.changes()[first_change..].split_at(change_count - first_change);
        let case = Case { start: &start, before: &before, after: judged.campaign(), earlier, changes };
        let (mut reason, mut waived) = (None, Vec::new());
        if !changes.is_empty() {
            let holds = |reason: &WaitReason| policy != Policy::Solo || reason.holds_in_solo(judged.gm);
            let binding_reasons: Vec<WaitReason>;
            (binding_reasons, waived) = case.reasons().into_iter().partition(holds);
            let unsure = call.is_unsure().then_some(WaitReason::AgentUnsure);
            reason = binding_reasons.first().copied().or(unsure).or(general_reason);
        }
        let is_needed = |group: &mut WaitingCalls| {
            general_reason.is_some()
                || changes.iter().any(|later| group.changes.iter().any(|earlier| depends_on(later, earlier)))
        };
        let mut needed: Vec<WaitingCalls> = waiting.extract_if(.., is_needed).collect();
        let (changes, records) = (changes.to_vec(), judged.calls()[call_count..].to_vec());

        if reason.is_none() && needed.is_empty() {
            let planned = match with_every_call {
                Some(_) => transaction.attempt(|transaction| plan(transaction, index)),
                None => Ok(()),
            };
            match planned {
                Ok(()) => {
                    solo::tell_player(transaction, &waived);
                    continue;
                }
                Err(error) if waiting.is_empty() => return Err(error),
                // It worked with the waiting calls in place, so it depends on one of them.
                Err(_) => needed = std::mem::take(&mut waiting),
            }
        } else if with_every_call.is_none() {
            with_every_call = Some(transaction.clone());
            transaction.roll_back(savepoint);
        }
        let reason = weightiest(needed.iter().map(|group| group.reason).chain(reason));
        needed.push(WaitingCalls {
            reason,
            calls: vec![index],
            happened: StoryTime::of(&before),
            changes,
            records,
        });
        waiting.extend(needed.into_iter().reduce(|all, group| WaitingCalls { reason, ..all.joined(group) }));
    }
    for group in waiting {
        let base = if replaces_turn { start.clone() } else { transaction.campaign().clone() };
        group.propose(transaction, calls, &base, replaces_turn)?;
    }
    Ok(())
}

/// A secret coming out outweighs any other reason, and any other outweighs the policy. Otherwise the first wins.
fn weightiest(reasons: impl Iterator<Item = WaitReason>) -> WaitReason {
    reasons
        .min_by_key(|reason| (*reason != WaitReason::SecrecyChanges, *reason == WaitReason::ReviewPolicy))
        .unwrap_or(WaitReason::ReviewPolicy)
}

impl WaitingCalls {
    fn joined(mut self, other: Self) -> Self {
        if other.calls.iter().min() < self.calls.iter().min() {
            self.happened = other.happened;
        }
        self.calls.extend(other.calls);
        self.changes.extend(other.changes);
        self.records.extend(other.records);
        self
    }

    /// Writes the proposal. It records the values in `base` that the calls would overwrite.
    fn propose(
        mut self,
        transaction: &mut Transaction,
        calls: &[Call],
        base: &Campaign,
        replaces_turn: bool,
    ) -> Result<()> {
        self.calls.sort_unstable();
        let proposed = ProposedCalls {
            calls: self.calls.iter().map(|&index| calls[index].to_json()).collect(),
            overwrites: OverwrittenValue::all(base, &self.changes),
            gm: transaction.gm,
            replaces_turn,
            happened: Some(self.happened),
            scene: Some(SceneMark::of(transaction.campaign())),
        };
        let is_secret =
            self.reason == WaitReason::SecrecyChanges || self.records.iter().any(|record| record.secret);
        let mut summary =
            self.records.iter().map(|record| record.summary.as_str()).collect::<Vec<_>>().join("; ");
        if summary.is_empty() {
            summary = "Take the turn back".to_owned();
        }
        let record = CallRecord { tool: "propose".to_owned(), secret: is_secret, ..CallRecord::default() };
        transaction.call(record, |transaction| {
            let id = transaction.with_gm_access(|transaction| {
                Proposal::write(transaction, self.reason, &summary, is_secret, &proposed)
            })?;
            if replaces_turn {
                explain_waiting_replacement(transaction, &id);
            }
            if self.reason == WaitReason::ReplacesEarlierTurn {
                let advice = format!("if this was not meant to replace it, {}", new_turn_advice(transaction));
                transaction.warn("old-turn", advice);
            }
            Ok(format!("Proposed as {id}, because {}: {summary}", self.reason))
        })
    }
}
