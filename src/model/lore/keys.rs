//! A note's triggers as a lorebook has them: with patterns, secondary keys, and options for matching.

use serde_json::Value;

use super::decorators::Decorators;
use super::pattern::{self, Fault, is_pattern};
use crate::markdown::fields::{self, Key, Lookup};
use crate::markdown::{Fields, literal};
use crate::model::identity::strip_comments;
use crate::model::vocabulary::vocabulary;
use crate::model::{Property, Vocabulary};

/// The field under `sillytavern` in which a note may have patterns that are not among its `triggers`.
pub const REGEX_KEYS: &str = "regex_keys";
/// The field under `sillytavern` that holds an entry's decorators, one a line.
pub const DECORATORS: &str = "decorators";
/// A key is split at no more commas than this in the search for the end of a pattern.
const MAX_COMMAS_IN_A_PATTERN: usize = 32;

vocabulary! {
    /// What the secondary keys must do for a trigger to count. The order gives SillyTavern's numbers.
    Logic {
        AndAny "and-any",
        NotAll "not-all",
        NotAny "not-any",
        AndAll "and-all",
    }
}

impl Logic {
    /// `found` says for each key whether the text has it. A key that cannot be looked for gives `None`, and
    /// never stops the condition from being met.
    pub fn is_met(self, mut found: impl Iterator<Item = Option<bool>>) -> bool {
        match self {
            Self::AndAny => found.any(|found| found != Some(false)),
            Self::AndAll => found.all(|found| found != Some(false)),
            Self::NotAny => found.all(|found| found != Some(true)),
            Self::NotAll => found.any(|found| found != Some(true)),
        }
    }
}

/// Keys that must, or must not, come with a trigger. `keys` is never empty.
#[derive(Debug, Clone)]
pub struct Condition {
    pub logic: Logic,
    pub keys: Vec<String>,
}

impl Condition {
    fn new(logic: Logic, keys: Vec<String>) -> Option<Self> {
        (!keys.is_empty()).then_some(Self { logic, keys })
    }
}

#[derive(Debug, Clone, Default)]
pub struct Keys {
    /// Words and patterns.
    pub primary: Vec<String>,
    pub secondary: Option<Condition>,
    /// From `@@additional_keys` and `@@exclude_keys`.
    pub from_decorators: Vec<Condition>,
    /// An option that is not set is left to SillyTavern's own settings in an export.
    pub case_sensitive: Option<bool>,
    pub whole_words: Option<bool>,
}

impl Keys {
    /// Reads a note's keys. Its own properties win over what it has under `sillytavern`.
    pub fn of_note(note: &Fields, is_secret: impl Fn(Property) -> bool) -> Self {
        let public = |property: Property| if is_secret(property) { None } else { note.value(property) };
        let mut keys =
            public(Property::SillyTavern).and_then(Value::as_object).map(Self::of_entry).unwrap_or_default();
        keys.primary.splice(0..0, public(Property::Triggers).map(key_list).unwrap_or_default());
        if let Some(secondary) = public(Property::SecondaryTriggers) {
            keys.secondary = Condition::new(Logic::AndAny, key_list(secondary));
        }
        if let Some(secondary) = &mut keys.secondary {
            let logic = public(Property::SecondaryLogic).and_then(fields::text);
            secondary.logic = logic.and_then(|word| Logic::parse(&word)).unwrap_or(secondary.logic);
        }
        let option = |property: Property| public(property).and_then(fields::flag);
        keys.case_sensitive = option(Property::CaseSensitive).or(keys.case_sensitive);
        keys.whole_words = option(Property::WholeWords).or(keys.whole_words);

        let conditions = keys.secondary.iter_mut().chain(&mut keys.from_decorators);
        for list in conditions.map(|condition| &mut condition.keys).chain([&mut keys.primary]) {
            list.iter_mut().for_each(|key| *key = literal::as_typed(&strip_comments(key)).into_owned());
            list.retain(|key| !key.is_empty());
        }
        keys.secondary.take_if(|condition| condition.keys.is_empty());
        keys.from_decorators.retain(|condition| !condition.keys.is_empty());
        keys
    }

