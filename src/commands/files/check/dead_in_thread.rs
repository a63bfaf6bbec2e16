//! Live threads that wait on the dead.

use super::{Check, Finding, Scope};
use crate::error::Severity;
use crate::model::Kind;

pub const CHECK: Check = Check {
    codes: &[(
        "dead-in-thread",
        Severity::Warning,
        "A live thread involves someone dead, or has a debt to or from them.",
    )],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let mut found = Vec::new();
    for thread in scope.of(Kind::THREADS).filter(|thread| thread.status.is_live()) {
        for key in ["involves", "owed_by", "owed_to"] {
            for who in scope
                .view
                .referenced_by_property(thread, key)
                .iter()
                .filter(|who| who.kind.is_person() && who.status.is_gone())
            {
                let message =
                    format!("{} is live, and its `{key}` names {}, who is dead", thread.name, who.name);
                let fix = "resolve the thread, or name who has taken their part; `about` can keep the dead";
                found.push(scope.at("dead-in-thread", thread, (key, who.id()), message, fix));
            }
        }
    }
    found
}
