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

/// Vaults use these properties in ways of their own, such as `gold: plenty`, so words in them are no error.
const LOOSELY_USED: [Property; 12] = [
    Property::Temperament,
    Property::Disposition,
    Property::Priority,
    Property::Level,
    Property::Gold,
    Property::HpCurrent,
    Property::HpMax,
    Property::Hp,
    Property::Gp,
    Property::Resources,
    Property::SpellSlots,
    Property::Inventory,
];

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for note in scope.entities(Kind::ANY) {
        if let Some(word) = rules::unknown_status(note.kind, &note.fields, scope.view.settings()) {
            let message = format!("`{word}` is no known status, so {} counts as {}", note.name, note.status);
            let fix = "use active, dormant, resolved or failed, or give your word one of these meanings in \
                `status_words` in palimpsest.md, as in `Botched=failed`";
            findings.push(scope.at_property(note, Property::Status).finding(UNKNOWN_WORD, message, fix));
        }
        for violation in rules::violations(note.kind, &note.fields) {
            // No tool acts on `location_type`.
            if same_key(violation.key, Property::LocationType) {
                continue;
            }
            // `Gold: a handful` on a character sheet is prose.
            if !violation.numeric && scope.view.is_only_a_label(note, violation.key) {
                continue;
            }
            let is_loosely_used = LOOSELY_USED.into_iter().any(|property| same_key(violation.key, property));
            let code = if is_loosely_used && !violation.numeric { UNKNOWN_WORD } else { OUT_OF_RANGE };
            let place = scope.at_value(note, violation.key, &violation.value);
            findings.push(place.finding(code, violation.message, violation.hint));
        }
    }
    findings
}
