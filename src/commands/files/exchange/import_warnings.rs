//! The warnings of `import`. There is one warning of each kind, which lists the entries that it concerns.

use std::collections::{BTreeMap, BTreeSet};

use super::entry::{CARD_BOOK, CARD_PROMPTS, ImportedEntry, NICKNAME, Section, TITLE};
use crate::engine::transaction::Transaction;
use crate::markdown::Note;
use crate::markdown::fields::Lookup;
use crate::markdown::plain::{one_line, shortened};
use crate::model::Property;
use crate::model::lore::decorators::Decorators;
use crate::model::lore::keys::DECORATORS;
use crate::model::lore::macros;

/// How many unused fields the warning about them names.
const MAX_LISTED_FIELDS: usize = 40;
const MAX_LIST_BYTES: usize = 300;
/// The fields of a card's lorebook that have no effect anywhere.
const BOOK_LABELS: [&str; 2] = ["name", "description"];

#[derive(Default)]
pub struct Warnings {
    /// The names of the entries that were left out for having no text.
    pub empty: Vec<String>,
    /// The names of the entries whose markdown had to be escaped.
    escaped: Vec<String>,
    /// The names of the entries that are partly hidden from the narrator.
    partly_secret: Vec<String>,
    /// The names of the entries that speak of a character who is not known.
    without_character: Vec<String>,
    /// Each pattern that cannot be run, with its entry and the cause.
    bad_patterns: Vec<String>,
    macros: BTreeSet<String>,
    /// How many entries have each field that Palimpsest does not act on.
    unused_fields: BTreeMap<String, usize>,
}

impl Warnings {
    /// `entry` must have its macros filled in already. `body` is the body of its note.
    pub fn inspect(&mut self, transaction: &Transaction, entry: &ImportedEntry, body: &str) {
        let needs_escaping = |Section { text, .. }: &Section| {
            one_line(&transaction.sanitize_markdown(text, 0)) != one_line(text)
        };
        if entry.sections.iter().any(needs_escaping) {
            self.escaped.push(entry.name.clone());
        }
        // The newline keeps the start of the body from being read as frontmatter.
        if !transaction.secret_spans(&Note::parse(format!("\n{body}"))).is_empty() {
            self.partly_secret.push(entry.name.clone());
        }
        for (key, fault) in entry.keys.faults() {
            self.bad_patterns.push(format!("`{}` in {} ({fault})", shortened(key, 60), entry.name));
        }
        self.inspect_macros(entry);

        let has_other_decorators = Decorators::read(&entry.unused_fields.texts(DECORATORS)).has_others;
        let is_acted_on = |key: &str| {
            [NICKNAME, TITLE, CARD_BOOK].contains(&key)
                || CARD_PROMPTS.contains(&key)
                || (key == DECORATORS && !has_other_decorators)
        };
        for key in entry.unused_fields.keys().filter(|key| !is_acted_on(key)) {
            *self.unused_fields.entry(key.clone()).or_default() += 1;
        }
        let book = entry.unused_fields.get(CARD_BOOK).and_then(|book| book.as_object());
        for key in
            book.into_iter().flat_map(|book| book.keys()).filter(|key| !BOOK_LABELS.contains(&key.as_str()))
        {
            *self.unused_fields.entry(format!("{CARD_BOOK}.{key}")).or_default() += 1;
        }
    }

    fn inspect_macros(&mut self, entry: &ImportedEntry) {
        let title = entry.unused_fields.text(TITLE);
        let texts =
            entry.sections.iter().map(|section| &section.text).chain(&entry.keys.primary).chain(&title);
        if texts.clone().any(|text| macros::names_the_character(text)) {
            self.without_character.push(entry.name.clone());
        }
        let names = texts.flat_map(|text| macros::names_in(text)).map(str::to_lowercase);
        self.macros.extend(names.filter(|name| name != "char").map(|name| format!("{{{{{name}}}}}")));
    }

    pub fn report(self, transaction: &mut Transaction) {
        let lists = [
            ("no-text", "these have no text, and were left out", self.empty),
            ("escaped", "a rule, or a comment or fence that never closes, was escaped in", self.escaped),
            (
                "partly-secret",
                "a comment or a secret heading keeps part of these from the narrator",
                self.partly_secret,
            ),
            (
                "no-character",
                "`{{char}}` stays until you import the card that it means, in",
                self.without_character,
            ),
            (
                "bad-trigger",
                "these patterns are kept, but have no effect; `check` lists them all",
                self.bad_patterns,
            ),
            ("macros-kept", "these macros stay as they are written", Vec::from_iter(self.macros)),
        ];
        for (code, message, items) in lists {
            if !items.is_empty() {
                transaction
                    .warn(code, format!("{message}: {}", shortened(&items.join("; "), MAX_LIST_BYTES)));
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
