//! Reports the files that cannot be read, or can be read only in part.

use super::{Finding, Lint, Scope};
use crate::error::Severity;

pub const LINT: Lint = Lint {
    codes: &[
        ("broken-frontmatter", Severity::Error, "A property does not parse, or is there twice."),
        ("conflict-markers", Severity::Error, "A git merge was left unfinished."),
        ("unreadable-note", Severity::Error, "A note is too large, or the disk refuses it."),
        ("broken-time", Severity::Error, "`temporal-index.json` cannot be read."),
        ("missing-time", Severity::Warning, "No time file gives the day, so it is taken from the notes."),
        ("foreign-encoding", Severity::Warning, "A note is not UTF-8, so no tool can change it."),
        ("bad-settings", Severity::Warning, "A setting is misspelt, and was ignored."),
    ],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let in_notes = scope.view.flawed_rows().flat_map(|row| scope.view.reading_problems(row));
    scope.view.campaign_problems().into_iter().chain(in_notes).map(Finding::from).collect()
}
