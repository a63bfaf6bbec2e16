//! Finds open promises and debts whose day has gone by.

use super::{Finding, Lint, Scope};
use crate::engine::story::threads::Thread;
use crate::error::Severity;
use crate::model::Property;

const CODE: &str = "overdue-promise";

pub const LINT: Lint =
    Lint { codes: &[(CODE, Severity::Warning, "A promise or debt is past its day, and still open.")], find };

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let now = scope.view.now();
    let mut findings = Vec::new();
    for Thread { record, deadline, .. } in scope.view.threads().live() {
        let Some(deadline) = deadline else { continue };
        if !record.is_promise() || !deadline.is_missed(now) {
            continue;
        }
        let message = format!("{} was due on {}", record.name, deadline.describe(now));
        let fix =
            format!("`resolve-thread {} --outcome kept|broken|forgiven`, or give it a new day", record.id());
        findings.push(scope.at_property(&record, Property::DueDay).finding(CODE, message, fix));
    }
    findings
}
