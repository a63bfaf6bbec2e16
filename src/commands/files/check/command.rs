use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Finding, findings, ledger};
use crate::engine::command::{CommandSpec, NonExhaustive, ReadCommand, Render, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::engine::visibility::View;
use crate::error::{Code, Error, Problem, Result, Severity};
use crate::markdown::plain::count_with_noun;

/// How many warnings with one code are printed. One habit can give the same warning in hundreds of notes.
const MAX_WARNINGS_PER_CODE: usize = 5;

/// Find what is broken or contradictory in the campaign
///
/// Errors make it fail. Secret notes and secret parts are checked only with `--gm`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Check {
    /// Fail on warnings too
    pub strict: bool,
    /// Make the safe repairs first, as one event
    pub fix: bool,
    /// Print every warning, not five of each kind
    pub all: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

/// What `check` found.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CheckReport {
    /// Errors first, and then by file and line.
    pub problems: Vec<Problem>,
    /// True if there is an error or, with `strict`, any problem at all.
    #[serde(skip)]
    pub failed: bool,
    #[serde(skip)]
    prints_all: bool,
}

const SPEC: CommandSpec = CommandSpec::new("check", &[], "--gm --strict");

impl ReadCommand for Check {
    const SPEC: CommandSpec = SPEC;
    type Output = CheckReport;

    fn read(&self, view: &View<'_>) -> Result<CheckReport> {
        if view.character().is_some() {
            let error = Error::new(Code::Forbidden, "`check` is not for a character");
            return Err(error.with_hint("leave `--as` out"));
        }
        let problems: Vec<Problem> = findings(view)?.into_iter().map(|finding| finding.problem).collect();
        let failed = problems.iter().any(|problem| self.strict || problem.severity == Severity::Error);
        Ok(CheckReport { problems, failed, prints_all: self.all })
    }
}

impl Render for CheckReport {
    fn text(&self) -> String {
        let mut text = String::new();
        let mut count_by_code: HashMap<&str, usize> = HashMap::new();
        let mut unprinted = 0;
        for problem in &self.problems {
            let count = count_by_code.entry(&problem.code).or_default();
            *count += 1;
            if self.prints_all || problem.severity == Severity::Error || *count <= MAX_WARNINGS_PER_CODE {
                text += &format!("{problem}\n\n");
            } else {
                unprinted += 1;
            }
        }
        let errors = self.problems.iter().filter(|problem| problem.severity == Severity::Error).count();
        let warnings = self.problems.len() - errors;
        text += &format!(
            "{}, {}.",
            count_with_noun(errors as u64, "error"),
            count_with_noun(warnings as u64, "warning")
        );
        if unprinted > 0 {
            text += &format!(" `--all` prints the other {unprinted}.");
        }
        text
    }

    fn failed(&self) -> bool {
        self.failed
    }
}

impl WriteCommand for Check {
    const SPEC: CommandSpec = SPEC;

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let first_change = transaction.changes().len();
        // Forks are settled first, because changing a tier can leave a `disposition` to repair.
        let mut repaired = ledger::settle_forks(transaction)?;
        let findings = findings(&transaction.view())?;
        for Finding { problem, repair, .. } in findings {
            let Some(repair) = repair else { continue };
            let changes_before = transaction.changes().len();
            // A repair that fails leaves its problem for the report, and stops no other repair.
            if transaction.attempt(repair).is_ok() && transaction.changes().len() > changes_before {
                transaction.report_effect(format!("{}: {}", problem.path, problem.code));
                repaired += 1;
            }
        }
        if repaired == 0 && transaction.changes().len() > first_change {
            transaction.mark_secret();
            return Ok("Repaired only what is hidden".to_owned());
        }
        Ok(format!("Repaired {}", count_with_noun(repaired, "problem")))
    }
}
