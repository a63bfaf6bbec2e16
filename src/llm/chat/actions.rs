//! What a player's commands do to a chat game. The reply before a command is already kept, because the
//! command's own request contains that reply.

use std::sync::atomic::AtomicBool;
use std::sync::mpsc::channel;
use std::time::Duration;

use super::ChatGame;
use super::commands::{Ended, Operations, Undone};
use super::matching::ChatId;
use super::memory::Job;
use crate::commands::receipt::Receipt;
use crate::error::Result;
use crate::llm::game::DEFAULT_HISTORY_TOKENS;
use crate::llm::summary::Summariser;
use crate::llm::turn::State;

/// How long a command that only looks waits for the reader.
const SHORT_WAIT: Duration = Duration::from_secs(15);
/// How long `!update` and `!end` wait for the reader.
const MAX_WAIT: Duration = Duration::from_secs(60);

impl ChatGame {
    /// Waits until every turn that has been kept is written and read. It is an error if the reader fails, or
    /// takes more than a minute.
    pub fn wait_for_reader(&self) -> Result<()> {
        self.follower.wait_for_jobs()?;
        self.follower.wait_for_reader(MAX_WAIT)
    }

    /// Like [`Self::wait_for_reader`], but also retries the turns that were passed over.
    pub fn update_now(&self) -> Result<()> {
        self.follower.state().memory.work.retry_passed_over();
        self.wait_for_reader()
    }

    /// Ends the session once its turns have been read. `summary` may be empty.
    pub fn end_session(&self, summary: &str) -> Result<Receipt> {
        self.table.ensure_session_is_running()?;
        self.wait_for_reader()
            .map_err(|error| error.during("the session goes on, since a turn is unread"))?;
        self.table.end_session(self.follower.reader.redact(summary))
    }

    /// Has the reader's model sum up the running session, since the chat's model is the client's to choose.
    fn write_summary(&self) -> Result<String> {
        self.table.ensure_session_is_running()?;
        self.follower.wait_for_jobs()?;
        let mut turns = self.follower.store.all();
        turns.retain(|turn| turn.state != State::Undone);
        let summariser = Summariser {
            endpoint: &self.follower.reader,
            part_tokens: DEFAULT_HISTORY_TOKENS,
            interrupted: &AtomicBool::new(false),
            command: "!end",
        };
        summariser.write(&self.table, &turns, &mut |_| {})
    }
}

/// A game, for a command that was typed in one of its chats.
pub struct ChatOperations<'a> {
    pub game: &'a ChatGame,
    pub chat: Option<ChatId>,
}

impl Operations for ChatOperations<'_> {
    fn wait_for_reader(&self) -> usize {
        let follower = &self.game.follower;
        let outcome = follower.wait_for_jobs().and_then(|()| follower.wait_for_reader(SHORT_WAIT));
        // After a successful wait, any backlog was added meanwhile by other chats, and is not counted.
        let unread = if outcome.is_ok() { 0 } else { self.game.backlog() };
        unread + follower.state().memory.work.passed_over.len()
    }

    fn undo(&self) -> Result<Option<Undone>> {
        let (report, outcomes) = channel();
        self.game.follower.queue(|chats| {
            let take_back = Vec::from_iter(self.chat.and_then(|chat| chats.drop_last(chat)));
            (Job { take_back, report: Some(report), ..Job::default() }, ())
        })?;
        self.game.follower.wait_for_jobs()?;
        Ok(outcomes.try_recv().ok())
    }

    fn update(&self) -> Result<()> {
        self.game.update_now()
    }

    fn end_session(&self, summary: &str) -> Result<Ended> {
        let summary = match summary {
            "" => self.game.write_summary()?,
            typed => self.game.follower.reader.redact(typed),
        };
        Ok(Ended { receipt: self.game.end_session(&summary)?, summary })
    }
}
