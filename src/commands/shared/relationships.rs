//! Changes the tier of one side of a relationship.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::engine::visibility::View;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::fields::Lookup;
use crate::model::tier::Disposition;
use crate::model::{Kind, Property, Tier, Vocabulary, chronicle_wording};
use crate::storage::change::FieldPath;

/// One tier that has moved.
pub struct TierShift {
    pub toward: Arc<Record>,
    /// The path to the relationship's entry, which the shift creates if it is missing.
    pub entry_path: FieldPath,
    pub before: Tier,
    pub after: Tier,
}

/// Moves the tier of `who` toward another by `delta`. The caller must then call [`record_shifts`].
///
/// A secret call on a public note changes `gm_relationships`, which holds what someone really feels.
pub fn shift_tier(
    transaction: &mut Transaction,
    who: &Arc<Record>,
    toward: &Arc<Record>,
    delta: i64,
) -> Result<TierShift> {
    if who == toward {
        return Err(Error::new(Code::RuledOut, format!("{} cannot have a tier toward themself", who.name))
            .with_hint(Hint::new("name the other side in {}", [hint::argument("toward")])));
    }
    let is_hidden_side = transaction.secrecy_requested() && !who.secret;
    let (view, who, property) = if is_hidden_side {
        (transaction.gm_view(), transaction.unredacted(who), Property::GmRelationships)
    } else {
        (transaction.view(), transaction.reload(who), Property::Relationships)
    };
    let old_entry = view.entry_about(&who, property, toward).filter(|entry| entry.is_object());
    if old_entry
        .is_some_and(|entry| entry.value(Property::Tier).is_some() && entry.int(Property::Tier).is_none())
    {
        return Err(Error::new(
            Code::BrokenNote,
            format!("the tier toward {} is not a whole number", toward.name),
        )
        .in_file(&who.path)
        .with_hint("write a number from -3 to 3"));
    }
    let public_tier = view.people().relationship(&who, toward).tier;
    let before = old_entry.and_then(|entry| entry.int(Property::Tier)).map_or(public_tier, Tier::clamped);
    let after = before.shifted(delta);

    let list = FieldPath::of(property);
    let new_entry = json!({Property::Toward: transaction.link(toward), Property::Tier: before.value()});
    let entry_path = transaction.entry_path(&who, &list, old_entry.unwrap_or(&new_entry));
    let tier_path = entry_path.clone().then(Property::Tier);
    // The ledger records the shift as a delta, so an implied starting tier has to be written first.
    transaction.as_bookkeeping(|transaction| match old_entry {
        None => transaction.add(&who, &list, new_entry),
        Some(entry) if entry.value(Property::Tier).is_some() => Ok(()),
        Some(_) => transaction.put(&who.path, &tier_path, Some(before.value().into()), false),
    })?;
    transaction.put(&who.path, &tier_path, Some(after.value().into()), true)?;

    let shift = TierShift { toward: toward.clone(), entry_path, before, after };
    if !is_hidden_side {
        sync_disposition(transaction, &who, toward, after)?;
        report_consequences(transaction, &who, toward, &shift);
    }
    Ok(shift)
}

/// Writes one line into the Chronicle of `who` for all the tiers that moved for one reason.
pub fn record_shifts(
    transaction: &mut Transaction,
    who: &Record,
    shifts: &[TierShift],
    reason: Option<&str>,
) -> Result<()> {
    if shifts.is_empty() {
        return Ok(());
    }
    let moves: Vec<_> =
        shifts.iter().map(|shift| (transaction.link(&shift.toward), shift.before, shift.after)).collect();
    transaction.chronicle_on(who, transaction.now()?.day, &chronicle_wording::tiers_moved(&moves), reason)
}

/// In a campaign with one PC, `disposition` describes the tier toward that PC, so the two must agree.
fn sync_disposition(
    transaction: &mut Transaction,
    who: &Record,
    toward: &Arc<Record>,
    tier: Tier,
) -> Result<()> {
    let Some(disposition) = Disposition::read(who, Property::Disposition) else { return Ok(()) };
    if disposition.fits(tier) || transaction.narrator_view().people().pcs() != [toward.clone()] {
        return Ok(());
    }
    transaction
        .as_bookkeeping(|transaction| transaction.set_key(who, Property::Disposition, Disposition::of(tier)))
}

/// Reports what the new tier unlocks, and suggests a next call at either end of the scale.
fn report_consequences(transaction: &mut Transaction, who: &Record, toward: &Record, shift: &TierShift) {
    let is_alive = !who.status.is_gone();
    let changed_toward_pc = shift.before != shift.after && toward.kind == Kind::Pc;
    if changed_toward_pc && is_alive {
        let unlocks = transaction.settings().tier_unlocks(shift.after);
        transaction.report_effect(format!("For {}, {} now {unlocks}", toward.name, who.name));
    }
    if shift.after <= Tier::HOSTILE && is_alive {
        suggest_hostile_thread(transaction, who, toward);
    }
    if changed_toward_pc
        && shift.after == Tier::BONDED
        && who.kind == Kind::Npc
        && !who.flag(Property::Companion)
    {
        let reason = transaction.reason().unwrap_or_else(|| "They are bonded".to_owned());
        let args = json!({"npc": who.id(), "reason": reason});
        transaction.suggest(format!("{} could join the party", who.name), "promote_companion", args);
    }
}

/// True if the call is one that [`suggest_hostile_thread`] offered, and a later call of the batch has opened
/// such a thread.
pub fn is_thread_opened_since(view: &View<'_>, tool: &str, args: &Value) -> bool {
    if tool != "add_thread" {
        return false;
    }
    let sides: Vec<_> =
        args.texts("involves").iter().filter_map(|id| view.resolve(id, Kind::ACTORS).ok()).collect();
    matches!(&sides[..], [enemy, target] if view.threads().share_a_thread(enemy, target))
}

/// Suggests a thread for what an enemy will do, unless an open thread involves both sides already.
fn suggest_hostile_thread(transaction: &mut Transaction, enemy: &Record, target: &Record) {
    let view = transaction.view_for_messages();
    if view.threads().share_a_thread(enemy, target) {
        return;
    }
    let place = view.record(&enemy.path).and_then(|enemy| view.names_in_property(&enemy, Property::Location));
    let at_place = place.map(|place| format!(" at {place}")).unwrap_or_default();
    let cause = transaction.reason().map(|reason| format!(": {reason}")).unwrap_or_default();
    let args = json!({
        "name": format!("{} moves against {}", enemy.name, target.name),
        "description": format!("{}{at_place} is working against {}{cause}", enemy.name, target.name),
        "involves": [enemy.id(), target.id()],
        "segments": 6,
    });
    let explanation = format!("{} is hostile, and no thread says what they will do", enemy.name);
    transaction.suggest(explanation, "add_thread", args);
}
