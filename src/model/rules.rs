//! Checks the values of the properties that Palimpsest knows. Commands, undo and `check` all use this.

use std::ops::RangeInclusive;

use rust_decimal::Decimal;
use serde_json::Value;

use super::belongings::{Belonging, Resource, UnreadableResource};
use super::fact::{FactSource, Stance, Truth};
use super::thread::{Priority, ThreadOutcome};
use super::tier::{Disposition, Temperament};
use super::time::{LAST_DAY, MAX_DAYS_PER_STEP, TimeOfDay};
use super::{Kind, Property, Settings, Vocabulary, clock, identity};
use crate::markdown::amount::Amount;
use crate::markdown::fields::{self, Key, Lookup, same_key};
use crate::markdown::{Fields, placeholder};

const LOCATION_TYPES: [&str; 5] = ["city", "district", "building", "wilderness", "dungeon"];
const MAX_LEVEL: i64 = 1000;
const MAX_QUANTITY: i64 = 1_000_000_000;

/// The properties for which [`allowed_words`] may have a list.
const CHOICE_PROPERTIES: [Property; 5] = [
    Property::Temperament,
    Property::Disposition,
    Property::Priority,
    Property::Outcome,
    Property::LocationType,
];
const FLAG_PROPERTIES: [Property; 5] =
    [Property::Pinned, Property::Companion, Property::Anonymous, Property::Confidential, Property::Common];

/// A value that its property may not have.
#[derive(Debug, Clone, PartialEq)]
pub struct Violation {
    /// The top-level property that holds the value.
    pub key: &'static str,
    /// The value as `message` quotes it.
    pub value: String,
    pub message: String,
    pub hint: String,
    /// True for a number that is out of range, and false for an unknown word.
    pub numeric: bool,
}

/// The words that a property may hold in this type of note, or `None` if it may hold any.
pub fn allowed_words(kind: Kind, key: impl Key) -> Option<Vec<&'static str>> {
    let property = CHOICE_PROPERTIES.into_iter().find(|property| property.key() == key.key())?;
    match property {
        Property::Temperament if kind == Kind::Npc => Some(Temperament::words()),
        Property::Disposition if kind == Kind::Npc => Some(Disposition::words()),
        Property::Priority if kind.is_thread() => Some(Priority::words()),
        Property::Outcome if kind.is_thread() => Some(ThreadOutcome::words()),
        Property::LocationType if kind == Kind::Location => Some(LOCATION_TYPES.to_vec()),
        _ => None,
    }
}

/// Every invalid value in the properties of a note of this type.
pub fn violations(kind: Kind, fields: &Fields) -> Vec<Violation> {
    let mut checker = Checker { fields, violations: Vec::new() };
    for property in CHOICE_PROPERTIES {
        if let Some(allowed) = allowed_words(kind, property) {
            checker.check_word(checker.top_level(property), &allowed);
        }
    }
    if Kind::ACTORS.contains(&kind) {
        checker.check_character();
    }
    if Kind::CLOCKED.contains(&kind) || kind == Kind::Front {
        checker.check_clock_and_deadline();
    }
    if kind == Kind::Fact {
        checker.check_fact();
    }
    if kind != Kind::Note {
        for property in FLAG_PROPERTIES {
            checker.check_flag(property, &["true", "false"]);
        }
    }
    checker.violations
}

/// The status of a thread or project, if it is a word that Palimpsest does not know. Such a note counts as
/// open.
pub fn unknown_status(kind: Kind, fields: &Fields, settings: &Settings) -> Option<String> {
    let text = fields.texts(Property::Status).into_iter().next().filter(|_| Kind::CLOCKED.contains(&kind))?;
    let word = identity::strip_comments(&text).trim().to_owned();
    let is_blank = word.is_empty() || placeholder::is_unfilled(&word);
    (!is_blank && settings.status_of_word(&word).is_none()).then_some(word)
}

/// A value to check, and where it is.
#[derive(Clone, Copy)]
struct Field<'a> {
    /// The top-level property that it is in, such as `relationships`.
    property: Property,
    /// Its own key, such as `tier`.
    name: &'a str,
    /// A missing value passes every check.
    value: Option<&'a Value>,
}

impl<'a> Field<'a> {
    /// The `key` of one `entry` in the list `property`.
    fn nested(property: Property, entry: &'a Value, key: Property) -> Self {
        Self { property, name: key.as_str(), value: entry.value(key) }
    }
}

struct Checker<'a> {
    fields: &'a Fields,
    violations: Vec<Violation>,
}

