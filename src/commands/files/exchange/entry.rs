//! One entry of a lorebook, or the character of a card, ready to become a note.

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::character::UNKNOWN_CHARACTER;
use super::formats;
use crate::markdown::Fields;
use crate::markdown::fields::{self, Lookup, same_key};
use crate::markdown::plain::one_line;
use crate::model::Kind;
use crate::model::lore::decorators::{self, Decorators};
use crate::model::lore::keys::{DECORATORS, Keys, keys_in};
use crate::model::lore::macros::{self, Names};

/// The field of a card that `{{char}}` stands for, if it has one.
pub const NICKNAME: &str = "nickname";
/// The field that holds an entry's title. It is stored only if the note's name cannot be that title.
pub const TITLE: &str = "comment";
/// The field of a card that holds its lorebook. Its note stores that without the entries.
pub const CARD_BOOK: &str = "character_book";
/// A card's fields that are meant for a model, and that its note stores as they are.
pub const CARD_PROMPTS: [&str; 5] =
    ["first_mes", "alternate_greetings", "mes_example", "system_prompt", "post_history_instructions"];
/// A longer comment or key does not serve as a note's name.
const MAX_NAME_BYTES: usize = 100;
/// A card's fields that become sections of its note, each with its heading.
const CARD_SECTIONS: [(&str, &str); 3] =
    [("description", "Overview"), ("personality", "Personality"), ("scenario", "Scenario")];
/// An entry's fields that its note has in another form, or that only number it.
const USED_FIELDS: [&str; 9] = [
    "key",
    "constant",
    "disable",
    "enabled",
    "caseSensitive",
    "matchWholeWords",
    "uid",
    "id",
    "displayIndex",
];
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

#[derive(Debug, Clone)]
pub struct ImportedEntry {
    pub kind: Kind,
    pub name: String,
    pub keys: Keys,
    pub sections: Vec<Section>,
    /// The words of its comment macros, which are for no model to read.
    pub comments: Vec<String>,
    /// SillyTavern puts it in every prompt.
    pub constant: bool,
    pub disabled: bool,
    /// The fields that Palimpsest does not act on. The note stores them, so that an export has them again.
    pub unused_fields: Fields,
    /// A hash that the entry's note stores in `imported`, so that a second import recognises the entry even
    /// after the note has been moved or edited.
    pub fingerprint: String,
}

