//! Known properties that hold what they may not.

use super::{Check, Finding, Scope};
use crate::error::Severity;
use crate::model::{Kind, rules};

pub const CHECK: Check = Check {
    codes: &[
        ("out-of-range", Severity::Error, "A tier, clock, amount or day is out of bounds."),
        ("unknown-word", Severity::Warning, "A property holds words that Palimpsest cannot act on."),
    ],
    find,
};

/// Vaults use these names in ways of their own, such as `gold: 15 gp`.
const COMMON_KEYS: [&str; 7] =
    ["temperament", "disposition", "priority", "level", "gold", "hp_current", "hp_max"];

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let mut found = Vec::new();
    for note in scope.of(Kind::ANY) {
        // No tool acts on `location_type`.
        for breach in rules::breaches(note.kind, &note.fields)
            .into_iter()
            .filter(|breach| breach.key != "location_type")
        {
            let code = if !breach.numeric && COMMON_KEYS.contains(&breach.key) {
                "unknown-word"
            } else {
                "out-of-range"
            };
            let value = breach.message.rsplit('`').nth(1).unwrap_or_default().to_owned();
            found.push(scope.at(code, note, (breach.key, &value), breach.message, breach.hint));
        }
    }
    found
}
