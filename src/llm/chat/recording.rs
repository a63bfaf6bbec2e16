//! The thread that saves a chat game's memory, and then carries out its jobs in order.

use std::mem;
use std::time::{Duration, Instant};

use serde_json::json;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Notice;
use super::follower::{Follower, catching_panics, is_campaign_wide};
use super::matching::Exchange;
use super::memory::{Job, UnreadTurn};
use super::taking_back::StandingTurn;
use crate::commands::files::exchange::imported;
use crate::commands::receipt::WriteStatus;
use crate::engine::history::History;
use crate::error::{Code, Error, Result};
use crate::llm::turn::{ChatLink, State, Turn, Version};

/// When a new turn arrives, a reader that is pausing after a failure tries again within this time.
const READER_RETRY_AFTER_NEW_TURN: Duration = Duration::from_secs(2);

/// The work of the thread.
struct Recorder<'a> {
    follower: &'a Follower,
    /// The session after which a new one could not be started, as when an agent may only propose it.
    unstartable_after: Option<i64>,
}

impl Follower {
    pub fn record_until_closed(&self) {
        let mut recorder = Recorder { follower: self, unstartable_after: None };
        loop {
            let is_closed = self.wait_until_recording_is_due();
            match catching_panics(|| recorder.record()) {
                Ok(()) => self.state().recording.succeed(),
                Err(error) => {
                    let is_news = self.update(|state| {
                        let is_news = state.recording.failure.as_ref() != Some(&error);
                        state.recording.fail(&error);
                        is_news
                    });
                    if is_news {
                        self.notify(Notice::Trouble(error.during("the chat will be recorded later")));
                    }
                }
            }
            if is_closed {
                // If this save fails, the next start repeats some steps, which does no harm.
                let memory = self.state().memory.clone();
                let _ = self.ensure_campaign_is_there().and_then(|()| self.folder.save(&memory));
                self.update(|state| state.lock = None);
                return;
            }
        }
    }

    /// Returns true if the game has been closed.
    fn wait_until_recording_is_due(&self) -> bool {
        let mut state = self.state();
        while !state.is_closed && state.recording.due.is_none_or(|due| due > Instant::now()) {
            let due = state.recording.due;
            state = self.sleep(state, due);
        }
        state.recording.due = None;
        state.is_closed
    }

    /// True if something that the ledger has under this turn id is in effect. It reads the whole ledger.
    pub fn is_in_ledger(&self, turn_id: &str) -> Result<bool> {
        Ok(!History::load(self.table.vault.root())?.events_of_turn(turn_id).is_empty())
    }
}

