//! How a campaign follows a chat: keeping turns, taking them back, and what may fail meanwhile.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::channel;
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use palimpsest::Code;
use palimpsest::llm::chat::{ChatOptions, Notice};
use serde_json::{Value, json};

use crate::endpoint::*;
use crate::follow_support::*;
use crate::play::SESSION;
use crate::support::*;

const PAYS: (&str, &str) = ("I buy a pearl", "It costs you 5 gold.");
const EARNS: (&str, &str) = ("I sweep the floor", "You earn 2 gold.");
const WALKS: (&str, &str) = ("I leave for the docks", "You walk to Pier Nine.");
const MEMORY: &str = ".palimpsest/chat/memory.json";

fn start() -> (Table, Endpoint, Server) {
    let (table, reader) = (Table::seagate(), Endpoint::answering(read));
    let server = Server::start(&table, &reader);
    (table, reader, server)
}

/// A reader that fails until the flag is set.
fn failing_reader() -> (Endpoint, Arc<AtomicBool>) {
    let is_up = Arc::new(AtomicBool::new(false));
    let flag = is_up.clone();
    let refusal = || Step::Raw(401, "", "no credit".to_owned());
    (
        Endpoint::answering(move |prompt| if flag.load(Ordering::SeqCst) { read(prompt) } else { refusal() }),
        is_up,
    )
}

fn gold(table: &Table) -> Value {
    table.field("jake", "gold")
}

fn is_state_kept(notice: &Notice) -> bool {
    matches!(notice, Notice::StateKept { .. })
}

#[test]
fn a_reply_counts_once_it_is_kept_and_loses_its_thinking_and_the_key() {
    let (table, reader, server) = start();
    let mut chat = Chat::default();
    server.say(&mut chat, &format!("I whisper {KEY}"), "<think>Be sly.</think>It costs you 5 gold.");
    server.game.wait_for_reader().unwrap();
    assert_eq!(gold(&table), 15);
    server.go_on(&mut chat);
    assert_eq!(gold(&table), 10);
    has(&table.read(SESSION), &["> **Jake:** I whisper [key]\n\nIt costs you 5 gold."]);
    lacks(&(table.read(SESSION) + &reader.reader_prompts().concat()), &["Be sly", "Gull", KEY]);
}

#[test]
fn a_reply_in_a_group_is_saved_under_its_speakers_name() {
    let (table, reader, server) = start();
    let mut chat = Chat { messages: vec![("user", "I greet them".to_owned())] };
    for (name, reply) in
        [("Marlena", "It costs you 5 gold."), ("Pip", "I saw nothing."), ("Marlena", "Hush.")]
    {
        server.request(&chat, Some(&format!("[Write the next reply only as {name}.]")), reply).unwrap();
        chat.messages.push(("assistant", format!("{name}: {reply}")));
    }
    server.game.wait_for_reader().unwrap();
    has(
        &table.read(SESSION),
        &["I greet them\n\n**Marlena:** It costs you 5 gold.\n\n**Pip:** I saw nothing."],
    );
    has(&reader.reader_prompts().concat(), &["(as Pip) I saw nothing."]);
}

#[test]
fn the_brief_after_a_deletion_has_none_of_the_deleted_turn() {
    let (table, _reader, server) = start();
    let mut chat = server.play(&[PAYS, ("I wave", "In comes Brannoch Tull.")]).first_turns(1);
    has(&table.text("status"), &["Brannoch", "gold 10"]);
    let sent = server.say(&mut chat, "I count my coins", "They shine.");
    assert_eq!(gold(&table), 15);
    has(&sent, &["gold 15"]);
    lacks(&(sent + &table.notes().into_values().collect::<String>()), &["Brannoch", "I buy a pearl"]);
}

