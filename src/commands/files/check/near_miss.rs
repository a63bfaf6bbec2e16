//! What sounds secret, and is not.

use std::collections::HashSet;

use super::{Check, Finding, Scope};
use crate::engine::visibility::survey::SecretPlace;
use crate::error::{Problem, Severity};

pub const CHECK: Check = Check {
    codes: &[(
        "secret-near-miss",
        Severity::Warning,
        "A heading, label, property, tag, folder or session plan sounds secret, but the narrator reads it.",
    )],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let mut folders = HashSet::new();
    let places = scope
        .view
        .near_misses()
        .into_iter()
        .filter(|place| place.rule != "folder" || folders.insert(place.text.clone()));
    let finding = |place: SecretPlace| {
        let (setting, name) = match place.rule {
            "folder" => ("secret_folders", crate::model::settings::last_part(&place.text)),
            "note" => ("secret_folders", crate::model::identity::id(&place.text)),
            "tag" => ("secret_tags", place.text.as_str()),
            "property" => ("secret_properties", place.text.as_str()),
            _ => ("secret_headings", place.text.as_str()),
        };
        let message = format!("the {} \"{name}\" is not secret, so the narrator reads it", place.rule);
        let fix = format!(
            "in palimpsest.md, list it under `{setting}` to hide it, or under `public_headings` if it is fine"
        );
        Problem::warning("secret-near-miss", &place.path, place.line, message).with_fix(fix).into()
    };
    places.map(finding).collect()
}
