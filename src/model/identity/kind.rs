//! Decides a note's type from its `type` property, its tags, its category or its folder, in that order.

use super::{NoteReader, id};
use crate::markdown::words::{name_key, same_name};
use crate::model::settings::{ancestors, last_part};
use crate::model::{Kind, Property};

/// Other properties in which vaults keep a note's type. A value counts only if the settings list it.
pub const CATEGORY_KEYS: [&str; 11] = [
    "categories",
    "category",
    "fileclass",
    "note_type",
    "notetype",
    "noteicon",
    "tipo",
    "typ",
    "тип",
    "类型",
    "種類",
];

impl NoteReader<'_> {
    pub(super) fn kind(&self) -> Kind {
        // A backstory often has the same tags and `type` as the sheet beside it.
        if self.settings.kind_of_file(self.path) == Some(Kind::Note) {
            return Kind::Note;
        }
        let mut declared_kinds = self.declared_kinds();
        let Some((word, kind)) = declared_kinds.next().or_else(|| self.kind_from_category()) else {
            return self.kind_from_path();
        };
        // A note called "Player Characters" is a list of them, whatever its tag says.
        let id = id(self.path);
        if kind != Kind::Scene && id.ends_with(['s', 'S']) && Kind::from_word(id) == Some(kind) {
            return Kind::Index;
        }
        // A word such as `character` means an NPC only if no other tag, and no folder, says PC.
        let may_be_pc = kind == Kind::Npc && !name_key(&word).contains("npc");
        if may_be_pc
            && (declared_kinds.any(|(_, kind)| kind == Kind::Pc) || self.kind_from_path() == Kind::Pc)
        {
            return Kind::Pc;
        }
        kind
    }

    /// Each word in the note's `type` and tags that means a type, with that type.
    pub(super) fn declared_kinds(&self) -> impl Iterator<Item = (String, Kind)> {
        let words = self.public_texts(Property::Type).into_iter().chain(self.tags.iter().cloned());
        words.filter_map(|word| self.settings.kind_of_word(&word).map(|kind| (word, kind)))
    }

    /// The first category that the settings give a type, and that type.
    fn kind_from_category(&self) -> Option<(String, Kind)> {
        let mut categories = CATEGORY_KEYS.into_iter().flat_map(|key| self.public_items(key));
        categories.find_map(|category| {
            let kind = self.settings.configured_kind(&category)?;
            Some((category, kind))
        })
    }

    /// The type that the settings give this file, or else the type of the nearest folder that has one.
    fn kind_from_path(&self) -> Kind {
        if let Some(kind) = self.settings.kind_of_file(self.path) {
            return kind;
        }
        for folder in ancestors(self.path) {
            if let Some(kind) = self.settings.kind_of_folder(folder) {
                // `npcs/npcs.md` lists the NPCs, and is not one of them.
                return if same_name(last_part(folder), id(self.path)) { Kind::Index } else { kind };
            }
        }
        Kind::Note
    }
}
