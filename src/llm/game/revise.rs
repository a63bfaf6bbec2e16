//! Changes the last turn of a game: takes it back, rewrites it, or chooses another version of its reply.

use super::Game;
use crate::commands::receipt::{Receipt, WriteStatus};
use crate::engine::visibility::Audience;
use crate::error::{Code, Error, Result};
use crate::llm::tool_call::apply_turn;
use crate::llm::turn::{State, Turn, Version};

/// The two texts of a turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TurnPart {
    Message,
    Reply,
}

impl Game {
    /// The last turn. It is an error if there is none, or if its session has ended.
    pub fn revisable_turn(&self) -> Result<&Turn> {
        let Some(turn) = self.last_turn() else {
            return Err(
                Error::new(Code::NothingToUndo, "no turn has been played").with_hint("say what you do")
            );
        };
        self.table.ensure_is_of_running_session(turn)?;
        Ok(turn)
    }

    /// Reverts what the last reply did to the state, and marks the reply as unread. Returns the receipt,
    /// or `None` if there was nothing to revert.
    pub fn revert_last_state(&mut self) -> Result<Option<Receipt>> {
        self.wait_for_backlog()?;
        self.revisable_turn()?;
        let vault = self.table.vault.with_audience(Audience::Narrator);
        let Some(turn) = self.turns.last_mut() else { return Ok(None) };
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
        self.table.strike(turn)?;
        turn.reset(State::Undone);
        self.store.save(turn)?;
        self.turns.pop();
        let previous_turn = self.last_turn().and_then(|turn| self.store.get(&turn.id));
        self.is_last_reply_unqueued = previous_turn.is_some_and(|turn| turn.state == State::Waiting);
        Ok(())
    }

    /// Puts the player's `text` in place of one part of the last turn, and has the turn read again. The old
    /// reply stays as another version. Call [`Self::revert_last_state`] first.
    pub fn rewrite(&mut self, part: TurnPart, text: &str) -> Result<()> {
        let text = self.narrator.redact(text.trim());
        let Some(turn) = self.turns.last_mut() else { return Ok(()) };
        match part {
            TurnPart::Message => turn.message = text,
            TurnPart::Reply => {
                let plan = turn.version().map(|version| version.plan.clone()).unwrap_or_default();
                turn.add_version(Version { reply: text, plan, ..Version::default() });
            }
        }
        self.save_last_turn()?;
        self.queue_last_reply();
        Ok(())
    }
}
