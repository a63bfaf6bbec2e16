//! Changes how many of a thing an inventory lists, in its author's spelling.

use serde_json::json;

use super::list_path;
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::count::Counted;
use crate::markdown::fields::{self, Lookup};
use crate::model::Property;
use crate::model::belongings::Belonging;

/// True if `1 torch` should become `2 torches`. Words of other languages are left as they are.
pub fn is_english(transaction: &Transaction) -> bool {
    transaction.settings().language == "english"
}

/// Refuses an entry whose `quantity` is not a whole number, such as `some`.
pub fn ensure_countable(holder: &Record, belonging: &Belonging) -> Result<()> {
    let cause = match belonging.written_quantity() {
        Some(Err(cause)) => cause.to_string(),
        Some(Ok(amount)) if !amount.value.is_integer() => "it is not whole".to_owned(),
        _ => return Ok(()),
    };
    let quantity = belonging.entry.value(Property::Quantity).map(fields::display).unwrap_or_default();
    let message = format!("`{quantity}` is no quantity of `{}`, since {cause}", belonging.name());
    Err(Error::new(Code::BrokenNote, message).in_file(&holder.path).with_hint("write a whole number there"))
}

/// An entry such as `Torch x3`, whose way of writing a count a new entry can copy. `3 torches` does not
/// qualify, since the new name would need a plural.
pub(super) fn counted_neighbour(holder: &Record) -> Option<Counted> {
    Belonging::all(&holder.fields)
        .into_iter()
        .filter_map(|other| other.counted)
        .find(|other| !other.is_phrase())
}

/// Changes how many an entry counts, in the way that it is written.
pub(super) fn set_quantity(
    transaction: &mut Transaction,
    holder: &Record,
    belonging: &Belonging,
    quantity: i64,
) -> Result<()> {
    let path = transaction.entry_path(holder, &list_path(belonging.slot.as_deref()), &belonging.entry);
    if let Some(counted) = &belonging.counted {
        if belonging.entry.is_object() {
            return transaction.set(holder, &path, Some(json!({counted.name(): quantity})));
        }
        let entry = Some(counted.with_count(quantity, is_english(transaction)).into());
        // If the stored entry has a comment, the caller sees it without that. `set` keeps the comment.
        if path != path.parent().item(&belonging.entry) {
            return transaction.set(holder, &path, entry);
        }
        return transaction.put(&holder.path, &path, entry, true);
    }
    let written = belonging.written_quantity().and_then(std::result::Result::ok).unwrap_or_default();
    transaction.put(&holder.path, &path.then(Property::Quantity), written.with_value(quantity.into()), true)
}
