//! Reverts an event inside a transaction, change by change, and keeps all that people have written since.

use std::collections::BTreeSet;
use std::mem;

use super::moved::MovedNotes;
use crate::engine::bookkeeping::summary;
use crate::engine::campaign::Campaign;
use crate::engine::review::proposal;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::words::numbered_names;
use crate::model::{NotePath, identity};
use crate::storage::change::revert::{self, Reverted, WasWritten};
use crate::storage::change::{Change, Event, Op};
use crate::storage::paths::{self, UNDONE};

/// An event to take back, and how.
#[derive(Clone, Copy)]
pub(super) struct Reversal<'a> {
    pub event: &'a Event,
    pub moved: &'a MovedNotes,
    /// If true, a change that cannot be reverted is left, with a warning. If false, it is an error.
    pub is_partial: bool,
}

/// Reverts these changes of the event, which are given oldest first.
pub(super) fn revert_changes(
    transaction: &mut Transaction,
    reversal: Reversal<'_>,
    changes: &[&Change],
) -> Result<()> {
    transaction.start_restoring();
    let before = transaction.campaign().clone();
    // The first pass finds any files whose edits must be skipped. Usually there are none, and its
    // result is kept.
    let mut reverter = Reverter::new(reversal, changes);
    let savepoint = transaction.savepoint();
    let outcome = reverter.run(transaction);
    if reverter.files_to_skip.is_empty() {
        outcome.inspect_err(|_| transaction.roll_back(savepoint))?;
    } else {
        transaction.roll_back(savepoint);
        reverter.skipped_files = mem::take(&mut reverter.files_to_skip);
        reverter.run(transaction)?;
    }
    let paths: BTreeSet<&NotePath> = changes.iter().map(|change| &change.note).collect();
    if before
        .special_note("open-threads")
        .is_some_and(|summary| reverter.skipped_files.contains(&summary.path))
    {
        update_summary(transaction, &before, &paths)?;
    }
    for change in changes {
        proposal::reopen(transaction, &change.note)?;
    }
    Ok(())
}

/// Brings `open-threads.md` in line with the threads among `paths`, for when its edits were not reverted.
fn update_summary(
    transaction: &mut Transaction,
    before: &Campaign,
    paths: &BTreeSet<&NotePath>,
) -> Result<()> {
    for path in paths {
        if transaction.campaign().row(path).is_some_and(|row| row.kind.is_thread()) {
            transaction
                .as_bookkeeping(|transaction| summary::keep_summary_in_step(transaction, before, path))?;
        }
    }
    Ok(())
}

struct Reverter<'a> {
    reversal: Reversal<'a>,
    changes: &'a [&'a Change],
    /// The notes that the event created, other than as bookkeeping.
    created_notes: BTreeSet<&'a str>,
    /// The files in which the event moved a thread's block, which is a removal and an insertion.
    /// Reverting only one of the two would leave the block there twice, or not at all.
    files_with_moved_block: BTreeSet<&'a str>,
    /// The files whose edits this pass does not revert: a created note that a person has edited, and
    /// a summary whose moved block they have edited.
    skipped_files: BTreeSet<NotePath>,
    /// The files that this pass has found should be skipped. They become the next pass's `skipped_files`.
    files_to_skip: BTreeSet<NotePath>,
    /// The changes that this pass has left because their note has been deleted.
    without_note: Vec<&'a Change>,
}

