//! Undo among hand edits, retcons, and causes.

use serde_json::json;

use crate::support::*;

const JAKE: &str = "canon/pcs/jake.md";
const SHIPMENT: &str = "canon/threads/missing-shipment.md";

#[test]
fn undo_keeps_what_was_typed_since() {
    let table = Table::seagate();
    table.play(&["advance-clock missing-shipment 9 --reason 'By night'"]);
    table.edit(SHIPMENT, "By night", "By night, in fog");
    table.edit(SHIPMENT, "type: thread", "# mine\ntype: thread");
    table.edit(SHIPMENT, "clock_filled: 8", "clock_filled: 7");
    table.play(&["undo"]);
    has(
        &table.read(SHIPMENT),
        &["# mine\n", "clock_filled: 4\n", "- ~~Day 5 · clock 5 → 8 of 8 · By night, in fog~~ ^"],
    );
    lacks(&table.text("context fog"), &["By night"]);
}

#[test]
fn an_edited_new_note_is_kept_aside_and_redo_brings_it_back() {
    let table = Table::seagate();
    table.play(&["create-entity npc Hask --set role=ferryman"]);
    table.edit("canon/npcs/hask.md", "## Role", "## Role\nHe rows.");
    let edited = table.notes();
    table.play(&["undo"]);
    assert_eq!(table.read("_gm/undone/hask.md"), edited["canon/npcs/hask.md"]);
    table.refuses("show hask --gm", "unknown-name");
    table.play(&["redo"]);
    table.assert_notes(&edited);
}

#[test]
fn a_value_changed_since_refuses_the_whole_undo() {
    let table = Table::seagate();
    table.play(&["update-pc --level 4 --gold 20"]);
    table.edit(JAKE, "level: 4", "level: 5");
    has(table.refuses("undo", "undo-conflict").message(), &["`level`", "`5`"]);
    let gain = table.play(&["adjust-resource jake gold 10 --reason Pay"]);
    let spend = table.play(&["adjust-resource jake gold -25 --reason Debt"]);
    assert_eq!(table.refuses(&format!("undo {gain}"), "undo-conflict").candidates(), [spend]);
    table.play(&[&format!("undo {gain} --cascade")]);
    assert_eq!(table.field("jake", "gold"), 20);
}

#[test]
fn undo_finds_its_entry_after_obsidian_restyles_the_note() {
    let table = Table::seagate();
    table.play(&["update-relationship marlena 1 --reason Supper"]);
    let restyled = "  - toward: \"[[pip]]\"\n    tier: 3\n  - tier: \"3\"\n    toward: \"[[jake]]\"";
    table.edit(
        "canon/npcs/marlena.md",
        "  - {toward: \"[[jake]]\", tier: 3, title: Confidante, last_visit_day: 4}",
        restyled,
    );
    table.write("canon/npcs/marlena.md", table.read("canon/npcs/marlena.md").replace('\n', "\r\n"));
    table.play(&["undo"]);
    assert_eq!(
        [table.field("marlena", "relationships/0/tier"), table.field("marlena", "relationships/1/tier")],
        [3, 2]
    );
    lacks(&table.read("canon/npcs/marlena.md"), &["Supper"]);
}

#[test]
fn a_moved_block_that_was_edited_is_neither_lost_nor_doubled() {
    let table = Table::seagate();
    table.play(&["resolve-thread two-favours --reason Paid"]);
    table.edit("canon/open-threads.md", "named either.", "named either. Mine.");
    table.play(&["undo"]);
    let summary = table.read("canon/open-threads.md");
    assert_eq!(summary.matches("[[two-favours").count(), 1);
    has(summary.split("## Low").next().unwrap(), &["### [[two-favours|Two favours]]\n", "Mine."]);
}

