//! Whom `serve` answers, its limits, and how it starts and stops.

use serde_json::json;

use crate::served::*;
use crate::support::*;

const ROUTES: [&str; 7] =
    [CHAT, "GET /v1/models", "POST /api/status", "POST /mcp", "GET /mcp", "GET /", "OPTIONS /api/status"];

#[test]
fn every_route_needs_the_key_and_a_known_host_and_origin() {
    let (table, model) = (Table::seagate(), Model::listen());
    let served = Served::start(&table, &model, "");
    assert!(served.address.starts_with("127.0.0.1:"));
    let (host, key) = ("host: localhost\r\n", format!("authorization: Bearer {SERVE_KEY}\r\n"));
    for route in ROUTES {
        for (headers, status) in [
            (host.to_owned(), 401),
            (format!("{host}authorization: Bearer \r\n"), 401),
            (format!("{host}authorization: Bearer {SERVE_KEY}x\r\n"), 401),
            (format!("{host}authorization: Bearer {MODEL_KEY}\r\n"), 401),
            (format!("{host}authorization: Basic {SERVE_KEY}\r\n"), 401),
            (key.clone(), 403),
            (format!("{key}host: other.example\r\n"), 403),
            (format!("{key}host: localhost.other.example\r\n"), 403),
            (format!("{key}{host}host: other.example\r\n"), 403),
            (format!("{key}{host}origin: https://other.example\r\n"), 403),
            (format!("{key}{host}origin: http://localhost:8000\r\n"), 403),
            (format!("{key}{host}origin: null\r\n"), 403),
        ] {
            let response = served.send_bare(route, &headers, "{}").message();
            response.refusal(status);
            lacks(&(response.head + &response.body), &["access-control", SERVE_KEY, MODEL_KEY]);
        }
    }
    has(&served.ask("GET /", "").refusal(404), &["/v1/chat/completions"]);
    served.ask("GET /api/status", "").refusal(405);
    let headers = format!("host: [::1]:1\r\nauthorization: bearer  {SERVE_KEY}\r\n");
    assert_eq!(served.send_bare("POST /api/status", &headers, "").message().status(), 200);
    assert!(model.has_no_request());
    lacks(&served.output(), &[SERVE_KEY, MODEL_KEY]);
}

#[test]
fn a_listed_origin_gets_cors_and_still_needs_the_key() {
    let table = Table::seagate();
    let flags = "--allow-origin HTTPS://Chat.example:443/ --allow-host Tower.example";
    let served = Served::start(&table, &Model::listen(), flags);
    let page = "host: tower.example:7253\r\norigin: https://chat.example\r\n";
    let allowed = "access-control-allow-origin: https://chat.example";
    let asking =
        "access-control-request-method: POST\r\naccess-control-request-headers: authorization, x-a\r\n";
    let preflight =
        served.send_bare("OPTIONS /v1/chat/completions", &format!("{page}{asking}"), "").message();
    has(&preflight.head, &["204", allowed, "allow-headers: authorization, x-a", "allow-methods: GET, POST"]);
    has(&served.send_bare("POST /api/status", page, "").message().head, &["401", allowed]);
    let with_key = format!("{page}authorization: Bearer {SERVE_KEY}\r\n");
    has(&served.send_bare("POST /api/status", &with_key, "").message().head, &["200 OK", allowed]);
    let other_scheme = format!("host: localhost\r\norigin: http://chat.example\r\n{asking}");
    served.send_bare("OPTIONS /v1/models", &other_scheme, "").message().refusal(403);
}

