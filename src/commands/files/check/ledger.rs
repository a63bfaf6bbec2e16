//! Reports a ledger that has forked or has a broken line, and logged changes that a note has lost.

use super::{Finding, Lint, Scope};
use crate::error::Severity;

pub const LINT: Lint = Lint {
    codes: &[
        (
            "forked-ledger",
            Severity::Error,
            "Two copies of the campaign changed one field apart, and git merged them.",
        ),
        ("torn-ledger-line", Severity::Warning, "A line of the ledger cannot be read."),
        (
            "overwritten-change",
            Severity::Warning,
            "A note is back as it was before a change of this session or the last.",
        ),
    ],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    scope.ledger_problems.iter().cloned().map(Finding::from).collect()
}
