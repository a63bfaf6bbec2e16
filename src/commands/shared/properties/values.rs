//! Turns the values that a caller typed into the values that a note stores.

use std::sync::Arc;

use serde_json::Value;

use crate::commands::shared::{ensure_living, newcomers};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::engine::visibility::View;
use crate::error::{Code, Error, Result};
use crate::markdown::Fields;
use crate::markdown::fields::{self, Lookup, normalised_key, same_key};
use crate::markdown::words::name_key;
use crate::model::belongings::{Slot, condition_key};
use crate::model::reference::Reference;
use crate::model::vocabulary::not_one_of;
use crate::model::{Kind, Property, Vocabulary, reference, rules};
use crate::storage::change::FieldPath;

/// Returns `value` ready to store at `path`: names become references, and `Wary` becomes `wary`.
pub fn normalize(
    transaction: &mut Transaction,
    note: &Record,
    path: &FieldPath,
    value: &Value,
) -> Result<Value> {
    let key = normalised_key(path.key());
    if let Some(allowed) = rules::allowed_words(note.kind, &key)
        && let Some(word) = fields::text(value)
    {
        let stored_word = allowed.iter().copied().find(|candidate| same_key(*candidate, &word));
        return stored_word.map(Value::from).ok_or_else(|| not_one_of(&key, &word, &allowed));
    }
    match ReferenceRule::find(note, &key, value) {
        Some(rule) => rule.resolve(transaction, value),
        None => Ok(value.clone()),
    }
}

/// How one property of a note refers to other notes.
struct ReferenceRule<'a> {
    note: &'a Record,
    key: &'a str,
    /// If entries may be maps, the key that holds the reference, as `toward` does in `relationships`.
    subject: Option<Property>,
    /// The types of note that it may refer to.
    kinds: &'static [Kind],
}

impl<'a> ReferenceRule<'a> {
    /// Returns `None` if `value` is not meant as a reference under this key.
    fn find(note: &'a Record, key: &'a str, value: &Value) -> Option<Self> {
        if note.kind == Kind::Note {
            return None;
        }
        let (subject, kinds) = match Property::parse(key) {
            Some(Property::Relationships | Property::GmRelationships) => {
                (Some(Property::Toward), Kind::ACTORS)
            }
            Some(Property::Links | Property::GmLinks) if fields::list(value).iter().all(Value::is_object) => {
                (Some(Property::To), Kind::ANY)
            }
            Some(Property::Holders) => (Some(Property::Who), Kind::ACTORS),
            Some(Property::Location)
                if note.kind == Kind::Item && Slot::parse(&fields::display(value)).is_some() =>
            {
                return None;
            }
            _ => (None, reference::accepted_kinds(key)?),
        };
        Some(Self { note, key, subject, kinds })
    }

    /// Returns `value` with each name in it replaced by a reference.
    fn resolve(&self, transaction: &mut Transaction, value: &Value) -> Result<Value> {
        match value {
            Value::Array(entries) => entries.iter().map(|entry| self.resolve(transaction, entry)).collect(),
            Value::Object(entry) => self.resolve_subject(transaction, entry),
            name => self.resolve_name(transaction, &fields::display(name)),
        }
    }

    fn resolve_subject(&self, transaction: &mut Transaction, entry: &Fields) -> Result<Value> {
        let subject_and_name = self.subject.and_then(|property| Some((property, entry.value(property)?)));
        let Some((subject, name)) = subject_and_name else {
            return Err(Error::new(Code::InvalidValue, format!("`{}` cannot hold that map", self.key))
                .with_hint("name a note, or give each entry its `toward`, `to` or `who`"));
        };
        let mut entry = entry.clone();
        FieldPath::of(subject).put(&mut entry, Some(self.resolve(transaction, name)?))?;
        Ok(entry.into())
    }

    fn resolve_name(&self, transaction: &mut Transaction, name: &str) -> Result<Value> {
        let target = newcomers::find_or_add(transaction, name, self.kinds)?;
        let view = transaction.view();
        match Property::parse(self.key) {
            Some(Property::Parent) => ensure_not_inside(&view, &target, self.note)?,
            Some(Property::Present | Property::Nearby) => ensure_living(&target, "be in a scene")?,
            _ => {}
        }
        // A reference that the note has already keeps its author's spelling.
        if let Some(entry) = view.entry_about(self.note, self.key, &target)
            && entry.is_string()
            && reference::in_value(entry).len() == 1
        {
            return Ok(entry.clone());
        }
        Ok(transaction.reference_like(self.note.value(self.key), &target))
    }
}

/// Refuses a `parent` that would make a place lie inside itself.
fn ensure_not_inside(view: &View<'_>, parent: &Arc<Record>, place: &Record) -> Result<()> {
    let outer_places = view.scenes().enclosing_locations(parent);
    if parent.path == place.path || outer_places.iter().any(|outer| outer.path == place.path) {
        return Err(Error::new(Code::RuledOut, format!("{} lies inside {}", parent.name, place.name))
            .with_hint("choose a parent from outside it"));
    }
    Ok(())
}

/// Returns the list with each condition once: `[exhaustion 1, exhaustion 2]` gives `[exhaustion 2]`.
pub fn last_of_each_condition(conditions: &Value) -> Value {
    let name_of = |condition: &Value| condition_key(&fields::display(condition));
    let mut distinct: Vec<Value> = Vec::new();
    for condition in fields::list(conditions) {
        distinct.retain(|earlier| name_of(earlier) != name_of(condition));
        distinct.push(condition.clone());
    }
    distinct.into()
}

/// Returns the entry of a list that equals `wanted`, or else one with the same subject and `kind`.
pub fn find_entry<'n>(
    view: &View<'_>,
    note: &'n Record,
    list: &FieldPath,
    wanted: &Value,
) -> Option<&'n Value> {
    let entries = fields::list(list.get(&note.fields)?);
    if let Some(equal) = entries.iter().find(|entry| fields::equivalent(entry, wanted)) {
        return Some(equal);
    }
    let wanted_subject = subject_of(view, note, list, wanted);
    let wanted_kind = wanted.value(Property::Kind);
    entries.iter().find(|entry| {
        subject_of(view, note, list, entry) == wanted_subject
            && (wanted_kind.is_none() || entry.value(Property::Kind) == wanted_kind)
    })
}

/// Returns text that is equal for two entries about the same condition, note or name.
fn subject_of(view: &View<'_>, note: &Record, list: &FieldPath, entry: &Value) -> String {
    let references = reference::in_value(entry);
    let [reference] = references.as_slice() else { return entry.to_string() };
    if same_key(list.key(), Property::Conditions) {
        return condition_key(&reference.target);
    }
    let needs_whole_name = !reference.linked && !reference::names_people(list.key());
    if !reference::is_descriptive_property(list.key())
        && let Some(row) = view.follow(note, &Reference { needs_whole_name, ..reference.clone() }, Kind::ANY)
    {
        return row.path.to_string();
    }
    name_key(&reference.target)
}
