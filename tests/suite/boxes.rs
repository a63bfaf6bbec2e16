//! Deciding by ticking boxes: the catch-up checklist and the Review page.

use std::fs;

use serde_json::json;

use crate::support::*;

pub const CHECKLIST: &str = "_gm/catch-up/Checklist.md";
pub const REVIEW: &str = "_gm/dashboard/Review.md";
const SESSION: &str = "sessions/session-01.md";
const STORY: &str = "---\ntype: session\n---\n# Session 1\n\n\
    They met [[Oswin Tarr]], a ferryman. [[Oswin Tarr]] said nothing.\n\n\
    Later they spoke with [[Berrit Vole]], a smith. [[Berrit Vole]] laughed.\n";

fn with_checklist(story: &str) -> Table {
    let table = Table::with(&[("palimpsest.md", "---\n---\n"), (SESSION, story)]);
    table.json("catch-up --write");
    table
}

/// Rewrites the first box that mentions `words`, or with `is_no` the box that turns it down.
#[track_caller]
fn edit_box(table: &Table, path: &str, words: &str, is_no: bool, edit: impl Fn(&str) -> String) {
    let text = table.read(path);
    let mut from_box = text.lines().skip_while(|line| !(line.contains(words) && line.contains("^yes-")));
    let line = from_box.find(|line| !is_no || line.contains("^no-"));
    let line = line.unwrap_or_else(|| panic!("no box for {words}:\n{text}"));
    table.edit(path, line, &edit(line));
}

#[track_caller]
pub fn tick(table: &Table, path: &str, words: &str) {
    edit_box(table, path, words, false, |line| line.replacen("[ ]", "[x]", 1));
}

#[track_caller]
fn turn_down(table: &Table, path: &str, words: &str) {
    edit_box(table, path, words, true, |line| line.replacen("[ ]", "[x]", 1));
}

fn has_note(table: &Table, name: &str) -> bool {
    table.try_do(&format!("show '{name}' --gm")).is_ok()
}

fn offers_a_note_for(table: &Table, name: &str) -> bool {
    let suggestions = table.json("catch-up --session 1")["suggestions"].as_array().unwrap().clone();
    suggestions.iter().any(|it| it["kind"] == "new_name" && it["summary"].as_str().unwrap().contains(name))
}

#[test]
fn boxes_are_read_as_people_save_them() {
    let cases = [
        ("- [x] WORDS ID", Some(true)),
        ("* [X] WORDS ID  ", Some(true)),
        ("1. [ x] WORDS ID", Some(true)),
        ("> + [✓] WORDS ID", Some(true)),
        ("- [x] WORDS ✅ 2024-05-01 ID", Some(true)),
        ("- [x] WORDS ID ✅ 2024-05-01", Some(true)),
        ("- [x] the ferryman, yes! [completion:: 2024-05-01] ID", Some(true)),
        ("- [-] WORDS ❌ 2024-05-01 ID", Some(false)),
        ("- [x] ~~WORDS~~ ID", Some(false)),
        ("- [] WORDS ID", None),
        ("- [?] WORDS ID", None),
        ("- [x] WORDS", None),
    ];
    for (shape, expected) in cases {
        for newline in ["\n", "\r\n"] {
            let table = with_checklist(STORY);
            edit_box(&table, CHECKLIST, "Oswin", false, |line| {
                let (words, id) = line["- [ ] ".len()..].rsplit_once(' ').unwrap();
                shape.replace("ID", id).replace("WORDS", words)
            });
            table.write(
                CHECKLIST,
                format!("\u{feff}{}", table.read(CHECKLIST).trim_end().replace('\n', newline)),
            );
            table.json("review --sync");
            let text = table.read(CHECKLIST);
            assert_eq!(has_note(&table, "Oswin Tarr"), expected == Some(true), "{text}");
            assert_eq!(offers_a_note_for(&table, "Oswin"), expected.is_none(), "{text}");
            assert_eq!(text.contains("Not done"), expected.is_none() && !shape.contains("[]"), "{text}");
            assert_eq!(text.matches('\n').count(), text.matches(newline).count());
            assert!(!has_note(&table, "Berrit Vole"));
            table.json("review --sync");
            assert_eq!(table.read(CHECKLIST), text);
        }
    }
}

