//! What the requests of a chat game share with its two threads, and how they wait for one another.

use std::fs::{self, File};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::Notice;
use super::matching::Chats;
use super::memory::{ChatFolder, Job, Loaded, Memory, UnreadTurn};
use crate::commands::look::context::GetContext;
use crate::error::{Code, Error, Result};
use crate::llm::briefing::additions;
use crate::llm::endpoint::Endpoint;
use crate::llm::game::Table;
use crate::llm::private_text;
use crate::llm::turn::State as TurnState;
use crate::llm::turn_store::TurnStore;
use crate::llm::update::Updater;
use crate::vault::Vault;

/// The job that a request queues waits this long, or until the reply has come, so that it does not slow the
/// request down.
const RECORDING_DELAY: Duration = Duration::from_millis(100);
/// The pause after a failure. It doubles with each one in a row.
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const MAX_PAUSE: Duration = Duration::from_secs(60);

/// Keeps the campaign in step with its chats.
pub struct Follower {
    pub table: Table,
    pub reader: Endpoint,
    pub updater: Updater,
    pub store: TurnStore,
    pub folder: ChatFolder,
    /// Held while a turn is taken back, and while the reader commits one or changes its record. Lock it
    /// before the state.
    pub turn_changes: Mutex<()>,
    state: Mutex<State>,
    changed: Condvar,
    on_notice: Box<dyn Fn(Notice) + Send + Sync>,
}

pub struct State {
    pub memory: Memory,
    /// True if a request has changed the memory since it was saved.
    pub is_unsaved: bool,
    /// How many jobs this process has finished.
    pub jobs_done: usize,
    pub recording: Schedule,
    pub reading: Schedule,
    pub is_closed: bool,
    /// The lock file that stops a second `serve` from running on the campaign.
    pub lock: Option<File>,
}

/// When a thread is to work next, and how its work has gone.
#[derive(Default)]
pub struct Schedule {
    pub due: Option<Instant>,
    /// Why the last try failed, if it did.
    pub failure: Option<Error>,
    failures_in_a_row: u32,
    failure_count: u64,
}

impl Schedule {
    pub fn start_within(&mut self, time: Duration) {
        let latest = Instant::now() + time;
        self.due = Some(self.due.map_or(latest, |due| due.min(latest)));
    }

    pub fn succeed(&mut self) {
        (self.failure, self.failures_in_a_row) = (None, 0);
    }

    /// Returns the pause before the next try.
    pub fn fail(&mut self, error: &Error) -> Duration {
        let pause = FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(self.failures_in_a_row)).min(MAX_PAUSE);
        self.due = Some(Instant::now() + pause);
        self.failure = Some(error.clone());
        self.failures_in_a_row += 1;
        self.failure_count += 1;
        pause
    }

    fn failure_since(&self, count: u64) -> Option<Error> {
        if self.failure_count > count { self.failure.clone() } else { None }
    }
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Turns a panic into an error, since requests would wait for ever on a thread that had died.
pub fn catching_panics<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(Error::new(Code::RuledOut, "Palimpsest met a bug of its own").with_hint("please report it"))
    })
}

/// True for an error that has nothing to do with the turn at hand, and that any other turn would get too.
pub fn is_campaign_wide(error: &Error) -> bool {
    matches!(error.code(), Code::Busy | Code::Changed | Code::Io | Code::BadSettings | Code::NewerFormat)
}

impl Follower {
    pub fn open(
        vault: &Vault,
        reader: Endpoint,
        on_notice: Box<dyn Fn(Notice) + Send + Sync>,
    ) -> Result<Self> {
        let (folder, lock) = ChatFolder::lock(vault.root())?;
        let store = TurnStore::new(vault.root());
        let mut memory = match folder.load()? {
            Loaded::Memory(memory) => *memory,
            Loaded::Nothing => Memory::new(),
            Loaded::Damaged(error) => {
                on_notice(Notice::Trouble(error));
                memory_from_records(&store)
            }
        };
        memory.work.retry_passed_over();
        let at_once = || Schedule { due: Some(Instant::now()), ..Schedule::default() };
        let state = State {
            memory,
            is_unsaved: false,
            jobs_done: 0,
            recording: at_once(),
            reading: at_once(),
            is_closed: false,
            lock: Some(lock),
        };
        Ok(Self {
            table: Table::new(vault),
            updater: Updater::new(vault, reader.clone()),
            reader,
            store,
            folder,
            turn_changes: Mutex::default(),
            state: Mutex::new(state),
            changed: Condvar::new(),
            on_notice,
        })
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        locked(&self.state)
    }

