//! `--as-of N`: the campaign as it stood at the end of a session.

use palimpsest::command::{AdvanceTime, Status};
use palimpsest::{Audience, FileOptions};
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::json;

use crate::moves::{attempt, moves};
use crate::support::*;

const READS: &[&str] = &[
    "status",
    "status --gm",
    "list",
    "list --gm",
    "list --as jake",
    "context 'I ask Hask and the pickpocket about the token' --budget 8000",
    "context 'I ask Wren about the shipment' --as jake",
    "prep --gm",
    "show jake",
    "show pip",
    "show pip --gm",
    "show timeline",
    "show open-threads",
    "search 'fog on the water'",
    "search 'Hask' --gm",
    "dossier pip",
    "dossier Hask --all",
    "recap",
    "search 'what happened last session?'",
    "knows jake",
    "log",
    "log --gm",
    "why jake",
    "review --gm",
    "diff --session 5",
];

/// What a read prints as text and as JSON, or its error.
fn answer(table: &Table, line: &str) -> String {
    match table.try_do(line) {
        Ok(reply) if line.starts_with("context") => without_next_turn(&reply.text),
        Ok(reply) => format!("{}\n{:#}", reply.text, reply.json),
        Err(error) => error.to_string(),
    }
}

/// A brief of the past offers no turn id, since no turn can be played there.
fn without_next_turn(brief: &str) -> String {
    let sections = brief.trim_end().split("\n\n").filter(|section| !section.starts_with("### Next Turn"));
    sections.collect::<Vec<_>>().join("\n\n")
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn a_read_as_of_a_session_is_what_it_was_when_that_session_ended(games in vec((moves(10), moves(3), any::<bool>()), 3)) {
        let table = Table::seagate();
        let make = |lines: &[String]| {
            for line in lines.iter().filter(|line| !line.contains("-session")) {
                let _ = attempt(&table, line);
            }
        };
        let mut answers = Vec::new();
        for (session, (play, downtime, takes_back)) in (5..).zip(&games) {
            make(play);
            if *takes_back && table.text("log --limit 1").contains("→") {
                let _ = table.try_do("undo");
            }
            table.play(&["end-session --summary 'The tide turned'"]);
            answers.extend(READS.iter().map(|read| (format!("{read} --as-of {session}"), answer(&table, read))));
            make(downtime);
            table.play(&["start-session"]);
        }
        for (line, expected) in answers {
            let found = answer(&table, &line);
            let difference = expected.lines().zip(found.lines()).find(|(then, now)| then != now);
            prop_assert!(found == expected, "{line}: {difference:#?}");
        }
    }
}

/// Seagate with session 5 ended, and tagged if `is_tagged`, and session 6 running.
fn in_session_six(is_tagged: bool) -> Table {
    let table = Table::seagate();
    table.play(&[
        "update-entity jorah --section Habits --append 'He signals the smugglers with a green lamp.'",
    ]);
    if is_tagged {
        table.git("init --quiet --initial-branch main");
    }
    table.sh(if is_tagged { "end-session --commit" } else { "end-session" });
    table.play(&["advance-time 2", "start-session"]);
    table
}

/// Everything that the narrator and Jake can read about these notes as of session 5.
fn all_as_of_five(table: &Table, names: &[&str]) -> String {
    let mut lines =
        vec!["list".to_owned(), "log".into(), "diff".into(), "status".into(), "show open-threads".into()];
    for name in names {
        lines.extend([
            format!("show {name}"),
            format!("context {name}"),
            format!("search {name}"),
            format!("why {name}"),
        ]);
    }
    let mut text = String::new();
    for line in lines {
        for audience in ["", "--as jake"] {
            text += &table
                .try_do(&format!("{line} {audience} --as-of 5"))
                .map(|reply| reply.text)
                .unwrap_or_default();
        }
    }
    text
}

#[test]
fn the_downtime_and_later_sessions_are_wound_back() {
    let table = in_session_six(false);
    table.play(&["create-entity npc Hask --trigger 'the ferryman'", "rename-entity elara 'Elara Vane'"]);
    table.play(&["learn jake marlena-pawned-her-licence", "update-entity pip --set status=deceased --agent"]);
    has(&table.text("status --as-of 5"), &["Day 5", "ession 5"]);
    lacks(&table.text("--as-of 5 context 'I hail the ferryman'"), &["Hask"]);
    lacks(&table.text("search Vane --as-of 5"), &["Vane"]);
    has(&table.text("knows jake --as jake"), &["pawned"]);
    lacks(&table.text("knows jake --as jake --as-of 5"), &["pawned"]);
    lacks(&table.text("log --as-of 5"), &["Hask", "Day 7"]);
    assert_eq!(table.text("review --as-of 5"), "Nothing is waiting.");
    has(&table.text("list --as-of 6"), &["Hask"]);
    has(&table.sh("--as-of=5 show pip"), &["hand edits to other notes are not wound back"]);
}

