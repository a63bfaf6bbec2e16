//! The notes that a call names. Naming a secret one, or using a true name, makes the call secret.

use std::sync::Arc;

use super::Transaction;
use crate::engine::record::Record;
use crate::error::{Code, Result};
use crate::markdown::words::name_key;
use crate::model::Kind;

impl Transaction {
    /// The one note that a name in the call means.
    pub fn find(&mut self, name: &str, kinds: &[Kind]) -> Result<Arc<Record>> {
        let resolved = self.view().resolve(name, kinds);
        let found = match resolved {
            Err(error) if error.code() == Code::UnknownName => return self.assume(name, kinds)?.ok_or(error),
            other => other?,
        };
        let row = self.campaign().row(&found.path);
        let found_by_true_name = self.gm && row.is_some_and(|row| row.has_true_name(name));
        if found.secret || found_by_true_name {
            self.mark_secret();
        }
        Ok(found)
    }

    /// Like [`Self::find`], but it gives `None` for a name that no note has.
    pub fn find_if_known(&mut self, name: &str, kinds: &[Kind]) -> Result<Option<Arc<Record>>> {
        let known = self.view().resolve_if_known(name, kinds)?;
        known.map(|_| self.find(name, kinds)).transpose()
    }

    /// Each name's note, once; `party` stands for the active PCs and their companions.
    pub fn find_all(&mut self, names: &[String], kinds: &[Kind]) -> Result<Vec<Arc<Record>>> {
        let mut all: Vec<Arc<Record>> = Vec::new();
        for name in names {
            let party = if name_key(name) == "party" { self.view().people().party() } else { Vec::new() };
            for note in if party.is_empty() { vec![self.find(name, kinds)?] } else { party } {
                if !all.contains(&note) {
                    all.push(note);
                }
            }
        }
        Ok(all)
    }

    /// The PC that a call names in `argument`, or else the focal one.
    pub fn find_pc(&mut self, name: Option<&str>, argument: &str) -> Result<Arc<Record>> {
        match name {
            Some(name) => self.find(name, &[Kind::Pc]),
            None => self.view().people().require_focal_pc(argument),
        }
    }

    /// A note as the edits so far have left it.
    pub fn reload(&self, note: &Arc<Record>) -> Arc<Record> {
        let view = if note.secret { self.gm_view() } else { self.view() };
        view.record(&note.path).unwrap_or_else(|| note.clone())
    }

    /// A note as the edits so far have left it, with its secrets. Nothing read from it may reach the caller.
    pub fn unredacted(&self, note: &Arc<Record>) -> Arc<Record> {
        self.gm_view().record(&note.path).unwrap_or_else(|| note.clone())
    }
}
