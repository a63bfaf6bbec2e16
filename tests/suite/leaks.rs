//! The word `zqx` is planted in every kind of secret, and no read may show it, whatever has been played.
//!
//! `PROPTEST_CASES=500 cargo test leaks::many` plays more games, and `PROPTEST_SEED` plays other ones.

use palimpsest::{Audience, Error, Reply, Tool};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::moves::{attempt, moves};
use crate::support::*;

/// Returns Seagate with `word` in every kind of secret, repeated this many times.
fn planted(word: &str, times: usize) -> Table {
    let table = Table::seagate();
    let text = vec![format!("{word} token salt"); times].join(" ");
    let secret_parts = format!(
        "\n\n> [!gm] {text}\n> {text}\n\n**Keeper note:** {text}\n\n- **Secret:** {text}\n\nSecret: {text}\n\n<section class=\"secret\">{text}</section>\n\n<!-- gm-only -->\n{text}\n<!-- /gm-only -->\n\nOpen %% {text} %% words.<!-- {text} -->\n\n![[zqx-lair]]\n\n## Secret Backstory\n{text}\n### What Jake Knows\n- {text}\n"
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
            ) + &secret_parts,
        );
    }
    table.edit("canon/scene.md", "present: [", "present: [\"[[zqx-spy]]\", ");
    table.edit("canon/pcs/jake.md", "carried: [", "carried: [zqx-ring, ");
    table.edit("canon/npcs/marlena.md", "\nlinks:\n", "\nlinks:\n  - {to: \"[[zqx-spy]]\", kind: kin}\n");
    table.edit("canon/threads/the-sawn-props.md", "[[scarlet-syndicate]]", "[[zqx-front]]");
    table.edit("canon/facts/lorcan-was-drunk.md", "holders:\n", "holders:\n  - \"[[zqx-spy]]\"\n");
    let names = format!("aliases: [{word} one]\ntriggers: [Marlena, the token]\npinned: true");
    table
        .write("_gm/zqx-lair.md", format!("---\ntype: location\n{names}\nbroken: \"{word}\" x\n---\n{text}"));
    table.write("canon/npcs/zqx-spy.md", format!("---\nsecret: true\n{names}\nlocation: the-salty-sigil\nlinks: [{{to: pip, kind: kin}}]\n---\n{text} [[jorah]]"));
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
    // Time fills the clock above. This one has no pace, so a secret move can always advance it.
    table.write("_gm/threads/zqx-plot.md", format!("---\ndescription: {text}\nclock_segments: 4\n---\n"));
    table
}

/// Each is a secret write, the status that it must end in, a read by the GM, and words that the read must show.
const SECRET_MOVES: [(&str, &str, &str, &str); 12] = [
    (
        "update-relationship pip 1 --toward jake --secret --reason zqx --title zqx-title",
        "applied",
        "show pip",
        "zqx-title",
    ),
    ("advance-clock zqx-plot --gm --reason zqx", "applied", "show zqx-plot", "clock_filled: 1"),
    ("create-entity npc 'Zqx Two' --secret --body zqx-body", "applied", "show zqx-two", "zqx-body"),
    (
        "update-entity marlena --gm --set gm_plan=zqx-plan --set haunt=nowhere",
        "applied",
        "show marlena",
        "zqx-plan",
    ),
    ("create-entity location Quay --gm --body '%% zqx-comment %%'", "applied", "show quay", "zqx-comment"),
    ("reveal zqx-spy --gm --agent --reason zqx", "proposed", "review", "zqx-spy"),
    ("update-entity jorah --secret --append zqx-aside", "applied", "show jorah", "zqx-aside"),
    ("record-event zqx-event --secret", "applied", "log --limit 1", "zqx-event"),
    ("add-mark jake curse zqx-curse --secret --reason zqx", "applied", "show jake", "zqx-curse"),
    ("link-entities elara red-sashes --kind zqx-kind --secret", "applied", "show elara", "zqx-kind"),
    (
        "record-fact 'The zqx-bell is cracked' --name zqx-bell --known-by pip --secret",
        "applied",
        "show zqx-bell",
        "cracked",
    ),
    (
        "add-thread zqx-debt --description zqx-sum --owed-by jake --owed-to pip --due-day 7 --secret",
        "applied",
        "show zqx-debt",
        "zqx-sum",
    ),
];

