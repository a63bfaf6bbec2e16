//! The state reader. It turns a turn's text into tool calls, and writes nothing.
//!
//! It asks a model up to three questions:
//! 1. *Triage*: what happened, in a line, and did the turn change any state? A quiet turn ends here.
//! 2. *Analysis*: what are the changes? Each is checked against the turn's text, and tried as a dry run.
//! 3. *Repair*, if some were dropped: how should those have been written?

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::change_kinds::{EVENT, Topic};
use super::claim::{Claim, Evidence, Objection};
use super::endpoint::Endpoint;
use super::reader_prompt::{
    analysis_messages, analysis_schema, repair_messages, triage_messages, triage_schema,
};
use super::rehearsal::{MAX_CHANGES, Rehearsal};
use super::request::{Attempt, Message, Request, Stage};
use super::tool_call::{ToolCall, dry_run_turn};
use super::turn::TurnText;
use crate::error::Result;
use crate::markdown::fields::Lookup;
use crate::model::Vocabulary;
use crate::vault::Vault;

const TRIAGE_MAX_TOKENS: u64 = 500;
const ANALYSIS_MAX_TOKENS: u64 = 3000;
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
        let evidence = Evidence::new(self.text);
        let (topics, summary) = self.triage(&mut reading.attempts)?;
        let is_quiet = topics.is_empty();
        reading.triage = Some(topics);
        reading.analysis.extend(Claim::event(&summary, &evidence));
        if is_quiet {
            reading.calls = self.rehearsal().run(&mut reading.analysis)?.calls;
            return Ok(());
        }
        self.analyse(&evidence, reading)
    }

    fn rehearsal(&self) -> Rehearsal<'_> {
        Rehearsal { vault: self.vault, turn_id: self.turn_id, is_late: self.is_late }
    }

    /// Returns the topics that the turn changed, in the order of [`Topic::ALL`], and its line for the timeline.
    fn triage(&self, attempts: &mut Vec<Attempt>) -> Result<(Vec<Topic>, String)> {
        let messages =
            self.vault.look_without(&[self.turn_id], |view| Ok(triage_messages(view, self.text)))?;
        let request = Request { endpoint: self.endpoint, stage: Stage::Triage, messages, attempts };
        let answer = request.ask_for_object("changed", &triage_schema(), TRIAGE_MAX_TOKENS)?;
        let named: Vec<Topic> =
            answer.texts("changed").iter().filter_map(|word| Topic::parse(word)).collect();
        let topics = Topic::STATE.iter().copied().filter(|topic| named.contains(topic)).collect();
        Ok((topics, answer.text(EVENT).unwrap_or_default()))
    }

    /// Runs the analysis, and the repair if one is needed. Both may report any kind of change, whichever
    /// topics triage named: it is easier to see that a turn changed something than to list all that it did.
    fn analyse(&self, evidence: &Evidence, reading: &mut Reading) -> Result<()> {
        let mut messages =
            self.vault.look_without(&[self.turn_id], |view| analysis_messages(view, self.text))?;
        let answer = self.ask_for_changes(Stage::Analysis, messages.clone(), &mut reading.attempts)?;
        let claims =
            answer.iter().take(MAX_CLAIMS).map(|entry| Claim::from_answer(entry, Topic::ALL, evidence));
        reading.analysis.splice(0..0, claims);
        keep_one_event(&mut reading.analysis);

        // This rehearsal works on a copy. After a repair, the claims that were not refused are judged afresh.
        let mut rehearsed = reading.analysis.clone();
        let outcome = self.rehearsal().run(&mut rehearsed)?;
        if outcome.refused.is_empty() {
            reading.analysis = rehearsed;
            reading.calls = outcome.calls;
            return Ok(());
        }

        for &index in &outcome.refused {
            reading.analysis[index].drop_reason.clone_from(&rehearsed[index].drop_reason);
        }
        messages
            .extend(repair_messages(&answer, outcome.refused.iter().map(|&index| &reading.analysis[index])));
        let repairs = match self.ask_for_changes(Stage::Repair, messages, &mut reading.attempts) {
            // A model that cannot repair a change must not cost the turn its other changes.
            Err(_) if reading.attempts.last().is_some_and(|last| !last.is_outage) => Vec::new(),
            answer => answer?,
        };
        let mut unanswered = outcome.refused;
        for entry in repairs.iter().take(MAX_CHANGES) {
            let repair = Claim { repaired: true, ..Claim::from_answer(entry, Topic::ALL, evidence) };
            if let Some(position) = original_of(&repair, &unanswered, &reading.analysis) {
                reading.analysis[unanswered.remove(position)].needless = true;
            }
            reading.analysis.push(repair);
        }
        reading.calls = self.rehearsal().run(&mut reading.analysis)?.calls;
        Ok(())
    }

    fn ask_for_changes(
        &self,
        stage: Stage,
        messages: Vec<Message>,
        attempts: &mut Vec<Attempt>,
    ) -> Result<Vec<Value>> {
        let request = Request { endpoint: self.endpoint, stage, messages, attempts };
        request.ask_for_list("changes", &analysis_schema(Topic::STATE), ANALYSIS_MAX_TOKENS)
    }
}

/// A model that is not held to the schema may give an `event` in the analysis too. The last is triage's.
fn keep_one_event(claims: &mut [Claim]) {
    for claim in claims.iter_mut().rev().filter(|claim| claim.kind == EVENT).skip(1) {
        claim.reject(Objection::Repeated);
    }
}

/// The position in `refused` of the claim that `repair` is written in place of: the most alike of those that
/// share its kind or its quotation. A repeat of a change that was kept replaces nothing.
fn original_of(repair: &Claim, refused: &[usize], claims: &[Claim]) -> Option<usize> {
    if claims.iter().any(|claim| claim.is_kept() && claim.is_same_change(repair)) {
        return None;
    }
    let likeness = |position: &usize| {
        let claim = &claims[refused[*position]];
        [claim.is_same_change(repair), claim.kind == repair.kind, claim.quote == repair.quote]
    };
    (0..refused.len()).rev().max_by_key(likeness).filter(|position| likeness(position).contains(&true))
}
