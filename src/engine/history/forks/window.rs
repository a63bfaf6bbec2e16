//! Finds the stretch of a property's changes that holds a fork which nothing has settled yet.

use std::ops::Range;

use serde_json::Value;

use super::Forks;
use super::graph::EventGraph;
use super::replay::{Limits, Total, replay};
use super::steps::{Step, StepKind, Track, follows_hand_edit, tips};
use crate::engine::campaign::Campaign;
use crate::markdown::fields::same_value;

/// A property's changes from some point to the present, and what the note holds now.
pub struct Window<'a> {
    pub steps: &'a [Step],
    pub current: Option<Value>,
    limits: Limits,
    graph: &'a EventGraph<'a>,
}

impl Window<'_> {
    pub fn total(&self, steps: Range<usize>, is_in_effect: &dyn Fn(&Step) -> bool) -> Option<Total> {
        replay(&self.steps[steps], is_in_effect, self.limits, self.graph)
    }

    /// True if some side ended with this value.
    pub fn ends_with(&self, value: Option<&Value>) -> bool {
        tips(self.steps.iter(), self.graph).iter().any(|tip| same_value(tip.after.as_ref(), value))
    }

    /// False if a person has typed another value since.
    pub fn is_left_by_a_tool(&self) -> bool {
        self.ends_with(self.current.as_ref())
    }
}

impl Forks<'_> {
    /// The window from step `start` on. It begins earlier if one of its steps undoes an earlier step. Returns
    /// `None` if the note is gone.
    pub(super) fn window<'w>(
        &'w self,
        campaign: &Campaign,
        track: &'w Track,
        blocks: &[Range<usize>],
        start: usize,
    ) -> Option<Window<'w>> {
        let fields = campaign.recorded_values(&track.note)?;
        let steps = &track.steps[self.start_before_undone_steps(track, blocks, start..track.steps.len())..];
        let (current, limits) = (track.path.get(&fields).cloned(), Limits::of(&track.path, &fields));
        Some(Window { steps, current, limits, graph: &self.graph })
    }

    fn start_before_undone_steps(
        &self,
        track: &Track,
        blocks: &[Range<usize>],
        steps: Range<usize>,
    ) -> usize {
        let header = |step: &Step| &self.history.headers()[step.event];
        let reverted: Vec<_> =
            track.steps[steps.clone()].iter().flat_map(|step| &header(step).reverts).collect();
        let first = track.steps[..steps.start].iter().position(|step| reverted.contains(&&header(step).id));
        match blocks.iter().find(|block| first.is_some_and(|first| block.contains(&first))) {
            Some(block) => self.start_before_undone_steps(track, blocks, block.start..steps.end),
            None => steps.start,
        }
    }

    /// The window of the oldest fork that is still open.
    pub(super) fn open_window<'w>(&'w self, campaign: &Campaign, track: &'w Track) -> Option<Window<'w>> {
        let blocks = track.blocks(&self.graph);
        let mut open: Option<Window<'w>> = None;
        for block in &blocks {
            let steps_left = track.steps.len() - block.start;
            if let Some(window) = &open
                && self.is_closed_by(window, window.steps.len() - steps_left, block.len() == 1)
            {
                open = None;
            }
            if open.is_none() && block.len() > 1 {
                open = Some(self.window(campaign, track, &blocks, block.start)?);
            }
        }
        open
    }

    /// True if the step at `index`, which descends from all before it, leaves nothing to settle. `is_alone`
    /// is false if another side went on without it.
    fn is_closed_by(&self, window: &Window<'_>, index: usize, is_alone: bool) -> bool {
        let step = &window.steps[index];
        if !self.is_in_effect(step) {
            return false;
        }
        if is_alone && matches!(step.kind, StepKind::Set | StepKind::Settlement) {
            return true;
        }
        if follows_hand_edit(&window.steps[..=index], &self.graph) {
            return true;
        }
        // If the ledger cannot work out a total, a person has chosen a value, and play has gone on from it.
        let Some(total) = window.total(0..index, &|step| self.is_in_effect(step)) else { return true };
        let is_total = |value: &Option<Value>| same_value(value.as_ref(), total.value.as_ref());
        // A GM may also make up the difference with a tool.
        is_total(&step.before) || (is_alone && step.kind == StepKind::Add && is_total(&step.after))
    }
}
