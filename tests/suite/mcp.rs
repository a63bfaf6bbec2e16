//! The MCP server, over real pipes. `tests/clients/` tries it with the official clients.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::*;

pub struct Client {
    child: Child,
    answers: std::io::Lines<BufReader<ChildStdout>>,
    sent: u64,
    /// True for revision 2026-07-28, which has no handshake and names its version in every request.
    modern: bool,
    capabilities: Value,
}

impl Client {
    pub fn start(table: &Table, flags: &str, modern: bool) -> Self {
        Self::declaring(json!({}), table, flags, modern)
    }

    pub fn declaring(capabilities: Value, table: &Table, flags: &str, modern: bool) -> Self {
        let mut command = table.command(&format!("mcp {flags}"));
        let mut child =
            command.env("PALIMPSEST_GM", "1").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut client = Self { child, answers, sent: 0, modern, capabilities };
        if !modern {
            let hello = json!({"protocolVersion": "2025-11-25", "capabilities": client.capabilities, "clientInfo": {"name": "test", "version": "1"}});
            assert_eq!(client.ask("initialize", hello)["result"]["protocolVersion"], "2025-11-25");
            client.write(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        }
        client
    }

    pub fn write(&mut self, line: &str) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    pub fn send(&mut self, method: &str, mut params: Value) {
        if self.modern {
            params["_meta"] = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": self.capabilities});
        }
        self.sent += 1;
        self.write(
            &json!({"jsonrpc": "2.0", "id": self.sent, "method": method, "params": params}).to_string(),
        );
    }

    pub fn receive(&mut self) -> Value {
        serde_json::from_str(&self.answers.next().unwrap().unwrap()).unwrap()
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params);
        self.receive()
    }

    pub fn call(&mut self, tool: &str, args: Value) -> Value {
        self.ask("tools/call", json!({"name": tool, "arguments": args}))["result"].take()
    }

    pub fn tools(&mut self) -> Vec<Value> {
        self.ask("tools/list", json!({}))["result"]["tools"].as_array().unwrap().clone()
    }

    fn names(&mut self) -> String {
        self.tools().iter().map(|tool| format!(" {} ", tool["name"].as_str().unwrap())).collect()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        assert!(std::thread::panicking() || self.child.wait().unwrap().success());
    }
}

#[test]
fn both_revisions_read_write_and_see_hand_edits_at_once() {
    for modern in [false, true] {
        let table = Table::seagate();
        let mut client = Client::start(&table, "", modern);
        let brief = client.call("context", json!({"message": "the token"}));
        assert_eq!(brief["structuredContent"]["text"], brief["content"][0]["text"]);
        table.edit("canon/threads/missing-shipment.md", "clock_filled: 5", "clock_filled: 2");
        let receipt =
            client.call("advance_clock", json!({"thread_name": "missing-shipment", "reason": "Night"}));
        assert_eq!(receipt["structuredContent"]["changes"][0]["after"], 3);
        let refusal = client.call("advance_clock", json!({"thread": "shipmnt", "reason": "Night"}));
        assert_eq!(
            (&refusal["isError"], &refusal["structuredContent"]["error"]["code"]),
            (&json!(true), &json!("unknown-name"))
        );
        let prompt = client.ask("prompts/get", json!({"name": "narrator"}));
        assert_eq!(prompt["result"]["messages"][0]["content"]["text"], table.sh("prompt"));
    }
}

#[test]
fn the_default_list_has_what_play_needs_in_7500_tokens() {
    let table = Table::seagate();
    for flags in ["", "--gm"] {
        let tools = Client::start(&table, flags, true).tools();
        let sent_to_model: Vec<Value> = tools.iter().map(|tool| json!({"name": tool["name"], "description": tool["description"], "inputSchema": tool["inputSchema"]})).collect();
        let tokens = palimpsest::internals::count_tokens(&json!(tools).to_string());
        assert!(tokens <= 7500, "{tokens}");
        has(
            &json!(tools).to_string(),
            &["status=retired", "confidential=false", "cautious, suspicious or hostile"],
        );
        lacks(&json!(sent_to_model).to_string(), &["oneOf", "anyOf", "\"format\"", "$ref"]);
        assert!(tools.iter().all(|tool| tool["annotations"].as_object().unwrap().len() == 4));
    }
    let names = Client::start(&table, "", true).names();
    has(
        &names,
        &[
            " context ",
            " check_reply ",
            " undo ",
            " update_pc ",
            " advance_front ",
            " spend_time_with ",
            " learn ",
            " end_session ",
        ],
    );
    lacks(&names, &["approve", "reject", "review", "prep", "secrets", "log"]);
}

#[test]
fn the_list_can_be_narrowed_and_widened_but_never_to_approval() {
    let table = Table::seagate();
    let mut narrow = Client::start(&table, "--tools context,apply", true);
    assert_eq!(narrow.names(), " context  apply ");
    assert_eq!(narrow.ask("tools/call", json!({"name": "advance_time"}))["error"]["code"], -32602);
    assert_eq!(
        narrow.call("apply", json!({"Calls": [{"Tool": "advance-time", "args": {}}]}))["isError"],
        true
    );
    let names = Client::start(&table, "--tools +log,-undo", true).names();
    assert!(names.contains(" log ") && names.contains(" show ") && !names.contains(" undo "));
    lacks(&Client::start(&table, "--tools all --gm", true).names(), &["approve", "reject", "review"]);
    lacks(&Client::start(&table, "--as jake", true).names(), &["update", "undo"]);
    has(&printed(&table.run("mcp --tools approve")), &["error[forbidden]"]);
}

