use schemars::JsonSchema;
use serde::Deserialize;

use super::History;
use super::undo::{Reach, undo};
use crate::draft::Draft;
use crate::error::{Code, Error, Result};
use crate::tool::{Spec, WriteTool};

/// Bring back what the last undo took, if nothing else has been done since
#[derive(Deserialize, JsonSchema)]
pub struct Redo {}

impl WriteTool for Redo {
    const SPEC: Spec = Spec::new("redo", &[], "");

    fn plan(&self, draft: &mut Draft) -> Result<String> {
        let history = History::load(draft.campaign().root())?;
        let is_redo = |event: &crate::change::Event| {
            event.is_reversal()
                && event.reverts.iter().filter_map(|id| history.get(id)).any(|undone| undone.is_reversal())
        };
        let last = history.events.iter().rfind(|event| history.stands(event) && !is_redo(event));
        // An event that was itself undone since still ends the run of undos that came before it.
        let is_latest_run = |undo: &crate::change::Event| {
            history.events.iter().all(|event| event.id < undo.id || event.is_reversal())
        };
        match last.filter(|event| event.is_reversal() && is_latest_run(event)) {
            Some(event) => undo(draft, &history, &[event], Reach { cascade: false, whole_turn: false }),
            None => Err(Error::new(Code::NothingToUndo, "there is nothing to redo")
                .with_hint("`redo` follows `undo`; `undo ID` of an older undo brings that back")),
        }
    }
}
