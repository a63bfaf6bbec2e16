//! The ways in which people and other tools mark a secret, and the look-alikes that stay public.
//! `ZZZ` stands for secret text, and `Open` for public text.

use crate::support::*;

/// Each rule as `secrets --gm` names it, with parts of a note that it must hide.
const PARTS: &[(&str, &[&str])] = &[
    (
        "divider",
        &[
            "--- GM ONLY ---\n\nZZZ\n\n## ZZZ\nZZZ\n\n--- END GM ONLY ---",
            "=== Secrets ===\nZZZ\n\n=== end secrets ===",
        ],
    ),
    (
        "paired-comments",
        &[
            "<!-- gm-only -->\nZZZ\n\n## ZZZ\n<!-- /gm-only -->",
            "Open <!--GM ONLY-->ZZZ<!--/GM ONLY--> Open",
            "%% gm-only %%\nZZZ\n%% /gm-only %%",
            "%%secret%% ZZZ %%end secret%%",
            "<!-- BEGIN SECRET SECTION -->\nZZZ\n<!-- END SECRET SECTION -->",
            "<!-- dm:start -->\nZZZ\n<!-- dm:end -->",
            "<!-- spoiler -->\nZZZ\n<!-- endspoiler -->",
            "<!-- gmOnly -->\nZZZ\n<!-- end -->",
            "<!-- gm -->\n<!-- spoiler -->\nZZZ\n<!-- /spoiler -->\nZZZ\n<!-- /gm -->",
            "<!-- gm-only until act 3 -->\nZZZ\n<!-- /gm-only -->",
            "<!-- nur SL -->\nZZZ\n<!-- /nur SL -->",
            "<!-- not for players -->\nZZZ\n<!-- / -->",
        ],
    ),
    (
        "secret-callout",
        &[
            "> [!secret|wide]- Hush\n> ZZZ",
            "> [!gm|no-title clean]+\n> ZZZ",
            "> [!note|gm-only] Tides\n> ZZZ",
            "> [!dm-note]\n> ZZZ",
            "> [!gmnote]\n> ZZZ",
            ">[!SPOILER]-\n>ZZZ",
            "> [!hidden]\n> ZZZ",
            "> [!warning] For the GM\n> ZZZ",
            "> [!info] Open\n> > [!private]\n> > ZZZ",
            "> [!spielleiter]\n> ZZZ",
            "```ad-note\nOpen\n\n> [!secret]\n> ZZZ\n```",
        ],
    ),
    (
        "secret-block",
        &[
            "```ad-secret\nZZZ\n```",
            "````ad-gm\n```js\nZZZ\n```\nZZZ\n````",
            "~~~ad-note\ncollapse: closed\ntitle: DM Only\nZZZ\n~~~",
            "> ```ad-spoiler\n> ZZZ\n> ```",
            "```secret\nZZZ\n```",
            "!!! secret \"The well\"\n    ZZZ\n\n    ZZZ",
            "??? note \"GM only\"\n    ZZZ",
            "!!! ad-secret\nZZZ\n--- admonition",
            "!!! note GM notes\nZZZ\n!!!",
            ":::secret\nZZZ\n:::",
            "::: {.gm-only}\n:::tip\nZZZ\n:::\nZZZ\n:::",
            ":::warning[DM only]\nZZZ\n:::",
        ],
    ),
    (
        "secret-html",
        &[
            "<section id=\"secret-a1\" class=\"secret\"><p>ZZZ</p></section>",
            "<p>Open <span class='secret'>ZZZ</span> Open</p>",
            "<DIV CLASS=\"box gm-only\">\n<div>ZZZ</div>\n\nZZZ\n</DIV>",
            "<div\n  class=dmNote>ZZZ</div>",
            "<span data-visibility=\"gm\">ZZZ</span>",
            "<p hidden>ZZZ</p>",
            "<span style=\"display: none\">ZZZ</span>",
            "<gm-only>ZZZ</gm-only>",
            "<details><summary>DM Notes</summary>\nZZZ\n</details>",
            "<details open>\n<summary><b>Spoilers</b></summary>\n\n<details><summary>More</summary>ZZZ</details>\nZZZ\n</details>",
        ],
    ),
    (
        "secret-bbcode",
        &[
            "Open [secret]ZZZ[/secret] Open",
            "[SPOILER=The well]\nZZZ\n\nZZZ\n[/spoiler]",
            "[spoiler]ZZZ|Click here[/spoiler]",
            "[container:gm-only]ZZZ [container:wide]ZZZ[/container] ZZZ[/container]",
            "[section:secret]ZZZ[/section]",
            "[gm] ZZZ [/gm] Open",
        ],
    ),
    ("spoiler", &["Open ||ZZZ|| Open", "||ZZZ||", "Open >!ZZZ!< Open"]),
    (
        "secret-label",
        &[
            "Secret: ZZZ\nZZZ",
            "- Open\n- secret: ZZZ\n  - ZZZ\n- Open",
            "- [ ] GM note: ZZZ",
            "1. DM's note: ZZZ",
            "🔒 Secret 2: ZZZ",
            "Secret (DC 15): ZZZ",
            "Secrets:\n\n- ZZZ\n- ZZZ",
            "Open. Secret: ZZZ",
            "*Secret:* ZZZ",
            "_GM note_: ZZZ",
            "Open *DM note: ZZZ*",
            "==Spoiler:== ZZZ",
            "<b>Secret:</b> ZZZ",
            "<p><strong>GM only</strong>: ZZZ</p>",
            "[b]Secret:[/b] ZZZ",
            "> GM: ZZZ",
            "**DM:** ZZZ",
            "Note to the GM: ZZZ",
            "Secret — ZZZ",
            "- GM only - ZZZ",
            "[GM] ZZZ",
            "(GM only) ZZZ",
            "*GM only*\nZZZ",
            "SECRET\n\nZZZ",
            "Hidden agenda: ZZZ",
            "True name: ZZZ",
            "gmNotes: ZZZ",
            "| Age | Open |\n|---|---|\n| Secret | ZZZ |",
            "Geheimnis: ZZZ",
            "SL-Info: ZZZ",
            "Note du MJ : ZZZ",
            "Для мастера: ZZZ",
            "秘密：ZZZ",
        ],
    ),
    ("secret-remark", &["- Open\n- ZZZ (GM only)\n- Open", "ZZZ [secret]", "- Motive (secret): ZZZ"]),
    (
        "secret-in-brackets",
        &[
            "Open (GM: ZZZ (ZZZ) ZZZ) Open",
            "Open [DM note: ZZZ\nZZZ] Open",
            "Open [secret:: [[ZZZ]]] Open",
            "Open (gm_motive:: ZZZ) Open",
            "Open [trueName:: ZZZ] Open",
            "Open^[Secret: ZZZ] Open",
        ],
    ),
    ("secret-property", &["GM Notes:: ZZZ", "- true-name:: ZZZ", "secretMotive:: ZZZ"]),
    (
        "secret-column",
        &[
            "| Habit | Secret |\n|---|---|\n| Open | ZZZ |",
            "Who | GM notes | Age\n--- | :-: | ---\n[[bo|Bo]] | ZZZ \\| ZZZ | Open",
            "| A | Motive (hidden) |\n|-|-|\n| Open | ZZZ | ZZZ |\n%% ZZZ %%\n| Open | ZZZ",
            "> | A | DM only |\n> |-|-|\n> | Open | ZZZ |",
            "| Clue | Hidden? |\n|-|-|\n| Open | no |\n| ZZZ | yes |",
            "| Clue | Visibility |\n|-|-|\n| Open | all |\n| ZZZ | GM |",
        ],
    ),
    (
        "footnote-not-cited-in-public",
        &[
            "Open[^a] %% see[^b] %%\n\n[^a]: Open\n[^b]: ZZZ\nZZZ\n\n    ZZZ[^c]\n\n[^c]: ZZZ",
            "**Secret:** see [the map][m] ^[ZZZ]\n\n[M]: maps/ZZZ.png \"ZZZ\"",
            "Open[^gm]\n\n[^gm]: ZZZ",
            "[//]: # (ZZZ)",
        ],
    ),
    (
        "secret-heading",
        &[
            "## Spoilers\nZZZ\n## Open",
            "<h2>GM Notes</h2>\n<p>ZZZ</p>\n<h2>Open</h2>",
            "[h2]Secrets[/h2]\nZZZ\n[h3]More[/h3]\nZZZ\n## Open",
            "## For the DM\nZZZ\n## Open",
            "## Plans (GM)\nZZZ\n## Open",
            "## Game Master Info\nZZZ\n## Open",
            "## Nur für den Spielleiter\nZZZ\n## Open",
            "## Réservé au maître du jeu\nZZZ\n## Open",
            "## Заметки мастера\nZZZ\n## Open",
            "## Notas do Mestre\nZZZ\n## Open",
        ],
    ),
    ("flagged-section", &["## The well\n**Visibility:** Admins\n\nZZZ\n## Open"]),
];

