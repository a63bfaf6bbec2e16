use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::clocks;
use crate::commands::shared::properties::{NoteAge, PropertyUpdates, change_summary};
use crate::commands::shared::thread_terms::ClockTerms;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::model::{Clock, Kind};

/// Give a thread a clock, or resize or reset the one it has
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SetClock {
    /// The thread
    pub thread: String,
    /// 2 to 12; usually 4, 6 or 8
    pub segments: i64,
    /// As it was if left out; 0 resets
    pub filled: Option<i64>,
    /// The pace and consequences of the clock
    #[serde(flatten)]
    pub terms: ClockTerms,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for SetClock {
    const SPEC: CommandSpec = CommandSpec::new(
        "set_clock",
        &["thread", "segments"],
        r#"missing-shipment 8 --filled 2 --if-filled "The cargo sails""#,
    );

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let thread = transaction.find(&self.thread, Kind::CLOCKED)?;
        let clock_change =
            clocks::resize(transaction, &thread, self.segments, self.filled, NoteAge::Existing)?;
        let mut updates = PropertyUpdates::default();
        self.terms.add_to(&mut updates);
        let term_changes = updates.apply(transaction, &thread, NoteAge::Existing)?;

        let is_full = transaction.reload(&thread).clock().is_some_and(Clock::is_full);
        if clock_change.is_some() && is_full && thread.kind.is_thread() && !thread.status.is_closed() {
            clocks::announce_due(transaction, &thread);
        }
        let changes: Vec<String> = clock_change.into_iter().chain(term_changes).collect();
        Ok(change_summary(&thread, &changes))
    }
}
