use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::apply;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::review::proposal::{Proposal, ProposalStatus};
use crate::engine::transaction::Transaction;
use crate::engine::visibility::View;
use crate::error::{Code, Error, Result};

/// Carry out a proposal
///
/// Its calls are planned again. One that is damaged, no longer fits, or would overwrite a value that has
/// changed since is refused with the cause, and kept.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Approve {
    /// An id from `review`
    pub id: Option<String>,
    /// Every proposal, oldest first, each as its own event
    #[serde(default)]
    pub all: bool,
    /// Overwrite values that have changed since it was proposed
    #[serde(default)]
    pub force: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for Approve {
    const SPEC: CommandSpec = CommandSpec::new("approve", &["id"], "--all");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let proposal = find_proposal(transaction, self.id.as_deref())?;
        if transaction.metadata.is_dry_run && proposal.touches_secret && !transaction.gm {
            let error = Error::new(Code::Forbidden, format!("proposal {} touches a secret", proposal.id));
            return Err(error.with_hint("pass `--gm` to see what it would do"));
        }
        proposal.plan(transaction, self.force, apply::parse)?;
        proposal.close(transaction, ProposalStatus::Approved)?;
        Ok(format!("Approved {}", proposal.id))
    }
}

/// The calls that `approve --all` stands for.
pub fn all(view: &View<'_>) -> Vec<(&'static str, Value)> {
    view.proposals().into_iter().map(|proposal| ("approve", json!({"id": proposal.id}))).collect()
}

/// The proposal that the `id` argument of `approve` or `reject` names.
pub(super) fn find_proposal(transaction: &Transaction, id: Option<&str>) -> Result<Proposal> {
    let Some(id) = id else {
        return Err(Error::new(Code::Usage, "no proposal is named")
            .in_argument("id")
            .with_hint("give an id from `review`, or pass `all`"));
    };
    Proposal::find(transaction.campaign(), id)
}
