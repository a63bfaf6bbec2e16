//! The merge driver on single files, and `git-setup`.

use crate::support::*;

/// Returns the merged text, and whether it is free of conflicts.
fn merge(table: &Table, path: &str, [base, ours, theirs]: [&str; 3]) -> (String, bool) {
    for (name, text) in [("../base", base), ("../ours", ours), ("../theirs", theirs)] {
        table.write(name, text);
    }
    let output = table.run(&format!("merge-file ../base ../ours ../theirs {path}"));
    assert!(output.status.success() || printed(&output).contains("disagree"), "{}", printed(&output));
    (table.read("../ours"), output.status.success())
}

/// Checks the texts as they are, and as Windows would save them.
#[track_caller]
fn check(path: &str, versions: [&str; 3], expected: &str) {
    let table = Table::with(&[]);
    let is_clean = !expected.contains("<<<<<<<");
    assert_eq!(merge(&table, path, versions), (expected.to_owned(), is_clean));
    let on_windows = |text: &str| {
        if text.is_empty() { String::new() } else { format!("\u{feff}{}", text.replace('\n', "\r\n")) }
    };
    let versions = versions.map(on_windows);
    assert_eq!(
        merge(&table, path, versions.each_ref().map(String::as_str)),
        (on_windows(expected), is_clean)
    );
}

#[test]
fn properties_merge_one_by_one_in_their_authors_style() {
    let cases = [
        ["a: 1\nb: 'x'  # why\n", "a: 2\nb: 'x'  # why\n", "a: 1\nb: 'y'  # why\n", "a: 2\nb: 'y'  # why\n"],
        ["a: 1\n", "a: 1\n# mine\nb: 2\n", "a: 1\n# yours\nc: 3\n", "a: 1\n# mine\nb: 2\n# yours\nc: 3\n"],
        ["a: 1\nb: 2\n", "b: 2\n", "a: 1\nb: 3\n", "b: 3\n"],
        ["a: 1\n", "a: 2\n", "a: 1 # sure?\n", "a: 2 # sure?\n"],
        ["tags: [a, b]\n", "tags: [b, c]\n", "tags: [a, b, d]\n", "tags: [b, c, d]\n"],
        ["tags:\n- a\n", "tags:\n- a\n- b\n", "tags:\n- a\n- c # new\n", "tags:\n- a\n- b\n- c # new\n"],
        [
            "r: [{toward: x, tier: 1}]\n",
            "r: [{toward: x, tier: 2}]\n",
            "r: [{toward: x, tier: 1, title: Pal}]\n",
            "r: [{toward: x, tier: 2, title: Pal}]\n",
        ],
        [
            "last_updated: 2025-01-01\n",
            "last_updated: 2025-02-01\n",
            "last_updated: 2025-03-01\n",
            "last_updated: 2025-03-01\n",
        ],
        [
            "gold: 15\nb: 1\n",
            "gold: 20\nb: 1\n",
            "gold: 30\nb: 2\n",
            "<<<<<<< ours\ngold: 20\n=======\ngold: 30\n>>>>>>> theirs\nb: 2\n",
        ],
        ["a: x\nb: 1\n", "b: 1\n", "a: y\nb: 1\n", "<<<<<<< ours\n=======\na: y\n>>>>>>> theirs\nb: 1\n"],
    ];
    for case in cases {
        let [base, ours, theirs, merged] = case.map(|yaml| format!("---\n{yaml}---\nText"));
        let ending = if merged.contains("<<<") { "\n" } else { "" };
        check("npcs/bo.md", [&base, &ours, &theirs], &(merged + ending));
    }
}

#[test]
fn logs_keep_the_lines_of_both_sides_and_prose_merges_as_in_git() {
    check(
        "npcs/bo.md",
        [
            "# Bo\n",
            "# Bo\n\n## Chronicle\n- Day 3 · a ^a\n",
            "# Bo\n\n## Role\nCook\n\n## Chronicle\n- Day 2 · b ^b\n",
        ],
        "# Bo\n\n## Role\nCook\n\n## Chronicle\n- Day 2 · b ^b\n- Day 3 · a ^a\n",
    );
    check(
        "canon/timeline.md",
        [
            "# T\n",
            "# T\n\n## Day 2\n\n### Evening\n- a\n\n## Day 4\n- c\n",
            "# T\n\n## Day 2\n\n### Dawn\n- b\n\n## Day 3\n- d\n",
        ],
        "# T\n\n## Day 2\n\n### Dawn\n- b\n\n### Evening\n- a\n\n## Day 3\n- d\n\n## Day 4\n- c\n",
    );
    check(
        "sessions/s.md",
        ["", "## Transcript\n> **A:** Wait\n\nRain.\n", "## Transcript\n> **A:** Wait\n\nFog.\n"],
        "## Transcript\n> **A:** Wait\n\nRain.\n\n> **A:** Wait\n\nFog.\n",
    );
    check("a.md", ["One\n\nTwo\n", "1\n\nTwo\n", "One\n\n2\n"], "1\n\n2\n");
    check("a.md", ["Tall\n", "Short\n", "Thin\n"], "<<<<<<< ours\nShort\n=======\nThin\n>>>>>>> theirs\n");
}

