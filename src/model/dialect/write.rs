//! Works out what to write, and where, to give one of our properties a new value.

use std::ops::Range;

use serde_json::Value;

use super::Translator;
use super::amounts::is_amount;
use super::flags::{Flag, yes_or_no};
use super::languages::{self, ALIVE, FLAG};
use super::own_fields::{OwnField, split_at_commas};
use super::read::{is_understood, with_secrets_of};
use super::struck::{self, STRIKE};
use super::words::{Replaced, cased_like, split_remark, word_property};
use crate::error::{Code, Error, Result};
use crate::markdown::amount::Amount;
use crate::markdown::fields::{self, Key, Lookup, same_key};
use crate::markdown::link;
use crate::markdown::text_fields::Form;
use crate::markdown::words::same_name;
use crate::model::identity::strip_comments;
use crate::model::{Kind, Property, Status, Vocabulary, iron_vault};

/// The note is read again after each copy of a field is written.
const MAX_COPIES: usize = 100;

/// One change to a note as it is written.
#[derive(Debug, Clone, PartialEq)]
pub enum Write {
    /// Sets or removes a key of the frontmatter.
    Property { key: String, value: Option<Value> },
    /// Replaces the value of a field in the body.
    Text { span: Range<usize>, text: String },
    /// Replaces, adds or removes whole lines of the body.
    Lines { span: Range<usize>, text: String },
}

