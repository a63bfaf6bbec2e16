//! Finds items that are in two inventories, or in the inventory of someone who is not their owner.

use std::collections::BTreeMap;

use super::{Finding, Lint, Scope};
use crate::engine::record::Record;
use crate::error::Severity;
use crate::model::belongings::Belonging;
use crate::model::{Kind, Property};

const CODE: &str = "two-holders";

pub const LINT: Lint = Lint {
    codes: &[(
        CODE,
        Severity::Error,
        "An item note is in two inventories. If only its `owner` differs from its holder, it is a warning.",
    )],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let mut holders_by_item: BTreeMap<&str, Vec<&Record>> = BTreeMap::new();
    for who in scope.entities(Kind::ACTORS) {
        for belonging in Belonging::all(&who.fields) {
            let named = scope.view.targets(who, &belonging.entry, &[Kind::Item]);
            for item in named.into_iter().filter(|item| item.kind == Kind::Item) {
                holders_by_item.entry(&item.path).or_default().push(who);
            }
        }
    }
    let mut findings = Vec::new();
    for (path, mut holders) in holders_by_item {
        holders.dedup();
        if let Some(item) = scope.view.record(path) {
            findings.extend(check_item(scope, &item, &holders));
        }
    }
    findings
}

fn check_item(scope: &Scope<'_>, item: &Record, holders: &[&Record]) -> Option<Finding> {
    let fix = format!(
        "`move-item {} --from WHO --to WHO` settles it; write a common thing in plain words",
        item.id()
    );
    if let [first, second, ..] = holders {
        let message = format!("{} and {} both hold {}", first.name, second.name, item.name);
        return Some(scope.at_value(second, Property::Inventory, item.id()).finding(CODE, message, fix));
    }
    let holder = holders.first()?;
    let owners = scope.view.referenced_by_property(item, Property::Owner);
    let owner = owners.into_iter().find(|owner| owner.path != holder.path)?;
    let message =
        format!("{} is in the inventory of {}, but its owner is {}", item.name, holder.name, owner.name);
    Some(scope.at_property(item, Property::Owner).finding(CODE, message, fix).only_a_warning())
}
