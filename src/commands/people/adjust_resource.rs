use std::slice;

use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Number;

use crate::commands::shared::{ensure_number_is_readable, resources};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::{self, Key};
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
        let mut holders = transaction.find_all(slice::from_ref(&self.who), Kind::ACTORS)?;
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
            let resource = self.find_or_start(transaction, who, delta)?;
            changes.push(resources::adjust(transaction, who, &resource, delta)?);
        }
        Ok(changes.join("; "))
    }
}

impl AdjustResource {
    /// Returns the amount that the call names. A spell slot, for one, can be named `spell_slots.1st`,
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
    fn find_or_start(&self, transaction: &mut Transaction, who: &Record, delta: Decimal) -> Result<Resource> {
        let wanted = name_key(&self.resource);
        if wanted == Property::Gold.key() {
            return resources::gold(transaction, who);
        }
        let property = match wanted.split(' ').next() {
            Some(resources::HIT_POINTS) => Property::HpCurrent,
            Some("spell") => Property::SpellSlots,
            _ => Property::Resources,
        };
        resources::ensure_readable(transaction, who, property, |name, keys| self.names(name, keys))?;
        if let Some(resource) = self.find_existing(who) {
            return Ok(resource);
        }
        ensure_number_is_readable(transaction, who, property)?;

        let known_names: Vec<String> =
            Resource::all(&who.fields).into_iter().map(|resource| resource.name).collect();
        let name = without_prefix(self.resource.trim(), Property::Resources);
        let is_valid_name = !wanted.is_empty() && name.len() < 100;
        let is_typo = known_names.iter().any(|known| strsim::osa_distance(&name_key(known), &wanted) <= 1);
        let is_taken = FieldPath::of(Property::Resources).then(name).get(&who.fields).is_some();
        if property != Property::Resources || delta <= Decimal::ZERO || !is_valid_name || is_typo || is_taken
        {
            return Err(self.unknown_resource(who, known_names));
        }
        transaction.warn("new-resource", format!("{} had no `{name}` before", who.name));
        let keys = vec![property.into(), name.to_owned()];
        resources::start_at_zero(transaction, who, name, keys)
    }

    fn unknown_resource(&self, who: &Record, known_names: Vec<String>) -> Error {
        let hint = if known_names.is_empty() {
            "set one with `update-entity --set`".to_owned()
        } else {
            format!("they have: {}", known_names.join(", "))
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
