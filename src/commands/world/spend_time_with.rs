use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::{ensure_living, regard, required_line};
use crate::engine::bookkeeping::logs;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::fields::Lookup;
use crate::model::Kind;

/// Record a visit, which raises the NPC's tier by one
///
/// Only the first visit of a story day raises it; later ones are recorded.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SpendTimeWith {
    /// The NPC
    pub npc: String,
    /// What they did together
    pub activity: String,
    /// The focal or only PC if left out
    pub pc: Option<String>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for SpendTimeWith {
    const SPEC: CommandSpec =
        CommandSpec::new("spend_time_with", &["npc"], r#"gareth --activity "Read him his sister's letters""#);

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let npc = transaction.find(&self.npc, &[Kind::Npc])?;
        let activity = required_line(&self.activity, "activity")?;
        let pcs = match &self.pc {
            Some(name) => transaction.find_all(std::slice::from_ref(name), &[Kind::Pc])?,
            None => vec![transaction.find_pc(None, "pc")?],
        };
        ensure_living(&npc, "be visited")?;
        let today = transaction.now()?.day;
        let mut said = Vec::new();
        for pc in pcs.iter().filter(|pc| pc.kind == Kind::Pc) {
            ensure_living(pc, "pay a visit")?;
            let whole = transaction.unredacted(&npc);
            let entries = ["relationships", "gm_relationships"]
                .into_iter()
                .take(1 + usize::from(transaction.secrecy_requested()));
            let met = entries
                .filter_map(|key| transaction.campaign().gm().entry_about(&whole, key, pc))
                .any(|entry| entry.int("last_visit_day") == Some(today));
            let shifted = regard::shift(transaction, &npc, pc, i64::from(!met), Some(&activity))?;
            transaction.put(&npc.path, &shifted.entry.then("last_visit_day"), Some(today.into()), false)?;
            let tier = transaction.campaign().settings().tier_words(shifted.after);
            logs::note_downtime(
                transaction,
                &format!("{} spent time with {}: {activity} → {tier}", pc.name, npc.name),
            )?;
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
