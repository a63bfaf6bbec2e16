//! An Obsidian vault of what one character knows.
//!
//! The view decides what is in it. This takes out what the notes' form would tell: folders and file
//! names, links that lead nowhere, and links whose words hide whom they lead to.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde_json::Value;

use super::title;
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::markdown::fields::plain_key;
use crate::markdown::words::{name_key, title_stem};
use crate::markdown::{Fields, link, prose, yaml_writer};
use crate::model::reference::{self, Reference};
use crate::model::{Kind, chronicle};
use crate::storage::derived::Files;

const START: &str = "Start Here";
/// Properties that are for the program, and may say more than the character knows.
const BOOKKEEPING: [&str; 7] =
    ["triggers", "last_updated", "imported", "sillytavern", "pinned", "name", "title"];

struct Export<'a> {
    view: &'a View<'a>,
    /// Each note's new stem, by its path in the campaign.
    stems: BTreeMap<crate::model::NotePath, String>,
}

fn folder(kind: Kind) -> &'static str {
    match kind {
        Kind::Pc | Kind::Npc => "People",
        Kind::Location => "Places",
        Kind::Item => "Things",
        Kind::Faction => "Factions",
        Kind::Thread | Kind::Quest | Kind::Arc | Kind::Project => "Threads",
        Kind::Fact => "Knowledge",
        Kind::Session => "Sessions",
        _ => "Notes",
    }
}

pub fn files(view: &View<'_>) -> Files {
    let mut notes = view.records(|_| true);
    notes.sort_by_cached_key(|note| (folder(note.kind), title(note)));
    let mut taken = HashSet::from([name_key(START)]);
    let stem = |note: &Arc<Record>| {
        let wanted = title_stem(title(note).trim_end_matches(['.', '…']));
        let stems = (1..).map(|count| if count == 1 { wanted.clone() } else { format!("{wanted} {count}") });
        (note.path.clone(), stems.into_iter().find(|stem| taken.insert(name_key(stem))).unwrap_or_default())
    };
    let export = Export { view, stems: notes.iter().map(stem).collect() };
    let name = view.character().map(|who| who.name.as_str()).unwrap_or_default();
    let mut start = format!("# What {name} knows\n\n{}.\n", view.describe().when());
    let mut files = Files::new();
    for group in notes.chunk_by(|a, b| folder(a.kind) == folder(b.kind)) {
        start += &format!("\n## {}\n", folder(group[0].kind));
        for note in group {
            let stem = &export.stems[&note.path];
            start += &format!("- [[{stem}]]\n");
            files.insert(format!("{}/{stem}.md", folder(note.kind)), export.text(note));
        }
    }
    files.insert(format!("{START}.md"), start);
    files
}

impl Export<'_> {
    fn text(&self, note: &Record) -> String {
        let shown = note.fields.iter().filter(|(key, _)| !BOOKKEEPING.contains(&plain_key(key).as_str()));
        let fields: Fields =
            shown.filter_map(|(key, value)| Some((key.clone(), self.value(note, key, value)?))).collect();
        let properties =
            if fields.is_empty() { String::new() } else { yaml_writer::frontmatter(&fields) + "\n" };
        let body = crate::markdown::secret::without(&note.body, note.outline().queries.iter().cloned());
        let lines = body
            .lines()
            .filter(|line| !chronicle::is_struck(line))
            .map(|line| prose::split_block_id(line).0.trim_end());
        let body = self.relinked(note, &lines.collect::<Vec<_>>().join("\n"));
        let heading = if body.starts_with("# ") || note.kind == Kind::Fact {
            String::new()
        } else {
            format!("# {}\n\n", note.name)
        };
        format!("{properties}{heading}{body}").trim_end().to_owned() + "\n"
    }

    fn relinked(&self, note: &Record, text: &str) -> String {
        link::rewritten(text, |link| {
            let to = Reference { target: link.target.clone(), words: String::new(), linked: true };
            let row = self.view.follow(note, &to, Kind::ANY).filter(|_| !link.target.is_empty());
            let target = row.and_then(|row| Some((row, self.stems.get(&row.path)?)));
            Some(match target {
                Some((_, stem)) if link.label.is_none() || link.embed => format!("[[{stem}]]"),
                Some((row, stem)) if !row.is_masked_by(link.words()) => {
                    let bar = if text[link.span.clone()].contains("\\|") { "\\|" } else { "|" };
                    format!("[[{stem}{bar}{}]]", link.words())
                }
                _ if link.embed => String::new(),
                _ => link.words().to_owned(),
            })
        })
    }

    /// Nothing, if it names a note that the character does not know of.
    fn value(&self, note: &Record, key: &str, value: &Value) -> Option<Value> {
        match value {
            Value::Array(items) => {
                Some(items.iter().filter_map(|item| self.value(note, key, item)).collect())
            }
            Value::Object(map) => {
                let shown: Fields = map
                    .iter()
                    .filter_map(|(key, value)| Some((key.clone(), self.value(note, key, value)?)))
                    .collect();
                let shown = Value::from(shown);
                (reference::all(&shown).len() == reference::all(value).len()).then_some(shown)
            }
            Value::String(text) => {
                let kinds = reference::accepted_kinds(key)
                    .or(reference::SUBJECT_KEYS.contains(&key).then_some(Kind::ANY));
                let named = reference::in_text(text).into_iter().filter(|to| to.linked || kinds.is_some());
                let rows: Vec<_> = named
                    .filter_map(|to| {
                        Some((
                            to.linked,
                            self.view.campaign().target(&note.path, &to, kinds.unwrap_or_default())?,
                        ))
                    })
                    .collect();
                match rows.as_slice() {
                    _ if rows.iter().any(|(_, row)| !self.stems.contains_key(&row.path)) => None,
                    [(false, row)] => Some(format!("[[{}]]", self.stems[&row.path]).into()),
                    _ => Some(self.relinked(note, text).into()),
                }
            }
            _ => Some(value.clone()),
        }
    }
}
