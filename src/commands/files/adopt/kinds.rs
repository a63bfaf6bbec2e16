//! Which folders and tags mean which type, and where new notes belong.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::{Suggestion, by_folder, words};
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::markdown::fields::Lookup;
use crate::markdown::link;
use crate::markdown::words::name_key;
use crate::model::identity::CATEGORY_KEYS;
use crate::model::settings::{ancestors, last_part};
use crate::model::{Kind, Vocabulary};

/// The types that tools make notes of.
const MADE: [Kind; 10] = [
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

/// Each note with the type that it will have.
type Typed<'a> = Vec<(&'a Record, Kind)>;

pub fn suggest(view: &View<'_>, notes: &[&Record]) -> Vec<Suggestion> {
    let of_folder = |folder: &str| {
        view.settings().kind_of_folder(folder).or_else(|| words::kind_of_folder(last_part(folder)))
    };
    let folders: BTreeMap<&str, Kind> =
        by_folder(notes).into_keys().filter_map(|folder| Some((folder, of_folder(folder)?))).collect();
    let mut entries: BTreeMap<(Kind, &str, String), Vec<&Record>> = BTreeMap::new();
    let (mut typed, mut by_place): (Typed<'_>, Typed<'_>) = Default::default();
    for &note in notes.iter().filter(|note| note.kind != Kind::Index) {
        let tag = tag_of(view, note);
        let folder = ancestors(&note.path).find_map(|folder| Some((folder, *folders.get(folder)?)));
        let Some(kind) = tag.as_ref().map(|(_, kind)| *kind).or(folder.map(|(_, kind)| kind)) else {
            continue;
        };
        match &tag {
            Some((word, _))
                if note.kind != kind
                    || view.settings().kind_of_word(word).is_none()
                    || is_only_a_category(note, word) =>
            {
                entries.entry((kind, "tags", word.clone())).or_default().push(note);
            }
            Some(_) => {}
            None => by_place.push((note, kind)),
        }
        // `character` leaves it open whether this one is played.
        let is_generic =
            tag.as_ref().is_some_and(|(word, _)| kind == Kind::Npc && !name_key(word).contains("npc"));
        let kind = if is_generic && folder.is_some_and(|(_, own)| own == Kind::Pc) { Kind::Pc } else { kind };
        by_place.extend((is_generic && kind == Kind::Npc).then_some((note, kind)));
        if let Some((folder, _)) = folder.filter(|(_, own)| *own == kind) {
            entries.entry((kind, "folders", folder.to_owned())).or_default().push(note);
        }
        typed.push((note, kind));
    }
    let exceptions = exceptions(&by_place);
    let excepted: HashSet<&str> = exceptions.iter().map(|(note, _)| note.path.as_str()).collect();
    entries.values_mut().for_each(|listed| listed.retain(|note| !excepted.contains(note.path.as_str())));
    for (note, kind) in exceptions {
        entries.entry((kind, "folders", note.path.to_string())).or_default().push(note);
    }
    // New notes go in the first folder, so the fullest leads.
    let mut entries: Vec<_> = entries.into_iter().filter(|(_, notes)| !notes.is_empty()).collect();
    entries.sort_by_key(|((kind, what, _), notes)| (*kind, *what, Reverse(notes.len())));
    let has_folder = |kind: Kind| {
        entries
            .iter()
            .any(|((own, what, value), _)| *own == kind && *what == "folders" && !value.ends_with(".md"))
    };
    // The outermost typed folder shows where such folders are kept; in a vault with none, that is its root.
    let typed_folders =
        entries.iter().filter(|((_, what, value), _)| *what == "folders" && !value.ends_with(".md"));
    let beside =
        typed_folders.map(|((kind, _, folder), _)| (*kind, folder.as_str())).min_by_key(|(kind, folder)| {
            let is_nested = ancestors(folder).any(|outer| {
                folders.contains_key(outer) || words::kind_of_folder(last_part(outer)).is_some()
            });
            (is_nested, *kind == Kind::Session, folder.matches('/').count())
        });
    let is_flat = !typed.is_empty() && typed.iter().all(|(note, _)| !note.path.contains('/'));
    let beside = beside.map(|(_, folder)| {
        ancestors(folder).filter(|outer| folders.contains_key(outer)).last().unwrap_or(folder)
    });
    let beside = if is_flat { Some("") } else { beside };
    let homeless = MADE
        .into_iter()
        .filter(|kind| !has_folder(*kind) && view.settings().folder_for(*kind) == kind.default_folder());
    let homes: Vec<Suggestion> = homeless.filter_map(|kind| home(kind, &typed, beside)).collect();
    let is_news = |((kind, what, value), _): &&((Kind, &str, String), _)| {
        *what == "tags" || *value != kind.default_folder()
    };
    let listed = entries
        .iter()
        .filter(is_news)
        .map(|((kind, what, value), notes)| Suggestion::new(format!("{kind}_{what}"), value, notes));
    listed.chain(homes).collect()
}

