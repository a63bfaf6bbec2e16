use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::clocks;
use crate::commands::shared::is_default;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::model::Kind;

/// Put a thread under a front, or take it out
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct LinkThreadToFront {
    /// The thread
    pub thread: String,
    /// The front
    pub front: String,
    /// Take it out
    #[serde(default, skip_serializing_if = "is_default")]
    pub remove: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for LinkThreadToFront {
    const SPEC: CommandSpec =
        CommandSpec::new("link_thread_to_front", &["thread", "front"], "two-favours scarlet-syndicate");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let (thread, front) =
            (transaction.find(&self.thread, Kind::THREADS)?, transaction.find(&self.front, &[Kind::Front])?);
        match (self.remove, transaction.view().refers(&thread, "front", &front)) {
            (false, true) => return Ok(format!("{} is under {} already", thread.name, front.name)),
            (false, false) => transaction.set_reference(&thread, "front", &front)?,
            (true, true) => transaction.unset(&thread, "front")?,
            (true, false) => {
                return Err(Error::new(
                    Code::NotHeld,
                    format!("{} is not under {}", thread.name, front.name),
                )
                .in_file(&thread.source_path)
                .with_hint(format!("`show {}` gives its front", thread.id())));
            }
        }
        let verb = if self.remove { "leaves" } else { "joins" };
        clocks::restart_pace(transaction, &thread)?;
        transaction.chronicle(&thread, &format!("{verb} the front {}", transaction.link(&front)))?;
        Ok(format!("{} {verb} {}", thread.name, front.name))
    }
}
