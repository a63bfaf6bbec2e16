//! The party, how people regard one another, and the links between them.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::People;
use crate::engine::record::Record;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::Lookup;
use crate::markdown::{link, prose};
use crate::model::tier::Disposition;
use crate::model::{Kind, Tier, Vocabulary, chronicle};
use crate::search::row::RowFlag;

/// One side of a relationship.
#[derive(Debug, Clone, Default)]
pub struct Relationship {
    pub tier: Tier,
    /// The entry in `relationships`; without one the tier comes from `disposition`, or is 0.
    pub entry: Option<Value>,
}

impl Relationship {
    pub fn of_entry(entry: &Value, fallback: Tier) -> Self {
        Self { tier: entry.int("tier").map_or(fallback, Tier::clamped), entry: Some(entry.clone()) }
    }

    pub fn line(&self, key: &str) -> Option<String> {
        let words = self.entry.as_ref()?.texts(key).join("; ");
        (!words.is_empty()).then(|| prose::flat(&words))
    }
}

/// A declared fact between two notes, from the side of one of them.
#[derive(Debug, Clone, Serialize)]
pub struct Tie {
    /// The other's id, or the words that stand for them.
    pub to: String,
    pub name: String,
    pub kind: String,
    pub note: Option<String>,
    /// Declared in the other's note.
    pub incoming: bool,
    pub secret: bool,
}

impl Tie {
    /// Such as `Rival of Captain Voss (harbor master bid)`.
    pub fn words(&self) -> String {
        const MUTUAL: [&str; 12] = [
            "rival",
            "kin",
            "ally",
            "friend",
            "enemy",
            "sibling",
            "spouse",
            "partner",
            "lover",
            "twin",
            "cousin",
            "neighbour",
        ];
        let mut letters = self.kind.chars();
        let kind: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        let is_phrase = self.kind.contains(' ') || (self.kind.ends_with('s') && !self.kind.ends_with("ss"));
        let words = match (self.incoming && !MUTUAL.contains(&self.kind.to_lowercase().as_str()), is_phrase) {
            (true, true) => format!("{} {} them", self.name, self.kind),
            (true, false) => format!("{kind}: {}", self.name),
            (false, true) => format!("{kind} {}", self.name),
            (false, false) => format!("{kind} of {}", self.name),
        };
        self.note.as_ref().map_or(words.clone(), |note| format!("{words} ({note})"))
    }
}

