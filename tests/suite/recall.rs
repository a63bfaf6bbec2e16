//! Triggers and search.

use crate::support::*;

/// Returns the ids of the notes that the message triggers.
fn triggered(table: &Table, message: &str) -> Vec<String> {
    let choices = table.vault.context(message, 4000).unwrap().included.into_iter();
    choices.filter(|choice| choice.why.starts_with("called up")).map(|choice| choice.id).collect()
}

#[test]
fn triggers_match_whole_words_in_any_script_and_the_longest_wins() {
    let table = Table::with(&[]);
    let triggers =
        ["Ana", "old man", "José", "Ana's shop", "The Well", "李明", "李明华", "アナ", "민수", "Пётр"];
    for (number, trigger) in triggers.iter().enumerate() {
        table.write(&format!("items/n{number}.md"), format!("---\ntriggers: [\"{trigger}\"]\n---"));
    }
    for (message, expected) in [
        ("Hasta mañana", &[][..]),
        ("a bold manner", &[]),
        ("Well, I ask.", &[]),
        ("jose and the OLD  MAN", &["n2", "n1"]),
        ("“Ana’s hat”", &["n0"]),
        ("in Ana’s shop, by the well", &["n3", "n4"]),
        ("Jose\u{301}'s", &["n2"]),
        ("我去找李明说话", &["n5"]),
        ("我去找李明华说话", &["n6"]),
        ("アナは来た", &["n7"]),
        ("アナウンサーが来た", &[]),
        ("민수에게 물어본다", &["n8"]),
        ("ПЕТР пришёл", &["n9"]),
    ] {
        assert_eq!(triggered(&table, message), expected, "{message}");
    }
}

#[test]
fn search_answers_questions_and_puts_names_first() {
    let table = Table::seagate();
    table.play(&["advance-clock the-sawn-props --reason 'A nurse was bribed with oranges'"]);
    for (query, id) in [
        ("Who pulled the miners out?", "session-03"),
        ("Why did Marlena swear that he was in her shop?", "timeline"),
        ("who was bribed", "the-sawn-props"),
        ("the pickpocket", "pip"),
        ("Captain Vos", "captain-voss"),
        ("Elarra", "elara"),
        ("Elara's shop", "gilded-quill"),
    ] {
        let ids: Vec<String> = table.vault.search(query, 2).unwrap().into_iter().map(|hit| hit.id).collect();
        assert!(ids[0] == id || (query.ends_with('?') && ids[1] == id), "{query}: {ids:?}");
    }
    assert!(
        table.json("search Jake --type session")["hits"]
            .as_array()
            .unwrap()
            .iter()
            .all(|hit| hit["path"].as_str().unwrap().starts_with("sessions/"))
    );
    let filled = table.try_do("search Jake --budget 1500").unwrap();
    assert!(filled.json["hits"].as_array().unwrap().len() > 10);
    assert!((1350..=1500).contains(&palimpsest::internals::count_tokens(&filled.text)));
}

#[test]
fn linked_notes_fill_spare_budget_unless_an_index_links_them() {
    let notes = [
        ("items/lamp.md", "It was [[bo]]'s."),
        ("npcs/bo.md", "He trims wicks."),
        ("cast.md", "---\ntype: index\ntriggers: [cast]\n---\n[[bo]]"),
    ];
    let table = Table::with(&notes);
    has(&table.text("context lamp"), &["### Related", "trims wicks"]);
    lacks(&table.text("context cast"), &["trims wicks"]);
}
