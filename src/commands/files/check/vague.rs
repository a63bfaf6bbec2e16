//! Finds thread descriptions that leave a model to guess who is meant, or where they are.

use super::{Finding, Lint, Scope};
use crate::error::Severity;
use crate::markdown::fields::Lookup;
use crate::model::{Kind, Property, iron_vault};

const CODE: &str = "vague-description";

pub const LINT: Lint = Lint {
    codes: &[(CODE, Severity::Warning, "A live thread's description does not say who, or where they are.")],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for thread in scope.entities(Kind::THREADS).filter(|thread| thread.status.is_live()) {
        // The first paragraph of a quest or an arc was never meant as a description, and a plugin's clock has none.
        let needs_one = thread.kind == Kind::Thread && !iron_vault::is_clock_or_track(&thread.fields);
        if !needs_one && thread.value(Property::Description).is_none() {
            continue;
        }
        if let Some(gap) = scope.view.threads().description_gaps(thread).into_iter().next() {
            let fix = "say who, where, in what state, and why it matters";
            findings.push(scope.at_property(thread, Property::Description).finding(CODE, gap, fix));
        }
    }
    findings
}
