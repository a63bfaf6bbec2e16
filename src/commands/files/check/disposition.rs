//! Finds a `disposition` that disagrees with the tier toward the only PC.

use super::{Finding, Lint, Scope};
use crate::error::Severity;
use crate::model::tier::Disposition;
use crate::model::{Kind, Property, Vocabulary};

const CODE: &str = "disposition-disagrees";

pub const LINT: Lint = Lint {
    codes: &[(
        CODE,
        Severity::Warning,
        "With one PC, someone's `disposition` does not fit their tier toward that PC.",
    )],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let pcs = scope.view.without_secrets().people().pcs();
    let [pc] = pcs.as_slice() else { return Vec::new() };
    let mut findings = Vec::new();
    for who in scope.entities(Kind::ACTORS) {
        let Some(written) = Disposition::read(&who.fields, Property::Disposition) else { continue };
        let tier = scope.view.people().relationship(who, pc).tier;
        if written.fits(tier) {
            continue;
        }
        let expected = Disposition::of(tier);
        let tier_name = scope.view.settings().describe_tier(tier);
        let message = format!("{} is `{written}`, but {tier_name} toward {}", who.name, pc.name);
        let fix = format!("the tier wins: write `{expected}`");
        let finding = scope.at_property(who, Property::Disposition).finding(CODE, message, fix);
        let who = who.clone();
        findings.push(
            finding
                .with_repair(move |transaction| transaction.set_key(&who, Property::Disposition, expected)),
        );
    }
    findings
}
