//! A vault as people keep them, with no tiers, clocks or settings, works as it stands.

use crate::support::*;

const SUMMARY: &str = "canon/open-threads.md";

fn classic() -> Table {
    Table::copy_of(&project("fixtures/classic"))
}

#[test]
fn the_brief_is_built_from_dispositions_and_the_thread_summary() {
    let context = classic().text("context 'I ask the mapmaker about Tamsin'");
    has(
        &context,
        &[
            "Day 5, morning",
            "**Odile**",
            "tame jackdaw",
            "Toward Wren: **trusted (+2)**",
            "Toward Wren: **wary (-1)**",
            "[HIGH]** The Bitter Water",
            "gold 15",
        ],
    );
    lacks(&context, &["Quillfeather", "**Corin Vale**\n", "Find the Surveyor"]);
}

#[test]
fn the_first_write_to_a_thread_gives_it_a_note() {
    let table = classic();
    let before = table.notes();
    table.play(&["update-thread 'bitter water' --next-step 'Bribe Bram'"]);
    has(
        &table.read("canon/threads/the-bitter-water.md"),
        &["priority: high", "stakes: The lower town has four days", "next_step: Bribe Bram"],
    );
    let expected = before[SUMMARY]
        .replace("### The Bitter Water", "### [[the-bitter-water|The Bitter Water]]")
        .replace("Get into the weir house", "Bribe Bram");
    assert_eq!(table.read(SUMMARY), expected);
    table.play(&["resolve-thread the-bitter-water --reason 'The sluice is open'"]);
    let summary = table.read(SUMMARY);
    has(
        summary.split_once("## Completed").unwrap().1,
        &[
            "~~[[the-bitter-water|The Bitter Water]]~~ (Session 5)",
            "- **Resolved:** The sluice is open",
            "Remember to describe the smell.",
        ],
    );
    table.play(&["update-thread the-bitter-water --status active --priority low"]);
    has(&table.read(SUMMARY), &["## Low Priority\n\n### [[the-bitter-water|The Bitter Water]]\n"]);
    table.play(&["undo", "undo", "undo"]);
    table.assert_notes(&before);
}

#[test]
fn a_field_keeps_its_style_of_reference_and_disposition_follows_the_tier() {
    let table = classic();
    table.play(&[
        "update-pc --location 'chart shop'",
        "update-relationship bram -1 --reason 'She named him'",
        "update-relationship tamsin -1 --reason 'A lie'",
    ]);
    has(&table.read("canon/pcs/wren.md"), &["location: lantern-house\n", "# Changed by tools during play"]);
    assert_eq!(
        (table.field("bram", "disposition"), table.field("tamsin", "disposition")),
        ("hostile".into(), "ally".into())
    );
}

#[test]
fn a_name_resolves_to_its_best_match_and_is_never_guessed() {
    let table = classic();
    for (name, id) in [
        ("DROWNED_BELL", "the-drowned-bell"),
        ("🕯 the Lock-Keeper", "bram-holloway"),
        ("Ódile", "odile"),
        ("[[tamsin|her]]", "tamsin"),
        ("canon/pcs/wren.md", "wren"),
    ] {
        assert_eq!(table.vault.get_entity(name).unwrap().id, id);
    }
    table.write("canon/items/odile.md", "A boat.");
    assert_eq!(
        table.refuses("show odile", "ambiguous-name").candidates(),
        ["canon/items/odile", "canon/npcs/odile"]
    );
    table.play(&["link-entities tamsin canon/npcs/odile --kind rival"]);
    assert_eq!(table.field("tamsin", "links/0/to"), "[[canon/npcs/odile]]");
    assert_eq!(
        table.refuses("update-pc --location lantern-hose", "unknown-name").hint(),
        Some("did you mean `lantern-house`?")
    );
    table.refuses("create-entity npc TAMSIN", "name-taken");
    assert_eq!(table.json("create-entity npc Tamsyn")["warnings"][0]["code"], "near-name");
}

#[test]
fn settings_say_where_types_live_and_what_words_mean() {
    let settings = "---\nnpc_folders: Gente\nlocation_tags: [luogo]\nstatus_words: [Morto=deceased]\nexclude: [Regole]\nfile_names: title\n---\n";
    let table = Table::with(&[
        ("palimpsest.md", settings),
        ("Gente/Ugo.md", "---\nStatus: Morto\n---\n"),
        ("Porto.md", "#luogo"),
        ("Regole/Dadi.md", ""),
        ("Templates/NPC.md", ""),
    ]);
    assert_eq!(table.text("list"), "npc       Ugo    Ugo (deceased)\nlocation  Porto  Porto");
    table.play(&["create-entity npc 'Zia Pia'"]);
    has(&table.read("Gente/Zia Pia.md"), &["# Zia Pia"]);
    table.write("palimpsest.md", "---\nformat: 2\nnpc_folders: Gente\n---\n");
    table.refuses("update-entity ugo --set a=1", "newer-format");
    table.write("palimpsest.md", "---\npolicy: reveiw\n---\n");
    table.refuses("list", "bad-settings");
}
