//! Streams one reply from the narrator, in a way that the player can interrupt.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;
use std::{fmt, thread};

use super::answer::Truncation;
use super::endpoint::Endpoint;
use super::failure::LARGER_CONTEXT;
use super::private_text::Splitter;
use super::quirks::Quirk;
use super::request::{Attempt, Message, Request, Stage, count_tokens};
use super::response::{Completion, Finish};
use super::turn::Version;
use crate::error::Result;

/// How often a wait checks whether it has been interrupted.
pub const INTERRUPT_CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// Receives the story as it arrives, without the narrator's private text.
pub type OnText<'a> = &'a mut dyn FnMut(&str);

/// How a reply ended, if not with an error.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Complete,
    Interrupted,
    /// The server stopped it, for a reason that a [`Caveat`] gives.
    CutShort,
}

/// Something about a reply that the player should be told.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caveat {
    OutOfTokens,
    Filtered,
    /// The start of what was shown turned out to be thinking.
    ThinkingShown,
    PromptTruncated(Truncation),
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OutOfTokens => f.write_str("The model ran out of tokens. /continue asks for the rest."),
            Self::Filtered => f.write_str("The provider's content filter stopped the reply. /regenerate asks for another."),
            Self::ThinkingShown => f.write_str(
                "That began with the model's thinking, which is no part of the story. The next replies will hide it.",
            ),
            Self::PromptTruncated(Truncation { sent, read }) => write!(
                f,
                "The server read only {read} of about {sent} tokens, so the narrator may forget things. \
                 Send less with `--history` or `--budget`, or {LARGER_CONTEXT}."
            ),
        }
    }
}

pub struct Narration {
    /// As much of the reply as arrived, even after an error or an interruption.
    pub version: Version,
    pub ending: Result<Ending>,
    pub caveats: Vec<Caveat>,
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
    let sent_tokens = count_tokens(&messages);
    // The request has a thread of its own, because a read from a silent server cannot be interrupted.
    let request_thread = thread::spawn(move || request_reply(&endpoint, messages, &sender));
    let holds_back = narrator.quirks.has(Quirk::StartsInThought);
    let mut splitter = if holds_back { Splitter::holding_back() } else { Splitter::default() };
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

    let (result, attempts) = finished_request.unzip();
    let completion = result.as_ref().and_then(|result| result.as_ref().ok());
    let stop = completion.and_then(|completion| match completion.finish? {
        Finish::Length => Some(Caveat::OutOfTokens),
        Finish::Filtered => Some(Caveat::Filtered),
        Finish::Stop => None,
    });
    if completion.is_some() && stop.is_none() {
        // If text is still held back, no `</think>` came, so that text is story after all.
        on_text(&splitter.release());
    }
    let mut caveats = Vec::from_iter(stop);
    if splitter.started_in_thought && !holds_back {
        narrator.quirks.add(Quirk::StartsInThought);
        caveats.push(Caveat::ThinkingShown);
    }
    let truncation = completion.and_then(|completion| Truncation::detect(sent_tokens, completion));
    caveats.extend(truncation.map(Caveat::PromptTruncated));

    let reply = splitter.finish();
    let plan = format!("{}\n{}", reply.plan, completion.map_or("", |completion| &completion.reasoning));
    let version = Version {
        reply: narrator.redact(&reply.story),
        plan: narrator.redact(plan.trim()),
        attempts: attempts.unwrap_or_default(),
    };
    let ending = match result {
        None => Ok(Ending::Interrupted),
        Some(result) => result.map(|_| if stop.is_some() { Ending::CutShort } else { Ending::Complete }),
    };
    Narration { version, ending, caveats }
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
