use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::tool::{Spec, WriteTool};
use std::rc::Rc;

use crate::error::{Code, Error, Result};
use crate::note::fields::Lookup;
use crate::note::{Fields, spell};
use crate::story::Kind;
use crate::view::Record;

/// Start the next session, which ends the downtime
#[derive(Deserialize, JsonSchema)]
pub struct StartSession {
    /// An opening for the session's note
    summary: Option<String>,
}

impl WriteTool for StartSession {
    const SPEC: Spec = Spec::new("start_session", &[], "");

    fn plan(&self, draft: &mut Draft) -> Result<String> {
        let now = draft.now()?;
        let current = draft.view().session_note(now.session);
        if let Some(running) = current
            .as_ref()
            .filter(|note| note.value("start_day").is_some() && note.value("end_day").is_none())
        {
            return Err(Error::new(Code::RuledOut, format!("session {} is still running", now.session))
                .in_file(&running.path)
                .with_hint("use `end-session` first"));
        }
        let is_first = current.is_none() && now.session == 1;
        let number = now.session + i64::from(!is_first);
        draft.set_time("session", number.into(), false)?;
        let note = session_note(draft, number)?;
        draft.set_key(&note, "start_day", now.day)?;
        if let Some(summary) = self.summary.as_deref().filter(|summary| !summary.trim().is_empty()) {
            draft.append(&note.path, "Opening", &draft.contained(summary, 2))?;
        }
        Ok(format!("Session {number} starts on {}", draft.view().when()))
    }
}

/// A session's note, made if it is missing.
pub fn session_note(draft: &mut Draft, number: i64) -> Result<Rc<Record>> {
    if let Some(note) = draft.view().session_note(number) {
        return Ok(note);
    }
    let campaign = draft.campaign();
    let path =
        campaign.free_path(&campaign.settings().folder_for(Kind::Session), &format!("Session {number:02}"));
    let fields = [
        ("type", Kind::Session.into()),
        ("session", number.into()),
        ("date", draft.occasion.today.clone().into()),
    ];
    let fields: Fields = fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
    draft.create_file(&path, format!("{}\n# Session {number}\n", spell::frontmatter(&fields)))?;
    draft.view().resolve(&path, Kind::ANY)
}