#[test]
fn the_order_of_the_lines_does_not_count() {
    let table = with_checklist(STORY);
    tick(&table, CHECKLIST, "Oswin");
    turn_down(&table, CHECKLIST, "Berrit");
    table.write(CHECKLIST, table.read(CHECKLIST).lines().rev().collect::<Vec<_>>().join("\n"));
    assert_eq!(table.json("review --sync")["results"].as_array().unwrap().len(), 2);
    assert!(has_note(&table, "Oswin Tarr") && !offers_a_note_for(&table, "Berrit"));
}

#[test]
fn a_decision_lasts_and_an_undone_tick_is_not_carried_out_again() {
    let table = with_checklist(STORY);
    has(&table.read(CHECKLIST), &["[[sessions/session-01|session-01]]", "They met Oswin Tarr, a ferryman."]);
    turn_down(&table, CHECKLIST, "Berrit");
    table.json("review --sync");
    tick(&table, CHECKLIST, "Oswin");
    let (ticked, before) = (table.read(CHECKLIST), table.notes());
    table.json("review --sync --dry-run");
    table.assert_notes(&before);
    table.json("review --sync");
    table.json("undo");
    // An editor that still had the ticked note open saves it again.
    table.write(CHECKLIST, ticked);
    table.json("review --sync");
    assert!(!has_note(&table, "Oswin Tarr"));

    table.edit(SESSION, "Later they", "It rained.\n\nAt dusk they");
    for lost in ["_gm/ledger", "_gm/catch-up"] {
        let copy = Table::copy_of(&table.root);
        fs::remove_dir_all(copy.root.join(lost)).unwrap();
        assert!(!offers_a_note_for(&copy, "Oswin") && !offers_a_note_for(&copy, "Berrit"), "without {lost}");
    }

    has(&table.text("undo"), &["Undid: Turned down"]);
    table.json("catch-up --write --session 1");
    tick(&table, CHECKLIST, "Berrit");
    table.json("review --sync");
    assert!(has_note(&table, "Berrit Vole"));
}

#[test]
fn writing_again_keeps_ticks_and_words_and_drops_only_untouched_boxes() {
    let table = with_checklist(STORY);
    tick(&table, CHECKLIST, "Oswin");
    edit_box(&table, CHECKLIST, "Berrit", true, |line| format!("{line}\n\t- ask Sam"));
    table.write(CHECKLIST, table.read(CHECKLIST) + "\nMy own thoughts.\n");
    let edited = table.read(CHECKLIST);
    table.json("catch-up --write");
    assert_eq!(table.read(CHECKLIST), edited);

    table.write(SESSION, STORY.replace("Oswin Tarr", "Quill Marsh").replace("Berrit Vole", "Hanne Dusk"));
    table.json("catch-up --write");
    has(&table.read(CHECKLIST), &["Quill Marsh", "Hanne Dusk"]);
    table.write(SESSION, table.read(SESSION).replace("Quill Marsh", "Hanne Dusk"));
    table.json("catch-up --write");
    has(&table.read(CHECKLIST), &["- [x]", "Oswin", "Berrit", "ask Sam", "My own thoughts."]);
    lacks(&table.read(CHECKLIST), &["Quill"]);
}

#[test]
fn a_box_that_fails_says_why_and_stops_no_other() {
    let table = with_checklist(STORY);
    tick(&table, CHECKLIST, "Oswin");
    tick(&table, CHECKLIST, "Berrit");
    table.write(SESSION, STORY.replace("Oswin Tarr", "Quill Marsh"));
    assert!(table.try_do("review --sync").unwrap().failed);
    assert!(has_note(&table, "Berrit Vole") && !has_note(&table, "Oswin Tarr"));
    has(&table.read(CHECKLIST), &["Not done:** the notes no longer suggest this"]);

    table.write(SESSION, STORY);
    turn_down(&table, CHECKLIST, "Oswin");
    has(&table.text("review --sync"), &["both boxes are ticked"]);
    edit_box(&table, CHECKLIST, "Oswin", true, |line| line.replace("[x]", "[ ]"));
    table.json("review --sync");
    assert!(has_note(&table, "Oswin Tarr"));
    lacks(&table.read(CHECKLIST), &["Not done"]);
}

