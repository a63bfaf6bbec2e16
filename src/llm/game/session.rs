//! How a game begins, and how its sessions end and start.

use super::{Game, OnText};
use crate::commands::receipt::Receipt;
use crate::error::Result;
use crate::llm::summary::Summariser;
use crate::llm::turn::Version;

impl Game {
    /// Opens a new game with its card's greeting, as a turn whose other versions are the alternate greetings.
    /// Returns false if there is no greeting, or the game is not new.
    pub fn greet(&mut self) -> Result<bool> {
        let Some(card) = self.card()?.filter(|card| !card.greetings.is_empty()) else { return Ok(false) };
        // The records of turns stay on one machine, so the notes are asked too.
        let has_transcript = self.table.player.with_view(|view| {
            let latest = view.sessions().latest_note().and_then(|row| view.record(&row.path));
            Ok(latest.is_some_and(|note| note.section(&["Transcript"]).is_some()))
        })?;
        if has_transcript || !self.turns.is_empty() {
            return Ok(false);
        }
        let turn = self.start_turn("")?;
        turn.greeter = Some(card.note.path.to_string());
        turn.versions =
            card.greetings.into_iter().map(|reply| Version { reply, ..Version::default() }).collect();
        self.save_last_turn()?;
        Ok(true)
    }

    pub fn has_session_ended(&self) -> Result<bool> {
        self.table.has_session_ended()
    }

    /// Starts the next session if the last has ended. A new turn does this itself; call it first for the receipt.
    pub fn start_session_if_ended(&mut self) -> Result<Option<Receipt>> {
        if !self.table.has_session_ended()? {
            return Ok(None);
        }
        self.queue_last_reply();
        self.wait_for_backlog()?;
        self.table.start_session().map(Some)
    }

    /// Ends the session. Call [`Self::update_now`] first, so that its turns are read within it.
    ///
    /// If `summary` is empty, the narrator writes one and `on_text` receives it. If that fails, the session goes on.
    pub fn end_session(&mut self, summary: &str, on_text: OnText<'_>) -> Result<Receipt> {
        self.table.ensure_session_is_running()?;
        let summariser = Summariser {
            endpoint: &self.narrator,
            part_tokens: self.options.history_tokens,
            interrupted: &self.interrupted,
            command: "/end",
        };
        let summary = match summary {
            "" => summariser.write(&self.table, &self.turns, on_text)?,
            typed => self.narrator.redact(typed),
        };
        self.table.end_session(summary)
    }
}
