//! Exports what one character knows as an Obsidian vault.
//!
//! The character's view decides the content. This module removes what the form of the notes would give
//! away: folders and file names, links to notes that are not exported, and the target of a link such as
//! `[[voss|a hooded man]]`.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde_json::Value;

use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::markdown::fields::same_key;
use crate::markdown::link::{self, Link};
use crate::markdown::words::{name_key, numbered_names, title_stem};
use crate::markdown::{Fields, literal, prose, secret, yaml_writer};
use crate::model::reference::{self, Reference, SUBJECT_KEYS};
use crate::model::{Kind, NotePath, Property, chronicle};
use crate::storage::derived::Files;

/// The stem of the note that links to all the others.
const CONTENTS_STEM: &str = "Start Here";
/// These properties are for the program, and may say more than the character knows.
const UNEXPORTED_PROPERTIES: [Property; 12] = [
    Property::Triggers,
    Property::SecondaryTriggers,
    Property::SecondaryLogic,
    Property::CaseSensitive,
    Property::WholeWords,
    Property::LastUpdated,
    Property::Imported,
    Property::AssumedCharacter,
    Property::SillyTavern,
    Property::Pinned,
    Property::Name,
    Property::Title,
];
/// The only properties that an exported thread keeps. Its stakes and next step are hints for the GM.
const THREAD_PROPERTIES: [Property; 6] = [
    Property::Description,
    Property::Status,
    Property::OwedBy,
    Property::OwedTo,
    Property::DueDay,
    Property::DueTime,
];

/// The files of a player's vault.
pub struct PlayerVault {
    pub files: Files,
    /// Each folder, with the titles of the notes in it.
    pub contents: Vec<(&'static str, Vec<String>)>,
}

impl PlayerVault {
    /// `view` must be a character's.
    pub fn of(view: &View<'_>) -> Self {
        let view = &view.with_people_met();
        let mut notes = view.records(|_| true);
        notes.sort_by_cached_key(|note| (folder_for(note.kind), view.title_of(note)));
        let exporter = Exporter { view, stems: new_stems(view, &notes) };

        let name = view.character().map(|who| who.name.as_str()).unwrap_or_default();
        let mut contents = format!("# What {name} knows\n\n{}.\n", view.describe().day_and_time());
        let (mut files, mut listing) = (Files::new(), Vec::new());
        for group in notes.chunk_by(|a, b| folder_for(a.kind) == folder_for(b.kind)) {
            let folder = folder_for(group[0].kind);
            contents += &format!("\n## {folder}\n");
            listing.push((folder, group.iter().map(|note| exporter.stems[&note.path].clone()).collect()));
            for note in group {
                let stem = &exporter.stems[&note.path];
                contents += &format!("- [[{stem}]]\n");
                files.insert(format!("{folder}/{stem}.md"), exporter.note_text(note));
            }
        }
        files.insert(format!("{CONTENTS_STEM}.md"), contents);
        Self { files, contents: listing }
    }
}

fn folder_for(kind: Kind) -> &'static str {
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

/// Gives each note a file stem that is made from its title, and that no other note has.
fn new_stems(view: &View<'_>, notes: &[Arc<Record>]) -> BTreeMap<NotePath, String> {
    let mut taken = HashSet::from([name_key(CONTENTS_STEM)]);
    let mut stems = BTreeMap::new();
    for note in notes {
        let title = title_stem(literal::as_typed(&view.title_of(note)).trim_end_matches(['.', '…']));
        // A title takes its number after a space: `Guard 2`, not `Guard-2`.
        let mut candidates = numbered_names("").map(|suffix| title.clone() + &suffix.replace('-', " "));
        let stem = candidates.find(|stem| !taken.contains(&name_key(stem))).unwrap_or_default();
        taken.insert(name_key(&stem));
        stems.insert(note.path.clone(), stem);
    }
    stems
}

struct Exporter<'a> {
    view: &'a View<'a>,
    /// The stem that each note has in the export, by its path in the campaign.
    stems: BTreeMap<NotePath, String>,
}

