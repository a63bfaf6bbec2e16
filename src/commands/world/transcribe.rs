//! Writes one turn of `play` into the Transcript section of the session's note.
//!
//! A transcript changes no game state, so the review policy does not apply to it. The command is left
//! out of the registry, so that an agent cannot use it to write text that no one reviews.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::commands::shared::sessions;
use crate::engine::command::{CommandDefinition, CommandSpec, Group, Role, WriteCommand};
use crate::engine::history::undo::TRANSCRIBE;
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::{literal, plain};
use crate::model::Kind;

const SECTION: &str = "Transcript";

pub static ENTRY: CommandDefinition =
    CommandDefinition::write::<Transcribe>(Group::World).with_role(Role::Transcript);

#[derive(Deserialize, JsonSchema)]
struct Transcribe {
    /// The focal PC, if none is given.
    speaker: Option<String>,
    /// What the player typed. It is empty in the call that records an undone turn.
    message: String,
    /// What the narrator answered.
    reply: String,
}

impl WriteCommand for Transcribe {
    const SPEC: CommandSpec = CommandSpec::new(TRANSCRIBE, &[], "");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        if self.message.is_empty() {
            return Ok("Struck a turn from the transcript".to_owned());
        }
        let session = transaction.now()?.session;
        let note = transaction.as_bookkeeping(|transaction| sessions::open_note(transaction, session))?;
        let pc = match &self.speaker {
            Some(name) => Some(transaction.find(name, &[Kind::Pc])?),
            None => transaction.view().people().focal_pc(),
        };
        let speaker = pc.as_ref().map_or("Player", |pc| &pc.name);

        let message = transaction.literal_text(&self.message).replace('\n', "\n> ");
        let reply = transaction.literal_text(&self.reply);
        let turn = format!("> **{}:** {message}\n\n{reply}", literal::inline(speaker));
        let text = transaction.without_secrets("", turn);
        transaction.append(&note.path, SECTION, text.trim_end())?;
        Ok(format!("{speaker}: {}", plain::shortened(&plain::one_line(&self.message), 60)))
    }
}
