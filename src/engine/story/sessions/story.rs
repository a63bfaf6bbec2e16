//! What a session's notes say happened.

use std::sync::Arc;

use super::telling::{SUMMARY_BYTES, Telling};
use crate::engine::record::Record;
use crate::engine::story::Sessions;
use crate::markdown::fields::Lookup;
use crate::markdown::words::{is_slug, name_key, spans};
use crate::markdown::{prose, readable};
use crate::model::downtime;
use crate::model::session::text::{Line, SessionText};
use crate::model::session::words::SUMMARY_KEYS;
use crate::model::session::{Role, SessionLabel, SessionName, digest};
use crate::model::wording::OwnSection;
use crate::model::{Kind, NotePath, Property, chronicle};
use crate::search::row::NameKind;

const ENDING_BYTES: usize = 700;
/// About two minutes of reading aloud.
const ACCOUNT_BYTES: usize = 2200;
const MAX_EVENTS: usize = 12;
/// "Last time" is looked for no further back than this many sessions.
const MAX_SESSIONS_BACK: usize = 8;
/// A place that is named earlier than this many lines from the end is not where the session ended.
const MAX_LINES_TO_A_PLACE: usize = 6;
const MAX_WORDS_IN_A_PLACE: usize = 4;

/// What a session's notes say, as plain quoted lines. It holds no secret, except that the GM is told the
/// story of a session whose only notes are secret.
#[derive(Debug, Clone)]
pub struct SessionStory {
    pub number: i64,
    /// The note's name without the session's number. It may be empty.
    pub title: String,
    /// The note that the lines are from, or the timeline if the session has none.
    pub path: NotePath,
    /// Empty unless someone wrote one.
    pub summary: Vec<String>,
    /// The story's last lines. Empty if there is only a short summary.
    pub ending: Vec<String>,
    /// The session's last events in the timeline.
    pub events: Vec<String>,
}

