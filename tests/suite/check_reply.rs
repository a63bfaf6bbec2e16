//! `check-reply` on the model-labelled drafts in `fixtures/replies.json`.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn its_hits_and_false_alarms_are_as_the_docs_say() {
    let table = Table::seagate();
    let drafts: Value = serde_json::from_slice(&fs::read(project("fixtures/replies.json")).unwrap()).unwrap();
    let mut tally = BTreeMap::<&str, (usize, usize)>::new();
    for draft in drafts["drafts"].as_array().unwrap() {
        let (label, text) = (draft[0].as_str().unwrap(), draft[1].as_str().unwrap());
        let reply = table.vault.call("check_reply", json!({"text": text})).unwrap();
        let findings = reply.json["findings"].as_array().unwrap();
        for finding in findings {
            assert!(text.contains(finding["quote"].as_str().unwrap()), "{finding}");
        }
        let flagged = findings
            .iter()
            .any(|finding| label == "clean" || finding["code"].as_str().unwrap().starts_with(label));
        println!("{label} {flagged} {text} {findings:?}");
        let (hits, total) = tally.entry(label).or_default();
        *hits += usize::from(flagged);
        *total += 1;
    }
    let rows: Vec<String> =
        tally.iter().map(|(label, (hits, total))| format!("| {label} | {total} | {hits} |")).collect();
    has(&fs::read_to_string(project("docs/secrets.md")).unwrap(), &[&rows.join("\n")]);
}

#[test]
fn only_the_gm_is_told_where_a_secret_is() {
    let table = Table::seagate();
    let line = "check-reply 'You think of Sergeant Hobb Ferrule.'";
    lacks(&table.json(line).to_string(), &["_gm", "killed"]);
    has(&table.text(&format!("{line} --gm")), &["_gm/secrets/who-killed-lorcan.md"]);
    assert_eq!(table.json("check-reply 'Jake remembers how Lorcan smiled.'"), json!({"findings": []}));
}
