//! The day and time at which a session ended.

use std::sync::Arc;

use serde_json::json;

use super::cutoff::Cutoff;
use super::dated::{day_in, session_in};
use crate::engine::campaign::Campaign;
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::markdown::fields::Lookup;
use crate::markdown::json;
use crate::model::time::{TimeOfDay, Watch};
use crate::model::{Now, Property};
use crate::storage::paths::TEMPORAL_INDEX;

pub struct SessionEnd {
    pub now: Now,
    /// False if nothing says on which day the session ended, so that the campaign's own day stands in.
    is_day_known: bool,
}

impl SessionEnd {
    pub fn known_day(&self) -> Option<i64> {
        self.is_day_known.then_some(self.now.day)
    }
}

/// `campaign` has been wound back, but still has the notes of later sessions that were written by hand.
pub fn at_end_of(campaign: &Campaign, cutoff: &Cutoff<'_>) -> SessionEnd {
    let (view, session) = (campaign.narrator(), cutoff.session);
    let stored = stored_time(campaign);
    let day_in_note = |number: i64, property: Property| view.sessions().note(number)?.int(property);
    let timeline = timeline(&view);
    let day = (cutoff.ending.map(|ending| ending.day))
        .or_else(|| day_in_note(session, Property::EndDay))
        .or_else(|| stored.filter(|stored| stored.session == session).map(|stored| stored.day))
        .or_else(|| day_in_note(session + 1, Property::StartDay))
        .or_else(|| last_day_of(timeline.as_deref()?, session).max(day_in_note(session, Property::StartDay)))
        .or_else(|| day_in_note(session, Property::StartDay));

    let mut now = Now { session, ..stored.unwrap_or_default() };
    if let Some(day) = day
        && day != now.day
    {
        let watch = timeline.and_then(|timeline| last_watch_on(&timeline, day));
        now = Now { session, day, time: TimeOfDay::Watch(watch.unwrap_or(Watch::Morning)) };
    }
    SessionEnd { now, is_day_known: day.is_some() }
}

/// Makes the time file agree with `now`, so that winding back further starts from there.
pub fn write(campaign: &mut Campaign, now: Now) {
    if stored_time(campaign) != Some(now) {
        let time =
            json!({"current_day": now.day, "current_time": now.time.to_string(), "session": now.session});
        campaign.put(TEMPORAL_INDEX, Some(format!("{time:#}\n")));
    }
}

fn stored_time(campaign: &Campaign) -> Option<Now> {
    let file = campaign.file(TEMPORAL_INDEX).ok()??;
    Now::read(&json::read(file.note.text()).ok()?).ok()
}

fn timeline(view: &View<'_>) -> Option<Arc<Record>> {
    view.record(&view.special_note("timeline")?.path)
}

/// The last day that the timeline gives to `session` or an earlier one. In `## Day 2 (Session 03)` and
/// `## Day 3`, both days are session 3's.
fn last_day_of(timeline: &Record, session: i64) -> Option<i64> {
    let (mut current_session, mut last_day) = (None, None);
    for heading in &timeline.outline().headings {
        current_session = session_in(&heading.title).or(current_session);
        if current_session.is_some_and(|current| current <= session) {
            last_day = last_day.max(day_in(&heading.title));
        }
    }
    last_day
}

fn last_watch_on(timeline: &Record, day: i64) -> Option<Watch> {
    let headings = &timeline.outline().headings;
    let section = headings.iter().rfind(|heading| day_in(&heading.title) == Some(day))?;
    let inside =
        headings.iter().filter(|heading| (section.span.end..section.end).contains(&heading.span.start));
    inside.filter_map(|heading| Watch::from_word(&heading.title)).max()
}