    /// Changes the state, and wakes whoever waits on it.
    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state());
        self.changed.notify_all();
        result
    }

    /// Sleeps until the state changes, or `deadline` comes.
    pub fn sleep<'a>(
        &self,
        state: MutexGuard<'a, State>,
        deadline: Option<Instant>,
    ) -> MutexGuard<'a, State> {
        let time = deadline.map_or(MAX_PAUSE, |deadline| deadline.saturating_duration_since(Instant::now()));
        self.changed.wait_timeout(state, time).unwrap_or_else(PoisonError::into_inner).0
    }

    pub fn notify(&self, notice: Notice) {
        (self.on_notice)(notice);
    }

    /// A folder that is gone would read as an empty campaign, and writing would make it again.
    pub fn ensure_campaign_is_there(&self) -> Result<()> {
        let root = self.table.vault.root();
        fs::read_dir(root).map(drop).map_err(|cause| {
            Error::io("read the campaign's folder", root.display(), &cause)
                .with_hint("check that it is still there, and its permissions")
        })
    }

    /// Reads and indexes the notes that have changed, and works out what the PC knows, so that the next request
    /// need not.
    pub fn warm_up(&self) {
        let _ = self.table.vault.with_view(|view| {
            view.searcher();
            Ok(additions(view, &GetContext::default().build(view)?))
        });
    }

    /// Changes the chats and queues the job that comes of it, as one step.
    pub fn queue<T>(&self, change: impl FnOnce(&mut Chats) -> (Job, T)) -> Result<T> {
        self.update(|state| {
            if state.is_closed {
                return Err(closed());
            }
            let (mut job, result) = change(&mut state.memory.chats);
            for exchange in &mut job.keep {
                exchange.message = self.reader.redact(exchange.message.trim());
                exchange.reply = private_text::split(&self.reader.redact(&exchange.reply)).story;
            }
            if !job.is_empty() {
                state.memory.work.jobs.push_back(job);
            }
            state.is_unsaved = true;
            state.recording.start_within(RECORDING_DELAY);
            Ok(result)
        })
    }

    pub fn record_now(&self) {
        self.update(|state| state.recording.start_within(Duration::ZERO));
    }

    /// Why one of the threads is held up, if it is.
    pub fn latest_failure(&self) -> Option<Error> {
        let state = self.state();
        state.recording.failure.clone().or_else(|| state.reading.failure.clone())
    }

    /// Waits for the jobs that are queued.
    pub fn wait_for_jobs(&self) -> Result<()> {
        self.wait_for_last_job(|_| true)
    }

    pub fn wait_for_urgent_jobs(&self) -> Result<()> {
        self.wait_for_last_job(Job::is_urgent)
    }

    fn wait_for_last_job(&self, is_awaited: fn(&Job) -> bool) -> Result<()> {
        let mut state = self.state();
        let Some(position) = state.memory.work.jobs.iter().rposition(is_awaited) else { return Ok(()) };
        let (awaited, failure_count) = (state.jobs_done + position, state.recording.failure_count);
        state.recording.start_within(Duration::ZERO);
        self.changed.notify_all();
        while state.jobs_done <= awaited {
            if let Some(error) = state.recording.failure_since(failure_count) {
                return Err(error.during("the campaign cannot be brought in step with the chat"));
            }
            if state.lock.is_none() {
                return Err(closed());
            }
            state = self.sleep(state, None);
        }
        Ok(())
    }

    /// Waits for the turns that are unread. A reader that is pausing after a failure tries at once.
    pub fn wait_for_reader(&self, limit: Duration) -> Result<()> {
        let deadline = Instant::now() + limit;
        let mut state = self.state();
        let Some(last) = state.memory.work.unread.back().map(|turn| turn.id.clone()) else { return Ok(()) };
        let failure_count = state.reading.failure_count;
        state.reading.start_within(Duration::ZERO);
        self.changed.notify_all();
        loop {
            if let Some(error) = state.reading.failure_since(failure_count) {
                return Err(error);
            }
            if state.memory.work.unread.iter().all(|turn| turn.id != last) {
                return Ok(());
            }
            if state.is_closed || Instant::now() >= deadline {
                return Err(Error::new(Code::Busy, "the state is still catching up")
                    .with_hint("it goes on in the background; try again in a while"));
            }
            state = self.sleep(state, Some(deadline));
        }
    }

    /// Waits up to `limit` while the next turn to be read needs no model.
    pub fn wait_for_saved_readings(&self, limit: Duration) {
        let deadline = Instant::now() + limit;
        let mut state = self.state();
        while state.memory.work.unread.front().is_some_and(|turn| turn.has_saved_reading)
            && state.reading.failure.is_none()
            && !state.is_closed
            && Instant::now() < deadline
        {
            state = self.sleep(state, Some(deadline));
        }
    }

    /// The reader commits nothing after this. The recorder finishes its jobs, and then ends.
    pub fn stop(&self) {
        let _turn_changes = locked(&self.turn_changes);
        self.update(|state| state.is_closed = true);
    }
}

fn closed() -> Error {
    Error::new(Code::Busy, "the server is shutting down").with_hint("try again once it has started")
}

/// A replacement for a damaged memory. It knows no chat, and queues the kept turns that are still unread.
fn memory_from_records(store: &TurnStore) -> Memory {
    let mut memory = Memory::new();
    for turn in store.all() {
        if turn.chat.is_some() && (turn.state == TurnState::Waiting || turn.needs_retry()) {
            memory.work.unread.push_back(UnreadTurn { id: turn.id, ..UnreadTurn::default() });
        }
    }
    memory
}
