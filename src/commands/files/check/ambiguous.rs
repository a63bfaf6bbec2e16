//! Words that stand for more than one note.

use std::collections::{BTreeMap, HashSet};

use super::{Check, Finding, Scope};
use crate::engine::record::Record;
use crate::error::Severity;
use crate::model::Kind;
use crate::search::row::NameKind;

pub const CHECK: Check = Check {
    codes: &[
        (
            "ambiguous-name",
            Severity::Warning,
            "Two notes go by one name, so a call that uses it is refused or may mean the other.",
        ),
        ("ambiguous-trigger", Severity::Warning, "One trigger calls up two notes."),
    ],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let mut by_name: BTreeMap<&str, Vec<(NameKind, &Record)>> = BTreeMap::new();
    for note in scope.of(Kind::ANY).filter(|note| note.kind != Kind::Scene) {
        for (naming, name) in scope.view.row(&note.path).into_iter().flat_map(|row| row.names()) {
            let bearers = by_name.entry(name).or_default();
            if bearers.last().is_none_or(|(_, last)| last.path != note.path) {
                bearers.push((naming, note));
            }
        }
    }
    let mut told = HashSet::new();
    let mut found = Vec::new();
    for (name, mut bearers) in by_name {
        bearers.sort_by_key(|(naming, note)| (*naming, note.secret, &note.path));
        // A thread or a fact shares its subject's triggers on purpose: the words should call up both.
        let rivals = |(naming, note): &(NameKind, &Record), first: &Record| {
            *naming < NameKind::Trigger || note.kind == first.kind
        };
        let [(_, first), rest @ ..] = bearers.as_slice() else { continue };
        let Some((naming, second)) =
            rest.iter().find(|other| rivals(other, first) && !told.contains(&(&first.path, &other.1.path)))
        else {
            continue;
        };
        told.insert((&first.path, &second.path));
        let (code, key, fix) = match naming {
            NameKind::Trigger => ("ambiguous-trigger", "triggers", "make one of the two more particular"),
            NameKind::Alias => {
                ("ambiguous-name", "aliases", "drop the alias, or use `merge-entity` if they are one")
            }
            _ => ("ambiguous-name", "name", "use `rename-entity`, or `merge-entity` if they are one"),
        };
        found.push(scope.at(
            code,
            second,
            (key, ""),
            format!("`{name}` also stands for {}", first.source_path),
            fix,
        ));
    }
    found
}
