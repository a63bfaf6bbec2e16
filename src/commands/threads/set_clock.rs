use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::assign;
use crate::commands::shared::clocks;
use crate::commands::shared::terms::{self, ClockTerms};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::model::Kind;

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
        let resized = terms::resize(transaction, &thread, self.segments, self.filled, true)?;
        let said = terms::assign(transaction, &thread, self.terms.given(), false)?;
        if resized.is_some()
            && transaction.reload(&thread).clock().is_some_and(|clock| clock.is_full())
            && thread.kind.is_thread()
            && !thread.status.is_closed()
        {
            clocks::announce_due(transaction, &thread);
        }
        Ok(assign::summary(&thread, &[Vec::from_iter(resized), said].concat()))
    }
}
