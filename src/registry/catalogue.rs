//! The tools as data: for front ends, and for the `tools` command.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{ENTRIES, Entry, Group, Role};
use crate::error::Result;
use crate::note::Fields;
use crate::tool::{Answer, ReadTool, Spec};
use crate::view::View;

/// A tool that [`Vault::call`](crate::Vault::call) accepts.
#[derive(Debug, Clone, Copy)]
pub struct Tool(pub(crate) &'static Entry);

/// Every tool, in the order of the manual.
pub fn tools() -> impl Iterator<Item = Tool> {
    ENTRIES.iter().map(Tool)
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

impl Group {
    pub const fn title(self) -> &'static str {
        match self {
            Self::Look => "Look things up",
            Self::People => "People, places and things",
            Self::Threads => "Threads, clocks and fronts",
            Self::World => "Scene, time and sessions",
            Self::Knowledge => "Knowledge and secrets",
            Self::History => "History and review",
            Self::Files => "Check and exchange",
        }
    }
}

impl Entry {
    /// The struct's own schema, without what clients stumble on, and with the arguments of every write.
    pub fn schema(&self) -> Value {
        let own = (self.own_schema)();
        let mut properties: Fields = own["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, schema)| (name.clone(), plain(schema)))
            .collect();
        let mut required = own["required"].as_array().cloned().unwrap_or_default();
        let mut add = |name: &str, kind: &str, description: &str| {
            let mut schema = json!({"type": kind, "description": description});
            if kind == "array" {
                schema["items"] = json!({"type": "string"});
            }
            properties.insert(name.to_owned(), schema);
        };
        if self.plan.is_some() || self.role == Role::Batch {
            add("reason", "string", "Why");
            required.extend(self.spec.needs_reason.then(|| "reason".into()));
        }
        if self.plan.is_some() && self.role == Role::Story {
            add("secret", "boolean", self.spec.secret.unwrap_or("Keep the reason from the narrator"));
        }
        if self.writes() && matches!(self.role, Role::Story | Role::Batch) {
            add("because", "array", "The event that caused this one");
            add("unsure", "boolean", "An agent is not certain, so the GM decides");
        }
        if self.writes() && self.role != Role::Decision {
            add("turn", "string", "The turn that it belongs to");
        }
        if self.writes() {
            add("request_id", "string", "A retry with the same id returns the first receipt");
            add("dry_run", "boolean", "Show the diff, and change nothing");
        }
        let paragraphs =
            own["description"].as_str().unwrap_or_default().split("\n\n").map(crate::note::plain::one_line);
        json!({
            "type": "object",
            "description": paragraphs.collect::<Vec<_>>().join("\n\n"),
            "properties": properties,
            "required": required,
            "additionalProperties": false,
        })
    }
}

/// An optional argument is one that is not required, so `null` is no part of its type.
fn plain(schema: &Value) -> Value {
    let mut plain = Fields::new();
    let not_null = |all: &Value| -> Vec<Value> {
        crate::note::fields::list(all)
            .iter()
            .filter(|one| !one.is_null() && *one != "null")
            .cloned()
            .collect()
    };
    for (key, value) in schema.as_object().into_iter().flatten() {
        let value = match key.as_str() {
            "type" => not_null(value).pop().unwrap_or_default(),
            "enum" => not_null(value).into(),
            "items" => self::plain(value),
            "description" | "minimum" => value.clone(),
            _ => continue,
        };
        plain.insert(key.clone(), value);
    }
    plain.into()
}

/// List the tools; with --json, also the schema of each one's arguments
#[derive(Deserialize, JsonSchema)]
pub struct ListTools {}

impl ReadTool for ListTools {
    const SPEC: Spec = Spec::new("tools", &[], "--json");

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