impl Exporter<'_> {
    fn note_text(&self, note: &Record) -> String {
        let mut fields = self.exported_fields(note, &note.fields);
        fields.retain(|key, _| !UNEXPORTED_PROPERTIES.into_iter().any(|property| same_key(key, property)));
        if note.kind.is_thread() {
            fields.retain(|key, _| THREAD_PROPERTIES.into_iter().any(|property| same_key(key, property)));
        }
        let body = self.exported_body(note);

        let mut text = String::new();
        if !fields.is_empty() {
            text += &format!("{}\n", yaml_writer::frontmatter(&fields));
        }
        // A fact gets no heading, since its name may say whether it is true.
        if !body.starts_with("# ") && note.kind != Kind::Fact {
            text += &format!("# {}\n\n", note.name);
        }
        text += &body;
        format!("{}\n", text.trim_end())
    }

    /// The body without queries, undone Chronicle lines and block ids, and with its links rewritten.
    fn exported_body(&self, note: &Record) -> String {
        let body = secret::remove_spans(&note.body, note.outline().queries.iter().cloned());
        let lines = body.lines().filter(|line| !chronicle::is_struck(line));
        let lines: Vec<&str> = lines.map(|line| prose::split_block_id(line).0.trim_end()).collect();
        self.with_new_links(note, &lines.join("\n"))
    }

    fn with_new_links(&self, note: &Record, text: &str) -> String {
        link::replace_links(text, |link| {
            let new_link = self.new_link(note, link, &text[link.span.clone()]);
            Some(
                new_link.unwrap_or_else(|| {
                    if link.embed { String::new() } else { link.display_text().to_owned() }
                }),
            )
        })
    }

    /// The link to the exported note. Returns `None` if the target is not exported, or if the link's label
    /// disguises it. `source` is the link as the note spells it.
    fn new_link(&self, note: &Record, link: &Link, source: &str) -> Option<String> {
        if link.target.is_empty() {
            return None;
        }
        let row = self.view.follow_link(&note.path, &link.target)?;
        let stem = self.stems.get(&row.path)?;
        if link.label.is_none() || link.embed {
            return Some(format!("[[{stem}]]"));
        }
        if row.is_masked_by(link.display_text()) {
            return None;
        }
        // Inside a table, the bar is escaped.
        let bar = if source.contains("\\|") { "\\|" } else { "|" };
        Some(format!("[[{stem}{bar}{}]]", link.display_text()))
    }

    fn exported_fields(&self, note: &Record, fields: &Fields) -> Fields {
        let export =
            |(key, value): (&String, &Value)| Some((key.clone(), self.exported_value(note, key, value)?));
        fields.iter().filter_map(export).collect()
    }

    /// Returns `None` if the value names a note that the character does not know of.
    fn exported_value(&self, note: &Record, key: &str, value: &Value) -> Option<Value> {
        match value {
            Value::Array(items) => {
                Some(items.iter().filter_map(|item| self.exported_value(note, key, item)).collect())
            }
            Value::Object(entry) => {
                let exported = Value::from(self.exported_fields(note, entry));
                // An entry such as `{toward: voss, tier: 2}` is dropped whole if its subject was removed.
                let has_its_subject =
                    reference::in_value(&exported).len() == reference::in_value(value).len();
                has_its_subject.then_some(exported)
            }
            Value::String(text) => self.exported_string(note, key, text).map(Value::from),
            _ => Some(value.clone()),
        }
    }

    fn exported_string(&self, note: &Record, key: &str, text: &str) -> Option<String> {
        let is_subject = SUBJECT_KEYS.contains(&key);
        let accepted_kinds = reference::accepted_kinds(key);
        let holds_bare_names = is_subject || accepted_kinds.is_some();
        let kinds = accepted_kinds.unwrap_or(Kind::ANY);

        let is_a_reference = |reference: &Reference| reference.linked || holds_bare_names;
        for reference in reference::in_property(key, text).into_iter().filter(is_a_reference) {
            if self.view.leads_to_hidden_note(note, &reference, kinds) {
                return None;
            }
            let Some(row) = self.view.follow(note, &reference, kinds) else { continue };
            let stem = self.stems.get(&row.path)?;
            // A bare name is the whole text. It becomes a link, since the note's id is not in the export.
            if !reference.linked {
                return Some(format!("[[{stem}]]"));
            }
        }
        Some(self.with_new_links(note, text))
    }
}
