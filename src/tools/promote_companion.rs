use schemars::JsonSchema;
use serde::Deserialize;

use super::shared::ensure_living;
use crate::change::FieldPath;
use crate::draft::Draft;
use crate::error::{Code, Error, Result};
use crate::note::fields::Lookup;
use crate::story::{Kind, Tier};
use crate::tool::{Spec, WriteTool};

/// Have an NPC at +3 join the party, or leave it
#[derive(Deserialize, JsonSchema)]
pub struct PromoteCompanion {
    npc: String,
    /// They leave the party
    #[serde(default)]
    dismiss: bool,
}

impl WriteTool for PromoteCompanion {
    const SPEC: Spec = Spec::new(
        "promote_companion",
        &["npc"],
        r#"marlena --reason "She shuts the shop and brings her crossbow""#,
    )
    .needing_reason();

    fn plan(&self, draft: &mut Draft) -> Result<String> {
        let npc = draft.find(&self.npc, &[Kind::Npc])?;
        if npc.flag("companion") != self.dismiss {
            return Ok(format!(
                "{} is {} companion",
                npc.name,
                if self.dismiss { "no" } else { "already a" }
            ));
        }
        if self.dismiss {
            draft.unset(&npc, "companion")?;
            draft.chronicle(&npc, "leaves the party")?;
            return Ok(format!("{} leaves the party", npc.name));
        }
        ensure_living(&npc, "join the party")?;
        let view = draft.view();
        let closest =
            view.pcs().into_iter().map(|pc| (view.regard(&npc, &pc).tier, pc)).max_by_key(|(tier, _)| *tier);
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
            view.history_with(&npc, &pc),
            view.scene_note()
                .filter(|scene| !scene.list("present").is_empty() && !view.refers(scene, "present", &npc)),
        );
        let joins_scene =
            scene.filter(|scene| !view.refers(scene, "nearby", &npc) && view.refers(scene, "present", &pc));
        draft.follows_from(history.last());
        draft.set_key(&npc, "companion", true)?;
        draft.chronicle(&npc, "joins the party")?;
        if let Some(scene) = joins_scene {
            draft.add(
                &scene,
                &FieldPath::of("present"),
                draft.reference_like(scene.value("present"), &npc),
            )?;
        }
        Ok(format!("{} joins the party", npc.name))
    }
}
