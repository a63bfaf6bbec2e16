use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::ensure_living;
use crate::engine::bookkeeping::logs;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::Fields;
use crate::model::clock::PROJECT_SEGMENTS;
use crate::model::{Clock, Kind, Status};

/// Start a long piece of work for downtime, with a clock
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct StartProject {
    /// Its name
    pub name: String,
    /// What it will achieve
    pub description: Option<String>,
    /// The size of its clock (8)
    pub segments: Option<i64>,
    /// The focal or only PC if left out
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
            Some(name) => transaction.find_all(std::slice::from_ref(name), Kind::ACTORS)?,
            None => transaction.view().people().focal_pc().into_iter().collect(),
        };
        owners.iter().try_for_each(|owner| ensure_living(owner, "start a project"))?;
        let mut fields = Fields::from_iter([("status".into(), Status::Active.into())]);
        fields.extend(self.description.as_deref().map(|text| ("description".into(), text.trim().into())));
        match owners.as_slice() {
            [] => {}
            [owner] => drop(fields.insert("owner".into(), transaction.link(owner).into())),
            several => drop(
                fields.insert("owner".into(), several.iter().map(|owner| transaction.link(owner)).collect()),
            ),
        }
        fields
            .extend([("clock_segments".into(), clock.segments().into()), ("clock_filled".into(), 0.into())]);
        let project = transaction.create_note(Kind::Project, &self.name, fields, "")?;
        transaction.chronicle(&project, "started")?;
        logs::note_downtime(transaction, &format!("Started {} → {clock}", project.name))?;
        Ok(format!("Started {} {clock}", project.name))
    }
}
