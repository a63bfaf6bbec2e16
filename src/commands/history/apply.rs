use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::commands::registry;
use crate::engine::command::CommandSpec;
use crate::engine::command::Role;
use crate::engine::command::call::Call;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::{self, Lookup};

const MOST_CALLS: usize = 1000;

/// Make several calls as one commit; later ones see what earlier ones did
///
/// One bad call changes nothing, and is named. With a `turn` that has been used, it first takes back all
/// that the turn did and proposed, so a regenerated reply never counts twice.
#[derive(Deserialize, JsonSchema)]
pub struct Apply {
    /// A list of {"tool", "args"}; on the command line, a file that holds it, or standard input
    calls: Vec<Value>,
}

pub const SPEC: CommandSpec = CommandSpec::new("apply", &["calls"], "turn-12.json --agent --turn 12");

pub fn unpack(args: Value) -> Result<Vec<Call>> {
    parse(&crate::engine::command::parse::<Apply>(args)?.calls)
}

pub fn parse(calls: &[Value]) -> Result<Vec<Call>> {
    if calls.len() > MOST_CALLS {
        return Err(Error::new(Code::TooLarge, "a batch is limited to 1,000 calls")
            .in_argument("calls")
            .with_hint("send it in parts"));
    }
    calls
        .iter()
        .enumerate()
        .map(|(index, call)| {
            parse_one(call).map_err(|error| error.during(format_args!("call {}", index + 1)))
        })
        .collect()
}

/// Reads `{"tool", "args"}`: a call that can be part of a batch.
fn parse_one(call: &Value) -> Result<Call> {
    let shape = || {
        Error::new(Code::Usage, "a call is an object with `tool` and `args`")
            .with_hint(r#"write it like {"tool": "advance_clock", "args": {"thread": "…", "reason": "…"}}"#)
    };
    let is_known = |key: &String| ["tool", "args"].iter().any(|known| fields::same_key(known, key));
    let tool = call
        .text("tool")
        .filter(|_| call.as_object().is_some_and(|call| call.keys().all(is_known)))
        .ok_or_else(shape)?;
    let call = registry::parse_call(&tool, call.raw("args").unwrap_or_default())?;
    if !call.is_write() || call.definition.role != Role::Story {
        return Err(Error::new(
            Code::Usage,
            format!("`{}` cannot be part of a batch", call.definition.spec.name),
        )
        .with_hint("call it by itself"));
    }
    match ["turn", "request_id", "dry_run"].into_iter().find(|key| call.args.contains_key(*key)) {
        Some(key) => Err(Error::new(Code::Usage, format!("`{key}` belongs to the whole batch"))
            .in_argument(key)
            .with_hint("pass it to `apply`")),
        None => Ok(call),
    }
}
