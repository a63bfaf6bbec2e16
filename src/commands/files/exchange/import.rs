use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::entry::{self, ImportedEntry, NICKNAME, Section};
use super::import_warnings::Warnings;
use super::{character, character_guess, lorebook, tavern};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::fields::Lookup;
use crate::markdown::plain::{count_with_noun, one_line, shortened};
use crate::markdown::{literal, yaml, yaml_writer};
use crate::model::lore::macros::Names;
use crate::model::settings::last_part;
use crate::model::{Kind, Property, Vocabulary};
use crate::search::Row;
use crate::search::row::NameKind;

/// More unused fields than this would make a note's properties unreadable, so they go in a comment.
const MAX_PROPERTY_BYTES: usize = 32 << 10;
const MAX_NAME_BYTES: usize = 150;
const MAX_FILLED_IN_BYTES: usize = 16 << 20;

/// Add a lorebook or a character card to the canon, or a chat as session notes
///
/// Keys become triggers, and constant entries are pinned. Disabled entries go under `_gm/`. Fields that
/// Palimpsest does not act on are kept and reported. What has been imported is not added again.
/// A chat is SillyTavern's JSONL, WebVTT, SRT, or a plain transcript of `Name: words`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Import {
    /// The lorebook or the card; on the command line, its JSON, PNG or CHARX file, or a chat's file
    pub data: Map<String, Value>,
    /// Whom {{char}} stands for in a lorebook
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub character: Option<String>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for Import {
    const SPEC: CommandSpec = CommandSpec::new("import", &["data"], "eldoria.json --dry-run")
        .with_secret_help("Keep the notes under _gm/")
        .with_file("data");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        if let Some(text) = super::chat::text_in(&self.data) {
            return super::chat::import(transaction, text);
        }
        let entries = tavern::read(&self.data)?;
        let card = entries.first().filter(|first| first.is_card_character());
        let earlier_cards = character::of_imported_cards(transaction);
        let chosen = self.character.clone().filter(|name| !name.trim().is_empty());
        if card.is_some() && chosen.is_some() {
            return Err(Error::new(Code::Usage, "a card says itself who its character is")
                .in_argument("character")
                .with_hint(Hint::new("leave {} out", [hint::argument("character")])));
        }
        let is_character_known = card.is_some() || chosen.is_some();
        let character = match (card, earlier_cards.as_slice()) {
            _ if chosen.is_some() => chosen,
            (Some(card), _) => Some(card.unused_fields.text(NICKNAME).unwrap_or_else(|| card.name.clone())),
            (None, [only]) => Some(only.clone()),
            (None, _) => None,
        };
        let character = character.map(|name| shortened(&one_line(&name), MAX_NAME_BYTES));
        let player = transaction.view_for_messages().people().focal_pc().map(|pc| pc.name.clone());
        let names = Names { character: character.as_deref(), player: player.as_deref() };
        if entries.iter().map(|entry| entry.growth(names)).sum::<usize>() > MAX_FILLED_IN_BYTES {
            let message = "the names for `{{char}}` and `{{user}}` are past the limit of 16 MiB of text";
            return Err(Error::new(Code::TooLarge, message).with_hint("import it in parts"));
        }

        // A secret card's name must not reach public notes.
        let (mut filled, mut guessed) = (0, 0);
        if is_character_known && !transaction.secrecy_requested() {
            let is_first_card = card.is_some() && earlier_cards.is_empty();
            (filled, guessed) = character::fill_in_earlier_notes(
                transaction,
                &entries,
                entry::in_prose(names),
                is_first_card,
            )?;
            filled += character_guess::correct(transaction, &entries, names)?;
        }
        character_guess::warn(transaction, names.character.unwrap_or_default(), guessed);
        let guess = names.character.filter(|_| !is_character_known);
        let (added, known) = add_entries(transaction, &entries, names, guess)?;

        let mut summary = format!("Imported {}", count_with_noun(added, "note"));
        if known > 0 {
            summary += &format!("; {known} there already");
        }
        if let Some(character) = character.filter(|_| filled > 0) {
            let notes = count_with_noun(filled as u64, "earlier note");
            summary += &format!("; filled in {character} for `{{{{char}}}}` in {notes}");
        }
        Ok(summary)
    }
}

/// Returns how many entries became notes, and how many were there already. `guess` is `names.character` if
/// that is only a guess, and otherwise `None`.
fn add_entries(
    transaction: &mut Transaction,
    entries: &[ImportedEntry],
    names: Names<'_>,
    guess: Option<&str>,
) -> Result<(u64, u64)> {
    // A row lists the value of `imported` among its possible references, so no note has to be read.
    let mut fingerprints: HashSet<String> =
        transaction.campaign().rows().flat_map(Row::values).map(str::to_owned).collect();
    let mut warnings = Warnings::default();
    let (mut added, mut known, mut guessed) = (0, 0, 0);
    for entry in entries {
        if !entry.has_text() && entry.kind != Kind::Index && !entry.is_card_character() {
            warnings.empty.push(entry.name.clone());
        } else if !fingerprints.insert(entry.fingerprint.clone()) || is_export_of_a_note(transaction, entry) {
            known += 1;
        } else {
            let guess = guess.filter(|_| entry.names_the_character());
            guessed += usize::from(guess.is_some());
            let entry = entry.filled(names);
            let body = body_of(transaction, &entry);
            create_note(transaction, &entry, &body, guess)?;
            warnings.inspect(transaction, &entry, &body);
            added += 1;
        }
    }
    character_guess::warn(transaction, guess.unwrap_or_default(), guessed);
    warnings.report(transaction);
    Ok((added, known))
}

