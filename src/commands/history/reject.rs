use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::approve::find_proposal;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::review::proposal::ProposalStatus;
use crate::engine::transaction::Transaction;
use crate::engine::visibility::View;
use crate::error::Result;

/// Turn a proposal down; its note is filed under closed/
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Reject {
    /// An id from `review`
    pub id: Option<String>,
    /// Every proposal
    #[serde(default)]
    pub all: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for Reject {
    const SPEC: CommandSpec = CommandSpec::new("reject", &["id"], "--all");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let proposal = find_proposal(transaction, self.id.as_deref())?;
        proposal.close(transaction, ProposalStatus::Rejected)?;
        Ok(format!("Rejected {}", proposal.id))
    }
}

/// The calls that `reject --all` stands for.
pub fn all(view: &View<'_>) -> Vec<(&'static str, Value)> {
    view.proposals().into_iter().map(|proposal| ("reject", json!({"id": proposal.id}))).collect()
}
