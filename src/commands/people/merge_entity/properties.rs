//! Merges the properties of two notes, and removes the duplicate references that the merge leaves.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;

use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::engine::visibility::View;
use crate::error::Result;
use crate::markdown::fields::{self, Key, Lookup, normalised_key, same_key};
use crate::markdown::{Note, literal};
use crate::model::{Kind, Property, reference};
use crate::storage::change::FieldPath;

/// Properties that describe one note, and are never copied to another.
const NEVER_COPIED: [Property; 6] = [
    Property::Type,
    Property::Name,
    Property::Title,
    Property::Anonymous,
    Property::Companion,
    Property::NextTickDay,
];

/// Lists that should name a note only once, or once for each `kind`.
const REFERENCE_LISTS: [Property; 10] = [
    Property::Relationships,
    Property::GmRelationships,
    Property::Links,
    Property::GmLinks,
    Property::Holders,
    Property::Involves,
    Property::KnownBy,
    Property::About,
    Property::Present,
    Property::Nearby,
];

/// Copies the source's properties to the target. Returns a Markdown bullet for each value that conflicts.
pub fn merge(
    transaction: &mut Transaction,
    source_note: &Note,
    source: &Record,
    target: &Arc<Record>,
) -> Result<Vec<String>> {
    let mut bullets = Vec::new();
    let translated = transaction.gm_view().record(&source.path);
    for (key, value) in source_note.fields() {
        let ours = transaction.in_our_names(&source.path, &FieldPath::of(key));
        let value = translated.as_ref().and_then(|source| ours.get(&source.fields)).unwrap_or(value);
        let Some(conflict) = merge_property(transaction, target, ours.key(), value)? else { continue };
        let public_part = transaction.campaign().redact_property(&source.path, key, &conflict);
        let text = literal::line(&format!("{key}: {}", fields::display(&conflict)));
        bullets.push(if public_part == Some(conflict) {
            format!("- {text}")
        } else {
            format!("- %% {text} %%")
        });
    }
    Ok(bullets)
}

/// Copies one property to the target. Returns the part of `value` that could not be copied, if any.
fn merge_property(
    transaction: &mut Transaction,
    original_target: &Arc<Record>,
    key: &str,
    value: &Value,
) -> Result<Option<Value>> {
    let target = transaction.unredacted(original_target);
    let target_value = target.value(key);
    let is_empty = fields::list(value).is_empty();
    if is_empty || same_key(key, Property::LastUpdated) || fields::same_value(target_value, Some(value)) {
        return Ok(None);
    }

    // Half of one clock does not fit half of another, and the same goes for hit points.
    let has_hit_points = original_target.value(Property::HpMax).is_some()
        || original_target.value(Property::HpCurrent).is_some();
    let would_mix_pairs = (normalised_key(key).starts_with("clock_") && target.clock().is_some())
        || (normalised_key(key).starts_with("hp_") && has_hit_points);
    if would_mix_pairs || NEVER_COPIED.iter().any(|property| same_key(key, *property)) {
        return Ok(Some(value.clone()));
    }

    let path = FieldPath::of(key);
    let mut conflicts = Vec::new();
    match (target_value, value) {
        (None, _) => transaction.put(&target.path, &path, Some(value.clone()), false)?,
        (Some(Value::Object(_)), Value::Object(slots)) if same_key(key, Property::Inventory) => {
            for (slot, items) in slots {
                conflicts.extend(merge_list(transaction, &target, &path.clone().then(slot), items)?);
            }
        }
        (Some(Value::Object(_)), _) => return Ok(Some(value.clone())),
        (Some(Value::Array(_)), _) | (_, Value::Array(_)) => {
            conflicts = merge_list(transaction, &target, &path, value)?
        }
        _ => return Ok(Some(value.clone())),
    }
    Ok(if conflicts.is_empty() { None } else { Some(conflicts.into()) })
}

/// Adds entries to a list of the target. Returns those for which it has another entry on the same subject.
fn merge_list(
    transaction: &mut Transaction,
    target: &Record,
    list: &FieldPath,
    entries: &Value,
) -> Result<Vec<Value>> {
    // Two equal inventory entries may be two items, so the second is not dropped in silence.
    let is_inventory = list.key() == Property::Inventory.key();
    let mut conflicts = Vec::new();
    for entry in fields::list(entries) {
        match list.clone().item(entry).get(&target.fields) {
            None => transaction.add(target, list, entry.clone())?,
            Some(existing) if fields::equivalent(existing, entry) && !is_inventory => {}
            Some(_) => conflicts.push(entry.clone()),
        }
    }
    Ok(conflicts)
}

/// After a merge, a list that named both notes names the target twice, and the target may name itself.
/// Removes those entries from every note, hidden ones included.
pub fn remove_duplicate_references(transaction: &mut Transaction, target: &Record) -> Result<()> {
    for note in transaction.gm_view().referrers(target, Kind::ANY) {
        transaction.apply_side_effect(&note, |transaction| {
            transaction.with_gm_access(|transaction| remove_duplicates_in_note(transaction, &note, target))
        })?;
    }
    Ok(())
}

fn remove_duplicates_in_note(transaction: &mut Transaction, note: &Record, target: &Record) -> Result<()> {
    for property in REFERENCE_LISTS {
        let (remaining, duplicates) = split_duplicates(&transaction.gm_view(), note, property, target);
        if duplicates.is_empty() {
            continue;
        }
        transaction.put(&note.path, &FieldPath::of(property), Some(remaining.into()), false)?;
        // A map holds more than a name, such as a tier, so the Chronicle keeps a copy.
        for entry in duplicates.iter().filter(|entry| entry.is_object()) {
            transaction.chronicle(
                note,
                &format!("before the merge, {property} also held {}", fields::display(entry)),
            )?;
        }
    }
    Ok(())
}

/// Splits a list into the entries that stay, and the needless references to `target`.
fn split_duplicates(
    view: &View<'_>,
    note: &Record,
    property: Property,
    target: &Record,
) -> (Vec<Value>, Vec<Value>) {
    let is_also_present = property == Property::Nearby && view.refers(note, Property::Present, target);
    let mut kinds_seen = HashSet::new();
    note.list(property).iter().cloned().partition(|entry| {
        let names_target = reference::in_value(entry).len() == 1 && view.value_refers_to(note, entry, target);
        if !names_target {
            return true;
        }
        let is_first_of_its_kind = kinds_seen.insert(entry.text(Property::Kind));
        is_first_of_its_kind && note != target && !is_also_present
    })
}
