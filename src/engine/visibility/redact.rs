//! Takes the secret properties out of a public note, and the references that would give a secret note away.

use serde_json::Value;

use super::View;
use crate::engine::campaign::Campaign;
use crate::markdown::fields::{Key, same_key};
use crate::markdown::link::{self, Link};
use crate::markdown::outline::any_span_contains;
use crate::markdown::words::name_key;
use crate::markdown::{Fields, yaml_writer};
use crate::model::identity::{self, strip_comments};
use crate::model::reference::{self, Reference};
use crate::model::{Kind, Property};
use crate::search::row::RowFlag;
use crate::storage::change::{FieldPath, is_json};

/// What becomes of a value for the narrator.
enum Redacted {
    Visible(Value),
    /// Nothing is left of it.
    Hidden,
    /// It refers to a secret note, so the whole list entry that holds it is hidden too.
    NamesASecret,
}

impl Redacted {
    /// A value that redaction has emptied is hidden, since an empty one would show that there was more.
    fn unless_emptied(value: impl Into<Value>, is_empty: bool, was_empty: bool) -> Self {
        if is_empty && !was_empty { Self::Hidden } else { Self::Visible(value.into()) }
    }

    fn visible(self) -> Option<Value> {
        if let Self::Visible(value) = self { Some(value) } else { None }
    }
}

impl Campaign {
    /// The properties of the note at `from`, as the narrator may see them.
    pub fn redact_fields(&self, from: &str, fields: &Fields) -> Fields {
        fields
            .iter()
            .filter_map(|(key, value)| Some((key.clone(), self.redact_property(from, key, value)?)))
            .collect()
    }

    pub fn redact_property(&self, from: &str, key: &str, value: &Value) -> Option<Value> {
        if self.settings().secrets.is_secret_property(key) {
            return None;
        }
        // A note's own name is not a reference, even if a secret note has the same name.
        let judged_as = if same_key(key, Property::Name) { Property::Title.key() } else { key };
        self.redact(from, judged_as, value, false).visible()
    }

    fn redact(&self, from: &str, key: &str, value: &Value, is_list_entry: bool) -> Redacted {
        match value {
            Value::String(text) => {
                let public = strip_comments(text);
                if self.names_a_secret(from, key, &public) {
                    return Redacted::NamesASecret;
                }
                Redacted::unless_emptied(public.as_ref(), public.is_empty(), text.is_empty())
            }
            Value::Array(items) => {
                let visible: Vec<Value> =
                    items.iter().filter_map(|item| self.redact(from, key, item, true).visible()).collect();
                let is_empty = visible.is_empty();
                Redacted::unless_emptied(visible, is_empty, items.is_empty())
            }
            Value::Object(map) => {
                self.redact_map(from, key, map, is_list_entry || !reference::in_value(value).is_empty())
            }
            _ => Redacted::Visible(value.clone()),
        }
    }

    /// An entry is a map about one subject, such as `{toward: "[[jake]]", tier: 2}`.
    fn redact_map(&self, from: &str, parent: &str, map: &Fields, is_entry: bool) -> Redacted {
        // Keys can be names, as in `opinions: {the-tidewife: afraid}`, but never in these three properties.
        let has_plain_keys = [Property::Inventory, Property::Resources, Property::SpellSlots];
        let keys_may_be_names = !is_entry && !has_plain_keys.iter().any(|plain| same_key(*plain, parent));
        let may_have_flag = is_entry || keys_may_be_names;
        let mut visible = Fields::new();
        let judged_keys_as = if reference::names_people(parent) { Property::Who.key() } else { "" };
        for (key, value) in map {
            if may_have_flag && identity::is_hiding_property(key, value) {
                return Redacted::Hidden;
            }
            if self.settings().secrets.is_secret_property(key)
                || (keys_may_be_names && self.names_a_secret(from, judged_keys_as, key))
            {
                continue;
            }
            match self.redact(from, reference::key_within(parent, key), value, false) {
                Redacted::NamesASecret if is_entry => return Redacted::NamesASecret,
                redacted => visible.extend(redacted.visible().map(|value| (key.clone(), value))),
            }
        }
        let is_empty = visible.is_empty();
        Redacted::unless_emptied(visible, is_empty, map.is_empty())
    }

    fn names_a_secret(&self, from: &str, key: &str, text: &str) -> bool {
        reference::in_property(key, text).iter().any(|reference| {
            let kinds = reference::accepted_kinds(key).unwrap_or(Kind::ANY);
            let is_judged = reference.linked || !reference::is_descriptive_property(key);
            (is_judged && self.is_secret_target(from, reference, kinds))
                || (reference.linked
                    && self.is_labelled_with_true_name(from, &reference.target, &reference.display_text))
        })
    }

