use schemars::JsonSchema;
use serde::Deserialize;

use crate::commands::shared::clocks;
use crate::engine::command::{CommandSpec, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::model::Kind;

/// Put a thread under a front, or take it out
#[derive(Deserialize, JsonSchema)]
pub struct LinkThreadToFront {
    thread: String,
    front: String,
    /// Take it out
    #[serde(default)]
    remove: bool,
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
