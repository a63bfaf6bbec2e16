//! Copies that a sync service made of a note that changed in two places.

use super::{Check, Finding, Scope};
use crate::error::{Problem, Severity};
use crate::model::identity::Identity;

pub const CHECK: Check = Check {
    codes: &[(
        "sync-conflict",
        Severity::Warning,
        "A sync service has left a second copy of a note, which is not read.",
    )],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let (view, campaign) = (scope.view, scope.view.campaign());
    let is_open = |path: &&String| {
        let copies_a_secret =
            campaign.rows().any(|row| !view.sees(row) && path.starts_with(row.path.trim_end_matches(".md")));
        let file = campaign.file(path).ok().flatten();
        let is_secret =
            file.is_some_and(|file| Identity::of(path, &file.note, view.settings(), false).hidden.is_some());
        view.is_gm() || (view.may_name(path) && !copies_a_secret && !is_secret)
    };
    let finding = |path: &String| {
        let problem =
            Problem::warning("sync-conflict", path, 1, "this copy may hold words that its note lacks");
        problem.with_fix("compare the two, move over what you need, and delete the copy").into()
    };
    campaign.scan().conflict_copies.iter().filter(is_open).map(finding).collect()
}
