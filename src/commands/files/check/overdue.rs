//! Promises whose day has gone by.

use super::{Check, Finding, Scope};
use crate::error::Severity;

pub const CHECK: Check = Check {
    codes: &[("overdue-promise", Severity::Warning, "A promise or debt is past its day, and still open.")],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let now = scope.view.now();
    let overdue = |thread: crate::engine::story::threads::Thread| {
        let deadline =
            thread.deadline.filter(|deadline| thread.record.is_promise() && deadline.is_missed(now))?;
        let message = format!("{} was due on {}", thread.record.name, deadline.words(now));
        let fix = format!(
            "`resolve-thread {} --outcome kept|broken|forgiven`, or give it a new day",
            thread.record.id()
        );
        Some(scope.at("overdue-promise", &thread.record, ("due_day", ""), message, fix))
    };
    scope.view.threads().live().into_iter().filter_map(overdue).collect()
}