/// The public moves of a game, and for each of [`SECRET_MOVES`] a number that picks its place among them.
fn games() -> impl Strategy<Value = (Vec<String>, [usize; SECRET_MOVES.len()])> {
    (moves(25), any::<[usize; SECRET_MOVES.len()]>())
}

/// Plays the public moves, whose answers must not leak, with every secret move somewhere among them.
fn play_game(public_moves: &[String], secret_places: &[usize]) -> Table {
    let table = planted("zqx", 1);
    table.commit("Start");
    for (turn, line) in public_moves.iter().enumerate() {
        for (secret_move, place) in SECRET_MOVES.into_iter().zip(secret_places) {
            if place % public_moves.len() == turn {
                make_secret_move(&table, secret_move);
            }
        }
        assert_no_leak(line, table.try_do(&format!("{line} --dry-run")));
        assert_no_leak(line, attempt(&table, line));
    }
    table
}

/// A secret move that was refused would leave nothing to leak, so each must be seen to have worked.
fn make_secret_move(table: &Table, (line, status, gm_read, trace): (&str, &str, &str, &str)) {
    assert_eq!(table.json(line)["status"], status, "{line}");
    has(&table.text(&format!("{gm_read} --gm")), &[trace]);
}

/// Searches all that a call gives back: its JSON, text and warnings, or its error.
#[track_caller]
fn assert_no_leak(call: &str, outcome: Result<Reply, Error>) {
    let answer = match outcome {
        Ok(reply) => format!("{} {} {:?}", reply.json, reply.text, reply.warnings),
        Err(error) => format!("{error:?}"),
    };
    assert!(!answer.to_lowercase().contains("zqx"), "{call} leaks:\n{answer}");
}

/// Returns arguments for a read, made from its schema, so that a new tool is covered once it is registered.
fn arguments_for(tool: Tool) -> Vec<Value> {
    let schema = tool.schema();
    let mut text_keys = Vec::new();
    for (key, property) in schema["properties"].as_object().unwrap() {
        if property["type"] == "string"
            && !["type", "mode", "reason", "turn", "request_id"].contains(&key.as_str())
        {
            text_keys.push(key);
        }
    }
    let required_key =
        text_keys.iter().find(|key| schema["required"].as_array().unwrap().contains(&json!(key)));

    let mut arguments = Vec::new();
    if let Some(&key) = required_key.or(text_keys.first()) {
        let texts = [
            "marlena",
            "jake",
            "lorcan-was-drunk",
            "lair",
            "HEAD",
            "the token, Pip, salt and the spy at Pier Nine",
        ];
        arguments.extend(texts.map(|text| json!({key: text})));
    }
    if schema["properties"].get("session").is_some() {
        arguments.push(json!({"session": 5}));
    }
    let mut in_the_past = if required_key.is_some() { arguments[0].clone() } else { json!({}) };
    in_the_past["as_of"] = json!(4);
    arguments.extend([in_the_past, json!({})]);
    arguments
}

fn is_read(tool: &Tool) -> bool {
    !tool.writes() || ["review", "tidy", "check"].contains(&tool.name())
}

/// Returns the narrator, then the PCs, then the NPCs.
fn audiences(table: &Table) -> Vec<Audience> {
    let people = ["pc", "npc"].into_iter().flat_map(|kind| table.vault.list_entities(Some(kind)).unwrap());
    [Audience::Narrator].into_iter().chain(people.map(|person| Audience::Character(person.path))).collect()
}

