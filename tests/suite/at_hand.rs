//! The brief has what a message plainly means, and says it once and clearly.

use crate::cold_start::{new_game, say};
use crate::support::*;

#[test]
fn one_word_brings_in_someone_nearby_or_something_carried() {
    let table = new_game();
    table.play(&[
        "create-entity location Quay",
        "create-entity npc 'Man in the red hood' --anonymous --body 'Has ink on his fingers. %% A spy. %%'",
        "create-entity item 'Iron key' --body 'Stamped with a nine. %% Opens the vault. %%'",
        "create-entity item 'Bone key' --body 'Lies far from here.'",
        "move-item 'Iron key' --to Ines",
        "set-scene --location Quay --nearby 'Man in the red hood'",
    ]);
    lacks(&table.text("context 'I wait'"), &["ink on", "Stamped"]);
    let brief = table.text("context 'I show the hooded man my key'");
    let called_up = brief.split("### ").find(|section| section.starts_with("Called Up")).unwrap();
    has(called_up, &["Has ink on his fingers.", "Stamped with a nine."]);
    lacks(called_up, &["Bone key"]);
    lacks(&brief, &["spy", "vault"]);

    table.play(&["set-scene --enter 'Man in the red hood'"]);
    assert_eq!(table.text("context").matches("Has ink on his fingers").count(), 1);
}

#[test]
fn spare_room_goes_to_what_other_notes_say_of_the_place() {
    let table = new_game();
    table.play(&[
        "create-entity location 'North Quay'",
        "create-entity npc Dorrit",
        "update-entity Dorrit --section Notes --append 'Hangs a scarf at North Quay if it is safe. %% Lies. %%'",
        "create-entity npc Wick",
        "update-entity Wick --section Notes --append 'Went north, and owns no quay.'",
        "set-scene --location 'North Quay'",
    ]);
    let brief = table.text("context 'I look for the signal'");
    has(&brief, &["Dorrit", "Hangs a scarf"]);
    lacks(&brief, &["Lies", "owns no quay"]);
}

#[test]
fn the_scene_lists_what_is_kept_at_its_place() {
    let table = new_game();
    table.play(&[
        "create-entity location Quay",
        "create-entity item Anchor --set location=Quay",
        "move-item skiff --to Quay --notes 'left with Crake'",
        "set-scene --location Quay",
    ]);
    table.write("_gm/casket.md", "---\ntype: item\nlocation: \"[[quay]]\"\n---\n# Casket\n");
    let brief = table.text("context 'I want my boat back'");
    has(&brief, &["Kept here: skiff (left with Crake) (stored); Anchor\n"]);
    lacks(&brief, &["Casket"]);
}

#[test]
fn a_message_of_pronouns_recalls_those_linked_to_someone_present() {
    let table = new_game();
    say(&table, "1-1", ["I hire a guide.", "Marta takes three gold."], &[]);
    say(
        &table,
        "1-2",
        ["I go on.", "A girl waits."],
        &["link-entities Sela Marta --kind daughter", "set-scene --enter Sela"],
    );
    has(&table.text("context 'I tell her everything'"), &["(session 1): Marta takes three gold."]);
    lacks(&table.text("context 'I sit'"), &["(session 1): Marta"]);
}

#[test]
fn last_time_reaches_the_last_mention_though_the_ending_quotes_it() {
    let table = new_game();
    say(&table, "1-1", ["I knock.", "Sela opens the door to you."], &[]);
    say(&table, "1-2", ["I eat.", "The soup is thin. ".repeat(20).trim()], &[]);
    say(&table, "1-3", ["I leave.", "It rains. The ferry is gone for good, Sela says."], &[]);
    table.play(&["end-session --summary 'Ines ate.'"]);
    let brief = table.text("context 'I look for Sela'");
    let line = brief.lines().find(|line| line.contains("So far (session 1)")).unwrap();
    has(line, &["Sela opens the door", "gone for good, Sela says."]);
}

#[test]
fn someone_missing_is_not_called_unknown() {
    let table = new_game();
    table.write("canon/npcs/tam.md", "---\ntype: npc\nstatus: missing\n---\n# Tam\n");
    table.play(&["create-entity npc Odo --set status=missing"]);
    has(
        &table.text("context 'Tam and Odo'"),
        &["**Tam** (whereabouts unknown)", "**Odo** (whereabouts unknown)"],
    );
    has(&table.json("set-scene --enter Tam")["warnings"].to_string(), &["missing-in-scene", "status=active"]);
}

#[test]
fn a_fact_can_be_opened_and_retired() {
    let table = new_game();
    let fact = "record-fact 'The keeper is in the cellar.' --name Cellar --confidential --known-by Sela";
    say(&table, "1-1", ["I wait.", "Rain."], &[fact, "set-scene --enter Sela"]);
    has(&table.text("context"), &["Confidence at risk"]);
    say(&table, "1-2", ["I wait.", "Wind."], &["update-entity Cellar --set confidential=false"]);
    has(&table.text("context"), &["- \"The keeper is in the cellar.\""]);
    say(&table, "1-3", ["I wait.", "Sun."], &["update-entity Cellar --set status=retired"]);
    lacks(&table.text("context"), &["in the cellar"]);
}
