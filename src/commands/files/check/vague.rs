//! Descriptions that leave a model to guess.

use super::{Check, Finding, Scope};
use crate::error::Severity;
use crate::markdown::fields::Lookup;
use crate::model::Kind;

pub const CHECK: Check = Check {
    codes: &[(
        "vague-description",
        Severity::Warning,
        "A live thread's description does not say who, or where they are.",
    )],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    // The first paragraph of a quest that someone wrote for themselves was never meant as a description.
    let described = scope
        .of(Kind::THREADS)
        .filter(|note| note.kind == Kind::Thread || note.value("description").is_some());
    let gaps = described.filter(|thread| thread.status.is_live()).filter_map(|thread| {
        let gap = scope.view.threads().description_gaps(thread).into_iter().next()?;
        Some(scope.at(
            "vague-description",
            thread,
            ("description", ""),
            gap,
            "say who, where, in what state, and why it matters",
        ))
    });
    gaps.collect()
}
