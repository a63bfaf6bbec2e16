use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::clocks;
use crate::commands::shared::holdings;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::fields;
use crate::markdown::words::name_key;
use crate::model::Kind;
use crate::model::belongings::Resource;
use rust_decimal::Decimal;
use serde_json::Number;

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
        let mut holders = transaction.find_all(std::slice::from_ref(&self.who), Kind::ACTORS)?;
        // A companion who keeps no such amount is passed over, not given one.
        if holders.len() > 1 {
            holders.retain(|who| {
                who.kind == Kind::Pc || Resource::all(&who.fields).iter().any(|own| self.means(own))
            });
        }
        let mut said = Vec::new();
        for who in &holders {
            let resource = self.find(transaction, who, delta)?;
            said.push(holdings::adjust(transaction, who, &resource, delta)?);
        }
        Ok(said.join("; "))
    }
}

impl AdjustResource {
    fn means(&self, resource: &Resource) -> bool {
        let path = resource.keys.join(".");
        let as_shown = format!("{} slots", resource.name.trim_start_matches("spell_slots."));
        [&resource.name, &path, path.trim_end_matches(".current"), &as_shown]
            .iter()
            .any(|name| name_key(name) == name_key(&self.resource))
    }

    fn find(&self, transaction: &mut Transaction, who: &Record, delta: Decimal) -> Result<Resource> {
        let wanted = name_key(&self.resource);
        let key = match wanted.split(' ').next().unwrap_or_default() {
            "gold" if wanted == "gold" => return holdings::gold(transaction, who),
            "hp" => "hp_current",
            "spell" => "spell_slots",
            _ => "resources",
        };
        clocks::ensure_readable(transaction, who, &[key])?;
        let mut all = Resource::all(&who.fields);
        if let Some(at) = all.iter().position(|own| self.means(own)) {
            return Ok(all.swap_remove(at));
        }
        let names: Vec<String> = all.into_iter().map(|own| own.name).collect();
        let name = self.resource.trim().trim_start_matches("resources.");
        let is_typo = names.iter().any(|own| strsim::osa_distance(&name_key(own), &wanted) <= 1);
        let is_taken =
            crate::storage::change::FieldPath::of("resources").then(name).get(&who.fields).is_some();
        if key == "resources"
            && delta > Decimal::ZERO
            && !is_typo
            && !is_taken
            && !wanted.is_empty()
            && name.len() < 100
        {
            transaction.warn("new-resource", format!("{} had no `{name}` before", who.name));
            return Ok(Resource {
                name: name.to_owned(),
                keys: vec![key.to_owned(), name.to_owned()],
                current: Decimal::ZERO,
                max: None,
            });
        }
        Err(Error::new(Code::NotEnough, format!("{} has no amount named `{}`", who.name, self.resource))
            .in_file(&who.path)
            .with_hint(if names.is_empty() {
                "set one with `update-entity --set`".to_owned()
            } else {
                format!("they have: {}", names.join(", "))
            })
            .with_candidates(names))
    }
}
