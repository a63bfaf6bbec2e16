//! The policies, proposals, batches and turns.

use palimpsest::{Error, Reply};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::moves::{attempt, moves};
use crate::support::*;

/// Returns Seagate with this review policy.
fn with_policy(policy: &str) -> Table {
    let table = Table::seagate();
    table.edit("palimpsest.md", "policy: automatic", &format!("policy: {policy}"));
    table
}

fn batch(lines: &[impl AsRef<str>]) -> Value {
    let call = |line: &str| {
        palimpsest::cli::parse(&shlex::split(line).unwrap())
            .map(|(tool, args, ..)| json!({"tool": tool, "args": args}))
            .unwrap()
    };
    lines.iter().map(|line| call(line.as_ref())).collect()
}

/// Applies the command lines as one agent's batch, under this turn id.
fn turn(table: &Table, id: &str, lines: &[impl AsRef<str>]) -> Result<Reply, Error> {
    table.vault.for_agent().call("apply", json!({"calls": batch(lines), "turn": id}))
}

/// The notes without proposals, and without the block ids that differ from event to event.
fn canon(table: &Table) -> Vec<(String, String)> {
    let without_block_ids =
        |text: &str| text.lines().map(|line| line.split(" ^").next().unwrap()).collect::<Vec<_>>().join("\n");
    table
        .notes()
        .into_iter()
        .filter(|(path, _)| !path.starts_with("_gm/proposals"))
        .map(|(path, text)| (path, without_block_ids(&text)))
        .collect()
}

fn waiting(table: &Table) -> Vec<Value> {
    table.json("review --gm")["proposals"].as_array().unwrap().clone()
}

#[test]
fn automatic_holds_big_changes_whatever_tool_makes_them() {
    for (line, why) in [
        ("update-entity pip --set status=dead", "die"),
        ("update-entity pip --set deceased=true", "die"),
        ("update-relationship pip -2 --reason x", "tier"),
        ("update-entity jorah --set disposition=hostile", "tier"),
        ("advance-time --hours 170", "week"),
        ("update-thread missing-shipment --description 'Pip has it'", "prose"),
        ("merge-entity jorah gareth --reason x", "prose"),
        ("learn jake marlena-pawned-her-licence", "confidential"),
        ("update-entity marlena-pawned-her-licence --add holders=jake", "confidential"),
        ("update-entity marlena-pawned-her-licence --set common=true", "confidential"),
        ("update-entity marlena-pawned-her-licence --unset confidential", "confidential"),
        ("record-fact 'Marlena has pawned her licence' --known-by jake", "confidential"),
        ("reveal tidewife --gm --reason x", "what is secret"),
        ("reveal pip --section Secrets --gm --reason x", "what is secret"),
        ("create-entity npc 'A stranger' --anonymous", "anonymous"),
        ("update-entity marlena --append '#secret'", "what is secret"),
        ("advance-time --unsure", "not sure"),
    ] {
        let table = with_policy("automatic");
        let before = canon(&table);
        assert_eq!(table.json(&format!("{line} --agent"))["status"], "proposed", "{line}");
        assert!(canon(&table) == before);
        has(waiting(&table)[0]["why"].as_str().unwrap(), &[why]);
        lacks(&table.json("review").to_string(), &["Tidewife", "sister sleeps"]);
        lacks(&table.text("approve --all --dry-run"), &["Tidewife", "sister sleeps"]);
        table.play(&["approve --all"]);
        assert!(canon(&table) != before && waiting(&table).is_empty(), "{line}");
    }
    let table = with_policy("automatic");
    for line in [
        "update-relationship pip 1 --reason x",
        "advance-time 7",
        "add-thread Eels --description 'Pip keeps eels at Pier Nine'",
        "update-thread eels --description 'Pip has sold them all'",
        "rename-entity marlena Lena",
        "move-item 'patched college gown' --from jake",
        "undo",
    ] {
        assert_eq!(table.json(&format!("{line} --agent"))["status"], "applied", "{line}");
    }
    table.play(&["update-entity nine-means-the-pier --set confidential=true"]);
    assert_eq!(table.json("link-entities jake silent-circle --kind member --agent")["status"], "proposed");
}