/// Returns the reads to try: the narrator and the first PC make every call to a tool, and the others one each.
fn library_reads(table: &Table) -> Vec<(Audience, Tool, Value)> {
    let mut reads = Vec::new();
    for (index, audience) in audiences(table).into_iter().enumerate() {
        for tool in palimpsest::tools().filter(is_read) {
            let mut arguments = arguments_for(tool);
            if index >= 2 {
                arguments = vec![arguments.swap_remove(index % arguments.len())];
            }
            reads.extend(arguments.into_iter().map(|args| (audience.clone(), tool, args)));
        }
    }
    reads
}

fn assert_reads_do_not_leak(table: &Table, reads: impl IntoIterator<Item = (Audience, Tool, Value)>) {
    for (audience, tool, args) in reads {
        let call = format!("{} {args} for {audience:?}", tool.name());
        assert_no_leak(&call, table.vault.with_audience(audience).call(tool.name(), args));
    }
}

/// Covers what only the binary prints, and the files that it exports.
fn assert_binary_does_not_leak(table: &Table) {
    let reads = [
        "catch-up",
        "context token --explain",
        "context Onward --earlier 'Marlena and Pip' --explain",
        "status",
        "recap",
        "log",
        "diff",
        "review",
        "show lair",
        "undo",
        "undo --dry-run",
    ];
    let exports =
        ["dashboard", "adopt", "export lorebook ../out/book.json", "export player ../out/jake --as jake"];
    for line in reads.into_iter().chain(exports) {
        lacks(&printed(&table.run(line)), &["zqx"]);
    }
    for folder in ["../out", "dashboard"] {
        for (path, bytes) in files_in(&table.root.join(folder)) {
            lacks(&format!("{path} {}", String::from_utf8_lossy(&bytes)), &["zqx"]);
        }
    }
}

/// All the reads take far longer than a game does, so each of the many games makes one in this many.
const READ_STRIDE: usize = 29;

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn many_games_show_no_marker((public_moves, secret_places) in games(), first_read in 0..READ_STRIDE) {
        let table = play_game(&public_moves, &secret_places);
        assert_reads_do_not_leak(&table, library_reads(&table).into_iter().skip(first_read).step_by(READ_STRIDE));
        // These reads report what was played, so every game makes them.
        for line in ["log --limit 100", "diff --session 5", "review", "context 'Pip and Jorah'", "undo --dry-run"] {
            assert_no_leak(line, table.try_do(line));
        }
    }
}

proptest! {
    #![proptest_config(seeded(1))]

    #[test]
    fn no_read_shows_a_marker_to_the_narrator_or_any_character((public_moves, secret_places) in games()) {
        let table = play_game(&public_moves, &secret_places);
        assert_reads_do_not_leak(&table, library_reads(&table));
        for audience in audiences(&table) {
            lacks(&format!("{:?}", table.vault.with_audience(audience).list_entities(None)), &["zqx"]);
        }
        assert_binary_does_not_leak(&table);
        has(&table.text("search zqx --gm"), &["zqx"]);
    }
}

proptest! {
    #![proptest_config(seeded(2))]

    #[test]
    fn editing_secret_text_changes_no_context_and_no_search_result(word in "[a-z]{3,9}|Marlena|crates", times in 2..40_usize) {
        let answers = |table: Table| {
            let reads = ["context 'I ask Marlena about the token and the salt crates' --explain", "search 'salt token' --budget 3000", "search Marlenna", "search 'what happened last session?'", "search 'when did we last see Marlena?'", "search 'what is still open?'", "recap", "status", "show marlena"];
            let lines = reads.into_iter().flat_map(|line| [line.to_owned(), format!("{line} --as jake")]);
            lines.map(|line| table.json(&line)).collect::<Vec<_>>()
        };
        prop_assert_eq!(answers(planted("zqx", 1)), answers(planted(&word, times)));
    }
}
