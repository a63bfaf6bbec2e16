//! The two routes that a chat program uses.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use serde_json::json;
use tokio::sync::OwnedSemaphorePermit;

use super::chat_request::ChatRequest;
use super::refusal::{Refusal, json_response};
use super::replies::Replies;
use super::{App, answer, blocking, body, relay};
use crate::llm::chat::Step;
use crate::llm::chat::matching::Hints;

enum Plan {
    Answer(Response),
    Forward { body: String, is_stream: bool, replies: Replies },
}

/// `POST /v1/chat/completions`. If the client hangs up, this future is dropped, and the model's request with it.
pub(super) async fn complete(State(app): State<Arc<App>>, request: Request) -> Result<Response, Refusal> {
    let permit = app.admit()?;
    let (head, body) = request.into_parts();
    let text = body::read(body, body::CHAT_LIMIT_MIB).await?;
    let (shared_app, hints) = (app.clone(), hints_in(&head.headers));
    let (body, is_stream, mut replies) =
        match blocking(move || plan(&shared_app, &text, &hints, permit)).await?? {
            Plan::Answer(response) => return Ok(response),
            Plan::Forward { body, is_stream, replies } => (body, is_stream, replies),
        };
    let response = app.upstream.complete(body, &head.headers, &app.redactor).await?;
    if relay::is_event_stream(&response, is_stream) {
        return Ok(relay::stream(response, app, replies));
    }
    let (response, json) = relay::whole(response, &app).await?;
    if response.status().is_success() {
        replies.add(&json, "message");
    }
    replies.report().await;
    Ok(response)
}

fn plan(app: &App, text: &str, hints: &Hints, permit: OwnedSemaphorePermit) -> Result<Plan, Refusal> {
    // A key that was pasted into the chat would otherwise reach the model and the transcript.
    let text = app.redactor.text(text);
    let request = ChatRequest::parse(&text)?;
    let is_stream = request.is_stream();
    Ok(match app.game.begin(&request.messages()?, is_stream, hints)? {
        Step::Answer(text) => Plan::Answer(answer::response(&request, &app.redactor.text(&text))),
        Step::Forward { messages, request: id } => Plan::Forward {
            replies: Replies::new(app.game.clone(), id, request.choice_count(), permit),
            body: request.rewritten(messages, app.upstream.model.in_place_of(request.model().as_deref())),
            is_stream,
        },
    })
}

fn hints_in(headers: &HeaderMap) -> Hints {
    let hint = |name: &str| {
        let bytes = headers.get(name)?.as_bytes();
        // Node sends a header in Latin-1.
        let text = str::from_utf8(bytes)
            .map_or_else(|_| bytes.iter().copied().map(char::from).collect(), str::to_owned);
        // A macro that the client did not expand says nothing.
        Some(text).filter(|text| !text.is_empty() && !text.contains("{{"))
    };
    Hints {
        generation: hint("x-palimpsest-type"),
        speaker: hint("x-palimpsest-char"),
        user: hint("x-palimpsest-user"),
        last_message: hint("x-palimpsest-last").and_then(|index| index.parse().ok()),
    }
}

/// `GET /v1/models`: the endpoint's list. If the endpoint has no list, the answer names the model that
/// `serve` was given.
pub(super) async fn list_models(
    State(app): State<Arc<App>>,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    let _permit = app.admit()?;
    let response = app.upstream.list_models(&headers, &app.redactor).await?;
    if matches!(response.status().as_u16(), 404 | 405 | 501)
        && let Some(name) = app.upstream.model.in_place_of(None)
    {
        let model = json!({"id": name, "object": "model", "created": 0, "owned_by": "palimpsest"});
        return Ok(json_response(StatusCode::OK, &json!({"object": "list", "data": [model]})));
    }
    Ok(relay::whole(response, &app).await?.0)
}
