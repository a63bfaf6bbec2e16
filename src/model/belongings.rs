//! What a character has: resources, conditions and inventory.

use rust_decimal::Decimal;
use serde_json::Value;

use super::vocabulary::vocabulary;
use super::{Property, Vocabulary};
use crate::markdown::amount::{Amount, AmountError};
use crate::markdown::count::Counted;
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
    /// The amount as the note writes it. A new amount is spelt in the same way.
    pub written: Amount,
}

/// A resource whose amount is not a usable number, such as `lots`.
#[derive(Debug, Clone)]
pub struct UnreadableResource {
    pub name: String,
    pub keys: Vec<String>,
    pub text: String,
    pub cause: AmountError,
}

type ReadResource = Result<Resource, UnreadableResource>;

/// Many character sheets write `hp` and `gp`.
const HIT_POINT_KEYS: [Property; 2] = [Property::HpCurrent, Property::Hp];
const GOLD_KEYS: [Property; 2] = [Property::Gold, Property::Gp];

fn unless_blank(value: Option<&Value>) -> Option<&Value> {
    value.filter(|value| !fields::list(value).is_empty())
}

impl Resource {
    /// A resource that the note does not list yet.
    pub fn none_of(name: &str, keys: Vec<String>) -> Self {
        Self { name: name.to_owned(), keys, current: Decimal::ZERO, max: None, written: Amount::default() }
    }

    /// Every resource in a note's properties that has a number.
    pub fn all(fields: &Fields) -> Vec<Self> {
        Self::read_all(fields).into_iter().flatten().collect()
    }

    /// The resources that [`Self::all`] leaves out.
    pub fn unreadable(fields: &Fields) -> Vec<UnreadableResource> {
        Self::read_all(fields).into_iter().filter_map(Result::err).collect()
    }

    pub fn read_all(fields: &Fields) -> Vec<ReadResource> {
        let top_level = |name: &str, keys: [Property; 2], max: Option<&Value>| {
            let key =
                keys.into_iter().find(|key| unless_blank(fields.value(*key)).is_some()).unwrap_or(keys[0]);
            Self::read(name.to_owned(), vec![key.into()], fields.value(key), max)
        };
        let mut resources = Vec::new();
        resources.extend(top_level("hp", HIT_POINT_KEYS, fields.value(Property::HpMax)));
        resources.extend(top_level("gold", GOLD_KEYS, None));
        for group in [Property::SpellSlots, Property::Resources] {
            for (key, value) in fields.value(group).and_then(Value::as_object).into_iter().flatten() {
                let name =
                    if group == Property::SpellSlots { format!("{group}.{key}") } else { key.to_owned() };
                resources.extend(Self::read(name, vec![group.into(), key.to_owned()], Some(value), None));
            }
        }
        resources
    }

    /// Reads `12`, `12/20` or `{current: 12, max: 20}`. One with a maximum and no current amount is full.
    fn read(
        name: String,
        mut keys: Vec<String>,
        value: Option<&Value>,
        max: Option<&Value>,
    ) -> Option<ReadResource> {
        let (current, max) = match value {
            Some(map) if map.raw(Property::Current).or(map.raw(Property::Max)).is_some() => {
                keys.push(Property::Current.into());
                (map.value(Property::Current), map.value(Property::Max))
            }
            _ => (value, max),
        };
        let value = unless_blank(current).or(unless_blank(max))?;
        let max = max.and_then(|max| Amount::read(max).ok()).map(|max| max.value);
        Some(match Amount::read(value) {
            Ok(written) => Ok(Self { name, keys, current: written.value, max: written.max.or(max), written }),
            Err(cause) => Err(UnreadableResource { name, keys, text: fields::display(value), cause }),
        })
    }

    /// The amount in its author's spelling, such as `40 gp`, or `2/9` if there is a maximum.
    pub fn amount_text(&self) -> String {
        let current = self.written.spell(self.current);
        match self.max {
            Some(max) if self.written.max.is_none() => format!("{current}/{}", max.normalize()),
            _ => current,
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
    /// A name, a link, text such as `Torch x3`, or a map such as `{item: rope, quantity: 2}`.
    pub entry: Value,
    /// Set if the entry is text with a count in it, or a pair such as `Arrows: 20`.
    pub counted: Option<Counted>,
}

/// YAML reads `- Arrows: 20` as a map.
fn counted_pair(entry: &Value) -> Option<Counted> {
    let (name, count) = entry.as_object().filter(|map| map.len() == 1)?.iter().next()?;
    if Property::parse(name).is_some() {
        None
    } else {
        Counted::parse(&format!("{name} x{}", count.as_u64()?))
    }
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
                let counted = entry.as_str().map_or_else(|| counted_pair(entry), Counted::parse);
                belongings.push(Self { slot: slot.cloned(), entry: entry.clone(), counted });
            }
        }
        belongings
    }

    /// The item as it is written: a name or a link.
    pub fn item(&self) -> String {
        if let Some(counted) = &self.counted {
            return counted.name().to_owned();
        }
        let item = self.entry.text(Property::Item).or_else(|| self.entry.text(Property::Name));
        item.unwrap_or_else(|| fields::display(&self.entry))
    }

    /// The item's name, without link brackets.
    pub fn name(&self) -> String {
        link::strip_links(&self.item())
    }

    /// The value that may refer to an item's note: the entry, without any count in its text.
    pub fn subject(&self) -> Value {
        self.counted.as_ref().map_or_else(|| self.entry.clone(), |counted| counted.name().into())
    }

    /// The `quantity` of an entry that is a map, if it has one.
    pub fn written_quantity(&self) -> Option<Result<Amount, AmountError>> {
        unless_blank(self.entry.value(Property::Quantity)).map(Amount::read)
    }

    /// How many there are. A quantity such as `some` counts as 1 here, and no tool changes it.
    pub fn quantity(&self) -> i64 {
        let written = || self.written_quantity()?.ok()?.value.try_into().ok();
        self.counted.as_ref().map(|counted| counted.count).or_else(written).unwrap_or(1)
    }

    /// The quantity, condition and notes as text to put after the name, such as ` ×2 (frayed)`.
    pub fn details(&self) -> String {
        let quantity = self.entry.text(Property::Quantity).unwrap_or_else(|| self.quantity().to_string());
        let mut details = if quantity == "1" { String::new() } else { format!(" ×{quantity}") };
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
