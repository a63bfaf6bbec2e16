//! Exports the campaign as a SillyTavern lorebook (World Info).

use std::collections::HashSet;

use serde_json::{Value, json};

use super::entry::{self, REGEX_KEYS};
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::markdown::fields::{self, Lookup};
use crate::markdown::{Fields, link, prose};
use crate::model::fact::Truth;
use crate::model::{Kind, Property, chronicle};

/// Fields that a character card and a lorebook name differently, as `(card, lorebook)`.
const RENAMED_FIELDS: [(&str, &str); 3] =
    [("secondary_keys", "keysecondary"), ("insertion_order", "order"), ("case_sensitive", "caseSensitive")];
/// Where an import puts a disabled entry.
const DISABLED_FOLDER: &str = "_gm/lore/";

#[derive(Default)]
pub struct Lorebook {
    /// SillyTavern's `entries`: each entry under its `uid`.
    pub entries: Fields,
    /// The title of each entry, in the same order.
    pub titles: Vec<String>,
}

impl Lorebook {
    pub fn of(view: &View<'_>) -> Self {
        let notes = view.records(|row| {
            !matches!(row.kind, Kind::Session | Kind::Scene | Kind::Index | Kind::Mode)
                && !row.is_retired_fact()
        });
        let mut lorebook = Self::default();
        for (uid, note) in notes.iter().enumerate() {
            let imported =
                note.value(Property::SillyTavern).and_then(Value::as_object).cloned().unwrap_or_default();
            // An import keeps a comment that was too long to be a name.
            let title = imported.get("comment").map_or_else(|| view.title_of(note), fields::display);
            lorebook.entries.insert(uid.to_string(), export_entry(view, note, uid, imported));
            lorebook.titles.push(title);
        }
        lorebook
    }
}

/// `imported` holds the fields that an import stored in the note. They override those made here.
fn export_entry(view: &View<'_>, note: &Record, uid: usize, mut imported: Fields) -> Value {
    let regex_keys = imported.shift_remove(REGEX_KEYS).unwrap_or_default();
    let is_general_knowledge = note.flag(Property::Common) && note.list(Property::About).is_empty();
    let mut entry = json!({
        "uid": uid,
        "key": keys(view, note, fields::list(&regex_keys)),
        "keysecondary": [],
        "comment": view.title_of(note),
        "content": content(view, note),
        "constant": note.flag(Property::Pinned) || is_general_knowledge,
        "disable": note.path.starts_with(DISABLED_FOLDER),
        "displayIndex": uid,
    });
    for (key, value) in entry::defaults() {
        entry[key] = value;
    }
    for (key, value) in imported {
        let (key, value) = in_lorebook_form(key, value);
        entry[key] = value;
    }
    entry["palimpsest"] = json!({"type": note.kind});
    entry
}

/// Turns a field of a character card's book into a lorebook's. Any other field comes back as it is.
fn in_lorebook_form(key: String, value: Value) -> (String, Value) {
    if let Some((_, lorebook_key)) = RENAMED_FIELDS.into_iter().find(|(card_key, _)| *card_key == key) {
        return (lorebook_key.to_owned(), value);
    }
    if key == "position"
        && let Some(position) = value.as_str()
    {
        return (key, u8::from(position == "after_char").into());
    }
    (key, value)
}

/// The words that call an entry up. None is repeated, in any letter case.
fn keys(view: &View<'_>, note: &Record, regex_keys: &[Value]) -> Vec<String> {
    let mut candidates = note.comma_list(Property::Triggers);
    // An imported entry's name is only a title if it has keys of its own. A fact's name may be a spoiler.
    let is_lore_with_keys = note.kind == Kind::Note && !note.list(Property::Triggers).is_empty();
    if note.kind != Kind::Fact && !is_lore_with_keys {
        candidates.push(note.name.clone());
    }
    candidates.extend(note.comma_list(Property::Aliases));
    for property in [Property::About, Property::Involves, Property::OwedTo] {
        // A PC is named in nearly every message, which would keep the entry in the prompt for good.
        let subjects = view.referenced_by_property(note, property).into_iter();
        candidates
            .extend(subjects.filter(|subject| subject.kind != Kind::Pc).map(|subject| subject.name.clone()));
    }
    candidates.extend(regex_keys.iter().map(fields::display));

    let mut seen = HashSet::new();
    candidates.retain(|key| seen.insert(key.to_lowercase()));
    if candidates.is_empty() && note.kind == Kind::Fact {
        candidates.push(note.statement());
    }
    candidates
}

