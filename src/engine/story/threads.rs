//! Threads as they stand today: their clocks, deadlines and fronts, and who may know of them.

use std::sync::Arc;

use super::Threads;
use crate::engine::record::Record;
use crate::markdown::fields::{Key, Lookup};
use crate::markdown::words::words;
use crate::markdown::{link, literal, plain};
use crate::model::chronicle_wording::{DEADLINE_MISSED, TIME_PASSED, Topic};
use crate::model::thread::{Deadline, Due, Priority};
use crate::model::{Clock, Kind, Now, Property, Status, Vocabulary, chronicle, iron_vault};
use crate::search::Row;
use crate::search::row::RowFlag;

/// The properties that name the people in a thread.
pub const PARTICIPANTS: [Property; 3] = [Property::Involves, Property::OwedBy, Property::OwedTo];

/// A description with one of these words is taken to say where someone is.
const PLACE_PREPOSITIONS: [&str; 14] = [
    "at", "in", "inside", "aboard", "near", "under", "below", "beneath", "behind", "outside", "above", "on",
    "beside", "across",
];

#[derive(Debug, Clone)]
pub struct Thread {
    pub record: Arc<Record>,
    pub priority: Priority,
    pub clock: Option<Clock>,
    pub deadline: Option<Deadline>,
    /// Why the thread is due: a full clock, a missed deadline, or both. Empty if it is not due.
    pub due: Vec<Due>,
}

impl Thread {
    fn read(record: Arc<Record>, now: Now) -> Self {
        let clock = record.clock();
        // A full progress track is no threat: the vow is ready to be fulfilled.
        let threat = clock.filter(|_| !iron_vault::is_track(&record.fields));
        let due = if record.status.is_closed() { Vec::new() } else { Due::all(threat, &record.fields, now) };
        Self { priority: record.priority(), clock, deadline: Deadline::read(&record.fields), due, record }
    }

    pub fn is_due(&self) -> bool {
        !self.due.is_empty()
    }
}

impl Record {
    /// Returns a thread's property as `open-threads.md` repeats it, before it is escaped.
    pub fn summary_text(&self, key: impl Key) -> Option<String> {
        let text = match self.text(key) {
            Some(text) => text,
            None if key.key() == Property::Description.key() => self.opening()?,
            None => return None,
        };
        Some(plain::one_line(&literal::as_typed(&text)))
    }

    pub fn clock(&self) -> Option<Clock> {
        Clock::read(self.kind, &self.fields)
    }

    pub fn priority(&self) -> Priority {
        Priority::read(self, Property::Priority).unwrap_or(Priority::Medium)
    }

    /// Returns the last line of a thread's Chronicle that is about its clock or its deadline.
    pub fn last_due_line(&self) -> Option<chronicle::Line> {
        self.chronicle()
            .iter()
            .rfind(|line| matches!(Topic::read(line.change()), Some(Topic::Clock | Topic::Deadline)))
            .cloned()
    }

    /// Returns the last reason in a thread's Chronicle, other than that time passed.
    pub fn last_story_reason(&self) -> Option<String> {
        self.chronicle().iter().rev().find_map(chronicle::Line::story_reason)
    }

    /// True for a thread that someone owes, or is owed.
    pub fn is_promise(&self) -> bool {
        self.value(Property::OwedBy).is_some() || self.value(Property::OwedTo).is_some()
    }
}

