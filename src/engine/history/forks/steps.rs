//! The logged changes of one property, and where two copies of the campaign made them side by side.

use std::collections::BTreeMap;
use std::ops::Range;

use rust_decimal::Decimal;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::graph::EventGraph;
use crate::engine::campaign::Campaign;
use crate::engine::history::History;
use crate::markdown::fields::{self, same_key, same_value};
use crate::model::{NotePath, Property};
use crate::storage::change::event::is_reversal_tool;
use crate::storage::change::{CallRecord, FieldEdit, FieldPath, Op};
use crate::storage::ledger::{ChangeKind, EventHeader};

/// The tools whose `delta` or `segments` is the amount that was asked for, before any clamping.
const TOOLS_WITH_AMOUNT: [&str; 5] =
    ["adjust_resource", "update_relationship", "advance_clock", "advance_front", "work_on_project"];

#[derive(Clone, Copy, PartialEq)]
pub enum StepKind {
    /// It put a new value in place of the old.
    Set,
    /// It added to an amount.
    Add,
    /// Passing time added to an amount. If both sides pass the same day, the addition counts once.
    Paced,
    /// `check --fix` wrote the combined result of the earlier steps.
    Settlement,
    /// An undo or a redo.
    Reversal,
}

/// One change to a property.
pub struct Step {
    /// The position of the event in the ledger, and of the change in the event.
    pub event: usize,
    pub change: usize,
    pub kind: StepKind,
    pub before: Option<Value>,
    pub after: Option<Value>,
    /// The amount that the call asked to add, if it names one.
    pub requested: Option<Decimal>,
    pub is_secret: bool,
}

/// A property of a note, and all its changes, oldest first. Those that were undone are included.
pub struct Track {
    /// Where the note is today.
    pub note: NotePath,
    pub path: FieldPath,
    pub steps: Vec<Step>,
}

/// True for the day of a clock's next tick. It is bookkeeping, but it moves with the days.
pub fn is_schedule(path: &FieldPath) -> bool {
    [Property::NextTickDay, Property::GmNextTickDay].into_iter().any(|key| same_key(path.key(), key))
}

impl History {
    /// The tracks of every note that passes `is_wanted`, by its path today.
    pub(super) fn tracks(&self, campaign: &Campaign, is_wanted: impl Fn(&NotePath) -> bool) -> Vec<Track> {
        let renamed = self.renamed_notes(campaign);
        let today = |note: &NotePath| renamed.get(note).map_or(note, |path| *path).clone();
        let edits_wanted_note = |header: &EventHeader| {
            header
                .changes
                .iter()
                .any(|change| change.kind == ChangeKind::Field && is_wanted(&today(&change.note)))
        };
        let mut tracks: BTreeMap<(NotePath, String), Track> = BTreeMap::new();
        for (position, header) in
            self.headers().iter().enumerate().filter(|(_, header)| edits_wanted_note(header))
        {
            let Some(event) = self.parse(header) else { continue };
            for (index, change) in event.changes.iter().enumerate() {
                let (Op::Field(edit), Some(call)) = (&change.op, event.calls.get(change.call)) else {
                    continue;
                };
                if change.is_bookkeeping && !is_schedule(&edit.path) {
                    continue;
                }
                let note = today(&change.note);
                let key =
                    (note.clone(), serde_json::to_string(&edit.path).unwrap_or_default().to_lowercase());
                let track = tracks.entry(key).or_insert_with(|| Track {
                    note,
                    path: edit.path.clone(),
                    steps: Vec::new(),
                });
                track.steps.push(Step::new(position, index, edit, call));
            }
        }
        tracks.into_values().collect()
    }

    /// For each path that a tool moved a note away from, where that note is now.
    pub(super) fn renamed_notes(&self, campaign: &Campaign) -> FxHashMap<&NotePath, &NotePath> {
        let mut renamed: FxHashMap<&NotePath, &NotePath> = FxHashMap::default();
        for change in self.headers().iter().flat_map(|header| &header.changes).rev() {
            if let ChangeKind::Move { to } = &change.kind
                && campaign.row(&change.note).is_none()
            {
                let path = renamed.get(to).copied().unwrap_or(to);
                renamed.entry(&change.note).or_insert(path);
            }
        }
        renamed
    }
}

impl Step {
    fn new(event: usize, change: usize, edit: &FieldEdit, call: &CallRecord) -> Self {
        let kind = match call.tool.as_str() {
            tool if is_reversal_tool(tool) => StepKind::Reversal,
            _ if !edit.delta => StepKind::Set,
            "check" => StepKind::Settlement,
            "advance_time" => StepKind::Paced,
            _ => StepKind::Add,
        };
        let amount = call.args.get("delta").or(call.args.get("segments")).and_then(fields::amount);
        let requested = amount.filter(|_| TOOLS_WITH_AMOUNT.contains(&call.tool.as_str()));
        let (before, after) = (edit.before.clone(), edit.after.clone());
        Self { event, change, kind, before, after, requested, is_secret: call.secret }
    }
}

impl Track {
    /// Splits the steps into blocks, such that each step descends from all those of the earlier blocks. A
    /// block of more than one step is a fork.
    pub fn blocks(&self, graph: &EventGraph<'_>) -> Vec<Range<usize>> {
        let mut blocks: Vec<Range<usize>> = Vec::new();
        let mut follows_all: Vec<bool> = Vec::new();
        for (index, step) in self.steps.iter().enumerate() {
            let mut start = index;
            for earlier in (0..index).rev() {
                if !graph.may_descend_from(step.event, self.steps[earlier].event) {
                    start = earlier;
                } else if follows_all[earlier] {
                    break;
                }
            }
            follows_all.push(start == index);
            while let Some(overlapping) = blocks.pop_if(|block| block.end > start) {
                start = start.min(overlapping.start);
            }
            blocks.push(start..index + 1);
        }
        blocks
    }
}

/// Those of `steps` that no other of them descends from, newest first.
pub fn tips<'a>(steps: impl DoubleEndedIterator<Item = &'a Step>, graph: &EventGraph<'_>) -> Vec<&'a Step> {
    let mut tips: Vec<&Step> = Vec::new();
    for step in steps.rev() {
        if !tips.iter().any(|tip| graph.may_descend_from(tip.event, step.event)) {
            tips.push(step);
        }
    }
    tips
}

/// True if the last of `steps` started from a value that no tool had left, which means that a person typed
/// that value.
pub fn follows_hand_edit(steps: &[Step], graph: &EventGraph<'_>) -> bool {
    let Some((step, earlier)) = steps.split_last() else { return false };
    let previous =
        tips(earlier.iter().filter(|other| graph.may_descend_from(step.event, other.event)), graph);
    let started_from = |value: &Option<Value>| same_value(value.as_ref(), step.before.as_ref());
    if previous.is_empty() {
        !started_from(&steps[0].before)
    } else {
        !previous.iter().any(|other| started_from(&other.after))
    }
}
