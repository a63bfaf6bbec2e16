//! Splits a lorebook, or a character card from V1 to V3, into the entries to import.

use serde_json::Value;

use super::entry::{ImportedEntry, take};
use crate::error::{Code, Error, Result};
use crate::markdown::Fields;
use crate::markdown::fields::{self, Lookup};

const MAX_ENTRIES: usize = 10_000;
/// A commit holds its text in memory about a dozen times. A file may have 64 MiB, but most of that is
/// meant for a card's picture.
const MAX_TEXT_BYTES: usize = 16 << 20;
/// The fields that only say which program wrote a book, and for whom.
const FORMAT_MARKS: [&str; 6] = ["lorebookVersion", "kind", "type", "ver", "_id", "userId"];

/// Returns one entry for each note to make. The card's character, or the lorebook's own settings, come first.
pub fn read(data: &Fields) -> Result<Vec<ImportedEntry>> {
    if data.values().map(text_bytes).sum::<usize>() > MAX_TEXT_BYTES {
        return Err(too_large("an import is limited to 16 MiB of text"));
    }
    let mut top_level = without_wrapper(data).clone();
    if top_level.text("type").as_deref() == Some("risu")
        && let Some(entries) = take(&mut top_level, "data")
    {
        top_level.insert("entries".to_owned(), entries);
    }
    if top_level.value("entries").is_some() {
        let entries = take_entries(&mut top_level)?;
        if entries.is_empty() {
            return Err(invalid("the lorebook has no entries"));
        }
        if !entries.iter().any(ImportedEntry::has_text) {
            return Err(invalid("no entry has any text under `content`, `text` or `entry`"));
        }
        return Ok(book_settings(top_level).into_iter().chain(entries).collect());
    }
    if !is_card(&top_level) {
        return Err(invalid("this is neither a lorebook nor a character card"));
    }
    let mut book = match take(&mut top_level, "character_book") {
        Some(Value::Object(book)) => book,
        Some(other) if !fields::list(&other).is_empty() => {
            return Err(invalid("`character_book` is not a lorebook"));
        }
        _ => Fields::new(),
    };
    let entries = take_entries(&mut book)?;
    let entries: Vec<ImportedEntry> =
        [ImportedEntry::from_card(top_level, book)].into_iter().chain(entries).collect();
    if !entries.iter().any(ImportedEntry::has_text) {
        return Err(invalid("the card has no description, personality, scenario, greeting or lore"));
    }
    Ok(entries)
}

/// NovelAI writes `settings` into every book. They need no note if all of them are off.
fn book_settings(mut book: Fields) -> Option<ImportedEntry> {
    if FORMAT_MARKS.iter().any(|mark| book.raw(mark).is_some()) {
        let is_all_off =
            |value: &Value| value.as_object().is_some_and(|map| map.values().all(|on| *on == false));
        book.retain(|key, value| !FORMAT_MARKS.contains(&key.as_str()) && !is_all_off(value));
    }
    ImportedEntry::from_book_settings(book)
}

/// From V2 on, a file keeps its real fields under `data`.
fn without_wrapper(file: &Fields) -> &Fields {
    if file.value("entries").is_some() {
        return file;
    }
    file.value("data").and_then(Value::as_object).unwrap_or(file)
}

fn is_card(fields: &Fields) -> bool {
    let has_card_text =
        ["description", "first_mes", "personality"].iter().any(|key| fields.raw(key).is_some());
    has_card_text && fields.text("name").is_some()
}

/// Removes a book's `entries`, which a lorebook keeps in a map and a card in a list, and reads them.
fn take_entries(book: &mut Fields) -> Result<Vec<ImportedEntry>> {
    let entries: Vec<Value> = match take(book, "entries") {
        Some(Value::Array(entries)) => entries,
        Some(Value::Object(entries)) => entries.into_values().collect(),
        Some(_) => return Err(invalid("`entries` is not a list")),
        None => Vec::new(),
    };
    if entries.len() > MAX_ENTRIES {
        return Err(too_large("a lorebook is limited to 10,000 entries"));
    }
    let read_entry = |(number, entry): (usize, Value)| match entry {
        Value::Object(entry) => Ok(ImportedEntry::from_lore(entry, number)),
        _ => Err(invalid(&format!("entry {number} is not an object"))),
    };
    (1..).zip(entries).map(read_entry).collect()
}

/// The size of all keys and strings in a value. Any other scalar counts as one byte.
fn text_bytes(value: &Value) -> usize {
    match value {
        Value::Object(map) => map.iter().map(|(key, value)| key.len() + text_bytes(value)).sum(),
        Value::Array(items) => items.iter().map(text_bytes).sum(),
        value => value.as_str().map_or(1, str::len),
    }
}

fn invalid(message: &str) -> Error {
    Error::new(Code::InvalidValue, message)
        .with_hint("export a lorebook from SillyTavern, NovelAI, Agnai or Risu, or a character card as JSON, PNG or CHARX")
}

fn too_large(message: &str) -> Error {
    Error::new(Code::TooLarge, message).with_hint("split it")
}
