//! What a character has: resources, conditions and inventory.

use rust_decimal::Decimal;
use serde_json::Value;

use super::Property;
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

/// An amount that can be spent and regained, such as hit points or gold.
#[derive(Debug, Clone)]
pub struct Resource {
    /// What a command calls it: `hp`, `gold`, `spell_slots.1` or `arrows`.
    pub name: String,
    /// The path of keys to the current amount, such as `resources`, `arrows`, `current`.
    pub keys: Vec<String>,
    pub current: Decimal,
    pub max: Option<Decimal>,
}

impl Resource {
    /// Every resource in a note's properties. One with a maximum and no current amount is full.
    pub fn all(fields: &Fields) -> Vec<Self> {
        // Many character sheets write `hp` and `gp`.
        let key_in_use = |usual: Property, short: Property| {
            if fields.value(usual).is_none() && fields.amount(short).is_some() { short } else { usual }
        };
        let hp_key = key_in_use(Property::HpCurrent, Property::Hp);
        let mut resources = Vec::new();
        resources.extend(Self::top_level(fields, "hp", hp_key, fields.amount(Property::HpMax)));
        resources.extend(Self::top_level(fields, "gold", key_in_use(Property::Gold, Property::Gp), None));
        for group in [Property::SpellSlots, Property::Resources] {
            if let Some(Value::Object(members)) = fields.value(group) {
                resources.extend(members.iter().filter_map(|(key, value)| Self::in_group(group, key, value)));
            }
        }
        resources
    }

    fn top_level(fields: &Fields, name: &str, property: Property, max: Option<Decimal>) -> Option<Self> {
        let current = fields.value(property).map_or(max, fields::amount)?;
        Some(Self { name: name.to_owned(), keys: vec![property.into()], current, max })
    }

    /// Reads `arrows: 12` or `arrows: {current: 12, max: 20}`.
    fn in_group(group: Property, key: &str, value: &Value) -> Option<Self> {
        let max = value.amount(Property::Max);
        let current = fields::amount(value).or(value.amount(Property::Current)).or(max)?;
        let mut keys = vec![group.into(), key.to_owned()];
        if value.is_object() {
            keys.push(Property::Current.into());
        }
        let name = if group == Property::SpellSlots { format!("{group}.{key}") } else { key.to_owned() };
        Some(Self { name, keys, current, max })
    }

    /// The amount as text, such as `4`, or `2/9` if there is a maximum.
    pub fn amount_text(&self) -> String {
        match self.max {
            Some(max) => format!("{}/{}", self.current.normalize(), max.normalize()),
            None => self.current.normalize().to_string(),
        }
    }
}

/// A condition's name key without its level: `Exhaustion 2` gives `exhaustion`.
pub fn condition_key(condition: &str) -> String {
    name_key(name_key(condition).trim_end_matches(|c: char| c.is_ascii_digit()))
}

/// One entry of an inventory.
#[derive(Debug, Clone)]
pub struct Belonging {
    /// The key of the list that it is in, such as `carried`. `None` if `inventory` is a plain list.
    pub slot: Option<String>,
    /// A name, a link, or a map such as `{item: rope, quantity: 2}`.
    pub entry: Value,
}

impl Belonging {
    /// Every entry of a note's `inventory`.
    pub fn all(fields: &Fields) -> Vec<Self> {
        let lists = match fields.value(Property::Inventory) {
            Some(Value::Object(slots)) => slots.iter().map(|(slot, list)| (Some(slot), list)).collect(),
            Some(list) => vec![(None, list)],
            None => Vec::new(),
        };
        let mut belongings = Vec::new();
        for (slot, list) in lists {
            for entry in fields::list(list) {
                belongings.push(Self { slot: slot.cloned(), entry: entry.clone() });
            }
        }
        belongings
    }

    /// The item as it is written: a name or a link.
    pub fn item(&self) -> String {
        let item = self.entry.text(Property::Item).or_else(|| self.entry.text(Property::Name));
        item.unwrap_or_else(|| fields::display(&self.entry))
    }

    /// The item's name, without link brackets.
    pub fn name(&self) -> String {
        link::strip_links(&self.item())
    }

    pub fn quantity(&self) -> i64 {
        self.entry.int(Property::Quantity).unwrap_or(1)
    }

    /// The quantity, condition and notes as text to put after the name, such as ` ×2 (frayed)`.
    pub fn details(&self) -> String {
        let mut details = String::new();
        if self.quantity() != 1 {
            details += &format!(" ×{}", self.quantity());
        }
        let remarks: Vec<String> = [Property::Condition, Property::Notes]
            .into_iter()
            .filter_map(|key| self.entry.text(key))
            .collect();
        if !remarks.is_empty() {
            details += &format!(" ({})", remarks.join("; "));
        }
        details
    }
}
