//! What a write tells its caller. It is made from the event, so a retry gets the same receipt.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::overwritten;
use super::shared::follow_ups;
use crate::engine::command::Render;
use crate::engine::command::call::BECAUSE;
use crate::engine::history::visible::{self, VisibleChange};
use crate::engine::transaction::EFFECT;
use crate::engine::visibility::View;
use crate::error::{Caller, Error, Problem};
use crate::model::{EventId, identity};
use crate::storage::change::event::Remark;
use crate::storage::change::{CallRecord, Change, Event, Op, is_json};
use crate::storage::paths::PROPOSALS;

/// The only [`FollowUp::why`] that says when to make the call. All others say why.
pub const ONCE_ANSWERED: &str = "once the story has answered it";

const NO_CALLS: &str = "There was nothing to do";

/// What became of a write.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum WriteStatus {
    /// It was committed. Part of an agent's batch may still wait; see [`Receipt::proposals`].
    Applied,
    /// All of it waits for the GM.
    Proposed,
    /// The notes were already as it would leave them.
    Unchanged,
    /// Nothing was written; see [`Receipt::diff`].
    DryRun,
}

/// What a write did, as far as its caller may know.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Receipt {
    /// What became of it.
    pub status: WriteStatus,
    /// The event that records it, if one was committed.
    pub event: Option<EventId>,
    /// What it did, in one line.
    pub summary: String,
    /// Each value that changed.
    pub changes: Vec<VisibleChange>,
    /// What else came of it, such as a clock that ticked.
    pub effects: Vec<String>,
    /// The values that it replaced and that the summary does not repeat, with a line for each note.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub overwritten: Vec<String>,
    /// Warnings about the call, which have no path, and then problems in the campaign.
    #[serde(serialize_with = "serialize_warnings")]
    pub warnings: Vec<Problem>,
    /// Calls that may be worth making next.
    pub follow_ups: Vec<FollowUp>,
    /// The ids of the notes that it made.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub created: Vec<String>,
    /// The ids of the proposals that it made.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub proposals: Vec<String>,
    /// For a dry run, the edits as a unified diff.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// The git tag that `end-session --commit` made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    /// The summary, with a line for each call.
    #[serde(skip)]
    lines: Vec<String>,
}

/// A call that a receipt suggests.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FollowUp {
    /// The name to pass to [`Vault::call`](crate::Vault::call).
    pub tool: String,
    /// The arguments to pass with it.
    pub args: Value,
    /// Why or when to make it.
    pub why: String,
    /// The same call as text: a command line for a shell caller, and otherwise the tool's name and its JSON.
    pub command: String,
}

/// How planning ended.
pub enum Outcome {
    Committed,
    Unchanged,
    DryRun { diff: String },
}

impl Receipt {
    pub(crate) fn new(view: &View<'_>, event: &Event, outcome: Outcome) -> Self {
        let creates_a_file = |change: &&Change| matches!(change.op, Op::File { before: None, .. });
        let is_proposal =
            |change: &&Change| event.calls.get(change.call).is_some_and(|call| call.tool == "propose");
        let proposals = event.changes.iter().filter(creates_a_file).filter(is_proposal);
        let proposals: Vec<String> =
            proposals.map(|change| identity::stem(&change.note).to_owned()).collect();
        let is_visible_note =
            |change: &&Change| !is_json(&change.note) && visible::change(view, change).is_some();
        let created = event.direct_changes().filter(creates_a_file).filter(is_visible_note);
        let only_proposes =
            !proposals.is_empty() && event.state_changes().all(|change| change.note.starts_with(PROPOSALS));
        let (status, diff) = match outcome {
            Outcome::DryRun { diff } => (WriteStatus::DryRun, Some(diff)),
            Outcome::Unchanged => (WriteStatus::Unchanged, None),
            Outcome::Committed if only_proposes => (WriteStatus::Proposed, None),
            Outcome::Committed => (WriteStatus::Applied, None),
        };
        let lines: Vec<String> = event.calls.iter().map(|call| summary_for(view, call)).collect();
        let mut receipt = Self {
            status,
            event: matches!(status, WriteStatus::Applied | WriteStatus::Proposed).then(|| event.id.clone()),
            summary: if lines.is_empty() { NO_CALLS.to_owned() } else { lines.join("; ") },
            changes: event.changes.iter().filter_map(|change| visible::change(view, change)).collect(),
            effects: Vec::new(),
            overwritten: Vec::new(),
            warnings: Vec::new(),
            follow_ups: Vec::new(),
            created: created.map(|change| identity::id(&change.note).to_owned()).collect(),
            proposals,
            diff,
            tag: None,
            lines,
        };
        for remark in event.calls.iter().flat_map(|call| &call.remarks) {
            let is_needless = remark
                .offer
                .as_ref()
                .is_some_and(|(tool, args)| follow_ups::is_needless(view, event, tool, args));
            if (view.is_gm() || !remark.secret) && !is_needless {
                receipt.add_remark(remark, view.caller());
            }
        }
        receipt.overwritten =
            overwritten::lines(view, event, &[&receipt.lines[..], &receipt.effects].concat());
        receipt
    }

