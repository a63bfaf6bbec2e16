//! Finds names, aliases and triggers that stand for more than one note.

use std::collections::{BTreeMap, HashSet};

use super::{Finding, Lint, Scope};
use crate::engine::record::Record;
use crate::error::Severity;
use crate::model::{Kind, Property};
use crate::search::row::NameKind;

const AMBIGUOUS_NAME: &str = "ambiguous-name";
const AMBIGUOUS_TRIGGER: &str = "ambiguous-trigger";

pub const LINT: Lint = Lint {
    codes: &[
        (
            AMBIGUOUS_NAME,
            Severity::Warning,
            "Two notes go by one name, so a call that uses it is refused or may mean the other.",
        ),
        (AMBIGUOUS_TRIGGER, Severity::Warning, "One trigger calls up two notes."),
    ],
    find,
};

/// A note that goes by some name, and the strongest way in which it does.
struct Namesake<'a> {
    note: &'a Record,
    name_kind: NameKind,
}

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let mut reported_pairs = HashSet::new();
    let mut findings = Vec::new();
    for (name, mut namesakes) in namesakes_by_name(scope) {
        namesakes.sort_by_key(|namesake| (namesake.name_kind, namesake.note.secret, &namesake.note.path));
        let [first, others @ ..] = namesakes.as_slice() else { continue };
        let first = first.note;
        for other in others {
            // A thread or a fact shares its subject's triggers on purpose: the words should call up both.
            let is_deliberate = other.name_kind == NameKind::Trigger && other.note.kind != first.kind;
            if !is_deliberate && reported_pairs.insert((&first.path, &other.note.path)) {
                findings.push(finding(scope, name, first, other));
                break;
            }
        }
    }
    findings
}

fn namesakes_by_name<'a>(scope: &'a Scope<'_>) -> BTreeMap<&'a str, Vec<Namesake<'a>>> {
    let mut by_name: BTreeMap<&str, Vec<Namesake<'_>>> = BTreeMap::new();
    for note in scope.entities(Kind::ANY).filter(|note| note.kind != Kind::Scene) {
        let Some(row) = scope.view.row(&note.path) else { continue };
        for (name_kind, name) in row.names() {
            let namesakes = by_name.entry(name).or_default();
            if namesakes.last().is_none_or(|last| last.note.path != note.path) {
                namesakes.push(Namesake { note, name_kind });
            }
        }
    }
    by_name
}

fn finding(scope: &Scope<'_>, name: &str, first: &Record, other: &Namesake<'_>) -> Finding {
    let (code, property, fix) = match other.name_kind {
        NameKind::Trigger => (AMBIGUOUS_TRIGGER, Property::Triggers, "make one of the two more particular"),
        NameKind::Alias => {
            (AMBIGUOUS_NAME, Property::Aliases, "drop the alias, or use `merge-entity` if they are one")
        }
        NameKind::Id | NameKind::Name => {
            (AMBIGUOUS_NAME, Property::Name, "use `rename-entity`, or `merge-entity` if they are one")
        }
    };
    let message = format!("`{name}` also stands for {}", first.source_path);
    scope.at_property(other.note, property).finding(code, message, fix)
}
