//! Cuts a stream of server-sent events into lines, wherever the network cut it.

use std::mem;

use memchr::memchr2;
use serde_json::Value;

use super::redaction::Redactor;

/// One line of the stream, with the line ends that follow it.
pub struct Event {
    bytes: Vec<u8>,
    /// Null unless the line is `data:` and JSON.
    pub json: Value,
    /// If false, the event is relayed byte for byte.
    pub is_edited: bool,
}

impl Event {
    pub fn new(bytes: Vec<u8>, redactor: &Redactor) -> Self {
        let bytes = redactor.bytes(bytes);
        let mut json: Value = serde_json::from_slice(data_in(&bytes)).unwrap_or_default();
        let is_edited = bytes.contains(&b'\\') && redactor.json(&mut json);
        Self { bytes, json, is_edited }
    }

    pub fn ends_the_stream(&self) -> bool {
        data_in(&self.bytes) == b"[DONE]"
    }

    pub fn into_bytes(self) -> Vec<u8> {
        if !self.is_edited {
            return self.bytes;
        }
        let line_ends = &self.bytes[self.bytes.trim_ascii_end().len()..];
        [format!("data: {}", self.json).as_bytes(), line_ends].concat()
    }
}

fn data_in(line: &[u8]) -> &[u8] {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    line.strip_prefix(b"data:").unwrap_or_default().trim_ascii()
}

/// The bytes that have arrived and have not been handed on.
#[derive(Default)]
pub struct Lines {
    buffer: Vec<u8>,
    /// Where the next line starts.
    start: usize,
    /// No line ends between `start` and here.
    searched: usize,
}

impl Lines {
    pub fn push(&mut self, bytes: &[u8]) {
        self.buffer.drain(..self.start);
        self.searched -= mem::take(&mut self.start);
        self.buffer.extend_from_slice(bytes);
    }

    pub fn next_line(&mut self) -> Option<Vec<u8>> {
        let Some(offset) = memchr2(b'\n', b'\r', &self.buffer[self.searched..]) else {
            self.searched = self.buffer.len();
            return None;
        };
        let text_end = self.searched + offset;
        let line_ends = self.buffer[text_end..].iter().take_while(|byte| matches!(byte, b'\n' | b'\r'));
        self.searched = text_end + line_ends.count();
        Some(self.buffer[mem::replace(&mut self.start, self.searched)..self.searched].to_vec())
    }

    /// The line that has begun and has not ended.
    pub fn unfinished(&self) -> &[u8] {
        &self.buffer[self.start..]
    }
}
