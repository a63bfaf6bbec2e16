//! Works out which item a call means, and whether the giver can give it.

use std::sync::Arc;

use crate::commands::shared::inventory::{self, Item};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::fields::Lookup;
use crate::markdown::words::name_key;
use crate::model::belongings::Belonging;
use crate::model::{Kind, Property};

/// A name whose similarity to one in the giver's inventory is at least this, from 0 to 1, may be a
/// misspelling.
const TYPO_LIKENESS: f64 = 0.8;

/// Returns the item that a call names. An entry in the giver's inventory wins over an item note that the
/// giver does not hold.
pub fn find_item(transaction: &mut Transaction, name: String, giver: Option<&Arc<Record>>) -> Result<Item> {
    let item = find_by_whole_name(transaction, name.clone(), giver)?;
    let Some(giver) = giver else { return Ok(item) };
    if !item.entries_in(&transaction.view(), giver).is_empty()
        || item_note_names_giver(transaction, giver, &item)
    {
        return Ok(item);
    }
    let Some(full_name) = inventory::full_name(giver, &name)? else { return Ok(item) };
    find_by_whole_name(transaction, full_name, Some(giver))
}

fn find_by_whole_name(
    transaction: &mut Transaction,
    name: String,
    giver: Option<&Arc<Record>>,
) -> Result<Item> {
    let plain_item = Item { note: None, name };
    let view = transaction.view();
    if let Some(giver) = giver
        && let Some(belonging) = plain_item.entries_in(&view, giver).first()
        && view.targets(giver, &belonging.subject(), &[Kind::Item]).is_empty()
    {
        return Ok(plain_item);
    }
    let note = transaction.find_if_known(&plain_item.name, &[Kind::Item])?;
    Ok(note.as_ref().map_or(plain_item, Item::from_note))
}

fn item_note_names_giver(transaction: &Transaction, giver: &Record, item: &Item) -> bool {
    let says = |note: &Arc<Record>, property: Property| transaction.view().refers(note, property, giver);
    item.note.as_ref().is_some_and(|note| says(note, Property::Owner) || says(note, Property::Location))
}

/// Refuses unless the giver's inventory has enough of the item, the item's note says that they have it, or
/// they can be assumed to have it.
///
/// The inventory of an NPC, a place or a faction is never complete. A PC's is, if they keep one.
pub fn ensure_can_give(
    transaction: &mut Transaction,
    giver: &Arc<Record>,
    item: &Item,
    quantity: i64,
    is_sale: bool,
) -> Result<()> {
    let view = transaction.view();
    let entries = item.entries_in(&view, giver);
    entries.iter().try_for_each(|entry| inventory::ensure_countable(giver, entry))?;
    let listed = entries.iter().map(Belonging::quantity).fold(0, i64::saturating_add);
    let owner = item.note.as_ref().and_then(|note| inventory::owner_of(&view, note));
    let is_merchant = is_sale && giver.kind != Kind::Pc && owner.is_none();
    if listed >= quantity || (listed == 0 && item_note_names_giver(transaction, giver, item)) || is_merchant {
        return Ok(());
    }

    let belongings = Belonging::all(&giver.fields);
    let is_misspelt = belongings.iter().any(|belonging| {
        strsim::normalized_damerau_levenshtein(&name_key(&belonging.name()), &name_key(&item.name))
            >= TYPO_LIKENESS
    });
    let keeps_no_list = transaction.is_models_call && giver.raw(Property::Inventory).is_none();
    if listed == 0 && owner.is_none() && !is_misspelt && (giver.kind != Kind::Pc || keeps_no_list) {
        transaction.report_effect(format!(
            "{}'s inventory is unchanged, since {} was never listed in it",
            giver.name, item.name
        ));
        return Ok(());
    }

    let message = if listed == 0 {
        format!("{} does not hold `{}`", giver.name, item.name)
    } else {
        format!("{} holds {listed} of `{}`, not {quantity}", giver.name, item.name)
    };
    let names: Vec<String> =
        belongings.iter().map(|belonging| belonging.name() + &belonging.details()).collect();
    let advice = match owner {
        Some(owner) if owner != *giver => format!("{} has it", owner.name).into(),
        _ if names.is_empty() => {
            Hint::new("they list nothing; leave {} out for a find", [hint::argument("from")])
        }
        None if listed == 0 => Hint::from(format!("they have: {}", names.join(", ")))
            .and(Hint::new("leave {} out to give it anyway", [hint::argument("from")])),
        _ => format!("they have: {}", names.join(", ")).into(),
    };
    Err(Error::new(Code::NotHeld, message).in_file(&giver.path).with_hint(advice))
}