#[test]
fn a_batch_commits_its_safe_calls_and_proposes_the_others_with_their_dependants() {
    let table = with_policy("automatic");
    let lines = [
        "create-entity npc Hood --anonymous",
        "advance-clock missing-shipment --reason x",
        "set-scene --enter hood",
        "update-relationship pip 1 --reason a",
        "update-relationship pip 1 --reason b",
    ];
    let receipt = turn(&table, "1", &lines).unwrap().json;
    assert_eq!(
        (receipt["status"].as_str(), receipt["proposals"].as_array().unwrap().len()),
        (Some("applied"), 2)
    );
    assert_eq!(
        [table.field("missing-shipment", "clock_filled"), table.field("pip", "relationships/0/tier")],
        [6, 1]
    );
    has(waiting(&table)[0]["diff"].as_str().unwrap(), &["+++ b/canon/npcs/hood.md", "+++ b/canon/scene.md"]);
    let before = table.notes();
    let error = turn(&table, "2", &["advance-time", "adjust-resource jake gold -99 --reason x"]).unwrap_err();
    has(error.message(), &["call 2 (adjust_resource)"]);
    table.assert_notes(&before);
}

#[test]
fn an_agent_cannot_decide_a_proposal_or_undo_a_persons_event() {
    let table = with_policy("automatic");
    let id = table.json("advance-time 9 --agent")["proposals"][0].as_str().unwrap().to_owned();
    table.play(&["update-pc --level 4"]);
    for line in [
        format!("approve {id}"),
        format!("reject {id}"),
        "approve --all".into(),
        "review --sync".into(),
        "undo".into(),
        "end-session --commit".into(),
    ] {
        table.refuses(&format!("{line} --agent"), "forbidden");
    }
    table.refuses("update-entity palimpsest.md --set policy=automatic --gm --agent", "unknown-name");
    table.refuses(&format!("update-entity {id} --set status=approved --gm --agent"), "unknown-name");
}

#[test]
fn a_stale_or_damaged_proposal_is_refused_and_kept() {
    let table = with_policy("review");
    let propose =
        |line: &str| table.json(&format!("{line} --agent"))["proposals"][0].as_str().unwrap().to_owned();
    let ids = [
        "advance-clock missing-shipment --reason x",
        "update-pc --gold 9",
        "advance-time",
        "update-pc --level 4",
    ]
    .map(propose);
    table.play(&["resolve-thread missing-shipment --reason x", "adjust-resource jake gold 50 --reason x"]);
    table.edit(&format!("_gm/proposals/{}.md", ids[2]), "\"calls\"", "calls");
    for (id, cause) in ids.iter().zip(["is resolved", "`gold`", "damaged"]) {
        has(table.refuses(&format!("approve {id}"), "bad-proposal").message(), &[cause]);
    }
    assert!(table.try_do("approve --all").unwrap().failed);
    assert_eq!((waiting(&table).len(), table.field("jake", "level")), (3, json!(4)));
    table.play(&[&format!("approve {} --force", ids[1]), "reject --all"]);
    assert_eq!((waiting(&table).len(), table.field("jake", "gold")), (0, json!(9)));
}

#[test]
fn a_status_set_in_obsidian_is_carried_out_once() {
    let table = with_policy("review");
    let path =
        format!("_gm/proposals/{}.md", table.json("advance-time --agent")["proposals"][0].as_str().unwrap());
    table.edit(&path, "status: pending", "status: Approved");
    table.play(&["review --sync", "review --sync"]);
    assert_eq!(table.json("status")["day"], 6);
    table.play(&["undo", "review --sync"]);
    assert_eq!((table.json("status")["day"].clone(), waiting(&table).len()), (json!(5), 1));
}

