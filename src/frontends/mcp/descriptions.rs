//! Describes a tool for `tools/list`, in few tokens.
//!
//! Some hosts never show a model the server's instructions, so the descriptions also teach the loop of a turn.

use serde_json::{Map, Value, json};

use super::arguments::CALLS;
use super::served_tools::is_default;
use crate::Tool;
use crate::vault::tool_info::{AS_OF, Argument, ArgumentType};

/// These replace the help of the command line, which is written for a GM.
const TOOL_DESCRIPTIONS: [(&str, &str); 13] = [
    (
        "context",
        "Call this first, before every reply. It is the campaign's memory, so trust it over your own: the story so \
         far, the scene, what is DUE, and the next turn id. The first time in a chat, pass `budget` \
         8000. Use `search` or `show` for what it lacks. Then narrate, and record the turn with `apply`. Never act \
         for a player's character. People know only the facts that they hold",
    ),
    (
        "apply",
        "Record a turn, once per reply: its words, and as `calls` of the other tools whatever should last (new \
         names, moves, time, things, promises, facts), and always one `record_event`. What is not recorded is \
         forgotten. One bad call changes nothing: follow the hint and send all again. A proposed change is not true \
         until a person approves it. Reusing a `turn` takes back all that it did, so do that only to regenerate",
    ),
    (
        "record_event",
        "Add a line to the timeline, from which briefs retell the story. In under 30 words, say who did and learnt \
         what, with any number, warning or detail that the player may bring up again",
    ),
    ("undo", "Take back the last event, or with `turn` a whole turn"),
    ("start_session", "Start the next session, when play resumes and the brief says Downtime"),
    ("end_session", "End the session when the player stops, with a `summary`: the next brief recalls it"),
    (
        "record_fact",
        "Record a fact, and who holds it. Keep a secret of yours as a `confidential` fact, which you can read back. \
         A lie is a false fact with `told_by`. When a fact stops being so, `update_entity` it with status=retired; \
         when it is out in the open, with confidential=false",
    ),
    ("check_reply", "Check a draft for spoilers, and for the dead or absent acting. It only matches words"),
    ("create_entity", "Add a person, place, item or other note. If it may exist, try `resolve_name` first"),
    (
        "add_thread",
        "Open a thread: a plot, threat, promise or debt. Advance its clock when the story gives it cause. When the \
         brief says DUE, answer that in the story, then resolve the thread or set it again",
    ),
    (
        "update_thread",
        "Change a thread's terms, which are as in `add_thread`. A list replaces the old one, and empty text removes \
         a term. A new `due_day` answers a missed deadline",
    ),
    (
        "update_relationship",
        "Move how someone regards another, from -3 to +3, for a deed that mattered. A tier says what they will do \
         for that one; temperament is how they treat anybody. A faction's tier is the PC's reputation",
    ),
    ("dossier", "Recall a person, place or thing from the sessions, even one with no note"),
];

/// A tool, one of its arguments, and what replaces that argument's help.
const ARGUMENT_DESCRIPTIONS: [(&str, &str, &str); 7] = [
    (
        "create_entity",
        "set",
        "Such as role, location, temperament (welcoming, professional, cautious, suspicious or hostile)",
    ),
    ("apply", "turn", "The brief's next turn id"),
    ("apply", "reason", "Why, for a reader next month; the calls inherit it"),
    ("apply", "unsure", "Leave it to a person to decide"),
    ("undo", "event", "The `event` of a receipt; the last one if left out"),
    ("check_reply", "text", "The draft"),
    ("import", "data", "The lorebook or the card, as JSON"),
];

