//! Reads property values the way people write them: any letter case, one value for a list, a
//! number in quotes.

use std::str::FromStr;

use rust_decimal::Decimal;
use serde_json::{Map, Value};

pub type Fields = Map<String, Value>;

fn key_chars(key: &str) -> impl Iterator<Item = char> {
    key.chars().flat_map(char::to_lowercase).map(|c| if c == '-' || c == ' ' { '_' } else { c })
}

/// A key in lower case, with `_` between its words.
pub fn plain_key(key: &str) -> String {
    key_chars(key).collect()
}

pub fn same_key(a: impl Key, b: impl Key) -> bool {
    let (a, b) = (a.key(), b.key());
    if a.is_ascii() && b.is_ascii() {
        let joins = |byte: u8| matches!(byte, b'_' | b'-' | b' ');
        let same = |(x, y): (u8, u8)| x.eq_ignore_ascii_case(&y) || (joins(x) && joins(y));
        return a.len() == b.len() && a.bytes().zip(b.bytes()).all(same);
    }
    key_chars(a).eq(key_chars(b))
}

/// The key as the note spells it.
pub fn spelling<'a>(fields: &'a Fields, key: &str) -> Option<&'a String> {
    let exact = fields.get_key_value(key).map(|(spelt, _)| spelt);
    exact.or_else(|| fields.keys().find(|spelt| same_key(spelt, key)))
}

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

/// Lenient getters for anything that holds keys.
pub trait Lookup {
    /// The value under `key`, null included.
    fn raw(&self, key: impl Key) -> Option<&Value>;

    fn value(&self, key: impl Key) -> Option<&Value> {
        self.raw(key).filter(|value| !value.is_null())
    }

    fn text(&self, key: impl Key) -> Option<String> {
        self.value(key).and_then(text)
    }

    fn int(&self, key: impl Key) -> Option<i64> {
        self.value(key).and_then(int)
    }

    fn amount(&self, key: impl Key) -> Option<Decimal> {
        self.value(key).and_then(amount)
    }

    fn flag(&self, key: impl Key) -> bool {
        self.value(key).and_then(flag).unwrap_or(false)
    }

    fn list(&self, key: impl Key) -> &[Value] {
        self.value(key).map_or(&[], list)
    }

    fn texts(&self, key: impl Key) -> Vec<String> {
        self.list(key).iter().filter_map(text).collect()
    }

    /// Like [`Self::texts`], but a single value may hold several with commas between.
    fn words(&self, key: impl Key) -> Vec<String> {
        match self.value(key) {
            Some(Value::String(all)) => {
                all.split(',').map(str::trim).filter(|s| !s.is_empty()).map(Into::into).collect()
            }
            _ => self.texts(key),
        }
    }
}

impl Lookup for Fields {
    fn raw(&self, key: impl Key) -> Option<&Value> {
        self.iter().find(|(spelt, _)| same_key(spelt, key.key())).map(|(_, value)| value)
    }
}

impl Lookup for Value {
    fn raw(&self, key: impl Key) -> Option<&Value> {
        self.as_object()?.raw(key)
    }
}

/// A scalar's words; a list of one counts as its item.
pub fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Array(items) if items.len() == 1 => text(&items[0]),
        _ => None,
    }
}

pub fn amount(value: &Value) -> Option<Decimal> {
    let text = text(value)?.replace('−', "-");
    let digits = text.strip_prefix('+').unwrap_or(&text);
    Decimal::from_str(digits).or_else(|_| Decimal::from_scientific(digits)).ok()
}

pub fn int(value: &Value) -> Option<i64> {
    amount(value).filter(Decimal::is_integer).and_then(|whole| whole.try_into().ok())
}

/// The JSON number for an amount, if one holds it exactly.
pub fn number(amount: Decimal) -> Option<Value> {
    let value: Value = serde_json::from_str(&amount.normalize().to_string()).ok()?;
    (self::amount(&value) == Some(amount)).then_some(value)
}

pub fn flag(value: &Value) -> Option<bool> {
    match text(value)?.to_lowercase().as_str() {
        "true" | "yes" | "y" | "on" | "1" => Some(true),
        "false" | "no" | "n" | "off" | "0" => Some(false),
        _ => None,
    }
}

pub fn list(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        Value::String(text) if text.trim().is_empty() => &[],
        single => std::slice::from_ref(single),
    }
}

/// Any value as a person would say it.
pub fn display(value: &Value) -> String {
    match value {
        Value::Null => "nothing".to_owned(),
        Value::String(text) => text.clone(),
        Value::Array(items) if items.is_empty() => "nothing".to_owned(),
        Value::Array(items) => items.iter().map(display).collect::<Vec<_>>().join(", "),
        Value::Object(map) => {
            let pairs: Vec<_> = map.iter().map(|(k, v)| format!("{k}: {}", display(v))).collect();
            format!("({})", pairs.join(", "))
        }
        _ => value.to_string(),
    }
}

/// Equal, apart from the order of keys and the quoting of scalars.
pub fn alike(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| alike(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.raw(key).is_some_and(|b| alike(a, b)))
        }
        (Value::String(_), Value::Number(_)) | (Value::Number(_), Value::String(_) | Value::Number(_)) => {
            amount(a).is_some_and(|a| amount(b) == Some(a))
        }
        _ => a == b,
    }
}

/// Both absent, or both there and [`alike`].
pub fn same_value(a: Option<&Value>, b: Option<&Value>) -> bool {
    a.zip(b).map_or(a == b, |(a, b)| alike(a, b))
}
