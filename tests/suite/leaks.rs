//! No marker planted in a secret comes out of any read, whatever has been played.

use palimpsest::{Audience, Tool};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::moves::{attempt, moves};
use crate::support::*;

/// Seagate with `word` in every kind of secret, `times` over.
fn planted(word: &str, times: usize) -> Table {
    let table = Table::seagate();
    let text = vec![format!("{word} token salt"); times].join(" ");
    let parts = format!(
        "\n\n> [!gm] {text}\n> {text}\n\n**Keeper note:** {text}\n\n- **Secret:** {text}\n\nOpen %% {text} %% words.<!-- {text} -->\n\n![[zqx-lair]]\n\n## Secret Backstory\n{text}\n### What Jake Knows\n- {text}\n"
    );
    for path in [
        "npcs/marlena",
        "npcs/pip",
        "npcs/jorah",
        "pcs/jake",
        "locations/pier-nine",
        "threads/missing-shipment",
        "facts/lorcan-was-drunk",
        "premise",
        "timeline",
        "open-threads",
        "scene",
    ] {
        let path = format!("canon/{path}.md");
        table.write(
            &path,
            table.read(&path).replacen(
                "---\n",
                &format!("---\ngm_plan: {text}\nsecret_list: [{text}]\nhaunt: \"[[zqx-lair]]\"\n"),
                1,
            ) + &parts,
        );
    }
    table.edit("canon/scene.md", "present: [", "present: [\"[[zqx-spy]]\", ");
    table.edit("canon/pcs/jake.md", "carried: [", "carried: [zqx-ring, ");
    table.edit("canon/npcs/marlena.md", "\nlinks:\n", "\nlinks:\n  - {to: \"[[zqx-spy]]\", kind: kin}\n");
    table.edit("canon/threads/the-sawn-props.md", "[[scarlet-syndicate]]", "[[zqx-front]]");
    table.edit("canon/facts/lorcan-was-drunk.md", "holders:\n", "holders:\n  - \"[[zqx-spy]]\"\n");
    let common = format!("aliases: [{word} one]\ntriggers: [Marlena, the token]\npinned: true");
    table.write(
        "_gm/zqx-lair.md",
        format!("---\ntype: location\n{common}\nbroken: \"{word}\" x\n---\n{text}"),
    );
    table.write("canon/npcs/zqx-spy.md", format!("---\nsecret: true\n{common}\nlocation: the-salty-sigil\nlinks: [{{to: pip, kind: kin}}]\n---\n{text} [[jorah]]"));
    table.write("canon/items/zqx-ring.md", format!("---\nvisibility: gm\nowner: jake\n---\n{text}"));
    table.write(
        "gm/zqx-front.md",
        format!("---\ntype: front\ndays_per_segment: 1\ndark_future: {text}\n---\n"),
    );
    table.write(
        "canon/facts/zqx-fact.md",
        format!("---\ntags: [secret]\ncommon: true\nholders: [jake]\n---\n{text}"),
    );
    let thread = format!(
        "description: {text}\nowed_by: jake\nowed_to: pip\nfront: scarlet-syndicate\nclock_segments: 2\ndays_per_segment: 1\ndue_day: 6"
    );
    table.write("_gm/threads/zqx-thread.md", format!("---\n{thread}\n---\n"));
    table
}

const SECRET_MOVES: [&str; 6] = [
    "update-relationship pip 1 --secret --reason zqx --title zqx",
    "advance-clock zqx-thread --gm --reason zqx",
    "create-entity npc 'Zqx Two' --secret --body zqx",
    "update-entity marlena --gm --set gm_plan=zqx --set haunt=nowhere",
    "create-entity location Quay --gm --body '%% zqx %%'",
    "reveal zqx-spy --gm --agent --reason zqx",
];