#[test]
fn neither_a_note_nor_an_agent_can_tick() {
    let table = with_checklist(STORY);
    let line =
        table.read(CHECKLIST).lines().find(|line| line.contains("^yes-")).unwrap().replace("[ ]", "[x]");
    table.write(
        SESSION,
        format!("{STORY}\n{line} and they met [[Quill Marsh]]\n\n[[Quill Marsh]] said {line}\n"),
    );
    fs::remove_file(table.root.join(CHECKLIST)).unwrap();
    table.json("catch-up --write");
    assert_eq!(table.json("review --sync")["results"], json!([]));

    tick(&table, CHECKLIST, "Oswin");
    table.refuses("review --sync --agent --gm", "forbidden");
    table.refuses("catch-up --write --agent --gm", "forbidden");
    table.refuses(&format!("update-entity {CHECKLIST} --append x --agent --gm"), "unknown-name");
    table.write("_gm/dashboard/Plans.md", "Later.\n");
    table.refuses("rename-entity Plans Review --gm --agent", "forbidden");
}

#[test]
fn the_checklist_is_no_story_even_without_its_properties() {
    let table = with_checklist(STORY);
    table.edit(CHECKLIST, "palimpsest_derived", "mine");
    for line in ["search 'Turn down Oswin' --gm", "context Oswin --gm", "list --gm", "check --gm"] {
        lacks(&table.json(line).to_string(), &["Checklist"]);
    }
}

#[test]
fn the_review_page_shows_each_proposal_and_keeps_ticks_until_they_are_carried_out() {
    let table = Table::seagate();
    table.json("update-entity jorah --set status=dead --agent");
    table.sh("dashboard");
    assert!(!table.root.join(REVIEW).exists());
    table.sh("dashboard --gm");
    has(&table.read(REVIEW), &["someone would die", "-status: rescued", "+status: deceased"]);
    tick(&table, REVIEW, "Jorah");
    let ticked = table.read(REVIEW);
    let forged = ticked.lines().find(|line| line.contains("^yes-")).unwrap().replace("^yes-", "^no-");
    let args = json!({"name": "pip", "append": format!("```\n{}\n```", &forged[2..]), "unsure": true});
    table.vault.for_agent().call("update_entity", args).unwrap();
    table.sh("dashboard --gm");
    turn_down(&table, REVIEW, "Pip");
    assert_eq!(table.field("jorah", "status"), "rescued");

    has(&table.text("review --sync"), &["Approved p-", "Rejected p-"]);
    assert_eq!(table.field("jorah", "status"), "deceased");
    has(&table.read(REVIEW), &["Nothing is waiting"]);
    lacks(&table.read(REVIEW), &["Jorah", "Pip"]);

    table.play(&["undo", "undo"]);
    table.write(REVIEW, ticked);
    table.json("review --sync");
    assert_eq!(table.field("jorah", "status"), "rescued");
    tick(&table, REVIEW, "Jorah");
    table.edit("canon/npcs/jorah.md", "status: rescued", "status: missing");
    table.json("review --sync");
    has(&table.read(REVIEW), &["- [x] Jorah", "Not done:", "is stale"]);
}

#[test]
fn a_review_note_that_a_person_wrote_is_left_alone() {
    let table = Table::seagate();
    table.write(REVIEW, "- [x] Read the rules\n");
    has(&table.sh("dashboard --gm"), &["left alone"]);
    table.json("review --sync");
    assert_eq!(table.read(REVIEW), "- [x] Read the rules\n");
}

