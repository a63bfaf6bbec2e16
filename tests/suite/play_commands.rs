//! The commands of `play` that decide proposals, rewrite a turn and end a session.

use serde_json::json;

use crate::endpoint::*;
use crate::play::{SESSION, costs, payment, play, play_with};
use crate::support::*;

fn under_review() -> Table {
    let table = Table::seagate();
    table.edit("palimpsest.md", "automatic", "review");
    table
}

fn quiet(count: usize) -> impl Iterator<Item = Step> {
    (0..count).map(|_| triage(&[]))
}

#[test]
fn the_player_is_told_what_waits_and_decides_it() {
    let readings = [5, 2, 1].into_iter().flat_map(payment);
    let (table, endpoint) = (under_review(), Endpoint::reading(readings).narrating([5, 2, 1].map(costs)));
    let output = play(&table, &endpoint, "/approve\nI pay\n/approve\nI pay again\nAnd again\n/reject\n");
    has(
        &output,
        &["nothing is waiting", "Waiting for you: 1 proposal.", "15 → 10", "Approved", "2 proposals wait"],
    );
    has(&play(&table, &endpoint, "/reject all\n"), &["Waiting for you: 2 proposals.", "Rejected"]);
    assert_eq!(
        (table.field("jake", "gold"), table.text("review")),
        (json!(10), "Nothing is waiting.".to_owned())
    );
}

#[test]
fn an_agent_cannot_decide_through_play_and_a_player_sees_no_secret() {
    let (table, endpoint) = (under_review(), Endpoint::reading([]));
    table.sh("update-entity the-tidewife --set mood=vengeful --agent --gm");
    has(&play_with(&table, &endpoint, "--agent", "/approve\n/reject all\n"), &["an agent cannot approve"]);
    let output = play_with(&table, &endpoint, "--gm", "/review\n/approve\n");
    has(&output, &["touches a secret"]);
    lacks(&output.to_lowercase(), &["tidewife", "vengeful"]);
    has(&table.sh("show the-tidewife --gm"), &["vengeful"]);
}

#[test]
fn an_edited_turn_is_read_again_and_the_old_reply_stays_a_version() {
    let readings = [5, 2, 2, 3].into_iter().flat_map(payment);
    let (table, endpoint) = (Table::seagate(), Endpoint::reading(readings).narrating([costs(5)]));
    let typed =
        "/edit x\nI buy a perl\n/edit It costs you 2 gold.\n/edit message I buy a pearl\n/edit\n\n/status\n";
    has(&play(&table, &endpoint, typed), &["no turn has been played", "Nothing changed.", "gold 13"]);
    has(&table.read(SESSION), &["I buy a pearl\n\nIt costs you 2 gold."]);
    lacks(&table.read(SESSION), &["perl", "costs you 5"]);
    has(&play(&table, &endpoint, "/edit\nIt costs you 3 gold.\n"), &["15 → 12"]);
    has(&play(&table, &endpoint, "/switch 1\n"), &["Version 1 of 3\n\nIt costs you 5 gold."]);
}

#[test]
fn guidance_is_for_one_reply_and_is_no_part_of_the_story() {
    let endpoint = Endpoint::reading(quiet(3)).narrating(["Rain.", "Sun.", "Dusk."].map(says));
    let table = Table::seagate();
    play(&table, &endpoint, "I look up\n/regenerate finer weather\nI wait\n");
    let prompts = endpoint.narrator_prompts();
    has(&prompts[1], &["I look up\n\n(For the narrator, and no part of the story: finer weather)"]);
    lacks(&(table.read(SESSION) + &prompts[2] + &endpoint.reader_prompts().concat()), &["finer weather"]);
}

#[test]
fn continue_finishes_a_broken_reply_and_otherwise_adds_a_beat() {
    let endpoint = Endpoint::reading(payment(5).into_iter().chain(quiet(1))).narrating([
        Step::RunsOut("It costs you"),
        says("5 gold."),
        says("Rain falls."),
    ]);
    let table = Table::seagate();
    has(&play(&table, &endpoint, "I buy\n/continue\n/continue\n"), &["ran out of tokens", "15 → 10"]);
    has(&table.read(SESSION), &["> **Jake:** I buy\n\nIt costs you 5 gold.\n\nRain falls."]);
    has(&endpoint.narrator_prompts()[1], &["I buy\nIt costs you\n(Your reply broke off."]);
    has(&endpoint.narrator_prompts()[2], &["It costs you 5 gold.\n(Go on with the story.)"]);
    play(&table, &endpoint, "/undo\n");
    lacks(&table.read(SESSION), &["Rain falls."]);
    assert_eq!(table.field("jake", "gold"), 10);
}

