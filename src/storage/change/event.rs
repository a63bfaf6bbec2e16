//! One commit, as the ledger records it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ulid::Ulid;

use super::Change;
use crate::model::EventId;
use crate::model::vocabulary::vocabulary;

vocabulary! {
    /// Who made a change.
    Actor { Person "person", Agent "agent" }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Event {
    pub v: i64,
    pub id: EventId,
    pub at: String,
    pub session: i64,
    pub day: i64,
    pub actor: Actor,
    #[serde(default)]
    pub parents: Vec<EventId>,
    pub calls: Vec<CallRecord>,
    pub changes: Vec<Change>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turn: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub because: Vec<EventId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reverts: Vec<EventId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request_id: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct CallRecord {
    pub tool: String,
    #[serde(default)]
    pub args: Value,
    #[serde(default)]
    pub reason: Option<String>,
    #[serde(default)]
    pub summary: String,
    /// It named a secret, so only the GM's history has it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub secret: bool,
    /// What it told its caller besides, kept so that a retry gets the same receipt.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<Remark>,
}

/// A warning, or a call that may be worth making next.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub code: String,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub offer: Option<(String, Value)>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub secret: bool,
}

impl Event {
    /// Whether it only takes events back or restores them.
    pub fn is_reversal(&self) -> bool {
        self.calls.iter().all(|call| call.tool == "undo" || call.tool == "redo")
    }

    /// The changes that its own calls made, without those that took an earlier version of its turn back.
    pub fn direct_changes(&self) -> impl DoubleEndedIterator<Item = &Change> {
        self.changes
            .iter()
            .filter(|change| self.calls.get(change.call).is_none_or(|call| call.tool != "undo"))
    }
}

/// An id that sorts after `newest`, even where this machine's clock is behind.
pub fn next_id(now_ms: u64, seed: u128, newest: Option<&str>) -> EventId {
    let after = newest.and_then(|id| Ulid::from_string(id).ok()).map_or(0, |id| id.timestamp_ms() + 1);
    let random = xxhash_rust::xxh3::xxh3_128(format!("{seed}{}", newest.unwrap_or_default()).as_bytes());
    Ulid::from_parts(now_ms.max(after), random).to_string().into()
}
