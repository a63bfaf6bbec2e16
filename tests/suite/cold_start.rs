//! A narrator that remembers nothing can go on from any brief.

use serde_json::{Value, json};

use crate::support::*;

pub fn new_game() -> Table {
    let table = Table::with(&[]);
    table.sh("init --solo --premise 'A ferry has sunk.' --pc Ines");
    table.play(&[
        "create-entity npc 'Marta Quill'",
        "create-entity npc 'Harbourmaster Crake'",
        "create-entity npc Sela",
    ]);
    table
}

/// Plays a turn as an agent, and returns the receipt's text.
#[track_caller]
pub fn say(table: &Table, turn: &str, [message, reply]: [&str; 2], lines: &[&str]) -> String {
    let call = |line: &&str| {
        let (tool, args, ..) = palimpsest::cli::parse(&shlex::split(line).unwrap()).unwrap();
        json!({"tool": tool, "args": args})
    };
    let calls: Vec<Value> = lines.iter().map(call).collect();
    let args = json!({"turn": turn, "message": message, "reply": reply, "calls": calls});
    table.vault.for_agent().call("apply", args).unwrap_or_else(|error| panic!("{error}")).text
}

#[test]
fn the_brief_says_where_play_stands_unless_the_caller_has_that() {
    let table = new_game();
    say(&table, "1-1", ["I knock.", "No one comes to the door."], &[]);
    let brief = table.text("context");
    has(&brief, &["### Where Play Stands\n- Ines: I knock.\n- Narrator: No one comes to the door."]);
    lacks(&brief, &["Where it stopped"]);

    table.play(&["end-session --summary 'She knocked.'"]);
    let brief = table.text("context");
    has(&brief, &["Where it stopped: Ines: I knock. Narrator: No one comes", "Id: 2-1"]);
    lacks(&brief, &["Where Play Stands"]);

    let reply = format!("{}\n\nA *bolt* slides back. %% A trap. %%", "The rain goes on and on. ".repeat(400));
    say(&table, "2-1", ["I wait.", &reply], &["start-session"]);
    let brief = table.text("context --budget 400");
    has(&brief, &["How that session ended", "- Ines: I wait.", "A bolt slides back.", "Id: 2-2"]);
    lacks(&brief, &["Where it stopped"]);
    assert!(table.text("context --budget 9000").len() < 2500);
    let brief = table.vault.call("context", json!({"message": "I go in", "earlier": [reply]})).unwrap().text;
    lacks(&brief, &["Where Play Stands", "bolt"]);
}

#[test]
fn the_record_is_quoted_as_whole_exchanges_in_order() {
    let table = new_game();
    say(&table, "1-1", ["I ask the price of a lantern.", "Four crowns, she says. Deal?"], &[]);
    say(&table, "1-2", ["I sit down.", "The bench is wet."], &[]);
    say(&table, "1-3", ["I look up.", "A lantern, a red lantern, swings above."], &[]);
    say(&table, "1-4", ["I sleep.", "Night falls."], &[]);
    say(&table, "1-5", ["I wake.", "Gulls cry."], &[]);
    say(&table, "1-6", ["I eat.", "The bread is stale."], &[]);
    let [price, swings] = [
        "Ines: I ask the price of a lantern. / Narrator: Four crowns, she says. Deal?",
        "Ines: I look up. / Narrator: A lantern, a red lantern, swings above.",
    ];
    let with_history = table.text("context 'I light the red lantern' --earlier 'The bread is stale.'");
    has(&with_history, &[&format!("### Earlier in Play\n- Session 1: {price}\n- Session 1: {swings}")]);
    lacks(&with_history, &["bench", "Gulls"]);
    has(&table.text("context 'I light the red lantern'"), &[price, "bench", swings, "Gulls cry."]);

    let for_gm = table.text("prep 'I light the red lantern' --gm");
    has(&for_gm, &[&format!("Transcript: {price}\n- **Session 1** › Transcript: {swings}")]);
}