impl<'a> Checker<'a> {
    fn top_level(&self, property: Property) -> Field<'a> {
        Field { property, name: property.as_str(), value: self.fields.value(property) }
    }

    fn report(&mut self, field: Field<'_>, hint: String, numeric: bool) {
        let value = field.value.map(fields::display).unwrap_or_default();
        let message = format!("`{}` cannot be `{value}`", field.name);
        self.violations.push(Violation { key: field.property.as_str(), value, message, hint, numeric });
    }

    fn check_word(&mut self, field: Field<'_>, allowed: &[&str]) {
        let Some(value) = field.value else { return };
        let is_blank = fields::list(value).is_empty();
        let is_allowed =
            fields::text(value).is_some_and(|text| allowed.iter().any(|word| same_key(word, &text)));
        if !is_blank && !is_allowed {
            self.report(field, format!("use one of: {}", allowed.join(", ")), false);
        }
    }

    /// Accepts any word for yes or no, as well as the `allowed` words.
    fn check_flag(&mut self, property: Property, allowed: &[&str]) {
        let field = self.top_level(property);
        if field.value.and_then(fields::flag).is_none() {
            self.check_word(field, allowed);
        }
    }

    fn check_integer(&mut self, field: Field<'_>, range: RangeInclusive<i64>) {
        let Some(value) = field.value else { return };
        if !fields::int(value).is_some_and(|number| range.contains(&number)) {
            let hint = format!("use a whole number from {} to {}", range.start(), range.end());
            self.report(field, hint, fields::amount(value).is_some());
        }
    }

    fn check_character(&mut self) {
        self.check_integer(self.top_level(Property::Level), 0..=MAX_LEVEL);
        let hp_max = self.top_level(Property::HpMax);
        if let Some(amount) = hp_max.value.map(Amount::read)
            && !amount.as_ref().is_ok_and(|amount| amount.value >= Decimal::ZERO)
        {
            self.report(hp_max, "use a number, 0 or more".to_owned(), amount.is_ok());
        }
        for UnreadableResource { keys, text, cause, .. } in Resource::unreadable(self.fields) {
            let property = Property::parse(&keys[0]).unwrap_or(Property::Resources);
            // If the property is not set, the unreadable text is that of `hp_max`, which was checked above.
            if self.fields.value(property).is_some() {
                let field = Field { property, name: &keys.join("."), value: Some(&text.into()) };
                self.report(
                    field,
                    format!("{cause}; use a number, 0 or more, such as `40` or `40 gp`"),
                    false,
                );
            }
        }
        if self.fields.int(Property::HpMax).is_none_or(|max| max >= 0) {
            for resource in Resource::all(self.fields) {
                self.check_resource(&resource);
            }
        }
        for property in [Property::Relationships, Property::GmRelationships] {
            for entry in self.fields.list(property) {
                self.check_integer(Field::nested(property, entry, Property::Tier), -3..=3);
            }
        }
        for belonging in Belonging::all(self.fields) {
            let quantity = Field::nested(Property::Inventory, &belonging.entry, Property::Quantity);
            let is_typed_count = |amount: Amount| {
                amount.value.is_integer() && (0..=MAX_QUANTITY).contains(&belonging.quantity())
            };
            if !belonging.written_quantity().is_some_and(|amount| amount.is_ok_and(is_typed_count)) {
                self.check_integer(quantity, 0..=MAX_QUANTITY);
            }
        }
    }

    fn check_resource(&mut self, resource: &Resource) {
        if resource.current >= Decimal::ZERO && resource.max.is_none_or(|max| resource.current <= max) {
            return;
        }
        let property = Property::parse(&resource.keys[0]).unwrap_or(Property::Resources);
        let hint = resource.max.map_or("use 0 or more".to_owned(), |max| format!("use 0 to {max}"));
        let value = resource.current.to_string().into();
        self.report(Field { property, name: &resource.keys.join("."), value: Some(&value) }, hint, true);
    }

    fn check_clock_and_deadline(&mut self) {
        let segments = super::iron_vault::track_size(self.fields)
            .or(self.fields.int(Property::ClockSegments))
            .unwrap_or(*clock::SEGMENTS.end());
        let ranges = [
            (Property::ClockSegments, clock::SEGMENTS),
            (Property::ClockFilled, 0..=segments),
            (Property::DaysPerSegment, 0..=MAX_DAYS_PER_STEP),
            (Property::NextTickDay, 0..=2 * LAST_DAY),
            (Property::DueDay, 0..=LAST_DAY),
        ];
        for (property, range) in ranges {
            self.check_integer(self.top_level(property), range);
        }
        if let Some(value) = self.fields.text(Property::DueTime)
            && let Err(error) = TimeOfDay::require(&value)
        {
            self.violations.push(Violation {
                key: Property::DueTime.as_str(),
                value,
                message: error.message().to_owned(),
                hint: error.hint().unwrap_or_default().to_owned(),
                numeric: false,
            });
        }
    }

    fn check_fact(&mut self) {
        self.check_flag(Property::Truth, &Truth::words());
        for holder in self.fields.list(Property::Holders) {
            self.check_word(Field::nested(Property::Holders, holder, Property::Stance), &Stance::words());
            self.check_word(Field::nested(Property::Holders, holder, Property::Source), &FactSource::words());
        }
    }
}
