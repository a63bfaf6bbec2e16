//! One entry of a lorebook, or a card's character, on its way to being a note.

use serde_json::{Value, json};

use super::tavern::take;
use crate::markdown::Fields;
use crate::markdown::fields::{self, Lookup};
use crate::markdown::plain::one_line;
use crate::model::Kind;

/// What SillyTavern gives a new entry, apart from what is blank. A field that has this value says nothing.
pub fn defaults() -> Value {
    json!({
        "selective": true, "selectiveLogic": 0, "addMemo": true, "order": 100, "position": 0, "probability": 100,
        "useProbability": true, "depth": 4, "groupWeight": 100, "role": 0, "sticky": 0, "cooldown": 0, "delay": 0,
    })
}

pub fn is_blank(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.is_empty(),
        Value::Object(map) => map.is_empty(),
        value => value.is_null() || *value == "" || *value == false,
    }
}

#[derive(Debug)]
pub struct ImportedEntry {
    pub kind: Kind,
    pub name: String,
    pub keys: Vec<String>,
    /// Each with its heading; a lorebook entry has one, with none.
    pub sections: Vec<(&'static str, String)>,
    pub constant: bool,
    pub disabled: bool,
    /// The fields that we do not act on.
    pub kept: Fields,
}

impl ImportedEntry {
    fn new(kind: Kind, name: String, mut kept: Fields) -> Self {
        let defaults = defaults();
        kept.retain(|key, value| {
            let is_usual = defaults.raw(key).is_some_and(|usual| fields::alike(usual, value));
            // `false` says something only of a field that we do not know, or that is on by default.
            let is_idle = is_blank(value)
                && (*value != false
                    || crate::commands::files::exchange::lorebook::OFF_BY_DEFAULT
                        .iter()
                        .any(|own| fields::same_key(own, key)));
            !is_usual && !is_idle
        });
        Self {
            kind,
            name: one_line(&name),
            keys: Vec::new(),
            sections: Vec::new(),
            constant: false,
            disabled: false,
            kept,
        }
    }

    pub fn of_character(
        name: String,
        nickname: Option<String>,
        sections: Vec<(&'static str, String)>,
        card: Fields,
    ) -> Self {
        Self { keys: nickname.into_iter().collect(), sections, ..Self::new(Kind::Npc, name, card) }
    }

    /// A note for a book's own fields, unless it has none but its name.
    pub fn of_book(mut book: Fields) -> Option<Self> {
        let name = take(&mut book, "name").and_then(|name| fields::text(&name));
        let entry = Self::new(
            Kind::Index,
            name.map_or("Lorebook".to_owned(), |name| format!("Lorebook {name}")),
            book,
        );
        (!entry.kept.is_empty()).then_some(entry)
    }

    /// Reads both spellings: SillyTavern's own, and that of a card's `character_book`.
    pub fn of_lore(mut lore: Fields, number: usize) -> Self {
        let key = if lore.raw("key").is_some() { "key" } else { "keys" };
        let all = lore.words(key);
        let is_pattern = |key: &String| {
            key.starts_with('/') && key[1..].trim_end_matches(char::is_alphabetic).ends_with('/')
        };
        let (patterns, keys): (Vec<String>, Vec<String>) = all.into_iter().partition(is_pattern);
        let (constant, disabled) = (
            lore.flag("constant"),
            lore.flag("disable") || (lore.value("enabled").is_some() && !lore.flag("enabled")),
        );
        let titled = ["comment", "name"]
            .into_iter()
            .find(|key| lore.text(key).is_some_and(|name| name.len() <= 100 && !name.trim().is_empty()));
        let title = titled.and_then(|key| fields::text(&take(&mut lore, key)?));
        let name = title
            .or(keys.first().filter(|key| key.len() <= 100).cloned())
            .unwrap_or(format!("Entry {number}"));
        let content = take(&mut lore, "content")
            .map(|content| content.as_str().map_or_else(|| fields::display(&content), str::to_owned));
        let content = content.unwrap_or_default().replace("\r\n", "\n");
        let decorators: Vec<&str> = content.lines().take_while(|line| line.starts_with("@@")).collect();
        let text = content.lines().skip(decorators.len()).collect::<Vec<_>>().join("\n");
        let own = take(&mut lore, "palimpsest").and_then(|own| Kind::from_word(&own.text("type")?));
        for key in [key, "constant", "disable", "enabled", "uid", "id", "displayIndex"] {
            take(&mut lore, key);
        }
        lore.extend([
            ("regex_keys".to_owned(), patterns.into()),
            ("decorators".to_owned(), decorators.into()),
        ]);
        // A thread or a fact needs properties that a lorebook does not carry.
        let kind = own.filter(|kind| matches!(kind, Kind::Npc | Kind::Location | Kind::Item | Kind::Faction));
        Self {
            keys,
            sections: vec![("", text)],
            constant,
            disabled,
            ..Self::new(kind.unwrap_or(Kind::Note), name, lore)
        }
    }

    /// Stands for its words, wherever its note is moved and however it is edited.
    pub fn mark(&self) -> String {
        let kept = Some(&self.kept).filter(|_| self.kind == Kind::Index);
        let words = json!([self.keys, self.sections, self.name, kept]).to_string();
        format!("st{:012x}", xxhash_rust::xxh3::xxh3_64(words.as_bytes()) >> 16)
    }
}
