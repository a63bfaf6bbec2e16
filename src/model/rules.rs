//! What the known properties may hold. Tools, undo and `watch` all ask here.

use rust_decimal::Decimal;
use serde_json::Value;

use super::belongings::{Belonging, Resource};
use super::fact::{Source, Stance};
use super::thread::{Outcome, Priority};
use super::tier::{Disposition, Temperament};
use super::time::{LAST_DAY, LONGEST_STEP, TimeOfDay};
use super::{Kind, Vocabulary, clock};
use crate::markdown::Fields;
use crate::markdown::fields::{self, Lookup};

/// A property that breaks its rule.
#[derive(Debug, Clone, PartialEq)]
pub struct Breach {
    pub key: &'static str,
    pub message: String,
    pub hint: String,
    /// A number out of bounds, as opposed to a word that we do not know.
    pub numeric: bool,
}

/// The words that a property of this type of note may hold, if it is limited to some.
pub fn allowed_words(kind: Kind, key: &str) -> Option<Vec<&'static str>> {
    Some(match key {
        "temperament" if kind == Kind::Npc => Temperament::words(),
        "disposition" if kind == Kind::Npc => Disposition::words(),
        "priority" if kind.is_thread() => Priority::words(),
        "outcome" if kind.is_thread() => Outcome::words(),
        "location_type" if kind == Kind::Location => {
            vec!["city", "district", "building", "wilderness", "dungeon"]
        }
        _ => return None,
    })
}

pub fn breaches(kind: Kind, fields: &Fields) -> Vec<Breach> {
    let mut found = Breaches(Vec::new());
    for key in ["temperament", "disposition", "priority", "outcome", "location_type"] {
        if let Some(allowed) = allowed_words(kind, key) {
            found.word(key, key, fields.value(key), &allowed);
        }
    }
    if Kind::ACTORS.contains(&kind) {
        found.state(fields);
    }
    if Kind::CLOCKED.contains(&kind) || kind == Kind::Front {
        found.clock(fields);
    }
    if kind == Kind::Fact {
        let truth = fields.value("truth").filter(|truth| fields::flag(truth).is_none());
        found.word("truth", "truth", truth, &["true", "false", "unknown"]);
        for holder in fields.list("holders") {
            found.word("holders", "stance", holder.value("stance"), &Stance::words());
            found.word("holders", "source", holder.value("source"), &Source::words());
        }
    }
    for key in ["pinned", "companion", "anonymous", "confidential", "common"] {
        let value = fields.value(key).filter(|value| fields::flag(value).is_none());
        found.word(key, key, value.filter(|_| kind != Kind::Note), &["true", "false"]);
    }
    found.0
}

struct Breaches(Vec<Breach>);

impl Breaches {
    fn push(&mut self, key: &'static str, name: &str, value: &Value, hint: String, numeric: bool) {
        let message = format!("`{name}` cannot be `{}`", fields::display(value));
        self.0.push(Breach { key, message, hint, numeric });
    }

    fn word(&mut self, key: &'static str, name: &str, value: Option<&Value>, allowed: &[&str]) {
        let known = |value: &&Value| {
            fields::text(value).is_some_and(|word| allowed.iter().any(|a| fields::same_key(a, &word)))
        };
        if let Some(value) = value.filter(|value| !known(value) && !fields::list(value).is_empty()) {
            self.push(key, name, value, format!("use one of: {}", allowed.join(", ")), false);
        }
    }

    fn whole(&mut self, key: &'static str, name: &str, value: Option<&Value>, low: i64, high: i64) {
        if let Some(value) = value.filter(|value| fields::int(value).is_none_or(|n| n < low || n > high)) {
            self.push(
                key,
                name,
                value,
                format!("use a whole number from {low} to {high}"),
                fields::amount(value).is_some(),
            );
        }
    }

    fn state(&mut self, fields: &Fields) {
        self.whole("level", "level", fields.value("level"), 0, 1000);
        for key in ["gold", "hp_current", "hp_max"] {
            let bad = |value: &&Value| {
                fields::amount(value).is_none_or(|amount| key == "hp_max" && amount < Decimal::ZERO)
            };
            if let Some(value) = fields.value(key).filter(bad) {
                self.push(
                    key,
                    key,
                    value,
                    "use a number, 0 or more".to_owned(),
                    fields::amount(value).is_some(),
                );
            }
        }
        for resource in
            Resource::all(fields).iter().filter(|_| fields.int("hp_max").is_none_or(|max| max >= 0))
        {
            if resource.current < Decimal::ZERO || resource.max.is_some_and(|max| resource.current > max) {
                let key =
                    ["hp_current", "gold", "spell_slots"].into_iter().find(|key| *key == resource.keys[0]);
                let hint = resource.max.map_or("use 0 or more".to_owned(), |max| format!("use 0 to {max}"));
                self.push(
                    key.unwrap_or("resources"),
                    &resource.keys.join("."),
                    &resource.current.to_string().into(),
                    hint,
                    true,
                );
            }
        }
        for key in ["relationships", "gm_relationships"] {
            fields.list(key).iter().for_each(|entry| self.whole(key, "tier", entry.value("tier"), -3, 3));
        }
        for thing in Belonging::all(fields) {
            self.whole("inventory", "quantity", thing.entry.value("quantity"), 0, LAST_DAY);
        }
    }

    fn clock(&mut self, fields: &Fields) {
        let (fewest, most) = clock::SEGMENTS.into_inner();
        let limits = [
            ("clock_segments", fewest, most),
            ("clock_filled", 0, fields.int("clock_segments").unwrap_or(most)),
            ("days_per_segment", 0, LONGEST_STEP),
            ("next_tick_day", 0, 2 * LAST_DAY),
            ("due_day", 0, LAST_DAY),
        ];
        for (key, low, high) in limits {
            self.whole(key, key, fields.value(key), low, high);
        }
        if let Some(Err(error)) = fields.text("due_time").map(|text| TimeOfDay::require(&text)) {
            let (message, hint) = (error.message().to_owned(), error.hint().unwrap_or_default().to_owned());
            self.0.push(Breach { key: "due_time", message, hint, numeric: false });
        }
    }
}
