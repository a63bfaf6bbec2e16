//! Prints the server's lines from a thread of its own, so that a paused terminal or a full pipe stops no chat.

use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::Duration;

use serde_json::json;

use crate::frontends::cli::print::Printer;
use crate::markdown::plain::one_line;

/// While this many lines wait to be printed, new ones are dropped.
const MAX_WAITING_LINES: usize = 4096;
const EXIT_WAIT: Duration = Duration::from_secs(1);

enum Entry {
    Line { kind: &'static str, text: String },
    End,
}

/// Collects lines, and prints none until [`Self::print_with`].
pub struct Log {
    sender: SyncSender<Entry>,
    receiver: Receiver<Entry>,
}

pub struct Writer(SyncSender<Entry>);

pub struct Printing {
    sender: SyncSender<Entry>,
    /// Disconnects when the thread ends.
    ended: Receiver<()>,
}

impl Log {
    pub fn new() -> Self {
        let (sender, receiver) = mpsc::sync_channel(MAX_WAITING_LINES);
        Self { sender, receiver }
    }

    pub fn writer(&self) -> Writer {
        Writer(self.sender.clone())
    }

    pub fn print_with(self, printer: Printer) -> Printing {
        let Self { sender, receiver } = self;
        let (running, ended) = mpsc::channel();
        thread::spawn(move || {
            let _running = running;
            let mut previous = String::new();
            while let Ok(Entry::Line { kind, text }) = receiver.recv() {
                // A client with a wrong key may retry for ever, so a repeated failure is printed only once.
                if kind != "failure" || text != previous {
                    let _ = printer.output(&json!({"kind": kind, "text": text}), &text);
                }
                previous = text;
            }
        });
        Printing { sender, ended }
    }
}

impl Writer {
    /// `text` may quote a model or a client, so it loses its line ends and control characters.
    pub fn write(&self, kind: &'static str, text: &str) {
        let _ = self.0.try_send(Entry::Line { kind, text: one_line(text) });
    }
}

impl Printing {
    /// Waits a moment for the lines that are left.
    pub fn finish(self) {
        let _ = self.sender.try_send(Entry::End);
        let _ = self.ended.recv_timeout(EXIT_WAIT);
    }
}
