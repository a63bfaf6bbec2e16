//! What a tool is. One struct with its doc comments gives the subcommand, the JSON arguments, the
//! MCP schema and the reference page.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::draft::Draft;
use crate::error::{Problem, Result};
use crate::view::View;

/// What a struct's fields cannot say about a tool.
#[derive(Debug, Clone, Copy)]
pub struct Spec {
    pub name: &'static str,
    /// The arguments that the command line takes without a flag, in order.
    pub positional: &'static [&'static str],
    /// What follows the command's name in its example.
    pub example: &'static str,
    pub needs_reason: bool,
    /// What `secret` does beyond hiding the reason, where it does more.
    pub secret: Option<&'static str>,
    /// The argument that holds a whole file. It has that file's limit, and the ledger does not repeat it.
    pub file: Option<&'static str>,
}

impl Spec {
    pub const fn new(name: &'static str, positional: &'static [&'static str], example: &'static str) -> Self {
        Self { name, positional, example, needs_reason: false, secret: None, file: None }
    }

    pub const fn needing_reason(self) -> Self {
        Self { needs_reason: true, ..self }
    }

    pub const fn with_file(self, argument: &'static str) -> Self {
        Self { file: Some(argument), ..self }
    }

    pub const fn hiding(self, what: &'static str) -> Self {
        Self { secret: Some(what), ..self }
    }
}

pub trait WriteTool: DeserializeOwned + JsonSchema {
    const SPEC: Spec;

    /// Makes the edits, and says in one line what they come to.
    fn plan(&self, draft: &mut Draft) -> Result<String>;
}

pub trait ReadTool: DeserializeOwned + JsonSchema {
    const SPEC: Spec;

    fn read(&self, view: &View<'_>) -> Result<Answer>;
}

/// A result for programs and for people.
#[derive(Debug, Clone)]
pub struct Answer {
    pub json: Value,
    pub text: String,
    /// The answer is that something is wrong, though the call was made.
    pub failed: bool,
    pub warnings: Vec<Problem>,
}

impl Answer {
    pub fn new(json: Value, text: impl Into<String>) -> Self {
        Self { json, text: text.into(), failed: false, warnings: Vec::new() }
    }

    /// One line for each entry, or `empty` if there are none.
    pub fn listing(json: Value, lines: impl IntoIterator<Item = String>, empty: &str) -> Self {
        let text = lines.into_iter().collect::<Vec<_>>().join("\n");
        Self::new(json, if text.is_empty() { empty } else { &text })
    }
}
