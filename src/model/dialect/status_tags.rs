//! Nested tags that are a copy of the note's status, such as `quest/active` and `status/dead`.

use serde_json::Value;

use super::Translator;
use super::languages::{self, ALIVE, KEY};
use super::words::{Replaced, cased_like};
use crate::markdown::fields::{Lookup, same_key};
use crate::model::identity::strip_comments;
use crate::model::settings::last_part;
use crate::model::{Kind, Property, Settings, Status, Vocabulary};

const TAG_KEYS: [Property; 2] = [Property::Tags, Property::Tag];

impl Settings {
    /// The status that a nested tag gives a note of this type. `race/unknown`, and `quest/active` on a
    /// person, are about something else.
    pub fn status_of_tag(&self, tag: &str, kind: Kind) -> Option<Status> {
        let (parents, word) = tag.trim_start_matches('#').rsplit_once('/')?;
        let is_clocked = Kind::CLOCKED.contains(&kind);
        if matches!(kind, Kind::Note | Kind::Index | Kind::Session | Kind::Scene | Kind::Mode | Kind::Fact) {
            return None;
        }
        let status = self.status_of_word(word).filter(|status| Status::allowed(kind).contains(status))?;
        let is_alike = |other: Kind| {
            other == kind
                || (other.is_person() && kind.is_person())
                || (other.is_thread() && kind.is_thread())
        };
        let parent = last_part(parents);
        let says_status =
            same_key(parent, Property::Status) || languages::meaning(KEY, parent) == Some("status");
        let is_own = match self.kind_of_word(parent) {
            Some(other) => is_alike(other),
            None => says_status || (is_clocked && Property::parse(parent).is_none()),
        };
        (is_own && !self.secrets.is_secret_tag(tag.trim_start_matches('#'))).then_some(status)
    }
}

impl Translator<'_> {
    /// The status in the first status tag among the properties. A tag in the body may be about another note.
    pub(super) fn tagged_status(&self) -> Option<Status> {
        let mut tags = TAG_KEYS.into_iter().flat_map(|key| self.note.fields().comma_list(key));
        tags.find_map(|tag| self.settings.status_of_tag(&tag, self.kind))
    }

    /// The tag properties that must change to say `status`, each with its new value.
    pub(super) fn tag_writes(&self, status: Status) -> Vec<(String, Value)> {
        let swap = |value: &Value| match value.as_str().filter(|text| strip_comments(text) == *text) {
            Some(text) => {
                let parts = text.split_inclusive([',', ' ']).map(|part| {
                    let tag = part.trim_end_matches([',', ' ']);
                    self.tag_with_status(tag, status)
                        .map_or_else(|| part.to_owned(), |new| new + &part[tag.len()..])
                });
                Value::from(parts.collect::<String>())
            }
            None => value.clone(),
        };
        let changed = TAG_KEYS.into_iter().filter_map(|key| {
            let old = self.note.fields().value(key)?;
            let new = old.as_array().map_or_else(|| swap(old), |tags| tags.iter().map(swap).collect());
            (new != *old).then(|| (key.as_str().to_owned(), new))
        });
        changed.collect()
    }

    fn tag_with_status(&self, tag: &str, status: Status) -> Option<String> {
        self.settings.status_of_tag(tag, self.kind).filter(|old| *old != status)?;
        let (parents, old) = tag.rsplit_once('/')?;
        let replaced = Replaced { key: last_part(parents), word: old };
        let word = self.settings.their_word(Property::Status, status.word(), self.subject(), replaced);
        let word = if word == Status::Active.word() && self.kind.is_person() { ALIVE } else { &word };
        Some(format!("{parents}/{}", cased_like(&word.to_lowercase().replace(' ', "-"), old)))
    }
}
