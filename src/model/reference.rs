//! How one note's properties name another.

use serde_json::Value;

use super::Kind;
use crate::markdown::fields::Key;
use crate::markdown::fields::{self, Lookup, plain_key};
use crate::markdown::link;

#[derive(Debug, Clone, PartialEq)]
pub struct Reference {
    pub target: String,
    /// What a reader sees.
    pub words: String,
    /// A link, as opposed to a bare id or name.
    pub linked: bool,
}

/// The keys that say whom an entry of a list is about.
pub const SUBJECT_KEYS: [&str; 5] = ["toward", "to", "who", "item", "name"];

/// Properties that hold references, with the types that they accept.
pub const REFERENCE_KEYS: &[(&str, &[Kind])] = &[
    ("location", &[Kind::Location]),
    ("parent", &[Kind::Location]),
    ("owner", Kind::ACTORS),
    ("front", &[Kind::Front]),
    ("owed_by", Kind::ACTORS),
    ("owed_to", Kind::ACTORS),
    ("focus", &[Kind::Pc]),
    ("known_by", Kind::ACTORS),
    ("present", Kind::PEOPLE),
    ("nearby", Kind::PEOPLE),
    ("involves", Kind::ANY),
    ("about", Kind::ANY),
];

/// Properties whose bare words describe and never refer, whatever notes share their spelling.
const WORD_KEYS: &[&str] = &[
    "type",
    "status",
    "title",
    "aliases",
    "alias",
    "triggers",
    "tags",
    "tag",
    "cssclasses",
    "class",
    "subclass",
    "player",
    "role",
    "temperament",
    "disposition",
    "priority",
    "location_type",
    "rarity",
    "conditions",
    "kind",
    "stance",
    "source",
    "truth",
    "outcome",
    "scarcity",
    "impulse",
    "dark_future",
    "description",
    "stakes",
    "next_step",
    "if_filled",
    "if_ignored",
    "situation",
    "due_time",
    "lead",
    "last_updated",
    "summary",
];

pub fn holds_words(key: &str) -> bool {
    WORD_KEYS.iter().any(|known| fields::same_key(known, key))
}

pub fn accepted_kinds(key: impl Key) -> Option<&'static [Kind]> {
    let key = key.key();
    let key = plain_key(key);
    REFERENCE_KEYS.iter().find(|(known, _)| *known == key).map(|(_, kinds)| *kinds)
}

/// The references in some text: its links, or else the text itself.
pub fn in_text(text: &str) -> Vec<Reference> {
    let linked =
        |link: link::Link| Reference { words: link.words().to_owned(), target: link.target, linked: true };
    let links: Vec<_> = link::find(text).into_iter().map(linked).collect();
    let bare = text.trim();
    match links.is_empty() && !bare.is_empty() && bare.len() <= 300 {
        true => vec![Reference { target: bare.to_owned(), words: bare.to_owned(), linked: false }],
        false => links,
    }
}

/// Whom a value names: itself, the subject of an entry, or each item of a list.
pub fn all(value: &Value) -> Vec<Reference> {
    match value {
        Value::Array(items) => items.iter().flat_map(all).collect(),
        Value::Object(_) => SUBJECT_KEYS.iter().find_map(|key| value.value(key)).map(all).unwrap_or_default(),
        _ => fields::text(value).map(|text| in_text(&text)).unwrap_or_default(),
    }
}

/// Every reference at any depth of a property.
pub fn deep(key: &str, value: &Value, found: &mut Vec<Reference>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| deep(key, item, found)),
        Value::Object(map) => map.iter().for_each(|(key, value)| deep(key, value, found)),
        Value::String(text) => {
            found.extend(in_text(text).into_iter().filter(|r| r.linked || !holds_words(key)))
        }
        _ => {}
    }
}
