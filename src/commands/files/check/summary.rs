//! Blocks of `open-threads.md` that differ from their threads' notes.

use super::{Check, Finding, Scope};
use crate::engine::bookkeeping::summary;
use crate::error::{Problem, Severity};
use crate::markdown::prose::flat;
use crate::model::summary::{BULLETS, Shelf};

pub const CHECK: Check = Check {
    codes: &[(
        "summary-disagrees",
        Severity::Warning,
        "A block of `open-threads.md` says otherwise than its thread's note.",
    )],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let campaign = scope.view.campaign();
    let Some((page, file)) =
        campaign.special_note("open-threads").and_then(|row| Some((row, campaign.source(row)?)))
    else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for (block, path) in campaign.summary_blocks() {
        let thread = path.as_ref().and_then(|path| campaign.narrator().record(path));
        let Some(thread) = thread.filter(|thread| thread.source_path == thread.path) else { continue };
        let shelf = Shelf::for_thread(thread.status, thread.priority());
        let is_misplaced = block.is_closed() != (shelf == Shelf::Closed)
            || block.shelf.is_some_and(|own| !own.holds(shelf) && !block.is_closed());
        let misplaced = is_misplaced.then(|| {
            (block.heading.span.start, format!("{} belongs under \"{}\"", thread.name, shelf.title()))
        });
        let differing = BULLETS.iter().filter_map(|(label, key)| {
            let (bullet, noted) = (block.bullet(label)?, thread.mirrored(key)?);
            (flat(&campaign.redact_prose(&page.path, &bullet.text)) != flat(&noted)).then(|| {
                (
                    bullet.span.start,
                    format!("`{label}` of {} is \"{}\" in its note", thread.name, flat(&noted)),
                )
            })
        });
        for (at, message) in misplaced.into_iter().chain(differing) {
            let problem = Problem::warning(
                "summary-disagrees",
                &page.path,
                file.note.line_at(file.note.body_start() + at),
                message,
            );
            let finding =
                Finding::from(problem.with_fix(
                    "the note wins: edit it, or rewrite the block and keep the old words in the note",
                ));
            let path = thread.path.clone();
            found.push(
                finding.repaired_by(move |transaction| summary::rewrite_summary_of(transaction, &path)),
            );
        }
    }
    found
}
