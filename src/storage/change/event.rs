//! One commit, as the ledger records it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ulid::Ulid;
use xxhash_rust::xxh3::xxh3_128;

use super::Change;
use crate::model::EventId;

/// The name of the `undo` tool. A turn that replaces an earlier version of itself also starts with
/// a call of this name.
pub const UNDO: &str = "undo";
/// The name of the `start-session` tool.
pub const START_SESSION: &str = "start_session";
/// The name of the `end-session` tool.
pub const END_SESSION: &str = "end_session";
/// The name of the `redo` tool.
pub const REDO: &str = "redo";

/// The first call of an event that accepts a suggestion of `catch-up`, or turns it down.
pub const DECIDE_SUGGESTION: &str = "decide_suggestion";
/// The call that `apply` makes to put a turn's words in the transcript.
pub const SAVE_EXCHANGE: &str = "save_exchange";

/// Who made a change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Actor {
    /// Someone at the command line, or a program acting for them.
    Person,
    /// A model. The campaign's review policy applies to its changes.
    Agent,
}

/// One line of the ledger.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Event {
    /// The version of the stored format.
    pub v: i64,
    pub id: EventId,
    /// The real time, as `2026-03-16T20:15:00Z`.
    pub at: String,
    pub session: i64,
    /// The day in the story.
    pub day: i64,
    /// For a late approval, the earlier day on which the change happened in the story.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub happened_on: Option<i64>,
    pub actor: Actor,
    /// The ledger's heads when this event was made. There are several after a merge.
    #[serde(default)]
    pub parents: Vec<EventId>,
    pub calls: Vec<CallRecord>,
    pub changes: Vec<Change>,
    /// The turn of play that this event belongs to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turn: Option<String>,
    /// The events that caused this one in the story.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub because: Vec<EventId>,
    /// The events that this one undid, newest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reverts: Vec<EventId>,
    /// The caller's id for the request, by which a retry is recognised.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request_id: Option<String>,
    /// A hash of what that request asked for, which distinguishes a reused id from a retry.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request_hash: Option<String>,
}

/// One call of a tool within an event.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct CallRecord {
    pub tool: String,
    #[serde(default)]
    pub args: Value,
    #[serde(default)]
    pub reason: Option<String>,
    #[serde(default)]
    pub summary: String,
    /// True if the call named a secret. Only the GM sees it in the log.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub secret: bool,
    /// What the receipt said besides the summary. It is stored so that a retry gets the same receipt.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<Remark>,
}

/// A warning, a side effect, or a suggestion for the next call.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub code: String,
    pub message: String,
    /// The suggested call: a tool's name and its arguments.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub offer: Option<(String, Value)>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub secret: bool,
}

/// True for `undo` and `redo`.
pub fn is_reversal_tool(tool: &str) -> bool {
    tool == UNDO || tool == REDO
}

impl Event {
    /// True if the event does nothing but undo or redo other events.
    pub fn is_reversal(&self) -> bool {
        self.calls.iter().all(|call| is_reversal_tool(&call.tool))
    }

    /// True if one of the event's changes is secret, or was made by a secret call.
    pub fn is_secret_change(&self, change: &Change) -> bool {
        change.secret || self.calls.get(change.call).is_some_and(|call| call.secret)
    }

    /// The event's changes, without those that undid an earlier version of the same turn.
    pub fn direct_changes(&self) -> impl DoubleEndedIterator<Item = &Change> {
        self.changes.iter().filter(|change| self.calls.get(change.call).is_none_or(|call| call.tool != UNDO))
    }

    /// The direct changes, without those that put a turn's words in the transcript.
    pub fn state_changes(&self) -> impl Iterator<Item = &Change> {
        self.direct_changes()
            .filter(|change| self.calls.get(change.call).is_none_or(|call| call.tool != SAVE_EXCHANGE))
    }

    /// True if `apply` put a turn's words in the transcript.
    pub fn saves_exchange(&self) -> bool {
        self.calls.iter().any(|call| call.tool == SAVE_EXCHANGE)
    }
}

/// A new id that sorts after `newest`, even if this machine's clock is behind.
pub fn next_id(now_ms: u64, seed: u128, newest: Option<&str>) -> EventId {
    let earliest_ms = newest.and_then(|id| Ulid::from_string(id).ok()).map_or(0, |id| id.timestamp_ms() + 1);
    let random = xxh3_128(format!("{seed}{}", newest.unwrap_or_default()).as_bytes());
    Ulid::from_parts(now_ms.max(earliest_ms), random).to_string().into()
}