/// Every write accepts the first three, but listing them on each tool is not worth the tokens. An agent may
/// not use `commit`.
const UNLISTED_ARGUMENTS: [&str; 4] = ["because", "request_id", "dry_run", "commit"];
/// These arguments are listed without help, because their names say enough or `apply` explains them.
const UNDESCRIBED_ARGUMENTS: [&str; 14] = [
    "reason",
    "turn",
    "unsure",
    "thread",
    "front",
    "project",
    "hp_current",
    "hp_max",
    "level",
    "stakes",
    "owed_to",
    "notes",
    "remove_condition",
    "dark_future",
];
/// Help that only repeats the argument's name.
const EMPTY_HELP: [&str; 12] = [
    "Its name",
    "The name",
    "The note",
    "The NPC",
    "The first note",
    "The second note",
    "What it is called",
    "Who or what",
    "Days to pass",
    "Hours to pass",
    "Minutes to pass",
    "How they came by it",
];

/// The tool's entry in the answer to `tools/list`.
pub fn describe(tool: Tool, is_gm: bool) -> Value {
    let description = match TOOL_DESCRIPTIONS.iter().find(|(name, _)| *name == tool.name()) {
        Some((_, description)) => (*description).to_owned(),
        None => tool.description().replace("\n\n", ". "),
    };
    let is_read_only = !tool.writes();
    json!({
        "name": tool.name(),
        "description": description,
        "inputSchema": input_schema(tool, is_gm),
        // Every write can be undone, and none reaches beyond the campaign.
        "annotations": {
            "readOnlyHint": is_read_only,
            "destructiveHint": false,
            "idempotentHint": is_read_only,
            "openWorldHint": false,
        },
    })
}

fn input_schema(tool: Tool, is_gm: bool) -> Value {
    let mut properties = Map::new();
    let mut required = Vec::new();
    for argument in tool.arguments().into_iter().filter(|argument| is_listed(tool, &argument.name, is_gm)) {
        if argument.is_required {
            required.push(argument.name.clone());
        }
        properties.insert(argument.name.clone(), argument_schema(tool, argument));
    }
    let mut schema = json!({"type": "object", "properties": properties});
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    schema
}

/// An argument that is not listed is still accepted.
fn is_listed(tool: Tool, name: &str, is_gm: bool) -> bool {
    match name {
        "secret" => is_gm,
        // Play is about the present, and the default list is sent with every request.
        AS_OF | "explain" => !is_default(tool),
        _ => !UNLISTED_ARGUMENTS.contains(&name),
    }
}

/// Some Gemini routes refuse the whole list if one object has no `properties`. So an object with free keys is
/// listed in another form that the server reads. The object itself is accepted too.
fn argument_schema(tool: Tool, argument: Argument) -> Value {
    if argument.name == CALLS {
        let args = json!({"type": "string", "description": "That tool's arguments, as a JSON object"});
        let properties = json!({"tool": {"type": "string"}, "args": args});
        let call = json!({"type": "object", "properties": properties, "required": ["tool", "args"]});
        return json!({"type": "array", "items": call});
    }
    let mut description = argument_description(tool, &argument);
    let mut schema = argument.schema;
    if tool.file_argument() == Some(argument.name.as_str()) {
        schema = json!({"type": "string"});
    } else if argument.value_type == ArgumentType::Object {
        schema = json!({"type": "array", "items": {"type": "string"}});
        description = Some(format!("{}; each is PATH=VALUE", description.unwrap_or_default()));
    }
    if let Some(keywords) = schema.as_object_mut() {
        keywords.shift_remove("description");
        keywords.extend(description.map(|description| ("description".to_owned(), description.into())));
    }
    schema
}

fn argument_description(tool: Tool, argument: &Argument) -> Option<String> {
    let name = argument.name.as_str();
    let replacement = ARGUMENT_DESCRIPTIONS.iter().find(|entry| (entry.0, entry.1) == (tool.name(), name));
    if let Some((_, _, description)) = replacement {
        return Some((*description).to_owned());
    }
    let is_term_of_add_thread = tool.name() == "update_thread" && name != "status";
    if is_term_of_add_thread || UNDESCRIBED_ARGUMENTS.contains(&name) {
        return None;
    }
    argument.description.clone().filter(|help| !EMPTY_HELP.contains(&help.as_str()))
}
