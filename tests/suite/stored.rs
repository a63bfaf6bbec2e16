//! A campaign that one release stored can be read, undone and recovered by every later release.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};

use crate::endpoint::*;
use crate::follow_support::Server;
use crate::support::*;

fn format_1() -> Table {
    Table::copy_of(&project("fixtures/format-1/campaign"))
}

#[test]
fn format_1_is_read_whole() {
    let table = format_1();
    let log = table.try_do("log --gm").unwrap();
    assert_eq!((log.json["events"].as_array().unwrap().len(), log.warnings), (26, Vec::new()));
    has(
        &table.text("context Marlena"),
        &["Day 7", "Session 6", "gold 8", "bonded (+3)", "Stood up to the bailiff", "2 days passed"],
    );
    has(&table.text("why voss"), &["Caught him lying"]);
    lacks(&(table.text("log") + &table.text("show pip")), &["paid to watch"]);
    assert!(!table.try_do("check --gm").unwrap().failed);
    has(
        &table.text("advance-clock missing-shipment --reason 'The crates left by night' --request-id first"),
        &["5/8 → 6/8"],
    );
    table.play(&["approve --all"]);
    assert_eq!(table.field("gareth", "status"), "deceased");
}

/// Undoes every event of a stored campaign, and checks its notes against those before play.
fn assert_undone_to_first_byte(fixture: &str) {
    let table = Table::copy_of(&project(&format!("fixtures/{fixture}/campaign")));
    let error = loop {
        if let Err(error) = table.try_do("undo --gm") {
            break error;
        }
    };
    assert_eq!(error.code().as_str(), "nothing-to-undo", "{error}");
    let before_play = fs::read(project(&format!("fixtures/{fixture}/before-play.json"))).unwrap();
    let checksums_before_play: BTreeMap<String, u32> = serde_json::from_slice(&before_play).unwrap();
    let mut notes = table.notes();
    // A checklist is written by a read, so no event takes it back.
    notes.remove("_gm/catch-up/Checklist.md");
    let checksums: BTreeMap<String, u32> =
        notes.into_iter().map(|(path, text)| (path, crc32fast::hash(text.as_bytes()))).collect();
    assert_eq!(checksums, checksums_before_play);
}

#[test]
fn format_1_can_be_undone_to_its_first_byte() {
    assert_undone_to_first_byte("format-1");
}

#[test]
fn format_1s_journal_is_recovered_and_its_turn_retried() {
    let (table, endpoint) = (format_1(), Endpoint::reading([triage(&[])]));
    let before = table.notes();
    for (path, bytes) in files_in(&project("fixtures/format-1/local")) {
        table.write(
            &if path.starts_with("jake") {
                "canon/pcs/jake.md".to_owned()
            } else {
                format!(".palimpsest/{path}")
            },
            bytes,
        );
    }
    assert_ne!(table.notes(), before);
    assert_eq!(table.field("jake", "gold"), json!(8));
    table.assert_notes(&before);
    table.sh(&format!("turn retry --url {}", endpoint.url));
    has(&endpoint.reader_prompts()[0], &["The tide comes in."]);
}

fn release_0_2() -> Table {
    Table::copy_of(&project("fixtures/release-0.2/campaign"))
}

#[test]
fn release_0_2_is_read_whole() {
    let table = release_0_2();
    assert_eq!(table.try_do("log --gm").unwrap().warnings, Vec::new());
    assert!(!table.try_do("check --gm").unwrap().failed);
    let brief = table.text("context 'I look for Hob and Nan'");
    has(&brief, &["No harm to the goat", "4 Thaw 412", "gold 47", "smuggler", "only one cart crosses"]);
    has(&brief, &["Id: 4-2", "Tilly Marsh: status", "takes your 3 gold"]);
    lacks(&brief, &["Salt Man", "carts the salt"]);
    has(&table.text("resolve-name 'The Salt Man' --gm"), &["Hob Tanner"]);
    lacks(&table.text("catch-up"), &["Reeve Osk appeared"]);
    assert_eq!(table.field("Sour Well", "status"), "resolved");
    table.play(&["approve --all"]);
    has(&table.read("People/Tilly Marsh.md"), &["deceased: true"]);
}

#[test]
fn release_0_2_can_be_undone_to_its_first_byte() {
    assert_undone_to_first_byte("release-0.2");
}

#[test]
fn release_0_2s_chat_is_recognised_and_can_be_branched() {
    let table = release_0_2();
    for (path, bytes) in files_in(&project("fixtures/release-0.2/local")) {
        table.write(&format!(".palimpsest/{path}"), bytes);
    }
    let server = Server::start(&table, &Endpoint::answering(|_| triage(&[])));
    let chat = fs::read(project("fixtures/release-0.2/chat.json")).unwrap();
    let mut messages: Vec<Value> = serde_json::from_slice(&chat).unwrap();
    messages.truncate(messages.iter().position(|message| message["content"] == "I pay the toll.").unwrap());
    messages.push(json!({"role": "user", "content": "I turn back."}));
    server.game.begin(&messages, true, &Default::default()).unwrap();
    server.game.wait_for_reader().unwrap();
    has(&table.read("Party/Ada Finch.md"), &["gold:: 50"]);
    has(&table.read("Sessions/004.md"), &["Rain falls on the causeway."]);
    lacks(&table.read("Sessions/004.md"), &["toll"]);
}
