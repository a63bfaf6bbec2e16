//! The state reader. It turns a turn's text into tool calls, and writes nothing.
//!
//! It asks a model up to three questions:
//! 1. *Triage*: which topics did the turn change? Most turns end here.
//! 2. *Analysis*: what are the changes? Each is checked against the turn's text, and tried as a dry run.
//! 3. *Repair*, if the campaign refused some: how should those have been written?

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::change_kinds::Topic;
use super::claim::{Claim, Evidence};
use super::endpoint::Endpoint;
use super::reader_prompt::{
    analysis_messages, analysis_schema, repair_messages, triage_messages, triage_schema,
};
use super::rehearsal::{MAX_CHANGES, Rehearsal};
use super::request::{Attempt, Message, Request, Stage};
use super::tool_call::{ToolCall, dry_run_turn};
use super::turn::TurnText;
use crate::error::Result;
use crate::markdown::fields;
use crate::model::Vocabulary;
use crate::vault::Vault;

const TRIAGE_MAX_TOKENS: u64 = 500;
const ANALYSIS_MAX_TOKENS: u64 = 2000;
/// The most entries of an analysis to look at. It is above [`MAX_CHANGES`] because many may be dropped.
const MAX_CLAIMS: usize = 4 * MAX_CHANGES;

/// Everything that came of reading one turn.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {
    /// The topics that changed, or `None` if triage did not finish.
    pub triage: Option<Vec<Topic>>,
    /// Every change that the model reported, the dropped ones included.
    pub analysis: Vec<Claim>,
    /// The calls that make the accepted changes.
    pub calls: Vec<ToolCall>,
    pub attempts: Vec<Attempt>,
}

/// Reads one turn.
pub struct Reader<'a> {
    /// Must be an agent's vault in the narrator's view.
    pub vault: &'a Vault,
    pub endpoint: &'a Endpoint,
    pub turn_id: &'a str,
    pub text: TurnText<'a>,
    /// True if later turns have been read already, so that this one's scene may be long past.
    pub is_late: bool,
}

impl Reader<'_> {
    /// Fills in `reading` step by step, so that after an error it shows how far the work got.
    ///
    /// The model is shown the campaign without what an earlier version of this turn did.
    pub fn read(&self, reading: &mut Reading) -> Result<()> {
        // If the policy forbids every write, fail before a model has been paid.
        dry_run_turn(self.vault, self.turn_id, &[])?;
        let topics = self.triage(&mut reading.attempts)?;
        reading.triage = Some(topics.clone());
        if topics.is_empty() {
            return Ok(());
        }
        self.analyse(&topics, reading)
    }

    /// Returns the topics that the turn changed, in the order of [`Topic::ALL`].
    fn triage(&self, attempts: &mut Vec<Attempt>) -> Result<Vec<Topic>> {
        let messages =
            self.vault.look_without(&[self.turn_id], |view| Ok(triage_messages(view, self.text)))?;
        let request = Request { endpoint: self.endpoint, stage: Stage::Triage, messages, attempts };
        let answer = request.ask_for_list("changed", &triage_schema(), TRIAGE_MAX_TOKENS)?;
        let named: Vec<Topic> = answer.iter().filter_map(|word| Topic::parse(&fields::text(word)?)).collect();
        Ok(Topic::ALL.iter().copied().filter(|topic| named.contains(topic)).collect())
    }

    /// Runs the analysis, and the repair if one is needed.
    fn analyse(&self, topics: &[Topic], reading: &mut Reading) -> Result<()> {
        let evidence = Evidence::new(self.text);
        let rehearsal = Rehearsal { vault: self.vault, turn_id: self.turn_id, is_late: self.is_late };
        let mut messages =
            self.vault.look_without(&[self.turn_id], |view| analysis_messages(view, self.text, topics))?;
        let answer =
            self.ask_for_changes(Stage::Analysis, messages.clone(), topics, &mut reading.attempts)?;
        for entry in answer.iter().take(MAX_CLAIMS) {
            reading.analysis.push(Claim::from_answer(entry, topics, &evidence));
        }

        // This rehearsal works on a copy. After a repair, the claims that were not refused are judged afresh.
        let mut rehearsed = reading.analysis.clone();
        let outcome = rehearsal.run(&mut rehearsed)?;
        if outcome.refused.is_empty() {
            reading.analysis = rehearsed;
            reading.calls = outcome.calls;
            return Ok(());
        }

        for &index in &outcome.refused {
            reading.analysis[index].drop_reason.clone_from(&rehearsed[index].drop_reason);
        }
        messages.extend(repair_messages(&answer, outcome.refused.iter().map(|&index| &rehearsed[index])));
        let repairs = self.ask_for_changes(Stage::Repair, messages, topics, &mut reading.attempts)?;
        for entry in repairs.iter().take(MAX_CHANGES) {
            reading.analysis.push(Claim { repaired: true, ..Claim::from_answer(entry, topics, &evidence) });
        }
        reading.calls = rehearsal.run(&mut reading.analysis)?.calls;
        Ok(())
    }

    fn ask_for_changes(
        &self,
        stage: Stage,
        messages: Vec<Message>,
        topics: &[Topic],
        attempts: &mut Vec<Attempt>,
    ) -> Result<Vec<Value>> {
        let request = Request { endpoint: self.endpoint, stage, messages, attempts };
        request.ask_for_list("changes", &analysis_schema(topics), ANALYSIS_MAX_TOKENS)
    }
}
