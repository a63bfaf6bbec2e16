//! Reading a turn, against a scripted endpoint.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::endpoint::*;
use crate::support::*;

const REPLY: &str = "Marlena takes your five gold. “Kind of you,” she says. Brannoch Tull walks in, and a hooded man slips in after her.";

fn turn(endpoint: &Endpoint, flags: &str) -> String {
    format!("turn --url {} --message 'I pay her' --reply '{REPLY}' {flags}", endpoint.url)
}

fn pays(gold: i64) -> Value {
    change(
        "adjust_resource",
        "takes your five gold",
        json!({"who": "Jake", "resource": "gold", "delta": -gold, "reason": null}),
    )
}

fn payment(gold: i64) -> [Step; 2] {
    [triage(&["belongings"]), changes(&[pays(gold)])]
}

fn json_of(table: &Table, line: &str) -> Value {
    serde_json::from_slice(&table.run(&format!("{line} --json")).stdout).unwrap()
}

#[test]
fn a_turn_that_changes_nothing_takes_one_request() {
    let (table, endpoint) = (Table::seagate(), Endpoint::reading([triage(&[])]));
    let before = table.notes();
    assert_eq!(table.sh(&turn(&endpoint, "")), "Nothing changed.\n");
    assert_eq!(endpoint.requests().len(), 1);
    has(&endpoint.requests()[0].0, &["POST /v1/chat/completions "]);
    table.assert_notes(&before);
}

#[test]
fn a_change_that_triage_missed_is_still_read_and_no_secret_is_sent() {
    let scene = change("set_scene", "Brannoch Tull walks in", json!({"leave": ["Marlena"]}));
    let (table, endpoint) =
        (Table::seagate(), Endpoint::reading([triage(&["belongings"]), changes(&[pays(5), scene])]));
    let receipt = json_of(&table, &turn(&endpoint, "--gm"));
    assert_eq!((table.field("jake", "gold"), &receipt["dropped"]), (json!(10), &json!([])));
    assert_eq!(table.field("scene", "present"), json!(["[[jake]]"]));
    let schema = endpoint.requests()[1].1["response_format"].to_string();
    has(&schema, &["\"strict\":true", "move_item", "quote", "confidence"]);
    lacks(&(endpoint.requests()[0].1.to_string() + &schema), &["maxItems", "\"format\"", "\"default\""]);
    assert!(schema.matches("anyOf").count() <= 16);
    has(&endpoint.reader_prompts()[1], &["gold 15", REPLY]);
    lacks(&endpoint.reader_prompts().concat(), &["Tidewife", "Long Walk"]);
    assert_eq!(table.json("log")["events"][0]["actor"], "agent");
}

#[test]
fn each_change_is_kept_proposed_or_dropped_with_its_reason() {
    let with = |mut change: Value, key: &str, value: Value| {
        change[key] = value;
        change
    };
    let kind =
        change("update_relationship", "\"kind of you\", SHE says", json!({"npc": "Marlena", "delta": 1}));
    let answer = [
        change("arrival", "a hooded man slips in", json!({"name": "Hooded man", "anonymous": true})),
        change("arrival", "Brannoch Tull walks in", json!({"name": "Brannoch Tull", "role": "barge master"})),
        change("arrival", "Brannoch Tull walks in", json!({"name": "Lord Nobody"})),
        pays(5),
        pays(5),
        with(pays(1), "quote", json!("she robs you blind")),
        with(pays(2), "quote", json!("gold")),
        with(pays(3), "momentary", json!(true)),
        with(kind, "confidence", json!("low")),
        change("reveal", "takes your five gold", json!({"name": "the-tidewife"})),
        json!(7),
    ];
    let (table, endpoint) = (
        Table::seagate(),
        Endpoint::reading([
            triage(&["arrivals", "belongings", "relationships"]),
            changes(&answer),
            changes(&[]),
        ]),
    );
    let receipt = json_of(&table, &turn(&endpoint, "--turn 7"));
    let reasons: Vec<&str> = receipt["dropped"]
        .as_array()
        .unwrap()
        .iter()
        .map(|dropped| dropped["why"].as_str().unwrap())
        .collect();
    let expected = [
        "that name is not",
        "its quotation is not",
        "its quotation is too short",
        "there is no such",
        "there is no such",
    ];
    assert!(
        reasons.len() == expected.len()
            && reasons.iter().zip(expected).all(|(why, start)| why.starts_with(start)),
        "{reasons:?}"
    );
    assert_eq!(
        (table.field("jake", "gold"), table.field("marlena", "relationships/0/tier")),
        (json!(10), json!(2))
    );
    has(&table.text("context"), &["**Brannoch Tull** (barge master)"]);
    lacks(&table.text("status"), &["hooded"]);
    has(&table.text("review"), &["someone anonymous would arrive", "the agent was not sure"]);
    has(
        &table.sh("turn show 7"),
        &[
            "TRIAGE",
            "not needed: it is only momentary",
            "not needed: it repeats another",
            "dropped: its quotation is not",
            "PROPOSALS",
            "321 tokens in, 45 out",
            "### Active Threads",
        ],
    );
    table.play(&["approve --all"]);
    has(&table.text("context"), &["**Hooded man**"]);
}

