//! Session notes: their order, what they say, and `recap`.

use serde_json::{Value, json};

use crate::support::{Table, has, lacks};

const ADA: (&str, &str) = ("PCs/Ada.md", "---\nlocation: Harbour\n---\nA sailor.\n");

fn current(table: &Table) -> Value {
    table.json("status")["session"].clone()
}

fn doubts(table: &Table) -> Vec<String> {
    let problems = table.json("check")["problems"].as_array().unwrap().clone();
    let doubts = problems.iter().filter(|problem| problem["code"] == "session-order");
    doubts.map(|problem| problem["message"].as_str().unwrap().to_owned()).collect()
}

fn loose_ends(table: &Table, line: &str) -> Vec<String> {
    let status = table.json(line);
    status["loose_ends"]
        .as_array()
        .unwrap()
        .iter()
        .map(|end| end["text"].as_str().unwrap().to_owned())
        .collect()
}

/// The notes, each with its properties, must be sessions 1, 2, 3 and so on.
#[track_caller]
fn check_order(notes: &[(&str, &str)]) -> Table {
    let table = Table::with(&[]);
    for (path, properties) in notes {
        table.write(path, format!("---\n{properties}\n---\nWe walked on.\n"));
    }
    for (index, (path, _)) in notes.iter().enumerate() {
        assert_eq!(table.json(&format!("recap --session {}", index + 1))["sources"], json!([path]));
    }
    assert_eq!(current(&table), notes.len());
    table
}

#[test]
fn a_numbered_note_is_a_session_in_any_folder_and_language() {
    let names = [
        "Notes/Session 4",
        "Session #4",
        "Session No. 4",
        "Session Four",
        "Session IV",
        "4th session",
        "S04",
        "S01E04",
        "Log/Sitzung 4",
        "4. Sitzung",
        "Sesión 4",
        "Séance 4",
        "Сессия 4",
        "第4回",
        "第四回",
        "4회차",
        "Sitzungen/004",
        "2024-01-05 Session 4",
        "Session 4 (5.1.2024)",
        "Part 2 - Session 4",
        "Session 4 Part 2",
        "Quests/Dragon/Session 4",
        "Sessions/Episode 4",
        "Sessions/Session 4/Docks",
        "Session 4 - The Plan",
        "Session 4 - Planning the Heist",
    ];
    for name in names {
        assert_eq!(current(&Table::with(&[(&format!("{name}.md"), "We walked on.")])), 4, "{name}");
    }
    for key in ["session", "session-number", "session_number"] {
        assert_eq!(
            current(&Table::with(&[("Log/The Mill.md", &format!("---\n{key}: 4\n---\nWe walked."))])),
            4
        );
    }
    assert_eq!(current(&Table::with(&[("Session 0.md", "We made characters.")])), 0);
    for name in ["Notes/004", "Room S4", "Chapter 4", "Sessions/Salt Road - Part 4"] {
        assert_eq!(current(&Table::with(&[(&format!("{name}.md"), "We walked on.")])), 1, "{name}");
    }
}

#[test]
fn what_has_not_been_played_does_not_move_the_campaign_on() {
    let template = "# Session 3\n**Date:** {{date}}\n## Previously\nWe walked.\n## Summary\n[What happened]\n## Loot\n- \n";
    for (path, text) in [
        ("Sessions/Session 3 Prep.md", "Wolves."),
        ("Sessions/Session 3 - The Docks - Plan.md", "Wolves."),
        ("Sessions/Session 3 (draft).md", "Wolves."),
        ("Sessions/Sitzung 3 Vorbereitung.md", "Wolves."),
        ("Session Prep/Session 3.md", "Wolves."),
        ("Sessions/Session 3.md", "---\nstatus: planned\n---\nWolves."),
        ("Sessions/Session 3.md", "---\ntype: session-plan\n---\nWolves."),
        ("Sessions/Session 3.md", "---\ntags: [session/prep]\n---\nWolves."),
        ("Sessions/Session 3.md", "#prep\nWolves."),
        ("Sessions/Session 3.md", "## GM Notes\nWolves."),
        ("Sessions/Session 3.md", template),
        ("Sessions/Session 3 - Handouts.md", "Wolves."),
        ("_gm/Session 3.md", "Wolves."),
    ] {
        let table = Table::with(&[ADA, ("Sessions/Session 2.md", "We walked on."), (path, text)]);
        assert_eq!(table.json("status --gm")["session"], 2, "{path}: {text}");
        lacks(&table.text("recap --gm"), &["Wolves"]);
        assert_eq!(doubts(&table), [""; 0]);
    }
}

