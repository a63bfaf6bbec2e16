//! Lists the proposals that wait, as far as an audience may know them.

use super::proposal::{Proposal, ProposalStatus};
use crate::engine::visibility::View;
use crate::markdown::plain::one_line;

/// The parts of a waiting proposal that cannot give a secret away.
#[derive(Debug, Clone)]
pub struct WaitingProposal {
    pub id: String,
    pub status: ProposalStatus,
    /// The turn in which the agent made it.
    pub turn: Option<String>,
    /// The rule that holds it back, such as "someone would die".
    pub why: String,
}

impl View<'_> {
    /// The proposals that wait, oldest first. A character knows of none.
    pub fn proposals(&self) -> Vec<WaitingProposal> {
        let to_waiting = |proposal: Proposal| WaitingProposal {
            id: proposal.id,
            status: proposal.status,
            turn: proposal.turn,
            why: one_line(&proposal.why),
        };
        self.unredacted_proposals().into_iter().map(to_waiting).collect()
    }

    /// Like [`Self::proposals`], but with their calls and summaries, which may name a secret.
    pub(super) fn unredacted_proposals(&self) -> Vec<Proposal> {
        if self.character().is_some() {
            return Vec::new();
        }
        Proposal::all(self.campaign)
    }
}
