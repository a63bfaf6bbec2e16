//! The way to a value inside a note's properties. List steps go by identity, never by position,
//! so a path still leads to the same entry after someone sorts the list.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Code, Error, Result};
use crate::markdown::fields::Key;
use crate::markdown::fields::{self, Lookup, alike};
use crate::markdown::{Fields, link};
use crate::model::reference::SUBJECT_KEYS;

const MAX_STEPS: usize = 32;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FieldPath(Vec<Step>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Step {
    Key(String),
    /// The entry that equals this value.
    Is {
        is: Value,
    },
    /// The entry that has these keys and values.
    Has {
        has: Fields,
    },
}

impl Step {
    fn identity(item: &Value) -> Self {
        let subject = SUBJECT_KEYS.into_iter().find(|key| item.value(key).is_some());
        let part = |key: &str| Some((key.to_owned(), item.value(key)?.clone()));
        match subject {
            Some(subject) => {
                Self::Has { has: [subject, "kind", "condition"].into_iter().filter_map(part).collect() }
            }
            None => Self::Is { is: item.clone() },
        }
    }

    fn matches(&self, item: &Value) -> bool {
        match (self, Self::identity(item)) {
            (Self::Is { is }, _) => alike(is, item),
            (Self::Has { has }, Self::Has { has: own }) => alike(&has.clone().into(), &own.into()),
            _ => false,
        }
    }
}

impl FieldPath {
    pub fn of(key: impl Key) -> Self {
        let key = key.key();
        Self(vec![Step::Key(key.to_owned())])
    }

    pub fn of_keys(keys: &[impl AsRef<str>]) -> Self {
        Self(keys.iter().map(|key| Step::Key(key.as_ref().to_owned())).collect())
    }

    /// Reads `spell_slots.1st.current`. A key that has a dot of its own is found if `fields` has it.
    pub fn parse(dotted: &str, fields: &Fields) -> Result<Self> {
        let keys: Vec<&str> = dotted.split('.').map(str::trim).collect();
        if fields.raw(dotted).is_some() {
            Ok(Self::of(dotted))
        } else if keys.len() > MAX_STEPS
            || keys.iter().any(|key| key.is_empty() || key.len() > 200 || key.contains(char::is_control))
        {
            Err(Error::new(Code::InvalidValue, format!("`{dotted}` is not a property's path"))
                .with_hint("write it like `role` or `spell_slots.1st.current`"))
        } else {
            Ok(Self::of_keys(&keys))
        }
    }

    pub fn then(mut self, key: impl Key) -> Self {
        let key = key.key();
        self.0.push(Step::Key(key.to_owned()));
        self
    }

    pub fn item(mut self, item: &Value) -> Self {
        self.0.push(Step::identity(item));
        self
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

    pub fn ends_at_item(&self) -> bool {
        !matches!(self.0.last(), Some(Step::Key(_)))
    }

    /// The values that pick out the list entries on the way.
    pub fn identities(&self) -> impl Iterator<Item = Value> {
        self.0.iter().filter_map(|step| match step {
            Step::Key(_) => None,
            Step::Is { is } => Some(is.clone()),
            Step::Has { has } => Some(has.clone().into()),
        })
    }

    /// The path that leads to `value` once it has been put here: an entry's identity can change.
    pub fn leading_to(&self, value: Option<&Value>) -> Self {
        let mut path = self.clone();
        if let (Some(value), true, Some(last)) = (value, self.ends_at_item(), path.0.last_mut()) {
            *last = Step::identity(value);
        }
        path
    }

    /// Whether one of the two paths leads into the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|steps| match steps {
            (Step::Key(a), Step::Key(b)) => fields::same_key(a, b),
            (a, b) => a == b,
        })
    }

    pub fn get<'a>(&self, fields: &'a Fields) -> Option<&'a Value> {
        self.0.iter().skip(1).try_fold(fields.raw(self.key())?, |value, step| match step {
            Step::Key(key) => value.raw(key),
            _ => fields::list(value).iter().find(|item| step.matches(item)),
        })
    }

    /// Sets or removes the value, making the maps and the list on the way.
    pub fn put(&self, fields: &mut Fields, value: Option<Value>) -> Result<()> {
        let mut root = Value::Object(std::mem::take(fields));
        let done = put(&mut root, &self.0, value);
        if let Value::Object(edited) = root {
            *fields = edited;
        }
        done.ok_or_else(|| {
            Error::new(Code::InvalidValue, format!("`{self}` leads through something that is not a map"))
                .with_hint("set the whole property, or use `add` and `remove` for a list")
        })
    }
}

fn put(holder: &mut Value, steps: &[Step], value: Option<Value>) -> Option<()> {
    let (step, rest) = steps.split_first()?;
    if let Step::Key(key) = step {
        if fields::list(holder).is_empty() {
            *holder = Value::Object(Fields::new());
        }
        let map = holder.as_object_mut()?;
        let key = fields::spelling(map, key).unwrap_or(key).clone();
        match (rest, value) {
            ([], Some(value)) => map.insert(key, value),
            ([], None) => map.shift_remove(&key),
            (_, value) => return put(map.entry(key).or_insert(Value::Null), rest, value),
        };
        return Some(());
    }
    if !holder.is_array() {
        *holder = fields::list(holder).into();
    }
    let items = holder.as_array_mut()?;
    match (items.iter().position(|item| step.matches(item)), rest, value) {
        (Some(at), [], Some(value)) => items[at] = value,
        (Some(at), [], None) => drop(items.remove(at)),
        (Some(at), _, value) => return put(&mut items[at], rest, value),
        (None, [], value) => items.extend(value),
        (None, ..) => return None,
    }
    Some(())
}

/// Such as `relationships.jake.tier`; a path to a list's entry shows as the list.
impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = &self.0[..self.0.len().saturating_sub(usize::from(self.ends_at_item()))];
        let words = shown.iter().map(|step| match step {
            Step::Key(key) => key.clone(),
            Step::Is { is } => link::unlinked(&fields::display(is)),
            Step::Has { has } => {
                link::unlinked(&has.values().next().map(fields::display).unwrap_or_default())
            }
        });
        f.write_str(&words.collect::<Vec<_>>().join("."))
    }
}