#[test]
fn a_bad_body_is_refused_with_its_cause() {
    let (table, model) = (Table::seagate(), Model::listen());
    let served = Served::start(&table, &model, "");
    let deep = format!("{{\"messages\":{}{}}}", "[".repeat(5000), "]".repeat(5000));
    for body in
        ["", "{", "[]", "{}", r#"{"messages":[]}"#, r#"{"messages":"Hi"}"#, r#"{"messages":[1]}"#, &deep]
    {
        served.ask(CHAT, body).refusal(400);
    }
    has(&served.ask(CHAT, &format!("[{}]", "1,".repeat(600_001))).refusal(413), &["600,000"]);
    for (count, text, limit) in [
        (20_001, "a".to_owned(), "20,000 messages"),
        (2, "a".repeat((4 << 20) + 1), "8 MiB of text"),
        (1, "\n".repeat(200_001), "200,000 lines"),
    ] {
        let body = json!({"messages": vec![json!({"content": text}); count]});
        has(&served.ask(CHAT, &body.to_string()).refusal(413), &[limit]);
    }
    for (route, limit) in [(CHAT, "32 MiB"), ("POST /api/apply", "8 MiB"), ("POST /mcp", "8 MiB")] {
        let mut client = served.connect();
        client.write(&format!(
            "{route} HTTP/1.1\r\n{}content-length: 99999999\r\n\r\n",
            served.usual_headers()
        ));
        has(&client.message().refusal(413), &[limit]);
    }
    let mut client = served.connect();
    client.write(&format!(
        "POST /mcp HTTP/1.1\r\n{}transfer-encoding: chunked\r\n\r\n",
        served.usual_headers()
    ));
    client.write(&format!("900000\r\n{}\r\n", " ".repeat(0x90_0000)));
    has(&client.message().refusal(413), &["8 MiB"]);
    assert!(model.has_no_request());
}

#[test]
fn requests_past_the_limit_are_refused_until_one_ends() {
    let (table, model) = (Table::seagate(), Model::listen());
    let served = Served::start(&table, &model, "");
    let mut waiting: Vec<_> =
        (0..64).map(|_| (served.send("GET /v1/models", "", ""), model.next())).collect();
    let response = served.ask("POST /api/status", "");
    has(&response.refusal(503), &["64 requests"]);
    has(&response.head, &["retry-after: 1"]);
    waiting.pop();
    eventually(|| served.ask("POST /api/status", "").status() == 200);
}

#[test]
fn a_client_that_stalls_is_dropped() {
    let table = Table::seagate();
    let served = Served::start(&table, &Model::listen(), "");
    let (mut idle, mut in_head, mut in_body) = (served.connect(), served.connect(), served.connect());
    in_head.write("POST /api/sta");
    in_body.write(&format!("{CHAT} HTTP/1.1\r\n{}content-length: 9\r\n\r\n{{", served.usual_headers()));
    assert_eq!(served.ask("POST /api/status", "").status(), 200);
    in_body.message().refusal(408);
    assert!(idle.is_closed() && in_head.is_closed());
}

#[cfg(unix)]
#[test]
fn a_key_is_made_once_and_kept_privately_outside_the_campaign() {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    let (table, model) = (Table::seagate(), Model::listen());
    let mut keys = Vec::new();
    for _ in 0..2 {
        let mut command = Served::command(&table, &model.url, "");
        command.env_remove("PALIMPSEST_SERVE_KEY");
        let served = Served::spawn(&table, command);
        let key =
            served.output().split_whitespace().find(|word| word.starts_with("pal-")).unwrap().to_owned();
        let headers = format!("host: localhost\r\nauthorization: Bearer {key}\r\n");
        assert_eq!(served.send_bare("POST /api/status", &headers, "").message().status(), 200);
        keys.push(key);
    }
    assert!(keys[0] == keys[1] && keys[0].len() >= 32);
    let mut files = files_in(table.home.path());
    files.retain(|path, bytes| path != "serve.log" && String::from_utf8_lossy(bytes).contains(&keys[0]));
    let paths: Vec<_> = files.keys().map(|path| table.home.path().join(path)).collect();
    assert!(paths.len() == 1 && !paths[0].starts_with(&table.root), "{paths:?}");
    assert_eq!(fs::metadata(&paths[0]).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_bad_start_is_a_clear_error() {
    let (table, model) = (Table::seagate(), Model::listen());
    let served = Served::start(&table, &model, "");
    let port = served.address.rsplit(':').next().unwrap();
    for (flags, key, message) in [
        (format!("--port {port}"), SERVE_KEY, format!("port {port} is in use").as_str()),
        ("--port 0 --allow-origin '*'".to_owned(), SERVE_KEY, "no wildcard"),
        ("--port 0 --as jake".to_owned(), SERVE_KEY, "--as"),
        ("--port 0".to_owned(), "two words", "one word"),
        ("--port 0".to_owned(), MODEL_KEY, "the model's key"),
    ] {
        let mut command = table.command(&format!("serve --url {} {flags}", model.url));
        let output =
            command.env("PALIMPSEST_SERVE_KEY", key).env("PALIMPSEST_KEY", MODEL_KEY).output().unwrap();
        assert!(!output.status.success());
        has(&printed(&output), &[message]);
    }
}

#[cfg(unix)]
#[test]
fn a_signal_stops_it_cleanly_even_in_the_middle_of_a_reply() {
    let (table, model) = (Table::seagate(), Model::listen());
    for signal in ["INT", "TERM"] {
        let mut served = Served::start(&table, &model, "");
        let _client = served.send(CHAT, "", &chat(&["I wait."], true));
        let (_, mut wire) = model.next();
        wire.start_stream();
        let kill = format!("kill -{signal} {}", served.child.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert!(served.child.wait().unwrap().success() && wire.is_closed());
        has(&served.output(), &["Stopping"]);
    }
}

#[test]
fn an_answer_that_leaves_the_body_unread_says_that_the_connection_closes() {
    let table = Table::seagate();
    let served = Served::start(&table, &Model::listen(), "");
    let usual = served.usual_headers();
    for (route, headers, status) in [
        (CHAT, "host: localhost\r\n", 401),
        (CHAT, "host: other.example\r\n", 403),
        ("POST /nowhere", &usual, 404),
        ("PUT /mcp", &usual, 405),
    ] {
        // Python's clients send the body apart from the head, and it may come after the answer.
        let mut wire = served.connect();
        wire.write(&format!("{route} HTTP/1.1\r\n{headers}content-length: 2\r\n\r\n"));
        let response = wire.message();
        response.refusal(status);
        has(&response.head, &["connection: close"]);
        assert!(wire.is_closed());
    }
    let mut wire = served.send("POST /api/status", "", "{}");
    lacks(&wire.message().head, &["connection: close"]);
    wire.write(&format!("POST /api/status HTTP/1.1\r\n{usual}content-length: 2\r\n\r\n{{}}"));
    assert_eq!(wire.message().status(), 200);
}
