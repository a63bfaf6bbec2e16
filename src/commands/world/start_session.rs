use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::{already_so, sessions};
use crate::engine::bookkeeping::logs;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::fields::Lookup;
use crate::model::Property;
use crate::model::wording::OwnSection;
use crate::storage::paths::TEMPORAL_INDEX;

/// Start the next session, which ends the downtime
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct StartSession {
    /// An opening for the session's note
    pub summary: Option<String>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for StartSession {
    const SPEC: CommandSpec = CommandSpec::new("start_session", &[], "");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let now = transaction.now()?;
        let current_note = transaction.view().sessions().note(now.session);
        if let Some(note) = &current_note
            && note.value(Property::StartDay).is_some()
            && note.value(Property::EndDay).is_none()
        {
            let error = Error::new(Code::RuledOut, format!("session {} is still running", now.session))
                .in_file(&note.path)
                .with_hint(Hint::new("use {} first", [hint::tool("end_session")]));
            // A `summary` is meant for a new session and would be lost, so with one this is an error even for
            // a model.
            return if self.summary.is_none() { already_so(transaction, error) } else { Err(error) };
        }

        let number = sessions::next_number(transaction)?;
        // In a campaign that keeps no story days, the new note is enough to advance the session, so no time
        // file is created.
        if transaction.campaign().keeps_story_days() || transaction.file(TEMPORAL_INDEX)?.is_some() {
            logs::set_time(transaction, "session", number.into(), false)?;
        }
        let note = sessions::open_note(transaction, number)?;
        transaction.set_key(&note, Property::StartDay, now.day)?;
        if transaction.now()?.session != number {
            logs::set_time(transaction, "session", number.into(), false)?;
        }
        if let Some(summary) = self.summary.as_deref().filter(|summary| !summary.trim().is_empty()) {
            sessions::add_summary(transaction, &note, OwnSection::Opening, summary)?;
        }
        Ok(format!("Session {number} starts{}", sessions::on_day(transaction)))
    }
}
