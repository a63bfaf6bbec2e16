//! Mends the slips in a model's claims that have only one sensible reading, so that they need no repair.

use std::sync::Arc;

use rust_decimal::Decimal;
use serde_json::Value;

use super::change_kinds::{
    ADJUST_RESOURCE, ADVANCE_CLOCK, ARRIVAL, DESCRIBE, INJURY, MOVE_ITEM, NAMED, NEW_PC, NEW_PLACE,
    RESOLVE_THREAD, UPDATE_PC, WORK_ON_PROJECT,
};
use super::claim::{Claim, Objection};
use super::mending_names::{self, is_part_of};
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::markdown::fields::Lookup;
use crate::markdown::words::name_key;
use crate::model::belongings::Resource;
use crate::model::{Kind, Property};

pub(super) const GOLD: &str = "gold";
const HP: &str = "hp";
const AMOUNT_SYNONYMS: [(&str, &[&str]); 2] = [
    (GOLD, &[GOLD, "gp", "coin", "coins", "money", "gold pieces", "gold coins"]),
    (HP, &[HP, "hit points", "health", "hp current"]),
];

/// `view` is the campaign before the turn.
pub fn mend(view: &View<'_>, claims: &mut [Claim]) {
    mending_names::mend(view, claims);
    for claim in claims.iter_mut().filter(|claim| claim.is_kept()) {
        correct_kind(view, claim);
        correct_amounts(view, claim);
        claim.unsure |= replaces_a_name(view, claim);
        if is_already_so(view, claim) {
            claim.reject(Objection::AlreadySo);
        }
    }
    let sales: Vec<Claim> =
        claims.iter().filter(|claim| claim.is_kept() && claim.kind == MOVE_ITEM).cloned().collect();
    for claim in claims.iter_mut().filter(|claim| claim.is_kept()) {
        if sales.iter().any(|sale| is_price_of(view, claim, sale)) {
            claim.reject(Objection::Repeated);
        }
    }
}

/// The one note that an argument names.
fn note(view: &View<'_>, claim: &Claim, argument: &str, kinds: &[Kind]) -> Option<Arc<Record>> {
    view.resolve_if_known(&claim.args.text(argument)?, kinds).ok()?
}

/// Changes a claim's kind to suit the note that it names. For example, `advance_clock` on a project becomes
/// `work_on_project`, and `update_pc` on an NPC becomes `injury`.
fn correct_kind(view: &View<'_>, claim: &mut Claim) {
    let is_only = |argument: &str, kinds: &[Kind], others: &[Kind]| {
        note(view, claim, argument, kinds).is_some() && note(view, claim, argument, others).is_none()
    };
    let (kind, renamed) = match claim.kind.as_str() {
        ADVANCE_CLOCK if is_only("thread", &[Kind::Project], Kind::THREADS) => {
            (WORK_ON_PROJECT, [("thread", "project"), ("segments", "effort")])
        }
        WORK_ON_PROJECT if is_only("project", Kind::THREADS, &[Kind::Project]) => {
            (ADVANCE_CLOCK, [("project", "thread"), ("effort", "segments")])
        }
        UPDATE_PC if is_only("pc", &[Kind::Npc], &[Kind::Pc]) => {
            let edits = (claim.args.texts("add_condition"), claim.args.texts("remove_condition"));
            let (argument, condition) = match (edits.0.as_slice(), edits.1.as_slice()) {
                ([added], []) => ("add_condition", added),
                ([], [removed]) => ("remove_condition", removed),
                _ => return,
            };
            claim.args[argument] = condition.as_str().into();
            if edits.0.is_empty() {
                claim.args.insert("healed".to_owned(), true.into());
            }
            (INJURY, [("pc", "who"), (argument, "injury")])
        }
        _ => return,
    };
    kind.clone_into(&mut claim.kind);
    for (old, new) in renamed {
        if let Some(value) = claim.args.shift_remove(old) {
            claim.args.insert(new.to_owned(), value);
        }
    }
}

