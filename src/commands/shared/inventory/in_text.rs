//! Adds to an inventory that is kept in a note's text, as a line or as bullets. Such an inventory has no
//! slots, and its entries are plain text.

use super::quantities::{counted_neighbour, set_quantity};
use super::{Item, list_path};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::{Fields, fields, link};

/// Writes a count as `Rope x2`, or as the other entries do, and details as `Rope (frayed)`.
pub(super) fn give(
    transaction: &mut Transaction,
    holder: &Record,
    item: &Item,
    quantity: i64,
    details: &Fields,
) -> Result<()> {
    let list = list_path(None);
    let counted = |name: &str, count: i64| match counted_neighbour(holder) {
        _ if count == 1 => name.to_owned(),
        Some(neighbour) => neighbour.for_other(name, count),
        None => format!("{name} x{count}"),
    };
    let mut name = match &item.note {
        Some(note) => fields::display(&transaction.reference_like(list.get(&holder.fields), note)),
        None => item.name.clone(),
    };
    let stacks = if details.is_empty() {
        item.entries_in(&transaction.view(), holder)
    } else {
        name += &format!(" ({})", details.values().map(fields::display).collect::<Vec<_>>().join("; "));
        Item { note: None, name: link::strip_links(&name) }.entries_in(&transaction.view(), holder)
    };
    let Some(stack) = stacks.first() else {
        return transaction.add(holder, &list, counted(&name, quantity).into());
    };
    let total = quantity.saturating_add(stack.quantity());
    if stack.counted.is_some() {
        return set_quantity(transaction, holder, stack, total);
    }
    let path = transaction.entry_path(holder, &list, &stack.entry);
    transaction.set(holder, &path, Some(counted(&stack.item(), total).into()))
}
