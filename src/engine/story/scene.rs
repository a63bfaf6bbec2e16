//! Where the story is, and who is there.

use std::collections::HashSet;
use std::sync::Arc;

use super::Scenes;
use crate::engine::record::Record;
use crate::engine::visibility::Viewer;
use crate::error::Result;
use crate::markdown::fields::Lookup;
use crate::markdown::prose;
use crate::markdown::words::name_key;
use crate::model::{Kind, Property, reference, situation};
use crate::search::Row;

#[derive(Debug, Default, Clone)]
pub struct Scene {
    pub location: Option<Arc<Record>>,
    /// The location's name, or the text that describes a place with no note.
    pub place: Option<String>,
    /// Includes the PCs, and never the dead.
    pub present: Vec<Arc<Record>>,
    pub nearby: Vec<Arc<Record>>,
    /// People who are present and have no note, such as "two dockhands".
    pub extras: Vec<String>,
    pub objects: Vec<String>,
    pub situation: Option<String>,
}

impl Scenes<'_> {
    /// Returns `canon/scene.md`, if it exists and this audience may see it.
    pub fn note(&self) -> Option<Arc<Record>> {
        self.record(&self.campaign.special_note("scene")?.path)
    }

    /// Finds a public mode note by name. A mode tells the narrator how to run a scene, so it can be
    /// asked for in a character's view too.
    pub fn mode(&self, name: &str) -> Result<Arc<Record>> {
        self.campaign.narrator().resolve(name, &[Kind::Mode])
    }

    /// Returns the scene that the scene note declares, or else the one around the party. A character
    /// who is elsewhere gets their own surroundings.
    pub fn current(&self) -> Scene {
        if let Viewer::Character(perspective) = &self.viewer {
            return perspective.scene(self);
        }
        if let Some(note) = self.note()
            && (note.value(Property::Location).is_some() || !note.list(Property::Present).is_empty())
        {
            return self.declared_scene(&note);
        }
        let people = self.people();
        if let Some(pc) = people.focal_pc() {
            return self.around(&pc);
        }
        let party = people.party();
        if self.are_locations_hometowns(&party) {
            return Scene { present: party, ..Scene::default() };
        }
        let first_with_location = party.iter().find(|member| member.value(Property::Location).is_some());
        first_with_location.map(|who| self.around(who)).unwrap_or_default()
    }

    /// The scene note's situation, unless it is of an earlier day or session.
    pub fn situation(&self, scene_note: &Record) -> Option<String> {
        scene_note.line(Property::Situation).filter(|text| !situation::is_over(text, self.now()))
    }

    fn declared_scene(&self, note: &Record) -> Scene {
        let present = self.people_present(note);
        let mut nearby = self.living_people(note, Property::Nearby);
        nearby.retain(|who| !present.contains(who));
        let objects =
            note.value(Property::Objects).map(|value| self.names_in_value(note, value, &[Kind::Item]));
        Scene {
            location: self.referenced_by_property(note, Property::Location).into_iter().next(),
            place: self.names_in_property(note, Property::Location),
            present,
            nearby,
            extras: self.extras(note),
            objects: objects.unwrap_or_default(),
            situation: self.situation(note),
        }
    }

    fn living_people(&self, scene_note: &Record, property: Property) -> Vec<Arc<Record>> {
        let mut people = self.referenced_by_property(scene_note, property);
        people.retain(|who| !who.status.is_gone());
        people
    }

    fn people_present(&self, scene_note: &Record) -> Vec<Arc<Record>> {
        let mut present = self.living_people(scene_note, Property::Present);
        // A scene written by hand often lists only those whom the party meets.
        let implied = if present.iter().any(|who| who.kind == Kind::Pc) {
            self.living_people(scene_note, Property::Focus)
        } else {
            self.people().party()
        };
        present.extend(implied.into_iter().filter(|who| who.status.is_live()));
        let mut seen = HashSet::new();
        present.retain(|who| seen.insert(who.path.clone()));
        present
    }

    /// Returns the names in `present` that no note has, followed by the scene's `extras`.
    fn extras(&self, scene_note: &Record) -> Vec<String> {
        let listed = scene_note.value(Property::Present).map(reference::in_value).unwrap_or_default();
        let without_note = listed
            .into_iter()
            .filter(|who| self.campaign.target(&scene_note.path, who, Kind::PEOPLE).is_none())
            .map(|who| who.display_text);
        without_note
            .chain(scene_note.texts(Property::Extras))
            .map(|name| prose::to_plain_line(&name))
            .collect()
    }

    /// Returns the scene at someone's `location`, with everyone else who has that location. A PC also
    /// brings the companions, and any PC who has no location.
    pub fn around(&self, who: &Arc<Record>) -> Scene {
        let location = self.referenced_by_property(who, Property::Location).into_iter().next();
        let place = self.names_in_property(who, Property::Location);
        let mut followers = if who.kind == Kind::Pc { self.people().party() } else { Vec::new() };
        followers.retain(|member| member.kind != Kind::Pc || member.value(Property::Location).is_none());
        let mut locals = match (&location, &place) {
            (Some(location), _) => self.people_at_location(location),
            (None, Some(place)) => self.people_at_place(place),
            (None, None) => Vec::new(),
        };
        locals.retain(|local| local.status.is_live());

        let mut present = vec![who.clone()];
        for other in followers.into_iter().chain(locals) {
            if !present.contains(&other) {
                present.push(other);
            }
        }
        Scene { location, place, present, ..Scene::default() }
    }

    fn people_at_location(&self, location: &Record) -> Vec<Arc<Record>> {
        let mut people = self.referrers(location, Kind::PEOPLE);
        people.retain(|who| self.refers(who, Property::Location, location));
        people
    }

    /// Returns those whose `location` is the text `place`, which names no note.
    fn people_at_place(&self, place: &str) -> Vec<Arc<Record>> {
        let place_key = name_key(place);
        let mut people = self.records_of(Kind::PEOPLE, Row::has_property_value(place));
        people.retain(|who| {
            self.names_in_property(who, Property::Location).is_some_and(|name| name_key(&name) == place_key)
        });
        people
    }

    /// Returns the locations that contain this one, nearest first. A cycle of parents ends the list.
    pub fn enclosing_locations(&self, location: &Arc<Record>) -> Vec<Arc<Record>> {
        let mut ancestors = Vec::new();
        loop {
            let child = ancestors.last().unwrap_or(location);
            let mut parents = self.referenced_by_property(child, Property::Parent).into_iter();
            match parents.find(|parent| parent != location && !ancestors.contains(parent)) {
                Some(parent) => ancestors.push(parent),
                None => return ancestors,
            }
        }
    }
}
