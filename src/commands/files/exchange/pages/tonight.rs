//! Tonight: what to read before a game, with links into the notes.
//!
//! The GM's page is the prep. The public one only says where the story stands: it has no prep, no task, and
//! nothing of what a thread will do next.

use std::sync::Arc;

use super::Page;
use super::links::Linker;
use crate::commands::shared::brief::{absent, planning, secrets, text};
use crate::engine::record::Record;
use crate::engine::story::mentions::short_name;
use crate::engine::story::sessions::LooseEnd;
use crate::engine::story::threads::Thread;
use crate::engine::visibility::View;
use crate::markdown::plain::{count_with_noun, shortened};
use crate::markdown::readable;
use crate::model::thread::Priority;
use crate::model::{Kind, Property};

const MAX_LISTED: usize = 12;
const MAX_DESCRIPTION_CHARS: usize = 240;

struct Tonight<'a> {
    view: &'a View<'a>,
    links: Linker<'a>,
    page: Page,
}

/// Returns the text of the note.
pub fn render(view: &View<'_>) -> String {
    let mut tonight = Tonight { view, links: Linker::new(view), page: Page::new() };
    let sessions = view.sessions();
    let (last_session, mut loose_ends) = (sessions.last_with_story(), sessions.loose_ends());
    let mut threads = view.threads().live();
    if !view.is_gm() {
        loose_ends.retain(|end| end.text.ends_with(['?', '？']));
        threads.retain(|thread| view.row(&thread.record.path).is_some_and(|row| !view.is_unplayed(row)));
    }
    tonight.add_now();
    match last_session {
        Some(number) => tonight.add_last_time(number),
        None => tonight.page.add("No session has been played yet."),
    }
    tonight.add_threads(&threads);
    tonight.add_open_questions(last_session, &loose_ends);
    if view.is_gm() {
        tonight.add_absent(last_session, &threads, &loose_ends);
        tonight.add_behind_the_screen();
        tonight.add_prep();
    }
    tonight.page.finish()
}

