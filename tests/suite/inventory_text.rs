//! An inventory that is kept in a note's text is read, changed and restored there.

use crate::support::*;
use crate::your_words::check;

const PC: &str = "pcs/Dob.md";

fn sheet(text: &str) -> Table {
    Table::with(&[("palimpsest.md", "---\nformat: 1\n---\n"), (PC, text)])
}

#[test]
fn bullets_are_changed_in_place() {
    for (before, call, after) in [
        ("- 3 torches\n- Mace\n", "torch --to Dob", "- 4 torches\n- Mace\n"),
        ("- 3 torches\n- Mace\n", "torch --from Dob", "- 2 torches\n- Mace\n"),
        ("- 3 torches\n- Mace\n", "mace --from Dob", "- 3 torches\n"),
        ("- Mace\n", "mace --from Dob", ""),
        ("- Mace\n", "mace --to Dob", "- Mace x2\n"),
        ("", "Rope --to Dob --quantity 2", "- Rope x2\n"),
        (
            "* Mace\n\nAll worn.\n",
            "Rope --to Dob --condition frayed",
            "* Mace\n* Rope (frayed)\n\nAll worn.\n",
        ),
        ("1. Mace\n", "\"Salt, fine\" --to Dob", "1. Mace\n2. Salt, fine\n"),
        ("- Arrows: 20\n- Gold: 4\n", "arrow --from Dob", "- Arrows: 19\n- Gold: 4\n"),
        ("- **Bow** - Primary weapon\n- Mace\n", "bow --from Dob", "- Mace\n"),
        ("- **Torch** x3 - Light\n", "torch --from Dob", "- **Torch** x2 - Light\n"),
        ("- **Potion**: heals\n", "potion --to Dob", "- **Potion x2**: heals\n"),
        ("- Rope\n- Mace %% zqx %%\n", "mace --from Dob", "- Rope\n%% zqx %%\n"),
        ("- Pack:\n  - Rope\n  - Mace\n", "rope --from Dob", "- Pack:\n  - Mace\n"),
    ] {
        for title in ["Inventory", "🎒 Ausrüstung"] {
            let [before, after] = [before, after].map(|list| format!("# Dob\n## {title}\n{list}"));
            check("", PC, &before, &format!("move-item {call}"), &after);
        }
    }
}

#[test]
fn every_section_is_read_and_the_most_general_is_added_to() {
    let before =
        "# Dob\n## Equipment & Gear\n### Consumables\n- Potion\n### General Equipment\n- **Torch**\n";
    check("", PC, before, "move-item Rope --to Dob", &format!("{before}- **Rope**\n"));
    check("", PC, before, "move-item potion --from Dob", &before.replace("- Potion\n", ""));
}

#[test]
fn other_lists_are_no_inventory() {
    for text in [
        "## Equipment Changes\n- Mace\n",
        "## His brother\n### Inventory\n- Mace\n",
        "## Inventory\n%%\n- Mace\n%%\n",
        "## Inventory\n- [Mace]\n",
        "---\ninventory: [Rope]\n---\n## Inventory\n- Mace\n",
    ] {
        sheet(text).refuses("move-item mace --from Dob", "not-held");
    }
}

#[test]
fn what_the_text_cannot_hold_is_refused() {
    sheet("## Inventory\n- Pack\n  - Rope\n").refuses("move-item pack --from Dob", "invalid-value");
    sheet("## Inventory\n- Mace\n").refuses("move-item \"Map: north\" --to Dob", "invalid-value");
    let error = sheet("Inventory:: Mace\n").refuses("move-item \"Salt, fine\" --to Dob", "invalid-value");
    has(&error.to_string(), &["comma"]);
}

#[test]
fn a_line_keeps_its_thousands_and_prices() {
    let before = "Inventory:: 1,000 ball bearings, 10 gp gem, Torch x3\n";
    check("", PC, before, "move-item torch --from Dob", &before.replace("x3", "x2"));
    check("", PC, before, "move-item \"ball bearing\" --from Dob", &before.replace("1,000", "999"));
    check("", PC, before, "move-item \"10 gp gem\" --from Dob", &before.replace("10 gp gem, ", ""));
    sheet(before).refuses("move-item \"gp gem\" --from Dob", "not-held");
}

#[test]
fn a_receipt_does_not_repeat_the_old_count() {
    for text in ["## Inventory\n- 3 torches\n", "---\ninventory: [3 torches]\n---\n"] {
        for call in ["--to Dob", "--from Dob", "--from Dob --quantity 3"] {
            lacks(&sheet(text).text(&format!("move-item torch {call}")), &[" was "]);
        }
    }
}

#[test]
fn a_removed_bullet_is_restored_after_an_edit_by_hand() {
    let reworded = sheet("## Inventory\n- Rope\n- Bow\n- Mace\n");
    reworded.json("move-item bow --from Dob");
    reworded.edit(PC, "- Rope", "- Silk rope");
    reworded.json("undo");
    has(&reworded.read(PC), &["- Silk rope\n- Mace\n- Bow\n"]);

    let table = sheet("## Inventory\n- Rope\n- **Bow** - from Wren\n- Mace\n");
    table.json("move-item bow --from Dob");
    table.edit(PC, "- Mace", "- Mace\n- Lamp");
    table.json("undo");
    has(&table.read(PC), &["- Rope\n- **Bow** - from Wren\n- Mace\n- Lamp\n"]);
}
