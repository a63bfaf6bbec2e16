//! One call inside a transaction: how its changes are flagged, and what follows from them.

use std::collections::BTreeMap;

use super::Transaction;
use crate::engine::bookkeeping::summary;
use crate::engine::campaign::Campaign;
use crate::engine::record::Record;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::fields::Lookup;
use crate::markdown::{literal, plain};
use crate::model::{NotePath, Property, rules};
use crate::storage::change::{CallRecord, Change, Op};

/// How the changes that are being made now are recorded.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct ChangeFlags {
    /// The index of the call in progress.
    pub call: usize,
    /// The caller passed `secret`.
    pub secrecy_requested: bool,
    pub is_bookkeeping: bool,
    /// The change may touch what the caller cannot see, and remarks on it are for the GM alone.
    pub has_gm_access: bool,
    /// The change is meant to be seen, though its call named a secret.
    pub is_public: bool,
    /// The call only puts back earlier values, so rules and bookkeeping do not apply.
    pub is_restoring: bool,
    /// Lines added to a growing section may wait in a buffer. See [`super::appends`].
    pub buffers_appends: bool,
}

impl Transaction {
    /// Runs one call. `plan` makes its edits and gives its summary. Calls can nest, as when `approve`
    /// makes the calls of a proposal.
    pub fn call(&mut self, record: CallRecord, plan: impl FnOnce(&mut Self) -> Result<String>) -> Result<()> {
        self.flush_appends()?;
        self.run_call(record, false, plan)
    }

    /// The same for a command that reads no line that an earlier call of its batch may have appended.
    /// The caller must end the batch with [`Self::flush_appends`].
    pub fn call_with_buffered_appends(
        &mut self,
        record: CallRecord,
        plan: impl FnOnce(&mut Self) -> Result<String>,
    ) -> Result<()> {
        self.run_call(record, true, plan)
    }

    fn run_call(
        &mut self,
        record: CallRecord,
        buffers_appends: bool,
        plan: impl FnOnce(&mut Self) -> Result<String>,
    ) -> Result<()> {
        let (before, first_change, call) = (self.campaign().clone(), self.changes.len(), self.calls.len());
        let flags =
            ChangeFlags { call, secrecy_requested: record.secret, buffers_appends, ..ChangeFlags::default() };
        self.calls.push(record);
        self.with_flags(flags, |transaction| {
            transaction.calls[call].summary = plain::one_line(&literal::as_typed(&plan(transaction)?));
            if transaction.flags.is_restoring {
                Ok(())
            } else {
                transaction.finish_call(&before, first_change)
            }
        })
    }

    /// Does what any change to a note entails, whichever command made it.
    fn finish_call(&mut self, before: &Campaign, first_change: usize) -> Result<()> {
        // Each note that the call touched, and whether any of its changes there is public.
        let mut touched: BTreeMap<NotePath, bool> = BTreeMap::new();
        let (mut has_public_change, mut has_new_public_note) = (false, false);
        for change in self.changes[first_change..].iter().filter(|change| change.call == self.flags.call) {
            *touched.entry(change.path_after().clone()).or_default() |= !change.secret;
            if !change.secret && !change.is_bookkeeping {
                has_public_change = true;
                has_new_public_note |=
                    matches!(change.op, Op::File { .. }) && before.row(&change.note).is_none();
            }
        }
        if self.secrecy_requested() && has_public_change {
            self.add_remark("public-change", "the reason is hidden, but the new value is not", None, false);
        } else if self.is_secret() && has_new_public_note {
            let message = "the call names a secret, but its new note is public";
            self.advise(
                "public-note",
                message.to_owned(),
                Hint::new("{} would hide it", [hint::argument("secret")]),
            );
        }
        for (path, has_public_change) in touched {
            let Some(note) = self.gm_view().record(&path) else { continue };
            self.ensure_rules_hold(before, &path)?;
            self.as_bookkeeping(|transaction| {
                // A new date on a public note would betray a change that is all secret.
                if note.secret || has_public_change {
                    transaction.update_date(&note);
                }
                transaction.keep_unpublished(before, &note, has_public_change)?;
                if note.kind.is_thread() {
                    summary::keep_summary_in_step(transaction, before, &path)
                } else {
                    Ok(())
                }
            })?;
        }
        Ok(())
    }

    fn update_date(&mut self, note: &Record) {
        if note.raw(Property::LastUpdated).is_some() && !self.metadata.today.is_empty() {
            // A date that cannot be written is no reason to refuse the change.
            let _ = self.set_key(note, Property::LastUpdated, self.metadata.today.clone());
        }
    }

