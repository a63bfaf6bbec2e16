use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::Result;
use crate::tool::{Answer, ReadTool, Spec};
use crate::view::View;

/// Say which note a name, alias or trigger means
#[derive(Deserialize, JsonSchema)]
pub struct ResolveName {
    text: String,
    /// Only notes of this type
    r#type: Option<String>,
}

impl ReadTool for ResolveName {
    const SPEC: Spec = Spec::new("resolve_name", &["text"], r#""the component dealer""#);

    fn read(&self, view: &View<'_>) -> Result<Answer> {
        let note = view.resolve(&self.text, &super::kinds(self.r#type.as_deref())?)?;
        Ok(Answer::new(
            note.label(),
            format!("{}: {} ({}, {})", note.id(), note.titled(), note.kind, note.shown_path),
        ))
    }
}
