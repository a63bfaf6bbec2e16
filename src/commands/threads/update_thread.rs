use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::terms::{self, ThreadTerms};
use crate::commands::shared::{assign, nothing_asked, required_line};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::model::Kind;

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
        let description =
            self.description.as_deref().map(|text| required_line(text, "description")).transpose()?;
        let mut given = vec![
            ("description", description.map(Into::into)),
            ("status", self.status.clone().map(Into::into)),
        ];
        given.extend(self.terms.given(transaction)?);
        if given.iter().all(|(_, value)| value.is_none()) && !self.terms.resizes() {
            return Err(nothing_asked("pass `description`, `next_step`, `status` or another term"));
        }
        let status =
            self.status.as_deref().and_then(|word| transaction.campaign().settings().status_of_word(word));
        if thread.status.is_closed() && status.is_some_and(|status| !status.is_closed()) {
            given.extend([("outcome", Some("".into())), ("resolution", Some("".into()))]);
        }
        let said = self.terms.write(transaction, &thread, given, false)?;
        if self.description.is_some() {
            terms::review_description(transaction, &thread);
        }
        Ok(assign::summary(&thread, &said))
    }
}
