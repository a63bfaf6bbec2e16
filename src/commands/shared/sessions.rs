//! Finds or creates the note of a session.

use std::sync::Arc;

use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::{Fields, yaml_writer};
use crate::model::{Kind, Property};

/// Returns the note of session `number`, and creates it if it is missing.
pub fn open_note(transaction: &mut Transaction, number: i64) -> Result<Arc<Record>> {
    if let Some(note) = transaction.view().sessions().note(number) {
        return Ok(note);
    }
    let folder = transaction.settings().folder_for(Kind::Session);
    let path = transaction.campaign().free_path(&folder, &format!("Session {number:02}"));
    let properties = Fields::from_iter([
        (Property::Type.into(), Kind::Session.into()),
        (Property::Session.into(), number.into()),
        (Property::Date.into(), transaction.metadata.today.clone().into()),
    ]);
    let text = format!("{}\n# Session {number}\n", yaml_writer::frontmatter(&properties));
    transaction.create_file(&path, text)?;
    transaction.view().resolve(&path, Kind::ANY)
}
