//! A game of `play`: its turns, the versions of the last reply, and whether that reply's state has been read.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{mem, thread};

use super::backlog::Backlog;
use super::endpoint::Endpoint;
pub use super::narration::{Ending, OnText};
use super::narration::{INTERRUPT_CHECK_INTERVAL, Narration, narrate};
use super::narrator_prompt::NarrationPrompt;
use super::request::Message;
use super::tool_call::apply_turn;
use super::turn::{State, Turn};
use super::turn_store::TurnStore;
use crate::commands::look::context::GetContext;
use crate::commands::receipt::{Receipt, WriteStatus};
use crate::engine::visibility::{Audience, View};
use crate::error::{Code, Error, Result};
use crate::model::Kind;
use crate::model::settings::Perspective;
use crate::vault::Vault;

/// The brief covers whoever these last turns name, so that "I ask her" still finds her.
const BRIEFED_TURNS: usize = 2;

pub struct Game {
    vault: Vault,
    narrator: Endpoint,
    backlog: Backlog,
    store: TurnStore,
    /// The most tokens for the narrator's context, or `None` for the default.
    context_budget: Option<usize>,
    /// The turns that have not been undone, oldest first. Their `state` goes stale, since the backlog
    /// updates only the store.
    turns: Vec<Turn>,
    /// True if the last reply's state has not been read, and the reply is not in the backlog.
    is_last_reply_unqueued: bool,
    /// Set from outside, by Ctrl-C, to cut a reply or a wait short.
    interrupted: Arc<AtomicBool>,
}

impl Game {
    /// Continues the previous game, and queues the turns that it left unread.
    ///
    /// A last turn that is waiting stays unread, since the player may still regenerate its reply.
    pub fn resume(
        vault: &Vault,
        narrator: Endpoint,
        backlog: Backlog,
        context_budget: Option<usize>,
        interrupted: Arc<AtomicBool>,
    ) -> Self {
        let store = TurnStore::new(vault.root());
        let mut turns = store.all();
        turns.retain(|turn| turn.is_from_play && turn.state != State::Undone);
        let is_last_reply_unqueued = turns.last().is_some_and(|turn| turn.state == State::Waiting);
        let queued_count = if is_last_reply_unqueued { turns.len() - 1 } else { turns.len() };
        for turn in &turns[..queued_count] {
            if turn.has_reply() && matches!(turn.state, State::Waiting | State::Interrupted) {
                backlog.push(&turn.id);
            }
        }
        let vault = vault.for_agent();
        Self { vault, narrator, backlog, store, context_budget, turns, is_last_reply_unqueued, interrupted }
    }

    pub fn last_turn(&self) -> Option<&Turn> {
        self.turns.last()
    }

    /// The campaign as this game's narrator may know it, which is never with secrets.
    ///
    /// That is a PC's view if `--as` names one or the settings ask for the focal PC's, and otherwise the
    /// narrator's view.
    pub fn narrator_vault(&self) -> Result<Vault> {
        if let Audience::Character(_) = self.vault.audience() {
            // The transcript goes in the session's note, which the party can read. An NPC's story must not.
            let is_pc =
                self.vault.with_view(|view| Ok(view.character().is_some_and(|who| who.kind == Kind::Pc)))?;
            if !is_pc {
                return Err(Error::new(Code::Forbidden, "only a PC can be played")
                    .in_argument("as")
                    .with_hint("`list pc` names them"));
            }
            return Ok(self.vault.clone());
        }
        let audience = self.vault.with_view(|view| Ok(audience_from_settings(view)))?;
        Ok(self.vault.with_audience(audience))
    }

    /// The story's time and place in one line, such as `Day 12, evening · The Salty Sigil`.
    pub fn time_and_place(&self) -> Result<String> {
        self.narrator_vault()?.with_view(|view| {
            let time = view.describe().day_and_time();
            Ok(match view.scenes().current().place {
                Some(place) => format!("{time} · {place}"),
                None => time,
            })
        })
    }

