//! Takes back several turns in one commit, as when a chat goes back to an earlier message. The command is not
//! in the registry, and the ledger records it as an `undo`.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::engine::command::{CommandDefinition, CommandSpec, Group, Role, WriteCommand};
use crate::engine::history::History;
use crate::engine::history::undo::{UndoScope, undo};
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::model::EventId;
use crate::storage::change::event::UNDO;

pub static ENTRY: CommandDefinition =
    CommandDefinition::write::<UndoTurns>(Group::History).with_role(Role::Reversal);

#[derive(Deserialize, JsonSchema)]
struct UndoTurns {
    /// A turn of which nothing stands is passed over.
    turns: Vec<String>,
}

impl WriteCommand for UndoTurns {
    const SPEC: CommandSpec = CommandSpec::new(UNDO, &[], "");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let history = History::load(transaction.campaign().root())?;
        let events = self.turns.iter().flat_map(|turn| history.events_of_turn(turn));
        let mut targets: Vec<EventId> = events.map(|event| event.id.clone()).collect();
        targets.sort();
        targets.dedup();
        if targets.is_empty() {
            return Ok("There was nothing to take back".to_owned());
        }
        undo(transaction, history, &targets, UndoScope { whole_turn: true, ..UndoScope::default() })
    }
}
