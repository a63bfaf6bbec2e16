//! The links that notes declare to one another, such as "rival of", and membership of factions.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::People;
use crate::engine::record::Record;
use crate::markdown::fields::Lookup;
use crate::markdown::prose;
use crate::model::{Kind, Property};

const LINK_LISTS: [Property; 2] = [Property::Links, Property::GmLinks];

/// The kinds of link that read the same from both ends.
const MUTUAL_KINDS: [&str; 12] = [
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

/// A link between two notes, such as `link-entities` makes, seen from one of them.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Connection {
    /// The other note's id, or the name as written if no note has it.
    pub to: String,
    /// The other's name, with their status if they are out of play.
    pub name: String,
    /// Such as `rival` or `works for`.
    pub kind: String,
    /// A remark on the link.
    pub note: Option<String>,
    /// True if the other note declares the link.
    pub incoming: bool,
    /// True if only the GM sees the link.
    pub secret: bool,
}

impl Connection {
    /// Reads an entry of `list`, as an outgoing link to the note with this id and name.
    fn read(entry: &Value, list: Property, to: String, name: String) -> Self {
        Self {
            to,
            name,
            kind: entry
                .text(Property::Kind)
                .map_or_else(|| "linked to".to_owned(), |kind| prose::to_plain_line(&kind)),
            note: entry.text(Property::Note).map(|note| prose::to_plain_line(&note)),
            incoming: false,
            secret: list == Property::GmLinks,
        }
    }

    /// Such as `Rival of Captain Voss (harbor master bid)`.
    pub(crate) fn describe(&self) -> String {
        match &self.note {
            Some(note) => format!("{} ({note})", self.phrase()),
            None => self.phrase(),
        }
    }

    /// The link without its remark: `Rival of Voss`, `Works for Voss`, `Mentor: Voss`, `Voss owes them`.
    fn phrase(&self) -> String {
        let Self { kind, name, .. } = self;
        let is_verb = kind.contains(' ') || (kind.ends_with('s') && !kind.ends_with("ss"));
        let is_reversed = self.incoming && !MUTUAL_KINDS.contains(&kind.to_lowercase().as_str());
        match (is_reversed, is_verb) {
            (true, true) => format!("{name} {kind} them"),
            (true, false) => format!("{}: {name}", capitalised(kind)),
            (false, true) => format!("{} {name}", capitalised(kind)),
            (false, false) => format!("{} of {name}", capitalised(kind)),
        }
    }
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

impl People<'_> {
    /// Returns the links from this note and the links to it. One that both ends declare is listed once.
    pub fn connections(&self, who: &Record) -> Vec<Connection> {
        let mut others = self.referrers(who, Kind::ANY);
        others.retain(|other| other.path != who.path);
        let mut connections = Vec::new();
        for list in LINK_LISTS {
            connections.extend(link_entries(who, list).filter_map(|entry| self.outgoing(who, list, entry)));
            for other in &others {
                for entry in link_entries(other, list).filter(|entry| self.value_refers_to(other, entry, who))
                {
                    let link = Connection::read(entry, list, other.id().to_owned(), other.name_with_status());
                    connections.push(Connection { incoming: true, ..link });
                }
            }
        }
        let mut phrases = HashSet::new();
        connections.retain(|connection| phrases.insert(connection.phrase()));
        connections
    }

    /// Returns None for an entry that names no one.
    fn outgoing(&self, who: &Record, list: Property, entry: &Value) -> Option<Connection> {
        let other = self.targets(who, entry, Kind::ANY).first().and_then(|row| self.record(&row.path));
        let (to, name) = match other {
            Some(other) => (other.id().to_owned(), other.name_with_status()),
            None => {
                let name = self.names_in_value(who, entry, Kind::ANY).join(", ");
                (name.clone(), name)
            }
        };
        (!to.is_empty()).then(|| Connection::read(entry, list, to, name))
    }

    /// Returns the factions that someone belongs to: by a `member` link from either end, by their own
    /// `faction` property, or by the faction's `members`.
    pub fn factions_of(&self, who: &Record) -> Vec<Arc<Record>> {
        let properties = [Property::Faction, Property::Factions].into_iter().filter_map(|key| who.value(key));
        let mut factions: Vec<_> = membership_links(who)
            .chain(properties)
            .flat_map(|value| self.targets(who, value, &[Kind::Faction]))
            .filter_map(|row| self.record(&row.path))
            .collect();
        for faction in self.referrers(who, &[Kind::Faction]) {
            if self.refers(&faction, Property::Members, who)
                || membership_links(&faction).any(|entry| self.value_refers_to(&faction, entry, who))
            {
                factions.push(faction);
            }
        }
        // A link can lead to any type of note.
        factions.retain(|faction| faction.kind == Kind::Faction);
        factions
    }
}

fn link_entries(note: &Record, list: Property) -> impl Iterator<Item = &Value> {
    note.list(list).iter().filter(|entry| entry.is_object())
}

fn membership_links(note: &Record) -> impl Iterator<Item = &Value> {
    LINK_LISTS.into_iter().flat_map(|list| note.list(list)).filter(|entry| {
        let kind = entry.text(Property::Kind).unwrap_or_default().to_lowercase();
        kind.starts_with("member") || kind == "leader" || kind == "leads"
    })
}
