//! A `palimpsest serve` child process, and a chat program that talks to it as SillyTavern does.

use std::io::{BufRead, BufReader};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use serde_json::{Value, json};

use crate::measure::milliseconds_since;
use crate::mock_model::{PAYMENT, REPLY_KEY};
use crate::workspace::Workspace;

const KEY: &str = "the-key-of-the-benchmark";
/// A server that has done nothing for this long is taken to have finished.
const PATIENCE: Duration = Duration::from_secs(15);
const POLL_INTERVAL: Duration = Duration::from_millis(2);
/// With the rest of a reply, it makes about 200 tokens.
const SCENERY: &str = "Rain runs off the awnings and down the steps to the water, where the boats knock together \
at their moorings. Somewhere a bell is rung twice and then left alone. A gull walks the length of the rail, looks \
at you, and walks back. You wait while a cart goes by with its load under canvas, and the smell of tar and wet rope \
follows it up the street. Nobody hurries. When the answer comes it is given quietly, with a glance at the door, and \
it is less than you hoped for and more than you had. The lamp needs trimming, and no one trims it. Outside the tide \
has turned, and the mud is beginning to show along the foot of the wall.";

pub struct ChatServer {
    process: Child,
    root: PathBuf,
    pub url: String,
}

impl ChatServer {
    pub fn start(workspace: &Workspace, root: &Path, model_url: &str) -> Self {
        let address =
            TcpListener::bind("127.0.0.1:0").and_then(|free| free.local_addr()).expect("a free port");
        let mut command = workspace.palimpsest(root, &["serve", "--port", &address.port().to_string()]);
        command.args(["--url", model_url, "--model", "mock", "--reader-url", model_url]);
        command.env("PALIMPSEST_SERVE_KEY", KEY).stdin(Stdio::null()).stdout(Stdio::null());
        let process = command.spawn().expect("serve starts");
        let server = Self { process, root: root.to_owned(), url: format!("http://{address}/v1") };
        let start = Instant::now();
        while TcpStream::connect(address).is_err() {
            assert!(start.elapsed() < PATIENCE, "serve does not listen");
            thread::sleep(POLL_INTERVAL);
        }
        server
    }

    /// Jake's gold, which goes up by one with each turn that is read.
    pub fn gold(&self) -> usize {
        let note = fs::read_to_string(self.root.join("canon/pcs/jake.md")).expect("Jake has a note");
        note.lines().find_map(|line| line.strip_prefix("gold: ")?.parse().ok()).expect("Jake has gold")
    }

    /// Returns false if the gold stops short of `expected`, or goes past it.
    pub fn wait_for_gold(&self, expected: usize) -> bool {
        let (mut gold, mut changed) = (self.gold(), Instant::now());
        while gold < expected && changed.elapsed() < PATIENCE {
            thread::sleep(POLL_INTERVAL);
            let now = self.gold();
            if now != gold {
                (gold, changed) = (now, Instant::now());
            }
        }
        gold == expected
    }

    /// The text of all the sessions' notes.
    pub fn transcripts(&self) -> String {
        let notes = fs::read_dir(self.root.join("sessions")).expect("there are sessions").flatten();
        notes.filter_map(|note| fs::read_to_string(note.path()).ok()).collect()
    }

    /// Returns `None` on a system without `/proc`.
    pub fn resident_megabytes(&self) -> Option<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id())).ok()?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
        Some(line.split_whitespace().next()?.parse::<f64>().ok()? / 1e3)
    }
}

impl Drop for ChatServer {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// One chat. It sends its latest messages, as a client does whose context is full.
pub struct Chat {
    name: String,
    history: Vec<Value>,
    max_messages: usize,
    /// Who replies, in a group chat.
    pub speaker: Option<String>,
    pub turns: usize,
}

impl Chat {
    pub fn new(name: &str, max_messages: usize) -> Self {
        let greeting = json!({"role": "assistant", "content": format!("The story of {name} begins.")});
        Self { name: name.to_owned(), history: vec![greeting], max_messages, speaker: None, turns: 0 }
    }

    /// Words that only the reply of this turn has.
    pub fn mark(&self, turn: usize) -> String {
        format!("at berth {}-{turn}.", self.name)
    }

    fn next_reply(&self) -> String {
        format!("A porter {PAYMENT} {} {SCENERY}", self.mark(self.turns))
    }

    /// Adds a turn that no server has seen.
    pub fn add(&mut self, message: &str) {
        let prefix = self.speaker.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
        let reply = prefix + &self.next_reply();
        self.push(message, &reply);
        self.turns += 1;
    }

    fn push(&mut self, message: &str, reply: &str) {
        self.history.push(json!({"role": "user", "content": message}));
        self.history.push(json!({"role": "assistant", "content": reply}));
        self.history.drain(..self.history.len().saturating_sub(self.max_messages));
    }

    /// The request for the next turn.
    pub fn request(&self, message: &str) -> Value {
        let system = |text: &str| json!({"role": "system", "content": text});
        let mut messages = vec![system("Write the narrator's next reply in a fictional chat with Jake.")];
        messages.push(system(&match &self.speaker {
            Some(name) => format!("[Start a new group chat. Group members: {name}, Marlena]"),
            None => "[Start a new Chat]".to_owned(),
        }));
        messages.extend(self.history.iter().cloned());
        messages.push(json!({"role": "user", "content": message}));
        messages.extend(
            self.speaker.iter().map(|name| system(&format!("[Write the next reply only as {name}.]"))),
        );
        json!({"model": "mock", "stream": true, "messages": messages, REPLY_KEY: self.next_reply()})
    }

    /// Plays a turn, and returns the milliseconds until its first token.
    pub fn play(&mut self, url: &str, message: &str) -> f64 {
        let time = time_to_first_token(url, &self.request(message));
        self.add(message);
        time
    }

    pub fn command(&mut self, url: &str, command: &str) {
        let mut request = self.request(command);
        request["stream"] = false.into();
        let answer: Value = serde_json::from_reader(post(url, &request.to_string())).expect("a completion");
        self.push(command, answer["choices"][0]["message"]["content"].as_str().expect("an answer"));
    }
}

/// Sends a request on a new connection, and reads the whole stream.
pub fn time_to_first_token(url: &str, request: &Value) -> f64 {
    let body = request.to_string();
    let start = Instant::now();
    let mut events = BufReader::new(post(url, &body)).lines().map(|line| line.expect("a whole stream"));
    assert!(events.any(|event| event.contains(PAYMENT)), "the stream lacks the reply");
    let elapsed = milliseconds_since(start);
    events.for_each(drop);
    elapsed
}

/// A request that is refused for a full backlog is sent again, as its user would do.
fn post(url: &str, body: &str) -> impl io::Read + use<> {
    let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
    let start = Instant::now();
    loop {
        let request = agent.post(format!("{url}/chat/completions")).content_type("application/json");
        match request.header("authorization", format!("Bearer {KEY}")).send(body) {
            Ok(response) => return response.into_body().into_reader(),
            Err(ureq::Error::StatusCode(429 | 503)) if start.elapsed() < 4 * PATIENCE => {
                thread::sleep(Duration::from_millis(100));
            }
            Err(error) => panic!("{url}: {error}"),
        }
    }
}
