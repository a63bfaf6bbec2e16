//! Vaults that were kept without Palimpsest.

use serde_json::json;

use crate::support::*;

#[test]
fn adopt_writes_only_the_settings_and_only_when_told_to() {
    let table = Table::with(&[
        (
            "02 - Mundo/Personagens/Velho Tomé.md",
            "---\nstatus: Morto\n---\nUm barqueiro.\n\n## Notas do Mestre\nzqx\n",
        ),
        ("02 - Mundo/Personagens/Ana.md", "---\nplayer: Rui\n---\n"),
        ("02 - Mundo/Personagens/Bia.md", "Uma ferreira."),
        ("02 - Mundo/Lugares/Porto Frio.md", "Um porto."),
        ("Sessões/Sessão 3.md", "Choveu."),
        ("Soltas/Guilda.md", "#facção"),
        ("Modelos/NPC.md", "{{title}}"),
        ("z_CLI/Goblin.md", "---\ntags: [compendium/src/5e/mm, npc]\n---\n"),
        ("Spoilers/Zqx.md", "zqx"),
    ]);
    let before = table.notes();
    let proposal = table.sh("adopt");
    has(
        &proposal,
        &["npc_folders", "2 notes: Bia; Velho Tomé", "Morto=deceased", "Nothing has been written"],
    );
    lacks(&proposal, &["zqx"]);
    has(&printed(&table.run("adopt --yes --agent")), &["error[forbidden]"]);
    table.assert_notes(&before);
    table.sh("adopt --yes");
    assert_eq!(
        table.notes().keys().filter(|path| !before.contains_key(*path)).collect::<Vec<_>>(),
        ["palimpsest.md"]
    );
    has(&table.sh("adopt"), &["fits the vault already"]);

    let listing = table.text("list");
    has(&listing, &["pc        Ana", "Velho Tomé (deceased)", "faction   Guilda", "location  Porto Frio"]);
    lacks(
        &(listing + &table.text("show 'velho tome'") + &table.text("search zqx --json")),
        &["Goblin", "zqx"],
    );
    table.play(&[
        "create-entity npc 'Dona Inês'",
        "update-relationship bia 1 --reason Ajudou",
        "add-thread 'O Roubo' --description 'Bia, no Porto Frio'",
        "start-session",
    ]);
    let paths = table.notes().into_keys().collect::<Vec<_>>().join("\n");
    has(
        &paths,
        &["02 - Mundo/Personagens/Dona Inês.md", "02 - Mundo/Threads/O Roubo.md", "Sessões/Sessão 4.md"],
    );
}

#[test]
fn adopt_knows_folders_in_cyrillic_and_cjk() {
    let folders = [
        ("Персонажи", "npc"),
        ("Игроки", "pc"),
        ("Локации", "location"),
        ("主要人物", "npc"),
        ("地点", "location"),
        ("セッション", "session"),
        ("アイテム", "item"),
        ("세력", "faction"),
        ("3. Major NPCs", "npc"),
        ("Quêtes", "quest"),
        ("Orte", "location"),
        ("The Lower City", "note"),
    ];
    let table = Table::with(&[]);
    for (index, (folder, _)) in folders.iter().enumerate() {
        table.write(&format!("{folder}/n{index}.md"), "Words.");
    }
    table.vault.adopt(&Default::default()).unwrap();
    for (index, (folder, kind)) in folders.iter().enumerate() {
        assert_eq!(table.vault.get_entity(&format!("n{index}")).unwrap().kind, *kind, "{folder}");
    }
}

#[test]
fn existing_settings_are_kept_and_added_to() {
    let old = "---\npolicy: review  # mine\nnpc_folders: [Folk]\nfile_names: slug\n---\nMy words.\n";
    let table = Table::with(&[
        ("palimpsest.md", old),
        ("Folk/A B.md", ""),
        ("Villains/C D.md", ""),
        ("Misc/E F.md", "---\ncategories: [\"[[Places]]\"]\n---\n"),
    ]);
    table.vault.adopt(&Default::default()).unwrap();
    has(
        &table.read("palimpsest.md"),
        &["policy: review  # mine\nnpc_folders: [Folk, Villains]\nfile_names: slug\n", "---\nMy words.\n"],
    );
    assert_eq!(table.json("create-entity location Ford")["changes"][0]["note"], json!("Misc/ford.md"));
    assert_eq!(table.vault.get_entity("E F").unwrap().kind, "location");
}

