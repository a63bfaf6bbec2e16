//! Offers the timeline before its latest events, and the summaries of the sessions before the last.

use crate::commands::shared::brief::fit::Page;
use crate::commands::shared::brief::story::{LATEST_EVENTS, event_label};
use crate::commands::shared::brief::{Brief, BriefItem, Line, Rank, Section};
use crate::markdown::readable;

/// How many are offered at the default budget. A search finds older ones, for From the Record.
const EVENTS_READ: usize = 200;
const SUMMARIES_READ: usize = 6;
/// An event is quoted whole unless it is longer than this, since a part of it could mislead.
const EVENT_BYTES: usize = 400;

impl Brief<'_> {
    pub(super) fn offer_earlier_events(&mut self, page: &mut Page) {
        let sessions = self.view.sessions();
        let last_told = sessions.last_with_story().unwrap_or(self.now.session);
        let first = last_told.saturating_sub_unsigned(self.list_limit(SUMMARIES_READ) as u64).max(1);
        let summaries = (first..last_told).filter_map(|number| sessions.story(number)).map(|story| {
            let text = readable::join(story.summary.iter().map(String::as_str));
            Line::new(format!("- Summary of session {}: ", story.number)).quote(Rank::Recalled, &text)
        });
        let why = "the summaries of earlier sessions";
        page.add(vec![BriefItem::new(Section::EarlierEvents, "earlier-sessions", why).lines(summaries)]);

        let events = sessions.latest_events(self.list_limit(EVENTS_READ));
        let earlier = &events[..events.len().saturating_sub(LATEST_EVENTS)];
        let lines =
            earlier.iter().map(|event| Line::new(event_label(event)).excerpts(&event.text, EVENT_BYTES));
        let item = BriefItem::new(Section::EarlierEvents, "earlier-events", "more of the timeline");
        page.add(vec![item.lines(lines)]);
        self.offered_events = events;
    }
}
