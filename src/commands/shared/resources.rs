//! Spends and gains amounts, such as gold, hit points and spell slots.

use rust_decimal::Decimal;
use serde_json::Value;

use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::amount::{Amount, AmountError};
use crate::markdown::edit;
use crate::markdown::fields::Key;
use crate::markdown::words::name_key;
use crate::model::belongings::{Resource, UnreadableResource};
use crate::model::dialect::is_amount;
use crate::model::{Kind, Property, Vocabulary};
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
    ensure_point_is_clear(transaction, who, resource)?;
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
        return Err(Error::new(Code::NotEnough, message).in_file(&who.path).with_hint(
            Hint::from("spend less")
                .or(Hint::new("record the debt with {}", [hint::tool("add_thread").flag("owed_by")])),
        ));
    }

    let after = clamp(sum, resource.max);
    if after != before {
        let path = FieldPath::of_keys(&resource.keys);
        // A note that gives only a maximum is read as full. The ledger's delta needs that value written first.
        if path.get(&who.fields).is_none() && !before.is_zero() {
            transaction.as_bookkeeping(|transaction| {
                transaction.put(&who.path, &path, resource.written.with_value(before), false)
            })?;
        }
        let number = resource.written.with_value(after).ok_or_else(inexact)?;
        transaction.put(&who.path, &path, Some(number), true)?;
    }
    let adjusted = Resource { current: after, ..resource.clone() };
    Ok(format!(
        "{}: {} {} → {}",
        who.name,
        resource.name,
        resource.written.spell(before),
        adjusted.amount_text()
    ))
}

/// True if the note has an amount of this name, readable or not.
pub fn is_tracked(who: &Record, name: &str) -> bool {
    Resource::read_all(&who.fields).iter().any(|amount| match amount {
        Ok(amount) => amount.name == name,
        Err(amount) => amount.name == name,
    })
}

pub fn is_word_for_gold(name: &str) -> bool {
    let words = ["gold", "gp", "gold piece", "gold pieces", "gold coin", "gold coins", "coins", "money"];
    words.contains(&name_key(name).as_str())
}

/// Like [`adjust`], for gold. If a note does not track gold, an NPC's spending or a model's change to it goes
/// only in the Chronicle: one payment is not all that they have. A PC's count starts with their first gain,
/// and only a model may spend before then.
pub fn adjust_gold(transaction: &mut Transaction, who: &Record, delta: Decimal) -> Result<String> {
    let gold = gold(transaction, who)?;
    let (is_spending, is_model) = (delta < Decimal::ZERO, transaction.is_models_call);
    let may_go_uncounted =
        if who.kind == Kind::Pc { is_spending && is_model } else { is_spending || is_model };
    if may_go_uncounted && !is_tracked(who, &gold.name) {
        return record_untracked(transaction, who, &gold.name, delta);
    }
    adjust(transaction, who, &gold, delta)
}

/// Writes a change to an amount that the note does not have into its Chronicle, and returns it as a phrase.
pub fn record_untracked(
    transaction: &mut Transaction,
    who: &Record,
    name: &str,
    delta: Decimal,
) -> Result<String> {
    let verb = if delta < Decimal::ZERO { "loses" } else { "gains" };
    let change = format!("{verb} {} {name}", delta.abs().normalize());
    transaction.chronicle(who, &change)?;
    if who.kind == Kind::Pc {
        let path = match name {
            HIT_POINTS => Property::HpCurrent.to_string(),
            _ if name == Property::Gold.key() => name.to_owned(),
            _ => format!("{}.{name}", Property::Resources),
        };
        let set = hint::tool("update_pc").on("pc", who.id()).setting(&path, "N");
        let message = format!("{} has no count of {name}, so this is only in the Chronicle", who.name);
        transaction.advise("not-tracked", message, Hint::new("{} starts one", [set]));
    }
    Ok(format!("{} {change} (not tracked)", who.name))
}

/// Returns `amount`, limited to `max` and never negative.
pub fn clamp(amount: Decimal, max: Option<Decimal>) -> Decimal {
    amount.min(max.unwrap_or(amount)).max(Decimal::ZERO)
}

/// Returns someone's gold, which is 0 if their note lists none.
fn gold(transaction: &Transaction, who: &Record) -> Result<Resource> {
    let name = Property::Gold.key();
    let is_top_level_gold =
        |other: &str, keys: &[String]| other == name && keys[0] != Property::Resources.key();
    ensure_readable(transaction, who, Property::Gold, is_top_level_gold)?;
    let listed =
        Resource::all(&who.fields).into_iter().find(|gold| is_top_level_gold(&gold.name, &gold.keys));
    listed.map_or_else(|| start_at_zero(transaction, who, name, vec![name.to_owned()]), Ok)
}

