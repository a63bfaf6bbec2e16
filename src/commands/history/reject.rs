use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::engine::command::{CommandSpec, WriteCommand};
use crate::engine::review::proposal::{Proposal, Verdict};
use crate::engine::transaction::Transaction;
use crate::error::Result;

/// Turn a proposal down; its note is filed under closed/
#[derive(Deserialize, JsonSchema)]
pub struct Reject {
    /// An id from `review`
    id: Option<String>,
    /// Every proposal
    #[serde(default, rename = "all")]
    _all: bool,
}

impl WriteCommand for Reject {
    const SPEC: CommandSpec = CommandSpec::new("reject", &["id"], "--all");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let proposal = crate::commands::history::approve::chosen(transaction, self.id.as_deref())?;
        proposal.close(transaction, Verdict::Rejected)?;
        Ok(format!("Rejected {}", proposal.id))
    }
}

pub fn all(view: &crate::engine::visibility::View<'_>) -> Vec<(&'static str, Value)> {
    let campaign = view.campaign();
    Proposal::all(campaign).into_iter().map(|proposal| ("reject", json!({"id": proposal.id}))).collect()
}
