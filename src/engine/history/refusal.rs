//! Says why a change cannot be taken back, and how to get past it.

use super::revert::Reversal;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::fields;
use crate::storage::change::{Change, Op, is_json};

impl Reversal<'_> {
    pub fn is_secret(&self, transaction: &Transaction, change: &Change) -> bool {
        self.event.is_secret_change(change) || transaction.is_secret_file(&change.note)
    }

    pub fn leave_or_refuse(
        &self,
        transaction: &mut Transaction,
        change: &Change,
        error: Error,
        may_leave: bool,
    ) -> Result<()> {
        let (event, is_secret) = (self.event.id.short(), self.is_secret(transaction, change));
        if may_leave {
            let message = format!("a change to {} was not taken back: {}", change.note, error.message());
            transaction.restoring(change, is_secret, |transaction| transaction.warn("change-left", message));
            return Ok(());
        }
        // Only the GM may learn why a secret change cannot be undone.
        let error = if is_secret && !transaction.gm {
            Error::new(error.code(), format!("event {event} cannot be taken back whole"))
                .with_hint(hint::needs_gm("pass {} to see why"))
        } else {
            error
        };
        let partial = hint::tool("undo").on("event", event.to_string()).flag("partial");
        let joiner = if error.hint().is_some() { "; or " } else { "; " };
        let advice = Hint::from("nothing was undone")
            .and(error.advice())
            .joined(joiner, Hint::new("{} takes back the rest and goes past it", [partial]));
        Err(error.with_hint(advice))
    }

    pub fn conflict_error(&self, transaction: &Transaction, change: &Change) -> Error {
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
            .with_hint("put it back as the event left it")
    }
}
