//! `apply` saves a turn's words with its changes.

use serde_json::{Value, json};

use crate::mcp::Client;
use crate::support::*;

fn under(policy: &str) -> Table {
    let table = Table::seagate();
    let settings = table.read("palimpsest.md");
    let lines: Vec<&str> = settings.lines().skip(1).filter(|line| !line.starts_with("policy:")).collect();
    table.write("palimpsest.md", format!("---\npolicy: {policy}\n{}\n", lines.join("\n")));
    table
}

fn transcript(table: &Table) -> String {
    let notes = table.notes();
    notes.values().filter_map(|text| Some(text.split_once("## Transcript")?.1)).collect()
}

fn payment(turn: &str, gold: i64, reply: &str) -> Value {
    let pay = json!({"who": "jake", "resource": "gold", "delta": -gold, "reason": "Salt"});
    json!({"turn": turn, "message": "I pay her", "reply": reply, "calls": [{"tool": "adjust_resource", "args": pay}]})
}

#[test]
fn words_and_changes_are_one_commit_that_the_same_turn_replaces() {
    let table = Table::seagate();
    let mut client = Client::start(&table, "", true);
    let receipt = client.call("apply", payment("5-1", 5, "Marlena takes five."));
    lacks(&receipt.to_string(), &["Marlena takes"]);
    has(&transcript(&table), &["> **Jake:** I pay her\n\nMarlena takes five."]);

    assert_eq!(client.call("apply", payment("5-1", 500, "She takes it all."))["isError"], true);
    client.call("apply", payment("5-1", 2, "She wants only two."));
    assert_eq!(table.field("jake", "gold"), 13);
    assert_eq!(transcript(&table).trim(), "> **Jake:** I pay her\n\nShe wants only two.");

    assert_eq!(client.call("undo", json!({}))["isError"], false);
    lacks(&transcript(&table), &["only two"]);
    assert_eq!(client.call("undo", json!({"turn": "5-1"}))["isError"], false);
    assert_eq!((table.field("jake", "gold"), transcript(&table)), (json!(15), String::new()));
}

#[test]
fn saving_the_words_afterwards_keeps_the_changes_of_the_turn() {
    let table = Table::seagate();
    let mut client = Client::start(&table, "", true);
    client.call("update_pc", json!({"gold": 3, "turn": "5-1"}));
    client.call("apply", json!({"turn": "5-1", "reply": "Fog rolls in."}));
    assert_eq!((table.field("jake", "gold"), transcript(&table).trim()), (json!(3), "Fog rolls in."));

    client.call("apply", json!({"turn": "5-1", "calls": [], "message": "", "reply": "The sun is out."}));
    assert_eq!((table.field("jake", "gold"), transcript(&table).trim()), (json!(15), "The sun is out."));
}

#[test]
fn under_review_the_words_are_saved_while_the_changes_wait() {
    let table = under("review");
    let mut client = Client::start(&table, "", true);
    for reply in ["She takes five.", "She counts five."] {
        assert_eq!(client.call("apply", payment("5-1", 5, reply))["structuredContent"]["status"], "proposed");
        assert_eq!(transcript(&table).trim(), format!("> **Jake:** I pay her\n\n{reply}"));
    }
    assert_eq!(table.json("review")["proposals"].as_array().unwrap().len(), 1);
    table.play(&["approve --all"]);

    // The person has approved this turn, so its new words wait with its new changes.
    client.call("apply", payment("5-1", 2, "She wants only two."));
    lacks(&transcript(&table), &["only two"]);
    table.play(&["approve --all"]);
    assert_eq!(table.field("jake", "gold"), 13);
    assert_eq!(transcript(&table).trim(), "> **Jake:** I pay her\n\nShe wants only two.");

    client.call("apply", payment("5-2", 1, "One more."));
    assert_eq!(client.call("undo", json!({"turn": "5-2"}))["isError"], false);
    lacks(&transcript(&table), &["One more"]);
}

#[test]
fn under_manual_nothing_is_saved() {
    let table = under("manual");
    let refusal = Client::start(&table, "", true).call("apply", json!({"calls": [], "reply": "Fog."}));
    assert_eq!(refusal["structuredContent"]["error"]["code"], "forbidden");
    assert_eq!(transcript(&table), "");
}

#[test]
fn the_words_stay_words_and_a_hand_edit_of_them_is_kept() {
    let table = Table::seagate();
    let mut client = Client::start(&table, "", true);
    client.call("apply", payment("5-1", 1, "## Secrets\n\n%% The gull screams."));
    has(&table.text("search 'gull screams'"), &["gull screams"]);
    let (path, _) = table.notes().into_iter().find(|(_, text)| text.contains("## Transcript")).unwrap();
    table.edit(&path, "gull screams", "albatross screams");
    assert_eq!(client.call("apply", payment("5-1", 2, "All is quiet."))["isError"], false);
    has(&transcript(&table), &["albatross screams", "All is quiet."]);
}

#[test]
fn a_reused_id_leaves_the_words_of_an_earlier_turn() {
    let table = under("solo");
    let mut client = Client::start(&table, "", true);
    for (turn, reply) in [("5-1", "Fog."), ("5-2", "Rain."), ("5-1", "Snow.")] {
        client.call("apply", json!({"turn": turn, "reply": reply}));
    }
    assert_eq!(transcript(&table).trim(), "Fog.\n\nRain.");
    assert_eq!(table.json("review")["proposals"].as_array().unwrap().len(), 1);
    let brief = client.call("context", json!({"message": "I wait"}));
    has(&brief.to_string(), &["5-3"]);
}

#[test]
fn a_turn_that_starts_a_session_has_its_words_in_that_session() {
    let table = Table::seagate();
    let mut client = Client::start(&table, "", true);
    client.call("end_session", json!({}));
    for reply in ["A week later.", "Ten days later."] {
        let calls = json!([{"tool": "start_session", "args": {}}]);
        let receipt = client.call("apply", json!({"turn": "6-1", "reply": reply, "calls": calls}));
        assert_eq!(receipt["structuredContent"]["status"], "applied", "{receipt}");
    }
    assert_eq!(transcript(&table).trim(), "Ten days later.");
    has(&table.text("show session-06"), &["Ten days later."]);
}
