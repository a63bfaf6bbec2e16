//! The body of a chat request. It is forwarded by splicing, so every byte that is not replaced stays as it was.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;
use serde_json::value::RawValue;

use super::refusal::Refusal;
use crate::{Code, Error};

const MAX_MESSAGES: usize = 20_000;
/// Text is copied and compared several times. The rest of a body's 32 MiB is for pictures.
const MAX_TEXT_BYTES: usize = 8 << 20;
const MAX_LINES: usize = 200_000;

pub struct ChatRequest<'a> {
    text: &'a str,
    /// Each value is a slice of `text`.
    fields: BTreeMap<String, &'a RawValue>,
}

impl<'a> ChatRequest<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Refusal> {
        let fields = serde_json::from_str(text)
            .map_err(|cause| Refusal::bad_request(format!("the body is not a JSON object: {cause}")))?;
        Ok(Self { text, fields })
    }

    pub fn messages(&self) -> Result<Vec<Value>, Refusal> {
        let text = self.fields.get("messages").map_or("[]", |raw| raw.get());
        let parsed = serde_json::from_str::<Vec<Value>>(text)
            .or_else(|_| serde_json::from_str(&without_lone_surrogates(text)));
        match parsed {
            Ok(messages) if !messages.is_empty() && messages.iter().all(Value::is_object) => {
                ensure_within_limits(&messages)?;
                Ok(messages)
            }
            _ => Err(Refusal::bad_request(
                "`messages` must be a list of one or more objects, such as {\"role\": \"user\", \"content\": \"Hi\"}",
            )),
        }
    }

    /// Null if the request lacks it.
    pub fn option(&self, name: &str) -> Value {
        self.fields.get(name).and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
    }

    pub fn is_stream(&self) -> bool {
        self.option("stream") == true
    }

    pub fn model(&self) -> Option<String> {
        self.option("model").as_str().filter(|model| !model.trim().is_empty()).map(str::to_owned)
    }

    /// How many replies are asked for.
    pub fn choice_count(&self) -> u64 {
        self.option("n").as_u64().unwrap_or(1)
    }

    /// The body with other messages, and with another model if one is given.
    pub fn rewritten(&self, messages: Vec<Value>, model: Option<&str>) -> String {
        let mut edits = vec![self.edit("messages", &messages.into())];
        edits.extend(model.map(|model| self.edit("model", &model.into())));
        edits.sort_by_key(|(range, _)| range.start);
        let (mut body, mut copied) = (String::new(), 0);
        for (range, replacement) in edits {
            body += &self.text[copied..range.start];
            body += &replacement;
            copied = range.end;
        }
        body + &self.text[copied..]
    }

    /// The bytes to replace, and what with. A field that the request lacks is added before the others.
    fn edit(&self, name: &str, value: &Value) -> (Range<usize>, String) {
        let Some(raw) = self.fields.get(name).map(|raw| raw.get()) else {
            let after_brace = self.text.find('{').map_or(0, |brace| brace + 1);
            return (after_brace..after_brace, format!("\"{name}\":{value},"));
        };
        let start = raw.as_ptr().addr() - self.text.as_ptr().addr();
        (start..start + raw.len(), value.to_string())
    }
}

fn ensure_within_limits(messages: &[Value]) -> Result<(), Error> {
    let texts = messages.iter().flat_map(|message| {
        let parts = message["content"].as_array().into_iter().flatten().map(|part| &part["text"]);
        parts.chain([&message["content"]]).filter_map(Value::as_str)
    });
    let limit = if messages.len() > MAX_MESSAGES {
        "20,000 messages"
    } else if texts.clone().map(str::len).sum::<usize>() > MAX_TEXT_BYTES {
        "8 MiB of text"
    } else if texts.flat_map(str::lines).count() > MAX_LINES {
        "200,000 lines"
    } else {
        return Ok(());
    };
    Err(Error::new(Code::TooLarge, format!("the chat is past the limit of {limit}"))
        .with_hint("lower the context size in your chat program"))
}

/// JavaScript can cut a string in the middle of an emoji, and writes the half as an escape that is no character.
fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?i)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(?<lone>\\ud[89a-f][0-9a-f]{2})";
        Regex::new(pattern).expect("the pattern is valid")
    });
    ESCAPE.replace_all(json, |escape: &Captures<'_>| match escape.name("lone") {
        Some(_) => "\u{fffd}".to_owned(),
        None => escape[0].to_owned(),
    })
}