#[test]
fn a_branch_that_returns_is_not_paid_for_again_and_an_edit_before_it_is() {
    let (table, reader, server) = start();
    let readings =
        || reader.reader_prompts().iter().filter(|prompt| prompt.contains("Narrator: You earn")).count();
    let mut chat = server.play(&[PAYS, EARNS]);
    server.go_on(&mut chat.first_turns(1));
    assert_eq!((gold(&table), readings()), (json!(15), 2));
    drop(server);
    let server = Server::start(&table, &reader);
    server.go_on(&mut chat);
    assert_eq!((gold(&table), readings()), (json!(12), 2));
    chat.messages[3].1 = "It costs you 7 gold.".to_owned();
    server.go_on(&mut chat);
    assert_eq!((gold(&table), readings()), (json!(10), 4));
}

#[test]
fn a_branch_that_returns_has_the_turns_that_the_client_has_trimmed() {
    let (table, _reader, server) = start();
    let mut chat = server.play(&[PAYS, EARNS]);
    (0..9).for_each(|_| server.go_on(&mut chat));
    let mut other = chat.first_turns(1);
    (0..2).for_each(|_| server.go_on(&mut other));
    assert_eq!(gold(&table), json!(15));

    let mut trimmed = Chat { messages: chat.messages.split_off(chat.messages.len() - 6) };
    let say_trimmed = |chat: &Chat| {
        let as_json = |(role, text): &(&str, String)| json!({"role": role, "content": text});
        let messages: Vec<Value> = chat.messages.iter().map(as_json).collect();
        server.game.begin(&messages, true, &Default::default()).map(drop).unwrap();
    };
    trimmed.messages.push(("user", "I count my coins".to_owned()));
    say_trimmed(&trimmed);
    server.game.wait_for_reader().unwrap();
    assert_eq!(gold(&table), json!(12));
    has(&table.read("sessions/session-05.md"), &[PAYS.0, PAYS.1, EARNS.1]);
}

#[test]
fn the_brief_after_a_return_to_a_branch_has_its_changes() {
    let (_table, _reader, server) = start();
    let mut chat = server.play(&[PAYS, EARNS]);
    server.go_on(&mut chat.first_turns(1));
    has(&server.say(&mut chat, "I count my coins", "They shine."), &["gold 12"]);
}

#[test]
fn the_record_before_a_turn_quotes_neither_that_turn_nor_a_later_one() {
    let (table, (reader, is_up)) = (Table::seagate(), failing_reader());
    let (server, mut chat) = (Server::start(&table, &reader), Chat::default());
    server.say(&mut chat, "I buy a pearl", "Marlena nods at the oyster. It costs you 5 gold.");
    server.say(&mut chat, "I ask for work", "Marlena points at the mop and the oyster. You earn 2 gold.");
    server.say(&mut chat, "I wait", "Rain falls.");
    is_up.store(true, Ordering::SeqCst);
    eventually(|| server.game.wait_for_reader().is_ok());
    let prompts = reader.reader_prompts();
    let analysis = prompts.iter().find(|prompt| prompt.contains("## The record before the turn")).unwrap();
    let (record, turn) = analysis.rsplit_once("## The turn\n").unwrap();
    has(turn, &["nods at the oyster"]);
    lacks(record, &["oyster", "the mop"]);
}

#[test]
fn a_repair_that_is_nonsense_drops_only_the_change_that_was_refused() {
    let table = Table::seagate();
    let reader = Endpoint::answering(|prompt| {
        if prompt.contains("These changes were refused") { says("I am sorry.") } else { read(prompt) }
    });
    let server = Server::start(&table, &reader);
    server.play(&[("I buy a horse", "It costs you 500 gold. You earn 2 gold.")]);
    assert_eq!(gold(&table), 17);
    let drops_one =
        |notice: &Notice| matches!(notice, Notice::Read { receipt, .. } if receipt.dropped.len() == 1);
    assert_eq!(server.count(drops_one), 1);
}

