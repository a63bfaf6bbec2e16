//! A running `palimpsest serve`, a model whose every byte the test writes, and just enough HTTP for both.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::Duration;

use serde_json::{Value, json};

use crate::endpoint::Endpoint;
use crate::support::*;

pub const SERVE_KEY: &str = "our-own-key-0123456789";
pub const MODEL_KEY: &str = "sk-model/key-9876543210";
pub const CHAT: &str = "POST /v1/chat/completions";

/// The server's process, which ends when this is dropped.
pub struct Served {
    pub child: Child,
    /// Such as `127.0.0.1:40123`.
    pub address: String,
    log: PathBuf,
}

impl Served {
    /// Returns `serve` on a free port, with both keys set. The key that it would make stays in the table's home.
    pub fn command(table: &Table, model_url: &str, flags: &str) -> Command {
        let mut command = table.command(&format!("serve --port 0 --url {model_url} {flags}"));
        command.env("PALIMPSEST_SERVE_KEY", SERVE_KEY).env("PALIMPSEST_KEY", MODEL_KEY);
        command.env("HOME", table.home.path()).env_remove("XDG_STATE_HOME");
        command
    }

    /// Starts a server in front of `model`. Its state reader fails, unless `flags` give it another.
    pub fn start(table: &Table, model: &Model, flags: &str) -> Self {
        let mut command = Self::command(table, &model.url, flags);
        command.env("PALIMPSEST_READER_URL", Endpoint::reading([]).url);
        Self::spawn(table, command)
    }

    pub fn spawn(table: &Table, mut command: Command) -> Self {
        let log = table.home.path().join("serve.log");
        let file = File::create(&log).unwrap();
        let child = command.stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap();
        let mut served = Self { child, address: String::new(), log };
        eventually(|| served.output().contains("Ctrl-C") || served.child.try_wait().unwrap().is_some());
        let output = served.output();
        served.address = output.split("http://").nth(1).expect(&output).split('/').next().unwrap().to_owned();
        served
    }

    /// All that it has printed.
    pub fn output(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    pub fn connect(&self) -> Wire {
        Wire::new(TcpStream::connect(&self.address).unwrap())
    }

    /// Sends a request that has only these headers, each with its line end, and a length.
    pub fn send_bare(&self, route: &str, headers: &str, body: &str) -> Wire {
        let mut wire = self.connect();
        wire.write(&format!("{route} HTTP/1.1\r\n{headers}content-length: {}\r\n\r\n{body}", body.len()));
        wire
    }

    /// Sends a request with the right host and key, and these further headers.
    pub fn send(&self, route: &str, headers: &str, body: &str) -> Wire {
        self.send_bare(route, &format!("{}{headers}", self.usual_headers()), body)
    }

    pub fn usual_headers(&self) -> String {
        format!("host: {}\r\nauthorization: Bearer {SERVE_KEY}\r\n", self.address)
    }

    pub fn ask(&self, route: &str, body: &str) -> Message {
        self.send(route, "", body).message()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A request or a response.
pub struct Message {
    pub head: String,
    pub body: String,
}

impl Message {
    pub fn status(&self) -> u16 {
        self.head[9..12].parse().unwrap()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).expect(&self.body)
    }

    /// The JSON of each event of a stream.
    pub fn events(&self) -> Vec<Value> {
        self.body.lines().filter_map(|line| serde_json::from_str(line.strip_prefix("data: ")?).ok()).collect()
    }

    /// Asserts the status and OpenAI's shape of an error, and returns the error's message.
    #[track_caller]
    pub fn refusal(&self, status: u16) -> String {
        assert_eq!(self.status(), status, "{}", self.body);
        self.json()["error"]["message"].as_str().unwrap().to_owned()
    }
}

/// One end of a connection.
pub struct Wire(BufReader<TcpStream>);

impl Wire {
    fn new(stream: TcpStream) -> Self {
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stream.set_nodelay(true).unwrap();
        Self(BufReader::new(stream))
    }

    pub fn write(&mut self, text: &str) {
        self.0.get_mut().write_all(text.as_bytes()).unwrap();
    }

    pub fn head(&mut self) -> String {
        let mut head = String::new();
        while self.0.read_line(&mut head).unwrap() > 2 {}
        head
    }

    /// The next chunk of a stream, which is empty at its end.
    pub fn chunk(&mut self) -> String {
        let mut line = String::new();
        self.0.read_line(&mut line).unwrap();
        let length = usize::from_str_radix(line.trim(), 16).unwrap();
        self.read(length + 2)[..length].to_owned()
    }

    pub fn message(&mut self) -> Message {
        let head = self.head();
        let body = if head.contains("transfer-encoding: chunked") {
            std::iter::repeat_with(|| self.chunk()).take_while(|chunk| !chunk.is_empty()).collect()
        } else {
            let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
            self.read(length.unwrap_or(0))
        };
        Message { head, body }
    }

    fn read(&mut self, length: usize) -> String {
        let mut bytes = vec![0; length];
        self.0.read_exact(&mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    }

    /// Waits for the other end to hang up.
    pub fn is_closed(&mut self) -> bool {
        match self.0.read(&mut [0]) {
            Ok(length) => length == 0,
            Err(cause) => cause.kind() == std::io::ErrorKind::ConnectionReset,
        }
    }

    /// Answers as a model, and hangs up.
    pub fn respond(mut self, status: u16, headers: &str, body: &str) {
        let length = body.len();
        self.write(&format!(
            "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {length}\r\n{headers}\r\n{body}"
        ));
    }

    /// Starts to answer as a model, with a stream that lasts until the wire is dropped.
    pub fn start_stream(&mut self) {
        self.write("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-type: text/event-stream\r\n\r\n");
    }
}

/// A chat endpoint that the test answers by hand.
pub struct Model {
    pub url: String,
    listener: TcpListener,
}

impl Model {
    pub fn listen() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Self { url: format!("http://{}/v1", listener.local_addr().unwrap()), listener }
    }

    /// Waits for a request on a new connection.
    pub fn next(&self) -> (Message, Wire) {
        let mut accepted = None;
        eventually(|| {
            accepted = self.listener.accept().ok();
            accepted.is_some()
        });
        let (stream, _) = accepted.unwrap();
        stream.set_nonblocking(false).unwrap();
        let mut wire = Wire::new(stream);
        (wire.message(), wire)
    }

    pub fn has_no_request(&self) -> bool {
        self.listener.accept().is_err()
    }
}

/// The body of a request in which the player and the model take turns, the player first.
pub fn chat(lines: &[&str], is_stream: bool) -> String {
    let mut messages = vec![json!({"role": "system", "content": "You narrate."})];
    let roles = ["user", "assistant"].iter().cycle();
    messages.extend(lines.iter().zip(roles).map(|(line, role)| json!({"role": role, "content": line})));
    json!({"model": "asked-for", "stream": is_stream, "messages": messages}).to_string()
}

pub fn completion(text: &str) -> String {
    let message = json!({"role": "assistant", "content": text});
    json!({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}).to_string()
}

/// One event of a stream.
pub fn delta(index: u64, delta: Value) -> String {
    format!("data: {}\n\n", json!({"choices": [{"index": index, "delta": delta}]}))
}
