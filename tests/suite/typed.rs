//! Commands as Rust values, batches, and the check on secrets that every write passes.

use palimpsest::Vault;
use palimpsest::command::*;
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_typed_write_does_what_its_json_form_does() {
    let (typed, untyped) = (Table::seagate(), Table::seagate());
    let tick = AdvanceClock { thread: "missing-shipment".into(), segments: Some(3), ..Default::default() };
    let preview = typed.vault.run(tick.clone().with_reason("Night fell").dry_run()).unwrap();
    assert_eq!((preview.status, preview.event), (WriteStatus::DryRun, None));
    has(&preview.diff.unwrap(), &["+clock_filled: 8"]);
    assert_eq!(typed.vault.run(tick.clone()).unwrap_err().argument(), Some("reason"));

    let receipt = typed.vault.run(tick.with_reason("Night fell")).unwrap();
    assert_eq!(receipt.follow_ups[0].tool, "resolve_thread");
    assert_eq!(json!(receipt), untyped.json("advance-clock missing-shipment 3 --reason 'Night fell'"));
    assert_eq!(typed.json("log --gm"), untyped.json("log --gm"));
    typed.assert_notes(&untyped.notes());
}

#[test]
fn a_typed_read_holds_what_its_json_form_does() {
    let table = Table::seagate();
    let found = table.vault.run(Search { query: "Marlenna".into(), ..Default::default() }).unwrap();
    assert_eq!(found.hits[0].id, "marlena");
    assert_eq!(json!(found), table.json("search Marlenna"));
    assert_eq!(json!(table.vault.run(Status::default()).unwrap()), table.json("status"));
}

#[test]
fn a_vault_can_be_used_from_inside_rayon() {
    use rayon::prelude::*;
    let table = Table::seagate();
    let vault: &Vault = &table.vault;
    let briefs: Vec<String> =
        (0..32).into_par_iter().map(|_| vault.context("Marlena", 2000).unwrap().text).collect();
    assert!(briefs.iter().all(|brief| *brief == briefs[0] && brief.contains("Marlena")));
}

#[test]
fn a_suggested_command_keeps_the_words_of_its_reason() {
    let table = Table::seagate();
    table.play(&["update-thread missing-shipment --if-filled 'He was once kind'"]);
    let receipt = table.text("advance-clock missing-shipment 3 --reason x");
    has(&receipt, &["next, once the story has answered it:", "--reason 'He was once kind'"]);
}

/// The notes without their block ids, which name the event.
fn without_block_ids(table: &Table) -> Vec<String> {
    let without_id = |line: &str| line.rsplit_once(" ^").map_or(line, |(text, _)| text).to_owned();
    table.notes().values().flat_map(|text| text.lines().map(without_id)).collect()
}

#[test]
fn a_long_batch_leaves_what_its_calls_would_one_by_one_and_is_undone_whole() {
    let mut calls: Vec<Value> = Vec::new();
    for round in 0..12 {
        let (name, priority) = (format!("Errand {round}"), ["high", "low", "medium"][round % 3]);
        let (secret, segments) = (round % 4 == 1, if round % 2 == 0 { 1 } else { -1 });
        let mut call = |tool: &str, args: Value| calls.push(json!({"tool": tool, "args": args}));
        call(
            "advance_clock",
            json!({"thread": "missing-shipment", "segments": segments, "reason": name, "secret": secret}),
        );
        call(
            "add_thread",
            json!({"name": name, "description": "Pip waits at the pier", "priority": priority, "stakes": "Eels"}),
        );
        call("record_event", json!({"text": name, "secret": secret}));
        call("update_relationship", json!({"npc": "pip", "delta": 0, "reason": name}));
        if round == 7 {
            call("resolve_thread", json!({"thread": "Errand 6", "reason": "Done"}));
            call("rename_entity", json!({"name": "Errand 3", "new": "Third errand"}));
        }
    }
    let (batched, separate) = (Table::seagate(), Table::seagate());
    let before = batched.notes();
    batched.vault.call("apply", json!({"calls": calls})).unwrap();
    for call in &calls {
        separate.vault.call(call["tool"].as_str().unwrap(), call["args"].clone()).unwrap();
    }
    assert_eq!(without_block_ids(&batched), without_block_ids(&separate));
    batched.play(&["undo"]);
    batched.assert_notes(&before);
}

#[test]
fn a_write_cannot_move_a_note_out_of_hiding_by_accident() {
    let table = Table::with(&[
        // These settings are those of a campaign around this one, so they cannot follow the note.
        ("../palimpsest.md", "---\nsecret_folders: [campaign/npcs/ana.md]\n---\n"),
        ("npcs/ana.md", "She poisoned the well.\n"),
    ]);
    let before = table.notes();
    for flags in ["--gm", "--gm --dry-run"] {
        let error = table.refuses(&format!("rename-entity ana Anna {flags}"), "ruled-out");
        has(error.message(), &["bring a secret into the open"]);
    }
    table.assert_notes(&before);
}

#[test]
fn a_callers_own_words_are_not_refused_for_matching_a_secret() {
    let secret = "She poisoned the well behind the old mill";
    let table = Table::with(&[("npcs/ana.md", &format!("A miller.\n\n## Secrets\n{secret}\n"))]);
    table.play(&[&format!("update-entity ana --append '{secret}'")]);
    has(&table.text("show ana"), &[secret]);
}
