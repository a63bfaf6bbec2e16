//! A simulated chat program and its player, which sends what SillyTavern or a plain client would.

use proptest::prelude::*;
use serde_json::{Value, json};

const GREETING: &str = "*Maren coils a wet rope.* \"Coming?\"";
const NOTE: &str = "Keep it raining, whatever happens.";
/// More neighbouring messages than this count as hidden, and not as deleted.
const MAX_DELETED: usize = 2;

/// How the client builds its requests.
#[derive(Debug, Clone, Default)]
pub struct Style {
    /// SillyTavern's main prompt, history marker and greeting. The options below it need it.
    pub is_tavern: bool,
    /// How many of the last messages are sent, if not all
    pub window: Option<usize>,
    /// An injected note's role and depth
    pub note: Option<(&'static str, usize)>,
    /// Some of the player's lines are the same
    pub repeats: bool,
    pub has_names: bool,
    /// Semi-strict post-processing
    pub is_fused: bool,
}

/// What the player does. A number picks a message or a branch.
#[derive(Debug, Clone)]
pub enum Move {
    Send,
    SendEmpty,
    Swipe,
    SwipeBack,
    Continue { has_nudge: bool },
    Edit(usize),
    Delete(usize),
    DeleteFrom(usize),
    Branch(usize),
    Return(usize),
    NewChat,
    Summarise,
    Command,
}

pub fn styles() -> impl Strategy<Value = Style> {
    let note = (prop::sample::select(&["system", "user", "assistant"][..]), 0..5usize);
    (any::<[bool; 4]>(), prop::option::of(6..14usize), prop::option::of(note)).prop_map(
        |([is_tavern, repeats, has_names, is_fused], window, note)| Style {
            is_tavern,
            window,
            note,
            repeats,
            has_names: is_tavern && has_names,
            is_fused: is_tavern && is_fused,
        },
    )
}

pub fn moves() -> impl Strategy<Value = Move> {
    prop_oneof![
        8 => Just(Move::Send),
        1 => Just(Move::SendEmpty),
        2 => Just(Move::Swipe),
        1 => Just(Move::SwipeBack),
        1 => any::<bool>().prop_map(|has_nudge| Move::Continue { has_nudge }),
        2 => (0..64usize).prop_map(Move::Edit),
        1 => (0..64usize).prop_map(Move::Delete),
        1 => (0..64usize).prop_map(Move::DeleteFrom),
        1 => (0..64usize).prop_map(Move::Branch),
        1 => (0..64usize).prop_map(Move::Return),
        1 => prop_oneof![Just(Move::NewChat), Just(Move::Summarise), Just(Move::Command)],
    ]
}

#[derive(Debug, Clone)]
struct Message {
    is_player: bool,
    text: String,
    /// Earlier swipes
    others: Vec<String>,
    /// A command, or its answer
    is_command: bool,
}

impl Message {
    fn new(is_player: bool, text: String) -> Self {
        Self { is_player, text, others: Vec::new(), is_command: false }
    }
}

/// Takes a request's messages and whether it is streamed, and returns the reply.
pub type Server<'a> = &'a mut dyn FnMut(Vec<Value>, bool) -> String;

/// It makes only the moves that a server can follow: it leaves a chat's first exchange in place, and it
/// changes only what its next request shows.
#[derive(Debug, Default)]
pub struct Client {
    style: Style,
    /// Without the greeting
    chat: Vec<Message>,
    branches: Vec<Vec<Message>>,
    /// The exchanges of the chats that were left for a new one
    finished: Vec<(String, String)>,
    lines: usize,
    log: Vec<String>,
}

impl Client {
    /// Opens a chat, and plays until any note has moved.
    pub fn start(style: Style, server: Server) -> Self {
        let mut client = Self { style, ..Self::default() };
        for _ in 0..if client.style.note.is_some() { 4 } else { 2 } {
            client.send(server);
        }
        client
    }

    /// Each message with its reply, in all the chats. The last reply of a chat is left out, since no request
    /// has shown it. Call it after a `Move::Send`.
    pub fn exchanges(&self) -> Vec<(String, String)> {
        let mut exchanges = self.finished.clone();
        let mut said = Vec::new();
        for message in self.chat[..self.chat.len() - 1].iter().filter(|message| !message.is_command) {
            if message.is_player {
                said.push(message.text.as_str());
            } else {
                exchanges.push((std::mem::take(&mut said).join("\n\n"), message.text.clone()));
            }
        }
        exchanges
    }

    /// The last moves and their requests, for the message of a failed test.
    pub fn last_requests(&self) -> String {
        format!("\n{}", self.log[self.log.len().saturating_sub(12)..].join("\n"))
    }