#[test]
fn regenerating_an_approved_turn_waits_and_then_counts_once() {
    let table = with_policy("review");
    turn(&table, "t", &["adjust-resource jake gold -5 --reason a"]).unwrap();
    table.play(&["approve --all"]);
    for spent in [-14, -12] {
        assert_eq!(
            turn(&table, "t", &[format!("adjust-resource jake gold {spent} --reason b")]).unwrap().json["status"],
            "proposed"
        );
    }
    assert_eq!((table.field("jake", "gold"), waiting(&table).len()), (json!(10), 1));
    table.play(&["approve --all"]);
    assert_eq!(table.field("jake", "gold"), 3);
    table.play(&["undo --turn t"]);
    assert_eq!((table.field("jake", "gold"), waiting(&table).len()), (json!(15), 0));
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn under_review_and_manual_no_agent_call_changes_canon(lines in moves(12), manual in any::<bool>()) {
        let table = with_policy("automatic");
        turn(&table, "old", &["advance-clock missing-shipment --reason x", "record-fact 'Pip nods'"]).unwrap();
        table.edit("palimpsest.md", "policy: automatic", if manual { "policy: manual" } else { "policy: review" });
        let before = canon(&table);
        let _ = (table.try_do("undo --agent"), turn(&table, "old", &lines[..1]), turn(&table, "new", &lines));
        for line in lines.iter().map(String::as_str).chain(["tidy --apply", "undo --turn old", "undo", "redo", "approve --all"]) {
            let _ = attempt(&table, &format!("{line} --agent --gm"));
        }
        prop_assert!(canon(&table) == before);
        prop_assert!(!manual || waiting(&table).is_empty());
    }

    #[test]
    fn regenerating_a_turn_equals_having_played_only_its_last_version(versions in proptest::collection::vec(moves(5), 2..4)) {
        let playable = |lines: &Vec<String>| {
            let scratch = with_policy("automatic");
            lines.iter().filter(|line| !line.starts_with("rename") && attempt(&scratch, line).is_ok()).cloned().collect::<Vec<_>>()
        };
        let mut versions: Vec<Vec<String>> = versions.iter().map(playable).collect();
        // A session stays started or ended when its turn is replaced.
        for earlier in versions.iter_mut().rev().skip(1) {
            earlier.retain(|line| !line.starts_with("start-session") && !line.starts_with("end-session"));
        }
        let by_hand = |table: &Table, round: usize| {
            table.edit("canon/npcs/marlena.md", "## Personality\n", &format!("## Personality\n- Typed in round {round}\n"));
            table.edit("canon/threads/missing-shipment.md", "type: thread\n", &format!("type: thread\nmine{round}: kept # too\n"));
        };
        let (regenerated, once) = (with_policy("automatic"), with_policy("automatic"));
        for (round, lines) in versions.iter().enumerate() {
            by_hand(&regenerated, round);
            by_hand(&once, round);
            turn(&regenerated, "t", lines).unwrap();
        }
        turn(&once, "t", versions.last().unwrap()).unwrap();
        for (actual, expected) in canon(&regenerated).into_iter().zip(canon(&once)) {
            assert_eq!(actual, expected);
        }
        let summaries = |table: &Table| waiting(table).iter().map(|proposal| proposal["summary"].clone()).collect::<Vec<_>>();
        prop_assert_eq!((canon(&regenerated).len(), summaries(&regenerated)), (canon(&once).len(), summaries(&once)));
    }
}

#[test]
fn harmless_steps_that_add_up_to_a_big_change_are_still_proposed() {
    let fact = "update-entity marlena-pawned-her-licence --set status";
    for lines in [
        [format!("{fact}=retired"), "learn jake marlena-pawned-her-licence".into(), format!("{fact}=active")],
        ["type=item", "deceased=true", "type=npc"].map(|value| format!("update-entity elara --set {value}")),
    ] {
        let table = with_policy("automatic");
        assert_eq!(turn(&table, "t", &lines).unwrap().json["proposals"].as_array().unwrap().len(), 1);
        lacks(&table.text("knows jake"), &["pawned"]);
        lacks(&table.text("list npc"), &["Elara (deceased)"]);
    }
}
