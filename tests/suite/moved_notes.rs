//! History follows a note that a person has moved or renamed.

use std::fs;

use crate::support::*;

const JAKE: &str = "canon/pcs/jake.md";
const PIP: &str = "canon/npcs/pip.md";
const FINE: &str = "update-relationship pip 1 --reason 'Paid his fine'";

fn stem(path: &str) -> &str {
    path.rsplit('/').next().unwrap().trim_end_matches(".md")
}

/// Moves a note, and rewrites the links to it as Obsidian does.
fn rename(table: &Table, from: &str, to: &str) {
    table.write(to, table.read(from));
    fs::remove_file(table.root.join(from)).unwrap();
    for (path, mut text) in table.notes() {
        for end in ["]", "|", "#"] {
            text = text.replace(&format!("[[{}{end}", stem(from)), &format!("[[{}{end}", stem(to)));
        }
        table.write(&path, text);
    }
}

#[test]
fn log_why_diff_and_undo_find_a_note_at_its_new_path() {
    let spend = "adjust-resource jake gold -5 --reason 'Paid his fine'";
    let cases = [
        (FINE, PIP, "canon/npcs/docks/pip.md", "toward Jake"),
        (FINE, PIP, "canon/npcs/Pip.md", "toward Jake"),
        (FINE, PIP, "canon/npcs/Farthing.md", "toward Jake"),
        (FINE, PIP, "people/Farthing.md", "toward Jake"),
        (FINE, JAKE, "canon/pcs/Marsh.md", "neutral (0) → friendly (+1)"),
        (spend, JAKE, "canon/pcs/Marsh.md", "15 → 10"),
    ];
    for (line, from, to, difference) in cases {
        for has_title in [true, false] {
            let (table, untouched) = (Table::seagate(), Table::seagate());
            for table in [&table, &untouched].into_iter().filter(|_| !has_title) {
                table.edit(from, if from == PIP { "# Pip\n" } else { "# Jake\n" }, "");
            }
            table.play(&[line]);
            rename(&table, from, to);
            rename(&untouched, from, to);
            let name = if line == FINE && from == JAKE { "pip" } else { stem(to) };
            has(&table.text(&format!("log --about {name}")), &["Paid his fine"]);
            has(&table.text(&format!("why {name}")), &["(\"Paid his fine\")"]);
            has(&table.text("diff --session 5"), &[difference]);
            let done = table.notes();
            has(&table.text("undo"), &["Undid"]);
            table.assert_notes(&untouched.notes());
            table.play(&["redo"]);
            table.assert_notes(&done);
            table.play(&["undo"]);
            table.assert_notes(&untouched.notes());
        }
    }
}

#[test]
fn a_renamed_note_is_known_by_its_title_though_no_tool_has_edited_it() {
    for (line, from) in [
        ("update-pc --location pier-nine", "canon/locations/pier-nine.md"),
        ("update-pc --location pier-nine", "canon/locations/the-salty-sigil.md"),
        ("create-entity location Weir", "canon/locations/weir.md"),
    ] {
        let (table, untouched) = (Table::seagate(), Table::seagate());
        table.play(&[line]);
        rename(&table, from, "canon/locations/Dock.md");
        if untouched.root.join(from).exists() {
            rename(&untouched, from, "canon/locations/Dock.md");
        }
        has(&table.text("undo"), &["Undid"]);
        assert_eq!(table.read(JAKE), untouched.read(JAKE));
        assert!(table.notes().keys().eq(untouched.notes().keys()));
    }
}

#[test]
fn a_name_may_change_its_unicode_form() {
    let (composed, decomposed) = ("canon/npcs/Zo\u{eb}.md", "canon/npcs/Zoe\u{308}.md");
    let table = Table::with(&[(composed, "---\ngold: 15\n---\n")]);
    table.commit("Start");
    table.play(&["adjust-resource Zoë gold -5 --reason Rent"]);
    rename(&table, composed, decomposed);
    has(&table.text("log --about Zoë"), &["Rent"]);
    lacks(&table.text("diff"), &["New", "Removed", "is now"]);
    table.play(&["undo"]);
    has(&table.read(decomposed), &["gold: 15"]);
}

#[test]
fn a_note_is_followed_through_moves_by_hand_and_by_tools() {
    let table = Table::seagate();
    table.play(&[FINE]);
    rename(&table, PIP, "canon/npcs/docks/pip.md");
    table.play(&["rename-entity pip 'Pip Farthing'", FINE]);
    rename(&table, "canon/npcs/docks/pip-farthing.md", "canon/npcs/Farthing.md");
    assert_eq!(table.text("log --about Farthing").matches("Paid his fine").count(), 2);
    table.play(&["undo"; 3]);
    assert_eq!(table.field("pip", "relationships/0/tier"), 0);
}

#[test]
fn a_note_without_a_title_is_known_by_its_sentences() {
    let table = Table::with(&[("npcs/odo.md", "---\nrole: cook\n---\nCatches eels in the fen by night.\n")]);
    table.commit("Start");
    table.play(&["update-entity odo --set role=ferryman"]);
    rename(&table, "npcs/odo.md", "npcs/Wick.md");
    table.edit("npcs/Wick.md", "night.", "night. Hums.");
    lacks(&table.text("diff"), &["New", "Removed"]);
    table.play(&["undo"]);
    has(&table.read("npcs/Wick.md"), &["role: cook"]);
}

#[test]
fn no_guess_is_made_between_two_notes_or_from_a_common_value() {
    let table = Table::seagate();
    table.play(&[FINE]);
    table.write("canon/npcs/north/pip.md", table.read(PIP));
    rename(&table, PIP, "canon/npcs/south/pip.md");
    has(&table.refuses("undo", "undo-conflict").to_string(), &["more than one", "--partial"]);

    let table =
        Table::with(&[("npcs/odo.md", "---\ngold: 15\n---\n"), ("npcs/wick.md", "---\ngold: 10\n---\n")]);
    table.play(&["adjust-resource odo gold -5 --reason Rent"]);
    fs::remove_file(table.root.join("npcs/odo.md")).unwrap();
    lacks(&table.text("undo"), &["Undid"]);
    has(&table.read("npcs/wick.md"), &["gold: 10"]);
}

#[test]
fn a_note_that_is_moved_into_hiding_takes_its_history_with_it() {
    for to in ["_gm/pip.md", "_gm/npcs/The Spy.md"] {
        let table = Table::seagate();
        table.edit(PIP, "# Pip\n", "");
        table.play(&[FINE]);
        rename(&table, PIP, to);
        for line in ["log", "diff --session 5", "undo --dry-run", "undo", "log", "redo", "log"] {
            let reply = table.try_do(line).unwrap();
            lacks(&format!("{} {}", reply.text, reply.json), &["Pip", "pip", "Spy", "fine"]);
        }
        has(&table.text(&format!("log --gm --about '{}'", stem(to))), &["Paid his fine"]);
    }
}
