//! What else must change when a property is set directly. Someone who dies, for example, leaves the scene.

use std::sync::Arc;

use super::NoteAge;
use crate::commands::shared::{clocks, inventory, resources, scenes};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::amount::Amount;
use crate::markdown::fields::Lookup;
use crate::model::belongings::Belonging;
use crate::model::{Kind, Property};

/// If the hit points or their maximum changed, keeps `hp_current` between 0 and `hp_max`.
pub fn clamp_hit_points(transaction: &mut Transaction, before: &Record, after: &Record) -> Result<()> {
    let changed = |property: Property| before.value(property) != after.value(property);
    let amount = |property: Property| Amount::read(after.value(property)?).ok();
    let key = if after.list(Property::HpCurrent).is_empty() { Property::Hp } else { Property::HpCurrent };
    if let Some(hit_points) = amount(key)
        && (changed(key) || changed(Property::HpMax))
    {
        let max = hit_points.max.or_else(|| Some(amount(Property::HpMax)?.value));
        let clamped = resources::clamp(hit_points.value, max);
        transaction.set_given(after, key, hit_points.with_value(clamped))?;
    }
    Ok(())
}

/// Brings inventories, the scene and the next tick into line with a note that went from `before` to `after`.
pub fn apply(
    transaction: &mut Transaction,
    before: &Record,
    after: &Arc<Record>,
    age: NoteAge,
) -> Result<()> {
    let changed = |property: Property| before.value(property) != after.value(property);
    if after.kind == Kind::Item && changed(Property::Owner) {
        inventory::sync_inventories(transaction, after)?;
    }
    if changed(Property::Inventory) {
        inventory::sync_owners(transaction, after, &Belonging::all(&before.fields))?;
    }
    if after.kind.is_person() && after.status.is_gone() && !before.status.is_gone() {
        scenes::remove_person(transaction, after)?;
        warn_of_open_threads(transaction, after);
    }
    if after.kind == Kind::Pc && changed(Property::Location) && age == NoteAge::Existing {
        scenes::follow_pc(transaction, after)?;
    }
    let is_reopened = before.status.is_closed() && !after.status.is_closed();
    let pace_restarts = changed(Property::DaysPerSegment) || changed(Property::Front) || is_reopened;
    if Kind::CLOCKED.contains(&after.kind) && pace_restarts {
        clocks::schedule_next_tick(transaction, after)?;
    }
    Ok(())
}

fn warn_of_open_threads(transaction: &mut Transaction, deceased: &Record) {
    let path = deceased.path.clone();
    transaction.warn_while("dead-in-thread", move |view| {
        let deceased = view.record(&path).filter(|who| who.status.is_gone())?;
        let mut threads = view.threads().live();
        threads.retain(|thread| view.threads().involves(&thread.record, &deceased));
        let names: Vec<&str> = threads.iter().map(|thread| thread.record.name.as_str()).collect();
        (!names.is_empty()).then(|| format!("{} still has a part in: {}", deceased.name, names.join("; ")))
    });
}
