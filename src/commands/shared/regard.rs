//! Moves one side of a relationship.

use std::sync::Arc;

use serde_json::json;

use crate::engine::record::Record;
use crate::engine::story::people::Relationship;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::Lookup;
use crate::model::tier::Disposition;
use crate::model::{Kind, Tier, Vocabulary};
use crate::storage::change::FieldPath;

pub struct Shifted {
    /// The path to the entry, which now exists.
    pub entry: FieldPath,
    pub before: Tier,
    pub after: Tier,
}

/// Moves how `who` regards `toward`, and writes the reason into `who`'s Chronicle.
pub fn shift(
    transaction: &mut Transaction,
    who: &Arc<Record>,
    toward: &Arc<Record>,
    by: i64,
    reason: Option<&str>,
) -> Result<Shifted> {
    if who == toward {
        return Err(Error::new(Code::RuledOut, format!("{} cannot have a tier toward themself", who.name))
            .with_hint("name the other side in `toward`"));
    }
    let true_side = transaction.secrecy_requested() && !who.secret;
    let key = if true_side { "gm_relationships" } else { "relationships" };
    let (view, who) = if true_side {
        (transaction.campaign().gm(), transaction.unredacted(who))
    } else {
        (transaction.view(), transaction.reload(who))
    };
    let shown = view.people().relationship(&who, toward);
    let regard = match view.entry_about(&who, key, toward).filter(|entry| entry.is_object()) {
        Some(entry) => Relationship::of_entry(entry, shown.tier),
        None => Relationship { entry: None, ..shown },
    };
    if regard.entry.as_ref().is_some_and(|entry| entry.value("tier").is_some() && entry.int("tier").is_none())
    {
        return Err(Error::new(
            Code::BrokenNote,
            format!("the tier toward {} is not a whole number", toward.name),
        )
        .in_file(&who.path)
        .with_hint("write a number from -3 to 3"));
    }
    let (before, after) = (regard.tier, regard.tier.shifted(by));
    let list = FieldPath::of(key);
    let start = json!({"toward": transaction.link(toward), "tier": before.value()});
    let entry = transaction.entry_path(&who, &list, regard.entry.as_ref().unwrap_or(&start));
    match &regard.entry {
        None => transaction.as_bookkeeping(|transaction| transaction.add(&who, &list, start))?,
        Some(entry) if entry.value("tier").is_some() => {}
        Some(_) => transaction.as_bookkeeping(|transaction| {
            transaction.put(&who.path, &entry.clone().then("tier"), Some(before.value().into()), false)
        })?,
    }
    transaction.put(&who.path, &entry.clone().then("tier"), Some(after.value().into()), true)?;
    let moved = if before == after { format!("stays {after}") } else { format!("{before} → {after}") };
    transaction.chronicle_on(
        &who,
        transaction.view().now().day,
        &format!("toward {} {moved}", transaction.link(toward)),
        reason,
    )?;
    if !true_side {
        keep_disposition(transaction, &who, toward, after)?;
        announce(transaction, &who, toward, before, after);
    }
    Ok(Shifted { entry, before, after })
}

/// With one PC, `disposition` is simply how they stand with that PC, and must not contradict the tier.
fn keep_disposition(
    transaction: &mut Transaction,
    who: &Record,
    toward: &Arc<Record>,
    tier: Tier,
) -> Result<()> {
    let only_pc = transaction.campaign().narrator().people().pcs() == [toward.clone()];
    match Disposition::read(who, "disposition").filter(|word| only_pc && !word.fits(tier)) {
        Some(_) => transaction
            .as_bookkeeping(|transaction| transaction.set_key(who, "disposition", Disposition::of(tier))),
        None => Ok(()),
    }
}

fn announce(transaction: &mut Transaction, who: &Record, toward: &Record, before: Tier, after: Tier) {
    if before != after && toward.kind == Kind::Pc && !who.status.is_gone() {
        transaction.report_effect(format!(
            "For {}, {} now {}",
            toward.name,
            who.name,
            transaction.campaign().settings().tier_unlocks(after)
        ));
    }
    if after <= Tier::HOSTILE
        && !who.status.is_gone()
        && !transaction.view_for_messages().threads().share_a_thread(who, toward)
    {
        let view = transaction.view_for_messages();
        let place = view
            .record(&who.path)
            .and_then(|who| view.names_in_property(&who, "location"))
            .map(|place| format!(" at {place}"));
        let cause = transaction.reason().map(|reason| format!(": {reason}")).unwrap_or_default();
        let args = json!({
            "name": format!("{} moves against {}", who.name, toward.name),
            "description": format!("{}{} is working against {}{cause}", who.name, place.unwrap_or_default(), toward.name),
            "involves": [who.id(), toward.id()],
            "segments": 6,
        });
        transaction.suggest(
            format!("{} is hostile, and no thread says what they will do", who.name),
            "add_thread",
            args,
        );
    }
    if after == Tier::BONDED
        && before != after
        && who.kind == Kind::Npc
        && toward.kind == Kind::Pc
        && !who.flag("companion")
    {
        let args = json!({"npc": who.id(), "reason": transaction.reason().unwrap_or_else(|| "They are bonded".to_owned())});
        transaction.suggest(format!("{} could join the party", who.name), "promote_companion", args);
    }
}
