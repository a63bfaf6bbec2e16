//! Reads a note's properties under our names and in our words, wherever they are written.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::Translator;
use super::flags::{Flag, yes_or_no};
use super::languages::{self, ENGLISH};
use super::own_fields::OwnField;
use super::words::{split_remark, word_property};
use crate::markdown::fields::{self, Key, Lookup, normalised_key, same_key};
use crate::markdown::text_fields::Form;
use crate::markdown::{Fields, secret};
use crate::model::identity::strip_comments;
use crate::model::thread::Priority;
use crate::model::tier::Disposition;
use crate::model::{Kind, Property, Status, Vocabulary, iron_vault};

/// A note's properties as commands see them.
#[derive(Debug, Default)]
pub struct Translation {
    /// The translated properties, or `None` if they are the same as the frontmatter.
    pub fields: Option<Fields>,
    /// The status that flags such as `complete: true` give.
    pub flagged_status: Option<Status>,
}

impl Translator<'_> {
    pub fn read(&self) -> Translation {
        let own_fields = self.own_fields();
        let mut fields = self.frontmatter_in_our_words();
        self.add_own_fields(&mut fields, own_fields.iter().filter(|field| field.is_property));
        let bullets = self.entries_of(&self.inventory_sections(&own_fields));
        if !bullets.is_empty() {
            insert(fields.to_mut(), Property::Inventory.key(), bullets.into());
        }
        let flagged_status = self.flagged_status(&fields, &own_fields);
        if let Some(status) = flagged_status
            && self.status_in_words(&fields) != Some(status)
            && fields.text(Property::Status).is_none_or(|text| strip_comments(&text) == text)
        {
            insert(fields.to_mut(), Property::Status.key(), status.into());
        }
        let fields = if let Cow::Owned(fields) = fields { Some(fields) } else { None };
        Translation { fields, flagged_status }
    }

    /// Every value that an edit can name: those of [`Self::read`], labels such as `Age: 40`, and the
    /// frontmatter under its own keys too, as earlier edits may have recorded it.
    pub fn all_values(&self) -> Fields {
        let own_fields = self.own_fields();
        let mut fields = self.read().fields.map_or(Cow::Borrowed(self.note.fields()), Cow::Owned);
        self.add_own_fields(&mut fields, own_fields.iter());
        let has_flag = self.flags(&fields, &own_fields).next().is_some();
        let mut fields = fields.into_owned();
        if fields.value(Property::Status).is_none()
            && let Some(status) = self.tagged_status().or(has_flag.then_some(Status::Active))
        {
            insert(&mut fields, Property::Status.key(), status.into());
        }
        for (key, value) in self.note.fields() {
            fields.entry(key).or_insert_with(|| value.clone());
        }
        fields
    }

    /// True if the property's value is read from a label, and not from the frontmatter or an inline field.
    pub fn is_only_a_label(&self, key: &str) -> bool {
        let own_fields = self.own_fields();
        let first = own_fields.iter().find(|field| same_key(&field.key, key) && field.value().is_some());
        first.is_some_and(|field| field.written.form != Form::Inline)
            && self.frontmatter_keys(key).iter().all(|key| self.note.fields().list(key).is_empty())
    }

    /// The frontmatter's keys that stand for one of ours. The one that is read comes first.
    pub(super) fn frontmatter_keys(&self, ours: &str) -> Vec<&str> {
        let stands_for_ours =
            |key: &&String| same_key(self.settings.our_key(key, self.subject()).unwrap_or(key), ours);
        let mut keys: Vec<&str> =
            self.note.fields().keys().filter(stands_for_ours).map(String::as_str).collect();
        keys.sort_by_key(|key| (self.note.fields().list(key).is_empty(), languages::rank(key, ours)));
        keys
    }

    fn frontmatter_in_our_words(&self) -> Cow<'_, Fields> {
        let written = self.note.fields();
        let mut translated: Option<Fields> = None;
        for (index, (key, value)) in written.iter().enumerate() {
            let ours = self.settings.our_key(key, self.subject());
            let ours = ours.filter(|ours| self.frontmatter_keys(ours).first() == Some(&key.as_str()));
            let our_value = if ours.is_none() && is_understood(key, value) {
                None
            } else {
                self.in_our_word(ours.unwrap_or(key), value)
            };
            let our_key = ours.unwrap_or(key);
            let our_value = our_value
                .or_else(|| self.amount_in_our_digits(our_key, key, &self.typed_amount(our_key, key)));
            if translated.is_none() && (ours.is_some() || our_value.is_some()) {
                translated = Some(
                    written.iter().take(index).map(|(key, value)| (key.clone(), value.clone())).collect(),
                );
            }
            let Some(translated) = &mut translated else { continue };
            // A blank `role:` gives way to an `occupation:` that is filled in, whichever comes first.
            if ours.is_some() {
                insert(translated, ours.unwrap_or(key), our_value.unwrap_or_else(|| value.clone()));
            } else if translated.list(key).is_empty() {
                translated.insert(key.clone(), our_value.unwrap_or_else(|| value.clone()));
            }
        }
        translated.map_or(Cow::Borrowed(written), Cow::Owned)
    }

    /// Adds the body's fields. A value in the frontmatter wins, and otherwise the first field that is not
    /// blank.
    fn add_own_fields<'f>(
        &self,
        fields: &mut Cow<'_, Fields>,
        own_fields: impl Iterator<Item = &'f OwnField<'f>>,
    ) {
        let mut own_fields = own_fields.peekable();
        if own_fields.peek().is_none() {
            return;
        }
        // Looking each key up in `fields` would take minutes for a note with very many.
        let (blank, filled): (Vec<_>, Vec<_>) =
            fields.iter().partition(|(_, value)| fields::list(value).is_empty());
        let blank: FxHashMap<_, _> =
            blank.into_iter().map(|(key, _)| (normalised_key(key), key.clone())).collect();
        let broken = self.note.parse_errors().iter().filter_map(|error| error.key.as_ref());
        let mut taken: FxHashSet<_> =
            filled.into_iter().map(|(key, _)| key).chain(broken).map(|key| normalised_key(key)).collect();
        for field in own_fields {
            if let Some(value) = field.value().filter(|_| !taken.contains(&field.key)) {
                if !fields::list(&value).is_empty() {
                    taken.insert(field.key.clone());
                }
                let value =
                    self.amount_in_our_digits(&field.key, field.written.key, field.text).unwrap_or(value);
                let key = blank.get(&field.key).unwrap_or(&field.key).clone();
                fields.to_mut().insert(key, self.in_our_word(&field.key, &value).unwrap_or(value));
            }
        }
    }

    /// A status, a priority or a disposition as our word, followed by any secret that its value holds.
    /// A session's `status` is left alone: it says whether the session was played.
    pub fn in_our_word(&self, key: &str, value: &Value) -> Option<Value> {
        let property = word_property(key).filter(|_| self.kind != Kind::Session)?;
        let text = fields::text(value)?;
        let word = self.settings.our_word(property, &strip_comments(&text))?;
        Some(with_secrets_of(word, &text).into())
    }

    fn status_in_words(&self, fields: &Fields) -> Option<Status> {
        let text = fields
            .text(Property::Status)
            .filter(|_| !self.settings.secrets.is_secret_property(Property::Status))?;
        self.settings.status_of_word(&strip_comments(&text))
    }

    /// The note's flags, each with its key and its value.
    pub(super) fn flags<'f>(
        &'f self,
        fields: &'f Fields,
        own_fields: &'f [OwnField<'_>],
    ) -> impl Iterator<Item = (&'f str, Flag, bool)> {
        let in_frontmatter = fields.iter().filter_map(|(key, value)| Some((key.as_str(), yes_or_no(value)?)));
        let is_flag = |field: &OwnField<'_>| self.settings.flag_named(&field.key, self.subject()).is_some();
        let labels = own_fields.iter().filter(move |field| {
            let says_yes_or_no = || field.value().as_ref().and_then(yes_or_no).is_some();
            !field.is_property && says_yes_or_no() && is_flag(field) && fields.value(&field.key).is_none()
        });
        let in_labels = labels.filter_map(|field| Some((field.key.as_str(), yes_or_no(&field.value()?)?)));
        in_frontmatter
            .chain(in_labels)
            .filter_map(|(key, value)| Some((key, self.settings.flag_named(key, self.subject())?, value)))
    }

    /// `complete: true` overrules the status word. `active: false` gives way to any status word other than
    /// active.
    fn flagged_status(&self, fields: &Fields, own_fields: &[OwnField<'_>]) -> Option<Status> {
        if let Some(status) = iron_vault::status(fields, self.status_in_words(fields)) {
            return Some(status);
        }
        let statuses = self
            .flags(fields, own_fields)
            .filter_map(|(_, flag, value)| Some((flag, flag.status(value, self.kind)?)));
        let rank = |&(flag, status): &(Flag, Status)| {
            (!status.is_gone(), flag == Flag::Active, status != Status::Failed)
        };
        let (flag, status) = statuses.min_by_key(rank)?;
        let says_more = self.status_in_words(fields).is_some_and(|status| status != Status::Active);
        (matches!(flag, Flag::Is(_)) || !says_more).then_some(status)
    }
}

/// True for a property in our key whose value needs no translating, such as `status: Dead (session 3)`.
pub(super) fn is_understood(key: &str, value: &Value) -> bool {
    let Some((property, text)) =
        word_property(key).and_then(|property| Some((property, fields::text(value)?)))
    else {
        return true;
    };
    let text = strip_comments(&text);
    match property {
        Property::Priority => Priority::parse(&text).is_some(),
        Property::Disposition => Disposition::parse(&text).is_some(),
        _ => {
            Status::from_word(&text).is_some()
                || languages::find(property.key(), split_remark(&text).0).any(|word| word.language == ENGLISH)
        }
    }
}

/// `word`, and then the secret parts of `text`.
pub(super) fn with_secrets_of(word: &str, text: &str) -> String {
    let secrets = if strip_comments(text) == text { Vec::new() } else { secret::spans_in_value(text) };
    [word].into_iter().chain(secrets.into_iter().map(|span| &text[span])).collect::<Vec<_>>().join(" ")
}

/// Sets a key, and keeps its spelling if `fields` has it already.
fn insert(fields: &mut Fields, key: &str, value: Value) {
    let key = fields::stored_key(fields, key).map_or(key, String::as_str).to_owned();
    fields.insert(key, value);
}
