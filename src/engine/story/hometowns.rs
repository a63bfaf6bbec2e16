//! Tells whether the PCs' `location` says where they are, or where they are from.

use std::sync::Arc;

use super::Scenes;
use crate::engine::record::Record;
use crate::markdown::fields::Lookup;
use crate::markdown::words::name_key;
use crate::model::{Kind, Property};

impl Scenes<'_> {
    /// True if the PCs' `location` values say where they are from: no place holds more than half of them. Two
    /// PCs in two places may just have split up, so that counts as evidence only once there is a session
    /// note.
    pub(super) fn are_locations_hometowns(&self, party: &[Arc<Record>]) -> bool {
        let places = self.places_of(party);
        let holds_most =
            |place: &String| places.iter().filter(|other| *other == place).count() * 2 > places.len();
        let has_enough_evidence =
            places.len() > 2 || (places.len() == 2 && self.sessions().latest_number().is_some());
        self.stated_hometowns().unwrap_or(has_enough_evidence && !places.iter().any(holds_most))
    }

    /// What the scene's `hometowns` property says.
    pub fn stated_hometowns(&self) -> Option<bool> {
        let note = self.note()?;
        note.value(Property::Hometowns).map(|_| note.flag(Property::Hometowns))
    }

    /// True if a scene must not overwrite the party's `location`. This needs less evidence than
    /// [`Self::are_locations_hometowns`], since a wrong "no" would erase a hometown. It is enough that the
    /// PCs name different places, and no scene has put one of them there.
    pub fn may_be_hometowns(&self) -> bool {
        if let Some(stated) = self.stated_hometowns() {
            return stated;
        }
        let places = self.places_of(&self.people().party());
        let scene_place = self.note().and_then(|note| self.names_in_property(&note, Property::Location));
        places.iter().any(|place| *place != places[0])
            && scene_place.is_none_or(|place| !places.contains(&name_key(&place)))
    }

    fn places_of(&self, party: &[Arc<Record>]) -> Vec<String> {
        let pcs = party.iter().filter(|member| member.kind == Kind::Pc);
        pcs.filter_map(|pc| self.names_in_property(pc, Property::Location))
            .map(|place| name_key(&place))
            .collect()
    }
}
