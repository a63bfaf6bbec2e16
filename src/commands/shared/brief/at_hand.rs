//! What a message may mean without naming it: the things and people at hand, and those close to someone present.

use std::sync::Arc;

use super::text::{self, listed, name_bullet};
use super::{Brief, BriefItem, Rank, Section};
use crate::engine::record::Record;
use crate::markdown::fields::Lookup;
use crate::markdown::plain::shortened;
use crate::markdown::words::words;
use crate::model::belongings::Belonging;
use crate::model::{Kind, Property};

const MAX_MATCHES: usize = 6;
const MAX_RELATIONS: usize = 2;
/// A storehouse may list hundreds of things.
const MAX_KEPT_CHARS: usize = 300;
const PRONOUNS: [&str; 8] = ["he", "him", "his", "she", "her", "they", "them", "their"];

impl Brief<'_> {
    /// Returns the inventory of the scene's place, and the items that were left there.
    pub(super) fn kept_here(&self) -> Option<String> {
        let place = self.scene.location.as_ref()?;
        let mut phrases = self.view.describe().belongings(place);
        let in_inventory = self.listed_items(place);
        let mut left_here = self.items_left_at(place);
        left_here.retain(|item| !in_inventory.contains(item) && !self.scene.objects.contains(&item.name));
        phrases.extend(left_here.iter().map(|item| item.name.clone()));
        listed(&phrases).map(|text| shortened(&text, MAX_KEPT_CHARS))
    }

    fn items_left_at(&self, place: &Record) -> Vec<Arc<Record>> {
        let mut items = self.view.referrers(place, &[Kind::Item]);
        items.retain(|item| {
            self.view.refers(item, Property::Location, place)
                && item.line(Property::Owner).is_none()
                && item.status.is_live()
        });
        items
    }

    /// Returns the item notes in an inventory.
    pub(super) fn listed_items(&self, holder: &Record) -> Vec<Arc<Record>> {
        let belongings = Belonging::all(&holder.fields);
        let rows =
            belongings.iter().flat_map(|item| self.view.targets(holder, &item.subject(), &[Kind::Item]));
        rows.filter_map(|row| self.view.record(&row.path)).collect()
    }

    /// Returns those nearby, and the item notes that are in the scene or with someone who is.
    fn notes_at_hand(&self) -> Vec<Arc<Record>> {
        let mut notes = self.scene.nearby.clone();
        let holders = if self.scene.present.is_empty() { &self.party } else { &self.scene.present };
        for holder in holders.iter().chain(&self.scene.location) {
            notes.extend(self.listed_items(holder));
        }
        for member in &self.party {
            let items = self.view.referrers(member, &[Kind::Item]).into_iter();
            notes.extend(items.filter(|item| self.view.refers(item, Property::Owner, member)));
        }
        notes.extend(self.scene.location.iter().flat_map(|place| self.items_left_at(place)));
        if let Some(scene_note) = self.view.scenes().note() {
            let objects = self.view.referenced_by_property(&scene_note, Property::Objects);
            notes.extend(objects.into_iter().filter(|object| self.scene.objects.contains(&object.name)));
        }
        notes
    }

    /// Introduces each note at hand whose name shares a word with the message: the Brass Key for "the key".
    pub(super) fn add_at_hand(&mut self) {
        if self.message.is_empty() {
            return;
        }
        let mut matches = self.word_matcher();
        let mut meant: Vec<Arc<Record>> = Vec::new();
        for note in self.notes_at_hand() {
            let is_new =
                !self.is_named(&note) && !self.held_back.contains(&note.path) && !meant.contains(&note);
            if is_new
                && (matches(&note.name) || note.texts(Property::Aliases).iter().any(|alias| matches(alias)))
            {
                meant.push(note);
            }
        }
        for note in meant.iter().take(MAX_MATCHES) {
            let item =
                BriefItem::about(Section::CalledUp, note, "at hand, and shares a word with the message");
            let mut item = self.introduce(item, note, false);
            item.rerank(Rank::lowered);
            self.items.push(item);
        }
    }

    /// "I tell her how he died" names no one. With spare room, this recalls the absent people to whom those
    /// present are linked, such as her father.
    pub(super) fn add_relations(&mut self) {
        let has_pronoun = words(self.message).iter().any(|word| PRONOUNS.contains(&word.as_str()));
        if !has_pronoun || self.named.iter().any(|named| named.is_in_latest) {
            return;
        }
        let mut relations: Vec<Arc<Record>> = Vec::new();
        for who in self.others_present() {
            for link in self.view.people().connections(&who).iter().filter(|link| !link.secret) {
                if let Ok(other) = self.view.resolve(&link.to, &[Kind::Npc])
                    && !self.is_present(&other)
                    && !self.is_named(&other)
                    && !relations.contains(&other)
                {
                    relations.push(other);
                }
            }
            if relations.len() >= MAX_RELATIONS {
                break;
            }
        }
        for other in relations.iter().take(MAX_RELATIONS) {
            let name = name_bullet(other)
                + &text::in_parentheses(text::role(other).map(|role| shortened(&role, 80)));
            let mut item = BriefItem::about(Section::Background, other, "linked to someone present")
                .under_name(name, self.meetings(&self.view.mentions().subject_of(other)));
            item.rerank(|rank| rank.max(Rank::Detail));
            self.items.push(item);
        }
    }
}
