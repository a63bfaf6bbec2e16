//! Asks a model a question, retries a few times until the answer is usable, and records each attempt.

use std::time::{Duration, Instant};
use std::{mem, thread};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::answer::{answer_of, ensure_not_declined, ensure_prompt_was_read, extract_object, shows_thinking};
use super::change_kinds::strict_object;
use super::endless_list::Watcher;
use super::endpoint::Endpoint;
use super::failure::{Cause, Failure};
use super::quirks::Quirk;
use super::response::{Completion, Finish, OnPiece};
use crate::error::{Code, Error, Result};
use crate::model::vocabulary::vocabulary;
use crate::search::tokens;

const MAX_TRIES: u32 = 4;
/// After an unusable answer, the token limit is raised to at least this.
const RETRY_MAX_TOKENS: u64 = 4000;
const RETRY_TEMPERATURE: f64 = 0.4;
/// The pause doubles after each try.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// If a server asks for a longer pause than this, the request fails instead.
const MAX_PAUSE: Duration = Duration::from_secs(60);

vocabulary! {
    /// What a request is for.
    Stage { Narration "narration", Triage "triage", Analysis "analysis", Repair "repair" }
}

/// One message of a chat.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Message {
    pub role: String,
    pub content: String,
}

impl Message {
    pub fn system(content: impl Into<String>) -> Self {
        Self { role: "system".to_owned(), content: content.into() }
    }

    pub fn user(content: impl Into<String>) -> Self {
        Self { role: "user".to_owned(), content: content.into() }
    }

    pub fn assistant(content: impl Into<String>) -> Self {
        Self { role: "assistant".to_owned(), content: content.into() }
    }
}

/// The record of one HTTP request, which `turn show` prints.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempt {
    /// The name of a [`Stage`], such as `triage`.
    pub stage: String,
    pub model: Option<String>,
    pub milliseconds: u64,
    pub prompt_tokens: Option<u64>,
    pub completion_tokens: Option<u64>,
    /// Why the attempt was of no use.
    #[serde(rename = "fault")]
    pub failure: Option<String>,
    /// True if the server failed in a way that has nothing to do with what it was asked.
    #[serde(rename = "outage", skip_serializing_if = "std::ops::Not::not")]
    pub is_outage: bool,
    /// What was sent. It is empty for a retry, which sends the same again.
    pub messages: Vec<Message>,
    pub answer: String,
}

pub(super) fn count_tokens(messages: &[Message]) -> u64 {
    messages.iter().map(|message| tokens::count(&message.content) as u64).sum()
}

/// The kind of answer that a request asks for.
enum Expected<'a> {
    /// A JSON object with a list under `key`.
    List { key: &'a str },
    /// Free text, which is passed to the listener as it arrives.
    Prose(OnPiece<'a>),
}

impl Expected<'_> {
    /// Sends a listener an empty piece, to learn whether it still wants an answer.
    fn is_no_longer_wanted(&mut self) -> bool {
        match self {
            Self::List { .. } => false,
            Self::Prose(listener) => !listener(""),
        }
    }
}

/// A question for a model.
pub struct Request<'a> {
    pub endpoint: &'a Endpoint,
    pub stage: Stage,
    pub messages: Vec<Message>,
    /// Each attempt is added here, whether or not it succeeds.
    pub attempts: &'a mut Vec<Attempt>,
}

