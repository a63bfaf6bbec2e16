//! How people regard the PCs and why, and what each tier allows.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::text::{self, in_parentheses};
use super::{Brief, BriefItem, Line, Rank, Section};
use crate::engine::record::Record;
use crate::engine::story::people::Relationship;
use crate::markdown::fields::Lookup;
use crate::markdown::plain::shortened;
use crate::model::{Kind, Property, Tier};

impl Brief<'_> {
    /// Returns how `who` regards each PC, leaving out a neutral tier that was never set.
    ///
    /// Even a neutral tier is shown for someone who has a temperament or a disposition.
    fn tiers_of(&self, who: &Record) -> Vec<(&Record, Relationship)> {
        if who.status.is_gone() {
            return Vec::new();
        }
        let has_outlook = who.kind == Kind::Npc
            && [Property::Disposition, Property::Temperament].into_iter().any(|key| who.text(key).is_some());
        let mut tiers = Vec::new();
        for pc in self.pcs.iter().filter(|pc| pc.path != who.path) {
            if let Some(relationship) = self.view.people().known_relationship(who, pc)
                && (relationship.entry.is_some()
                    || has_outlook
                    || !self.view.people().reasons(who, pc, 1).is_empty())
            {
                tiers.push((&**pc, relationship));
            }
        }
        tiers
    }

    /// Returns someone's temperament and their tiers toward the PCs, on one line. The dead have neither.
    pub(super) fn attitude(&self, who: &Record) -> Option<String> {
        if who.status.is_gone() {
            return None;
        }
        let tiers = self.tiers_of(who);
        // One `disposition` gives every PC the same tier, which is said once.
        let phrases: Vec<String> = tiers
            .chunk_by(|(_, a), (_, b)| a.entry.is_none() && b.entry.is_none() && a.tier == b.tier)
            .map(|alike| {
                let names: Vec<&str> = alike.iter().map(|(pc, _)| pc.name.as_str()).collect();
                self.tier_toward(&names.join(", "), &alike[0].1)
            })
            .collect();
        let temperament = who.line(Property::Temperament).map(|word| shortened(&word, 80));
        let mut parts = Vec::from_iter(temperament.map(|word| format!("Temperament: {word}")));
        parts.extend(text::listed(&phrases));
        (!parts.is_empty()).then(|| parts.join(" → "))
    }

    /// Such as `Toward Jake: **trusted (+2)**, Confidante`.
    fn tier_toward(&self, name: &str, relationship: &Relationship) -> String {
        let tier = self.view.settings().describe_tier(relationship.tier);
        let title =
            relationship.property_line(Property::Title).map(|title| format!(", {title}")).unwrap_or_default();
        let description = in_parentheses(
            relationship.property_line(Property::Description).map(|text| shortened(&text, 160)),
        );
        format!("Toward {name}: **{tier}**{title}{description}")
    }

    /// Returns how a PC, or the character whose brief it is, regards those who are present or named.
    pub(super) fn feelings(&self, member: &Record) -> Vec<String> {
        if member.kind != Kind::Pc && self.view.character().is_none() {
            return Vec::new();
        }
        let relationships = self.relationships_here(member).into_iter();
        relationships.map(|(other, relationship)| self.tier_toward(&other.name, &relationship)).collect()
    }

    /// Returns how `who` regards those who are present or named. An NPC's `disposition` counts toward a PC.
    fn relationships_here(&self, who: &Record) -> Vec<(Arc<Record>, Relationship)> {
        let people = self.view.people();
        let mut relationships = people.relationships(who);
        relationships.retain(|(other, _)| self.is_present(other) || self.is_named(other));
        if who.kind == Kind::Npc && who.text(Property::Disposition).is_some() {
            for pc in self.scene.present.iter().filter(|other| other.kind == Kind::Pc) {
                if !relationships.iter().any(|(other, _)| other == pc) {
                    relationships.push((pc.clone(), people.relationship(who, pc)));
                }
            }
        }
        relationships
    }

    /// Returns how each faction that has an opinion regards a member of the party.
    pub(super) fn reputation(&self, member: &Record) -> Vec<String> {
        let mut opinions = Vec::new();
        for faction in self.view.referrers(member, &[Kind::Faction]) {
            let relationship = self.view.people().relationship(&faction, member);
            if relationship.entry.is_some() && relationship.tier != Tier::default() {
                let tier = self.view.settings().describe_tier(relationship.tier);
                opinions.push(format!("{} {tier}", faction.name));
            }
        }
        opinions
    }

    /// Returns a line for each of the latest reasons for someone's tiers toward the PCs.
    pub(super) fn recent_reasons(&self, who: &Record) -> Vec<Line> {
        let per_pc = if self.pcs.len() == 1 { 2 } else { 1 };
        let reasons = self.pcs.iter().flat_map(|pc| self.view.people().reasons(who, pc, per_pc));
        let to_line = |reason: String| {
            Line::under("Recent: ")
                .quote(Rank::Card, &shortened(&text::plain_line(self.view, who, &reason), 200))
        };
        reasons.map(to_line).collect()
    }

    /// Explains the tiers of those present, and adds anything more that a particular relationship unlocks.
    pub(super) fn add_unlocks(&mut self) {
        let companions = self.party.iter().filter(|member| member.kind == Kind::Npc);
        let others = self.others_present();
        let mut tiers = BTreeSet::new();
        let mut personal_lines = Vec::new();
        for who in others.iter().chain(companions) {
            for (pc, relationship) in self.tiers_of(who) {
                tiers.insert(relationship.tier);
                if let Some(unlocks) = relationship.property_line(Property::Unlocks) {
                    personal_lines.push(format!("- {}, for {}: {unlocks}", who.name, pc.name));
                }
            }
        }
        for npc in self.party.iter().filter(|member| self.is_own_npc(member)) {
            tiers.extend(self.relationships_here(npc).iter().map(|(_, relationship)| relationship.tier));
        }
        let settings = self.view.settings();
        let explain = |tier| format!("- {}: {}", settings.describe_tier(tier), settings.tier_unlocks(tier));
        let texts = tiers.into_iter().rev().map(explain).chain(personal_lines);
        let item = BriefItem::new(Section::Unlocks, "tiers", "what the tiers on show unlock");
        self.items.push(item.lines(texts.map(|text| Line::new("").phrase(Rank::Card, text))));
    }
}