#[test]
fn a_turn_that_is_taken_back_while_it_is_read_changes_nothing() {
    let (table, gate) = (Table::seagate(), Arc::new(Mutex::new(())));
    let held = gate.lock().unwrap();
    let passed = gate.clone();
    let reader = Endpoint::answering(move |prompt| {
        if prompt.contains("Narrator: It costs") {
            drop(passed.lock());
        }
        read(prompt)
    });
    let (server, mut chat) = (Server::start(&table, &reader), Chat::default());
    for (message, reply) in [EARNS, PAYS, WALKS, ("I wait", "Rain falls.")] {
        server.say(&mut chat, message, reply);
    }
    eventually(|| reader.reader_prompts().concat().contains("Narrator: It costs"));
    let mut chat = chat.first_turns(1);
    server.say(&mut chat, "I think again", "You earn 1 gold.");
    drop(held);
    server.go_on(&mut chat);
    assert_eq!(gold(&table), 18);
    lacks(&reader.reader_prompts().concat(), &["Narrator: You walk"]);
}

#[test]
fn proposals_go_with_their_turn_whether_they_wait_or_were_approved() {
    let (table, _reader, server) = start();
    let mut chat = server.play(&[("I roll the dice", "You may win 3 gold.")]);
    table.text("approve --all");
    server.say(&mut chat, "I roll once more", "You may win 8 gold.");
    server.go_on(&mut chat);
    has(&table.text("review"), &["18 → 26"]);
    server.go_on(&mut chat.first_turns(1));
    assert_eq!(gold(&table), 15);
    lacks(&table.notes().into_keys().collect::<String>(), &["/p-"]);
}

#[test]
fn what_a_person_wrote_since_is_kept() {
    let (table, _reader, server) = start();
    let chat = server.play(&[("I wave", "In comes Brannoch Tull.")]);
    table.edit("canon/npcs/brannoch-tull.md", "# Brannoch Tull", "# Brannoch Tull\n\nHe hums.");
    table.edit(SESSION, "In comes Brannoch Tull.", "In comes old Brannoch, dripping.");
    server.go_on(&mut chat.first_turns(1));
    has(&table.read("_gm/undone/brannoch-tull.md"), &["He hums."]);
    has(&table.read(SESSION), &["old Brannoch, dripping"]);
    assert_eq!(server.count(|notice| matches!(notice, Notice::EditKept { .. })), 2);
}

#[test]
fn a_turn_that_another_chat_rests_on_stays_and_never_counts_twice() {
    let (table, _reader, server) = start();
    let mut chat = server.play(&[("I hire a guide", "In comes Brannoch Tull. It costs you 5 gold."), EARNS]);
    let mut other = Chat::default();
    server.say(&mut other, "I tell him a joke", "Warmer grows Brannoch Tull.");
    server.go_on(&mut other);

    server.go_on(&mut chat.first_turns(1));
    assert_eq!((gold(&table), server.count(is_state_kept)), (json!(10), 1));
    lacks(&table.read(SESSION), &["I hire a guide", "I sweep"]);
    server.go_on(&mut chat);
    assert_eq!(gold(&table), 12);
    chat.messages[2].1 = "I hire a guide, at last".to_owned();
    server.go_on(&mut chat);
    assert_eq!((gold(&table), table.read(SESSION).matches("I hire a guide").count()), (json!(12), 1));
}

#[test]
fn an_ended_session_stays_as_it_is_and_the_next_turn_starts_another() {
    let (table, _reader, server) = start();
    let mut chat = server.play(&[PAYS, EARNS]);
    server.game.end_session("A pearl was bought.").unwrap();
    let ended = table.read(SESSION);
    chat.messages[3].1 = "It costs you 5 gold, sadly.".to_owned();
    server.say(&mut chat, WALKS.0, WALKS.1);
    has(&table.text("status"), &["ession 6"]);
    server.go_on(&mut chat);
    assert_eq!((gold(&table), table.read(SESSION)), (json!(12), ended));
    has(&table.read("sessions/session-06.md"), &["You walk to Pier Nine."]);
    lacks(&table.read("sessions/session-06.md"), &["pearl", "sweep"]);
    assert_eq!(server.count(is_state_kept), 2);
}

