//! Whether a fact is true, what a character thinks of it, and how they learned it.

use serde_json::Value;

use super::Property;
use super::vocabulary::vocabulary;
use crate::markdown::fields::{self, Lookup};
use crate::markdown::{Fields, link};

vocabulary! {
    /// Whether a fact is so.
    Truth { True "true", False "false", Unknown "unknown" }
}

impl Truth {
    /// Reads a fact's `truth`. A fact without one is true, and any word but a yes or a no is unknown.
    pub(crate) fn of(fields: &Fields) -> Self {
        let Some(value) = fields.value(Property::Truth) else { return Self::True };
        match fields::flag(value) {
            Some(true) => Self::True,
            Some(false) => Self::False,
            None => Self::Unknown,
        }
    }

    /// The value to write in a note: a YAML boolean, or the word `unknown`.
    pub(crate) fn stored(self) -> Value {
        match self {
            Self::True => true.into(),
            Self::False => false.into(),
            Self::Unknown => self.into(),
        }
    }
}

vocabulary! {
    /// How someone holds a fact.
    Stance { Knows "knows", Believes "believes", Suspects "suspects", Remembers "remembers", Disbelieves "disbelieves" }
}

impl Stance {
    /// True if the character would act on the fact.
    pub(crate) fn accepts(self) -> bool {
        self != Self::Disbelieves
    }
}

vocabulary! {
    /// How someone came by a fact.
    FactSource { Perceived "perceived", Told "told", Inferred "inferred" }
}

/// The name in a heading such as `What Marlena Knows`, or `None` for any other heading.
pub fn name_in_knows_heading(heading: &str) -> Option<String> {
    if !heading.get(..5)?.eq_ignore_ascii_case("what ") {
        return None;
    }
    let heading = link::strip_links(heading);
    let words: Vec<&str> = heading.split_whitespace().collect();
    let name_end = words.iter().position(|word| word.trim_end_matches(':').eq_ignore_ascii_case("knows"))?;
    (name_end > 1).then(|| words[1..name_end].join(" "))
}
