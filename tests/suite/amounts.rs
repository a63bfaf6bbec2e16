//! Amounts, counts and names as people type them.

use crate::support::*;

const SHEET: &str = "canon/pcs/Tamsin.md";

fn sheet(properties: &str) -> Table {
    Table::with(&[(SHEET, &format!("---\ntype: pc\n{properties}\n---\n"))])
}

/// `line` turns the property `before` into `after`, and undo turns it back.
#[track_caller]
fn check_write(before: &str, line: &str, after: &str) {
    let table = sheet(before);
    lacks(&table.text("check"), &["unknown-word", "out-of-range"]);
    table.play(&[line]);
    has(&table.read(SHEET), &[&format!("\n{after}\n")]);
    table.play(&["undo"]);
    has(&table.read(SHEET), &[&format!("\n{before}\n")]);
}

#[test]
fn an_amount_keeps_its_spelling() {
    for (before, delta, after) in [
        ("1,250", "5", "1,255"),
        ("1,250", "-300", "950"),
        ("1,250", "1,000", "2,250"),
        ("1.250,50", "0.5", "1.251,00"),
        ("1.000.000", "-1", "999999"),
        ("12,5", "1", "13,5"),
        ("1 250", "5", "1 255"),
        ("1'250", "5", "1'255"),
        ("1.125", "1", "2.125"),
        ("40 gp", "-5", "35 gp"),
        ("40gp", "-5", "35gp"),
        ("$40", "5", "$45"),
        ("12/20", "50", "20/20"),
        ("+2", "1", "+3"),
        ("27 (5d8+5)", "-7", "20 (5d8+5)"),
    ] {
        let line = format!("adjust-resource Tamsin gold {delta} --reason paid");
        check_write(&format!("gold: {before}"), &line, &format!("gold: {after}"));
    }
    check_write("hp: 12 / 20", "adjust-resource Tamsin hp -15 --reason fell", "hp: 0 / 20");
    check_write("gp: 40 gp", "move-item rope --to Tamsin --price 4", "gp: 36 gp");
    check_write(
        "resources:\n  arrows: 3 of 9",
        "adjust-resource Tamsin arrows 1 --reason found",
        "  arrows: 4 of 9",
    );
}

#[test]
fn what_is_no_amount_is_shown_refused_and_reported() {
    for (key, name) in [("gold:", "gold"), ("gp:", "gold"), ("hp:", "hp"), ("resources:\n  oil:", "oil")] {
        for (text, cause) in [
            ("lots", "not a number"),
            ("3 gp 4 sp", "more than one number"),
            ("7 (Minor), 14 (Major)", "more than one number"),
            ("2d6", "dice roll"),
            ("2k", "a word or a letter"),
            ("1.250 gp", "thousands or decimals"),
        ] {
            let table = sheet(&format!("{key} {text}"));
            has(&table.text("context 'I look in my bag'"), &[text]);
            let error =
                table.refuses(&format!("adjust-resource Tamsin {name} 5 --reason paid"), "broken-note");
            has(error.message(), &[text, cause]);
            has(&table.text("check"), &["unknown-word", text, cause]);
        }
    }
    sheet("gold: {gp: 3, sp: 4}").refuses("adjust-resource Tamsin gold 5 --reason paid", "broken-note");
    sheet("inventory: [{item: nail, quantity: some}]").refuses("move-item nail --from Tamsin", "broken-note");
}

#[test]
fn a_count_keeps_its_spelling() {
    for (before, call, after) in [
        ("Torch x3", "Torch --from", "Torch x2"),
        ("Torch ×3", "torches --to", "Torch ×4"),
        ("3x Torch", "Torch --from", "2x Torch"),
        ("Torch (3)", "Torch --from", "Torch (2)"),
        ("Torch x3 (wet)", "Torch --from", "Torch x2 (wet)"),
        ("3 torches", "Torch --from", "2 torches"),
        ("3 torches", "'2 torches' --from", "1 torch"),
        ("1 knife", "knife --to", "2 knives"),
        ("2 potions of healing", "'Potion of Healing' --from", "1 potion of healing"),
        ("1,000 nails", "nail --to", "1,001 nails"),
        ("Torch x3", "'Arrow x20' --to", "Torch x3\n  - Arrow x20"),
        ("50 ft rope", "'50 ft rope' --to", "{item: 50 ft rope, quantity: 2}"),
        ("Arrows: 20", "arrow --from", "Arrows: 19"),
        ("Box 3", "Box --to", "Box 3\n  - Box"),
    ] {
        let line = format!("move-item {call} Tamsin");
        check_write(&format!("inventory:\n  - {before}"), &line, &format!("  - {after}"));
    }
}

#[test]
fn undo_takes_back_only_its_own_difference() {
    let table = sheet("gold: 1,250 gp\ninventory:\n  - 3 torches");
    let paid = table.play(&["adjust-resource Tamsin gold 5 --reason paid"]);
    let burnt = table.play(&["move-item torch --from Tamsin"]);
    table.play(&["adjust-resource Tamsin gold 100 --reason found", "move-item torch --from Tamsin"]);
    table.play(&[&format!("undo {paid}"), &format!("undo {burnt}")]);
    has(&table.read(SHEET), &["gold: 1,350 gp\n", "- 2 torches\n"]);
}

#[test]
fn an_unfilled_placeholder_is_no_name_and_breaks_nothing() {
    for text in [
        "---\ndate: {{date}}\n---\n# {{title}}\n",
        "---\ndate: {{date:YYYY-MM-DD}} {{time}}\naliases: [\"{{title}}\"]\ntags: [{{tag}}]\n---\n# <% tp.file.title %>\n",
        "---\ncreated: <% tp.date.now(\"HH: mm\") %>\nname: [Name]\n---\n# [NPC Name]\n",
        "---\ntitle: {{title}}\nname: \"[Character name]\"\nalias:\n  - {{VALUE:name}}\n---\n",
    ] {
        let table = Table::with(&[("canon/npcs/bryn.md", text)]);
        assert_eq!(table.json("show bryn")["name"], "bryn", "{text}");
        lacks(&table.text("check"), &["broken-frontmatter"]);
        table.play(&["update-entity bryn --set role=netter"]);
        has(&table.read("canon/npcs/bryn.md"), &[text.lines().nth(1).unwrap(), "role: netter"]);
    }
}
