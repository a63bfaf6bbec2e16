use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::{ensure_living, is_default, scenes};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::engine::visibility::View;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::fields::Lookup;
use crate::model::{Kind, Property, Tier};

/// Have an NPC at +3 join the party, or leave it
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct PromoteCompanion {
    /// The NPC
    pub npc: String,
    /// They leave the party
    #[serde(default, skip_serializing_if = "is_default")]
    pub dismiss: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for PromoteCompanion {
    const SPEC: CommandSpec = CommandSpec::new(
        "promote_companion",
        &["npc"],
        r#"marlena --reason "She shuts the shop and brings her crossbow""#,
    )
    .needing_reason();

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let npc = transaction.find(&self.npc, &[Kind::Npc])?;
        if self.dismiss { dismiss(transaction, &npc) } else { promote(transaction, &npc) }
    }
}

fn dismiss(transaction: &mut Transaction, npc: &Record) -> Result<String> {
    if !npc.flag(Property::Companion) {
        return Ok(format!("{} is no companion", npc.name));
    }
    transaction.unset(npc, Property::Companion)?;
    transaction.chronicle(npc, "leaves the party")?;
    Ok(format!("{} leaves the party", npc.name))
}

fn promote(transaction: &mut Transaction, npc: &Record) -> Result<String> {
    if npc.flag(Property::Companion) {
        return Ok(format!("{} is already a companion", npc.name));
    }
    ensure_living(npc, "join the party")?;
    let view = transaction.view();
    let pc = bonded_pc(&view, npc)?;
    let history = view.people().history_with(npc, &pc);
    // The NPC joins the PC in the scene, unless they are present or nearby already.
    let scene_to_join = view.scenes().note().filter(|scene| {
        view.refers(scene, Property::Present, &pc)
            && !view.refers(scene, Property::Present, npc)
            && !view.refers(scene, Property::Nearby, npc)
    });

    transaction.link_cause(history.last());
    transaction.set_key(npc, Property::Companion, true)?;
    transaction.chronicle(npc, "joins the party")?;
    if let Some(scene) = scene_to_join {
        scenes::add_person(transaction, &scene, npc)?;
    }
    Ok(format!("{} joins the party", npc.name))
}

/// Returns a PC toward whom the NPC has the highest tier of the scale, and refuses if there is none.
fn bonded_pc(view: &View<'_>, npc: &Record) -> Result<Arc<Record>> {
    let tier_toward = |pc: &Arc<Record>| view.people().relationship(npc, pc).tier;
    let closest_pc = view.people().pcs().into_iter().max_by_key(tier_toward);
    let best_tier = closest_pc.as_ref().map(tier_toward).unwrap_or_default();
    if let Some(pc) = closest_pc
        && best_tier == Tier::BONDED
    {
        return Ok(pc);
    }
    let actual = view.settings().describe_tier(best_tier);
    let required = view.settings().describe_tier(Tier::BONDED);
    Err(Error::new(
        Code::RuledOut,
        format!("{} is {actual} at best, and a companion must be {required}", npc.name),
    )
    .in_file(&npc.path)
    .with_hint(
        Hint::new("earn it with {}", [hint::tool("update_relationship")])
            .or(Hint::new("with {}", [hint::tool("spend_time_with")]))
            .and(Hint::new("{} brings them along for a scene", [hint::tool("set_scene").flag("enter")])),
    ))
}
