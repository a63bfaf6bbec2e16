use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::engine::command::{CommandSpec, NonExhaustive, ReadCommand, Render};
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::error::Result;
use crate::markdown::yaml_writer;
use crate::model::Kind;

/// Print a note's properties and text
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Show {
    /// The note
    pub name: String,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

/// One note, without whatever its audience may not see.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Entity {
    /// The file's stem.
    pub id: String,
    /// The file, relative to the campaign.
    pub path: String,
    /// `npc`, `thread` and so on; `note` for one with no type.
    #[serde(rename = "type")]
    pub kind: String,
    /// What it is called.
    pub name: String,
    /// Its properties.
    pub frontmatter: Map<String, Value>,
    /// Its text.
    pub content: String,
}

impl Entity {
    pub(crate) fn from_record(note: &Record) -> Self {
        Self {
            id: note.id().to_owned(),
            path: note.source_path.to_string(),
            kind: note.kind.to_string(),
            name: note.name.clone(),
            frontmatter: note.fields.clone(),
            content: note.body.clone(),
        }
    }
}

impl ReadCommand for Show {
    const SPEC: CommandSpec = CommandSpec::new("show", &["name"], "marlena");
    type Output = Entity;

    fn read(&self, view: &View<'_>) -> Result<Entity> {
        let note = view.resolve(&self.name, Kind::ANY)?;
        Ok(Entity::from_record(&note))
    }
}

impl Render for Entity {
    fn text(&self) -> String {
        let Self { name, kind, path, frontmatter, content, .. } = self;
        let properties =
            if frontmatter.is_empty() { String::new() } else { yaml_writer::frontmatter(frontmatter) };
        format!("{name} ({kind}, {path})\n{properties}\n{content}").trim_end().to_owned()
    }
}
