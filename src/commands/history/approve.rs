use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::apply;
use crate::engine::campaign::Campaign;
use crate::engine::command::{CommandSpec, WriteCommand};
use crate::engine::review::policy;
use crate::engine::review::proposal::{Overwritten, Proposal, Verdict};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::fields;
use crate::storage::change::Op;
use crate::storage::ledger;

/// Carry out a proposal
///
/// Its calls are planned again. One that is damaged, no longer fits, or would overwrite a value that has
/// changed since is refused with the cause, and kept.
#[derive(Deserialize, JsonSchema)]
pub struct Approve {
    /// An id from `review`
    id: Option<String>,
    /// Every proposal, oldest first, each as its own event
    #[serde(default, rename = "all")]
    _all: bool,
    /// Overwrite values that have changed since it was proposed
    #[serde(default)]
    force: bool,
}

impl WriteCommand for Approve {
    const SPEC: CommandSpec = CommandSpec::new("approve", &["id"], "--all");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let proposal = chosen(transaction, self.id.as_deref())?;
        if transaction.metadata.is_dry_run && proposal.spoils && !transaction.gm {
            let error = Error::new(Code::Forbidden, format!("proposal {} touches a secret", proposal.id));
            return Err(error.with_hint("pass `--gm` to see what it would do"));
        }
        carry_out(transaction, &proposal, self.force)?;
        proposal.close(transaction, Verdict::Approved)?;
        Ok(format!("Approved {}", proposal.id))
    }
}

pub fn all(view: &crate::engine::visibility::View<'_>) -> Vec<(&'static str, Value)> {
    let campaign = view.campaign();
    Proposal::all(campaign).into_iter().map(|proposal| ("approve", json!({"id": proposal.id}))).collect()
}

pub fn chosen(transaction: &Transaction, id: Option<&str>) -> Result<Proposal> {
    let id = id.ok_or_else(|| {
        Error::new(Code::Usage, "no proposal is named")
            .in_argument("id")
            .with_hint("give an id from `review`, or pass `all`")
    })?;
    Proposal::find(transaction.campaign(), id)
}

/// Makes a proposal's calls with the sight that its agent had.
pub fn carry_out(transaction: &mut Transaction, proposal: &Proposal, force: bool) -> Result<()> {
    let held = proposal.held.clone()?;
    let may_tell = transaction.gm || !(proposal.spoils || held.gm);
    let refuse = |state: &str, cause: Error| {
        let cause = if may_tell { cause.message() } else { "pass `--gm` to see why" };
        Error::new(Code::BadProposal, format!("proposal {} {state}: {cause}", proposal.id))
            .in_file(&proposal.path())
            .with_hint(format!(
                "it is kept; change the campaign or the proposal, or `reject {}`",
                proposal.id
            ))
    };
    let calls = apply::parse(&held.calls).map_err(|cause| refuse("is damaged", cause))?;
    transaction.turn = proposal.turn.clone();
    if held.replaces_turn {
        policy::take_back_turn(transaction, |_| true, &proposal.path())
            .map_err(|cause| refuse("no longer fits", cause))?;
    }
    if let Some(stale) = held.overwrites.iter().find(|was| !force && has_changed(transaction.campaign(), was))
    {
        let is_open =
            transaction.view().record(&stale.note).is_some_and(|note| stale.path.get(&note.fields).is_some());
        let what = if is_open { format!("`{}` in {}", stale.path, stale.note) } else { "a value".to_owned() };
        return Err(refuse(
            "is stale",
            Error::new(Code::BadProposal, format!("{what} has changed since, and it would overwrite that")),
        )
        .with_hint("it is kept; pass `--force` to overwrite, or reject it"));
    }
    let own_sight = std::mem::replace(&mut transaction.gm, held.gm);
    let planned = (0..calls.len())
        .try_for_each(|index| crate::engine::command::call::plan_in_batch(transaction, &calls, index));
    transaction.gm = own_sight;
    planned.map_err(|cause| refuse("no longer fits", cause))
}

/// An earlier proposal that has been approved meanwhile is no surprise: the agent meant both, in order.
fn has_changed(campaign: &Campaign, was: &Overwritten) -> bool {
    let Some(note) = campaign.gm().record(&was.note) else { return false };
    let now = was.path.get(&note.fields);
    let same = |other: Option<&Value>| fields::same_value(now, other);
    let by_approval = || {
        let recent =
            ledger::recent_holding(campaign.root(), "\"tool\":\"approve\"", 1 << 20).unwrap_or_default();
        let mut changes =
            recent.iter().flat_map(|event| &event.changes).filter(|change| change.note == was.note);
        changes.any(|change| matches!(&change.op, Op::Field(edit) if edit.path == was.path && same(edit.after.as_ref())))
    };
    !same(was.value.as_ref()) && !by_approval()
}
