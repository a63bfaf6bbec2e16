//! A ledger that has forked, or that has a line missing.

use super::{Check, Finding, Scope};
use crate::error::Severity;

pub const CHECK: Check = Check {
    codes: &[
        (
            "forked-ledger",
            Severity::Error,
            "Two copies of the campaign changed one field apart, and git merged them.",
        ),
        ("torn-ledger-line", Severity::Warning, "A line of the ledger cannot be read."),
    ],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    scope.history.warnings(scope.view).into_iter().map(Finding::from).collect()
}
