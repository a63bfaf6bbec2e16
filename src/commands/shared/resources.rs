//! Spends and gains amounts, such as gold, hit points and spell slots.

use rust_decimal::Decimal;

use crate::commands::shared::ensure_number_is_readable;
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::{self, Key};
use crate::model::Property;
use crate::model::belongings::Resource;
use crate::storage::change::FieldPath;

/// The name of the resource that is stored in `hp_current`.
pub const HIT_POINTS: &str = "hp";

/// Adds `delta` to an amount, up to its maximum. Overspending is refused, but hit points stop at 0.
///
/// Returns the change as a phrase, such as `Jake: gold 15 → 10`.
pub fn adjust(
    transaction: &mut Transaction,
    who: &Record,
    resource: &Resource,
    delta: Decimal,
) -> Result<String> {
    let before = resource.current;
    let inexact = || {
        Error::new(Code::InvalidValue, format!("`{delta}` cannot be added to {before} exactly"))
            .with_hint("use at most 15 digits")
    };
    if resource.keys[0] == Property::SpellSlots.key() && !delta.is_integer() {
        return Err(Error::new(Code::InvalidValue, format!("`{delta}` is not a number of slots"))
            .with_hint("use a whole number"));
    }
    let sum = before.checked_add(delta).ok_or_else(inexact)?;
    if sum < Decimal::ZERO && delta < Decimal::ZERO && resource.name != HIT_POINTS {
        let message = format!("{} has {before} {}, and cannot spend {}", who.name, resource.name, -delta);
        return Err(Error::new(Code::NotEnough, message)
            .in_file(&who.path)
            .with_hint("spend less, or record the debt with `add-thread --owed-by`"));
    }

    let after = clamp(sum, resource.max);
    if after != before {
        let path = FieldPath::of_keys(&resource.keys);
        // A note that gives only a maximum is read as full. The ledger's delta needs that value written first.
        if path.get(&who.fields).is_none() && !before.is_zero() {
            transaction.as_bookkeeping(|transaction| {
                transaction.put(&who.path, &path, fields::number(before), false)
            })?;
        }
        let number = fields::number(after).ok_or_else(inexact)?;
        transaction.put(&who.path, &path, Some(number), true)?;
    }
    let adjusted = Resource { current: after, ..resource.clone() };
    Ok(format!("{}: {} {} → {}", who.name, resource.name, before.normalize(), adjusted.amount_text()))
}

/// Returns `amount`, limited to `max` and never negative.
pub fn clamp(amount: Decimal, max: Option<Decimal>) -> Decimal {
    amount.min(max.unwrap_or(amount)).max(Decimal::ZERO)
}

/// Returns someone's gold, which is 0 if their note lists none.
pub fn gold(transaction: &Transaction, who: &Record) -> Result<Resource> {
    ensure_number_is_readable(transaction, who, Property::Gold)?;
    let name = String::from(Property::Gold);
    let is_top_level_gold = |resource: &Resource| resource.name == name && resource.keys.len() == 1;
    if let Some(gold) = Resource::all(&who.fields).into_iter().find(is_top_level_gold) {
        return Ok(gold);
    }
    Ok(Resource { keys: vec![name.clone()], name, current: Decimal::ZERO, max: None })
}
