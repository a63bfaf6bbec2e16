//! Decides a note's type from its `type` property, its tags, its category or its folder, in that order.

use super::{NoteReader, id, without_notion_id};
use crate::markdown::Note;
use crate::markdown::words::{name_key, same_name, words};
use crate::model::settings::{ancestors, last_part};
use crate::model::{Kind, Property, Settings};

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

/// Works out the type that a note would have under proposed settings. It treats no part of the note as
/// secret.
pub struct TypeReader<'a>(NoteReader<'a>);

impl<'a> TypeReader<'a> {
    pub fn new(path: &'a str, note: &'a Note, tags: &'a [String], settings: &'a Settings) -> Self {
        Self(NoteReader { path, note, fields: note.fields(), settings, secret_spans: &[], tags })
    }

    /// The type that the program which wrote the note gave it.
    pub fn exported(&self) -> Option<Kind> {
        self.0.exported_kind().filter(|_| !self.0.has_stated_type())
    }

    /// True if the note would be an index, a template or a diary among notes of this type.
    pub fn is_misfiled_as(&self, kind: Kind) -> bool {
        self.0.unless_misfiled(kind) != kind
    }

    pub fn in_player_folder(&self, folder: &str) -> Kind {
        self.0.kind_in_player_folder(folder)
    }
}

impl NoteReader<'_> {
    pub(super) fn kind(&self) -> Kind {
        // A backstory often has the same tags and `type` as the sheet beside it.
        if self.settings.kind_of_file(self.path) == Some(Kind::Note) {
            return Kind::Note;
        }
        if let Some(folder) = ancestors(self.path).find(|folder| self.settings.is_player_folder(folder)) {
            return self
                .settings
                .kind_of_file(self.path)
                .unwrap_or_else(|| self.kind_in_player_folder(folder));
        }
        // A setting that names this very file outranks what is worked out below.
        if self.settings.kind_of_file(self.path).is_some() {
            return self.ordinary_kind();
        }
        let exported = self.exported_kind().filter(|_| !self.has_stated_type());
        self.unless_misfiled(exported.unwrap_or_else(|| self.ordinary_kind()))
    }

    fn has_stated_type(&self) -> bool {
        self.public_texts(Property::Type).iter().any(|word| Kind::from_word(word).is_some())
    }

    /// `kind`, unless the note is an index, a template or a diary that is filed or tagged with that type.
    fn unless_misfiled(&self, kind: Kind) -> Kind {
        if !(Kind::ACTORS.contains(&kind) || kind.is_thread() || matches!(kind, Kind::Location | Kind::Item))
        {
            return kind;
        }
        let name = words(without_notion_id(id(self.path)));
        if self.is_template(kind, &name) {
            Kind::Note
        } else if self.has_stated_type() {
            kind
        } else if self.is_index(kind, &name) {
            Kind::Index
        } else if self.is_diary(kind, &name) {
            Kind::Note
        } else {
            kind
        }
    }

    /// The type that the note's `type`, tags, category or folder gives it.
    pub(super) fn ordinary_kind(&self) -> Kind {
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
