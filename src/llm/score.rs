//! Scores a state reader on labelled turns of the demo campaign.
//!
//! Calls are compared by what they would change. So a purchase scores the same whether it is read as one
//! move with a price, or as a move and a payment.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::change_kinds::Topic;
use super::claim::{Claim, Evidence};
use super::endpoint::Endpoint;
use super::reader::Reading;
use super::tool_call::ToolCall;
use super::turn::TurnText;
use super::update::Updater;
use crate::engine::command::Render;
use crate::engine::history::visible::VisibleChange;
use crate::error::{Code, Error, Result};
use crate::model::settings::ancestors;
use crate::model::{Property, Vocabulary, identity};
use crate::vault::{Reply, Vault};

/// The labelled turns that are scored unless the caller has others.
pub const BUILT_IN_TURNS: &str = include_str!("../../fixtures/turns.json");

#[derive(Deserialize)]
struct LabelledTurns {
    turns: Vec<LabelledTurn>,
}

#[derive(Deserialize)]
struct LabelledTurn {
    message: String,
    reply: String,
    /// The right answer, in the form that the analysis asks a model for.
    changes: Vec<Value>,
}

#[derive(Serialize)]
struct Scorecard {
    totals: Totals,
    turns: Vec<TurnScore>,
}

#[derive(Default, Serialize)]
struct Totals {
    turns: usize,
    /// The turns with no mistake.
    exact: usize,
    triage_right: usize,
    failed: usize,
    found: usize,
    missed: usize,
    invented: usize,
}

#[derive(Serialize)]
struct TurnScore {
    /// Counted from 1.
    turn: usize,
    triage_right: bool,
    found: Vec<String>,
    missed: Vec<String>,
    invented: Vec<String>,
    error: Option<String>,
}

/// Reads the first `limit` turns of `labelled_json`, each against a fresh demo campaign, and returns the
/// scores. `on_progress` gets how many turns are done and how many there are.
pub fn score(
    endpoint: Endpoint,
    labelled_json: &str,
    limit: usize,
    on_progress: impl Fn(usize, usize),
) -> Result<Reply> {
    let LabelledTurns { mut turns } = serde_json::from_str(labelled_json).map_err(|cause| {
        Error::new(Code::InvalidValue, format!("the turns cannot be read: {cause}"))
            .with_hint(r#"write them like {"turns": [{"message": "…", "reply": "…", "changes": []}]}"#)
    })?;
    turns.truncate(limit);
    let folder = tempfile::tempdir().map_err(|cause| Error::io("create", "a temporary folder", &cause))?;
    Vault::init_demo(folder.path())?;
    let vault = Vault::open(folder.path())?;
    let updater = Updater::new(&vault, endpoint);
    let mut scores = Vec::new();
    for (index, turn) in turns.iter().enumerate() {
        on_progress(index, turns.len());
        scores.push(score_turn(&vault, &updater, turn, index + 1)?);
    }
    on_progress(turns.len(), turns.len());
    Ok(Reply::render(&Scorecard { totals: Totals::sum(&scores), turns: scores }))
}

fn score_turn(vault: &Vault, updater: &Updater, turn: &LabelledTurn, number: usize) -> Result<TurnScore> {
    let text = TurnText { message: &turn.message, reply: &turn.reply };
    let evidence = Evidence::new(text);
    let labels: Vec<Claim> =
        turn.changes.iter().map(|change| Claim::from_answer(change, Topic::ALL, &evidence)).collect();
    let expected_calls: Vec<ToolCall> = labels.iter().flat_map(|label| label.calls(false)).collect();
    let expected = effects(vault, &expected_calls)?;
    let expected_topics: BTreeSet<Topic> =
        labels.iter().filter_map(Claim::change_kind).map(|kind| kind.topic).collect();

    let mut reading = Reading::default();
    let error = updater.reader("scored", text).read(&mut reading).err();
    let model_answered = reading.attempts.iter().any(|attempt| !attempt.answer.is_empty());
    // An endpoint that cannot be reached is an error, not a score of zero.
    if number == 1
        && !model_answered
        && let Some(error) = error
    {
        return Err(error);
    }
    let actual = effects(vault, &reading.calls)?;
    Ok(TurnScore {
        turn: number,
        triage_right: reading.triage.is_some_and(|topics| expected_topics.iter().eq(&topics)),
        found: actual.intersection(&expected).cloned().collect(),
        missed: expected.difference(&actual).cloned().collect(),
        invented: actual.difference(&expected).cloned().collect(),
        error: error.map(|error| error.message().to_owned()),
    })
}

/// What `calls` would change, as lines such as `canon/pcs/jake.md: gold = 10`.
fn effects(vault: &Vault, calls: &[ToolCall]) -> Result<BTreeSet<String>> {
    let receipt = vault.apply_batch(&json!({"calls": calls, "dry_run": true}))?;
    Ok(receipt.changes.iter().filter_map(|change| describe_effect(change, &receipt.created)).collect())
}

/// Leaves out free text, such as a new note's name or a scene's situation, since no two readers word it alike.
fn describe_effect(change: &VisibleChange, created_ids: &[String]) -> Option<String> {
    let VisibleChange { note, field, after, .. } = change;
    if field == "file" {
        return Some(format!("a new note in {}", ancestors(note).next()?));
    }
    let is_free_text = field == Property::Situation.as_str() || field == Property::Resolution.as_str();
    let is_in_new_note = created_ids.iter().any(|id| id == identity::id(note));
    if is_free_text || is_in_new_note {
        return None;
    }
    if after.is_number() || field == Property::Status.as_str() {
        return Some(format!("{note}: {field} = {after}"));
    }
    Some(format!("{note}: {}", field.split('.').next()?))
}

impl TurnScore {
    /// A line for each thing that went wrong.
    fn mistakes(&self) -> Vec<String> {
        let missed = self.missed.iter().map(|effect| format!("missed: {effect}"));
        let invented = self.invented.iter().map(|effect| format!("invented: {effect}"));
        let error = self.error.iter().map(|message| format!("error: {}", message.trim()));
        missed.chain(invented).chain(error).collect()
    }
}

impl Totals {
    fn sum(scores: &[TurnScore]) -> Self {
        let mut totals = Self { turns: scores.len(), ..Self::default() };
        for score in scores {
            totals.exact += usize::from(score.mistakes().is_empty());
            totals.triage_right += usize::from(score.triage_right);
            totals.failed += usize::from(score.error.is_some());
            totals.found += score.found.len();
            totals.missed += score.missed.len();
            totals.invented += score.invented.len();
        }
        totals
    }
}

impl Render for Scorecard {
    fn text(&self) -> String {
        let mut text = String::new();
        for score in &self.turns {
            for mistake in score.mistakes() {
                text += &format!("turn {}, {mistake}\n", score.turn);
            }
        }
        let Totals { turns, exact, triage_right, failed, found, missed, invented } = self.totals;
        text += &format!(
            "{exact} of {turns} turns read exactly, {triage_right} triaged exactly, {failed} failed.\n"
        );
        text += &format!("{found} of {} changes found, and {invented} invented.", found + missed);
        text
    }
}
