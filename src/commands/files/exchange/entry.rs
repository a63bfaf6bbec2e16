//! One entry of a lorebook, or the character of a card, read from SillyTavern's JSON and ready to become a note.

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use crate::markdown::Fields;
use crate::markdown::fields::{self, Lookup, same_key};
use crate::markdown::plain::one_line;
use crate::model::Kind;

/// The unused field that holds an entry's keys that are regular expressions.
pub const REGEX_KEYS: &str = "regex_keys";
/// A longer comment or key does not serve as a note's name.
const MAX_NAME_BYTES: usize = 100;
/// A card's fields that become sections of its note, each with its heading.
const CARD_SECTIONS: [(&str, &str); 3] =
    [("description", "Overview"), ("personality", "Personality"), ("scenario", "Scenario")];
/// An entry's switches that are off unless someone has set them.
const OFF_BY_DEFAULT: [&str; 19] = [
    "vectorized",
    "ignoreBudget",
    "excludeRecursion",
    "preventRecursion",
    "delayUntilRecursion",
    "groupOverride",
    "caseSensitive",
    "matchWholeWords",
    "useGroupScoring",
    "matchPersonaDescription",
    "matchCharacterDescription",
    "matchCharacterPersonality",
    "matchCharacterDepthPrompt",
    "matchScenario",
    "matchCreatorNotes",
    "addMemo",
    "selective",
    "case_sensitive",
    "use_regex",
];

/// The values that SillyTavern gives the fields of a new entry, apart from the blank ones.
pub fn defaults() -> Fields {
    let defaults = json!({
        "selective": true, "selectiveLogic": 0, "addMemo": true, "order": 100, "position": 0, "probability": 100,
        "useProbability": true, "depth": 4, "groupWeight": 100, "role": 0, "sticky": 0, "cooldown": 0, "delay": 0,
    });
    defaults.as_object().cloned().unwrap_or_default()
}

/// Removes a field, whatever its letter case. Returns its value unless that is null.
pub fn take(fields: &mut Fields, key: &str) -> Option<Value> {
    let stored_key = fields::stored_key(fields, key)?.clone();
    fields.shift_remove(&stored_key).filter(|value| !value.is_null())
}

fn take_text(fields: &mut Fields, key: &str) -> Option<String> {
    fields::text(&take(fields, key)?)
}

#[derive(Debug)]
pub struct ImportedEntry {
    pub kind: Kind,
    pub name: String,
    /// The words that call it up. They become its triggers.
    pub keys: Vec<String>,
    pub sections: Vec<Section>,
    /// SillyTavern puts it in every prompt.
    pub constant: bool,
    pub disabled: bool,
    /// The fields that Palimpsest does not act on. The note stores them, so that an export has them again.
    pub unused_fields: Fields,
}

#[derive(Debug)]
pub struct Section {
    /// A lorebook entry has one section, with no heading.
    pub heading: Option<&'static str>,
    pub text: String,
}

impl ImportedEntry {
    fn new(kind: Kind, name: &str, mut unused_fields: Fields) -> Self {
        let defaults = defaults();
        unused_fields.retain(|key, value| !has_default_value(&defaults, key, value));
        Self {
            kind,
            name: one_line(name),
            keys: Vec::new(),
            sections: Vec::new(),
            constant: false,
            disabled: false,
            unused_fields,
        }
    }

    /// Reads a card's character. `book` is its `character_book`, without the entries.
    pub fn from_card(mut card: Fields, mut book: Fields) -> Self {
        let name = take_text(&mut card, "name").unwrap_or_default();
        let keys = Vec::from_iter(take_text(&mut card, "nickname"));
        let mut sections = Vec::new();
        for (key, heading) in CARD_SECTIONS {
            if let Some(text) = take_text(&mut card, key) {
                sections.push(Section { heading: Some(heading), text });
            }
        }
        book.retain(|_, value| !is_blank(value));
        card.insert("character_book".to_owned(), book.into());
        Self { keys, sections, ..Self::new(Kind::Npc, &name, card) }
    }

    /// Reads a lorebook's own settings. Returns `None` if it has nothing but a name.
    pub fn from_book_settings(mut book: Fields) -> Option<Self> {
        let name = match take_text(&mut book, "name") {
            Some(name) => format!("Lorebook {name}"),
            None => "Lorebook".to_owned(),
        };
        Some(Self::new(Kind::Index, &name, book)).filter(|entry| !entry.unused_fields.is_empty())
    }

