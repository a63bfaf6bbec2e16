//! Collects the text of each reply, and gives it to the game before any later request begins.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::Value;
use tokio::runtime::Handle;
use tokio::sync::OwnedSemaphorePermit;
use tokio::task::JoinHandle;

use crate::Result;
use crate::llm::chat::matching::{Hints, RequestId};
use crate::llm::chat::{ChatGame, Step};

/// The game, and a queue of finished replies that it has not been given yet.
pub struct SharedGame {
    game: ChatGame,
    runtime: Handle,
    /// Never held for long, so the network's thread may take it.
    ended: Mutex<Vec<(RequestId, Vec<String>)>>,
    /// Held while replies are given to the game, so that a later request waits for them.
    delivery: Mutex<()>,
}

impl SharedGame {
    pub fn new(game: ChatGame, runtime: Handle) -> Self {
        Self { game, runtime, ended: Mutex::default(), delivery: Mutex::default() }
    }

    pub fn begin(&self, messages: &[Value], is_stream: bool, hints: &Hints) -> Result<Step> {
        self.deliver();
        self.game.begin(messages, is_stream, hints)
    }

    pub fn close(&self) {
        self.deliver();
        self.game.close();
    }

    fn finish(self: Arc<Self>, request: RequestId, texts: Vec<String>) -> JoinHandle<()> {
        self.ended.lock().unwrap_or_else(PoisonError::into_inner).push((request, texts));
        self.runtime.clone().spawn_blocking(move || self.deliver())
    }

    fn deliver(&self) {
        let _delivery = self.delivery.lock().unwrap_or_else(PoisonError::into_inner);
        let ended = mem::take(&mut *self.ended.lock().unwrap_or_else(PoisonError::into_inner));
        for (request, texts) in ended {
            self.game.finish(request, &texts);
        }
    }
}

/// The text so far of the replies to one request. Dropping this gives the text to the game, so a hang-up
/// loses nothing.
pub struct Replies {
    game: Arc<SharedGame>,
    request: RequestId,
    /// By the choice's index.
    texts: BTreeMap<u64, String>,
    finished: BTreeSet<u64>,
    choice_count: u64,
    is_reported: bool,
    _permit: OwnedSemaphorePermit,
}

impl Replies {
    pub fn new(
        game: Arc<SharedGame>,
        request: RequestId,
        choice_count: u64,
        permit: OwnedSemaphorePermit,
    ) -> Self {
        let (texts, finished) = Default::default();
        Self { game, request, texts, finished, choice_count, is_reported: false, _permit: permit }
    }

    /// `message_key` is `message` in a complete answer, and `delta` in a piece of a stream.
    pub fn add(&mut self, json: &Value, message_key: &str) {
        for (position, choice) in json["choices"].as_array().into_iter().flatten().enumerate() {
            let index = choice_index(choice, position);
            let text = content_text(&choice[message_key]["content"]);
            if !text.is_empty() {
                self.texts.entry(index).or_default().push_str(&text);
                self.is_reported = false;
            }
            if is_finished(choice) {
                self.finished.insert(index);
            }
        }
    }

    /// True once every choice has said why it ended. A client need not read any further.
    pub fn are_complete(&self) -> bool {
        self.finished.len() as u64 >= self.choice_count.max(1)
    }

    /// Returns once the game has the text so far.
    pub async fn report(&mut self) {
        if let Some(delivery) = self.start_report() {
            let _ = delivery.await;
        }
    }

    fn start_report(&mut self) -> Option<JoinHandle<()>> {
        if mem::replace(&mut self.is_reported, true) {
            return None;
        }
        Some(self.game.clone().finish(self.request, self.texts.values().cloned().collect()))
    }
}

impl Drop for Replies {
    fn drop(&mut self) {
        self.start_report();
    }
}

pub fn choice_index(choice: &Value, position: usize) -> u64 {
    choice["index"].as_u64().unwrap_or(position as u64)
}

pub fn is_finished(choice: &Value) -> bool {
    choice["finish_reason"].as_str().is_some_and(|reason| !reason.is_empty())
}

/// A message's content is a string, or a list of parts.
fn content_text(content: &Value) -> String {
    match content {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        content => content.as_str().unwrap_or_default().to_owned(),
    }
}
