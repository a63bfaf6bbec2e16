//! The kinds of change that the state reader may report, and the tool calls that each stands for.

use serde_json::{Value, json};

use super::tool_call::ToolCall;
use crate::commands::look::tools::Tool;
use crate::markdown::Fields;
use crate::markdown::fields::{self, Lookup};
use crate::model::Property;
use crate::model::vocabulary::vocabulary;
use crate::vault::tool_info::{Argument, ArgumentType};

pub const NEW_PLACE: &str = "new_place";
pub const SET_SCENE: &str = "set_scene";
pub const ARRIVAL: &str = "arrival";
pub const ADVANCE_TIME: &str = "advance_time";
const DEATH: &str = "death";

vocabulary! {
    /// A part of the campaign's state. Triage names those that a turn changed, and the analysis is then
    /// offered only their kinds of change.
    Topic {
        Scene "scene", Time "time", Belongings "belongings", Relationships "relationships",
        Knowledge "knowledge", Threads "threads", Arrivals "arrivals",
    }
}

impl Topic {
    /// How the triage prompt explains it.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Scene => "the story moved to another place, or someone came or left",
            Self::Time => "an hour or more passed",
            Self::Belongings => {
                "a thing or money changed hands, or someone was hurt, healed or spent something"
            }
            Self::Relationships => {
                "a deed changed how someone regards another, or a tie between two was declared"
            }
            Self::Knowledge => "someone learnt, or was told, something that will matter later",
            Self::Threads => "a promise, debt, threat or plot began, moved on or ended",
            Self::Arrivals => "someone new to the story took a part in it, or someone died",
        }
    }
}

/// One thing that a model may say has happened, such as `move_item` or `death`.
#[derive(Debug)]
pub struct ChangeKind {
    /// A tool's name, if one tool makes just this change.
    pub name: &'static str,
    pub topic: Topic,
    /// The only arguments that a model may give. None of them can set an arbitrary property or a secret.
    argument_names: &'static [&'static str],
    /// How the analysis prompt explains it.
    meaning: &'static str,
}

const fn kind(
    name: &'static str,
    topic: Topic,
    argument_names: &'static [&'static str],
    meaning: &'static str,
) -> ChangeKind {
    ChangeKind { name, topic, argument_names, meaning }
}

/// In the order in which changes are applied: a place is created before the move to it, and a person
/// before their deeds.
pub static CHANGE_KINDS: &[ChangeKind] = &[
    kind(NEW_PLACE, Topic::Scene, &["name", "description"], "a named place that the campaign lacks"),
    kind(
        SET_SCENE,
        Topic::Scene,
        &["location", "enter", "leave", "situation"],
        "a move, or known people coming or going",
    ),
    kind(
        ARRIVAL,
        Topic::Arrivals,
        &["name", "role", "anonymous"],
        "a new person; anonymous if no name was given, and then `name` describes them",
    ),
    kind(ADVANCE_TIME, Topic::Time, &["days", "hours", "to"], "time passing"),
    kind(
        "move_item",
        Topic::Belongings,
        &["item", "from", "to", "quantity", "price"],
        "a thing given, bought, found or lost; `price` moves the gold too",
    ),
    kind(
        "adjust_resource",
        Topic::Belongings,
        &["who", "resource", "delta", "reason"],
        "gold, hp or spell slots, gained or spent",
    ),
    kind(
        "update_pc",
        Topic::Belongings,
        &["pc", "add_condition", "remove_condition"],
        "a lasting condition of a player's character",
    ),
    kind(
        "update_relationship",
        Topic::Relationships,
        &["npc", "toward", "delta", "reason"],
        "regard moved by +1 or -1",
    ),
    kind("link_entities", Topic::Relationships, &["a", "b", "kind"], "a declared tie: rival, kin, member"),
    kind(
        "record_fact",
        Topic::Knowledge,
        &["statement", "about", "truth", "confidential", "known_by", "told_by", "told_to"],
        "a fact that is not listed",
    ),
    kind("learn", Topic::Knowledge, &["who", "fact", "stance", "by"], "someone learns a listed fact"),
    kind(
        "add_thread",
        Topic::Threads,
        &["name", "description", "involves", "owed_by", "owed_to", "due_day"],
        "a new plot, promise or debt; the description says who, where, what and why",
    ),
    kind("update_thread", Topic::Threads, &["thread", "next_step"], "a new lead in a thread"),
    kind(
        "advance_clock",
        Topic::Threads,
        &["thread", "segments", "reason"],
        "a thread's clock comes closer to filling",
    ),
    kind("resolve_thread", Topic::Threads, &["thread", "outcome", "reason"], "a thread ends"),
    kind(DEATH, Topic::Arrivals, &["name"], "a known person dies"),
];

