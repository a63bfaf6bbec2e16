use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::commands::registry;
use crate::commands::world::transcribe;
use crate::engine::command::call::Call;
use crate::engine::command::{self, CommandSpec, NonExhaustive, Role};
use crate::error::{Code, Error, Result};
use crate::markdown::fields::{Lookup, same_key};

const MAX_CALLS: usize = 1000;
/// The arguments that `apply` takes for the whole batch, and that no call inside it may have.
const BATCH_ARGUMENTS: [&str; 3] = ["turn", "request_id", "dry_run"];

/// Make several calls as one commit; later ones see what earlier ones did
///
/// One bad call changes nothing, and is named. With a `turn` that has been used, it first takes back all
/// that the turn did and proposed, so a regenerated reply never counts twice.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Apply {
    /// A list of {"tool", "args"}; on the command line, a file that holds it, or standard input
    pub calls: Vec<Value>,
    /// The player's words, for the transcript
    pub message: Option<String>,
    /// The narrator's whole reply, for the transcript
    pub reply: Option<String>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

pub const SPEC: CommandSpec = CommandSpec::new("apply", &["calls"], "turn-12.json --agent --turn 12");

/// Returns the calls in the arguments of `apply`. If there is a `message` or a `reply`, a last call adds it
/// to the transcript.
pub fn unpack(args: Value) -> Result<Vec<Call>> {
    let Apply { calls, message, reply, .. } = command::parse(args)?;
    let mut calls = parse(&calls)?;
    if [&message, &reply].into_iter().flatten().any(|text| !text.trim().is_empty()) {
        calls.push(Call::new(&transcribe::EXCHANGE, &json!({"message": message, "reply": reply}))?);
    }
    Ok(calls)
}

/// Reads a list of `{"tool", "args"}`. An error names the first call that cannot be part of a batch.
pub fn parse(calls: &[Value]) -> Result<Vec<Call>> {
    if calls.len() > MAX_CALLS {
        return Err(Error::new(Code::TooLarge, "a batch is limited to 1,000 calls")
            .in_argument("calls")
            .with_hint("send it in parts"));
    }
    let mut parsed = Vec::new();
    for (number, call) in (1..).zip(calls) {
        parsed.push(parse_call(call).map_err(|error| error.during(format_args!("call {number}")))?);
    }
    Ok(parsed)
}

fn parse_call(json: &Value) -> Result<Call> {
    let Some(tool) = tool_name(json) else {
        return Err(Error::new(Code::Usage, "a call is an object with `tool` and `args`").with_hint(
            r#"write it like {"tool": "advance_clock", "args": {"thread": "…", "reason": "…"}}"#,
        ));
    };
    let args = json.raw("args").unwrap_or_default();
    // A proposal to replace a turn includes the call that writes the new transcript.
    if tool == transcribe::EXCHANGE.spec.name {
        return Call::new(&transcribe::EXCHANGE, args);
    }
    let call = registry::parse_call(&tool, args)?;
    if !call.is_write() || call.definition.role != Role::Story {
        let message = format!("`{}` cannot be part of a batch", call.definition.spec.name);
        return Err(Error::new(Code::Usage, message).with_hint("call it by itself"));
    }
    if let Some(key) = BATCH_ARGUMENTS.into_iter().find(|key| call.args.contains_key(*key)) {
        return Err(Error::new(Code::Usage, format!("`{key}` belongs to the whole batch"))
            .in_argument(key)
            .with_hint("pass it to `apply`"));
    }
    Ok(call)
}

/// The `tool` of a call. Returns `None` unless `json` is an object with no keys but `tool` and `args`.
fn tool_name(json: &Value) -> Option<String> {
    let has_other_keys = json.as_object()?.keys().any(|key| !same_key(key, "tool") && !same_key(key, "args"));
    if has_other_keys { None } else { json.text("tool") }
}
