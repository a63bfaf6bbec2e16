//! Undo and redo of what the notes have lost, of what is secret, and across a change of line ends.

use crate::support::*;

const JAKE: &str = "canon/pcs/jake.md";
const PIP: &str = "canon/npcs/pip.md";
const SPEND: &str = "adjust-resource jake gold -5 --reason Rent";
const FINE: &str = "update-relationship pip 1 --reason Fine";
const AMOUNTS: [&str; 8] = [
    SPEND,
    FINE,
    "adjust-resource jake hp -3 --reason Fall",
    "advance-clock missing-shipment --reason Night",
    "advance-time 3",
    "move-item candle --from jake --to pip --reason Gift",
    "update-pc --level 4",
    "record-event 'A bell rang out'",
];

fn put_back(table: &Table, notes: &std::collections::BTreeMap<String, String>) {
    for (path, text) in notes {
        table.write(path, text);
    }
}

#[test]
fn what_an_older_file_has_lost_is_not_taken_back_again() {
    for line in AMOUNTS {
        // The second time, the note has today's date already, which then tells nothing.
        for (earlier, lost) in [(0, 1), (0, 2), (1, 1)] {
            if line.starts_with("update-pc") && earlier + lost > 1 {
                continue;
            }
            let table = Table::seagate();
            table.play(&vec![line; earlier]);
            let old = table.notes();
            table.play(&vec![line; lost]);
            put_back(&table, &old);
            for _ in 0..lost {
                let receipt = table.text("undo --gm");
                has(&receipt, &["Found nothing to take back"]);
                lacks(&receipt, &["Undid"]);
                table.assert_notes(&old);
            }
            lacks(&table.text("redo --gm"), &["Redid"]);
            table.assert_notes(&old);
        }
    }
}

#[test]
fn what_an_older_file_has_brought_back_is_not_redone_again() {
    for line in AMOUNTS {
        let table = Table::seagate();
        table.play(&[line]);
        let done = table.notes();
        table.play(&["undo --gm"]);
        put_back(&table, &done);
        lacks(&table.text("redo --gm"), &["Redid"]);
        table.assert_notes(&done);
    }
}

#[test]
fn a_hand_edit_is_told_from_an_older_file() {
    // Whether the older file comes back, the edit that follows, and the gold after the undo.
    for (is_stale, old, new, gold, says) in [
        (false, "gold: 10", "gold: 12", 17, "edited by hand"),
        (false, "gold: 10", "gold: 15", 15, "already lost"),
        (true, "gold: 15", "gold: 12", 12, "stale save"),
        (true, "Long, stooped", "Tall, stooped", 15, "stale save"),
    ] {
        let table = Table::seagate();
        let buffer = table.read(JAKE);
        table.play(&[SPEND]);
        if is_stale {
            table.write(JAKE, buffer);
        }
        table.edit(JAKE, old, new);
        has(&table.text("undo"), &[says]);
        assert_eq!(table.field("jake", "gold"), gold, "{old} to {new}");
    }
}

#[test]
fn later_events_on_top_of_an_older_file_keep_their_worth() {
    let table = Table::seagate();
    let buffer = table.read(JAKE);
    let lost = table.play(&[SPEND]);
    table.write(JAKE, buffer);
    table.play(&[SPEND, &format!("undo {lost}")]);
    assert_eq!(table.field("jake", "gold"), 10);
    table.play(&["undo"]);
    assert_eq!(table.field("jake", "gold"), 15);
}

#[test]
fn each_side_of_a_trade_gets_its_own_value() {
    for stale in [JAKE, PIP] {
        let table = Table::seagate();
        let start = table.notes();
        table.play(&["move-item candle --from jake --to pip --reason Gift"]);
        table.write(stale, &start[stale]);
        has(&table.text("undo"), &["Undid", stale, "already lost"]);
        table.assert_notes(&start);
    }
}

#[test]
fn there_is_always_a_way_past_an_event() {
    let table = Table::seagate();
    let event = table.play(&[FINE, "update-pc --level 4 --gold 20"]);
    table.edit(JAKE, "level: 4", "level: 5");
    let way_past = format!("undo {} --partial", event[20..].to_lowercase());
    has(table.refuses("undo", "undo-conflict").hint().unwrap(), &[&way_past]);
    has(&table.json(&way_past)["warnings"].to_string(), &["change-left", "`level`"]);
    assert_eq!([table.field("jake", "level"), table.field("jake", "gold")], [5, 15]);
    has(&table.text("undo"), &["Undid: Pip"]);

    table.play(&[SPEND, FINE]);
    std::fs::remove_file(table.root.join(PIP)).unwrap();
    lacks(&table.text("undo"), &["Undid"]);
    has(&table.text("undo"), &["Undid: Jake"]);
}

#[test]
fn only_the_gm_can_undo_or_redo_a_secret_into_the_open() {
    for (setup, verb, secret) in [
        (&["reveal the-tidewife --gm --reason Oops", "undo --gm"][..], "redo", "idewife"),
        (
            &[
                "update-entity pip --set gm_age=11 --gm",
                "reveal pip --property gm_age --gm --reason Oops",
                "undo --gm",
            ],
            "redo",
            "11",
        ),
        (&["update-entity pip --set secret=true --gm"], "undo", "ickpocket"),
        (&["reveal pip --section Secrets --gm --reason Oops", "undo --gm"], "redo", "sister"),
    ] {
        let table = Table::seagate();
        table.play(setup);
        for line in [verb.to_owned(), format!("{verb} --dry-run")] {
            let error = table.refuses(&line, "ruled-out").to_string();
            has(&error, &["--gm"]);
            lacks(&error, &[secret]);
        }
        let summary = table.json(&format!("{verb} --gm"))["summary"].as_str().unwrap().to_owned();
        assert!(summary.starts_with(if verb == "redo" { "Redid: " } else { "Undid: " }), "{summary}");
        lacks(&summary, &["hidden change", "what event"]);
        has(&table.text("log --gm"), &[&summary]);
    }
}

#[test]
fn undo_and_redo_keep_the_line_ends_that_git_gave_the_notes() {
    let more = [
        "update-entity pip --append '- Hums a tune'",
        "resolve-thread two-favours --reason Paid",
        "update-entity pip --unset role",
    ];
    for (written, undone) in [("\n", "\r\n"), ("\r\n", "\n")] {
        for line in AMOUNTS.into_iter().chain(more) {
            let table = Table::seagate();
            let convert = |newline: &str| {
                let mut notes = table.notes();
                notes.values_mut().for_each(|text| *text = text.replace("\r\n", "\n").replace('\n', newline));
                put_back(&table, &notes);
                notes
            };
            let start = convert(undone);
            convert(written);
            table.play(&[line]);
            let done = convert(written);
            convert(undone);
            table.play(&["undo --gm"]);
            table.assert_notes(&start);
            convert(written);
            table.play(&["redo --gm"]);
            table.assert_notes(&done);
        }
    }
}