#[test]
fn what_was_undone_or_decided_later_still_stands() {
    let table = Table::seagate();
    let event = table.play(&["create-entity npc Hask"]);
    table.play(&["update-entity pip --set status=deceased --agent", "end-session", "start-session"]);
    table.play(&[&format!("undo {event}"), "reject --all"]);
    assert_eq!(table.json("show hask --as-of 5")["name"], "Hask");
    lacks(&table.text("log --as-of 5"), &["[undone]"]);
    has(&table.text("review --as-of 5"), &["Pip: status active → deceased"]);
}

#[test]
fn notes_written_by_hand_are_cut_by_their_own_dates() {
    let table = Table::seagate();
    table.write("sessions/session-04-prep.md", "Have the ferryman drown.\n");
    table.edit("canon/npcs/pip.md", "## Personality", "## Session 4\nHe lost a tooth.\n\n## Personality");
    table.edit(
        "canon/npcs/pip.md",
        "- Cannot read",
        "- Limps (Session 4)\n- **Sitzung 4:** hinkt\n- Cannot read",
    );
    has(&table.text("show timeline --as-of 2"), &["Lorcan Mourn dead"]);
    lacks(&table.text("show timeline --as-of 2"), &["salt mine"]);
    lacks(&table.text("show pip --as-of 2"), &["tooth", "Caught with", "Limps", "hinkt"]);
    has(&table.text("show pip --as-of 4"), &["tooth", "Caught with", "Limps", "hinkt"]);
    lacks(&table.text("show session-04 --as-of 4"), &["Downtime"]);
    lacks(&table.text("list --gm --as-of 3"), &["session-04", "Session 4"]);
    has(&table.text("status --as-of 4"), &["Day 2", "ession 4"]);
}

#[test]
fn a_tag_winds_back_hand_edits_too() {
    let table = in_session_six(true);
    table.edit("canon/npcs/pip.md", "Eleven or so", "Twelve today");
    table.write("canon/npcs/wren.md", "An eel seller.\n");
    std::fs::remove_file(table.root.join("canon/npcs/gareth.md")).unwrap();
    let pip = table.try_do("show pip --as-of 5").unwrap();
    has(&pip.text, &["Eleven or so"]);
    assert_eq!(pip.warnings, []);
    has(&table.text("search eleven --as-of 5"), &["Eleven or so"]);
    assert_eq!(table.json("show gareth --as-of 5")["id"], "gareth");
    table.refuses("show wren --as-of 5", "unknown-name");
    table.refuses("diff HEAD --as-of 5", "usage");
    assert_eq!(table.text("diff session-5 --as-of 5"), "Nothing changed in the story.");
}

#[test]
fn a_late_tag_in_a_subfolder_and_ignored_notes_are_mended_from_the_ledger() {
    let table = Table::seagate();
    table.git("init --quiet --initial-branch main ..");
    table.write(".gitignore", "_gm/threads/\n.palimpsest/\n");
    table.play(&["end-session"]);
    let before = [answer(&table, "status"), answer(&table, "show the-long-walk --gm")];
    table.play(&["advance-time 3"]);
    table.sh("end-session --commit");
    table.play(&["start-session", "advance-clock the-long-walk --gm --reason x"]);
    assert_eq!(
        [answer(&table, "status --as-of 5"), answer(&table, "show the-long-walk --gm --as-of 5")],
        before
    );
    assert_eq!(table.try_do("status --as-of 5").unwrap().warnings, []);
}

#[test]
fn what_is_secret_today_stays_secret() {
    for is_tagged in [false, true] {
        let table = in_session_six(is_tagged);
        table.edit("canon/npcs/jorah.md", "## Habits\nHe signals", "## Secrets\nAt night he signals");
        table.edit("canon/npcs/pip.md", "role: pickpocket", "gm_role: pickpocket");
        table.edit("canon/npcs/pip.md", "in a dead man's coat", "in a %%dead man's%% coat");
        table.edit("canon/npcs/pip.md", "- Cannot read, and would give a great deal to\n", "");
        table.write("_gm/secrets/letters.md", "Pip cannot read, and would give a great deal to.\n");
        table.play(&["rename-entity elara 'Elara Vane'", "update-entity elara-vane --gm --set secret=true"]);
        table.play(&["update-entity harbor-patrol --gm --set secret=true"]);
        std::fs::rename(table.root.join("canon/npcs/gareth.md"), table.root.join("_gm/mole.md")).unwrap();

        let text = all_as_of_five(&table, &["jorah", "pip", "smugglers"]);
        lacks(&text, &["green lamp", "role: pickpocket", "dead man's", "cannot read"]);
        has(&text, &["Returns anything"]);
        lacks(&table.text("show open-threads --as-of 5"), &["patrol closes in"]);
        for name in ["elara", "gareth", "mole", "harbor-patrol"] {
            table.refuses(&format!("show {name} --as-of 5"), "unknown-name");
        }
        has(&table.text("show jorah --gm --as-of 5"), &["green lamp"]);
        assert_eq!(table.json("show elara --gm --as-of 5")["name"], "Elara");
    }
}

