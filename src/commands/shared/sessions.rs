//! Finds or creates the note of a session.

use std::sync::Arc;

use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::{Fields, yaml_writer};
use crate::model::session::SessionName;
use crate::model::settings::{ancestors, last_part};
use crate::model::wording::OwnSection;
use crate::model::{Kind, Property};

/// Returns the note of session `number`, and creates it if it is missing.
pub fn open_note(transaction: &mut Transaction, number: i64) -> Result<Arc<Record>> {
    if let Some(note) = transaction.view().sessions().note(number) {
        return Ok(note);
    }
    let folder = folder_for_new_note(transaction);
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

/// Adds the caller's words to a section of a session's note. If they passed `secret`, it goes under a
/// secret heading in place of `section`.
pub fn add_summary(
    transaction: &mut Transaction,
    note: &Record,
    section: OwnSection,
    text: &str,
) -> Result<()> {
    let title = if transaction.secrecy_requested() {
        format!("{} (GM only)", transaction.campaign().wording().title(section))
    } else {
        transaction.section_title(&note.path, section)
    };
    transaction.append(&note.path, &title, &transaction.literal_text(text))
}

/// Such as ` on Day 5, evening`. It is empty where the table keeps no story days.
pub fn on_day(transaction: &Transaction) -> String {
    if !transaction.campaign().keeps_story_days() {
        return String::new();
    }
    format!(" on {}", transaction.view().describe().day_and_time())
}

/// The folder that the settings name, or else the one that holds the latest session.
fn folder_for_new_note(transaction: &Transaction) -> String {
    let configured = transaction.settings().folder_for(Kind::Session);
    let view = transaction.narrator_view();
    let sessions = view.sessions();
    let in_use = sessions.latest_note().and_then(|row| ancestors(&row.path).next());
    let is_of_one_session = |folder: &str| SessionName::parse(last_part(folder)).stated_number.is_some();
    match in_use {
        Some(folder) if configured == Kind::Session.default_folder() && !is_of_one_session(folder) => {
            folder.to_owned()
        }
        _ => configured,
    }
}
