//! Writes a player's message and its reply into the Transcript section of the session's note.
//!
//! A transcript changes no game state, so it does not wait for review. These commands are not in the
//! registry: `play` and `serve` call `Transcribe`, and `apply` makes a `SaveExchange` from its `message` and
//! `reply`.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::commands::shared::sessions;
use crate::engine::command::{CommandDefinition, CommandSpec, Group, Role, WriteCommand};
#[cfg(feature = "llm")]
use crate::engine::history::undo::TRANSCRIBE;
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::{literal, plain};
use crate::model::Kind;
use crate::model::session::sections::TRANSCRIPT;
use crate::storage::change::event::SAVE_EXCHANGE;

const SUMMARY_CHARS: usize = 60;

#[cfg(feature = "llm")]
pub static ENTRY: CommandDefinition =
    CommandDefinition::write::<Transcribe>(Group::World).with_role(Role::Transcript);
pub static EXCHANGE: CommandDefinition =
    CommandDefinition::write::<SaveExchange>(Group::World).with_role(Role::Transcript);

/// A turn of `play` or `serve`, which is an event of its own.
#[cfg(feature = "llm")]
#[derive(Deserialize, JsonSchema)]
struct Transcribe {
    /// The focal PC, if none is given.
    speaker: Option<String>,
    /// What the player typed. It is empty if the narrator spoke unasked.
    message: String,
    /// What the narrator answered. Both are empty in the call that records an undone turn.
    reply: String,
    /// Who gave the reply, if not the narrator.
    replier: Option<String>,
}

#[cfg(feature = "llm")]
impl WriteCommand for Transcribe {
    const SPEC: CommandSpec = CommandSpec::new(TRANSCRIBE, &[], "");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        if self.message.is_empty() && self.reply.is_empty() {
            return Ok("Struck a turn from the transcript".to_owned());
        }
        let speaker = speaker_name(transaction, self.speaker.as_deref())?;
        append_exchange(transaction, &speaker, &self.message, self.replier.as_deref(), &self.reply)?;
        if self.message.is_empty() {
            return Ok(format!(
                "{} speaks",
                plain::one_line(self.replier.as_deref().unwrap_or("The narrator"))
            ));
        }
        Ok(format!("{speaker}: {}", plain::shortened(&plain::one_line(&self.message), SUMMARY_CHARS)))
    }
}

/// The words of a turn, in the same event as its changes. Either half may be missing, as when the narrator
/// opens a scene.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct SaveExchange {
    message: String,
    reply: String,
}

impl WriteCommand for SaveExchange {
    const SPEC: CommandSpec = CommandSpec::new(SAVE_EXCHANGE, &[], "");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let speaker = speaker_name(transaction, None)?;
        // Written as bookkeeping, so that the receipt does not repeat the text, and an undo keeps a GM's
        // edits to it.
        transaction.as_bookkeeping(|transaction| {
            append_exchange(transaction, &speaker, &self.message, None, &self.reply)
        })?;
        let opening = if self.message.trim().is_empty() { &self.reply } else { &self.message };
        Ok(format!("Saved to the transcript: {}", plain::shortened(&plain::one_line(opening), SUMMARY_CHARS)))
    }
}

fn speaker_name(transaction: &mut Transaction, name: Option<&str>) -> Result<String> {
    let pc = match name {
        Some(name) => Some(transaction.find(name, &[Kind::Pc])?),
        None => transaction.narrator_view().people().focal_pc(),
    };
    Ok(pc.map_or_else(|| "Player".to_owned(), |pc| pc.name.clone()))
}

fn append_exchange(
    transaction: &mut Transaction,
    speaker: &str,
    message: &str,
    replier: Option<&str>,
    reply: &str,
) -> Result<()> {
    let session = transaction.now()?.session;
    let note = transaction.as_bookkeeping(|transaction| sessions::open_note(transaction, session))?;
    let mut turn = transaction.literal_text(reply);
    if let Some(replier) = replier {
        // A reply that opens with a list, a quotation or a fence needs a line of its own.
        let starts_a_block =
            ["- ", "* ", "+ ", ">", "|", "```", "~~~"].iter().any(|mark| turn.starts_with(mark));
        let gap = if starts_a_block { "\n\n" } else { " " };
        turn = format!("**{}:**{gap}{turn}", literal::inline(replier));
    }
    if !message.trim().is_empty() {
        let message = transaction.literal_text(message).replace('\n', "\n> ");
        turn = format!("> **{}:** {message}\n\n{turn}", literal::inline(speaker));
    }
    let text = transaction.without_secrets("", turn);
    transaction.append(&note.path, TRANSCRIPT, text.trim_end())
}
