//! Reads turns in order on a thread of their own, so that play never waits for the state.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Sender, channel};

use super::update::Updater;
use crate::error::Result;
use crate::vault::Reply;

pub struct Backlog {
    queue: Sender<String>,
    waiting: Arc<AtomicUsize>,
}

impl Backlog {
    pub fn new(updater: Updater, mut report: impl FnMut(Result<Reply>) + Send + 'static) -> Self {
        let ((queue, ids), waiting) = (channel::<String>(), Arc::new(AtomicUsize::new(0)));
        let count = waiting.clone();
        std::thread::spawn(move || {
            for id in ids {
                report(updater.again(&id));
                count.fetch_sub(1, Ordering::SeqCst);
            }
        });
        Self { queue, waiting }
    }

    pub fn push(&self, id: &str) {
        self.waiting.fetch_add(1, Ordering::SeqCst);
        if self.queue.send(id.to_owned()).is_err() {
            self.waiting.store(0, Ordering::SeqCst);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.load(Ordering::SeqCst) == 0
    }
}
