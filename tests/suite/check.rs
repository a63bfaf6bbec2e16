//! The linter: each code on its own fixture, and what must not be reported.

use serde_json::{Value, json};

use crate::support::*;

fn fixture(code: &str) -> Table {
    Table::copy_of(&project(&format!("fixtures/checks/{code}")))
}

fn problems(table: &Table, flags: &str) -> Vec<Value> {
    table.json(&format!("check {flags}"))["problems"].as_array().unwrap().clone()
}

fn codes(table: &Table, flags: &str) -> Vec<String> {
    problems(table, flags).iter().map(|problem| problem["code"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn each_code_has_a_fixture_that_fails_it_and_no_other() {
    let page = palimpsest::cli::reference::page();
    let rows = page.split("## Problem codes").nth(1).unwrap().split("## Error codes").next().unwrap().lines();
    let listed: Vec<Vec<&str>> = rows
        .filter(|row| row.starts_with("| `"))
        .map(|row| row.split(['|', '`', ' ']).filter(|cell| !cell.is_empty()).collect())
        .collect();
    assert!(listed.len() > 20);
    for (code, severity) in listed.iter().map(|row| (row[0], row[1])) {
        let table = if code == "unreadable-note" {
            Table::with(&[("vast.md", &" ".repeat(17 << 20))])
        } else {
            fixture(code)
        };
        let flags = if code == "alias-only-in-secrets" { "--gm" } else { "" };
        let found = problems(&table, flags);
        assert!(!found.is_empty(), "the fixture of {code} has no problem");
        assert_eq!(
            (found.len(), &found[0]["code"], &found[0]["severity"]),
            (1, &json!(code), &json!(severity)),
            "{found:#?}"
        );
        assert!(
            ["path", "excerpt", "fix", "message"].iter().all(|key| found[0][key] != "")
                && found[0]["line"] != 0,
            "{found:#?}"
        );
        assert_eq!(table.try_do("check").unwrap().failed, severity == "error", "{code}");
        assert!(table.try_do(&format!("check --strict {flags}")).unwrap().failed, "{code}");
    }
}

#[test]
fn only_the_gm_is_told_which_secret_path_is_gone() {
    let table = Table::with(&[("palimpsest.md", "---\nsecret_folders: [The mayor did it]\n---\n")]);
    lacks(&table.text("check"), &["mayor"]);
    has(&table.text("check --gm"), &["The mayor did it"]);
}

#[test]
fn a_problem_points_at_its_line_and_sets_the_exit_status() {
    let output = fixture("out-of-range").run("-C . check");
    has(
        &printed(&output),
        &[
            "error[out-of-range]: `tier` cannot be `5`\n --> npcs/bo.md:3\n  | - {toward: ada, tier: 5}\nfix: use a whole",
        ],
    );
    assert_eq!(output.status.code(), Some(1));
    has(&fixture("dangling-reference").text("check"), &["did you mean `old-mill`?"]);
}

#[test]
fn the_shipped_campaigns_are_clean_before_and_after_play() {
    for folder in ["campaigns/seagate", "campaigns/ironvale", "fixtures/classic"] {
        let table = Table::copy_of(&project(folder));
        assert_eq!([codes(&table, "--strict"), codes(&table, "--strict --gm")].concat(), [""; 0], "{folder}");
    }
    let table = Table::seagate();
    table.play(&[
        "advance-clock missing-shipment --reason a",
        "advance-clock missing-shipment -1 --reason b",
        "move-item token --from jake --to pip",
        "undo",
    ]);
    table.play(&[
        "update-thread two-favours --priority high --next-step Ask",
        "update-relationship marlena -3 --reason c",
        "resolve-thread reading-lessons --reason d",
    ]);
    assert_eq!(codes(&table, "--gm"), [""; 0]);
}

#[test]
fn fix_makes_the_safe_repairs_as_one_event_and_loses_no_words() {
    let table = fixture("summary-disagrees");
    for code in ["dead-in-scene", "disposition-disagrees", "parent-cycle"] {
        let renamed =
            |text: &str| if code == "dead-in-scene" { text.replace("bo", "cy") } else { text.to_owned() };
        for (path, text) in fixture(code).notes().iter() {
            table.write(&renamed(path), renamed(text));
        }
    }
    let before = table.notes();
    assert_eq!(table.json("check --fix --dry-run")["status"], "dry-run");
    table.assert_notes(&before);
    let reply = table.try_do("check --fix").unwrap();
    assert_eq!(
        (&reply.json["summary"], &reply.json["problems"][0]["code"], reply.failed),
        (&json!("Repaired 3 problems"), &json!("parent-cycle"), true)
    );
    assert_eq!(codes(&table, ""), ["parent-cycle"]);
    has(&table.read("threads/fare.md"), &["Swim instead"]);
    assert_eq!(table.json("check --fix")["status"], "unchanged");
    table.play(&["undo"]);
    table.assert_notes(&before);
}

#[test]
fn a_stale_save_is_reported_but_a_hand_edit_is_not() {
    let (table, path) = (Table::seagate(), "canon/threads/missing-shipment.md");
    let stale = table.read(path);
    table.play(&["advance-clock missing-shipment --reason One"]);
    table.edit(path, "clock_filled: 6", "clock_filled: 5");
    assert_eq!(codes(&table, ""), [""; 0]);
    table.play(&[
        "advance-clock missing-shipment --reason Two",
        "advance-clock missing-shipment --reason Three",
    ]);
    table.write(path, stale + "Typed meanwhile.\n");
    table.play(&["update-thread missing-shipment --if-filled Gone"]);
    has(&table.text("check"), &["overwritten-change", "5/8 → 6/8; Find the missing shipment 6/8 → 7/8"]);
    table.play(&["advance-clock missing-shipment 2 --reason Again"]);
    assert_eq!(codes(&table, ""), [""; 0]);
}

#[test]
fn only_the_gm_sees_problems_in_secrets() {
    let table = Table::seagate();
    table.write("_gm/npcs/marlena.md", "---\ntype: npc\ntemperament: zqx\n---\n");
    table.write("canon/npcs/zqx.md", "---\nsecret: true\n---\n");
    table.write("canon/npcs/zqx (conflicted copy).md", "Words.");
    table.edit(
        "canon/npcs/pip.md",
        "---\n",
        "---\ngm_plan: first he waits\nand then qzv\nboss: \"x\" [[zqx]]\nhp_max: -1 # zqx\n",
    );
    table.edit("canon/scene.md", "present: [", "present: [zqx, lorcan-mourn, ");
    has(&codes(&table, "").join(" "), &["broken-frontmatter out-of-range dead-in-scene"]);
    lacks(&table.json("check").to_string(), &["zqx", "qzv"]);
    has(&table.text("check --gm"), &["ambiguous-name", "sync-conflict", "cannot be `zqx`", "qzv"]);
}
