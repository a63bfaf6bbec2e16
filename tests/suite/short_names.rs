//! First names and surnames, in commands and in references.

use crate::support::*;

fn table(others: &[(&str, &str)]) -> Table {
    let cast = [("pcs/Ada Finch.md", "A sailor."), ("npcs/Captain Bo Stone.md", "A drover.")];
    Table::with(&[&cast[..], others].concat())
}

#[test]
fn a_short_name_resolves_unless_it_is_a_title_or_a_description() {
    let names = [
        "Grog the Mighty",
        "Abe van Helsing",
        "Jean-Luc O'Brien",
        "The Hooded Man",
        "Ada's Cat",
        "Пётр Волков",
        "Sir Cy Marsh - The Bold",
    ];
    let table = table(&[("locations/Salt Mine.md", "Deep.")]);
    for name in names {
        table.write(&format!("npcs/{name}.md"), "Someone.");
    }
    for (typed, name) in [
        ("ada", "Ada Finch"),
        ("Finch", "Ada Finch"),
        ("Bo", "Captain Bo Stone"),
        ("Bo Stone", "Captain Bo Stone"),
        ("Captain Stone", "Captain Bo Stone"),
        ("Sir Cy Marsh", "Sir Cy Marsh - The Bold"),
        ("Grog", "Grog the Mighty"),
        ("van Helsing", "Abe van Helsing"),
        ("Jean-Luc", "Jean-Luc O'Brien"),
        ("O’Brien", "Jean-Luc O'Brien"),
        ("Волков", "Пётр Волков"),
    ] {
        assert_eq!(table.json(&format!("resolve-name \"{typed}\""))["name"], name);
    }
    for word in ["Captain", "the", "van", "Mighty", "Hooded", "Cat", "Salt"] {
        table.refuses(&format!("resolve-name {word}"), "unknown-name");
    }
    has(&table.text("show Ada --as Finch"), &["A sailor"]);
}

#[test]
fn a_tie_is_an_error_and_a_whole_name_wins() {
    let table = table(&[("npcs/Ada Marsh.md", "A cook."), ("items/Key.md", "---\nowner: Ada\n---\n")]);
    has(table.refuses("show Ada", "ambiguous-name").hint().unwrap(), &["Ada Finch", "Ada Marsh"]);
    has(&table.text("check"), &["more than one person", "Ada Finch", "Ada Marsh"]);
    table.write("npcs/Cook.md", "---\ntriggers: [Ada]\n---\n");
    assert_eq!(table.json("resolve-name Ada")["name"], "Cook");
}

#[test]
fn only_a_property_about_people_takes_a_short_name() {
    let table = table(&[("items/Key.md", "---\nowner: Stone\nmaterial: Stone\n---\nMade by [[Bo]].")]);
    has(&table.text("list item --where owner=Bo"), &["Key"]);
    lacks(&table.text("list item --where material=Bo"), &["Key"]);
    table.play(&["rename-entity Bo 'Bo Reed'"]);
    assert_eq!(table.read("items/Key.md"), "---\nowner: Bo Reed\nmaterial: Stone\n---\nMade by [[Bo]].");
}

#[test]
fn a_namesake_does_not_take_over_references() {
    for line in ["create-entity npc Ada", "create-entity npc 'Ada Marsh'", "rename-entity Bo Ada"] {
        let table =
            table(&[("items/Key.md", "---\nowner: Ada\n---\n"), ("items/Hat.md", "---\nowner: Bo\n---\n")]);
        table.play(&[line]);
        assert_eq!(table.field("Key", "owner"), "[[Ada Finch]]", "{line}");
        lacks(&table.read("items/Hat.md"), &["Finch"]);
    }
}

#[test]
fn a_secret_namesake_changes_nothing_for_the_narrator() {
    let table = table(&[("items/Key.md", "---\nowner: Ada\nmaterial: Iron\n---\n")]);
    let reads = || ["show Ada", "show Key", "list item --where owner=Ada"].map(|line| table.text(line));
    let before = reads();
    table.write("_gm/npcs/Ada Iron.md", "A spy.");
    assert_eq!(reads(), before);
    table.refuses("show Iron", "unknown-name");
    table.refuses("show Ada --gm", "ambiguous-name");
}

#[test]
fn the_short_name_of_a_secret_person_is_hidden_and_stays_so() {
    let table = table(&[("items/Key.md", "---\nowner: Vex\n---\nBrass.")]);
    has(&table.text("show Key"), &["Vex"]);
    table.write("_gm/npcs/Vex Harrow.md", "A spy.");
    lacks(&table.text("show Key"), &["Vex"]);
    table.play(&["create-entity npc 'Vex Miller'"]);
    lacks(&table.text("show Key"), &["Vex"]);
    assert_eq!(table.field("Key", "owner"), "[[_gm/npcs/Vex Harrow]]");

    table.write("items/Hat.md", "---\nowner: Harrow\n---\n");
    table.write("_gm/npcs/Tam Harrow.md", "Her brother.");
    lacks(&table.text("show Hat"), &["Harrow"]);
}
