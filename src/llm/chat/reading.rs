//! The thread that passes a chat's kept turns to the state reader, strictly in order.

use std::thread;
use std::time::{Duration, Instant};

use super::Notice;
use super::follower::{Follower, catching_panics, is_campaign_wide, locked};
use super::memory::{Job, UnreadTurn};
use crate::error::{Code, Error, Result};
use crate::llm::reader::Reading;
use crate::llm::turn::{State, Turn};
use crate::llm::turn_store::TurnLock;

/// After this many failures that the turn itself causes, it is set aside so that later turns can be read.
const MAX_OWN_FAILURES: u32 = 4;
/// How many earlier requests a turn's record keeps, since an outage may last for days.
const MAX_KEPT_ATTEMPTS: usize = 24;
const LOCK_CHECK_INTERVAL: Duration = Duration::from_millis(50);

impl Follower {
    pub fn read_until_closed(&self) {
        let (mut failing_id, mut own_failures) = (String::new(), 0);
        while let Some(unread) = self.wait_for_unread_turn() {
            let error = match catching_panics(|| self.read(&unread)) {
                Ok(notice) => {
                    self.finish_reading(&unread, notice);
                    continue;
                }
                Err(error) => self.with_advice_on_model(error),
            };
            if failing_id != unread.id {
                (failing_id, own_failures) = (unread.id.clone(), 0);
            }
            own_failures += u32::from(self.is_fault_of_turn(&unread.id, &error));
            let allowed_failures = if unread.was_passed_over { 1 } else { MAX_OWN_FAILURES };
            let is_passed_over = own_failures >= allowed_failures;
            if is_passed_over {
                own_failures = 0;
            }
            let retry_in = self.update(|state| {
                let pause = state.reading.fail(&error);
                let work = &mut state.memory.work;
                if is_passed_over && let Some(position) = work.unread.iter().position(|it| it.id == unread.id)
                {
                    work.passed_over.extend(work.unread.remove(position));
                    state.reading.due = Some(Instant::now());
                }
                (!is_passed_over).then_some(pause)
            });
            self.notify(Notice::ReaderFailed { turn: unread.id, error, retry_in });
        }
    }

    /// Returns `None` once the game is closed. No model is paid while a turn is about to be taken back.
    fn wait_for_unread_turn(&self) -> Option<UnreadTurn> {
        let mut state = self.state();
        while !state.is_closed {
            let work = &state.memory.work;
            let next = if work.jobs.iter().any(Job::is_urgent) { None } else { work.unread.front().cloned() };
            let pause_ends = state.reading.due.filter(|due| *due > Instant::now());
            if next.is_some() && pause_ends.is_none() {
                return next;
            }
            state = self.sleep(state, pause_ends);
        }
        None
    }

    fn finish_reading(&self, unread: &UnreadTurn, notice: Option<Notice>) {
        let was_read = notice.is_some();
        if let Some(notice) = notice {
            self.notify(notice);
        }
        let is_idle = self.update(|state| {
            let work = &mut state.memory.work;
            // A game that is closing has stopped the reading, and must leave the turn for the next game.
            if was_read || !state.is_closed {
                work.remove_unread(&unread.id);
            }
            if was_read && !unread.is_late {
                work.passed_over.iter_mut().for_each(|turn| turn.is_late = true);
            }
            state.reading.succeed();
            work.unread.is_empty() && !state.is_closed
        });
        if was_read && is_idle {
            self.warm_up();
        }
    }

    /// Returns `None` if the turn needs no reading, or was taken back meanwhile.
    fn read(&self, unread: &UnreadTurn) -> Result<Option<Notice>> {
        self.ensure_campaign_is_there()?;
        let Some(_lock) = self.lock_turn(&unread.id)? else { return Ok(None) };
        let Some((turn, mut reading)) = self.start_reading(&unread.id)? else { return Ok(None) };
        let earlier = turn.chat.as_ref().and_then(|link| self.folder.take_reading(link.story_hash));
        let earlier = earlier.filter(|earlier| !unread.is_late && self.updater.still_fits(&turn, earlier));
        let is_reused = earlier.is_some();
        let outcome = match earlier {
            Some(earlier) => {
                reading = earlier;
                Ok(())
            }
            None => self.updater.read(&turn, unread.is_late, &mut reading),
        };

        let _turn_changes = locked(&self.turn_changes);
        if self.state().is_closed || self.store.get(&turn.id).is_some_and(|turn| turn.state == State::Undone)
        {
            return Ok(None);
        }
        let (id, opening) = (turn.id.clone(), turn.opening());
        match self.updater.commit(turn, reading, outcome) {
            Ok(receipt) => {
                Ok(Some(Notice::Read { turn: id, opening, receipt: Box::new(receipt), is_reused }))
            }
            // Under the manual policy a game keeps only its transcript.
            Err(error) if error.code() == Code::Forbidden => {
                Ok(Some(Notice::ReaderFailed { turn: id, error, retry_in: None }))
            }
            Err(error) => Err(error),
        }
    }

    /// Waits for any other process that is reading the turn, such as `turn retry`. Returns `None` once the game
    /// is closed.
    fn lock_turn(&self, id: &str) -> Result<Option<TurnLock>> {
        while !self.state().is_closed {
            match self.store.lock(id) {
                Err(error) if error.code() == Code::Busy => thread::sleep(LOCK_CHECK_INTERVAL),
                locked => return locked.map(Some),
            }
        }
        Ok(None)
    }

    fn start_reading(&self, id: &str) -> Result<Option<(Turn, Reading)>> {
        let _turn_changes = locked(&self.turn_changes);
        if self.state().is_closed {
            return Ok(None);
        }
        let Some(mut turn) = self.store.get(id) else {
            let error =
                Error::new(Code::UnknownEvent, format!("the turn {id} was not read: its record is gone"));
            self.notify(Notice::Trouble(error.with_hint("`catch-up` finds changes in the transcript")));
            return Ok(None);
        };
        if matches!(turn.state, State::Done | State::Undone) {
            return Ok(None);
        }
        // A kill may have come between a commit and the saving of its record.
        if !turn.has_reply() || (turn.state != State::Waiting && self.is_in_ledger(id)?) {
            turn.state = State::Done;
            return self.store.save(&turn).map(|()| None);
        }
        let attempts = &mut turn.reading.attempts;
        attempts.drain(..attempts.len().saturating_sub(MAX_KEPT_ATTEMPTS));
        let reading = self.updater.start(&mut turn)?;
        Ok(Some((turn, reading)))
    }

    fn with_advice_on_model(&self, error: Error) -> Error {
        if error.code() != Code::ModelFailed || self.reader.model.is_some() {
            return error;
        }
        let advice = error.hint().map(|hint| format!("{hint}; ")).unwrap_or_default();
        error.with_hint(format!(
            "{advice}the reader names no model, so if the endpoint needs one, start again with \
            --reader-model NAME or PALIMPSEST_MODEL"
        ))
    }

    /// False for a failure that the next turn would meet too, such as a reader that is down.
    fn is_fault_of_turn(&self, id: &str, error: &Error) -> bool {
        if error.code() != Code::ModelFailed {
            return !is_campaign_wide(error);
        }
        self.store
            .get(id)
            .is_some_and(|turn| turn.reading.attempts.last().is_some_and(|last| !last.is_outage))
    }
}
