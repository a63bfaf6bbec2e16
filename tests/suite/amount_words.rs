//! Amounts under a vault's own keys, and in its own digits.

use crate::support::*;

const PC: &str = "pcs/Tam.md";
const GAIN: &str = "adjust-resource Tam gold 5 --reason paid";
const HURT: &str = "adjust-resource Tam hp -2 --reason fell";

/// `text` goes in the body if it starts with a mark, and otherwise in the frontmatter.
fn sheet(language: &str, text: &str) -> Table {
    let (properties, body) = if text.starts_with(['-', '#', '|']) { ("", text) } else { (text, "") };
    Table::with(&[
        ("palimpsest.md", &format!("---\nformat: 1\nlanguage: {language}\n---\n")),
        (PC, &format!("---\ntype: pc\n{properties}\n---\n# Tam\n\n{body}\n")),
    ])
}

#[track_caller]
fn check(language: &str, before: &str, line: &str, after: &str) {
    let table = sheet(language, before);
    let original = table.read(PC);
    table.play(&[line]);
    has(&table.read(PC), &[&format!("\n{after}\n")]);
    table.play(&["undo"]);
    assert_eq!(table.read(PC), original, "undoing {line}");
}

#[test]
fn the_usual_keys_need_no_setting() {
    for (before, line, after) in [
        ("- **Geld:** 12,50 Dukaten", GAIN, "- **Geld:** 17,50 Dukaten"),
        ("- Purse: 3 gp", GAIN, "- Purse: 8 gp"),
        ("деньги: 3", GAIN, "деньги: 8"),
        ("lebenspunkte: 14/20", HURT, "lebenspunkte: 12/20"),
        ("- **LP:** 9/12", HURT, "- **LP:** 7/12"),
        ("- Hit Points: 9", HURT, "- Hit Points: 7"),
        ("inventar: [Seil]", "move-item Axt --to Tam", "inventar: [Seil, Axt]"),
        ("- **Ausrüstung:** Seil", "move-item Axt --to Tam", "- **Ausrüstung:** Seil, Axt"),
        ("zustand: lebendig", "update-entity Tam --set status=deceased", "zustand: tot"),
        ("coins: 3\ngold: 40", GAIN, "coins: 3\ngold: 45"),
        ("- Argent: 3\n- Or: 40", GAIN, "- Argent: 3\n- Or: 45"),
        ("- Coins: 3\n- Gold: 40", "update-pc Tam --set coins=4", "- Coins: 4\n- Gold: 40"),
    ] {
        check("english", before, line, after);
    }
}

#[test]
fn an_amount_that_cannot_be_read_does_not_start_from_zero() {
    for text in [
        "### Gold\n- **Handfuls**: 1 marked",
        "## Gear & Money\nSome.",
        "| Gold | 40 |\n|---|---|",
        "- **Gold (gp):** 40",
        "- Gold:\n  - Bags: 2",
    ] {
        has(sheet("english", text).refuses(GAIN, "broken-note").message(), &["the note names"]);
    }
    sheet("english", "## Hope\nTwo").refuses("adjust-resource Tam hope 1 --reason won", "broken-note");
    sheet("english", "- Hit Points: 7 (Minor), 14 (Major), [Severe] (Mark 1 HP)")
        .refuses(HURT, "broken-note");
    check("english", "- Gold:", GAIN, "- Gold: 5");
    check("english", "## Story\nShe loves gold.\n\n%%\n## Gold\n%%", GAIN, "gold: 5");
}

#[test]
fn a_point_marks_thousands_or_is_refused() {
    for (before, after) in [
        ("gold: 1.250", "gold: 1.255"),
        ("gold: 1.255", "gold: \"1.260\""),
        ("- Gold: 1.255", "- Gold: 1.260"),
        ("geld: 1.250 Taler", "geld: 1.255 Taler"),
        ("gold: 1.25", "gold: 6.25"),
    ] {
        check("german", before, GAIN, after);
    }
    check("english", "- Geld: 1.250", GAIN, "- Geld: 1.255");
    check("english", "gold: 1.250", "update-pc Tam --gold 1250", "gold: 1250");
    for (text, name) in
        [("gold: 1.250", "gold"), ("- Gold: 1.250", "gold"), ("resources: {oil: 1.250}", "oil")]
    {
        let line = format!("adjust-resource Tam {name} 5 --reason paid");
        has(
            sheet("english", text).refuses(&line, "broken-note").message(),
            &["1.250", "thousands or decimals"],
        );
    }
}

#[test]
fn setting_an_amount_keeps_its_spelling() {
    for (before, arguments, after) in [
        ("- **Gold:** 40 gp (owes Wren 5)", "--gold 7", "- **Gold:** 7 gp (owes Wren 5)"),
        ("gold: 1,250 gp", "--gold 1,300", "gold: 1,300 gp"),
        ("gp: 40 gp", "--gold 7", "gp: 7 gp"),
        ("gold: 40 gp", "--set 'gold=3 sp'", "gold: 3 sp"),
        ("- LP: 9/12", "--hp-current 50", "- LP: 12/12"),
        ("hp: 9/12", "--hp-current 14 --hp-max 15", "hp: 14/15"),
        ("resources:\n  oil: 3 flasks", "--set resources.oil=1", "  oil: 1 flasks"),
    ] {
        check("english", before, &format!("update-pc Tam {arguments}"), after);
    }
}
