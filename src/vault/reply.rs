//! What a vault hands back.

use serde_json::Value;

use crate::engine::command::Answer;
use crate::error::Problem;
use crate::markdown::{literal, plain};

/// What a tool answers.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Reply {
    /// For programs: what `--json` prints.
    pub json: Value,
    /// For people and models.
    pub text: String,
    /// What is wrong in the campaign, but did not stop the call.
    pub warnings: Vec<Problem>,
    /// `check` found errors, or part of the work was refused, as when `approve` meets a stale proposal.
    pub failed: bool,
}

impl Reply {
    pub(crate) fn of(mut answer: Answer, mut warnings: Vec<Problem>) -> Self {
        warnings.extend(answer.warnings);
        literal::change_strings(&mut answer.json, &literal::as_typed);
        Self {
            json: answer.json,
            text: plain::printable(&literal::as_typed(&answer.text)).into_owned(),
            warnings,
            failed: answer.failed,
        }
    }

    /// The ids of the events that the call committed.
    #[cfg(feature = "cli")]
    pub(crate) fn committed_events(&self) -> impl Iterator<Item = &str> {
        let decisions = self.json["results"].as_array().into_iter().flatten();
        let receipts = decisions.map(|decision| &decision["receipt"]).chain([&self.json]);
        receipts
            .filter(|receipt| receipt["status"].is_string())
            .filter_map(|receipt| receipt["event"].as_str())
    }

    /// A receipt, and then the report that `check --fix` gives after its repairs.
    pub(super) fn followed_by(mut self, report: Self) -> Self {
        if let (Some(receipt), Value::Object(more)) = (self.json.as_object_mut(), report.json) {
            receipt.extend(more);
        }
        self.warnings.retain(|warning| warning.path.is_empty());
        Self { text: format!("{}\n\n{}", self.text, report.text), failed: report.failed, ..self }
    }
}
