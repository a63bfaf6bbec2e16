//! Two clones that play apart and merge, with the real `git`.

use std::process::Command;

use palimpsest::Vault;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::Value;

use crate::moves::{attempt, moves};
use crate::support::*;

/// Two clones of one repository, which has Seagate in a subfolder.
fn clones() -> [Table; 2] {
    let (ours, mut theirs) = (Table::seagate(), Table::with(&[]));
    ours.git("init --quiet --initial-branch main ..");
    ours.sh("git-setup");
    ours.commit("Start");
    theirs.git("init --quiet --initial-branch main ..");
    assert!(pull(&theirs, &ours, "--no-rebase"));
    theirs.sh("git-setup");
    // An hour later and with other ids, so that all their events come after ours.
    let later = options().clock(|| palimpsest::Moment::parse("2026-03-16T20:30:00Z").unwrap()).seed(2);
    theirs.vault = Vault::open_with(&theirs.root, later).unwrap();
    [ours, theirs]
}

fn save(table: &Table) {
    table.git("add --all");
    table.git("commit --quiet --allow-empty -m Play");
}

fn play(table: &Table, lines: &[&str]) -> String {
    let event = table.play(lines);
    save(table);
    event
}

/// Returns false if there is a conflict.
fn pull(table: &Table, from: &Table, how: &str) -> bool {
    let mut command = Command::new("git");
    table.isolate(command.args(["pull", "--quiet", "--no-edit", how]).arg(from.home.path()).arg("main"));
    command.output().unwrap().status.success()
}

#[track_caller]
fn merge(table: &Table, from: &Table, how: &str) {
    assert!(pull(table, from, how), "{}", table.git("diff"));
}

#[track_caller]
fn settle(table: &Table) {
    table.json("check --fix --gm");
    lacks(&table.text("check --gm"), &["forked-ledger", "error[", "disposition"]);
    let settled = table.notes();
    table.json("check --fix --gm");
    table.assert_notes(&settled);
}

#[test]
fn spends_add_up_in_an_inline_field_and_under_another_key() {
    for sheet in ["gold:: 40\nhp:: 9\n", "---\noro: 40\nhp: 9\n---\n"] {
        let [ours, theirs] = clones();
        ours.write("canon/pcs/tam.md", sheet);
        save(&ours);
        merge(&theirs, &ours, "--no-rebase");
        play(
            &ours,
            &[
                "adjust-resource canon/pcs/tam.md gold -5 --reason Rent",
                "adjust-resource canon/pcs/tam.md hp -1 --reason Cut",
            ],
        );
        play(&theirs, &["adjust-resource canon/pcs/tam.md gold -3 --reason Ink"]);
        merge(&ours, &theirs, "--no-rebase");
        settle(&ours);
        has(&ours.read("canon/pcs/tam.md"), &[": 32\n", ": 8\n"]);
    }
}

#[test]
fn two_spends_add_up_once_and_either_can_be_undone() {
    for (how, amount) in [("--no-rebase", 5), ("--no-rebase", 3), ("--rebase", 3)] {
        let [ours, theirs] = clones();
        let rent = play(&ours, &["adjust-resource jake gold -5 --reason Rent"]);
        play(&ours, &["adjust-resource jake gold 1 --reason Tip"]);
        play(&ours, &["adjust-resource jake gold -1 --reason Ale"]);
        let ink = play(&theirs, &[&format!("adjust-resource jake gold -{amount} --reason Ink")]);
        merge(&ours, &theirs, how);
        has(&ours.text("check"), &["error[forked-ledger]", "`check --fix` does it"]);
        settle(&ours);
        assert_eq!(ours.field("jake", "gold"), 10 - amount);
        ours.play(&["undo"]);
        has(&ours.text("check"), &["error[forked-ledger]"]);
        settle(&ours);
        for (line, gold) in
            [(format!("undo {ink}"), 10), (format!("undo {rent}"), 15), ("redo".to_owned(), 10)]
        {
            ours.play(&[&line]);
            assert_eq!(ours.field("jake", "gold"), gold, "{line}");
            lacks(&ours.text("check"), &["forked"]);
        }
    }
}