impl Recorder<'_> {
    fn record(&mut self) -> Result<()> {
        self.follower.ensure_campaign_is_there()?;
        let mut has_written = false;
        while let Some(job) = self.next_saved_job()? {
            self.carry_out(&job)?;
            has_written = true;
        }
        if has_written {
            self.follower.warm_up();
        }
        self.write_unwritten()
    }

    /// Saves the memory if it has changed, and returns the first job of that same memory.
    fn next_saved_job(&self) -> Result<Option<Job>> {
        let mut state = self.follower.state();
        let job = state.memory.work.jobs.front().cloned();
        if mem::take(&mut state.is_unsaved) {
            let memory = state.memory.clone();
            drop(state);
            self.follower.folder.save(&memory).inspect_err(|_| self.follower.state().is_unsaved = true)?;
        }
        Ok(job)
    }

    /// The job's effects are put in the memory only when the job is removed from the queue, so a job that
    /// fails or is cut short starts again from the same memory.
    fn carry_out(&mut self, job: &Job) -> Result<()> {
        let follower = self.follower;
        let (mut story_hash, mut standing, mut unwritten) = {
            let work = &follower.state().memory.work;
            (work.story_hash, work.standing.clone(), work.unwritten.clone())
        };
        let removals = follower.take_back(&job.take_back)?;
        for removal in &removals {
            removal.update(&mut story_hash, &mut standing);
            unwritten.retain(|id| removal.has_words || *id != removal.turn.id);
        }
        let mut unread = Vec::new();
        for exchange in &job.keep {
            let exchange = &self.with_restored_text(exchange);
            let standing = StandingTurn::take_match(&mut standing, exchange, &removals);
            let has_words = standing.as_ref().is_some_and(|standing| standing.has_words);
            let is_unread = standing.is_none();
            let stored = follower.store.get(&exchange.id.to_string());
            let is_new = stored.is_none();
            if is_new && !has_words {
                self.start_session_if_ended()?;
            }
            let turn = stored.map_or_else(|| self.save_record(exchange, story_hash, standing), Ok)?;
            if is_new && !has_words {
                self.report_if_imported(&turn);
            }
            story_hash = turn.chat.as_ref().map_or(story_hash, |link| link.story_hash);
            if is_unread {
                let has_saved_reading = follower.folder.has_reading(story_hash);
                unread.push(UnreadTurn { id: turn.id.clone(), has_saved_reading, ..UnreadTurn::default() });
            }
            // A turn that is refused here is tried again, and the error reported, by `write_unwritten`.
            let is_written =
                has_words || (is_new && unwritten.is_empty() && follower.table.transcribe(&turn).is_ok());
            if !is_written {
                unwritten.push_back(turn.id);
            }
        }
        if job.starts_session {
            self.start_session_if_ended()?;
        }
        for removal in &removals {
            removal.report(follower, job);
        }
        follower.update(|state| {
            let work = &mut state.memory.work;
            work.jobs.pop_front();
            (work.story_hash, work.standing, work.unwritten) = (story_hash, standing, unwritten);
            for removal in removals.iter().filter(|removal| removal.refusal.is_none()) {
                work.remove_unread(&removal.turn.id);
            }
            work.unread.extend(unread);
            state.jobs_done += 1;
            // After a crash, an unsaved job is repeated. That is silent if it only keeps turns, but any other
            // job would be reported twice, so the memory is saved.
            state.is_unsaved |= job.is_urgent();
            let is_failing = state.reading.failure.is_some();
            state.reading.start_within(if is_failing { READER_RETRY_AFTER_NEW_TURN } else { Duration::ZERO });
        });
        // Where possible, a turn is in the transcript before the reader commits its changes. `record` reports
        // a failure.
        let _ = self.write_unwritten();
        Ok(())
    }

    /// The exchange with its words. If the client has trimmed them away, they come from the turn that it restores.
    fn with_restored_text(&self, exchange: &Exchange) -> Exchange {
        let Some(earlier_id) = exchange.restores else { return exchange.clone() };
        let Some(earlier) = self.follower.store.get(&earlier_id.to_string()) else {
            let message = format!("the turn {earlier_id} cannot be brought back: its record is gone");
            let error = Error::new(Code::UnknownEvent, message).with_hint("`log` shows what it changed");
            self.follower.notify(Notice::Trouble(error));
            return exchange.clone();
        };
        let reply = earlier.reply().to_owned();
        Exchange { message: earlier.message, reply, speaker: earlier.speaker, ..exchange.clone() }
    }

    /// The imported words stay, since the player may only have said the same again.
    fn report_if_imported(&self, turn: &Turn) {
        let found =
            self.follower.table.vault.with_view(|view| Ok(imported::ending_with(view, &turn.message)));
        if let Ok(Some(path)) = found {
            self.follower.notify(Notice::AlsoImported { opening: turn.opening(), path });
        }
    }

    /// `standing` is a turn that could not be undone. If it is given, the exchange repeats or edits that
    /// turn, and is not read again.
    fn save_record(
        &self,
        exchange: &Exchange,
        hash_before: u64,
        standing: Option<StandingTurn>,
    ) -> Result<Turn> {
        let Follower { store, table, .. } = self.follower;
        let mut turn = store.new_turn(&exchange.id.to_string(), &table.vault, &exchange.message)?;
        turn.add_version(Version { reply: exchange.reply.clone(), ..Version::default() });
        turn.speaker.clone_from(&exchange.speaker);
        let text = json!([exchange.message, exchange.reply, exchange.speaker]).to_string();
        let story_hash = xxh3_64_with_seed(text.as_bytes(), hash_before);
        let mut link = ChatLink { chat: exchange.chat.0, hash_before, story_hash, stands_for: None };
        if let Some(standing) = standing {
            turn.state = State::Done;
            if standing.has_words {
                turn.session = standing.session;
            }
            link.stands_for = Some(standing.id);
        }
        turn.chat = Some(link);
        store.save(&turn)?;
        Ok(turn)
    }

    /// Writes the turns that the transcript refused, or that may be missing from it because the process was
    /// killed.
    fn write_unwritten(&self) -> Result<()> {
        let follower = self.follower;
        loop {
            let Some(id) = follower.state().memory.work.unwritten.front().cloned() else { return Ok(()) };
            if let Some(turn) = follower.store.get(&id)
                && turn.state != State::Undone
                && !follower.is_in_ledger(&turn.transcript_id())?
                && let Err(error) = follower.table.transcribe(&turn)
            {
                if is_campaign_wide(&error) || !follower.table.can_transcribe() {
                    return Err(error);
                }
                let error = error.during(format_args!("the turn {id} is left out of the transcript"));
                follower.notify(Notice::Trouble(error.with_hint(format!("`turn show {id}` has its words"))));
            }
            follower.state().memory.work.unwritten.pop_front();
        }
    }

    fn start_session_if_ended(&mut self) -> Result<()> {
        let table = &self.follower.table;
        if !table.has_session_ended()? || self.unstartable_after == Some(table.session()?) {
            return Ok(());
        }
        let notice = match table.start_session() {
            Ok(receipt) => Notice::SessionStarted(Box::new(receipt)),
            Err(error) if is_campaign_wide(&error) => return Err(error),
            Err(error) => Notice::Trouble(error.during("no new session was started")),
        };
        if !matches!(&notice, Notice::SessionStarted(receipt) if receipt.status == WriteStatus::Applied) {
            self.unstartable_after = Some(table.session()?);
        }
        self.follower.notify(notice);
        Ok(())
    }
}
