//! Request ids, and errors that come after a commit.

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_request_id_belongs_to_one_call() {
    let spend = json!({"who": "jake", "resource": "gold", "delta": -5, "reason": "Rent"});
    let death = json!({"name": "jorah", "set": {"status": "deceased"}});
    let batch = |calls: &[(&str, &Value)]| json!({"calls": Value::from_iter(calls.iter().map(|(tool, args)| json!({"tool": tool, "args": args})))});
    let calls = [
        ("adjust_resource", spend.clone()),
        ("adjust_resource", json!({"who": "jake", "resource": "gold", "delta": -5, "reason": "Ale"})),
        ("update_entity", death.clone()),
        ("update_entity", json!({"name": "pip", "set": {"status": "deceased"}})),
        ("apply", batch(&[("adjust_resource", &spend)])),
        ("apply", batch(&[("adjust_resource", &spend), ("update_entity", &death)])),
        ("undo", json!({})),
    ];
    for first in &calls {
        let table = Table::seagate();
        table.play(&["advance-time --agent"]);
        let call = |(tool, args): &(&str, Value)| {
            let mut args = args.clone();
            args["request_id"] = "r1".into();
            table.vault.for_agent().call(tool, args)
        };
        let receipt = call(first).unwrap().json;
        let notes = table.notes();
        for other in calls.iter().filter(|other| *other != first) {
            has(call(other).unwrap_err().message(), &["belongs to another call"]);
        }
        assert_eq!(call(first).unwrap().json["event"], receipt["event"]);
        table.assert_notes(&notes);
    }
}

#[test]
fn an_event_without_a_request_hash_still_knows_its_call() {
    let table = Table::seagate();
    let death = "update-entity jorah --set status=deceased --agent --request-id r1";
    let event = table.play(&[death]);
    let path = "_gm/ledger/session-005.jsonl";
    table.edit(path, "request_hash", "unknown");
    assert_eq!(table.play(&[death]), event);
    table.refuses("advance-time --agent --request-id r1", "invalid-value");
}

#[test]
fn a_failure_of_git_says_that_the_session_has_ended() {
    let table = Table::seagate();
    table.commit("Start");
    table.write(".git/index.lock", "");
    let output = printed(&table.run("end-session --commit"));
    has(&output, &["was committed and stands", "is not in git"]);
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_says_that_the_commit_stands() {
    for (line, has_committed) in [("advance-time", true), ("advance-time --json", true), ("status", false)] {
        let table = Table::seagate();
        let full = std::fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
        let output = table.command(line).stdout(full).output().unwrap();
        let error = String::from_utf8_lossy(&output.stderr);
        has(&error, &["cannot write the output"]);
        assert_eq!(error.contains("was committed and stands"), has_committed, "{error}");
    }
}