#[test]
fn a_day_that_both_sides_passed_is_one_day_until_both_are_undone() {
    let [ours, theirs] = clones();
    let first = play(&ours, &["advance-time 1"]);
    let second = play(&theirs, &["advance-time 3"]);
    play(&ours, &["advance-clock harbor-patrol --reason Seen"]);
    merge(&ours, &theirs, "--no-rebase");
    settle(&ours);
    let state = || {
        let [filled, next] = ["clock_filled", "next_tick_day"].map(|key| ours.field("harbor-patrol", key));
        format!("day {}, clock {filled}, next {next}", day(&ours))
    };
    assert_eq!(state(), "day 8, clock 5, next 10");
    for (line, expected) in [
        (format!("undo {first}"), "day 8, clock 5, next 10"),
        ("redo".to_owned(), "day 8, clock 5, next 10"),
        (format!("undo {second}"), "day 6, clock 4, next 8"),
        (format!("undo {first}"), "day 5, clock 3, next 6"),
    ] {
        ours.play(&[&line]);
        assert_eq!(state(), expected, "{line}");
        lacks(&ours.text("check"), &["forked"]);
    }
}

#[test]
fn undoing_one_sides_hours_leaves_those_of_the_other() {
    let [ours, theirs] = clones();
    let first = play(&ours, &["advance-time --hours 5"]);
    let second = play(&theirs, &["advance-time 1 --to dawn"]);
    merge(&ours, &theirs, "--no-rebase");
    for (line, time) in [
        (format!("undo {first}"), "Day 6, dawn"),
        ("redo".to_owned(), "Day 6, dawn"),
        (format!("undo {second}"), "Day 5, midday (13:00)"),
        (format!("undo {first}"), "Day 5, morning"),
    ] {
        ours.play(&[&line]);
        has(&ours.text("advance-time 0"), &[&format!("It is still {time}\n")]);
    }
}

#[test]
fn play_before_the_fork_and_before_the_fix_counts_too() {
    let [ours, theirs] = clones();
    let wage = play(&ours, &["adjust-resource jake gold 5 --reason Wage"]);
    merge(&theirs, &ours, "--no-rebase");
    for table in [&ours, &theirs] {
        play(table, &["adjust-resource jake gold -5 --reason Rent"]);
    }
    merge(&ours, &theirs, "--no-rebase");
    ours.play(&["adjust-resource jake gold -1 --reason Ale"]);
    settle(&ours);
    assert_eq!(ours.field("jake", "gold"), 9);
    ours.play(&[&format!("undo {wage}")]);
    assert_eq!(ours.field("jake", "gold"), 4);
    lacks(&ours.text("check"), &["forked", "overwritten"]);
}

#[test]
fn amounts_stop_at_their_limits_and_undo_knows_it() {
    let [ours, theirs] = clones();
    let lines = [
        "adjust-resource jake gold -10 --reason x",
        "move-item candle --from jake --to pip --quantity 2",
        "adjust-resource jake hp -10 --reason x",
    ];
    let wound = play(&ours, &lines);
    play(&theirs, &lines);
    merge(&ours, &theirs, "--no-rebase");
    has(&ours.text("check --fix"), &["gold 5 → 0 (5 more was spent than there was)", "hp_current 6 → 0"]);
    lacks(&ours.read("canon/pcs/jake.md"), &["candle"]);
    has(&ours.text("check"), &["warning[forked-ledger]", "pip.md", "candle"]);
    ours.play(&[&format!("undo {wound}")]);
    assert_eq!(ours.field("jake", "hp_current"), 6);
}

#[test]
fn a_hand_edit_is_never_overridden() {
    let spend = "adjust-resource jake gold -5 --reason x";
    for lines_after_edit in [&[][..], &[spend]] {
        let [ours, theirs] = clones();
        ours.edit("canon/pcs/jake.md", "gold: 15", "gold: 100");
        play(&ours, lines_after_edit);
        play(&theirs, &[spend]);
        assert!(!pull(&ours, &theirs, "--no-rebase"));
        has(&ours.read("canon/pcs/jake.md"), &["=======\ngold: 10\n>>>>>>> theirs"]);
    }
    let [ours, theirs] = clones();
    play(&ours, &[spend]);
    play(&theirs, &[spend]);
    merge(&ours, &theirs, "--no-rebase");
    ours.edit("canon/pcs/jake.md", "gold: 10", "gold: 42");
    has(&ours.text("check --fix"), &["warning[forked-ledger]", "typed by hand"]);
    assert_eq!(ours.field("jake", "gold"), 42);
}

