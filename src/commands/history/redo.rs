use schemars::JsonSchema;
use serde::Deserialize;

use crate::engine::command::{CommandSpec, WriteCommand};
use crate::engine::history::History;
use crate::engine::history::undo::{Reach, undo};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};

/// Bring back what the last undo took, if nothing else has been done since
#[derive(Deserialize, JsonSchema)]
pub struct Redo {}

impl WriteCommand for Redo {
    const SPEC: CommandSpec = CommandSpec::new("redo", &[], "");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let history = History::load(transaction.campaign().root())?;
        let is_redo = |event: &crate::storage::change::Event| {
            event.is_reversal()
                && event.reverts.iter().filter_map(|id| history.get(id)).any(|undone| undone.is_reversal())
        };
        let last = history.events.iter().rfind(|event| history.stands(event) && !is_redo(event));
        // An event that was itself undone since still ends the run of undos that came before it.
        let is_latest_run = |undo: &crate::storage::change::Event| {
            history.events.iter().all(|event| event.id < undo.id || event.is_reversal())
        };
        match last.filter(|event| event.is_reversal() && is_latest_run(event)) {
            Some(event) => undo(transaction, &history, &[event], Reach { cascade: false, whole_turn: false }),
            None => Err(Error::new(Code::NothingToUndo, "there is nothing to redo")
                .with_hint("`redo` follows `undo`; `undo ID` of an older undo brings that back")),
        }
    }
}
