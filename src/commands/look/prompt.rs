use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::engine::command::{Answer, CommandSpec, ReadCommand};
use crate::engine::visibility::View;
use crate::error::Result;

pub const INSTRUCTIONS: &str = include_str!("prompt.md");

/// Print the instructions for a model that narrates with these tools
#[derive(Deserialize, JsonSchema)]
pub struct Prompt {}

impl ReadCommand for Prompt {
    const SPEC: CommandSpec = CommandSpec::new("prompt", &[], "");
    type Output = Answer;

    fn read(&self, _: &View<'_>) -> Result<Answer> {
        Ok(Self::answer())
    }
}

impl Prompt {
    pub fn answer() -> Answer {
        Answer::new(json!({"text": INSTRUCTIONS}), INSTRUCTIONS)
    }
}
