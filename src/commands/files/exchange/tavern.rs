//! SillyTavern's lorebooks, and character cards from V1 to V3.

use serde_json::Value;

use super::entry::ImportedEntry;
use crate::error::{Code, Error, Result};
use crate::markdown::Fields;
use crate::markdown::fields::{self, Lookup};

const MOST_ENTRIES: usize = 10_000;
/// A commit holds its text a dozen times over. The rest of a file's 64 MiB is for a picture.
const MOST_TEXT_BYTES: usize = 16 << 20;
/// A card's fields that become sections of its note.
const SECTIONS: [(&str, &str); 3] =
    [("description", "Overview"), ("personality", "Personality"), ("scenario", "Scenario")];

/// Takes a key out, in whatever case it is spelt.
pub fn take(from: &mut Fields, key: &str) -> Option<Value> {
    from.shift_remove(&fields::spelling(from, key)?.clone()).filter(|value| !value.is_null())
}

/// The notes to make of a file: a card's character, a note for a book's own settings, and the entries.
pub fn read(data: &Fields) -> Result<Vec<ImportedEntry>> {
    let refuse = |message: &str| {
        Error::new(Code::InvalidValue, message)
            .with_hint("export a lorebook (World Info) or a character card, as JSON or PNG")
    };
    if data.values().map(text_bytes).sum::<usize>() > MOST_TEXT_BYTES {
        return Err(
            Error::new(Code::TooLarge, "an import is limited to 16 MiB of text").with_hint("split it")
        );
    }
    let mut own = data
        .value("data")
        .and_then(Value::as_object)
        .filter(|_| data.value("entries").is_none())
        .unwrap_or(data)
        .clone();
    let is_card = own.value("entries").is_none();
    if is_card
        && (own.text("name").is_none()
            || ["description", "first_mes", "personality"].iter().all(|key| own.raw(key).is_none()))
    {
        return Err(refuse("this is neither a lorebook nor a character card"));
    }
    let mut book = match is_card {
        true => {
            take(&mut own, "character_book").and_then(|book| book.as_object().cloned()).unwrap_or_default()
        }
        false => std::mem::take(&mut own),
    };
    let entries: Vec<Value> = match take(&mut book, "entries") {
        Some(Value::Array(entries)) => entries,
        Some(Value::Object(entries)) => entries.into_values().collect(),
        Some(_) => return Err(refuse("`entries` is not a list")),
        None => Vec::new(),
    };
    if entries.len() > MOST_ENTRIES {
        return Err(
            Error::new(Code::TooLarge, "a lorebook is limited to 10,000 entries").with_hint("split it")
        );
    }
    let head = if is_card { Some(character(own, book)) } else { ImportedEntry::of_book(book) };
    let entries = entries.into_iter().enumerate().map(|(at, entry)| match entry {
        Value::Object(entry) => Ok(ImportedEntry::of_lore(entry, at + 1)),
        _ => Err(refuse(&format!("entry {} is not an object", at + 1))),
    });
    head.map(Ok).into_iter().chain(entries).collect()
}

fn character(mut card: Fields, mut book: Fields) -> ImportedEntry {
    let mut text = |key: &str| take(&mut card, key).and_then(|value| fields::text(&value));
    let (name, nickname) = (text("name").unwrap_or_default(), text("nickname"));
    let sections = SECTIONS
        .iter()
        .filter_map(|(key, title)| Some((*title, text(key).filter(|text| !text.trim().is_empty())?)));
    let sections = sections.collect();
    book.retain(|_, value| !crate::commands::files::exchange::entry::is_blank(value));
    card.insert("character_book".to_owned(), book.into());
    ImportedEntry::of_character(name, nickname, sections, card)
}

fn text_bytes(value: &Value) -> usize {
    match value {
        Value::Object(map) => map.iter().map(|(key, value)| key.len() + text_bytes(value)).sum(),
        Value::Array(items) => items.iter().map(text_bytes).sum(),
        value => value.as_str().map_or(1, str::len),
    }
}
