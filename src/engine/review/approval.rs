//! Makes the calls of a proposal, unless it is damaged, is stale or does not fit the campaign.

use serde_json::Value;

use super::delay::{EarlierApprovals, moved_on};
use super::proposal::{OverwrittenValue, Proposal};
use super::turns::take_back_turn;
use crate::engine::campaign::Campaign;
use crate::engine::command::call::{Call, plan_in_batch};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::same_value;
use crate::model::Now;
use crate::storage::change::event::{END_SESSION, START_SESSION};
use crate::storage::change::{Event, Op};
use crate::storage::ledger;

/// How much of the ledger's end is searched for earlier approvals.
const RECENT_LEDGER_BYTES: u64 = 1 << 20;
/// These tools move the story's time on, so they are never backdated, however late they are approved.
const TOOLS_OF_THE_PRESENT: [&str; 3] = ["advance_time", START_SESSION, END_SESSION];
const SET_SCENE: &str = "set_scene";

/// Turns a list of `{tool, args}` into calls. It is passed in because the engine has no list of commands.
pub type ParseBatch = fn(&[Value]) -> Result<Vec<Call>>;

impl Proposal {
    /// Plans the calls in `transaction`. They can see secrets only if the agent that proposed them could.
    ///
    /// Without `force`, it refuses to overwrite a value that has changed since the proposal was made.
    pub fn plan(&self, transaction: &mut Transaction, force: bool, parse: ParseBatch) -> Result<()> {
        let proposed = self.contents.as_ref().map_err(Error::clone)?;
        let may_explain = transaction.gm || !(self.touches_secret || proposed.gm);
        let refuse = |state: &str, cause: &str| {
            let cause = if may_explain { cause } else { "pass `--gm` to see why" };
            Error::new(Code::BadProposal, format!("proposal {} {state}: {cause}", self.id))
                .in_file(&self.path())
                .with_hint(format!(
                    "it is kept; change the campaign or the proposal, or `reject {}`",
                    self.id
                ))
        };
        let does_not_fit = |cause: Error| refuse("no longer fits", cause.message());

        let mut calls = parse(&proposed.calls).map_err(|cause| refuse("is damaged", cause.message()))?;
        transaction.turn = self.turn.clone();
        let root = transaction.campaign().root();
        let approvals = ledger::recent_events_containing(root, "\"tool\":\"approve\"", RECENT_LEDGER_BYTES)
            .unwrap_or_default();
        let earlier = EarlierApprovals::of(self, transaction.campaign(), &approvals);
        let is_scene_over = earlier.is_scene_over(proposed, transaction.campaign());
        if proposed.replaces_turn {
            take_back_turn(transaction, &calls, Some(&self.path())).map_err(does_not_fit)?;
        }
        if !force
            && let Some(stale) =
                proposed.overwrites.iter().find(|old| old.is_stale(transaction.campaign(), &approvals))
        {
            let cause =
                format!("{} has changed since, and it would overwrite that", stale.label(transaction));
            return Err(
                refuse("is stale", &cause).with_hint("it is kept; pass `--force` to overwrite, or reject it")
            );
        }

        if is_scene_over && calls.iter().any(|call| call.definition.spec.name == SET_SCENE) {
            calls.retain(|call| call.definition.spec.name != SET_SCENE);
            transaction.report_effect(
                "The scene that it was meant for is over, so today's is left as it is".to_owned(),
            );
        }
        let happened = earlier.time_of(proposed, transaction.narrator_view().now());
        let caller_is_gm = std::mem::replace(&mut transaction.gm, proposed.gm);
        let was_models_call = std::mem::replace(&mut transaction.is_models_call, true);
        let planned = plan_as_of(transaction, &calls, happened);
        transaction.is_models_call = was_models_call;
        transaction.gm = caller_is_gm;
        planned.map_err(does_not_fit)
    }
}

/// Plans the calls. With `happened`, the dates that they write count from that time, not from the present.
fn plan_as_of(transaction: &mut Transaction, calls: &[Call], happened: Option<Now>) -> Result<()> {
    let start = transaction.narrator_view().now();
    let is_dated = |call: &Call| !TOOLS_OF_THE_PRESENT.contains(&call.definition.spec.name);
    for (index, call) in calls.iter().enumerate() {
        let now = transaction.narrator_view().now();
        transaction.backdated_to = happened.filter(|_| is_dated(call)).map(|then| moved_on(then, start, now));
        let planned = plan_in_batch(transaction, calls, index);
        transaction.backdated_to = None;
        planned?;
    }
    if let Some(then) = happened
        && (then.day, then.session) != (start.day, start.session)
        && calls.iter().any(is_dated)
    {
        transaction.happened_on = Some(then.day);
        let day = if then.day == start.day { String::new() } else { format!("day {}, ", then.day) };
        transaction.report_effect(format!("Dated when it happened: {day}session {}", then.session));
    }
    Ok(())
}

impl OverwrittenValue {
    /// True if the property has changed since the proposal was made. A value that an approved proposal set
    /// does not count: the agent meant both proposals, in order.
    fn is_stale(&self, campaign: &Campaign, approvals: &[Event]) -> bool {
        let Some(note) = campaign.gm().record(&self.note) else { return false };
        let current = self.path.get(&note.fields);
        !same_value(current, self.value.as_ref()) && !self.was_set_by_approval(approvals, current)
    }

    fn was_set_by_approval(&self, approvals: &[Event], value: Option<&Value>) -> bool {
        approvals.iter().flat_map(|event| &event.changes).any(|change| {
            let Op::Field(edit) = &change.op else { return false };
            change.note == self.note && edit.path == self.path && same_value(value, edit.after.as_ref())
        })
    }

    /// Names the property and its note, or says "a value" if the caller cannot see it.
    fn label(&self, transaction: &Transaction) -> String {
        let note = transaction.view().record(&self.note);
        if note.is_some_and(|note| self.path.get(&note.fields).is_some()) {
            format!("`{}` in {}", self.path, self.note)
        } else {
            "a value".to_owned()
        }
    }
}
