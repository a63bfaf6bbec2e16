//! Finds blocks of `open-threads.md` that differ from their threads' notes.

use super::{Finding, Lint, Scope};
use crate::engine::bookkeeping::summary::rewrite_summary_of;
use crate::engine::visibility::source::SummaryBlock;
use crate::error::{Problem, Severity};
use crate::markdown::prose::to_plain_line;
use crate::model::summary::{ThreadSection, repeats};

const CODE: &str = "summary-disagrees";
const FIX: &str = "the note wins: edit it, or rewrite the block and keep the old words in the note";

pub const LINT: Lint = Lint {
    codes: &[(
        CODE,
        Severity::Warning,
        "A block of `open-threads.md` says otherwise than its thread's note.",
    )],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for block in &scope.summary_blocks {
        let thread = &block.thread;
        let has_a_note = thread.source_path == thread.path;
        if !has_a_note {
            continue;
        }
        let section = ThreadSection::for_thread(thread.status, thread.priority());
        if !belongs_on(block, section) {
            let message = format!("{} belongs under \"{}\"", thread.name, section.title());
            findings.push(finding(block, block.line, message));
        }
        for bullet in &block.bullets {
            let expected = to_plain_line(&bullet.expected);
            if !repeats(&to_plain_line(&bullet.text), &expected) {
                let message = format!("`{}` of {} is \"{expected}\" in its note", bullet.label, thread.name);
                findings.push(finding(block, bullet.line, message));
            }
        }
    }
    findings
}

/// True if a block's place in the file suits a thread that belongs in `section`.
fn belongs_on(block: &SummaryBlock, section: ThreadSection) -> bool {
    if block.is_closed {
        return section == ThreadSection::Closed;
    }
    section != ThreadSection::Closed && block.section.is_none_or(|actual| actual.accepts(section))
}

fn finding(block: &SummaryBlock, line: usize, message: String) -> Finding {
    let thread_path = block.thread.path.clone();
    Finding::from(Problem::warning(CODE, &block.file, line, message).with_fix(FIX))
        .with_repair(move |transaction| rewrite_summary_of(transaction, &thread_path))
}
