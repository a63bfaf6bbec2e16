//! Suggests where to put new notes of the types that have no folder of their own.

use std::collections::BTreeMap;

use super::kinds::TypedNote;
use super::{Suggestion, words};
use crate::engine::record::Record;
use crate::model::settings::{ancestors, last_part};
use crate::model::{Kind, Settings, Vocabulary};

/// The types of note that commands create.
const CREATED_KINDS: [Kind; 10] = [
    Kind::Pc,
    Kind::Npc,
    Kind::Location,
    Kind::Item,
    Kind::Faction,
    Kind::Thread,
    Kind::Front,
    Kind::Project,
    Kind::Fact,
    Kind::Session,
];

/// Where a vault keeps its typed notes.
pub struct Layout<'a> {
    /// Every folder whose name means a type.
    pub folder_kinds: BTreeMap<&'a str, Kind>,
    /// Those of them that hold notes of that type.
    pub used_folders: Vec<(Kind, &'a str)>,
    pub typed: Vec<TypedNote<'a>>,
}

/// Returns values for `new_note_folders`, such as `thread=World/Threads`.
pub fn suggest(settings: &Settings, layout: &Layout<'_>) -> Vec<Suggestion> {
    let mut suggestions = Vec::new();
    for kind in CREATED_KINDS {
        // Where a vault has quests, a new thread joins them.
        let takes_kind = |other: Kind| other == kind || (kind, other) == (Kind::Thread, Kind::Quest);
        let has_folder = layout.used_folders.iter().any(|(folder_kind, _)| takes_kind(*folder_kind));
        if has_folder || settings.folder_for(kind) != kind.default_folder() {
            continue;
        }
        let place = layout.fullest_folder(kind).or_else(|| Some((layout.new_folder(kind)?, Vec::new())));
        if let Some((folder, notes)) = place
            && folder != kind.default_folder()
        {
            suggestions.push(Suggestion::new("new_note_folders", format!("{kind}={folder}"), &notes));
        }
    }
    suggestions
}

impl<'a> Layout<'a> {
    /// The folder that holds the most notes of this type, with those notes.
    fn fullest_folder(&self, kind: Kind) -> Option<(String, Vec<&'a Record>)> {
        let mut notes_by_folder: BTreeMap<&str, Vec<&Record>> = BTreeMap::new();
        for (note, _) in self.typed.iter().filter(|(_, note_kind)| *note_kind == kind) {
            notes_by_folder.entry(ancestors(&note.path).next().unwrap_or_default()).or_default().push(note);
        }
        // If each note has a folder of its own, a new note belongs in the parent of those folders.
        let mut parents = notes_by_folder.keys().map(|folder| ancestors(folder).next());
        if let Some(parent) = parents.next().flatten()
            && notes_by_folder.len() > 1
            && parents.all(|other| other == Some(parent))
            && notes_by_folder.values().all(|notes| notes.len() == 1)
        {
            return Some((parent.to_owned(), notes_by_folder.into_values().flatten().collect()));
        }
        let (folder, notes) = notes_by_folder.into_iter().max_by_key(|(_, notes)| notes.len())?;
        Some((folder.to_owned(), notes))
    }

    /// A folder for a type that has no notes yet: an existing folder named for the type, or else a new one
    /// beside the other types' folders and capitalised like them. In a vault without folders it is the root.
    /// Returns `None` if the vault has the default layout.
    fn new_folder(&self, kind: Kind) -> Option<String> {
        if let Some((folder, _)) = self.folder_kinds.iter().find(|(_, other)| **other == kind) {
            return Some((*folder).to_owned());
        }
        let is_flat = !self.typed.is_empty() && self.typed.iter().all(|(note, _)| !note.path.contains('/'));
        if is_flat {
            return Some(String::new());
        }
        let sibling = self.outermost_typed_folder()?;
        if sibling.starts_with("canon/") || sibling == "sessions" {
            return None;
        }
        let name = folder_name(kind, last_part(sibling).contains(char::is_uppercase));
        Some(match ancestors(sibling).next() {
            Some(parent) => format!("{parent}/{name}"),
            None => name,
        })
    }

    /// The typed folder that best shows where the vault keeps such folders.
    fn outermost_typed_folder(&self) -> Option<&'a str> {
        let is_typed = |folder: &str| {
            self.folder_kinds.contains_key(folder) || words::kind_of_folder(last_part(folder)).is_some()
        };
        // Sessions are often kept apart from the world, so their folder is a poor example.
        let (_, folder) = self.used_folders.iter().min_by_key(|(kind, folder)| {
            (ancestors(folder).any(is_typed), *kind == Kind::Session, folder.matches('/').count())
        })?;
        Some(ancestors(folder).filter(|outer| self.folder_kinds.contains_key(outer)).last().unwrap_or(folder))
    }
}

/// The plural of a type's word: `threads`, or with capitals `Threads` and `NPCs`.
fn folder_name(kind: Kind, is_capitalised: bool) -> String {
    let word = kind.word();
    if !is_capitalised {
        format!("{word}s")
    } else if kind.is_person() {
        format!("{}s", word.to_uppercase())
    } else {
        format!("{}{}s", word[..1].to_uppercase(), &word[1..])
    }
}
