use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::engine::command::{Answer, CommandSpec, ReadCommand};
use crate::engine::visibility::View;
use crate::error::Result;
use crate::markdown::yaml_writer;
use crate::model::Kind;

/// Print a note's properties and text
#[derive(Deserialize, JsonSchema)]
pub struct Show {
    name: String,
}

impl ReadCommand for Show {
    const SPEC: CommandSpec = CommandSpec::new("show", &["name"], "marlena");
    type Output = Answer;

    fn read(&self, view: &View<'_>) -> Result<Answer> {
        let note = view.resolve(&self.name, Kind::ANY)?;
        let mut json = note.label();
        json["frontmatter"] = json!(note.fields);
        json["content"] = json!(note.body);
        let properties =
            if note.fields.is_empty() { String::new() } else { yaml_writer::frontmatter(&note.fields) };
        Ok(Answer::new(
            json,
            format!("{} ({}, {})\n{properties}\n{}", note.name, note.kind, note.source_path, note.body)
                .trim_end(),
        ))
    }
}
