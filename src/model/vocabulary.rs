//! Closed sets of words, such as priorities and stances.

use crate::error::{Code, Error, Result};
use crate::markdown::fields::Key;
use crate::markdown::fields::{Lookup, same_key};

pub trait Vocabulary: Copy + 'static {
    const ALL: &'static [Self];

    fn word(self) -> &'static str;

    fn parse(word: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|known| same_key(known.word(), word.trim()))
    }

    fn read(holder: &impl Lookup, key: impl Key) -> Option<Self> {
        Self::parse(&holder.text(key)?)
    }

    fn words() -> Vec<&'static str> {
        Self::ALL.iter().map(|known| known.word()).collect()
    }

    fn require(key: &str, word: &str) -> Result<Self> {
        Self::parse(word).ok_or_else(|| not_one_of(key, word, &Self::words()))
    }
}

pub fn not_one_of(key: &str, word: &str, allowed: &[&str]) -> Error {
    Error::new(Code::InvalidValue, format!("`{key}` cannot be `{word}`"))
        .with_hint(format!("use one of: {}", allowed.join(", ")))
}

/// Declares an enum whose variants are spelt as the given words in notes, JSON and schemas.
macro_rules! vocabulary {
    ($(#[$doc:meta])* $name:ident { $($variant:ident $word:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        pub enum $name {
            $(#[serde(rename = $word)] $variant,)*
        }

        impl $crate::model::Vocabulary for $name {
            const ALL: &'static [Self] = &[$(Self::$variant,)*];

            fn word(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad($crate::model::Vocabulary::word(*self))
            }
        }

        impl From<$name> for serde_json::Value {
            fn from(word: $name) -> Self {
                word.to_string().into()
            }
        }
    };
}
pub(crate) use vocabulary;