/// Plays some turns in which nothing happens at length. No two of their sentences are alike.
fn row(table: &Table, miles: std::ops::RangeInclusive<usize>) {
    for mile in miles {
        let scenery = (1..=8).map(|bend| format!("The reeds hiss in the wind at bend {mile}{bend}."));
        let reply = format!("Mile {mile} goes by. {}", Vec::from_iter(scenery).join(" "));
        let event = format!("record-event 'Ines rowed on against the current as far as marker {mile}.'");
        say(table, &format!("1-{mile}"), [&format!("I row, for hour {mile}."), &reply], &[&event]);
    }
}

#[test]
fn spare_room_goes_to_recent_exchanges_and_those_about_the_scene() {
    let table = new_game();
    let warning = "Boil the fever bark twice, or it is poison.";
    say(&table, "1-1", ["I buy it.", warning], &["move-item 'fever bark' --to marta"]);
    // The purchase is further back than the exchanges that are always read.
    row(&table, 2..=44);
    table.play(&["set-scene --enter marta"]);
    let ask = "context 'Did I forget something about the medicine?'";
    let brief = table.text(ask);
    let earlier = brief.split_once("### Earlier in Play\n").unwrap().1;
    assert!(earlier.starts_with(&format!("- Session 1: Ines: I buy it. / Narrator: {warning}\n")), "{brief}");
    has(earlier, &["Mile 43 "]);
    lacks(earlier, &["Mile 6 "]);

    let with_history = table.text(&format!("{ask} --earlier 'The inn is warm.'"));
    has(&with_history, &[warning]);
    lacks(&with_history, &["Mile 43 "]);
}

#[test]
fn a_small_brief_keeps_the_events_and_sentences_that_the_message_is_about() {
    let table = new_game();
    let reply = format!(
        "{} Sela leans close. The password at the weir is kingfisher, and nothing else will do. {}",
        "Smoke hangs under the rafters, and the benches are full of drovers. A dog sleeps by the hearth.",
        "Then the fiddler starts again, and no one can hear another word. Rain drums on the shutters.",
    );
    let event = "record-event 'Marta sewed forty crowns into the saddle.'";
    say(&table, "1-1", ["I ask what I should know.", &reply], &[event]);
    row(&table, 2..=24);
    let timeline = table.read("canon/timeline.md");
    table.write("canon/timeline.md", timeline.replace("saddle.", "saddle. %%They are forged.%%"));
    let brief = |message: &str| table.text(&format!("context '{message}' --budget 500"));

    let on_saddle = brief("I cut the saddle open");
    has(&on_saddle, &["### Earlier Events\n- Day 1: Marta sewed forty crowns into the saddle."]);
    lacks(&on_saddle, &["forged", "kingfisher", "Last Time"]);
    assert_eq!(on_saddle.matches("marker 24.").count(), 1, "{on_saddle}");

    let on_password = table.text("context 'I give the password at the weir' --budget 900");
    has(
        &on_password,
        &["- Session 1, a turn that names Sela:\n", "is kingfisher, and nothing else will do."],
    );
}

#[test]
fn a_players_message_is_not_quoted_without_some_of_its_reply() {
    let table = new_game();
    let refusal = format!("He will not hear of it. {}", "The queue shuffles on through the mud. ".repeat(8));
    say(&table, "1-1", ["I bribe the tollkeeper.", &refusal], &[]);
    row(&table, 2..=4);
    for budget in (250..700).step_by(50) {
        let brief = table.text(&format!("context 'Was there a tollkeeper?' --budget {budget}"));
        assert_eq!(brief.contains("I bribe"), brief.contains("will not hear"), "{brief}");
    }
    has(&table.text("context 'Was there a tollkeeper?'"), &["I bribe"]);
}