    /// Fails if the note breaks a rule of the game that it did not break in `before`.
    pub fn ensure_rules_hold(&self, before: &Campaign, path: &str) -> Result<()> {
        let violations = |campaign: &Campaign| {
            let view = if self.gm { campaign.gm() } else { campaign.narrator() };
            view.record(path).map(|note| rules::violations(note.kind, &note.fields)).unwrap_or_default()
        };
        for violation in violations(self.campaign()) {
            if violations(before).iter().all(|old| old.message != violation.message) {
                return Err(Error::new(Code::InvalidValue, violation.message)
                    .with_hint(violation.hint)
                    .in_file(path));
            }
        }
        Ok(())
    }

    pub(super) fn current_call(&self) -> Option<&CallRecord> {
        self.calls.get(self.flags.call)
    }

    /// The reason that the caller gave.
    pub fn reason(&self) -> Option<String> {
        self.current_call()?.reason.clone()
    }

    /// True if the caller passed `secret`.
    pub fn secrecy_requested(&self) -> bool {
        self.flags.secrecy_requested
    }

    /// True if the caller passed `secret`, or the call has named a secret.
    pub fn is_secret(&self) -> bool {
        !self.flags.is_public && self.current_call().is_some_and(|call| call.secret)
    }

    /// True inside [`Self::with_gm_access`].
    pub fn has_gm_access(&self) -> bool {
        self.flags.has_gm_access
    }

    /// Keeps the call in progress out of the narrator's history.
    pub fn mark_secret(&mut self) {
        if let Some(call) = self.calls.get_mut(self.flags.call) {
            call.secret = true;
        }
    }

    pub(super) fn with_flags<T>(&mut self, flags: ChangeFlags, edit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.flags, flags);
        let result = edit(self);
        self.flags = outer;
        result
    }

    /// Records `edit` as bookkeeping, which receipts leave out and which never blocks an undo.
    pub fn as_bookkeeping<T>(&mut self, edit: impl FnOnce(&mut Self) -> T) -> T {
        self.with_flags(ChangeFlags { is_bookkeeping: true, ..self.flags }, edit)
    }

    /// Edits a note that the caller did not name, and may not be able to see. If a secret note cannot
    /// take the edit, it is skipped and only the GM is told: an error would give the note away.
    pub fn apply_side_effect(
        &mut self,
        note: &Record,
        edit: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if !note.secret {
            return edit(self);
        }
        self.with_gm_access(|transaction| {
            if let Err(error) = transaction.attempt(edit) {
                let message = format!("{} was left as it was: {}", note.path, error.message());
                transaction.warn("hidden-note-skipped", message);
            }
        });
        Ok(())
    }

    /// Lets `edit` touch secrets, and keeps its remarks from the narrator.
    pub fn with_gm_access<T>(&mut self, edit: impl FnOnce(&mut Self) -> T) -> T {
        self.with_flags(ChangeFlags { has_gm_access: true, ..self.flags }, edit)
    }

    /// Runs `edit` as if the call had named no secret, unless the caller passed `secret`.
    pub fn as_public<T>(&mut self, edit: impl FnOnce(&mut Self) -> T) -> T {
        self.with_flags(ChangeFlags { is_public: !self.secrecy_requested(), ..self.flags }, edit)
    }

    /// Runs `edit` as a part of the call that has just been planned, so that its remarks are that call's.
    pub fn for_last_call<T>(&mut self, edit: impl FnOnce(&mut Self) -> T) -> T {
        self.with_flags(ChangeFlags { call: self.calls.len().saturating_sub(1), ..self.flags }, edit)
    }

    /// Declares that the rest of this call only puts back earlier values.
    pub fn start_restoring(&mut self) {
        self.flags.is_restoring = true;
    }

    /// Runs `edit`, which reverts `change`. The reversal is bookkeeping if `change` was, and secret if `hidden`.
    pub fn restoring<T>(&mut self, change: &Change, hidden: bool, edit: impl FnOnce(&mut Self) -> T) -> T {
        let first = self.changes.len();
        let flags =
            ChangeFlags { is_bookkeeping: change.is_bookkeeping, has_gm_access: hidden, ..self.flags };
        let result = self.with_flags(flags, edit);
        for reversal in &mut self.changes[first..] {
            reversal.secret |= hidden;
        }
        result
    }
}
