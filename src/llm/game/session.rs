//! How a game begins, and how its sessions end and start.

use super::{Ending, Game, OnText};
use crate::commands::receipt::Receipt;
use crate::error::{Code, Error, Result};
use crate::llm::narration::narrate;
use crate::llm::narrator_prompt::{summary_messages, tokens_of};
use crate::llm::turn::{Turn, Version};

/// A session is summed up in parts of the history's size, but of no fewer tokens than this.
const MIN_SUMMARY_PART_TOKENS: usize = 1000;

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
        let summary = match summary {
            "" => self.write_summary(on_text).map_err(|error| {
                let advice = error.hint().map(|hint| format!("{hint}; ")).unwrap_or_default();
                error.with_hint(format!(
                    "{advice}the session goes on, and `/end SUMMARY` ends it in your own words"
                ))
            })?,
            typed => self.narrator.redact(typed),
        };
        self.table.end_session(summary)
    }

    /// Returns an empty summary for a session in which no turn was played.
    fn write_summary(&self, on_text: OnText<'_>) -> Result<String> {
        let session = self.table.session()?;
        let player = self.table.player_name()?.unwrap_or_else(|| "Player".to_owned());
        let turns = self.turns.iter().filter(|turn| turn.session == session && turn.has_reply());
        let parts = in_parts(turns, self.options.history_tokens.max(MIN_SUMMARY_PART_TOKENS));
        let mut summary = String::new();
        for (index, part) in parts.iter().enumerate() {
            let messages = summary_messages(&player, &summary, part);
            let narration = narrate(&self.narrator, messages, &self.interrupted, &mut |piece| {
                if index + 1 == parts.len() {
                    on_text(piece);
                }
            });
            if narration.ending? != Ending::Complete || narration.version.reply.is_empty() {
                return Err(Error::new(Code::ModelFailed, "the summary was not finished"));
            }
            summary = narration.version.reply;
        }
        Ok(summary)
    }
}

/// Groups turns, in order, into parts of at most `limit` tokens. A longer turn is a part of its own.
fn in_parts<'a>(turns: impl Iterator<Item = &'a Turn>, limit: usize) -> Vec<Vec<&'a Turn>> {
    let mut parts: Vec<Vec<&Turn>> = Vec::new();
    let mut token_count = 0;
    for turn in turns {
        let tokens = tokens_of(turn);
        token_count += tokens;
        match parts.last_mut() {
            Some(part) if token_count <= limit => part.push(turn),
            _ => {
                parts.push(vec![turn]);
                token_count = tokens;
            }
        }
    }
    parts
}
