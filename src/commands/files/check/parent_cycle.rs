//! Finds locations whose chain of `parent` leads back to themselves.

use super::{Finding, Lint, Scope};
use crate::error::Severity;
use crate::model::{Kind, Property};

const CODE: &str = "parent-cycle";

pub const LINT: Lint =
    Lint { codes: &[(CODE, Severity::Error, "A chain of `parent` leads back to where it began.")], find };

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for location in scope.entities(&[Kind::Location]) {
        let ancestors = scope.view.scenes().enclosing_locations(location);
        let outermost = ancestors.last().unwrap_or(location);
        // Every location in a cycle finds it, so only the one with the lowest path reports it.
        let has_lowest_path = ancestors.iter().all(|ancestor| ancestor.path > location.path);
        if !has_lowest_path || !scope.view.refers(outermost, Property::Parent, location) {
            continue;
        }
        let cycle = [location].into_iter().chain(&ancestors).chain([location]);
        let names: Vec<&str> = cycle.map(|location| location.name.as_str()).collect();
        let message = format!("{} lies inside itself: {}", location.name, names.join(" → "));
        let fix = "take `parent` off the outermost of them";
        findings.push(scope.at_property(location, Property::Parent).finding(CODE, message, fix));
    }
    findings
}