#[test]
fn a_hidden_fork_is_for_the_gm_and_a_renamed_note_keeps_its_fork() {
    let [ours, theirs] = clones();
    let lines = ["advance-clock the-long-walk --gm --reason x", "update-relationship jorah -1 --reason x"];
    play(&ours, &lines);
    play(&ours, &["update-relationship jorah -1 --reason x", "rename-entity jorah 'Jorah Vane'"]);
    play(&theirs, &lines);
    merge(&ours, &theirs, "--no-rebase");
    lacks(&ours.text("check"), &["walk"]);
    settle(&ours);
    assert_eq!(ours.field("the-long-walk", "clock_filled"), 3);
    assert_eq!(ours.field("jorah-vane", "relationships/0/tier"), -2);
    lacks(&ours.text("log"), &["walk"]);
}

#[test]
fn two_sides_that_each_start_the_next_session_share_it() {
    let [ours, theirs] = clones();
    play(&ours, &["advance-time 1", "end-session", "advance-time 1", "start-session"]);
    play(&theirs, &["end-session", "advance-time --hours 30", "start-session"]);
    merge(&ours, &theirs, "--no-rebase");
    settle(&ours);
    has(&ours.read("sessions/session-05.md"), &["end_day: 6", "→ Day 6, afternoon", "→ Day 7, morning"]);
    has(&ours.read("sessions/session-06.md"), &["start_day: 6"]);
    assert_eq!(day(&ours), 7);
}

#[test]
fn a_clone_with_no_driver_or_a_missing_one_merges_as_git_does() {
    let [ours, theirs] = clones();
    play(&ours, &["record-event Fog", "adjust-resource jake gold -5 --reason x"]);
    play(&theirs, &["record-event Rain", "update-entity jake --section Appearance --append Wet"]);
    let config = ours.read("../.git/config");
    let missing = config.replace("' merge-file --", "-gone' merge-file --");
    for config in [&missing, config.split("[merge").next().unwrap()] {
        ours.write("../.git/config", config);
        assert!(!pull(&ours, &theirs, "--no-rebase"));
        has(&ours.read("canon/timeline.md"), &["<<<<<<<", "Fog", "Rain"]);
        has(&ours.read("canon/pcs/jake.md"), &["gold: 10", "Wet"]);
        ours.git("merge --abort");
    }
}

/// Moves that never disagree. No amount can run out, and the clocks only fill.
const AGREEABLE: &[&str] = &[
    "adjust-resource jake gold -0.25 --reason TEXT",
    "adjust-resource jake gold 3 --reason TEXT",
    "adjust-resource jake hp -7 --reason TEXT",
    "adjust-resource jake hp 5 --reason TEXT",
    "adjust-resource pip gold 2 --reason TEXT",
    "update-relationship marlena 1 --reason TEXT",
    "update-relationship marlena -2 --reason TEXT",
    "update-relationship jorah -1 --toward pip --reason TEXT",
    "advance-clock harbor-patrol --reason TEXT",
    "advance-clock the-long-walk --gm --reason TEXT",
    "advance-front scarlet-syndicate --reason TEXT",
    "advance-time 1",
    "advance-time 2",
    "record-event TEXT",
    "add-thread TEXT --description Trouble",
    "add-mark jake scar TEXT --effect Aches --reason Fell",
    "update-entity elara --add tags=TEXT",
];

const AMOUNTS: [(&str, &str); 10] = [
    ("jake", "gold"),
    ("jake", "hp_current"),
    ("pip", "gold"),
    ("marlena", "relationships/0/tier"),
    ("jorah", "relationships/1/tier"),
    ("harbor-patrol", "clock_filled"),
    ("harbor-patrol", "next_tick_day"),
    ("missing-shipment", "clock_filled"),
    ("the-long-walk", "clock_filled"),
    ("the-long-walk", "next_tick_day"),
];

