//! The rows about `serve`, in games whose every turn is kept, read, and changes the campaign.

use std::time::Duration;
use std::{env, fs, thread};

use crate::chat::{Chat, ChatServer, time_to_first_token};
use crate::measure::{median, print_figure, print_ratio};
use crate::mock_model;
use crate::played::{full_campaign, turns};
use crate::script::Script;
use crate::workspace::Workspace;

/// About 25,000 tokens.
const LONG_HISTORY: usize = 200;
const SHORT_HISTORY: usize = 40;
const TIMED_TURNS: usize = 41;
/// No one answers a reply sooner than this.
const PLAYERS_PAUSE: Duration = Duration::from_millis(150);
const CLIENTS: usize = 20;
const TURNS_PER_SESSION: usize = 50;

/// The length of the game whose memory is measured. Each of the twenty clients plays a 200th of that.
fn chat_turns() -> usize {
    let turns = env::var("BENCH_CHAT_TURNS").map_or(2000, |text| text.parse().expect("a number of turns"));
    assert!(turns >= 200, "BENCH_CHAT_TURNS must be at least 200");
    turns
}

pub fn rows(workspace: &Workspace) {
    let model_url = mock_model::start();
    let root = workspace.scratch_copy(&full_campaign(workspace), "served");
    let server = ChatServer::start(workspace, &root, &model_url);
    let script = Script::after(turns());
    first_token(&server, &model_url, &script, None);
    first_token(&server, &model_url, &script, Some(script.regular()));
    many_clients(&server, &script);
    drop(server);
    memory(workspace, &model_url);
}

/// Each request goes to the model directly, and then through the server.
fn first_token(server: &ChatServer, model_url: &str, script: &Script, speaker: Option<&str>) {
    let mut chat = Chat::new(if speaker.is_some() { "group" } else { "solo" }, LONG_HISTORY);
    chat.speaker = speaker.map(str::to_owned);
    for turn in 0..LONG_HISTORY / 2 {
        chat.add(&script.question(turn));
    }
    chat.play(&server.url, "I look around");
    let gold = server.gold();
    let (mut ours, mut direct) = (Vec::new(), Vec::new());
    for turn in 1..=TIMED_TURNS {
        thread::sleep(PLAYERS_PAUSE);
        let message = format!("{}, and whether the tide has turned", script.question(chat.turns));
        direct.push(time_to_first_token(model_url, &chat.request(&message)));
        ours.push(chat.play(&server.url, &message));
        assert!(server.wait_for_gold(gold + turn), "turn {turn} was not read once");
    }
    let brief = if speaker.is_some() { "a speaker's own brief" } else { "the narrator's brief" };
    let work = format!("First token through `serve` with {brief}, played {} turns", turns());
    print_ratio(&format!("{work}, against the model alone"), median(&ours), median(&direct), None);
    print_figure("The time that it adds", Some(median(&ours) - median(&direct)), 1, Some(10.0));
}

/// A turn is lost unless the transcript has it once, and its gold was paid.
fn many_clients(server: &ChatServer, script: &Script) {
    let turns_each = chat_turns() / 200;
    let gold = server.gold();
    let play = |client: usize| {
        let mut chat = Chat::new(&format!("client{client}"), SHORT_HISTORY);
        for turn in 0..turns_each {
            chat.play(&server.url, &script.question(client * turns_each + turn));
        }
        // This shows that the last reply was kept.
        chat.play(&server.url, "I leave");
        chat
    };
    let chats: Vec<Chat> = thread::scope(|scope| {
        let clients: Vec<_> = (0..CLIENTS).map(|client| scope.spawn(move || play(client))).collect();
        clients.into_iter().map(|client| client.join().expect("the client played")).collect()
    });
    let played = CLIENTS * turns_each;
    server.wait_for_gold(gold + played);
    let transcripts = server.transcripts();
    let marks = chats.iter().flat_map(|chat| (0..turns_each).map(|turn| chat.mark(turn)));
    let unsaved = marks.filter(|mark| transcripts.matches(mark).count() != 1).count();
    let lost = unsaved.max(server.gold().abs_diff(gold + played));
    print_figure(
        &format!("Turns lost of {played}, from {CLIENTS} clients at once"),
        Some(lost as f64),
        0,
        Some(0.0),
    );
}

/// The game starts from the demo, so that the campaign's own size hides no growth.
fn memory(workspace: &Workspace, model_url: &str) {
    let root = workspace.scratch_path("long-chat");
    fs::create_dir_all(&root).expect("the scratch folder is writable");
    workspace.init_demo(&root);
    let server = ChatServer::start(workspace, &root, model_url);
    let mut chat = Chat::new("long", SHORT_HISTORY);
    let gold = server.gold();
    for turn in 1..=chat_turns() {
        chat.play(&server.url, &format!("I ask Marlena about crate {turn}"));
        assert!(server.wait_for_gold(gold + turn - 1), "turn {} was not read once", turn - 1);
        if turn == chat_turns() / 10 || turn == chat_turns() {
            let work = format!("Resident memory of `serve` at turn {turn}, MB");
            print_figure(&work, server.resident_megabytes(), 0, None);
        }
        if turn % TURNS_PER_SESSION == 0 {
            chat.command(&server.url, &format!("!end Jake asked about the crates up to number {turn}."));
        }
    }
}
