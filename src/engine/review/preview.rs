//! Shows what each waiting proposal would do, as far as an audience may see that.

use serde::Serialize;

use super::approval::ParseBatch;
use super::proposal::{Proposal, ProposalStatus};
use crate::engine::transaction::Transaction;
use crate::engine::visibility::View;
use crate::markdown::fields::Lookup;
use crate::markdown::plain::one_line;

const HIDDEN_SUMMARY: &str = "(it touches a secret; see `review --gm`)";
/// The block id on each line that a preview adds. It belongs to no event, so the diff leaves it out.
const PLACEHOLDER_BLOCK_ID: &str = " ^000000";

/// A waiting proposal, with what approving it would do.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ProposalPreview {
    /// What `approve` and `reject` take.
    pub id: String,
    /// The tool that it calls, or `apply` if it holds several calls.
    pub tool: String,
    /// Why it waits, such as "someone would die".
    pub why: String,
    /// What it would do, in one line. If the proposal touches a secret, anyone but the GM gets a placeholder.
    pub summary: String,
    /// The status in its note.
    pub status: ProposalStatus,
    /// The turn in which the agent made it.
    pub turn: Option<String>,
    /// Its edits as a unified diff. `None` if it cannot be approved, or would show a secret.
    pub diff: Option<String>,
    /// Why it cannot be approved, if the audience may know.
    pub problem: Option<String>,
    /// True if the audience may not know what it would do.
    #[serde(skip)]
    pub(crate) is_hidden: bool,
}

impl View<'_> {
    /// Plans each waiting proposal without committing it, oldest first. A character gets none.
    pub fn preview_proposals(&self, parse: ParseBatch) -> Vec<ProposalPreview> {
        self.unredacted_proposals().iter().map(|proposal| self.preview_proposal(proposal, parse)).collect()
    }

    /// The same for the newest `limit` of them, newest first, and how many wait in all.
    pub fn preview_newest_proposals(&self, limit: usize, parse: ParseBatch) -> (Vec<ProposalPreview>, usize) {
        let proposals = self.unredacted_proposals();
        let newest = proposals.iter().rev().take(limit);
        (newest.map(|proposal| self.preview_proposal(proposal, parse)).collect(), proposals.len())
    }

    fn preview_proposal(&self, proposal: &Proposal, parse: ParseBatch) -> ProposalPreview {
        let mut transaction = Transaction::preview(self.campaign.clone(), self.is_gm());
        let error = proposal.plan(&mut transaction, false, parse).err();
        let is_hidden = !self.is_gm()
            && (proposal.touches_secret
                || transaction.calls().iter().any(|call| call.secret)
                // The summary dates from when it was proposed, and may name a note that was hidden later.
                || (error.is_some() && self.names_a_hidden_note(&proposal.summary)));

        let mut preview = ProposalPreview {
            id: proposal.id.clone(),
            tool: tool_of(proposal),
            why: one_line(&proposal.why),
            summary: if is_hidden { HIDDEN_SUMMARY.to_owned() } else { one_line(&proposal.summary) },
            status: proposal.status,
            turn: proposal.turn.clone(),
            diff: None,
            problem: None,
            is_hidden,
        };
        if let Some(error) = error {
            // The error for a damaged note quotes none of its calls, so it is always safe to show.
            if !is_hidden || proposal.contents.is_err() {
                preview.problem = Some(error.message().to_owned());
            }
        } else if !is_hidden {
            preview.diff = Some(transaction.diff().replace(PLACEHOLDER_BLOCK_ID, ""));
        }
        preview
    }

    /// True if `text` holds the name of a hidden note, and no visible note goes by that name.
    fn names_a_hidden_note(&self, text: &str) -> bool {
        let mut named = self.campaign.rows().filter(|row| !self.can_see(row) && text.contains(row.name()));
        named.any(|row| matches!(self.resolve_whole_name(row.name(), &[]), Ok(None)))
    }
}

fn tool_of(proposal: &Proposal) -> String {
    if let Ok(proposed) = &proposal.contents
        && let [call] = proposed.calls.as_slice()
    {
        return call.text("tool").unwrap_or_default();
    }
    "apply".to_owned()
}
