//! The story so far: the last session, the downtime after it, and the latest events.

use super::item::{Repeats, rank_by_offset};
use super::{Brief, BriefItem, Line, Rank, Recipient, Section};
use crate::engine::story::sessions::{SessionStory, TimelineEvent, Transcript};
use crate::markdown::fields::Lookup;
use crate::markdown::plain::count_with_noun;
use crate::markdown::readable;
use crate::model::Property;

/// About this much of the start of a session's summary, and of its last words, is in every brief.
const SUMMARY_LEAD_BYTES: usize = 500;
const ENDING_LEAD_BYTES: usize = 300;
/// For this many exchanges, a session is still picking up from where the last one ended.
const OPENING_EXCHANGES: usize = 2;
pub(super) const LATEST_EVENTS: usize = 6;
/// The rank of each of the latest events, newest first.
const EVENT_RANKS: [Rank; LATEST_EVENTS] =
    [Rank::Name, Rank::Core, Rank::Core, Rank::Card, Rank::Card, Rank::Detail];

impl Brief<'_> {
    pub(super) fn add_story(&mut self) {
        let sessions = self.view.sessions();
        let mut story = sessions.last_with_story().and_then(|number| sessions.story(number));
        // A chat program sends its last exchanges itself.
        if self.recipient != Recipient::Chat {
            self.add_last_exchange(story.as_mut());
        }
        if let Some(story) = story {
            let is_running = story.number >= self.now.session && !sessions.is_downtime();
            if is_running && self.recipient == Recipient::Chat {
                // The running session changes with every turn, so it stays out of the part that is cached.
                if let Some(before) = sessions.story(story.number - 1) {
                    self.add_session(Section::LastSession, &before);
                }
                self.add_session(Section::ThisSession, &story);
            } else if is_running && self.last_exchange.is_some() {
                self.add_session_before_running(&story);
                // Its events are under Latest Events and Earlier Events.
                self.add_session(Section::ThisSession, &SessionStory { events: Vec::new(), ..story });
            } else {
                self.add_session_before_running(&story);
                self.add_session(Section::LastSession, &story);
            }
        }
        self.add_downtime();
        self.add_latest_events();
    }

    /// Adds the previous session too, if `story` is from a running session that has no summary yet.
    fn add_session_before_running(&mut self, story: &SessionStory) {
        let sessions = self.view.sessions();
        let is_running = self.view.record(&story.path).is_some_and(|note| {
            note.value(Property::StartDay).is_some() && note.value(Property::EndDay).is_none()
        });
        if is_running
            && story.summary.is_empty()
            && let Some(before) = sessions.story(story.number - 1)
        {
            let texts = if before.summary.is_empty() { &before.ending } else { &before.summary };
            let text = readable::join(texts.iter().map(String::as_str));
            let line = Line::new(format!("- Before that, in session {}: ", before.number));
            let item = BriefItem::new(Section::LastSession, "session-before", "the last session that ended");
            self.items.push(item.line(line.quote_with_opening(Rank::Core, SUMMARY_LEAD_BYTES, &text)));
        }
    }

    fn add_session(&mut self, section: Section, story: &SessionStory) {
        let mut subtitle = format!("session {}", story.number);
        if !story.title.is_empty() {
            subtitle += &format!(": {}", story.title);
        }
        self.layout.subtitles.push((section, subtitle));

        let id = self.view.row(&story.path).map_or("last-session", |row| row.id());
        let mut item = BriefItem::new(section, id, "the last session").lines(bullets(
            &story.summary,
            Rank::Core,
            SUMMARY_LEAD_BYTES,
        ));
        let mut middle = self.middle_of(story);
        middle.retain(|text| !story.ending.contains(text));
        item = item.lines(bullets(&middle, Rank::Card, SUMMARY_LEAD_BYTES));
        let (label, rank) = match (self.last_exchange.is_some(), story.number < self.now.session) {
            (false, _) => ("- Where it stopped: ", Rank::Core),
            // Once the story has moved on from that ending, the summary above it is enough.
            (true, true) if !story.summary.is_empty() && self.is_session_under_way() => {
                ("- How that session ended: ", Rank::FullText)
            }
            (true, true) => ("- How that session ended: ", Rank::Card),
            (true, false) => ("- From its notes: ", Rank::Core),
        };
        self.items.push(item.line(ending(label, rank, &story.ending)));
    }

    /// True if the running session's transcript has a few exchanges.
    fn is_session_under_way(&self) -> bool {
        let note = self.view.sessions().note(self.now.session);
        let transcript = note.as_deref().and_then(Transcript::of);
        transcript.is_some_and(|transcript| transcript.newest_first().nth(OPENING_EXCHANGES).is_some())
    }

    /// Returns what leads up to a session's ending. Returns nothing if the session has a summary, which
    /// covers that.
    fn middle_of(&self, story: &SessionStory) -> Vec<String> {
        if !story.summary.is_empty() {
            return Vec::new();
        }
        // A GM who has been away for a week needs the whole story, and has the room for it.
        let account =
            if self.view.is_gm() { self.view.sessions().account(story.number).1 } else { Vec::new() };
        if account.is_empty() { story.events.clone() } else { account }
    }

    fn add_downtime(&mut self) {
        let Some(downtime) = self.view.sessions().downtime() else { return };
        if downtime.days > 0 {
            let subtitle = format!("{} passed", count_with_noun(downtime.days, "day"));
            self.layout.subtitles.push((Section::Downtime, subtitle));
        }
        let mut item = BriefItem::new(Section::Downtime, "downtime", "since the last session ended");
        if downtime.events.is_empty() {
            item = item.phrase(Rank::Core, "- Nothing of note");
        }
        let oldest_listed = downtime.events.len().saturating_sub(self.list_limit(20));
        for (index, event) in downtime.events.iter().enumerate().skip(oldest_listed) {
            let rank = match downtime.events.len() - index {
                1 => Rank::Core,
                2..=5 => Rank::Card,
                _ => Rank::Detail,
            };
            item = item.line(Line::new("- ").quote(rank, event));
        }
        self.items.push(item);
    }

    fn add_latest_events(&mut self) {
        let events = self.view.sessions().latest_events(LATEST_EVENTS);
        let ranks = EVENT_RANKS[..events.len().min(LATEST_EVENTS)].iter().rev();
        let lines = events.iter().zip(ranks).map(|(event, &rank)| {
            Line::new(event_label(event))
                .quote_with_opening(rank, ENDING_LEAD_BYTES, &event.text)
                .with_repeats(Repeats::DroppedIfAll)
        });
        self.items.push(BriefItem::new(Section::Events, "events", "the end of the timeline").lines(lines));
    }
}

pub(super) fn event_label(event: &TimelineEvent) -> String {
    match (event.day, event.session) {
        (Some(day), _) => format!("- Day {day}: "),
        (None, Some(session)) => format!("- Session {session}: "),
        (None, None) => "- ".to_owned(),
    }
}

/// Returns a bullet for each text. What comes after the first `opening_bytes` has a lower rank.
pub fn bullets(texts: &[String], rank: Rank, opening_bytes: usize) -> Vec<Line> {
    let mut offset = 0;
    let mut lines = Vec::new();
    for text in texts {
        lines.push(
            Line::new("- ")
                .quote_ranked(text, |span| rank_by_offset(rank, opening_bytes, offset + span.start)),
        );
        offset += text.len();
    }
    lines
}

/// Returns the line that says where the story stopped. Its last sentences matter most.
fn ending(label: &str, rank: Rank, texts: &[String]) -> Line {
    let text = readable::join(texts.iter().map(String::as_str));
    Line::new(label)
        .quote_ranked(&text, |span| rank_by_offset(rank, ENDING_LEAD_BYTES, text.len() - span.end))
}
