//! Tries an endpoint with the smallest request that shows that its URL, key and model are right.

use serde_json::json;

use super::endpoint::Endpoint;
use super::request::Message;
use crate::error::{Code, Error, Result};

/// Asks once, and hangs up as soon as the answer begins.
pub fn run(endpoint: &Endpoint) -> Result<()> {
    let body = endpoint.with_model(json!({"messages": [Message::user("Say OK.")], "stream": true}));
    let Err(failure) = endpoint.send(&body, &mut |_| false) else { return Ok(()) };
    let hint = match failure.http_status {
        Some(400 | 422) => "check the model's name, which is given with --model".to_owned(),
        _ => failure.advice(false),
    };
    Err(Error::new(Code::ModelFailed, failure.message).with_hint(hint))
}
