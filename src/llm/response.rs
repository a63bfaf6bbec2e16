//! Reads a chat endpoint's HTTP response, streamed or not, as a completion or a failure.

use std::io::{BufRead, BufReader, Read};
use std::time::{Duration, SystemTime};

use serde_json::Value;
use ureq::Body;
use ureq::http::Response;

use super::failure::{Cause, Failure};
use crate::markdown::encoding;

const MAX_BODY_BYTES: u64 = 8 << 20;
const MAX_ERROR_BODY_BYTES: u64 = 64 << 10;

/// Receives each piece of an answer as it arrives. It returns false to stop the answer.
pub type OnPiece<'a> = &'a mut dyn FnMut(&str) -> bool;

/// Why a model stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Finish {
    /// It had said all that it meant to.
    Stop,
    /// It reached a limit on tokens.
    Length,
    /// The provider's content filter stopped it.
    Filtered,
}

/// A model's answer.
#[derive(Debug, Default)]
pub struct Completion {
    pub text: String,
    /// The model's thinking, if the server sends that apart from the text.
    pub reasoning: String,
    /// The words with which the model declined, which OpenAI sends in place of the text.
    pub refusal: String,
    pub finish: Option<Finish>,
    pub prompt_tokens: Option<u64>,
    pub completion_tokens: Option<u64>,
    /// How many of the completion's tokens were thinking. OpenAI counts them, but does not send them.
    pub reasoning_tokens: Option<u64>,
}

/// Reads the response to its end, or until `on_piece` stops it.
pub fn read(response: Response<Body>, on_piece: OnPiece<'_>) -> Result<Completion, Failure> {
    let (head, body) = response.into_parts();
    let header = |name: &str| head.headers.get(name).and_then(|value| value.to_str().ok());
    let is_stream = header("content-type").is_some_and(|value| value.starts_with("text/event-stream"));
    let mut body = BufReader::new(body.into_reader().take(MAX_BODY_BYTES + 1));
    let result = match head.status.as_u16() {
        200 if is_stream => read_event_stream(&mut body, on_piece),
        200 => read_single_json(&mut body, on_piece),
        status => {
            let failure = Failure::from_status(status, &read_error_body(&mut body));
            let retry_after = header("retry-after").and_then(parse_retry_after).or(failure.retry_after);
            Err(Failure { retry_after, ..failure })
        }
    };
    if body.get_ref().limit() == 0 {
        return Err(Failure::permanent(Cause::Other, "the reply is past the limit of 8 MiB"));
    }
    result
}

fn read_error_body(body: impl Read) -> String {
    let mut bytes = Vec::new();
    // The status is reported even if the body breaks off.
    let _ = body.take(MAX_ERROR_BODY_BYTES).read_to_end(&mut bytes);
    encoding::decode(bytes).text
}

/// `Retry-After` is a number of seconds, or a date.
fn parse_retry_after(header: &str) -> Option<Duration> {
    if let Ok(seconds) = header.trim().parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let date = httpdate::parse_http_date(header).ok()?;
    Some(date.duration_since(SystemTime::now()).unwrap_or_default())
}

fn read_single_json(mut body: impl Read, on_piece: OnPiece<'_>) -> Result<Completion, Failure> {
    let mut bytes = Vec::new();
    body.read_to_end(&mut bytes)?;
    let mut completion = Completion::default();
    on_piece(&completion.append(&bytes, "message")?);
    Ok(completion)
}

/// Reads server-sent events, each of which has one line of data.
fn read_event_stream(body: impl BufRead, on_piece: OnPiece<'_>) -> Result<Completion, Failure> {
    let mut completion = Completion::default();
    for line in body.split(b'\n') {
        let line = line?;
        let data = line.strip_prefix(b"data:").unwrap_or_default().trim_ascii();
        if data.is_empty() {
            continue;
        }
        if data == b"[DONE]" {
            return Ok(completion);
        }
        let wants_more = on_piece(&completion.append(data, "delta")?);
        if !wants_more {
            return Ok(completion);
        }
    }
    if completion.finish.is_none() {
        return Err(Failure::retryable("the reply was cut off"));
    }
    Ok(completion)
}

impl Completion {
    /// Adds one JSON object from the server, and returns the text that it held.
    ///
    /// `message_key` is `message` in a complete answer, and `delta` in a piece of a stream. Keys are looked
    /// up one by one, because servers differ in which they send and with what types.
    fn append(&mut self, bytes: &[u8], message_key: &str) -> Result<String, Failure> {
        let json: Value = serde_json::from_slice(bytes)
            .map_err(|_| Failure::retryable("the server's answer is not JSON"))?;
        if let Some(failure) = Failure::from_answer(&json) {
            return Err(failure);
        }
        let choice = &json["choices"][0];
        let message = &choice[message_key];
        let text: String = match &message["content"] {
            Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
            content => content.as_str().unwrap_or_default().to_owned(),
        };
        self.text += &text;
        self.reasoning +=
            message["reasoning_content"].as_str().or(message["reasoning"].as_str()).unwrap_or_default();
        self.refusal += message["refusal"].as_str().unwrap_or_default();
        match choice["finish_reason"].as_str().unwrap_or_default() {
            "" => {}
            "error" => return Err(Failure::retryable("the provider failed in the middle of the answer")),
            "length" => self.finish = Some(Finish::Length),
            // Gemini adds a cause, as in `content_filter: PROHIBITED_CONTENT`.
            reason if reason == "refusal" || reason.starts_with("content_filter") => {
                self.finish = Some(Finish::Filtered);
            }
            _ => self.finish = Some(Finish::Stop),
        }
        let details = &json["usage"]["completion_tokens_details"];
        self.reasoning_tokens = details["reasoning_tokens"].as_u64().or(self.reasoning_tokens);
        self.prompt_tokens = json["usage"]["prompt_tokens"].as_u64().or(self.prompt_tokens);
        self.completion_tokens = json["usage"]["completion_tokens"].as_u64().or(self.completion_tokens);
        Ok(text)
    }
}