/// Returns a zero amount for a name that the note does not list. Refuses if the note's text mentions that
/// amount in a form that cannot be read.
pub fn start_at_zero(
    transaction: &Transaction,
    who: &Record,
    name: &str,
    keys: Vec<String>,
) -> Result<Resource> {
    if let Some(file) = transaction.file(&who.path)?
        && let Some(note) = transaction.campaign().translator(&who.path, &file)
        && let Some((line, words)) = note.line_naming(name)
    {
        let message =
            format!("the note names `{words}`, but not with one number that can be read as {}'s", who.name);
        return Err(Error::new(Code::BrokenNote, message).in_file(&who.path).at_line(line).with_hint(
            Hint::new(
                "say how much there is first, with {}",
                [hint::tool("update_entity").setting(&keys.join("."), "N")],
            ),
        ));
    }
    Ok(Resource::none_of(name, keys))
}

/// Refuses a number such as `1.250` inside a map. YAML reads it as a decimal, but the point may separate
/// thousands.
fn ensure_point_is_clear(transaction: &Transaction, who: &Record, resource: &Resource) -> Result<()> {
    if let Some(value) =
        FieldPath::of_keys(&resource.keys).get(&who.fields).filter(|_| resource.keys.len() > 1)
        && let Some(file) = transaction.file(&who.path)?
        && let Some(note) = transaction.campaign().translator(&who.path, &file)
        && let Some(digits) = note.unclear_digits(&resource.keys[0], value)
    {
        let message = format!("`{digits}` cannot be counted with, since {}", AmountError::UnclearSeparator);
        return Err(Error::new(Code::BrokenNote, message)
            .in_file(&who.path)
            .at_line(note.line_of(&resource.keys[0]))
            .with_hint("write thousands without the point, as in `1250`"));
    }
    Ok(())
}

/// When a bare number is set at `path`, returns the path and value to write so that the existing amount keeps
/// its key, unit, remark and digit grouping. Returns `None` if there is nothing to keep.
pub fn set_in_place(who: &Record, path: &FieldPath, value: &Value) -> Option<(FieldPath, Value)> {
    let new = Amount::read(value).ok().filter(Amount::is_bare)?.value;
    let path_of = |name: &str| {
        let mut resources = Resource::all(&who.fields).into_iter();
        let found = resources.find(|found| found.name == name && found.keys.len() == 1)?;
        Some(FieldPath::of_keys(&found.keys))
    };
    let amount_at = |path: &FieldPath| Amount::read(path.get(&who.fields)?).ok();
    let path = match Property::parse(path.key())? {
        Property::Gold if path.is_top_level() => path_of(Property::Gold.key())?,
        Property::HpCurrent if path.is_top_level() => path_of(HIT_POINTS)?,
        Property::HpMax if path.get(&who.fields).is_none() => {
            let path = path_of(HIT_POINTS)?;
            return amount_at(&path)?.with_max(new).map(|value| (path, value));
        }
        Property::Resources | Property::SpellSlots => path.clone(),
        _ if is_amount(path.key()) => path.clone(),
        _ => return None,
    };
    let kept = amount_at(&path)?.with_value(new)?;
    Some((path, if kept.is_number() { value.clone() } else { kept }))
}

/// Refuses if `property` has broken YAML, or if the resource whose name and keys pass `is_wanted` has no number.
pub fn ensure_readable(
    transaction: &Transaction,
    who: &Record,
    property: Property,
    is_wanted: impl Fn(&str, &[String]) -> bool,
) -> Result<()> {
    let Some(file) = transaction.file(&who.path)? else { return Ok(()) };
    edit::ensure_writable(&file.note, Some(property.key())).map_err(|error| error.in_file(&who.path))?;
    let unreadable =
        Resource::unreadable(&who.fields).into_iter().find(|found| is_wanted(&found.name, &found.keys));
    let Some(UnreadableResource { keys, text, cause, .. }) = unreadable else { return Ok(()) };
    Err(Error::new(
        Code::BrokenNote,
        format!("`{}` is not a number: `{text}` cannot be counted with, since {cause}", keys.join(".")),
    )
    .in_file(&who.path)
    .at_line(transaction.campaign().line_of(&who.path, &file, &keys[0]))
    .with_hint("write one number there, such as `40`, `1,250` or `40 gp`"))
}
