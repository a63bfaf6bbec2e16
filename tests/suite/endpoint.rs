//! A scripted chat endpoint on loopback.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

pub enum Step {
    /// A whole answer, streamed in small pieces.
    Says(String),
    /// An answer that ran out of tokens, from a server that does not stream.
    RunsOut(&'static str),
    /// A status, further headers, and a body.
    Raw(u16, &'static str, String),
    /// Streams this much, and then hangs up or stays silent.
    Breaks(&'static str),
    Stalls(&'static str),
}

#[derive(Default)]
struct Script {
    /// Narration and reading run side by side, so each has its own queue.
    narration: VecDeque<Step>,
    reading: VecDeque<Step>,
    /// Each request's head and body.
    heard: Vec<(String, Value)>,
}

pub struct Endpoint {
    pub url: String,
    script: Arc<Mutex<Script>>,
}

pub fn says(text: &str) -> Step {
    Step::Says(text.to_owned())
}

pub fn triage(parts: &[&str]) -> Step {
    Step::Says(json!({"changed": parts}).to_string())
}

pub fn changes(changes: &[Value]) -> Step {
    Step::Says(json!({"changes": changes}).to_string())
}

pub fn change(kind: &str, quote: &str, args: Value) -> Value {
    json!({"kind": kind, "quote": quote, "args": args, "momentary": false, "confidence": "high"})
}

impl Endpoint {
    pub fn reading(steps: impl IntoIterator<Item = Step>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let script =
            Arc::new(Mutex::new(Script { reading: steps.into_iter().collect(), ..Script::default() }));
        let endpoint =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), script: script.clone() };
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let script = script.clone();
                std::thread::spawn(move || answer(stream, &script));
            }
        });
        endpoint
    }

    pub fn narrating(self, steps: impl IntoIterator<Item = Step>) -> Self {
        self.script.lock().unwrap().narration.extend(steps);
        self
    }

    pub fn heard(&self) -> Vec<(String, Value)> {
        self.script.lock().unwrap().heard.clone()
    }

    /// The messages of each request for narration, or of each other one.
    pub fn sent(&self, narration: bool) -> Vec<String> {
        let heard = self.heard().into_iter().filter(|(_, body)| is_narration(body) == narration);
        let words = |body: Value| {
            body["messages"]
                .as_array()
                .unwrap()
                .iter()
                .map(|said| said["content"].as_str().unwrap().to_owned() + "\n")
                .collect()
        };
        heard.map(|(_, body)| words(body)).collect()
    }
}

fn is_narration(body: &Value) -> bool {
    body["max_tokens"].is_null()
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
    let step = {
        let mut script = script.lock().unwrap();
        script.heard.push((head, body));
        if narrates { script.narration.pop_front() } else { script.reading.pop_front() }
    };
    let usage = json!({"prompt_tokens": 321, "completion_tokens": 45});
    let cut = |text: &str| {
        json!({"choices": [{"message": {"content": text}, "finish_reason": "length"}], "usage": usage})
            .to_string()
    };
    let pieces = |text: &str| -> String {
        let piece = |piece: &[char]| {
            format!("data: {}\n\n", json!({"choices": [{"delta": {"content": String::from_iter(piece)}}]}))
        };
        text.chars().collect::<Vec<_>>().chunks(3).map(piece).collect()
    };
    let (events, stalls) = ("content-type: text/event-stream\r\n", matches!(step, Some(Step::Stalls(_))));
    let (status, headers, body) = match step.unwrap_or(Step::Raw(410, "", "the script has ended".to_owned()))
    {
        Step::Says(text) => (
            200,
            events,
            format!("{}data: {}\n\ndata: [DONE]\n\n", pieces(&text), json!({"choices": [], "usage": usage})),
        ),
        Step::RunsOut(text) => (200, "", cut(text)),
        Step::Raw(status, headers, body) => (status, headers, body),
        Step::Breaks(text) | Step::Stalls(text) => (200, events, pieces(text)),
    };
    write!(stream, "HTTP/1.1 {status} X\r\nconnection: close\r\n{headers}\r\n{body}")?;
    if stalls {
        reader.read_to_end(&mut Vec::new())?;
    }
    Ok(())
}
