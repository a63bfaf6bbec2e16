use std::slice;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::{ensure_living, relationships, required_line};
use crate::engine::bookkeeping::logs;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::fields::Lookup;
use crate::model::{Kind, Property};

/// Record a visit, which raises the NPC's tier by one
///
/// Only the first visit of a story day raises it; later ones are recorded.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SpendTimeWith {
    /// The NPC
    pub npc: String,
    /// What they did together
    pub activity: String,
    /// Who visits; the main PC if left out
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
        let visitors = match &self.pc {
            Some(name) => transaction.find_all(slice::from_ref(name), &[Kind::Pc])?,
            None => vec![transaction.find_pc(None, "pc")?],
        };
        ensure_living(&npc, "be visited")?;
        let today = transaction.now()?.day;

        let (mut shifts, mut visits) = (Vec::new(), Vec::new());
        // The name `party` also stands for companions, who pay no visits.
        for pc in visitors.iter().filter(|visitor| visitor.kind == Kind::Pc) {
            let (shift, summary) = record_visit(transaction, &npc, pc, &activity, today)?;
            shifts.push(shift);
            visits.push(summary);
        }
        relationships::record_shifts(transaction, &npc, &shifts, Some(&activity))?;
        Ok(visits.join("; "))
    }
}

/// Records one PC's visit, and returns its shift and its summary.
fn record_visit(
    transaction: &mut Transaction,
    npc: &Arc<Record>,
    pc: &Arc<Record>,
    activity: &str,
    today: i64,
) -> Result<(relationships::TierShift, String)> {
    ensure_living(pc, "pay a visit")?;
    let is_repeat = last_visit_was_on(transaction, npc, pc, today);
    let delta = if is_repeat { 0 } else { 1 };
    let shift = relationships::shift_tier(transaction, npc, pc, delta)?;
    transaction.put(
        &npc.path,
        &shift.entry_path.clone().then(Property::LastVisitDay),
        Some(today.into()),
        false,
    )?;

    let visit = format!("{} spent time with {}", pc.name, npc.name);
    let tier = transaction.settings().describe_tier(shift.after);
    logs::note_downtime(transaction, &format!("{visit}: {activity} → {tier}"))?;
    let summary =
        if is_repeat { format!("{visit} again today; still {tier}") } else { format!("{visit} → {tier}") };
    Ok((shift, summary))
}

/// True if `pc` visited `npc` on `day`. A secret visit counts only for another secret call.
fn last_visit_was_on(transaction: &Transaction, npc: &Arc<Record>, pc: &Record, day: i64) -> bool {
    let npc = transaction.unredacted(npc);
    let is_recorded_in = |property: Property| {
        let entry = transaction.gm_view().entry_about(&npc, property, pc);
        entry.is_some_and(|entry| entry.int(Property::LastVisitDay) == Some(day))
    };
    is_recorded_in(Property::Relationships)
        || (transaction.secrecy_requested() && is_recorded_in(Property::GmRelationships))
}
