use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::start_session::session_note;
use crate::commands::shared::is_default;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::plain;
use crate::storage::change::Actor;
use crate::storage::git;

/// End the session; downtime runs until the next one starts
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct EndSession {
    /// What happened, for the session's note
    pub summary: Option<String>,
    /// Also commit the campaign's files in git, and tag the commit (not for agents)
    #[serde(default, skip_serializing_if = "is_default")]
    pub commit: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for EndSession {
    const SPEC: CommandSpec =
        CommandSpec::new("end_session", &[], r#"--summary "Jake found the crates, and lost his hat""#);

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let now = transaction.now()?;
        let summary = self.summary.as_deref().filter(|summary| !summary.trim().is_empty());
        if self.commit {
            if transaction.metadata.actor == Actor::Agent {
                return Err(Error::new(Code::Forbidden, "an agent cannot commit to git")
                    .in_argument("commit")
                    .with_hint("leave `commit` out"));
            }
            let tag = git::free_session_tag(transaction.campaign().root(), now.session)?;
            let gist = summary.map(|summary| {
                format!(
                    ": {}",
                    plain::shortened(&plain::one_line(&crate::model::identity::uncommented(summary)), 60)
                )
            });
            transaction.git_commit =
                Some((tag, format!("Session {}{}", now.session, gist.unwrap_or_default())));
        }
        // With `commit`, a second call only makes the commit: git may have refused the first.
        if let Some(ended) = transaction.view().sessions().ended() {
            let error = Error::new(Code::RuledOut, format!("session {} has ended already", now.session))
                .in_file(&ended.path);
            return if self.commit && summary.is_none() {
                Ok(error.message().to_owned())
            } else {
                Err(error.with_hint("use `start-session` to begin the next"))
            };
        }
        let note = session_note(transaction, now.session)?;
        transaction.set_key(&note, "end_day", now.day)?;
        if let Some(summary) = summary {
            transaction.append(&note.path, "Summary", &transaction.sanitize_markdown(summary, 2))?;
        }
        Ok(format!("Session {} ends on {}", now.session, transaction.view().describe().when()))
    }
}
