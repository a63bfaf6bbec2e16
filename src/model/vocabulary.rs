//! Enums that notes store as one of a fixed set of words, such as priorities and stances.

use crate::error::{Code, Error, Result};
use crate::markdown::fields::{Key, Lookup, same_key};

/// An enum with a word for each variant. Declare one with the `vocabulary!` macro.
pub trait Vocabulary: Copy + 'static {
    /// Every variant, in the order of declaration.
    const ALL: &'static [Self];

    /// How notes, JSON and schemas spell this variant.
    fn word(self) -> &'static str;

    /// The variant for a word, in any letter case and with `-`, `_` or a space between its parts.
    fn parse(word: &str) -> Option<Self> {
        let word = word.trim();
        Self::ALL.iter().copied().find(|variant| same_key(variant.word(), word))
    }

    /// The variant that a property holds, or `None` if the property is missing or has another value.
    fn read(fields: &impl Lookup, key: impl Key) -> Option<Self> {
        Self::parse(&fields.text(key)?)
    }

    /// The word of every variant.
    fn words() -> Vec<&'static str> {
        Self::ALL.iter().map(|variant| variant.word()).collect()
    }

    /// Like [`Self::parse`], but an unknown word is an error that names `key`.
    fn require(key: &str, word: &str) -> Result<Self> {
        Self::parse(word).ok_or_else(|| not_one_of(key, word, &Self::words()))
    }
}

/// The error for a `key` that holds a `word` outside the `allowed` ones.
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
        #[non_exhaustive]
        // With a doc comment on a variant, schemars would write `oneOf` in place of a plain `enum`.
        #[allow(missing_docs)]
        pub enum $name {
            $(#[serde(rename = $word)] $variant,)*
        }

        impl $name {
            /// The variant's word. Unlike a trait method, this can be used in a constant.
            pub(crate) const fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }
        }

        impl $crate::model::Vocabulary for $name {
            const ALL: &'static [Self] = &[$(Self::$variant,)*];

            fn word(self) -> &'static str {
                self.as_str()
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl From<$name> for serde_json::Value {
            fn from(variant: $name) -> Self {
                variant.as_str().into()
            }
        }
    };
}
pub(crate) use vocabulary;
