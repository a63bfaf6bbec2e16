//! Notes that other programs wrote: exports, and the notes of plugins.

use crate::adopt::assert_adopted;
use crate::support::*;

const ID: &str = "1f2e3d4c5b6a79880716253443526170";

#[test]
fn a_notion_export_has_its_cast_under_their_names() {
    let page = |name: &str| format!("Game {ID}/Characters {ID}/{name} {ID}.md");
    let table = assert_adopted(
        &[
            (
                &page("Odo the Eel Reed"),
                "# Odo \"the Eel\" Reed\r\n\r\nAliases: Eel, Old Odo\r\nType: NPC\r\n\r\nFishes.\r\n",
            ),
            (&page("Ada"), "# Ada\n\nTags: Sailor, PC\n"),
            (&page("Bo"), "# Bo\n\nPlayer: Kim\n\n# Gear\n"),
            (&page("Hob"), "Grinds.\n\nType: PC\n"),
            (&format!("Game {ID}/Characters {ID}.md"), "# Characters\n"),
            (&format!("Game {ID}/Wiki {ID}/Ford {ID}.md"), "# Ford\n\nCategory: Location\n"),
        ],
        &[
            ("Old Odo", "npc", "Odo \"the Eel\" Reed"),
            ("Ada", "pc", "Ada"),
            ("Bo", "pc", "Bo"),
            ("Hob", "npc", "Hob"),
            ("Ford", "location", "Ford"),
        ],
    );
    table.play(&["rename-entity Ada 'Ada Finch'"]);
    assert_eq!(table.vault.get_entity("Ada Finch").unwrap().kind, "pc");
}

#[test]
fn a_kanka_export_has_its_cast_under_their_names() {
    let page = |name: &str, kind: &str| {
        format!(
            "![avatar](https://example.com/a.png)\n\n# {name}\n\n**Type:** {kind}\n\n**Visibility:** Public\n\n---\n## Entry\nWords.\n"
        )
    };
    assert_adopted(
        &[
            ("characters/tome-oreed_4821.md", &page("Tomé O'Reed", "Innkeeper")),
            ("characters/ada_4822.md", &page("Ada", "Player Character")),
            ("organisations/eel-guild_77.md", &page("Eel Guild", "Guild")),
            ("quests/find-hob_9.md", &page("Find Hob", "NPC")),
        ],
        &[
            ("Tomé O'Reed", "npc", "Tomé O'Reed"),
            ("Ada", "pc", "Ada"),
            ("Eel Guild", "faction", "Eel Guild"),
            ("Find Hob", "quest", "Find Hob"),
        ],
    );
}

#[test]
fn a_world_anvil_export_has_its_cast_under_their_names() {
    assert_adopted(
        &[
            (
                "person/Person-Tome-OReed-a1b.md",
                "---\ntemplate: person\nworld: Fen\n---\n# Title: Tomé O'Reed\n\n# Extras\n",
            ),
            ("articles/Person-Mary-Ann Tallow-4f2.md", "Sells eels."),
            ("articles/Settlement-Low-Ford-09c.md", "Wet."),
            ("articles/Eel Guild.md", "---\ntemplateType: organization\n---\n"),
            ("articles/Item-Flying-bed.md", "A rule."),
        ],
        &[
            ("Tomé O'Reed", "npc", "Tomé O'Reed"),
            ("Mary-Ann Tallow", "npc", "Mary-Ann Tallow"),
            ("Low Ford", "location", "Low Ford"),
            ("Eel Guild", "faction", "Eel Guild"),
            ("Item-Flying-bed", "note", "Item-Flying-bed"),
        ],
    );
}

#[test]
fn a_foundry_export_has_its_cast_under_their_names() {
    let page = |name: &str, id: &str, body: &str| {
        format!("---\ntitle: \"{name}\"\nfoundryId: {id}\n---\n\n# {name}\n{body}")
    };
    assert_adopted(
        &[
            (
                "Actor.a1.md",
                &page(
                    "Ada",
                    "Actor.a1",
                    "```Actor\nitems:\n  - name: Axe\n    type: weapon\ntype: character\n```\n",
                ),
            ),
            (
                "Actor.a2.md",
                &page("Hob", "Actor.a2", "```Actor\n{\n  \"name\": \"Hob\",\n  \"type\": \"npc\",\n}\n```\n"),
            ),
            ("Item.i1.md", &page("Lamp", "Item.i1", "```Item\ntype: loot\n```\n")),
            ("Item.i2.md", &page("Light", "Item.i2", "```Item\ntype: spell\n```\n")),
            ("JournalEntry.j1/JournalEntry.j1.md", &page("NPCs", "JournalEntry.j1", "- [[p1]]\n")),
            ("JournalEntry.j1/p1.md", &page("Odo", "JournalEntry.j1.JournalEntryPage.p1", "Fishes.")),
            ("JournalEntry.j1/p2.md", &page("Portrait", "JournalEntry.j1.JournalEntryPage.p2", "")),
        ],
        &[
            ("Ada", "pc", "Ada"),
            ("Hob", "npc", "Hob"),
            ("Lamp", "item", "Lamp"),
            ("Light", "note", "Light"),
            ("Odo", "npc", "Odo"),
            ("Portrait", "note", "Portrait"),
        ],
    );
}

