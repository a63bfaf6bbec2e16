//! The path to a value inside a note's properties, such as `relationships.jake.tier`.
//!
//! A list entry is picked by what it holds, never by its position, so a path still leads to the same
//! entry after someone sorts the list.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Code, Error, Result};
use crate::markdown::fields::{self, Key, Lookup, equivalent};
use crate::markdown::{Fields, link};
use crate::model::Property;
use crate::model::reference::SUBJECT_KEYS;

const MAX_STEPS: usize = 32;
const MAX_KEY_BYTES: usize = 200;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FieldPath(Vec<Step>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Step {
    Key(String),
    /// The list entry that equals this value.
    Is {
        is: Value,
    },
    /// The list entry that has these keys and values.
    Has {
        has: Fields,
    },
}

impl Step {
    /// The step that picks `item` out of a list: `{toward: Jake, tier: 2}` is picked by `toward`
    /// alone, so that it is still found once its tier has changed.
    fn identity(item: &Value) -> Self {
        let Some(subject) = SUBJECT_KEYS.iter().map(Key::key).find(|key| item.value(*key).is_some()) else {
            return Self::Is { is: item.clone() };
        };
        let keys = [subject, Property::Kind.key(), Property::Condition.key()];
        let key_and_value = |key: &str| Some((key.to_owned(), item.value(key)?.clone()));
        Self::Has { has: keys.into_iter().filter_map(key_and_value).collect() }
    }

    fn matches(&self, item: &Value) -> bool {
        match (self, Self::identity(item)) {
            (Self::Is { is }, _) => equivalent(is, item),
            (Self::Has { has }, Self::Has { has: item_has }) => {
                equivalent(&has.clone().into(), &item_has.into())
            }
            _ => false,
        }
    }
}

impl FieldPath {
    /// The path to a top-level property.
    pub fn of(key: impl Key) -> Self {
        Self(vec![Step::Key(key.key().to_owned())])
    }

    /// The path through nested maps with these keys.
    pub fn of_keys(keys: &[impl AsRef<str>]) -> Self {
        Self(keys.iter().map(|key| Step::Key(key.as_ref().to_owned())).collect())
    }

    /// Reads `spell_slots.1st.current`. If `fields` has a key with exactly that name, dots included, the
    /// path leads to that key.
    pub fn parse(dotted: &str, fields: &Fields) -> Result<Self> {
        let keys: Vec<&str> = dotted.split('.').map(str::trim).collect();
        if fields.raw(dotted).is_some() {
            Ok(Self::of(dotted))
        } else if keys.len() > MAX_STEPS
            || keys
                .iter()
                .any(|key| key.is_empty() || key.len() > MAX_KEY_BYTES || key.contains(char::is_control))
        {
            Err(Error::new(Code::InvalidValue, format!("`{dotted}` is not a property's path"))
                .with_hint("write it like `role` or `spell_slots.1st.current`"))
        } else {
            Ok(Self::of_keys(&keys))
        }
    }

    /// Extends the path into a map.
    pub fn then(mut self, key: impl Key) -> Self {
        self.0.push(Step::Key(key.key().to_owned()));
        self
    }

    /// Extends the path to this entry of a list.
    pub fn item(mut self, item: &Value) -> Self {
        self.0.push(Step::identity(item));
        self
    }

    /// The same path in the top-level property `key`.
    pub fn with_key(&self, key: &str) -> Self {
        Self([Step::Key(key.to_owned())].into_iter().chain(self.0.iter().skip(1).cloned()).collect())
    }

    /// The path without its last step.
    pub fn parent(&self) -> Self {
        Self(self.0[..self.0.len().saturating_sub(1)].to_vec())
    }

    /// The top-level property.
    pub fn key(&self) -> &str {
        self.keys().next().unwrap_or_default()
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|step| if let Step::Key(key) = step { Some(key.as_str()) } else { None })
    }

    pub fn last_key(&self) -> &str {
        self.keys().last().unwrap_or_default()
    }

    pub fn is_top_level(&self) -> bool {
        self.0.len() == 1
    }

    /// True if the path leads to an entry of a list.
    pub fn ends_at_item(&self) -> bool {
        !matches!(self.0.last(), Some(Step::Key(_)))
    }

    /// For each list that the path goes through, the value by which it picks the entry.
    pub fn identities(&self) -> impl Iterator<Item = Value> {
        self.0.iter().filter_map(|step| match step {
            Step::Key(_) => None,
            Step::Is { is } => Some(is.clone()),
            Step::Has { has } => Some(has.clone().into()),
        })
    }

    /// The path that leads to `value` once it has been put at this path. The two differ when `value`
    /// replaces a list entry and is identified by different values than that entry was.
    pub fn leading_to(&self, value: Option<&Value>) -> Self {
        let mut path = self.clone();
        if self.ends_at_item()
            && let Some(value) = value
            && let Some(last) = path.0.last_mut()
        {
            *last = Step::identity(value);
        }
        path
    }

    /// True if the paths are equal, or one is the start of the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|steps| match steps {
            (Step::Key(a), Step::Key(b)) => fields::same_key(a, b),
            (a, b) => a == b,
        })
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.overlaps(other)
    }

    pub fn get<'a>(&self, fields: &'a Fields) -> Option<&'a Value> {
        self.0.iter().skip(1).try_fold(fields.raw(self.key())?, |value, step| match step {
            Step::Key(key) => value.raw(key),
            _ => fields::list(value).iter().find(|item| step.matches(item)),
        })
    }

    /// Sets or removes the value, creating any maps and lists that the path goes through.
    pub fn put(&self, fields: &mut Fields, value: Option<Value>) -> Result<()> {
        let mut root = Value::Object(std::mem::take(fields));
        let outcome = put(&mut root, &self.0, value);
        if let Value::Object(edited) = root {
            *fields = edited;
        }
        outcome.ok_or_else(|| {
            Error::new(Code::InvalidValue, format!("`{self}` leads through something that is not a map"))
                .with_hint("set the whole property, or use `add` and `remove` for a list")
        })
    }
}

