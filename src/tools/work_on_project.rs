use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::error::Result;
use crate::story::Kind;
use crate::tool::{Spec, WriteTool};

/// Fill segments of a project's clock; a full clock completes it
#[derive(Deserialize, JsonSchema)]
pub struct WorkOnProject {
    project: String,
    /// Segments to fill (1); negative is a setback
    effort: Option<i64>,
}

impl WriteTool for WorkOnProject {
    const SPEC: Spec = Spec::new(
        "work_on_project",
        &["project", "effort"],
        r#"decipher-lorcans-daybook 2 --reason "Two nights with Elara's dictionaries""#,
    )
    .needing_reason();

    fn plan(&self, draft: &mut Draft) -> Result<String> {
        let project = draft.find(&self.project, &[Kind::Project])?;
        let before = draft.running_clock(&project)?;
        let after = before.advanced(self.effort.unwrap_or(1));
        draft.move_clock(&project, before, after, draft.view().now().day, draft.reason().as_deref())
    }
}
