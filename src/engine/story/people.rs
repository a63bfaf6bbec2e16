//! The party, and how people regard one another.

use std::sync::Arc;

use serde_json::Value;

use super::People;
use crate::engine::record::Record;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::fields::{Key, Lookup};
use crate::markdown::{link, prose};
use crate::model::chronicle_wording::Topic;
use crate::model::tier::Disposition;
use crate::model::{Kind, Property, Tier, Vocabulary, chronicle};
use crate::search::row::RowFlag;

/// How one character regards another. The other's side is a separate `Relationship`.
#[derive(Debug, Clone, Default)]
pub struct Relationship {
    pub tier: Tier,
    /// The entry in `relationships`. Without one, the tier comes from `disposition`, or is 0.
    pub entry: Option<Value>,
}

impl Relationship {
    /// Reads an entry of `relationships`. `default_tier` applies if the entry has no tier.
    pub fn from_entry(entry: &Value, default_tier: Tier) -> Self {
        Self {
            tier: entry.int(Property::Tier).map_or(default_tier, Tier::clamped),
            entry: Some(entry.clone()),
        }
    }

    /// Returns a property of the entry, such as its `title`, as one line of text.
    pub fn property_line(&self, key: impl Key) -> Option<String> {
        let text = self.entry.as_ref()?.texts(key).join("; ");
        (!text.is_empty()).then(|| prose::to_plain_line(&text))
    }
}

/// What is on record between two people.
#[derive(Debug)]
pub struct Dealings {
    /// The day on which they last met.
    pub last_day: i64,
    /// The Chronicle lines of each about the other.
    pub lines: Vec<chronicle::Line>,
}

