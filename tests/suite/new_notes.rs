//! New notes look like the vault's template, or like their neighbours.

use crate::support::{NOW, Table, has, lacks};

const SETTINGS: (&str, &str) = (
    "palimpsest.md",
    "---\nfile_names: title\nnpc_folders: [People]\nquest_folders: [Quests]\nproperty_words: [occupation=role]\n---\n",
);

fn vault(notes: &[(&str, &str)]) -> Table {
    Table::with(&[&[SETTINGS], notes].concat())
}

/// The files that a line makes, apart from the time file, with `TODAY` for the date.
#[track_caller]
fn made_by(table: &Table, line: &str) -> Vec<(String, String)> {
    let before = table.notes();
    table.play(&[line]);
    let new =
        table.notes().into_iter().filter(|(path, _)| !before.contains_key(path) && path.ends_with(".md"));
    new.map(|(path, text)| (path.replace(&NOW[..10], "TODAY"), text.replace(&NOW[..10], "TODAY"))).collect()
}

#[track_caller]
fn wren(notes: &[(&str, &str)]) -> String {
    made_by(&vault(notes), "create-entity npc Wren").remove(0).1
}

#[test]
fn a_template_gives_its_structure_and_no_samples() {
    let cases = [
        ("# {{title}}\n\nMade on {{date}}.\n", "# Wren\n\nMade on TODAY.\n"),
        (
            "\u{feff}---\r\nmade: {{date:YYYY-MM-DD}}\r\n---\r\n## Voice\r\n",
            "---\nmade: TODAY\n---\n\n## Voice\n",
        ),
        (
            "<%* let x = await tp.system.prompt('Job') -%>\n---\njob: <% x %>\naliases: [\"<% tp.file.title %>\"]\n---\n# <% tp.file.title %>\n<% tp.date.now(\"YYYY-MM-DD\") %><% tp.file.cursor() %>\nSays <% tp.user.quote() %>\n",
            "---\njob:\naliases: [Wren]\n---\n\n# Wren\n\nTODAY\n",
        ),
        (
            "---\nstatus: alive | dead\nrace: Human\nlevel: 3\ndead: true\nmet: false\ntags: [template, npc/[kind], person]\n---\n",
            "---\nstatus: active\nrace:\nlevel:\ndead:\nmet: false\n---\n",
        ),
        (
            "---\ntags:\n- npc/[kind]\n- place/[town]\n- template\n- gm-only\nsecret: true\n---\n",
            "---\ntags:\n  - npc\n---\n",
        ),
        (
            "# [NPC Name]\n## Looks\nDescribe them here.\n- **Age**: [how old]\n**Home:** [[some-town]]\nmood:: grim\n### [Date]\n- **Why:** x\n",
            "# Wren\n\n## Looks\n- **Age**:\n**Home:**\nmood::\n",
        ),
        ("## Ties\n| Who | How |\n|---|---|\n| Bob | Brother |\n", "## Ties\n| Who | How |\n|---|---|\n"),
        (
            "## Seen\n```dataview\nLIST FROM [[{{title}}]]\n```\n",
            "## Seen\n```dataview\nLIST FROM [[Wren]]\n```\n",
        ),
        ("%% Fill this in %%\n## GM Notes\nIs a spy.\n## Voice\n{{unclosed\n", "## GM Notes\n\n## Voice\n"),
    ];
    for (template, expected) in cases {
        let text = wren(&[("Templates/NPC.md", template)]);
        assert_eq!(text.replace("\ntags:\n---", "\n---"), expected, "{template}");
    }
}

#[test]
fn a_brief_leaves_out_labels_that_were_never_filled_in() {
    let table = vault(&[(
        "Templates/NPC.md",
        "## Voice\n- **Accent**: [theirs]\n- [[a-rival]]: why\n- **Quirks**: [any]\n",
    )]);
    table.play(&["create-entity npc Wren --body 'Sells eels.'"]);
    lacks(&table.read("People/Wren.md"), &["a-rival"]);
    let brief = table.text("context 'We talk to Wren'");
    has(&brief, &["Sells eels"]);
    lacks(&brief, &["Accent", "Quirks"]);
}