impl Threads<'_> {
    /// Reads a thread's note, and works out whether it is due today.
    pub fn thread(&self, record: Arc<Record>) -> Thread {
        Thread::read(record, self.now())
    }

    /// Returns the threads in play and the dormant ones that are due: first those due, then by priority.
    pub fn live(&self) -> Vec<Thread> {
        let now = self.now();
        let open = self.records_of(Kind::THREADS, |row| !row.status.is_closed());
        let mut threads: Vec<Thread> = open.into_iter().map(|record| Thread::read(record, now)).collect();
        threads.retain(|thread| {
            thread.is_due() || !matches!(thread.record.status, Status::Dormant | Status::Inactive)
        });
        threads.sort_by_key(|thread| (!thread.is_due(), thread.priority));
        threads
    }

    /// Returns the dormant threads in order of path, then those that are only in `open-threads.md`.
    pub fn dormant(&self) -> Vec<&Row> {
        let rows =
            self.campaign.rows_of(Kind::THREADS, |row| row.status == Status::Dormant && self.can_see(row));
        let (unwritten, mut rows): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|row| row.is(RowFlag::Unwritten));
        rows.sort_by_key(|row| &row.path);
        rows.extend(unwritten);
        rows
    }

    /// Returns the projects that are under way.
    pub fn live_projects(&self) -> Vec<Arc<Record>> {
        self.records_of(&[Kind::Project], |row| row.status.is_live())
    }

    pub fn front_of(&self, thread: &Record) -> Option<Arc<Record>> {
        self.referenced_by_property(thread, Property::Front).into_iter().next()
    }

    /// Returns the threads that belong to a front.
    pub fn of_front(&self, front: &Record) -> Vec<Arc<Record>> {
        let mut threads = self.referrers(front, Kind::THREADS);
        threads.retain(|thread| self.refers(thread, Property::Front, front));
        threads
    }

    /// Returns the days after which passing time fills one segment: the thread's `days_per_segment`, or else
    /// its front's. A thread opts out of its front's pace with 0.
    pub fn pace(&self, thread: &Record) -> Option<i64> {
        let front_pace =
            || self.front_of(thread).filter(|front| front.status.is_live())?.int(Property::DaysPerSegment);
        thread.int(Property::DaysPerSegment).or_else(front_pace).filter(|&days| days > 0)
    }

    /// Returns the days since a thread's last Chronicle line, or since day 1 if it has none. Lines
    /// that the passing of time wrote do not count. A character cannot read the Chronicle, and gets None.
    pub fn idle_days(&self, thread: &Record) -> Option<i64> {
        if self.character().is_some() {
            return None;
        }
        let is_automatic = |line: &chronicle::Line| {
            line.change() == DEADLINE_MISSED || line.reason().as_deref() == Some(TIME_PASSED)
        };
        let last_day =
            thread.chronicle().iter().filter(|line| !is_automatic(line)).filter_map(|line| line.day()).max();
        Some(self.now().day.saturating_sub(last_day.unwrap_or(1)))
    }

    /// True if the thread involves `who`, or is owed by or to them.
    pub fn involves(&self, thread: &Record, who: &Record) -> bool {
        PARTICIPANTS.into_iter().any(|property| self.refers(thread, property, who))
    }

    /// True if an open thread involves both. A thread that names no PC counts as involving every PC.
    pub fn share_a_thread(&self, enemy: &Record, target: &Record) -> bool {
        let is_the_partys = |thread: &Record| {
            let mut people =
                PARTICIPANTS.into_iter().flat_map(|key| self.referenced_by_property(thread, key));
            self.refers(thread, Property::Involves, enemy) && people.all(|who| who.kind != Kind::Pc)
        };
        self.referrers(enemy, Kind::THREADS).iter().any(|thread| {
            !thread.status.is_closed()
                && self.involves(thread, enemy)
                && (self.involves(thread, target) || (target.kind == Kind::Pc && is_the_partys(thread)))
        })
    }

    /// Returns a warning for each thing that a thread's description leaves a model to guess: whom it
    /// is about, and where they are.
    pub fn description_gaps(&self, thread: &Record) -> Vec<String> {
        let Some(description) = thread.description() else {
            return vec![format!("{} has no description", thread.name)];
        };
        let description = words(&description);
        let entities = self.entities_named_in(&description);
        let has_link = thread.text(Property::Description).is_some_and(|text| !link::find(&text).is_empty());
        if entities.is_empty() && !has_link {
            return vec![format!(
                "the description of {} names no person, place or thing of the campaign",
                thread.name
            )];
        }
        let names_a_place = entities.iter().any(|row| row.kind == Kind::Location)
            || description.iter().any(|word| PLACE_PREPOSITIONS.contains(&word.as_str()));
        if names_a_place {
            return Vec::new();
        }
        self.referenced_by_property(thread, Property::Involves)
            .into_iter()
            .filter(|who| who.kind == Kind::Npc && !who.status.is_gone())
            .map(|who| format!("the description of {} does not say where {} is", thread.name, who.name))
            .collect()
    }

    /// Returns the people, factions, places and items named in a text, given as its folded words. For
    /// a person, one word of the name is enough.
    fn entities_named_in(&self, text: &[String]) -> Vec<&Row> {
        const ENTITIES: &[Kind] = &[Kind::Pc, Kind::Npc, Kind::Faction, Kind::Location, Kind::Item];
        const MAX_NAME_WORDS: usize = 12;
        let mut rows = Vec::new();
        for (start, word) in text.iter().enumerate() {
            for end in start + 1..=text.len().min(start + MAX_NAME_WORDS) {
                rows.extend(self.campaign.named(&text[start..end].join(" ")).into_iter().map(|(_, row)| row));
            }
            if word.len() > 2 {
                rows.extend(self.campaign.people_with_name_part(word));
            }
        }
        // Scripts without spaces are split into words differently from the way a name is folded.
        if text.iter().any(|word| !word.is_ascii()) {
            let padded_text = format!(" {} ", text.join(" "));
            let has_name = |name: &str| {
                !name.is_ascii() && padded_text.contains(&format!(" {} ", words(name).join(" ")))
            };
            rows.extend(self.rows_of(ENTITIES).filter(|row| row.names().any(|(_, name)| has_name(name))));
        }
        rows.retain(|row| ENTITIES.contains(&row.kind) && self.can_see(row));
        rows
    }

    /// True if a character may know of a thread. The party knows every thread that has no `known_by`.
    /// Anyone else must be named in `known_by`, in person or by faction, or be a side of the promise.
    pub fn is_known_to(&self, thread: &Record, who: &Record, in_party: bool) -> bool {
        if in_party && self.is_known_to_party(thread) {
            return true;
        }
        let is_named = [Property::KnownBy, Property::OwedBy, Property::OwedTo]
            .into_iter()
            .any(|property| self.refers(thread, property, who));
        if is_named {
            return true;
        }
        thread.value(Property::KnownBy).is_some()
            && self
                .people()
                .factions_of(who)
                .iter()
                .any(|faction| self.refers(thread, Property::KnownBy, faction))
    }

    pub fn is_known_to_party(&self, thread: &Record) -> bool {
        // A `known_by` that names only secret people is redacted away, and must not read as "no limit".
        let unredacted = self.campaign.gm().record(&thread.path);
        unredacted.is_some_and(|note| note.list(Property::KnownBy).is_empty())
            || thread.texts(Property::KnownBy).iter().any(|name| name.eq_ignore_ascii_case("party"))
    }
}