    /// Reads all but the ordinary keys from an entry's fields, under a lorebook's names or a card's.
    pub fn of_entry(entry: &Fields) -> Self {
        let field = |lorebook_key: &str, card_key: &str| {
            let extension = entry.value("extensions").and_then(|extensions| extensions.value(card_key));
            entry.value(lorebook_key).or(extension).or_else(|| entry.value(card_key))
        };
        let number = field("selectiveLogic", "selectiveLogic").and_then(fields::int);
        let logic = number.and_then(|number| Logic::ALL.get(usize::try_from(number).ok()?).copied());
        let is_selective = entry.value("selective").and_then(fields::flag) != Some(false);
        let secondary = field("keysecondary", "secondary_keys").filter(|_| is_selective).map(key_list);
        let decorators = Decorators::read(&entry.texts(DECORATORS));
        let from_decorators = [
            Condition::new(Logic::AndAny, decorators.additional_keys),
            Condition::new(Logic::NotAny, decorators.exclude_keys),
        ];
        Self {
            primary: entry.texts(REGEX_KEYS),
            secondary: Condition::new(logic.unwrap_or(Logic::AndAny), secondary.unwrap_or_default()),
            from_decorators: from_decorators.into_iter().flatten().collect(),
            case_sensitive: field("caseSensitive", "case_sensitive").and_then(fields::flag),
            whole_words: field("matchWholeWords", "match_whole_words").and_then(fields::flag),
        }
    }

    /// The properties in which a note keeps these keys. Decorators stay under `sillytavern`.
    pub fn to_properties(&self) -> Fields {
        let mut properties = Fields::new();
        if !self.primary.is_empty() {
            properties.insert(Property::Triggers.into(), self.primary.clone().into());
        }
        if let Some(Condition { logic, keys }) = &self.secondary {
            properties.insert(Property::SecondaryTriggers.into(), keys.clone().into());
            properties.insert(Property::SecondaryLogic.into(), (*logic).into());
        }
        for (property, option) in
            [(Property::CaseSensitive, self.case_sensitive), (Property::WholeWords, self.whole_words)]
        {
            properties.extend(option.map(|is_on| (property.into(), is_on.into())));
        }
        properties
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.secondary.iter().chain(&self.from_decorators)
    }

    /// True if a match of a name or trigger is not enough to call the note up.
    pub fn is_restricted(&self) -> bool {
        self.case_sensitive == Some(true) || self.conditions().next().is_some()
    }

    /// The primary keys that can match something other than whole words.
    pub fn not_whole_words(&self) -> impl Iterator<Item = &String> {
        self.primary.iter().filter(|key| self.whole_words == Some(false) || is_pattern(key))
    }

    /// Each pattern that cannot be run. This compiles them all.
    pub fn faults(&self) -> impl Iterator<Item = (&str, Fault)> {
        let keys = self.primary.iter().chain(self.conditions().flat_map(|condition| &condition.keys));
        keys.filter(|key| is_pattern(key))
            .filter_map(|key| Some((key.as_str(), pattern::compile(key).err()?)))
    }
}

/// The keys in a property or an entry's field.
pub fn keys_in(fields: &Fields, key: impl Key) -> Vec<String> {
    fields.value(key).map(key_list).unwrap_or_default()
}

fn key_list(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => split_keys(text),
        value => fields::list(value).iter().filter_map(fields::text).collect(),
    }
}

/// Splits a text at its commas, except those inside a pattern such as `/a{1,2}/`.
pub fn split_keys(text: &str) -> Vec<String> {
    let pieces: Vec<&str> = text.split(',').collect();
    let mut rest = pieces.as_slice();
    let mut keys = Vec::new();
    while let Some(first) = rest.first() {
        let most =
            if first.trim_start().starts_with('/') { rest.len().min(MAX_COMMAS_IN_A_PATTERN) } else { 0 };
        let count = (1..=most).find(|&count| is_pattern(rest[..count].join(",").trim())).unwrap_or(1);
        keys.push(rest[..count].join(",").trim().to_owned());
        rest = &rest[count..];
    }
    keys.retain(|key| !key.is_empty());
    keys
}
