//! Moves one side of a relationship.

use std::rc::Rc;

use serde_json::json;

use crate::change::FieldPath;
use crate::draft::Draft;
use crate::error::{Code, Error, Result};
use crate::note::fields::Lookup;
use crate::story::tier::Disposition;
use crate::story::{Kind, Tier, Vocabulary};
use crate::view::Record;
use crate::view::people::Regard;

pub struct Shifted {
    /// The path to the entry, which now exists.
    pub entry: FieldPath,
    pub before: Tier,
    pub after: Tier,
}

/// Moves how `who` regards `toward`, and writes the reason into `who`'s Chronicle.
pub fn shift(
    draft: &mut Draft,
    who: &Rc<Record>,
    toward: &Rc<Record>,
    by: i64,
    reason: Option<&str>,
) -> Result<Shifted> {
    if who == toward {
        return Err(Error::new(Code::RuledOut, format!("{} cannot have a tier toward themself", who.name))
            .with_hint("name the other side in `toward`"));
    }
    let true_side = draft.in_secret() && !who.secret;
    let key = if true_side { "gm_relationships" } else { "relationships" };
    let (view, who) =
        if true_side { (draft.campaign().gm(), draft.whole(who)) } else { (draft.view(), draft.fresh(who)) };
    let shown = view.regard(&who, toward);
    let regard = match view.entry_about(&who, key, toward).filter(|entry| entry.is_object()) {
        Some(entry) => Regard::of_entry(entry, shown.tier),
        None => Regard { entry: None, ..shown },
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
    let start = json!({"toward": draft.link(toward), "tier": before.value()});
    let entry = draft.entry_path(&who, &list, regard.entry.as_ref().unwrap_or(&start));
    match &regard.entry {
        None => draft.softly(|draft| draft.add(&who, &list, start))?,
        Some(entry) if entry.value("tier").is_some() => {}
        Some(_) => draft.softly(|draft| {
            draft.put(&who.path, &entry.clone().then("tier"), Some(before.value().into()), false)
        })?,
    }
    draft.put(&who.path, &entry.clone().then("tier"), Some(after.value().into()), true)?;
    let moved = if before == after { format!("stays {after}") } else { format!("{before} → {after}") };
    draft.chronicle_on(
        &who,
        draft.view().now().day,
        &format!("toward {} {moved}", draft.link(toward)),
        reason,
    )?;
    if !true_side {
        keep_disposition(draft, &who, toward, after)?;
        announce(draft, &who, toward, before, after);
    }
    Ok(Shifted { entry, before, after })
}

/// With one PC, `disposition` is simply how they stand with that PC, and must not contradict the tier.
fn keep_disposition(draft: &mut Draft, who: &Record, toward: &Rc<Record>, tier: Tier) -> Result<()> {
    let only_pc = draft.campaign().narrator().pcs() == [toward.clone()];
    match Disposition::read(who, "disposition").filter(|word| only_pc && !word.fits(tier)) {
        Some(_) => draft.softly(|draft| draft.set_key(who, "disposition", Disposition::of(tier))),
        None => Ok(()),
    }
}

fn announce(draft: &mut Draft, who: &Record, toward: &Record, before: Tier, after: Tier) {
    if before != after && toward.kind == Kind::Pc && !who.status.is_gone() {
        draft.tell(format!(
            "For {}, {} now {}",
            toward.name,
            who.name,
            draft.campaign().settings().tier_unlocks(after)
        ));
    }
    if after <= Tier::HOSTILE && !who.status.is_gone() && !draft.voice().share_a_thread(who, toward) {
        let view = draft.voice();
        let place = view
            .record(&who.path)
            .and_then(|who| view.phrase(&who, "location"))
            .map(|place| format!(" at {place}"));
        let cause = draft.reason().map(|reason| format!(": {reason}")).unwrap_or_default();
        let args = json!({
            "name": format!("{} moves against {}", who.name, toward.name),
            "description": format!("{}{} is working against {}{cause}", who.name, place.unwrap_or_default(), toward.name),
            "involves": [who.id(), toward.id()],
            "segments": 6,
        });
        draft.offer(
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
        let args = json!({"npc": who.id(), "reason": draft.reason().unwrap_or_else(|| "They are bonded".to_owned())});
        draft.offer(format!("{} could join the party", who.name), "promote_companion", args);
    }
}
