//! `play` with an imported character card.

use serde_json::json;

use crate::endpoint::*;
use crate::play::{play, play_with};
use crate::support::*;

fn import_card(table: &Table, name: &str, creator_notes: &str) {
    let card = json!({"spec": "chara_card_v2", "spec_version": "2.0", "data": {
        "name": name,
        "description": format!("{{{{char}}}} keeps the lighthouse. {}", "The stairs are long and steep. ".repeat(200)),
        "personality": "Dry, and slow to trust.",
        "first_mes": "{{char}} lifts the lamp. \"Who goes there? {{User}}?\"",
        "alternate_greetings": ["The door is ajar, and {{char}} is asleep."],
        "mes_example": "<START>\n{{user}}: Cold night.\n{{char}}: It is the only kind we stock.",
        "system_prompt": "{{original}} Write like a ship's log.",
        "post_history_instructions": "Keep {{char}} terse.{{original}}",
        "creator_notes": creator_notes,
    }});
    table.write("card.json", card.to_string());
    table.sh(&format!("import '{}'", table.root.join("card.json").display()));
}

fn new_campaign() -> Table {
    Table::with(&[("palimpsest.md", ""), ("canon/pcs/wren.md", "---\ntype: pc\nname: Wren\n---\n")])
}

#[test]
fn a_greeting_opens_the_game_and_the_cards_examples_and_instructions_are_sent() {
    // Past 32 KiB, a card is kept in a comment.
    for creator_notes in ["Not for the model. ".to_owned(), "Not for the model. ".repeat(2000)] {
        let (table, endpoint) =
            (new_campaign(), Endpoint::reading([triage(&[]), triage(&[])]).narrating([says("She wakes.")]));
        import_card(&table, "Oda", &creator_notes);
        let output = play(&table, &endpoint, "/switch\nI knock\n");
        has(&output, &["Oda lifts the lamp. \"Who goes there? Wren?\"", "2 greetings", "Oda is asleep."]);
        let prompt = &endpoint.narrator_prompts()[0];
        has(
            prompt,
            &["player's character. Write like a ship's log.", "Wren: Cold night.\nOda: It is the only kind"],
        );
        has(
            prompt,
            &["Oda keeps the lighthouse.", "Dry, and slow to trust.", "(Begin the story.)\nThe door is ajar"],
        );
        assert!(
            prompt.ends_with("I knock\n\n(For the narrator, and no part of the story: Keep Oda terse.)\n")
        );
        lacks(prompt, &["{{", "<START>", "Not for the model", "lifts the lamp"]);
        has(
            &table.read("sessions/session-01.md"),
            &["## Transcript\nThe door is ajar, and Oda is asleep.\n\n> **Wren:** I knock"],
        );

        std::fs::remove_dir_all(table.root.join(".palimpsest/turns")).unwrap();
        lacks(&play(&table, &endpoint, ""), &["lifts the lamp"]);
    }
}

#[test]
fn among_several_cards_the_flag_or_the_scene_chooses() {
    let (table, endpoint) = (new_campaign(), Endpoint::reading([triage(&[]), triage(&[])]));
    import_card(&table, "Oda", "");
    import_card(&table, "Tam", "");
    lacks(&play(&table, &endpoint, ""), &["lifts the lamp"]);
    has(&play_with(&table, &endpoint, "--card tam", "/undo\n"), &["Tam lifts the lamp"]);
    table.play(&["set-scene --present Oda"]);
    has(&play(&table, &endpoint, ""), &["Oda lifts the lamp"]);
}

#[test]
fn a_secret_card_is_not_played() {
    let (table, endpoint) = (new_campaign(), Endpoint::reading([triage(&[])]).narrating([says("Rain.")]));
    import_card(&table, "Oda", "");
    table.sh("update-entity Oda --set secret=true --gm");
    let output = play_with(&table, &endpoint, "--gm", "I knock\n");
    lacks(&(output + &endpoint.narrator_prompts()[0]), &["Oda", "ship's log"]);
}
