//! Reads the state of turns in order on a background thread, so that play never waits for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::thread;

use super::receipt::TurnReceipt;
use super::update::Updater;
use crate::error::Result;

/// The queue of turns whose state is still to be read.
pub struct Backlog {
    turn_ids: Sender<String>,
    /// The turns in the queue, and the one that is being read.
    unfinished: Arc<AtomicUsize>,
}

impl Backlog {
    /// Starts the thread. It calls `on_outcome` with the receipt or the error of each turn.
    pub fn start(updater: Updater, mut on_outcome: impl FnMut(Result<TurnReceipt>) + Send + 'static) -> Self {
        let (sender, receiver) = channel::<String>();
        let unfinished = Arc::new(AtomicUsize::new(0));
        let backlog = Self { turn_ids: sender, unfinished: unfinished.clone() };
        thread::spawn(move || {
            for turn_id in receiver {
                on_outcome(updater.read_stored_turn(&turn_id));
                unfinished.fetch_sub(1, Ordering::SeqCst);
            }
        });
        backlog
    }

    pub fn push(&self, turn_id: &str) {
        self.unfinished.fetch_add(1, Ordering::SeqCst);
        if self.turn_ids.send(turn_id.to_owned()).is_err() {
            // The thread has died, so no one should wait for it.
            self.unfinished.store(0, Ordering::SeqCst);
        }
    }

    /// True if every turn has been read.
    pub fn is_empty(&self) -> bool {
        self.unfinished.load(Ordering::SeqCst) == 0
    }
}
