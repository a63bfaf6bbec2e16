//! The state of a game of `play`: its turns, their versions, and which of them is still unread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use serde_json::{Value, json};

use super::aside::Sorter;
use super::ask::Asking;
use super::backlog::Backlog;
use super::endpoint::Endpoint;
use super::telling;
use super::turns::{State, Turn, Turns, Version};
use crate::engine::visibility::Audience;
use crate::error::{Code, Error, Result};
use crate::model::Kind;
use crate::model::settings::Perspective;
use crate::vault::{Reply, Vault};

const GLANCE: Duration = Duration::from_millis(20);

pub struct Game {
    vault: Vault,
    narrator: Endpoint,
    backlog: Backlog,
    turns: Turns,
    budget: usize,
    /// The turns that stand, oldest first. How far each has been read is on disk, not here.
    story: Vec<Turn>,
    /// The last reply has not been given to the backlog.
    unread: bool,
    /// Set from outside to cut a reply or a wait short.
    interrupted: Arc<AtomicBool>,
}

/// Where a reply goes as it arrives.
pub type Show<'a> = &'a mut dyn FnMut(&str);

impl Game {
    /// Picks up the last game, and the updates that it left undone.
    pub fn resume(
        vault: &Vault,
        narrator: Endpoint,
        backlog: Backlog,
        budget: usize,
        interrupted: Arc<AtomicBool>,
    ) -> Self {
        let turns = Turns::of(vault.root());
        let story: Vec<Turn> =
            turns.all().into_iter().filter(|turn| turn.played && turn.state != State::Undone).collect();
        let unread = story.last().is_some_and(|last| last.state == State::Waiting);
        let behind =
            story[..story.len() - usize::from(unread)].iter().filter(|turn| !turn.reply().is_empty());
        behind
            .filter(|turn| matches!(turn.state, State::Waiting | State::Interrupted))
            .for_each(|turn| backlog.push(&turn.id));
        Self { vault: vault.for_agent(), narrator, backlog, turns, budget, story, unread, interrupted }
    }

    pub fn last(&self) -> Option<&Turn> {
        self.story.last()
    }

    /// The campaign as the narrator of this game may know it.
    pub fn perspective(&self) -> Result<Vault> {
        if let Audience::Character(_) = self.vault.audience() {
            // The session's note is the party's to read, so no one else's story may go in it.
            return match self
                .vault
                .with_view(|view| Ok(view.character().is_some_and(|who| who.kind == Kind::Pc)))?
            {
                true => Ok(self.vault.clone()),
                false => Err(Error::new(Code::Forbidden, "only a PC can be played")
                    .in_argument("as")
                    .with_hint("`list pc` names them")),
            };
        }
        let focal = self.vault.with_view(|view| {
            Ok(view
                .without_secrets()
                .people()
                .focal_pc()
                .filter(|_| view.settings().perspective == Perspective::Focal)
                .map(|pc| pc.path.to_string()))
        })?;
        Ok(self.vault.with_audience(focal.map_or(Audience::Narrator, Audience::Character)))
    }

    fn writer(&self) -> Vault {
        self.vault.with_audience(Audience::Narrator)
    }

    /// Plays a turn. The message is on disk before the narrator is asked.
    pub fn say(&mut self, message: &str, show: Show<'_>) -> Result<()> {
        self.catch_up();
        let id = self.vault.fresh_id().short();
        let mut turn = self.turns.start(&id, &self.vault, &self.narrator.scrubbed(message))?;
        // Under a fixed seed and clock, the id alone would repeat.
        (turn.id, turn.played) = (format!("{}-{}", turn.number, &id[id.len() - 4..]), true);
        self.turns.save(&turn)?;
        self.story.push(turn);
        self.unread = true;
        if self.narrate(show)? {
            self.catch_up();
        }
        Ok(())
    }

    /// Starts reading the last reply, unless that has been done.
    pub fn catch_up(&mut self) {
        if std::mem::take(&mut self.unread)
            && let Some(last) = self.last().filter(|last| !last.reply().is_empty())
        {
            self.backlog.push(&last.id);
        }
    }

    /// Reads the last reply now, and tries the failed ones again. False if there was nothing to read.
    pub fn update(&mut self) -> Result<bool> {
        let was_busy = !self.backlog.is_empty();
        self.settle()?;
        let failed =
            self.story.iter().filter(|turn| self.turns.get(&turn.id).is_some_and(|turn| turn.needs_retry()));
        let any = failed.map(|turn| self.backlog.push(&turn.id)).count() > 0 || self.unread;
        self.catch_up();
        self.settle().map(|()| any || was_busy)
    }

    pub fn is_behind(&self) -> bool {
        !self.backlog.is_empty()
    }

    /// Waits for the backlog.
    pub fn settle(&self) -> Result<()> {
        self.interrupted.store(false, Ordering::SeqCst);
        while self.is_behind() {
            if self.interrupted.swap(false, Ordering::SeqCst) {
                return Err(Error::new(Code::Busy, "the state is still catching up")
                    .with_hint("it goes on now, or in the next game"));
            }
            std::thread::sleep(GLANCE);
        }
        Ok(())
    }

