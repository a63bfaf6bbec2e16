//! Describes edits to properties in short phrases, for summaries and Chronicle lines.

use serde_json::Value;

use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::markdown::{fields, link, plain};
use crate::storage::change::Op;

/// The longest that a value may be in a phrase, and that an old and a new value may be together.
const MAX_VALUE_LENGTH: usize = 60;

/// The change to one path, with values as text. A value is `None` if it is absent or secret.
struct PropertyChange {
    path: String,
    before: Option<String>,
    after: Option<String>,
    is_list_entry: bool,
}

impl PropertyChange {
    /// Returns `None` if neither value may be shown.
    fn describe(self) -> Option<String> {
        let path = self.path;
        Some(match (self.before, self.after) {
            (Some(before), Some(after)) if before.len() + after.len() <= MAX_VALUE_LENGTH => {
                format!("{path} {before} → {after}")
            }
            (None, Some(after)) if self.is_list_entry => format!("{path} gains {after}"),
            (Some(before), None) if self.is_list_entry => format!("{path} loses {before}"),
            (_, Some(after)) => format!("{path} → {after}"),
            (Some(_), None) => format!("{path} removed"),
            (None, None) => return None,
        })
    }
}

/// Returns a phrase for each property edit from index `first_change` on, without bookkeeping or secrets.
///
/// Edits in a row to the same property make one phrase, from the first value to the last.
pub fn describe_since(transaction: &Transaction, first_change: usize) -> Vec<String> {
    let view = transaction.view_for_messages();
    let mut changes: Vec<PropertyChange> = Vec::new();
    for change in transaction.changes()[first_change..].iter().filter(|change| !change.is_bookkeeping) {
        let Op::Field(edit) = &change.op else { continue };
        let visible_text = |value: &Option<Value>| {
            let visible_value = view.redact_value(&change.note, &edit.path, value.as_ref()?)?;
            Some(short_text(&visible_value))
        };
        let path = edit.path.to_string();
        let after = visible_text(&edit.after);
        match changes.last_mut() {
            Some(previous) if !previous.is_list_entry && previous.path == path => previous.after = after,
            _ => changes.push(PropertyChange {
                path,
                before: visible_text(&edit.before),
                after,
                is_list_entry: edit.path.ends_at_item(),
            }),
        }
    }
    changes.into_iter().filter_map(PropertyChange::describe).collect()
}

fn short_text(value: &Value) -> String {
    let text = link::strip_links(&fields::display(value));
    plain::shortened(&plain::one_line(&text), MAX_VALUE_LENGTH)
}

/// Returns the summary of a call that made these changes to a note, such as `Jake: gold 15 → 10`.
pub fn change_summary(note: &Record, changes: &[String]) -> String {
    if changes.is_empty() {
        return format!("{} is as it was", note.name);
    }
    format!("{}: {}", note.name, changes.join("; "))
}
