//! What the MCP server needs in order to put proposals to the person at its host.

use super::Vault;
use crate::storage::change::Actor;

impl Vault {
    /// The same campaign for a person. Use it only to carry out what a person has chosen.
    pub(crate) fn for_person(&self) -> Self {
        Self { actor: Actor::Person, ..self.clone() }
    }
}
