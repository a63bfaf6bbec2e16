//! What `serve` passes between a chat program and its model.

use serde_json::{Value, json};

use crate::endpoint::{Endpoint, change, changes, triage};
use crate::served::*;
use crate::support::*;

const JSON: &str = "content-type: application/json\r\n";
const DONE: &str = "data: [DONE]\n\n";

fn start(flags: &str) -> (Table, Model, Served) {
    let (table, model) = (Table::seagate(), Model::listen());
    let served = Served::start(&table, &model, flags);
    (table, model, served)
}

fn all_notes(table: &Table) -> String {
    table.notes().into_values().collect()
}

/// Sends the chat's next message, which shows that the reply before it was kept.
fn go_on(model: &Model, served: &Served, lines: &[&str]) {
    let mut client = served.send(CHAT, "", &chat(lines, false));
    model.next().1.respond(200, JSON, &completion("The tide turns."));
    assert_eq!(client.message().status(), 200);
}

/// Relays a stream that the model writes in these pieces.
fn stream(model: &Model, served: &Served, pieces: &[String]) -> Message {
    let mut client = served.send(CHAT, "", &chat(&["I look around."], true));
    let (_, mut wire) = model.next();
    wire.start_stream();
    pieces.iter().for_each(|piece| wire.write(piece));
    drop(wire);
    client.message()
}

fn joined(response: &Message, index: u64, pointer: &str) -> String {
    let events = response.events();
    let choices = events.iter().map(|event| &event["choices"][0]).filter(|choice| choice["index"] == index);
    choices.filter_map(|choice| choice["delta"].pointer(pointer)?.as_str()).collect()
}

