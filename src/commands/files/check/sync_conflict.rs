//! Reports the copies that a sync service makes when a note has changed in two places.

use super::{Finding, Lint, Scope};
use crate::error::{Problem, Severity};

const CODE: &str = "sync-conflict";

pub const LINT: Lint = Lint {
    codes: &[(
        CODE,
        Severity::Warning,
        "A sync service has left a second copy of a note, which is not read.",
    )],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let finding = |path: &String| {
        Problem::warning(CODE, path, 1, "this copy may hold words that its note lacks")
            .with_fix("compare the two, move over what you need, and delete the copy; if it is a note of its own, give it its file name as a `name` property")
            .into()
    };
    scope.view.conflict_copies().iter().map(finding).collect()
}
