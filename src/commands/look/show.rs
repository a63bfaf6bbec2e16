use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::engine::command::{CommandSpec, NonExhaustive, ReadCommand, Render};
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::error::Result;
use crate::markdown::{literal, yaml_writer};
use crate::model::Kind;

/// Each backlink is checked in its own note, so a limit keeps `show` quick for the party's notes.
const MAX_BACKLINKS: usize = 50;
const MAX_BACKLINKS_IN_TEXT: usize = 12;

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
    /// Up to 50 notes that link to it, the latest sessions first. Only [`Show`] looks for them.
    pub backlinks: Vec<Backlink>,
    /// True if more notes link to it than are listed.
    pub has_more_backlinks: bool,
}

/// A note that links to another, or names it in a property.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Backlink {
    /// The file's stem.
    pub id: String,
    /// The file, relative to the campaign.
    pub path: String,
    /// What it is called.
    pub name: String,
}

impl Entity {
    pub(crate) fn from_record(note: &Record) -> Self {
        let mut frontmatter = note.fields.clone();
        frontmatter.values_mut().for_each(|value| literal::change_strings(value, &literal::as_typed));
        Self {
            id: note.id().to_owned(),
            path: note.source_path.to_string(),
            kind: note.kind.to_string(),
            name: literal::as_typed(&note.name).into_owned(),
            frontmatter,
            content: literal::as_typed(&note.body).into_owned(),
            backlinks: Vec::new(),
            has_more_backlinks: false,
        }
    }

    fn backlinks_line(&self) -> String {
        let ids: Vec<&str> =
            self.backlinks.iter().take(MAX_BACKLINKS_IN_TEXT).map(|link| link.id.as_str()).collect();
        let others = match self.backlinks.len() - ids.len() {
            0 => String::new(),
            count if self.has_more_backlinks => format!(", and more than {count} others"),
            count => format!(", and {count} more"),
        };
        format!("Linked from: {}{others}", ids.join(", "))
    }
}

impl ReadCommand for Show {
    const SPEC: CommandSpec = CommandSpec::new("show", &["name"], "marlena");
    type Output = Entity;

    fn read(&self, view: &View<'_>) -> Result<Entity> {
        let note = view.resolve(&self.name, Kind::ANY)?;
        let mut rows = view.backlinks(&note);
        let backlinks = rows.by_ref().take(MAX_BACKLINKS).map(|row| Backlink {
            id: row.id().to_owned(),
            path: view.source_path(row).to_owned(),
            name: row.name().to_owned(),
        });
        let backlinks = backlinks.collect();
        Ok(Entity { backlinks, has_more_backlinks: rows.next().is_some(), ..Entity::from_record(&note) })
    }
}

impl Render for Entity {
    fn text(&self) -> String {
        let Self { name, kind, path, frontmatter, content, .. } = self;
        let properties =
            if frontmatter.is_empty() { String::new() } else { yaml_writer::frontmatter(frontmatter) };
        let note = format!("{name} ({kind}, {path})\n{properties}\n{content}").trim_end().to_owned();
        if self.backlinks.is_empty() { note } else { format!("{note}\n\n{}", self.backlinks_line()) }
    }
}
