//! Collects a command's optional arguments as edits to properties.

use std::sync::Arc;

use serde_json::Value;

use super::{NoteAge, PropertyEditor};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::fields::Key;
use crate::model::Property;

/// New values for properties, in the order in which to write them. Empty text removes a property.
#[derive(Default)]
pub struct PropertyUpdates(Vec<(Property, Value)>);

impl PropertyUpdates {
    /// Adds an update, unless the caller left the argument out.
    pub fn set(&mut self, property: Property, argument: Option<impl Into<Value>>) {
        if let Some(value) = argument {
            self.0.push((property, value.into()));
        }
    }

    pub fn unset(&mut self, property: Property) {
        self.set(property, Some(""));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Writes the updates, and returns a phrase for each change.
    pub fn apply(
        self,
        transaction: &mut Transaction,
        note: &Arc<Record>,
        age: NoteAge,
    ) -> Result<Vec<String>> {
        let note = transaction.reload(note);
        let mut editor = PropertyEditor::new(transaction, &note, age);
        for (property, value) in self.0 {
            if value == "" {
                editor.unset(property.key())?;
            } else {
                editor.set(property.key(), &value)?;
            }
        }
        editor.finish()
    }
}