#[test]
fn habits_of_tagging_and_planning_are_understood() {
    let table = Table::with(&[
        ("Characters/A.md", "---\ntags: [character, pc]\ngp: 120\nhp: 44\n---\n"),
        ("Characters/B.md", "---\ntags: [type/character]\nplayer: Sam\n---\n"),
        ("Characters/C.md", "#character #dead"),
        ("Characters/D.md", "#character\nStatus:: Dead"),
        ("Characters/E.md", "---\n状态: 死亡\n---\n## KP信息\nzqx"),
        ("Characters/F.md", "#spoiler zqx"),
        ("Characters/G.md", "#gm-only zqx"),
        ("Quests/Q.md", "#quest/completed"),
        ("Sessions/Session 3 - The Plan.md", "Rain.\n## Prep\nzqx"),
        ("Sessions/Session 4 Prep.md", "zqx"),
    ]);
    assert_eq!(table.json("check")["problems"].as_array().unwrap().len(), 3);
    table.vault.adopt(&Default::default()).unwrap();
    assert_eq!(table.json("check")["problems"], json!([]));
    has(
        &table.text("list"),
        &["pc        A", "pc        B", "C (deceased)", "D (deceased)", "E (deceased)", "Q (resolved)"],
    );
    assert_eq!(table.json("search zqx")["hits"], json!([]));
    has(&table.text("start-session"), &["Session 4"]);
    table.play(&["adjust-resource A gold -5 --reason Ale", "adjust-resource A hp -4 --reason Brawl"]);
    has(&table.read("Characters/A.md"), &["gp: 115\nhp: 40\n---"]);
}

#[test]
fn adopt_suggests_a_language_only_if_search_can_stem_it() {
    let german = "Die alte Fährfrau wohnt seit vielen Jahren am Ufer des Flusses und kennt jeden Reisenden, \
        der die Stadt verlassen will. Sie spricht nicht gern über ihre Vergangenheit, aber wer ihr ein \
        Geschenk bringt, erfährt manchmal, wohin die Schmuggler in der Nacht gefahren sind.\n";
    let polish = "Stara przewoźniczka od wielu lat mieszka nad brzegiem rzeki i zna każdego podróżnego, który \
        chce opuścić miasto. Nie lubi mówić o swojej przeszłości, ale kto przyniesie jej prezent, czasem \
        dowiaduje się, dokąd popłynęli nocą przemytnicy.\n";
    let suggestions = |text: &str| Table::with(&[("ferry.md", text)]).sh("adopt");
    has(&suggestions(&german.repeat(2)), &["language\n  german"]);
    lacks(&suggestions(&polish.repeat(2)), &["language"]);
    lacks(&suggestions("Die alte Fährfrau."), &["language"]);
}

/// Adopts the notes, and checks the type and the name that each id then has.
pub fn assert_adopted(notes: &[(&str, &str)], expected: &[(&str, &str, &str)]) -> Table {
    let table = Table::with(notes);
    table.sh("adopt --yes");
    for (id, kind, name) in expected {
        let note = table.vault.get_entity(id).unwrap();
        assert_eq!((note.kind.as_str(), note.name.as_str()), (*kind, *name), "{id}");
    }
    has(&table.sh("adopt"), &["fits the vault already"]);
    table
}

