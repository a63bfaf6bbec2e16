use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::{is_default, scenes, sessions};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::{literal, plain};
use crate::model::wording::OwnSection;
use crate::model::{Property, situation};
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
            request_git_commit(transaction, now.session, summary)?;
        }
        if let Some(ended) = transaction.view().sessions().ended() {
            let message = format!("session {} has ended already", now.session);
            // Git may have refused the commit the first time, so a second call may ask for just that.
            if self.commit && summary.is_none() {
                return Ok(message);
            }
            if transaction.is_models_call {
                let Some(summary) = summary else { return Ok(message) };
                sessions::add_summary(transaction, &ended, OwnSection::Summary, summary)?;
                return Ok(format!("{message}; this is added to its summary"));
            }
            return Err(Error::new(Code::RuledOut, message)
                .in_file(&ended.path)
                .with_hint(Hint::new("use {} to begin the next", [hint::tool("start_session")])));
        }

        let note = sessions::open_note(transaction, now.session)?;
        transaction.set_key(&note, Property::EndDay, now.day)?;
        if let Some(summary) = summary {
            sessions::add_summary(transaction, &note, OwnSection::Summary, summary)?;
        }
        scenes::date_situation(transaction, |text| situation::dated_by_session(text, now.session));
        Ok(format!("Session {} ends{}", now.session, sessions::on_day(transaction)))
    }
}

/// Asks for a tagged git commit, to be made once the transaction is written.
fn request_git_commit(transaction: &mut Transaction, session: i64, summary: Option<&str>) -> Result<()> {
    if transaction.metadata.actor == Actor::Agent {
        return Err(Error::new(Code::Forbidden, "an agent cannot commit to git")
            .in_argument("commit")
            .with_hint(Hint::new("leave {} out", [hint::argument("commit")])));
    }
    let tag = git::free_session_tag(transaction.campaign().root(), session)?;
    let mut message = format!("Session {session}");
    if let Some(summary) = summary.filter(|_| !transaction.secrecy_requested()) {
        let summary = plain::one_line(&literal::as_typed(summary));
        message += &format!(": {}", plain::shortened(&summary, 60));
    }
    transaction.git_commit = Some((tag, message));
    Ok(())
}
