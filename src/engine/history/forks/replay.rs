//! Works out what an amount would be if the changes of both sides had been made one after the other.

use rust_decimal::Decimal;
use serde_json::Value;

use super::graph::EventGraph;
use super::steps::{Step, StepKind, follows_hand_edit};
use crate::markdown::Fields;
use crate::markdown::amount::Amount;
use crate::markdown::fields::{Lookup, same_key, same_value};
use crate::model::belongings::Resource;
use crate::model::clock::PROJECT_SEGMENTS;
use crate::model::{Property, Tier, iron_vault};
use crate::storage::change::FieldPath;

/// The bounds that the game's rules put on an amount.
#[derive(Clone, Copy, Default)]
pub struct Limits {
    least: Option<Decimal>,
    most: Option<Decimal>,
    /// Gold is not clamped at 0 on the way, as hit points are: a later gain pays for an overspend.
    is_spent: bool,
}

impl Limits {
    pub fn of(path: &FieldPath, fields: &Fields) -> Self {
        let between = |least: i64, most: i64| Self {
            least: Some(least.into()),
            most: Some(most.into()),
            is_spent: false,
        };
        let is_at_path = |resource: &Resource| FieldPath::of_keys(&resource.keys).overlaps(path);
        if same_key(path.key(), Property::ClockFilled) {
            between(
                0,
                iron_vault::track_size(fields)
                    .or(fields.int(Property::ClockSegments))
                    .unwrap_or(PROJECT_SEGMENTS),
            )
        } else if same_key(path.last_key(), Property::Tier) {
            between(Tier::clamped(i64::MIN).value(), Tier::clamped(i64::MAX).value())
        } else if let Some(resource) = Resource::all(fields).into_iter().find(is_at_path) {
            Self { least: Some(Decimal::ZERO), most: resource.max, is_spent: resource.name != "hp" }
        } else if same_key(path.last_key(), Property::Quantity) {
            Self { least: Some(Decimal::ZERO), most: None, is_spent: true }
        } else {
            Self::default()
        }
    }

    fn at_least(self, amount: Decimal) -> Decimal {
        amount.max(self.least.unwrap_or(amount))
    }
}

pub struct Total {
    pub value: Option<Value>,
    /// How much more the two sides spent than there was.
    pub shortfall: Decimal,
}

/// Plays the `steps` that are in effect, in the order in which they were made. Returns `None` if the ledger
/// cannot tell the result: a person typed a value on the way, or one side set it while the other changed it.
pub fn replay(
    steps: &[Step],
    is_in_effect: &dyn Fn(&Step) -> bool,
    limits: Limits,
    graph: &EventGraph<'_>,
) -> Option<Total> {
    if (1..=steps.len()).any(|count| follows_hand_edit(&steps[..count], graph)) {
        return None;
    }
    let written = |value: &Option<Value>| {
        value.as_ref().map_or(Some(Amount::default()), |value| Amount::read(value).ok())
    };
    let amount = |value: &Option<Value>| Some(written(value)?.value);
    let played: Vec<&Step> = steps.iter().filter(|step| is_in_effect(step)).collect();
    let mut value = steps.first()?.before.clone();
    // Each paced step, with the total that passing time had added on its side up to that step.
    let mut paced: Vec<(&Step, Decimal)> = Vec::new();
    for (index, step) in played.iter().enumerate() {
        let follows = |other: &Step| graph.may_descend_from(step.event, other.event);
        let is_set = |step: &Step| step.kind == StepKind::Set;
        let mut rivals = played[..index]
            .iter()
            .filter(|other| (is_set(step) || is_set(other)) && !follows(other))
            .peekable();
        let has_rival = rivals.peek().is_some();
        if has_rival {
            // Both sides may set the same value, and then go on from it.
            let own_side_set = played[..=index].iter().rfind(|other| is_set(other) && follows(other))?;
            let mut rival_sets = rivals.filter(|other| is_set(other)).peekable();
            rival_sets.peek()?;
            if !rival_sets.all(|other| same_value(other.after.as_ref(), own_side_set.after.as_ref())) {
                return None;
            }
        }
        if is_set(step) {
            if !has_rival {
                value.clone_from(&step.after);
            }
            continue;
        }
        let (current, after) = (amount(&value)?, amount(&step.after)?);
        let added = after.checked_sub(amount(&step.before)?)?;
        let sum = match step.kind {
            StepKind::Paced => {
                let most_of = |totals: &mut dyn Iterator<Item = &(&Step, Decimal)>| {
                    totals.map(|(_, total)| *total).max().unwrap_or_default()
                };
                let total =
                    most_of(&mut paced.iter().filter(|(other, _)| follows(other))).checked_add(added)?;
                let not_yet_counted = total.checked_sub(most_of(&mut paced.iter()))?.max(Decimal::ZERO);
                paced.push((step, total));
                current.checked_add(not_yet_counted)?
            }
            // A call that was cut short at a limit may have more room once the other side is counted.
            StepKind::Add => match step.requested {
                Some(asked) if asked > added && added > Decimal::ZERO => {
                    current.checked_add(asked)?.min(after.max(current))
                }
                Some(asked) if asked < added && added < Decimal::ZERO => {
                    current.checked_add(asked)?.max(after.min(current))
                }
                _ => current.checked_add(added)?,
            },
            _ => limits.at_least(current),
        };
        let sum = sum.min(limits.most.unwrap_or(sum).max(current));
        value =
            Some(written(&value)?.with_value(if limits.is_spent { sum } else { limits.at_least(sum) })?);
    }
    let overspent = amount(&value).filter(|sum| limits.is_spent && *sum < Decimal::ZERO);
    Some(match overspent {
        Some(sum) => Total { value: written(&value)?.with_value(Decimal::ZERO), shortfall: -sum },
        None => Total { value, shortfall: Decimal::ZERO },
    })
}
