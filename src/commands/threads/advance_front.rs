use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::clocks;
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
        let (by, day, reason) =
            (self.segments.unwrap_or(1), transaction.view().now().day, transaction.reason());
        let threads = transaction.campaign().gm().threads().of_front(&front);
        let shown = transaction.view_for_messages().threads().of_front(&front);
        for thread in shown
            .iter()
            .filter(|thread| !transaction.view().threads().thread((*thread).clone()).due.is_empty())
            .collect::<Vec<_>>()
        {
            transaction.link_cause(thread.last_due_line().as_ref());
        }
        let mut said = Vec::new();
        for thread in threads.iter().filter(|thread| thread.status.is_live() && thread.clock().is_some()) {
            transaction.apply_side_effect(thread, |transaction| {
                let before = clocks::running_clock(transaction, thread)?;
                let moved = clocks::move_clock(
                    transaction,
                    thread,
                    before,
                    before.advanced(by),
                    day,
                    reason.as_deref(),
                )?;
                if shown.contains(thread) {
                    said.push(moved)
                } else {
                    transaction.with_gm_access(|transaction| transaction.report_effect(moved))
                }
                Ok(())
            })?;
        }
        // The front's own line is written whatever its clocks do, so the receipt cannot tell of hidden ones.
        transaction.chronicle(
            &front,
            &format!("{} by {}", if by < 0 { "set back" } else { "advanced" }, by.unsigned_abs()),
        )?;
        Ok(if said.is_empty() {
            format!("{} moves", front.name)
        } else {
            format!("{}: {}", front.name, said.join("; "))
        })
    }
}
