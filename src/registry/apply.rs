use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::call::Call;
use crate::draft::Draft;
use crate::error::{Code, Error, Result};
use crate::tool::Spec;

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

pub const SPEC: Spec = Spec::new("apply", &["calls"], "turn-12.json --agent --turn 12");

impl Apply {
    pub fn calls(&self) -> Result<Vec<Call>> {
        parse(&self.calls)
    }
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
            Call::from_json(call).map_err(|error| error.during(format_args!("call {}", index + 1)))
        })
        .collect()
}

/// Plans one call of a batch, and names it in any error.
pub fn plan_one(draft: &mut Draft, calls: &[Call], index: usize) -> Result<()> {
    calls[index]
        .plan(draft)
        .map_err(|error| error.during(format_args!("call {} ({})", index + 1, calls[index].entry.spec.name)))
}