const LOOK_ALIKES: &[&str] = &[
    "## Secret Doors\nOpen",
    "Hidden below.\n\nOpen",
    "**GM:** You enter. Open.\n\n**Sam:** I look.\n\n**GM:** Open, a lantern.\n\n**Sam:** I take it.",
    "## Magical Secrets\nOpen",
    "**Magical Secrets:** Open",
    "Magical Secrets: Open",
    "Secret door: Open",
    "Secret-keeper: Open",
    "Secretary: Open",
    "Secrets have a price here: Open",
    "She told him the secret: Open",
    "It is no secret: Open",
    "Keeper: Open",
    "## Keeper of Secrets\nOpen",
    "## The Secret Keeper\nOpen",
    "## The Hidden Grove\nOpen",
    "## Private Quarters\nOpen",
    "A door (secret) leads down. Open",
    "[[Secret: Open]] and [[gm|Open]] and [secret](https://example.org/Open)",
    "- Day 5 · toward [[bo]] 0 → +1 · Secret: Open ^abc123",
    "- Day 5 · moved · She left. GM note: Open (secret)",
    "- %% secret %% ^abc123\n- Open",
    "## Transcript\nGM: Open\n\n**GM:** Open",
    "Secret\\: Open \\<gm> \\[spoiler] \\(secret)",
    "`Secret: Open` and `<div class=\"secret\">`",
    "```\n<!-- gm-only -->\n:::secret\nSecret: Open\n```",
    "```ad-note\ntitle: Secret Doors\nOpen\n```",
    "<section class=\"secret revealed\" id=\"secret-1\">Open</section>",
    "<div class=\"overflow-hidden\" aria-hidden=\"true\">Open</div>",
    "<details><summary>Stats</summary>Open</details>",
    "<!-- check this --> Open <!-- end -->",
    "| Room | Secret Doors |\n|-|-|\n| A | Open |\n|| Open ||a|",
    "Open[^1] [map] %% [^1] %%\n\n[^1]: Open\n\n[map]: Open.png",
    "[Jake]: Open",
    "Visibility: hidden by Open fog",
    "**Visibility:** Public\n\nOpen",
];

