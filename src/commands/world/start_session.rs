use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::bookkeeping::logs;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::Lookup;
use crate::markdown::{Fields, yaml_writer};
use crate::model::Kind;
use std::sync::Arc;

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
        let current = transaction.view().sessions().note(now.session);
        if let Some(running) = current
            .as_ref()
            .filter(|note| note.value("start_day").is_some() && note.value("end_day").is_none())
        {
            return Err(Error::new(Code::RuledOut, format!("session {} is still running", now.session))
                .in_file(&running.path)
                .with_hint("use `end-session` first"));
        }
        let is_first = current.is_none() && now.session == 1;
        let number = now.session + i64::from(!is_first);
        logs::set_time(transaction, "session", number.into(), false)?;
        let note = session_note(transaction, number)?;
        transaction.set_key(&note, "start_day", now.day)?;
        if let Some(summary) = self.summary.as_deref().filter(|summary| !summary.trim().is_empty()) {
            transaction.append(&note.path, "Opening", &transaction.sanitize_markdown(summary, 2))?;
        }
        Ok(format!("Session {number} starts on {}", transaction.view().describe().when()))
    }
}

/// A session's note, made if it is missing.
pub fn session_note(transaction: &mut Transaction, number: i64) -> Result<Arc<Record>> {
    if let Some(note) = transaction.view().sessions().note(number) {
        return Ok(note);
    }
    let campaign = transaction.campaign();
    let path =
        campaign.free_path(&campaign.settings().folder_for(Kind::Session), &format!("Session {number:02}"));
    let fields = [
        ("type", Kind::Session.into()),
        ("session", number.into()),
        ("date", transaction.metadata.today.clone().into()),
    ];
    let fields: Fields = fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
    transaction.create_file(&path, format!("{}\n# Session {number}\n", yaml_writer::frontmatter(&fields)))?;
    transaction.view().resolve(&path, Kind::ANY)
}
