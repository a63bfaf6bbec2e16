//! Works out the time of day after an undo of one side's `advance-time`. Whichever side is then later gives
//! it.

use serde_json::Value;

use super::steps::{Step, Track, tips};
use super::{Forks, History};
use crate::markdown::Fields;
use crate::markdown::fields::same_value;
use crate::model::Now;
use crate::storage::change::{Change, Event, Op, is_json};

pub const DAY: &str = "current_day";
const TIME_OF_DAY: [&str; 2] = ["current_time", "hour"];

impl History {
    /// Drops an event's changes to the time of day if it descends from none of `targets`. Those changes were
    /// made on another side of a fork, so they do not depend on the targets.
    pub(in crate::engine::history) fn without_rival_time_of_day(
        &self,
        mut event: Event,
        targets: &[&Event],
    ) -> Event {
        let sets_time_of_day = |change: &Change| {
            is_json(&change.note)
                && matches!(&change.op, Op::Field(edit) if TIME_OF_DAY.contains(&edit.path.key()))
        };
        if event.changes.iter().any(sets_time_of_day)
            && let Some((forks, position)) = Forks::of(self).zip(self.position(&event.id))
        {
            let mut positions = targets.iter().filter_map(|target| self.position(&target.id));
            if !positions.any(|target| target < position && forks.graph.may_descend_from(position, target)) {
                event.changes.retain(|change| !sets_time_of_day(change));
            }
        }
        event
    }
}

impl Forks<'_> {
    /// The new value for each key of the time of day. `tracks` and `current` are those of the time file. The
    /// result is empty unless the undo concerns a fork and the ledger explains `current`.
    pub(super) fn time_of_day_after_undo<'t>(
        &self,
        tracks: &[&'t Track],
        current: &Fields,
        stays: &dyn Fn(&Step) -> bool,
    ) -> Vec<(&'t Track, Option<Value>)> {
        let of_time_of_day: Vec<&Track> =
            tracks.iter().copied().filter(|track| TIME_OF_DAY.contains(&track.path.key())).collect();
        let of_day = tracks.iter().filter(|track| track.path.key() == DAY);
        let mut steps: Vec<&Step> =
            of_time_of_day.iter().chain(of_day).flat_map(|track| &track.steps).collect();
        steps.sort_by_key(|step| step.event);
        let Some(undone) = steps.iter().find(|step| stays(step) != self.is_in_effect(step)) else {
            return Vec::new();
        };
        let are_rivals =
            |a: &Step, b: &Step| !self.graph.may_descend_from(a.event.max(b.event), a.event.min(b.event));
        let Some(rival) = steps.iter().find(|step| are_rivals(step, undone)) else { return Vec::new() };
        let start = steps
            .iter()
            .find(|step| are_rivals(step, rival))
            .map_or(rival.event, |own| own.event.min(rival.event));
        steps.retain(|step| step.event >= start);

        // The time as the event of `tip` knew it or, with none, as it was before the fork.
        let time_at = |tip: Option<&Step>, counts: &dyn Fn(&Step) -> bool| {
            let mut fields = current.clone();
            fields.extend(tip.and_then(|tip| Some((DAY.to_owned(), self.event_of(tip)?.day.into()))));
            for track in &of_time_of_day {
                let mut since_fork = track.steps.iter().filter(|step| step.event >= start);
                let Some(first) = since_fork.clone().next() else { continue };
                let is_known = |step: &&Step| {
                    counts(step) && tip.is_some_and(|tip| self.graph.may_descend_from(tip.event, step.event))
                };
                let value = since_fork.rfind(is_known).map_or(&first.before, |step| &step.after);
                fields.remove(track.path.key());
                fields.extend(value.clone().map(|value| (track.path.key().to_owned(), value)));
            }
            fields
        };
        let latest = |counts: &dyn Fn(&Step) -> bool| {
            let ends = tips(steps.iter().copied().filter(|step| counts(step)), &self.graph);
            let times = ends.into_iter().map(|tip| time_at(Some(tip), counts));
            times
                .max_by_key(|fields| Now::read(fields).map_or(0, Now::minutes))
                .unwrap_or_else(|| time_at(None, counts))
        };
        let (so_far, afterwards) = (latest(&|step| self.is_in_effect(step)), latest(stays));
        if !TIME_OF_DAY.iter().all(|key| same_value(so_far.get(*key), current.get(*key))) {
            return Vec::new();
        }
        of_time_of_day.iter().map(|track| (*track, track.path.get(&afterwards).cloned())).collect()
    }
}
