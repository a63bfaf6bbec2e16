//! Reports the entries of `secret_folders` that match nothing, as happens after a folder is renamed.

use super::{Finding, Lint, Scope};
use crate::error::Severity;

pub const LINT: Lint = Lint {
    codes: &[(
        "missing-secret-path",
        Severity::Error,
        "A folder or note that `secret_folders` lists is gone.",
    )],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    scope.view.missing_secret_paths().into_iter().map(Finding::from).collect()
}
