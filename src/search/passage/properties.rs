//! Which properties hold prose, and the passages that they give.

use std::borrow::Cow;

use serde_json::Value;

use super::{MAX_PARAGRAPH_BYTES, Passage, add_passages};
use crate::markdown::fields::{self, same_key};
use crate::markdown::words::is_unspaced;
use crate::markdown::{Fields, link, prose};
use crate::model::identity::strip_comments;
use crate::model::reference::{self, Reference};
use crate::model::{Property, Settings};

/// The properties that are searched however short their text is.
const ALWAYS_PROSE: [Property; 11] = [
    Property::Role,
    Property::Description,
    Property::Summary,
    Property::Situation,
    Property::Stakes,
    Property::NextStep,
    Property::IfFilled,
    Property::IfIgnored,
    Property::DarkFuture,
    Property::Impulse,
    Property::Scarcity,
];

/// The properties that name or file a note, and say nothing about the story.
const NEVER_PROSE: [Property; 17] = [
    Property::Name,
    Property::Title,
    Property::Alias,
    Property::Aliases,
    Property::Triggers,
    Property::SecondaryTriggers,
    Property::Tag,
    Property::Tags,
    Property::Cssclass,
    Property::Cssclasses,
    Property::Type,
    Property::Status,
    Property::Player,
    Property::Date,
    Property::DueTime,
    Property::LastUpdated,
    Property::Visibility,
];

/// Keys in which Obsidian's plugins and templates keep dates and pictures.
const PLUGIN_KEYS: [&str; 9] =
    ["created", "modified", "updated", "date_created", "date_modified", "banner", "cover", "image", "icon"];

/// Text with one of these is an address, a template or a query.
const MACHINE_MARKS: [&str; 6] = ["://", "<%", "{{", "`", ".png", ".jpg"];

/// Each key with its text, or with each text of its list, if that is prose. Secret keys are left out.
fn prose_values<'a>(fields: &'a Fields, settings: &'a Settings) -> impl Iterator<Item = (&'a str, &'a str)> {
    let texts = fields.iter().flat_map(|(key, value)| {
        fields::list(value).iter().filter_map(Value::as_str).map(move |text| (key.as_str(), text))
    });
    // Secret comments must not decide whether the rest is prose.
    texts.filter(|(key, text)| {
        (is_always_prose(key) || (reads_as_prose(&strip_comments(text)) && may_hold_prose(key)))
            && !settings.secrets.is_secret_property(key)
    })
}

fn is_always_prose(key: &str) -> bool {
    ALWAYS_PROSE.iter().any(|&property| same_key(property, key))
}

fn may_hold_prose(key: &str) -> bool {
    reference::accepted_kinds(key).is_none()
        && !NEVER_PROSE.iter().any(|&property| same_key(property, key))
        && !PLUGIN_KEYS.iter().any(|plugin_key| same_key(plugin_key, key))
}

/// True for two words or more, of which one is a real word outside any link.
fn reads_as_prose(text: &str) -> bool {
    let has_several_words = text.trim().contains(char::is_whitespace) || text.contains(is_unspaced);
    if !has_several_words || MACHINE_MARKS.iter().any(|mark| text.contains(mark)) {
        return false;
    }
    let outside_links = link::replace_links(text, |_| Some(String::new()));
    outside_links.chars().filter(|c| c.is_alphabetic()).nth(2).is_some()
}

/// A value without its comments, or `None` if it links into a secret folder.
fn public_text<'a>(text: &'a str, settings: &Settings) -> Option<Cow<'a, str>> {
    let text = strip_comments(text);
    let links_to_secret_folder =
        link::find(&text).iter().any(|link| settings.links_into_secret_folder(&link.target));
    if links_to_secret_folder { None } else { Some(text) }
}

/// True if the GM's document has properties, or parts of them, that the public one lacks.
pub fn has_secret_properties(fields: &Fields, settings: &Settings) -> bool {
    fields.keys().any(|key| settings.secrets.is_secret_property(key))
        || prose_values(fields, settings)
            .any(|(_, text)| public_text(text, settings).as_deref() != Some(text))
}

/// The references in the public document's properties. If one leads to a secret note, its passage is
/// hidden from all but the GM.
pub fn references_in_prose(fields: &Fields, settings: &Settings) -> Vec<Reference> {
    let mut references = Vec::new();
    for (key, text) in prose_values(fields, settings) {
        if let Some(text) = public_text(text, settings) {
            reference::collect_nested(key, &text.as_ref().into(), &mut references);
        }
    }
    references
}

/// The passages with which a note's document starts. A value that may refer to a note gets its own passage,
/// headed by its key, so that it can be hidden alone. The other values share the last passage.
pub fn property_passages(fields: &Fields, settings: &Settings, gm: bool) -> Vec<Passage> {
    let mut passages = Vec::new();
    let mut shared_lines = Vec::new();
    for (key, text) in prose_values(fields, settings) {
        let Some(text) = (if gm { Some(text.into()) } else { public_text(text, settings) }) else { continue };
        let line = prose::to_plain_line(&text);
        if is_always_prose(key) && link::find(&text).is_empty() {
            shared_lines.push(line);
        } else {
            add_passages(&mut passages, &prose::to_plain_line(key), &line, MAX_PARAGRAPH_BYTES);
        }
    }
    for passage in &mut passages {
        passage.is_property = true;
    }
    if gm {
        let secret =
            fields.iter().filter(|(key, value)| !value.is_null() && settings.secrets.is_secret_property(key));
        shared_lines.extend(
            secret.map(|(key, value)| prose::to_plain_line(&format!("{key}: {}", fields::display(value)))),
        );
    }
    shared_lines.retain(|line| !line.is_empty());
    add_passages(&mut passages, "", &shared_lines.join("\n"), MAX_PARAGRAPH_BYTES);
    passages
}
