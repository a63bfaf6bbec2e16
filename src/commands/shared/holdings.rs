//! Amounts and things changing hands. An item note's `owner` and its holder's inventory change together.

use std::sync::Arc;

use rust_decimal::Decimal;
use serde_json::{Value, json};

use crate::commands::shared::clocks;
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::engine::visibility::View;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::{self, Lookup};
use crate::markdown::words::name_key;
use crate::model::belongings::{Belonging, Resource, Slot};
use crate::model::{Kind, Vocabulary};
use crate::storage::change::FieldPath;

/// Moves an amount by `delta`, and says how it went. Hit points clamp; overspending is refused.
pub fn adjust(
    transaction: &mut Transaction,
    who: &Record,
    resource: &Resource,
    delta: Decimal,
) -> Result<String> {
    let inexact = || {
        Error::new(Code::InvalidValue, format!("`{delta}` cannot be added to {} exactly", resource.current))
            .with_hint("use at most 15 digits")
    };
    if resource.keys[0] == "spell_slots" && !delta.is_integer() {
        return Err(Error::new(Code::InvalidValue, format!("`{delta}` is not a number of slots"))
            .with_hint("use a whole number"));
    }
    let wanted = resource.current.checked_add(delta).ok_or_else(inexact)?;
    if wanted < Decimal::ZERO && delta < Decimal::ZERO && resource.name != "hp" {
        return Err(Error::new(
            Code::NotEnough,
            format!("{} has {} {}, and cannot spend {}", who.name, resource.current, resource.name, -delta),
        )
        .in_file(&who.path)
        .with_hint("spend less, or record the debt with `add-thread --owed-by`"));
    }
    let after = Resource {
        current: wanted.min(resource.max.unwrap_or(wanted)).max(Decimal::ZERO),
        ..resource.clone()
    };
    let path = FieldPath::of_keys(&resource.keys);
    if after.current != resource.current {
        // An amount that stood at its maximum unwritten gets written first, so that the delta is true.
        if path.get(&who.fields).is_none() && !resource.current.is_zero() {
            transaction.as_bookkeeping(|transaction| {
                transaction.put(&who.path, &path, fields::number(resource.current), false)
            })?;
        }
        transaction.put(&who.path, &path, Some(fields::number(after.current).ok_or_else(inexact)?), true)?;
    }
    Ok(format!("{}: {} {} → {}", who.name, resource.name, resource.current.normalize(), after.amount_words()))
}

/// Someone's gold, which is 0 if they keep none.
pub fn gold(transaction: &Transaction, who: &Record) -> Result<Resource> {
    clocks::ensure_readable(transaction, who, &["gold"])?;
    let purse = Resource::all(&who.fields).into_iter().find(|own| own.name == "gold" && own.keys.len() == 1);
    Ok(purse.unwrap_or(Resource {
        name: "gold".to_owned(),
        keys: vec!["gold".to_owned()],
        current: Decimal::ZERO,
        max: None,
    }))
}

/// What is being moved: an item note, or plain words.
pub struct Thing {
    pub note: Option<Arc<Record>>,
    pub words: String,
}

impl Thing {
    pub fn of_note(note: &Arc<Record>) -> Self {
        Self { note: Some(note.clone()), words: note.name.clone() }
    }

    /// The entries of an inventory that are this thing.
    pub fn held_by(&self, view: &View<'_>, holder: &Record) -> Vec<Belonging> {
        let wanted = name_key(&self.words);
        let same_words = |held: &Belonging| {
            let own = name_key(&held.words());
            let is_plural = |long: &str, short: &str| {
                long.strip_prefix(short).is_some_and(|end| end == "s" || end == "es")
            };
            own == wanted || is_plural(&own, &wanted) || is_plural(&wanted, &own)
        };
        let is_it = |held: &Belonging| match &self.note {
            Some(note) => view.value_names(holder, &held.entry, note),
            None => same_words(held),
        };
        Belonging::all(&holder.fields).into_iter().filter(is_it).collect()
    }
}

fn list_of(slot: Option<&str>) -> FieldPath {
    slot.map_or(FieldPath::of("inventory"), |slot| FieldPath::of("inventory").then(slot))
}

/// Takes up to `quantity` of one entry, and gives how many it took.
pub fn take(transaction: &mut Transaction, holder: &Record, held: &Belonging, quantity: i64) -> Result<i64> {
    let list = list_of(held.slot.as_deref());
    if quantity < held.quantity() {
        let path = transaction.entry_path(holder, &list, &held.entry).then("quantity");
        transaction.put(&holder.path, &path, Some((held.quantity() - quantity).into()), true)?;
        return Ok(quantity);
    }
    transaction.remove(holder, &list, &held.entry)?;
    Ok(held.quantity())
}

