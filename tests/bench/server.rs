//! A `palimpsest mcp` child process, called over its standard input and output as a host would.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::time::Instant;

use serde::Serialize;
use serde_json::{Value, json};

use crate::measure::milliseconds_since;
use crate::workspace::Workspace;

/// A call to a tool. It serialises as one entry of a batch for `apply`.
#[derive(Serialize)]
pub struct Call {
    pub tool: &'static str,
    pub args: Value,
}

impl Call {
    pub fn context(message: &str) -> Self {
        Self { tool: "context", args: json!({"message": message}) }
    }
}

pub struct Server {
    process: Child,
    replies: BufReader<ChildStdout>,
    last_id: u64,
}

impl Server {
    pub fn start(workspace: &Workspace, root: &Path) -> Self {
        let mut command = workspace.palimpsest(root, &["mcp", "--tools", "all"]);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("mcp starts");
        let replies = BufReader::new(process.stdout.take().expect("stdout is piped"));
        let mut server = Self { process, replies, last_id: 0 };
        let client = json!({"name": "bench", "version": "1"});
        server.request(
            "initialize",
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}),
        );
        server.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        server
    }

    /// Makes a call, and returns the milliseconds until its reply. A write must be applied.
    pub fn call(&mut self, call: &Call) -> f64 {
        let start = Instant::now();
        let reply = self.request("tools/call", json!({"name": call.tool, "arguments": call.args}));
        let elapsed = milliseconds_since(start);
        let content = &reply["result"]["structuredContent"];
        let succeeded = content.is_object() && reply["result"]["isError"] != true;
        assert!(succeeded && content["status"] != "proposed", "{} {}: {reply}", call.tool, call.args);
        elapsed
    }

    /// Returns the reply to the request, and skips any notification that comes before it.
    fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}));
        loop {
            let mut line = String::new();
            self.replies.read_line(&mut line).expect("the server's output is readable");
            let message: Value = serde_json::from_str(&line).expect("the server answers in JSON");
            if message["id"] == self.last_id {
                return message;
            }
        }
    }

    fn send(&mut self, message: &Value) {
        let requests = self.process.stdin.as_mut().expect("stdin is piped");
        requests.write_all(format!("{message}\n").as_bytes()).expect("the server is running");
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // `wait` closes the server's input, which tells it to exit.
        let _ = self.process.wait();
    }
}
