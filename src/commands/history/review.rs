use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::approve;
use crate::commands::receipt;
use crate::engine::command::{Answer, CommandSpec, ReadCommand};
use crate::engine::review::proposal::{Proposal, Verdict};
use crate::engine::transaction::Transaction;
use crate::engine::visibility::View;
use crate::error::Result;
use crate::markdown::fields::Lookup;

/// List the proposals that wait, each with its diff and why it waits
///
/// One that touches a secret shows nothing of it without `--gm`.
#[derive(Deserialize, JsonSchema)]
pub struct Review {
    /// Carry out those whose status has been set to approved or rejected in their notes
    #[serde(default, rename = "sync")]
    _sync: bool,
}

impl ReadCommand for Review {
    const SPEC: CommandSpec = CommandSpec::new("review", &[], "--gm");
    type Output = Answer;

    fn read(&self, view: &View<'_>) -> Result<Answer> {
        let waiting = if view.character().is_none() { Proposal::all(view.campaign()) } else { Vec::new() };
        let described: Vec<Value> = waiting.iter().map(|proposal| describe(view, proposal)).collect();
        let words = |proposal: &Value| {
            let text = |key: &str| proposal.text(key).unwrap_or_default();
            let lines = [
                Some(format!("{}  {}", text("id"), text("summary"))),
                proposal.text("why").map(|why| format!("  Waits because {why}.")),
                Some(format!("  Marked {}; `review --sync` carries that out.", text("status")))
                    .filter(|_| text("status") != "pending"),
                proposal.text("problem").map(|problem| format!("  Cannot be approved: {problem}")),
                proposal.text("diff"),
            ];
            lines.into_iter().flatten().collect::<Vec<_>>().join("\n") + "\n"
        };
        Ok(Answer::listing(
            json!({"proposals": described}),
            described.iter().map(words),
            "Nothing is waiting.",
        ))
    }
}

fn describe(view: &View<'_>, proposal: &Proposal) -> Value {
    let mut transaction = Transaction::preview(view.campaign().clone(), view.is_gm());
    let planned = approve::carry_out(&mut transaction, proposal, false);
    let calls = proposal.held.as_ref().map(|held| held.calls.as_slice()).unwrap_or_default();
    // Its summary was written when it was proposed, and may name what has been hidden since.
    let names_the_unknown = || {
        planned.is_err()
            && view.campaign().rows().any(|row| {
                !view.sees(row)
                    && proposal.summary.contains(row.name())
                    && view.resolve_if_known(row.name(), &[]).is_ok_and(|found| found.is_none())
            })
    };
    let hidden = !view.is_gm()
        && (proposal.spoils || transaction.calls().iter().any(|call| call.secret) || names_the_unknown());
    json!({
        "id": proposal.id,
        "tool": if let [only] = calls { only.text("tool").unwrap_or_default() } else { "apply".to_owned() },
        "why": crate::markdown::plain::one_line(&proposal.why),
        "summary": if hidden { "(it touches a secret; see `review --gm`)".to_owned() } else { crate::markdown::plain::one_line(&proposal.summary) },
        "status": proposal.status,
        "turn": proposal.turn,
        "diff": (planned.is_ok() && !hidden).then(|| transaction.diff().replace(" ^000000", "")),
        "problem": planned.err().filter(|_| !hidden || proposal.held.is_err()).map(|error| error.message().to_owned()),
    })
}

pub fn decided(view: &crate::engine::visibility::View<'_>) -> Vec<(&'static str, Value)> {
    let campaign = view.campaign();
    let call = |proposal: Proposal| match proposal.status {
        Verdict::Pending => None,
        Verdict::Approved => Some(("approve", json!({"id": proposal.id}))),
        Verdict::Rejected => Some(("reject", json!({"id": proposal.id}))),
    };
    Proposal::all(campaign).into_iter().filter_map(call).collect()
}