/// Returns `None` if the steps lead through something that is not there or is not a map.
fn put(container: &mut Value, steps: &[Step], value: Option<Value>) -> Option<()> {
    let (step, rest) = steps.split_first()?;
    if let Step::Key(key) = step {
        if fields::list(container).is_empty() {
            *container = Value::Object(Fields::new());
        }
        let map = container.as_object_mut()?;
        let key = fields::stored_key(map, key).unwrap_or(key).clone();
        match (rest, value) {
            ([], Some(value)) => map.insert(key, value),
            ([], None) => map.shift_remove(&key),
            (_, value) => return put(map.entry(key).or_insert(Value::Null), rest, value),
        };
        return Some(());
    }
    if !container.is_array() {
        *container = fields::list(container).into();
    }
    let items = container.as_array_mut()?;
    match (items.iter().position(|item| step.matches(item)), rest, value) {
        (Some(index), [], Some(value)) => items[index] = value,
        (Some(index), [], None) => drop(items.remove(index)),
        (Some(index), _, value) => return put(&mut items[index], rest, value),
        (None, [], value) => items.extend(value),
        (None, ..) => return None,
    }
    Some(())
}

/// Prints as `relationships.jake.tier`. A path that ends at a list entry prints as the list's path.
impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps = &self.0[..self.0.len().saturating_sub(usize::from(self.ends_at_item()))];
        let parts = steps.iter().map(|step| match step {
            Step::Key(key) => key.clone(),
            Step::Is { is } => link::strip_links(&fields::display(is)),
            Step::Has { has } => {
                link::strip_links(&has.values().next().map(fields::display).unwrap_or_default())
            }
        });
        f.write_str(&parts.collect::<Vec<_>>().join("."))
    }
}