impl Sessions<'_> {
    /// The session that "last time" means: the latest that has any story, summary or timeline event. One that
    /// is running counts only if someone has written it up, or if there is no other.
    pub fn last_with_story(&self) -> Option<i64> {
        let current = self.now().session;
        let latest = self.campaign.session_order().played.iter().rev().take(MAX_SESSIONS_BACK);
        let mut numbers: Vec<i64> = latest.map(|session| session.number).collect();
        numbers.extend(self.secret_notes().keys().rev().take(MAX_SESSIONS_BACK));
        numbers.extend(
            [current, current - 1].into_iter().filter_map(|limit| self.last_session_in_timeline(limit)),
        );
        numbers.sort_by(|a, b| b.cmp(a));
        numbers.dedup();
        let mut unfinished = None;
        for number in numbers {
            let telling = self.telling(number);
            if telling.is_empty() && self.events_of(number, 1).is_empty() {
                continue;
            }
            if telling.is_written_up || number < current || self.ended().is_some() {
                return Some(number);
            }
            unfinished = Some(number);
        }
        unfinished
    }

    /// Gives `None` if this audience may read neither a note of the session nor an event in it.
    pub fn story(&self, number: i64) -> Option<SessionStory> {
        let telling = self.telling(number);
        let events = self.without_secrets().sessions().events_of(number, MAX_EVENTS);
        let path = match telling.notes.last() {
            Some(note) => note.path.clone(),
            None if events.is_empty() => return None,
            None => self.special_note("timeline")?.path.clone(),
        };
        let ending = if telling.ending.is_empty() {
            digest::split_ending(telling.narrative()).1
        } else {
            digest::condensed(&telling.ending, ENDING_BYTES)
        };
        let mut summary = digest::condensed(&telling.summary, SUMMARY_BYTES);
        summary.retain(|line| !ending.contains(line));
        Some(SessionStory {
            number,
            title: telling.notes.last().map(|note| title_of(note)).unwrap_or_default(),
            path,
            summary,
            ending,
            events: events.into_iter().map(|event| event.text).collect(),
        })
    }

    /// A fuller account than [`SessionStory::summary`], up to where the story's ending starts. Returns the
    /// summary, unless it is long enough to be the story itself, and then the story, cut down if it is long.
    pub fn account(&self, number: i64) -> (Vec<String>, Vec<String>) {
        let telling = self.telling(number);
        let mut story = telling.narrative().to_vec();
        if telling.ending.is_empty() {
            story = digest::split_ending(&story).0;
        }
        let summary = if telling.is_told_by_summary() { &[][..] } else { &telling.summary };
        // Sentences picked from all over a long story add little to a summary that someone wrote.
        let story = if summary.is_empty() || digest::length(&story) <= ACCOUNT_BYTES {
            digest::condensed(&story, ACCOUNT_BYTES)
        } else {
            digest::by_scene(&story, ACCOUNT_BYTES).unwrap_or_default()
        };
        (digest::condensed(summary, ACCOUNT_BYTES), story)
    }

    /// The headings under which a session's note tells its story, in order.
    pub fn story_headings(&self, note: &Record) -> Vec<String> {
        let headings = self.text_of(note).story.iter().map(|line| &line.heading);
        let mut headings: Vec<String> = headings.filter(|heading| !heading.is_empty()).cloned().collect();
        headings.dedup();
        headings
    }

    /// The notes that a session's story is quoted from.
    pub fn sources(&self, number: i64) -> Vec<NotePath> {
        self.telling(number).notes.iter().map(|note| note.path.clone()).collect()
    }

    /// What a session's note lists under `Downtime`, apart from the passing of time.
    pub fn downtime_after(&self, number: i64) -> Vec<String> {
        let Some(note) = self.note(number) else { return Vec::new() };
        let lines = chronicle::read(&note.body, note.outline(), OwnSection::Downtime);
        let texts = lines.iter().map(|line| prose::to_plain_line(&line.text));
        texts.filter(|text| !downtime::is_time_passed_line(text)).collect()
    }

    /// The last session's number and where it ended: the last stop in its `location`, or else the last
    /// location that its ending names.
    pub fn last_place(&self) -> Option<(i64, String)> {
        let number = self.last_with_story()?;
        let telling = self.telling(number);
        let note = telling.notes.last()?;
        let lines_to_search =
            if telling.narrative().is_empty() { &telling.summary } else { telling.narrative() };
        let mut last_lines = lines_to_search.iter().rev().take(MAX_LINES_TO_A_PLACE);
        let place = (self.last_stop(note))
            .or_else(|| telling.ending.iter().rev().find_map(|line| self.last_place_in(note, line)))
            .or_else(|| last_lines.find_map(|line| self.last_place_in(note, line)))?;
        Some((number, place))
    }

    /// A `location` that is neither a route nor a note is ignored, since it may be the real place where the
    /// players met.
    fn last_stop(&self, note: &Record) -> Option<String> {
        let route = note.line(Property::Location)?.replace("->", "→");
        if let Some((_, stop)) = route.rsplit_once('→') {
            return Some(stop.trim().to_owned()).filter(|stop| !stop.is_empty());
        }
        Some(self.referenced_by_property(note, Property::Location).pop()?.name.clone())
    }

    fn last_place_in(&self, note: &Record, line: &Line) -> Option<String> {
        let linked =
            line.links.iter().filter_map(|(at, target)| Some((*at, self.follow_link(&note.path, target)?)));
        let mut places: Vec<_> = linked.collect();
        let words: Vec<_> = spans(&line.text).collect();
        for (index, first) in words.iter().enumerate() {
            if line.text[first.clone()].starts_with(char::is_lowercase) {
                continue;
            }
            for last in words[index..].iter().take(MAX_WORDS_IN_A_PLACE) {
                let name = name_key(&line.text[first.start..last.end]);
                let rows = [self.campaign.named(&name), self.campaign.named(&format!("the {name}"))].concat();
                places.extend(
                    rows.into_iter()
                        .filter(|(how, _)| *how < NameKind::Trigger)
                        .map(|(_, row)| (first.start, row)),
                );
            }
        }
        let view = self.without_secrets();
        places.retain(|(_, row)| row.kind == Kind::Location && view.can_see(row));
        places
            .into_iter()
            .max_by_key(|(at, row)| (*at, row.name().len(), &row.path))
            .map(|(_, row)| row.name().to_owned())
    }

    fn label_of(&self, note: &Record) -> Option<&SessionLabel> {
        self.campaign.row(&note.path)?.session.as_deref()
    }

    pub(super) fn text_of<'r>(&self, note: &'r Record) -> &'r SessionText {
        note.derived.session.get_or_init(|| {
            let mut text = SessionText::read(&note.body, self.label_of(note).and_then(|label| label.number));
            let written = SUMMARY_KEYS.iter().map(|key| note.texts(key)).find(|texts| !texts.is_empty());
            if text.summary.is_empty() {
                let lines =
                    written.iter().flatten().map(|text| readable::line(text)).filter(|text| !text.is_empty());
                text.summary =
                    lines.map(|text| Line { text, heading: String::new(), links: Vec::new() }).collect();
            }
            text
        })
    }

    /// The public notes of a session, or for the GM its secret ones if it has no others.
    fn notes_of(&self, number: i64) -> Vec<Arc<Record>> {
        let Some(session) = self.campaign.session_order().session(number) else {
            let secret = self.secret_notes().remove(&number).unwrap_or_default();
            return secret.iter().filter_map(|path| self.record(path)).collect();
        };
        let view = self.without_secrets();
        session.notes.iter().filter_map(|path| view.record(path)).collect()
    }

    /// Chooses among a session's notes: a write-up before running notes, and one with a summary before one
    /// without. If the session is written in several parts, they are read in order.
    fn telling(&self, number: i64) -> Telling {
        let notes = self.notes_of(number);
        let part_of = |note: &Record| self.label_of(note).and_then(|label| label.part);
        let best = notes.iter().min_by_key(|note| {
            let (text, role) = (self.text_of(note), self.label_of(note).map(|label| label.role));
            let is_silent = text.summary.is_empty() && text.story.is_empty() && text.ending.is_empty();
            let summed_up_length = if text.summary.is_empty() { usize::MAX } else { note.body.len() };
            (is_silent, role != Some(Role::WriteUp), role, summed_up_length)
        });
        let Some(best) = best else { return Telling::default() };
        let mut chosen = vec![best];
        let is_other_part = |note: &&Arc<Record>| {
            part_of(note) != part_of(best)
                && self.label_of(note).is_some_and(|label| label.role == Role::Record)
        };
        chosen.extend(notes.iter().filter(is_other_part));
        chosen.sort_by_key(|note| part_of(note));
        // If the best note has only a short summary, as from `end-session`, the story comes from another
        // note.
        if chosen.len() == 1
            && self.text_of(best).story.is_empty()
            && digest::length(&self.text_of(best).summary) < SUMMARY_BYTES
        {
            chosen.extend(
                notes.iter().find(|note| {
                    self.text_of(note).summary.is_empty() && !self.text_of(note).story.is_empty()
                }),
            );
        }
        let mut telling = Telling::default();
        for note in chosen {
            let text = self.text_of(note);
            telling.summary.extend(text.summary.iter().cloned());
            telling.story.extend(text.story.iter().cloned());
            telling.ending.clone_from(&text.ending);
            telling.is_written_up |=
                text.has_written_story || !text.summary.is_empty() || !text.ending.is_empty();
            // An imported transcript is not that of a session which is still running.
            telling.is_written_up |= note.value(Property::Imported).is_some();
            telling.notes.push(note.clone());
        }
        if let Some(main_note) = self.note(number) {
            telling.add_play(&main_note, self.text_of(&main_note));
        }
        telling
    }
}

/// From the note's name, or else from the heading that opens it.
fn title_of(note: &Record) -> String {
    let first_line = note.body.lines().next().filter(|line| line.starts_with("# ")).map(readable::line);
    let heading =
        first_line.map(|line| SessionName::parse(&line)).filter(|name| name.stated_number.is_some());
    let [named, headed] =
        [Some(SessionName::parse(&note.name)), heading].map(|name| name.unwrap_or_default().bare_title());
    if named.is_empty() || (is_slug(&note.name) && !headed.is_empty()) { headed } else { named }
}
