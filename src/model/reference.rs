//! Finds the references to other notes in a note's properties.

use serde_json::Value;

use super::{Kind, Property};
use crate::markdown::fields::{self, Key, Lookup, same_key};
use crate::markdown::link::{self, Link};

/// Longer text without a link is prose, and cannot be a note's name.
const MAX_NAME_BYTES: usize = 300;

/// A link, or bare text that may be a note's name or id.
#[derive(Debug, Clone, PartialEq)]
pub struct Reference {
    pub target: String,
    /// The text that a reader sees.
    pub display_text: String,
    /// True for a link, and false for bare text.
    pub linked: bool,
    /// True for bare text in a property that is not about people: `material: Stone` is not Ada Stone.
    pub needs_whole_name: bool,
}

impl Reference {
    /// What `[[target]]` refers to.
    pub fn link_to(target: &str) -> Self {
        Self { target: target.to_owned(), display_text: String::new(), linked: true, needs_whole_name: false }
    }

    fn bare(name: &str) -> Self {
        Self { display_text: name.to_owned(), linked: false, ..Self::link_to(name) }
    }
}

impl From<Link> for Reference {
    fn from(link: Link) -> Self {
        let display_text = link.display_text().to_owned();
        Self { display_text, target: link.target, linked: true, needs_whole_name: false }
    }
}

/// The keys that say what an entry of a list is about, as `toward` does in `{toward: jake, tier: 2}`.
pub const SUBJECT_KEYS: [&str; 5] = [
    Property::Toward.as_str(),
    Property::To.as_str(),
    Property::Who.as_str(),
    Property::Item.as_str(),
    Property::Name.as_str(),
];

/// The properties that hold references, with the types of note that each may refer to.
pub const REFERENCE_KEYS: &[(&str, &[Kind])] = &[
    (Property::Location.as_str(), &[Kind::Location]),
    (Property::Parent.as_str(), &[Kind::Location]),
    (Property::Owner.as_str(), Kind::ACTORS),
    (Property::Front.as_str(), &[Kind::Front]),
    (Property::OwedBy.as_str(), Kind::ACTORS),
    (Property::OwedTo.as_str(), Kind::ACTORS),
    (Property::Focus.as_str(), &[Kind::Pc]),
    (Property::KnownBy.as_str(), Kind::ACTORS),
    (Property::Present.as_str(), Kind::PEOPLE),
    (Property::Nearby.as_str(), Kind::PEOPLE),
    (Property::Involves.as_str(), Kind::ANY),
    (Property::About.as_str(), Kind::ANY),
];

/// The properties that name people, besides those of [`REFERENCE_KEYS`].
const PEOPLE_PROPERTIES: [Property; 11] = [
    Property::Toward,
    Property::To,
    Property::Who,
    Property::By,
    Property::Holders,
    Property::Members,
    Property::Allies,
    Property::Relationships,
    Property::Links,
    Property::GmRelationships,
    Property::GmLinks,
];

/// Keys that Palimpsest gives no meaning, but under which people usually list people.
const USUAL_PEOPLE_KEYS: [&str; 26] = [
    "npc",
    "npcs",
    "pc",
    "pcs",
    "character",
    "characters",
    "people",
    "leader",
    "ruler",
    "boss",
    "patron",
    "employer",
    "giver",
    "quest_giver",
    "contact",
    "contacts",
    "friends",
    "enemy",
    "enemies",
    "rival",
    "rivals",
    "spouse",
    "mentor",
    "holder",
    "killer",
    "killed_by",
];

