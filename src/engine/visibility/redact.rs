//! Takes out of a public note whatever would tell of a secret one, or is secret itself.

use serde_json::Value;

use super::View;
use crate::engine::campaign::Campaign;
use crate::markdown::fields::{plain_key, same_key};
use crate::markdown::link::{self, Link};
use crate::markdown::outline::covers;
use crate::markdown::{Fields, yaml_writer};
use crate::model::Kind;
use crate::model::identity::uncommented;
use crate::model::reference::{self, Reference};
use crate::search::row::RowFlag;
use crate::storage::change::{FieldPath, is_json};

/// What becomes of a value for the narrator.
enum Screened {
    Shown(Value),
    /// Nothing is left of it.
    Hidden,
    /// It names a secret note, so the list entry that holds it goes too.
    Telling,
}

impl Campaign {
    pub fn redact_fields(&self, from: &str, fields: &Fields) -> Fields {
        let shown =
            |(key, value): (&String, &Value)| Some((key.clone(), self.redact_property(from, key, value)?));
        fields.iter().filter_map(shown).collect()
    }

    pub fn redact_property(&self, from: &str, key: &str, value: &Value) -> Option<Value> {
        // A note's own name is no reference, whatever other note shares it.
        let judged_as = if same_key(key, "name") { "title" } else { key };
        match self.screen(from, judged_as, value, false) {
            Screened::Shown(value) if !self.settings().secrets.is_secret_property(key) => Some(value),
            _ => None,
        }
    }

    fn screen(&self, from: &str, key: &str, value: &Value, in_entry: bool) -> Screened {
        let shown =
            |screened: Screened| if let Screened::Shown(value) = screened { Some(value) } else { None };
        let kept = |value: Value, is_empty: bool, was_empty: bool| {
            if is_empty && !was_empty { Screened::Hidden } else { Screened::Shown(value) }
        };
        match value {
            Value::String(text) => {
                let public = uncommented(text);
                match self.tells(from, key, &public) {
                    true => Screened::Telling,
                    false => kept(public.as_ref().into(), public.is_empty(), text.is_empty()),
                }
            }
            Value::Array(items) => {
                let left: Vec<Value> =
                    items.iter().filter_map(|item| shown(self.screen(from, key, item, true))).collect();
                let is_empty = left.is_empty();
                kept(left.into(), is_empty, items.is_empty())
            }
            Value::Object(map) => {
                let is_entry = in_entry || !reference::all(value).is_empty();
                let keys_name = !is_entry
                    && !["inventory", "resources", "spell_slots"].contains(&plain_key(key).as_str());
                let mut left = Fields::new();
                for (key, value) in map {
                    if is_entry
                        && same_key(key, "secret")
                        && crate::markdown::fields::flag(value) == Some(true)
                    {
                        return Screened::Hidden;
                    }
                    let secret_key = self.settings().secrets.is_secret_property(key)
                        || (keys_name && self.tells(from, "", key));
                    match self.screen(from, key, value, false) {
                        _ if secret_key => {}
                        Screened::Telling if is_entry => return Screened::Telling,
                        screened => left.extend(shown(screened).map(|value| (key.clone(), value))),
                    }
                }
                let is_empty = left.is_empty();
                kept(left.into(), is_empty, map.is_empty())
            }
            _ => Screened::Shown(value.clone()),
        }
    }

    fn tells(&self, from: &str, key: &str, text: &str) -> bool {
        let kinds = reference::accepted_kinds(key).unwrap_or(Kind::ANY);
        let refers = |reference: &Reference| reference.linked || !reference::holds_words(key);
        reference::in_text(text)
            .iter()
            .filter(|reference| refers(reference))
            .any(|reference| self.is_secret_target(from, reference, kinds))
    }

    /// A link into a secret folder counts even if its note is not written yet.
    fn is_secret_target(&self, from: &str, reference: &Reference, kinds: &[Kind]) -> bool {
        match self.target(from, reference, kinds) {
            Some(row) => row.is(RowFlag::Secret),
            None => reference.linked && self.settings().in_secret_folder(&reference.target),
        }
    }

    /// Links to secret notes become their words, and embeds of anything secret go.
    pub fn redact_prose(&self, from: &str, text: &str) -> String {
        link::rewritten(text, |link| {
            let reference = Reference { target: link.target.clone(), words: String::new(), linked: true };
            match (self.is_secret_target(from, &reference, Kind::ANY), link.embed) {
                (true, false) => Some(link.words().to_owned()),
                (true, true) => Some(String::new()),
                (false, embed) => (embed && self.embeds_secret_part(from, link)).then(String::new),
            }
        })
    }

    fn embeds_secret_part(&self, from: &str, link: &Link) -> bool {
        let Some(anchor) = link.anchor.as_deref().and_then(|anchor| anchor.rsplit('#').next()) else {
            return false;
        };
        let hidden_there = || {
            let row = self.linked(from, &link.target, Kind::ANY)?;
            let file = self.source(row)?;
            let hidden: Vec<_> =
                self.identity(row, &file.note).secrets.into_iter().map(|secret| secret.span).collect();
            let heading = file.note.outline().section(anchor).map(|heading| heading.span.start);
            // An anchor that is nowhere is dropped too, or editing the secret would show.
            Some(heading.or_else(|| file.note.body().find(anchor)).is_none_or(|at| covers(&hidden, at)))
        };
        self.settings().secrets.is_secret_heading(anchor) || hidden_there().unwrap_or(false)
    }
}

impl View<'_> {
    /// A value at `path` in `note`, as far as this audience may see it.
    pub fn redact_value(&self, note: &str, path: &FieldPath, value: &Value) -> Option<Value> {
        if self.is_gm() || is_json(note) {
            return Some(value.clone());
        }
        let secret_key = path.keys().any(|key| self.settings().secrets.is_secret_property(key));
        let in_hidden_entry = path
            .identities()
            .any(|entry| self.campaign.redact_property(note, path.key(), &vec![entry].into()).is_none());
        let value = if path.ends_at_item() { vec![value.clone()].into() } else { value.clone() };
        let shown = self
            .campaign
            .redact_property(note, path.last_key(), &value)
            .filter(|_| !secret_key && !in_hidden_entry)?;
        if path.ends_at_item() { shown.get(0).cloned() } else { Some(shown) }
    }

    /// A file's text with this audience's blind spots taken out, for a diff.
    pub fn source_text(&self, path: &str) -> Option<String> {
        let file = self.campaign.file(path).ok()??;
        if self.is_gm() || is_json(path) {
            return Some(file.note.text().to_owned());
        }
        let record = self.record(path)?;
        let spelt = |(key, value): (&String, &Value)| {
            let entry = file.note.entries().iter().find(|entry| entry.key == *key);
            let source = entry.map(|entry| &file.note.text()[entry.span.clone()]);
            // Whatever follows a `#` may be a comment, which no view shows.
            let whole =
                source.filter(|source| file.note.fields().get(key) == Some(value) && !source.contains('#'));
            whole.map_or_else(
                || yaml_writer::entry(key, value, 0, "\n"),
                |source| source.replace("\r\n", "\n"),
            )
        };
        let properties: String = record.fields.iter().map(spelt).collect();
        let fenced = if properties.is_empty() { properties } else { format!("---\n{properties}---\n\n") };
        Some(format!("{fenced}{}\n", record.body))
    }
}
