use std::slice;

use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Number;

use super::move_item::MoveItem;
use crate::commands::shared::inventory::Item;
use crate::commands::shared::{ensure_number_is_readable, resources};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::fields::{self, Key};
use crate::markdown::plain;
use crate::markdown::words::name_key;
use crate::model::belongings::Resource;
use crate::model::{Kind, Property};
use crate::storage::change::FieldPath;

/// Spend or gain gold, hit points, spell slots or another amount
///
/// Spending more than is held is refused. Hit points, and gains past a maximum, clamp.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct AdjustResource {
    /// A PC, NPC or faction, or party for each member
    pub who: String,
    /// gold, hp, spell_slots.1st, or a key of resources
    pub resource: String,
    /// Negative spends
    pub delta: Number,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl Default for AdjustResource {
    fn default() -> Self {
        Self { who: String::new(), resource: String::new(), delta: 0.into(), non_exhaustive: NonExhaustive }
    }
}

impl WriteCommand for AdjustResource {
    const SPEC: CommandSpec = CommandSpec::new(
        "adjust_resource",
        &["who", "resource", "delta"],
        r#"jake gold -5 --reason "A week's rent""#,
    )
    .needing_reason();

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let delta = fields::amount(&self.delta.clone().into()).ok_or_else(|| {
            Error::new(Code::InvalidValue, format!("`{}` is too large an amount", self.delta))
                .in_argument("delta")
                .with_hint("use at most 15 digits")
        })?;
        let mut holders = transaction.find_all(slice::from_ref(&self.who), Kind::HOLDERS)?;
        // For `party`, a companion who does not track this amount is skipped, and is not given one.
        if holders.len() > 1 {
            holders.retain(|who| {
                let is_unreadable = || {
                    Resource::unreadable(&who.fields).iter().any(|found| self.names(&found.name, &found.keys))
                };
                who.kind == Kind::Pc || self.find_existing(who).is_some() || is_unreadable()
            });
        }
        let mut changes = Vec::new();
        for who in &holders {
            changes.push(self.in_usual_words(transaction, who).adjust(transaction, who, delta)?);
        }
        Ok(changes.join("; "))
    }
}

impl AdjustResource {
    /// Reads a model's `coins` as `gold` and `health` as `hp`, unless the note has an amount of exactly that
    /// name.
    fn in_usual_words(&self, transaction: &mut Transaction, who: &Record) -> Self {
        let usual = match name_key(&self.resource).as_str() {
            "health" | "hit points" => resources::HIT_POINTS,
            word if resources::is_word_for_gold(word) && word != Property::Gold.key() => {
                Property::Gold.as_str()
            }
            _ => return self.clone(),
        };
        let is_its_own =
            self.find_existing(who).is_some() || resources::is_tracked(who, self.resource.trim());
        if !transaction.is_models_call || is_its_own || self.is_in_inventory(transaction, who) {
            return self.clone();
        }
        transaction.report_effect(format!("`{}` is taken to mean {usual}", self.resource.trim()));
        Self { resource: usual.to_owned(), ..self.clone() }
    }

    fn is_in_inventory(&self, transaction: &Transaction, who: &Record) -> bool {
        !Item { note: None, name: self.resource.clone() }.entries_in(&transaction.view(), who).is_empty()
    }

    /// Changes the amount for one holder, and returns the change as a phrase.
    fn adjust(&self, transaction: &mut Transaction, who: &Record, delta: Decimal) -> Result<String> {
        if name_key(&self.resource) == Property::Gold.key() {
            return resources::adjust_gold(transaction, who, delta);
        }
        if transaction.is_models_call
            && self.find_existing(who).is_none()
            && self.is_in_inventory(transaction, who)
            && let Some(count) = self.delta.as_i64().filter(|count| *count != 0)
        {
            let holder = Some(who.path.to_string());
            let (from, to) = if count < 0 { (holder, None) } else { (None, holder) };
            let quantity = Some(count.saturating_abs());
            return MoveItem { item: self.resource.clone(), from, to, quantity, ..MoveItem::default() }
                .plan(transaction);
        }
        match self.find_or_start(transaction, who, delta)? {
            Some(resource) => resources::adjust(transaction, who, &resource, delta),
            None => resources::record_untracked(
                transaction,
                who,
                &plain::one_line(without_prefix(&self.resource, Property::Resources)),
                delta,
            ),
        }
    }

