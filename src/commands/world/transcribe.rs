//! The words of `play`, written into the session's note.
//!
//! It is in no list of tools. A transcript records what was said at the table and settles nothing, so
//! the policy does not hold it up; no agent may have that for its own words.

use schemars::JsonSchema;
use serde::Deserialize;

use super::start_session::session_note;
use crate::engine::command::{CommandDefinition, CommandSpec, Group, Role, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::{Note, plain};
use crate::model::Kind;

const SECTION: &str = "Transcript";

pub static ENTRY: CommandDefinition =
    CommandDefinition::write::<Transcribe>(Group::World).with_role(Role::Transcript);

#[derive(Deserialize, JsonSchema)]
struct Transcribe {
    /// The focal PC, if none is given.
    speaker: Option<String>,
    message: String,
    reply: String,
}

impl WriteCommand for Transcribe {
    const SPEC: CommandSpec = CommandSpec::new(crate::engine::history::undo::TRANSCRIBE, &[], "");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        if self.message.is_empty() {
            return Ok("Struck a turn from the transcript".to_owned());
        }
        let note = transaction
            .as_bookkeeping(|transaction| session_note(transaction, transaction.now()?.session))?;
        let named = self.speaker.as_deref().map(|name| transaction.find(name, &[Kind::Pc])).transpose()?;
        let speaker = named
            .or_else(|| transaction.view().people().focal_pc())
            .map_or("Player".to_owned(), |pc| pc.name.clone());
        let (message, reply) = (unmarked(transaction, &self.message), unmarked(transaction, &self.reply));
        let text = format!("> **{speaker}:** {}\n\n{reply}", message.replace('\n', "\n> "));
        transaction.append(&note.path, SECTION, &transaction.sanitize_markdown(&text, 6))?;
        Ok(format!("{speaker}: {}", plain::shortened(&plain::one_line(&self.message), 60)))
    }
}

/// Words that were said aloud, with nothing that would hide them or tag the note.
fn unmarked(transaction: &Transaction, text: &str) -> String {
    let escaped = |word: &str| if word.starts_with('#') { format!("\\{word}") } else { word.to_owned() };
    let text: String = plain::disarmed(text).split_inclusive(char::is_whitespace).map(escaped).collect();
    match transaction.secret_spans(&Note::parse(format!("\n{text}"))).is_empty() {
        true => text,
        false => {
            text.replace("**", "\\*\\*").replace("__", "\\_\\_").replace("[!", "\\[!").replace("::", ":\\:")
        }
    }
}
