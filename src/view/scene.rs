//! Where the story is, and who is there.

use std::rc::Rc;

use super::{Record, View};
use crate::index::Row;
use crate::note::fields::Lookup;
use crate::note::prose;
use crate::note::words::name_key;
use crate::story::calendar::Calendar;
use crate::story::{Kind, reference};

#[derive(Debug, Default, Clone)]
pub struct Scene {
    pub location: Option<Rc<Record>>,
    /// The location's name, or the prose that stands for it.
    pub place: Option<String>,
    /// PCs included. Never the dead.
    pub present: Vec<Rc<Record>>,
    pub nearby: Vec<Rc<Record>>,
    pub extras: Vec<String>,
    pub objects: Vec<String>,
    pub situation: Option<String>,
}

impl View<'_> {
    pub fn scene_note(&self) -> Option<Rc<Record>> {
        self.record(&self.campaign.special("scene")?.path)
    }

    pub fn scene(&self) -> Scene {
        if let super::Eyes::Character(perspective) = &self.eyes {
            return perspective.scene(self);
        }
        let is_set = |note: &Rc<Record>| note.value("location").is_some() || !note.list("present").is_empty();
        match self.scene_note().filter(is_set) {
            Some(note) => self.declared_scene(&note),
            None => {
                let placed = || self.party().into_iter().find(|pc| pc.value("location").is_some());
                self.focal_pc().or_else(placed).map(|pc| self.scene_around(&pc)).unwrap_or_default()
            }
        }
    }

    fn declared_scene(&self, note: &Record) -> Scene {
        let living = |key: &str| -> Vec<_> {
            self.referred(note, key).into_iter().filter(|who| !who.status.is_gone()).collect()
        };
        let mut present = living("present");
        // A scene written by hand often lists only those whom the party meets.
        let assumed =
            if present.iter().any(|who| who.kind == Kind::Pc) { living("focus") } else { self.party() };
        present.extend(assumed.into_iter().filter(|who| who.status.is_live()));
        let mut seen = std::collections::HashSet::new();
        present.retain(|who| seen.insert(who.path.clone()));
        let unwritten = note.value("present").map(reference::all).unwrap_or_default().into_iter();
        let unwritten = unwritten
            .filter(|who| self.campaign.target(&note.path, who, Kind::PEOPLE).is_none())
            .map(|who| who.words);
        Scene {
            location: self.referred(note, "location").into_iter().next(),
            place: self.phrase(note, "location"),
            nearby: living("nearby").into_iter().filter(|who| !present.contains(who)).collect(),
            present,
            extras: unwritten.chain(note.texts("extras")).map(|words| prose::flat(&words)).collect(),
            objects: note
                .value("objects")
                .map(|objects| self.words_for(note, objects, &[Kind::Item]))
                .unwrap_or_default(),
            situation: note.line("situation"),
        }
    }

    /// Someone's `location` and whoever shares it. A PC's companions, and PCs with no place, are with them.
    pub fn scene_around(&self, who: &Rc<Record>) -> Scene {
        let location = self.referred(who, "location").into_iter().next();
        let place = self.phrase(who, "location");
        let mut present = vec![who.clone()];
        let follows = |member: &Rc<Record>| {
            who.kind == Kind::Pc && (member.kind != Kind::Pc || member.value("location").is_none())
        };
        let here = self.people_at(location.as_deref(), place.as_deref());
        for other in self.party().into_iter().filter(follows).chain(here) {
            if !present.contains(&other) {
                present.push(other);
            }
        }
        Scene { location, place, present, ..Scene::default() }
    }

    /// Those in play whose usual `location` is this note, or else these words.
    fn people_at(&self, location: Option<&Record>, place: Option<&str>) -> Vec<Rc<Record>> {
        let mut people = match (location, place) {
            (Some(location), _) => self
                .referrers(location, Kind::PEOPLE)
                .into_iter()
                .filter(|who| self.refers(who, "location", location))
                .collect(),
            (None, Some(place)) => {
                let holds = Row::holding(place);
                let same = |who: &Rc<Record>| {
                    self.phrase(who, "location").is_some_and(|theirs| name_key(&theirs) == name_key(place))
                };
                self.records(|row| row.kind.is_person() && holds(row)).into_iter().filter(same).collect()
            }
            (None, None) => Vec::new(),
        };
        people.retain(|who| who.status.is_live());
        people
    }

    /// A location's parents, nearest first, as far as they go without repeating.
    pub fn surroundings(&self, location: &Rc<Record>) -> Vec<Rc<Record>> {
        let mut chain = vec![location.clone()];
        while let Some(parent) = chain
            .last()
            .and_then(|last| self.referred(last, "parent").into_iter().find(|p| !chain.contains(p)))
        {
            chain.push(parent);
        }
        chain.split_off(1)
    }

    /// A day's name in the campaign's calendar, which everyone knows.
    pub fn date(&self, day: i64) -> Option<String> {
        let note = self.campaign.narrator().record(&self.campaign.special("calendar")?.path)?;
        Calendar::read(&note.fields).name(day).map(|name| prose::flat(&name))
    }

    /// Such as `Day 5 (Anvilday, 3 Frostfall), morning`.
    pub fn when(&self) -> String {
        let now = self.now();
        let date = self.date(now.day).map(|date| format!(" ({date})")).unwrap_or_default();
        format!("Day {}{date}, {}", now.day, now.time_words())
    }
}
