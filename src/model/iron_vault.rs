//! The notes of the Iron Vault plugin: its characters, clocks and progress tracks.

use super::Kind;

/// The property that the plugin knows its own notes by.
pub const KIND_KEY: &str = "iron-vault-kind";

/// The type that a value of [`KIND_KEY`] means.
pub fn kind_of(word: &str) -> Option<Kind> {
    match word.to_lowercase().as_str() {
        "character" => Some(Kind::Pc),
        "clock" | "progress" => Some(Kind::Thread),
        "campaign" => Some(Kind::Note),
        _ => None,
    }
}