/// The first word of a note's type, tags or categories that means a type.
fn tag_of(view: &View<'_>, note: &Record) -> Option<(String, Kind)> {
    let of = |keys: &[&str]| {
        keys.iter().flat_map(|key| note.words(key)).map(|word| link::unlinked(&word)).collect::<Vec<_>>()
    };
    let own = [of(&["type"]), crate::commands::files::adopt::tags_of(note)].concat();
    // A word that is known already decides, wherever it stands.
    let known = own.iter().find_map(|word| Some((word.clone(), view.settings().kind_of_word(word)?)));
    known.or_else(|| {
        let parts = own.iter().flat_map(|word| word.rsplit('/').map(str::to_owned)).chain(of(&CATEGORY_KEYS));
        parts
            .into_iter()
            .find_map(|word| Some((word.trim_start_matches('#').to_owned(), words::kind_of_word(&word)?)))
    })
}

fn is_only_a_category(note: &Record, word: &str) -> bool {
    CATEGORY_KEYS.iter().flat_map(|key| note.words(key)).any(|own| link::unlinked(&own) == word)
}

/// Among notes typed by their folder alone: the PCs in a folder of all characters, and the side notes in a folder of PCs.
fn exceptions<'a>(by_place: &Typed<'a>) -> Typed<'a> {
    let pcs: Vec<&Record> =
        by_place.iter().filter(|(_, kind)| *kind == Kind::Pc).map(|(note, _)| *note).collect();
    let belongs_to = |note: &Record, pc: &Record| {
        let (own, theirs) = (name_key(note.id()), name_key(pc.id()));
        let in_their_folder = ancestors(&note.path).any(|folder| name_key(last_part(folder)) == theirs);
        own != theirs && (in_their_folder || own.starts_with(&format!("{theirs} ")))
    };
    let is_played = |note: &Record| {
        note.text("player")
            .is_some_and(|who| !["gm", "dm", "npc", "none", "false"].contains(&name_key(&who).as_str()))
    };
    let exception = |&(note, kind): &(&'a Record, Kind)| match kind {
        Kind::Npc if is_played(note) => Some((note, Kind::Pc)),
        Kind::Pc if pcs.len() <= 500 && pcs.iter().any(|pc| belongs_to(note, pc)) => Some((note, Kind::Note)),
        _ => None,
    };
    by_place.iter().filter_map(exception).collect()
}

/// For a type with no folder of its own: where most of its notes are, or else a new folder beside the others.
fn home(kind: Kind, typed: &Typed<'_>, beside: Option<&str>) -> Option<Suggestion> {
    let mut folders: BTreeMap<&str, Vec<&Record>> = BTreeMap::new();
    for (note, _) in typed.iter().filter(|(_, own)| *own == kind) {
        folders.entry(ancestors(&note.path).next().unwrap_or_default()).or_default().push(note);
    }
    let (folder, notes) = match folders.into_iter().max_by_key(|(_, notes)| notes.len()) {
        Some((folder, notes)) => (folder.to_owned(), notes),
        None if beside == Some("") => (String::new(), Vec::new()),
        None => {
            let model = beside.filter(|folder| !folder.starts_with("canon/") && *folder != "sessions")?;
            let name = match (last_part(model).contains(char::is_uppercase), kind) {
                (true, Kind::Pc | Kind::Npc) => kind.word().to_uppercase(),
                (true, _) => kind.word()[..1].to_uppercase() + &kind.word()[1..],
                (false, _) => kind.to_string(),
            };
            (
                ancestors(model).next().map_or(format!("{name}s"), |parent| format!("{parent}/{name}s")),
                Vec::new(),
            )
        }
    };
    (folder != kind.default_folder())
        .then(|| Suggestion::new("new_note_folders", format!("{kind}={folder}"), &notes))
}