    /// Plays a new turn. The message is saved before the narrator is asked, so a crash cannot lose it.
    pub fn play_turn(&mut self, message: &str, on_text: OnText<'_>) -> Result<()> {
        self.queue_last_reply();
        let random_id = self.vault.fresh_id().short();
        let mut turn = self.store.new_turn(&random_id, &self.vault, &self.narrator.redact(message))?;
        // The number keeps ids apart under a fixed seed and clock, where the random part repeats.
        turn.id = format!("{}-{}", turn.number, &random_id[random_id.len() - 4..]);
        turn.is_from_play = true;
        self.store.save(&turn)?;
        self.turns.push(turn);
        self.is_last_reply_unqueued = true;
        if self.add_reply_version(on_text)? == Ending::Complete {
            self.queue_last_reply();
        }
        Ok(())
    }

    /// Asks the narrator for a reply to the last turn, and makes as much as arrives its chosen version.
    pub fn add_reply_version(&mut self, on_text: OnText<'_>) -> Result<Ending> {
        let Some((turn, earlier_turns)) = self.turns.split_last() else { return Ok(Ending::Interrupted) };
        let messages = self.narrator_messages(turn, earlier_turns)?;
        let Narration { version, ending } = narrate(&self.narrator, messages, &self.interrupted, on_text);
        let has_story = !version.reply.is_empty();
        if has_story && let Some(turn) = self.turns.last_mut() {
            turn.add_version(version);
        }
        self.save_last_turn()?;
        let ending = ending?;
        if ending == Ending::Complete && !has_story {
            return Err(
                Error::new(Code::ModelFailed, "the narrator gave only its plan").with_hint("ask again")
            );
        }
        Ok(ending)
    }

    /// The narrator is shown the campaign without the text and the changes of the turn's earlier replies.
    fn narrator_messages(&self, turn: &Turn, earlier_turns: &[Turn]) -> Result<Vec<Message>> {
        let left_out = [turn.id.as_str(), &transcript_turn_id(turn)];
        let recent_turns = &earlier_turns[earlier_turns.len().saturating_sub(BRIEFED_TURNS)..];
        let earlier = recent_turns.iter().flat_map(|turn| [turn.message.clone(), turn.reply().to_owned()]);
        let command = GetContext {
            message: turn.message.clone(),
            earlier: earlier.collect(),
            budget: self.context_budget,
            ..GetContext::default()
        };
        let context = self.narrator_vault()?.look_without(&left_out, |view| command.build(view))?;
        let player = self
            .vault
            .with_audience(Audience::Narrator)
            .look_without(&left_out, |view| Ok(view.people().focal_pc().map(|pc| pc.name.clone())))?;
        let prompt = NarrationPrompt {
            player: player.as_deref(),
            context: &context.text,
            earlier_turns,
            message: &turn.message,
        };
        Ok(prompt.messages())
    }

    /// Starts reading the last reply's state, unless that has been done.
    pub fn queue_last_reply(&mut self) {
        if mem::take(&mut self.is_last_reply_unqueued)
            && let Some(turn) = self.last_turn()
            && turn.has_reply()
        {
            self.backlog.push(&turn.id);
        }
    }

    /// Reads the last reply's state, retries the turns that failed, and waits for both. Returns false if
    /// there was nothing to read.
    pub fn update_now(&mut self) -> Result<bool> {
        let mut had_work = self.has_backlog() || self.is_last_reply_unqueued;
        self.wait_for_backlog()?;
        for turn in &self.turns {
            if self.store.get(&turn.id).is_some_and(|stored| stored.needs_retry()) {
                self.backlog.push(&turn.id);
                had_work = true;
            }
        }
        self.queue_last_reply();
        self.wait_for_backlog()?;
        Ok(had_work)
    }