#[test]
fn only_the_messages_change_on_the_way_there_and_nothing_on_the_way_back() {
    let (_table, model, served) = start("");
    let before =
        r#"{ "seed": 123456789012345678901234567890, "top_p":1.10,"x": {"\u0061": 1e400}, "messages": "#;
    let after =
        r#" ,"model":"theirs", "tools":[{"type":"function"}], "base_url":"http://elsewhere.invalid" }"#;
    let image = json!({"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}});
    let messages =
        json!([{"role": "user", "content": [{"type": "text", "text": "I greet Marlena."}, image]}]);
    let headers = "x-title: Tavern\r\ncookie: a=b\r\nx-forwarded-host: elsewhere.invalid\r\n";
    let mut client =
        served.send(&format!("{CHAT}?url=elsewhere"), headers, &format!("{before}{messages}{after}"));
    let (request, wire) = model.next();
    assert!(request.body.starts_with(before) && request.body.ends_with(after), "{}", request.body);
    has(&request.body, &[&image.to_string(), "Salty Sigil"]);
    has(
        &request.head,
        &["POST /v1/chat/completions HTTP", &format!("Bearer {MODEL_KEY}"), "x-title: Tavern"],
    );
    lacks(&request.head, &[SERVE_KEY, "cookie", "elsewhere"]);

    let answer = r#"{"choices": [{"message": {"content": null, "reasoning": "Hm", "tool_calls": []}}], "usage": {"cost": 0.10}}"#;
    wire.respond(
        200,
        &format!("{JSON}x-request-id: r1\r\nset-cookie: s=1\r\naccess-control-allow-origin: *\r\n"),
        answer,
    );
    let response = client.message();
    assert_eq!(response.body, answer);
    has(&response.head, &["200 OK", "x-request-id: r1", JSON]);
    lacks(&response.head, &["cookie", "access-control"]);
}

#[test]
fn the_flag_replaces_the_model_and_the_variable_fills_a_gap() {
    let (table, model) = (Table::seagate(), Model::listen());
    for (flags, asked, expected) in [
        ("--model flag", r#","model":"theirs""#, "flag"),
        ("", r#","model":"theirs""#, "theirs"),
        ("", r#","model":null"#, "variable"),
        ("", r#","model":"""#, "variable"),
        ("", "", "variable"),
    ] {
        let mut command = Served::command(&table, &model.url, flags);
        command.env("PALIMPSEST_MODEL", "variable");
        let served = Served::spawn(&table, command);
        let _client =
            served.send(CHAT, "", &format!(r#"{{"messages":[{{"role":"user","content":"Hi"}}]{asked}}}"#));
        assert_eq!(model.next().0.json()["model"], expected);
    }
}

#[test]
fn half_an_emoji_does_not_stop_the_chat() {
    let (_table, model, served) = start("");
    let body = r#"{"messages":[{"role":"user","content":"I smile \ud83d\ude00 \\ud83d \ud83d"}]}"#;
    let _client = served.send(CHAT, "", body);
    has(&model.next().0.body, &["I smile 😀 \\\\ud83d \u{fffd}"]);
}

#[test]
fn an_error_keeps_its_status_and_loses_the_key() {
    let (table, model, served) = start("");
    let escaped = MODEL_KEY.replace('-', "\\u002d");
    for (is_stream, key) in [(false, MODEL_KEY), (true, &MODEL_KEY.replace('/', "\\/")), (true, &escaped)] {
        let mut client = served.send(CHAT, "", &chat(&["I wait."], is_stream));
        let headers = format!("{JSON}retry-after: 7\r\nx-echo: Bearer {MODEL_KEY}\r\n");
        model.next().1.respond(
            429,
            &headers,
            &format!(r#"{{"error":{{"message":"Slow down, {key}\u001b[2J"}}}}"#),
        );
        let response = client.message();
        assert_eq!(response.refusal(429), "Slow down, [key]\u{1b}[2J");
        has(&response.head, &["retry-after: 7", "x-echo: Bearer [key]"]);
        has(response.head.lines().next().unwrap(), &["Slow down, [key]"]);
    }
    eventually(|| served.output().contains("Slow down"));
    lacks(&(served.output() + &all_notes(&table)), &["9876543210", "\u{1b}"]);
}

#[test]
fn a_redirect_is_neither_followed_nor_passed_on() {
    let ((_table, model, served), other) = (start(""), Model::listen());
    let mut client = served.send(CHAT, "", &chat(&["I wait."], false));
    model.next().1.respond(307, &format!("location: {}/chat/completions\r\n", other.url), "");
    let response = client.message();
    has(&response.refusal(502), &["redirect"]);
    lacks(&response.head, &["location:"]);
    assert!(other.has_no_request());
}

#[test]
fn a_model_that_hangs_up_or_is_silent_is_named() {
    let (_table, model, served) = start("--timeout 2");
    let mut client = served.send(CHAT, "", &chat(&["I wait."], false));
    drop(model.next());
    has(&client.message().refusal(502), &["http://127.0.0.1:", "broke off"]);

    let mut client = served.send(CHAT, "", &chat(&["I wait."], false));
    let _silent = model.next();
    has(&client.message().refusal(504), &["silent for 2 s"]);

    let mut client = served.send(CHAT, "", &chat(&["I wait."], true));
    let (_, mut wire) = model.next();
    wire.start_stream();
    wire.write(&(delta(0, json!({"content": "Rain"})) + "data: {\"cho"));
    let events = client.message().events();
    assert_eq!(events.len(), 2);
    has(events[1]["error"]["message"].as_str().unwrap(), &["silent"]);
}

#[test]
fn a_stream_is_relayed_as_it_arrives_byte_for_byte() {
    let (_table, model, served) = start("");
    let mut client = served.send(CHAT, "", &chat(&["I look around."], true));
    let (_, mut wire) = model.next();
    wire.start_stream();
    has(&client.head(), &["text/event-stream"]);
    let usage = "data:{\"choices\": [], \"usage\": {\"cost\": 1.50}}\r\n\r\n";
    for event in [
        ": waiting\n\n",
        &delta(0, json!({"content": "Gulls\n"})),
        &delta(0, json!({"content": "ships"})),
        usage,
        DONE,
    ] {
        let (first, second) = event.split_at(5);
        wire.write(first);
        wire.write(second);
        assert_eq!(client.chunk(), event);
    }
    drop(wire);
    assert_eq!(client.chunk(), "");
}

#[test]
fn a_key_is_blanked_however_a_stream_cuts_it() {
    let (_table, model, served) = start("");
    let text: Vec<char> = format!("Ask sk-mod for é{MODEL_KEY}, or sk-mo").chars().collect();
    for size in [1, 2, 3, 5, 8, 13, 21, 100] {
        let mut pieces = Vec::new();
        for piece in text.chunks(size).map(String::from_iter) {
            pieces.push(delta(0, json!({"content": piece, "reasoning": piece})));
            pieces.push(delta(1, json!({"tool_calls": [{"function": {"arguments": piece}}]})));
        }
        let response = stream(&model, &served, &pieces);
        for (index, pointer) in [(0, "/content"), (0, "/reasoning"), (1, "/tool_calls/0/function/arguments")]
        {
            let text = joined(&response, index, pointer);
            let (before, after) = text.split_once("[key]").expect(&text);
            assert!("Ask sk-mod for ésk-".starts_with(before) && before.contains('é'), "{text}");
            assert_eq!(after, ", or sk-mo");
        }
    }
}

#[test]
fn a_hang_up_cancels_the_request_and_the_part_that_came_can_be_kept() {
    let (table, model, served) = start("");
    let client = served.send(CHAT, "", &chat(&["I look around."], false));
    let (_, mut wire) = model.next();
    drop(client);
    assert!(wire.is_closed());

    let mut client = served.send(CHAT, "", &chat(&["I look around."], true));
    let (_, mut wire) = model.next();
    wire.start_stream();
    wire.write(&delta(0, json!({"content": "A heron stands on the"})));
    client.head();
    client.chunk();
    drop(client);
    go_on(&model, &served, &["I look around.", "A heron stands on the", "I wave."]);
    assert!(wire.is_closed());
    eventually(|| all_notes(&table).contains("A heron stands on the"));
}

#[test]
fn any_choice_of_a_stream_can_be_kept() {
    let (table, model, served) = start("");
    let piece = |index, text: &str| delta(index, json!({"content": text}));
    let pieces = [
        piece(0, "A dog "),
        piece(1, "A grey cat "),
        piece(0, "barks."),
        piece(1, "yawns."),
        DONE.to_owned(),
    ];
    stream(&model, &served, &pieces);
    go_on(&model, &served, &["I look around.", "A grey cat yawns.", "I wave."]);
    eventually(|| all_notes(&table).contains("A grey cat yawns."));
    lacks(&all_notes(&table), &["A dog barks"]);
}

#[test]
fn a_turn_is_printed_with_what_was_added_and_what_changed() {
    let (table, model) = (Table::seagate(), Model::listen());
    let payment = json!({"who": "Jake", "resource": "gold", "delta": -5});
    let reader = Endpoint::reading([
        triage(&["belongings"]),
        changes(&[change("adjust_resource", "takes the five gold", payment)]),
    ]);
    let served = Served::start(&table, &model, &format!("--reader-url {}", reader.url));
    let (message, reply) =
        (format!("\u{1b}[2JI pay Marlena. {SERVE_KEY} {MODEL_KEY}"), "Marlena takes the five gold.");
    let mut client = served.send(CHAT, "", &chat(&[&message], false));
    let (request, wire) = model.next();
    wire.respond(200, JSON, &completion(reply));
    client.message();
    go_on(&model, &served, &[&message, reply, "I leave."]);
    eventually(|| served.output().contains("gold"));
    has(&served.output(), &["tokens", "Marlena"]);
    lacks(&(served.output() + &all_notes(&table) + &request.body), &[SERVE_KEY, MODEL_KEY]);
    lacks(&served.output(), &["\u{1b}"]);
}

#[test]
fn a_command_is_answered_in_the_shape_that_was_asked_for() {
    let (_table, model, served) = start("");
    let whole = served.ask(CHAT, &chat(&["!status"], false)).json();
    assert_eq!((&whole["object"], &whole["model"]), (&json!("chat.completion"), &json!("asked-for")));
    has(whole["choices"][0]["message"]["content"].as_str().unwrap(), &["Jake"]);

    let mut request: Value = serde_json::from_str(&chat(&["!status"], true)).unwrap();
    request["stream_options"] = json!({"include_usage": true});
    let response = served.ask(CHAT, &request.to_string());
    has(&joined(&response, 0, "/content"), &["Jake"]);
    assert_eq!(response.events()[1]["choices"][0]["finish_reason"], "stop");
    assert_eq!(response.events()[2]["usage"]["total_tokens"], 0);
    assert!(response.body.ends_with(DONE) && model.has_no_request());
}

#[test]
fn the_models_are_the_endpoints_over_one_connection() {
    let (_table, model, served) = start("--model only");
    let mut client = served.send("GET /v1/models", "", "");
    let (request, mut wire) = model.next();
    has(&request.head, &["GET /v1/models HTTP", MODEL_KEY]);
    wire.write("HTTP/1.1 200 OK\r\ncontent-length: 11\r\n\r\n{\"data\":[]}");
    assert_eq!(client.message().body, "{\"data\":[]}");

    let mut client = served.send("GET /models", "", "");
    wire.message();
    wire.respond(404, "", "");
    assert_eq!(client.message().json()["data"][0]["id"], "only");
}

#[test]
fn a_campaign_that_cannot_be_read_says_why_even_in_the_status_line() {
    let (table, model, served) = start("");
    table.edit("palimpsest.md", "policy: automatic", "policy: [oops");
    let response = served.ask(CHAT, &chat(&["I wait."], false));
    has(&response.refusal(500), &["palimpsest.md:3", "`policy`"]);
    has(response.head.lines().next().unwrap(), &["palimpsest.md:3", "`policy`"]);
    assert!(model.has_no_request());
    table.edit("palimpsest.md", "policy: [oops", "policy: automatic");
    go_on(&model, &served, &["I wait."]);
}

#[test]
fn the_systems_certificate_authorities_are_trusted() {
    let (table, (url, authority)) = (Table::seagate(), crate::servers::tls_endpoint());
    let file = table.home.path().join("authority.pem");
    std::fs::write(&file, authority).unwrap();
    let untrusting = Served::spawn(&table, Served::command(&table, &url, ""));
    has(&untrusting.ask("GET /v1/models", "").refusal(502), &["certificate"]);
    drop(untrusting);
    let mut command = Served::command(&table, &url, "");
    command.env("SSL_CERT_FILE", file);
    assert_eq!(Served::spawn(&table, command).ask("GET /v1/models", "").status(), 200);
}
