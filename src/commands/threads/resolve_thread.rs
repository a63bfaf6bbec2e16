use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::commands::shared::{already_so, clocks};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::literal;
use crate::model::thread::ThreadOutcome;
use crate::model::{Kind, Property, Status};

/// Close a thread; a promise or debt closes as kept, broken or forgiven
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ResolveThread {
    /// The thread
    pub thread: String,
    /// How it ended; resolved, or kept for a promise, if left out
    pub outcome: Option<ThreadOutcome>,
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
            let error = Error::new(Code::RuledOut, format!("{} is {} already", thread.name, thread.status))
                .in_file(&thread.source_path)
                .with_hint(Hint::new(
                    "reopen it with {}",
                    [hint::tool("update_thread").on("thread", thread.id()).with("status", "active")],
                ));
            let is_same_end = self.outcome.is_some_and(is_failure) == (thread.status == Status::Failed);
            return if is_same_end { already_so(transaction, error) } else { Err(error) };
        }
        clocks::link_cause_if_due(transaction, &thread);

        let default_outcome = if thread.is_promise() { ThreadOutcome::Kept } else { ThreadOutcome::Resolved };
        let outcome = self.outcome.unwrap_or(default_outcome);
        let status = if is_failure(outcome) { Status::Failed } else { Status::Resolved };
        transaction.set_key(&thread, Property::Status, status)?;
        let repeats_status = matches!(outcome, ThreadOutcome::Resolved | ThreadOutcome::Failed);
        if !repeats_status {
            transaction.set_key(&thread, Property::Outcome, outcome)?;
        }
        record_resolution(transaction, &thread)?;
        transaction.chronicle(&thread, &outcome.to_string())?;
        suggest_consequences(transaction, &thread, outcome);
        Ok(format!("{}: {outcome}", thread.name))
    }
}

fn is_failure(outcome: ThreadOutcome) -> bool {
    matches!(outcome, ThreadOutcome::Failed | ThreadOutcome::Broken)
}

/// Copies the call's reason into `resolution`, unless that would put a secret reason in a public note.
fn record_resolution(transaction: &mut Transaction, thread: &Record) -> Result<()> {
    if transaction.is_secret() && !thread.secret {
        return Ok(());
    }
    let resolution = transaction.reason().map(|reason| literal::property(&reason).into_owned());
    transaction.as_bookkeeping(|transaction| transaction.set_given(thread, Property::Resolution, resolution))
}

/// Suggests a change of tier after a promise is kept or broken, and advancing the front after a failure.
fn suggest_consequences(transaction: &mut Transaction, thread: &Record, outcome: ThreadOutcome) {
    let view = transaction.view_for_messages();
    let Some(thread) = view.record(&thread.path) else { return };
    let creditors = view.referenced_by_property(&thread, Property::OwedTo);
    let debtors = view.referenced_by_property(&thread, Property::OwedBy);
    let front = view.threads().front_of(&thread);

    if let (Some(creditor), Some(debtor)) = (creditors.first(), debtors.first())
        && matches!(outcome, ThreadOutcome::Kept | ThreadOutcome::Broken)
        && !creditor.status.is_gone()
    {
        let args = json!({
            "npc": creditor.id(),
            "delta": if outcome == ThreadOutcome::Kept { 1 } else { -1 },
            "toward": debtor.id(),
            "reason": transaction.reason(),
        });
        let explanation = format!("{} will remember that it was {outcome}", creditor.name);
        transaction.suggest(explanation, "update_relationship", args);
    }
    if let Some(front) = front
        && front.status.is_live()
        && is_failure(outcome)
    {
        let reason = transaction.reason();
        clocks::suggest_advancing_front(transaction, &front, reason);
    }
}
