use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::history::History;
use crate::engine::history::turns::only_moves_session;
use crate::engine::history::undo::{UndoScope, undo};
use crate::engine::review::turns::is_waiting_replacement;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::storage::change::event::UNDO;
use crate::storage::change::{Actor, Event};

/// Take an event back; each bare call goes one further
///
/// Words written since are kept. A value changed since, or a later event that depends on it,
/// refuses the whole undo and is named. With `turn`, it takes back all that the turn did and proposed.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Undo {
    /// An id from `log`, or a Chronicle line's block id; the last event if left out
    pub event: Option<String>,
    /// Also take back the later events that depend on it
    #[serde(default)]
    pub cascade: bool,
    /// Leave what cannot be taken back, and go past it
    #[serde(default)]
    pub partial: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for Undo {
    const SPEC: CommandSpec = CommandSpec::new(UNDO, &["event"], "");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let history = History::load(transaction.campaign().root())?;
        // Here `turn` names what to undo. The undo itself does not become part of that turn.
        let turn = transaction.turn.take();
        let targets = match (&self.event, &turn) {
            (Some(_), Some(_)) => {
                return Err(Error::new(Code::Usage, "`event` and `turn` exclude one another")
                    .with_hint("pass one of them"));
            }
            (Some(id), None) => vec![named_event(&history, id)?],
            (None, Some(turn)) => replacement_first(transaction, events_of_turn(&history, turn)?),
            (None, None) => {
                vec![
                    history
                        .last_in_effect()
                        .ok_or_else(|| nothing_to_undo("there is nothing to undo".to_owned()))?,
                ]
            }
        };
        let targets: Vec<_> = targets.iter().map(|event| event.id.clone()).collect();
        let scope = UndoScope { cascade: self.cascade, whole_turn: turn.is_some(), partial: self.partial };
        undo(transaction, history, &targets, scope)
    }
}

fn named_event<'a>(history: &'a History, id: &str) -> Result<&'a Event> {
    let event = history.find(id)?;
    if !history.is_in_effect(event) {
        return Err(nothing_to_undo(format!("event {} has been undone already", event.id.short())));
    }
    Ok(event)
}

fn events_of_turn<'a>(history: &'a History, turn: &str) -> Result<Vec<&'a Event>> {
    let mut events = history.events_of_turn(turn);
    // Undoing a reply must not undo the start or end of a session that happens to have the same turn id.
    if !events.iter().all(|event| only_moves_session(event)) {
        events.retain(|event| !only_moves_session(event));
    }
    if events.is_empty() {
        return Err(Error::new(Code::UnknownEvent, format!("nothing of the turn `{turn}` stands"))
            .in_argument("turn")
            .with_hint(
                Hint::new("{} gives each event's turn", [hint::shell("log --json")])
                    .otherwise("give the `turn` that was passed with the changes"),
            ));
    }
    Ok(events)
}

/// If an agent's replacement for a turn is waiting as a proposal, its undo withdraws that proposal and leaves
/// the played turn in effect.
fn replacement_first<'a>(transaction: &mut Transaction, events: Vec<&'a Event>) -> Vec<&'a Event> {
    let mut waiting = events.clone();
    waiting.retain(|event| is_waiting_replacement(transaction.campaign(), event));
    if transaction.metadata.actor != Actor::Agent || waiting.is_empty() || waiting.len() == events.len() {
        return events;
    }
    transaction.report_effect("Only the proposal is withdrawn. The turn stands as it was played".to_owned());
    waiting
}

fn nothing_to_undo(message: String) -> Error {
    Error::new(Code::NothingToUndo, message).with_hint(
        Hint::new("{} shows what has not been undone", [hint::tool("log")])
            .and("hand edits are git's to take back"),
    )
}
