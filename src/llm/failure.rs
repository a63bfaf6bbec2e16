//! Why a request to a chat endpoint failed, read from the many shapes that servers give their errors.

use std::io;
use std::time::Duration;

use serde_json::Value;

/// How llama.cpp, OpenAI, vLLM, LM Studio, Anthropic and Gemini say that a prompt does not fit, in lower case.
const OVERFLOW_PHRASES: [&str; 8] = [
    "exceed_context_size",
    "context_length_exceeded",
    "context length",
    "context size",
    "context window",
    "context limit",
    "prompt is too long",
    "input token count",
];

pub const LARGER_CONTEXT: &str =
    "give the model a larger context (llama.cpp: `-c 16384`; Ollama: OLLAMA_CONTEXT_LENGTH=16384)";

/// The causes of failure that each get their own advice.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// The prompt does not fit in the model's context.
    Overflow,
    /// The model refused, or the provider's filter did.
    Declined,
    /// The answer reached the limit on its tokens.
    OutOfTokens,
    UntrustedCertificate,
    /// No connection was made, or it broke.
    Unreachable,
    Other,
}

/// Why one request gave no usable answer.
#[derive(Debug)]
pub struct Failure {
    pub message: String,
    pub cause: Cause,
    pub http_status: Option<u16>,
    /// True if sending the same request again may succeed.
    pub is_retryable: bool,
    /// The pause that the server asked for.
    pub retry_after: Option<Duration>,
}

impl Failure {
    pub fn retryable(message: impl Into<String>) -> Self {
        let message = message.into();
        Self { message, cause: Cause::Other, http_status: None, is_retryable: true, retry_after: None }
    }

    pub fn permanent(cause: Cause, message: impl Into<String>) -> Self {
        Self { cause, is_retryable: false, ..Self::retryable(message) }
    }

    fn unreachable(message: String) -> Self {
        Self { cause: Cause::Unreachable, ..Self::retryable(message) }
    }

    /// Reads the body of a response whose status is not 200.
    pub fn from_status(status: u16, body: &str) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let message = error_in(&json).map_or_else(|| body.to_owned(), message_of);
        Self::from_server(Some(status), format!("HTTP {status}: {message}"), body, error_in(&json))
    }

    /// Reads an error that came with the status 200, as one in the middle of a stream must.
    pub fn from_answer(json: &Value) -> Option<Self> {
        let error = error_in(json).or_else(|| error_in(&json["choices"]))?;
        let code = error["code"].as_u64().and_then(|code| u16::try_from(code).ok());
        let status = code.filter(|code| (400..600).contains(code));
        Some(Self::from_server(status, message_of(error), &error.to_string(), Some(error)))
    }

    /// For a request that got no answer: true unless the server objects to what it was asked.
    pub fn is_outage(&self) -> bool {
        !matches!(self.cause, Cause::Overflow | Cause::Declined)
            && !matches!(self.http_status, Some(400 | 413 | 422))
    }

    /// What the user can do about it. `is_narration` tells the narrator's requests from the state reader's.
    pub fn advice(&self, is_narration: bool) -> String {
        let advice = match (self.cause, self.http_status) {
            (Cause::Overflow | Cause::OutOfTokens, _) if is_narration => {
                return format!("send less with `--history` or `--budget`, or {LARGER_CONTEXT}");
            }
            (Cause::Overflow, _) => LARGER_CONTEXT,
            (Cause::OutOfTokens, _) => return format!("try `--reader-effort none`, or {LARGER_CONTEXT}"),
            (Cause::Declined, _) if is_narration => "put it in other words, or use another model",
            (Cause::Declined, _) => "have another model read it, with `--reader-model`",
            (Cause::UntrustedCertificate, _) => {
                "check the URL; to trust your own authority, add it to the system's, or name its file in SSL_CERT_FILE"
            }
            (Cause::Unreachable, _) => "check the URL, and that the server is running",
            (_, Some(401 | 403)) => "check the key",
            (_, Some(402)) => "check the account's credit",
            (_, Some(300..=404)) => "check the URL and the model's name",
            _ => match self.retry_after {
                Some(pause) => return format!("the server asks for a pause of {} seconds", pause.as_secs()),
                None => "check that the server is running, and that the model is large enough",
            },
        };
        advice.to_owned()
    }

    fn from_server(http_status: Option<u16>, message: String, body: &str, error: Option<&Value>) -> Self {
        let body = body.to_lowercase();
        // A rate limit may speak of tokens too.
        if http_status != Some(429) && OVERFLOW_PHRASES.iter().any(|phrase| body.contains(phrase)) {
            let message = format!("the prompt does not fit in the model's context ({message})");
            return Self { http_status, ..Self::permanent(Cause::Overflow, message) };
        }
        if error.is_some_and(|error| error["code"] == "content_filter") {
            return Self { http_status, ..Self::permanent(Cause::Declined, message) };
        }
        Self {
            message,
            cause: Cause::Other,
            http_status,
            is_retryable: matches!(http_status, None | Some(408 | 429 | 500..)),
            retry_after: error.and_then(retry_delay),
        }
    }
}

impl From<ureq::Error> for Failure {
    fn from(cause: ureq::Error) -> Self {
        match cause {
            // rustls's own error type arrives wrapped in either of two others, and only its words tell it apart.
            _ if cause.to_string().contains("invalid peer certificate") => {
                Self::permanent(Cause::UntrustedCertificate, cause.to_string())
            }
            ureq::Error::Timeout(_) => Self::retryable("it timed out"),
            ureq::Error::Io(cause) => Self::unreachable(format!("the connection failed: {cause}")),
            ureq::Error::Protocol(_) | ureq::Error::ConnectionFailed => Self::unreachable(cause.to_string()),
            ureq::Error::HostNotFound => Self::permanent(Cause::Unreachable, cause.to_string()),
            _ => Self::permanent(Cause::Other, cause.to_string()),
        }
    }
}

impl From<io::Error> for Failure {
    /// ureq wraps its own errors, such as a timeout, in the I/O errors of a body. This unwraps them.
    fn from(cause: io::Error) -> Self {
        ureq::Error::from(cause).into()
    }
}

/// The value of `error` in `{"error": …}`. Gemini puts that object in a list.
fn error_in(json: &Value) -> Option<&Value> {
    json.get(0).unwrap_or(json).get("error").filter(|error| !error.is_null())
}

/// The provider's own answer, which OpenRouter passes on in `metadata.raw`: as JSON in a string, or as plain text.
fn provider_answer(error: &Value) -> Option<Value> {
    match &error["metadata"]["raw"] {
        Value::Null => None,
        Value::String(text) => Some(serde_json::from_str(text).unwrap_or_else(|_| text.as_str().into())),
        other => Some(other.clone()),
    }
}

/// The words of `{"message": "…"}` or of `"…"`, and the provider's after them. Any other error is returned as JSON.
fn message_of(error: &Value) -> String {
    let words = |error: &Value| {
        error["message"].as_str().or(error.as_str()).map_or_else(|| error.to_string(), str::to_owned)
    };
    match provider_answer(error) {
        Some(answer) => format!("{}: {}", words(error), words(error_in(&answer).unwrap_or(&answer))),
        None => words(error),
    }
}

/// Gemini sends no `Retry-After`. One of its error's `details` has a `retryDelay` such as `45.837906927s`.
fn retry_delay(error: &Value) -> Option<Duration> {
    let provider_answer = provider_answer(error);
    let error = provider_answer.as_ref().and_then(error_in).unwrap_or(error);
    let delay = error["details"].as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
}
