//! Takes a template's properties, and empties those whose values would say something about the new note.

use serde_json::Value;

use super::placeholders::{Filled, is_sample};
use super::{NewNote, names};
use crate::markdown::fields::{self, Lookup, same_key};
use crate::markdown::secret_words::is_flag_key;
use crate::markdown::words::name_key;
use crate::markdown::{Fields, Note, link};
use crate::model::identity::{CATEGORY_KEYS, STATUS_KEYS, is_hiding_property};
use crate::model::{Property, Status};

/// These say how a note is shown or filed, and nothing about the story.
const LAYOUT_KEYS: [&str; 11] = [
    "type",
    "cssclass",
    "cssclasses",
    "icon",
    "obsidianuimode",
    "obsidianeditingmode",
    "layout",
    "publish",
    "dg-publish",
    "campaign",
    "world",
];
/// These hold the day on which a note was made or changed.
pub const CREATION_KEYS: [&str; 12] = [
    "created",
    "created_at",
    "date_created",
    "creation_date",
    "updated",
    "modified",
    "date_modified",
    "last_updated",
    "erstellt",
    "créé",
    "creado",
    "создано",
];

pub fn read(template: &Note, filled: &Filled, new: &NewNote<'_>) -> Fields {
    let mut properties = Fields::new();
    // A property that does not parse has a source and no value.
    for key in template.property_sources().iter().map(|source| &source.key) {
        let value = template.fields().get(key).unwrap_or(&Value::Null);
        // A template must not hide the new note. Only the caller's `secret` argument may.
        let is_left_out = is_hiding_property(key, value) || is_sample(key) || names::says_template(key);
        if !is_left_out && filled.resolve(key, str::to_owned) == *key {
            properties.insert(key.clone(), starting_value(key, value, filled, new));
        }
    }
    properties
}

pub fn is_among(key: &str, keys: &[&str]) -> bool {
    keys.iter().any(|listed| same_key(key, *listed))
}

fn starting_value(key: &str, value: &Value, filled: &Filled, new: &NewNote<'_>) -> Value {
    if same_key(key, Property::Tags) || same_key(key, Property::Tag) {
        return tags(value, filled, new);
    }
    let is_shared = new.all_agree(|neighbour| neighbour.fields.raw(key) == Some(value));
    let is_layout = is_among(key, &LAYOUT_KEYS) || is_among(key, &CATEGORY_KEYS);
    match value {
        Value::String(text) if filled.is_complete(text) => filled.resolve(text, str::to_owned).into(),
        _ if new.neighbours.iter().any(|neighbour| neighbour.is_named_in(key)) => new.name.into(),
        Value::Array(items) => {
            let items = items.iter().map(|item| starting_value(key, item, filled, new));
            let is_kept = |item: &Value| !item.is_null() && !item.is_object() && !item.is_array();
            items.filter(is_kept).collect()
        }
        Value::Object(map) => {
            let entries = map.iter().filter(|(key, _)| !is_sample(key));
            entries.map(|(key, value)| (key.clone(), starting_value(key, value, filled, new))).collect()
        }
        _ if is_among(key, &CREATION_KEYS) => new.today(),
        Value::Bool(flag)
            if !flag || is_layout || is_flag_key(key) || is_among(key, &["alive", "active"]) =>
        {
            value.clone()
        }
        Value::String(text) if is_sample(text) || names::says_template(text) => Value::Null,
        Value::String(text) if is_among(key, &STATUS_KEYS) => {
            let is_in_play = new.settings.status_of_word(text) == Some(Status::Active);
            if is_in_play { value.clone() } else { Value::Null }
        }
        Value::String(_) | Value::Number(_) if is_layout || is_shared => value.clone(),
        _ => Value::Null,
    }
}

fn tags(value: &Value, filled: &Filled, new: &NewNote<'_>) -> Value {
    let texts = fields::list(value).iter().filter_map(fields::text);
    let mut kept: Vec<String> = Vec::new();
    for text in texts {
        let tags = if is_sample(&text) || value.is_array() {
            vec![&*text]
        } else {
            text.split([',', ' ']).collect()
        };
        for tag in tags.into_iter().filter_map(|tag| usable_tag(tag, new)) {
            let tag = filled.resolve(tag, |value| value.replace(' ', "-"));
            if !kept.contains(&tag) {
                kept.push(tag);
            }
        }
    }
    match kept.as_slice() {
        [] if !value.is_array() => Value::Null,
        [only] if !value.is_array() => only.as_str().into(),
        _ => kept.into(),
    }
}

/// A tag that can go on the new note as it is. `npc/[category]` gives `npc`.
pub fn usable_tag<'a>(tag: &'a str, new: &NewNote<'_>) -> Option<&'a str> {
    let kind_of = |tag: &str| new.settings.kind_of_word(tag.trim_start_matches('#'));
    if is_sample(tag) {
        let root = tag.split('/').next().filter(|root| !is_sample(root))?;
        return (kind_of(root) == Some(new.kind)).then_some(root);
    }
    let last_part = name_key(&link::strip_links(tag.rsplit('/').next().unwrap_or_default()));
    let is_misleading = new.settings.secrets.is_secret_tag(tag.trim_start_matches('#'))
        || names::says_template(tag)
        || kind_of(tag).is_some_and(|kind| kind != new.kind && !(kind.is_person() && new.kind.is_person()))
        || new.settings.status_of_word(&last_part).is_some_and(|status| status != Status::Active);
    (!tag.is_empty() && !is_misleading).then_some(tag)
}
