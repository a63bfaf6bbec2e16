//! Makes the calls of a proposal, unless it is damaged, is stale or does not fit the campaign.

use serde_json::Value;

use super::policy;
use super::proposal::{OverwrittenValue, Proposal};
use crate::engine::campaign::Campaign;
use crate::engine::command::call::{Call, plan_in_batch};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::same_value;
use crate::storage::change::Op;
use crate::storage::ledger;

/// How much of the ledger's end is searched for earlier approvals.
const RECENT_LEDGER_BYTES: u64 = 1 << 20;

/// Turns a list of `{tool, args}` into calls. It is passed in because the engine has no list of commands.
pub type ParseBatch = fn(&[Value]) -> Result<Vec<Call>>;

impl Proposal {
    /// Plans the calls in `transaction`. They can see secrets only if the agent that proposed them could.
    ///
    /// Without `force`, it refuses to overwrite a value that has changed since the proposal was made.
    pub fn plan(&self, transaction: &mut Transaction, force: bool, parse: ParseBatch) -> Result<()> {
        let held = self.contents.as_ref().map_err(Error::clone)?;
        let may_explain = transaction.gm || !(self.touches_secret || held.gm);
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

        let calls = parse(&held.calls).map_err(|cause| refuse("is damaged", cause.message()))?;
        transaction.turn = self.turn.clone();
        if held.replaces_turn {
            policy::take_back_turn(transaction, |_| true, &self.path()).map_err(does_not_fit)?;
        }
        if !force && let Some(stale) = held.overwrites.iter().find(|old| old.is_stale(transaction.campaign()))
        {
            let cause =
                format!("{} has changed since, and it would overwrite that", stale.label(transaction));
            return Err(
                refuse("is stale", &cause).with_hint("it is kept; pass `--force` to overwrite, or reject it")
            );
        }

        let caller_is_gm = std::mem::replace(&mut transaction.gm, held.gm);
        let planned = (0..calls.len()).try_for_each(|index| plan_in_batch(transaction, &calls, index));
        transaction.gm = caller_is_gm;
        planned.map_err(does_not_fit)
    }
}

impl OverwrittenValue {
    /// True if the property has another value by this time. A value that an approved proposal set does not
    /// count: the agent meant both proposals, in order.
    fn is_stale(&self, campaign: &Campaign) -> bool {
        let Some(note) = campaign.gm().record(&self.note) else { return false };
        let current = self.path.get(&note.fields);
        !same_value(current, self.value.as_ref()) && !self.was_set_by_approval(campaign, current)
    }

    fn was_set_by_approval(&self, campaign: &Campaign, value: Option<&Value>) -> bool {
        let approvals =
            ledger::recent_events_containing(campaign.root(), "\"tool\":\"approve\"", RECENT_LEDGER_BYTES)
                .unwrap_or_default();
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
