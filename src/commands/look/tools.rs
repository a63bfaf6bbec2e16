//! The tools as data: for front ends, and for the `tools` command.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::commands::registry::COMMANDS;
use crate::engine::command::{Answer, CommandDefinition, CommandSpec, ReadCommand};
use crate::engine::visibility::View;
use crate::error::Result;

/// A tool that [`Vault::call`](crate::Vault::call) accepts.
#[derive(Debug, Clone, Copy)]
pub struct Tool(pub(crate) &'static CommandDefinition);

/// Every tool, in the order of the manual.
pub fn tools() -> impl Iterator<Item = Tool> {
    COMMANDS.iter().map(Tool)
}

impl Tool {
    /// Its name in JSON, such as `advance_clock`.
    pub fn name(&self) -> &'static str {
        self.0.spec.name
    }

    /// What it does: a line, and sometimes a paragraph after it.
    pub fn description(&self) -> String {
        self.0.schema()["description"].as_str().unwrap_or_default().to_owned()
    }

    /// Whether it can change the campaign.
    pub fn writes(&self) -> bool {
        self.0.writes()
    }

    /// The JSON Schema of its arguments.
    pub fn schema(&self) -> Value {
        self.0.schema()
    }
}

/// List the tools; with --json, also the schema of each one's arguments
#[derive(Deserialize, JsonSchema)]
pub struct ListTools {}

impl ReadCommand for ListTools {
    const SPEC: CommandSpec = CommandSpec::new("tools", &[], "--json");
    type Output = Answer;

    fn read(&self, _: &View<'_>) -> Result<Answer> {
        Ok(Self::answer())
    }
}

impl ListTools {
    pub fn answer() -> Answer {
        let described = tools().map(|tool| {
            let example = format!("palimpsest {} {}", tool.name().replace('_', "-"), tool.0.spec.example);
            json!({
                "name": tool.name(), "group": tool.0.group.title(), "description": tool.description(),
                "example": example.trim_end(), "writes": tool.writes(), "input_schema": tool.schema(),
            })
        });
        let lines = tools().map(|tool| {
            format!("{:22} {}", tool.name(), tool.description().lines().next().unwrap_or_default())
        });
        Answer::listing(json!({"tools": described.collect::<Vec<_>>()}), lines, "")
    }
}