#[test]
fn numbers_come_first_and_then_dates() {
    for notes in [
        &[
            ("Sessions/C - Part 2.md", "date: 2023-01-05"),
            ("Sessions/B.md", "date: 5 February 2023"),
            ("Sessions/A.md", "datum: 1.3.2023"),
        ][..],
        &[("Sessions/02-03-2024.md", ""), ("Sessions/25-03-2024.md", ""), ("Sessions/01-04-2024.md", "")],
        &[
            ("Sessions/C.md", "date: 1/25/24"),
            ("Sessions/B.md", "date: 2/1/24"),
            ("Sessions/A.md", "date: Mar 3rd, 2024"),
        ],
        &[
            ("Sessions/Session 1.md", "date: 2024-01-01"),
            ("Sessions/Mill.md", "date: 2024-02-01"),
            ("Sessions/Session 3.md", "date: 2024-03-01"),
            ("Sessions/Home.md", "date: 2024-04-01"),
        ],
        &[("Chapter 2/Session 1.md", ""), ("Chapter 2/Session 2.md", ""), ("Chapter 10/Session 1.md", "")],
        &[
            ("Salt/Session 1.md", "date: 2024-01-01"),
            ("Salt/Session 2.md", "date: 2024-02-01"),
            ("Mill/Session 1.md", "date: 2024-03-01"),
        ],
        &[("Arc 1 Session 1.md", ""), ("Arc 1 Session 2.md", ""), ("Arc 2 Session 3.md", "")],
    ] {
        let table = check_order(notes);
        assert_eq!(doubts(&table), [""; 0], "{notes:?}");
        table.play(&["end-session", "start-session", "end-session --summary Sailed"]);
        assert_eq!(table.json("recap")["session"], notes.len() + 1);
        assert_eq!(
            table.json(&format!("recap --session {}", notes.len()))["sources"],
            json!([notes.last().unwrap().0])
        );
    }
}

#[test]
fn a_doubt_names_its_notes() {
    for [first, second] in [
        [("Sessions/Session 1.md", "date: 2024-03-01"), ("Sessions/Session 2.md", "date: 2024-02-01")],
        [
            ("Sessions/Session 2 Mill.md", "date: 2024-03-01"),
            ("Sessions/Session 2 Ford.md", "date: 2024-04-01"),
        ],
        [("Sessions/Mill.md", "date: 01/02/2024"), ("Sessions/Ford.md", "date: 02/01/2024")],
        [("Sessions/Mill.md", ""), ("Sessions/Ford.md", "")],
    ] {
        let table = Table::with(&[]);
        for (path, properties) in [first, second] {
            table.write(path, format!("---\n{properties}\n---\nWe walked on.\n"));
        }
        table.write("palimpsest.md", "");
        has(&doubts(&table)[0], &[first.0, second.0]);
        for line in ["status", "recap"] {
            has(&String::from_utf8_lossy(&table.run(line).stderr), &["in doubt", first.0]);
        }
    }
}

#[test]
fn a_note_written_by_hand_moves_the_campaign_on() {
    let table = Table::with(&[("Notes/Session 1.md", "We began.")]);
    table.play(&["advance-time"]);
    table.write("Notes/Session 2.md", "We went on.");
    table.write("Notes/Session 3.md", "And on.");
    table.write("Notes/Session 3 - Wrap-Up.md", "And on we went.");
    table.write("Notes/Session 4.md", "# Session 4\n## Summary\n");
    table.play(&["end-session --summary Sailed", "start-session"]);
    assert_eq!(table.read("Notes/Session 1.md"), "We began.");
    has(&table.read("Notes/Session 3.md"), &["Sailed"]);
    has(&table.read("Notes/Session 4.md"), &["start_day: 2"]);
    has(&table.read("_gm/ledger/session-003.jsonl"), &["end_session"]);
    table.play(&["undo"]);
    assert_eq!(current(&table), 3);
}

