//! The types of note.

use super::Vocabulary;
use super::vocabulary::{not_one_of, vocabulary};
use crate::error::Result;
use crate::markdown::words::name_key;

vocabulary! {
    /// What a note is about. `Note` is one with no type.
    Kind {
        Pc "pc", Npc "npc", Location "location", Item "item", Faction "faction", Thread "thread",
        Quest "quest", Arc "arc", Front "front", Project "project", Mode "mode", Fact "fact",
        Scene "scene", Session "session", Index "index", Note "note",
    }
}

impl Kind {
    /// Stands for every type, wherever a list of types is asked for.
    pub const ANY: &[Kind] = &[];
    pub const PEOPLE: &[Kind] = &[Kind::Pc, Kind::Npc];
    /// Those who can know, own and regard.
    pub const ACTORS: &[Kind] = &[Kind::Pc, Kind::Npc, Kind::Faction];
    pub const THREADS: &[Kind] = &[Kind::Thread, Kind::Quest, Kind::Arc];
    pub const CLOCKED: &[Kind] = &[Kind::Thread, Kind::Quest, Kind::Arc, Kind::Project];

    /// The type that a property, tag or folder name means, singular or plural.
    pub fn from_word(word: &str) -> Option<Self> {
        match name_key(word).as_str() {
            "people" | "person" | "non player character" | "non player characters" => Some(Self::Npc),
            "party" | "player character" | "player characters" => Some(Self::Pc),
            "place" | "places" => Some(Self::Location),
            "indexes" | "indices" => Some(Self::Index),
            word => Self::parse(word.strip_suffix('s').unwrap_or(word)).filter(|&kind| kind != Self::Note),
        }
    }

    /// A type named in a call.
    pub fn named(word: &str) -> Result<Self> {
        let untyped = matches!(name_key(word).as_str(), "note" | "notes").then_some(Self::Note);
        Self::from_word(word).or(untyped).ok_or_else(|| not_one_of("type", word, &Self::words()))
    }

    pub fn is_among(self, kinds: &[Kind]) -> bool {
        kinds.is_empty() || kinds.contains(&self)
    }

    pub fn is_thread(self) -> bool {
        Self::THREADS.contains(&self)
    }

    pub fn is_person(self) -> bool {
        Self::PEOPLE.contains(&self)
    }

    /// Where new notes go unless the settings say otherwise.
    pub fn default_folder(self) -> String {
        match self {
            Self::Session => "sessions".to_owned(),
            Self::Scene | Self::Index | Self::Note => "canon".to_owned(),
            _ => format!("canon/{self}s"),
        }
    }

    pub fn usual_sections(self) -> &'static [&'static str] {
        match self {
            Self::Pc => &["Background", "Appearance"],
            Self::Npc => &["Role", "Appearance", "Personality"],
            Self::Location => &["Overview", "Features"],
            Self::Item => &["Overview"],
            Self::Faction => &["Overview", "Goals"],
            _ => &[],
        }
    }

    /// How an error names a list of types: `thread`, `pc or npc`.
    pub fn describe(kinds: &[Kind]) -> String {
        let words: Vec<_> = kinds
            .iter()
            .filter(|k| kinds.len() == 1 || !matches!(k, Self::Quest | Self::Arc))
            .map(|k| k.word())
            .collect();
        match words.split_last() {
            None => "note".to_owned(),
            Some((last, [])) => (*last).to_owned(),
            Some((last, rest)) => format!("{} or {last}", rest.join(", ")),
        }
    }
}
