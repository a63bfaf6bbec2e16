//! Finds references in properties that lead to no note.
//!
//! People link to notes that they have not written yet, and put prose where a name could be. So a
//! reference is reported only if a rule depends on it, or if it looks like a mistake.

use serde_json::Value;

use super::typos::TypoIndex;
use super::{Finding, Lint, Scope};
use crate::engine::record::Record;
use crate::error::Severity;
use crate::markdown::fields::Lookup;
use crate::markdown::words::name_key;
use crate::model::reference::{self, REFERENCE_KEYS, Reference};
use crate::model::{Kind, Property, Vocabulary};
use crate::search::Row;

const CODE: &str = "dangling-reference";
const MAX_CHOICES: usize = 8;

pub const LINT: Lint = Lint {
    codes: &[(
        CODE,
        Severity::Error,
        "A property names a note that does not exist. For a link, or a name that may be prose, it is a warning.",
    )],
    find,
};

/// The lists in which each entry is about a note, with the types that the note may have.
const ENTRY_LISTS: [(Property, &[Kind]); 5] = [
    (Property::Relationships, Kind::ACTORS),
    (Property::GmRelationships, Kind::ACTORS),
    (Property::Holders, Kind::ACTORS),
    (Property::Links, Kind::ANY),
    (Property::GmLinks, Kind::ANY),
];
/// Values that stand where a name could, and are not meant as one.
const KEYWORDS: [&str; 7] = ["party", "equipped", "carried", "stored", "unknown", "none", ""];

/// A reference that leads to no note.
struct Dangling<'a> {
    note: &'a Record,
    property: Property,
    /// The types of note that the property accepts.
    kinds: &'static [Kind],
    /// The value, or the item of a list, that holds the reference.
    entry: &'a Value,
    reference: Reference,
}

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let references = REFERENCE_KEYS.iter().filter_map(|&(key, kinds)| Some((Property::parse(key)?, kinds)));
    let properties: Vec<_> = references.chain(ENTRY_LISTS).collect();
    let dangling: Vec<Dangling<'_>> =
        scope.entities(Kind::ANY).flat_map(|note| dangling_in(scope, note, &properties)).collect();
    if dangling.is_empty() {
        return Vec::new();
    }
    let typos = TypoIndex::new(scope.view);
    dangling.iter().filter_map(|dangling| dangling.finding(scope, &typos)).collect()
}

fn dangling_in<'a>(
    scope: &Scope<'_>,
    note: &'a Record,
    properties: &[(Property, &'static [Kind])],
) -> Vec<Dangling<'a>> {
    let mut dangling = Vec::new();
    for &(property, kinds) in properties {
        for entry in note.list(property) {
            for reference in reference::in_value(entry) {
                if leads_nowhere(scope, note, &reference, kinds) {
                    dangling.push(Dangling { note, property, kinds, entry, reference });
                }
            }
        }
    }
    dangling
}

fn leads_nowhere(scope: &Scope<'_>, note: &Record, reference: &Reference, kinds: &[Kind]) -> bool {
    !KEYWORDS.contains(&name_key(&reference.target).as_str())
        && scope.view.follow(note, reference, kinds).is_none()
        // A bare name may be that of a note with no type.
        && scope.view.follow(note, reference, &[Kind::Note]).is_none()
}

impl Dangling<'_> {
    /// Returns `None` if the reference is probably prose, or a link to a note that is yet to be written.
    fn finding(&self, scope: &Scope<'_>, typos: &TypoIndex<'_>) -> Option<Finding> {
        let Self { property, kinds, reference: Reference { target, linked, .. }, .. } = self;
        let tied = scope.view.people_sharing_short_name(&self.reference, kinds);
        if !tied.is_empty() {
            return Some(self.tie_finding(scope, &tied));
        }
        let intended = typos.intended_note(target, kinds);
        if !self.is_needed_by_a_rule() && !self.looks_like_an_id() && intended.is_none() {
            return None;
        }
        let message =
            format!("`{property}` names `{target}`, and no {} has that name", Kind::describe(kinds));
        let fix = match intended {
            Some(row) => format!("did you mean `{}`?", row.id()),
            None => "correct the name, or write the note".to_owned(),
        };
        let finding = scope.at_value(self.note, *property, target).finding(CODE, message, fix);
        let is_misspelt_id = self.looks_like_an_id() && intended.is_some();
        let is_error = !linked && (self.is_needed_by_a_rule() || is_misspelt_id);
        Some(if is_error { finding } else { finding.only_a_warning() })
    }

    fn tie_finding(&self, scope: &Scope<'_>, tied: &[&Row]) -> Finding {
        let Self { property, reference: Reference { target, linked, .. }, .. } = self;
        let message = format!("`{property}` names `{target}`, and more than one person is called that");
        let choices: Vec<String> =
            tied.iter().take(MAX_CHOICES).map(|row| scope.view.shortest_reference(row)).collect();
        let fix = format!("say which: {}", choices.join(", "));
        let finding = scope.at_value(self.note, *property, target).finding(CODE, message, fix);
        if !linked && self.is_needed_by_a_rule() { finding } else { finding.only_a_warning() }
    }

    fn is_needed_by_a_rule(&self) -> bool {
        let kind = self.note.kind;
        match self.property {
            Property::Relationships | Property::GmRelationships => self.entry.value(Property::Tier).is_some(),
            Property::Holders => kind == Kind::Fact,
            Property::Focus => kind == Kind::Scene,
            Property::Front | Property::OwedBy | Property::OwedTo | Property::KnownBy => kind.is_thread(),
            _ => false,
        }
    }

    /// True for a bare word such as `the-salty-sigil`.
    fn looks_like_an_id(&self) -> bool {
        let Reference { target, linked, .. } = &self.reference;
        !linked && target.contains('-') && !target.contains(|c: char| c == ' ' || c.is_uppercase())
    }
}
