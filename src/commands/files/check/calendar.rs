//! Reports a calendar's impossible dates and unknown keys.

use super::{Finding, Lint, Scope};
use crate::error::{Problem, Severity};
use crate::markdown::fields::Lookup;
use crate::model::Property;

const CODE: &str = "bad-calendar";

pub const LINT: Lint = Lint {
    codes: &[(
        CODE,
        Severity::Error,
        "The calendar has an impossible date or month, so no day has a date. An unknown key is a warning.",
    )],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let found = scope.view.describe().calendar();
    let note = scope.view.record(&found.path);
    let finding = |key: &str, message: String, hint: &str| match &note {
        Some(note) => scope.at_property(note, key).finding(CODE, message, hint),
        None => Problem::warning(CODE, &found.path, 1, message).with_fix(hint).into(),
    };
    let mut findings = Vec::new();
    for mistake in &found.calendar.mistakes {
        let finding = finding(&mistake.key, mistake.message.clone(), &mistake.hint);
        findings.push(if mistake.is_fatal { finding } else { finding.only_a_warning() });
    }
    let has_day_one = note.as_ref().is_some_and(|note| note.value(Property::DayOne).is_some());
    if found.calendar.has_current_date() && !has_day_one && scope.view.now().day > 1 {
        let message = "day 1 is taken to be the current date in the calendar's file, so every date moves when that does";
        findings
            .push(finding("calendar", message.to_owned(), "set `day_one` in `calendar.md`").only_a_warning());
    }
    findings
}