#[test]
fn each_sheet_is_one_pc_and_what_lies_beside_it_is_not() {
    let sams = |title: &str| format!("---\nplayer: Sam\ntags: [character]\n---\n# {title}\n");
    let table = assert_adopted(
        &[
            ("Characters/sam/ada-sheet.md", &sams("🎭 Ada Finch - Character Sheet")),
            ("Characters/sam/past.md", &sams("📚 Ada Finch - Background & Lore")),
            ("Characters/sam/visions.md", &sams("Ada Finch - Visions")),
            ("Characters/sam/art.md", &sams("Art Prompts")),
            ("Characters/sam/journals/day-1.md", "# The Ford\n"),
            ("Characters/sam/second.md", &sams("Art Reed")),
            ("Characters/sam/biscuit.md", "---\nplayer: Sam\ntags: [companion]\n---\n# Biscuit 🐗\n"),
            (
                "Characters/kim/bo.md",
                "# Character Sheet: Bo\n\n[Online sheet](https://example.com)\n\nA drover.\n",
            ),
            ("Characters/kim/levels.md", "# Bo's Progression\n"),
            ("Characters/lee/cy-marsh-sheet.md", "# Cy Marsh (Lee's Character)\n\n# Gear\n"),
            ("Characters/kim/arc.md", "---\ntags: [arc]\n---\n# Bo - Character Arc\n"),
            ("Characters/sam/tips.md", "---\nplayer: Sam\ntags: [session/aid]\n---\n# Ada - Roleplay Tips\n"),
            ("Characters/Hob.md", "A miller."),
        ],
        &[
            ("ada-sheet", "pc", "Ada Finch"),
            ("past", "note", "📚 Ada Finch - Background & Lore"),
            ("visions", "note", "Ada Finch - Visions"),
            ("art", "note", "Art Prompts"),
            ("day-1", "note", "The Ford"),
            ("second", "pc", "Art Reed"),
            ("biscuit", "npc", "Biscuit"),
            ("bo", "pc", "Bo"),
            ("levels", "note", "Bo's Progression"),
            ("cy-marsh-sheet", "pc", "Cy Marsh"),
            ("arc", "note", "Bo - Character Arc"),
            ("tips", "note", "Ada - Roleplay Tips"),
            ("Hob", "npc", "Hob"),
        ],
    );
    for command in ["dossier Bo", "context Hello"] {
        has(&table.text(command), &["A drover"]);
        lacks(&table.text(command), &["Online sheet"]);
    }
    for name in ["Ada", "'🎭 Ada Finch - Character Sheet'"] {
        has(&table.text(&format!("dossier {name}")), &["Ada Finch (pc"]);
    }
}

#[test]
fn a_pc_who_has_only_a_backstory_or_shares_a_name_stays_a_pc() {
    assert_adopted(
        &[
            ("PCs/Ada.md", "---\nplayer: Sam\n---\n"),
            ("PCs/Ada Backstory.md", "Born at sea."),
            ("PCs/Ada Reed.md", "---\nplayer: Kim\n---\n"),
            ("PCs/Bo - Backstory.md", "A drover."),
            ("NPCs/Troll - Character Sheet.md", "Big."),
        ],
        &[
            ("Ada Backstory", "note", "Ada Backstory"),
            ("Ada Reed", "pc", "Ada Reed"),
            ("Bo - Backstory", "pc", "Bo - Backstory"),
            ("Troll - Character Sheet", "npc", "Troll"),
        ],
    );
}

#[test]
fn what_a_player_writes_later_is_a_side_note_too() {
    let sams = |title: &str| format!("---\nplayer: Sam\ntags: [pc, location/ford]\n---\n# {title}\n");
    let table = assert_adopted(
        &[("PCs/sam/ada-sheet.md", &sams("Ada")), ("PCs/Bo.md", "A drover."), ("PCs/Retired/Cy.md", "")],
        &[("Ada", "pc", "Ada")],
    );
    for (path, kind) in [
        ("PCs/sam/musings.md", "note"),
        ("PCs/sam/journals/the-ford.md", "note"),
        ("PCs/sam/dov-sheet.md", "pc"),
        ("PCs/Bo's Diary.md", "note"),
        ("PCs/Retired/Eve.md", "pc"),
    ] {
        table.write(path, sams("Words"));
        assert_eq!(table.vault.get_entity(path).unwrap().kind, kind, "{path}");
    }
    table.play(&["rename-entity Ada 'Ada Finch'"]);
    assert_eq!(table.vault.get_entity("Ada Finch").unwrap().kind, "pc");
}

