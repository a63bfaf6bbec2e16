use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::error::Result;
use crate::note::spell;
use crate::story::Kind;
use crate::tool::{Answer, ReadTool, Spec};
use crate::view::View;

/// Print a note's properties and text
#[derive(Deserialize, JsonSchema)]
pub struct Show {
    name: String,
}

impl ReadTool for Show {
    const SPEC: Spec = Spec::new("show", &["name"], "marlena");

    fn read(&self, view: &View<'_>) -> Result<Answer> {
        let note = view.resolve(&self.name, Kind::ANY)?;
        let mut json = note.label();
        json["frontmatter"] = json!(note.fields);
        json["content"] = json!(note.body);
        let properties =
            if note.fields.is_empty() { String::new() } else { spell::frontmatter(&note.fields) };
        Ok(Answer::new(
            json,
            format!("{} ({}, {})\n{properties}\n{}", note.name, note.kind, note.shown_path, note.body)
                .trim_end(),
        ))
    }
}
