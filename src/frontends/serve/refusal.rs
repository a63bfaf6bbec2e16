//! The server's own errors, in the shape of OpenAI's.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use hyper::ext::ReasonPhrase;
use serde_json::{Value, json};

use crate::markdown::plain::{one_line, shortened};
use crate::{Code, Error};

const MAX_REASON_CHARS: usize = 400;

pub struct Refusal {
    pub status: StatusCode,
    code: &'static str,
    pub message: String,
}

/// Marks a response whose cause the person who runs the server should see.
#[derive(Clone)]
pub struct FailureMessage(pub String);

impl Refusal {
    pub fn new(status: StatusCode, code: &'static str, message: impl Into<String>) -> Self {
        Self { status, code, message: message.into() }
    }

    pub fn bad_request(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, Code::Usage.as_str(), message)
    }

    pub fn bad_gateway(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_GATEWAY, Code::ModelFailed.as_str(), message)
    }

    pub fn overloaded(limit: &str) -> Self {
        let message = format!("the server is at its limit of {limit}; try again in a moment");
        Self::new(StatusCode::SERVICE_UNAVAILABLE, Code::Busy.as_str(), message)
    }

    pub fn no_such_route(status: StatusCode) -> Self {
        let message = "there is no such route; the routes are POST /v1/chat/completions, GET /v1/models, \
                       POST /api/TOOL and POST /mcp";
        Self::new(status, "unknown-route", message)
    }

    pub fn to_json(&self) -> Value {
        let kind = match self.status {
            StatusCode::UNAUTHORIZED => "authentication_error",
            StatusCode::FORBIDDEN => "permission_error",
            status if status.is_client_error() => "invalid_request_error",
            _ => "server_error",
        };
        let message = format!("Palimpsest: {}", self.message);
        json!({"error": {"message": message, "type": kind, "param": null, "code": self.code}})
    }
}

/// A chat program shows only the message, so the file and the hint go into it.
impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::new(status_of(error.code()), error.code().as_str(), error.in_one_line())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let mut response = json_response(self.status, &self.to_json());
        if self.status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        // Every MCP host asks for a stream with GET, so that refusal is not worth reporting.
        if self.status != StatusCode::METHOD_NOT_ALLOWED {
            explain(&mut response, &self.message);
        }
        response
    }
}

pub fn json_response(status: StatusCode, json: &Value) -> Response {
    let mut response =
        (status, [(header::CONTENT_TYPE, "application/json")], json.to_string()).into_response();
    if status == StatusCode::SERVICE_UNAVAILABLE {
        response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
    }
    response
}

/// Puts `message` in the status line, which is all that SillyTavern shows of an error when it is not streaming.
pub fn explain(response: &mut Response, message: &str) {
    let message = shortened(&one_line(message), MAX_REASON_CHARS);
    let status = response.status().canonical_reason().unwrap_or("Error");
    let ascii = message.replace('…', "...").replace(|c: char| !c.is_ascii(), "?");
    if let Ok(reason) = ReasonPhrase::try_from(format!("{status}: {ascii}")) {
        response.extensions_mut().insert(reason);
    }
    response.extensions_mut().insert(FailureMessage(message));
}

pub fn status_of(code: Code) -> StatusCode {
    match code {
        Code::Usage | Code::InvalidValue | Code::WrongTool | Code::BudgetTooSmall => StatusCode::BAD_REQUEST,
        Code::Forbidden | Code::UnsafePath => StatusCode::FORBIDDEN,
        Code::UnknownTool | Code::UnknownName | Code::UnknownEvent => StatusCode::NOT_FOUND,
        Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        // Not 409, because OpenAI's clients retry a request that gets it.
        Code::AmbiguousName
        | Code::NameTaken
        | Code::PathTaken
        | Code::BrokenNote
        | Code::NotEnough
        | Code::NotHeld
        | Code::RuledOut
        | Code::NothingToUndo
        | Code::UndoConflict
        | Code::BadProposal => StatusCode::UNPROCESSABLE_ENTITY,
        Code::NoCampaign | Code::BadSettings | Code::NewerFormat | Code::GitFailed | Code::Io => {
            StatusCode::INTERNAL_SERVER_ERROR
        }
        Code::NoEndpoint | Code::ModelFailed => StatusCode::BAD_GATEWAY,
        Code::Busy | Code::Changed => StatusCode::SERVICE_UNAVAILABLE,
    }
}
