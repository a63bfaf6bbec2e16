//! A scripted chat endpoint on loopback.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

/// How the endpoint answers one request.
pub enum Step {
    /// A whole answer, streamed in small pieces.
    Says(String),
    /// An answer that ran out of tokens, from a server that does not stream.
    RunsOut(&'static str),
    /// A status, further headers, and a body.
    Raw(u16, &'static str, String),
    /// Streams this much, and then hangs up.
    Breaks(&'static str),
    /// Streams this much, and then stays silent.
    Stalls(&'static str),
}

/// Works out an answer from the text of a request.
type Rule = Arc<dyn Fn(&str) -> Step + Send + Sync>;

#[derive(Default)]
struct Script {
    /// Narration and reading run side by side, so each has its own queue.
    narration: VecDeque<Step>,
    reading: VecDeque<Step>,
    /// For the requests that come when their queue is empty.
    rule: Option<Rule>,
    /// Each request's head and body.
    requests: Vec<(String, Value)>,
}

pub struct Endpoint {
    pub url: String,
    script: Arc<Mutex<Script>>,
}

pub fn says(text: &str) -> Step {
    Step::Says(text.to_owned())
}

/// The answer to the state reader's first request: which parts of the state the turn changed.
pub fn triage(parts: &[&str]) -> Step {
    Step::Says(json!({"changed": parts}).to_string())
}

/// The answer to its second request: the changes, each made by [`change`].
pub fn changes(changes: &[Value]) -> Step {
    Step::Says(json!({"changes": changes}).to_string())
}

pub fn change(kind: &str, quote: &str, args: Value) -> Value {
    json!({"kind": kind, "quote": quote, "args": args, "momentary": false, "confidence": "high"})
}

impl Endpoint {
    /// Starts an endpoint that gives these answers to the state reader, in order.
    pub fn reading(steps: impl IntoIterator<Item = Step>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let script =
            Arc::new(Mutex::new(Script { reading: steps.into_iter().collect(), ..Script::default() }));
        let endpoint =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), script: script.clone() };
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let script = script.clone();
                thread::spawn(move || answer(stream, &script));
            }
        });
        endpoint
    }

    /// Starts an endpoint that answers each request by its text.
    pub fn answering(rule: impl Fn(&str) -> Step + Send + Sync + 'static) -> Self {
        let endpoint = Self::reading([]);
        endpoint.script.lock().unwrap().rule = Some(Arc::new(rule));
        endpoint
    }

    /// Adds the answers for requests to narrate.
    pub fn narrating(self, steps: impl IntoIterator<Item = Step>) -> Self {
        self.script.lock().unwrap().narration.extend(steps);
        self
    }

    /// Returns the HTTP head and the body of each request so far.
    pub fn requests(&self) -> Vec<(String, Value)> {
        self.script.lock().unwrap().requests.clone()
    }

    /// Returns the text that was sent in each request to narrate.
    pub fn narrator_prompts(&self) -> Vec<String> {
        self.requests()
            .iter()
            .filter(|(_, body)| is_narration(body))
            .map(|(_, body)| prompt_text(body))
            .collect()
    }

    /// Returns the text that was sent in each of the state reader's requests.
    pub fn reader_prompts(&self) -> Vec<String> {
        self.requests()
            .iter()
            .filter(|(_, body)| !is_narration(body))
            .map(|(_, body)| prompt_text(body))
            .collect()
    }
}

fn prompt_text(body: &Value) -> String {
    let messages = body["messages"].as_array().unwrap();
    messages.iter().map(|message| message["content"].as_str().unwrap().to_owned() + "\n").collect()
}

/// Only the state reader caps the length of an answer, or gives it a format.
fn is_narration(body: &Value) -> bool {
    ["max_tokens", "max_completion_tokens", "response_format"].iter().all(|key| body[key].is_null())
}

fn answer(mut stream: TcpStream, script: &Mutex<Script>) -> std::io::Result<()> {
    let (mut reader, mut head) = (BufReader::new(stream.try_clone()?), String::new());
    while reader.read_line(&mut head)? > 2 {}
    let length =
        head.to_lowercase().lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    let body: Value = serde_json::from_slice(&body)?;
    let narrates = is_narration(&body);
    let (step, rule) = {
        let mut script = script.lock().unwrap();
        script.requests.push((head, body.clone()));
        let step = if narrates { script.narration.pop_front() } else { script.reading.pop_front() };
        (step, script.rule.clone())
    };
    let step = step.or_else(|| Some(rule?(&prompt_text(&body))));
    let usage = json!({"prompt_tokens": 321, "completion_tokens": 45});
    let truncated = |text: &str| {
        json!({"choices": [{"message": {"content": text}, "finish_reason": "length"}], "usage": usage})
            .to_string()
    };
    let as_stream = |text: &str| -> String {
        let piece = |piece: &[char]| {
            format!("data: {}\n\n", json!({"choices": [{"delta": {"content": String::from_iter(piece)}}]}))
        };
        text.chars().collect::<Vec<_>>().chunks(3).map(piece).collect()
    };
    let (stream_header, stalls) =
        ("content-type: text/event-stream\r\n", matches!(step, Some(Step::Stalls(_))));
    let (status, headers, body) = match step.unwrap_or(Step::Raw(410, "", "the script has ended".to_owned()))
    {
        Step::Says(text) => (
            200,
            stream_header,
            format!(
                "{}data: {}\n\ndata: [DONE]\n\n",
                as_stream(&text),
                json!({"choices": [], "usage": usage})
            ),
        ),
        Step::RunsOut(text) => (200, "", truncated(text)),
        Step::Raw(status, headers, body) => (status, headers, body),
        Step::Breaks(text) | Step::Stalls(text) => (200, stream_header, as_stream(text)),
    };
    write!(stream, "HTTP/1.1 {status} X\r\nconnection: close\r\n{headers}\r\n{body}")?;
    if stalls {
        reader.read_to_end(&mut Vec::new())?;
    }
    Ok(())
}
