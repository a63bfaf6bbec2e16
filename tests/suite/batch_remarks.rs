//! A receipt's warnings and suggestions are true of the end of its batch.

use serde_json::json;

use crate::cold_start::{new_game, say};
use crate::support::*;

const PROMISE: &str =
    "add-thread Errand --description 'Sela fetches rope for Marta Quill.' --owed-by Ines --owed-to Sela";
const KEEP: &str = "resolve-thread Errand --reason Done";

/// The receipt of `first` has `remark`, unless `then` is in the same batch.
#[track_caller]
fn check(first: &str, then: &str, remark: &str) {
    for calls in [&[first][..], &[first, then]] {
        let table = new_game();
        table.play(&[PROMISE, "create-entity npc Tam --set status=missing"]);
        let to_call = |line: &&str| {
            let (tool, args, ..) = palimpsest::cli::parse(&shlex::split(line).unwrap()).unwrap();
            json!({"tool": tool, "args": args})
        };
        let args = json!({"calls": Vec::from_iter(calls.iter().map(to_call))});
        let receipt = table.vault.for_agent().call("apply", args).unwrap().json.to_string();
        assert_eq!(receipt.contains(remark), calls.len() == 1, "{receipt}");
    }
}

#[test]
fn what_a_later_call_settles_is_not_remarked_on() {
    check(KEEP, "update-relationship Sela 1 --reason Kept", "will remember");
    check("update-entity Sela --set status=dead", KEEP, "still has a part in: Errand");
    check("set-scene --enter Tam", "update-entity Tam --set status=alive", "they are missing");
    check("update-thread Errand --due-day 0", "update-thread Errand --due-day 9", "due at once");
}

#[test]
fn a_change_to_another_tier_leaves_the_suggestion() {
    let table = new_game();
    table.play(&[PROMISE]);
    let receipt =
        say(&table, "1-1", ["I wait.", "Rain."], &[KEEP, "update-relationship Marta 1 --reason Kept"]);
    has(&receipt, &["Sela will remember"]);
}

#[test]
fn a_pc_who_lacks_a_thing_is_told_how_to_give_it_anyway() {
    let table = new_game();
    table.play(&["move-item lantern --to Ines"]);
    let error = table.refuses("move-item scarf --from Ines --to Sela", "not-held");
    has(&error.to_string(), &["they have: lantern", "out to give it anyway"]);
}
