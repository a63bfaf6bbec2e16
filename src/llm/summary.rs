//! Has a model sum up a session from its turns.

use std::sync::atomic::AtomicBool;

use super::endpoint::Endpoint;
use super::game::Table;
use super::narration::{Ending, OnText, narrate};
use super::narrator_prompt::{summary_messages, tokens_of};
use super::turn::Turn;
use crate::error::{Code, Error, Result};

/// A part has room for no fewer tokens than this.
const MIN_PART_TOKENS: usize = 1000;

/// Who writes a summary, and how.
pub struct Summariser<'a> {
    pub endpoint: &'a Endpoint,
    /// A longer session is summed up in parts of this size.
    pub part_tokens: usize,
    pub interrupted: &'a AtomicBool,
    /// What the player types to end a session, such as `/end`.
    pub command: &'a str,
}

impl Summariser<'_> {
    /// Sums up the turns that belong to the running session. The summary is empty if there are none.
    pub fn write(&self, table: &Table, turns: &[Turn], on_text: OnText<'_>) -> Result<String> {
        self.ask(table, turns, on_text).map_err(|error| {
            let advice = error.hint().map(|hint| format!("{hint}; ")).unwrap_or_default();
            let command = self.command;
            error.with_hint(format!(
                "{advice}the session goes on, and `{command} SUMMARY` ends it in your own words"
            ))
        })
    }

    fn ask(&self, table: &Table, turns: &[Turn], on_text: OnText<'_>) -> Result<String> {
        let session = table.session()?;
        let player = table.player_name()?.unwrap_or_else(|| "Player".to_owned());
        let turns = turns.iter().filter(|turn| turn.session == session && turn.has_reply());
        let parts = in_parts(turns, self.part_tokens.max(MIN_PART_TOKENS));
        let mut summary = String::new();
        for (index, part) in parts.iter().enumerate() {
            let messages = summary_messages(&player, &summary, part);
            let narration = narrate(self.endpoint, messages, self.interrupted, &mut |piece| {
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
