//! Arguments as hosts really send them: blanks for what was not needed, and JSON inside strings.

use serde_json::{Value, json};

use crate::mcp::Client;
use crate::support::*;

/// A call of each default tool, in an order in which all of them work on the demo.
fn calls() -> Vec<(&'static str, Value)> {
    vec![
        ("context", json!({"message": "the token"})),
        ("search", json!({"query": "token"})),
        ("show", json!({"name": "pip"})),
        ("dossier", json!({"name": "pip"})),
        ("resolve_name", json!({"text": "pip"})),
        ("get_npc_relationships", json!({"npc": "pip"})),
        ("check_reply", json!({"text": "Marlena nods."})),
        ("create_entity", json!({"type": "npc", "name": "Oake"})),
        ("update_entity", json!({"name": "oake", "set": {"role": "ferrier"}})),
        ("update_pc", json!({"gold": 20})),
        ("adjust_resource", json!({"who": "jake", "resource": "gold", "delta": 1, "reason": "Tip"})),
        ("move_item", json!({"item": "eel pie", "to": "jake"})),
        ("update_relationship", json!({"npc": "marlena", "delta": 1, "reason": "Kind"})),
        ("link_entities", json!({"a": "oake", "b": "pip", "kind": "rival"})),
        ("promote_companion", json!({"npc": "marlena", "reason": "Trust"})),
        ("add_mark", json!({"who": "jake", "kind": "scar", "name": "Burnt palm", "reason": "Fire"})),
        ("add_thread", json!({"name": "Rats", "description": "Pip saw rats at Pier Nine"})),
        ("update_thread", json!({"thread": "missing-shipment", "next_step": "Ask Oake"})),
        ("set_clock", json!({"thread": "rats", "segments": 6})),
        ("advance_clock", json!({"thread": "rats", "reason": "Night"})),
        ("create_front", json!({"name": "Vermin"})),
        ("link_thread_to_front", json!({"thread": "rats", "front": "vermin"})),
        ("advance_front", json!({"front": "vermin", "reason": "Night"})),
        ("resolve_thread", json!({"thread": "rats", "reason": "Cats"})),
        ("set_scene", json!({"situation": "The pier burns"})),
        ("advance_time", json!({"hours": 1})),
        ("record_event", json!({"text": "A bell rang"})),
        ("undo", json!({})),
        ("record_fact", json!({"statement": "Oake rows at night", "name": "Night rowing"})),
        ("learn", json!({"who": "pip", "fact": "night-rowing"})),
        ("apply", json!({"calls": []})),
        ("end_session", json!({})),
        ("start_project", json!({"name": "Skiff"})),
        ("work_on_project", json!({"project": "skiff", "reason": "A day"})),
        ("spend_time_with", json!({"npc": "oake", "activity": "Rowing"})),
        ("start_session", json!({})),
    ]
}

/// Gives each listed argument that `args` lacks the blank that `blank_for` picks from its type.
fn filled(tools: &[Value], name: &str, args: &Value, blank_for: fn(&str) -> Value) -> Value {
    let tool = tools.iter().find(|tool| tool["name"] == name).unwrap();
    let mut args = args.clone();
    for (key, schema) in tool["inputSchema"]["properties"].as_object().unwrap() {
        if args.get(key).is_none() {
            args[key] = blank_for(schema["type"].as_str().unwrap());
        }
    }
    args
}

/// The notes, less the proposals and the ids of events, which differ from run to run.
fn story(table: &Table) -> Vec<String> {
    let mut notes = table.notes();
    notes.retain(|path, _| !path.starts_with("_gm/proposals/"));
    let lines = notes.values().flat_map(|text| text.lines());
    lines.map(|line| line.split(" ^").next().unwrap().to_owned()).collect()
}

fn play(mut shape: impl FnMut(&[Value], &str, Value) -> (String, Value)) -> Vec<String> {
    let table = Table::seagate();
    let mut client = Client::start(&table, "", true);
    let tools = client.tools();
    for (name, args) in calls() {
        let (name, args) = shape(&tools, name, args);
        let result = client.call(&name, args.clone());
        assert_eq!(result["isError"], false, "{name} {args}\n{result}");
        if result["structuredContent"]["status"] == "proposed" {
            table.play(&["approve --all"]);
        }
    }
    story(&table)
}

fn blank_of_its_type(kind: &str) -> Value {
    if kind == "array" { json!([]) } else { json!("") }
}

