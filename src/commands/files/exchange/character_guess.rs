//! A lorebook does not say who `{{char}}` is, so an import may guess. This module warns of the guess, and
//! corrects a wrong one.
//!
//! A note stores the guessed name in `assumed_character`, until a card or the caller says who is meant.

use std::collections::HashMap;

use super::entry::ImportedEntry;
use super::import::body_of;
use crate::commands::people::rename_entity::RenameEntity;
use crate::engine::command::WriteCommand;
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Hint, Result, hint};
use crate::markdown::fields::Lookup;
use crate::markdown::literal;
use crate::markdown::plain::count_with_noun;
use crate::markdown::words::same_name;
use crate::model::Property;
use crate::model::lore::keys::keys_in;
use crate::model::lore::macros::Names;

pub fn warn(transaction: &mut Transaction, character: &str, note_count: usize) {
    if note_count == 0 {
        return;
    }
    let notes = count_with_noun(note_count as u64, "note");
    let message = format!("`{{{{char}}}}` is taken to mean {character}, the only card, in {notes}");
    let advice = Hint::from("if it is someone else, import the card that has these entries")
        .or(Hint::new("import the book again with {}", [hint::argument("character")]))
        .and(Hint::new("{} takes this import back", [hint::tool("undo")]));
    transaction.advise("assumed-character", message, advice);
}

/// Replaces the guessed name with `names.character` in the notes imported from these entries. Returns how
/// many public notes had the wrong name.
pub fn correct(transaction: &mut Transaction, entries: &[ImportedEntry], names: Names<'_>) -> Result<usize> {
    let by_fingerprint: HashMap<&str, &ImportedEntry> =
        entries.iter().map(|entry| (entry.fingerprint.as_str(), entry)).collect();
    let notes =
        transaction.gm_view().records(|row| row.values().any(|value| by_fingerprint.contains_key(value)));
    let mut count = 0;
    for note in notes {
        let entry = note.text(Property::Imported).and_then(|id| by_fingerprint.get(id.as_str()).copied());
        let Some((entry, guess)) = entry.zip(note.text(Property::AssumedCharacter)) else { continue };
        let mend = |transaction: &mut Transaction| correct_note(transaction, &note, entry, &guess, names);
        if note.secret {
            transaction.with_gm_access(mend)?;
        } else {
            mend(transaction)?;
            count += usize::from(names.character != Some(guess.as_str()));
        }
    }
    Ok(count)
}

/// Only what is still as the import wrote it is changed, so a person's edits stay.
fn correct_note(
    transaction: &mut Transaction,
    note: &Record,
    entry: &ImportedEntry,
    guess: &str,
    names: Names<'_>,
) -> Result<()> {
    transaction.unset(note, Property::AssumedCharacter)?;
    if names.character == Some(guess) {
        return Ok(());
    }
    let right = entry.filled(names);
    // The PC may have been created since the import, so the text may lack the player's name.
    let wrong = [names.player, None].map(|player| entry.filled(Names { character: Some(guess), player }));
    for property in [Property::Triggers, Property::SecondaryTriggers] {
        let keys = keys_in(&note.fields, property);
        let corrected = |key: &String| {
            let mut pairs = wrong.iter().flat_map(|wrong| wrong.all_keys().zip(right.all_keys()));
            pairs.find(|(old, _)| *old == key).map_or(key, |(_, new)| new).clone()
        };
        let new_keys: Vec<String> = keys.iter().map(corrected).collect();
        if new_keys != keys {
            transaction.set_key(note, property, new_keys)?;
        }
    }
    if !correct_body(transaction, note, &wrong, &right)? {
        let message =
            format!("{} has been edited, so check whether it still has {guess} by mistake", note.name);
        transaction.warn("edited-since", message);
    }
    let has_wrong_name = wrong.iter().any(|wrong| same_name(&literal::as_typed(&note.name), &wrong.name));
    if has_wrong_name
        && !same_name(&note.name, &right.name)
        && transaction.available_name(&right.name, Some(note)).is_ok()
    {
        RenameEntity { name: note.path.to_string(), new: right.name, ..Default::default() }
            .plan(transaction)?;
    }
    Ok(())
}

/// Returns false if a line that had the guess is no longer as it was written.
fn correct_body(
    transaction: &mut Transaction,
    note: &Record,
    wrong: &[ImportedEntry; 2],
    right: &ImportedEntry,
) -> Result<bool> {
    let right_body = body_of(transaction, right);
    let wrong_bodies = wrong.each_ref().map(|entry| body_of(transaction, entry));
    let mut corrections: HashMap<&str, &str> = HashMap::new();
    for body in &wrong_bodies {
        corrections.extend(body.lines().zip(right_body.lines()).filter(|(old, new)| old != new));
    }
    let mut missing = wrong_bodies[0].lines().zip(right_body.lines()).filter(|(old, new)| old != new).count();
    let file = transaction.open(&note.path)?;
    let mut end = file.note.text().len();
    for line in file.note.body().split_inclusive('\n').rev() {
        end -= line.len();
        let old = line.trim_end_matches(['\r', '\n']);
        if let Some(new) = corrections.get(old) {
            transaction.edit_text(&note.path, end..end + old.len(), new, None)?;
            missing = missing.saturating_sub(1);
        }
    }
    Ok(missing == 0)
}
