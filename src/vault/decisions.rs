//! What the MCP server needs in order to put proposals to the person at its host.

use super::Vault;
use crate::error::Result;
use crate::storage::change::Actor;

impl Vault {
    /// The same campaign for a person. Use it only to carry out what a person has chosen.
    pub(crate) fn for_person(&self) -> Self {
        Self { actor: Actor::Person, ..self.clone() }
    }

    /// The ids of the proposals that wait, oldest first. Unlike `review`, it plans none of them.
    pub(crate) fn waiting_proposal_ids(&self) -> Result<Vec<String>> {
        self.with_view(|view| Ok(view.proposals().into_iter().map(|proposal| proposal.id).collect()))
    }
}