#[test]
fn the_summary_and_the_ending_are_this_sessions() {
    for (text, summary, ending) in [
        ("We rowed.\n\n## Loot\n- A lens\n\n## XP\n300\n\n## Thoughts\nFun night.", None, Some("We rowed.")),
        (
            "We rowed.\n\nEveryone gets 300 XP.\n\n**Loot:**\n- A lens\n\nNext: [[Session 6]]",
            None,
            Some("We rowed."),
        ),
        ("## Recap\nWe had fled.\n\n## The Ford\nWe rowed.", None, Some("We rowed.")),
        ("## Session 4 Recap\nWe had fled.\n\n## Summary\nWe won.", Some("We won."), None),
        ("## Recap\nWe won.\n\n## Loot\nA lens.", Some("We won."), None),
        ("---\nsynopsis: We won.\n---\nWe rowed.", Some("We won."), Some("We rowed.")),
        ("> [!summary]\n> We won.\n\nWe rowed.", Some("We won."), Some("We rowed.")),
        (
            "## Zusammenfassung\nSieg.\n## Am Fluss\nWir ruderten.\n## Beute\nGold.",
            Some("Sieg."),
            Some("Wir ruderten."),
        ),
        (
            "We rowed.\n## Cliffhanger\nThe boat sank.\n## Odds and sods\nA lens.",
            None,
            Some("The boat sank."),
        ),
        ("## Notes\nWe rowed.\n## NPCs\nHob.", None, Some("We rowed.")),
        ("## The Rules of the House\nWe rowed.", None, Some("We rowed.")),
    ] {
        let recap = Table::with(&[("Session 5.md", text)]).json("recap");
        assert_eq!(recap["summary"], json!(Vec::from_iter(summary)), "{text}");
        assert_eq!(recap["ending"], json!(Vec::from_iter(ending)), "{text}");
    }
}

#[test]
fn loose_ends_stay_until_they_are_ticked_off() {
    let table = Table::with(&[
        (
            "Session 1.md",
            "We rowed.\n- [ ] Find the lost goat\n- [ ] Pay Hob\n- [ ] Order pizza\n## Rules\n- [ ] Grappling",
        ),
        (
            "Session 2.md",
            "We sank.\n## Open questions\n- Who cut the rope?\n- ~~Where is Hob?~~ Home.\n- Pay Hob\n## GM Notes\n- [ ] zqx",
        ),
        (
            "Session 3.md",
            "We swam.\n- [x] Find the lost goat (it was on the roof)\n\n**Loose ends:**\n- The wet map",
        ),
        ("Session 4 Prep.md", "- [ ] Draw the ford"),
    ]);
    assert_eq!(loose_ends(&table, "status"), ["The wet map", "Who cut the rope?", "Pay Hob"]);
    assert_eq!(loose_ends(&table, "status --gm").last().unwrap(), "zqx");
    has(&table.text("status"), &["Who cut the rope? (session 2)"]);
}

#[test]
fn a_recap_holds_no_secret() {
    let text = "---\ngm_notes: zqx\n---\nWe rowed. %%zqx%%\n## GM Notes\nzqx\n- [ ] zqx\n";
    let table = Table::with(&[ADA, ("NPCs/Hob.md", "A carter."), ("Sessions/Session 1.md", text)]);
    table.write("_gm/Session 1 - Wrap-Up.md", "zqx");
    table.write("Sessions/Session 2 Prep.md", "Wolves.");
    for line in ["recap", "recap --gm", "recap --as Ada"] {
        assert_eq!(table.text(line), "# Session 1\n\nWe rowed.\n\nFrom Sessions/Session 1.md");
    }
    lacks(&table.text("recap --as Hob"), &["rowed"]);
    lacks(&table.text("search Wolves --as Ada"), &["Session 2 Prep"]);
    table.refuses("recap --session 1 --as Hob", "unknown-name");
    table.refuses("recap --session 2", "unknown-name");
}

#[test]
fn a_session_played_through_commands_has_a_recap() {
    let table = Table::with(&[ADA]);
    table.play(&["start-session", "record-event Rowed", "end-session", "start-session", "record-event Sank"]);
    table.play(&[
        "record-event zqx --secret",
        "end-session --summary 'We got wet.'",
        "start-session",
        "record-event Swam",
    ]);
    let recap = table.json("recap --gm");
    assert_eq!((&recap["session"], &recap["summary"]), (&json!(2), &json!(["We got wet."])));
    assert_eq!(recap["events"], json!(["Sank"]));
    assert_eq!(table.json("recap --session 1")["events"], json!(["Rowed"]));
}

