use schemars::JsonSchema;
use serde::Deserialize;

use super::shared::terms;
use crate::draft::Draft;
use crate::error::Result;
use crate::note::Fields;
use crate::story::{Kind, Status};
use crate::tool::{Spec, WriteTool};

/// Add a front: a threat that drives several threads
#[derive(Deserialize, JsonSchema)]
pub struct CreateFront {
    name: String,
    /// The want that drives it, such as hunger or ambition
    scarcity: Option<String>,
    /// What happens if no one stops it
    dark_future: Option<String>,
    /// What it does by nature
    impulse: Option<String>,
    /// The pace of its threads' clocks, in days
    days_per_segment: Option<i64>,
}

impl WriteTool for CreateFront {
    const SPEC: Spec = Spec::new(
        "create_front",
        &["name"],
        r#""The Grey Tide" --scarcity hunger --dark-future "The fishing fleet stays in port""#,
    )
    .hiding("Keep the front under _gm/");

    fn plan(&self, draft: &mut Draft) -> Result<String> {
        let front = draft.create_note(
            Kind::Front,
            &self.name,
            Fields::from_iter([("status".into(), Status::Active.into())]),
            "",
        )?;
        let given = vec![
            ("scarcity", self.scarcity.clone().map(Into::into)),
            ("dark_future", self.dark_future.clone().map(Into::into)),
            ("impulse", self.impulse.clone().map(Into::into)),
            ("days_per_segment", self.days_per_segment.map(Into::into)),
        ];
        terms::assign(draft, &front, given, true)?;
        Ok(format!("Added the front {}", front.name))
    }
}
