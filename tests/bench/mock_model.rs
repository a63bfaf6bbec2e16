//! A chat endpoint that answers at once, as the narrator or as the state reader.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use serde_json::{Value, json};

/// The narrator streams whatever the request has under this key, so a client knows each reply beforehand.
pub const REPLY_KEY: &str = "mock_reply";
/// The reader finds that Jake gains one gold in every turn, and quotes these words for it.
pub const PAYMENT: &str = "hands you one gold";

/// Returns the base URL. The endpoint lasts as long as the process.
pub fn start() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
    let url = format!("http://{}/v1", listener.local_addr().expect("a bound address"));
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            thread::spawn(move || answer(stream));
        }
    });
    url
}

fn answer(mut stream: TcpStream) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let request = read_body(&stream)?;
    let (content_type, body) = match request[REPLY_KEY].as_str() {
        Some(reply) => {
            let piece = json!({"choices": [{"index": 0, "delta": {"role": "assistant", "content": reply}}]});
            let end = json!({"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]});
            ("text/event-stream", format!("data: {piece}\n\ndata: {end}\n\ndata: [DONE]\n\n"))
        }
        None => {
            let message = json!({"role": "assistant", "content": reading(&request).to_string()});
            let choice = json!({"index": 0, "message": message, "finish_reason": "stop"});
            ("application/json", json!({"choices": [choice]}).to_string())
        }
    };
    let headers =
        format!("content-type: {content_type}\r\ncontent-length: {}\r\nconnection: close", body.len());
    stream.write_all(format!("HTTP/1.1 200 OK\r\n{headers}\r\n\r\n{body}").as_bytes())
}

fn read_body(stream: &TcpStream) -> io::Result<Value> {
    let mut reader = BufReader::new(stream);
    let mut length = 0;
    for line in reader.by_ref().lines() {
        let line = line?.to_lowercase();
        if line.is_empty() {
            break;
        }
        if let Some(value) = line.strip_prefix("content-length:") {
            length = value.trim().parse().map_err(io::Error::other)?;
        }
    }
    let mut body = vec![0; length];
    reader.read_exact(&mut body)?;
    Ok(serde_json::from_slice(&body)?)
}

/// The answer to the reader's first request, which asks what happened, or to its second.
fn reading(request: &Value) -> Value {
    let rules = request["messages"][0]["content"].as_str().unwrap_or_default();
    if rules.contains("\"changed\"") {
        return json!({"event": "Jake was handed one gold.", "changed": ["belongings"]});
    }
    let args = json!({"who": "Jake", "resource": "gold", "delta": 1});
    let change = json!({"kind": "adjust_resource", "quote": PAYMENT, "args": args, "momentary": false, "confidence": "high"});
    json!({"changes": [change]})
}
