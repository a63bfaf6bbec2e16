use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::clocks;
use crate::commands::shared::downtime::DowntimeLog;
use crate::commands::shared::properties::NoteAge;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::model::Kind;

/// Fill segments of a thread's clock
///
/// A full clock stays DUE in every context until the thread is resolved or the clock is reset.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct AdvanceClock {
    /// The thread's name or id
    pub thread: String,
    /// Segments to fill (1); negative winds back
    pub segments: Option<i64>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for AdvanceClock {
    const SPEC: CommandSpec = CommandSpec::new(
        "advance_clock",
        &["thread", "segments"],
        r#"missing-shipment --reason "The crates left by night""#,
    )
    .needing_reason();

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let is_project = transaction.view().candidates(&self.thread, Kind::THREADS).is_empty()
            && !transaction.view().candidates(&self.thread, &[Kind::Project]).is_empty();
        let kinds = if is_project && transaction.is_models_call { Kind::CLOCKED } else { Kind::THREADS };
        let thread = transaction.find(&self.thread, kinds)?;
        let thread = clocks::assume_clock(transaction, &thread, NoteAge::Existing)?;
        let downtime = DowntimeLog::find(transaction);
        clocks::advance(transaction, &thread, self.segments.unwrap_or(1), &downtime)
    }
}
