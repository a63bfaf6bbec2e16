use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::ensure_living;
use crate::commands::shared::is_default;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::Lookup;
use crate::model::{Kind, Tier};
use crate::storage::change::FieldPath;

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
        if npc.flag("companion") != self.dismiss {
            return Ok(format!(
                "{} is {} companion",
                npc.name,
                if self.dismiss { "no" } else { "already a" }
            ));
        }
        if self.dismiss {
            transaction.unset(&npc, "companion")?;
            transaction.chronicle(&npc, "leaves the party")?;
            return Ok(format!("{} leaves the party", npc.name));
        }
        ensure_living(&npc, "join the party")?;
        let view = transaction.view();
        let closest = view
            .people()
            .pcs()
            .into_iter()
            .map(|pc| (view.people().relationship(&npc, &pc).tier, pc))
            .max_by_key(|(tier, _)| *tier);
        let tier = closest.as_ref().map(|(tier, _)| *tier).unwrap_or_default();
        let Some((_, pc)) = closest.filter(|_| tier == Tier::BONDED) else {
            let words = |tier| view.settings().tier_words(tier);
            return Err(Error::new(
                Code::RuledOut,
                format!(
                    "{} is {} at best, and a companion must be {}",
                    npc.name,
                    words(tier),
                    words(Tier::BONDED)
                ),
            )
            .in_file(&npc.path)
            .with_hint("earn it with `update-relationship` or `spend-time-with`"));
        };
        let (history, scene) = (
            view.people().history_with(&npc, &pc),
            view.scenes()
                .note()
                .filter(|scene| !scene.list("present").is_empty() && !view.refers(scene, "present", &npc)),
        );
        let joins_scene =
            scene.filter(|scene| !view.refers(scene, "nearby", &npc) && view.refers(scene, "present", &pc));
        transaction.link_cause(history.last());
        transaction.set_key(&npc, "companion", true)?;
        transaction.chronicle(&npc, "joins the party")?;
        if let Some(scene) = joins_scene {
            transaction.add(
                &scene,
                &FieldPath::of("present"),
                transaction.reference_like(scene.value("present"), &npc),
            )?;
        }
        Ok(format!("{} joins the party", npc.name))
    }
}