impl People<'_> {
    pub fn pcs(&self) -> Vec<Arc<Record>> {
        self.records(|row| row.kind == Kind::Pc && row.status.is_live())
    }

    /// The active PCs, then their companions. A GM's secret PCs are not at the table.
    pub fn party(&self) -> Vec<Arc<Record>> {
        let companions =
            self.records(|row| row.kind == Kind::Npc && row.is(RowFlag::Companion) && row.status.is_live());
        self.pcs()
            .into_iter()
            .chain(companions.into_iter().filter(|npc| npc.flag("companion")))
            .filter(|member| !member.secret)
            .collect()
    }

    /// The scene's `focus`, or the only PC.
    pub fn focal_pc(&self) -> Option<Arc<Record>> {
        let pcs: Vec<_> = self.pcs().into_iter().filter(|pc| !pc.secret).collect();
        let focus = self.scenes().note().and_then(|scene| {
            self.referenced_by_property(&scene, "focus").into_iter().find(|pc| pcs.contains(pc))
        });
        focus.or_else(|| pcs.first().filter(|_| pcs.len() == 1).cloned())
    }

    /// The PC that a call names in `argument`, or else the focal one.
    pub fn require_focal_pc(&self, argument: &str) -> Result<Arc<Record>> {
        self.focal_pc().ok_or_else(|| {
            let pcs: Vec<String> = self.pcs().iter().map(|pc| pc.id().to_owned()).collect();
            let error = match pcs.is_empty() {
                true => Error::new(Code::UnknownName, "the campaign has no active PC").with_hint(format!(
                    "add one with `create-entity pc NAME`, or name someone in `{argument}`"
                )),
                false => Error::new(Code::AmbiguousName, "there are several PCs, and the scene has no focus")
                    .with_hint(format!("name one in `{argument}`: {}", pcs.join(", "))),
            };
            error.with_candidates(pcs).in_argument(argument)
        })
    }

    pub fn relationship(&self, who: &Record, toward: &Record) -> Relationship {
        let disposition = Disposition::read(who, "disposition").filter(|_| toward.kind == Kind::Pc);
        let start = disposition.map(Disposition::tier).unwrap_or_default();
        let entry = self.entry_about(who, "relationships", toward).filter(|entry| entry.is_object());
        entry.map_or(Relationship { tier: start, entry: None }, |entry| Relationship::of_entry(entry, start))
    }

    /// Everyone toward whom `who` has an entry.
    pub fn relationships(&self, who: &Record) -> Vec<(Arc<Record>, Relationship)> {
        let others = who
            .list("relationships")
            .iter()
            .filter(|entry| entry.is_object())
            .flat_map(|entry| self.targets(who, entry, Kind::ACTORS));
        others
            .filter_map(|row| self.record(&row.path))
            .map(|other| (other.clone(), self.relationship(who, &other)))
            .collect()
    }

    /// The Chronicle lines about one relationship, oldest first. A line reworded so that it names no
    /// one counts for the only relationship that the note has.
    pub fn history_with(&self, who: &Record, toward: &Record) -> Vec<chronicle::Line> {
        let leads_there = |link: &link::Link| {
            self.campaign
                .linked(&who.path, &link.target, &[toward.kind])
                .is_some_and(|row| row.path == toward.path)
        };
        let is_only = who.list("relationships").len() == 1 && self.refers(who, "relationships", toward);
        let about = |line: &chronicle::Line| match (line.what() == line.text, link::find(line.what())) {
            (true, links) if links.is_empty() => is_only,
            (reworded, links) => {
                (reworded || line.what().starts_with("toward ")) && links.iter().any(leads_there)
            }
        };
        who.chronicle().iter().filter(|line| about(line)).cloned().collect()
    }

    /// The last reasons for a relationship, newest first.
    pub fn reasons(&self, who: &Record, toward: &Record, most: usize) -> Vec<String> {
        self.history_with(who, toward)
            .iter()
            .rev()
            .filter(|line| who.secret || toward.secret || !line.text.starts_with("%%"))
            .filter_map(chronicle::Line::reason)
            .take(most)
            .collect()
    }

    /// The links from this note and those to it.
    pub fn connections(&self, who: &Record) -> Vec<Tie> {
        let tie = |entry: &Value, key: &str, to: String, name: String, incoming: bool| Tie {
            to,
            name,
            kind: entry.text("kind").map_or("linked to".to_owned(), |kind| prose::flat(&kind)),
            note: entry.text("note").map(|note| prose::flat(&note)),
            incoming,
            secret: key == "gm_links",
        };
        let mut ties = Vec::new();
        let others = self.referrers(who, Kind::ANY);
        for key in ["links", "gm_links"] {
            for entry in who.list(key).iter().filter(|entry| entry.is_object()) {
                let other =
                    self.targets(who, entry, Kind::ANY).first().and_then(|row| self.record(&row.path));
                let words = self.names_in_value(who, entry, Kind::ANY).join(", ");
                let (to, name) = other.map_or((words.clone(), words), |other| {
                    (other.id().to_owned(), other.name_with_status())
                });
                ties.extend((!to.is_empty()).then(|| tie(entry, key, to, name, false)));
            }
            for other in others.iter().filter(|other| other.path != who.path) {
                let entries = other
                    .list(key)
                    .iter()
                    .filter(|entry| entry.is_object() && self.value_names(other, entry, who));
                ties.extend(
                    entries
                        .map(|entry| tie(entry, key, other.id().to_owned(), other.name_with_status(), true)),
                );
            }
        }
        let mut said = std::collections::HashSet::new();
        ties.retain(|tie| said.insert(Tie { note: None, ..tie.clone() }.words()));
        ties
    }

    /// The factions that someone belongs to, by a `member` link from either end or a `faction` property.
    pub fn factions_of(&self, who: &Record) -> Vec<Arc<Record>> {
        let is_membership = |entry: &&Value| {
            let kind = entry.text("kind").unwrap_or_default().to_lowercase();
            kind.starts_with("member") || ["leader", "leads"].contains(&kind.as_str())
        };
        let links = |record: &Record| -> Vec<Value> {
            ["links", "gm_links"]
                .iter()
                .flat_map(|key| record.list(key))
                .filter(is_membership)
                .cloned()
                .collect()
        };
        let own = links(who)
            .into_iter()
            .chain(["faction", "factions"].iter().filter_map(|key| who.value(key).cloned()));
        let mut factions: Vec<_> = own
            .flat_map(|value| self.targets(who, &value, &[Kind::Faction]))
            .filter_map(|row| self.record(&row.path))
            .collect();
        factions.extend(self.referrers(who, &[Kind::Faction]).into_iter().filter(|faction| {
            self.refers(faction, "members", who)
                || links(faction).iter().any(|entry| self.value_names(faction, entry, who))
        }));
        factions.retain(|faction| faction.kind == Kind::Faction);
        factions
    }
}
