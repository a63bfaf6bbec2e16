//! Breaks a note's properties into facets: single statements that can be compared between two states
//! of the note, such as "Marlena toward Jake: friendly (+1)".

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::markdown::fields::{self, Lookup, normalised_key};
use crate::markdown::{Fields, plain, prose};
use crate::model::belongings::Belonging;
use crate::model::{Kind, Property, Tier, Vocabulary, reference};

/// Properties that are bookkeeping, or that the note's name, type and status already cover.
const IGNORED_PROPERTIES: [Property; 8] = [
    Property::LastUpdated,
    Property::NextTickDay,
    Property::GmNextTickDay,
    Property::Status,
    Property::Deceased,
    Property::Name,
    Property::Aliases,
    Property::Type,
];

pub struct Facet {
    pub kind: FacetKind,
    /// What the facet is about: `Marlena toward Jake`.
    pub label: String,
    pub value: Value,
    /// The value for a person to read: `friendly (+1)`.
    pub text: String,
}

/// The facets that a comparison treats in a special way.
#[derive(Clone, PartialEq)]
pub enum FacetKind {
    Status,
    /// The public tier toward the note with this id.
    Tier {
        toward: String,
    },
    /// Someone's stance on a fact.
    Holder,
    /// How many of one thing the note's inventory has.
    Belonging,
    Other,
}

/// A note's facets, each under a field name such as `relationships.jake.tier`.
pub type Facets = BTreeMap<String, Facet>;

/// Each renamed note as it was and as it is.
pub type Renames = [(Arc<Record>, Arc<Record>)];

/// The facets of `note`, which belongs to `view`. Whatever is secret in `today` is left out. A note in
/// `renames` goes by its new id and name, so that a reference to it does not seem to have changed.
pub fn facets_of(view: &View<'_>, note: &Record, today: &View<'_>, renames: &Renames) -> Facets {
    let properties = if today.is_gm() {
        note.fields.clone()
    } else {
        today.campaign.redact_fields(&note.path, &note.fields)
    };
    let mut builder = FacetBuilder { view, note, renames, facets: Facets::new() };
    builder.add_status();
    for (key, value) in &properties {
        let key = normalised_key(key);
        match Property::parse(&key) {
            Some(property) if IGNORED_PROPERTIES.contains(&property) => {}
            Some(Property::Disposition) if !note.list(Property::Relationships).is_empty() => {}
            Some(property @ (Property::Relationships | Property::GmRelationships)) => {
                builder.add_relationships(property, value);
            }
            Some(Property::Holders) => builder.add_holders(value),
            Some(property @ (Property::Links | Property::GmLinks)) => {
                builder.add_entries(property, value, " of")
            }
            Some(property @ (Property::Marks | Property::GmMarks)) => {
                builder.add_entries(property, value, ":")
            }
            Some(Property::Inventory) => builder.add_inventory(&properties),
            Some(Property::ClockFilled) => builder.add_clock(value),
            _ => builder.add_other(key, value),
        }
    }
    builder.facets
}

/// Adds to `facets` each tier that only `other_state` has an entry for. A first entry moves the tier
/// from the one that `disposition` implied, not from nothing.
pub fn add_implied_tiers(view: &View<'_>, note: &Record, other_state: &Facets, facets: &mut Facets) {
    for (field, other) in other_state {
        if let FacetKind::Tier { toward } = &other.kind
            && !facets.contains_key(field)
            && let Ok(Some(toward)) = view.resolve_if_known(toward, Kind::ACTORS)
        {
            let tier = view.people().relationship(note, &toward).tier;
            facets.insert(field.clone(), tier_facet(view, other.kind.clone(), other.label.clone(), tier));
        }
    }
}

fn tier_facet(view: &View<'_>, kind: FacetKind, label: String, tier: Tier) -> Facet {
    Facet { kind, label, value: tier.value().into(), text: view.settings().describe_tier(tier) }
}

struct FacetBuilder<'a> {
    view: &'a View<'a>,
    note: &'a Record,
    renames: &'a Renames,
    facets: Facets,
}

