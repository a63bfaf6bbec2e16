//! Passes the model's response to the client: its status, headers and body, with any key blanked.

use std::convert::Infallible;
use std::sync::Arc;

use axum::body::Body;
use axum::http::{HeaderValue, header};
use axum::response::Response;
use futures_util::stream;
use serde_json::Value;

use super::App;
use super::events::{Event, Lines};
use super::redaction::Redactor;
use super::refusal::{self, Refusal};
use super::replies::Replies;
use super::split_keys::SplitKeyFilter;

/// For a whole response, streamed or not.
const RESPONSE_LIMIT_MIB: usize = 256;
/// These headers are about the connection to the model or about its site, and would be wrong if they came
/// from us.
const DROPPED_HEADERS: [&str; 13] = [
    "alt-svc",
    "connection",
    "content-encoding",
    "content-length",
    "keep-alive",
    "location",
    "proxy-authenticate",
    "set-cookie",
    "strict-transport-security",
    "trailer",
    "transfer-encoding",
    "upgrade",
    "www-authenticate",
];

/// Some servers stream under another content type, and some answer with plain JSON whatever was asked.
pub fn is_event_stream(response: &reqwest::Response, was_asked_for: bool) -> bool {
    let content_type = response.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let content_type = content_type.unwrap_or_default().to_ascii_lowercase();
    let is_stream = content_type.starts_with("text/event-stream")
        || (was_asked_for && !content_type.starts_with("application/json"));
    is_stream && response.status().is_success()
}

/// Reads the response to its end. Also returns its body as JSON, which is null if it is something else.
pub(super) async fn whole(mut upstream: reqwest::Response, app: &App) -> Result<(Response, Value), Refusal> {
    let mut bytes = Vec::new();
    while let Some(chunk) =
        upstream.chunk().await.map_err(|cause| app.upstream.failure(cause, &app.redactor))?
    {
        ensure_within_limit(bytes.len() + chunk.len())?;
        bytes.extend_from_slice(&chunk);
    }
    let mut bytes = app.redactor.bytes(bytes);
    let mut json: Value = serde_json::from_slice(&bytes).unwrap_or_default();
    if app.redactor.json(&mut json) {
        bytes = json.to_string().into_bytes();
    }
    let mut response = head_of(&upstream, &app.redactor);
    if !response.status().is_success() {
        let message = ["/error/message", "/0/error/message", "/error", "/message", "/detail"]
            .iter()
            .find_map(|pointer| json.pointer(pointer)?.as_str());
        let message = format!("the model's endpoint says: {}", message.unwrap_or("(no message)"));
        refusal::explain(&mut response, &message);
    }
    *response.body_mut() = bytes.into();
    Ok((response, json))
}

/// Relays each event as it arrives. If the client hangs up, the body is dropped, and the model's response with it.
pub(super) fn stream(upstream: reqwest::Response, app: Arc<App>, replies: Replies) -> Response {
    let mut response = head_of(&upstream, &app.redactor);
    let filter = SplitKeyFilter::new(app.redactor.clone());
    let relay =
        StreamRelay { upstream: Some(upstream), app, lines: Lines::default(), filter, replies, received: 0 };
    *response.body_mut() = Body::from_stream(stream::unfold(relay, |mut relay| async move {
        let bytes = relay.next_bytes().await?;
        Some((Ok::<_, Infallible>(bytes), relay))
    }));
    response
}

fn head_of(upstream: &reqwest::Response, redactor: &Redactor) -> Response {
    let mut response = Response::new(Body::empty());
    *response.status_mut() = upstream.status();
    for (name, value) in upstream.headers() {
        let is_dropped = DROPPED_HEADERS.contains(&name.as_str())
            || name.as_str().starts_with("access-control-")
            || redactor.finds_key_in_name(name.as_str());
        if !is_dropped && let Ok(value) = HeaderValue::from_bytes(&redactor.bytes(value.as_bytes().to_vec()))
        {
            response.headers_mut().append(name, value);
        }
    }
    response
}

fn ensure_within_limit(length: usize) -> Result<(), Refusal> {
    if length > RESPONSE_LIMIT_MIB << 20 {
        return Err(Refusal::bad_gateway(format!(
            "the model's answer is past the limit of {RESPONSE_LIMIT_MIB} MiB"
        )));
    }
    Ok(())
}

struct StreamRelay {
    /// `None` once the model's response has ended.
    upstream: Option<reqwest::Response>,
    app: Arc<App>,
    lines: Lines,
    filter: SplitKeyFilter,
    replies: Replies,
    received: usize,
}

impl StreamRelay {
    /// Gives finished replies to the game before it returns their last bytes, so that the client's next
    /// request cannot arrive first.
    async fn next_bytes(&mut self) -> Option<Vec<u8>> {
        let events = self.next_events().await?;
        for event in &events {
            self.replies.add(&event.json, "delta");
        }
        if self.upstream.is_none() || self.replies.are_complete() || events.iter().any(Event::ends_the_stream)
        {
            self.replies.report().await;
        }
        Some(events.into_iter().flat_map(Event::into_bytes).collect())
    }

    async fn next_events(&mut self) -> Option<Vec<Event>> {
        let last_line = loop {
            while let Some(line) = self.lines.next_line() {
                let events = self.filter.push(Event::new(line, &self.app.redactor));
                if !events.is_empty() {
                    return Some(events);
                }
            }
            let chunk = self.upstream.as_mut()?.chunk().await;
            match chunk.map_err(|cause| self.app.upstream.failure(cause, &self.app.redactor)) {
                Ok(Some(chunk)) => {
                    self.received += chunk.len();
                    if let Err(refusal) = ensure_within_limit(self.received) {
                        break self.error_event(&refusal);
                    }
                    self.lines.push(&chunk);
                }
                Ok(None) => break self.lines.unfinished().to_vec(),
                Err(refusal) => break self.error_event(&refusal),
            }
        };
        self.upstream = None;
        let mut events = self.filter.push(Event::new(last_line, &self.app.redactor));
        events.extend(self.filter.release());
        Some(events)
    }

    /// The status has been sent, so a failure becomes an event, as it does at OpenAI.
    fn error_event(&self, refusal: &Refusal) -> Vec<u8> {
        (self.app.on_failure)(refusal.status, &refusal.message);
        format!("\ndata: {}\n\n", refusal.to_json()).into_bytes()
    }
}
