//! Reverts whole events in a draft, change by change, keeping all that people have written since.

use std::collections::BTreeSet;

use crate::engine::bookkeeping::summary;
use crate::engine::review::proposal;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::fields;
use crate::model::NotePath;
use crate::model::identity;
use crate::storage::change::revert::{self, Landed, Reverted};
use crate::storage::change::{Change, Event, Op};
use crate::storage::paths::UNDONE;

/// Reverts `changes` of `event`, which are given oldest first.
pub fn take_back(transaction: &mut Transaction, event: &Event, changes: &[&Change]) -> Result<()> {
    transaction.start_restoring();
    let before = transaction.campaign().clone();
    // A first pass finds the files that must be spared, and most often is the only one.
    let mut trial = transaction.clone();
    let mut pass = Pass { event, changes, spared: BTreeSet::new(), to_spare: BTreeSet::new() };
    let tried = pass.run(&mut trial);
    if pass.to_spare.is_empty() {
        tried?;
        *transaction = trial;
    } else {
        pass.spared = std::mem::take(&mut pass.to_spare);
        pass.run(transaction)?;
    }
    if before.special_note("open-threads").is_some_and(|summary| pass.spared.contains(&summary.path)) {
        for note in changes.iter().map(|change| &change.note).collect::<BTreeSet<_>>() {
            if transaction.campaign().row(note).is_some_and(|row| row.kind.is_thread()) {
                transaction.as_bookkeeping(|transaction| {
                    summary::keep_summary_in_step(transaction, &before, note)
                })?;
            }
        }
    }
    changes.iter().try_for_each(|change| proposal::reopen(transaction, &change.note))
}

struct Pass<'a> {
    event: &'a Event,
    changes: &'a [&'a Change],
    /// Files whose edits are not reverted one by one: a new note that a person has added to, and a
    /// summary whose moved block they have.
    spared: BTreeSet<NotePath>,
    to_spare: BTreeSet<NotePath>,
}

impl Pass<'_> {
    fn run(&mut self, transaction: &mut Transaction) -> Result<()> {
        for change in self.changes.iter().rev() {
            let hidden = change.secret || self.event.calls.get(change.call).is_some_and(|call| call.secret);
            let reverted =
                transaction.restoring(change, hidden, |transaction| self.revert(transaction, change));
            // Why a hidden change cannot be undone is for the GM alone.
            reverted.map_err(|error| {
                match (hidden || transaction.is_secret_file(&change.note)) && !transaction.gm {
                    true => Error::new(
                        error.code(),
                        format!("event {} cannot be taken back whole", self.event.id.short()),
                    )
                    .with_hint("pass `--gm` to see why"),
                    false => error,
                }
            })?;
        }
        Ok(())
    }

    fn revert(&mut self, transaction: &mut Transaction, change: &Change) -> Result<()> {
        let path = change.note.as_str();
        crate::storage::paths::ensure_writable(path)?;
        let exists = transaction.campaign().file(path)?.is_some();
        let reverted = match &change.op {
            Op::Move { to } if transaction.campaign().file(to)?.is_some() && !exists => {
                return transaction.move_file(to, path);
            }
            Op::Move { .. } => Reverted::Conflict,
            Op::File { before: None, after } => {
                return self.uncreate(transaction, change, after.as_deref().unwrap_or_default());
            }
            Op::File { before: Some(text), after: None } if !exists => {
                return transaction.create_file(path, text.clone());
            }
            Op::File { .. } => Reverted::Conflict,
            _ if self.spared.contains(path) || (!exists && (change.is_bookkeeping || self.creates(path))) => {
                return Ok(());
            }
            _ if !exists => Reverted::Conflict,
            Op::Field(edit) => revert::field(path, transaction.open(path)?.note.text(), edit, Landed::Surely),
            Op::Text(edit) => revert::text(transaction.open(path)?.note.text(), edit, Landed::Surely),
        };
        match reverted {
            Reverted::To(text, op) => {
                let before = transaction.campaign().clone();
                let subtracted = matches!((&*op, &change.op), (Op::Field(now), Op::Field(then)) if now.after != then.before);
                transaction.record_change(path, Some(text), *op, |_| false)?;
                let in_range = if subtracted {
                    transaction.ensure_rules_hold(&before, path).and(transaction.now().map(drop))
                } else {
                    Ok(())
                };
                in_range.map_err(|breach| {
                    Error::new(
                        Code::UndoConflict,
                        format!("taking it back would break a rule: {}", breach.message()),
                    )
                    .in_file(path)
                    .with_hint("undo the later events first; `log` lists them")
                })
            }
            Reverted::Already if !self.moves_a_block(path) => Ok(()),
            _ if (self.creates(path) && !change.is_bookkeeping) || self.moves_a_block(path) => {
                self.to_spare.insert(path.into());
                Ok(())
            }
            Reverted::Left if !change.is_bookkeeping => {
                transaction.warn(
                    "text-left",
                    format!(
                        "the text added to {path} has been reworded or removed since, and was left alone"
                    ),
                );
                Ok(())
            }
            _ if change.is_bookkeeping => Ok(()),
            _ => Err(self.conflict(transaction, change)),
        }
    }

    fn creates(&self, path: &str) -> bool {
        self.changes.iter().any(|change| {
            change.note == path
                && !change.is_bookkeeping
                && matches!(change.op, Op::File { before: None, .. })
        })
    }

    /// Half of a block's move taken back would leave it twice, or not at all.
    fn moves_a_block(&self, path: &str) -> bool {
        self.changes.iter().any(|change| {
            change.note == path
                && change.is_bookkeeping
                && matches!(&change.op, Op::Text(edit) if edit.before.contains("### "))
        })
    }

    fn uncreate(&mut self, transaction: &mut Transaction, change: &Change, written: &str) -> Result<()> {
        let path = &change.note;
        let Some(file) = transaction.campaign().file(path)? else { return Ok(()) };
        if !self.spared.contains(path) && file.note.text().replace('\r', "") == written.replace('\r', "") {
            return transaction.remove_file(path);
        }
        if change.is_bookkeeping {
            return Ok(());
        }
        self.to_spare.insert(path.clone());
        let places = (1..).map(|count| {
            format!(
                "{UNDONE}/{}{}.md",
                identity::stem(path),
                if count == 1 { String::new() } else { format!("-{count}") }
            )
        });
        let place = places
            .into_iter()
            .find(|place| !matches!(transaction.campaign().file(place), Ok(Some(_))))
            .unwrap_or_default();
        transaction.warn("note-kept", format!("{path} had been edited, and is kept as {place}"));
        transaction.move_file(path, &place)
    }

    fn conflict(&self, transaction: &Transaction, change: &Change) -> Error {
        let what = match (&change.op, transaction.view().record(&change.note)) {
            (Op::Field(edit), Some(note)) => {
                let value = edit
                    .path
                    .get(&note.fields)
                    .map_or("gone".to_owned(), |value| format!("`{}`", fields::display(value)));
                format!(
                    "`{}` has changed since event {}, and is now {value}",
                    edit.path,
                    self.event.id.short()
                )
            }
            (Op::Field(edit), None) if crate::storage::change::is_json(&change.note) => {
                format!("`{}` has changed since event {}", edit.path, self.event.id.short())
            }
            _ => format!("the note has been changed, moved or removed since event {}", self.event.id.short()),
        };
        Error::new(Code::UndoConflict, what)
            .in_file(&change.note)
            .with_hint("nothing was undone; put it back as the event left it, or make the change by hand")
    }
}
