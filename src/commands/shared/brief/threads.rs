//! Threads, promises and what is due. Each thread is in one section only.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::text::{self, in_parentheses};
use super::{Brief, BriefItem, Line, Rank, Section, print};
use crate::engine::record::Record;
use crate::engine::story::threads::{PARTICIPANTS, Thread};
use crate::markdown::fields::Lookup;
use crate::markdown::plain::{count_with_noun, shortened};
use crate::model::thread::Priority;
use crate::model::{Kind, Property};

/// How many threads a section lists at the default budget, besides those that are always named.
const LISTED_DUE: usize = 6;
const LISTED_OPEN: usize = 8;
/// The first threads of a section are told in some detail. Of the rest, the names come first.
const LEADING: usize = 3;
/// The names of this many threads in a section rank at least as high as anyone's appearance.
const FIRST_NAMED: usize = 6;
const DESCRIPTION_LEAD_BYTES: usize = 300;

/// The rank of each part of a thread.
#[derive(Clone, Copy)]
struct Ranks {
    name: Rank,
    /// Why it is due, or what is owed and when.
    terms: Rank,
    description: Rank,
    next_steps: Rank,
    background: Rank,
}

impl Ranks {
    const ASKED_ABOUT: Self = Self {
        name: Rank::Name,
        terms: Rank::Name,
        description: Rank::Name,
        next_steps: Rank::Core,
        background: Rank::Core,
    };

    /// Returns the ranks for the thread at `place` in its section.
    fn listed(place: usize, must_name: bool) -> Self {
        let name = if must_name && place < FIRST_NAMED { Rank::Name } else { Rank::Core };
        if place < LEADING {
            let description = if must_name { Rank::Core } else { Rank::Card };
            return Self { name, terms: name, description, next_steps: Rank::Card, background: Rank::Detail };
        }
        let description = if place < LISTED_OPEN { Rank::Detail } else { Rank::Spare };
        let next_steps = description.lowered();
        Self { name, terms: Rank::Card, description, next_steps, background: Rank::Spare }
    }
}

/// A thread, with what it has to do with the scene.
struct Candidate<'t> {
    thread: &'t Thread,
    is_promise_here: bool,
    involves_someone_here: bool,
}

impl Candidate<'_> {
    fn section(&self) -> Section {
        if self.thread.is_due() {
            return Section::Due;
        }
        if self.is_promise_here { Section::Promises } else { Section::Threads }
    }

    fn is_always_named(&self) -> bool {
        self.is_promise_here || self.thread.priority == Priority::Urgent
    }

    /// Sorts the most pressing first. Of two deadlines that have passed, the fresher is the more pressing.
    fn order(&self, today: i64) -> impl Ord + use<> {
        let days_from_deadline = self.thread.deadline.map_or(0, |deadline| deadline.day.abs_diff(today));
        let days_from_deadline = if self.thread.is_due() { days_from_deadline } else { 0 };
        (!self.is_always_named(), self.thread.priority, !self.involves_someone_here, days_from_deadline)
    }
}