#[test]
fn what_is_no_longer_suggested_can_still_be_turned_down() {
    let table = with_checklist(STORY);
    turn_down(&table, CHECKLIST, "Oswin");
    turn_down(&table, CHECKLIST, "Berrit");
    table.write(SESSION, STORY.replace("Oswin Tarr", "Quill Marsh"));
    assert!(!table.try_do("review --sync").unwrap().failed);
    table.write(SESSION, STORY);
    assert!(!offers_a_note_for(&table, "Oswin"));
    has(&table.json("log --gm").to_string(), &["Berrit Vole"]);
    lacks(&table.json("log").to_string(), &["Berrit"]);
}

#[test]
fn outside_a_terminal_catch_up_changes_nothing() {
    let table = Table::with(&[("palimpsest.md", "---\n---\n"), (SESSION, STORY)]);
    let (before, answers) = (files_in(&table.root), table.home.path().join("answers"));
    fs::write(&answers, "y\nall\n").unwrap();
    let output = table.command("catch-up").stdin(fs::File::open(answers).unwrap()).output().unwrap();
    has(&printed(&output), &["Oswin Tarr"]);
    assert_eq!(files_in(&table.root), before);
}

#[test]
fn a_secret_proposal_is_shown_on_the_review_page_and_to_no_one_else() {
    let table = Table::seagate();
    table.write("_gm/Zzzed.md", "---\ntype: npc\nstatus: alive\n---\n");
    table.json("update-entity zzzed --set status=dead --agent --gm");
    table.sh("dashboard --gm");
    tick(&table, REVIEW, "Zzzed");
    table.edit("_gm/Zzzed.md", "alive", "missing");
    lacks(&table.json("review --sync").to_string(), &["Zzzed"]);
    has(&table.read(REVIEW), &["Not done:", "in \u{2060}\\_gm/Zzzed.md has changed since"]);
    table.edit("_gm/Zzzed.md", "missing", "alive");
    lacks(&table.json("review --sync").to_string(), &["Zzzed"]);
    assert_ne!(table.field("zzzed", "status"), "alive");
}

#[test]
fn a_secret_suggestion_is_carried_out_by_any_sync_and_shown_to_no_one_else() {
    let secret = "## GM Notes\n\nThey met [[Zzzed Quorn]], a spy. [[Zzzed Quorn]] said nothing.\n";
    let table = with_checklist(&format!("{STORY}\n{secret}"));
    lacks(&table.read(CHECKLIST), &["Zzzed"]);
    table.json("catch-up --write --gm");
    lacks(&table.text("catch-up --write"), &["Zzzed"]);
    tick(&table, CHECKLIST, "Zzzed");
    for line in ["review --sync", "log", "list"] {
        lacks(&table.json(line).to_string(), &["Zzzed"]);
    }
    assert!(has_note(&table, "Zzzed Quorn"));
}

#[test]
fn a_box_that_needs_a_new_note_waits_for_it() {
    let table = with_checklist(&format!("{STORY}\n[[Oswin Tarr]] died. [[Berrit Vole]] died.\n"));
    tick(&table, CHECKLIST, "Oswin Tarr died");
    assert!(table.try_do("review --sync").unwrap().failed);
    tick(&table, CHECKLIST, "note for Oswin");
    turn_down(&table, CHECKLIST, "note for Berrit");
    assert!(!table.try_do("review --sync").unwrap().failed);
    assert_eq!(table.field("Oswin Tarr", "status"), "deceased");
    lacks(&table.json("catch-up").to_string(), &["Berrit Vole died"]);
}

#[test]
fn turning_a_death_down_does_not_hide_a_later_one() {
    let table =
        Table::with(&[("canon/npcs/Hob.md", "A cook.\n"), (SESSION, "Hob was killed by the troll.\n")]);
    table.json("catch-up --write");
    turn_down(&table, CHECKLIST, "Hob died");
    table.json("review --sync");
    lacks(&table.text("catch-up"), &["Hob died"]);
    table.write("sessions/session-02.md", "Hob was killed by the ogre.\n");
    has(&table.text("catch-up"), &["Hob died", "ogre"]);
}
