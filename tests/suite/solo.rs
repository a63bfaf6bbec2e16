//! Playing alone: the solo policy, the premise, what waits, late approvals, and turn ids that are reused.

use palimpsest::{Error, Reply};
use serde_json::{Value, json};

use crate::support::*;

const DEATH: &str = "update-entity jorah --set status=deceased --reason Fever --agent";

fn solo() -> Table {
    let table = Table::seagate();
    table.edit("palimpsest.md", "policy: automatic", "policy: solo");
    table
}

fn new_game() -> Table {
    let table = Table::with(&[]);
    table.sh("init --solo --premise 'A bell has drowned. Secret: it rings.' --tone Wry --limits 'No spiders' --limits '# No harm to dogs' --pc 'Kit Marlow'");
    table
}

/// Applies the command lines as one agent's batch, under this turn id.
fn try_turn(table: &Table, id: &str, lines: &[&str]) -> Result<Reply, Error> {
    let call = |line: &&str| {
        let (tool, args, ..) = palimpsest::cli::parse(&shlex::split(line).unwrap()).unwrap();
        json!({"tool": tool, "args": args})
    };
    table
        .vault
        .for_agent()
        .call("apply", json!({"calls": lines.iter().map(call).collect::<Vec<_>>(), "turn": id}))
}

#[track_caller]
fn turn(table: &Table, id: &str, lines: &[&str]) -> Value {
    try_turn(table, id, lines).unwrap_or_else(|error| panic!("{error}")).json
}

fn spend(table: &Table, id: &str, gold: u32) -> Value {
    turn(table, id, &[&format!("adjust-resource jake gold -{gold} --reason Rent")])["status"].clone()
}

#[test]
fn a_solo_death_applies_and_says_how_to_undo_it() {
    let table = solo();
    let receipt = table.json(DEATH);
    let notice = receipt["effects"][0].as_str().unwrap();
    has(notice, &["someone died"]);
    assert_eq!(table.field("jorah", "status"), "deceased");
    table.play(&[notice.split('`').nth(1).unwrap()]);
    assert_eq!(table.field("jorah", "status"), "rescued");
}

#[test]
fn in_a_solo_game_only_doubts_and_secrets_wait() {
    for (line, status) in [
        ("advance-time 10", "applied"),
        ("update-relationship pip 2 --reason x", "applied"),
        ("create-entity npc Hood --anonymous", "applied"),
        ("learn jake marlena-pawned-her-licence", "applied"),
        ("reveal tidewife --gm --reason x", "applied"),
        ("advance-time --unsure", "proposed"),
        ("update-entity marlena --append '#secret'", "proposed"),
    ] {
        let reply = solo().try_do(&format!("{line} --agent")).unwrap();
        assert_eq!(reply.json["status"], status, "{line}");
        assert_eq!(reply.text.contains("Applied without asking"), status == "applied", "{line}");
    }
    solo().refuses("approve --all --agent", "forbidden");
}

#[test]
fn every_brief_has_the_premise_and_the_limits_or_is_refused() {
    let table = new_game();
    assert_eq!(table.json("advance-time 30 --agent")["status"], "applied");
    for read in ["context", "context --gm", "context --as kit-marlow", "prep --gm"] {
        let briefs =
            (10..200).step_by(7).filter_map(|budget| table.try_do(&format!("{read} --budget {budget}")).ok());
        let briefs: Vec<Reply> = briefs.collect();
        assert!(briefs.len() > 10, "{read}");
        for brief in briefs {
            has(
                &brief.text,
                &["### Always True\n- **Premise:** A bell", "it rings", "No spiders", "No harm to dogs"],
            );
        }
    }
    has(&table.text("context"), &["**Tone:** Wry", "Kit Marlow"]);
    has(&printed(&table.run("init --premise Other")), &["path-taken", "canon/premise.md"]);
    has(&printed(&table.run("init --table --agent")), &["forbidden"]);
}

#[test]
fn limits_are_read_however_they_are_written() {
    for note in [
        "---\nlimits: [No spiders]\n---\nA bell.\n",
        "\u{feff}A bell.\r\n\r\n## LINES & VEILS\r\n- No spiders\r\n",
        "# Premise\nA bell.\n\n**Limits:** No spiders\n",
        "A bell.\n\nLimits:\n- No spiders\n",
    ] {
        let table = Table::with(&[("canon/premise.md", note)]);
        has(&table.text("context"), &["**Premise:** A bell.", "said): No spiders."]);
    }
}

#[test]
fn an_agent_can_record_a_premise_but_not_change_the_limits() {
    let bare = Table::with(&[]);
    bare.sh("init");
    has(&bare.text("context"), &["create-entity note Premise"]);
    bare.play(&[
        "create-entity note Premise --set 'premise=A bell has drowned' --set 'limits=No spiders' --agent",
    ]);
    has(&bare.text("context"), &["A bell has drowned", "No spiders"]);
    assert_eq!(bare.json("update-entity premise --unset limits --agent")["status"], "proposed");
    bare.play(&["reject --all"]);

    let table = new_game();
    for line in ["--section Limits --append 'Except big ones'", "--set secret=true --gm", "--set limits=None"]
    {
        assert_eq!(
            table.json(&format!("update-entity premise {line} --agent"))["status"],
            "proposed",
            "{line}"
        );
    }
    assert_eq!(table.json("update-entity premise --section Tone --append Cosy --agent")["status"], "applied");
}

