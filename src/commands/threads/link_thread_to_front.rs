use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::{clocks, is_default};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::model::{Kind, Property};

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
        let thread = transaction.find(&self.thread, Kind::THREADS)?;
        let front = transaction.find(&self.front, &[Kind::Front])?;
        let is_linked = transaction.view().refers(&thread, Property::Front, &front);
        if self.remove && !is_linked {
            return Err(Error::new(Code::NotHeld, format!("{} is not under {}", thread.name, front.name))
                .in_file(&thread.source_path)
                .with_hint(Hint::new("{} gives its front", [hint::tool("show").on("name", thread.id())])));
        }
        if !self.remove && is_linked {
            return Ok(format!("{} is under {} already", thread.name, front.name));
        }

        if self.remove {
            transaction.unset(&thread, Property::Front)?;
        } else {
            transaction.set_reference(&thread, Property::Front, &front)?;
        }
        clocks::schedule_next_tick(transaction, &thread)?;
        let verb = if self.remove { "leaves" } else { "joins" };
        transaction.chronicle(&thread, &format!("{verb} the front {}", transaction.link(&front)))?;
        Ok(format!("{} {verb} {}", thread.name, front.name))
    }
}