/// True if the note has the amount, even one that cannot be read.
pub(super) fn tracks(who: &Record, amount: &str) -> bool {
    let names = Resource::read_all(&who.fields).into_iter().map(|resource| match resource {
        Ok(resource) => resource.name,
        Err(unreadable) => unreadable.name,
    });
    names.map(|name| name_key(&name)).any(|name| name == amount)
}

/// Reads `coins` as gold, and leaves out gold and hit points where the game does not count them. A PC who
/// gains gold starts to count it.
fn correct_amounts(view: &View<'_>, claim: &mut Claim) {
    if claim.kind == MOVE_ITEM && note(view, claim, "to", &[Kind::Pc]).is_some_and(|pc| !tracks(&pc, GOLD)) {
        claim.args.shift_remove("price");
    }
    if claim.kind != ADJUST_RESOURCE {
        return;
    }
    let Some(who) = note(view, claim, "who", Kind::ACTORS) else { return };
    let word = name_key(&claim.args.text("resource").unwrap_or_default());
    if tracks(&who, &word) {
        return;
    }
    let Some((amount, _)) = AMOUNT_SYNONYMS.into_iter().find(|(_, words)| words.contains(&word.as_str()))
    else {
        return;
    };
    claim.args["resource"] = Value::from(amount);
    let is_gain = claim.args.amount("delta").is_some_and(|delta| delta > Decimal::ZERO);
    let starts_a_purse = who.kind == Kind::Pc && amount == GOLD && is_gain;
    if !tracks(&who, amount) && !starts_a_purse {
        claim.reject(Objection::Untracked);
    }
}

/// True if the claim would replace the name of someone who is not anonymous. Adding a surname does not.
fn replaces_a_name(view: &View<'_>, claim: &Claim) -> bool {
    let name = claim.args.text("name").unwrap_or_default();
    claim.kind == NAMED
        && note(view, claim, "who", Kind::PEOPLE)
            .is_some_and(|who| !who.flag(Property::Anonymous) && !is_part_of(&who.name, &name))
}

/// Takes out of a description what the note says already. Returns true if the claim then adds nothing.
fn is_already_so(view: &View<'_>, claim: &mut Claim) -> bool {
    let name = claim.args.text("name").unwrap_or_default();
    let has_note = |kind: Kind| view.resolve_whole_name(&name, &[kind]).is_ok_and(|note| note.is_some());
    match claim.kind.as_str() {
        NEW_PLACE => has_note(Kind::Location),
        NEW_PC => has_note(Kind::Pc),
        ARRIVAL => note(view, claim, "name", Kind::PEOPLE)
            .is_some_and(|who| who.kind == Kind::Pc && view.scenes().current().present.contains(&who)),
        NAMED => note(view, claim, "who", Kind::PEOPLE)
            .is_some_and(|who| !who.flag(Property::Anonymous) && is_part_of(&name, &who.name)),
        RESOLVE_THREAD => {
            note(view, claim, "thread", Kind::THREADS).is_some_and(|thread| thread.status.is_closed())
        }
        DESCRIBE => {
            let known = note(view, claim, "name", Kind::ANY).map(|note| name_key(&note.body));
            claim.args.retain(|argument, value| {
                let text = name_key(value.as_str().unwrap_or_default());
                let is_known = known.as_ref().is_some_and(|known| known.contains(&format!(" {text}")));
                argument == "name" || text.is_empty() || !is_known
            });
            claim.args.len() == 1
        }
        _ => false,
    }
}

/// True if `payment` moves the very gold that the price of `sale` moves.
fn is_price_of(view: &View<'_>, payment: &Claim, sale: &Claim) -> bool {
    let (Some(price), Some(delta)) = (sale.args.amount("price"), payment.args.amount("delta")) else {
        return false;
    };
    let who = note(view, payment, "who", Kind::ACTORS);
    let side = if delta < Decimal::ZERO { "to" } else { "from" };
    payment.kind == ADJUST_RESOURCE
        && payment.args.text("resource").is_some_and(|amount| name_key(&amount) == GOLD)
        && delta.abs() == price
        && who.is_some()
        && who == note(view, sale, side, Kind::ACTORS)
}
