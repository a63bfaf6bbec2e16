//! What a write tells its caller. It is made from the event, so a retry gets the same one.

use serde_json::{Value, json};

use crate::engine::campaign::Campaign;
use crate::engine::command::Answer;
use crate::engine::history::visible::{self, VisibleChange};
use crate::engine::transaction::Transaction;
use crate::engine::visibility::View;
use crate::markdown::fields;
use crate::model::identity;
use crate::storage::change::event::Remark;
use crate::storage::change::{Change, Event, Op, is_json};
use crate::storage::paths::PROPOSALS;

pub enum Outcome {
    Committed,
    Unchanged,
    /// With the diff.
    DryRun(String),
}

pub fn receipt(view: &View<'_>, event: &Event, outcome: &Outcome) -> Answer {
    let is_new = |change: &&Change| matches!(change.op, Op::File { before: None, .. });
    let from =
        |change: &Change, tool: &str| event.calls.get(change.call).is_some_and(|call| call.tool == tool);
    let proposals: Vec<&str> = event
        .changes
        .iter()
        .filter(is_new)
        .filter(|change| from(change, "propose"))
        .map(|change| identity::stem(&change.note))
        .collect();
    let created = event
        .direct_changes()
        .filter(is_new)
        .filter(|change| !is_json(&change.note) && visible::change(view, change).is_some());
    let created: Vec<&str> = created.map(|change| identity::id(&change.note)).collect();
    let only_proposes =
        !proposals.is_empty() && event.direct_changes().all(|change| change.note.starts_with(PROPOSALS));
    let status = match outcome {
        Outcome::DryRun(_) => "dry-run",
        Outcome::Unchanged => "unchanged",
        Outcome::Committed if only_proposes => "proposed",
        Outcome::Committed => "applied",
    };
    let said = |call: &crate::storage::change::CallRecord| match (
        call.secret && !view.is_gm(),
        call.tool.as_str(),
    ) {
        (true, "propose") => "Proposed, in secret".to_owned(),
        (true, "undo" | "redo") => "Took back a hidden change".to_owned(),
        (true, _) => "Done, in secret".to_owned(),
        (false, _) => call.summary.clone(),
    };
    let mut summaries: Vec<String> = event.calls.iter().map(said).collect();
    if summaries.is_empty() {
        summaries.push("There was nothing to do".to_owned());
    }
    let remarks: Vec<&Remark> = event
        .calls
        .iter()
        .flat_map(|call| &call.remarks)
        .filter(|remark| view.is_gm() || !remark.secret)
        .collect();
    let effects: Vec<&str> = remarks
        .iter()
        .filter(|remark| remark.code == "effect")
        .map(|remark| remark.message.as_str())
        .collect();
    let warnings = remarks.iter().filter(|remark| remark.code != "effect" && remark.offer.is_none());
    let offers: Vec<_> = remarks
        .iter()
        .filter(|_| matches!(outcome, Outcome::Committed))
        .filter_map(|remark| Some((&remark.message, remark.offer.as_ref()?)))
        .collect();
    let changes: Vec<VisibleChange> =
        event.changes.iter().filter_map(|change| visible::change(view, change)).collect();
    let mut json = json!({
        "status": status,
        "event": matches!(outcome, Outcome::Committed).then_some(&event.id),
        "summary": summaries.join("; "),
        "changes": changes,
        "effects": effects,
        "warnings": warnings.map(|remark| json!({"code": remark.code, "message": remark.message})).collect::<Vec<_>>(),
        "follow_ups": offers.iter().map(|(why, (tool, args))| json!({
            "tool": tool,
            "args": args,
            "why": why,
            "command": command(tool, args),
        })).collect::<Vec<_>>(),
    });
    for (key, ids) in
        [("created", &created), ("proposals", &proposals)].into_iter().filter(|(_, ids)| !ids.is_empty())
    {
        json[key] = json!(ids);
    }
    let mut lines = summaries;
    lines.extend(effects.iter().map(|effect| format!("  {effect}")));
    lines.extend(offers.iter().map(|(why, (tool, args))| {
        format!("next, as {why}:\n  {}", command(tool, args)).replace("as once", "once")
    }));
    match outcome {
        Outcome::DryRun(diff) => {
            json["diff"] = diff.clone().into();
            lines.extend(
                [diff.trim_end().to_owned(), "Dry run: nothing was written.".to_owned()]
                    .into_iter()
                    .filter(|line| !line.is_empty()),
            );
        }
        Outcome::Unchanged => lines.push("Nothing changed.".to_owned()),
        Outcome::Committed => {}
    }
    Answer::new(json, lines.join("\n"))
}

/// A call as a line for the shell.
fn command(tool: &str, args: &Value) -> String {
    let positional =
        crate::commands::registry::find(tool).map(|entry| entry.spec.positional).unwrap_or_default();
    let quoted = |value: &Value| match crate::markdown::plain::one_line(&fields::display(value)) {
        word if word.chars().all(|c| c.is_alphanumeric() || "-_/.".contains(c)) => word,
        words if !words.contains(['"', '$', '`', '\\', '!']) => format!("\"{words}\""),
        words => format!("'{}'", words.replace('\'', r"'\''")),
    };
    let flags = args
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, _)| !positional.contains(&key.as_str()))
        .flat_map(|(key, values)| {
            let short = move |value: &Value| {
                if key == "because" {
                    crate::model::EventId::from(fields::display(value)).short()
                } else {
                    quoted(value)
                }
            };
            fields::list(values)
                .iter()
                .map(move |value| format!("--{} {}", key.replace('_', "-"), short(value)))
        });
    let words = ["palimpsest".to_owned(), tool.replace('_', "-")]
        .into_iter()
        .chain(positional.iter().filter_map(|key| args.get(key)).map(quoted));
    words.chain(flags).collect::<Vec<_>>().join(" ")
}
