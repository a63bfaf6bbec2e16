//! Finds a status in a note's text that is overruled by another in the same note.

use super::{Finding, Lint, Scope};
use crate::error::{Problem, Severity};
use crate::model::Kind;

const CODE: &str = "two-statuses";

pub const LINT: Lint = Lint {
    codes: &[(CODE, Severity::Warning, "A note gives its status twice, and the two disagree.")],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for note in scope.entities(Kind::ANY) {
        for (line, status) in scope.view.statuses_in_text(note) {
            if status != note.status {
                let message =
                    format!("this line makes {} {status}, but another makes it {}", note.name, note.status);
                let fix = "correct one of them; the properties win, and then the first line in the text";
                findings.push(Problem::warning(CODE, &note.source_path, line, message).with_fix(fix).into());
            }
        }
    }
    findings
}
