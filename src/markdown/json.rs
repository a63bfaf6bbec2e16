//! Reads and patches a small JSON object, such as `temporal-index.json`, keeping its layout.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::Value;
use serde_json::value::RawValue;

use super::{Fields, bom_len, fields, line_start, newline_of, spliced};
use crate::error::{Code, Error, Result};

pub fn read(text: &str) -> Result<Fields> {
    serde_json::from_str(&text[bom_len(text)..]).map_err(|cause| {
        Error::new(Code::BrokenNote, format!("this is not a JSON object: {cause}"))
            .at_line(cause.line().max(1))
            .with_hint("look for a missing quote or brace, or a comma too many")
    })
}

pub fn set_key(text: &str, key: &str, value: Option<&Value>) -> Result<String> {
    let mut wanted = read(text)?;
    let key = fields::spelling(&wanted, key).map_or(key, String::as_str).to_owned();
    match value {
        Some(value) => wanted.insert(key.clone(), value.clone()),
        None => wanted.shift_remove(&key),
    };
    let faithful = |edited: &String| read(edited).is_ok_and(|read| read == wanted);
    patched(text, &key, value).filter(faithful).ok_or_else(|| {
        Error::new(Code::BrokenNote, format!("`{key}` cannot be written without disturbing the rest"))
            .with_hint("look for a key that is there twice")
    })
}

fn patched(text: &str, key: &str, value: Option<&Value>) -> Option<String> {
    let raw: HashMap<String, &RawValue> = serde_json::from_str(&text[bom_len(text)..]).ok()?;
    let span = |value: &RawValue| -> Range<usize> {
        let start = value.get().as_ptr() as usize - text.as_ptr() as usize;
        start..start + value.get().len()
    };
    let inside = text.find('{')? + 1;
    let end_before = |limit: usize| raw.values().map(|v| span(v).end).filter(|&end| end <= limit).max();
    Some(match (raw.get(key).map(|old| span(old)), value) {
        (Some(old), Some(value)) => spliced(text, old, &value.to_string()),
        (Some(old), None) => match end_before(old.start) {
            Some(previous) => spliced(text, previous..old.end, ""),
            None => {
                spliced(text, inside..text[old.end..].find(',').map_or(old.end, |at| old.end + at + 1), "")
            }
        },
        (None, Some(value)) => {
            let pair = format!("{}: {value}", Value::from(key));
            let Some(last) = end_before(text.len()) else {
                return Some(spliced(text, inside..inside, &pair));
            };
            let line = &text[line_start(text, last)..];
            let gap = match text[inside..last].contains('\n') {
                true => format!("{}{}", newline_of(text), &line[..crate::markdown::indent_of(line)]),
                false => " ".to_owned(),
            };
            spliced(text, last..last, &format!(",{gap}{pair}"))
        }
        (None, None) => text.to_owned(),
    })
}

/// Refuses JSON with so many values that reading them would take a hundred times its size in memory.
#[cfg(feature = "cli")]
pub fn ensure_modest(text: &str) -> Result<()> {
    let (mut values, mut in_string, mut escaped) = (0, false, false);
    for byte in text.bytes() {
        in_string ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        values += usize::from(!in_string && matches!(byte, b',' | b'[' | b'{'));
    }
    match values > 600_000 {
        true => Err(Error::new(Code::TooLarge, "the JSON is past the limit of 600,000 values")
            .with_hint("send it in parts")),
        false => Ok(()),
    }
}