#[test]
fn end_writes_a_summary_and_the_next_turn_starts_a_session() {
    let down = Step::Raw(404, "", "no such model".to_owned());
    let endpoint = Endpoint::reading(payment(5).into_iter().chain(quiet(1))).narrating([
        costs(5),
        down,
        says("Jake bought a pearl."),
        says("Dawn."),
    ]);
    let table = Table::seagate();
    let output = play(&table, &endpoint, "I buy\n/end\n/end\n/end\n/undo\nI wake\n/end He slept in.\n");
    has(
        &output,
        &[
            "the session goes on",
            "Session 5 ends",
            "has ended already",
            "which has ended",
            "Session 6 starts",
        ],
    );
    has(&table.read(SESSION), &["Jake bought a pearl.", "It costs you 5 gold."]);
    has(&table.read("sessions/session-06.md"), &["I wake\n\nDawn.", "He slept in."]);
    has(&endpoint.narrator_prompts()[2], &["Jake: I buy\n\nNarrator: It costs you 5 gold."]);
    lacks(&endpoint.narrator_prompts()[2], &["The record"]);
    has(&endpoint.narrator_prompts()[3], &["Jake bought a pearl."]);
}

#[test]
fn history_limits_the_earlier_turns_and_a_long_session_is_summed_up_in_parts() {
    let long = |word: &str| says(&format!("{word} {}.", "rain and ".repeat(400)));
    let endpoint = Endpoint::reading(quiet(3)).narrating([long("First"), long("Second"), long("Third")]);
    let endpoint = endpoint.narrating(["Part one.", "Part two.", "All of it."].map(says));
    let table = Table::seagate();
    lacks(&play_with(&table, &endpoint, "--history 100", "One\nTwo\nThree\n/end\n"), &["Part one."]);
    let (_, third) =
        endpoint.requests().into_iter().filter(|(_, body)| body["max_tokens"].is_null()).nth(2).unwrap();
    assert_eq!(third["messages"].as_array().unwrap().len(), 4);
    has(&endpoint.narrator_prompts()[5], &["Earlier in this session: Part two.", "Third rain"]);
    has(&table.read(SESSION), &["All of it."]);
}

#[test]
fn the_player_can_correct_their_note_and_look_things_up() {
    let (table, endpoint) = (Table::seagate(), Endpoint::reading([]));
    let output = play(&table, &endpoint, "/set gold 25\n/set gold\n!status\n/dossier Gareth\n/recap\n");
    has(&output, &["15 → 25", "a name and a value", "Jake has: ", "Seen only in session 3", "# Session 5"]);
    assert_eq!((table.field("jake", "gold"), endpoint.requests().len()), (json!(25), 0));
}

#[test]
fn a_turn_can_be_read_again_until_its_session_ends() {
    let readings = [5, 5].into_iter().flat_map(payment);
    let (table, endpoint) = (Table::seagate(), Endpoint::reading(readings).narrating([costs(5)]));
    play(&table, &endpoint, "I pay\n");
    let record: serde_json::Value = serde_json::from_str(&table.sh("turn show --json")).unwrap();
    let id = record["id"].as_str().unwrap();
    play(&table, &endpoint, &format!("/update {id}\n/end Jake paid up.\n"));
    assert_eq!((table.field("jake", "gold"), endpoint.reader_prompts().len()), (json!(10), 4));

    has(
        &play(&table, &endpoint, &format!("/update {id}\n")),
        &["Last time: Jake paid up.", "which has ended"],
    );
    table.sh("start-session");
    assert!(!table.run(&format!("turn retry {id} --url {}", endpoint.url)).status.success());
    lacks(&table.sh("turn activity"), &["failed"]);
}
