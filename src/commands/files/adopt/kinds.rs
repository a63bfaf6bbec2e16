//! Suggests which folders and tags mean which type of note.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::new_notes::{self, Layout};
use super::{Suggestion, by_folder, party, player_folders, read_type, tags_of, words};
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::markdown::fields::Lookup;
use crate::markdown::link;
use crate::markdown::words::name_key;
use crate::model::identity::{CATEGORY_KEYS, stem, without_notion_id};
use crate::model::settings::{ancestors, last_part};
use crate::model::{Kind, Property, Settings};

/// A note with the type that it will have once the suggestions are in the settings.
pub type TypedNote<'a> = (&'a Record, Kind);

/// A way to give notes a type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Signal {
    /// A folder's path. The path of a single note works too.
    Folder,
    Tag,
}

/// One value for a setting such as `npc_folders` or `npc_tags`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct TypeRule {
    kind: Kind,
    signal: Signal,
    value: String,
}

impl TypeRule {
    fn setting(&self) -> String {
        match self.signal {
            Signal::Folder => format!("{}_folders", self.kind),
            Signal::Tag => format!("{}_tags", self.kind),
        }
    }

    fn names_a_whole_folder(&self) -> bool {
        self.signal == Signal::Folder && !self.value.ends_with(".md")
    }

    fn is_default(&self) -> bool {
        self.signal == Signal::Folder && self.value == self.kind.default_folder()
    }
}

/// What has been learnt from the notes so far.
#[derive(Default)]
struct Survey<'a> {
    /// Every folder whose name means a type.
    folder_kinds: BTreeMap<&'a str, Kind>,
    notes_by_rule: BTreeMap<TypeRule, Vec<&'a Record>>,
    typed: Vec<TypedNote<'a>>,
    /// The paths of the notes whose type comes only from their folder, or from a tag as vague as `character`.
    loosely_typed: HashSet<&'a str>,
}

/// `notes` lacks the notes that will be secret or excluded, and `all_notes` includes them.
pub fn suggest(view: &View<'_>, notes: &[&Record], all_notes: &[&Record]) -> Vec<Suggestion> {
    let settings = view.settings();
    let mut survey = Survey::default();
    for (folder, inside) in by_folder(notes) {
        let by_name = || words::kind_of_folder(folder_title(folder, &inside));
        if let Some(kind) = settings.kind_of_folder(folder).or_else(by_name) {
            survey.folder_kinds.insert(folder, kind);
        }
    }
    for note in notes.iter().filter(|note| note.kind != Kind::Index) {
        survey.add_note(settings, note);
    }
    let kept: HashSet<&str> = notes.iter().map(|note| note.path.as_str()).collect();
    let mut left_out = Survey { folder_kinds: survey.folder_kinds.clone(), ..Survey::default() };
    for note in all_notes.iter().filter(|note| !kept.contains(note.path.as_str())) {
        left_out.add_note(settings, note);
    }
    survey.add_exceptions(&left_out.typed);
    let player_folders = survey.add_player_folders(settings, notes);

    let mut rules: Vec<_> = survey.notes_by_rule.into_iter().filter(|(_, notes)| !notes.is_empty()).collect();
    // New notes go in the first folder of their type, so the fullest one comes first.
    rules.sort_by_key(|(rule, notes)| (rule.kind, rule.signal, Reverse(notes.len())));

    let folder_rules = rules.iter().map(|(rule, _)| rule).filter(|rule| rule.names_a_whole_folder());
    let layout = Layout {
        used_folders: folder_rules.map(|rule| (rule.kind, rule.value.as_str())).collect(),
        folder_kinds: survey.folder_kinds,
        typed: survey.typed,
    };
    let new_rules = rules.iter().filter(|(rule, _)| !rule.is_default());
    let suggestions = new_rules.map(|(rule, notes)| Suggestion::new(rule.setting(), &rule.value, notes));
    suggestions.chain(player_folders).chain(new_notes::suggest(settings, &layout)).collect()
}