impl ChangeKind {
    /// The arguments that a model may give, as the tool of the same name defines them if there is one.
    fn arguments(&self) -> Vec<Argument> {
        let tool_arguments = Tool::find(self.name).map(|tool| tool.arguments()).unwrap_or_default();
        let argument_named = |name: &&str| {
            if let Some(argument) = tool_arguments.iter().find(|argument| argument.name == *name) {
                return argument.clone();
            }
            let json_type = if *name == "anonymous" { "boolean" } else { "string" };
            Argument::new(name, json!({"type": json_type}), *name == "name")
        };
        self.argument_names.iter().map(argument_named).collect()
    }

    /// Its line in the prompt, such as `- update_thread(thread, next_step?): a new lead in a thread`.
    ///
    /// The schema is not enough: a server uses that to constrain the answer, but never shows it to the model.
    pub fn prompt_line(&self) -> String {
        let arguments: Vec<String> = self.arguments().iter().map(describe_argument).collect();
        format!("- {}({}): {}", self.name, arguments.join(", "), self.meaning)
    }

    /// The JSON Schema of one change of this kind.
    ///
    /// It is in OpenAI's strict dialect, where every key is required and an optional one may be null.
    pub fn schema(&self) -> Value {
        let mut properties = Fields::new();
        for Argument { name, mut schema, is_required, .. } in self.arguments() {
            if let Some(schema) = schema.as_object_mut() {
                schema.shift_remove("description");
            }
            if !is_required {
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

    /// The arguments in a model's `args` that this kind takes, without those that are null or blank.
    pub fn accepted_arguments(&self, args: &Value) -> Fields {
        let mut accepted = Fields::new();
        for &name in self.argument_names {
            if let Some(value) = args.value(name)
                && !fields::display(value).trim().is_empty()
            {
                accepted.insert(name.to_owned(), value.clone());
            }
        }
        accepted
    }

    /// The calls that make this change. `person_exists` is for an arrival: true if they have a note already.
    pub fn calls(&self, args: &Fields, person_exists: bool) -> Vec<ToolCall> {
        let name = args.raw("name");
        match self.name {
            NEW_PLACE => {
                let place = json!({"type": "location", "name": name, "body": args.raw("description")});
                vec![ToolCall::new("create_entity", place)]
            }
            ARRIVAL => {
                let enter = ToolCall::new(SET_SCENE, json!({"enter": [name]}));
                if person_exists {
                    return vec![enter];
                }
                let set = args.raw("role").map(|role| json!({Property::Role.as_str(): role}));
                let person =
                    json!({"type": "npc", "name": name, "set": set, "anonymous": args.flag("anonymous")});
                vec![ToolCall::new("create_entity", person), enter]
            }
            DEATH => {
                let set = json!({Property::Status.as_str(): "deceased"});
                vec![ToolCall::new("update_entity", json!({"name": name, "set": set}))]
            }
            tool => vec![ToolCall::new(tool, args.clone().into())],
        }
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

/// The schema of an object that has all of `properties` and nothing else.
pub fn strict_object(properties: &Value) -> Value {
    let required: Vec<&String> = properties.as_object().into_iter().flat_map(Fields::keys).collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}