#[test]
fn undoing_an_old_event_names_the_events_that_depend_on_it_and_can_cascade() {
    let table = Table::seagate();
    let start = table.notes();
    let arrival = table.play(&["create-entity npc Hask"]);
    let unrelated = table.play(&["adjust-resource jake gold -5 --reason Rent"]);
    let link = table.play(&["link-entities pip hask --kind kin"]);
    let caused = table.play(&[&format!("advance-clock harbor-patrol --reason Talk --because {link}")]);
    assert_eq!(table.refuses(&format!("undo {arrival}"), "undo-conflict").candidates(), [link, caused]);
    table.play(&[&format!("undo {arrival} --cascade")]);
    assert_eq!(table.field("jake", "gold"), 10);
    table.play(&[&format!("undo {}", &unrelated[20..].to_lowercase())]);
    table.assert_notes(&start);
}

#[test]
fn redo_ends_when_something_else_is_done() {
    let table = Table::seagate();
    table.play(&["advance-time", "undo", "update-pc --level 4"]);
    table.refuses("redo", "nothing-to-undo");
}

#[test]
fn why_follows_the_causes_that_tools_and_people_link() {
    let table = Table::seagate();
    table.play(&["advance-time 3"]);
    let follow_up =
        table.json("resolve-thread reading-lessons --outcome broken --reason 'Jake forgot'")["follow_ups"][0]
            .clone();
    table.play(&[follow_up["command"].as_str().unwrap().trim_start_matches("palimpsest ")]);
    let why = table.json("why pip tier");
    let (tier, promise) = (&why["causes"][0], &why["causes"][0]["because"][0]);
    has(
        &format!("{} / {} / {}", tier["summary"], promise["summary"], promise["because"][0]["summary"]),
        &["wary (-1)\" / \"Reading lessons: broken\" / \"Day 5, morning → Day 8"],
    );
    has(&why["chronicle"].to_string(), &["Caught with Jake's purse"]);
    table.refuses("advance-time --because ZZZZZZ", "unknown-event");
}

#[test]
fn a_retry_returns_the_first_receipt_unless_it_was_undone() {
    let table = Table::seagate();
    let line = "advance-clock missing-shipment 3 --reason x --request-id r1";
    let first = table.json(line);
    assert_eq!(table.json(line), first);
    assert_eq!(table.json("log")["events"].as_array().unwrap().len(), 1);
    table.play(&["undo"]);
    assert_ne!(table.json(line)["event"], first["event"]);
}

#[test]
fn a_dry_run_shows_the_diff_and_leaves_no_trace() {
    let table = Table::seagate();
    let before = files_in(&table.root);
    let receipt = table.json("update-relationship marlena -1 --reason Late --dry-run");
    assert_eq!(
        receipt["changes"],
        json!([{"note": "canon/npcs/marlena.md", "field": "relationships.jake.tier", "before": 2, "after": 1}])
    );
    has(receipt["diff"].as_str().unwrap(), &["+- Day 5 · toward [[jake]] +2 → +1 · Late"]);
    assert!(files_in(&table.root) == before);
}

#[test]
fn tidy_retires_only_what_tools_wrote() {
    let table = Table::seagate();
    table.write("canon/facts/mine.md", "Pip is smiling right now.");
    table.play(&[
        "record-fact 'Marlena nods.'",
        "record-fact 'The tide turns at dusk' --known-by pip",
        "record-fact 'Tide turns at dusk!' --name Again --known-by jake",
    ]);
    table.play(&["record-fact 'Pip owes Jake'", "record-fact 'Jake owes Pip'"]);
    table.play(&[
        "update-relationship pip 1 --reason 'Fed him'",
        "update-relationship pip 0 --reason 'fed him.'",
        "update-relationship elara 0 --reason 'She smiles'",
    ]);
    table.edit("canon/npcs/elara.md", "She smiles", "She smiled");
    let found: Vec<String> = table.json("tidy")["clutter"]
        .as_array()
        .unwrap()
        .iter()
        .map(|item| format!("{} {}", item["why"], item["note"]).replace('"', ""))
        .collect();
    assert_eq!(
        found,
        [
            "momentary canon/facts/marlena-nods.md",
            "repeated canon/facts/again.md",
            "repeated canon/npcs/pip.md"
        ]
    );
    let before = table.notes();
    table.play(&["tidy --apply"]);
    has(&table.read("canon/npcs/pip.md"), &["~~Day 5 · toward [[jake]] 0 → +1 · Fed him~~"]);
    has(&table.text("knows jake"), &["The tide turns at dusk"]);
    lacks(&table.text("context 'Marlena nods, again'"), &["Marlena nods"]);
    table.play(&["undo"]);
    table.assert_notes(&before);
}

