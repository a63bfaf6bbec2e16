use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::error::Result;
use crate::tool::{Answer, ReadTool, Spec};
use crate::view::View;

pub const INSTRUCTIONS: &str = include_str!("prompt.md");

/// Print the instructions for a model that narrates with these tools
#[derive(Deserialize, JsonSchema)]
pub struct Prompt {}

impl ReadTool for Prompt {
    const SPEC: Spec = Spec::new("prompt", &[], "");

    fn read(&self, _: &View<'_>) -> Result<Answer> {
        Ok(Self::answer())
    }
}

impl Prompt {
    pub fn answer() -> Answer {
        Answer::new(json!({"text": INSTRUCTIONS}), INSTRUCTIONS)
    }
}