#[test]
fn the_summaries_of_older_sessions_are_recalled() {
    let table = new_game();
    for (session, summary) in [(1, "Ines found the bell."), (2, "Ines sold the boat.")] {
        say(&table, &format!("{session}-1"), ["I go on.", "Time passes."], &[]);
        table.play(&[&format!("end-session --summary '{summary}'"), "start-session"]);
    }
    let brief = table.text("context");
    has(&brief, &["(session 2)\n- Ines sold the boat.", "- Summary of session 1: Ines found the bell."]);
}

#[test]
fn a_crowd_that_does_not_know_a_fact_is_not_named_one_by_one() {
    let table = new_game();
    table.play(&["record-fact 'The pilot was drunk' --confidential --known-by ines"]);
    table.play(&["set-scene --enter marta --enter crake --enter sela"]);
    has(&table.text("context"), &["(knows: Ines; does not know: Marta Quill, Harbourmaster Crake, Sela)"]);
    table.play(&["create-entity npc Tobin", "set-scene --enter tobin"]);
    has(&table.text("context"), &["(knows: Ines; does not know: the others here)"]);
}

#[test]
fn an_event_is_never_cut_to_the_sentence_that_the_brief_lacks() {
    let table = new_game();
    say(
        &table,
        "1-1",
        ["I stab.", "Crake dies on the deck."],
        &["record-event 'You strike. Crake dies on the deck.'"],
    );
    table.play(&["end-session --summary 'Crake dies on the deck.'", "record-event Dawn"]);
    has(&table.text("context"), &[": You strike. Crake dies on the deck."]);
}

#[test]
fn confidences_and_lies_are_in_the_brief_whoever_is_present() {
    let table = new_game();
    table.play(&[
        "record-fact 'The ferry was sunk for its silver' --confidential --known-by crake",
        "record-fact 'The keeper was blameless' --truth false --told-by ines --told-to sela",
        "record-fact 'The pilot was drunk' --confidential --told-by ines --told-to marta",
        "record-fact 'Eels are cheap' --known-by marta",
        "move-item lantern --to sela",
    ]);
    let brief = table.text("context");
    has(
        &brief,
        &[
            "its silver\" (does not know: Ines; elsewhere: Harbourmaster Crake knows)",
            "This is false. (disbelieves: Ines; elsewhere: Sela believes)",
            "(knows: Ines; elsewhere: Marta Quill believes)",
        ],
    );
    lacks(&brief, &["Eels"]);
    lacks(&table.text("context --as ines"), &["silver", "elsewhere"]);
    table.play(&["set-scene --enter sela"]);
    has(&table.text("context"), &["- **Sela**\n  Has: lantern"]);
}

#[test]
fn no_one_is_said_not_to_know_what_they_did_or_told() {
    let table = new_game();
    table.play(&[
        "record-fact \"Crake's bribe went to the keeper\"",
        "learn ines 'bribe went' --by marta",
        "set-scene --enter crake --enter marta --enter sela",
    ]);
    has(
        &table.text("context"),
        &[
            "has told it: Marta Quill; is named in it, with no record of knowing: Harbourmaster Crake; may not know: Sela",
        ],
    );
    has(
        &table.text("who-knows 'bribe went'"),
        &["Crake is here, and is named in it", "Sela is here, and does not"],
    );
}

#[test]
fn an_enemys_own_thread_says_what_they_will_do() {
    let table = new_game();
    let calls = [
        "update-relationship crake -2 --reason Accused",
        "add-thread Cover --description 'Crake hides' --involves crake",
    ];
    lacks(
        &(say(&table, "1-1", ["I accuse.", "He pales."], &calls) + &table.text("context")),
        &["no thread says"],
    );
    table.play(&["resolve-thread cover --reason Done"]);
    has(&table.text("context"), &["no thread says"]);
}

#[test]
fn a_stranger_who_is_named_keeps_their_history() {
    for naming in [
        "update-entity 'Man in the grey oilskin' --set 'name=Jory Pike'",
        "rename-entity 'Man in the grey oilskin' 'Jory Pike'",
    ] {
        let table = new_game();
        let arrival = "create-entity npc 'Man in the grey oilskin' --anonymous";
        say(&table, "1-1", ["I enter.", "A man in a grey oilskin watches you."], &[arrival]);
        table.play(&["end-session", "start-session"]);
        say(&table, "2-1", ["Who was he?", "That was Jory Pike."], &[naming]);
        has(&table.text("dossier jory"), &["First seen in session 1", "watches you"]);
        lacks(&table.text("show 'Man in the grey oilskin'"), &["anonymous"]);
    }
}

