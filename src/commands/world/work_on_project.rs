use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::clocks;
use crate::commands::shared::downtime::DowntimeLog;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::model::Kind;

/// Fill segments of a project's clock; a full clock completes it
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct WorkOnProject {
    /// The project
    pub project: String,
    /// Segments to fill (1); negative is a setback
    pub effort: Option<i64>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for WorkOnProject {
    const SPEC: CommandSpec = CommandSpec::new(
        "work_on_project",
        &["project", "effort"],
        r#"decipher-lorcans-daybook 2 --reason "Two nights with Elara's dictionaries""#,
    )
    .needing_reason();

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let project = transaction.find(&self.project, &[Kind::Project])?;
        let downtime = DowntimeLog::find(transaction);
        clocks::advance(transaction, &project, self.effort.unwrap_or(1), &downtime)
    }
}
