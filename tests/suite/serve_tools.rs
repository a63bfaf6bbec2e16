//! The tools over HTTP: `/api` and `/mcp`.

use serde_json::{Value, json};

use crate::served::*;
use crate::support::*;

/// Sends one MCP request in the revision with a handshake, or in the one without.
fn mcp(served: &Served, is_modern: bool, method: &str, mut params: Value) -> Value {
    let version = if is_modern { "2026-07-28" } else { "2025-11-25" };
    let mut headers = format!(
        "content-type: application/json\r\naccept: application/json, text/event-stream\r\nmcp-protocol-version: {version}\r\n"
    );
    if is_modern {
        headers += &format!("mcp-method: {method}\r\n");
        if let Some(name) = params["name"].as_str() {
            headers += &format!("mcp-name: {name}\r\n");
        }
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": version,
            "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
        });
    }
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    served.send("POST /mcp", &headers, &request.to_string()).message().json()
}

#[test]
fn a_tool_answers_with_the_json_of_the_command_line() {
    let table = Table::seagate();
    let served = Served::start(&table, &Model::listen(), "");
    for (route, body, line, status) in [
        ("status", "", "status", 200),
        ("review", "{}", "review", 200),
        ("resolve-name", r#"{"text": "Marlena"}"#, "resolve-name Marlena", 200),
        ("resolve_name", "\u{feff}{\"text\": \"Marlena\"}", "resolve-name Marlena", 200),
    ] {
        let response = served.ask(&format!("POST /api/{route}"), body);
        let printed: Value =
            serde_json::from_slice(&table.run(&format!("--agent --json {line}")).stdout).unwrap();
        assert_eq!((response.status(), response.json()), (status, printed));
    }
    let spend =
        |gold: i64| json!({"who": "jake", "resource": "gold", "delta": -gold, "reason": "Salt"}).to_string();
    assert_eq!(served.ask("POST /api/adjust-resource", &spend(1)).json()["status"], "applied");
    for (tool, body, status, code) in [
        ("adjust-resource", spend(9999).as_str(), 422, "not-enough"),
        ("show", r#"{"name": "nobody at all"}"#, 404, "unknown-name"),
        ("show", "{}", 400, "usage"),
        ("show", "[", 400, "usage"),
        ("export", "{}", 404, "unknown-tool"),
        ("init", "{}", 404, "unknown-tool"),
        ("import", r#"{"data": "palimpsest.md"}"#, 400, "usage"),
    ] {
        let response = served.ask(&format!("POST /api/{tool}"), body);
        assert_eq!((response.status(), &response.json()["error"]["code"]), (status, &json!(code)), "{tool}");
    }
    table.write("canon/npcs/bad.md", "---\ntype: [npc\n---\n");
    has(&served.ask("POST /api/status", "").head, &["palimpsest-warning: ", "bad.md"]);
}

#[test]
fn a_program_is_an_agent_and_cannot_approve() {
    let table = Table::seagate();
    table.edit("palimpsest.md", "policy: automatic", "policy: review");
    let (before, served) = (table.notes(), Served::start(&table, &Model::listen(), "--gm"));
    let spend = json!({"who": "jake", "resource": "gold", "delta": -1, "reason": "Salt"});
    let receipt = served.ask("POST /api/adjust_resource", &spend.to_string()).json();
    assert_eq!(receipt["status"], "proposed");
    let id = json!({"id": receipt["proposals"][0]});
    let batch = json!({"calls": [{"tool": "approve", "args": id}]});
    for (tool, args) in
        [("approve", &id), ("reject", &id), ("review", &json!({"sync": true})), ("apply", &batch)]
    {
        let response = served.ask(&format!("POST /api/{tool}"), &args.to_string());
        assert!(matches!(response.status(), 403 | 404), "{}", response.body);
    }
    let call = mcp(&served, true, "tools/call", json!({"name": "adjust_resource", "arguments": spend}));
    assert_eq!(call["result"]["structuredContent"]["status"], "proposed", "{call}");
    assert!(
        mcp(&served, true, "tools/call", json!({"name": "approve", "arguments": id}))["error"].is_object()
    );
    assert!(
        before.iter().filter(|(path, _)| path.contains("jake")).all(|(path, text)| table.read(path) == *text)
    );
}

#[test]
fn secrets_need_the_flag_and_never_reach_the_chat() {
    let (table, model) = (Table::seagate(), Model::listen());
    table.edit("canon/npcs/marlena.md", "\n## ", "\n## Secrets\n\nShe keeps a basilisk.\n\n## ");
    for (flags, is_gm) in [("", false), ("--gm", true)] {
        let mut command = Served::command(&table, &model.url, flags);
        command.env("PALIMPSEST_GM", "1");
        let served = Served::spawn(&table, command);
        let show = json!({"name": "marlena"});
        assert_eq!(served.ask("POST /api/show", &show.to_string()).body.contains("basilisk"), is_gm);
        assert_eq!(served.ask("POST /api/secrets", "").status(), if is_gm { 200 } else { 403 });
        let shown = mcp(&served, false, "tools/call", json!({"name": "show", "arguments": show}));
        assert_eq!(shown.to_string().contains("basilisk"), is_gm);
        lacks(&served.ask(CHAT, &chat(&["!dossier Marlena"], false)).body, &["basilisk"]);
        let _client = served.send(CHAT, "", &chat(&["I greet Marlena."], false));
        lacks(&model.next().0.body, &["basilisk"]);
    }
}

#[test]
fn mcp_is_served_in_both_revisions() {
    let table = Table::seagate();
    let served = Served::start(&table, &Model::listen(), "--tools -undo");
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    assert_eq!(mcp(&served, false, "initialize", hello)["result"]["protocolVersion"], "2025-11-25");
    let over_pipes = crate::mcp::Client::start(&table, "--tools -undo", false).tools();
    for is_modern in [false, true] {
        assert_eq!(mcp(&served, is_modern, "tools/list", json!({}))["result"]["tools"], json!(over_pipes));
        let call = json!({"name": "context", "arguments": {"message": "I greet Marlena"}});
        has(&mcp(&served, is_modern, "tools/call", call)["result"]["content"].to_string(), &["Marlena"]);
    }
    has(&served.ask("POST /api/undo", "").refusal(403), &["--tools"]);
    assert_eq!(served.ask("POST /api/log", "").status(), 200);
}
