//! What is said loosely, sent twice or guessed is put right, or the player is told.

use serde_json::{Value, json};

use crate::cold_start::{new_game, say};
use crate::endpoint::*;
use crate::exchange::importing;
use crate::play::play;
use crate::support::*;

#[test]
fn whole_words_name_the_one_place_that_has_them() {
    let table = new_game();
    for place in [
        "'Gull Point Beacon'",
        "\"Ash's Apothecary\"",
        "'North Dock'",
        "'South Dock'",
        "'Gull Point Cave' --secret --gm",
    ] {
        table.play(&[&format!("create-entity location {place}")]);
    }
    has(&table.text("set-scene --location 'Gull Point' --agent"), &["taken to mean Gull Point Beacon"]);
    has(&table.text("set-scene --location 'the apothecary' --agent"), &["taken to mean Ash's Apothecary"]);
    table.refuses("set-scene --location 'the dock' --agent", "ambiguous-name");
    table.refuses("set-scene --location 'the beacon'", "unknown-name");
}

#[test]
fn a_condition_ends_by_its_short_name() {
    let table = new_game();
    table.play(&["update-pc --add-condition 'sprained left ankle' --add-condition 'cut right ankle'"]);
    table.refuses("update-pc --remove-condition ankle --agent", "ambiguous-name");
    table.play(&["update-pc --remove-condition 'sprained ankle' --agent"]);
    assert_eq!(table.field("ines", "conditions"), json!(["cut right ankle"]));
}

#[test]
fn midnight_is_the_end_of_the_day() {
    for (flags, day) in [
        ("--to midnight", 2),
        ("0 --to Midnight", 2),
        ("1 --to midnight", 2),
        ("--to 'midnight tomorrow'", 3),
    ] {
        has(&new_game().text(&format!("advance-time {flags}")), &[&format!("→ Day {day}, night (00:00)")]);
    }
}

#[test]
fn new_words_for_an_earlier_turn_wait_and_can_be_replaced_or_withdrawn() {
    for calls in [&[][..], &["record-event Knocked"]] {
        let table = new_game();
        say(&table, "1-1", ["I knock.", "No one comes."], calls);
        say(&table, "1-2", ["I leave.", "It rains."], &[]);
        let before = table.notes();
        for reply in ["Marta comes.", "Sela comes."] {
            has(
                &say(&table, "1-1", ["I knock.", reply], calls),
                &["until the player decides", "`undo --turn 1-1` withdraws"],
            );
            assert_eq!(table.json("review")["proposals"].as_array().unwrap().len(), 1);
            lacks(&table.read("sessions/session-01.md"), &[reply]);
        }
        has(&table.text("undo --turn 1-1 --agent"), &["Only the proposal is withdrawn"]);
        table.assert_notes(&before);
    }
}

fn stabbing(answers: impl IntoIterator<Item = Step>) -> Endpoint {
    Endpoint::reading([triage(&["arrivals"])].into_iter().chain(answers))
        .narrating([says("Sela dies on the deck.")])
}

#[test]
fn a_misnamed_sole_argument_needs_no_repair() {
    let (table, endpoint) =
        (new_game(), stabbing([changes(&[change("death", "Sela dies on", json!({"who": "Sela"}))])]));
    has(&play(&table, &endpoint, "I stab\n"), &["deceased", "Applied without asking: someone died."]);
    assert_eq!(endpoint.reader_prompts().len(), 2);
}

#[test]
fn the_player_is_told_what_was_lost() {
    let answer = || changes(&[change("death", "Sela dies on", json!({}))]);
    let (table, endpoint) = (new_game(), stabbing([answer(), answer()]));
    has(&play(&table, &endpoint, "I stab\n"), &["Not recorded: death (\"Sela dies on\")", "`/update 1-"]);
    has(&table.sh("turn activity"), &["Dropped 1 (death)"]);
}

#[test]
fn play_counts_every_proposal_that_waits() {
    let mut death = change("death", "Sela dies on", json!({"name": "Sela"}));
    death["confidence"] = "low".into();
    let (table, endpoint) = (new_game(), stabbing([changes(&[death])]));
    table.play(&["advance-time --unsure --agent"]);
    has(&play(&table, &endpoint, "I stab\n"), &["Waiting for you: 2 proposals."]);
}

fn atlas() -> Value {
    json!({"keys": ["atlas", "{{char}}'s book"], "comment": "Atlas of {{char}}", "content": "{{char}} bound it.\n\n{{char}} hid it from {{user}}."})
}

fn import(table: &Table, file: &Value, flags: &str) -> String {
    table.json(&format!("{} {flags}", importing(table, file.to_string()))).to_string()
}

#[test]
fn a_guess_at_the_character_is_told_and_can_be_put_right() {
    let (book, other) = (json!({"entries": [atlas()]}), json!({"name": "Maren", "description": "Rows."}));
    let owner = |name: &str| json!({"name": name, "description": "Maps.", "character_book": {"name": "Maps", "entries": [atlas()]}});
    for files in [[&other, &book], [&book, &other]] {
        for (correction, flags) in [(&owner("Ysolde"), ""), (&book, "--character Ysolde")] {
            let table = new_game();
            import(&table, files[0], "");
            has(&import(&table, files[1], ""), &["taken to mean Maren", "--character", "undo"]);
            let guessed = table.notes();
            let receipt = import(&table, correction, flags);
            has(&receipt, &["filled in Ysolde"]);
            lacks(&receipt, &["not-acted-on", "edited-since"]);
            has(
                &table.text("show 'Atlas of Ysolde'"),
                &["Ysolde bound it.", "Ysolde hid it from Ines.", "Ysolde's book"],
            );
            lacks(&import(&table, &owner("Bo"), ""), &["filled in"]);
            table.play(&["undo", "undo"]);
            table.assert_notes(&guessed);
        }
    }
}

#[test]
fn correcting_a_guess_keeps_what_a_person_wrote() {
    let (table, book) = (new_game(), json!({"entries": [atlas()]}));
    import(&table, &json!({"name": "Maren", "description": "Rows."}), "");
    import(&table, &book, "");
    table.play(&["update-entity 'Atlas of Maren' --replace 'bound it' --with 'stole it'"]);
    has(&import(&table, &book, "--character Ysolde"), &["edited-since"]);
    has(&table.text("show 'Atlas of Ysolde'"), &["Maren stole it.", "Ysolde hid it"]);
}

#[test]
fn lore_is_in_a_brief_only_by_its_keys() {
    let table = new_game();
    import(
        &table,
        &json!({"entries": [{"keys": ["glade"], "content": "Sela guards the silver trees."}]}),
        "",
    );
    lacks(&table.text("context 'I ask Sela about silver'"), &["guards"]);
    has(&table.text("context 'I find the glade'"), &["guards"]);
}

#[test]
fn a_discord_header_may_be_broken_by_a_badge_and_spoilers_are_pointed_out() {
    let log = "Renée — 03/04/2026 8:01 PM\r\n||He lies||\r\nsam — 03/04/2026 8:02 PM\r\nI knock.\r\n\
        Avrae\r\nAPP\r\n — 03/04/2026 8:03 PM\r\nResult: 14\r\nKit\r\n — 03/04/2026 8:04 PM\r\nI wait.\r\n";
    let table = new_game();
    has(&table.json(&importing(&table, log)).to_string(), &["`||spoilers||` in 1 message"]);
    has(
        &table.read("sessions/session-01.md"),
        &["**sam:** I knock.\n\n**Avrae:** Result: 14\n\n**Kit:** I wait."],
    );
}