    fn add_remark(&mut self, remark: &Remark, caller: &Caller) {
        let message = remark.message.clone();
        match &remark.offer {
            // A follow-up names this event as its cause, so it needs one that was committed.
            Some(_) if self.event.is_none() => {}
            Some((tool, _)) if !caller.has(tool) => {}
            Some((tool, args)) => {
                let command = match caller {
                    Caller::Shell => super::command_line::of(tool, args),
                    _ => format!("{tool} {}", without_cause(args)),
                };
                self.follow_ups.push(FollowUp {
                    tool: tool.clone(),
                    args: args.clone(),
                    why: message,
                    command,
                });
            }
            None if remark.code == EFFECT => self.effects.push(message),
            None => self.warnings.push(Problem::remark(remark.code.clone(), message)),
        }
    }
}

/// The arguments without `because`. Every tool accepts it, but a model's list of tools does not show it.
fn without_cause(args: &Value) -> Value {
    let listed = args.as_object().into_iter().flatten().filter(|(key, _)| *key != BECAUSE);
    listed.map(|(key, value)| (key.clone(), value.clone())).collect()
}

fn summary_for(view: &View<'_>, call: &CallRecord) -> String {
    if view.is_gm() || !call.secret {
        return call.summary.clone();
    }
    match call.tool.as_str() {
        "propose" => "Proposed, in secret",
        "undo" => "Took back a hidden change",
        "redo" => "Brought back a hidden change",
        _ => "Done, in secret",
    }
    .to_owned()
}

impl Receipt {
    /// The text, without the line that points out an empty batch.
    pub(crate) fn text_of_calls(&self) -> String {
        let mut lines = self.lines.clone();
        lines.extend(self.effects.iter().chain(&self.overwritten).map(|line| format!("  {line}")));
        for FollowUp { why, command, .. } in &self.follow_ups {
            let conjunction = if why == ONCE_ANSWERED { "" } else { "as " };
            lines.push(format!("next, {conjunction}{why}:\n  {command}"));
        }
        if let Some(diff) = &self.diff {
            lines.extend(Some(diff.trim_end().to_owned()).filter(|diff| !diff.is_empty()));
            lines.push("Dry run: nothing was written.".to_owned());
        }
        if let Some(tag) = &self.tag {
            lines.push(format!("Committed to git, and tagged {tag}"));
        } else if self.status == WriteStatus::Unchanged {
            lines.push("Nothing changed.".to_owned());
        }
        lines.join("\n")
    }
}

impl Render for Receipt {
    fn text(&self) -> String {
        if self.lines.is_empty() {
            format!("{NO_CALLS}\n{}", self.text_of_calls())
        } else {
            self.text_of_calls()
        }
    }

    fn warnings(&self) -> Vec<Problem> {
        self.warnings.clone()
    }
}

fn serialize_warnings<S: Serializer>(warnings: &[Problem], serializer: S) -> Result<S::Ok, S::Error> {
    struct Brief<'a>(&'a Problem);
    impl Serialize for Brief<'_> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let mut map = serializer.serialize_map(None)?;
            map.serialize_entry("code", &self.0.code)?;
            map.serialize_entry("message", &self.0.message)?;
            if !self.0.path.is_empty() {
                map.serialize_entry("path", &self.0.path)?;
                map.serialize_entry("line", &self.0.line)?;
            }
            map.end()
        }
    }
    serializer.collect_seq(warnings.iter().map(Brief))
}

/// What became of each proposal that `approve` or `reject` dealt with. Each is its own commit.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Decisions {
    /// `Applied` if any decision was carried out.
    pub status: WriteStatus,
    /// One for each proposal, oldest first.
    pub results: Vec<Decision>,
}

/// What became of one proposal. It has either a receipt or an error.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Decision {
    /// The id of the proposal, or of the suggestion whose box was ticked. It is empty if there is no id to
    /// report.
    pub id: String,
    /// What deciding it did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub receipt: Option<Receipt>,
    /// Why it could not be decided, as when it is stale.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

impl Decision {
    /// The event that records the decision, if it was committed.
    pub(crate) fn event(&self) -> Option<&EventId> {
        self.receipt.as_ref()?.event.as_ref()
    }
}

impl Render for Decisions {
    fn text(&self) -> String {
        let text = |decision: &Decision| match &decision.receipt {
            Some(receipt) => Some(receipt.text()),
            None => decision.error.as_ref().map(Error::to_string),
        };
        crate::engine::command::lines_or(self.results.iter().filter_map(text), "There was nothing to decide.")
    }

    fn failed(&self) -> bool {
        self.results.iter().any(|decision| decision.error.is_some())
    }

    fn warnings(&self) -> Vec<Problem> {
        let mut distinct = Vec::new();
        for warning in self
            .results
            .iter()
            .filter_map(|decision| decision.receipt.as_ref())
            .flat_map(|receipt| &receipt.warnings)
        {
            if !distinct.contains(warning) {
                distinct.push(warning.clone());
            }
        }
        distinct
    }
}