impl People<'_> {
    /// Returns the PCs who are in play.
    pub fn pcs(&self) -> Vec<Arc<Record>> {
        self.records_of(&[Kind::Pc], |row| row.status.is_live())
    }

    /// Returns the PCs in play, then their companions. Secret characters are left out even for the GM.
    pub fn party(&self) -> Vec<Arc<Record>> {
        let companions =
            self.records_flagged(RowFlag::Companion, |row| row.kind == Kind::Npc && row.status.is_live());
        let mut party = self.pcs();
        party.extend(companions.into_iter().filter(|npc| npc.flag(Property::Companion)));
        party.retain(|member| !member.secret);
        party
    }

    /// Returns those whose state this audience follows: the party, or for a character only themself.
    pub fn protagonists(&self) -> Vec<Arc<Record>> {
        match self.character() {
            Some(character) => self.record(&character.path).into_iter().collect(),
            None => self.party(),
        }
    }

    /// Returns the PC in the scene's `focus`, or else the only PC.
    pub fn focal_pc(&self) -> Option<Arc<Record>> {
        let mut pcs = self.pcs();
        pcs.retain(|pc| !pc.secret);
        if pcs.len() <= 1 {
            return pcs.pop();
        }
        let scene_note = self.scenes().note()?;
        self.referenced_by_property(&scene_note, Property::Focus).into_iter().find(|pc| pcs.contains(pc))
    }

    /// Like [`Self::focal_pc`], but with no such PC it is an error that asks for one in `argument`.
    pub fn require_focal_pc(&self, argument: &str) -> Result<Arc<Record>> {
        if let Some(pc) = self.focal_pc() {
            return Ok(pc);
        }
        let ids: Vec<String> = self.pcs().iter().map(|pc| pc.id().to_owned()).collect();
        let error = if ids.is_empty() {
            Error::new(Code::UnknownName, "the campaign has no active PC").with_hint(
                Hint::new(
                    "add one with {}",
                    [hint::tool("create_entity").on("type", "pc").on("name", "NAME")],
                )
                .or(format!("name someone in `{argument}`")),
            )
        } else {
            Error::new(Code::AmbiguousName, "there are several PCs, and the scene has no focus")
                .with_hint(format!("name one in `{argument}`: {}", ids.join(", ")))
        };
        Err(error.with_candidates(ids).in_argument(argument))
    }

    /// Returns how `who` regards `toward`. A `disposition` gives the starting tier toward PCs only.
    pub fn relationship(&self, who: &Record, toward: &Record) -> Relationship {
        let default_tier = match Disposition::read(who, Property::Disposition) {
            Some(disposition) if toward.kind == Kind::Pc => disposition.tier(),
            _ => Tier::default(),
        };
        match self.entry_about(who, Property::Relationships, toward) {
            Some(entry) if entry.is_object() => Relationship::from_entry(entry, default_tier),
            _ => Relationship { tier: default_tier, entry: None },
        }
    }

    /// Like [`Self::relationship`], but a character gets only what they have seen. In their view a
    /// missing entry means "unknown", where for the narrator it means "the default tier".
    pub fn known_relationship(&self, who: &Record, toward: &Record) -> Option<Relationship> {
        let relationship = self.relationship(who, toward);
        (relationship.entry.is_some() || self.character().is_none()).then_some(relationship)
    }

    /// Returns everyone toward whom `who` has an entry in `relationships`.
    pub fn relationships(&self, who: &Record) -> Vec<(Arc<Record>, Relationship)> {
        let mut relationships = Vec::new();
        for entry in who.list(Property::Relationships).iter().filter(|entry| entry.is_object()) {
            let others = self.targets(who, entry, Kind::ACTORS).into_iter();
            for other in others.filter_map(|row| self.record(&row.path)) {
                let relationship = self.relationship(who, &other);
                relationships.push((other, relationship));
            }
        }
        relationships
    }

    /// Returns what `who` truly feels, from `gm_relationships`. Only the GM's records have that property.
    pub fn secret_relationships(&self, who: &Record) -> Vec<(Arc<Record>, Relationship)> {
        let read_entry = |entry: &Value| {
            let other = self.record(&self.targets(who, entry, Kind::ACTORS).first()?.path)?;
            Some((other, Relationship::from_entry(entry, Tier::default())))
        };
        who.list(Property::GmRelationships).iter().filter_map(read_entry).collect()
    }

    /// Returns the NPCs and factions in play that are hostile toward a PC, each with its tier. Those
    /// hostile only by `disposition` count if they are among `present`. A character gets none.
    pub fn enemies_of(&self, pc: &Record, present: &[Arc<Record>]) -> Vec<(Arc<Record>, Tier)> {
        if self.character().is_some() {
            return Vec::new();
        }
        let mut candidates =
            self.records_flagged(RowFlag::HoldsGrudge, |row| matches!(row.kind, Kind::Npc | Kind::Faction));
        for who in present {
            if who.kind == Kind::Npc && !candidates.contains(who) {
                candidates.push(who.clone());
            }
        }
        let mut enemies = Vec::new();
        for who in candidates.into_iter().filter(|who| who.status.is_live()) {
            let tier = self.relationship(&who, pc).tier;
            if tier <= Tier::HOSTILE {
                enemies.push((who, tier));
            }
        }
        enemies
    }

    /// Returns the lines of `who`'s Chronicle about their relationship with `toward`, oldest first.
    pub fn history_with(&self, who: &Record, toward: &Record) -> Vec<chronicle::Line> {
        let is_about = self.relationship_line_test(who, toward);
        who.chronicle().iter().filter(|line| is_about(line)).cloned().collect()
    }

    /// Returns a test for the Chronicle lines about one relationship. A line that a person reworded so
    /// that it links to no one counts if the note has no other relationship.
    fn relationship_line_test(&self, who: &Record, toward: &Record) -> impl Fn(&chronicle::Line) -> bool {
        let is_only_relationship =
            who.list(Property::Relationships).len() == 1 && self.refers(who, Property::Relationships, toward);
        move |line| {
            let change = line.change();
            let is_reworded = change == line.text;
            if !is_reworded && Topic::read(change) != Some(Topic::Relationship) {
                return false;
            }
            let links = link::find(change);
            if is_reworded && links.is_empty() {
                return is_only_relationship;
            }
            let mut targets =
                links.iter().filter_map(|link| self.campaign.linked(&who.path, &link.target, &[toward.kind]));
            targets.any(|row| row.path == toward.path)
        }
    }

    /// Returns up to `limit` reasons for a relationship, newest first. A reason that the GM gave in
    /// secret counts only if one of the two is secret as well.
    pub fn reasons(&self, who: &Record, toward: &Record, limit: usize) -> Vec<String> {
        let is_about = self.relationship_line_test(who, toward);
        let allows_secret = who.secret || toward.secret;
        who.chronicle()
            .iter()
            .rev()
            .filter(|line| is_about(line) && (allows_secret || !line.text.starts_with("%%")))
            .filter_map(chronicle::Line::reason)
            .take(limit)
            .collect()
    }

    /// Returns the record of two people's dealings, or None if it has no date. A character cannot read
    /// the other's Chronicle, and gets None.
    pub fn dealings(&self, who: &Record, pc: &Record) -> Option<Dealings> {
        if self.character().is_some() {
            return None;
        }
        let mut lines = self.history_with(who, pc);
        lines.extend(self.history_with(pc, who));
        let today = self.now().day;
        let days = || lines.iter().filter_map(chronicle::Line::day);
        let last_day = if days().any(|day| day == today) {
            today
        } else {
            // A tier can move while the two are far apart, so a recorded visit is the better evidence.
            let visit = self.relationship(who, pc).entry.and_then(|entry| entry.int(Property::LastVisitDay));
            visit.or_else(|| days().max())?
        };
        Some(Dealings { last_day, lines })
    }
}