/// Puts things in an inventory, on the pile of their like if there is one. `details` holds any
/// `condition`, `notes` or keys of a person's own.
pub fn give(
    transaction: &mut Transaction,
    holder: &Arc<Record>,
    thing: &Thing,
    quantity: i64,
    slot: Slot,
    details: &crate::markdown::Fields,
) -> Result<()> {
    let holder = transaction.reload(holder);
    let has_slots = holder
        .value("inventory")
        .is_none_or(|inventory| inventory.is_object() || fields::list(inventory).is_empty());
    let list = list_of(has_slots.then_some(slot.word()));
    let is_pile = |held: &Belonging| {
        held.slot.as_deref().is_none_or(|own| fields::same_key(own, slot.word()))
            && held.entry.value("condition") == details.value("condition")
    };
    let pile = thing.held_by(&transaction.view(), &holder).into_iter().find(is_pile);
    let item = match (&pile, &thing.note) {
        (Some(pile), _) => pile.item().into(),
        (None, Some(note)) => transaction.reference_like(list.get(&holder.fields), note),
        (None, None) => Value::from(thing.words.clone()),
    };
    let total = quantity.saturating_add(pile.as_ref().map_or(0, Belonging::quantity));
    let mut entry = pile
        .as_ref()
        .map(|pile| pile.entry.clone())
        .filter(Value::is_object)
        .unwrap_or_else(|| json!({"item": item}));
    for (key, value) in details {
        let joined = entry
            .text(key)
            .filter(|old| *value != old.as_str())
            .map(|old| format!("{old}; {}", fields::display(value)));
        entry[key] = joined.map_or_else(|| value.clone(), Value::from);
    }
    let Some(pile) = pile else {
        if total != 1 {
            entry["quantity"] = total.into();
        }
        return transaction.add(&holder, &list, if total == 1 && details.is_empty() { item } else { entry });
    };
    let path = transaction.entry_path(&holder, &list, &pile.entry);
    if entry == pile.entry && entry.int("quantity").is_some() {
        return transaction.put(&holder.path, &path.then("quantity"), Some(total.into()), true);
    }
    entry["quantity"] = total.into();
    transaction.set(&holder, &path, Some(entry))
}

/// Takes an item note out of every inventory but `keeper`'s, hidden ones included.
pub fn withdraw(transaction: &mut Transaction, item: &Arc<Record>, keeper: Option<&Record>) -> Result<()> {
    let holders = transaction.campaign().gm().referrers(item, Kind::ACTORS);
    for holder in holders.iter().filter(|holder| keeper.is_none_or(|keeper| keeper.path != holder.path)) {
        for held in Thing::of_note(item).held_by(&transaction.campaign().gm(), holder) {
            transaction.apply_side_effect(holder, |transaction| {
                take(transaction, holder, &held, i64::MAX).map(drop)
            })?;
        }
    }
    Ok(())
}

/// Records in an item's note who has it, and where.
pub fn set_owner(
    transaction: &mut Transaction,
    item: &Arc<Record>,
    owner: Option<(&Record, Slot)>,
) -> Result<()> {
    let item = transaction.reload(item);
    match owner {
        Some((owner, slot)) => transaction
            .set_reference(&item, "owner", owner)
            .and_then(|()| transaction.set_key(&item, "location", slot)),
        None if Slot::read(&*item, "location").is_some() => {
            transaction.unset(&item, "owner").and_then(|()| transaction.unset(&item, "location"))
        }
        None => transaction.unset(&item, "owner"),
    }
}

/// After an item's `owner` was set directly.
pub fn follow_owner(transaction: &mut Transaction, item: &Arc<Record>) -> Result<()> {
    let owner = transaction.view().referenced_by_property(item, "owner").into_iter().next();
    withdraw(transaction, item, owner.as_deref())?;
    let Some(owner) = owner.filter(|owner| {
        Thing::of_note(item).held_by(&transaction.campaign().gm(), &transaction.unredacted(owner)).is_empty()
    }) else {
        return Ok(());
    };
    let slot = Slot::read(&**item, "location").unwrap_or(Slot::Carried);
    if item.secret {
        // The entry refers to a secret note, so it is hidden as soon as it is there.
        transaction.mark_secret();
    }
    give(transaction, &owner, &Thing::of_note(item), 1, slot, &crate::markdown::Fields::new())
}

/// After an inventory was edited directly.
pub fn follow_inventory(
    transaction: &mut Transaction,
    before: &[Belonging],
    holder: &Arc<Record>,
) -> Result<()> {
    let items = |transaction: &Transaction, held: &[Belonging]| -> Vec<(Arc<Record>, Slot)> {
        let view = transaction.view();
        let item = |held: &Belonging| {
            let row = view
                .targets(holder, &held.entry, &[Kind::Item])
                .into_iter()
                .find(|row| row.kind == Kind::Item)?;
            Some((
                view.record(&row.path)?,
                held.slot.as_deref().and_then(Slot::parse).unwrap_or(Slot::Carried),
            ))
        };
        held.iter().filter_map(item).collect()
    };
    let (had, has) = (items(transaction, before), items(transaction, &Belonging::all(&holder.fields)));
    for (item, _) in had.iter().filter(|(item, _)| has.iter().all(|(kept, _)| kept != item)) {
        if transaction.view().refers(item, "owner", holder) {
            set_owner(transaction, item, None)?;
        }
    }
    for (item, slot) in has.iter().filter(|held| !had.contains(held)) {
        withdraw(transaction, item, Some(holder))?;
        set_owner(transaction, item, Some((holder, *slot)))?;
    }
    Ok(())
}
