//! What a character has: amounts, conditions and things.

use rust_decimal::Decimal;
use serde_json::Value;

use super::vocabulary::vocabulary;
use crate::markdown::fields::{self, Lookup};
use crate::markdown::words::name_key;
use crate::markdown::{Fields, link};

vocabulary! {
    /// Where on a person a thing is kept.
    Slot { Equipped "equipped", Carried "carried", Stored "stored" }
}

vocabulary! {
    /// A lasting change to someone.
    MarkKind { Scar "scar", Blessing "blessing", Curse "curse" }
}

/// An amount that can be spent and regained.
#[derive(Debug, Clone)]
pub struct Resource {
    pub name: String,
    /// The keys that lead to the current amount.
    pub keys: Vec<String>,
    pub current: Decimal,
    pub max: Option<Decimal>,
}

impl Resource {
    /// Every amount that can be read in a note.
    pub fn all(fields: &Fields) -> Vec<Self> {
        let plain = |name: &str, key: &str, max: Option<Decimal>| {
            let current = if fields.value(key).is_some() { fields.amount(key) } else { max }?;
            Some(Self { name: name.to_owned(), keys: vec![key.to_owned()], current, max })
        };
        // Many character sheets say `hp` and `gp`.
        let spelt = |own: &'static str, other: &'static str| {
            if fields.value(own).is_none() && fields.amount(other).is_some() { other } else { own }
        };
        let mut all: Vec<Self> =
            plain("hp", spelt("hp_current", "hp"), fields.amount("hp_max")).into_iter().collect();
        all.extend(plain("gold", spelt("gold", "gp"), None));
        for (group, prefix) in [("spell_slots", "spell_slots."), ("resources", "")] {
            for (key, value) in fields.value(group).and_then(Value::as_object).into_iter().flatten() {
                let mut keys = vec![group.to_owned(), key.clone()];
                keys.extend(value.is_object().then(|| "current".to_owned()));
                let max = value.amount("max");
                let current = fields::amount(value).or(value.amount("current")).or(max);
                all.extend(current.map(|current| Self {
                    name: format!("{prefix}{key}"),
                    keys,
                    current,
                    max,
                }));
            }
        }
        all
    }

    /// Such as `4` or `2/9`.
    pub fn amount_words(&self) -> String {
        let max = self.max.map(|max| format!("/{}", max.normalize())).unwrap_or_default();
        format!("{}{max}", self.current.normalize())
    }
}

/// What a condition is apart from its level: `exhaustion` for `Exhaustion 2`.
pub fn condition_key(condition: &str) -> String {
    name_key(name_key(condition).trim_end_matches(|c: char| c.is_ascii_digit()))
}

/// One entry of an inventory.
#[derive(Debug, Clone)]
pub struct Belonging {
    /// None where `inventory` is a plain list.
    pub slot: Option<String>,
    pub entry: Value,
}

impl Belonging {
    pub fn all(fields: &Fields) -> Vec<Self> {
        let of = |slot: Option<&String>, list: &Value| -> Vec<Self> {
            fields::list(list)
                .iter()
                .map(|entry| Self { slot: slot.cloned(), entry: entry.clone() })
                .collect()
        };
        match fields.value("inventory") {
            Some(Value::Object(slots)) => {
                slots.iter().flat_map(|(slot, list)| of(Some(slot), list)).collect()
            }
            Some(list) => of(None, list),
            None => Vec::new(),
        }
    }

    /// The words or the reference that say what it is.
    pub fn item(&self) -> String {
        let named = self.entry.text("item").or_else(|| self.entry.text("name"));
        named.unwrap_or_else(|| fields::display(&self.entry))
    }

    pub fn words(&self) -> String {
        link::unlinked(&self.item())
    }

    pub fn quantity(&self) -> i64 {
        self.entry.int("quantity").unwrap_or(1)
    }

    /// Its quantity, condition and notes, to follow its name.
    pub fn details(&self) -> String {
        let quantity = (self.quantity() != 1).then(|| format!(" ×{}", self.quantity()));
        let remarks: Vec<String> =
            ["condition", "notes"].iter().filter_map(|key| self.entry.text(key)).collect();
        let remarks = (!remarks.is_empty()).then(|| format!(" ({})", remarks.join("; ")));
        quantity.into_iter().chain(remarks).collect()
    }
}
