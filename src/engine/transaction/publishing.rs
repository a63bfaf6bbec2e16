//! In a vault that is published, keeps facts and secrets off the site.

use super::Transaction;
use crate::engine::campaign::Campaign;
use crate::engine::record::Record;
use crate::error::{Hint, Result, hint};
use crate::markdown::fields::Lookup;
use crate::markdown::words::name_key;
use crate::model::{Kind, Property};
use crate::search::Row;
use crate::search::row::RowFlag;

fn is_private(row: &Row) -> bool {
    row.kind == Kind::Fact || row.is(RowFlag::Secret) || row.is(RowFlag::Confidential)
}

impl Transaction {
    /// Marks a note as not to be published, if the call has made it private or has changed it while it was
    /// private. For a secret in a public note it can only warn, since the rest of that note is meant to be
    /// read.
    pub(super) fn keep_unpublished(
        &mut self,
        before: &Campaign,
        note: &Record,
        has_public_change: bool,
    ) -> Result<()> {
        let is_private = self.campaign().row(&note.path).is_some_and(is_private);
        let has_new_secret = self.secrecy_requested();
        if !(is_private || has_new_secret) || self.campaign().publishers().is_empty() {
            return Ok(());
        }
        let publishers = self.campaign().publishers();
        if !is_private {
            if publishers.may_publish(&note.fields) {
                self.warn(
                    "published-secret",
                    format!("{} is published, and your site may show its secret parts", note.path),
                );
            }
            return Ok(());
        }
        // A mark on a public note would betray a change that is all secret.
        if !note.secret && !has_public_change {
            return Ok(());
        }
        for (key, value) in publishers.marks() {
            // A GM who has chosen to publish an open fact is not overruled at each edit.
            let is_chosen = note.value(key).is_some()
                && before.row(&note.path).is_some()
                && !note.secret
                && !note.flag(Property::Confidential);
            if !is_chosen {
                self.apply_side_effect(note, |transaction| transaction.set_key(note, key, value))?;
            }
        }
        let is_named_by_statement = name_key(&note.statement()).starts_with(&name_key(note.id()));
        if note.kind == Kind::Fact && note.flag(Property::Confidential) && is_named_by_statement {
            let message = format!("the file name of `{}` gives it away", note.id());
            self.advise(
                "published-name",
                message,
                Hint::new("change it with {}", [hint::tool("rename_entity")]),
            );
        }
        Ok(())
    }
}