#[test]
fn an_invalid_call_gets_one_chance_of_repair() {
    let named = |who: &str| {
        change(
            "adjust_resource",
            "takes your five gold",
            json!({"who": who, "resource": "gold", "delta": -5}),
        )
    };
    let steps =
        [triage(&["belongings"]), changes(&[named("Jaek"), pays(500)]), changes(&[named("Jake"), pays(400)])];
    let (table, endpoint) = (Table::seagate(), Endpoint::reading(steps));
    has(&table.sh(&turn(&endpoint, "")), &["15 → 10", "Dropped 1"]);
    has(&endpoint.reader_prompts()[2], &["did you mean `jake`?"]);
    assert_eq!((endpoint.requests().len(), table.field("jake", "gold")), (3, json!(10)));
}

#[test]
fn a_turn_is_read_once_and_new_words_replace_it() {
    let steps = [payment(5), payment(2)]
        .into_iter()
        .flatten()
        .chain([triage(&[])])
        .chain(payment(1))
        .chain(payment(1));
    let (table, endpoint) = (Table::seagate(), Endpoint::reading(steps));
    let before = table.notes();
    let first = json_of(&table, &turn(&endpoint, "--turn 1"));
    assert_eq!((json_of(&table, &turn(&endpoint, "--turn 1")), endpoint.requests().len()), (first, 2));
    table.sh(&turn(&endpoint, "--turn 1").replace("Kind of", "Good of"));
    assert_eq!(table.field("jake", "gold"), 13);
    // The reader saw the purse as it was before the replaced reply.
    has(&endpoint.reader_prompts()[3], &["gold 15"]);
    table.sh(&turn(&endpoint, "--turn 1").replace("Kind of", "Odd of"));
    table.assert_notes(&before);
    table.sh(&turn(&endpoint, ""));
    has(&table.sh(&turn(&endpoint, "")), &["read already"]);
    table.play(&["undo"]);
    table.sh(&turn(&endpoint, ""));
    assert_eq!(table.field("jake", "gold"), 14);
}

