use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::properties::{NoteAge, PropertyUpdates, change_summary};
use crate::commands::shared::thread_terms::{ThreadTerms, warn_if_description_is_vague};
use crate::commands::shared::{no_change_requested, required_line};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::model::{Kind, Property};

/// Change a thread's terms
///
/// A list replaces the old one, and empty text removes a term. A new `due_day` answers a missed deadline.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct UpdateThread {
    /// The thread
    pub thread: String,
    /// Who, where, in what state, and why it matters
    pub description: Option<String>,
    /// active, dormant, resolved or failed
    pub status: Option<String>,
    /// The terms to change
    #[serde(flatten)]
    pub terms: ThreadTerms,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for UpdateThread {
    const SPEC: CommandSpec = CommandSpec::new(
        "update_thread",
        &["thread"],
        r#"missing-shipment --next-step "Get into Pier Nine""#,
    );

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let thread = transaction.find(&self.thread, Kind::THREADS)?;
        let mut updates = PropertyUpdates::default();
        if let Some(description) = &self.description {
            updates.set(Property::Description, Some(required_line(description, "description")?));
        }
        updates.set(Property::Status, self.status.as_deref());
        self.terms.add_to(transaction, &mut updates)?;
        if updates.is_empty() && self.terms.segments.is_none() {
            return Err(no_change_requested(
                "pass {}, {}, {} or another term",
                &["description", "next_step", "status"],
            ));
        }

        let new_status = self.status.as_deref().and_then(|word| transaction.settings().status_of_word(word));
        let reopens = thread.status.is_closed() && new_status.is_some_and(|status| !status.is_closed());
        if reopens {
            updates.unset(Property::Outcome);
            updates.unset(Property::Resolution);
        }
        let changes = self.terms.write(transaction, &thread, updates, NoteAge::Existing)?;
        if self.description.is_some() {
            warn_if_description_is_vague(transaction, &thread);
        }
        Ok(change_summary(&thread, &changes))
    }
}
