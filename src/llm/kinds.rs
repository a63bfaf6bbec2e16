//! The kinds of change that a model may read from a turn, and the calls that each stands for.

use serde_json::{Value, json};

use crate::commands::registry;
use crate::markdown::Fields;
use crate::markdown::fields::Lookup;
use crate::model::vocabulary::vocabulary;

vocabulary! {
    /// What triage can name.
    Part {
        Scene "scene", Time "time", Belongings "belongings", Relationships "relationships",
        Knowledge "knowledge", Threads "threads", Arrivals "arrivals",
    }
}

impl Part {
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

#[derive(Debug)]
pub struct ChangeKind {
    /// The tool's name, where there is one tool that does just this.
    pub name: &'static str,
    pub part: Part,
    /// The arguments that a model may give. It can reach no other, so no property and no secret.
    keys: &'static [&'static str],
    meaning: &'static str,
}

const fn kind(
    name: &'static str,
    part: Part,
    keys: &'static [&'static str],
    meaning: &'static str,
) -> ChangeKind {
    ChangeKind { name, part, keys, meaning }
}

/// In the order in which they are made: a place before the move to it, and a person before their deeds.
pub static KINDS: &[ChangeKind] = &[
    kind("new_place", Part::Scene, &["name", "description"], "a named place that the campaign lacks"),
    kind(
        "set_scene",
        Part::Scene,
        &["location", "enter", "leave", "situation"],
        "a move, or known people coming or going",
    ),
    kind(
        "arrival",
        Part::Arrivals,
        &["name", "role", "anonymous"],
        "a new person; anonymous if no name was given, and then `name` describes them",
    ),
    kind("advance_time", Part::Time, &["days", "hours", "to"], "time passing"),
    kind(
        "move_item",
        Part::Belongings,
        &["item", "from", "to", "quantity", "price"],
        "a thing given, bought, found or lost; `price` moves the gold too",
    ),
    kind(
        "adjust_resource",
        Part::Belongings,
        &["who", "resource", "delta", "reason"],
        "gold, hp or spell slots, gained or spent",
    ),
    kind(
        "update_pc",
        Part::Belongings,
        &["pc", "add_condition", "remove_condition"],
        "a lasting condition of a player's character",
    ),
    kind(
        "update_relationship",
        Part::Relationships,
        &["npc", "toward", "delta", "reason"],
        "regard moved by +1 or -1",
    ),
    kind("link_entities", Part::Relationships, &["a", "b", "kind"], "a declared tie: rival, kin, member"),
    kind(
        "record_fact",
        Part::Knowledge,
        &["statement", "about", "truth", "confidential", "known_by", "told_by", "told_to"],
        "a fact that is not listed",
    ),
    kind("learn", Part::Knowledge, &["who", "fact", "stance", "by"], "someone learns a listed fact"),
    kind(
        "add_thread",
        Part::Threads,
        &["name", "description", "involves", "owed_by", "owed_to", "due_day"],
        "a new plot, promise or debt; the description says who, where, what and why",
    ),
    kind("update_thread", Part::Threads, &["thread", "next_step"], "a new lead in a thread"),
    kind(
        "advance_clock",
        Part::Threads,
        &["thread", "segments", "reason"],
        "a thread's clock comes closer to filling",
    ),
    kind("resolve_thread", Part::Threads, &["thread", "outcome", "reason"], "a thread ends"),
    kind("death", Part::Arrivals, &["name"], "a known person dies"),
];

impl ChangeKind {
    /// The schema of each argument, and whether it is required.
    fn arguments(&self) -> Vec<(&'static str, Value, bool)> {
        let tool = registry::find(self.name).ok().map(|entry| entry.schema());
        let of = |key: &&'static str| match &tool {
            Some(tool) => {
                (*key, tool["properties"][key].clone(), tool.texts("required").iter().any(|own| own == key))
            }
            None => (
                *key,
                json!({"type": if *key == "anonymous" { "boolean" } else { "string" }}),
                *key == "name",
            ),
        };
        self.keys.iter().map(of).collect()
    }

    /// A server's grammar shapes the answer, but the model never sees it.
    pub fn explained(&self) -> String {
        let argument = |(key, schema, required): (&str, Value, bool)| {
            let form = match schema["type"].as_str() {
                _ if schema["enum"].is_array() => format!(": {}", schema.texts("enum").join("|")),
                Some("array") => ": list".to_owned(),
                Some("string") | None => String::new(),
                Some(other) => format!(": {other}"),
            };
            format!("{key}{}{form}", if required { "" } else { "?" })
        };
        let arguments: Vec<String> = self.arguments().into_iter().map(argument).collect();
        format!("- {}({}): {}", self.name, arguments.join(", "), self.meaning)
    }

    /// In the strict dialect, where every key is required and an optional one may be null.
    pub fn schema(&self) -> Value {
        let closed = |properties: Value| {
            let required: Vec<&String> = properties.as_object().into_iter().flat_map(Fields::keys).collect();
            json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
        };
        let argument = |(key, mut schema, required): (&str, Value, bool)| {
            schema.as_object_mut().map(|schema| schema.shift_remove("description"));
            (key.to_owned(), if required { schema } else { json!({"anyOf": [schema, {"type": "null"}]}) })
        };
        closed(json!({
            "kind": {"type": "string", "enum": [self.name]},
            "quote": {"type": "string"},
            "args": closed(self.arguments().into_iter().map(argument).collect()),
            "momentary": {"type": "boolean"},
            "confidence": {"type": "string", "enum": ["high", "medium", "low"]},
        }))
    }

    /// The arguments that say anything, among those that this kind takes.
    pub fn given(&self, args: &Value) -> Fields {
        let says = |key: &&str| {
            let value =
                args.value(key).filter(|value| !crate::markdown::fields::display(value).trim().is_empty())?;
            Some(((*key).to_owned(), value.clone()))
        };
        self.keys.iter().filter_map(says).collect()
    }

    /// `{tool, args}` each. `is_known` says whether the person who arrives has a note already.
    pub fn calls(&self, args: &Fields, is_known: bool) -> Vec<Value> {
        let call = |tool: &str, args: Value| json!({"tool": tool, "args": args});
        let name = args.raw("name");
        let enters = call("set_scene", json!({"enter": [name]}));
        match self.name {
            "new_place" => vec![call(
                "create_entity",
                json!({"type": "location", "name": name, "body": args.raw("description")}),
            )],
            "arrival" if is_known => vec![enters],
            "arrival" => {
                let set = args.raw("role").map(|role| json!({"role": role}));
                let person =
                    json!({"type": "npc", "name": name, "set": set, "anonymous": args.flag("anonymous")});
                vec![call("create_entity", person), enters]
            }
            "death" => vec![call("update_entity", json!({"name": name, "set": {"status": "deceased"}}))],
            tool => vec![call(tool, args.clone().into())],
        }
    }
}
