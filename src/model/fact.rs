//! Facts, and how people hold them.

use super::vocabulary::vocabulary;
use crate::markdown::fields::{self, Lookup};
use crate::markdown::{Fields, link};

vocabulary! {
    /// Whether a fact is so.
    Truth { True "true", False "false", Unknown "unknown" }
}

impl Truth {
    pub fn of(fields: &Fields) -> Self {
        match fields.value("truth").map(fields::flag) {
            None | Some(Some(true)) => Self::True,
            Some(Some(false)) => Self::False,
            Some(None) => Self::Unknown,
        }
    }

    pub fn stored(self) -> serde_json::Value {
        match self {
            Self::Unknown => self.into(),
            _ => (self == Self::True).into(),
        }
    }
}

vocabulary! {
    /// How someone holds a fact.
    Stance { Knows "knows", Believes "believes", Suspects "suspects", Remembers "remembers", Disbelieves "disbelieves" }
}

impl Stance {
    /// Whether they would act on it.
    pub fn accepts(self) -> bool {
        self != Self::Disbelieves
    }
}

vocabulary! {
    /// How someone came by a fact.
    Source { Perceived "perceived", Told "told", Inferred "inferred" }
}

/// The name in a heading of the form `What <Name> Knows`.
pub fn knower(heading: &str) -> Option<String> {
    heading.get(..5).filter(|start| start.eq_ignore_ascii_case("what "))?;
    let heading = link::unlinked(heading);
    let words: Vec<&str> = heading.split_whitespace().collect();
    let end = words.iter().position(|word| word.trim_end_matches(':').eq_ignore_ascii_case("knows"))?;
    (end > 1).then(|| words[1..end].join(" "))
}