    /// Reads an entry of a lorebook or of a card's `character_book`, which name their fields differently.
    /// `number` names an entry that has no title and no key.
    pub fn from_lore(mut lore: Fields, number: usize) -> Self {
        let keys_field = if lore.raw("key").is_some() { "key" } else { "keys" };
        let (regex_keys, keys): (Vec<String>, Vec<String>) =
            lore.comma_list(keys_field).into_iter().partition(|key| is_regex(key));
        let constant = lore.flag("constant");
        let disabled = lore.flag("disable") || (lore.value("enabled").is_some() && !lore.flag("enabled"));
        let first_key = keys.first().filter(|key| key.len() <= MAX_NAME_BYTES).cloned();
        let name = take_title(&mut lore).or(first_key).unwrap_or_else(|| format!("Entry {number}"));
        let (decorators, text) = take_content(&mut lore);
        let kind = take_kind(&mut lore).unwrap_or(Kind::Note);

        for key in [keys_field, "constant", "disable", "enabled", "uid", "id", "displayIndex"] {
            take(&mut lore, key);
        }
        lore.insert(REGEX_KEYS.to_owned(), regex_keys.into());
        lore.insert("decorators".to_owned(), decorators.into());
        let sections = vec![Section { heading: None, text }];
        Self { keys, sections, constant, disabled, ..Self::new(kind, &name, lore) }
    }

    /// True for a card's character, and false for an NPC that comes from an entry.
    pub fn is_card_character(&self) -> bool {
        self.kind == Kind::Npc && self.sections.iter().all(|section| section.heading.is_some())
    }

    /// A hash of the entry's content. Its note stores it in `imported`, so that a second import knows the
    /// entry even after the note has been moved or edited. Changing what goes into it would break that.
    pub fn fingerprint(&self) -> String {
        let sections: Vec<(&str, &str)> = self
            .sections
            .iter()
            .map(|section| (section.heading.unwrap_or_default(), &*section.text))
            .collect();
        let book_settings = (self.kind == Kind::Index).then_some(&self.unused_fields);
        let content = json!([self.keys, sections, self.name, book_settings]).to_string();
        format!("st{:012x}", xxh3_64(content.as_bytes()) >> 16)
    }
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.is_empty(),
        Value::Object(map) => map.is_empty(),
        value => value.is_null() || *value == "" || *value == false,
    }
}

/// True if a field says nothing that leaving it out would not say.
fn has_default_value(defaults: &Fields, key: &str, value: &Value) -> bool {
    // `false` is worth storing for a field that is on by default, or that is not known here.
    if *value == false {
        return OFF_BY_DEFAULT.into_iter().any(|switch| same_key(switch, key));
    }
    is_blank(value) || defaults.raw(key).is_some_and(|default| fields::equivalent(default, value))
}

/// True for a key such as `/dragons?/i`.
fn is_regex(key: &str) -> bool {
    key.strip_prefix('/').is_some_and(|rest| rest.trim_end_matches(char::is_alphabetic).ends_with('/'))
}

/// Removes and returns the entry's `comment`, or else its `name`, if it is short enough to name a note.
fn take_title(lore: &mut Fields) -> Option<String> {
    let is_usable = |key: &&str| lore.text(key).is_some_and(|title| title.len() <= MAX_NAME_BYTES);
    let key = ["comment", "name"].into_iter().find(is_usable)?;
    take_text(lore, key)
}

/// Removes the entry's `content`. Returns the decorators that it starts with, such as `@@depth 4`, and the rest.
fn take_content(lore: &mut Fields) -> (Vec<String>, String) {
    let content = take(lore, "content").map(|content| fields::display(&content)).unwrap_or_default();
    let content = content.replace("\r\n", "\n");
    let lines: Vec<&str> = content.lines().collect();
    let (decorators, text) = lines.split_at(lines.iter().take_while(|line| line.starts_with("@@")).count());
    (decorators.iter().map(ToString::to_string).collect(), text.join("\n"))
}

/// Removes the field in which an export records a note's type, and returns that type. A thread or a fact
/// needs properties that a lorebook does not carry, so those give `None`.
fn take_kind(lore: &mut Fields) -> Option<Kind> {
    let kind = Kind::from_word(&take(lore, "palimpsest")?.text("type")?)?;
    matches!(kind, Kind::Npc | Kind::Location | Kind::Item | Kind::Faction).then_some(kind)
}
