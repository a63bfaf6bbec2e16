//! The words of `play`, written into the session's note.
//!
//! It is in no list of tools. A transcript records what was said at the table and settles nothing, so
//! the policy does not hold it up; no agent may have that for its own words.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Entry, Group, Role};
use crate::draft::Draft;
use crate::error::Result;
use crate::note::{Note, plain};
use crate::story::Kind;
use crate::tool::{Spec, WriteTool};
use crate::tools::start_session::session_note;

const SECTION: &str = "Transcript";

pub static ENTRY: Entry = super::write::<Transcribe>(Group::World).in_role(Role::Transcript);

#[derive(Deserialize, JsonSchema)]
struct Transcribe {
    /// The focal PC, if none is given.
    speaker: Option<String>,
    message: String,
    reply: String,
}

impl WriteTool for Transcribe {
    const SPEC: Spec = Spec::new(crate::history::undo::TRANSCRIBE, &[], "");

    fn plan(&self, draft: &mut Draft) -> Result<String> {
        if self.message.is_empty() {
            return Ok("Struck a turn from the transcript".to_owned());
        }
        let note = draft.softly(|draft| session_note(draft, draft.now()?.session))?;
        let named = self.speaker.as_deref().map(|name| draft.find(name, &[Kind::Pc])).transpose()?;
        let speaker =
            named.or_else(|| draft.view().focal_pc()).map_or("Player".to_owned(), |pc| pc.name.clone());
        let (message, reply) = (unmarked(draft, &self.message), unmarked(draft, &self.reply));
        let text = format!("> **{speaker}:** {}\n\n{reply}", message.replace('\n', "\n> "));
        draft.append(&note.path, SECTION, &draft.contained(&text, 6))?;
        Ok(format!("{speaker}: {}", plain::shortened(&plain::one_line(&self.message), 60)))
    }
}

/// Words that were said aloud, with nothing that would hide them or tag the note.
fn unmarked(draft: &Draft, text: &str) -> String {
    let escaped = |word: &str| if word.starts_with('#') { format!("\\{word}") } else { word.to_owned() };
    let text: String = plain::disarmed(text).split_inclusive(char::is_whitespace).map(escaped).collect();
    match draft.hidden_in(&Note::parse(format!("\n{text}"))).is_empty() {
        true => text,
        false => {
            text.replace("**", "\\*\\*").replace("__", "\\_\\_").replace("[!", "\\[!").replace("::", ":\\:")
        }
    }
}
