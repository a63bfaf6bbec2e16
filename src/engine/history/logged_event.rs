//! An event of the ledger in the form that leaves the engine: only what one audience may see.

use serde::Serialize;
use serde_json::Value;

use super::visible::VisibleChange;
use crate::markdown::plain::one_line;
use crate::model::EventId;
use crate::storage::change::Actor;

/// One commit, as far as the reader may see it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct LoggedEvent {
    /// The id that `undo` and `because` take.
    pub id: EventId,
    /// The real time, as `2026-03-16T20:15:00Z`.
    pub at: String,
    /// The session that it belongs to.
    pub session: i64,
    /// The day in the story.
    pub day: i64,
    /// Who made it.
    pub actor: Actor,
    /// What it did, in one line.
    pub summary: String,
    /// The calls that it consists of. A character sees none.
    pub calls: Vec<LoggedCall>,
    /// The values that it changed, without bookkeeping.
    pub changes: Vec<VisibleChange>,
    /// The turn of play that it belongs to.
    pub turn: Option<String>,
    /// The events that caused it in the story.
    pub because: Vec<EventId>,
    /// The events that it undid.
    pub reverts: Vec<EventId>,
    /// True if it has been undone.
    pub undone: bool,
    /// What else came of it, such as clocks that ticked.
    #[serde(skip)]
    pub effects: Vec<String>,
}

/// One call of a tool within an event.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct LoggedCall {
    /// The tool's name, such as `advance_clock`.
    pub tool: String,
    /// The reason that the caller gave.
    pub reason: Option<String>,
    /// What it did, in one line.
    pub summary: String,
    /// Its arguments. Only the GM gets them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub args: Option<Value>,
}

impl LoggedEvent {
    /// The reasons of its calls. A reason that consecutive calls share is given once.
    pub(crate) fn reasons(&self) -> Vec<String> {
        let mut reasons: Vec<String> = self.calls.iter().filter_map(|call| call.reason.clone()).collect();
        reasons.dedup();
        reasons
    }

    /// Such as `7f3k2m  day 5  Find the missing shipment 5/8 → 6/8 ("The crates left by night")`.
    pub(crate) fn line(&self) -> String {
        let reasons: String =
            self.reasons().iter().map(|reason| format!(" (\"{}\")", one_line(reason))).collect();
        format!("{}  day {}  {}{reasons}", self.id.short(), self.day, self.summary)
    }
}