impl Translator<'_> {
    /// Our name for a key that a caller gave, which may be the vault's own.
    pub fn our_key<'k>(&'k self, key: &'k str) -> &'k str {
        let ours = self.settings.our_key(key, self.subject());
        // With both `role` and `occupation`, a note has two properties.
        let is_second =
            |ours: &&str| self.frontmatter_keys(ours).iter().skip(1).any(|other| same_key(other, key));
        let is_other_amount =
            |ours: &&str| is_amount(ours) && self.own_fields().iter().any(|field| same_key(&field.key, key));
        ours.filter(|ours| !is_second(ours) && !is_other_amount(ours)).unwrap_or(key)
    }

    /// True if the property is read and written in the frontmatter alone, just as commands name it.
    pub fn is_plain(&self, key: &str) -> bool {
        let keys = self.frontmatter_keys(key);
        let has_unclear_point = |written_key: &&str| {
            self.amount_in_our_digits(key, written_key, &self.typed_amount(key, written_key)).is_some()
        };
        word_property(key).is_none()
            && !(is_amount(key) && (self.groups_with_points(key) || keys.iter().any(has_unclear_point)))
            && keys.iter().all(|written_key| same_key(written_key, key))
            && (!keys.is_empty() || self.settings.their_key(key, self.subject()) == key)
            && !self.is_in_body(key)
    }

    /// The line of the note on which a property is written, under whichever name.
    pub fn line_of(&self, key: &str) -> usize {
        let in_frontmatter = self.frontmatter_keys(key).first().copied().unwrap_or(key);
        let in_body = self.own_fields().into_iter().find(|field| same_key(&field.key, key));
        match in_body.filter(|_| self.note.fields().list(in_frontmatter).is_empty()) {
            Some(field) => self.note.line_at(self.note.body_start() + field.span().start),
            None => self.note.line_of(in_frontmatter),
        }
    }

    /// True if the body has a field for this key, or one that may stand for it.
    pub fn is_in_body(&self, key: &str) -> bool {
        let is_flag = |field: &OwnField<'_>| {
            same_key(key, Property::Status) && field.value().as_ref().and_then(yes_or_no).is_some()
        };
        self.own_fields().iter().any(|field| same_key(&field.key, key) || is_flag(field))
            || !self.sections_for(key).is_empty()
    }

    /// The writes that give a top-level property this value, in each place where the note has it. A value
    /// that the note lacks goes in the frontmatter. A status is written as a word; see [`Self::status_writes`].
    pub fn writes(&self, key: &str, value: Option<&Value>) -> Result<Vec<Write>> {
        let sections = self.sections_for(key);
        if !sections.is_empty() {
            return self.bullet_writes(&sections, value);
        }
        let frontmatter = self.note.fields();
        let (keys, own_fields) = (self.frontmatter_keys(key), self.own_fields());
        let in_body: Vec<&OwnField<'_>> =
            own_fields.iter().filter(|field| same_key(&field.key, key)).collect();
        if in_body.len() > MAX_COPIES {
            let message = format!("`{key}` is in the text more often than the limit of {MAX_COPIES} times");
            return Err(Error::new(Code::TooLarge, message).with_hint("keep one, and delete the others"));
        }
        if keys.is_empty() && in_body.is_empty() {
            let key_to_add = if frontmatter.raw(key).is_some() {
                key
            } else {
                self.settings.their_key(key, self.subject())
            };
            let value = value.map(|value| self.in_their_word(key, key_to_add, value, &Value::Null, false));
            let value = value.map(|value| self.amount_in_their_digits(key, key_to_add, "", value));
            return Ok(vec![Write::Property { key: key_to_add.to_owned(), value }]);
        }
        let filled = keys
            .iter()
            .filter_map(|key| frontmatter.get(*key).filter(|value| !fields::list(value).is_empty()).cloned());
        let current = filled.chain(in_body.iter().filter_map(|field| field.value())).next();
        // `role: ally` beside `Role: Runs the ferry` says something else, and is not a copy of it.
        let is_copy = |old: Option<&Value>| match (old.filter(|old| !fields::list(old).is_empty()), &current)
        {
            (Some(old), Some(current)) => {
                word_property(key).is_some()
                    || say_the_same(old, current)
                    || (old.is_number() && current.is_number())
            }
            (old, current) => old.is_none() && current.is_none(),
        };
        let mut writes = Vec::new();
        // `coins: 3` beside `gold: 40` is another amount.
        let is_other_amount =
            |other: &str| is_amount(key) && frontmatter.get(other) != frontmatter.get(keys[0]);
        for &written_key in keys.iter().filter(|key| is_copy(frontmatter.get(**key)) && !is_other_amount(key))
        {
            let value = value
                .map(|value| self.in_their_word(key, written_key, value, &frontmatter[written_key], false));
            let typed = self.typed_amount(key, written_key);
            let value = value.map(|value| self.amount_in_their_digits(key, written_key, &typed, value));
            writes.push(Write::Property { key: written_key.to_owned(), value });
        }
        for field in in_body.into_iter().rev() {
            let old = field.value();
            let is_filled_inline = old.is_some() && field.written.form == Form::Inline;
            if !is_filled_inline && !is_copy(old.as_ref()) {
                continue;
            }
            let value = value.map(|value| {
                self.in_their_word(key, field.written.key, value, &old.unwrap_or_default(), true)
            });
            let value =
                value.map(|value| self.amount_in_their_digits(key, field.written.key, field.text, value));
            let text = as_line(value.as_ref().unwrap_or(&Value::Null))
                .ok_or_else(|| self.does_not_fit(field.span().start, key))?;
            self.ensure_entries_stay_whole(field, value.as_ref())?;
            writes.push(Write::Text { span: field.span(), text });
        }
        Ok(writes)
    }

    /// Refuses a list with an entry that has a comma, since it would be read back from the line as two
    /// entries.
    fn ensure_entries_stay_whole(&self, field: &OwnField<'_>, value: Option<&Value>) -> Result<()> {
        let mut entries = value.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
        let is_split = |entry: &str| field.is_list() && split_at_commas(&strip_comments(entry)).len() > 1;
        if !entries.any(is_split) {
            return Ok(());
        }
        let message =
            format!("`{}` is kept in a line, where a comma would split this entry in two", field.key);
        Err(Error::new(Code::InvalidValue, message)
            .at_line(self.note.line_at(self.note.body_start() + field.span().start))
            .with_hint("leave the comma out, or use brackets: `Salt (fine)`"))
    }

    /// The error for a value that the field at this offset of the body cannot hold.
    pub fn does_not_fit(&self, offset: usize, key: &str) -> Error {
        Error::new(
            Code::InvalidValue,
            format!("`{key}` is kept in a line of the text, which cannot hold this value"),
        )
        .at_line(self.note.line_at(self.note.body_start() + offset))
        .with_hint("give one line of plain text, or move the field into the note's properties")
    }

    /// The keys to set for a note to have this status, each with its value: its flags, its status word if it
    /// has one, and its status tags. A note with only `complete: false` is resolved by `complete: true`, and
    /// gains no status word.
    pub fn status_writes(&self, status: Status) -> Vec<(String, Value)> {
        let (values, own_fields) =
            (self.read().fields.unwrap_or_else(|| self.note.fields().clone()), self.own_fields());
        let mut flags: Vec<(&str, Flag)> =
            self.flags(&values, &own_fields).map(|(key, flag, _)| (key, flag)).collect();
        let key = Property::Status.key();
        let has_word =
            !self.frontmatter_keys(key).is_empty() || own_fields.iter().any(|field| field.key == key);
        if let Some(tags) = iron_vault::tags_for(self.note.fields(), status) {
            let needs_word = has_word || !matches!(status, Status::Active | Status::Resolved);
            let flags = flags.iter().map(|(key, flag)| ((*key).to_owned(), flag.value_for(status).into()));
            let word = needs_word.then(|| (key.to_owned(), status.into()));
            return flags.chain([(Property::Tags.key().to_owned(), tags)]).chain(word).collect();
        }
        let gives_status =
            |(_, flag): &(&str, Flag)| flag.status(flag.value_for(status), self.kind) == Some(status);
        if !has_word && !flags.iter().any(gives_status) {
            // A template's `complete:` may still be blank.
            let blank = values.iter().filter(|(_, value)| value.is_null());
            let blank = blank
                .filter_map(|(key, _)| Some((key.as_str(), self.settings.flag_named(key, self.subject())?)));
            let is_first = flags.is_empty() && status == Status::Active;
            flags.extend(
                blank
                    .chain(self.settings.listed_flags(self.subject()))
                    .find(|flag| is_first || gives_status(flag)),
            );
        }
        let is_stated_by_flag_or_tag = self.tagged_status().is_some()
            || (!flags.is_empty() && (status == Status::Active || flags.iter().any(gives_status)));
        let needs_word = has_word || !is_stated_by_flag_or_tag;
        let flags = flags.iter().map(|(key, flag)| ((*key).to_owned(), flag.value_for(status).into()));
        flags
            .chain(self.tag_writes(status))
            .chain(needs_word.then(|| (key.to_owned(), status.into())))
            .collect()
    }

    /// `value` in the vault's own wording, to replace `old` under `written_key`.
    fn in_their_word(
        &self,
        key: &str,
        written_key: &str,
        value: &Value,
        old: &Value,
        is_in_body: bool,
    ) -> Value {
        let old_text = strip_comments(&fields::text(old).unwrap_or_default()).into_owned();
        if let Some(flag) = value.as_bool().filter(|_| !old.is_boolean() && yes_or_no(old).is_some()) {
            return self.yes_or_no_like(flag, old, written_key);
        }
        let property = word_property(key).filter(|_| self.kind != Kind::Session);
        let Some((property, text)) = property.zip(value.as_str()) else { return value.clone() };
        if let Some(span) = struck::standing_span(&old_text).filter(|_| !text.contains(STRIKE)) {
            let word =
                self.in_their_word(key, written_key, value, &old_text[span.clone()].into(), is_in_body);
            let text = struck::with_word(&old_text, span, &fields::display(&word));
            return if old.is_array() { vec![text].into() } else { text.into() };
        }
        let ours = strip_comments(text);
        // A caller who gave the vault's own word gets that word.
        if self.settings.our_word(property, &ours) != Some(&ours) {
            return value.clone();
        }
        let is_plain = !is_in_body && same_key(written_key, key) && is_understood(key, old);
        if self.settings.our_word(property, &old_text) == Some(&ours)
            && with_secrets_of("", text) == with_secrets_of("", &fields::display(old))
        {
            return old.clone();
        }
        let mut word = self.settings.their_word(
            property,
            &ours,
            self.subject(),
            Replaced { key: written_key, word: &old_text },
        );
        if is_in_body && word == Status::Active.word() && self.kind.is_person() {
            word = ALIVE.to_owned();
        }
        let (old_word, remark) = split_remark(&old_text);
        let is_remark = !is_plain && self.settings.our_word(property, old_word).is_some();
        let word = cased_like(&word, if old_word.is_empty() && is_in_body { written_key } else { old_word });
        let text = with_secrets_of(&(word + if is_remark { remark } else { "" }), text);
        if old.as_array().is_some_and(|items| items.len() == 1) { vec![text].into() } else { text.into() }
    }

    /// `Yes` for `true` in place of `No`, and `ja` in place of `nein`.
    fn yes_or_no_like(&self, flag: bool, old: &Value, key: &str) -> Value {
        if yes_or_no(old) == Some(flag) {
            return old.clone();
        }
        let text = fields::display(old);
        if old.is_number() {
            return u8::from(flag).into();
        }
        let language = self.settings.likeliest(languages::find(FLAG, &text), key).map(|word| word.language);
        let word = language.and_then(|language| languages::usual_word(language, FLAG, &flag.to_string()));
        match (word, text.as_str()) {
            (_, "[x]" | "[ ]") => if flag { "[x]" } else { "[ ]" }.into(),
            (Some(word), _) if text.to_lowercase().parse::<bool>().is_err() => {
                cased_like(word.text, &text).into()
            }
            (None, _) if !text.is_ascii() => if flag { "✅" } else { "❌" }.into(),
            _ => cased_like(&flag.to_string(), &text).into(),
        }
    }
}

/// True if two values differ at most in links, letter case, a unit, and being a list or a line.
fn say_the_same(a: &Value, b: &Value) -> bool {
    let words = |value: &Value| link::strip_links(&fields::display(value));
    let amounts = Amount::read(a).ok().zip(Amount::read(b).ok());
    same_name(&words(a), &words(b))
        || amounts.is_some_and(|(a, b)| a.value == b.value)
        || yes_or_no(a).is_some() && yes_or_no(b).is_some()
}

/// A value as a field in the body holds it, unless it has several lines or keys of its own.
fn as_line(value: &Value) -> Option<String> {
    let items = fields::list(value);
    let is_flat = items.iter().all(|item| !item.is_object() && !item.is_array());
    let line = items.iter().map(fields::display).collect::<Vec<_>>().join(", ");
    (is_flat && !line.contains(['\n', '\r'])).then(|| line.trim().to_owned())
}