impl Request<'_> {
    /// Asks for the JSON `{key: [...]}`, and returns the list. A server may ignore `list_schema`, so the
    /// caller must check the entries.
    pub fn ask_for_list(self, key: &str, list_schema: &Value, max_tokens: u64) -> Result<Vec<Value>> {
        let mut answer = self.ask_for_object(key, &json!({key: list_schema}), max_tokens)?;
        Ok(answer[key].as_array_mut().map(mem::take).unwrap_or_default())
    }

    /// Asks for a JSON object with these `properties`. Only the list under `key` is sure to be in the answer.
    pub fn ask_for_object(self, key: &str, properties: &Value, max_tokens: u64) -> Result<Value> {
        let schema = strict_object(properties);
        let format = json!({"type": "json_schema", "json_schema": {"name": self.stage, "strict": true, "schema": schema}});
        let options = json!({"temperature": 0, "max_tokens": max_tokens, "response_format": format});
        let sent = count_tokens(&self.messages);
        self.send_with_retries(options, Expected::List { key }, |completion| {
            ensure_prompt_was_read(sent, &completion)?;
            extract_object(&completion, key)
        })
    }

    /// Asks for free text, and passes it to `on_piece` as it arrives. Once some has been passed on, a failure
    /// is not retried.
    pub fn ask_for_prose(self, on_piece: OnPiece<'_>) -> Result<Completion> {
        self.send_with_retries(json!({}), Expected::Prose(on_piece), |completion| {
            if !completion.text.trim().is_empty() {
                return Ok(completion);
            }
            ensure_not_declined(&completion)?;
            if completion.finish == Some(Finish::Length) {
                return Err(Failure::permanent(
                    Cause::OutOfTokens,
                    "the model ran out of tokens before its reply began",
                ));
            }
            Err(Failure::retryable("the reply is empty"))
        })
    }

    /// Sends the request until `extract` accepts an answer. `options` holds the settings of the request's body.
    fn send_with_retries<T>(
        mut self,
        options: Value,
        mut expected: Expected<'_>,
        extract: impl Fn(Completion) -> Result<T, Failure>,
    ) -> Result<T> {
        let quirks = &self.endpoint.quirks;
        let mut wanted = self.body(options);
        let mut tries = 0;
        let mut has_shown_text = false;
        loop {
            let body = quirks.adapt(&wanted);
            let (response, mut attempt) = match &mut expected {
                Expected::List { key } => self.send_until_endless(&body, key),
                Expected::Prose(listener) => self.send_once(&body, &mut |piece| {
                    has_shown_text |= !piece.trim().is_empty();
                    listener(piece)
                }),
            };
            let was_answered = response.is_ok();
            if response.as_ref().is_ok_and(shows_thinking) {
                quirks.add(Quirk::Thinks);
            }
            let outcome = response.and_then(&extract);
            attempt.failure = outcome.as_ref().err().map(|failure| failure.message.clone());
            attempt.is_outage = !was_answered && outcome.as_ref().is_err_and(Failure::is_outage);
            self.attempts.push(attempt);
            let failure = match outcome {
                Ok(answer) => return Ok(answer),
                Err(failure) => failure,
            };
            quirks.learn_from(&failure, &body);
            // A quirk is never forgotten, so this cannot go on for ever.
            let may_be_cured = !was_answered || failure.cause == Cause::OutOfTokens;
            if may_be_cured && !has_shown_text && quirks.adapt(&wanted) != body {
                continue;
            }

            tries += 1;
            let pause = failure.retry_after.unwrap_or(FIRST_PAUSE * 2_u32.pow(tries - 1));
            let may_retry =
                failure.is_retryable && !has_shown_text && tries < MAX_TRIES && pause <= MAX_PAUSE;
            if !may_retry || expected.is_no_longer_wanted() {
                return Err(final_error(self.stage, &failure, tries));
            }
            if was_answered {
                vary_sampling(&mut wanted);
            }
            thread::sleep(pause);
        }
    }

    fn body(&self, options: Value) -> Value {
        let mut body = options;
        body["messages"] = json!(self.messages);
        // Even an answer that no one watches is streamed. Otherwise a slow model would look like a dead one.
        body["stream"] = true.into();
        body["stream_options"] = json!({"include_usage": true});
        self.endpoint.with_model(body)
    }

    /// Hangs up on an endless list, which is then treated as if the model had run out of tokens.
    fn send_until_endless(&mut self, body: &Value, key: &str) -> (Result<Completion, Failure>, Attempt) {
        let (mut watcher, mut is_endless) = (Watcher::new(key), false);
        let (mut response, attempt) = self.send_once(body, &mut |piece| {
            is_endless = watcher.is_endless_after(piece);
            !is_endless
        });
        if is_endless && let Ok(completion) = &mut response {
            completion.finish.get_or_insert(Finish::Length);
        }
        (response, attempt)
    }

    /// Returns the response and its record, whose `failure` is left for the caller to fill in.
    fn send_once(&mut self, body: &Value, on_piece: OnPiece<'_>) -> (Result<Completion, Failure>, Attempt) {
        let start = Instant::now();
        let response = self.endpoint.send(body, on_piece);
        let mut attempt = Attempt {
            stage: self.stage.to_string(),
            model: self.endpoint.model.clone(),
            milliseconds: start.elapsed().as_millis().try_into().unwrap_or(u64::MAX),
            messages: mem::take(&mut self.messages),
            ..Attempt::default()
        };
        if let Ok(completion) = &response {
            attempt.prompt_tokens = completion.prompt_tokens;
            attempt.completion_tokens = completion.completion_tokens;
            attempt.answer = answer_of(completion).to_owned();
        }
        (response, attempt)
    }
}

/// Allows more tokens and some randomness, since the same request would get the same useless answer.
/// An option that is not in the body stays out.
fn vary_sampling(body: &mut Value) {
    if let Some(temperature) = body.get_mut("temperature") {
        *temperature = RETRY_TEMPERATURE.into();
    }
    if let Some(limit) = body["max_tokens"].as_u64() {
        body["max_tokens"] = limit.max(RETRY_MAX_TOKENS).into();
    }
}

fn final_error(stage: Stage, failure: &Failure, tries: u32) -> Error {
    let how_often = if tries > 1 { format!(" {tries} times") } else { String::new() };
    Error::new(Code::ModelFailed, format!("the {stage} failed{how_often}: {}", failure.message))
        .with_hint(failure.advice(stage == Stage::Narration))
}