#[test]
fn the_template_is_found_by_settings_name_or_properties() {
    let templater = r#"{"folder_templates": [{"folder": "People", "template": "Meta/a.md"}]}"#;
    let cases: [&[(&str, &str)]; 6] = [
        &[("z_Templates/New Person.md", "## Voice"), ("z_Templates/Place.md", "## Map")],
        &[("Config/templates/npc-template.md", "## Voice")],
        &[("People/_template.md", "## Voice")],
        &[("Vorlagen/Figur.md", "---\ntags: [npc]\n---\n## Voice")],
        &[(".obsidian/templates.json", r#"{"folder": "Meta"}"#), ("Meta/NPC.md", "## Voice")],
        &[
            (".obsidian/plugins/templater-obsidian/data.json", templater),
            ("Meta/a.md", "## Voice"),
            ("Templates/NPC.md", "## Map"),
        ],
    ];
    for notes in cases {
        has(&wren(notes), &["## Voice"]);
    }
    lacks(&wren(&[("_gm/Templates/NPC.md", "## Cult rank")]), &["Cult"]);
}

#[test]
fn a_templates_secret_sections_neither_hide_nor_show_the_callers_words() {
    for template in [
        "# {{title}}\n# Secrets\n## Plans\n",
        "> [!secret]\n> Is a spy\n",
        "**Visibility:** Private\n",
        "%% open\n",
    ] {
        let table = vault(&[("Templates/NPC.md", template)]);
        table.play(&[
            "create-entity npc Wren --body 'Sells eels.\n\n## GM Notes\nHas a knife.'",
            "update-entity Wren --set status=missing --reason Vanished",
        ]);
        let shown = table.text("show Wren");
        has(&shown, &["Sells eels", "Vanished"]);
        lacks(&shown, &["knife"]);
        lacks(&table.read("People/Wren.md"), &["spy"]);
    }
}

#[test]
fn without_a_template_the_neighbours_are_followed() {
    let cases = [
        (["Old.", "Young."], ""),
        (["---\ntype: NPC\n---\n", "---\ntype: NPC\nage: 4\n---\n"], "---\ntype: NPC\n---\n\n# Wren\n"),
        (
            [
                "---\ntags: [npc/major, location/ford, saga]\n---\n",
                "---\ntags: [npc/minor, location/ford, saga]\n---\n",
            ],
            "---\ntags:\n  - npc\n  - saga\n---\n\n# Wren\n",
        ),
        (["# Hob\n## Voice\n## Mill\n## Secrets\n", "# Gus\n## Voice\n## Secrets\n"], "# Wren\n\n## Voice\n"),
    ];
    for ([hob, gus], expected) in cases {
        assert_eq!(wren(&[("People/Hob.md", hob), ("People/Gus.md", gus)]), expected, "{hob}");
    }
}

#[test]
fn every_kind_of_new_note_follows_its_template() {
    let cases = [
        ("Quest", "add-thread Goat --description 'Find the goat'"),
        ("Front", "create-front Cult --impulse 'To spread'"),
        ("Project", "start-project Raft"),
        ("Fact", "record-fact 'The well is sour'"),
        ("Session", "start-session"),
        ("NPC", "create-entity npc Wren --secret --gm"),
    ];
    for (name, line) in cases {
        let table = vault(&[(&format!("Templates/{name}.md"), "---\ntags: [saga]\n---\n## Hooks\n")]);
        let before = table.notes();
        has(&made_by(&table, line)[0].1, &["- saga", "## Hooks"]);
        table.play(&["undo --gm"]);
        assert!(
            table.notes().keys().all(|path| before.contains_key(path) || !path.ends_with(".md")),
            "{line}"
        );
    }
}

#[test]
fn a_session_is_named_like_the_last() {
    let cases = [
        ("Sessions/002.md", "Sessions/003.md"),
        ("Sessions/Session 12 - The Docks.md", "Sessions/Session 13.md"),
        ("Sessions/2024-03-01 Session 4.md", "Sessions/TODAY Session 5.md"),
        ("Sessions/Session 4 (2024-03-01) Fog.md", "Sessions/Session 5 (TODAY).md"),
        ("Sessions/2024-03-01.md", "Sessions/TODAY.md"),
        ("Runden/Sitzung 7.md", "Runden/Sitzung 8.md"),
        ("Runden/4. Sitzung.md", "Runden/5. Sitzung.md"),
        ("Sessions/S09.md", "Sessions/S10.md"),
        ("Sessions/S02E04 Fog.md", "Sessions/S02E05.md"),
        ("Sessions/第4回.md", "Sessions/第5回.md"),
        ("Sessions/session-3-mires-end.md", "Sessions/session-4.md"),
        ("Sessions/The Docks - Session 4.md", "Sessions/Session 5.md"),
        ("Sessions/Arc 2/Session 9.md", "Sessions/Arc 2/Session 10.md"),
        ("Sessions/Session 4/index.md", "Sessions/Session 5/index.md"),
    ];
    for (latest, expected) in cases {
        let table = Table::with(&[(latest, "We played for hours.\n")]);
        assert_eq!(made_by(&table, "start-session")[0].0, expected);
        assert_eq!(made_by(&table, "end-session --summary 'We won.'"), [], "{latest}");
    }
}

#[test]
fn a_session_has_the_keys_and_the_heading_of_the_last() {
    let latest = "---\ntags: [session/saga]\nsession-number: 3\ndate: 2024-03-01\n---\n# Session 3 - Fog\nWe played.\n";
    let made = made_by(&vault(&[("Log/session-3-fog.md", latest)]), "start-session");
    assert_eq!(
        made[0].1,
        "---\ntags:\n  - session/saga\nsession-number: 4\ndate: TODAY\nstart_day: 1\n---\n\n# Session 4\n"
    );
}

#[test]
fn a_published_vault_keeps_facts_and_secrets_off_the_site() {
    let cases = [
        (("quartz.config.ts", ""), "draft: true"),
        ((".obsidian/publish.json", "{}"), "publish: false"),
        (("People/Hob.md", "---\npublish: true\n---\n"), "publish: false"),
        (("People/Hob.md", "---\ndg-publish: true\n---\n"), "dg-publish: false"),
    ];
    for (sign, mark) in cases {
        let table = vault(&[sign, ("Templates/Fact.md", "---\npublish: true\ndg-publish: true\n---\n")]);
        lacks(&made_by(&table, "create-entity npc Wren")[0].1, &[mark]);
        for line in [
            "record-fact 'The well is sour'",
            "record-fact 'The duke is a vampire' --confidential",
            "record-fact 'The abbot is a vampire' --secret",
            "create-entity npc Spy --secret",
            "record-event 'The spy arrives' --secret",
        ] {
            let (path, text) = made_by(&table, line).remove(0);
            has(&text, &[mark]);
            lacks(&path, &["vampire"]);
        }
        has(&table.text("show 'The duke is a vampire'"), &["vampire"]);
        table.play(&["update-entity Wren --set secret=true --gm"]);
        has(&table.read("People/Wren.md"), &[mark]);
        table.sh("dashboard --gm");
        let mut pages =
            table.notes().into_iter().filter(|(path, _)| path.starts_with("_gm/") && path.ends_with(".md"));
        assert_eq!(pages.find(|(_, text)| !text.contains(mark)), None);
    }
    let (path, text) = made_by(&vault(&[]), "record-fact 'The duke is a vampire' --confidential").remove(0);
    has(&path, &["vampire"]);
    lacks(&text, &["publish"]);
}

#[test]
fn the_status_goes_where_the_template_or_the_neighbours_have_it() {
    let cases = [
        ("Templates/NPC.md", "# {{title}}\n- **Status:** Alive\n- **Age:** 3\n", "- **Status:** Alive\n"),
        ("Templates/NPC.md", "## Details\nstatus:: dead\n", "status:: alive\n"),
        ("People/Odo.md", "# Odo\n- **Status:** Dead\n", "- **Status:** Alive\n"),
        ("People/Odo.md", "---\nzustand: verstorben\n---\n", "zustand: lebendig\n"),
    ];
    for (path, text, expected) in cases {
        let made = wren(&[(path, text)]);
        has(&made, &[expected]);
        lacks(&made, &["\nstatus: "]);
    }
}

#[test]
fn a_new_quest_has_its_neighbours_word_for_the_type() {
    let quest = "---\ntyp: Auftrag\nstatus: offen\n---\n";
    let table = vault(&[("Quests/A.md", quest), ("Quests/B.md", quest), ("Quests/C.md", quest)]);
    has(&made_by(&table, "add-thread Turm --description x")[0].1, &["typ: Auftrag\nstatus: offen\n"]);
}

#[test]
fn an_iron_vault_campaign_gets_a_clock_of_the_plugin() {
    let clock = "---\nsegments: 4\nprogress: 1\ntags: [incomplete]\niron-vault-kind: clock\n---\n";
    for note in
        [("Run/Clocks/Doom.md", clock), ("Run/Characters/Ada.md", "---\niron-vault-kind: character\n---\n")]
    {
        let table = vault(&[note]);
        let (path, text) = made_by(&table, "add-thread Relic --segments 6 --description x").remove(0);
        assert_eq!(path, "Run/Clocks/Relic.md");
        let start = "name: Relic\nsegments: 6\nprogress: 0\ntags:\n  - incomplete\niron-vault-kind: clock\n";
        has(&text, &[start, "```iron-vault-clock\n```"]);
        lacks(&text, &["clock_", "type:", "status:"]);
    }
}
