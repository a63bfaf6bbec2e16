//! The arguments of a kind of change: as the prompt lists them, as the schema has them, and as a model gives them.

use serde_json::{Value, json};

use super::change_kinds::{ChangeKind, strict_object};
use crate::commands::look::tools::Tool;
use crate::markdown::Fields;
use crate::markdown::fields::{self, Lookup};
use crate::vault::tool_info::{Argument, ArgumentType};

/// The keys of a change that are not arguments. Some models put the arguments beside these, outside `args`.
const CLAIM_KEYS: [&str; 6] = ["kind", "quote", "args", "momentary", "confidence", "reason"];
const PERSON_WORDS: [&str; 7] = ["who", "name", "npc", "pc", "person", "character", "victim"];

impl ChangeKind {
    /// The arguments that a model may give. They have the types of the tool of the same name, if there is one.
    fn arguments(&self) -> Vec<Argument> {
        let tool_arguments = Tool::find(self.name).map(|tool| tool.arguments()).unwrap_or_default();
        let argument = |word: &str| {
            let name = word.trim_end_matches('?');
            let schema = match tool_arguments.iter().find(|argument| argument.name == name) {
                Some(argument) => argument.schema.clone(),
                None if ["anonymous", "healed"].contains(&name) => json!({"type": "boolean"}),
                None => json!({"type": "string"}),
            };
            Argument::new(name, schema, name == word)
        };
        self.signature.split(' ').map(argument).collect()
    }

    /// Its line in the prompt, such as `- injury(who, injury): a PC or NPC takes a wound`.
    ///
    /// The schema is not enough: a server uses that to constrain the answer, but never shows it to the model.
    pub fn prompt_line(&self) -> String {
        let arguments: Vec<String> = self.arguments().iter().map(describe_argument).collect();
        format!("- {}({}): {}", self.name, arguments.join(", "), self.meaning)
    }

    /// The JSON Schema of one change of this kind.
    ///
    /// Strict providers want every key to be required, and some allow only 16 unions in a schema. So an
    /// optional argument is left blank, and may be null only if it is a choice of words, which has no blank.
    pub fn schema(&self) -> Value {
        let mut properties = Fields::new();
        for Argument { name, mut schema, is_required, choices, .. } in self.arguments() {
            if let Some(schema) = schema.as_object_mut() {
                schema.retain(|key, _| ["type", "enum", "items"].contains(&key.as_str()));
            }
            if !is_required && !choices.is_empty() {
                schema = json!({"anyOf": [schema, {"type": "null"}]});
            }
            properties.insert(name, schema);
        }
        strict_object(&json!({
            "kind": {"type": "string", "enum": [self.name]},
            "quote": {"type": "string"},
            "args": strict_object(&properties.into()),
            "momentary": {"type": "boolean"},
            "confidence": {"type": "string", "enum": ["high", "medium", "low"]},
        }))
    }

    /// The arguments in a model's `args` that this kind takes, without the blank ones. A single name in
    /// place of a list becomes a list, and a number in quotes a number.
    pub fn accepted_arguments(&self, args: &Value) -> Fields {
        let mut accepted = Fields::new();
        for argument in self.arguments() {
            let given = args.value(argument.name.as_str());
            let Some(given) = given.or_else(|| self.misnamed(args, &argument)) else { continue };
            let value = match argument.value_type {
                ArgumentType::Array => args.texts(argument.name.as_str()).into(),
                ArgumentType::Integer | ArgumentType::Number => {
                    fields::amount(given).and_then(fields::number).unwrap_or_else(|| given.clone())
                }
                ArgumentType::Text => fields::text(given).map_or_else(|| given.clone(), Value::from),
                ArgumentType::Boolean | ArgumentType::Object => given.clone(),
            };
            let is_zero = !argument.is_required && (value == 0 || value == false);
            if !is_zero && !fields::list(&value).is_empty() {
                accepted.insert(argument.name, value);
            }
        }
        accepted
    }

    /// The value that a model gave for a missing argument under another name, as in `death(who)`. It must be the
    /// kind's only argument, or else both names must be words for a person.
    fn misnamed<'v>(&self, args: &'v Value, missing: &Argument) -> Option<&'v Value> {
        let names: Vec<&str> = self.signature.split(' ').map(|word| word.trim_end_matches('?')).collect();
        let is_among = |key: &str, words: &[&str]| words.iter().any(|word| fields::same_key(*word, key));
        let mut strays: Vec<_> = args.as_object()?.iter().collect();
        strays.retain(|(key, value)| {
            !is_among(key, &names) && !is_among(key, &CLAIM_KEYS) && fields::text(value).is_some()
        });
        if names.len() > 1 || strays.len() > 1 {
            strays.retain(|(key, _)| is_among(key, &PERSON_WORDS) && is_among(&missing.name, &PERSON_WORDS));
        }
        let lacking =
            self.signature.split(' ').filter(|word| !word.ends_with('?') && args.value(*word).is_none());
        match strays[..] {
            [(_, value)] if missing.is_required && lacking.count() == 1 => Some(value),
            _ => None,
        }
    }

    /// The first required argument that `args` lacks.
    pub fn missing_argument(&self, args: &Fields) -> Option<&'static str> {
        self.signature.split(' ').find(|word| !word.ends_with('?') && !args.contains_key(*word))
    }
}

/// For example `item`, `quantity?: integer` or `stance?: believes|doubts`.
fn describe_argument(argument: &Argument) -> String {
    let name = format!("{}{}", argument.name, if argument.is_required { "" } else { "?" });
    if !argument.choices.is_empty() {
        return format!("{name}: {}", argument.choices.join("|"));
    }
    match argument.value_type {
        ArgumentType::Text => name,
        ArgumentType::Array => format!("{name}: list"),
        ArgumentType::Boolean => format!("{name}: boolean"),
        ArgumentType::Integer => format!("{name}: integer"),
        ArgumentType::Number => format!("{name}: number"),
        ArgumentType::Object => format!("{name}: object"),
    }
}
