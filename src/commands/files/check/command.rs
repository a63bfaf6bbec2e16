use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Finding, findings};
use crate::engine::command::{Answer, CommandSpec, ReadCommand, WriteCommand};
use crate::engine::history::History;
use crate::engine::transaction::Transaction;
use crate::engine::visibility::View;
use crate::error::{Code, Error, Problem, Result, Severity};
use crate::markdown::plain::counted;

/// A habit repeated over a vault is one thing to learn, however many notes have it.
const MOST_OF_A_KIND: usize = 5;

/// Find what is broken or contradictory in the campaign
///
/// Errors make it fail. Secret notes and secret parts are checked only with `--gm`.
#[derive(Deserialize, JsonSchema, Default)]
#[serde(default)]
pub struct CheckCampaign {
    /// Fail on warnings too
    strict: bool,
    /// Make the safe repairs first, as one event
    #[serde(rename = "fix")]
    _fix: bool,
    /// Print every warning, not five of each kind
    all: bool,
}

const SPEC: CommandSpec = CommandSpec::new("check", &[], "--gm --strict");

fn look(view: &View<'_>) -> Result<Vec<Finding>> {
    if view.character().is_some() {
        return Err(
            Error::new(Code::Forbidden, "`check` is not for a character").with_hint("leave `--as` out")
        );
    }
    Ok(findings(view, &History::load(view.campaign().root())?))
}

impl ReadCommand for CheckCampaign {
    const SPEC: CommandSpec = SPEC;
    type Output = Answer;

    fn read(&self, view: &View<'_>) -> Result<Answer> {
        let problems: Vec<Problem> = look(view)?.into_iter().map(|finding| finding.problem).collect();
        let errors = problems.iter().filter(|problem| problem.severity == Severity::Error).count();
        let (mut seen, mut text, mut unprinted) = (HashMap::new(), String::new(), 0);
        for problem in &problems {
            let count = seen.entry(&problem.code).and_modify(|count| *count += 1).or_insert(1);
            match self.all || problem.severity == Severity::Error || *count <= MOST_OF_A_KIND {
                true => text += &format!("{problem}\n\n"),
                false => unprinted += 1,
            }
        }
        text += &format!(
            "{}, {}.",
            counted(errors as u64, "error"),
            counted((problems.len() - errors) as u64, "warning")
        );
        if unprinted > 0 {
            text += &format!(" `--all` prints the other {unprinted}.");
        }
        let failed = errors > 0 || (self.strict && !problems.is_empty());
        Ok(Answer { failed, ..Answer::new(json!({"problems": problems}), text) })
    }
}

impl WriteCommand for CheckCampaign {
    const SPEC: CommandSpec = SPEC;

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let mut found = look(&transaction.view())?;
        found.retain(|finding| finding.repair.is_some());
        Ok(format!("Repaired {}", counted(repair(transaction, &found), "problem")))
    }
}

/// A note that cannot take its repair keeps its problem and stops no other. Halving finds it with few copies of the draft.
fn repair(transaction: &mut Transaction, found: &[Finding]) -> u64 {
    let (mut trial, mut repaired) = (transaction.clone(), 0);
    for Finding { problem, repair: mend, .. } in found {
        let before = trial.changes().len();
        match mend.as_ref().map(|mend| mend(&mut trial)) {
            Some(Ok(())) if trial.changes().len() == before => {}
            Some(Ok(())) => {
                trial.report_effect(format!("{}: {}", problem.path, problem.code));
                repaired += 1;
            }
            _ if found.len() == 1 => return 0,
            _ => return found.chunks(found.len().div_ceil(2)).map(|half| repair(transaction, half)).sum(),
        }
    }
    *transaction = trial;
    repaired
}
