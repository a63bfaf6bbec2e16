//! Finds the folders in which one player keeps a sheet and their other notes.

use std::collections::BTreeMap;

use super::kinds::TypedNote;
use super::party::is_sheet;
use crate::engine::record::Record;
use crate::markdown::fields::Lookup;
use crate::markdown::words::{name_key, words};
use crate::model::session::phrases::Phrases;
use crate::model::settings::{ancestors, last_part};
use crate::model::{Kind, Property};

/// Words in the name of a folder that holds the characters of several players.
static SHARED_FOLDER_WORDS: Phrases = Phrases::new(
    "retired, dead, fallen, deceased, former, past, old, inactive, active, current, archive, archived, guest, guests, \
    backup, pregens, sheets, main, season, campaign, group, table",
);

/// Returns each player's folder with its PCs. `folder_kinds` has every folder whose name means a type.
pub fn find<'a>(
    typed: &[TypedNote<'a>],
    folder_kinds: &BTreeMap<&str, Kind>,
) -> BTreeMap<&'a str, Vec<&'a Record>> {
    let mut pcs_by_folder: BTreeMap<&str, Vec<&Record>> = BTreeMap::new();
    for (pc, _) in typed.iter().filter(|(_, kind)| *kind == Kind::Pc) {
        if let Some(folder) = ancestors(&pc.path).next() {
            pcs_by_folder.entry(folder).or_default().push(pc);
        }
    }
    let player = |pc: &Record| pc.text(Property::Player).map(|player| name_key(&player));
    pcs_by_folder.retain(|folder, pcs| {
        let name = words(last_part(folder));
        let is_among_people = !folder_kinds.contains_key(folder)
            && ancestors(folder)
                .find_map(|outer| folder_kinds.get(outer))
                .is_some_and(|kind| kind.is_person());
        let has_one_player =
            pcs.len() == 1 || pcs.iter().all(|pc| player(pc).is_some() && player(pc) == player(pcs[0]));
        let inside = || typed.iter().filter(|(note, _)| ancestors(&note.path).any(|outer| outer == *folder));
        let is_named_after = |pc: &&Record| {
            let owners = [pc.id().to_owned(), pc.name.clone(), player(pc).unwrap_or_default()];
            owners.iter().any(|owner| words(owner).first().is_some_and(|first| name.first() == Some(first)))
        };
        let has_sheet_and_side_notes =
            || pcs.iter().any(|pc| is_sheet(pc)) && inside().any(|(_, kind)| *kind == Kind::Note);
        is_among_people
            && has_one_player
            && !SHARED_FOLDER_WORDS.occurs_in(&name)
            && inside().filter(|(_, kind)| *kind == Kind::Pc).count() == pcs.len()
            && (pcs.iter().any(is_named_after) || has_sheet_and_side_notes())
    });
    pcs_by_folder
}
