//! Things that are in two places.

use std::collections::BTreeMap;

use super::{Check, Finding, Scope};
use crate::engine::record::Record;
use crate::error::Severity;
use crate::model::Kind;
use crate::model::belongings::Belonging;

pub const CHECK: Check = Check {
    codes: &[(
        "two-holders",
        Severity::Error,
        "An item note is in two inventories. If only its `owner` differs from its holder, it is a warning.",
    )],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let mut holders: BTreeMap<&str, Vec<&Record>> = BTreeMap::new();
    for who in scope.of(Kind::ACTORS) {
        let held = Belonging::all(&who.fields)
            .into_iter()
            .flat_map(|held| scope.view.targets(who, &held.entry, &[Kind::Item]));
        held.filter(|item| item.kind == Kind::Item)
            .for_each(|item| holders.entry(&item.path).or_default().push(who));
    }
    let finding = |(path, mut holders): (&str, Vec<&Record>)| {
        let item = scope.view.record(path)?;
        let fix = format!(
            "`move-item {} --from WHO --to WHO` settles it; write a common thing in plain words",
            item.id()
        );
        holders.dedup();
        if let [first, second, ..] = holders.as_slice() {
            let message = format!("{} and {} both hold {}", first.name, second.name, item.name);
            return Some(scope.at("two-holders", second, ("inventory", item.id()), message, fix));
        }
        let owner = scope
            .view
            .referenced_by_property(&item, "owner")
            .into_iter()
            .find(|owner| !holders.contains(&&**owner))?;
        let message = format!(
            "{} is in the inventory of {}, but its owner is {}",
            item.name,
            holders.first()?.name,
            owner.name
        );
        Some(scope.at("two-holders", &item, ("owner", ""), message, fix).mild_if(true))
    };
    holders.into_iter().filter_map(finding).collect()
}