    /// Takes back what the last reply did to the state, and leaves it unread.
    pub fn take_back(&mut self) -> Result<Option<Reply>> {
        self.settle()?;
        let writer = self.writer();
        let last = self.story.last_mut().ok_or_else(|| {
            Error::new(Code::NothingToUndo, "no turn has been played").with_hint("say what you do")
        })?;
        if writer.with_view(|view| Ok(view.now().session))? != last.session {
            let error =
                Error::new(Code::RuledOut, format!("the last turn was played in session {}", last.session));
            return Err(error.with_hint("play on from here"));
        }
        let reply = match writer.call("apply", json!({"calls": [], "turn": last.id})) {
            // Under the manual policy no reply has changed anything.
            Err(error) if error.code() == Code::Forbidden => None,
            Err(error) if error.code() == Code::UndoConflict => {
                return Err(
                    error.with_hint(format!("the GM can run `palimpsest undo --turn {} --cascade`", last.id))
                );
            }
            reply => Some(reply?).filter(|reply| reply.json["status"] != "unchanged"),
        };
        last.reset(State::Waiting);
        self.unread = true;
        self.turns.save(last).map(|()| reply)
    }

    /// Makes another version of the last turn stand. Call [`Self::take_back`] first.
    pub fn switch(&mut self, version: usize) -> Result<()> {
        self.story.last_mut().into_iter().for_each(|last| last.chosen = version);
        self.keep()
    }

    /// Strikes the last turn from the session's note. Call [`Self::take_back`] first.
    pub fn forget(&mut self) -> Result<()> {
        let Some(last) = self.story.last_mut() else { return Ok(()) };
        self.vault.transcribe(&text_turn(last), None)?;
        last.reset(State::Undone);
        self.turns.save(last)?;
        self.story.pop();
        self.unread = self
            .last()
            .and_then(|last| self.turns.get(&last.id))
            .is_some_and(|last| last.state == State::Waiting);
        Ok(())
    }

    /// Adds a version to the last turn, with as much as arrives. False if it was cut short.
    pub fn narrate(&mut self, show: Show<'_>) -> Result<bool> {
        let Some((last, earlier)) = self.story.split_last() else { return Ok(false) };
        let without = [last.id.as_str(), &text_turn(last)];
        let messages = self
            .perspective()?
            .look_without(&without, |view| telling::messages(view, earlier, &last.message, self.budget))?;
        let (version, outcome) = self.stream(messages, show);
        if let Some(last) = self.story.last_mut().filter(|_| !version.reply.is_empty()) {
            last.chosen = last.versions.len();
            last.versions.push(version);
        } else if matches!(outcome, Ok(true)) {
            return self.keep().and(Err(
                Error::new(Code::ModelFailed, "the narrator gave only its plan").with_hint("ask again")
            ));
        }
        self.keep().and(outcome)
    }

    /// The request runs on a thread of its own, since a read from a silent server cannot be interrupted.
    fn stream(&self, messages: Vec<Value>, show: Show<'_>) -> (Version, Result<bool>) {
        self.interrupted.store(false, Ordering::SeqCst);
        let ((pieces, arriving), endpoint) = (channel::<String>(), self.narrator.clone());
        let request = std::thread::spawn(move || {
            let mut attempts = Vec::new();
            let asking =
                Asking { endpoint: &endpoint, stage: "narration", messages, attempts: &mut attempts };
            (asking.for_prose(&mut |text| pieces.send(text.to_owned()).is_ok()), attempts)
        });
        let mut sorter = Sorter::default();
        let ended = loop {
            match arriving.recv_timeout(GLANCE) {
                Ok(text) => show(&sorter.push(&text)),
                Err(RecvTimeoutError::Disconnected) => break request.join().ok(),
                Err(RecvTimeoutError::Timeout) => {}
            }
            if self.interrupted.swap(false, Ordering::SeqCst) {
                break None;
            }
        };
        let parts = sorter.finish();
        let (reply, plan) = (self.narrator.scrubbed(&parts.story), self.narrator.scrubbed(&parts.plan));
        match ended {
            None => (Version { reply, plan, attempts: Vec::new() }, Ok(false)),
            Some((Err(error), attempts)) => (Version { reply, plan, attempts }, Err(error)),
            Some((Ok(whole), attempts)) => (
                Version { reply, plan: format!("{plan}\n{}", whole.reasoning).trim().to_owned(), attempts },
                Ok(true),
            ),
        }
    }

    /// Saves the last turn, and puts its words in the session's note.
    fn keep(&self) -> Result<()> {
        let Some(last) = self.last() else { return Ok(()) };
        self.turns.save(last)?;
        self.vault.transcribe(&text_turn(last), Some((&last.message, last.reply())))
    }
}

/// A turn's words are an event apart from its state, so that either can be replaced alone.
fn text_turn(turn: &Turn) -> String {
    format!("{}/text", turn.id)
}
