//! Appends and renames respect what else is in a vault.

use crate::support::*;

const ODO: &str = "People/Old Odo.md";
const RENAME: &str = "rename-entity 'Old Odo' 'Odo Reed'";

fn with_odo(files: &[(&str, &str)]) -> Table {
    let notes =
        [("palimpsest.md", "---\nfile_names: title\n---\n"), (ODO, "---\ntype: npc\n---\nCatches eels.\n")];
    Table::with(&[&notes, files].concat())
}

/// The body is `marked` without its `@`, and the text lands at the `@` as `added`. Undo takes it out again.
#[track_caller]
fn check_append(marked: &str, arguments: &str, added: &str) {
    for newline in ["\n", "\r\n"] {
        let note = |at_mark: &str| {
            format!("---\ntype: npc\n---\n{}", marked.replace('@', at_mark)).replace('\n', newline)
        };
        let table = Table::with(&[(ODO, &note(""))]);
        table.play(&[&format!("update-entity 'Old Odo' {arguments}")]);
        assert_eq!(
            table.read(ODO).rsplit_once("type: npc").unwrap().1.split_once("---").unwrap().1,
            note(added).split_once("npc").unwrap().1.split_once("---").unwrap().1
        );
        table.play(&["undo"]);
        assert_eq!(table.read(ODO), note(""));
    }
}

#[test]
fn an_append_stays_above_what_closes_a_section() {
    let settings = "%% kanban:settings\n```\n{\"kanban-plugin\":\"board\"}\n```\n%%";
    let footnotes = "[^1]: An eel trap.\n\n    Of willow.\n[map]: Maps/Fen.md\n";
    for closing in [
        "---\n",
        "---\n\n*Last edited by Sam*\n_Version 2_\n",
        "* * *\n",
        "___\n\n[^1]: A note.\n",
        footnotes,
        settings,
    ] {
        let body = format!("## Errands\n- Mend the trap@\n\n{closing}");
        check_append(&body, "--section Errands --append '- Buy twine'", "\n- Buy twine");
        check_append(&body, "--section Kin --append 'A sister.'", "\n\n## Kin\nA sister.");
    }
    let append = "--section Errands --append Twine.";
    check_append("## Errands\nNets.@\n\n---\n\n## Kin\n", append, "\n\nTwine.");
    check_append("## Errands\n- Nets@\n---\n", append, "\n\nTwine.\n");
    check_append("## Errands\nNets.\n\n---\n\nRope.@\n", append, "\n\nTwine.");
    check_append("## Errands\n---@\n", append, "\n\nTwine.");
    check_append("## Errands\n[Odo]: Good day@\n", append, "\n\nTwine.");
    let board = format!("## Errands\n- Nets@\n\n***\n\n## Archive\n- Rope\n\n{settings}");
    check_append(&board, "--section Done --append '- Oars'", "\n\n## Done\n- Oars");
}

#[test]
fn a_rename_mends_canvases_definitions_and_plugins_blocks() {
    let files = [
        (
            "Web.canvas",
            "{\n\t\"nodes\":[\n\t\t{\"id\":\"Old\",\"file\":\"People/@.md\",\"x\":1.0},\n\t\t{\"text\":\"\\u00e9\\ud83d\\ude00é\\n\\\"[[@|him]]\\\" [[Hob]]\"}\n\t]\n}",
        ),
        ("_gm/Plot.canvas", "{\"nodes\":[{\"file\":\"People/@.md\"}]}"),
        ("Defined.md", "Ask [him][odo].\n\n[odo]: People/%.md#Voice \"The eel man\"\n"),
        (
            "Boxed.md",
            "````ad-note\ntitle: [[@]]\nAsk [him](People/%.md).\n```ad-tip\n[[@#Voice]]\n```\n````\n",
        ),
        ("Quoted.md", "```RpgManager4\nid:\n  parent: \"People/@.md\"\n```\n"),
        (
            "Managed.md",
            "```RpgManagerData\nrelationships:\n  - path: People/@.md\n  - path: 'People/@.md'\n```\n[[People/@.md|]]\n",
        ),
        ("Listed.md", "---\nparent_note: People/@.md\n---\n"),
    ];
    let named = |text: &str, name: &str| text.replace('%', &name.replace(' ', "%20")).replace('@', name);
    let table = with_odo(&[]);
    for (path, text) in files {
        table.write(path, named(text, "Old Odo"));
    }
    let before = table.notes();
    lacks(&table.json(RENAME).to_string(), &["still names", "Plot"]);
    for (path, text) in files {
        assert_eq!(table.read(path), named(text, "Odo Reed"));
    }
    lacks(&table.text("check --gm"), &["overwritten-change"]);
    table.play(&["undo"]);
    table.assert_notes(&before);
    table.play(&["redo"]);
    // Obsidian saves the canvas again whenever a card is moved.
    table.edit("Web.canvas", "1.0", "250");
    table.play(&["undo"]);
    assert_eq!(table.read("Web.canvas"), before["Web.canvas"].replace("1.0", "250"));
}

#[test]
fn a_rename_lists_the_mentions_that_it_leaves() {
    let query = "```dataview\nLIST WHERE file.name = \"Old Odo\"\n```\n";
    let files = [
        ("Query.md", query),
        ("Code.md", "Type `[[Old Odo]]`.\n"),
        ("Cast.base", "filters: file.hasLink(\"Old Odo\")\n"),
        ("Torn.canvas", "{\"nodes\":[{\"file\":\"People/Old Odo.md\""),
        ("_gm/Traitor.md", query),
        ("_gm/Traitors.base", "filters: file.hasLink(\"Old Odo\")\n"),
        ("Aside.md", &format!("## GM Notes\n{query}")),
    ];
    let receipt = with_odo(&files).sh(RENAME);
    has(&receipt, &["Query.md still names `Old Odo` in a query", "Code.md", "Cast.base", "Torn.canvas"]);
    lacks(&receipt, &["Traitor", "Aside"]);
    has(&with_odo(&files).sh(&format!("{RENAME} --gm")), &["Traitor.md", "Traitors.base", "Aside.md"]);
}

#[test]
fn a_secret_note_s_new_name_stays_out_of_public_definitions() {
    let log = "Ask [her][hag].\n\n[hag]: _gm/Hag.md\n";
    let table = with_odo(&[("_gm/Hag.md", "---\ntype: npc\n---\n"), ("Log.md", log)]);
    has(&table.sh("rename-entity Hag 'Queen Mab' --gm"), &["Log.md still names `Hag`"]);
    assert_eq!(table.read("Log.md"), log);
    lacks(&table.text("log"), &["Mab", "Log.md"]);
}
