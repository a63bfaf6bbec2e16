use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::kinds_named;
use super::list::EntitySummary;
use crate::engine::command::{CommandSpec, NonExhaustive, ReadCommand};
use crate::engine::visibility::View;
use crate::error::Result;

/// Say which note a name, alias or trigger means
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ResolveName {
    /// The name
    pub text: String,
    /// Only notes of this type
    pub r#type: Option<String>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl ReadCommand for ResolveName {
    const SPEC: CommandSpec = CommandSpec::new("resolve_name", &["text"], r#""the component dealer""#);
    type Output = EntitySummary;

    fn read(&self, view: &View<'_>) -> Result<EntitySummary> {
        let note = view.resolve(&self.text, &kinds_named(self.r#type.as_deref())?)?;
        Ok(EntitySummary {
            id: note.id().to_owned(),
            path: note.source_path.clone(),
            kind: note.kind.to_string(),
            name: note.name.clone(),
            status_suffix: note.status_suffix(),
        })
    }
}
