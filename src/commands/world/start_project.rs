use std::slice;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::commands::shared::ensure_living;
use crate::engine::bookkeeping::logs;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::Fields;
use crate::model::clock::PROJECT_SEGMENTS;
use crate::model::{Clock, Kind, Property, Status};

/// Start a long piece of work for downtime, with a clock
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct StartProject {
    /// Its name
    pub name: String,
    /// What it will achieve
    pub description: Option<String>,
    /// The size of its clock (8)
    pub segments: Option<i64>,
    /// Whose it is; the main PC if left out
    pub owner: Option<String>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for StartProject {
    const SPEC: CommandSpec = CommandSpec::new(
        "start_project",
        &["name"],
        r#""Ward the attic" --description "No one enters Jake's room unheard" --segments 4"#,
    )
    .with_secret_help("Keep the project under _gm/");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let clock = Clock::new(self.segments.unwrap_or(PROJECT_SEGMENTS), 0)?;
        let owners = match &self.owner {
            Some(name) => transaction.find_all(slice::from_ref(name), Kind::ACTORS)?,
            None => transaction.view().people().focal_pc().into_iter().collect(),
        };
        for owner in &owners {
            ensure_living(owner, "start a project")?;
        }

        let mut properties = Fields::from_iter([(Property::Status.into(), Status::Active.into())]);
        if let Some(description) = &self.description {
            properties.insert(Property::Description.into(), description.trim().into());
        }
        if let Some(owner_links) = links_to(transaction, &owners) {
            properties.insert(Property::Owner.into(), owner_links);
        }
        properties.insert(Property::ClockSegments.into(), clock.segments().into());
        properties.insert(Property::ClockFilled.into(), clock.filled().into());

        let project = transaction.create_note(Kind::Project, &self.name, properties, "")?;
        transaction.chronicle(&project, "started")?;
        logs::note_downtime(transaction, &format!("Started {} → {clock}", project.name))?;
        Ok(format!("Started {} {clock}", project.name))
    }
}

/// Returns a link for one note, and a list of links for several.
fn links_to(transaction: &Transaction, notes: &[Arc<Record>]) -> Option<Value> {
    match notes {
        [] => None,
        [note] => Some(transaction.link(note).into()),
        _ => Some(notes.iter().map(|note| transaction.link(note)).collect()),
    }
}
