use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::engine::command::{Answer, CommandSpec, ReadCommand};
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::error::Result;
use crate::markdown::words::name_key;
use crate::markdown::{Fields, fields};
use crate::model::Kind;
use crate::search::Row;
use crate::storage::change::FieldPath;

/// List the notes, or those of one type
#[derive(Deserialize, JsonSchema, Default)]
#[serde(default)]
pub struct List {
    /// pc, npc, location, item, faction, thread, fact…
    pub r#type: Option<String>,
    /// Only those whose property has, holds or names this value
    pub r#where: Fields,
}

impl ReadCommand for List {
    const SPEC: CommandSpec = CommandSpec::new("list", &["type"], "npc --where location=gilded-quill");
    type Output = Answer;

    fn read(&self, view: &View<'_>) -> Result<Answer> {
        let rows = self.rows(view)?;
        let label = |row: &&Row| {
            json!({
                "id": row.id(),
                "path": view.campaign().source_path(row),
                "type": row.kind,
                "name": row.name(),
            })
        };
        let width = rows.iter().map(|row| row.id().chars().count()).max().unwrap_or(0).min(40);
        let line = |row: &&Row| {
            let standing = row.status != crate::model::Status::Active && view.character().is_none();
            format!(
                "{:8}  {:width$}  {}{}",
                row.kind,
                row.id(),
                row.name(),
                if standing { format!(" ({})", row.status) } else { String::new() }
            )
        };
        Ok(Answer::listing(
            json!({"entities": rows.iter().map(label).collect::<Vec<_>>()}),
            rows.iter().map(line),
            "There are none.",
        ))
    }
}

impl List {
    /// In order of type and path.
    pub fn rows<'a>(&self, view: &View<'a>) -> Result<Vec<&'a Row>> {
        let kinds = crate::commands::look::kinds(self.r#type.as_deref())?;
        let passes = |row: &&Row| {
            let has = |note: &Record, key: &str, wanted: &serde_json::Value| {
                fields::list(wanted).iter().all(|wanted| has(view, note, key, &fields::display(wanted)))
            };
            self.r#where.is_empty()
                || view
                    .record(&row.path)
                    .is_some_and(|note| self.r#where.iter().all(|(key, wanted)| has(&note, key, wanted)))
        };
        let mut rows: Vec<&Row> =
            view.rows().filter(|row| row.kind.is_among(&kinds)).filter(passes).collect();
        rows.sort_by_key(|row| (row.kind, &row.path));
        Ok(rows)
    }
}

fn has(view: &View<'_>, note: &Record, key: &str, wanted: &str) -> bool {
    if let Some(status) = view.settings().status_of_word(wanted).filter(|_| fields::same_key(key, "status")) {
        return note.status == status;
    }
    let value = FieldPath::parse(key, &note.fields)
        .ok()
        .and_then(|path| path.get(&note.fields).cloned())
        .unwrap_or_default();
    let is_word = |item: &serde_json::Value| match (fields::amount(item), fields::amount(&wanted.into())) {
        (Some(own), Some(wanted)) => own == wanted,
        _ => name_key(&crate::markdown::link::unlinked(&fields::display(item))) == name_key(wanted),
    };
    let names_it = || {
        view.resolve_if_known(wanted, Kind::ANY)
            .ok()
            .flatten()
            .is_some_and(|whom| view.value_names(note, &value, &whom))
    };
    fields::list(&value).iter().any(is_word)
        || (value.is_null() && wanted == "false")
        || (!value.is_null() && names_it())
}
