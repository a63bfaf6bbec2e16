//! Playing on through `serve` in a chat that was imported, and what the server says of a campaign that is not set up.

use palimpsest::llm::chat::Notice;
use serde_json::Value;

use crate::chats::{chat, long_chat, new_campaign, said};
use crate::endpoint::*;
use crate::exchange::importing;
use crate::follow_support::*;
use crate::served::{self, Model, Served};
use crate::support::*;

const OLD: [(&str, &str); 2] =
    [("I ask the fare.", "The fare is five coins, she says."), ("I refuse to pay.", "Then you must swim.")];

fn import(table: &Table, played: &Chat) -> Value {
    let mut messages = vec![said("Narrator", "", "The harbour bell rings, and the story begins.")];
    let name = |role: &str| if role == "user" { "Kit" } else { "Narrator" };
    messages.extend(played.messages.iter().map(|(role, text)| said(name(role), "", text)));
    table.json(&importing(table, chat(&messages)))
}

fn start() -> (Table, Endpoint, Server, Chat) {
    let (table, reader) = (Table::seagate(), Endpoint::answering(read));
    let turns = OLD
        .iter()
        .flat_map(|(message, reply)| [("user", message.to_string()), ("assistant", reply.to_string())]);
    let old = Chat { messages: turns.collect() };
    import(&table, &old);
    let server = Server::start(&table, &reader);
    (table, reader, server, old)
}

fn is_remark(notice: &Notice) -> bool {
    matches!(notice, Notice::CannotTell(_) | Notice::AlsoImported { .. })
}

#[test]
fn a_branch_into_the_imported_part_gives_the_gold_back() {
    let (table, _reader, server, mut played) = start();
    server.say(&mut played, "I buy a pearl", "It costs you 5 gold.");
    server.go_on(&mut played);
    assert_eq!(table.field("jake", "gold"), 10);
    let mut branch = played.first_turns(1);
    server.say(&mut branch, "I pay", "It costs you 9 gold.");
    server.go_on(&mut branch);
    assert_eq!(table.field("jake", "gold"), 6);
    assert_eq!(server.count(is_remark), 0);
}

#[test]
fn a_later_export_adds_no_served_turn_and_no_command() {
    let (table, _reader, server, mut played) = start();
    server.say(&mut played, "I buy a *pearl*.\n\nA big one.", "It costs you 5 gold.");
    played.messages.push(("user", "!status".to_owned()));
    let answer = server.request(&played, None, "").unwrap();
    played.messages.push(("assistant", answer));
    server.game.wait_for_reader().unwrap();
    assert_eq!(import(&table, &played)["summary"], "Imported nothing; 7 messages there already");

    // The same words again, played without the server
    played.messages.extend_from_within(4..6);
    has(&import(&table, &played).to_string(), &["Imported 2 messages", "their answers: 2 messages"]);
    let again = import(&table, &played).to_string();
    has(&again, &["Imported nothing"]);
    lacks(&again, &["chat-differs"]);
}

#[test]
fn an_export_that_was_never_served_is_added_from_where_it_is_new() {
    let (table, mut messages) = (new_campaign(), long_chat(12, 100, |_| 50));
    table.json(&importing(&table, chat(&messages[..9])));
    messages[8]["mes"] = "Another swipe.".into();
    messages[9]["mes"] = "!charge".into();
    let receipt = table.json(&importing(&table, chat(&messages)));
    assert_eq!(receipt["summary"], "Imported 4 messages as session 2; 8 there already");
}

#[test]
fn a_swipe_of_the_last_imported_reply_is_reported() {
    let (_table, _reader, server, old) = start();
    let mut played = old.first_turns(1);
    server.say(&mut played, OLD[1].0, "She shrugs, and casts off.");
    server.go_on(&mut played);
    server.go_on(&mut played);
    assert_eq!(server.count(|notice| matches!(notice, Notice::AlsoImported { .. })), 1);
}

/// Plays a payment by a PC with no gold, with no model named, and waits until the server has printed `line`.
fn pay_until(reader: &Endpoint, line: &str) -> String {
    let table = new_campaign();
    table.write("Jake.md", "---\ntype: pc\n---\n");
    let model = Model::listen();
    let mut command = Served::command(&table, &model.url, "");
    command.env("PALIMPSEST_READER_URL", &reader.url);
    let server = Served::spawn(&table, command);
    let lines = ["I buy a pearl", "It costs you 5 gold.", "I leave"];
    for count in [1, 3] {
        let body = served::chat(&lines[..count], false);
        let mut wire = server.send("POST /v1/chat/completions", "", &body);
        model.next().1.respond(200, "", &served::completion(lines[1]));
        assert_eq!(wire.message().status(), 200);
    }
    eventually(|| server.output().contains(line));
    server.output()
}

#[test]
fn a_payment_that_is_not_counted_says_why() {
    let payment = serde_json::json!({"who": "Jake", "resource": "gold", "delta": -5});
    let found = changes(&[change("adjust_resource", "It costs you 5 gold", payment)]);
    let output = pay_until(&Endpoint::reading([triage(&["belongings"]), found]), "Kept ");
    has(&output, &["Jake has no gold set", "nothing changed; Jake's note has no `gold`"]);
}

#[test]
fn a_reader_with_no_model_is_told_what_to_set() {
    let reader = Endpoint::answering(|_| Step::Raw(400, "", "a model is required".to_owned()));
    let output = pay_until(&reader, "was not read");
    has(&output, &["a hosted endpoint will refuse", "start again with --reader-model NAME"]);
}