    /// Returns the amount that the call names. A spell slot, for example, can be named `spell_slots.1st`,
    /// `spell_slots.1st.current` or `1st slots`.
    fn find_existing(&self, who: &Record) -> Option<Resource> {
        Resource::all(&who.fields).into_iter().find(|resource| self.names(&resource.name, &resource.keys))
    }

    fn names(&self, name: &str, keys: &[String]) -> bool {
        let path = keys.join(".");
        let parent_path = without_suffix(&path, Property::Current);
        let as_slots = format!("{} slots", without_prefix(name, Property::SpellSlots));
        [name, &path, parent_path, &as_slots].iter().any(|name| name_key(name) == name_key(&self.resource))
    }

    /// Returns the amount that the call names. A gain under a new name starts an entry in `resources`.
    /// Returns `None` if a model changes an amount that the note does not track, and that cannot start at 0.
    fn find_or_start(
        &self,
        transaction: &mut Transaction,
        who: &Record,
        delta: Decimal,
    ) -> Result<Option<Resource>> {
        let wanted = name_key(&self.resource);
        let property = match wanted.split(' ').next() {
            Some(resources::HIT_POINTS) => Property::HpCurrent,
            Some("spell") => Property::SpellSlots,
            _ => Property::Resources,
        };
        resources::ensure_readable(transaction, who, property, |name, keys| self.names(name, keys))?;
        if let Some(resource) = self.find_existing(who) {
            return Ok(Some(resource));
        }
        ensure_number_is_readable(transaction, who, property)?;

        let known_names: Vec<String> =
            Resource::all(&who.fields).into_iter().map(|resource| resource.name).collect();
        let name = without_prefix(self.resource.trim(), Property::Resources);
        let is_valid_name = !wanted.is_empty() && name.len() < 100;
        let is_typo = known_names.iter().any(|known| strsim::osa_distance(&name_key(known), &wanted) <= 1);
        let is_taken = FieldPath::of(Property::Resources).then(name).get(&who.fields).is_some();
        let can_start = property == Property::Resources && delta > Decimal::ZERO;
        let may_go_uncounted = transaction.is_models_call
            && !delta.is_zero()
            && (property == Property::Resources || wanted == resources::HIT_POINTS);
        if !is_valid_name || is_typo || is_taken || !(can_start || may_go_uncounted) {
            return Err(self.unknown_resource(who, known_names));
        }
        if !can_start {
            return Ok(None);
        }
        transaction.warn("new-resource", format!("{} had no `{name}` before", who.name));
        let keys = vec![property.into(), name.to_owned()];
        resources::start_at_zero(transaction, who, name, keys).map(Some)
    }

    fn unknown_resource(&self, who: &Record, known_names: Vec<String>) -> Error {
        let hint = if known_names.is_empty() {
            Hint::new("set one with {}", [hint::tool("update_entity").flag("set")])
        } else {
            format!("they have: {}", known_names.join(", ")).into()
        };
        Error::new(Code::NotEnough, format!("{} has no amount named `{}`", who.name, self.resource))
            .in_file(&who.path)
            .with_hint(hint)
            .with_candidates(known_names)
    }
}

fn without_prefix(dotted_path: &str, first_key: Property) -> &str {
    dotted_path.trim_start_matches(&format!("{first_key}."))
}

fn without_suffix(dotted_path: &str, last_key: Property) -> &str {
    dotted_path.trim_end_matches(&format!(".{last_key}"))
}