impl Tonight<'_> {
    fn add_now(&mut self) {
        let (view, links) = (self.view, &self.links);
        let (scene, party) = (view.scenes().current(), view.people().party());
        let place = match (&scene.location, &scene.place) {
            (Some(location), _) => Some(links.note(location)),
            (None, Some(place)) => Some(links.prose(place)),
            (None, None) => view.sessions().last_place().map(|(_, place)| links.prose(&place)),
        };
        let others: Vec<_> = scene.present.iter().filter(|who| !party.contains(who)).cloned().collect();
        // A table that keeps no story days is on day 1 for ever.
        let has_days = view.now().day > 1 || scene.place.is_some();
        let facts = [
            ("When", has_days.then(|| links.prose(&view.describe().day_and_time()))),
            ("Where", place),
            ("Party", self.names(&party)),
            ("With them", self.names(&others)),
            ("Nearby", self.names(&scene.nearby)),
            ("Situation", scene.situation.as_ref().map(|text| links.prose(text))),
        ];
        let lines = facts.into_iter().filter_map(|(label, text)| Some(format!("**{label}:** {}", text?)));
        self.page.bullets(&Vec::from_iter(lines));
    }

    fn names(&self, people: &[Arc<Record>]) -> Option<String> {
        let link = |who: &Arc<Record>| self.links.to(&who.path, short_name(&who.name)) + &who.status_suffix();
        (!people.is_empty()).then(|| people.iter().map(link).collect::<Vec<_>>().join(", "))
    }

    fn add_last_time(&mut self, number: i64) {
        let sessions = self.view.sessions();
        let Some(story) = sessions.story(number) else { return };
        let title = if story.title.is_empty() { String::new() } else { format!(": {}", story.title) };
        self.page.heading("Last time");
        self.page.add(&self.links.to(&story.path, &format!("Session {number}{title}")));
        let mut account = if story.summary.is_empty() { sessions.account(number).1 } else { story.summary };
        if account.is_empty() {
            account = story.events;
        }
        account.retain(|line| !story.ending.contains(line));
        self.page.bullets(&self.links.lines(&account));
        if !story.ending.is_empty() {
            let ending = readable::join(story.ending.iter().map(String::as_str));
            self.page.add(&format!("**Where it stopped:** {}", self.links.prose(&ending)));
        }
        if let Some(downtime) = sessions.downtime() {
            let passed =
                (downtime.days > 0).then(|| format!("{} passed.", count_with_noun(downtime.days, "day")));
            self.page.list(
                "Since then",
                passed.into_iter().chain(self.links.lines(&downtime.events)),
                MAX_LISTED,
            );
        }
        self.page.list("Your notes on it", self.links.lines(&sessions.gm_notes(number)), MAX_LISTED);
    }

    fn add_threads(&mut self, threads: &[Thread]) {
        for (title, is_due) in [("Due now", true), ("Open threads", false)] {
            let listed = threads.iter().filter(|thread| thread.is_due() == is_due).enumerate();
            // Threads past the limit are only counted, so their text is not worked out.
            let text = |(place, thread)| if place < MAX_LISTED { self.thread(thread) } else { String::new() };
            let items: Vec<String> = listed.map(text).collect();
            self.page.list(title, items, MAX_LISTED);
        }
    }

    fn thread(&self, thread: &Thread) -> String {
        let (view, note) = (self.view, &thread.record);
        let mut terms = vec![self.links.note(note)];
        terms.extend(note.secret.then(|| "*hidden*".to_owned()));
        terms.extend((thread.priority <= Priority::High).then(|| format!("**{}**", thread.priority)));
        terms.extend(thread.clock.map(|clock| format!("`{}`", clock.bar().replace(['[', ']'], ""))));
        terms.extend(view.describe().debt(note).map(|debt| self.links.prose(&debt)));
        if thread.is_due() {
            terms.extend(thread.due.iter().map(|due| due.cause.clone()));
        } else {
            terms.extend(thread.deadline.map(|deadline| format!("due {}", deadline.describe(view.now()))));
        }
        let description = text::description(view, note).map(|text| shortened(&text, MAX_DESCRIPTION_CHARS));
        let mut details = Vec::from_iter(description.map(|text| self.links.prose(&text)));
        let involved = self.names(&view.referenced_by_property(note, Property::Involves));
        details.extend(involved.map(|names| format!("*Involves:* {names}")));
        let plans = [
            ("Next", Property::NextStep),
            ("If ignored", Property::IfIgnored),
            ("If filled", Property::IfFilled),
        ];
        if view.is_gm() {
            details.extend(self.labelled(note, &plans));
        }
        with_details(terms.join(" · "), &details)
    }

    fn labelled(&self, note: &Record, properties: &[(&str, Property)]) -> Vec<String> {
        let line = |&(label, property): &(&str, Property)| {
            Some(format!("*{label}:* {}", self.links.prose(&text::property(self.view, note, property)?)))
        };
        properties.iter().filter_map(line).collect()
    }

    fn add_open_questions(&mut self, last_session: Option<i64>, loose_ends: &[LooseEnd]) {
        let mut items = Vec::new();
        for (end, text) in planning::loose_ends_to_list(last_session, loose_ends) {
            let note_name = || self.view.row(&end.path).map_or("note", |row| row.name()).to_owned();
            let source = end.session.map_or_else(note_name, |number| format!("session {number}"));
            items.push(format!("{} ({})", self.links.prose(text), self.links.to(&end.path, &source)));
        }
        let limit = items.len();
        items.resize(loose_ends.len(), String::new());
        self.page.list("Open questions", items, limit);
    }

    fn add_absent(&mut self, last_session: Option<i64>, threads: &[Thread], loose_ends: &[LooseEnd]) {
        let Some(last_session) = last_session else { return };
        let mut items = Vec::new();
        for who in absent::find(self.view, last_session, threads, loose_ends) {
            let Some(note) = &who.subject.note else { continue };
            let matters = self.links.prose(&who.open_matters.join("; "));
            items.push(format!("{}, last in session {}: {matters}", self.links.note(note), who.last_seen));
        }
        self.page.list("Not seen for a while", items, MAX_LISTED);
    }

    fn add_behind_the_screen(&mut self) {
        let (view, links) = (self.view, &self.links);
        let plans = [("Dark future", Property::DarkFuture), ("Impulse", Property::Impulse)];
        let fronts = view.records_of(&[Kind::Front], |row| row.status.is_live());
        let fronts: Vec<_> = fronts
            .iter()
            .map(|front| with_details(links.note(front), &self.labelled(front, &plans)))
            .collect();
        self.page.list("Fronts", fronts, MAX_LISTED);

        // These phrases are markdown already.
        let loyalty = |(who, phrases): (Arc<Record>, Vec<String>)| {
            format!("{}: {}", links.note(&who), links.prose(&readable::line(&phrases.join("; "))))
        };
        self.page.list("True loyalties", secrets::loyalties(view).into_iter().map(loyalty), MAX_LISTED);

        let scene = view.scenes().current();
        let in_scene = scene.location.iter().chain(&scene.present).filter_map(|note| {
            let passages = secrets::passages(view, note);
            (!passages.is_empty()).then(|| format!("{}: {}", links.note(note), links.prose(&passages)))
        });
        let notes = secrets::notes_to_list(view).0.into_iter().map(|row| links.to(&row.path, row.name()));
        self.page.list("Behind the screen", in_scene.chain(notes), 2 * MAX_LISTED);
    }

    /// The prep is embedded, so that it is whole and its boxes can be ticked. It comes last because it is long.
    fn add_prep(&mut self) {
        for note in self.view.sessions().coming_prep() {
            self.page.heading("Prepared for tonight");
            self.page.add(&self.links.note(&note));
            self.page.add(&self.links.target(&note.path).map(|to| format!("![[{to}]]")).unwrap_or_default());
        }
    }
}

fn with_details(headline: String, details: &[String]) -> String {
    details.iter().fold(headline, |text, detail| format!("{text}\n    - {detail}"))
}
