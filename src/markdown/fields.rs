//! Reads property values leniently, as people write them: a key in any letter case, one value where
//! a list is expected, a number in quotes.

use std::str::FromStr;

use rust_decimal::Decimal;
use serde_json::{Map, Value};

/// A note's properties, in the order in which they are written.
pub type Fields = Map<String, Value>;

/// Something that names a property: a `Property` that Palimpsest knows, or text that a user typed.
pub trait Key: Copy {
    /// The key as notes store it.
    fn key(&self) -> &str;
}

impl<T: AsRef<str> + ?Sized> Key for &T {
    fn key(&self) -> &str {
        (*self).as_ref()
    }
}

fn normalised_chars(key: &str) -> impl Iterator<Item = char> {
    key.chars().flat_map(char::to_lowercase).map(|c| if c == '-' || c == ' ' { '_' } else { c })
}

fn normalised_ascii(byte: u8) -> u8 {
    if byte == b'-' || byte == b' ' { b'_' } else { byte.to_ascii_lowercase() }
}

/// A key in lower case with `_` between its words: `Clock Filled` becomes `clock_filled`.
pub fn normalised_key(key: &str) -> String {
    let mut normalised = String::with_capacity(key.len());
    if key.is_ascii() {
        normalised.extend(key.bytes().map(|byte| char::from(normalised_ascii(byte))));
    } else {
        normalised.extend(normalised_chars(key));
    }
    normalised
}

/// True if two keys differ at most in letter case, and in `_`, `-` or a space between their words.
pub fn same_key(a: impl Key, b: impl Key) -> bool {
    let (a, b) = (a.key(), b.key());
    for (a_byte, b_byte) in a.bytes().zip(b.bytes()) {
        if !a_byte.is_ascii() || !b_byte.is_ascii() {
            return normalised_chars(a).eq(normalised_chars(b));
        }
        if normalised_ascii(a_byte) != normalised_ascii(b_byte) {
            return false;
        }
    }
    a.len() == b.len()
}

/// The key as it is written in `fields`. An exact match wins over a lenient one.
pub fn stored_key<'a>(fields: &'a Fields, key: &str) -> Option<&'a String> {
    let exact = fields.get_key_value(key).map(|(stored_key, _)| stored_key);
    exact.or_else(|| fields.keys().find(|stored_key| same_key(stored_key, key)))
}

/// Lenient getters for anything that has properties. Keys are compared with [`same_key`].
pub trait Lookup {
    /// The value under `key`, even if it is null.
    fn raw(&self, key: impl Key) -> Option<&Value>;

    /// The value under `key`, unless it is null.
    fn value(&self, key: impl Key) -> Option<&Value> {
        self.raw(key).filter(|value| !value.is_null())
    }

    /// See [`text`].
    fn text(&self, key: impl Key) -> Option<String> {
        self.value(key).and_then(text)
    }

    /// See [`int`].
    fn int(&self, key: impl Key) -> Option<i64> {
        self.value(key).and_then(int)
    }

    /// See [`amount`].
    fn amount(&self, key: impl Key) -> Option<Decimal> {
        self.value(key).and_then(amount)
    }

    /// False unless the value is a word for yes. See [`flag`].
    fn flag(&self, key: impl Key) -> bool {
        self.value(key).and_then(flag).unwrap_or(false)
    }

    /// See [`list`].
    fn list(&self, key: impl Key) -> &[Value] {
        self.value(key).map_or(&[], list)
    }

    /// The text of each item of a list.
    fn texts(&self, key: impl Key) -> Vec<String> {
        self.list(key).iter().filter_map(text).collect()
    }

    /// The text of each item of a list, or of each part of a comma-separated string.
    fn comma_list(&self, key: impl Key) -> Vec<String> {
        match self.value(key) {
            Some(Value::String(items)) => {
                items.split(',').map(str::trim).filter(|item| !item.is_empty()).map(Into::into).collect()
            }
            Some(value) => list(value).iter().filter_map(text).collect(),
            None => Vec::new(),
        }
    }
}

impl Lookup for Fields {
    fn raw(&self, key: impl Key) -> Option<&Value> {
        let key = key.key();
        self.iter().find(|(stored_key, _)| same_key(stored_key, key)).map(|(_, value)| value)
    }
}

impl Lookup for Value {
    fn raw(&self, key: impl Key) -> Option<&Value> {
        self.as_object()?.raw(key)
    }
}

/// A scalar as trimmed text, or `None` if it is blank. A list of one item counts as that item.
pub fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if !text.trim().is_empty() => Some(text.trim().to_owned()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Array(items) if items.len() == 1 => text(&items[0]),
        _ => None,
    }
}

/// A plain number, or a string that holds one, as an exact decimal. For `40 gp`, see [`super::amount::Amount`].
pub fn amount(value: &Value) -> Option<Decimal> {
    if let Some(integer) = value.as_i64() {
        return Some(integer.into());
    }
    let text = text(value)?.replace('−', "-");
    let digits = text.strip_prefix('+').unwrap_or(&text);
    Decimal::from_str(digits).or_else(|_| Decimal::from_scientific(digits)).ok()
}

/// A whole number, or a string that holds one.
pub fn int(value: &Value) -> Option<i64> {
    value.as_i64().or_else(|| amount(value).filter(Decimal::is_integer)?.try_into().ok())
}

/// The JSON number for a decimal, or `None` if JSON cannot hold it exactly.
pub fn number(decimal: Decimal) -> Option<Value> {
    let value: Value = serde_json::from_str(&decimal.normalize().to_string()).ok()?;
    (amount(&value) == Some(decimal)).then_some(value)
}

/// A boolean, or a word for one such as `yes` or `off`.
pub fn flag(value: &Value) -> Option<bool> {
    if let Value::Bool(flag) = value {
        return Some(*flag);
    }
    match text(value)?.to_lowercase().as_str() {
        "true" | "yes" | "y" | "on" | "1" => Some(true),
        "false" | "no" | "n" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// The items of a list. A blank value is an empty list, and any other value is a list of one.
pub fn list(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        Value::String(text) if text.trim().is_empty() => &[],
        single => std::slice::from_ref(single),
    }
}

/// Formats any value for a message: `rope, lamp`, `(tier: 2)` or `nothing`.
pub fn display(value: &Value) -> String {
    match value {
        Value::Null => "nothing".to_owned(),
        Value::String(text) => text.clone(),
        Value::Array(items) if items.is_empty() => "nothing".to_owned(),
        Value::Array(items) => items.iter().map(display).collect::<Vec<_>>().join(", "),
        Value::Object(map) => {
            let pairs: Vec<_> = map.iter().map(|(key, value)| format!("{key}: {}", display(value))).collect();
            format!("({})", pairs.join(", "))
        }
        _ => value.to_string(),
    }
}

/// True if two values are equal apart from the order and spelling of keys, and quotes around numbers.
pub fn equivalent(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| equivalent(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.raw(key).is_some_and(|b| equivalent(a, b)))
        }
        (Value::String(_), Value::Number(_)) | (Value::Number(_), Value::String(_) | Value::Number(_)) => {
            amount(a).is_some_and(|a| amount(b) == Some(a))
        }
        _ => a == b,
    }
}

/// True if both values are missing, or both are present and equivalent.
pub fn same_value(a: Option<&Value>, b: Option<&Value>) -> bool {
    match (a, b) {
        (Some(a), Some(b)) => equivalent(a, b),
        _ => a == b,
    }
}
