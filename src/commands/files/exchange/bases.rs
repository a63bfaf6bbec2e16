//! Obsidian Bases. They are live queries, so the rules for secrets are spelt again in their language.
//!
//! Where that language cannot tell a secret note from a public one, the base lists its notes by path.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::markdown::fields::{self, Lookup};
use crate::markdown::yaml;
use crate::model::Kind;
use crate::model::settings::ancestors;
use crate::search::row::RowFlag;
use crate::storage::derived::SEAL;
use crate::storage::paths::UNDONE;

pub struct Table {
    pub name: &'static str,
    kinds: &'static [Kind],
    columns: &'static [&'static str],
    /// A second view groups by this.
    grouped: &'static str,
}

pub const TABLES: [Table; 3] = [
    Table {
        name: "Cast",
        kinds: Kind::ACTORS,
        columns: &["role", "status", "location", "temperament", "disposition"],
        grouped: "location",
    },
    Table {
        name: "Threads",
        kinds: Kind::THREADS,
        columns: &[
            "status",
            "priority",
            "clock_filled",
            "clock_segments",
            "due_day",
            "front",
            "owed_by",
            "owed_to",
            "next_step",
        ],
        grouped: "status",
    },
    Table {
        name: "Facts",
        kinds: &[Kind::Fact],
        columns: &["truth", "confidential", "common", "about"],
        grouped: "truth",
    },
];

fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

/// A base's paths start at the Obsidian vault, of which the campaign may be one folder.
fn prefix(view: &View<'_>) -> String {
    let root = view.campaign().root();
    let vault = root.ancestors().find(|folder| folder.join(".obsidian").is_dir());
    let inner = vault.and_then(|vault| root.strip_prefix(vault).ok()).into_iter().flatten();
    inner.map(|part| format!("{}/", part.to_string_lossy())).collect()
}

impl Table {
    pub fn base(&self, view: &View<'_>) -> String {
        let (notes, prefix) = (view.records(|row| row.kind.is_among(self.kinds)), prefix(view));
        let by_path = |note: &Record| format!("file.path == {}", quoted(&format!("{prefix}{}", note.path)));
        let in_folder = |folder: &str| format!("file.inFolder({})", quoted(&format!("{prefix}{folder}")));
        let chooses = |note: &Record| {
            let folder = ancestors(&note.path)
                .find(|folder| view.settings().kind_of_folder(folder) == Some(note.kind));
            match (note.fields.get("type").and_then(Value::as_str), folder) {
                (Some(word), _) if view.settings().kind_of_word(word) == Some(note.kind) => {
                    format!("type == {}", quoted(word))
                }
                (_, Some(folder)) => in_folder(folder),
                _ => by_path(note),
            }
        };
        let typed = self.kinds.iter().map(|kind| format!("type == \"{kind}\""));
        let chosen: BTreeSet<String> = notes.iter().map(|note| chooses(note)).chain(typed).collect();
        let mut all = vec![json!("file.ext == \"md\""), json!({"or": chosen})];
        all.extend(
            prefix.strip_suffix('/').map(|folder| json!(format!("file.inFolder({})", quoted(folder)))),
        );
        let unread = in_folder(if view.is_gm() { UNDONE } else { "_gm" });
        let mut banned = vec!["file.folder.lower().contains(\"template\")".to_owned(), unread];
        if !view.is_gm() {
            banned.extend(["file.hasTag(\"secret\")".to_owned(), "note.secret == true".to_owned()]);
            banned.extend(["gm", "dm"].map(|word| format!("note.visibility == \"{word}\"")));
            banned.extend(
                folders(view)
                    .iter()
                    .map(|name| format!("(\"/\" + file.path.lower()).contains({})", quoted(name))),
            );
            if !is_every_secret_caught(view) {
                all.push(json!({"or": notes.iter().map(|note| by_path(note)).chain(["false".to_owned()]).collect::<Vec<_>>()}));
            }
        }
        all.push(json!({"not": banned}));
        // Obsidian shows a property as it is stored, so a column that holds a secret anywhere is left out.
        let is_open = |key: &&&str| {
            let whole = |note: &Record| view.campaign().gm().record(&note.path);
            notes.iter().all(|note| {
                whole(note).is_none_or(|whole| {
                    whole.value(key).map(fields::display) == note.value(key).map(fields::display)
                })
            })
        };
        let columns: Vec<&str> =
            ["file.name"].iter().chain(self.columns.iter().filter(is_open)).copied().collect();
        let mut views = vec![json!({"type": "table", "name": self.name, "order": columns})];
        views.extend(columns.contains(&self.grouped).then(|| {
            let grouping = json!({"property": self.grouped, "direction": "ASC"});
            json!({"type": "table", "name": format!("By {}", self.grouped), "groupBy": grouping, "order": columns})
        }));
        let base = yaml::document(&json!({"filters": {"and": all}, "views": views}));
        format!("# Made by `palimpsest dashboard`, which leaves it alone once it is edited. {SEAL}\n{base}")
    }
}

/// What the path of a hidden or excluded note holds, in lower case. A secret folder's own name could tell.
fn folders(view: &View<'_>) -> Vec<String> {
    let spelt = ["_gm", "gm"].into_iter().chain(view.settings().excluded()).map(str::to_lowercase);
    spelt.map(|name| if name.ends_with(".md") { format!("/{name}") } else { format!("/{name}/") }).collect()
}

fn is_every_secret_caught(view: &View<'_>) -> bool {
    let folders = folders(view);
    let in_folder = |path: &str| folders.iter().any(|name| format!("/{path}").to_lowercase().contains(name));
    let others = view.campaign().gm().records(|row| row.is(RowFlag::Secret) && !in_folder(&row.path));
    others.iter().all(|note| {
        let is = |key: &str, value: Value| {
            note.fields
                .get(key)
                .is_some_and(|own| *own == value || (key == "tags" && fields::list(own).contains(&value)))
        };
        is("secret", true.into())
            || is("visibility", "gm".into())
            || is("visibility", "dm".into())
            || is("tags", "secret".into())
    })
}
