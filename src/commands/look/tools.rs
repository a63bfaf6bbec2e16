//! The commands described as data, for front ends and for the `tools` command.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::padded;
use crate::commands::registry::COMMANDS;
#[cfg(feature = "cli")]
use crate::engine::command::Answer;
use crate::engine::command::{CommandDefinition, CommandSpec, NonExhaustive, ReadCommand, Render, lines_or};
use crate::engine::visibility::View;
use crate::error::Result;

const NAME_WIDTH: usize = 22;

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
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListTools {
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

/// The result of `tools`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ToolList {
    /// In the order of the manual.
    pub tools: Vec<ToolDescription>,
}

/// What a tool does, and how to call it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ToolDescription {
    /// Its name in JSON, such as `advance_clock`.
    pub name: &'static str,
    /// The heading that it is under in `--help`.
    pub group: &'static str,
    /// What it does: a line, and sometimes a paragraph after it.
    pub description: String,
    /// A command line that calls it.
    pub example: String,
    /// Whether it can change the campaign.
    pub writes: bool,
    /// The JSON Schema of its arguments.
    pub input_schema: Value,
}

impl ReadCommand for ListTools {
    const SPEC: CommandSpec = CommandSpec::new("tools", &[], "--json");
    type Output = ToolList;

    fn read(&self, _: &View<'_>) -> Result<ToolList> {
        Ok(Self::list())
    }
}

impl ListTools {
    /// Returns the rendered result, for a caller that has no campaign open.
    #[cfg(feature = "cli")]
    pub(crate) fn answer() -> Answer {
        Answer::render(&Self::list())
    }

    fn list() -> ToolList {
        ToolList { tools: tools().map(describe).collect() }
    }
}

fn describe(tool: Tool) -> ToolDescription {
    let example = format!("palimpsest {} {}", tool.name().replace('_', "-"), tool.0.spec.example);
    ToolDescription {
        name: tool.name(),
        group: tool.0.group.title(),
        description: tool.description(),
        example: example.trim_end().to_owned(),
        writes: tool.writes(),
        input_schema: tool.schema(),
    }
}

impl Render for ToolList {
    fn text(&self) -> String {
        let lines = self.tools.iter().map(|tool| {
            format!(
                "{} {}",
                padded(tool.name, NAME_WIDTH),
                tool.description.lines().next().unwrap_or_default()
            )
        });
        lines_or(lines, "")
    }
}
