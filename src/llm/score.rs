//! Scores a state reader on labelled turns of the demo campaign.
//!
//! Calls are compared by what they would change, so a purchase counts the same whether it is read as
//! one priced move or as a move and a payment.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Value, json};

use super::claim::{Claim, Evidence};
use super::endpoint::Endpoint;
use super::kinds::Part;
use super::reader::Reading;
use super::update::Updater;
use crate::engine::command::Answer;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::Lookup;
use crate::model::Vocabulary;
use crate::model::settings::ancestors;
use crate::vault::Vault;

pub const LABELLED: &str = include_str!("../../fixtures/turns.json");

#[derive(Deserialize)]
struct Set {
    turns: Vec<Labelled>,
}

#[derive(Deserialize)]
struct Labelled {
    message: String,
    reply: String,
    /// As a state reader would give them.
    changes: Vec<Value>,
}

pub fn score(endpoint: Endpoint, set: &str, limit: usize, on_turn: impl Fn(usize, usize)) -> Result<Answer> {
    let set: Set = serde_json::from_str(set).map_err(|cause| {
        Error::new(Code::InvalidValue, format!("the turns cannot be read: {cause}"))
            .with_hint(r#"write them like {"turns": [{"message": "…", "reply": "…", "changes": []}]}"#)
    })?;
    let folder = tempfile::tempdir().map_err(|cause| Error::io("create", "a temporary folder", &cause))?;
    Vault::init_demo(folder.path())?;
    let vault = Vault::open(folder.path())?;
    let (updater, turns) = (Updater::new(&vault, endpoint), &set.turns[..limit.min(set.turns.len())]);
    let mut results = Vec::new();
    for (at, turn) in turns.iter().enumerate() {
        on_turn(at, turns.len());
        let evidence = Evidence::new(&turn.message, &turn.reply);
        let labels: Vec<Claim> =
            turn.changes.iter().map(|change| Claim::read(change, Part::ALL, &evidence)).collect();
        let wanted =
            effects(&vault, &labels.iter().flat_map(|label| label.calls(false)).collect::<Vec<_>>())?;
        let parts: BTreeSet<Part> =
            labels.iter().filter_map(|label| Some(label.ranked_kind()?.1.part)).collect();
        let mut reading = Reading::default();
        let failure = updater.reader("scored", &turn.message, &turn.reply).read(&mut reading).err();
        let was_reached = reading.attempts.iter().any(|attempt| !attempt.answer.is_empty());
        if let Some(error) = failure.clone().filter(|_| at == 0 && !was_reached) {
            return Err(error);
        }
        let got = effects(&vault, &reading.calls)?;
        results.push(json!({
            "turn": at + 1,
            "triage_right": reading.triage.is_some_and(|named| parts.iter().eq(&named)),
            "found": got.intersection(&wanted).collect::<Vec<_>>(),
            "missed": wanted.difference(&got).collect::<Vec<_>>(),
            "invented": got.difference(&wanted).collect::<Vec<_>>(),
            "error": failure.as_ref().map(Error::message),
        }));
    }
    on_turn(turns.len(), turns.len());
    Ok(summary(&results))
}

/// What calls would change. Wording is left out, since no two readers share it.
fn effects(vault: &Vault, calls: &[Value]) -> Result<BTreeSet<String>> {
    let receipt = vault.call("apply", json!({"calls": calls, "dry_run": true}))?.json;
    let is_new =
        |note: &str| receipt.texts("created").iter().any(|id| id == crate::model::identity::id(note));
    let effect = |change: &Value| {
        let (note, field, after) = (change.text("note")?, change.text("field")?, &change["after"]);
        match field.as_str() {
            "file" => Some(format!("a new note in {}", ancestors(&note).next()?)),
            "situation" | "resolution" => None,
            _ if is_new(&note) => None,
            _ if after.is_number() || field == "status" => Some(format!("{note}: {field} = {after}")),
            _ => Some(format!("{note}: {}", field.split('.').next()?)),
        }
    };
    Ok(receipt.list("changes").iter().filter_map(effect).collect())
}

fn summary(results: &[Value]) -> Answer {
    let sum = |key: &str| results.iter().map(|result| result.list(key).len()).sum::<usize>();
    let count = |test: &dyn Fn(&Value) -> bool| results.iter().filter(|result| test(result)).count();
    let faults = |result: &Value| -> Vec<String> {
        let each =
            |key: &'static str| result.texts(key).into_iter().map(move |what| format!("{key}: {what}"));
        ["missed", "invented", "error"].into_iter().flat_map(each).collect()
    };
    let (turns, found, missed, invented) = (results.len(), sum("found"), sum("missed"), sum("invented"));
    let exact = count(&|result| faults(result).is_empty());
    let (triage, failed) =
        (count(&|result| result.flag("triage_right")), count(&|result| !result["error"].is_null()));
    let lines = results.iter().flat_map(|result| {
        faults(result).into_iter().map(|fault| format!("turn {}, {fault}\n", result["turn"]))
    });
    let text = format!(
        "{}{exact} of {turns} turns read exactly, {triage} triaged exactly, {failed} failed.\n\
         {found} of {} changes found, and {invented} invented.",
        lines.collect::<String>(),
        found + missed
    );
    let totals = json!({
        "turns": turns,
        "exact": exact,
        "triage_right": triage,
        "failed": failed,
        "found": found,
        "missed": missed,
        "invented": invented,
    });
    let json = json!({"totals": totals, "turns": results});
    Answer::new(json, text)
}
