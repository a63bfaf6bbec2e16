//! Tells a player character's main note from side notes about them, such as a backstory.

use super::kinds::TypedNote;
use super::tags_of;
use crate::engine::record::Record;
use crate::markdown::fields::Lookup;
use crate::markdown::words::{name_key, words};
use crate::model::identity::name::{SHEET, before_separator, person_name};
use crate::model::identity::side_notes::{COMPANIONS, SIDE_NOTES, is_a_player};
use crate::model::settings::{ancestors, last_part};
use crate::model::{Kind, Property};

/// With more PCs than this, comparing each with all the others takes too long.
const MAX_COMPARED_PCS: usize = 500;

/// How likely a note is to be the character's main note, the likeliest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// `Ada.md`
    NamedFile,
    Sheet,
    /// A title that is only a name.
    NamedTitle,
    /// `Ada - Visions`
    Subtitled,
    /// `Ada - Backstory`
    SideLabel,
}

struct Character<'a> {
    note: &'a Record,
    kind: Kind,
    /// The folded words of the name of whoever the note is about. There are none in `Art Prompts`.
    name: Vec<String>,
    player: Option<String>,
    claim: Claim,
    is_companion: bool,
}

/// Returns the notes whose folder or tag gives the wrong type, each with the right type. `is_loose` is true
/// for a note whose type may be only a guess. A `left_out` note is returned only if it is a side note.
pub fn exceptions<'a>(
    typed: &[TypedNote<'a>],
    is_loose: impl Fn(&Record) -> bool,
    left_out: &[TypedNote<'a>],
) -> Vec<TypedNote<'a>> {
    let may_change =
        |(note, kind): &&TypedNote<'a>| *kind == Kind::Pc || (*kind == Kind::Npc && is_loose(note));
    let before: Vec<&TypedNote<'a>> = typed.iter().filter(may_change).collect();
    let mut characters: Vec<Character<'a>> = before.iter().map(|typed| Character::of(typed)).collect();
    for character in characters.iter_mut().filter(|character| is_loose(character.note)) {
        if character.is_companion {
            character.kind = Kind::Npc;
        } else if character.player.is_some() {
            character.kind = Kind::Pc;
        }
    }
    let played: Vec<&Record> =
        characters.iter().filter(|character| character.is_pc()).map(|pc| pc.note).collect();
    for character in
        characters.iter_mut().filter(|character| !character.is_companion && is_sheet(character.note))
    {
        if character.note.text(Property::Player).is_none()
            && played.iter().any(|pc| are_kept_together(pc, character.note))
        {
            character.kind = Kind::Pc;
        }
    }

    let pcs: Vec<&Character<'a>> = characters.iter().filter(|character| character.is_pc()).collect();
    let is_side_note = |character: &Character<'a>| {
        pcs.len() <= MAX_COMPARED_PCS
            && !character.is_companion
            && pcs.iter().any(|pc| character.is_side_note_of(pc))
    };
    let mut exceptions = Vec::new();
    for (character, (note, old_kind)) in characters.iter().zip(before) {
        let kind = if is_side_note(character) { Kind::Note } else { character.kind };
        if kind != *old_kind {
            exceptions.push((*note, kind));
        }
    }
    // A player's "Character Arc" is no thread of the story, nor are their "Roleplay Notes" a session.
    let may_be_mistagged = |(note, kind): &&TypedNote<'a>| {
        let is_unnumbered_session = *kind == Kind::Session && !note.id().contains(char::is_numeric);
        (*kind == Kind::Arc || (is_unnumbered_session && note.text(Property::Player).is_some()))
            && pcs.iter().any(|pc| folder(pc.note) == folder(note))
    };
    let mistagged = typed.iter().filter(may_be_mistagged);
    let others = left_out.iter().filter(|(_, kind)| kind.is_person()).chain(mistagged).map(Character::of);
    let side_notes =
        others.filter(|character| character.claim == Claim::SideLabel && is_side_note(character));
    exceptions.extend(side_notes.map(|character| (character.note, Kind::Note)));
    exceptions
}

