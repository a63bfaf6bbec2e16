//! A `disposition` that the tier has left behind.

use super::{Check, Finding, Scope};
use crate::error::Severity;
use crate::model::tier::Disposition;
use crate::model::{Kind, Vocabulary};

pub const CHECK: Check = Check {
    codes: &[(
        "disposition-disagrees",
        Severity::Warning,
        "With one PC, someone's `disposition` does not fit their tier toward that PC.",
    )],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let pcs = scope.view.without_secrets().people().pcs();
    let [pc] = pcs.as_slice() else { return Vec::new() };
    let stale = scope.of(Kind::ACTORS).filter_map(|who| {
        let tier = scope.view.people().relationship(who, pc).tier;
        let (word, right) = (
            Disposition::read(&**who, "disposition").filter(|word| !word.fits(tier))?,
            Disposition::of(tier),
        );
        let message = format!(
            "{} is `{word}`, but {} toward {}",
            who.name,
            scope.view.settings().tier_words(tier),
            pc.name
        );
        let finding = scope.at(
            "disposition-disagrees",
            who,
            ("disposition", ""),
            message,
            format!("the tier wins: write `{right}`"),
        );
        let who = who.clone();
        Some(finding.repaired_by(move |transaction| transaction.set_key(&who, "disposition", right)))
    });
    stale.collect()
}
