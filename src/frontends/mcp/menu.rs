//! Which tools a server offers, and how it describes them in few tokens.

use serde_json::{Value, json};

use crate::commands::registry::{self, COMMANDS};
use crate::engine::command::{CommandDefinition, Group, Role};
use crate::engine::visibility::Audience;
use crate::error::{Code, Error, Result};

/// The reads and the history tools that play needs.
const USUAL: [&str; 8] =
    ["context", "search", "show", "resolve_name", "get_npc_relationships", "check_reply", "undo", "apply"];
/// Story tools that a GM uses between sessions.
const RARE: [&str; 4] = ["rename_entity", "merge_entity", "retire_pc", "reveal"];
const GM_ONLY: [&str; 3] = ["prep", "secrets", "reveal"];
/// Arguments of every write that are accepted, but not worth their tokens on each tool.
const UNLISTED: [&str; 3] = ["because", "request_id", "dry_run"];
/// The instructions explain these once.
const UNEXPLAINED: [&str; 3] = ["reason", "turn", "unsure"];

pub struct Menu {
    entries: Vec<&'static CommandDefinition>,
    gm: bool,
}

impl Menu {
    /// Each of `words` is a tool, `default` or `all`, with `-` before it to take it away. A list that
    /// opens with `+` or `-` starts from the default.
    pub fn new(words: &[String], audience: &Audience) -> Result<Self> {
        let gm = *audience == Audience::Gm;
        let objection = |entry: &CommandDefinition| match entry.role {
            Role::Decision => Some("proposals are for a person to decide"),
            _ if !gm && GM_ONLY.contains(&entry.spec.name) => Some("it needs `--gm`"),
            _ if entry.read.is_none() && matches!(audience, Audience::Character(_)) => {
                Some("a character's view is for reading")
            }
            _ => None,
        };
        let is_usual = |entry: &&CommandDefinition| {
            let name = entry.spec.name;
            let tells_story =
                entry.read.is_none() && entry.group != Group::History && entry.group != Group::Files;
            USUAL.contains(&name) || GM_ONLY.contains(&name) || (tells_story && !RARE.contains(&name))
        };
        let allowed = || COMMANDS.iter().filter(|entry| objection(entry).is_none());
        let adjusts = words.first().is_none_or(|first| first.trim().starts_with(['+', '-']));
        let mut entries: Vec<&CommandDefinition> =
            allowed().filter(|entry| adjusts && is_usual(entry)).collect();
        for word in words.iter().map(|word| word.trim()) {
            let named: Vec<&CommandDefinition> = match word.trim_start_matches(['+', '-']) {
                "all" => allowed().collect(),
                "default" => allowed().filter(is_usual).collect(),
                name => vec![registry::find(name).map_err(|error| error.in_argument("tools"))?],
            };
            entries.retain(|entry| named.iter().all(|own| own.spec.name != entry.spec.name));
            for entry in named.into_iter().filter(|_| !word.starts_with('-')) {
                if let Some(why) = objection(entry) {
                    let error =
                        Error::new(Code::Forbidden, format!("`{}` cannot be served: {why}", entry.spec.name));
                    return Err(error.in_argument("tools").with_hint("leave it out"));
                }
                entries.push(entry);
            }
        }
        Ok(Self { entries, gm })
    }

    pub fn find(&self, name: &str) -> Result<&'static str> {
        let offered = registry::find(name).ok().map(|entry| entry.spec.name).filter(|name| self.offers(name));
        offered.ok_or_else(|| {
            let name = crate::markdown::plain::shortened(name, 60);
            Error::new(Code::UnknownTool, format!("this server has no tool named `{name}`"))
                .with_hint("use one from its list")
        })
    }

    fn offers(&self, name: &str) -> bool {
        self.entries.iter().any(|entry| entry.spec.name == name)
    }

    /// Refuses a batch that would reach a tool which this server does not offer.
    pub fn ensure_offered(&self, batch: &Value) -> Result<()> {
        use crate::markdown::fields::Lookup;
        let spellings =
            batch.as_object().into_iter().flatten().map(|(_, calls)| crate::markdown::fields::list(calls));
        spellings
            .flatten()
            .filter_map(|call| call.text("tool"))
            .try_for_each(|tool| self.find(&tool).map(drop))
    }

    pub fn described(&self) -> Vec<Value> {
        self.entries.iter().map(|entry| self.describe(entry)).collect()
    }

    fn describe(&self, entry: &CommandDefinition) -> Value {
        let schema = entry.schema();
        let is_required =
            |key: &str| schema["required"].as_array().is_some_and(|all| all.iter().any(|own| own == key));
        let mut properties = schema["properties"].as_object().cloned().unwrap_or_default();
        properties.retain(|key, _| !UNLISTED.contains(&key.as_str()) && (key != "secret" || self.gm));
        for (key, property) in &mut properties {
            if let Some(property) = property.as_object_mut().filter(|_| UNEXPLAINED.contains(&key.as_str())) {
                property.shift_remove("description");
            }
        }
        if let Some(calls) = properties.get_mut("calls") {
            let call = json!({"tool": {"type": "string"}, "args": {"type": "object"}});
            *calls = json!({
                "type": "array",
                "items": {"type": "object", "properties": call, "required": ["tool", "args"]},
            });
        }
        let required: Vec<&String> = properties.keys().filter(|key| is_required(key)).collect();
        let mut input = json!({"type": "object", "properties": properties});
        if !required.is_empty() {
            input["required"] = json!(required);
        }
        let reads = !entry.writes();
        json!({
            "name": entry.spec.name,
            "description": schema["description"].as_str().map(|text| text.replace("\n\n", ". ")),
            "inputSchema": input,
            // Every write can be undone, and none reaches beyond the campaign.
            "annotations": {"readOnlyHint": reads, "destructiveHint": false, "idempotentHint": reads, "openWorldHint": false},
        })
    }
}