fn day(table: &Table) -> i64 {
    serde_json::from_str::<Value>(&table.read("canon/temporal-index.json")).unwrap()["current_day"]
        .as_i64()
        .unwrap()
}

fn amounts(table: &Table) -> Vec<Value> {
    AMOUNTS.iter().map(|(name, pointer)| table.field(name, pointer)).chain([day(table).into()]).collect()
}

/// Plays a move on one side, and on `in_turn`, which sees both sides' moves and each day once.
fn play_on_both(side: &Table, in_turn: &Table, line: &str) {
    let before = amounts(side);
    side.play(&[line]);
    if line.starts_with("advance-time") {
        in_turn.play(&[&format!("advance-time {}", (day(side) - day(in_turn)).max(0))]);
    } else if amounts(side) != before {
        in_turn.play(&[line]);
    }
}

/// Gives each side's next events later ids than all so far, as real time does.
fn let_time_pass(table: &mut Table, hour: usize) {
    let now = palimpsest::Moment::parse(&format!("2026-03-17T{hour:02}:00:00Z")).unwrap();
    table.vault = Vault::open_with(&table.root, options().clock(move || now)).unwrap();
}

fn rounds() -> impl Strategy<Value = Vec<([Vec<&'static str>; 2], &'static str)>> {
    let side = || vec(select(AGREEABLE), 1..8);
    vec(([side(), side()], select(&["merge", "rebase", "both merge"][..])), 2)
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn merged_branches_come_to_what_playing_them_in_turn_gives(rounds in rounds()) {
        let (mut tables, in_turn, mut words) = (clones(), Table::seagate(), Vec::new());
        for (round, (sides, how)) in rounds.iter().enumerate() {
            for (side, table) in tables.iter_mut().enumerate() {
                let_time_pass(table, round * 2 + side);
                for line in &sides[side] {
                    let word = format!("Word{}x", words.len());
                    play_on_both(table, &in_turn, &line.replace("TEXT", &word));
                    words.push(if line.contains("TEXT") && !line.starts_with("a") { word } else { String::new() });
                    if *how == "rebase" {
                        save(table);
                    }
                }
                save(table);
            }
            let [ours, theirs] = &tables;
            let our_commit = ours.git("rev-parse HEAD");
            merge(ours, theirs, if *how == "rebase" { "--rebase" } else { "--no-rebase" });
            settle(ours);
            save(ours);
            if *how == "both merge" {
                theirs.git(&format!("fetch --quiet '{}' main", ours.home.path().display()));
                theirs.git(&format!("merge --quiet --no-edit {our_commit}"));
                settle(theirs);
                save(theirs);
                merge(ours, theirs, "--no-rebase");
                settle(ours);
            }
            merge(theirs, ours, "--no-rebase");
            assert_eq!(amounts(theirs), amounts(&in_turn));
            let all_notes: String = theirs.notes().into_values().collect();
            has(&all_notes, &words.iter().map(String::as_str).collect::<Vec<_>>());
        }
    }

    #[test]
    fn any_two_branches_merge_with_no_line_lost_and_no_note_broken(sides in [moves(10), moves(10)]) {
        let tables = clones();
        let start: String = tables[0].notes().into_values().collect();
        let mut new_lines = Vec::new();
        for (table, lines) in tables.iter().zip(&sides) {
            for line in lines {
                let _ = attempt(table, line);
            }
            save(table);
            let notes: String = table.notes().into_values().collect();
            let ids = notes.lines().filter(|line| !start.contains(line)).filter_map(|line| line.rsplit_once(" ^"));
            new_lines.extend(ids.map(|(_, id)| format!("^{id}")));
        }
        let [ours, theirs] = &tables;
        let is_clean = pull(ours, theirs, "--no-rebase");
        let merged: String = ours.notes().into_values().collect();
        has(&merged, &new_lines.iter().map(String::as_str).collect::<Vec<_>>());
        if is_clean {
            lacks(&ours.text("check --fix --gm"), &["error[forked-ledger]", "broken-", "conflict-markers"]);
        }
    }
}