#[test]
fn temporary_faults_are_retried() {
    let raw = |status, headers, body: &str| Step::Raw(status, headers, body.to_owned());
    let fenced = format!("<think>{{hm}}</think>```json\n{}\n```", json!({"changes": [pays(5)]}));
    let steps = [
        raw(429, "retry-after: 0\r\n", "slow down"),
        raw(503, "", "<html>"),
        Step::Stalls(""),
        triage(&["belongings"]),
        raw(400, "", r#"{"error": {"message": "response_format json_schema is not supported"}}"#),
        Step::RunsOut("{\"changes\": [{"),
        raw(200, "", "not JSON"),
        says("Sure! Jake paid."),
        says(&fenced),
    ];
    let (table, endpoint) = (Table::seagate(), Endpoint::reading(steps));
    table.sh(&turn(&endpoint, "--timeout 4"));
    assert_eq!(table.field("jake", "gold"), 10);
    has(
        &table.sh("turn show"),
        &["HTTP 429: slow down", "HTTP 503", "timed out", "was cut off", "is not JSON"],
    );
    let last = endpoint.requests().pop().unwrap().1;
    assert_eq!(
        (&last["response_format"]["type"], &last["max_tokens"]),
        (&json!("json_object"), &json!(4000))
    );
}

#[test]
fn a_failed_turn_changes_nothing_and_can_be_retried() {
    let down = || Step::Raw(500, "retry-after: 0\r\n", String::new());
    let failing = [triage(&["belongings"]), changes(&[pays(5), pays(500)]), down(), down(), down(), down()];
    let (table, endpoint) = (Table::seagate(), Endpoint::reading(failing.into_iter().chain(payment(5))));
    let (before, output) = (table.notes(), table.run(&turn(&endpoint, "--turn 3")));
    has(&printed(&output), &["error[model-failed]: the repair failed 4 times", "`turn retry 3`"]);
    assert_eq!((output.status.code(), endpoint.requests().len()), (Some(4), 6));
    table.assert_notes(&before);
    has(&table.sh("turn activity --limit 0"), &["3 ", "failed"]);
    table.sh(&format!("turn retry --url {}", endpoint.url));
    assert_eq!(
        (table.field("jake", "gold"), &json_of(&table, "turn activity")["turns"][0]["state"]),
        (json!(10), &json!("done"))
    );
}

#[test]
fn permanent_faults_are_not_retried() {
    let table = Table::seagate();
    for (step, cause) in [
        (Step::Raw(429, "retry-after: 3600\r\n", String::new()), "a pause of 3600 seconds"),
        (Step::Raw(307, "location: /elsewhere\r\n", String::new()), "check the URL"),
        (Step::Raw(200, "", "x".repeat(9 << 20)), "the limit of 8 MiB"),
    ] {
        let endpoint = Endpoint::reading([step]);
        has(&printed(&table.run(&turn(&endpoint, ""))), &[cause]);
        assert_eq!(endpoint.requests().len(), 1);
    }
}

#[test]
fn a_killed_update_shows_as_interrupted() {
    let (table, endpoint) =
        (Table::seagate(), Endpoint::reading([Step::Stalls("")].into_iter().chain(payment(5))));
    let mut child = table.command(&turn(&endpoint, "--turn 9")).stdout(Stdio::null()).spawn().unwrap();
    eventually(|| !endpoint.requests().is_empty());
    has(&table.sh("turn activity"), &["reading"]);
    assert_eq!(table.run(&turn(&endpoint, "--turn 9")).status.code(), Some(3));
    child.kill().unwrap();
    child.wait().unwrap();
    has(&table.sh("turn activity"), &["interrupted"]);
    has(&table.sh(&format!("turn retry --url {}", endpoint.url)), &["15 → 10"]);
}

#[test]
fn a_key_goes_to_its_own_endpoint_and_nowhere_else() {
    let key = "sk-very-private-123";
    let (table, endpoint) = (
        Table::seagate(),
        Endpoint::reading([Step::Raw(401, "", format!("bad key {key}")), says(key), triage(&[])]),
    );
    let mut output = printed(&table.run(&turn(&endpoint, &format!("--key {key}")).replace("I pay her", key)));
    has(&endpoint.requests()[0].0, &[&format!("Bearer {key}")]);
    output += &table.sh(&format!(
        "turn retry --url {}/other --key {key} --reader-url {0} --reader-model small",
        endpoint.url
    ));
    assert!(!endpoint.requests()[1].0.contains(key) && endpoint.requests()[1].1["model"] == "small");
    output += &(table.sh("turn show") + &table.sh("turn show --json") + &table.sh("turn activity"));
    has(&output, &["bad key [key]", "check the key"]);
    lacks(&output, &[key]);
    for bytes in files_in(&table.root).values() {
        lacks(&String::from_utf8_lossy(bytes), &[key]);
    }
}

#[test]
fn the_review_policy_applies_to_a_turn() {
    let (table, endpoint) =
        (Table::seagate(), Endpoint::reading([payment(5), payment(5)].into_iter().flatten()));
    has(&table.sh(&turn(&endpoint, "--dry-run")), &["+gold: 10"]);
    assert!(!table.root.join(".palimpsest").exists());
    table.edit("palimpsest.md", "automatic", "manual");
    assert_eq!(json_of(&table, &turn(&endpoint, ""))["error"]["code"], "forbidden");
    table.edit("palimpsest.md", "manual", "review");
    assert_eq!(json_of(&table, &turn(&endpoint, ""))["status"], "proposed");
    assert_eq!(table.field("jake", "gold"), 15);
}

#[test]
fn with_no_endpoint_it_says_how_to_set_one() {
    let table = Table::seagate();
    for line in ["turn --reply Hello", "play"] {
        has(
            &printed(&table.run(line)),
            &["error[no-endpoint]", "PALIMPSEST_URL", "--url http://localhost:8080/v1"],
        );
    }
    has(&printed(&table.run("play --url localhost:80")), &["not an http or https URL"]);
}

#[test]
fn a_turn_read_late_leaves_the_scene_to_the_gm_and_an_old_sessions_id_is_refused() {
    let goes = |place: &str| {
        [
            triage(&["scene"]),
            changes(&[change("set_scene", "takes your five gold", json!({"location": place}))]),
        ]
    };
    let steps =
        [Step::Raw(404, "", String::new())].into_iter().chain(goes("customs-house")).chain(goes("pier-nine"));
    let (table, endpoint) = (Table::seagate(), Endpoint::reading(steps));
    table.run(&turn(&endpoint, "--turn 1"));
    table.sh(&turn(&endpoint, "--turn 2"));
    has(&table.sh(&format!("turn retry --url {}", endpoint.url)), &["Proposed"]);
    assert_eq!(table.field("scene", "location"), "[[customs-house]]");
    table.play(&["end-session", "start-session"]);
    has(
        &printed(&table.run(&turn(&endpoint, "--turn 2").replace("Kind", "Good"))),
        &["was played in session 5"],
    );
    lacks(&table.sh("turn show 2"), &["Good of"]);
}

#[test]
fn a_placeholder_key_is_not_redacted_from_the_story() {
    let (table, endpoint) = (Table::seagate(), Endpoint::reading([triage(&[])]));
    table.sh(&turn(&endpoint, "--key Brannoch"));
    has(&table.sh("turn show"), &[REPLY]);
}
