//! A campaign that one release stored can be read, undone and recovered by every later release.

use std::collections::BTreeMap;
use std::fs;

use serde_json::json;

use crate::endpoint::*;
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

#[test]
fn format_1_can_be_undone_to_its_first_byte() {
    let table = format_1();
    let error = loop {
        if let Err(error) = table.try_do("undo --gm") {
            break error;
        }
    };
    assert_eq!(error.code().as_str(), "nothing-to-undo", "{error}");
    let checksums_before_play: BTreeMap<String, u32> =
        serde_json::from_slice(&fs::read(project("fixtures/format-1/before-play.json")).unwrap()).unwrap();
    let checksums: BTreeMap<String, u32> =
        table.notes().into_iter().map(|(path, text)| (path, crc32fast::hash(text.as_bytes()))).collect();
    assert_eq!(checksums, checksums_before_play);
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
