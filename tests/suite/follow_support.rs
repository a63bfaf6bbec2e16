//! A chat client, and a state reader whose answers depend only on what it is asked.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use palimpsest::llm::chat::{ChatGame, ChatOptions, Hints, Notice, Step as Plan};
use palimpsest::llm::endpoint::Endpoint as ReaderEndpoint;
use palimpsest::{Error, Vault};
use regex::Regex;
use serde_json::{Value, json};

use crate::endpoint::*;
use crate::support::*;

pub const KEY: &str = "sk-upstream-0123456789";

/// Reads the sentences that the tests narrate. Its line for the timeline names the place that it was shown, so
/// turns that are read out of order leave other notes.
pub fn read(prompt: &str) -> Step {
    let turn = prompt.rsplit_once("## The turn\n").unwrap().1;
    if prompt.contains("These changes were refused") {
        return changes(&[]);
    }
    let find = |phrase: &str| {
        let start = turn.find(phrase)?;
        let sentence = turn[start..].split('.').next().unwrap();
        Some((sentence, sentence[phrase.len()..].trim()))
    };
    let gold = |amount: &str, sign: i64| {
        let amount: i64 = amount.trim_end_matches(" gold").parse().unwrap();
        json!({"who": "Jake", "resource": "gold", "delta": sign * amount})
    };
    let mut found = Vec::new();
    found.extend(
        find("It costs you ").map(|(quote, amount)| change("adjust_resource", quote, gold(amount, -1))),
    );
    found.extend(find("You earn ").map(|(quote, amount)| change("adjust_resource", quote, gold(amount, 1))));
    found.extend(find("You may win ").map(|(quote, amount)| {
        let mut unsure = change("adjust_resource", quote, gold(amount, 1));
        unsure["confidence"] = "low".into();
        unsure
    }));
    found.extend(find("In comes ").map(|(quote, name)| change("arrival", quote, json!({"name": name}))));
    found.extend(find("You walk to ").map(|(quote, to)| change("set_scene", quote, json!({"location": to}))));
    found.extend(
        find("You find a ")
            .map(|(quote, item)| change("move_item", quote, json!({"item": item, "to": "Jake"}))),
    );
    found.extend(find("A day passes").map(|(quote, _)| change("advance_time", quote, json!({"days": 1}))));
    found.extend(
        find("Warmer grows ")
            .map(|(quote, npc)| change("update_relationship", quote, json!({"npc": npc, "delta": 1}))),
    );
    found
        .extend(find("You take on ").map(|(quote, name)| {
            change("add_thread", quote, json!({"name": name, "description": "A job."}))
        }));
    let Some((_, before)) = prompt.split_once("## Before the turn\n") else { return changes(&found) };
    let place = before.lines().find_map(|line| line.strip_prefix("Place: ")).unwrap();
    match found.first() {
        Some(first) => {
            let event = format!("At {place}: {}", first["quote"].as_str().unwrap());
            says(&json!({"event": event, "changed": ["belongings"]}).to_string())
        }
        None => triage(&[]),
    }
}

/// A chat game on a campaign, and what it has reported.
pub struct Server {
    pub game: ChatGame,
    pub notices: Arc<Mutex<Vec<Notice>>>,
}

impl Server {
    pub fn start(table: &Table, reader: &Endpoint) -> Self {
        Self::open(&table.vault, reader, ChatOptions::default()).unwrap()
    }

    pub fn open(vault: &Vault, reader: &Endpoint, options: ChatOptions) -> Result<Self, Error> {
        Self::watched(vault, reader, options, |_| {})
    }

    pub fn watched(
        vault: &Vault,
        reader: &Endpoint,
        options: ChatOptions,
        watch: impl Fn(&Notice) + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let reader = ReaderEndpoint::new(&reader.url, None, Some(KEY.to_owned()), Duration::from_secs(60))?;
        let notices = Arc::new(Mutex::new(Vec::new()));
        let noted = notices.clone();
        let game = ChatGame::open(vault, reader, options, move |notice| {
            watch(&notice);
            noted.lock().unwrap().push(notice);
        })?;
        Ok(Self { game, notices })
    }

    pub fn count(&self, is_counted: impl Fn(&Notice) -> bool) -> usize {
        self.notices.lock().unwrap().iter().filter(|notice| is_counted(notice)).count()
    }

    /// Sends a chat as SillyTavern does, and has the model give `reply`. Returns what the model was sent, or
    /// the answer to a command.
    pub fn request(&self, chat: &Chat, after: Option<&str>, reply: &str) -> Result<String, Error> {
        let message = |role: &str, text: &str| json!({"role": role, "content": text});
        let mut messages = vec![
            message("system", "Write Narrator's next reply in a fictional chat between Narrator and Jake."),
            message("system", "[Start a new Chat]"),
            message("assistant", "The harbour bell rings, and the story begins."),
        ];
        messages.extend(chat.messages.iter().map(|(role, text)| message(role, text)));
        messages.extend(after.map(|text| message("system", text)));
        Ok(match self.game.begin(&messages, true, &Hints::default())? {
            Plan::Answer(answer) => answer,
            Plan::Forward { messages, request } => {
                self.game.finish(request, &[reply.to_owned()]);
                Value::from(messages).to_string()
            }
        })
    }

    /// Plays a turn, and returns what the model was sent.
    #[track_caller]
    pub fn say(&self, chat: &mut Chat, message: &str, reply: &str) -> String {
        chat.messages.push(("user", message.to_owned()));
        let sent = self.request(chat, None, reply).unwrap();
        chat.messages.push(("assistant", reply.to_owned()));
        sent
    }

    /// Plays one more turn, which shows that the chat so far was kept, and waits for the reader.
    #[track_caller]
    pub fn go_on(&self, chat: &mut Chat) {
        let number = self.count(|_| true) * 1000 + chat.messages.len();
        self.say(chat, &format!("I look about, for time {number}"), &format!("Gull {number} flies by."));
        self.game.wait_for_reader().unwrap();
    }

    /// Starts a chat with these turns after a quiet one, and has them all read.
    #[track_caller]
    pub fn play(&self, turns: &[(&str, &str)]) -> Chat {
        let mut chat = Chat::default();
        self.say(&mut chat, "I sit down by the fire", "The logs crackle in the hearth.");
        for (message, reply) in turns {
            self.say(&mut chat, message, reply);
        }
        self.go_on(&mut chat);
        chat
    }
}

/// The messages after the greeting, each with its role.
#[derive(Debug, Clone, Default)]
pub struct Chat {
    pub messages: Vec<(&'static str, String)>,
}

impl Chat {
    pub fn first_turns(&self, count: usize) -> Self {
        Self { messages: self.messages[..2 * count].to_vec() }
    }
}

/// The path and the text of every note, with the ids of events, blocks, proposals and turns blanked.
pub fn notes_without_ids(table: &Table) -> Vec<(String, String)> {
    let ids = Regex::new(r"\^[0-9a-z]{6}|(?-u:\b)(p-[0-9a-z]{6}|[0-9A-Z]{26}|[0-9a-f]{16})(?-u:\b)").unwrap();
    let blank = |text: &str| ids.replace_all(text, "ID").replace("\"ID\"", "ID");
    let mut notes: Vec<_> = table.notes().iter().map(|(path, text)| (blank(path), blank(text))).collect();
    notes.sort();
    notes
}