#[test]
fn a_value_that_has_moved_into_a_secret_is_hidden_but_one_that_only_changed_is_not() {
    let table = in_session_six(true);
    table.edit("canon/npcs/pip.md", "role: pickpocket", "role: errand boy");
    table.edit("canon/npcs/pip.md", "## Secrets\n", "## Secrets\n- Still a pickpocket, down at Pier Nine.\n");
    table.play(&["update-entity pip --set location=gilded-quill"]);
    let properties = &table.json("show pip --as-of 5")["frontmatter"];
    assert_eq!((&properties["role"], &properties["location"]), (&json!(null), &json!("[[pier-nine]]")));
}

#[test]
fn a_diff_from_an_older_tag_shows_nothing_that_is_secret_today() {
    let table = in_session_six(true);
    table.edit("canon/npcs/pip.md", "role: pickpocket", "gm_role: pickpocket");
    table.sh("end-session --commit");
    has(&table.text("diff session-5 --as-of 6 --gm"), &["pickpocket"]);
    lacks(&table.text("diff session-5 --as-of 6"), &["pickpocket"]);
}

#[test]
fn a_reference_to_a_newer_secret_note_stays_hidden() {
    let table = in_session_six(false);
    table.play(&["create-entity npc Zorvath --gm --secret"]);
    table.edit("canon/npcs/pip.md", "role: pickpocket", "role: pickpocket\nboss: \"[[zorvath]]\"");
    lacks(&table.text("show pip --as-of 5"), &["zorvath"]);
}

#[test]
fn what_was_revealed_since_is_hidden_again() {
    for is_tagged in [false, true] {
        let table = in_session_six(is_tagged);
        table.play(&[
            "reveal pip --gm --quote 'sells what he sees' --to jake --reason x",
            "reveal the-tidewife --gm --reason x",
        ]);
        has(&table.text("show pip"), &["sells what he sees"]);
        lacks(&all_as_of_five(&table, &["pip", "sister"]), &["sells what he sees", "Tidewife"]);
    }
}

#[test]
fn the_past_cannot_be_changed_and_the_future_cannot_be_read() {
    let table = Table::seagate();
    for line in
        ["advance-time --as-of 4", "--as-of 4 check --fix", "undo --as-of 4", "approve --all --as-of 4"]
    {
        has(table.refuses(line, "forbidden").message(), &["can be read, but not changed"]);
    }
    for line in ["dashboard", "adopt --yes", "watch", "init"] {
        has(&printed(&table.run(&format!("{line} --as-of 4"))), &["error[forbidden]"]);
    }
    for session in [-1, 0, 6] {
        has(
            table.refuses(&format!("status --as-of {session}"), "invalid-value").hint().unwrap(),
            &["1 to 5"],
        );
    }
    let past = table.vault.as_of(3);
    assert!(past.run(Status::default()).is_ok() && past.run(AdvanceTime::default()).is_err());
    assert!(
        past.call("status", json!({"as_of": 2})).is_ok() && past.call("status", json!({"as_of": 4})).is_err()
    );
}

#[test]
fn an_export_holds_what_was_known_then() {
    let table = Table::seagate();
    let folder = table.home.path().join("for-sam");
    let jake = table.vault.with_audience(Audience::Character("jake".into())).as_of(3);
    assert_eq!(
        jake.export_player(&folder, &FileOptions::default()).unwrap().warnings[0].code,
        "hand-edits-kept"
    );
    let text: String = files_in(&folder).values().map(|bytes| String::from_utf8_lossy(bytes)).collect();
    has(&text, &["Session 3"]);
    lacks(&text, &["lessons for gossip. Pip said"]);
}

#[test]
fn the_text_of_the_log_has_a_limit_and_its_json_has_none() {
    let table = Table::seagate();
    table.play(&["advance-time --hours 1"; 32]);
    let log = table.try_do("log").unwrap();
    assert_eq!((log.text.lines().count(), log.json["events"].as_array().unwrap().len()), (31, 32));
    has(&log.text, &["2 older events", "--limit 32"]);
    assert_eq!(table.text("log --limit 32").lines().count(), 32);
}
