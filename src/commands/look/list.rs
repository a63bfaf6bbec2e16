use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use super::{kinds_named, padded};
use crate::engine::command::{CommandSpec, NonExhaustive, ReadCommand, Render, lines_or};
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::error::Result;
use crate::markdown::amount::Amount;
use crate::markdown::words::name_key;
use crate::markdown::{Fields, fields, link};
use crate::model::reference;
use crate::model::{Kind, NotePath, Property, Status};
use crate::search::Row;
use crate::storage::change::FieldPath;

const TYPE_WIDTH: usize = 8;
/// A longer id makes only its own line longer, and does not widen the column.
const MAX_ID_WIDTH: usize = 40;

/// List the notes, or those of one type
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct List {
    /// pc, npc, location, item, faction, thread, fact…
    pub r#type: Option<String>,
    /// Only those whose property has, holds or names this value
    pub r#where: Fields,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

/// The notes that `list` found.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EntityList {
    /// In order of type and path.
    pub entities: Vec<EntitySummary>,
}

/// Identifies a note, without its contents.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EntitySummary {
    /// The file's stem.
    pub id: String,
    /// The file, relative to the campaign.
    pub path: NotePath,
    /// `npc`, `thread` and so on; `note` for one with no type.
    #[serde(rename = "type")]
    pub kind: String,
    /// What it is called.
    pub name: String,
    /// What the text puts after the name to show a status, such as ` (dormant)`.
    #[serde(skip)]
    pub(super) status_suffix: String,
}

impl ReadCommand for List {
    const SPEC: CommandSpec = CommandSpec::new("list", &["type"], "npc --where location=gilded-quill");
    type Output = EntityList;

    fn read(&self, view: &View<'_>) -> Result<EntityList> {
        let summarise = |row: &Row| EntitySummary {
            id: row.id().to_owned(),
            path: view.source_path(row).into(),
            kind: row.kind.to_string(),
            name: row.name().to_owned(),
            status_suffix: match view.describe().status(row) {
                None | Some(Status::Active) => String::new(),
                Some(status) => format!(" ({})", status.label(row.kind)),
            },
        };
        Ok(EntityList { entities: self.rows(view)?.into_iter().map(summarise).collect() })
    }
}

impl List {
    /// Returns the matching notes, in order of type and path.
    pub(crate) fn rows<'a>(&self, view: &View<'a>) -> Result<Vec<&'a Row>> {
        let mut rows: Vec<&Row> = view.rows_of(&kinds_named(self.r#type.as_deref())?).collect();
        if !self.r#where.is_empty() {
            rows.retain(|row| view.record(&row.path).is_some_and(|note| self.matches(view, &note)));
        }
        rows.sort_by_key(|row| (row.kind, &row.path));
        Ok(rows)
    }

    /// True if the note meets every condition of `where`. A list of values asks for all of them.
    fn matches(&self, view: &View<'_>, note: &Record) -> bool {
        self.r#where.iter().all(|(key, wanted)| {
            fields::list(wanted).iter().all(|wanted| has_value(view, note, key, &fields::display(wanted)))
        })
    }
}

/// True if the property at `key` is `wanted`, lists it, or refers to the note that `wanted` names.
fn has_value(view: &View<'_>, note: &Record, key: &str, wanted: &str) -> bool {
    if fields::same_key(key, Property::Status)
        && let Some(status) = view.settings().status_of_word(wanted)
    {
        return note.status == status;
    }
    let value = FieldPath::parse(key, &note.fields).ok().and_then(|path| path.get(&note.fields));
    let Some(value) = value.filter(|value| !value.is_null()) else {
        // A flag that is not set is false.
        return wanted == "false";
    };
    if fields::list(value).iter().any(|item| is_same_number_or_name(item, wanted)) {
        return true;
    }
    let Ok(Some(named)) = view.resolve_if_known(wanted, Kind::ANY) else { return false };
    reference::in_value(value).into_iter().any(|mut reference| {
        reference.needs_whole_name = !reference.linked && !reference::names_people(key);
        view.follow(note, &reference, &[named.kind]).is_some_and(|row| row.path == named.path)
    })
}

fn is_same_number_or_name(value: &Value, wanted: &str) -> bool {
    match (Amount::read(value).ok().map(|amount| amount.value), fields::amount(&wanted.into())) {
        (Some(amount), Some(wanted_amount)) => amount == wanted_amount,
        _ => name_key(&link::strip_links(&fields::display(value))) == name_key(wanted),
    }
}

impl Render for EntityList {
    fn text(&self) -> String {
        let id_width =
            self.entities.iter().map(|entity| entity.id.width()).max().unwrap_or(0).min(MAX_ID_WIDTH);
        let lines = self.entities.iter().map(|EntitySummary { kind, id, name, status_suffix, .. }| {
            format!("{}  {}  {name}{status_suffix}", padded(kind, TYPE_WIDTH), padded(id, id_width))
        });
        lines_or(lines, "There are none.")
    }
}

impl Render for EntitySummary {
    fn text(&self) -> String {
        let Self { id, path, kind, name, status_suffix } = self;
        format!("{id}: {name}{status_suffix} ({kind}, {path})")
    }
}
