//! Finds two notes that each tell the whole of one session. If their dates disagree, `session-order` reports
//! them instead.

use std::collections::HashSet;

use super::{Finding, Lint, Scope};
use crate::engine::story::sessions::PlayedSession;
use crate::engine::visibility::View;
use crate::error::{Problem, Severity};
use crate::model::NotePath;
use crate::model::session::Role;
use crate::search::row::RowFlag;

const CODE: &str = "duplicate-session";
const FIX: &str =
    "merge them, or put \"part 1\" and \"part 2\", or \"recap\", in their names; `recap` quotes only one";
/// If at least this many sessions have two notes, and more than half of all do, it is the table's habit and
/// is not reported.
const MIN_SESSIONS_FOR_A_HABIT: usize = 3;

pub const LINT: Lint =
    Lint { codes: &[(CODE, Severity::Warning, "Two notes are each the record of one session.")], find };

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let view = scope.view;
    let played = view.sessions().played();
    let mut doubled: Vec<_> =
        played.iter().map(|session| (session.number, whole_records(view, session))).collect();
    doubled.retain(|(_, notes)| notes.len() > 1);
    if doubled.len() >= MIN_SESSIONS_FOR_A_HABIT && 2 * doubled.len() > played.len() {
        return Vec::new();
    }
    let in_doubt: HashSet<i64> = view.sessions().numbers_claimed_twice().collect();
    doubled.retain(|(number, _)| !in_doubt.contains(number));
    let finding = |(number, notes): &(i64, Vec<&NotePath>)| {
        let paths: Vec<String> = notes.iter().map(|path| format!("`{path}`")).collect();
        let message = format!("session {number} has {} notes: {}", notes.len(), paths.join(", "));
        Problem::warning(CODE, notes[1], 1, message).with_fix(FIX).into()
    };
    doubled.iter().map(finding).collect()
}

/// Leaves out parts, write-ups, secret notes and the note made by `start-session`, since each of those is
/// meant to accompany another note.
fn whole_records<'s>(view: &View<'_>, session: &'s PlayedSession) -> Vec<&'s NotePath> {
    let is_whole_record = |path: &&NotePath| {
        let label =
            view.row(path).filter(|row| !row.is(RowFlag::Secret)).and_then(|row| row.session.as_ref());
        label.is_some_and(|label| {
            label.role == Role::Record && label.has_story && label.part.is_none() && !label.is_tracked
        })
    };
    session.notes.iter().filter(is_whole_record).collect()
}
