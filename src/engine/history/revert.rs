//! Reverts an event inside a transaction, change by change, and keeps all that people have written since.

use std::collections::BTreeSet;
use std::mem;

use crate::engine::bookkeeping::summary;
use crate::engine::campaign::Campaign;
use crate::engine::review::proposal;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::fields;
use crate::markdown::words::numbered_names;
use crate::model::{NotePath, identity};
use crate::storage::change::revert::{self, Reverted, WasWritten};
use crate::storage::change::{Change, Event, Op, is_json};
use crate::storage::paths::{self, UNDONE};

/// Reverts these changes of `event`, which are given oldest first.
pub fn revert_changes(transaction: &mut Transaction, event: &Event, changes: &[&Change]) -> Result<()> {
    transaction.start_restoring();
    let before = transaction.campaign().clone();
    // The first pass finds any files whose edits must be skipped. Usually there are none, and its
    // result is kept.
    let mut reverter = Reverter::new(event, changes);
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
    event: &'a Event,
    changes: &'a [&'a Change],
    /// The notes that the event created, other than as bookkeeping.
    created_notes: BTreeSet<&'a str>,
    /// The files in which the event moved a thread's block, which is a removal and an insertion.
    /// Reverting only one of the two would leave the block there twice, or not at all.
    files_with_moved_block: BTreeSet<&'a str>,
    /// The files whose edits this pass does not revert: a created note that a person has edited, and
    /// a summary whose moved block they have edited.
    skipped_files: BTreeSet<NotePath>,
    /// Such files that this pass has come across.
    files_to_skip: BTreeSet<NotePath>,
}

impl<'a> Reverter<'a> {
    fn new(event: &'a Event, changes: &'a [&'a Change]) -> Self {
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
        Self { event, changes, created_notes, files_with_moved_block, skipped_files, files_to_skip }
    }

    fn run(&mut self, transaction: &mut Transaction) -> Result<()> {
        for change in self.changes.iter().rev() {
            let is_secret =
                change.secret || self.event.calls.get(change.call).is_some_and(|call| call.secret);
            let outcome =
                transaction.restoring(change, is_secret, |transaction| self.revert(transaction, change));
            let Err(error) = outcome else { continue };
            // Only the GM may learn why a secret change cannot be undone.
            if !transaction.gm && (is_secret || transaction.is_secret_file(&change.note)) {
                let message = format!("event {} cannot be taken back whole", self.event.id.short());
                return Err(Error::new(error.code(), message).with_hint("pass `--gm` to see why"));
            }
            return Err(error);
        }
        Ok(())
    }

    fn revert(&mut self, transaction: &mut Transaction, change: &Change) -> Result<()> {
        let path = change.note.as_str();
        paths::ensure_writable(path)?;
        let exists = transaction.campaign().file(path)?.is_some();
        match &change.op {
            Op::Move { to } if transaction.campaign().file(to)?.is_some() && !exists => {
                transaction.move_file(to, path)
            }
            Op::File { before: None, after } => {
                self.revert_creation(transaction, change, after.as_deref().unwrap_or_default())
            }
            Op::File { before: Some(text), after: None } if !exists => {
                transaction.create_file(path, text.clone())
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
        change: &Change,
        file_exists: bool,
    ) -> Result<()> {
        let path = change.note.as_str();
        if self.skipped_files.contains(path) {
            return Ok(());
        }
        if !file_exists {
            if change.is_bookkeeping || self.created_notes.contains(path) {
                return Ok(());
            }
            return self.skip_or_refuse(transaction, change, &Reverted::Conflict);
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
            return Err(self.conflict_error(transaction, change));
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
        if !self.skipped_files.contains(path)
            && file.note.text().replace('\r', "") == created_text.replace('\r', "")
        {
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

    fn conflict_error(&self, transaction: &Transaction, change: &Change) -> Error {
        let event = self.event.id.short();
        let message = match (&change.op, transaction.view().record(&change.note)) {
            (Op::Field(edit), Some(note)) => {
                let value = edit.path.get(&note.fields);
                let value = value.map_or("gone".to_owned(), |value| format!("`{}`", fields::display(value)));
                format!("`{}` has changed since event {event}, and is now {value}", edit.path)
            }
            (Op::Field(edit), None) if is_json(&change.note) => {
                format!("`{}` has changed since event {event}", edit.path)
            }
            _ => format!("the note has been changed, moved or removed since event {event}"),
        };
        Error::new(Code::UndoConflict, message)
            .in_file(&change.note)
            .with_hint("nothing was undone; put it back as the event left it, or make the change by hand")
    }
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
        .with_hint("undo the later events first; `log` lists them"))
}
