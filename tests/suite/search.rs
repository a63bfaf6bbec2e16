//! Questions about time, prose in properties, markup, and the order of hits.

use serde_json::Value;

use crate::support::*;

fn played() -> Table {
    Table::with(&[
        ("pcs/Ada Finch.md", "A sailor."),
        ("npcs/Wren Tallow.md", "An eel seller."),
        ("lore/The Last Flood.md", "What happened in the last flood is still an open wound."),
        ("threads/The Debt.md", "---\ndescription: The ferryman wants paying.\n---\n"),
        ("sessions/Session 1.md", "We left home."),
        ("sessions/Session 2.md", "We met Wren at the ford."),
        ("sessions/Session 3.md", "Wren was arrested at the toll house."),
        (
            "sessions/Session 4.md",
            "We rowed out.\n\nThe keeper sold us oil.\n\nWe ended on the stairs.\n\n## Open questions\n\
             - [ ] Who cut the rope?\n- [x] Buy oil\n\n## GM Notes\nThe keeper is a lookout.\n",
        ),
    ])
}

fn hits(table: &Table, query: &str) -> Vec<Value> {
    table.json(&format!("search \"{query}\""))["hits"].as_array().unwrap().clone()
}

#[test]
fn questions_about_time_are_answered_first() {
    let table = played();
    for (query, answer) in [
        ("What happened in session 3?", "arrested"),
        ("what happened in the first session", "left home"),
        ("the 2nd session", "at the ford"),
        ("What did the keeper sell last session?", "sold us oil"),
        ("When did we last see Wren?", "arrested"),
        ("When did we first see Wren Tallow?", "at the ford"),
        ("How did we meet Wren?", "at the ford"),
        ("Wann haben wir Wren zuletzt gesehen?", "arrested"),
        ("¿Cuándo vimos a Wren por primera vez?", "at the ford"),
        ("What is still open?", "Who cut the rope"),
        ("What is unresolved with the ferryman?", "wants paying"),
        ("the last flood", "open wound"),
        ("Is the wound still open?", "open wound"),
    ] {
        let hits = hits(&table, query);
        assert!(hits[0]["text"].as_str().unwrap().contains(answer), "{query}: {hits:?}");
        assert!(hits.is_sorted_by(|a, b| a["score"].as_f64() >= b["score"].as_f64()), "{query}");
    }
    assert!(
        hits(&table, "What did the keeper do when he met Wren?").iter().all(|hit| hit["answers"].is_null())
    );
    let open = table.text("search 'any loose ends?'");
    has(&open, &["Who cut the rope", "The Debt"]);
    lacks(&open, &["Buy oil"]);
}

#[test]
fn the_last_session_is_found_in_many_languages_and_keeps_its_secrets() {
    let table = played();
    for query in [
        "What happened last session?",
        "previously",
        "Where did we leave off?",
        "Was ist in der letzten Sitzung passiert?",
        "Que s'est-il passé la dernière fois ?",
        "¿Qué pasó en la sesión anterior?",
        "Что было в прошлый раз?",
        "前回は何があった?",
    ] {
        let text = table.text(&format!("search \"{query}\""));
        assert!(
            text.starts_with("sessions/Session 4.md") && text.contains("on the stairs"),
            "{query}: {text}"
        );
        lacks(&text, &["lookout", "flood"]);
    }
    lacks(&table.text("search 'What happened last session?' --as Wren"), &["stairs"]);
}

#[test]
fn the_text_is_in_the_notes_order_and_the_json_is_best_first() {
    let table =
        Table::with(&[("log.md", "First we rowed with Hob.\n\nThe storm came.\n\nFinally Hob drowned.")]);
    assert_eq!(
        table.text("search 'Hob drowned'"),
        "log.md\nFirst we rowed with Hob.\nThe storm came.\nFinally Hob drowned."
    );
    assert_eq!(hits(&table, "Hob drowned")[0]["position"], 2);
}

#[test]
fn prose_in_a_property_is_searched_unless_it_names_a_secret() {
    let note = |hidden: &str| {
        format!(
            "---\n{hidden}synopsis: We catch [[Hob]] smuggling.\nreward: [A pearl comb]\ngm_plan: Burn the pier\n---\nA fight."
        )
    };
    let table = Table::with(&[
        ("npcs/Hob.md", "Rows."),
        ("_gm/npcs/Drowned Queen.md", "Waits."),
        ("log.md", &note("")),
    ]);
    assert_eq!(hits(&table, "smuggling")[0]["text"], "We catch Hob smuggling.");
    assert_eq!(hits(&table, "pearl")[0]["heading"], "reward");

    let reads = || ["pearl", "fight", "queen", "pays smuggling", "pier"].map(|query| hits(&table, query));
    let before = reads();
    assert!(before[2].is_empty() && before[4].is_empty());
    for hidden in [
        "twist: The [[Drowned Queen]] pays in pearls\n",
        "twist: Drowned Queen\n",
        "twist: Drowned Queen %%really%%\n",
        "description: The [[_gm/unwritten|queen]] pays\n",
    ] {
        table.write("log.md", note(hidden));
        assert_eq!(reads(), before, "{hidden}");
        has(&table.text("search queen --gm"), &["log.md"]);
    }
}

#[test]
fn markup_is_no_hit() {
    let body = "![[goblin map.png]]\n\nGulls. `INPUT[toggle:goblin]`\n\n> [!tip] Quay\n> Mind the tar.\n\n\
                ```statblock\nname: Goblin\n\nhp: 7\n```\n\n```ad-note\nA wet rope.\n```\n";
    let table = Table::with(&[("Harbour.md", body)]);
    assert!(hits(&table, "goblin hp").is_empty());
    assert_eq!(table.text("search tar"), "Harbour.md\nGulls.\nQuay\nMind the tar.\nA wet rope.");
}

#[test]
fn the_talk_around_a_match_in_a_transcript_is_found() {
    let mut turns: Vec<String> = (0..400).map(|number| format!("Sam: Line {number}.")).collect();
    turns[100] = "Matt: The obsidian dagger is cursed.".to_owned();
    turns[300] = "Kim: I draw a dagger.".to_owned();
    let table = Table::with(&[("talk.md", &turns.join("\n\n"))]);
    let text = table.text("search 'cursed obsidian dagger' --limit 15");
    has(&text, &["is cursed", "Line 95.", "Line 105."]);
    lacks(&text, &["Line 299."]);
}

#[test]
fn a_lie_a_confidence_and_a_closed_thread_are_marked() {
    let table = crate::cold_start::new_game();
    table.play(&[
        "record-fact 'The eels were fresh' --truth false --told-by sela --told-to ines",
        "record-fact 'The eels came from the drain' --truth unknown --confidential --known-by sela",
        "record-fact 'The eels cost a penny' --common",
        "add-thread Supper --description 'Ines needs eels'",
        "resolve-thread supper --reason Fed",
    ]);
    let caution =
        |text: &str| hits(&table, "eels").iter().find(|hit| hit["text"] == text).unwrap()["caution"].clone();
    assert_eq!(caution("The eels were fresh"), "this is false");
    assert_eq!(caution("The eels came from the drain"), "this may not be true, confidential");
    assert_eq!(caution("The eels cost a penny"), Value::Null);
    assert_eq!(caution("Ines needs eels"), "resolved");
    has(&table.text("search eels"), &[".md (this is false)\nThe eels were fresh"]);
    let as_ines = table.text("search eels --as ines");
    has(&as_ines, &["were fresh"]);
    lacks(&as_ines, &["false"]);
}