impl<'a> Reverter<'a> {
    fn new(reversal: Reversal<'a>, changes: &'a [&'a Change]) -> Self {
        let (mut created_notes, mut files_with_moved_block) = (BTreeSet::new(), BTreeSet::new());
        for change in changes {
            match &change.op {
                Op::File { before: None, .. } if !change.is_bookkeeping => {
                    created_notes.insert(change.note.as_str());
                }
                Op::Text(edit) if change.is_bookkeeping && edit.before.contains("### ") => {
                    files_with_moved_block.insert(change.note.as_str());
                }
                _ => {}
            }
        }
        let (skipped_files, files_to_skip) = (BTreeSet::new(), BTreeSet::new());
        let without_note = Vec::new();
        Self {
            reversal,
            changes,
            created_notes,
            files_with_moved_block,
            skipped_files,
            files_to_skip,
            without_note,
        }
    }

    fn run(&mut self, transaction: &mut Transaction) -> Result<()> {
        let first = transaction.changes().len();
        self.without_note.clear();
        for change in self.changes.iter().rev() {
            let outcome =
                transaction.restoring(change, self.reversal.is_secret(transaction, change), |transaction| {
                    transaction.attempt(|transaction| self.revert(transaction, change))
                });
            if let Err(error) = outcome {
                self.reversal.leave_or_refuse(transaction, change, error, self.reversal.is_partial)?;
            }
        }
        // If one note of a trade is missing, the other half is reverted only in a partial undo, since the
        // note may just have been moved.
        let is_rest_reverted = transaction.changes()[first..].iter().any(|change| !change.is_bookkeeping);
        for change in mem::take(&mut self.without_note) {
            let error = Error::new(Code::UndoConflict, "the note is gone, and no other is recognised as it");
            let may_leave = self.reversal.is_partial || !is_rest_reverted;
            self.reversal.leave_or_refuse(
                transaction,
                change,
                error.in_file(&change.note).with_hint("put the note back"),
                may_leave,
            )?;
        }
        Ok(())
    }

    fn revert(&mut self, transaction: &mut Transaction, change: &'a Change) -> Result<()> {
        let path = change.note.as_str();
        paths::ensure_changeable(path, &change.op)?;
        if self.reversal.moved.is_in_doubt(&self.reversal.event.id, change.path_after()) {
            return Err(Error::new(
                Code::UndoConflict,
                "the note has moved, and more than one note could be it",
            )
            .in_file(path)
            .with_hint("move the right one back, or delete the copy"));
        }
        let file = transaction.campaign().file(path)?;
        let exists = file.is_some();
        match &change.op {
            Op::Move { to } if transaction.campaign().file(to)?.is_none() => {
                if !exists {
                    self.without_note.push(change);
                }
                Ok(())
            }
            Op::Move { to } if !exists => transaction.move_file(to, path),
            Op::File { before: None, after } => {
                self.revert_creation(transaction, change, after.as_deref().unwrap_or_default())
            }
            Op::File { before: Some(text), after: None } if !exists => {
                transaction.create_file(path, text.clone())
            }
            Op::File { before: Some(text), after: None }
                if file.is_some_and(|file| is_same_text(file.note.text(), text)) =>
            {
                Ok(())
            }
            Op::Move { .. } | Op::File { .. } => {
                self.skip_or_refuse(transaction, change, &Reverted::Conflict)
            }
            Op::Field(_) | Op::Text(_) => self.revert_edit(transaction, change, exists),
        }
    }

    fn revert_edit(
        &mut self,
        transaction: &mut Transaction,
        change: &'a Change,
        file_exists: bool,
    ) -> Result<()> {
        let path = change.note.as_str();
        if self.skipped_files.contains(path) {
            return Ok(());
        }
        if !file_exists {
            if !change.is_bookkeeping && !self.created_notes.contains(path) {
                self.without_note.push(change);
            }
            return Ok(());
        }
        match revert::edit(path, transaction.open(path)?.note.text(), &change.op, WasWritten::Certainly) {
            Reverted::To(text, reversal) => record_reversal(transaction, change, text, *reversal),
            Reverted::AlreadyGone if !self.files_with_moved_block.contains(path) => Ok(()),
            failure => self.skip_or_refuse(transaction, change, &failure),
        }
    }

    /// Decides what to do about a change that could not be reverted.
    fn skip_or_refuse(
        &mut self,
        transaction: &mut Transaction,
        change: &Change,
        failure: &Reverted,
    ) -> Result<()> {
        let path = change.note.as_str();
        if (self.created_notes.contains(path) && !change.is_bookkeeping)
            || self.files_with_moved_block.contains(path)
        {
            self.files_to_skip.insert(change.note.clone());
            return Ok(());
        }
        if change.is_bookkeeping {
            return Ok(());
        }
        if !matches!(failure, Reverted::TextNotFound) {
            return Err(self.reversal.conflict_error(transaction, change));
        }
        let message =
            format!("the text added to {path} has been reworded or removed since, and was left alone");
        transaction.warn("text-left", message);
        Ok(())
    }

    /// Removes a file that the event created. If a person has edited it, it is moved to `_gm/undone/`.
    fn revert_creation(
        &mut self,
        transaction: &mut Transaction,
        change: &Change,
        created_text: &str,
    ) -> Result<()> {
        let path = &change.note;
        let Some(file) = transaction.campaign().file(path)? else { return Ok(()) };
        if !self.skipped_files.contains(path) && is_same_text(file.note.text(), created_text) {
            return transaction.remove_file(path);
        }
        if change.is_bookkeeping {
            return Ok(());
        }
        self.files_to_skip.insert(path.clone());
        let new_path = numbered_names(identity::stem(path))
            .map(|name| format!("{UNDONE}/{name}.md"))
            .find(|candidate| !matches!(transaction.campaign().file(candidate), Ok(Some(_))))
            .unwrap_or_default();
        transaction.warn("note-kept", format!("{path} had been edited, and is kept as {new_path}"));
        transaction.move_file(path, &new_path)
    }
}

fn is_same_text(a: &str, b: &str) -> bool {
    a.replace('\r', "") == b.replace('\r', "")
}

/// Puts the reverted text in place. If an amount was subtracted from a later value, the result is one
/// that the note never held, so the game's rules are checked.
fn record_reversal(transaction: &mut Transaction, change: &Change, text: String, reversal: Op) -> Result<()> {
    let path = change.note.as_str();
    let gives_new_value = match (&reversal, &change.op) {
        (Op::Field(reversal), Op::Field(original)) => reversal.after != original.before,
        _ => false,
    };
    if !gives_new_value {
        return transaction.record_change(path, Some(text), reversal, |_| false);
    }
    let before = transaction.campaign().clone();
    transaction.record_change(path, Some(text), reversal, |_| false)?;
    let Err(breach) = transaction.ensure_rules_hold(&before, path).and(transaction.now()) else {
        return Ok(());
    };
    Err(Error::new(Code::UndoConflict, format!("taking it back would break a rule: {}", breach.message()))
        .in_file(path)
        .with_hint(
            Hint::from("undo the later events first").and(Hint::new("{} lists them", [hint::tool("log")])),
        ))
}
