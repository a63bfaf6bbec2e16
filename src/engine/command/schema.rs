//! The JSON Schema of a command's arguments.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::{Value, json};

use super::{CommandDefinition, Role, call};
use crate::markdown::Fields;
use crate::markdown::fields::list;
use crate::markdown::plain::one_line;

impl CommandDefinition {
    /// The JSON Schema of the command's arguments, including those that all writes or all reads share.
    pub fn schema(&self) -> Value {
        Value::clone(&self.shared_schema())
    }

    /// The same, built once for the whole process.
    pub fn shared_schema(&self) -> Arc<Value> {
        static SCHEMAS: Mutex<BTreeMap<&str, Arc<Value>>> = Mutex::new(BTreeMap::new());
        let mut schemas = SCHEMAS.lock().unwrap_or_else(PoisonError::into_inner);
        schemas.entry(self.spec.name).or_insert_with(|| Arc::new(self.build_schema())).clone()
    }

    fn build_schema(&self) -> Value {
        let derived = (self.struct_schema)();
        let mut properties: Fields = derived["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, schema)| (name.clone(), simplified(schema)))
            .collect();
        let mut required = derived["required"].as_array().cloned().unwrap_or_default();
        let mut add = |name: &str, kind: &str, description: &str| {
            let mut schema = json!({"type": kind, "description": description});
            if kind == "array" {
                schema["items"] = json!({"type": "string"});
            }
            properties.insert(name.to_owned(), schema);
        };
        if self.plan.is_some() || self.role == Role::Batch {
            add(call::REASON, "string", "Why it happens, in words for the Chronicle and the log");
            required.extend(self.spec.needs_reason.then(|| call::REASON.into()));
        }
        if self.plan.is_some() && self.role == Role::Story {
            add(call::SECRET, "boolean", self.spec.secret.unwrap_or("Keep the reason from the narrator"));
        }
        if self.writes() && matches!(self.role, Role::Story | Role::Batch) {
            add(call::BECAUSE, "array", "The event that caused this one");
            add(call::UNSURE, "boolean", "An agent is not certain, so the GM decides");
        }
        if self.writes() && self.role != Role::Decision {
            add(call::TURN, "string", "The turn that it belongs to");
        }
        if self.writes() {
            add(call::REQUEST_ID, "string", "A retry with the same id returns the first receipt");
            add(call::DRY_RUN, "boolean", "Show the diff, and change nothing");
        }
        if self.read.is_some() {
            add(call::AS_OF, "integer", "Read the campaign as it stood at the end of this session");
        }
        let paragraphs = derived["description"].as_str().unwrap_or_default().split("\n\n").map(one_line);
        json!({
            "type": "object",
            "description": paragraphs.collect::<Vec<_>>().join("\n\n"),
            "properties": properties,
            "required": required,
            "additionalProperties": false,
        })
    }
}

/// Keeps only the keywords that every MCP client accepts. An optional argument is just not required, so
/// `null` is taken out of its type.
fn simplified(schema: &Value) -> Value {
    let mut simple = Fields::new();
    let not_null = |all: &Value| -> Vec<Value> {
        list(all).iter().filter(|one| !one.is_null() && *one != "null").cloned().collect()
    };
    for (key, value) in schema.as_object().into_iter().flatten() {
        let value = match key.as_str() {
            "type" => not_null(value).pop().unwrap_or_default(),
            "enum" => not_null(value).into(),
            "items" => simplified(value),
            "description" | "minimum" => value.clone(),
            _ => continue,
        };
        simple.insert(key.clone(), value);
    }
    simple.into()
}
