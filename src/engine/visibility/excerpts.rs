//! Quotes lines of a file, unless that could show a secret.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::View;
use crate::markdown::Note;
use crate::markdown::words::words;
use crate::model::settings::SETTINGS_FILE;
use crate::search::row::RowFlag;
use crate::storage::paths::LEDGER;

/// A line that holds one of these may be a comment, a secret property or a path into a secret folder.
const SIGNS_OF_A_SECRET: [&str; 7] = ["%%", "<!--", "#", "secret", "gm_", "dm_", "gm/"];

/// One line of a file, as far as an audience may read it.
pub enum Excerpt {
    Line(String),
    /// The line may hold a secret.
    Withheld,
    /// The file cannot be read, or has no such line.
    Missing,
}

/// Quotes lines for one audience. Keep it for all the files of a request, since it caches the secret names.
pub struct Excerpts<'a> {
    view: View<'a>,
    secret_names: OnceCell<SecretNames<'a>>,
}

impl<'a> View<'a> {
    pub fn excerpts(&self) -> Excerpts<'a> {
        Excerpts { view: self.clone(), secret_names: OnceCell::new() }
    }
}

impl Excerpts<'_> {
    /// Returns one excerpt of the file at `path` for each of `line_numbers`, which count from 1.
    pub fn of_file(&self, path: &str, line_numbers: &[usize]) -> Vec<Excerpt> {
        let Ok(Some(file)) = self.view.campaign.file(path) else {
            return line_numbers.iter().map(|_| Excerpt::Missing).collect();
        };
        let lines: Vec<&str> = file.note.text().lines().collect();
        let is_closed_file = self.is_closed_file(path);
        let visible_text = self.view.source_text(path).unwrap_or_default();
        let visible_lines: HashSet<&str> = visible_text.lines().map(str::trim).collect();
        let is_visible = |line: &str| {
            path == SETTINGS_FILE
                || line.trim() == "---"
                || visible_lines.contains(line.trim())
                // A line that does not parse is in no view, so it can only be judged by its looks.
                || (self.starts_a_public_flaw(&file.note, line) && self.looks_harmless(line))
        };
        let excerpt = |number: &usize| match lines.get(number.saturating_sub(1)) {
            None => Excerpt::Missing,
            Some(line) if self.view.is_gm() || (!is_closed_file && is_visible(line)) => {
                Excerpt::Line(line.trim_start_matches('\u{feff}').to_owned())
            }
            Some(_) => Excerpt::Withheld,
        };
        line_numbers.iter().map(excerpt).collect()
    }

    /// True if nothing of this file may be quoted to anyone but the GM.
    fn is_closed_file(&self, path: &str) -> bool {
        let is_secret = self.view.campaign.row(path).is_some_and(|row| row.is(RowFlag::Secret));
        is_secret || path.starts_with(LEDGER) || self.view.character().is_some()
    }

    /// True for git's conflict marker, and for the first line of a broken property that is not secret.
    /// A later line of a broken property does not count, since it may really belong to a secret one.
    fn starts_a_public_flaw(&self, note: &Note, line: &str) -> bool {
        if line.starts_with("<<<<<<< ") {
            return true;
        }
        note.property_sources().iter().any(|entry| {
            note.text()[entry.span.clone()].lines().next() == Some(line)
                && note.parse_errors().iter().any(|flaw| flaw.key.as_ref() == Some(&entry.key))
                && !self.view.settings().secrets.is_secret_property(&entry.key)
        })
    }

    fn looks_harmless(&self, line: &str) -> bool {
        let lower_case = line.to_lowercase();
        !SIGNS_OF_A_SECRET.iter().any(|sign| lower_case.contains(sign))
            && !self.secret_names.get_or_init(|| SecretNames::of(&self.view)).occur_in(line)
    }
}

/// The folded ids, names, aliases and triggers of all secret notes.
struct SecretNames<'a> {
    names: HashSet<&'a str>,
    /// The number of words in the longest name.
    max_words: usize,
}

impl<'a> SecretNames<'a> {
    fn of(view: &View<'a>) -> Self {
        let secret_rows = view.campaign.rows_flagged(RowFlag::Secret);
        let names: HashSet<&str> = secret_rows.flat_map(|row| row.names()).map(|(_, name)| name).collect();
        let max_words = names.iter().map(|name| name.split(' ').count()).max().unwrap_or(0);
        Self { names, max_words }
    }

    fn occur_in(&self, line: &str) -> bool {
        let words = words(line);
        let mut phrases = (1..=self.max_words).flat_map(|length| words.windows(length));
        phrases.any(|phrase| self.names.contains(phrase.join(" ").as_str()))
    }
}
