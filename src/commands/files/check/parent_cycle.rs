//! Places that lie inside themselves.

use super::{Check, Finding, Scope};
use crate::error::Severity;
use crate::model::Kind;

pub const CHECK: Check = Check {
    codes: &[("parent-cycle", Severity::Error, "A chain of `parent` leads back to where it began.")],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let cycle = |place: &std::sync::Arc<crate::engine::record::Record>| {
        let above = scope.view.scenes().surroundings(place);
        // Each place of a cycle would tell of it, so only the first does.
        let is_first = above.iter().all(|other| other.path > place.path);
        (is_first && scope.view.refers(above.last().unwrap_or(place), "parent", place)).then(|| {
            let chain: Vec<&str> =
                [place].into_iter().chain(&above).chain([place]).map(|place| place.name.as_str()).collect();
            let message = format!("{} lies inside itself: {}", place.name, chain.join(" → "));
            scope.at(
                "parent-cycle",
                place,
                ("parent", ""),
                message,
                "take `parent` off the outermost of them",
            )
        })
    };
    scope.of(&[Kind::Location]).filter_map(cycle).collect()
}
