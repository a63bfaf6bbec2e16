//! Tells whether an earlier sentence is among today's secrets.
//!
//! Texts are compared as phrases: a sentence's folded words, with a space before and after each, so that
//! `contains` finds whole words.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use crate::engine::campaign::Campaign;
use crate::markdown::prose::split_block_id;
use crate::markdown::secret::LinePrefix;
use crate::markdown::{Fields, link, readable, words};
use crate::search::Row;
use crate::search::analysis::is_function_word;
use crate::search::row::RowFlag;

/// Two texts can share a run of fewer words than this by chance.
const DISTINCTIVE_WORDS: usize = 3;
/// A sentence counts as copied to another note if this many of its words in a row are there.
const COPIED_WORDS: usize = 6;

/// Where each sentence of a line lies, without the line's bullet and block id.
pub fn sentence_spans(line: &str) -> Vec<Range<usize>> {
    let before_id = split_block_id(line).0.trim_end();
    let text = LinePrefix::of(before_id).text;
    let start = before_id.len() - text.len();
    readable::sentences(text).into_iter().map(|span| start + span.start..start + span.end).collect()
}

pub fn phrase(text: &str) -> String {
    let words = words::words(&link::strip_links_cow(text));
    words.iter().fold(" ".to_owned(), |phrase, word| phrase + word + " ")
}

/// The phrase of each sentence that has any words.
pub fn phrases_of(text: &str) -> impl Iterator<Item = String> {
    let sentences =
        text.lines().flat_map(|line| sentence_spans(line).into_iter().map(move |span| &line[span]));
    sentences.map(phrase).filter(|phrase| phrase != " ")
}

/// True for a text that is only a link or a word or two, such as most values of properties.
fn is_bare_value(text: &str) -> bool {
    let is_link = text.starts_with("[[") && text.ends_with("]]");
    is_link || words::spans(text).count() < DISTINCTIVE_WORDS
}

/// What the GM alone can read in some notes.
#[derive(Default)]
pub struct HiddenText {
    phrases: Vec<String>,
    block_ids: FxHashSet<String>,
}

impl HiddenText {
    pub fn of<'a>(campaign: &Campaign, rows: impl IntoIterator<Item = &'a Row>) -> Self {
        let mut hidden = Self::default();
        for row in rows {
            hidden.add_note(campaign, row);
        }
        hidden
    }

    fn add_note(&mut self, campaign: &Campaign, row: &Row) {
        let Some(file) = campaign.file_of(row) else { return };
        let (body, fields) = (file.note.body(), file.note.fields());
        if row.is(RowFlag::Secret) {
            self.add_text(body);
            self.add_values(fields, &Fields::new());
            return;
        }
        for secret in &campaign.identity_of(row, &file).secrets {
            self.add_text(&body[secret.span.clone()]);
            // The text after a label such as `**Secret:**` may be all that was public.
            let after_marker = body.get(secret.marker.end..secret.span.end).unwrap_or_default();
            self.add_text(after_marker.lines().next().unwrap_or_default());
        }
        self.add_values(fields, &campaign.redact_fields(&row.path, fields));
    }

    fn add_text(&mut self, text: &str) {
        self.phrases.extend(phrases_of(text));
        self.block_ids.extend(text.lines().filter_map(|line| split_block_id(line).1).map(str::to_owned));
    }

    /// Adds the property values that are not in `public`. Links, and short values inside a list or a map, are
    /// skipped, since they say little without their key.
    fn add_values(&mut self, fields: &Fields, public: &Fields) {
        for (key, value) in fields.iter().filter(|(key, value)| public.get(*key) != Some(value)) {
            let public_texts = public.get(key).map(texts_in).unwrap_or_default();
            for text in texts_in(value).into_iter().filter(|text| !public_texts.contains(text)) {
                if !is_bare_value(text) || (value.is_string() && !text.starts_with("[[")) {
                    self.add_text(text);
                }
            }
        }
    }

    pub fn has_block(&self, id: &str) -> bool {
        self.block_ids.contains(id)
    }

    /// True if one of the secrets is exactly this phrase.
    pub fn has_exactly(&self, phrase: &str) -> bool {
        self.phrases.iter().any(|hidden| hidden == phrase)
    }

    /// True if one of the secrets has this phrase in it.
    pub fn has(&self, phrase: &str) -> bool {
        self.phrases.iter().any(|hidden| hidden.contains(phrase))
    }

    /// True if `phrase` is one of the secrets, holds one, or says one in mostly the same words.
    pub fn is_given_away_by(&self, phrase: &str) -> bool {
        let content_words: Vec<String> = phrase
            .split_whitespace()
            .filter(|word| !is_function_word(word))
            .map(|word| format!(" {word} "))
            .collect();
        let is_reworded = |hidden: &str| {
            let shared = content_words.iter().filter(|word| hidden.contains(word.as_str())).count();
            shared >= 2 && 3 * shared >= 2 * content_words.len()
        };
        self.phrases
            .iter()
            .any(|hidden| phrase.contains(hidden.as_str()) || hidden.contains(phrase) || is_reworded(hidden))
    }
}

fn texts_in(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts_in).collect(),
        Value::Object(map) => map.values().flat_map(texts_in).collect(),
        _ => Vec::new(),
    }
}

/// The secrets of a whole campaign, kept as a hash of each run of a few words.
pub struct AllSecrets {
    runs: FxHashSet<u64>,
    block_ids: FxHashSet<String>,
}

impl AllSecrets {
    pub fn of(campaign: &Campaign) -> Self {
        let rows: Vec<&Row> = campaign
            .rows()
            .filter(|row| row.is(RowFlag::Secret) || row.is(RowFlag::HasSecretParts))
            .collect();
        let texts: Vec<HiddenText> = rows.par_iter().map(|row| HiddenText::of(campaign, [*row])).collect();
        let runs =
            texts.par_iter().flat_map_iter(|text| text.phrases.iter().flat_map(|phrase| runs_in(phrase)));
        Self { runs: runs.collect(), block_ids: texts.into_iter().flat_map(|text| text.block_ids).collect() }
    }

    pub fn has_block(&self, id: &str) -> bool {
        self.block_ids.contains(id)
    }

    /// True if all of a short phrase, or [`COPIED_WORDS`] of a long one, are in a secret.
    pub fn has_copy_of(&self, phrase: &str) -> bool {
        let found: Vec<bool> = runs_in(phrase).iter().map(|run| self.runs.contains(run)).collect();
        let needed = found.len().min(COPIED_WORDS - DISTINCTIVE_WORDS + 1);
        needed > 0 && found.windows(needed).any(|window| !window.contains(&false))
    }
}

fn runs_in(phrase: &str) -> Vec<u64> {
    let words: Vec<&str> = phrase.split_whitespace().collect();
    words.windows(DISTINCTIVE_WORDS).map(|run| xxh3_64(run.join(" ").as_bytes())).collect()
}
