//! Streams one reply from the narrator, in a way that the player can interrupt.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread;
use std::time::Duration;

use super::endpoint::Endpoint;
use super::private_text::Splitter;
use super::request::{Attempt, Message, Request, Stage};
use super::response::Completion;
use super::turn::Version;
use crate::error::Result;

/// How often a wait looks whether it has been interrupted.
pub const INTERRUPT_CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// Receives the story as it arrives, without the narrator's private text.
pub type OnText<'a> = &'a mut dyn FnMut(&str);

/// How a reply ended, if not with an error.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Complete,
    Interrupted,
}

pub struct Narration {
    /// As much of the reply as arrived, even after an error or an interruption.
    pub version: Version,
    pub ending: Result<Ending>,
}

/// Asks `narrator` for a reply. Setting `interrupted` makes this return at once.
pub fn narrate(
    narrator: &Endpoint,
    messages: Vec<Message>,
    interrupted: &AtomicBool,
    on_text: OnText<'_>,
) -> Narration {
    interrupted.store(false, Ordering::SeqCst);
    let (sender, pieces) = channel();
    let endpoint = narrator.clone();
    // The request has a thread of its own, because a read from a silent server cannot be interrupted.
    let request_thread = thread::spawn(move || request_reply(&endpoint, messages, &sender));
    let mut splitter = Splitter::default();
    let finished_request = loop {
        match pieces.recv_timeout(INTERRUPT_CHECK_INTERVAL) {
            Ok(piece) => on_text(&splitter.push(&piece)),
            Err(RecvTimeoutError::Disconnected) => break request_thread.join().ok(),
            Err(RecvTimeoutError::Timeout) => {}
        }
        if interrupted.swap(false, Ordering::SeqCst) {
            break None;
        }
    };

    let reply = splitter.finish();
    let mut version = Version {
        reply: narrator.redact(&reply.story),
        plan: narrator.redact(&reply.plan),
        attempts: Vec::new(),
    };
    let Some((result, attempts)) = finished_request else {
        return Narration { version, ending: Ok(Ending::Interrupted) };
    };
    version.attempts = attempts;
    if let Ok(completion) = &result {
        version.plan = format!("{}\n{}", version.plan, completion.reasoning).trim().to_owned();
    }
    Narration { version, ending: result.map(|_| Ending::Complete) }
}

/// Sends each piece of the reply to `pieces`, and stops once no one receives them.
fn request_reply(
    endpoint: &Endpoint,
    messages: Vec<Message>,
    pieces: &Sender<String>,
) -> (Result<Completion>, Vec<Attempt>) {
    let mut attempts = Vec::new();
    let request = Request { endpoint, stage: Stage::Narration, messages, attempts: &mut attempts };
    let result = request.ask_for_prose(&mut |piece| pieces.send(piece.to_owned()).is_ok());
    (result, attempts)
}