/// A note as plain text. SillyTavern sends a model nothing else, so a typed note starts with its name and state.
pub fn content(view: &View<'_>, note: &Record) -> String {
    let mut lines = if note.kind == Kind::Note { Vec::new() } else { state_lines(view, note) };
    lines.push(plain_body(note));
    lines.join("\n").trim().to_owned()
}

/// The body without its title, links, block ids, undone Chronicle lines and empty sections.
fn plain_body(note: &Record) -> String {
    let body = link::strip_links(&note.body);
    let title_lines = usize::from(body.starts_with("# "));
    let lines = body.lines().skip(title_lines).filter(|line| !chronicle::is_struck(line));
    let lines: Vec<&str> = lines.map(|line| prose::split_block_id(line).0.trim_end()).collect();
    let mut exported = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if !opens_an_empty_section(line, &lines[index + 1..]) {
            exported.push(*line);
        }
    }
    exported.join("\n").trim().to_owned()
}

/// True if `line` is a heading, and the next text is a heading that is no deeper, or there is none.
fn opens_an_empty_section(line: &str, following: &[&str]) -> bool {
    let level = |line: &str| line.bytes().take_while(|byte| *byte == b'#').count();
    if level(line) == 0 {
        return false;
    }
    let next = following.iter().find(|line| !line.is_empty());
    next.is_none_or(|next| (1..=level(line)).contains(&level(next)))
}

/// The lines that say what a note's properties hold, such as `Where: The Salty Sigil`.
fn state_lines(view: &View<'_>, note: &Record) -> Vec<String> {
    let mut lines = Vec::new();
    if note.kind != Kind::Fact {
        let role = note.line(Property::Role).unwrap_or_else(|| note.kind.to_string());
        lines.push(format!("{} ({role})", note.name_with_status()));
    }
    lines.extend(note.line(Property::Description));

    let mut add = |label: &str, text: String| {
        if !text.is_empty() {
            lines.push(format!("{label}: {text}"));
        }
    };
    add("Temperament", note.line(Property::Temperament).unwrap_or_default());
    add("Where", view.names_in_property(note, Property::Location).unwrap_or_default());
    add("Relationships", relationships(view, note));
    if let Some(clock) = note.clock() {
        add("Clock", clock.to_string());
    }
    if note.kind == Kind::Fact && note.value(Property::Truth).is_some() && note.truth() != Truth::True {
        add("Truth", note.truth().to_string());
    }
    if !note.flag(Property::Common) {
        add("Held only by", holders(view, note));
    }
    lines
}

/// Such as `trusted toward Jake; Rival of Captain Voss`.
fn relationships(view: &View<'_>, note: &Record) -> String {
    let mut phrases = Vec::new();
    for (other, relationship) in view.people().relationships(note) {
        phrases.push(format!("{} toward {}", view.settings().tier_label(relationship.tier), other.name));
    }
    phrases.extend(view.people().connections(note).iter().map(|connection| connection.describe()));
    phrases.join("; ")
}

/// Such as `Pip (knows), Marlena (suspects)`.
fn holders(view: &View<'_>, fact: &Record) -> String {
    let holder = |entry: &Value| {
        let names = view.names_in_value(fact, entry, Kind::ACTORS).join(", ");
        format!("{names} ({})", view.knowledge().read_holding(fact, entry).stance)
    };
    fact.list(Property::Holders).iter().map(holder).collect::<Vec<_>>().join(", ")
}