/// Comments go last, where no code span or fence can turn them into visible text.
pub(super) fn body_of(transaction: &Transaction, entry: &ImportedEntry) -> String {
    let render = |section: &Section| {
        let text = transaction.sanitize_markdown(&section.text, 0);
        match section.heading {
            Some(heading) => format!("## {heading}\n{text}"),
            None => text,
        }
    };
    let hide =
        |comment: &String| format!("%% {} %%", literal::without_comments_and_fences(&one_line(comment)));
    entry.sections.iter().map(render).chain(entry.comments.iter().map(hide)).collect::<Vec<_>>().join("\n\n")
}

/// True if the entry is exactly what `export lorebook` makes of a note that has its name.
fn is_export_of_a_note(transaction: &Transaction, entry: &ImportedEntry) -> bool {
    let [Section { heading: None, text }] = entry.sections.as_slice() else { return false };
    let view = transaction.view();
    let rows = view.matching(&entry.name, Kind::ANY, NameKind::Name);
    let mut namesakes = rows.into_iter().filter_map(|row| view.record(&row.path));
    namesakes.any(|note| one_line(text) == one_line(&lorebook::content(&view, &note)))
}

fn create_note(
    transaction: &mut Transaction,
    entry: &ImportedEntry,
    body: &str,
    guess: Option<&str>,
) -> Result<()> {
    let name = free_name(transaction, entry)?;
    let mut fields = entry.keys.to_properties();
    if entry.constant {
        fields.insert(Property::Pinned.into(), true.into());
    }
    fields.insert(Property::Imported.into(), entry.fingerprint.clone().into());
    if let Some(name) = guess {
        fields.insert(Property::AssumedCharacter.into(), name.into());
    }

    let mut body = body.to_owned();
    if !entry.unused_fields.is_empty() {
        let unused_fields = Value::from(entry.unused_fields.clone());
        if fits_in_a_property(&unused_fields) {
            fields.insert(Property::SillyTavern.into(), unused_fields);
        } else {
            body += &format!("\n\n{}", as_comment(&unused_fields));
        }
    }
    let folder = folder_for(transaction, entry);
    transaction
        .with_gm_access(|transaction| transaction.create_note_in(&folder, entry.kind, name, fields, &body))?;
    Ok(())
}

/// The entry's name. If another note has it, this warns and returns one such as `Eldoria (2)`.
fn free_name(transaction: &mut Transaction, entry: &ImportedEntry) -> Result<String> {
    let has_a_name = entry.name.contains(char::is_alphanumeric);
    let wanted = if has_a_name { shortened(&entry.name, MAX_NAME_BYTES) } else { "Entry".to_owned() };
    let error = match transaction.available_name(&wanted, None) {
        Ok(name) => return Ok(name),
        Err(error) => error,
    };
    // The last candidate uses the fingerprint, so that thousands of entries with one name do not try every
    // number.
    let numbered = (2..10).map(|number| format!("{wanted} ({number})"));
    let mut candidates = numbered.chain([format!("{wanted} {}", entry.fingerprint)]);
    let name = candidates.find_map(|name| transaction.available_name(&name, None).ok()).ok_or(error)?;
    let message =
        format!("`{wanted}` is taken, so this one is `{name}`; if they are one, use `merge-entity`");
    transaction.warn("renamed", message);
    Ok(name)
}

fn folder_for(transaction: &Transaction, entry: &ImportedEntry) -> String {
    let mut folder = transaction.view().settings().folder_for(entry.kind);
    if matches!(entry.kind, Kind::Note | Kind::Index) && folder == entry.kind.default_folder() {
        folder += "/lore";
    }
    if entry.disabled || transaction.secrecy_requested() {
        return format!("_gm/{}", last_part(&folder));
    }
    folder
}

/// True if the value is small enough, and YAML reads it back unchanged within the limits for a note.
fn fits_in_a_property(value: &Value) -> bool {
    if value.to_string().len() > MAX_PROPERTY_BYTES {
        return false;
    }
    let key = Property::SillyTavern.word();
    yaml::parse(&yaml_writer::entry(key, value, 0, "\n")).is_ok_and(|parsed| parsed[key] == *value)
}

/// The value as JSON in an Obsidian comment. Whatever could end the comment, or start code or HTML, is escaped.
fn as_comment(value: &Value) -> String {
    let json = value.to_string().replace('%', "\\u0025").replace('`', "\\u0060").replace('<', "\\u003c");
    format!("%% {}: {json} %%", Property::SillyTavern)
}

/// What [`as_comment`] wrote in a note's body, or null. Only the GM's view has comments.
pub fn fields_in_comment(body: &str) -> Value {
    let comment = body
        .rsplit_once(&format!("%% {}: ", Property::SillyTavern))
        .and_then(|(_, rest)| rest.split_once("%%"));
    comment.and_then(|(json, _)| serde_json::from_str(json).ok()).unwrap_or_default()
}

/// Replaces the macros for the card's character and for the player.
#[cfg(feature = "llm")]
pub fn fill_in_names(text: &str, character: Option<&str>, player: &str) -> String {
    Names { character, player: Some(player) }.fill(text)
}
