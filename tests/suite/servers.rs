//! The ways in which real servers differ, each scripted in the shape that its bug reports or its manual show.

use std::io::{self, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::thread;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::pki_types::PrivateKeyDer;
use serde_json::{Value, json};

use crate::endpoint::*;
use crate::play::{SESSION, payment, play};
use crate::support::*;

fn turn(url: &str) -> String {
    format!("turn --url {url} --message 'I pay' --reply 'It costs you 5 gold.'")
}

/// Reads one turn, and returns what was printed and the body of each request.
fn read_turn(flags: &str, steps: impl IntoIterator<Item = Step>) -> (String, Vec<Value>) {
    let endpoint = Endpoint::reading(steps);
    let output = printed(&Table::seagate().run(&format!("{} {flags}", turn(&endpoint.url))));
    (output, endpoint.requests().into_iter().map(|(_, body)| body).collect())
}

fn answer(message: Value, finish_reason: &str, usage: Value) -> Step {
    let body = json!({"choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage});
    Step::Raw(200, "", body.to_string())
}

fn bad_request(message: &str) -> Step {
    Step::Raw(400, "", json!({"error": {"message": message}}).to_string())
}

fn through_openrouter(message: &str) -> Step {
    let raw =
        json!({"type": "error", "error": {"type": "invalid_request_error", "message": message}}).to_string();
    let error = json!({"message": "Provider returned error", "code": 400, "metadata": {"raw": raw}});
    Step::Raw(400, "", json!({"error": error}).to_string())
}

fn then_pays(steps: impl IntoIterator<Item = Step>) -> impl Iterator<Item = Step> {
    steps.into_iter().chain(payment(5))
}

#[test]
fn lm_studio_puts_the_json_in_the_reasoning() {
    let in_reasoning =
        |text: &str| answer(json!({"content": "", "reasoning_content": text}), "stop", Value::Null);
    let draft = in_reasoning(r#"Perhaps {"changed": ["time"]}, but no."#);
    let (output, requests) = read_turn("", [draft, in_reasoning(r#"{"changed": []}"#)]);
    assert_eq!((output.as_str(), requests.len()), ("Nothing changed.\n", 2));
}

#[test]
fn a_model_that_thinks_is_given_room_in_every_later_stage() {
    let ollama = answer(json!({"content": "", "reasoning": "Let me see"}), "length", Value::Null);
    let usage = json!({"completion_tokens_details": {"reasoning_tokens": 500}});
    for starved in
        [ollama, answer(json!({"content": ""}), "length", usage), Step::RunsOut("<think>Let me see")]
    {
        let (output, requests) = read_turn("", then_pays([starved]));
        has(&output, &["15 → 10"]);
        assert!(
            requests[1..]
                .iter()
                .all(|body| body["max_tokens"].as_u64() > Some(25_000) && body["temperature"] == 0)
        );
    }
    assert_eq!(read_turn("--reader-effort none", [triage(&[])]).1[0]["reasoning_effort"], "none");
}

#[test]
fn a_list_that_repeats_until_the_tokens_run_out_is_taken_as_it_stands() {
    let cut_off = |text: String| answer(json!({"content": text}), "length", Value::Null);
    let triage = |list: &str| cut_off(format!("{{\"event\": \"\", \"changed\": [{list}\"thr"));
    let args = json!({"who": "Jake", "resource": "gold", "delta": -5});
    let payment = change("adjust_resource", "costs you 5 gold", args).to_string() + ", ";
    let analysis = cut_off(format!("{{\"changes\": [{}{}", payment.repeat(5), &payment[..60]));
    let (output, requests) = read_turn("", [triage(&"\"belongings\", ".repeat(9)), analysis]);
    has(&output, &["15 → 10"]);
    assert_eq!(requests.len(), 2);

    // A list that was only cut short is asked for again.
    let (_, requests) = read_turn("", then_pays([triage("\"time\", \"scene\", ")]));
    assert_eq!(requests.len(), 3);
}

#[test]
fn room_for_thinking_is_given_up_where_the_context_lacks_it() {
    let vllm = bad_request(
        "This model's maximum context length is 8192 tokens. However, you requested 26000 tokens.",
    );
    let (output, requests) = read_turn("", then_pays([Step::RunsOut("<think>Hm"), vllm]));
    has(&output, &["15 → 10"]);
    assert!(requests[2..].iter().all(|body| body["max_tokens"].is_null()));
}

#[test]
fn a_refused_option_is_not_sent_again() {
    let refusals = [
        "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
        "Unsupported value: 'temperature' does not support 0 with this model.",
        "response_format json_schema is not supported",
        "'response_format.type' must be 'json_schema' or 'text'",
    ];
    let (output, requests) = read_turn("", then_pays(refusals.map(bad_request)));
    has(&output, &["15 → 10"]);
    assert_eq!(requests.len(), 6);
    lacks(
        &requests[5].as_object().unwrap().keys().cloned().collect::<String>(),
        &["max_tokens", "temperature", "response_format"],
    );
    assert!(requests[5]["max_completion_tokens"].as_u64() > Some(25_000));
}

#[test]
fn openrouter_keeps_the_cause_in_its_metadata() {
    let (output, requests) = read_turn("", [through_openrouter("This model is retired.")]);
    has(&output, &["HTTP 400: Provider returned error: This model is retired."]);
    assert_eq!(requests.len(), 1);
}

#[test]
fn a_schema_that_a_strict_provider_rejects_is_given_up() {
    for refusal in [
        "output_config.format.schema: For 'array' type, property 'maxItems' is not supported",
        "Schemas contains too many parameters with union types (40 parameters, limit: 16).",
        "The compiled grammar is too large.",
    ] {
        let (output, requests) = read_turn("", then_pays([through_openrouter(refusal)]));
        has(&output, &["15 → 10"]);
        let formats: Vec<&Value> = requests.iter().map(|body| &body["response_format"]["type"]).collect();
        assert_eq!(json!(formats), json!(["json_schema", "json_object", "json_object"]));
    }
}

#[test]
fn a_refusal_or_a_filter_is_named_and_not_retried() {
    for (step, cause) in [
        (
            answer(json!({"content": null, "refusal": "I cannot help."}), "stop", Value::Null),
            "refused: I cannot help.",
        ),
        (answer(json!({"content": ""}), "content_filter", Value::Null), "content filter"),
    ] {
        let (output, requests) = read_turn("", [step]);
        has(&output, &[cause, "--reader-model"]);
        assert_eq!(requests.len(), 1);
    }
    let (table, endpoint) = (
        Table::seagate(),
        Endpoint::reading([triage(&[])]).narrating([
            answer(json!({"content": null, "refusal": "I cannot help."}), "stop", Value::Null),
            answer(json!({"content": "", "reasoning": "Hm"}), "length", Value::Null),
            answer(json!({"content": "The blade"}), "content_filter", Value::Null),
        ]),
    );
    let output = play(&table, &endpoint, "I fight\n/regenerate\n/regenerate\n");
    has(&output, &["refused: I cannot help.", "before its reply began", "content filter stopped the reply"]);
    has(&table.read(SESSION), &["I fight\n\nThe blade"]);
    lacks(&table.read(SESSION), &["cannot help"]);
}

#[test]
fn gemini_says_how_long_to_wait_in_the_body() {
    let limited = |delay: &str| {
        let details = json!([{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay}]);
        let error = json!({"code": 429, "message": "Quota exceeded.", "status": "RESOURCE_EXHAUSTED", "details": details});
        Step::Raw(429, "", json!([{"error": error}]).to_string())
    };
    let (output, requests) = read_turn("", [limited("0.01s"), limited("245.837906927s")]);
    has(&output, &["HTTP 429: Quota exceeded.", "a pause of 245 seconds"]);
    assert_eq!(requests.len(), 2);
}

#[test]
fn an_overflow_is_named_with_the_way_out() {
    let llama = || {
        let error = json!({"code": 400, "message": "request (5000 tokens) exceeds the available context size (4096 tokens), try increasing it", "type": "exceed_context_size_error"});
        Step::Raw(400, "", json!({"error": error}).to_string())
    };
    for step in [llama(), through_openrouter("prompt is too long: 210000 tokens > 200000 maximum")] {
        let (output, requests) = read_turn("", [step]);
        has(&output, &["does not fit in the model's context", "a larger context"]);
        assert_eq!(requests.len(), 1);
    }
    let endpoint = Endpoint::reading([]).narrating([llama()]);
    has(&play(&Table::seagate(), &endpoint, "I wait\n"), &["does not fit", "`--history`"]);
}

#[test]
fn ollama_shortens_a_prompt_and_shows_it_only_in_the_usage() {
    let clipped = |text: &str| answer(json!({"content": text}), "stop", json!({"prompt_tokens": 1026}));
    let reply = format!("{}.", "rain and ".repeat(800));
    let endpoint = Endpoint::reading([clipped(r#"{"changed": []}"#), triage(&[])])
        .narrating([clipped(&reply), clipped("Fog.")]);
    let output = play(&Table::seagate(), &endpoint, "I wait\nI wait more\n");
    assert_eq!(output.matches("The server read only 1026 of about").count(), 1, "{output}");
    has(&output, &["The state was not updated", "does not fit in the model's context"]);
}

#[test]
fn thinking_stays_out_of_the_story_with_or_without_its_opening_tag() {
    let replies =
        ["<thought>Be sly.</thought>Rain.", "Be cold.</think>Hail.", "Be grim.\n</think>\n\nFog.", "Sun."];
    let endpoint = Endpoint::reading(replies.map(|_| triage(&[]))).narrating(replies.map(says));
    let table = Table::seagate();
    let output = play(&table, &endpoint, "One\nTwo\nThree\nFour\n");
    has(&output, &["Rain.", "Hail.", "began with the model's thinking", "Fog.", "Sun."]);
    lacks(&output, &["Be sly", "Be grim"]);
    has(&table.read(SESSION), &["One\n\nRain.", "Two\n\nHail.", "Three\n\nFog.", "Four\n\nSun."]);
}

/// Serves a quiet triage over TLS on loopback, with a certificate from a new authority. Returns the URL, and the
/// authority's own certificate as PEM.
pub fn tls_endpoint() -> (String, String) {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, "Test authority");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let server = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
    let certificate = server.signed_by(&key, &authority).unwrap().der().clone();
    let key = PrivateKeyDer::Pkcs8(key.serialize_der().into());
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let builder = rustls::ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let config = builder.unwrap().with_no_client_auth().with_single_cert(vec![certificate], key);
    let (config, listener) = (Arc::new(config.unwrap()), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("https://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        let body = json!({"choices": [{"message": {"content": r#"{"changed": []}"#}}]}).to_string();
        for socket in listener.incoming().flatten() {
            let mut stream =
                rustls::StreamOwned::new(rustls::ServerConnection::new(config.clone()).unwrap(), socket);
            // The handshake fails for a client that does not trust the certificate.
            let _ = io::Read::read_exact(&mut stream, &mut [0])
                .and_then(|()| {
                    write!(stream, "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{body}", body.len())
                })
                .and_then(|()| io::copy(&mut stream, &mut io::sink()));
        }
    });
    (url, authority.pem())
}

#[test]
fn the_systems_certificate_authorities_are_trusted() {
    let (url, authority) = tls_endpoint();
    let (table, line) = (Table::seagate(), turn(&url));
    let file = table.home.path().join("authority.pem");
    std::fs::write(&file, authority).unwrap();
    has(&printed(&table.run(&line)), &["invalid peer certificate", "SSL_CERT_FILE"]);
    let output = table.command(&line).env("SSL_CERT_FILE", file).output();
    assert_eq!(printed(&output.unwrap()), "Nothing changed.\n");
}

#[test]
fn a_list_that_repeats_is_not_waited_for() {
    // The server never ends this answer, so a reader that waited would time out and ask again.
    let list =
        r#"{"event": "", "changed": ["belongings", "time", "time", "time", "time", "time", "time", "ti"#;
    let [_, analysis] = payment(5);
    let (output, requests) = read_turn("--timeout 20", [Step::Stalls(list), analysis]);
    has(&output, &["15 → 10"]);
    assert_eq!(requests.len(), 2);
}
