//! Reads a request's body, within limits of size and time.

use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::StatusCode;
use futures_util::StreamExt;
use tokio::time::{Instant, timeout_at};

use super::refusal::Refusal;
use crate::Code;
use crate::markdown::json::ensure_within_value_limit;

/// A chat may carry images.
pub const CHAT_LIMIT_MIB: usize = 32;
pub const TOOL_LIMIT_MIB: usize = 8;
const SILENCE_LIMIT: Duration = Duration::from_secs(15);
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// The body as text, without a byte order mark. A length past the limit is refused before any of it is read.
pub async fn read(body: Body, limit_mib: usize) -> Result<String, Refusal> {
    let too_large = || {
        let message = format!("the request is past the limit of {limit_mib} MiB");
        Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, Code::TooLarge.as_str(), message)
    };
    let limit = limit_mib << 20;
    if HttpBody::size_hint(&body).lower() > limit as u64 {
        return Err(too_large());
    }
    let deadline = Instant::now() + TIME_LIMIT;
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
    while let Some(chunk) = timeout_at(deadline.min(Instant::now() + SILENCE_LIMIT), chunks.next())
        .await
        .map_err(|_| too_slow())?
    {
        let chunk = chunk.map_err(|_| Refusal::bad_request("the request's body broke off"))?;
        if bytes.len() + chunk.len() > limit {
            return Err(too_large());
        }
        bytes.extend_from_slice(&chunk);
    }
    let mut text = String::from_utf8(bytes).map_err(|_| {
        Refusal::bad_request("the request's body is not UTF-8; send JSON, and do not compress it")
    })?;
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    ensure_within_value_limit(&text)?;
    Ok(text)
}

fn too_slow() -> Refusal {
    let message = format!(
        "the request's body took over {} seconds, or stopped for {}",
        TIME_LIMIT.as_secs(),
        SILENCE_LIMIT.as_secs()
    );
    Refusal::new(StatusCode::REQUEST_TIMEOUT, "too-slow", message)
}
