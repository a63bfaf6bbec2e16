use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::draft::Draft;
use crate::error::Result;
use crate::history::proposal::{Proposal, Verdict};
use crate::tool::{Spec, WriteTool};
use crate::view::Campaign;

/// Turn a proposal down; its note is filed under closed/
#[derive(Deserialize, JsonSchema)]
pub struct Reject {
    /// An id from `review`
    id: Option<String>,
    /// Every proposal
    #[serde(default, rename = "all")]
    _all: bool,
}

impl WriteTool for Reject {
    const SPEC: Spec = Spec::new("reject", &["id"], "--all");

    fn plan(&self, draft: &mut Draft) -> Result<String> {
        let proposal = super::approve::chosen(draft, self.id.as_deref())?;
        proposal.close(draft, Verdict::Rejected)?;
        Ok(format!("Rejected {}", proposal.id))
    }
}

pub fn all(campaign: &Campaign) -> Vec<(&'static str, Value)> {
    Proposal::all(campaign).into_iter().map(|proposal| ("reject", json!({"id": proposal.id}))).collect()
}