const DESCRIPTIVE_PROPERTIES: &[Property] = &[
    Property::Type,
    Property::Status,
    Property::Title,
    Property::Aliases,
    Property::Alias,
    Property::Triggers,
    Property::SecondaryTriggers,
    Property::SecondaryLogic,
    Property::Tags,
    Property::Tag,
    Property::Cssclasses,
    Property::Class,
    Property::Subclass,
    Property::Player,
    Property::Role,
    Property::Temperament,
    Property::Disposition,
    Property::Priority,
    Property::LocationType,
    Property::Rarity,
    Property::Conditions,
    Property::Kind,
    Property::Stance,
    Property::Source,
    Property::Truth,
    Property::Outcome,
    Property::Scarcity,
    Property::Impulse,
    Property::DarkFuture,
    Property::Description,
    Property::Stakes,
    Property::NextStep,
    Property::IfFilled,
    Property::IfIgnored,
    Property::Situation,
    Property::DueTime,
    Property::Lead,
    Property::LastUpdated,
    Property::Summary,
];

/// True for a property whose bare text is never a reference: `role: Cook` does not refer to a note
/// called Cook. A link in such a property still is one.
pub fn is_descriptive_property(key: impl Key) -> bool {
    DESCRIPTIVE_PROPERTIES.iter().any(|&property| same_key(property, key))
}

/// The types of note that a property may refer to, or `None` if it is not one of [`REFERENCE_KEYS`].
pub fn accepted_kinds(key: impl Key) -> Option<&'static [Kind]> {
    REFERENCE_KEYS.iter().find(|(reference_key, _)| same_key(reference_key, key)).map(|(_, kinds)| *kinds)
}

/// True for a property in which a bare first name or surname refers to a person.
pub fn names_people(key: &str) -> bool {
    if let Some(kinds) = accepted_kinds(key) {
        return Kind::PEOPLE.iter().any(|kind| kind.is_among(kinds));
    }
    PEOPLE_PROPERTIES.iter().any(|&property| same_key(property, key))
        || USUAL_PEOPLE_KEYS.iter().any(|usual| same_key(usual, key))
}

/// The key by which to judge a value inside the property `parent`. The `name` in an entry of
/// `relationships` is a person's, and the one in an entry of `inventory` is not.
pub fn key_within<'a>(parent: &str, key: &'a str) -> &'a str {
    if same_key(key, Property::Name) && names_people(parent) { Property::Who.as_str() } else { key }
}

/// Like [`in_text`], for the text of the property `key`.
pub fn in_property(key: &str, text: &str) -> Vec<Reference> {
    let mut references = in_text(text);
    for reference in references.iter_mut().filter(|reference| !reference.linked) {
        reference.needs_whole_name = !names_people(key);
    }
    references
}

/// The links in some text. If there are none, the text itself is the one reference.
pub fn in_text(text: &str) -> Vec<Reference> {
    let links = link::find(text);
    let name = text.trim();
    if links.is_empty() && !name.is_empty() && name.len() <= MAX_NAME_BYTES {
        return vec![Reference::bare(name)];
    }
    links.into_iter().map(Reference::from).collect()
}

/// The references in a scalar, in the subject of a map (see [`SUBJECT_KEYS`]), or in each item of a list.
pub fn in_value(value: &Value) -> Vec<Reference> {
    match value {
        Value::Array(items) => items.iter().flat_map(in_value).collect(),
        Value::Object(_) => {
            SUBJECT_KEYS.iter().find_map(|key| value.value(key)).map(in_value).unwrap_or_default()
        }
        _ => fields::text(value).map(|text| in_text(&text)).unwrap_or_default(),
    }
}

/// Adds every reference at any depth of a property to `references`.
pub fn collect_nested(key: &str, value: &Value, references: &mut Vec<Reference>) {
    match value {
        Value::Array(items) => {
            for item in items {
                collect_nested(key, item, references);
            }
        }
        Value::Object(map) => {
            for (inner_key, value) in map {
                collect_nested(key_within(key, inner_key), value, references);
            }
        }
        Value::String(text) if is_descriptive_property(key) => {
            references.extend(link::find(text).into_iter().map(Reference::from));
        }
        Value::String(text) => references.extend(in_property(key, text)),
        _ => {}
    }
}
