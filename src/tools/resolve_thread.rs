use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::tool::{Spec, WriteTool};
use serde_json::json;

use crate::error::{Code, Error, Result};
use crate::story::thread::Outcome;
use crate::story::{Kind, Status};
use crate::view::Record;

/// Close a thread; a promise or debt closes as kept, broken or forgiven
#[derive(Deserialize, JsonSchema)]
pub struct ResolveThread {
    thread: String,
    /// resolved, or kept for a promise, if left out
    outcome: Option<Outcome>,
}

impl WriteTool for ResolveThread {
    const SPEC: Spec = Spec::new(
        "resolve_thread",
        &["thread"],
        r#"missing-shipment --reason "The crates are back in Marlena's cellar""#,
    )
    .needing_reason();

    fn plan(&self, draft: &mut Draft) -> Result<String> {
        let thread = draft.find(&self.thread, Kind::THREADS)?;
        if thread.status.is_closed() {
            return Err(Error::new(Code::RuledOut, format!("{} is {} already", thread.name, thread.status))
                .in_file(&thread.shown_path)
                .with_hint(format!("reopen it with `update-thread {} --status active`", thread.id())));
        }
        if !draft.view().thread(thread.clone()).due.is_empty() {
            draft.follows_from(thread.last_due_line().as_ref());
        }
        let outcome =
            self.outcome.unwrap_or(if thread.is_promise() { Outcome::Kept } else { Outcome::Resolved });
        draft.set_key(
            &thread,
            "status",
            if matches!(outcome, Outcome::Failed | Outcome::Broken) {
                Status::Failed
            } else {
                Status::Resolved
            },
        )?;
        if !matches!(outcome, Outcome::Resolved | Outcome::Failed) {
            draft.set_key(&thread, "outcome", outcome)?;
        }
        if !draft.is_secret() || thread.secret {
            draft.softly(|draft| {
                draft.set_given(
                    &thread,
                    "resolution",
                    draft.reason().map(|reason| crate::note::plain::disarmed(&reason)),
                )
            })?;
        }
        draft.chronicle(&thread, &outcome.to_string())?;
        offer_consequences(draft, &thread, outcome);
        Ok(format!("{}: {outcome}", thread.name))
    }
}

fn offer_consequences(draft: &mut Draft, thread: &Record, outcome: Outcome) {
    let view = draft.voice();
    let Some(thread) = view.record(&thread.path) else { return };
    let sides = view.referred(&thread, "owed_to").into_iter().zip(view.referred(&thread, "owed_by")).next();
    let front = view
        .front_of(&thread)
        .filter(|front| front.status.is_live() && matches!(outcome, Outcome::Failed | Outcome::Broken));
    if let (Some((to, by)), Outcome::Kept | Outcome::Broken) =
        (sides.filter(|(to, _)| !to.status.is_gone()), outcome)
    {
        let args = json!({
            "npc": to.id(),
            "delta": if outcome == Outcome::Kept { 1 } else { -1 },
            "toward": by.id(),
            "reason": draft.reason(),
        });
        draft.offer(format!("{} will remember that it was {outcome}", to.name), "update_relationship", args);
    }
    if let Some(front) = front {
        draft.offer(
            format!("{} gains by it", front.name),
            "advance_front",
            json!({"front": front.id(), "reason": draft.reason()}),
        );
    }
}