/// A folder's name without an exporter's id. Foundry names a journal's folder by its id alone, and puts the
/// title in a note of the same name.
fn folder_title<'a>(folder: &'a str, inside: &[&'a Record]) -> &'a str {
    let name = last_part(folder);
    let own_note = inside.iter().find(|note| name.starts_with("JournalEntry.") && note.id() == name);
    own_note.map_or(without_notion_id(name), |note| &note.name)
}

impl<'a> Survey<'a> {
    /// A note's tag decides its type, and otherwise the innermost folder that means one.
    fn add_note(&mut self, settings: &Settings, note: &'a Record) {
        let folder = ancestors(&note.path).find_map(|folder| Some((folder, *self.folder_kinds.get(folder)?)));
        let folder_kind = folder.map(|(_, kind)| kind);
        let tagged = type_tag(settings, note);
        let likely_kind = tagged.as_ref().map(|(_, kind)| *kind).or(folder_kind);
        let (exported, is_misfiled) = read_type(settings, note, |reader| {
            let exported = reader.exported();
            (exported, exported.or(likely_kind).is_some_and(|kind| reader.is_misfiled_as(kind)))
        });
        let kind = if is_misfiled {
            Kind::Note
        } else if let Some(kind) = exported {
            kind
        } else if let Some((tag, kind)) = tagged {
            self.add_tagged_note(settings, note, &tag, kind, folder_kind)
        } else if let Some(kind) = folder_kind {
            self.loosely_typed.insert(note.path.as_str());
            kind
        } else {
            return;
        };
        if let Some((folder, folder_kind)) = folder
            && folder_kind == kind
        {
            self.add_to_rule(kind, Signal::Folder, folder, note);
        }
        self.typed.push((note, kind));
    }

    /// Returns the note's type. That is the tag's type, except that a vague tag in a folder of PCs gives a
    /// PC.
    fn add_tagged_note(
        &mut self,
        settings: &Settings,
        note: &'a Record,
        tag: &str,
        tag_kind: Kind,
        folder_kind: Option<Kind>,
    ) -> Kind {
        if note.kind != tag_kind || settings.kind_of_word(tag).is_none() || is_a_category(note, tag) {
            self.add_to_rule(tag_kind, Signal::Tag, tag, note);
        }
        // A tag such as `character` does not say whether someone plays this one.
        let is_vague = tag_kind == Kind::Npc && !name_key(tag).contains("npc");
        if !is_vague {
            return tag_kind;
        }
        if folder_kind == Some(Kind::Pc) {
            return Kind::Pc;
        }
        self.loosely_typed.insert(note.path.as_str());
        Kind::Npc
    }

    fn add_to_rule(&mut self, kind: Kind, signal: Signal, value: &str, note: &'a Record) {
        self.notes_by_rule.entry(TypeRule { kind, signal, value: value.to_owned() }).or_default().push(note);
    }

    /// Adds a rule for each single note whose folder or tag would give it the wrong type.
    fn add_exceptions(&mut self, left_out: &[TypedNote<'a>]) {
        let is_loose = |note: &Record| self.loosely_typed.contains(note.path.as_str());
        let mut exceptions = party::exceptions(&self.typed, is_loose, left_out);
        // A README in a folder of people or quests describes the folder, and is not itself a person or a
        // quest.
        let is_about_its_folder = |&&(note, kind): &&TypedNote<'a>| {
            let is_beside = |other: &Record| {
                other != note && ancestors(&other.path).next() == ancestors(&note.path).next()
            };
            let is_excepted = |other: &Record| exceptions.iter().any(|(listed, _)| *listed == other);
            stem(&note.path).eq_ignore_ascii_case("readme")
                && (kind.is_person() || kind.is_thread())
                && is_loose(note)
                && !is_excepted(note)
                && self
                    .typed
                    .iter()
                    .any(|(other, its_kind)| *its_kind == kind && is_beside(other) && !is_excepted(other))
        };
        let readmes: Vec<_> =
            self.typed.iter().filter(is_about_its_folder).map(|(note, _)| (*note, Kind::Index)).collect();
        exceptions.extend(readmes);
        let kinds: HashMap<&str, Kind> =
            exceptions.iter().map(|(note, kind)| (note.path.as_str(), *kind)).collect();
        for notes in self.notes_by_rule.values_mut() {
            notes.retain(|note| !kinds.contains_key(note.path.as_str()));
        }
        for (note, kind) in &mut self.typed {
            *kind = kinds.get(note.path.as_str()).copied().unwrap_or(*kind);
        }
        for (note, kind) in exceptions {
            self.add_to_rule(kind, Signal::Folder, &note.path, note);
        }
    }

    /// Replaces the rules for a player's single notes with one entry of `player_folders`, so that notes
    /// written later count as side notes too. A note keeps its rule only if the entry would give it the wrong
    /// type.
    fn add_player_folders(&mut self, settings: &Settings, notes: &[&'a Record]) -> Vec<Suggestion> {
        let folders = player_folders::find(&self.typed, &self.folder_kinds);
        let is_listed = |note: &Record| ancestors(&note.path).any(|folder| settings.is_player_folder(folder));
        let new_folder = |note: &'a Record| ancestors(&note.path).find(|folder| folders.contains_key(folder));
        for (_, notes) in self.notes_by_rule.iter_mut().filter(|(rule, _)| !rule.names_a_whole_folder()) {
            notes.retain(|note| !is_listed(note) && new_folder(note).is_none());
        }
        let kinds: HashMap<&str, Kind> =
            self.typed.iter().map(|(note, kind)| (note.path.as_str(), *kind)).collect();
        for &note in notes.iter().filter(|note| !is_listed(note)) {
            let Some(folder) = new_folder(note) else { continue };
            let kind = kinds.get(note.path.as_str()).copied().unwrap_or(Kind::Note);
            let kind_by_folder = read_type(settings, note, |reader| reader.in_player_folder(folder));
            if kind != kind_by_folder && (kind.is_person() || kind_by_folder.is_person()) {
                self.add_to_rule(kind, Signal::Folder, &note.path, note);
            }
        }
        folders.iter().map(|(folder, pcs)| Suggestion::new("player_folders", *folder, pcs)).collect()
    }
}

/// The first word in a note's `type`, tags or categories that means a type, with that type.
fn type_tag(settings: &Settings, note: &Record) -> Option<(String, Kind)> {
    let mut tags: Vec<String> =
        note.comma_list(Property::Type).iter().map(|word| link::strip_links(word)).collect();
    tags.extend(tags_of(note));
    // A word that the settings already know wins, wherever it stands.
    if let Some(known) = tags.iter().find_map(|tag| Some((tag.clone(), settings.kind_of_word(tag)?))) {
        return Some(known);
    }
    let tag_parts = tags.iter().flat_map(|tag| tag.rsplit('/')).map(str::to_owned);
    tag_parts.chain(categories(note)).find_map(|word| {
        let kind = words::kind_of_word(&word)?;
        Some((word.trim_start_matches('#').to_owned(), kind))
    })
}

fn categories(note: &Record) -> impl Iterator<Item = String> {
    CATEGORY_KEYS.into_iter().flat_map(|key| note.comma_list(key)).map(|word| link::strip_links(&word))
}

/// A category gives a type only if the settings list it, even when it is a word such as `npc`.
fn is_a_category(note: &Record, word: &str) -> bool {
    categories(note).any(|category| category == word)
}
