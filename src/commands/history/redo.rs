use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::history::History;
use crate::engine::history::undo::{UndoScope, undo};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::storage::change::event::REDO;

/// Bring back what the last undo took, if nothing else has been done since
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Redo {
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for Redo {
    const SPEC: CommandSpec = CommandSpec::new(REDO, &[], "");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let history = History::load(transaction.campaign().root())?;
        let Some(last_undo) = history.redoable_undo().map(|event| event.id.clone()) else {
            return Err(Error::new(Code::NothingToUndo, "there is nothing to redo").with_hint(Hint::new(
                "{} follows {}; {} of an older undo brings that back",
                [hint::tool("redo"), hint::tool("undo"), hint::tool("undo").on("event", "ID")],
            )));
        };
        undo(transaction, history, &[last_undo], UndoScope::default())
    }
}
