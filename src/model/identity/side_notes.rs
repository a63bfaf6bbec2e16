//! Tells a character from the diaries, backstories and other notes that are kept about them.

use super::name::SHEET;
use super::{NoteReader, id};
use crate::markdown::outline::any_span_contains;
use crate::markdown::words::{name_key, same_name, words};
use crate::model::session::phrases::Phrases;
use crate::model::settings::{ancestors, last_part};
use crate::model::{Kind, Property};

/// Values of `player` that mean that nobody plays the character.
const NO_PLAYER: [&str; 8] = ["", "gm", "dm", "npc", "none", "false", "no", "n a"];
/// What a player keeps beside a sheet.
pub static SIDE_NOTES: Phrases = Phrases::new(
    "backstory, back story, background, history, art, ai art, artwork, prompts, portraits, development, progression, \
    advancement, character arc, journal, journals, diary, diaries, letters, notes, character notes, roleplay, \
    motivations, goals, relationships, spells, spellbook, inventory, resources, prep, hintergrund, vorgeschichte, \
    tagebuch, notizen, historique, histoire, trasfondo, historia, diario, notas, antecedentes, storia, appunti, \
    dziennik, notatki, предыстория, квента, дневник, заметки, 背景, 日記, 日记",
);
pub static COMPANIONS: Phrases = Phrases::new(
    "companion, familiar, pet, sidekick, hireling, steed, begleiter, vertrauter, familier, mascota, фамильяр, питомец",
);
/// Words for a diary. Unlike a backstory, a diary is never taken for the character's own note.
static DIARY: Phrases = Phrases::new(
    "journal, journals, diary, diaries, journal entries, art prompts, tagebuch, diario, diarios, dziennik, dagboek, \
    дневник, щоденник, 日記, 日记, 일기",
);
/// With a number after it, this names a page of a diary.
static ENTRY: Phrases =
    Phrases::new("entry, day, chapter, eintrag, kapitel, jour, chapitre, día, capítulo, день, запись, глава");

/// False for a value of `player` such as `GM` or `none`.
pub fn is_a_player(value: &str) -> bool {
    !NO_PLAYER.contains(&name_key(value).as_str())
}

impl NoteReader<'_> {
    /// True for a daily note, for `Ada's Diary` and `Day 3` among people, and for `PCs/Ada/Journal/Ford.md`.
    /// An item or a quest may well be called "The Lost Diary". `name` has the words of the note's id.
    pub(super) fn is_diary(&self, kind: Kind, name: &[String]) -> bool {
        let is_number = |word: &String| word.bytes().all(|byte| byte.is_ascii_digit());
        let is_date =
            name.len() == 3 && name.iter().all(is_number) && name.iter().any(|word| word.len() == 4);
        let is_named_as_diary = || {
            // "Pell the Journal Keeper" is a person.
            let ends_name = |at: usize| {
                DIARY.length_at_start(&name[at..]).is_some_and(|length| {
                    name.get(at + length)
                        .is_none_or(|next| is_number(next) || next == "of" || next == "entry")
                })
            };
            (0..name.len()).any(ends_name) || (name.len() > 1 && is_number(&name[1]) && ENTRY.has(&name[..1]))
        };
        is_date || (kind.is_person() && is_named_as_diary()) || self.is_in_a_diary_folder()
    }

    fn is_in_a_diary_folder(&self) -> bool {
        let mut is_in_diary = false;
        // The outermost folder cannot lie in a folder of people.
        if self.path.matches('/').count() < 2 {
            return false;
        }
        for folder in ancestors(self.path) {
            if let Some(kind) = self.settings.kind_of_folder(folder) {
                return is_in_diary && kind.is_person();
            }
            is_in_diary |= DIARY.occurs_in(&words(last_part(folder)));
        }
        false
    }

    /// The type of a note under one of the `player_folders`. There a note is a side note unless it plainly
    /// says otherwise, because players copy the tags of their sheet to everything that they write.
    pub(super) fn kind_in_player_folder(&self, player_folder: &str) -> Kind {
        let id = id(self.path);
        let mut headings = self.note.outline().headings.iter();
        let heading = headings.find(|heading| !any_span_contains(self.secret_spans, heading.span.start));
        let heading = heading.filter(|heading| heading.level == 1).map_or("", |heading| &heading.title);
        let titles = [words(id), words(heading)];
        let is_sheet = titles.iter().any(|title| SHEET.occurs_in(title));
        let mut inner_folders = ancestors(self.path).take_while(|folder| folder.len() > player_folder.len());
        let is_beside_sheet = ancestors(self.path).next() == Some(player_folder);

        let stated = self.public_texts(Property::Type).iter().find_map(|word| Kind::from_word(word));
        let tagged = self.tags.iter().filter(|tag| !tag.contains('/')).filter_map(|tag| Kind::from_word(tag));
        let mut tagged = tagged.filter(|kind| !matches!(kind, Kind::Pc | Kind::Arc | Kind::Session));
        let filed = inner_folders.find_map(|folder| self.settings.kind_of_folder(folder));
        // A name may start with a label's word, as "Art Finch" does.
        let has_side_label = |title: &Vec<String>| {
            SIDE_NOTES.has(title) || title.len() > 1 && SIDE_NOTES.occurs_in(&title[1..])
        };
        match stated.or(filed).or_else(|| tagged.next()) {
            Some(kind) if !kind.is_person() => kind,
            _ if titles.iter().any(has_side_label) => Kind::Note,
            Some(kind) => kind,
            None if titles.iter().any(|title| COMPANIONS.occurs_in(title))
                || self.tags.iter().any(|tag| COMPANIONS.has(&words(tag))) =>
            {
                Kind::Npc
            }
            None if is_beside_sheet && (is_sheet || same_name(id, last_part(player_folder))) => Kind::Pc,
            None => Kind::Note,
        }
    }
}