#[test]
fn spare_room_recalls_who_and_what_play_has_named() {
    let table = new_game();
    let calls = [
        "update-entity sela --section Notes --append 'Broke her nose when she shielded Ines. %%She is a spy.%%'",
        "create-entity item 'Green Notebook' --body 'It says that the third prop is rotten.'",
        "move-item 'Green Notebook' --to ines",
    ];
    table.play(&calls);
    say(&table, "1-1", ["I duck.", "Sela steps in front of you."], &[]);
    let brief = table.text("context 'Who got hurt for me, and what was the warning?'");
    let others = brief.split_once("### Others in the Story\n").unwrap().1;
    has(
        others,
        &[
            "- **Green Notebook** (item, held by Ines)",
            "third prop",
            "- **Sela** (npc)",
            "*Notes:* Broke her nose",
        ],
    );
    lacks(&brief, &["Crake", "spy"]);
}

#[test]
fn a_new_games_first_day_is_dated_by_day() {
    let table = new_game();
    say(&table, "1-1", ["I knock.", "No one comes."], &["record-event 'Ines knocked.'"]);
    say(&table, "1-2", ["I knock again.", "Sela opens."], &["record-event 'Sela opened.'"]);
    has(&table.text("context"), &["- Day 1: Ines knocked.\n- Day 1: Sela opened."]);
    lacks(&table.read("canon/timeline.md"), &["## Session"]);
}

#[test]
fn events_under_days_and_under_sessions_keep_their_order() {
    let table = new_game();
    table.play(&["record-event First", "end-session", "start-session", "record-event Second"]);
    table.play(&["end-session", "start-session", "advance-time", "record-event Third"]);
    let in_order = "- Day 1: First\n- Session 2: Second\n- Day 2: Third";
    has(&table.text("context"), &[in_order]);
    let timeline = table.read("canon/timeline.md");
    assert!(timeline.find("Second") < timeline.find("Third"), "{timeline}");

    table.write(
        "canon/timeline.md",
        "## Day 1 (Session 01)\n- First\n\n## Day 2 (Session 03)\n- Third\n\n## Session 2\n- Second\n",
    );
    has(&table.text("context"), &[in_order]);
}

#[test]
fn old_confidences_leave_room_for_the_event_that_the_message_is_about() {
    let table = new_game();
    say(
        &table,
        "1-1",
        ["I watch.", "He hides it."],
        &["record-event 'Crake hid a pebble in his waistcoat.'"],
    );
    row(&table, 2..=8);
    for number in 1..=12 {
        table.play(&[&format!(
            "record-fact 'Cask {number} of the cargo is full of sand' --confidential --known-by ines"
        )]);
    }
    table.play(&["set-scene --enter sela"]);
    let brief = table.text("context 'I search his waistcoat' --budget 600");
    has(&brief, &["hid a pebble"]);
    assert!(brief.matches("Confidence at risk").count() >= 4, "{brief}");
}

#[test]
fn what_was_said_is_recalled_before_how_things_looked() {
    let table = new_game();
    let reply = "Smoke hangs under the rafters, and the benches are full of drovers. A dog sleeps by the hearth. \
                 “Bring him tomorrow, and I will seal his pardon on the goose,” she says. Then the fiddler \
                 starts again, and no one can hear another word. Rain drums on the shutters.";
    say(&table, "1-1", ["I ask for mercy.", reply], &[]);
    row(&table, 2..=12);
    let brief = table.text("context 'I hold her to it' --budget 700");
    has(&brief, &["on the goose"]);
    lacks(&brief, &["rafters"]);
}
