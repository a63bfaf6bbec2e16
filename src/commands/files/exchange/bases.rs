//! Writes Obsidian Bases. A Base is a query that Obsidian runs on the raw files, so the query itself must
//! leave secret notes out. Where its language cannot tell them apart, it lists the visible notes by path.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::engine::visibility::exports::SecretFilter;
use crate::markdown::fields::Key;
use crate::markdown::yaml;
use crate::model::settings::ancestors;
use crate::model::{Kind, Property, Settings, Vocabulary};
use crate::storage::derived::CHECKSUM_PLACEHOLDER;
use crate::storage::paths::UNDONE;

/// One Base: a table of all the notes of some types.
pub struct Table {
    pub name: &'static str,
    kinds: &'static [Kind],
    columns: &'static [Property],
    /// The column by which the Base's second view groups its rows.
    group_by: Property,
}

pub const TABLES: [Table; 3] = [
    Table {
        name: "Cast",
        kinds: Kind::ACTORS,
        columns: &[
            Property::Role,
            Property::Status,
            Property::Location,
            Property::Temperament,
            Property::Disposition,
        ],
        group_by: Property::Location,
    },
    Table {
        name: "Threads",
        kinds: Kind::THREADS,
        columns: &[
            Property::Status,
            Property::Priority,
            Property::ClockFilled,
            Property::ClockSegments,
            Property::DueDay,
            Property::Front,
            Property::OwedBy,
            Property::OwedTo,
            Property::NextStep,
        ],
        group_by: Property::Status,
    },
    Table {
        name: "Facts",
        kinds: &[Kind::Fact],
        columns: &[Property::Truth, Property::Confidential, Property::Common, Property::About],
        group_by: Property::Truth,
    },
];

impl Table {
    /// Returns the text of the `.base` file.
    pub fn render(&self, view: &View<'_>) -> String {
        let notes = view.records_of(self.kinds, |_| true);
        let base = json!({"filters": {"and": self.filters(view, &notes)}, "views": self.views(view, &notes)});
        let base = yaml::document(&base);
        format!(
            "# Made by `palimpsest dashboard`, which leaves it alone once it is edited. {CHECKSUM_PLACEHOLDER}\n{base}"
        )
    }

    /// The conditions that a file must meet, all of them, to be in the table.
    fn filters(&self, view: &View<'_>, notes: &[Arc<Record>]) -> Vec<Value> {
        let conditions = Conditions { prefix: view.folder_in_obsidian_vault() };
        let mut has_the_type: BTreeSet<String> =
            self.kinds.iter().map(|kind| has_type(kind.word())).collect();
        has_the_type.extend(notes.iter().map(|note| conditions.selects(view.settings(), note)));
        let mut filters = vec![json!("file.ext == \"md\""), json!({"or": has_the_type})];
        if let Some(campaign_folder) = conditions.prefix.strip_suffix('/') {
            filters.push(json!(format!("file.inFolder({})", quoted(campaign_folder))));
        }

        let mut left_out = vec!["file.folder.lower().contains(\"template\")".to_owned()];
        if let Some(secrets) = view.secret_filter() {
            left_out.push(conditions.is_in_folder("_gm"));
            left_out.extend(is_secret(&secrets));
            if !secrets.catches_all {
                // Without `false`, an empty list might let every note in.
                let by_path = notes.iter().map(|note| conditions.has_path(note)).chain(["false".to_owned()]);
                filters.push(json!({"or": by_path.collect::<Vec<_>>()}));
            }
        } else {
            left_out.push(conditions.is_in_folder(UNDONE));
        }
        filters.push(json!({"not": left_out}));
        filters
    }

    fn views(&self, view: &View<'_>, notes: &[Arc<Record>]) -> Vec<Value> {
        // Obsidian shows a property as it is stored, so a column that holds a secret in any note is left out.
        let is_safe = |column: &&Property| !notes.iter().any(|note| view.redacts_property(note, **column));
        let safe_columns: Vec<&Property> = self.columns.iter().filter(is_safe).collect();
        let mut order = vec!["file.name"];
        order.extend(safe_columns.iter().map(|column| column.word()));

        let mut views = vec![json!({"type": "table", "name": self.name, "order": order})];
        if safe_columns.contains(&&self.group_by) {
            views.push(json!({
                "type": "table",
                "name": format!("By {}", self.group_by),
                "groupBy": {"property": self.group_by, "direction": "ASC"},
                "order": order,
            }));
        }
        views
    }
}

/// Writes the conditions that contain a path.
struct Conditions {
    /// The campaign's folder. Paths in a Base start at the root of the Obsidian vault, which may be above it.
    prefix: String,
}

impl Conditions {
    fn has_path(&self, note: &Record) -> String {
        format!("file.path == {}", quoted(&format!("{}{}", self.prefix, note.path)))
    }

    fn is_in_folder(&self, folder: &str) -> String {
        format!("file.inFolder({})", quoted(&format!("{}{folder}", self.prefix)))
    }

    /// The widest condition that selects a note for its type: by `type`, else by folder, else by path.
    fn selects(&self, settings: &Settings, note: &Record) -> String {
        if let Some(word) = note.fields.get(Property::Type.key()).and_then(Value::as_str)
            && settings.kind_of_word(word) == Some(note.kind)
        {
            return has_type(word);
        }
        match ancestors(&note.path).find(|folder| settings.kind_of_folder(folder) == Some(note.kind)) {
            Some(folder) => self.is_in_folder(folder),
            None => self.has_path(note),
        }
    }
}

fn has_type(word: &str) -> String {
    format!("{} == {}", Property::Type, quoted(word))
}

/// Conditions for a secret note. A note is secret if it meets any one of them.
fn is_secret(secrets: &SecretFilter) -> Vec<String> {
    let by_property = secrets.markers.iter().map(|(property, value)| match property {
        Property::Tags => format!("file.hasTag({value})"),
        _ => format!("note.{property} == {value}"),
    });
    let by_path = secrets
        .path_parts
        .iter()
        .map(|part| format!("(\"/\" + file.path.lower()).contains({})", quoted(part)));
    by_property.chain(by_path).collect()
}

fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}