#[derive(Debug, Clone)]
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
            keys: Keys::default(),
            sections: Vec::new(),
            comments: Vec::new(),
            constant: false,
            disabled: false,
            unused_fields,
            fingerprint: String::new(),
        }
    }

    /// Reads a card's character. `book` is its `character_book`, without the entries.
    pub fn from_card(mut card: Fields, mut book: Fields) -> Self {
        let name = take_text(&mut card, "name").unwrap_or_default();
        let keys = Keys { primary: Vec::from_iter(card.text(NICKNAME)), ..Keys::default() };
        let mut sections = Vec::new();
        for (key, heading) in CARD_SECTIONS {
            if let Some(text) = take_text(&mut card, key) {
                sections.push(Section { heading: Some(heading), text });
            }
        }
        book.retain(|_, value| !is_blank(value));
        card.insert(CARD_BOOK.to_owned(), book.into());
        let mut entry = Self { keys, sections, ..Self::new(Kind::Npc, &name, card) }.with_fingerprint();
        entry.take_comments();
        entry
    }

    /// Reads a lorebook's own settings. Returns `None` if it has nothing but a name.
    pub fn from_book_settings(mut book: Fields) -> Option<Self> {
        let name = match take_text(&mut book, "name") {
            Some(name) => format!("Lorebook {name}"),
            None => "Lorebook".to_owned(),
        };
        Some(Self::new(Kind::Index, &name, book).with_fingerprint())
            .filter(|entry| !entry.unused_fields.is_empty())
    }

    /// Reads an entry of any kind of book. An entry with no title and no key is named after `number`.
    pub fn from_lore(lore: Fields, number: usize) -> Self {
        let mut lore = formats::in_lorebook_form(lore);
        let primary = keys_in(&lore, "key");
        let first_key =
            primary.iter().find(|key| !is_in_slashes(key)).filter(|key| key.len() <= MAX_NAME_BYTES);
        let name = take_title(&mut lore).or(first_key.cloned()).unwrap_or_else(|| format!("Entry {number}"));
        let content = take(&mut lore, "content").map(|content| fields::display(&content)).unwrap_or_default();
        let (decorator_lines, text) = decorators::split(&content);
        let decorators = Decorators::read(&decorator_lines);
        let is_enabled = lore.value("enabled").is_none() || lore.flag("enabled");
        let disabled = lore.flag("disable") || !is_enabled || decorators.never;
        let constant = lore.flag("constant") || decorators.always;
        let kind = take_kind(&mut lore).unwrap_or(Kind::Note);
        let has_bare_patterns = formats::take_use_regex(&mut lore);

        lore.insert(DECORATORS.to_owned(), decorator_lines.into());
        let keys = Keys { primary, ..Keys::of_entry(&lore) };
        let has_unused_secondary_keys =
            keys.secondary.is_none() && !keys_in(&lore, "keysecondary").is_empty();
        if !has_unused_secondary_keys {
            take(&mut lore, "keysecondary");
            take(&mut lore, "selectiveLogic");
        }
        for key in USED_FIELDS {
            take(&mut lore, key);
        }
        let sections = vec![Section { heading: None, text }];
        let mut entry =
            Self { keys, sections, constant, disabled, ..Self::new(kind, &name, lore) }.with_fingerprint();
        if has_unused_secondary_keys {
            entry.unused_fields.insert("selective".to_owned(), false.into());
        }
        if has_bare_patterns {
            let is_case_sensitive = entry.keys.case_sensitive == Some(true);
            entry
                .keys
                .primary
                .iter_mut()
                .for_each(|key| *key = formats::with_slashes(key, is_case_sensitive));
        }
        entry.take_comments();
        entry
    }

    /// True for a card's character, and false for an NPC that comes from an entry.
    pub fn is_card_character(&self) -> bool {
        self.kind == Kind::Npc && self.sections.iter().all(|section| section.heading.is_some())
    }

    /// True if the entry has text for its note, or is a card with a greeting or a prompt.
    pub fn has_text(&self) -> bool {
        self.sections.iter().any(|section| !section.text.trim().is_empty())
            || !self.comments.is_empty()
            || CARD_PROMPTS.iter().any(|key| self.unused_fields.value(key).is_some())
    }

    /// True if its text, keys or title have a macro for the card's character.
    pub fn names_the_character(&self) -> bool {
        let texts = self.sections.iter().map(|section| &section.text).chain([&self.name]);
        texts.chain(self.all_keys()).any(|text| macros::names_the_character(text))
    }

    pub fn all_keys(&self) -> impl Iterator<Item = &String> {
        self.keys.primary.iter().chain(self.keys.secondary.iter().flat_map(|condition| &condition.keys))
    }

    /// About how many bytes [`Self::filled`] adds.
    pub fn growth(&self, names: Names<'_>) -> usize {
        let texts = self.sections.iter().map(|section| &section.text).chain([&self.name]);
        texts.chain(self.all_keys()).map(|text| names.growth(text)).sum()
    }

    /// The entry with the names in its text, keys and title filled in.
    pub fn filled(&self, names: Names<'_>) -> Self {
        let in_prose = in_prose(names);
        let mut entry = self.clone();
        entry.sections.iter_mut().for_each(|section| section.text = in_prose.fill(&section.text));
        let secondary = entry.keys.secondary.iter_mut().flat_map(|condition| &mut condition.keys);
        entry.keys.primary.iter_mut().chain(secondary).for_each(|key| *key = names.fill_key(key));
        entry.name = in_prose.fill(&entry.name);
        if macros::names_the_character(&entry.name) {
            entry.unused_fields.entry(TITLE).or_insert(entry.name.clone().into());
            entry.name = Names { character: Some(UNKNOWN_CHARACTER), ..names }.fill(&entry.name);
        }
        entry
    }

    fn take_comments(&mut self) {
        for section in &mut self.sections {
            section.text = macros::take_comments(&section.text, &mut self.comments);
        }
        let prompts = self.unused_fields.iter_mut().filter(|(key, _)| CARD_PROMPTS.contains(&key.as_str()));
        for (_, prompt) in prompts {
            let texts = match prompt {
                Value::Array(texts) => texts.as_mut_slice(),
                text => std::slice::from_mut(text),
            };
            for text in texts {
                if let Value::String(text) = text {
                    *text = macros::take_comments(text, &mut self.comments);
                }
            }
        }
        self.comments.retain(|comment| !comment.trim().is_empty());
    }

    /// Hashes the entry as the file has it. Notes store the result, so what goes into it must never change.
    fn with_fingerprint(self) -> Self {
        let sections: Vec<(&str, &str)> = self
            .sections
            .iter()
            .map(|section| (section.heading.unwrap_or_default(), &*section.text))
            .collect();
        let keys: Vec<&String> = self.keys.primary.iter().filter(|key| !is_in_slashes(key)).collect();
        let book_settings = (self.kind == Kind::Index).then_some(&self.unused_fields);
        let content = json!([keys, sections, self.name, book_settings]).to_string();
        Self { fingerprint: format!("st{:012x}", xxh3_64(content.as_bytes()) >> 16), ..self }
    }
}

/// Uses "the player" if there is no PC to name. This is for prose only: as a key it would match the wrong
/// words, so keys keep their macro.
pub fn in_prose(names: Names<'_>) -> Names<'_> {
    Names { player: names.player.or(Some("the player")), ..names }
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.is_empty(),
        Value::Object(map) => map.is_empty(),
        value => value.is_null() || *value == "" || *value == false,
    }
}

/// True if leaving the field out would mean the same.
fn has_default_value(defaults: &Fields, key: &str, value: &Value) -> bool {
    // `false` is worth storing for a field that is on by default, or that is not known here.
    if *value == false {
        return OFF_BY_DEFAULT.into_iter().any(|switch| same_key(switch, key));
    }
    is_blank(value) || defaults.raw(key).is_some_and(|default| fields::equivalent(default, value))
}

/// True for a key such as `/dragons?/i`.
fn is_in_slashes(key: &str) -> bool {
    key.strip_prefix('/').is_some_and(|rest| rest.trim_end_matches(char::is_alphabetic).ends_with('/'))
}

/// Removes and returns the entry's `comment`, or else its `name`, if it is short enough to name a note.
fn take_title(lore: &mut Fields) -> Option<String> {
    let is_usable = |key: &&str| lore.text(key).is_some_and(|title| title.len() <= MAX_NAME_BYTES);
    let key = ["comment", "name"].into_iter().find(is_usable)?;
    take_text(lore, key)
}

/// Removes the field in which an export records a note's type, and returns that type. A thread or a fact
/// needs properties that a lorebook does not carry, so those give `None`.
fn take_kind(lore: &mut Fields) -> Option<Kind> {
    let kind = Kind::from_word(&take(lore, "palimpsest")?.text("type")?)?;
    matches!(kind, Kind::Npc | Kind::Location | Kind::Item | Kind::Faction).then_some(kind)
}
