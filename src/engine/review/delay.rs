//! How far the story has moved on since a proposal was made, so that a late approval is dated when it happened.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::proposal::{Proposal, ProposedCalls};
use crate::engine::campaign::Campaign;
use crate::markdown::fields::{self, Key, Lookup};
use crate::model::time::{CURRENT_DAY, TimeOfDay};
use crate::model::{EventId, Now, Property};
use crate::storage::change::{Change, Event, Op};
use crate::storage::paths::{PROPOSALS, TEMPORAL_INDEX};

/// When in the story a proposal's first call was made.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StoryTime {
    day: i64,
    time: String,
    session: i64,
}

impl StoryTime {
    pub fn of(campaign: &Campaign) -> Self {
        let Now { day, time, session } = campaign.narrator().now();
        Self { day, time: time.to_string(), session }
    }
}

/// The scene that was being played once the rest of a proposal's batch had been applied.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SceneMark {
    day: i64,
    session: i64,
    place: Option<String>,
}

impl SceneMark {
    pub fn of(campaign: &Campaign) -> Self {
        let view = campaign.narrator();
        let Now { day, session, .. } = view.now();
        Self { day, session, place: view.scenes().current().place }
    }
}

/// How far approving older proposals has moved the story on. The agent meant all its proposals to apply in
/// order, so this movement does not make a newer proposal late.
#[derive(Default)]
pub struct EarlierApprovals {
    days: i64,
    sessions: i64,
    time: Option<TimeOfDay>,
    has_changed_place: bool,
}

impl EarlierApprovals {
    /// `approvals` are newest first.
    pub fn of(proposal: &Proposal, campaign: &Campaign, approvals: &[Event]) -> Self {
        let mut earlier = Self::default();
        let Some(made) = &proposal.event else { return earlier };
        // A proposal that was approved, undone and approved again counts once.
        let mut by_age = BTreeMap::new();
        for approval in approvals.iter().rev().filter(|approval| approval.id > *made) {
            if let Some((proposing_event, path)) = approved_proposal(campaign, approval)
                && proposing_event < *made
            {
                by_age.insert((proposing_event, path), approval);
            }
        }
        by_age
            .values()
            .flat_map(|approval| &approval.changes)
            .for_each(|change| earlier.add(campaign, change));
        earlier
    }

    fn add(&mut self, campaign: &Campaign, change: &Change) {
        let Op::Field(edit) = &change.op else { return };
        if change.note != TEMPORAL_INDEX {
            let is_scene = campaign.special_note("scene").is_some_and(|scene| scene.path == change.note);
            self.has_changed_place |= is_scene && edit.path.key() == Property::Location.key();
            return;
        }
        let number = |value: &Option<Value>| value.as_ref().and_then(fields::int);
        let step = number(&edit.after).zip(number(&edit.before)).map_or(0, |(after, before)| after - before);
        match edit.path.key() {
            CURRENT_DAY => self.days += step,
            "session" => self.sessions += step,
            _ => {
                self.time =
                    edit.after.as_ref().and_then(Value::as_str).and_then(TimeOfDay::parse).or(self.time)
            }
        }
    }

    /// When the calls happened, or `None` if that is unknown or is not before `now`.
    pub fn time_of(&self, proposed: &ProposedCalls, now: Now) -> Option<Now> {
        let stored = proposed.happened.as_ref()?;
        let then = Now {
            day: stored.day.saturating_add(self.days).clamp(0, now.day.max(0)),
            time: self.time.or(TimeOfDay::parse(&stored.time)).unwrap_or(now.time),
            session: stored.session.saturating_add(self.sessions).min(now.session),
        };
        let is_past = then.minutes() < now.minutes() || then.session < now.session;
        (is_past && stored.day <= now.day).then_some(then)
    }

    /// True if it is another day, session or place than the one that the calls were meant for.
    pub fn is_scene_over(&self, proposed: &ProposedCalls, campaign: &Campaign) -> bool {
        let Some(then) = &proposed.scene else { return false };
        let now = SceneMark::of(campaign);
        now.day > then.day.saturating_add(self.days)
            || now.session > then.session.saturating_add(self.sessions)
            || (now.place != then.place && then.place.is_some() && !self.has_changed_place)
    }
}

/// The event that made the proposal which `approval` closed, and that proposal's path. `None` if the proposal
/// has been reopened.
fn approved_proposal<'a>(campaign: &Campaign, approval: &'a Event) -> Option<(EventId, &'a str)> {
    let mut closings = approval.direct_changes().filter(|change| change.note.starts_with(PROPOSALS));
    let path: &str = closings.rfind(|change| matches!(change.op, Op::Move { .. }))?.path_after();
    let event = campaign.file(path).ok()??.note.fields().text(Property::Event)?;
    Some((event.into(), path))
}

/// `then`, moved on by as much as a proposal's own calls have moved the present, from `start` to `now`.
pub fn moved_on(then: Now, start: Now, now: Now) -> Now {
    Now {
        day: then.day + (now.day - start.day),
        time: if now.time == start.time { then.time } else { now.time },
        session: then.session + (now.session - start.session),
    }
}