    /// True for a link such as `[[anselm|Karthax]]`, which tells who Karthax is.
    fn is_labelled_with_true_name(&self, from: &str, target: &str, label: &str) -> bool {
        if label == target {
            return false;
        }
        let bearers = self.truly_named(label);
        !bearers.is_empty()
            && self
                .linked(from, target, Kind::ANY)
                .is_some_and(|row| bearers.iter().any(|bearer| bearer.path == row.path))
    }

    /// A link into a secret folder counts even if its note is not written yet, and so does a short name that
    /// only secret people share.
    fn is_secret_target(&self, from: &str, reference: &Reference, kinds: &[Kind]) -> bool {
        if !self.may_lead_to_a_secret(&reference.target) {
            return false;
        }
        match self.target(from, reference, kinds) {
            Some(row) => row.is(RowFlag::Secret),
            None => {
                (reference.linked && self.settings().links_into_secret_folder(&reference.target))
                    || self.short_name_candidates(reference, kinds).iter().any(|row| row.is(RowFlag::Secret))
            }
        }
    }

    /// A quick test that rules out most references: a plain name that no secret note has.
    pub(super) fn may_lead_to_a_secret(&self, target: &str) -> bool {
        let is_plain_name = !target.is_empty()
            && !target.contains(['/', '.'])
            && identity::id(&format!("folder/{target}.md")) == target
            && !self.settings().in_secret_folder(target);
        !is_plain_name || !self.secrets_called(&name_key(target)).is_empty()
    }

    /// Turns each link to a secret note into its words, and removes each embed of anything secret.
    pub fn redact_prose(&self, from: &str, text: &str) -> String {
        link::replace_links(text, |link| {
            let reference = Reference::link_to(&link.target);
            let leads_to_secret = self.is_secret_target(from, &reference, Kind::ANY);
            if link.embed {
                return (leads_to_secret || self.embeds_secret_part(from, link)).then(String::new);
            }
            let label = link.display_text();
            (leads_to_secret || self.is_labelled_with_true_name(from, &link.target, label))
                .then(|| label.to_owned())
        })
    }

    fn embeds_secret_part(&self, from: &str, link: &Link) -> bool {
        let Some(anchor) = link.anchor.as_deref().and_then(|anchor| anchor.rsplit('#').next()) else {
            return false;
        };
        if self.settings().secrets.is_secret_heading(anchor) {
            return true;
        }
        let Some(row) = self.linked(from, &link.target, Kind::ANY) else { return false };
        let Some(file) = self.file_of(row) else { return false };
        let heading = file.note.outline().section(anchor).map(|heading| heading.span.start);
        // An anchor that is not found counts as secret too. Otherwise deleting a secret would make its embed
        // appear.
        heading
            .or_else(|| file.note.body().find(anchor))
            .is_none_or(|at| any_span_contains(&self.secret_spans(row, &file), at))
    }
}

impl View<'_> {
    /// A value at `path` in `note`, as far as this audience may see it.
    pub fn redact_value(&self, note: &str, path: &FieldPath, value: &Value) -> Option<Value> {
        if self.is_gm() || is_json(note) {
            return Some(value.clone());
        }
        let redact = |key: &str, value: Value| self.campaign.redact_property(note, key, &value);
        let is_in_hidden_entry =
            path.identities().any(|entry| redact(path.key(), vec![entry].into()).is_none());
        if is_in_hidden_entry || path.keys().any(|key| self.settings().secrets.is_secret_property(key)) {
            return None;
        }
        if path.ends_at_item() {
            return redact(path.last_key(), vec![value.clone()].into())?.get(0).cloned();
        }
        redact(path.last_key(), value.clone())
    }

    /// A file's text without what this audience may not see, for a diff.
    pub fn source_text(&self, path: &str) -> Option<String> {
        let file = self.campaign.file(path).ok()??;
        if self.is_gm() || is_json(path) {
            return Some(file.note.text().to_owned());
        }
        let record = self.record(path)?;
        let mut properties = String::new();
        // The record has Palimpsest's keys for the properties, and a diff must show the note's own.
        let as_written =
            self.character().is_none().then(|| self.campaign.redact_fields(path, file.note.fields()));
        for (key, value) in as_written.as_ref().unwrap_or(&record.fields) {
            let entry = file.note.property_sources().iter().find(|entry| entry.key == *key);
            properties += &match entry.map(|entry| &file.note.text()[entry.span.clone()]) {
                // Whatever follows a `#` may be a YAML comment, which only the GM sees.
                Some(source) if file.note.fields().get(key) == Some(value) && !source.contains('#') => {
                    source.replace("\r\n", "\n")
                }
                _ => yaml_writer::entry(key, value, 0, "\n"),
            };
        }
        let frontmatter =
            if properties.is_empty() { properties } else { format!("---\n{properties}---\n\n") };
        Some(format!("{frontmatter}{}\n", record.body))
    }
}
