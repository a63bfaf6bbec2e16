use std::collections::{BTreeMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::entry::{ImportedEntry, Section};
use super::{lorebook, tavern};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::plain::{count_with_noun, one_line, shortened};
use crate::markdown::{Fields, Note, yaml, yaml_writer};
use crate::model::settings::last_part;
use crate::model::{Kind, Property, Vocabulary};
use crate::search::Row;
use crate::search::row::NameKind;

/// More unused fields than this would make a note's properties unreadable, so they go in a comment.
const MAX_PROPERTY_BYTES: usize = 32 << 10;
/// How many unused fields the warning about them names.
const MAX_LISTED_FIELDS: usize = 40;
/// The fields of a card that are stored with the unused ones, but that `play` reads.
const PLAYED_FIELDS: [&str; 5] =
    ["first_mes", "alternate_greetings", "mes_example", "system_prompt", "post_history_instructions"];

/// Add a SillyTavern lorebook or a character card to the canon
///
/// Keys become triggers, and constant entries are pinned. Disabled entries go under `_gm/`. Fields that
/// Palimpsest does not act on are kept and reported. No note is changed, and what has been imported is not added again.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Import {
    /// The lorebook or the card; on the command line, a JSON or PNG file
    pub data: Map<String, Value>,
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
        let character =
            entries.first().filter(|first| first.is_card_character()).map(|card| card.name.as_str());
        let pc = transaction.view_for_messages().people().focal_pc();
        let player = pc.as_ref().map_or("the player", |pc| &pc.name);
        // A row lists the value of `imported` among its possible references, so no note has to be read.
        let mut fingerprints: HashSet<String> =
            transaction.campaign().rows().flat_map(Row::values).map(str::to_owned).collect();

        let mut warnings = Warnings::default();
        let mut added = 0;
        for entry in &entries {
            let is_new = fingerprints.insert(entry.fingerprint());
            if !is_new || is_export_of_a_note(transaction, entry) {
                continue;
            }
            let body = fill_in_names(&body_of(transaction, entry), character, player);
            create_note(transaction, entry, &body)?;
            warnings.inspect(transaction, entry, &body);
            added += 1;
        }
        warnings.report(transaction);

        let mut summary = format!("Imported {}", count_with_noun(added as u64, "note"));
        if added < entries.len() {
            summary += &format!("; {} there already", entries.len() - added);
        }
        Ok(summary)
    }
}

/// What the caller should know about the added entries. There is one warning of each kind, not one an entry.
#[derive(Default)]
struct Warnings<'a> {
    /// The names of the entries whose markdown had to be escaped.
    escaped: Vec<&'a str>,
    /// The names of the entries of which the narrator will not see all.
    partly_secret: Vec<&'a str>,
    /// How many entries have each field that Palimpsest does not act on.
    unused_fields: BTreeMap<&'a str, usize>,
}

impl<'a> Warnings<'a> {
    fn inspect(&mut self, transaction: &Transaction, entry: &'a ImportedEntry, body: &str) {
        let needs_escaping = |Section { text, .. }: &Section| {
            one_line(&transaction.sanitize_markdown(text, 0)) != one_line(text)
        };
        if entry.sections.iter().any(needs_escaping) {
            self.escaped.push(&entry.name);
        }
        // The newline keeps the start of the body from being read as frontmatter.
        if !transaction.secret_spans(&Note::parse(format!("\n{body}"))).is_empty() {
            self.partly_secret.push(&entry.name);
        }
        for key in entry.unused_fields.keys().filter(|key| !PLAYED_FIELDS.contains(&key.as_str())) {
            *self.unused_fields.entry(key).or_default() += 1;
        }
    }

    fn report(self, transaction: &mut Transaction) {
        let about_entries = [
            ("escaped", "a rule, or a comment or fence that never closes, was escaped in", self.escaped),
            (
                "partly-secret",
                "a comment or a secret heading keeps part of these from the narrator",
                self.partly_secret,
            ),
        ];
        for (code, message, names) in about_entries {
            if !names.is_empty() {
                transaction.warn(code, format!("{message}: {}", shortened(&names.join("; "), 300)));
            }
        }
        if !self.unused_fields.is_empty() {
            let counts = self.unused_fields.iter().take(MAX_LISTED_FIELDS);
            let list = counts.map(|(key, count)| format!("{key} ({count})")).collect::<Vec<_>>().join(", ");
            let message = format!("kept under `{}`, but without effect here: {list}", Property::SillyTavern);
            transaction.warn("not-acted-on", message);
        }
    }
}

fn body_of(transaction: &Transaction, entry: &ImportedEntry) -> String {
    let render = |section: &Section| {
        let text = transaction.sanitize_markdown(&section.text, 0);
        match section.heading {
            Some(heading) => format!("## {heading}\n{text}"),
            None => text,
        }
    };
    entry.sections.iter().map(render).collect::<Vec<_>>().join("\n\n")
}

/// Replaces SillyTavern's macros for the card's character and for the player.
pub fn fill_in_names(text: &str, character: Option<&str>, player: &str) -> String {
    let mut text = text.to_owned();
    if let Some(character) = character {
        for placeholder in ["{{char}}", "<char>", "<bot>"] {
            text = replace_in_any_case(&text, placeholder, character);
        }
    }
    for placeholder in ["{{user}}", "<user>"] {
        text = replace_in_any_case(&text, placeholder, player);
    }
    text
}

/// `placeholder` must be ASCII, and in lower case.
fn replace_in_any_case(text: &str, placeholder: &str, name: &str) -> String {
    let mut replaced = String::new();
    let mut copied_to = 0;
    for (start, _) in text.to_ascii_lowercase().match_indices(placeholder) {
        replaced += &text[copied_to..start];
        replaced += name;
        copied_to = start + placeholder.len();
    }
    replaced + &text[copied_to..]
}

/// True if the entry is exactly what `export lorebook` makes of a note that has its name.
fn is_export_of_a_note(transaction: &Transaction, entry: &ImportedEntry) -> bool {
    let [Section { heading: None, text }] = entry.sections.as_slice() else { return false };
    let view = transaction.view();
    let rows = view.matching(&entry.name, Kind::ANY, NameKind::Name);
    let mut namesakes = rows.into_iter().filter_map(|row| view.record(&row.path));
    namesakes.any(|note| one_line(text) == one_line(&lorebook::content(&view, &note)))
}

fn create_note(transaction: &mut Transaction, entry: &ImportedEntry, body: &str) -> Result<()> {
    let name = free_name(transaction, entry)?;
    let mut fields = Fields::new();
    if !entry.keys.is_empty() {
        fields.insert(Property::Triggers.into(), entry.keys.clone().into());
    }
    if entry.constant {
        fields.insert(Property::Pinned.into(), true.into());
    }
    fields.insert(Property::Imported.into(), entry.fingerprint().into());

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
    let wanted = if has_a_name { shortened(&entry.name, 150) } else { "Entry".to_owned() };
    let error = match transaction.available_name(&wanted, None) {
        Ok(name) => return Ok(name),
        Err(error) => error,
    };
    // The fingerprint ends the search, so that thousands of entries with one name do not try every number.
    let numbered = (2..10).map(|number| format!("{wanted} ({number})"));
    let mut candidates = numbered.chain([format!("{wanted} {}", entry.fingerprint())]);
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
