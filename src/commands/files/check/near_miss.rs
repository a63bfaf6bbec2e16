//! Finds headings, labels, properties, tags and folders that sound secret, but that the narrator reads.

use std::collections::HashSet;

use super::{Finding, Lint, Scope};
use crate::error::{Problem, Severity};
use crate::model::identity;
use crate::model::settings::last_part;

const CODE: &str = "secret-near-miss";

pub const LINT: Lint = Lint {
    codes: &[(
        CODE,
        Severity::Warning,
        "A heading, label, property, tag, folder or session plan sounds secret, but the narrator reads it.",
    )],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let mut reported_folders = HashSet::new();
    let mut findings = Vec::new();
    for place in scope.view.near_misses() {
        // Every note in such a folder is a near miss, and one warning is enough.
        if place.rule == "folder" && !reported_folders.insert(place.text.clone()) {
            continue;
        }
        let (setting, name) = match place.rule {
            "folder" => ("secret_folders", last_part(&place.text)),
            "note" => ("secret_folders", identity::id(&place.text)),
            "tag" => ("secret_tags", place.text.as_str()),
            "property" => ("secret_properties", place.text.as_str()),
            _ => ("secret_headings", place.text.as_str()),
        };
        let message = format!("the {} \"{name}\" is not secret, so the narrator reads it", place.rule);
        let fix = format!(
            "in palimpsest.md, list it under `{setting}` to hide it, or under `public_headings` if it is fine"
        );
        findings.push(Problem::warning(CODE, &place.path, place.line, message).with_fix(fix).into());
    }
    findings
}