#[test]
fn the_brief_names_what_waits_as_far_as_its_audience_may_know() {
    let table = Table::seagate();
    let id = table.json(DEATH)["proposals"][0].as_str().unwrap().to_owned();
    table.play(&["reveal tidewife --gm --reason x --agent"]);
    has(&table.text("context"), &[&format!("- {id}: Jorah: status rescued → deceased")]);
    lacks(&table.json("context --gm").to_string(), &["Tidewife"]);
    lacks(&table.text("context --as jake"), &[&id, "Next Turn"]);
    for number in 0..7 {
        table.play(&[&format!("record-event 'Omen {number}' --unsure")]);
    }
    has(&table.text("context"), &["Omen 6", "And 4 more proposals"]);
}

#[test]
fn the_next_turn_id_has_never_been_used() {
    let table = Table::seagate();
    assert_eq!(table.json("context")["next_turn"], "5-1");
    spend(&table, "5-9", 1);
    table.play(&["undo"]);
    has(&table.text("context"), &["### Next Turn\nId: 5-10"]);
    table.play(&["end-session", "start-session --turn 6-1"]);
    assert_eq!(table.json("context")["next_turn"], "6-2");
}

#[test]
fn a_late_approval_is_dated_when_it_happened_and_leaves_the_scene_alone() {
    let table = Table::seagate();
    table.play(&[DEATH]);
    turn(
        &table,
        "a",
        &["create-entity npc Hood --anonymous", "set-scene --enter hood", "record-event '[[hood]] knocks'"],
    );
    table.play(&["advance-time 3", "end-session", "start-session"]);
    has(&table.text("approve --all"), &["day 5, session 5", "today's is left"]);
    has(&table.read("canon/npcs/jorah.md"), &["- Day 5 · status"]);
    lacks(&table.read("canon/scene.md"), &["hood"]);
    lacks(&table.read("canon/timeline.md"), &["Day 8"]);
    has(&table.text("log --limit 1"), &["day 5"]);
}

#[test]
fn proposals_that_are_approved_in_order_follow_one_another() {
    let table = Table::seagate();
    table.edit("palimpsest.md", "policy: automatic", "policy: review");
    table.play(&[
        "advance-time 2 --agent",
        "set-scene --location pier-nine --agent",
        "set-scene --enter pip --agent",
    ]);
    table.play(&[DEATH, "approve --all"]);
    has(&table.read("canon/npcs/jorah.md"), &["- Day 7 · status"]);
    has(&table.read("canon/scene.md"), &["pier-nine", "pip"]);
}

#[test]
fn replacing_a_turn_keeps_the_start_and_the_end_of_a_session() {
    let rent = "adjust-resource jake gold -5 --reason Rent";
    let firsts: [&[&str]; 2] = [&["start-session"], &["start-session --summary Dawn", rent]];
    let seconds: [&[&str]; 3] = [&[], &[rent], &["start-session --unsure", rent]];
    for first in firsts {
        for second in seconds {
            let table = Table::seagate();
            table.play(&["end-session"]);
            turn(&table, "6-1", first);
            turn(&table, "6-1", second);
            has(&table.text("context"), &[". Session 6."]);
            assert_eq!(table.field("jake", "gold"), if second.is_empty() { 15 } else { 10 });
        }
    }
    let table = Table::seagate();
    turn(&table, "5-1", &[rent, "end-session --summary Dusk"]);
    spend(&table, "5-1", 2);
    has(&table.text("context"), &["Downtime after session 5", "Dusk"]);
    assert_eq!(table.field("jake", "gold"), 13);
}

#[test]
fn an_agents_replacement_of_an_earlier_turn_waits_until_the_later_ones_are_gone() {
    let table = solo();
    spend(&table, "5-1", 1);
    spend(&table, "5-2", 2);
    for gold in [3, 4] {
        assert_eq!(spend(&table, "5-1", gold), "proposed");
    }
    assert_eq!(
        (table.field("jake", "gold"), table.json("review")["proposals"][1].clone()),
        (json!(12), Value::Null)
    );
    table.play(&["approve --all"]);
    assert_eq!(table.field("jake", "gold"), 9);
    assert_eq!(spend(&table, "5-2", 1), "applied");

    let table = solo();
    for id in ["a", "a/text", "b", "b/text", "c"] {
        spend(&table, id, 1);
    }
    table.play(&["undo --turn c"]);
    for id in ["b", "a"] {
        assert_eq!(turn(&table, id, &[])["status"], "applied");
    }
    assert_eq!(table.field("jake", "gold"), 13);
}

#[test]
fn a_reused_id_that_later_turns_rest_on_is_refused_with_a_free_one() {
    let table = solo();
    turn(&table, "5-1", &["create-entity npc Oake"]);
    turn(&table, "5-2", &["set-scene --enter oake"]);
    has(try_turn(&table, "5-1", &["advance-time"]).unwrap_err().hint().unwrap(), &["`5-3`"]);
}