impl Brief<'_> {
    pub(super) fn add_threads(&mut self) {
        let threads = std::mem::take(&mut self.threads);
        let others = self.others_present();
        let others: Vec<&Arc<Record>> = others.iter().collect();
        let factions_here: Vec<_> =
            self.scene.present.iter().flat_map(|who| self.view.people().factions_of(who)).collect();
        let mut candidates = Vec::new();
        // A thread that a message names is printed in full under Called Up.
        for thread in threads.iter().filter(|thread| !self.is_named(&thread.record)) {
            let involves = |property| self.view.refers_to_any(&thread.record, property, &others);
            candidates.push(Candidate {
                thread,
                is_promise_here: thread.record.is_promise()
                    && self.can_call_in(&thread.record, &factions_here),
                involves_someone_here: PARTICIPANTS.into_iter().any(involves),
            });
        }
        candidates.sort_by_cached_key(|candidate| (candidate.section(), candidate.order(self.now.day)));
        for same_section in candidates.chunk_by(|a, b| a.section() == b.section()) {
            self.add_section_of_threads(same_section);
        }
        self.threads = threads;
        self.skip_dormant_threads();
    }

    fn add_section_of_threads(&mut self, candidates: &[Candidate<'_>]) {
        let section = candidates[0].section();
        let (usual_count, why) = match section {
            Section::Due => (LISTED_DUE, "due, and not answered"),
            Section::Promises => (0, "owed to or by someone present"),
            _ => (LISTED_OPEN, "a live thread"),
        };
        // No thread's name takes fewer tokens than this, so a longer list could never be printed.
        let most_that_fit = self.budget / 4;
        let always_named = candidates.iter().filter(|candidate| candidate.is_always_named()).count();
        let count = (always_named.min(most_that_fit) + self.list_limit(usual_count)).min(candidates.len());
        let mut items = Vec::new();
        for (place, candidate) in candidates[..count].iter().enumerate() {
            let must_name = candidate.is_always_named() || (section == Section::Due && place < LEADING);
            let mut ranks = Ranks::listed(place, must_name);
            if !must_name && place >= FIRST_NAMED {
                ranks.name = Rank::Card;
            }
            let item = BriefItem::about(section, &candidate.thread.record, why);
            items.push(self.thread(item, candidate.thread, ranks));
        }
        self.add_list(section, items, candidates.len() - count);
    }

    fn skip_dormant_threads(&mut self) {
        const MAX_LISTED: usize = 12;
        let view = self.view;
        let topic = view.threads();
        let mut dormant = topic.dormant();
        dormant.retain(|row| {
            let is_this_thread = |note: &Arc<Record>| note.path == row.path;
            !self.threads.iter().any(|thread| is_this_thread(&thread.record))
                && !self.named_notes().any(is_this_thread)
        });
        for row in dormant.iter().take(MAX_LISTED) {
            self.skip(row.id(), "a dormant thread");
        }
        if dormant.len() > MAX_LISTED {
            self.skip(print::REST_ID, &format!("{} more dormant threads", dormant.len() - MAX_LISTED));
        }
    }

    /// Adds to `item` all that there is to say of a thread that a message names.
    pub(super) fn thread_asked_about(&self, item: BriefItem, note: &Arc<Record>) -> BriefItem {
        self.thread(item, &self.view.threads().thread(note.clone()), Ranks::ASKED_ABOUT)
    }

    fn thread(&self, item: BriefItem, thread: &Thread, ranks: Ranks) -> BriefItem {
        let (view, note) = (self.view, &thread.record);
        let headline = if thread.is_due() {
            self.due_headline(thread, ranks)
        } else if item.section == Section::Promises {
            self.promise_headline(thread, ranks)
        } else {
            self.open_headline(thread, ranks)
        };
        let property = |property: Property| text::property(view, note, property);
        let description = text::description(view, note).unwrap_or_default();
        let last_reason = note.last_story_reason().map(|reason| text::plain_line(view, note, &reason));
        item.line(headline)
            .line(Line::under("").quote_with_opening(ranks.description, DESCRIPTION_LEAD_BYTES, &description))
            .detail(ranks.description, "→ Dead: ", self.dead_in(note))
            .quote(ranks.next_steps, "→ Next: ", property(Property::NextStep))
            .quote(ranks.next_steps, "→ If ignored: ", property(Property::IfIgnored))
            .quote(ranks.background, "→ Stakes: ", property(Property::Stakes))
            .quote(ranks.background, "→ If filled: ", property(Property::IfFilled))
            .detail(ranks.background, "→ Known to: ", view.names_in_property(note, Property::KnownBy))
            .quote(ranks.background, "→ Last: ", last_reason)
    }

    /// Such as `- **DUE** Reading lessons: it was due day 7 (today): Pip waits in the rain (Jake owes Pip)`.
    fn due_headline(&self, thread: &Thread, ranks: Ranks) -> Line {
        let note = &thread.record;
        let mut line =
            Line::new("").phrase(ranks.name, format!("- **DUE** {}{}", note.name, hidden_mark(note)));
        for (index, due) in thread.due.iter().enumerate() {
            let separator = if index == 0 { ':' } else { ';' };
            let consequence = due.consequence.as_ref().map(|text| text::plain_line(self.view, note, text));
            let consequence = consequence.map(|text| format!(": {}", shortened(&text, 400)));
            line = line
                .phrase(ranks.terms, format!("{separator} {}", due.cause))
                .quote(ranks.terms, &consequence.unwrap_or_default());
        }
        let priority = (thread.priority <= Priority::High).then(|| thread.priority.to_string());
        let remarks = in_parentheses(priority.into_iter().chain(self.view.describe().debt(note)));
        line.phrase(ranks.terms.max(Rank::Core), remarks.trim().to_owned())
    }

    /// Such as `- Jake owes Pip: Reading lessons, due day 7 (in 2 days)`.
    fn promise_headline(&self, thread: &Thread, ranks: Ranks) -> Line {
        let note = &thread.record;
        let debt = self.view.describe().debt(note).unwrap_or_default();
        let is_urgent = thread.priority == Priority::Urgent;
        Line::new("")
            .phrase(ranks.name, format!("- {debt}: {}{}", note.name, hidden_mark(note)))
            .phrase(ranks.terms, self.deadline(thread).map(|deadline| format!(", {deadline}")))
            .phrase(ranks.terms, is_urgent.then(|| "**[URGENT]**".to_owned()))
            .phrase(ranks.terms, thread.clock.map(|clock| clock.bar()))
    }

    /// Such as `- **[URGENT]** Missing Shipment [█████░░░] 5/8: Jake owes Marlena, due day 9 (tomorrow)`.
    fn open_headline(&self, thread: &Thread, ranks: Ranks) -> Line {
        let note = &thread.record;
        let priority = thread.priority.to_string().to_uppercase();
        let clock = thread.clock.map(|clock| format!(" {}", clock.bar())).unwrap_or_default();
        let name = format!("- **[{priority}]** {}{clock}{}", note.name_with_status(), hidden_mark(note));
        let mut terms = Vec::from_iter(self.view.describe().debt(note));
        terms.extend(self.deadline(thread));
        // The pace is for planning a session, so only `prep` spends tokens on it.
        if self.view.is_gm()
            && let Some(days) = self.view.threads().pace(note)
        {
            terms.push(format!("a segment every {}", count_with_noun(days, "day")));
        }
        let terms = (!terms.is_empty()).then(|| format!(": {}", terms.join(", ")));
        Line::new("").phrase(ranks.name, name).phrase(ranks.terms.max(ranks.name), terms)
    }

    fn deadline(&self, thread: &Thread) -> Option<String> {
        thread.deadline.map(|deadline| format!("due {}", deadline.describe(self.now)))
    }

    /// Returns the names of the people in a thread who have died.
    fn dead_in(&self, thread: &Record) -> Option<String> {
        let values = PARTICIPANTS.into_iter().filter_map(|property| thread.value(property));
        let participants = values.flat_map(|value| self.view.targets(thread, value, Kind::PEOPLE));
        let dead =
            participants.filter(|row| row.status.is_gone()).filter_map(|row| self.view.record(&row.path));
        let names: BTreeSet<String> =
            dead.filter(|who| who.status.is_gone()).map(|who| who.name.clone()).collect();
        (!names.is_empty()).then(|| Vec::from_iter(names).join(", "))
    }

    /// True if the other side of a promise is in the scene, in person or as a member of the faction. For
    /// a promise within the party, both sides must be.
    fn can_call_in(&self, promise: &Record, factions_here: &[Arc<Record>]) -> bool {
        let mut sides = self.view.referenced_by_property(promise, Property::OwedBy);
        sides.extend(self.view.referenced_by_property(promise, Property::OwedTo));
        if sides.iter().all(|side| self.party.contains(side)) {
            return sides.len() > 1 && sides.iter().all(|side| self.is_present(side));
        }
        let mut outsiders = sides.iter().filter(|side| !self.party.contains(side));
        outsiders.any(|side| self.is_present(side) || factions_here.contains(side))
    }
}

fn hidden_mark(note: &Record) -> &'static str {
    if note.secret { " [hidden]" } else { "" }
}