fn campaign_of(texts: impl IntoIterator<Item = String>) -> Table {
    let table = Table::with(&[]);
    for (index, text) in texts.into_iter().enumerate() {
        table.write(&format!("canon/npcs/n{index}.md"), text);
    }
    table
}

fn in_note(part: &str) -> String {
    format!("Before.\n\n{part}\n\nAfter.\n")
}

pub fn all_parts() -> impl Iterator<Item = (&'static str, &'static str)> {
    PARTS.iter().flat_map(|(rule, parts)| parts.iter().map(move |part| (*rule, *part)))
}

/// What is wrong with the narrator's view of a note, if anything is.
fn fault(table: &Table, index: usize, source: &str) -> Option<String> {
    let visible = table.try_do(&format!("show n{index}")).map(|reply| reply.text).unwrap_or_default();
    let is_kept = |word: &&str| visible.matches(word).count() == source.matches(word).count();
    let is_right = !visible.contains("ZZZ") && ["Before.", "After.", "Open"].iter().all(is_kept);
    (!is_right).then(|| format!("{source:?} shows as {visible:?}"))
}

#[track_caller]
fn assert_none(faults: impl IntoIterator<Item = String>) {
    let faults: Vec<String> = faults.into_iter().collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn each_marked_part_is_hidden_by_its_rule_with_either_line_ending() {
    for newline in ["\n", "\r\n"] {
        let table = campaign_of(all_parts().map(|(_, part)| in_note(part).replace('\n', newline)));
        assert_none(all_parts().enumerate().filter_map(|(index, (rule, part))| {
            let report = table.text(&format!("secrets n{index} --gm"));
            let unnamed = (!report.contains(&format!("  {rule}  "))).then(|| format!("{part:?}: {report}"));
            fault(&table, index, &in_note(part)).or(unnamed)
        }));
    }
}

#[test]
fn look_alikes_stay_public() {
    let table = campaign_of(LOOK_ALIKES.iter().map(|part| in_note(part)));
    assert_none(
        LOOK_ALIKES.iter().enumerate().filter_map(|(index, part)| fault(&table, index, &in_note(part))),
    );
}

#[test]
fn an_unclosed_opener_hides_the_rest_and_writes_land_before_it() {
    let openers = [
        "<!-- gm-only -->",
        "--- GM ONLY ---",
        "---\nGM ONLY BELOW THIS LINE",
        "**Spoilers below**",
        "ZZZ %% secret %%",
        "<section class=\"secret\">",
        "<details><summary>GM notes",
        "[spoiler]",
        "```ad-secret",
        ":::gm",
        "(GM: ZZZ",
    ];
    let note = |opener: &str| format!("Before.\n\n{opener}\nZZZ\n\n## Chronicle\n- ZZZ\n");
    let table = campaign_of(openers.map(note));
    for (index, opener) in openers.iter().enumerate() {
        table.play(&[&format!("update-entity n{index} --section Notes --append Open")]);
        table.play(&[&format!("update-entity n{index} --section Notes --append After.")]);
        assert_none(fault(&table, index, &format!("{} Open After.", note(opener))));
    }
}

#[test]
fn a_write_lands_outside_each_secret_and_leaves_it_whole() {
    let note = |part: &str| format!("Before.\n\n## Notes\n{part}\n");
    let table = campaign_of(all_parts().map(|(_, part)| note(part)));
    assert_none(all_parts().enumerate().filter_map(|(index, (_, part))| {
        table.play(&[&format!("update-entity n{index} --section Notes --append After.")]);
        // An append goes above the footnotes that close a note.
        has(&table.read(&format!("canon/npcs/n{index}.md")).replace("After.\n\n[", "["), &[part]);
        fault(&table, index, &format!("{} After.", note(part)))
    }));
}

#[test]
fn each_kind_of_part_can_be_revealed_or_says_why_not() {
    let single = || all_parts().filter(|(_, part)| part.matches("ZZZ").count() == 1);
    let table = campaign_of(single().map(|(_, part)| in_note(part)));
    assert_none(single().enumerate().filter_map(|(index, (rule, part))| {
        let line = format!("reveal n{index} --gm --quote ZZZ --reason Told");
        if rule.starts_with("footnote") {
            table.refuses(&line, "ruled-out");
            return None;
        }
        let error = table.try_do(&line).err();
        let visible = table.text(&format!("show n{index}"));
        let is_right = visible.contains("ZZZ") && visible.contains("After.");
        (!is_right).then(|| format!("{part:?} shows as {visible:?}: {error:?}"))
    }));
}

#[test]
fn reveal_takes_off_both_markers_and_nothing_else() {
    for (part, selector, revealed) in [
        ("<!-- gm -->\nA lie.\n<!-- /gm -->", "--quote lie", "A lie."),
        ("A <span class=\"secret\">big</span> lie.", "--section secret", "A big lie."),
        ("```ad-secret\ntitle: The well\nA lie.\n```", "--section 'the well'", "The well\n\nA lie."),
        ("!!! secret\n    A lie.", "--quote lie", "A lie."),
        ("A lie (GM: a big one).", "--quote big", "A lie (a big one)."),
        ("| A | Secret |\n|-|-|\n| b | c |", "--section Secret", "| A | Revealed |\n|-|-|\n| b | c |"),
    ] {
        let table = campaign_of([in_note(part)]);
        table.play(&[&format!("reveal n0 --gm {selector} --reason Told")]);
        has(&table.read("canon/npcs/n0.md"), &[&in_note(revealed)]);
    }
    for part in
        ["<div class=\"gm\">\nA lie. ZZZ.\n</div>", "| A | Secret |\n|-|-|\n| b | A lie. |\n| c | ZZZ |"]
    {
        let table = campaign_of([in_note(part)]);
        table.play(&["reveal n0 --gm --quote lie --reason Told"]);
        has(&table.text("show n0"), &["A lie."]);
        lacks(&table.text("show n0"), &["ZZZ"]);
    }
}

#[test]
fn a_flag_or_tag_in_any_spelling_hides_its_note_until_it_is_revealed() {
    let properties = [
        "gm_only: true",
        "gmOnly: yes",
        "DM-Only: true",
        "GM only: true",
        "private: true",
        "is_private: 1",
        "isSecret: true",
        "hidden: true",
        "spoiler: true",
        "geheim: true",
        "player_visible: false",
        "known_to_players: false",
        "visibility: private",
        "Visibility: [GM only]",
        "visibility: Game Master",
        "visibility: SL",
        "audience: dm",
        "tags: #secret",
        "tags: npc #gm-only",
        "tags:\n  - npc\n  - #secret",
        "tags: npc gm-only",
        "tags: \"#npc #GMOnly\"",
        "tags: [npc, spoiler/act-3]",
    ];
    let bodies =
        ["# Odo\n\n- **Type:** NPC\n- **Visibility:** Private\n\n## Entry\n", "## Notes\ngm_only:: true\n\n"];
    let starts: Vec<_> = properties
        .map(|line| format!("---\n{line}\n---\n"))
        .into_iter()
        .chain(bodies.map(Into::into))
        .collect();
    let table = campaign_of(starts.iter().map(|start| format!("{start}ZZZ\n")));
    table.write("canon/npcs/broken.md", "---\ntags: [npc, #secret]\n---\nZZZ\n");
    assert_eq!(table.json("list"), Table::with(&[]).json("list"));
    for index in 0..starts.len() {
        has(&table.text(&format!("secrets n{index} --gm")), &["secret-note"]);
        table.play(&[&format!("reveal n{index} --gm --reason Told")]);
        has(&table.text(&format!("show n{index}")), &["ZZZ"]);
    }
    table.play(&["update-entity n0 --gm --set private=true"]);
    table.refuses("show n0", "unknown-name");
}

#[test]
fn a_secret_key_in_any_spelling_is_hidden_and_its_look_alikes_are_not() {
    let properties = [
        "gmNotes: ZZZ",
        "GMNotes: ZZZ",
        "gmnotes: ZZZ",
        "DM Notes: ZZZ",
        "\"GM's notes\": ZZZ",
        "notes-gm: ZZZ",
        "_gm: ZZZ",
        "secretMotive: ZZZ",
        "dark_secret: ZZZ",
        "true_name: ZZZ",
        "realName: ZZZ",
        "hidden agenda: ZZZ",
        "private: ZZZ",
        "keeper_notes: ZZZ",
        "sl_notizen: ZZZ",
        "Секрет: ZZZ",
        "mind: {mood: Open, inner: {gmNotes: ZZZ}}",
        "cult: {gm_only: true, god: ZZZ}",
        "debts: [{item: Open}, {item: ZZZ, hidden: true}, {item: ZZZ, visibility: gm}]",
        "motto: Open <span class=\"secret\">ZZZ</span>",
        "motto: Open <!-- gm -->ZZZ<!-- /gm -->",
        "publish: false",
        "draft: true",
        "private: false",
        "visibility: public",
        "confidential: true\ntruth: Open",
        "keeper: Open\nsecretary: Open\nmagical_secrets: Open\ndmg: Open\nslots: Open",
        "tags: [secret-society, hidden-village] # not secret",
    ];
    let note = |line: &str| format!("---\n{line}\n---\nBefore.\n");
    let table = campaign_of(properties.map(note));
    assert_none(properties.iter().enumerate().filter_map(|(index, line)| fault(&table, index, &note(line))));
    for (index, key) in [(0, "notes"), (5, "notes_gm"), (9, "trueName")] {
        table.play(&[&format!("reveal n{index} --gm --property {key} --reason Told")]);
        has(&table.text(&format!("show n{index}")), &["ZZZ"]);
    }
}

#[test]
fn a_setting_exempts_a_label_or_adds_one() {
    let note = in_note("GM: Open\n\nTwist: ZZZ\n\n<div class=\"twist\">ZZZ</div>");
    let table = campaign_of([note.clone()]);
    table.write("palimpsest.md", "---\npublic_headings: [GM]\nsecret_headings: [Twist]\n---\n");
    assert_none(fault(&table, 0, &note));
}

#[test]
fn no_property_that_the_program_uses_is_secret_by_accident() {
    let mut keys = palimpsest::internals::secret_property_keys();
    keys.retain(|key| !key.starts_with("gm_"));
    // `spoiler` is written only in proposals, which are secret notes.
    assert_eq!(keys, ["secret", "spoiler"]);
}

#[test]
fn conflict_markers_do_not_end_a_secret() {
    for ours in ["ZZZ\n\nZZZ", "ZZZ\n## Kin\nA sister."] {
        let note = format!("Open\n\n## Secrets\n<<<<<<< HEAD\n{ours}\n=======\nZZZ\n>>>>>>> theirs\nZZZ\n");
        let shown = campaign_of([note]).text("show n0");
        has(&shown, &["Open"]);
        lacks(&shown, &["ZZZ"]);
    }
}

#[test]
fn a_label_hides_the_rest_of_a_value_and_a_list_of_people_is_no_transcript() {
    for note in [
        "---\ndescription: 'Open. Secret: ZZZ'\n---\n",
        "---\nrole: 'Open (GM: ZZZ)'\n---\n",
        "Name: Open\nQuote: I bake.\n\nGM: ZZZ poisons you.\n\nName: Hob\nQuote: We brew.\n\nGM: ZZZ spies.\n",
    ] {
        let table = campaign_of([note.to_owned()]);
        has(&table.text("show n0"), &["Open"]);
        lacks(&(table.text("show n0") + &table.text("search ZZZ")), &["ZZZ"]);
    }
}

#[test]
fn a_bracket_that_was_left_open_does_not_cut_a_later_secret_short() {
    let note = "# Ana\n\nShe cooks (GM note: badly\n\n- Secret: 1) she spies, for Voss\n\nShe sings.\n";
    let shown = Table::with(&[("palimpsest.md", ""), ("npcs/ana.md", note)]).text("show ana");
    has(&shown, &["She cooks", "She sings."]);
    lacks(&shown, &["badly", "spies", "Voss"]);
}
