//! What the front ends and the state reader need to know about a [`Tool`], beyond its public methods.

use serde_json::Value;

#[cfg(feature = "cli")]
use super::Reply;
#[cfg(all(feature = "cli", feature = "internals"))]
use crate::commands::files::check::LINTS;
#[cfg(feature = "mcp")]
pub use crate::commands::look::prompt::INSTRUCTIONS;
use crate::commands::look::tools::Tool;
#[cfg(feature = "cli")]
use crate::commands::look::{prompt::Prompt, tools::ListTools};
use crate::commands::registry;
#[cfg(feature = "cli")]
pub use crate::engine::command::Group;
#[cfg(feature = "mcp")]
use crate::engine::command::Role;
#[cfg(feature = "cli")]
pub use crate::engine::command::call::{AS_OF, past_is_for_reading};
use crate::error::Result;
#[cfg(all(feature = "cli", feature = "internals"))]
use crate::error::Severity;
use crate::markdown::fields::Lookup;

/// One argument of a tool.
#[derive(Debug, Clone)]
pub struct Argument {
    /// Its name in JSON, such as `due_day`.
    pub name: String,
    pub value_type: ArgumentType,
    pub is_required: bool,
    /// The only values that it accepts. Empty if there is no such list.
    pub choices: Vec<String>,
    #[cfg(feature = "cli")]
    pub description: Option<String>,
    /// Its JSON Schema, for passing on to a model.
    #[cfg(any(feature = "llm", feature = "mcp"))]
    pub schema: Value,
}

/// The JSON type of an argument.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ArgumentType {
    Text,
    Boolean,
    Integer,
    Number,
    Array,
    Object,
}

impl Argument {
    pub fn new(name: &str, schema: Value, is_required: bool) -> Self {
        let value_type = match schema["type"].as_str() {
            Some("boolean") => ArgumentType::Boolean,
            Some("integer") => ArgumentType::Integer,
            Some("number") => ArgumentType::Number,
            Some("array") => ArgumentType::Array,
            Some("object") => ArgumentType::Object,
            _ => ArgumentType::Text,
        };
        Self {
            name: name.to_owned(),
            value_type,
            is_required,
            choices: schema.texts("enum"),
            #[cfg(feature = "cli")]
            description: schema.text("description"),
            #[cfg(any(feature = "llm", feature = "mcp"))]
            schema,
        }
    }
}

impl Tool {
    /// The tool of this name, spelt with `_` or `-`.
    pub(crate) fn find(name: &str) -> Result<Self> {
        registry::find(name).map(Self)
    }

    /// Its arguments, in the order of its schema.
    pub(crate) fn arguments(self) -> Vec<Argument> {
        let mut schema = self.schema();
        let required = schema.texts("required");
        let Value::Object(properties) = schema["properties"].take() else { return Vec::new() };
        properties
            .into_iter()
            .map(|(name, schema)| Argument::new(&name, schema, required.contains(&name)))
            .collect()
    }
}

#[cfg(feature = "cli")]
impl Tool {
    pub(crate) fn group(self) -> Group {
        self.0.group
    }

    /// The arguments that the command line takes without a flag, in order.
    pub(crate) fn positional(self) -> &'static [&'static str] {
        self.0.spec.positional
    }

    /// What follows the command's name in its example.
    pub(crate) fn example(self) -> &'static str {
        self.0.spec.example
    }

    /// The argument that holds the contents of a file, as `data` does for `import`.
    pub(crate) fn file_argument(self) -> Option<&'static str> {
        self.0.spec.file
    }

    /// True if `secret` does more for this tool than hide the reason.
    #[cfg(feature = "internals")]
    pub(crate) fn has_custom_secret_help(self) -> bool {
        self.0.spec.secret.is_some()
    }

    /// The reply of `tools` or `prompt`, which is the same for every campaign. `None` for any other tool.
    pub(crate) fn reply_without_campaign(self) -> Option<Reply> {
        match self.name() {
            "tools" => Some(Reply::of(ListTools::answer(), Vec::new())),
            "prompt" => Some(Reply::of(Prompt::answer(), Vec::new())),
            _ => None,
        }
    }
}

#[cfg(feature = "mcp")]
impl Tool {
    /// True if every call of it is a write. `check` is not such a tool, since it writes only with `fix`.
    pub(crate) fn always_writes(self) -> bool {
        self.0.read.is_none()
    }

    /// True for `approve`, `reject` and `review`, which are for a person.
    pub(crate) fn decides_proposals(self) -> bool {
        self.0.role == Role::Decision
    }
}

/// Each code that `check` can report, with its usual severity and its meaning.
#[cfg(all(feature = "cli", feature = "internals"))]
pub fn problem_codes() -> impl Iterator<Item = (&'static str, Severity, &'static str)> {
    LINTS.iter().flat_map(|check| check.codes).copied()
}
