//! The receipt of a turn: as it is returned, and as it is read back from the turn's record.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::change_kinds::Topic;
use super::reader::Reading;
use crate::commands::receipt::{Receipt, WriteStatus};
use crate::engine::command::Render;
use crate::error::Problem;
use crate::markdown::plain::{one_line, shortened};
use crate::model::EventId;
use crate::vault::Reply;

const MAX_QUOTE_CHARS: usize = 80;

/// The receipt of a turn's batch, with what the state reader found and dropped.
#[derive(Debug, Serialize)]
pub struct TurnReceipt {
    #[serde(flatten)]
    pub batch: Receipt,
    #[serde(rename = "turn")]
    pub turn_id: String,
    triage: Option<Vec<Topic>>,
    /// The dropped changes, without those that were needless, such as repeats.
    pub dropped: Vec<DroppedClaim>,
    /// Who gained or lost an amount that their note does not have, and which amount.
    #[serde(skip)]
    pub uncounted: Vec<(String, String)>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct DroppedClaim {
    pub kind: String,
    quote: String,
    why: String,
}

impl DroppedClaim {
    /// Such as `death ("She dies."): it lacks an argument`.
    pub fn describe(&self) -> String {
        let quote = shortened(&self.quote, MAX_QUOTE_CHARS);
        let quote = if quote.is_empty() { quote } else { format!(" (\"{quote}\")") };
        format!("{}{quote}: {}", self.kind, one_line(&self.why))
    }
}

impl TurnReceipt {
    pub(super) fn new(batch: Receipt, turn_id: &str, reading: &Reading) -> Self {
        let mut dropped = Vec::new();
        for claim in reading.analysis.iter().filter(|claim| claim.is_lost()) {
            if let Some(why) = claim.drop_reason.clone() {
                dropped.push(DroppedClaim { kind: claim.kind.clone(), quote: claim.quote.clone(), why });
            }
        }
        Self {
            batch,
            turn_id: turn_id.to_owned(),
            triage: reading.triage.clone(),
            dropped,
            uncounted: reading.analysis.iter().filter_map(super::claim::Claim::uncounted_amount).collect(),
        }
    }

    pub fn is_unchanged(&self) -> bool {
        self.batch.status == WriteStatus::Unchanged
    }

    pub fn to_reply(&self) -> Reply {
        Reply::render(self)
    }
}

impl Render for TurnReceipt {
    fn text(&self) -> String {
        // An empty batch is the normal result of a quiet turn, so the line that points it out is left off.
        let mut text = self.batch.text_of_calls();
        if !self.dropped.is_empty() {
            text += &format!("\nDropped {}; `turn show {}` says why.", self.dropped.len(), self.turn_id);
        }
        text
    }

    fn warnings(&self) -> Vec<Problem> {
        self.batch.warnings.clone()
    }
}

/// The fields that are needed again from the JSON of a [`TurnReceipt`] in a turn's record.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct StoredReceipt {
    status: String,
    /// The event that was committed, unless nothing changed.
    pub event: Option<EventId>,
    pub summary: String,
    /// The ids of the proposals that the turn made.
    pub proposals: Vec<String>,
    pub dropped: Vec<DroppedClaim>,
}

impl StoredReceipt {
    /// JSON that is not a receipt, as in a damaged record, reads as an empty one.
    pub fn from_json(json: &Value) -> Self {
        Self::deserialize(json).unwrap_or_default()
    }

    pub fn is_unchanged(&self) -> bool {
        self.status == "unchanged"
    }
}
