//! Threads as they stand today.

use std::sync::Arc;

use super::Threads;
use crate::engine::record::Record;
use crate::markdown::fields::Key;
use crate::markdown::fields::Lookup;
use crate::markdown::link;
use crate::markdown::words::words;
use crate::model::thread::{Deadline, Due, Priority};
use crate::model::{Clock, Kind, Status, Vocabulary, chronicle};
use crate::search::Row;

#[derive(Debug, Clone)]
pub struct Thread {
    pub record: Arc<Record>,
    pub priority: Priority,
    pub clock: Option<Clock>,
    pub deadline: Option<Deadline>,
    pub due: Vec<Due>,
}

impl Record {
    /// A thread's property as `open-threads.md` repeats it.
    pub fn mirrored(&self, key: impl Key) -> Option<String> {
        let key = key.key();
        let text = self.text(key).or_else(|| self.opening().filter(|_| key == "description"));
        text.map(|text| crate::markdown::plain::disarmed(&crate::markdown::plain::one_line(&text)))
    }

    pub fn clock(&self) -> Option<Clock> {
        Clock::read(self.kind, &self.fields)
    }

    pub fn priority(&self) -> Priority {
        Priority::read(self, "priority").unwrap_or(Priority::Medium)
    }

    /// The Chronicle line on which a thread last came closer to being due.
    pub fn last_due_line(&self) -> Option<chronicle::Line> {
        self.chronicle()
            .into_iter()
            .rfind(|line| line.what().starts_with("clock") || line.what().starts_with("deadline"))
            .cloned()
    }

    pub fn is_promise(&self) -> bool {
        self.value("owed_by").is_some() || self.value("owed_to").is_some()
    }
}

impl Threads<'_> {
    pub fn thread(&self, record: Arc<Record>) -> Thread {
        let clock = record.clock();
        let due =
            if record.status.is_closed() { Vec::new() } else { Due::all(clock, &record.fields, self.now()) };
        Thread { priority: record.priority(), clock, deadline: Deadline::read(&record.fields), due, record }
    }

    /// The threads in play, and dormant ones that have fallen due; the most pressing first.
    pub fn live(&self) -> Vec<Thread> {
        let open = self.records(|row| row.kind.is_thread() && !row.status.is_closed());
        let mut threads: Vec<Thread> = open.into_iter().map(|record| self.thread(record)).collect();
        threads.retain(|thread| {
            !matches!(thread.record.status, Status::Dormant | Status::Inactive) || !thread.due.is_empty()
        });
        threads.sort_by_key(|thread| (thread.due.is_empty(), thread.priority));
        threads
    }

    pub fn front_of(&self, thread: &Record) -> Option<Arc<Record>> {
        self.referenced_by_property(thread, "front").into_iter().next()
    }

    pub fn of_front(&self, front: &Record) -> Vec<Arc<Record>> {
        self.referrers(front, Kind::THREADS)
            .into_iter()
            .filter(|thread| self.refers(thread, "front", front))
            .collect()
    }

    /// The days that time takes to fill a segment: the thread's own pace, else its front's. 0 is none.
    pub fn pace(&self, thread: &Record) -> Option<i64> {
        let of_front =
            || self.front_of(thread).filter(|front| front.status.is_live())?.int("days_per_segment");
        thread.int("days_per_segment").or_else(of_front).filter(|&days| days > 0)
    }

    pub fn involves(&self, thread: &Record, who: &Record) -> bool {
        ["involves", "owed_by", "owed_to"].iter().any(|key| self.refers(thread, key, who))
    }

    /// Whether any open thread involves both.
    pub fn share_a_thread(&self, a: &Record, b: &Record) -> bool {
        let threads = self.referrers(a, Kind::THREADS);
        threads
            .iter()
            .any(|thread| !thread.status.is_closed() && self.involves(thread, a) && self.involves(thread, b))
    }

    /// What a description leaves a model to guess: whom it is about, and where they are.
    pub fn description_gaps(&self, thread: &Record) -> Vec<String> {
        const PLACING: [&str; 14] = [
            "at", "in", "inside", "aboard", "near", "under", "below", "beneath", "behind", "outside",
            "above", "on", "beside", "across",
        ];
        let Some(description) = thread.description() else {
            return vec![format!("{} has no description", thread.name)];
        };
        let said = words(&description);
        let run = format!(" {} ", said.join(" "));
        let named = |row: &Row| {
            let whole = row.names().any(|(_, name)| {
                run.contains(&format!(" {name} "))
                    || (!name.is_ascii() && run.contains(&format!(" {} ", words(name).join(" "))))
            });
            whole
                || (row.kind.is_person()
                    && words(row.name()).iter().any(|word| word.len() > 2 && said.contains(word)))
        };
        let is_entity =
            |row: &&Row| Kind::ACTORS.contains(&row.kind) || matches!(row.kind, Kind::Location | Kind::Item);
        let entities: Vec<&Row> = self.rows().filter(is_entity).filter(|row| named(row)).collect();
        if entities.is_empty() && thread.text("description").is_none_or(|text| link::find(&text).is_empty()) {
            return vec![format!(
                "the description of {} names no person, place or thing of the campaign",
                thread.name
            )];
        }
        let placed = entities.iter().any(|row| row.kind == Kind::Location)
            || said.iter().any(|word| PLACING.contains(&word.as_str()));
        let unplaced = self
            .referenced_by_property(thread, "involves")
            .into_iter()
            .filter(|who| !placed && who.kind == Kind::Npc && !who.status.is_gone());
        unplaced
            .map(|who| format!("the description of {} does not say where {} is", thread.name, who.name))
            .collect()
    }

    /// Whether a character may know of a thread.
    pub fn is_known_to(&self, thread: &Record, who: &Record, in_party: bool) -> bool {
        // A `known_by` that names only secret people is hidden, and must not read as no limit at all.
        let whole = self.campaign.gm().record(&thread.path);
        let unlimited = whole.is_some_and(|whole| whole.list("known_by").is_empty());
        let named = |whom: &Record| {
            ["known_by", "owed_by", "owed_to"].iter().any(|key| self.refers(thread, key, whom))
        };
        let as_party =
            in_party && thread.texts("known_by").iter().any(|word| word.eq_ignore_ascii_case("party"));
        (in_party && unlimited)
            || as_party
            || named(who)
            || self.people().factions_of(who).iter().any(|faction| self.refers(thread, "known_by", faction))
    }
}