#[test]
fn a_thread_that_one_side_closed_keeps_what_the_other_wrote_in_it() {
    check(
        "canon/open-threads.md",
        [
            "## High\n\n### Fare\n- **Stakes:** a\n\n## Low\n\n## Completed\n",
            "## High\n\n## Low\n\n### Fare\n- **Stakes:** b\n\n## Completed\n",
            "## High\n\n## Low\n\n## Completed\n\n### ~~Fare~~ (Session 2)\n- **Stakes:** a\n- **Resolved:** Paid\n",
        ],
        "## High\n\n## Low\n\n## Completed\n\n### ~~Fare~~ (Session 2)\n- **Stakes:** b\n- **Resolved:** Paid\n",
    );
}

#[test]
fn the_later_time_wins_whole() {
    let time =
        |day: u8, time: &str| format!("{{\n  \"current_day\": {day},\n  \"current_time\": \"{time}\"\n}}\n");
    let (base, later) = (time(5, "morning"), time(7, "morning"));
    check("canon/temporal-index.json", [&base, &time(6, "night"), &later], &later);
    check("canon/temporal-index.json", ["", &later, &time(6, "night")], &later);
    assert!(!merge(&Table::with(&[]), "canon/temporal-index.json", [&base, &time(4, "morning"), &later]).1);
}

#[test]
fn no_merge_bares_a_secret() {
    let templates = [
        "Open.\n\n## Secrets\nHe is WORD.\nHe hides the zebra.\n\n## Role\nCook\n",
        "Open.\n\n> [!secret]\n> He is WORD.\n> He hides the zebra.\n",
        "Open.\n\n**Secret:** He is\nWORD, and\nhides the zebra.\n",
        "Open.\n\n%% He is\nWORD %%\n",
        "Open.\n\n## Du MJ\nWORD\nzebra\n",
        "---\ngm_notes:\n  - WORD\n  - x: zebra\ngm_motive: WORD\nrole: cook\n---\nOpen.\n",
        "---\nsecret: true\nrole: WORD\n---\nzebra\n",
        "---\ntags: [secret]\nrole: WORD\n---\nzebra\n",
    ];
    let table = Table::with(&[("palimpsest.md", "---\nsecret_headings: [Du MJ]\n---\n")]);
    let mut cases: Vec<_> =
        templates.map(|text| ["old", "yak", "gnu"].map(|word| text.replace("WORD", word))).into();
    // One side reveals a section, while the other adds to it.
    cases.push(
        ["## Secrets\na\n\nb\n", "## Past\na\n\nb\n", "## Secrets\na\n\nb\n\nyak\n"].map(str::to_owned),
    );
    for versions in cases {
        let (merged, is_clean) = merge(&table, "npcs/bo.md", versions.each_ref().map(String::as_str));
        assert!(!is_clean, "{merged}");
        for line in versions[1].lines().chain(versions[2].lines()) {
            has(&merged, &[line]);
        }
        table.write("npcs/bo.md", &merged);
        for line in ["show bo", "check"] {
            lacks(&printed(&table.run(line)), &["yak", "gnu", "zebra"]);
        }
    }
}

#[test]
fn git_setup_keeps_what_is_there_and_is_offered_until_it_has_run() {
    let table = Table::with(&[(".gitattributes", "*.png binary\r\n*.pdf binary")]);
    lacks(&table.sh("init"), &["git-setup"]);
    has(&printed(&table.run("git-setup")), &["git-failed", "git init"]);
    table.git("init --quiet ..");
    has(&(table.sh("init") + &table.sh("adopt")).replacen("git-setup", "", 1), &["git-setup"]);
    has(&table.sh("git-setup"), &["Commit .gitattributes", "every other clone"]);
    let files = (table.read(".gitattributes"), table.read("../.git/config"));
    assert!(files.0.starts_with("*.png binary\r\n*.pdf binary\r\n") && files.0.ends_with("=palimpsest\r\n"));
    has(&table.sh("git-setup"), &["already"]);
    assert_eq!(files, (table.read(".gitattributes"), table.read("../.git/config")));
    lacks(&table.sh("init"), &["git-setup"]);
    assert!(palimpsest::tools().all(|tool| !["git_setup", "merge_file"].contains(&tool.name())));
}
