use schemars::JsonSchema;
use serde::Deserialize;

use super::shared::ensure_living;
use crate::draft::Draft;
use crate::error::Result;
use crate::note::Fields;
use crate::story::clock::PROJECT_SEGMENTS;
use crate::story::{Clock, Kind, Status};
use crate::tool::{Spec, WriteTool};

/// Start a long piece of work for downtime, with a clock
#[derive(Deserialize, JsonSchema)]
pub struct StartProject {
    name: String,
    /// What it will achieve
    description: Option<String>,
    /// The size of its clock (8)
    segments: Option<i64>,
    /// The focal or only PC if left out
    owner: Option<String>,
}

impl WriteTool for StartProject {
    const SPEC: Spec = Spec::new(
        "start_project",
        &["name"],
        r#""Ward the attic" --description "No one enters Jake's room unheard" --segments 4"#,
    )
    .hiding("Keep the project under _gm/");

    fn plan(&self, draft: &mut Draft) -> Result<String> {
        let clock = Clock::new(self.segments.unwrap_or(PROJECT_SEGMENTS), 0)?;
        let owners = match &self.owner {
            Some(name) => draft.find_all(std::slice::from_ref(name), Kind::ACTORS)?,
            None => draft.view().focal_pc().into_iter().collect(),
        };
        owners.iter().try_for_each(|owner| ensure_living(owner, "start a project"))?;
        let mut fields = Fields::from_iter([("status".into(), Status::Active.into())]);
        fields.extend(self.description.as_deref().map(|text| ("description".into(), text.trim().into())));
        match owners.as_slice() {
            [] => {}
            [owner] => drop(fields.insert("owner".into(), draft.link(owner).into())),
            several => {
                drop(fields.insert("owner".into(), several.iter().map(|owner| draft.link(owner)).collect()))
            }
        }
        fields
            .extend([("clock_segments".into(), clock.segments().into()), ("clock_filled".into(), 0.into())]);
        let project = draft.create_note(Kind::Project, &self.name, fields, "")?;
        draft.chronicle(&project, "started")?;
        draft.note_downtime(&format!("Started {} → {clock}", project.name))?;
        Ok(format!("Started {} {clock}", project.name))
    }
}
