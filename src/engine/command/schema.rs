//! The JSON Schema of a command's arguments.

use serde_json::{Value, json};

use super::{CommandDefinition, Role};
use crate::markdown::Fields;

impl CommandDefinition {
    /// The struct's own schema, without what clients stumble on, and with the arguments of every write.
    pub fn schema(&self) -> Value {
        let own = (self.struct_schema)();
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
        let paragraphs = own["description"]
            .as_str()
            .unwrap_or_default()
            .split("\n\n")
            .map(crate::markdown::plain::one_line);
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
        crate::markdown::fields::list(all)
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