#[test]
fn rpg_manager_types_its_notes_in_a_block_or_a_tag() {
    let block = |kind: &str| {
        format!("Words.\n\n```RpgManager4\ntasks:\n  - type: \"creation\"\nid: \n  type: \"{kind}\"\n```\n")
    };
    assert_adopted(
        &[
            ("Fen/Ada.md", &block("playercharacter")),
            ("Fen/Hob.md", &block("nonplayercharacter").replace('\n', "\r\n")),
            ("Fen/Feud.md", &block("subplot")),
            ("Fen/Ford.md", "```RpgManagerID\n### DO NOT EDIT ###\ntype: 128\n```\n"),
            ("Fen/Bo.md", "---\ntags: [rpgm/element/character/pc/1]\n---\n"),
            ("Fen/Cy.md", &format!("A name.\n\n## Secrets\n{}", block("nonplayercharacter"))),
        ],
        &[
            ("Ada", "pc", "Ada"),
            ("Hob", "npc", "Hob"),
            ("Feud", "thread", "Feud"),
            ("Ford", "location", "Ford"),
            ("Bo", "pc", "Bo"),
            ("Cy", "note", "Cy"),
        ],
    );
}

fn track(rank: &str) -> String {
    format!(
        "---\nname: Vow\nrank: {rank}\nprogress: 10\ntags:\n  - incomplete\n  - oath\niron-vault-kind: progress\n---\n\n```iron-vault-track\n```\n"
    )
}

#[test]
fn an_iron_vault_track_is_marked_by_its_rank() {
    for (rank, marks, ticks) in [
        ("troublesome", 1, 22),
        ("Dangerous", 2, 26),
        ("formidable", -1, 6),
        ("extreme", 1, 12),
        ("epic", 1, 11),
        ("troublesome", 3, 40),
    ] {
        let table = Table::with(&[("Progress/Vow.md", &track(rank))]);
        let receipt = table.text(&format!("advance-clock Vow {marks} --reason Onward"));
        has(&table.read("Progress/Vow.md"), &[&format!("rank: {rank}\nprogress: {ticks}\ntags:")]);
        lacks(&(table.read("Progress/Vow.md") + &receipt + &table.text("status")), &["clock_", "DUE"]);
        lacks(&table.text("check"), &["out-of-range", "vague-description"]);
        table.play(&["undo"]);
        assert_eq!(table.read("Progress/Vow.md"), track(rank));
    }
    let table = Table::with(&[("Progress/Vow.md", &track("hard"))]);
    table.refuses("advance-clock Vow --reason Onward", "broken-note");
    table.refuses("set-clock Vow 6", "ruled-out");
}

#[test]
fn iron_vault_clocks_tick_and_close_in_place() {
    let clock =
        "---\nname: Breach\nsegments: 6\nprogress: 4\ntags: incomplete\niron-vault-kind: clock\n---\n";
    let ada = "---\nname: Ada\niron-vault-kind: character\n---\n";
    let table = assert_adopted(
        &[("Clocks/Breach.md", clock), ("Progress/Vow.md", &track("epic")), ("Characters/Ada.md", ada)],
        &[("Breach", "thread", "Breach"), ("Ada", "pc", "Ada")],
    );
    table.play(&[
        "advance-clock Breach --reason Heat",
        "set-clock Breach 8",
        "resolve-thread Breach --reason Sealed",
    ]);
    has(&table.read("Clocks/Breach.md"), &["segments: 8\nprogress: 5\ntags: complete\n"]);
    lacks(&table.read("Clocks/Breach.md"), &["clock_", "status:"]);
    table.play(&["update-thread Breach --status active"]);
    has(&table.read("Clocks/Breach.md"), &["tags: incomplete\n"]);

    table.play(&["resolve-thread Vow --outcome failed --reason Forsaken"]);
    has(&table.read("Progress/Vow.md"), &["tags:\n  - complete\n  - oath\n"]);
    has(&table.text("list"), &["Vow (failed)"]);
    table.edit("Progress/Vow.md", "- complete", "- incomplete");
    lacks(&table.text("list"), &["failed"]);
}