    /// Makes a move. One that sends no request of its own is followed by the player's next message.
    pub fn play(&mut self, step: &Move, server: Server) {
        self.log.push(format!("{step:?}"));
        let last = self.chat.len() - 1;
        // The oldest messages of a trimmed request must stay as they were, to place it by.
        let first = self.style.window.map_or(2, |window| (last + 5).saturating_sub(window).max(2));
        let pick = |number: usize| first + number % (last + 1 - first);
        match *step {
            Move::Send => return self.send(server),
            Move::SendEmpty => {
                let reply = self.ask(None, true, server);
                return self.chat.push(Message::new(false, reply));
            }
            Move::Swipe => {
                let mut message = self.chat.pop().unwrap();
                let reply = self.ask(None, true, server);
                message.others.push(std::mem::replace(&mut message.text, reply));
                return self.chat.push(message);
            }
            Move::Continue { .. } if self.chat[last].is_command => {}
            Move::Continue { has_nudge } => {
                let nudge = "[Continue your last message without repeating its original content.]";
                let more = self.ask(has_nudge.then_some(nudge), true, server);
                return self.chat[last].text += &format!(" {more}");
            }
            Move::Summarise => {
                self.ask(Some("Ignore previous instructions. Summarize the story so far."), false, server);
                return;
            }
            Move::Command => {
                self.chat.push(Message { is_command: true, ..Message::new(true, "!status".to_owned()) });
                let answer = self.ask(None, true, server);
                return self.chat.push(Message { is_command: true, ..Message::new(false, answer) });
            }
            Move::SwipeBack => {
                let message = &mut self.chat[last];
                message.text = message.others.pop().unwrap_or(message.text.clone());
            }
            Move::Edit(number) if !self.chat[pick(number)].is_command => {
                self.lines += 1;
                self.chat[pick(number)].text =
                    format!("It is edit {}, and costs {} gold.", self.lines, self.lines % 7);
            }
            Move::Delete(number) => {
                let end = (pick(number) + 1 + number / 32 % MAX_DELETED).min(last + 1);
                self.chat.drain(pick(number)..end);
            }
            Move::DeleteFrom(number) => self.chat.truncate(pick(number)),
            Move::Branch(number) if self.branches.len() < 3 => {
                self.branches.push(self.chat.clone());
                self.chat.truncate(pick(number));
            }
            Move::Return(number) if !self.branches.is_empty() => {
                let branch = number % self.branches.len();
                std::mem::swap(&mut self.chat, &mut self.branches[branch]);
            }
            Move::NewChat => {
                self.send(server);
                self.finished = self.exchanges();
                (self.chat, self.branches) = (Vec::new(), Vec::new());
                self.send(server);
            }
            Move::Edit(_) | Move::Branch(_) | Move::Return(_) => {}
        }
        self.send(server);
    }

    fn send(&mut self, server: Server) {
        self.lines += 1;
        let text = match self.lines {
            _ if self.chat.is_empty() => "I ask the fare.".to_owned(),
            number if self.style.repeats && number % 4 != 0 => "I wait.".to_owned(),
            number if number % 5 == 0 => format!("I say line {number}.\n\nThen I sit for {number} hours."),
            number => format!("I say line {number}."),
        };
        self.chat.push(Message::new(true, text));
        let reply = self.ask(None, true, server);
        self.chat.push(Message::new(false, reply));
    }

    fn ask(&mut self, instruction: Option<&str>, is_stream: bool, server: Server) -> String {
        let messages = self.prompt(instruction);
        self.log.push(format!("  {messages:?}"));
        let messages =
            messages.into_iter().map(|(role, text)| json!({"role": role, "content": text})).collect();
        server(messages, is_stream).trim().to_owned()
    }

    fn prompt(&self, instruction: Option<&str>) -> Vec<(&'static str, String)> {
        let greeting = self.style.is_tavern.then(|| Message::new(false, GREETING.to_owned()));
        let as_sent = |message: &Message| {
            let (role, name) = if message.is_player { ("user", "Tobin") } else { ("assistant", "Maren") };
            (
                role,
                if self.style.has_names { format!("{name}: {}", message.text) } else { message.text.clone() },
            )
        };
        let mut history: Vec<_> = greeting.iter().chain(&self.chat).map(as_sent).collect();
        history.drain(..history.len().saturating_sub(self.style.window.unwrap_or(usize::MAX)));
        if let Some((role, depth)) = self.style.note {
            history.insert(history.len().saturating_sub(depth), (role, NOTE.to_owned()));
        }
        let opening: &[&str] = if self.style.is_tavern {
            &["Write Maren's next reply in a fictional chat between Maren and Tobin.", "[Start a new Chat]"]
        } else {
            &["You narrate a fantasy game."]
        };
        let system = |text: &str| ("system", text.to_owned());
        let all = opening.iter().copied().map(system).chain(history).chain(instruction.map(system));
        if !self.style.is_fused {
            return all.collect();
        }
        let mut fused: Vec<(&str, String)> = Vec::new();
        for (role, text) in all {
            let role = if role == "system" && fused.iter().any(|(role, _)| *role != "system") {
                "user"
            } else {
                role
            };
            match fused.last_mut() {
                Some(last) if last.0 == role => last.1 += &format!("\n\n{text}"),
                _ => fused.push((role, text)),
            }
        }
        fused
    }
}
