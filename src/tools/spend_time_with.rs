use schemars::JsonSchema;
use serde::Deserialize;

use super::shared::{ensure_living, regard, required_line};
use crate::draft::Draft;
use crate::error::Result;
use crate::note::fields::Lookup;
use crate::story::Kind;
use crate::tool::{Spec, WriteTool};

/// Record a visit, which raises the NPC's tier by one
///
/// Only the first visit of a story day raises it; later ones are recorded.
#[derive(Deserialize, JsonSchema)]
pub struct SpendTimeWith {
    npc: String,
    /// What they did together
    activity: String,
    /// The focal or only PC if left out
    pc: Option<String>,
}

impl WriteTool for SpendTimeWith {
    const SPEC: Spec =
        Spec::new("spend_time_with", &["npc"], r#"gareth --activity "Read him his sister's letters""#);

    fn plan(&self, draft: &mut Draft) -> Result<String> {
        let npc = draft.find(&self.npc, &[Kind::Npc])?;
        let activity = required_line(&self.activity, "activity")?;
        let pcs = match &self.pc {
            Some(name) => draft.find_all(std::slice::from_ref(name), &[Kind::Pc])?,
            None => vec![draft.find_pc(None, "pc")?],
        };
        ensure_living(&npc, "be visited")?;
        let today = draft.now()?.day;
        let mut said = Vec::new();
        for pc in pcs.iter().filter(|pc| pc.kind == Kind::Pc) {
            ensure_living(pc, "pay a visit")?;
            let whole = draft.whole(&npc);
            let entries =
                ["relationships", "gm_relationships"].into_iter().take(1 + usize::from(draft.in_secret()));
            let met = entries
                .filter_map(|key| draft.campaign().gm().entry_about(&whole, key, pc))
                .any(|entry| entry.int("last_visit_day") == Some(today));
            let shifted = regard::shift(draft, &npc, pc, i64::from(!met), Some(&activity))?;
            draft.put(&npc.path, &shifted.entry.then("last_visit_day"), Some(today.into()), false)?;
            let tier = draft.campaign().settings().tier_words(shifted.after);
            draft.note_downtime(&format!("{} spent time with {}: {activity} → {tier}", pc.name, npc.name))?;
            said.push(format!(
                "{} spent time with {}{} {tier}",
                pc.name,
                npc.name,
                if met { " again today; still" } else { " →" }
            ));
        }
        Ok(said.join("; "))
    }
}
