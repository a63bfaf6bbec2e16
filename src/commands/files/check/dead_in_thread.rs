//! Finds live threads that depend on someone who is dead.

use super::{Finding, Lint, Scope};
use crate::error::Severity;
use crate::model::{Kind, Property};

const CODE: &str = "dead-in-thread";
const FIX: &str = "resolve the thread, or name who has taken their part; `about` can keep the dead";

pub const LINT: Lint = Lint {
    codes: &[(
        CODE,
        Severity::Warning,
        "A live thread involves someone dead, or has a debt to or from them.",
    )],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for thread in scope.entities(Kind::THREADS).filter(|thread| thread.status.is_live()) {
        for property in [Property::Involves, Property::OwedBy, Property::OwedTo] {
            let named = scope.view.referenced_by_property(thread, property);
            for who in named.iter().filter(|who| who.kind.is_person() && who.status.is_gone()) {
                let message =
                    format!("{} is live, and its `{property}` names {}, who is dead", thread.name, who.name);
                findings.push(scope.at_value(thread, property, who.id()).finding(CODE, message, FIX));
            }
        }
    }
    findings
}
