//! Asks a model until it answers usably, a bounded number of times, and keeps count.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::aside;
use super::endpoint::{Completion, Endpoint, Fault};
use crate::error::{Code, Error, Result};

const MOST_TRIES: u32 = 4;
const MOST_TOKENS: u64 = 4000;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// One request, as `turn show` gives it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempt {
    /// `narration`, `triage`, `analysis` or `repair`.
    pub stage: String,
    pub model: Option<String>,
    pub milliseconds: u64,
    pub prompt_tokens: Option<u64>,
    pub completion_tokens: Option<u64>,
    /// Why it was no use.
    pub fault: Option<String>,
    /// What was sent, where it differs from the attempt before.
    pub messages: Vec<Value>,
    pub answer: String,
}

pub fn said(role: &str, content: &str) -> Value {
    json!({"role": role, "content": content})
}

pub struct Asking<'a> {
    pub endpoint: &'a Endpoint,
    pub stage: &'static str,
    pub messages: Vec<Value>,
    pub attempts: &'a mut Vec<Attempt>,
}

impl Asking<'_> {
    /// The list under `key` in an answer that is held to `items`.
    pub fn for_list(self, key: &str, items: &Value, tokens: u64) -> Result<Vec<Value>> {
        let schema = json!({
            "type": "object",
            "properties": {key: items},
            "required": [key],
            "additionalProperties": false,
        });
        let format = json!({
            "type": "json_schema",
            "json_schema": {"name": self.stage, "strict": true, "schema": schema},
        });
        let body = json!({"temperature": 0, "max_tokens": tokens, "response_format": format});
        self.until_usable(body, None, |completion| {
            if completion.finish.as_deref() == Some("length") {
                return Err(Fault::passing("the answer was cut off"));
            }
            let list = object_in(&completion.text)
                .and_then(|mut json| json.get_mut(key)?.as_array_mut().map(std::mem::take));
            list.ok_or_else(|| Fault::passing(format!("the answer is not JSON with a list of `{key}`")))
        })
    }

    /// Free text, as it comes. Once some has been shown, a fault is not tried again.
    pub fn for_prose(self, on_text: &mut dyn FnMut(&str) -> bool) -> Result<Completion> {
        self.until_usable(json!({}), Some(on_text), |completion| match completion.text.trim() {
            "" => Err(Fault::passing("the reply is empty")),
            _ => Ok(std::mem::take(completion)),
        })
    }

    fn until_usable<T>(
        self,
        mut body: Value,
        mut audience: Option<&mut dyn FnMut(&str) -> bool>,
        read: impl Fn(&mut Completion) -> Result<T, Fault>,
    ) -> Result<T> {
        let Self { endpoint, stage, mut messages, attempts } = self;
        body["messages"] = json!(messages);
        // Even an answer that no one watches is streamed, or a slow model could not be told from a dead one.
        body["stream"] = true.into();
        body["stream_options"] = json!({"include_usage": true});
        let is_watched = audience.is_some();
        let mut on_text = |text: &str| audience.as_mut().is_none_or(|show| show(text));
        if let Some(model) = &endpoint.model {
            body["model"] = json!(model);
        }
        let (mut tries, mut shown) = (0, false);
        loop {
            let start = Instant::now();
            let mut completion = endpoint.send(&body, &mut |text| {
                shown |= is_watched && !text.trim().is_empty();
                on_text(text)
            });
            let got = completion.as_ref().ok();
            let was_answered = got.is_some();
            let mut attempt = Attempt {
                stage: stage.to_owned(),
                model: endpoint.model.clone(),
                milliseconds: start.elapsed().as_millis().try_into().unwrap_or(u64::MAX),
                prompt_tokens: got.and_then(|got| got.prompt_tokens),
                completion_tokens: got.and_then(|got| got.completion_tokens),
                fault: None,
                messages: std::mem::take(&mut messages),
                answer: got.map(|got| got.text.clone()).unwrap_or_default(),
            };
            let outcome = match &mut completion {
                Ok(completion) => read(completion),
                Err(fault) => Err(std::mem::replace(fault, Fault::passing(""))),
            };
            attempt.fault = outcome.as_ref().err().map(|fault| fault.message.clone());
            attempts.push(attempt);
            let fault = match outcome {
                Ok(usable) => return Ok(usable),
                Err(fault) if matches!(fault.status, Some(400 | 422)) && relax(&mut body, &fault.message) => {
                    continue;
                }
                Err(fault) => fault,
            };
            tries += 1;
            let pause = fault.retry_after.unwrap_or(FIRST_PAUSE * 2_u32.pow(tries - 1));
            if !fault.passing || shown || tries == MOST_TRIES || pause > LONGEST_PAUSE || !on_text("") {
                return Err(given_up(stage, &fault, tries));
            }
            if was_answered {
                loosen(&mut body);
            }
            std::thread::sleep(pause);
        }
    }
}

/// The same request would get the same useless answer, so the next has more room and some chance in it.
fn loosen(body: &mut Value) {
    for (key, value) in [
        ("temperature", json!(0.4)),
        ("max_tokens", json!(MOST_TOKENS)),
        ("max_completion_tokens", json!(MOST_TOKENS)),
    ] {
        if let Some(own) = body.get_mut(key) {
            *own = value;
        }
    }
}

/// Gives up the option that a server complains of. Each goes once, so this ends.
fn relax(body: &mut Value, complaint: &str) -> bool {
    let Some(body) = body.as_object_mut() else { return false };
    let about_format = ["response_format", "schema", "grammar"].iter().any(|word| complaint.contains(word));
    if about_format && let Some(format) = body.shift_remove("response_format") {
        if format["type"] == "json_schema" {
            body.insert("response_format".to_owned(), json!({"type": "json_object"}));
        }
        return true;
    }
    if complaint.contains("max_completion_tokens")
        && let Some(tokens) = body.shift_remove("max_tokens")
    {
        body.insert("max_completion_tokens".to_owned(), tokens);
        return true;
    }
    ["temperature", "stream_options", "stream", "max_tokens"]
        .iter()
        .any(|key| complaint.contains(key) && body.shift_remove(*key).is_some())
}

fn given_up(stage: &str, fault: &Fault, tries: u32) -> Error {
    let hint = match (fault.status, fault.retry_after) {
        (Some(401 | 403), _) => "check the key".to_owned(),
        (Some(300..=404), _) => "check the URL and the model's name".to_owned(),
        (_, Some(pause)) => format!("the server asks for a pause of {} seconds", pause.as_secs()),
        _ => "check that the server is running, and that the model is large enough".to_owned(),
    };
    let after = if tries > 1 { format!(" {tries} times") } else { String::new() };
    Error::new(Code::ModelFailed, format!("the {stage} failed{after}: {}", fault.message)).with_hint(hint)
}

/// The JSON object in an answer, which a server with no grammar may wrap in a fence or in thoughts.
fn object_in(answer: &str) -> Option<Value> {
    serde_json::from_str(answer).ok().or_else(|| {
        let text = aside::split(answer).story;
        serde_json::from_str(text.get(text.find('{')?..=text.rfind('}')?)?).ok()
    })
}
