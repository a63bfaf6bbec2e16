//! A mistake in the settings never opens a door, and no ordinary action lets a secret out by the way.

use std::fs;

use palimpsest::{Audience, Vault};

use crate::support::*;

const TWIST: &str = "The twist is the mayor.\n";
const PUBLIC: (&str, &str) = ("canon/npcs/tilly.md", "Tilly knows a twist of rope.\n");

fn with_settings(properties: &str, notes: &[(&str, &str)]) -> Table {
    let table = Table::with(notes);
    table.write(PUBLIC.0, PUBLIC.1);
    table.write("palimpsest.md", format!("---\n{properties}\n---\n"));
    table
}

#[track_caller]
fn assert_twist_is_hidden(table: &Table, label: &str) {
    let found = table.text("search twist");
    assert!(found.contains("rope") && !found.contains("mayor"), "{label}\n{found}");
    has(&table.text("search twist --gm"), &["mayor"]);
}

fn errors_in_check(table: &Table) -> Vec<String> {
    let report = table.json("check --gm");
    let errors = report["problems"].as_array().unwrap().iter().filter(|found| found["severity"] == "error");
    errors.map(|found| found["code"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_mistake_in_a_secret_setting_stops_the_command_with_its_cause_and_line() {
    for (text, line, cause) in [
        ("---\nformat: 1\nsecret_folder: [Plots]\n---\n", 3, "`secret_folder` is not a setting"),
        ("---\nsecert_floders: [Plots]\n---\n", 2, "is not a setting"),
        ("---\nhidden_paths: [Plots]\n---\n", 2, "is not a setting"),
        ("---\nsecrets:\n  folders: [Plots]\n---\n", 2, "is not a setting"),
        ("---\nprivate: [Plots]\n---\n", 2, "is not a setting"),
        ("---\nignore: [Plots]\n---\n", 2, "is not a setting"),
        ("---\nformat: 1\nsecret_folders = Plots\n---\n", 3, "a colon and a space"),
        ("---\nexcludes: Plots\n---\n", 2, "is not a setting"),
        ("---\npolcy: manual\n---\n", 2, "is not a setting"),
        ("# Settings\n\n---\nsecret_folders: [Plots]\n---\n", 4, "does not begin with `---`"),
        ("# Settings\r\n---\r\npolicy: review\r\n---\r\n", 3, "does not begin with `---`"),
        ("+++\nsecret_folders = ['Plots']\n+++\n", 2, "does not begin with `---`"),
        ("---\nformat: 1\n---\nsecret_folders: [Plots]\n", 4, "below the closing"),
        ("---\nlanguage: english\n  secret_folders: [Plots]\n---\n", 3, "inside another property"),
        ("---\nsecret_tags:\n  - twist\n  - #spoiler\n---\n", 4, "comment"),
        ("---\nsecret_tags: #spoiler\n---\n", 2, "comment"),
        ("---\nsecret_tags: [#a, #b]\n---\n", 2, "comment"),
        ("---\nsecret_headings:\n  - ## The Truth\n---\n", 3, "comment"),
        ("---\nsecret_folders:\n  - Plot #2\n---\n", 3, "comment"),
        ("---\nsecret_headings:\n  - Plans\n  - Note: GM\n---\n", 4, "`:`"),
        ("---\nsecret_folders:\n  - [Maps, Plots]\n---\n", 3, "list inside the list"),
        ("---\nsecret_folders: [[Plots, old]]\n---\n", 2, "list inside the list"),
        ("---\nsecret_folders:\n  - Maps\n    - Plots\n---\n", 4, "entry of its own"),
        ("---\nsecret_folders:\n  Maps\n  Plots\n---\n", 4, "entry of its own"),
        ("---\nsecret_folders:\n  -Plots\n---\n", 3, "entry of its own"),
        ("---\nsecret_folders: Maps\nsecret_folders: Plots\n---\n", 3, "twice"),
    ] {
        let error = Table::with(&[("palimpsest.md", text)]).refuses("list", "bad-settings");
        assert!(error.message().contains(cause) && error.line() == Some(line), "{text}\n{error}");
    }
}

#[test]
fn a_settings_file_under_another_name_is_never_ignored() {
    for name in ["Palimpsest.md", "palimpsest.md.txt"] {
        let table = Table::with(&[(name, "---\nsecret_folders: Plots\n---\n"), ("Plots/x.md", TWIST)]);
        let output = printed(&table.run("search twist"));
        lacks(&output, &["mayor"]);
        if !table.root.join("palimpsest.md").exists() {
            has(&output, &[name, "rename it"]);
        }
    }
}

#[test]
fn a_secret_setting_works_however_it_is_typed() {
    for properties in [
        "secretFolders: [Story/Intrigué] #new",
        "Secret-Folders: story/INTRIGUE/",
        "secret.folders: 'Story\\Intrigue\u{301}\\'",
        "secret_folders: ./Story//Intrigué/*.md",
        "secret_folders: # since May\n  - Story/Intrigué  # all of it\n  #- Maps",
        "secret_folders: [[Story/Intrigué/x]]",
        "secret_folders:\n  - \"[[Story/Intrigué/x|the plot]]\"",
        "secret_tags: maps spoiler\nsecret: true",
        "secret_tags: ['#maps #spoiler']",
    ] {
        let table = with_settings(properties, &[("Story/Intrigué/x.md", &format!("{TWIST}#spoiler"))]);
        assert_twist_is_hidden(&table, properties);
        assert!(errors_in_check(&table).is_empty(), "{properties}");
    }
    let table = with_settings("", &[("Plots/x.md", TWIST)]);
    table.write(
        "palimpsest.md",
        "\u{feff}\r\n\r\n---\r\nsecret_folders: Plots\r\n---\r\nPolicy: no phones\r\n",
    );
    assert_twist_is_hidden(&table, "blank lines on top");
}

#[test]
fn a_listed_path_that_is_gone_is_an_error_and_its_new_name_stays_hidden() {
    for (listed, old, new) in [
        ("Plots", "Plots/x.md", "03 Plots/x.md"),
        ("Plots", "Plots/x.md", "Plot/x.md"),
        ("Plots", "Plots/x.md", "Plots_old/x.md"),
        ("02 Plots", "02 Plots/x.md", "03-plots/x.md"),
        ("Story/Plots", "Story/Plots/x.md", "Archive/Plots/x.md"),
        ("Big Mystery", "Big Mystery/x.md", "BigMysteries/x.md"),
        ("Session 4 Prep.md", "Session 4 Prep.md", "Done/session-04-prep.md"),
    ] {
        let table = with_settings(&format!("secret_folders: [{listed}]"), &[(old, TWIST)]);
        assert_twist_is_hidden(&table, old);
        table.sh("search twist");
        let path = table.root.join(old);
        if old.contains('/') { fs::remove_dir_all(path.parent().unwrap()) } else { fs::remove_file(path) }
            .unwrap();
        table.write(new, TWIST);
        assert_twist_is_hidden(&table, new);
        lacks(&table.sh("search twist"), &["mayor"]);
        assert_eq!(errors_in_check(&table), ["missing-secret-path"]);
    }
    let table = with_settings("secret_folders: Plots", &[("Plots/x.md", ""), ("Plot Hooks/y.md", TWIST)]);
    has(&table.text("search twist"), &["mayor"]);
}

#[test]
fn a_sync_services_copy_of_a_secret_is_secret() {
    let suffixes = [
        " 2",
        " (1)",
        "-DESKTOP-4F2K1",
        " (Ann's conflicted copy 2026-03-16)",
        ".sync-conflict-2026-AB",
        " copy",
    ];
    for suffix in suffixes {
        for copy in
            [format!("_gm{suffix}/x.md"), format!("GM{suffix}/x.md"), format!("Story/Plots{suffix}/x.md")]
        {
            let table =
                with_settings("secret_folders: Story/Plots", &[("Story/Plots/y.md", ""), (&copy, TWIST)]);
            assert_twist_is_hidden(&table, &copy);
        }
        let table =
            with_settings("secret_folders: ana.md", &[("ana.md", ""), (&format!("ana{suffix}.md"), TWIST)]);
        lacks(&table.text("search twist"), &["mayor"]);
    }
    has(&with_settings("", &[("GM Screen/x.md", TWIST)]).text("search twist"), &["mayor"]);
}

#[test]
fn opening_a_secret_folder_shows_nothing_without_gm() {
    let notes =
        ["_gm/canon/x.md", "GM/deep/x.md", "Story/Plots/x.md", "03 Maps/x.md"].map(|path| (path, TWIST));
    let table = with_settings("secret_folders: [Story/Plots, Maps]\nsecret_headings: Truth", &notes);
    table.write("Story/open.md", format!("## Truth\n{TWIST}"));
    for folder in ["_gm", "_gm/canon", "GM", "GM/deep", "Story/Plots", "Story", "03 Maps"] {
        let vault = Vault::open(table.root.join(folder)).unwrap();
        assert!(vault.search("mayor", 3).unwrap().is_empty(), "{folder}");
        assert!(!vault.with_audience(Audience::Gm).search("mayor", 3).unwrap().is_empty(), "{folder}");
    }
    has(&table.sh("-C _gm list"), &["this folder is secret"]);
    lacks(
        &printed(&table.command("search twist").current_dir(table.root.join("_gm")).output().unwrap()),
        &["mayor"],
    );

    let home = Table::with(&[("gm/fen/canon/x.md", TWIST), ("gm/notes/x.md", TWIST)]);
    for folder in ["gm/fen", "gm/notes"] {
        has(&home.sh(&format!("-C {folder} search twist")), &["mayor"]);
    }
}

#[test]
fn a_link_from_the_root_of_the_obsidian_vault_resolves_is_redacted_and_is_mended() {
    let odo = "---\nally: \"[[GM/Fen/canon/hand]]\"\nfoe: \"[x](GM/Fen/canon/hand.md)\"\n---\n\
        Likes [[GM/Fen/canon/bo]] and [her](GM/Fen/canon/bo.md).\n![[GM/Fen/canon/hand]]\n";
    let table = Table::with(&[
        (".obsidian/app.json", "{}"),
        ("GM/Fen/canon/hand.md", "---\nsecret: true\n---\n"),
        ("GM/Fen/canon/bo.md", ""),
        ("GM/Fen/canon/odo.md", odo),
    ]);
    lacks(&table.sh("-C GM/Fen show odo"), &["hand"]);
    has(&table.sh("-C GM/Fen show bo"), &["Linked from: odo"]);
    table.sh("-C GM/Fen rename-entity bo Bea");
    has(&table.read("GM/Fen/canon/odo.md"), &["[[GM/Fen/canon/bea]] and [her](GM/Fen/canon/bea.md)"]);
}

#[test]
fn a_renamed_or_merged_secret_stays_secret_and_the_settings_follow() {
    for (listed, path, line) in [
        ("[]", "_gm/README.md", "rename-entity _gm/README.md Overview"),
        ("[Plots]", "Plots/index.md", "rename-entity Plots/index.md Overview"),
        ("[Plots]", "Plots/Plots.md", "rename-entity Plots/Plots.md Overview"),
        ("[notes/ana.md]", "notes/ana.md", "rename-entity ana Overview"),
        ("ana", "notes/ana/index.md", "rename-entity ana Overview"),
        ("ana", "notes/ana.md", "rename-entity ana Overview"),
        ("[notes/ana.md]", "notes/ana.md", "merge-entity ana other --reason One"),
    ] {
        let table =
            with_settings(&format!("secret_folders: {listed}"), &[(path, TWIST), ("_gm/other.md", "")]);
        let before = table.notes();
        table.play(&[&format!("{line} --gm")]);
        assert_twist_is_hidden(&table, line);
        assert!(errors_in_check(&table).is_empty(), "{line}");
        lacks(&table.text("log"), &["ana", "overview"]);
        table.play(&["undo --gm"]);
        assert_twist_is_hidden(&table, line);
        assert_eq!(table.notes().keys().collect::<Vec<_>>(), before.keys().collect::<Vec<_>>());
        assert!(errors_in_check(&table).is_empty(), "{line}");
    }
}

#[test]
fn a_rename_that_is_only_partly_undone_keeps_the_note_listed() {
    let table = with_settings("secret_folders: [notes/ana.md]", &[("notes/ana.md", TWIST)]);
    table.play(&["rename-entity ana Bella --gm"]);
    table.write("notes/ana.md", "Another note is in the way.\n");
    table.refuses("undo --gm --partial", "ruled-out");
    assert_twist_is_hidden(&table, "bella");
}

#[test]
fn revealing_a_listed_note_takes_it_off_the_list() {
    for listed in ["npcs/ana.md", "ana"] {
        let table = with_settings(&format!("secret_folders: [{listed}]"), &[("npcs/ana.md", TWIST)]);
        table.play(&["reveal ana --gm --reason Told"]);
        has(&table.text("show ana"), &["mayor"]);
        assert!(errors_in_check(&table).is_empty());
        table.play(&["undo --gm"]);
        assert_twist_is_hidden(&table, listed);
    }
}

#[test]
fn an_agent_cannot_show_a_character_more_without_review() {
    let table = Table::with(&[
        ("pcs/ada.md", ""),
        ("npcs/bo.md", ""),
        ("npcs/cy.md", ""),
        ("factions/guild.md", ""),
        ("facts/tide.md", "The tide is late.\n"),
        ("threads/plot.md", "---\nknown_by: [bo, guild]\n---\nA plot.\n"),
        ("sessions/Session 1.md", "---\ndraft: true\n---\nWe sailed.\n"),
        ("lore.md", "Old tales.\n"),
    ]);
    for change in [
        "bo --set pinned=true",
        "bo --set Pinned=yes",
        "bo --set type=pc",
        "lore --set type=session",
        "'Session 1' --unset draft",
        "tide --set common=true",
        "plot --unset known_by",
        "plot --set known_by=ada",
        "plot --set owed_to=ada",
        "cy --set faction=guild",
    ] {
        has(&table.text(&format!("update-entity {change} --agent")), &["would see more"]);
    }
    for change in ["bo --set role=Cook", "plot --set known_by=bo"] {
        assert_eq!(table.json(&format!("update-entity {change} --agent"))["status"], "applied");
    }
}

#[test]
fn a_character_does_not_learn_of_a_death_off_stage() {
    let table = Table::seagate();
    // Off stage: the dead drop out of a scene, which anyone in it can see.
    table.play(&["set-scene --nearby gareth"]);
    let outputs = |name: &str| {
        let reads = [
            "resolve-name pip",
            "show pip",
            "list",
            "list --where status=dead",
            "context Pip",
            "dossier pip",
        ];
        let mut text: String = reads.iter().map(|line| table.text(&format!("{line} --as jake"))).collect();
        text += &table.text("check-reply 'Pip nods.' --as jake");
        for (format, file) in [("lorebook", "book.json"), ("player", "vault")] {
            table.sh(&format!("export {format} ../{name}/{file} --as jake"));
        }
        let files = files_in(&table.home.path().join(name));
        text + &files.values().map(|bytes| String::from_utf8_lossy(bytes)).collect::<String>()
    };
    let before = outputs("before");
    table.edit("canon/npcs/pip.md", "status: active", "status: deceased");
    assert_eq!(outputs("after"), before);
    has(&table.text("resolve-name pip"), &["(dead)"]);
}

#[test]
fn words_commented_out_of_a_line_or_a_value_leave_the_log() {
    for (line, path) in [
        ("update-relationship pip 1 --reason 'Paid for the poison today'", "canon/npcs/pip.md"),
        ("record-event 'Paid for the poison today'", "canon/timeline.md"),
        ("update-entity pip --set 'errand=Paid for the poison today'", "canon/npcs/pip.md"),
    ] {
        let table = Table::seagate();
        table.play(&[line]);
        let log = table.text("log");
        table.edit(path, "poison today", "poison today %% a remark %%");
        assert_eq!(table.text("log"), log);
        table.edit(path, "the poison", "%% the poison %%");
        lacks(
            &format!("{}{}{}", table.json("log"), table.json("why pip"), table.json("diff --session 5")),
            &["poison"],
        );
        has(&table.text("log --gm"), &["poison"]);
    }
}

#[test]
fn a_secret_summary_of_a_session_is_hidden() {
    let table = with_settings("", &[]);
    for command in ["start-session", "end-session"] {
        table.play(&[&format!("{command} --summary 'A twist\n# Now\n{TWIST}' --secret")]);
        assert_twist_is_hidden(&table, command);
        lacks(&(table.text("log") + &table.text("recap") + &table.text("context")), &["mayor"]);
    }
}
