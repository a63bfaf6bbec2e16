//! Reads a small JSON object, such as `temporal-index.json`, and edits it without changing its layout.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::Value;
use serde_json::value::RawValue;

use super::{Fields, bom_len, fields, indent_of, line_start, newline_of, spliced};
use crate::error::{Code, Error, Result};

/// Parses a JSON object, which may start with a byte order mark.
pub fn read(text: &str) -> Result<Fields> {
    serde_json::from_str(&text[bom_len(text)..]).map_err(|cause| {
        Error::new(Code::BrokenNote, format!("this is not a JSON object: {cause}"))
            .at_line(cause.line().max(1))
            .with_hint("look for a missing quote or brace, or a comma too many")
    })
}

/// Returns the text with the top-level `key` set to `value`, or removed if `value` is `None`.
pub fn set_key(text: &str, key: &str, value: Option<&Value>) -> Result<String> {
    let mut expected = read(text)?;
    let key = fields::stored_key(&expected, key).map_or(key, String::as_str).to_owned();
    match value {
        Some(value) => expected.insert(key.clone(), value.clone()),
        None => expected.shift_remove(&key),
    };
    let edited = ObjectSource::parse(text).map(|object| object.with_key(&key, value));
    let is_correct = |edited: &String| read(edited).is_ok_and(|actual| actual == expected);
    edited.filter(is_correct).ok_or_else(|| {
        Error::new(Code::BrokenNote, format!("`{key}` cannot be written without disturbing the rest"))
            .with_hint("look for a key that is there twice")
    })
}

/// The text of a JSON object, and where each of its values is written.
struct ObjectSource<'a> {
    text: &'a str,
    after_opening_brace: usize,
    value_spans: HashMap<String, Range<usize>>,
}

impl<'a> ObjectSource<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let raw_values: HashMap<String, &RawValue> = serde_json::from_str(&text[bom_len(text)..]).ok()?;
        let mut value_spans = HashMap::new();
        for (key, raw) in raw_values {
            // A raw value borrows from `text`, so its address gives its offset.
            let start = raw.get().as_ptr() as usize - text.as_ptr() as usize;
            value_spans.insert(key, start..start + raw.get().len());
        }
        Some(Self { text, after_opening_brace: text.find('{')? + 1, value_spans })
    }

    fn with_key(&self, key: &str, value: Option<&Value>) -> String {
        match (self.value_spans.get(key).cloned(), value) {
            (Some(span), Some(value)) => spliced(self.text, span, &value.to_string()),
            (Some(span), None) => self.without_member(span),
            (None, Some(value)) => self.with_member(&format!("{}: {value}", Value::from(key))),
            (None, None) => self.text.to_owned(),
        }
    }

    /// The end of the last value that lies before `offset`.
    fn previous_value_end(&self, offset: usize) -> Option<usize> {
        self.value_spans.values().map(|span| span.end).filter(|&end| end <= offset).max()
    }

    /// Removes a value with its key and one comma.
    fn without_member(&self, value: Range<usize>) -> String {
        if let Some(previous_end) = self.previous_value_end(value.start) {
            return spliced(self.text, previous_end..value.end, "");
        }
        let end = self.text[value.end..].find(',').map_or(value.end, |comma| value.end + comma + 1);
        spliced(self.text, self.after_opening_brace..end, "")
    }

    /// Adds a member after the last one, on a line of its own if the object has several lines.
    fn with_member(&self, member: &str) -> String {
        let (text, start) = (self.text, self.after_opening_brace);
        let Some(end) = self.previous_value_end(text.len()) else {
            return spliced(text, start..start, member);
        };
        let last_line = &text[line_start(text, end)..];
        let separator = if text[start..end].contains('\n') {
            format!("{}{}", newline_of(text), &last_line[..indent_of(last_line)])
        } else {
            " ".to_owned()
        };
        spliced(text, end..end, &format!(",{separator}{member}"))
    }
}

/// Refuses JSON with over 600,000 values, which could take a hundred times its size in memory to parse.
#[cfg(feature = "cli")]
pub fn ensure_within_value_limit(text: &str) -> Result<()> {
    let (mut values, mut in_string, mut escaped) = (0, false, false);
    for byte in text.bytes() {
        in_string ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        values += usize::from(!in_string && matches!(byte, b',' | b'[' | b'{'));
    }
    if values > 600_000 {
        let error = Error::new(Code::TooLarge, "the JSON is past the limit of 600,000 values");
        return Err(error.with_hint("send it in parts"));
    }
    Ok(())
}
