use schemars::JsonSchema;
use serde::Deserialize;

use crate::engine::command::{Answer, CommandSpec, ReadCommand};
use crate::engine::visibility::View;
use crate::error::Result;

/// Say which note a name, alias or trigger means
#[derive(Deserialize, JsonSchema)]
pub struct ResolveName {
    text: String,
    /// Only notes of this type
    r#type: Option<String>,
}

impl ReadCommand for ResolveName {
    const SPEC: CommandSpec = CommandSpec::new("resolve_name", &["text"], r#""the component dealer""#);
    type Output = Answer;

    fn read(&self, view: &View<'_>) -> Result<Answer> {
        let note = view.resolve(&self.text, &crate::commands::look::kinds(self.r#type.as_deref())?)?;
        Ok(Answer::new(
            note.label(),
            format!("{}: {} ({}, {})", note.id(), note.name_with_status(), note.kind, note.source_path),
        ))
    }
}