#[test]
fn an_agents_server_takes_back_its_own_turns_and_keeps_a_transcript_under_any_policy() {
    for (policy, paid) in [("automatic", 10), ("review", 15), ("manual", 15)] {
        let (table, reader) = (Table::seagate(), Endpoint::answering(read));
        table.edit("palimpsest.md", "policy: automatic", &format!("policy: {policy}"));
        let server = Server::open(&table.vault.for_agent(), &reader, ChatOptions::default()).unwrap();
        let chat = server.play(&[PAYS]);
        assert_eq!(gold(&table), paid);
        has(&table.read(SESSION), &["I buy a pearl"]);
        server.go_on(&mut chat.first_turns(1));
        assert_eq!((gold(&table), server.count(is_state_kept)), (json!(15), 0), "{policy}");
        lacks(&table.notes().into_values().collect::<String>(), &["It costs you 5"]);
    }
}

#[test]
fn while_the_reader_is_down_the_chat_goes_on_up_to_the_limit() {
    let (table, (reader, is_up)) = (Table::seagate(), failing_reader());
    let options = ChatOptions { max_backlog: 2, ..ChatOptions::default() };
    let (server, mut chat) = (Server::open(&table.vault, &reader, options).unwrap(), Chat::default());
    for (message, reply) in
        [("I sell my hat", "You earn 9 gold."), ("I buy a boat", "It costs you 20 gold."), EARNS]
    {
        server.say(&mut chat, message, reply);
    }
    has(server.game.wait_for_reader().unwrap_err().message(), &["no credit"]);
    has(&table.read(SESSION), &["I sell my hat", "I buy a boat"]);
    chat.messages.push(("user", "I wait".to_owned()));
    let refusal = server.request(&chat, None, "Rain.").unwrap_err();
    assert_eq!(refusal.code(), Code::Busy);
    has(refusal.message(), &["3 turns", "no credit"]);

    is_up.store(true, Ordering::SeqCst);
    eventually(|| server.game.backlog() == 0);
    assert_eq!(gold(&table), 6);
    server.request(&chat, None, "Rain.").unwrap();
}

#[test]
fn a_turn_that_the_reader_refuses_stops_holding_up_the_rest() {
    let (table, is_willing) = (Table::seagate(), Arc::new(AtomicBool::new(false)));
    let flag = is_willing.clone();
    let reader = Endpoint::answering(move |prompt| {
        if prompt.contains("Narrator: It costs") && !flag.load(Ordering::SeqCst) {
            return Step::Raw(
                400,
                "",
                json!({"error": {"code": "content_filter", "message": "No."}}).to_string(),
            );
        }
        read(prompt)
    });
    let (server, mut chat) = (Server::start(&table, &reader), Chat::default());
    for (message, reply) in [PAYS, EARNS, WALKS] {
        server.say(&mut chat, message, reply);
    }
    eventually(|| server.game.wait_for_reader().is_ok());
    assert_eq!(gold(&table), 17);
    is_willing.store(true, Ordering::SeqCst);
    server.game.update_now().unwrap();
    assert_eq!(gold(&table), 12);
}

#[test]
fn the_next_start_reads_what_was_left_even_if_the_memory_is_damaged() {
    for is_damaged in [false, true] {
        let (table, (reader, is_up)) = (Table::seagate(), failing_reader());
        let (server, mut chat) = (Server::start(&table, &reader), Chat::default());
        for (message, reply) in [PAYS, EARNS, WALKS] {
            server.say(&mut chat, message, reply);
        }
        drop(server);
        if is_damaged {
            table.write(MEMORY, "{\"chats");
        }
        is_up.store(true, Ordering::SeqCst);
        let server = Server::start(&table, &reader);
        eventually(|| server.game.wait_for_reader().is_ok());
        assert_eq!(gold(&table), 12);
        assert_eq!(server.count(|notice| matches!(notice, Notice::Trouble(_))), usize::from(is_damaged));
    }
}

