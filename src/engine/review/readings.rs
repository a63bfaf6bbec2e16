//! What a model has read of each session, and what it found there.
//!
//! The records stay on this machine, and are no part of the story. Without them, a session is read again.

use std::fs;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::engine::visibility::View;
use crate::storage::paths::LOCAL_FOLDER;

/// What came of one request.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PartReading {
    /// The ids of the passages that were sent.
    pub passages: Vec<String>,
    pub summary: String,
    /// True once the summary has been written, proposed, or found needless.
    pub is_summary_done: bool,
    pub findings: Vec<Finding>,
    /// The changes that were dropped, each with the reason, for a person to look at.
    pub dropped: Vec<Value>,
}

/// One call that was derived from a model's answer.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Finding {
    /// The id of its suggestion.
    pub id: String,
    pub quote: String,
    /// The ids of the passages that hold the quotation.
    pub passages: Vec<String>,
    /// What the call does, in one line.
    pub summary: String,
    pub tool: String,
    pub args: Value,
    /// If this call names notes that other findings create, the ids of those findings.
    pub needs: Vec<String>,
    pub unsure: bool,
}

/// The file of a session's readings, relative to the campaign.
pub fn path_of(session: i64) -> String {
    format!("{LOCAL_FOLDER}/catch-up/session-{session}.json")
}

impl View<'_> {
    /// Oldest first. A damaged record counts as none. The model read today's notes as the narrator does, so a
    /// character's view and a view of an earlier session get no readings.
    pub fn readings_of(&self, session: i64) -> Vec<PartReading> {
        if self.character().is_some() || self.campaign.past().is_some() {
            return Vec::new();
        }
        let bytes = fs::read(self.campaign.root().join(path_of(session))).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }
}