#[test]
fn blanks_in_every_optional_argument_of_every_default_tool_change_nothing() {
    for tool in Client::start(&Table::seagate(), "", true).tools() {
        assert!(calls().iter().any(|(name, _)| tool["name"] == *name), "no call of {}", tool["name"]);
    }
    let expected = play(|_, name, args| (name.to_owned(), args));
    let blanks: [fn(&str) -> Value; 3] = [blank_of_its_type, |_| json!({}), |_| Value::Null];
    for blank_for in blanks {
        assert_eq!(
            play(|tools, name, args| (name.to_owned(), filled(tools, name, &args, blank_for))),
            expected
        );
    }
    let in_a_batch = play(|tools, name, args| {
        let args = filled(tools, name, &args, blank_of_its_type);
        let is_read = palimpsest::tools().any(|tool| tool.name() == name && !tool.writes());
        if is_read || ["undo", "apply"].contains(&name) {
            return (name.to_owned(), args);
        }
        ("apply".to_owned(), json!({"calls": [{"tool": name, "args": args.to_string()}]}))
    });
    assert_eq!(in_a_batch, expected);
}

#[test]
fn a_blank_that_works_clears_and_the_receipt_says_what() {
    let table = Table::seagate();
    let mut client = Client::start(&table, "", true);
    let receipt = client.call("set_scene", json!({"present": []}));
    assert_eq!(table.field("canon/scene.md", "present"), json!(["[[jake]]"]));
    has(receipt["content"][0]["text"].as_str().unwrap(), &["The blank `present` cleared: marlena"]);
    assert_eq!(receipt["structuredContent"]["cleared"][0]["was"], "marlena");

    let call = json!({"tool": "set_scene", "args": {"extra": [], "situation": "", "enter": []}});
    let receipt = client.call("apply", json!({"calls": [call]}));
    has(&receipt["structuredContent"]["cleared"].to_string(), &["a widow waiting", "The shutters"]);
}

#[test]
fn a_call_that_is_wrong_without_its_blanks_is_refused_for_that() {
    let table = Table::seagate();
    let before = table.notes();
    let mut client = Client::start(&table, "", true);
    let mut refusal =
        |tool: &str, args: Value| client.call(tool, args)["structuredContent"]["error"].to_string();
    has(&refusal("set_scene", json!({"turn": "", "enter": ["nobody"]})), &["unknown-name", "nobody"]);
    has(
        &refusal("advance_clock", json!({"thread": "missing-shipment", "reason": ""})),
        &["`reason` is blank"],
    );
    has(&refusal("update_entity", json!({"name": "pip", "set": "{\"role\": \"a=b"})), &["not valid JSON"]);
    table.assert_notes(&before);
}

#[test]
fn every_value_may_come_as_a_json_string() {
    let stringified = |_: &[Value], name: &str, mut args: Value| {
        for value in args.as_object_mut().unwrap().values_mut().filter(|value| !value.is_string()) {
            *value = value.to_string().into();
        }
        (name.to_owned(), args)
    };
    assert_eq!(play(stringified), play(|_, name, args| (name.to_owned(), args)));

    let table = Table::seagate();
    let mut client = Client::start(&table, "", true);
    let scene = json!({"enter": "[\"pip\"]", "extra": "[[1984]]", "situation": "[\"x\"]", "unsure": "false"});
    let calls = json!([
        json!({"tool": "set_scene", "args": scene.to_string()}).to_string(),
        {"tool": "update_entity", "args": {"name": "pip", "set": "[\"role=lookout\"]"}},
        {"tool": "advance_time", "args": ""},
    ]);
    let receipt = client.call("apply", json!({"calls": calls.to_string()}));
    assert_eq!(receipt["structuredContent"]["status"], "applied", "{receipt}");
    has(&table.read("canon/scene.md"), &["\"[[pip]]\"]", "1984"]);
    assert_eq!(table.field("pip", "role"), "lookout");
}

#[test]
fn a_call_inside_a_string_cannot_reach_a_tool_that_is_not_served() {
    let table = Table::seagate();
    let mut client = Client::start(&table, "--tools apply", true);
    let call = json!({"tool": "advance_time", "args": {}});
    for calls in [json!(json!([call]).to_string()), json!([call.to_string()]), json!(call.to_string())] {
        let refusal = client.call("apply", json!({"calls": calls}));
        assert_eq!(refusal["structuredContent"]["error"]["code"], "unknown-tool", "{calls}");
    }
}
