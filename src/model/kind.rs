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
    /// An empty list of types means that any type will do.
    pub(crate) const ANY: &[Kind] = &[];
    pub(crate) const PEOPLE: &[Kind] = &[Kind::Pc, Kind::Npc];
    /// The types that can know facts, own items and have relationships.
    pub(crate) const ACTORS: &[Kind] = &[Kind::Pc, Kind::Npc, Kind::Faction];
    /// The types that can have an inventory and gold.
    pub(crate) const HOLDERS: &[Kind] = &[Kind::Pc, Kind::Npc, Kind::Faction, Kind::Location];
    pub(crate) const THREADS: &[Kind] = &[Kind::Thread, Kind::Quest, Kind::Arc];
    /// The types that can have a progress clock.
    pub(crate) const CLOCKED: &[Kind] = &[Kind::Thread, Kind::Quest, Kind::Arc, Kind::Project];

    /// The type that a property, tag or folder name means, in the singular or the plural. It is
    /// never `Note`, because a folder called `notes` says nothing about what is in it.
    pub(crate) fn from_word(word: &str) -> Option<Self> {
        match name_key(word).as_str() {
            "people" | "person" | "non player character" | "non player characters" => Some(Self::Npc),
            "party" | "player character" | "player characters" => Some(Self::Pc),
            "place" | "places" => Some(Self::Location),
            "indexes" | "indices" => Some(Self::Index),
            word => Self::parse(word.strip_suffix('s').unwrap_or(word)).filter(|&kind| kind != Self::Note),
        }
    }

    /// Parses a command's `type` argument, which may also be `note`.
    pub(crate) fn from_argument(word: &str) -> Result<Self> {
        if matches!(name_key(word).as_str(), "note" | "notes") {
            return Ok(Self::Note);
        }
        Self::from_word(word).ok_or_else(|| not_one_of("type", word, &Self::words()))
    }

    /// True if `kinds` has this type, or is [`Self::ANY`].
    pub(crate) fn is_among(self, kinds: &[Kind]) -> bool {
        kinds.is_empty() || kinds.contains(&self)
    }

    /// True for a thread, a quest or an arc.
    pub(crate) fn is_thread(self) -> bool {
        Self::THREADS.contains(&self)
    }

    pub(crate) fn is_person(self) -> bool {
        Self::PEOPLE.contains(&self)
    }

    /// Where new notes go unless the settings say otherwise.
    pub(crate) fn default_folder(self) -> String {
        match self {
            Self::Session => "sessions".to_owned(),
            Self::Scene | Self::Index | Self::Note => "canon".to_owned(),
            _ => format!("canon/{self}s"),
        }
    }

    /// The headings that a new note of this type starts with.
    pub(crate) fn usual_sections(self) -> &'static [&'static str] {
        match self {
            Self::Pc => &["Background", "Appearance"],
            Self::Npc => &["Role", "Appearance", "Personality"],
            Self::Location => &["Overview", "Features"],
            Self::Item => &["Overview"],
            Self::Faction => &["Overview", "Goals"],
            _ => &[],
        }
    }

    /// Names a list of types for a message: `thread`, or `pc or npc`.
    pub(crate) fn describe(kinds: &[Kind]) -> String {
        let mut words = Vec::new();
        for kind in kinds {
            // In a longer list, "thread" stands for quests and arcs too.
            if kinds.len() == 1 || !matches!(kind, Self::Quest | Self::Arc) {
                words.push(kind.word());
            }
        }
        match words.split_last() {
            None => "note".to_owned(),
            Some((last, [])) => (*last).to_owned(),
            Some((last, rest)) => format!("{} or {last}", rest.join(", ")),
        }
    }
}
