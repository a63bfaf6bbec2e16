//! The dead, still listed in the scene.

use super::{Check, Finding, Scope};
use crate::error::Severity;
use crate::markdown::fields::Lookup;
use crate::model::{Kind, reference};
use crate::storage::change::FieldPath;

pub const CHECK: Check =
    Check { codes: &[("dead-in-scene", Severity::Error, "Someone dead is listed in the scene.")], find };

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let Some(scene) = scope.view.scenes().note() else { return Vec::new() };
    let mut found = Vec::new();
    for (key, entry) in ["present", "nearby"]
        .into_iter()
        .flat_map(|key| scene.list(key).iter().map(move |entry| (key, entry)))
    {
        for who in
            scope.view.targets(&scene, entry, Kind::PEOPLE).into_iter().filter(|who| who.status.is_gone())
        {
            let message = format!("{} is dead, and is listed as {key}", who.name());
            let finding =
                scope.at("dead-in-scene", &scene, (key, who.id()), message, "take them off the list");
            let is_bare = entry.is_string() && reference::all(entry).len() == 1;
            let (scene, entry) = (scene.clone(), entry.clone());
            found.push(match is_bare {
                true => finding
                    .repaired_by(move |transaction| transaction.remove(&scene, &FieldPath::of(key), &entry)),
                false => finding,
            });
        }
    }
    found
}
