//! `POST /api/TOOL`: takes a tool's arguments, and returns what `--json` would print.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode};
use axum::response::Response;
use serde_json::json;

use super::refusal::{Refusal, json_response, status_of};
use super::{App, blocking, body};
use crate::frontends::mcp::ServedTools;
use crate::markdown::Fields;
use crate::markdown::plain::{one_line, shortened};
use crate::vault::Form;
use crate::{Code, Error, Reply, Result, Tool, Vault};

/// Some clients refuse a response whose head is over 16 KiB.
const MAX_WARNINGS: usize = 10;
const MAX_WARNING_CHARS: usize = 300;

pub struct Api {
    vault: Vault,
    tools: ServedTools,
}

impl Api {
    pub fn new(vault: &Vault, tools: ServedTools) -> Self {
        Self { vault: vault.for_agent().for_caller(tools.caller()), tools }
    }

    fn call(&self, name: &str, body: &str) -> Result<Reply> {
        let tool = Tool::find(name).map_err(|error| error.for_caller(&self.tools.caller()))?;
        self.tools.ensure_is_served(tool, self.vault.audience())?;
        let args = parse_arguments(body)?;
        if tool.name() == "apply" {
            self.tools.ensure_batch_is_served(&args)?;
        }
        self.vault.call_for(tool.name(), args.into(), Form::Json)
    }
}

pub(super) async fn call(State(app): State<Arc<App>>, request: Request) -> Result<Response, Refusal> {
    let permit = app.admit()?;
    let name = request.uri().path().trim_start_matches("/api/").to_owned();
    let body = body::read(request.into_body(), body::TOOL_LIMIT_MIB).await?;
    blocking(move || {
        let _permit = permit;
        match app.api.call(&name, &body) {
            Ok(reply) => reply_response(&reply),
            Err(error) => json_response(status_of(error.code()), &json!({"error": error})),
        }
    })
    .await
}

fn parse_arguments(body: &str) -> Result<Fields> {
    if body.trim().is_empty() {
        return Ok(Fields::new());
    }
    serde_json::from_str(body).map_err(|cause| {
        Error::new(Code::Usage, format!("the body is not a JSON object: {cause}"))
            .with_hint("send the tool's arguments by name, as in {\"name\": \"marlena\"}")
    })
}

/// `--json` prints warnings apart from the JSON, so here they are headers.
fn reply_response(reply: &Reply) -> Response {
    let mut response = json_response(StatusCode::OK, &reply.json);
    for warning in reply.warnings.iter().take(MAX_WARNINGS) {
        let line = shortened(&one_line(&warning.to_string()), MAX_WARNING_CHARS);
        if let Ok(value) = HeaderValue::from_bytes(line.as_bytes()) {
            response.headers_mut().append("palimpsest-warning", value);
        }
    }
    response
}