#[test]
fn a_long_story_is_cut_down() {
    let scene = |number| {
        format!("## At gate {number}\n{}\n", "Ada and Hob argued with the guard about the toll. ".repeat(30))
    };
    let table = Table::with(&[("Session 1.md", &(1..=8).map(scene).collect::<String>())]);
    let page = table.text("recap");
    has(&page, &["At gate 1 — Ada", "At gate 8 — Ada", "Where we stopped"]);
    assert!(page.len() < 3000, "{page}");
}

#[test]
fn hometowns_are_not_the_scene() {
    let table = Table::with(&[
        ADA,
        ("PCs/Bo.md", "---\nlocation: High Farm\n---\n"),
        ("Places/Harbour.md", "A port."),
        ("Places/Salt Mine.md", "Deep."),
        ("Session 9.md", "We left the Harbour and went down the Salt Mine."),
    ]);
    let status = table.json("status");
    assert_eq!(status["scene"]["place"], Value::Null);
    assert_eq!(status["last_place"], json!({"session": 9, "place": "Salt Mine"}));
    table.edit("PCs/Bo.md", "High Farm", "Harbour");
    assert_eq!(table.json("status")["scene"]["place"], "Harbour");
}

#[test]
fn a_situation_lasts_for_its_day_and_session() {
    let table = Table::seagate();
    let situation = || table.json("status")["scene"]["situation"].clone();
    table.play(&["set-scene --situation Fog", "advance-time --minutes 5"]);
    assert_eq!(situation(), "Fog");
    table.play(&["advance-time 1", "advance-time 1"]);
    assert_eq!(situation(), Value::Null);
    has(&table.read("canon/scene.md"), &["Day 5: Fog"]);
    table.play(&["set-scene --situation Rain"]);
    assert_eq!(situation(), "Rain");
    table.play(&["end-session", "start-session"]);
    assert_eq!(situation(), Value::Null);
    table.play(&["set-scene --location pier-nine"]);
    lacks(&table.read("canon/scene.md"), &["Rain"]);
}

#[test]
fn status_is_one_screen_and_its_json_is_whole() {
    let table = Table::seagate();
    for number in 0..60 {
        table.write(&format!("canon/threads/errand-{number}.md"), "---\ndue_day: 1\n---\nAn errand.\n");
    }
    assert!(table.text("status").lines().count() <= 40);
    assert!(table.json("status")["due"].as_array().unwrap().len() >= 60);
}

#[test]
fn prep_gathers_jottings_and_varies_a_long_list_of_questions() {
    let casters: String = (1..=7).map(|n| format!("- What does caster {n} want? Gold? Blood?\n")).collect();
    let note = format!(
        "We fought.\n\n## Open questions\n{casters}- Who rang the bell?\n\n## GM Notes\n### Next time\n- Rain\n- A toll\n"
    );
    let prep = Table::with(&[("Sessions/Session 1.md", &note)]).text("prep --gm");
    has(
        &prep,
        &["- Next time: Rain; A toll", "caster 1 want? (session 1)", "Who rang the bell?", "And 1 more"],
    );
    lacks(&prep, &["Gold?", "caster 7"]);
}

#[test]
fn the_closing_summary_and_the_transcript_count_whichever_note_tells_the_story() {
    let outline = "We argued with the reeve about the toll on the old bridge.\n\n".repeat(30);
    let long = format!("# Session 1\n\n## Session Summary\n{outline}## Where we stopped\nAt the toll bar.\n");
    let short = "# Session 1\n\n## Session Summary\nWe set out.\n\n## Where we stopped\nAt the toll bar.\n";
    for notes in [
        &[("sessions/session-1-a.md", &*long), ("sessions/session-1-b.md", short)][..],
        &[("sessions/session-1-a.md", short), ("sessions/session-1-b.md", &*long)],
        &[("sessions/session-1-a.md", &*long)],
    ] {
        let table = Table::with(notes);
        table.write("pcs/ada.md", "---\ntype: pc\n---\n# Ada\n");
        crate::cold_start::say(&table, "1-1", ["I pay.", "The bar lifts."], &[]);
        table.play(&["end-session --summary 'Ada crossed the river.'"]);
        has(
            &table.text("recap --session 1"),
            &["Ada crossed the river.", "## Where we stopped\n- Ada: I pay.\n- Narrator: The bar lifts."],
        );
        has(
            &table.text("context"),
            &["- Ada crossed the river.", "Where it stopped: Ada: I pay. Narrator: The bar lifts."],
        );
    }
}