/// Calls for a read, made from its schema, so that a new tool is covered as soon as it is registered.
fn calls(tool: Tool) -> Vec<Value> {
    let schema = tool.schema();
    let texts = schema["properties"].as_object().unwrap().iter().filter(|(key, own)| {
        own["type"] == "string" && !["type", "mode", "reason", "turn", "request_id"].contains(&key.as_str())
    });
    let required = |key: &str| schema["required"].as_array().unwrap().contains(&json!(key));
    let first = texts.clone().find(|(key, _)| required(key)).or(texts.clone().next());
    let names = [
        "marlena",
        "jake",
        "lorcan-was-drunk",
        "lair",
        "HEAD",
        "the token, Pip, salt and the spy at Pier Nine",
    ];
    let with_name = first.into_iter().flat_map(|(key, _)| names.map(|name| json!({key: name})));
    let with_session = schema["properties"].get("session").map(|_| json!({"session": 5}));
    with_name.chain(with_session).chain([json!({})]).collect()
}

fn everything_said(outcome: Result<palimpsest::Reply, palimpsest::Error>) -> String {
    match outcome {
        Ok(reply) => format!("{} {} {:?}", reply.json, reply.text, reply.warnings),
        Err(error) => format!("{error:?}"),
    }
}

fn is_read(tool: &Tool) -> bool {
    !tool.writes() || ["review", "tidy", "check"].contains(&tool.name())
}

proptest! {
    #![proptest_config(seeded(2))]

    #[test]
    fn no_read_shows_a_marker_to_the_narrator_or_any_character(lines in moves(25)) {
        let table = planted("zqx", 1);
        table.commit("Start");
        for (line, secret) in lines.iter().zip(SECRET_MOVES.iter().map(Some).chain(std::iter::repeat(None))) {
            lacks(&everything_said(table.try_do(&format!("{line} --dry-run"))), &["zqx"]);
            lacks(&everything_said(attempt(&table, line)), &["zqx"]);
            secret.into_iter().for_each(|line| drop(table.try_do(line)));
        }
        let people = ["pc", "npc"].into_iter().flat_map(|kind| table.vault.list_entities(Some(kind)).unwrap());
        for (turn, audience) in [Audience::Narrator].into_iter().chain(people.map(|who| Audience::Character(who.path))).enumerate() {
            let vault = table.vault.with_audience(audience);
            for tool in palimpsest::tools().filter(is_read) {
                // The narrator and the PC make every call to a tool; the others take one each, in turn.
                let calls = calls(tool);
                let own = if turn < 2 { &calls[..] } else { &calls[turn % calls.len()..][..1] };
                own.iter().for_each(|args| lacks(&everything_said(vault.call(tool.name(), args.clone())), &["zqx"]));
            }
            lacks(&format!("{:?}", vault.list_entities(None)), &["zqx"]);
        }
        for line in ["context token --explain", "status", "log", "diff", "review", "show lair", "undo", "undo --dry-run"] {
            lacks(&printed(&table.run(line)), &["zqx"]);
        }
        for line in ["dashboard", "adopt", "export lorebook ../out/book.json", "export player ../out/jake --as jake"] {
            lacks(&printed(&table.run(line)), &["zqx"]);
        }
        for (path, bytes) in ["../out", "dashboard"].into_iter().flat_map(|folder| files_in(&table.root.join(folder))) {
            lacks(&format!("{path} {}", String::from_utf8_lossy(&bytes)), &["zqx"]);
        }
        has(&table.text("search zqx --gm"), &["zqx"]);
    }

    #[test]
    fn editing_secret_text_changes_no_context_and_no_search_result(word in "[a-z]{3,9}|Marlena|crates", times in 2..40_usize) {
        let answers = |table: Table| {
            let reads = ["context 'I ask Marlena about the token and the salt crates' --explain", "search 'salt token' --budget 3000", "search Marlenna", "show marlena"];
            let lines = reads.into_iter().flat_map(|line| [line.to_owned(), format!("{line} --as jake")]);
            lines.map(|line| table.json(&line)).collect::<Vec<_>>()
        };
        prop_assert_eq!(answers(planted("zqx", 1)), answers(planted(&word, times)));
    }
}
