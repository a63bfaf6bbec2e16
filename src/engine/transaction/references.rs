//! Writes references from one note to another, in the style that the note uses already.

use std::sync::Arc;

use serde_json::Value;

use super::Transaction;
use crate::engine::record::Record;
use crate::error::Result;
use crate::markdown::fields::{Key, Lookup};
use crate::model::Kind;
use crate::model::reference::{self, Reference};

impl Transaction {
    /// `[[id]]`, or `[[path]]` if another note has the same id.
    pub fn link(&self, target: &Record) -> String {
        format!("[[{}]]", self.link_target(target))
    }

    pub fn link_target(&self, target: &Record) -> String {
        let view = if target.secret { self.gm_view() } else { self.narrator_view() };
        self.campaign()
            .row(&target.path)
            .map_or_else(|| target.id().to_owned(), |row| view.shortest_reference(row))
    }

    /// A reference to `target` in the style of `example`, the value that it replaces or joins: a bare id
    /// beside bare ids, and otherwise a link.
    pub fn reference_like(&self, example: Option<&Value>, target: &Record) -> Value {
        let examples = example.map(reference::in_value).unwrap_or_default();
        let is_bare_id = |example: &Reference| {
            self.campaign().target("", example, Kind::ANY).is_some_and(|row| row.id() == example.target)
        };
        let uses_bare_ids = examples.iter().all(|example| !example.linked) && examples.iter().any(is_bare_id);
        if uses_bare_ids && !target.secret {
            self.link_target(target).into()
        } else {
            self.link(target).into()
        }
    }

    /// Makes a property refer to one note.
    pub fn set_reference(&mut self, note: &Record, key: impl Key, target: &Record) -> Result<()> {
        if self.gm_view().refers(note, key, target) && note.list(key).len() == 1 {
            return Ok(());
        }
        self.set_key(note, key, self.reference_like(note.value(key), target))
    }

    /// Makes a list property refer to exactly these notes. An entry that is right already keeps its spelling.
    pub fn set_references(&mut self, note: &Record, key: impl Key, targets: &[Arc<Record>]) -> Result<()> {
        if targets.is_empty() && note.list(key).is_empty() {
            return Ok(());
        }
        let entry_for = |target: &Arc<Record>| {
            let existing = self
                .gm_view()
                .entry_about(note, key, target)
                .filter(|entry| reference::in_value(entry).len() == 1);
            existing.cloned().unwrap_or_else(|| self.reference_like(note.value(key), target))
        };
        self.set_key(note, key, targets.iter().map(entry_for).collect::<Vec<_>>())
    }
}
