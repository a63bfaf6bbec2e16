use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::model::thread::Outcome;
use crate::model::{Kind, Status};
use serde_json::json;

/// Close a thread; a promise or debt closes as kept, broken or forgiven
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ResolveThread {
    /// The thread
    pub thread: String,
    /// resolved, or kept for a promise, if left out
    pub outcome: Option<Outcome>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for ResolveThread {
    const SPEC: CommandSpec = CommandSpec::new(
        "resolve_thread",
        &["thread"],
        r#"missing-shipment --reason "The crates are back in Marlena's cellar""#,
    )
    .needing_reason();

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let thread = transaction.find(&self.thread, Kind::THREADS)?;
        if thread.status.is_closed() {
            return Err(Error::new(Code::RuledOut, format!("{} is {} already", thread.name, thread.status))
                .in_file(&thread.source_path)
                .with_hint(format!("reopen it with `update-thread {} --status active`", thread.id())));
        }
        if !transaction.view().threads().thread(thread.clone()).due.is_empty() {
            transaction.link_cause(thread.last_due_line().as_ref());
        }
        let outcome =
            self.outcome.unwrap_or(if thread.is_promise() { Outcome::Kept } else { Outcome::Resolved });
        transaction.set_key(
            &thread,
            "status",
            if matches!(outcome, Outcome::Failed | Outcome::Broken) {
                Status::Failed
            } else {
                Status::Resolved
            },
        )?;
        if !matches!(outcome, Outcome::Resolved | Outcome::Failed) {
            transaction.set_key(&thread, "outcome", outcome)?;
        }
        if !transaction.is_secret() || thread.secret {
            transaction.as_bookkeeping(|transaction| {
                transaction.set_given(
                    &thread,
                    "resolution",
                    transaction.reason().map(|reason| crate::markdown::plain::disarmed(&reason)),
                )
            })?;
        }
        transaction.chronicle(&thread, &outcome.to_string())?;
        offer_consequences(transaction, &thread, outcome);
        Ok(format!("{}: {outcome}", thread.name))
    }
}

fn offer_consequences(transaction: &mut Transaction, thread: &Record, outcome: Outcome) {
    let view = transaction.view_for_messages();
    let Some(thread) = view.record(&thread.path) else { return };
    let sides = view
        .referenced_by_property(&thread, "owed_to")
        .into_iter()
        .zip(view.referenced_by_property(&thread, "owed_by"))
        .next();
    let front = view
        .threads()
        .front_of(&thread)
        .filter(|front| front.status.is_live() && matches!(outcome, Outcome::Failed | Outcome::Broken));
    if let (Some((to, by)), Outcome::Kept | Outcome::Broken) =
        (sides.filter(|(to, _)| !to.status.is_gone()), outcome)
    {
        let args = json!({
            "npc": to.id(),
            "delta": if outcome == Outcome::Kept { 1 } else { -1 },
            "toward": by.id(),
            "reason": transaction.reason(),
        });
        transaction.suggest(
            format!("{} will remember that it was {outcome}", to.name),
            "update_relationship",
            args,
        );
    }
    if let Some(front) = front {
        transaction.suggest(
            format!("{} gains by it", front.name),
            "advance_front",
            json!({"front": front.id(), "reason": transaction.reason()}),
        );
    }
}
