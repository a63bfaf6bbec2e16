//! Keeps keys out of what is relayed. Servers quote a key in their errors, and may escape it when they do.

use std::borrow::Cow;

use memchr::memmem;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

pub const BLANKED_KEY: &str = "[key]";
const ESCAPED_IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// Replaces keys with `[key]`. It has no `Debug`, so that its keys cannot reach a log by accident.
pub struct Redactor {
    /// Each key as it is, as JSON writes it, and as a URL does. The longest is first.
    spellings: Vec<String>,
}

impl Redactor {
    pub fn new<'a>(keys: impl IntoIterator<Item = &'a str>) -> Self {
        let mut spellings = Vec::new();
        for key in keys {
            let in_json = key.replace('\\', "\\\\").replace('"', "\\\"");
            let in_url = utf8_percent_encode(key, ESCAPED_IN_URL).to_string();
            spellings.extend([key.to_owned(), in_json.replace('/', "\\/"), in_json, in_url]);
        }
        spellings.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        spellings.dedup();
        Self { spellings }
    }

    pub(super) fn spellings(&self) -> &[String] {
        &self.spellings
    }

    pub(super) fn finds_key(&self, bytes: &[u8]) -> bool {
        self.spellings.iter().any(|key| memmem::find(bytes, key.as_bytes()).is_some())
    }

    /// A header's name reaches us in lower case.
    pub(super) fn finds_key_in_name(&self, name: &str) -> bool {
        self.spellings.iter().any(|key| name.contains(&key.to_ascii_lowercase()))
    }

    pub(super) fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if !self.finds_key(text.as_bytes()) {
            return text.into();
        }
        self.spellings.iter().fold(text.to_owned(), |text, key| text.replace(key, BLANKED_KEY)).into()
    }

    pub(super) fn bytes(&self, bytes: Vec<u8>) -> Vec<u8> {
        if !self.finds_key(&bytes) {
            return bytes;
        }
        self.text(&String::from_utf8_lossy(&bytes)).into_owned().into_bytes()
    }

    /// Blanks a key that only shows once escapes such as `\u002d` are read. Returns true if there was one.
    pub(super) fn json(&self, json: &mut Value) -> bool {
        let text = json.to_string();
        let Cow::Owned(redacted) = self.text(&text) else { return false };
        *json = serde_json::from_str(&redacted).unwrap_or_default();
        true
    }
}
