//! Finds dead people who are still listed in the scene.

use super::{Finding, Lint, Scope};
use crate::error::Severity;
use crate::markdown::fields::Lookup;
use crate::model::{Kind, Property, reference};
use crate::storage::change::FieldPath;

const CODE: &str = "dead-in-scene";

pub const LINT: Lint =
    Lint { codes: &[(CODE, Severity::Error, "Someone dead is listed in the scene.")], find };

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let Some(scene) = scope.view.scenes().note() else { return Vec::new() };
    let mut findings = Vec::new();
    for list in [Property::Present, Property::Nearby] {
        for entry in scene.list(list) {
            let people = scope.view.targets(&scene, entry, Kind::PEOPLE);
            for who in people.into_iter().filter(|who| who.status.is_gone()) {
                let message = format!("{} is dead, and is listed as {list}", who.name());
                let mut finding =
                    scope.at_value(&scene, list, who.id()).finding(CODE, message, "take them off the list");
                // Removing an entry that holds more than this one name would lose the rest.
                if entry.is_string() && reference::in_value(entry).len() == 1 {
                    let (scene, entry) = (scene.clone(), entry.clone());
                    finding = finding.with_repair(move |transaction| {
                        transaction.remove(&scene, &FieldPath::of(list), &entry)
                    });
                }
                findings.push(finding);
            }
        }
    }
    findings
}
