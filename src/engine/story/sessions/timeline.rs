//! Reads the events that the timeline lists under its days.

use std::ops::Range;
use std::sync::Arc;

use crate::engine::record::Record;
use crate::engine::story::Sessions;
use crate::markdown::{lines, prose, readable};
use crate::model::chronicle;
use crate::model::time::TimelineHeading;

/// A line of the timeline.
#[derive(Debug, Clone)]
pub struct TimelineEvent {
    pub text: String,
    pub day: Option<i64>,
    pub session: Option<i64>,
}

/// The part of the timeline's body under a heading such as `Day 5 (Session 03)`.
#[derive(Debug)]
pub(in crate::engine) struct TimelineDay {
    heading: TimelineHeading,
    span: Range<usize>,
}

impl Sessions<'_> {
    /// The last `count` events, oldest first.
    pub fn latest_events(&self, count: usize) -> Vec<TimelineEvent> {
        self.last_events(count, |_| true)
    }

    /// The last `count` events of one session, oldest first.
    pub fn events_of(&self, session: i64, count: usize) -> Vec<TimelineEvent> {
        self.last_events(count, |heading| heading.session == Some(session))
    }

    /// The latest session that has a day in the timeline, up to `limit`.
    pub(super) fn last_session_in_timeline(&self, limit: i64) -> Option<i64> {
        days(&*self.timeline()?)
            .iter()
            .filter_map(|day| day.heading.session)
            .filter(|&session| session <= limit)
            .max()
    }

    fn timeline(&self) -> Option<Arc<Record>> {
        self.record(&self.special_note("timeline")?.path)
    }

    fn last_events(&self, count: usize, is_wanted: impl Fn(&TimelineHeading) -> bool) -> Vec<TimelineEvent> {
        let Some(note) = self.timeline() else { return Vec::new() };
        let wanted_days = days(&note).iter().rev().filter(|day| is_wanted(&day.heading));
        let bullets = wanted_days.flat_map(|day| {
            prose::bullets(&note.body, day.span.clone())
                .into_iter()
                .rev()
                .map(|span| (day.heading, &note.body[span]))
        });
        let events = bullets.filter(|(_, bullet)| !chronicle::is_struck(bullet.trim_end())).map(
            |(heading, bullet)| TimelineEvent {
                text: readable::line(bullet),
                day: heading.day,
                session: heading.session,
            },
        );
        let mut events: Vec<_> = events.filter(|event| !event.text.is_empty()).take(count).collect();
        events.reverse();
        events
    }
}

/// Oldest first. What stands under any other heading is the history of the world, and not of play.
fn days(timeline: &Record) -> &[TimelineDay] {
    timeline.derived.timeline.get_or_init(|| {
        let mut days: Vec<TimelineDay> = Vec::new();
        let mut open_level = None;
        for (start, line) in lines(&timeline.body).filter(|(_, line)| line.starts_with('#')) {
            let level = line.bytes().take_while(|byte| *byte == b'#').count();
            let heading = TimelineHeading::read(line);
            if let Some(day) = days.last_mut()
                && open_level.is_some_and(|open| level <= open || heading.is_some())
            {
                (day.span.end, open_level) = (start, None);
            }
            if let Some(heading) = heading {
                days.push(TimelineDay { heading, span: start..timeline.body.len() });
                open_level = Some(level);
            }
        }
        in_order(days)
    })
}

/// Sorts by day. A heading that names only a session goes before the first day of any later session.
fn in_order(days: Vec<TimelineDay>) -> Vec<TimelineDay> {
    let names_both = |day: &TimelineDay| day.heading.day.is_some() && day.heading.session.is_some();
    if days.iter().any(|day| day.heading.day.is_none()) && !days.iter().any(names_both) {
        return days;
    }
    let (mut sorted, undated): (Vec<_>, Vec<_>) = days.into_iter().partition(|day| day.heading.day.is_some());
    sorted.sort_by_key(|day| day.heading.day);
    for day in undated {
        let later = sorted.iter().position(|other| other.heading.session > day.heading.session);
        sorted.insert(later.unwrap_or(sorted.len()), day);
    }
    sorted
}
