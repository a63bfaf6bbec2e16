//! Finds or creates the note of a session.

use std::sync::Arc;

use super::new_session;
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::model::Kind;
use crate::model::wording::OwnSection;

/// Returns the number that the next session will have.
pub fn next_number(transaction: &Transaction) -> Result<i64> {
    let current = transaction.now()?.session;
    // A new campaign counts as being in session 1 before that session has started.
    let is_new_campaign = current == 1 && transaction.view().sessions().latest_number() < Some(1);
    Ok(if is_new_campaign { 1 } else { current + 1 })
}

/// Returns the note of session `number`, and creates it if it is missing.
pub fn open_note(transaction: &mut Transaction, number: i64) -> Result<Arc<Record>> {
    if let Some(note) = transaction.view().sessions().note(number) {
        return Ok(note);
    }
    let path = new_session::create(transaction, number)?;
    transaction.view().resolve(&path, Kind::ANY)
}

/// Adds the caller's text to a section of a session's note. If the call is `secret`, the text goes under a
/// secret heading instead of `section`.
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
