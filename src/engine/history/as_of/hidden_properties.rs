//! Takes out of a note's earlier properties the values that are secret today.

use serde_json::Value;

use crate::markdown::Fields;
use crate::markdown::fields::{self, Lookup, equivalent, same_key};
use crate::markdown::secret_words::SECRET_KEY_PREFIXES;
use crate::markdown::words::same_name;
use crate::model::reference;

/// Given a key and a text under it, tells whether the text is among today's secrets.
type IsSecret<'a> = &'a dyn Fn(&str, &str) -> bool;

/// One map of properties in today's note, as the GM reads it and as the narrator does.
#[derive(Clone, Copy)]
pub struct Today<'a> {
    pub for_gm: &'a Fields,
    pub public: &'a Fields,
}

/// `earlier` without the values that have moved to a secret key, as from `role` to `gm_role`, the entries
/// that have been marked secret, and the texts that pass `is_secret`.
pub fn without_hidden(earlier: &Fields, today: Today<'_>, is_secret: IsSecret<'_>) -> Fields {
    let keep = |(key, value): (&String, &Value)| {
        let property = EarlierProperty { key, today, is_secret };
        Some((key.clone(), property.public_part(value)?))
    };
    earlier.iter().filter_map(keep).collect()
}

struct EarlierProperty<'a> {
    key: &'a str,
    today: Today<'a>,
    is_secret: IsSecret<'a>,
}

impl EarlierProperty<'_> {
    /// Returns `None` if all of `value` is secret today.
    fn public_part(&self, value: &Value) -> Option<Value> {
        let public = self.today.public.raw(self.key);
        if public.is_some_and(|public| equivalent(public, value)) {
            return Some(value.clone());
        }
        if public.is_none_or(Value::is_null) && self.items_for_gm().next().is_some() {
            return None;
        }
        let Value::Array(items) = value else { return self.public_part_of_item(value) };
        Some(items.iter().filter_map(|item| self.public_part_of_item(item)).collect())
    }

    fn public_part_of_item(&self, item: &Value) -> Option<Value> {
        let public_items = self.today.public.list(self.key);
        if public_items.iter().any(|public| equivalent(public, item)) {
            return Some(item.clone());
        }
        if self.items_for_gm().any(|other| equivalent(other, item)) {
            return None;
        }
        let public = public_items.iter().find(|other| is_counterpart(other, item));
        let for_gm = self.items_for_gm().find(|other| is_counterpart(other, item));
        if public.is_none() && for_gm.is_some() {
            return None;
        }
        match item {
            Value::String(text) if (self.is_secret)(self.key, text) => None,
            Value::Object(map) => {
                let none = Fields::new();
                let for_gm = for_gm.and_then(Value::as_object).unwrap_or(&none);
                let public = public.and_then(Value::as_object).unwrap_or(&none);
                Some(without_hidden(map, Today { for_gm, public }, self.is_secret).into())
            }
            _ => Some(item.clone()),
        }
    }

    /// What the GM reads today under this key, and then under its secret spellings.
    fn items_for_gm(&self) -> impl Iterator<Item = &Value> {
        let is_secret_spelling = |key: &str| {
            SECRET_KEY_PREFIXES.iter().any(|prefix| same_key(key, &format!("{prefix}{}", self.key)))
        };
        let secret_values = self.today.for_gm.iter().filter(move |(key, _)| is_secret_spelling(key));
        let secret_items = secret_values.flat_map(|(_, value)| fields::list(value));
        self.today.for_gm.list(self.key).iter().chain(secret_items)
    }
}

/// True for two entries about the same subject, and for two maps that have no subject.
fn is_counterpart(a: &Value, b: &Value) -> bool {
    if !a.is_object() && !b.is_object() {
        return false;
    }
    match (reference::in_value(a).first(), reference::in_value(b).first()) {
        (Some(a), Some(b)) => same_name(&a.target, &b.target),
        (None, None) => a.is_object() && b.is_object(),
        _ => false,
    }
}