impl FacetBuilder<'_> {
    fn add(&mut self, field: String, kind: FacetKind, label: String, value: Value, text: String) {
        self.facets.insert(field, Facet { kind, label, value, text });
    }

    /// The id and the name of whoever a list entry is about. If they have no note, the name is the id too.
    fn subject_of(&self, entry: &Value) -> (String, String) {
        let name = self.names_in(entry, Kind::ANY);
        let targets = self.view.targets(self.note, entry, Kind::ANY);
        let Some(target) = targets.first() else { return (name.clone(), name) };
        let renamed = self.renames.iter().find(|(old, _)| old.path == target.path);
        (renamed.map_or(target.id(), |(_, new)| new.id()).to_owned(), name)
    }

    fn names_in(&self, value: &Value, kinds: &[Kind]) -> String {
        let mut names = self.view.names_in_value(self.note, value, kinds);
        for name in &mut names {
            if let Some((_, new)) = self.renames.iter().find(|(old, _)| old.name == *name) {
                name.clone_from(&new.name);
            }
        }
        names.join(", ")
    }

    fn add_status(&mut self) {
        let (name, status) = (self.note.name.clone(), self.note.status);
        self.add(Property::Status.into(), FacetKind::Status, name, status.into(), status.to_string());
    }

    fn add_relationships(&mut self, property: Property, value: &Value) {
        let is_public = property == Property::Relationships;
        for entry in fields::list(value) {
            let (id, other) = self.subject_of(entry);
            let label =
                format!("{}{} toward {other}", self.note.name, if is_public { "" } else { ", in truth," });
            for part in [Property::Title, Property::Description] {
                if let Some(text) = entry.text(part) {
                    let field = format!("{property}.{id}.{part}");
                    self.add(field, FacetKind::Other, format!("{label}, {part}"), text.clone().into(), text);
                }
            }
            let field = format!("{property}.{id}.{}", Property::Tier);
            let kind = if is_public { FacetKind::Tier { toward: id } } else { FacetKind::Other };
            let tier = Tier::clamped(entry.int(Property::Tier).unwrap_or(0));
            self.facets.insert(field, tier_facet(self.view, kind, label, tier));
        }
    }

    fn add_holders(&mut self, value: &Value) {
        for entry in fields::list(value) {
            let (id, holder) = self.subject_of(entry);
            let stance = self.view.knowledge().read_holding(self.note, entry).stance;
            let label = format!("{holder} on \"{}\"", plain::shortened(&self.note.statement(), 120));
            let field = format!("{}.{id}", Property::Holders);
            self.add(field, FacetKind::Holder, label, stance.into(), stance.to_string());
        }
    }

    /// Adds links or marks. `joiner` follows an entry's kind, as in `sister of Elara` and `scar: Burnt hand`.
    fn add_entries(&mut self, property: Property, value: &Value, joiner: &str) {
        for entry in fields::list(value) {
            let (id, subject) = self.subject_of(entry);
            let kind = entry.text(Property::Kind).unwrap_or_default();
            let (label, text) =
                (format!("{}, {property}", self.note.name), format!("{kind}{joiner} {subject}"));
            self.add(format!("{property}.{id}.{kind}"), FacetKind::Other, label, entry.clone(), text);
        }
    }

    fn add_inventory(&mut self, properties: &Fields) {
        let mut counts: BTreeMap<(String, String), i64> = BTreeMap::new();
        for belonging in Belonging::all(properties) {
            // Each quantity is capped so that the sum cannot overflow.
            *counts.entry(self.subject_of(&belonging.subject())).or_default() +=
                belonging.quantity().min(i32::MAX.into());
        }
        for ((id, name), count) in counts {
            let field = format!("{}.{id}", Property::Inventory);
            self.add(field, FacetKind::Belonging, name, count.into(), count.to_string());
        }
    }

    fn add_clock(&mut self, filled: &Value) {
        let text = self.note.clock().map_or_else(|| fields::display(filled), |clock| clock.to_string());
        let label = format!("{}, clock", self.note.name);
        self.add(Property::ClockFilled.into(), FacetKind::Other, label, filled.clone(), text);
    }

    fn add_other(&mut self, key: String, value: &Value) {
        let names = reference::accepted_kinds(&key).map(|kinds| self.names_in(value, kinds));
        let current_suffix = format!(".{}", Property::Current);
        for (field, value) in leaves(key, value) {
            let text = names
                .clone()
                .unwrap_or_else(|| plain::shortened(&prose::to_plain_line(&fields::display(value)), 100));
            let label =
                format!("{}, {}", self.note.name, field.trim_end_matches(&current_suffix).replace('_', " "));
            self.add(field, FacetKind::Other, label, value.clone(), text);
        }
    }
}

/// The values inside nested maps, each with its dotted path. Empty values are left out.
fn leaves(field: String, value: &Value) -> Vec<(String, &Value)> {
    match value {
        Value::Object(map) => {
            map.iter().flat_map(|(key, value)| leaves(format!("{field}.{key}"), value)).collect()
        }
        _ if fields::list(value).is_empty() => Vec::new(),
        _ => vec![(field, value)],
    }
}