#[test]
fn indexes_queries_templates_and_diaries_are_not_cast_or_quests() {
    let query = "# All\n\n```dataview\nLIST FROM #quest\n```\n";
    let notes = [
        ("Quests/_open.md", query, "index"),
        ("Quests/Still To Do.md", query, "index"),
        ("Quests/Quest Log.md", "- The well", "index"),
        ("Quests/The Lost Diary.md", "Find it.", "quest"),
        ("Quests/Open the Gate.md", "Do it.", "quest"),
        ("NPCs/00 Index.md", "Hob, Odo.", "index"),
        ("NPCs/Townsfolk.md", "![[NPCs.base]]\n", "index"),
        ("NPCs/Harbour/README.md", "# Harbour\n- [[Hob]]\n- [[Odo]]\n", "index"),
        ("NPCs/NPC Template.md", "---\ntype: npc\n---\n", "note"),
        ("NPCs/Diary of Hob.md", "Rain.", "note"),
        ("NPCs/Hob.md", "```dataview\nLIST FROM [[]]\n```\n", "npc"),
        ("NPCs/Odo.md", "---\nrole: cook\n---\n```dataview\nLIST FROM #session\n```\n", "npc"),
        ("NPCs/Gus.md", "A cook. %%A spy.%%\n```dataview\nLIST FROM #session\n```\n", "npc"),
        ("NPCs/Pell the Journal Keeper.md", "Writes.", "npc"),
        ("Factions/The Directory.md", "Rules.", "faction"),
        ("Daily/2024-03-05.md", "Think of a new #quest", "note"),
    ];
    let table = Table::with(&notes.map(|(path, text, _)| (path, text)));
    for (path, _, kind) in notes {
        assert_eq!(table.vault.get_entity(path).unwrap().kind, kind, "{path}");
    }
    let in_words = [("NPCs/Docks/README.md", "Who works here."), ("NPCs/Docks/Hob.md", "Hauls.")];
    assert_adopted(&in_words, &[("Docks", "index", "Docks"), ("Hob", "npc", "Hob")]);
}

#[test]
fn a_site_generators_own_notes_are_excluded_and_the_campaigns_are_not() {
    for (config, own, campaign) in [
        ("quartz.config.ts", "docs/features/search.md", "content/Docs/Charter.md"),
        ("hugo.toml", "themes/paper/README.md", "content/Themes/Loss.md"),
        ("mkdocs.yml", "site/about.md", "docs/Hob.md"),
        ("wiki/_config.yml", "wiki/vendor/bundle/README.md", "wiki/docs/Hob.md"),
    ] {
        let table =
            Table::with(&[(config, ""), (own, "zqx"), (campaign, "Eels."), ("node_modules/a/b.md", "zqx")]);
        table.vault.adopt(&Default::default()).unwrap();
        assert_eq!(table.json("search zqx --gm")["hits"], json!([]), "{config}");
        assert!(table.vault.get_entity(campaign).is_ok(), "{config}");
    }
}

#[test]
fn play_bullets_and_rule_headings_are_not_proposed_as_secrets() {
    for (line, is_proposed) in [
        ("- **True Nature Revealed**: robbers", false),
        ("- **GM Spends Fear**: the river rises", false),
        ("- **Truth Seeking**: Bo asks around", false),
        ("- **Ancient Secrets**: a theme", false),
        ("- **True Nature**: what is the fog?", false),
        ("## GM Moves", false),
        ("## Magical Secrets", false),
        ("## The Truth Seekers", false),
        ("- **True Nature**: a vampire", true),
        ("## The Truth About Hob", true),
        ("## GM Guidance", true),
    ] {
        let table = Table::with(&[("a.md", &format!("Words.\n\n{line}\nMore.\n"))]);
        let report = table.vault.adopt(&Default::default()).unwrap().text;
        assert_eq!(report.contains("secret_headings"), is_proposed, "{line}");
    }
}

#[test]
fn a_second_run_proposes_only_what_is_new() {
    let table = assert_adopted(&[("Villains/Hob.md", ""), ("Towns/Ford.md", ""), ("Loot/Lamp.md", "")], &[]);
    table.edit("palimpsest.md", "location_folders: [Towns]\n", "");
    table.write("Guilds/Eelers.md", "");
    let report = table.sh("adopt --yes");
    has(&report, &["faction_folders", "1 suggestion that you took out"]);
    lacks(&report, &["Towns", "Villains", "Loot"]);
    assert_eq!(table.read("palimpsest.md").matches("%% adopt").count(), 1);
}

#[test]
fn a_person_is_told_of_a_broken_note_once() {
    const BROKEN: &str = "---\nrole: [cook\n---\n";
    let table =
        Table::with(&[("palimpsest.md", "---\nperspective: sideways\n---\n"), ("npcs/hob.md", BROKEN)]);
    let is_told = |line: &str| printed(&table.run(line)).contains("broken-frontmatter");
    assert!(is_told("status"));
    assert!(is_told("check") && is_told("list --json") && is_told("list --agent"));
    assert!(!is_told("list") && !is_told("advance-time 1"));
    has(&table.sh("list"), &["bad-settings"]);
    table.write("npcs/hob.md", "Mended.");
    assert!(!is_told("list"));
    table.write("npcs/hob.md", BROKEN);
    assert!(is_told("list"));
}
