//! Reports the session notes whose order is in doubt.

use super::{Finding, Lint, Scope};
use crate::engine::story::sessions::SESSION_ORDER;
use crate::error::Severity;

pub const LINT: Lint = Lint {
    codes: &[(
        SESSION_ORDER,
        Severity::Warning,
        "The numbers and dates of the session notes do not settle their order.",
    )],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    scope.view.sessions().order_doubts().into_iter().map(Finding::from).collect()
}
