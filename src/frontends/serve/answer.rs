//! Formats the server's answer to a command, such as `!status`, as a model's chat completion.

use std::hash::{BuildHasher, RandomState};
use std::time::SystemTime;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::chat_request::ChatRequest;
use super::refusal::json_response;

/// A completion, or a stream of its chunks if the request asked for one.
pub fn response(request: &ChatRequest<'_>, text: &str) -> Response {
    let id = format!("chatcmpl-palimpsest-{:016x}", RandomState::new().hash_one(0));
    let created = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let model = request.model().unwrap_or_else(|| "palimpsest".to_owned());
    let envelope = |object: &str, choices: Value| json!({"id": id, "object": object, "created": created, "model": model, "choices": choices});
    let with_usage = |mut envelope: Value| {
        envelope["usage"] = json!({"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0});
        envelope
    };
    let message = json!({"role": "assistant", "content": text});
    if !request.is_stream() {
        let choices = json!([{"index": 0, "message": message, "logprobs": null, "finish_reason": "stop"}]);
        return json_response(StatusCode::OK, &with_usage(envelope("chat.completion", choices)));
    }
    let chunk = |choices: Value| envelope("chat.completion.chunk", choices);
    let mut chunks = vec![
        chunk(json!([{"index": 0, "delta": message, "finish_reason": null}])),
        chunk(json!([{"index": 0, "delta": {}, "finish_reason": "stop"}])),
    ];
    if request.option("stream_options")["include_usage"] == true {
        chunks.push(with_usage(chunk(json!([]))));
    }
    let events: Vec<String> = chunks.iter().map(|chunk| format!("data: {chunk}\n\n")).collect();
    let headers = [(header::CONTENT_TYPE, "text/event-stream"), (header::CACHE_CONTROL, "no-cache")];
    (headers, events.concat() + "data: [DONE]\n\n").into_response()
}
