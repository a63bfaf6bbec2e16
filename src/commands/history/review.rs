use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::apply;
use crate::engine::command::{CommandSpec, NonExhaustive, ReadCommand, Render, lines_or};
use crate::engine::review::preview::ProposalPreview;
use crate::engine::review::proposal::ProposalStatus;
use crate::engine::visibility::View;
use crate::error::Result;

/// List the proposals that wait, each with its diff and why it waits
///
/// One that touches a secret shows nothing of it without `--gm`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Review {
    /// Carry out the ticks on the Review page and in the catch-up checklist, and each status set in a proposal
    #[serde(default)]
    pub sync: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

/// The proposals that wait for the GM.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ProposalList {
    /// Oldest first.
    pub proposals: Vec<ProposalPreview>,
}

impl ReadCommand for Review {
    const SPEC: CommandSpec = CommandSpec::new("review", &[], "--gm");
    type Output = ProposalList;

    fn read(&self, view: &View<'_>) -> Result<ProposalList> {
        Ok(ProposalList { proposals: view.preview_proposals(apply::parse) })
    }
}

impl Render for ProposalList {
    fn text(&self) -> String {
        lines_or(self.proposals.iter().map(render_proposal), "Nothing is waiting.")
    }
}

fn render_proposal(proposal: &ProposalPreview) -> String {
    let mut text = format!("{}  {}\n", proposal.id.trim(), proposal.summary);
    if !proposal.why.is_empty() {
        text += &format!("  Waits because {}.\n", proposal.why);
    }
    if proposal.status != ProposalStatus::Pending {
        text += &format!("  Marked {}; `review --sync` carries that out.\n", proposal.status);
    }
    if let Some(problem) = &proposal.problem {
        text += &format!("  Cannot be approved: {}\n", problem.trim());
    }
    let diff = proposal.diff.as_deref().unwrap_or_default().trim();
    if !diff.is_empty() {
        text += &format!("{diff}\n");
    }
    text
}

/// The calls that `review --sync` stands for: one for each proposal whose status the GM has set.
pub fn decided(view: &View<'_>) -> Vec<(&'static str, Value)> {
    let mut calls = Vec::new();
    for proposal in view.proposals() {
        let tool = match proposal.status {
            ProposalStatus::Pending => continue,
            ProposalStatus::Approved => "approve",
            ProposalStatus::Rejected => "reject",
        };
        calls.push((tool, json!({"id": proposal.id})));
    }
    calls
}
