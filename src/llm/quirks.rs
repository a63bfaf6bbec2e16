//! What a server has shown that it refuses or needs. An endpoint remembers that, so that only its first
//! request pays for finding out.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};

use super::failure::{Cause, Failure};

/// Thinking counts against the limit on an answer's tokens. This is the room that OpenAI advises for it.
const THINKING_TOKENS: u64 = 25_000;
/// Options that a request can do without. `stream_options` is before `stream`, whose name it contains.
const OPTIONAL: [&str; 4] = ["reasoning_effort", "temperature", "stream_options", "stream"];
const TOKEN_LIMITS: [&str; 2] = ["max_tokens", "max_completion_tokens"];
const FORMAT_WORDS: [&str; 5] = ["response_format", "schema", "grammar", "json_object", "json mode"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quirk {
    /// The model thinks before it answers.
    Thinks,
    /// The chat template opens `<think>` itself, so a reply starts in the middle of the thinking.
    StartsInThought,
    RefusesSchemas,
    RefusesJsonMode,
    /// It wants `max_completion_tokens` in place of `max_tokens`.
    RenamesTokenLimit,
    RefusesTokenLimit,
    RefusesOption(&'static str),
}

/// The quirks that are known of one server. Clones share the same set.
#[derive(Clone, Default)]
pub struct Quirks(Arc<Mutex<BTreeSet<Quirk>>>);

impl Quirks {
    fn known(&self) -> MutexGuard<'_, BTreeSet<Quirk>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn has(&self, quirk: Quirk) -> bool {
        self.known().contains(&quirk)
    }

    pub fn add(&self, quirk: Quirk) {
        self.known().insert(quirk);
    }

    /// Returns the body of a request as this server is known to take it.
    pub fn adapt(&self, wanted: &Value) -> Value {
        let mut body = wanted.as_object().cloned().unwrap_or_default();
        body.retain(|key, _| !OPTIONAL.into_iter().any(|name| name == key && self.refuses_option(name)));
        if let Some(format) = body.shift_remove("response_format").and_then(|format| self.format(format)) {
            body.insert("response_format".to_owned(), format);
        }
        if let Some(limit) = body.shift_remove("max_tokens").and_then(|limit| limit.as_u64())
            && !self.has(Quirk::RefusesTokenLimit)
        {
            let key = if self.has(Quirk::RenamesTokenLimit) { "max_completion_tokens" } else { "max_tokens" };
            let room = if self.has(Quirk::Thinks) { THINKING_TOKENS } else { 0 };
            body.insert(key.to_owned(), (limit + room).into());
        }
        body.into()
    }

    fn refuses_option(&self, name: &'static str) -> bool {
        self.has(Quirk::RefusesOption(name))
            || (name == "stream_options" && self.has(Quirk::RefusesOption("stream")))
    }

    /// The strictest `response_format` that is left: the schema, any JSON, or none.
    fn format(&self, format: Value) -> Option<Value> {
        if !self.has(Quirk::RefusesSchemas) {
            return Some(format);
        }
        (!self.has(Quirk::RefusesJsonMode)).then(|| json!({"type": "json_object"}))
    }

    /// Remembers the part of the request `sent` that the server's error blames, if there is one.
    pub fn learn_from(&self, failure: &Failure, sent: &Value) {
        let message = failure.message.to_lowercase();
        let has_limit = TOKEN_LIMITS.into_iter().any(|key| sent.get(key).is_some());
        let names_limit = TOKEN_LIMITS.into_iter().any(|key| message.contains(key));
        if failure.cause == Cause::Overflow {
            // Some servers count the limit as part of the prompt, which may fit without it.
            if has_limit && (names_limit || self.has(Quirk::Thinks)) {
                self.add(Quirk::RefusesTokenLimit);
            }
            return;
        }
        if !matches!(failure.http_status, Some(400 | 422)) {
            return;
        }
        if let Some(format) = sent["response_format"]["type"].as_str()
            && FORMAT_WORDS.iter().any(|word| message.contains(word))
        {
            self.add(if format == "json_schema" { Quirk::RefusesSchemas } else { Quirk::RefusesJsonMode });
        } else if sent.get("max_tokens").is_some() && message.contains("max_completion_tokens") {
            // OpenAI asks for this of its reasoning models only.
            self.add(Quirk::RenamesTokenLimit);
            self.add(Quirk::Thinks);
        } else if has_limit && names_limit {
            self.add(Quirk::RefusesTokenLimit);
        } else if let Some(name) =
            OPTIONAL.into_iter().find(|name| message.contains(name) && sent.get(name).is_some())
        {
            self.add(Quirk::RefusesOption(name));
        }
    }
}
