//! Finds known properties whose value is not allowed.

use super::{Finding, Lint, Scope};
use crate::error::Severity;
use crate::markdown::fields::same_key;
use crate::model::{Kind, Property, rules};

const OUT_OF_RANGE: &str = "out-of-range";
const UNKNOWN_WORD: &str = "unknown-word";

pub const LINT: Lint = Lint {
    codes: &[
        (OUT_OF_RANGE, Severity::Error, "A tier, clock, amount or day is out of bounds."),
        (UNKNOWN_WORD, Severity::Warning, "A property holds words that Palimpsest cannot act on."),
    ],
    find,
};

/// Vaults use these properties in ways of their own, such as `gold: 15 gp`, so words in them are no error.
const LOOSELY_USED: [Property; 7] = [
    Property::Temperament,
    Property::Disposition,
    Property::Priority,
    Property::Level,
    Property::Gold,
    Property::HpCurrent,
    Property::HpMax,
];

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for note in scope.entities(Kind::ANY) {
        for breach in rules::breaches(note.kind, &note.fields) {
            // No tool acts on `location_type`.
            if same_key(breach.key, Property::LocationType) {
                continue;
            }
            let is_loosely_used = LOOSELY_USED.into_iter().any(|property| same_key(breach.key, property));
            let code = if is_loosely_used && !breach.numeric { UNKNOWN_WORD } else { OUT_OF_RANGE };
            let place =
                scope.at_value(note, breach.key, breach.message.rsplit('`').nth(1).unwrap_or_default());
            findings.push(place.finding(code, breach.message, breach.hint));
        }
    }
    findings
}
