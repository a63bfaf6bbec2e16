use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::clocks;
use crate::commands::shared::downtime::DowntimeLog;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::model::Kind;

/// Advance every live clock in a front, as one event
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct AdvanceFront {
    /// The front
    pub front: String,
    /// Segments to fill (1); negative winds back
    pub segments: Option<i64>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for AdvanceFront {
    const SPEC: CommandSpec = CommandSpec::new(
        "advance_front",
        &["front", "segments"],
        r#"scarlet-syndicate --reason "Jake spent the week in the library""#,
    )
    .needing_reason();

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let front = transaction.find(&self.front, &[Kind::Front])?;
        let segments = self.segments.unwrap_or(1);
        let all_threads = transaction.gm_view().threads().of_front(&front);
        let visible_threads = transaction.view_for_messages().threads().of_front(&front);
        for thread in &visible_threads {
            clocks::link_cause_if_due(transaction, thread);
        }

        let downtime = DowntimeLog::find(transaction);
        let mut visible_moves = Vec::new();
        for thread in all_threads.iter().filter(|thread| thread.status.is_live() && thread.clock().is_some())
        {
            transaction.apply_side_effect(thread, |transaction| {
                let clock_move = clocks::advance(transaction, thread, segments, &downtime)?;
                if visible_threads.contains(thread) {
                    visible_moves.push(clock_move);
                } else {
                    transaction.with_gm_access(|transaction| transaction.report_effect(clock_move));
                }
                Ok(())
            })?;
        }

        // Written even if no clock moved. Otherwise the receipt would show whether the front has secret clocks.
        let verb = if segments < 0 { "set back" } else { "advanced" };
        transaction.chronicle(&front, &format!("{verb} by {}", segments.unsigned_abs()))?;
        if visible_moves.is_empty() {
            return Ok(format!("{} moves", front.name));
        }
        Ok(format!("{}: {}", front.name, visible_moves.join("; ")))
    }
}
