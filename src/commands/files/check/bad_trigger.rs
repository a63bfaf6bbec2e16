//! Finds trigger patterns that cannot be run, and an unknown `secondary_logic`.

use super::{Finding, Lint, Scope};
use crate::error::Severity;
use crate::markdown::fields::Lookup;
use crate::markdown::plain::shortened;
use crate::model::lore::keys::{Keys, Logic, keys_in};
use crate::model::{Property, Vocabulary};

const CODE: &str = "bad-trigger";

pub const LINT: Lint = Lint {
    codes: &[(
        CODE,
        Severity::Warning,
        "A trigger's pattern cannot be run, or its `secondary_logic` is not known.",
    )],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for note in scope.view.records(|_| true) {
        for (key, fault) in Keys::of_note(&note.fields, |_| false).faults() {
            let has_key =
                |property: &Property| keys_in(&note.fields, *property).iter().any(|other| other == key);
            let property = [Property::Triggers, Property::SecondaryTriggers].into_iter().find(has_key);
            let place = scope.at_value(&note, property.unwrap_or(Property::SillyTavern), key);
            let message = format!("the pattern `{}` has no effect: {fault}", shortened(key, 80));
            findings.push(place.finding(CODE, message, "write a simpler pattern, or plain words"));
        }
        if let Some(word) = note.text(Property::SecondaryLogic).filter(|word| Logic::parse(word).is_none()) {
            let message = format!("`{}` cannot be `{word}`", Property::SecondaryLogic);
            let fix = format!("use one of: {}", Logic::words().join(", "));
            findings.push(scope.at_property(&note, Property::SecondaryLogic).finding(CODE, message, fix));
        }
    }
    findings
}