#[test]
fn the_server_is_an_agent_that_sees_secrets_only_when_launched_to() {
    let table = Table::seagate();
    table.play(&["advance-time 1"]);
    let mut client = Client::start(&table, "", false);
    assert_eq!(client.call("undo", json!({}))["structuredContent"]["error"]["code"], "forbidden");
    assert_eq!(
        client.call("update_entity", json!({"name": "pip", "set": {"status": "deceased"}}))["structuredContent"]
            ["status"],
        "proposed"
    );
    assert_eq!(client.call("show", json!({"name": "the-tidewife", "gm": true}))["isError"], true);
    assert_eq!(client.call("show", json!({"name": "the-tidewife"}))["isError"], true);
    let listed = client.ask("resources/list", json!({}))["result"]["resources"].take();
    let read =
        |client: &mut Client, uri: &Value| client.ask("resources/read", json!({"uri": uri})).to_string();
    let contents: String =
        listed.as_array().unwrap().iter().map(|note| read(&mut client, &note["uri"])).collect();
    has(&contents, &["component dealer"]);
    lacks(&(contents + &listed.to_string()), &["Tidewife", "\"error\""]);
    for name in ["_gm/secrets/the-tidewife.md", "palimpsest.md", "../campaign/_gm/secrets/the-tidewife.md"] {
        has(&read(&mut client, &json!(format!("palimpsest:///{name}"))), &["-32002"]);
    }
    has(
        &read(&mut Client::start(&table, "--gm", true), &json!("palimpsest:///The%20Tidewife")),
        &["contents"],
    );
}

#[test]
fn resources_come_in_pages() {
    let table = Table::with(&[]);
    for number in 0..250 {
        table.write(&format!("canon/é {number:03}.md"), "Words.");
    }
    let mut client = Client::start(&table, "", true);
    let first = client.ask("resources/list", json!({}))["result"].take();
    let second = client.ask("resources/list", json!({"cursor": first["nextCursor"]}))["result"].take();
    assert_eq!((second["resources"].as_array().unwrap().len(), &second["nextCursor"]), (50, &json!(null)));
    assert_eq!(second["resources"][0]["uri"], "palimpsest:///canon/%C3%A9%20200.md");
}

#[test]
fn parallel_calls_lose_nothing_and_bad_messages_stop_nothing() {
    let table = Table::seagate();
    let mut client = Client::start(&table, "", false);
    client.write("not JSON");
    let huge =
        client.ask("tools/call", json!({"name": "search", "arguments": {"query": "x".repeat(9 << 20)}}));
    has(&huge.to_string(), &["limit of 8 MiB"]);
    let gain = json!({"name": "adjust_resource", "arguments": {"who": "jake", "resource": "gold", "delta": 1, "reason": "Tip"}});
    for _ in 0..30 {
        client.send("tools/call", gain.clone());
    }
    drop(client.child.stdin.take());
    assert!((0..30).all(|_| client.receive()["result"]["isError"] == false));
    assert_eq!(table.field("jake", "gold"), 45);
}

/// Some Gemini routes answer "properties: should be non-empty for OBJECT type", and refuse every tool.
#[test]
fn every_object_in_a_schema_has_properties() {
    fn check(path: &str, schema: &Value) {
        match schema["type"].as_str().expect(path) {
            "array" => check(path, &schema["items"]),
            "object" => {
                let properties = schema["properties"].as_object().expect(path);
                assert!(!properties.is_empty(), "{path}");
                for name in schema["required"].as_array().into_iter().flatten() {
                    assert!(properties.contains_key(name.as_str().unwrap()), "{path}");
                }
                for (name, schema) in properties {
                    check(&format!("{path}.{name}"), schema);
                }
            }
            _ => {}
        }
    }
    let table = Table::seagate();
    for flags in ["", "--tools all --gm"] {
        for tool in Client::start(&table, flags, true).tools() {
            check(tool["name"].as_str().unwrap(), &tool["inputSchema"]);
        }
    }
}

/// Claude Desktop does not pass a server's `instructions` on to the model.
#[test]
fn the_descriptions_alone_teach_the_loop_of_a_turn() {
    let tools = Client::start(&Table::seagate(), "", true).tools();
    let entry = |name: &str| tools.iter().find(|tool| tool["name"] == name).unwrap().to_string();
    has(&entry("context"), &["before every reply", "`apply`", "turn id"]);
    has(&entry("apply"), &["once per reply", "Reusing a `turn`", "proposed", "transcript", "next turn id"]);
    has(&entry("start_session"), &["when play resumes"]);
    has(&entry("end_session"), &["when the player stops"]);
    has(&entry("record_fact"), &["secret of yours"]);
    lacks(&json!(tools).to_string(), &["command line", "standard input"]);
}
