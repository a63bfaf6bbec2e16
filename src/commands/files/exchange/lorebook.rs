//! Exports the campaign as a SillyTavern lorebook (World Info).

use std::collections::HashSet;

use serde_json::{Value, json};

use super::entry::{self, TITLE};
use super::formats;
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::markdown::fields::{self, Lookup};
use crate::markdown::outline::parse_heading_line;
use crate::markdown::{Fields, link, literal, prose};
use crate::model::fact::Truth;
use crate::model::lore::keys::{DECORATORS, Keys, REGEX_KEYS};
use crate::model::lore::pattern::is_pattern;
use crate::model::{Kind, Property, chronicle};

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
            let title = imported.get(TITLE).map_or_else(|| view.title_of(note), fields::display);
            lorebook.entries.insert(uid.to_string(), export_entry(view, note, uid, imported));
            lorebook.titles.push(title);
        }
        lorebook
    }
}

/// `imported` holds the fields that an import stored in the note. They override the defaults.
fn export_entry(view: &View<'_>, note: &Record, uid: usize, mut imported: Fields) -> Value {
    let keys = Keys::of_note(&note.fields, |_| false);
    let mut lines = imported.texts(DECORATORS);
    lines.push(content(view, note));
    imported.retain(|key, _| ![REGEX_KEYS, DECORATORS].contains(&key.as_str()));
    formats::rename_card_fields(&mut imported);

    let is_general_knowledge = note.flag(Property::Common) && note.list(Property::About).is_empty();
    let mut entry = json!({
        "uid": uid,
        "key": primary_keys(view, note, &keys),
        "keysecondary": [],
        "comment": view.title_of(note),
        "content": lines.join("\n"),
        "constant": note.flag(Property::Pinned) || is_general_knowledge,
        "disable": note.path.starts_with(DISABLED_FOLDER),
        "displayIndex": uid,
    });
    for (key, value) in entry::defaults().into_iter().chain(imported) {
        entry[key] = value;
    }
    if let Some(secondary) = keys.secondary {
        entry["keysecondary"] = secondary.keys.into();
        entry["selectiveLogic"] = (secondary.logic as u8).into();
        entry["selective"] = true.into();
    } else if entry["selective"] != false {
        entry["keysecondary"] = json!([]);
    }
    entry["caseSensitive"] = keys.case_sensitive.into();
    entry["matchWholeWords"] = keys.whole_words.into();
    entry["palimpsest"] = json!({"type": note.kind});
    literal::change_strings(&mut entry, &literal::as_typed);
    entry
}

fn is_imported_lore(note: &Record) -> bool {
    note.kind == Kind::Note && note.value(Property::Imported).is_some()
}

/// The words and patterns that call an entry up. None is repeated.
fn primary_keys(view: &View<'_>, note: &Record, keys: &Keys) -> Vec<String> {
    let mut candidates = keys.primary.clone();
    // The name of a plain note that was imported, or that has keys, is a title and not a key. A fact's name
    // may be a spoiler.
    let is_title = is_imported_lore(note) || (note.kind == Kind::Note && !candidates.is_empty());
    if note.kind != Kind::Fact && !is_title {
        candidates.push(note.name.clone());
    }
    candidates.extend(note.comma_list(Property::Aliases));
    for property in [Property::About, Property::Involves, Property::OwedTo] {
        // A PC is named in nearly every message, which would keep the entry in the prompt for good.
        let subjects = view.referenced_by_property(note, property).into_iter();
        candidates
            .extend(subjects.filter(|subject| subject.kind != Kind::Pc).map(|subject| subject.name.clone()));
    }

    let mut seen = HashSet::new();
    let heeds_case = |key: &str| keys.case_sensitive == Some(true) || is_pattern(key);
    candidates.retain(|key| seen.insert(if heeds_case(key) { key.clone() } else { key.to_lowercase() }));
    if candidates.is_empty() && note.kind == Kind::Fact {
        candidates.push(note.statement());
    }
    candidates
}

/// A note as plain text. SillyTavern sends a model nothing else, so a typed note starts with its name and state.
pub fn content(view: &View<'_>, note: &Record) -> String {
    let mut lines = if note.kind == Kind::Note { Vec::new() } else { state_lines(view, note) };
    lines.push(if is_imported_lore(note) { body_as_imported(view, note) } else { plain_body(note) });
    literal::as_typed(lines.join("\n").trim()).into_owned()
}

/// The lines of a body without its title, undone Chronicle lines, and the escapes that an import adds.
fn story_lines(body: &str) -> impl Iterator<Item = &str> {
    let title_lines = usize::from(body.starts_with("# "));
    body.lines().skip(title_lines).filter(|line| !chronicle::is_struck(line)).map(|line| {
        line.strip_prefix('\\').filter(|rest| literal::is_rule_or_conflict_marker(rest)).unwrap_or(line)
    })
}

/// An entry's brackets and headings are part of its prompt, so only links to notes become their words.
fn body_as_imported(view: &View<'_>, note: &Record) -> String {
    let body = link::replace_links(&note.body, |link| {
        view.follow_link(&note.path, &link.target).map(|_| link.display_text().to_owned())
    });
    let lines = story_lines(&body)
        .map(|line| if line.starts_with("- ") { prose::split_block_id(line).0 } else { line });
    lines.collect::<Vec<_>>().join("\n")
}

/// The story's lines without links, block ids and empty sections.
fn plain_body(note: &Record) -> String {
    let body = link::strip_links(&note.body);
    let lines: Vec<&str> = story_lines(&body).map(|line| prose::split_block_id(line).0.trim_end()).collect();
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
    let level = |line: &str| parse_heading_line(line).map_or(0, |(level, _)| level);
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