#[test]
fn a_persons_own_words_outlive_a_write_and_its_undo() {
    let table = Table::seagate();
    table.edit("canon/open-threads.md", "Jake's liberty", "Jake's liberty, and Elara's lease");
    table.play(&["update-thread harbor-patrol --stakes 'His neck'"]);
    has(&table.read("canon/threads/harbor-patrol.md"), &["Elara's lease"]);
    table.play(&["update-entity gareth --append '- He whistles at night'", "record-event 'A bell rang'"]);
    table.edit(
        "canon/npcs/gareth.md",
        "- He whistles at night",
        "- He hums\n\n## Mine\n- He whistles at night",
    );
    table.edit("canon/timeline.md", "A bell rang", "A bell rang twice");
    table.play(&["undo", "undo"]);
    has(&table.read("canon/npcs/gareth.md"), &["- He hums", "- He whistles at night"]);
    has(&table.read("canon/timeline.md"), &["## Day 5", "~~A bell rang twice~~"]);
    table.play(&["advance-time --request-id r"]);
    table.refuses("advance-time 2 --request-id r", "invalid-value");
}

#[test]
fn a_summary_that_reads_like_an_undo_is_no_undo() {
    let table = Table::seagate();
    table.play(&["create-entity npc 'Undid: the knot'", "update-entity 'Undid: the knot' --set role=sailor"]);
    let summary = table.json("log --limit 1")["events"][0]["summary"].as_str().unwrap().to_owned();
    assert!(summary.starts_with("Undid: "), "{summary}");
    assert_eq!(table.json("undo")["summary"], format!("Undid: {summary}"));
    assert_eq!(table.json("redo")["summary"], format!("Redid: {summary}"));
}

#[test]
fn undoing_a_redo_is_an_undo_again() {
    let table = Table::seagate();
    let redo = table.play(&["update-pc --gold 20", "undo", "redo"]);
    assert_eq!(table.json(&format!("undo {redo}"))["summary"], "Undid: Redid: Jake: gold 15 → 20");
}

#[test]
fn a_session_is_rewound_past_hand_edits_and_later_renames() {
    let table = Table::seagate();
    table.play(&["adjust-resource jake gold 5 --reason Pay", "update-relationship marlena -1 --reason Lie"]);
    let expected = table.text("diff --session 5");
    has(&expected, &["Jake, gold: 15 → 20", "Marlena toward Jake"]);
    table.play(&[
        "end-session",
        "start-session",
        "adjust-resource jake gold 7 --reason Pay",
        "rename-entity marlena 'Marla Vane'",
        "update-relationship 'Marla Vane' -1 --reason Theft",
    ]);
    table.edit(JAKE, "gold: 27", "# counted again\ngold: 99");
    let rewound = table.text("diff --session 5");
    has(&rewound, &expected.lines().collect::<Vec<_>>());
    lacks(&rewound, &["Vane", "99"]);
}

#[test]
fn a_torn_line_inside_the_ledger_is_no_parent() {
    let table = Table::seagate();
    let first = table.play(&["update-pc --gold 20"]);
    table.play(&["update-pc --level 4"]);
    let path = "_gm/ledger/session-005.jsonl";
    let ledger = table.read(path);
    // Cut after a brace, so that the line still looks like an event at both ends.
    table.write(path, ledger.trim_end().strip_suffix("]}").unwrap());
    let third = table.play(&["update-pc --gold 21"]);
    table.play(&["update-pc --gold 22"]);
    let parents = |line: &str| serde_json::from_str::<serde_json::Value>(line).unwrap()["parents"].clone();
    let ledger = table.read(path);
    assert_eq!(ledger.lines().skip(2).map(parents).collect::<Vec<_>>(), [json!([first]), json!([third])]);
}