    /// True while the state of some turn is being read.
    pub fn has_backlog(&self) -> bool {
        !self.backlog.is_empty()
    }

    /// Waits until every queued turn has been read. It is an error if the player interrupts the wait.
    pub fn wait_for_backlog(&self) -> Result<()> {
        self.interrupted.store(false, Ordering::SeqCst);
        while self.has_backlog() {
            if self.interrupted.swap(false, Ordering::SeqCst) {
                return Err(Error::new(Code::Busy, "the state is still catching up")
                    .with_hint("it goes on now, or in the next game"));
            }
            thread::sleep(INTERRUPT_CHECK_INTERVAL);
        }
        Ok(())
    }

    /// Reverts what the last reply did to the state, and marks the reply as unread. Returns the receipt,
    /// or `None` if there was nothing to revert.
    pub fn revert_last_state(&mut self) -> Result<Option<Receipt>> {
        self.wait_for_backlog()?;
        let vault = self.vault.with_audience(Audience::Narrator);
        let Some(turn) = self.turns.last_mut() else {
            return Err(
                Error::new(Code::NothingToUndo, "no turn has been played").with_hint("say what you do")
            );
        };
        if vault.with_view(|view| Ok(view.now().session))? != turn.session {
            let message = format!("the last turn was played in session {}", turn.session);
            return Err(Error::new(Code::RuledOut, message).with_hint("play on from here"));
        }
        let receipt = match apply_turn(&vault, &turn.id, &[]) {
            Ok(receipt) => Some(receipt),
            // Under the manual policy every write is forbidden, so no reply has changed anything.
            Err(error) if error.code() == Code::Forbidden => None,
            Err(error) if error.code() == Code::UndoConflict => {
                return Err(
                    error.with_hint(format!("the GM can run `palimpsest undo --turn {} --cascade`", turn.id))
                );
            }
            Err(error) => return Err(error),
        };
        turn.reset(State::Waiting);
        self.is_last_reply_unqueued = true;
        self.store.save(turn)?;
        Ok(receipt.filter(|receipt| receipt.status != WriteStatus::Unchanged))
    }

    /// Chooses another version of the last reply, counted from 0. Call [`Self::revert_last_state`] first.
    pub fn choose_version(&mut self, index: usize) -> Result<()> {
        if let Some(turn) = self.turns.last_mut() {
            turn.chosen = index;
        }
        self.save_last_turn()
    }

    /// Removes the last turn from the game and the transcript. Call [`Self::revert_last_state`] first.
    pub fn remove_last_turn(&mut self) -> Result<()> {
        let Some(turn) = self.turns.last_mut() else { return Ok(()) };
        self.vault.transcribe(&transcript_turn_id(turn), None)?;
        turn.reset(State::Undone);
        self.store.save(turn)?;
        self.turns.pop();
        let previous_turn = self.last_turn().and_then(|turn| self.store.get(&turn.id));
        self.is_last_reply_unqueued = previous_turn.is_some_and(|turn| turn.state == State::Waiting);
        Ok(())
    }

    /// Saves the last turn's record, and puts its text in the transcript in the session's note.
    fn save_last_turn(&self) -> Result<()> {
        let Some(turn) = self.last_turn() else { return Ok(()) };
        self.store.save(turn)?;
        self.vault.transcribe(&transcript_turn_id(turn), Some((&turn.message, turn.reply())))
    }
}

/// The focal PC if the settings have `perspective: focal`, and otherwise the narrator.
fn audience_from_settings(view: &View<'_>) -> Audience {
    if view.settings().perspective == Perspective::Focal
        && let Some(pc) = view.without_secrets().people().focal_pc()
    {
        return Audience::Character(pc.path.to_string());
    }
    Audience::Narrator
}

/// The ledger has a turn's text under a different turn id from its state, so that either can be replaced alone.
fn transcript_turn_id(turn: &Turn) -> String {
    format!("{}/text", turn.id)
}