#[test]
fn work_that_a_kill_makes_the_next_start_repeat_counts_once() {
    let (table, reader) = (Table::seagate(), Endpoint::answering(read));
    // A take-back is reported in the middle of its job, so this is the memory that a kill would leave.
    let (path, (sender, memories)) = (table.root.join(MEMORY), channel());
    let server = Server::watched(&table.vault, &reader, ChatOptions::default(), move |notice| {
        if let Notice::TakenBack { .. } = notice {
            let _ = sender.send(fs::read_to_string(&path).unwrap());
        }
    });
    let server = server.unwrap();
    let mut chat = server.play(&[PAYS, EARNS]);
    chat.messages[3].1 = "It costs you 7 gold.".to_owned();
    server.go_on(&mut chat);
    let memory = memories.try_recv().unwrap();
    has(&memory, &["It costs you 7 gold."]);
    drop(server);
    let notes = table.notes();
    table.write(MEMORY, memory);
    for (path, bytes) in
        files_in(&table.root).iter().filter(|(path, _)| path.starts_with(".palimpsest/turns/"))
    {
        let text = String::from_utf8_lossy(bytes);
        table.write(path, text.replace("\"done\"", "\"reading\"").replace("\"undone\"", "\"done\""));
    }
    let readings = || reader.reader_prompts().concat().matches("Narrator: It costs").count();
    let paid_for = readings();
    Server::start(&table, &reader).game.wait_for_reader().unwrap();
    table.assert_notes(&notes);
    assert_eq!(readings(), paid_for);
}

#[test]
fn a_turn_is_taken_back_even_if_its_record_was_deleted() {
    let (table, _reader, server) = start();
    let chat = server.play(&[PAYS]);
    fs::remove_dir_all(table.root.join(".palimpsest/turns")).unwrap();
    server.go_on(&mut chat.first_turns(1));
    assert_eq!(gold(&table), 15);
    lacks(&table.read(SESSION), &["pearl"]);
}

#[test]
fn a_second_server_is_refused_until_the_first_has_closed() {
    let (table, reader, server) = start();
    let refusal = Server::open(&table.vault, &reader, ChatOptions::default()).err().unwrap();
    has(refusal.message(), &["another `serve`"]);
    server.game.close();
    Server::start(&table, &reader).play(&[PAYS]);
    assert_eq!(gold(&table), 10);
}

#[test]
fn a_campaign_that_cannot_be_read_is_an_error_and_loses_no_turn() {
    let (table, _reader, server) = start();
    let mut chat = Chat::default();
    server.say(&mut chat, PAYS.0, PAYS.1);
    chat.messages.push(("user", "I wait".to_owned()));
    let settings = table.read("palimpsest.md");
    table.write("palimpsest.md", "---\npolicy: [\n---\n");
    assert_eq!(server.request(&chat, None, "Rain.").unwrap_err().code(), Code::BadSettings);
    table.write("palimpsest.md", settings);
    server.request(&chat, None, "Rain.").unwrap();
    server.game.wait_for_reader().unwrap();
    assert_eq!(gold(&table), 10);

    server.game.close();
    fs::rename(&table.root, table.home.path().join("moved")).unwrap();
    has(server.request(&chat, None, "Rain.").unwrap_err().message(), &["cannot read the campaign's folder"]);
}

#[test]
fn twenty_clients_at_once_lose_no_turn() {
    let (table, _reader, server) = start();
    thread::scope(|scope| {
        for client in 0..20 {
            let server = &server;
            scope.spawn(move || {
                let mut chat = Chat::default();
                for turn in 0..2 {
                    let reply = format!("You earn 1 gold. That is coin {turn} of client {client}.");
                    server.say(&mut chat, &format!("I am client {client}, at job {turn}"), &reply);
                }
            });
        }
    });
    server.game.wait_for_reader().unwrap();
    assert_eq!((gold(&table), table.read(SESSION).matches("I am client").count()), (json!(35), 20));
}
