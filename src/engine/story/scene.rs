//! Where the story is, and who is there.

use std::sync::Arc;

use super::Scenes;
use crate::engine::record::Record;
use crate::markdown::fields::Lookup;
use crate::markdown::prose;
use crate::markdown::words::name_key;
use crate::model::{Kind, reference};
use crate::search::Row;

#[derive(Debug, Default, Clone)]
pub struct Scene {
    pub location: Option<Arc<Record>>,
    /// The location's name, or the prose that stands for it.
    pub place: Option<String>,
    /// PCs included. Never the dead.
    pub present: Vec<Arc<Record>>,
    pub nearby: Vec<Arc<Record>>,
    pub extras: Vec<String>,
    pub objects: Vec<String>,
    pub situation: Option<String>,
}

impl Scenes<'_> {
    pub fn note(&self) -> Option<Arc<Record>> {
        self.record(&self.campaign.special_note("scene")?.path)
    }

    pub fn current(&self) -> Scene {
        if let crate::engine::visibility::Viewer::Character(perspective) = &self.viewer {
            return perspective.scene(self);
        }
        let is_set =
            |note: &Arc<Record>| note.value("location").is_some() || !note.list("present").is_empty();
        match self.note().filter(is_set) {
            Some(note) => self.declared_scene(&note),
            None => {
                let placed = || self.people().party().into_iter().find(|pc| pc.value("location").is_some());
                self.people().focal_pc().or_else(placed).map(|pc| self.around(&pc)).unwrap_or_default()
            }
        }
    }

    fn declared_scene(&self, note: &Record) -> Scene {
        let living = |key: &str| -> Vec<_> {
            self.referenced_by_property(note, key).into_iter().filter(|who| !who.status.is_gone()).collect()
        };
        let mut present = living("present");
        // A scene written by hand often lists only those whom the party meets.
        let assumed = if present.iter().any(|who| who.kind == Kind::Pc) {
            living("focus")
        } else {
            self.people().party()
        };
        present.extend(assumed.into_iter().filter(|who| who.status.is_live()));
        let mut seen = std::collections::HashSet::new();
        present.retain(|who| seen.insert(who.path.clone()));
        let unwritten = note.value("present").map(reference::all).unwrap_or_default().into_iter();
        let unwritten = unwritten
            .filter(|who| self.campaign.target(&note.path, who, Kind::PEOPLE).is_none())
            .map(|who| who.words);
        Scene {
            location: self.referenced_by_property(note, "location").into_iter().next(),
            place: self.names_in_property(note, "location"),
            nearby: living("nearby").into_iter().filter(|who| !present.contains(who)).collect(),
            present,
            extras: unwritten.chain(note.texts("extras")).map(|words| prose::flat(&words)).collect(),
            objects: note
                .value("objects")
                .map(|objects| self.names_in_value(note, objects, &[Kind::Item]))
                .unwrap_or_default(),
            situation: note.line("situation"),
        }
    }

    /// Someone's `location` and whoever shares it. A PC's companions, and PCs with no place, are with them.
    pub fn around(&self, who: &Arc<Record>) -> Scene {
        let location = self.referenced_by_property(who, "location").into_iter().next();
        let place = self.names_in_property(who, "location");
        let mut present = vec![who.clone()];
        let follows = |member: &Arc<Record>| {
            who.kind == Kind::Pc && (member.kind != Kind::Pc || member.value("location").is_none())
        };
        let here = self.people_at(location.as_deref(), place.as_deref());
        for other in self.people().party().into_iter().filter(follows).chain(here) {
            if !present.contains(&other) {
                present.push(other);
            }
        }
        Scene { location, place, present, ..Scene::default() }
    }

    /// Those in play whose usual `location` is this note, or else these words.
    fn people_at(&self, location: Option<&Record>, place: Option<&str>) -> Vec<Arc<Record>> {
        let mut people = match (location, place) {
            (Some(location), _) => self
                .referrers(location, Kind::PEOPLE)
                .into_iter()
                .filter(|who| self.refers(who, "location", location))
                .collect(),
            (None, Some(place)) => {
                let holds = Row::holding(place);
                let same = |who: &Arc<Record>| {
                    self.names_in_property(who, "location")
                        .is_some_and(|theirs| name_key(&theirs) == name_key(place))
                };
                self.records(|row| row.kind.is_person() && holds(row)).into_iter().filter(same).collect()
            }
            (None, None) => Vec::new(),
        };
        people.retain(|who| who.status.is_live());
        people
    }

    /// A location's parents, nearest first, as far as they go without repeating.
    pub fn surroundings(&self, location: &Arc<Record>) -> Vec<Arc<Record>> {
        let mut chain = vec![location.clone()];
        while let Some(parent) = chain.last().and_then(|last| {
            self.referenced_by_property(last, "parent").into_iter().find(|p| !chain.contains(p))
        }) {
            chain.push(parent);
        }
        chain.split_off(1)
    }
}
