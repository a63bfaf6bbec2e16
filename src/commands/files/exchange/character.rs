//! Works out whom `{{char}}` stands for, and fills it in where a book was imported before its card.

use std::collections::HashSet;

use serde_json::Value;

use super::entry::{ImportedEntry, NICKNAME, TITLE};
use super::import::fields_in_comment;
use crate::commands::people::rename_entity::RenameEntity;
use crate::engine::command::WriteCommand;
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::fields::Lookup;
use crate::markdown::literal;
use crate::markdown::words::same_name;
use crate::model::lore::keys::keys_in;
use crate::model::lore::macros::{Names, names_the_character};
use crate::model::{Kind, Property};
use crate::storage::change::FieldPath;

/// A note's name cannot hold a macro, so these words replace `{{char}}` until the character is known.
pub const UNKNOWN_CHARACTER: &str = "the character";

/// What `{{char}}` stands for in each card that the campaign has imported, unless that card is secret.
pub fn of_imported_cards(transaction: &Transaction) -> Vec<String> {
    let npcs = transaction.narrator_view().records_of(&[Kind::Npc], |_| true);
    let character = |npc: &Record| {
        npc.value(Property::Imported)?;
        let triggers = npc.texts(Property::Triggers);
        let nickname = match npc.value(Property::SillyTavern) {
            Some(stored) => stored.text(NICKNAME),
            // The comment is secret, so its nickname counts only while it is a trigger too.
            None => fields_in_comment(&transaction.gm_view().record(&npc.path)?.body)
                .text(NICKNAME)
                .filter(|nickname| triggers.contains(nickname)),
        };
        // An NPC from an exported lorebook has their name among their keys.
        let is_from_lorebook = nickname.is_none() && triggers.contains(&npc.name);
        (!is_from_lorebook).then(|| nickname.unwrap_or_else(|| npc.name.clone()))
    };
    npcs.iter().filter_map(|npc| character(npc)).collect()
}

/// Fills in `{{char}}` in the notes that were imported earlier from this card's book. For a campaign's first
/// card, it does so in every imported note, as a guess. Returns how many public notes changed, and how many
/// of those rest on the guess.
pub fn fill_in_earlier_notes(
    transaction: &mut Transaction,
    entries: &[ImportedEntry],
    names: Names<'_>,
    is_first_card: bool,
) -> Result<(usize, usize)> {
    let in_card: HashSet<&str> = entries.iter().map(|entry| entry.fingerprint.as_str()).collect();
    let mut notes = transaction.gm_view().records_of(&[Kind::Note], |_| true);
    notes.retain(|note| {
        note.text(Property::Imported).is_some_and(|id| is_first_card || in_card.contains(id.as_str()))
    });
    let (mut count, mut guessed) = (0, 0);
    for note in notes {
        let is_guess = note.text(Property::Imported).is_some_and(|id| !in_card.contains(id.as_str()));
        let fill = |transaction: &mut Transaction| fill_in_note(transaction, &note, names, is_guess);
        if note.secret {
            transaction.with_gm_access(fill)?;
        } else if fill(transaction)? {
            count += 1;
            guessed += usize::from(is_guess);
        }
    }
    Ok((count, guessed))
}

/// Returns true if the note had the macro.
fn fill_in_note(
    transaction: &mut Transaction,
    note: &Record,
    names: Names<'_>,
    is_guess: bool,
) -> Result<bool> {
    let first_change = transaction.changes().len();
    let only_character = Names { player: None, ..names };
    for property in [Property::Triggers, Property::SecondaryTriggers] {
        let keys = keys_in(&note.fields, property);
        if keys.iter().any(|key| names_the_character(key)) {
            let filled: Vec<String> = keys.iter().map(|key| only_character.fill_key(key)).collect();
            transaction.set_key(note, property, filled)?;
        }
    }
    if names_the_character(&note.body) {
        fill_in_body(transaction, &note.path, only_character)?;
    }
    let title = note.value(Property::SillyTavern).and_then(|stored| stored.text(TITLE));
    let title = title.filter(|title| names_the_character(title));
    let had_macro = transaction.changes().len() > first_change || title.is_some();
    if had_macro && is_guess {
        transaction.set_key(note, Property::AssumedCharacter, names.character)?;
    }
    if let Some(title) = title {
        fill_in_title(transaction, note, &title, names)?;
    }
    Ok(had_macro)
}

/// Each line is an edit of its own, so that the ledger keeps a secret line apart from the public ones.
fn fill_in_body(transaction: &mut Transaction, path: &str, names: Names<'_>) -> Result<()> {
    let file = transaction.open(path)?;
    let mut end = file.note.text().len();
    for line in file.note.body().split_inclusive('\n').rev() {
        let start = end - line.len();
        if names_the_character(line) {
            transaction.edit_text(path, start..end, &names.fill(line), None)?;
        }
        end = start;
    }
    Ok(())
}

/// A note that a person has renamed keeps its name, and so does one whose new name is taken.
fn fill_in_title(transaction: &mut Transaction, note: &Record, title: &str, names: Names<'_>) -> Result<()> {
    let new = names.fill(title);
    let mut stored =
        note.value(Property::SillyTavern).and_then(Value::as_object).cloned().unwrap_or_default();
    let stand_in = Names { character: Some(UNKNOWN_CHARACTER), ..names }.fill(title);
    let can_be_renamed = same_name(&literal::as_typed(&note.name), &stand_in)
        && transaction.available_name(&new, Some(note)).is_ok();
    if can_be_renamed {
        stored.shift_remove(TITLE);
    } else {
        stored.insert(TITLE.to_owned(), new.clone().into());
    }
    let stored = (!stored.is_empty()).then(|| stored.into());
    transaction.put(&note.path, &FieldPath::of(Property::SillyTavern), stored, false)?;
    if can_be_renamed {
        RenameEntity { name: note.path.to_string(), new, ..Default::default() }.plan(transaction)?;
    }
    Ok(())
}