impl<'a> Character<'a> {
    fn of(&(note, kind): &TypedNote<'a>) -> Self {
        let title = person_name(&note.name);
        let (id, title_words) = (words(note.id()), words(title));
        let mut name = words(before_separator(title));
        let is_subtitled = name.len() < title_words.len();
        // The name ends where a label starts. But a name's first word may look like a label, as in "Art
        // Finch".
        let starts_label = |at: &usize| {
            let length = SIDE_NOTES.length_at_start(&name[*at..]).or(SHEET.length_at_start(&name[*at..]));
            length.is_some() && (*at > 0 || is_only_labels(&name))
        };
        let is_unfilled = title.starts_with(['[', '<', '{']);
        name.truncate(if is_unfilled { 0 } else { (0..name.len()).find(starts_label).unwrap_or(name.len()) });
        name.pop_if(|word| word == "s");
        let has_side_label = |text: &[String]| {
            let rest: Vec<String> = text.iter().filter(|word| !name.contains(word)).cloned().collect();
            SIDE_NOTES.occurs_in(&rest)
        };
        let claim = if id == name {
            Claim::NamedFile
        } else if is_sheet(note) {
            Claim::Sheet
        } else if has_side_label(&title_words) || has_side_label(&id) {
            Claim::SideLabel
        } else if is_subtitled {
            Claim::Subtitled
        } else {
            Claim::NamedTitle
        };
        let player = note.text(Property::Player).map(|player| name_key(&player));
        let is_companion = claim != Claim::SideLabel
            && (COMPANIONS.occurs_in(&title_words[name.len()..])
                || tags_of(note).iter().any(|tag| COMPANIONS.has(&words(tag))));
        let player = player.filter(|player| is_a_player(player));
        Self { note, kind, name, player, claim, is_companion }
    }

    fn is_pc(&self) -> bool {
        self.kind == Kind::Pc
    }

    fn is_side_note_of(&self, pc: &Self) -> bool {
        let has_other_player = self.player.is_some() && pc.player.is_some() && self.player != pc.player;
        if has_other_player || self.note.path == pc.note.path || pc.name.is_empty() {
            return false;
        }
        if self.is_filed_under(pc) {
            return true;
        }
        if self.name.is_empty() {
            let has_same_player = self.player.is_some() && self.player == pc.player;
            return self.claim == Claim::SideLabel
                && (has_same_player || folder(self.note) == folder(pc.note));
        }
        let is_within = |part: &[String], whole: &[String]| part.iter().all(|word| whole.contains(word));
        let is_named_alike =
            is_within(&self.name, &pc.name) || (self.is_pc() && is_within(&pc.name, &self.name));
        match self.claim {
            // If a character has nothing but side notes, the first of them stands for the sheet.
            Claim::SideLabel => is_named_alike && (pc.claim, &pc.note.path) < (self.claim, &self.note.path),
            _ => self.name == pc.name && pc.claim < self.claim,
        }
    }

    /// True for `Ada/Wishes.md` and `Ada wishes.md` among the PCs, and for `Journals/Day 1.md` beside the sheet.
    fn is_filed_under(&self, pc: &Self) -> bool {
        let (id, pc_id) = (name_key(self.note.id()), name_key(pc.note.id()));
        let folders = || ancestors(&self.note.path);
        let is_named_after = id != pc_id
            && (folders().any(|folder| name_key(last_part(folder)) == pc_id)
                || id.starts_with(&format!("{pc_id} ")));
        let is_in_side_folder = folders().any(|inner| {
            ancestors(inner).next() == folder(pc.note) && is_only_labels(&words(last_part(inner)))
        });
        let is_own_character = self.player.is_some() && self.claim == Claim::NamedFile;
        is_in_side_folder || (self.is_pc() && is_named_after && !is_own_character)
    }
}

fn is_only_labels(text: &[String]) -> bool {
    !text.is_empty() && SHEET.removed_from(&SIDE_NOTES.removed_from(text)).is_empty()
}

/// `note.name` drops a label such as "Character Sheet", so the note's first heading is read too.
pub fn is_sheet(note: &Record) -> bool {
    let heading = note.body.lines().next().filter(|line| line.starts_with("# ")).unwrap_or_default();
    [note.id(), &note.name, heading].iter().any(|text| SHEET.occurs_in(&words(text)))
}

fn folder(note: &Record) -> Option<&str> {
    ancestors(&note.path).next()
}

/// True if the notes share a folder, or are in two players' folders side by side.
fn are_kept_together(a: &Record, b: &Record) -> bool {
    let above = |note| folder(note).and_then(|folder| ancestors(folder).next());
    let is_type_folder = |folder: &str| super::words::kind_of_folder(last_part(folder)).is_some();
    folder(a) == folder(b)
        || (above(a).is_some_and(is_type_folder)
            && above(a) == above(b)
            && !folder(b).is_some_and(|folder| name_key(last_part(folder)).contains("npc")))
}
