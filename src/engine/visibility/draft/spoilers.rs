//! Finds a secret name in a draft, or a run of words that only a secret has.
//!
//! Texts are compared by their content words, so small words such as "the" and "of" make no difference.

use std::collections::HashMap;
use std::ops::Range;

use super::{Draft, ReplyFinding};
use crate::engine::visibility::search::Searcher;
use crate::engine::visibility::{Campaign, View};
use crate::markdown::{fields, link, words};
use crate::search::Row;
use crate::search::analysis::is_function_word;
use crate::search::row::RowFlag;

/// This many content words in a row, shared with a secret, are a spoiler.
const RUN_LENGTH: usize = 4;
/// How many search hits are read to see whether a public note has a phrase too.
const PUBLIC_HITS_READ: usize = 40;

struct Spoiler<'a> {
    code: &'static str,
    /// Positions among the draft's content words.
    positions: Range<usize>,
    secret_note: &'a Row,
}

pub(super) fn find(view: &View<'_>, draft: &Draft<'_>) -> Vec<ReplyFinding> {
    let (narrator, gm) = (view.campaign.narrator(), view.campaign.gm());
    let searcher = narrator.searcher();
    let index = PhraseIndex::new(draft);
    let mut spoilers = Vec::new();
    let may_hide_text = [RowFlag::Secret, RowFlag::HasSecretParts, RowFlag::SearchedPropertyRefers];
    for row in gm.rows().filter(|row| may_hide_text.iter().any(|&flag| row.is(flag))) {
        let Some(secrets) = NoteSecrets::read(view.campaign, row) else { continue };
        let mut report_unless_public = |code, phrase: &[String], starts: Vec<usize>| {
            if !starts.is_empty() && !is_public(&searcher, phrase) {
                let spoiler_at =
                    |start| Spoiler { code, positions: start..start + phrase.len(), secret_note: row };
                spoilers.extend(starts.into_iter().map(spoiler_at));
            }
        };
        for name in &secrets.names {
            let name = content_words(name);
            let mut starts = index.find(&name);
            starts.retain(|&start| name.len() > 1 || index.is_written_as_name(start));
            report_unless_public("secret-name", &name, starts);
        }
        for text in &secrets.texts {
            for run in content_words(text).windows(RUN_LENGTH) {
                report_unless_public("secret-words", run, index.find(run));
            }
        }
    }
    let to_finding = |spoiler: Spoiler<'_>| ReplyFinding {
        code: spoiler.code,
        quote: index.quote(spoiler.positions),
        message: if view.is_gm() {
            format!("this is in a secret: {}", spoiler.secret_note.path)
        } else {
            "this may give away something that the GM has not revealed; reword it".to_owned()
        },
    };
    merge_overlapping(spoilers).into_iter().map(to_finding).collect()
}

/// Sorts spoilers by code and position, and joins those of one code that overlap.
fn merge_overlapping(mut spoilers: Vec<Spoiler<'_>>) -> Vec<Spoiler<'_>> {
    spoilers.sort_by_key(|spoiler| (spoiler.code, spoiler.positions.start));
    let mut merged: Vec<Spoiler<'_>> = Vec::new();
    for spoiler in spoilers {
        match merged.last_mut() {
            Some(last) if last.code == spoiler.code && spoiler.positions.start < last.positions.end => {
                last.positions.end = last.positions.end.max(spoiler.positions.end);
            }
            _ => merged.push(spoiler),
        }
    }
    merged
}

/// True if the narrator can find the phrase in a note, so that it gives nothing away.
fn is_public(searcher: &Searcher<'_>, phrase: &[String]) -> bool {
    let has_phrase = |text: &str| words::has_phrase(&content_words(text), phrase);
    searcher.search(&phrase.join(" "), &[]).take(PUBLIC_HITS_READ).any(|hit| {
        has_phrase(&hit.passage.text) || has_phrase(&hit.record.name) || has_phrase(&hit.passage.heading)
    })
}

/// The hidden parts of one note.
struct NoteSecrets {
    /// A secret note's name and aliases, and the proper names in `texts`.
    names: Vec<String>,
    /// The hidden property values and passages.
    texts: Vec<String>,
}

impl NoteSecrets {
    fn read(campaign: &Campaign, row: &Row) -> Option<Self> {
        let file = campaign.file_of(row)?;
        let note = &file.note;
        let identity = campaign.identity(row, note);
        let is_secret_note = identity.hidden_by.is_some();
        let (mut names, mut texts) = (Vec::new(), Vec::new());
        for (key, value) in note.fields() {
            if is_secret_note || campaign.settings().secrets.is_secret_property(key) {
                texts.push(fields::display(value));
            }
        }
        if is_secret_note {
            names.push(identity.name.clone());
            names.extend(identity.aliases.iter().cloned());
            texts.push(link::strip_links(note.body()));
        } else {
            texts.extend(
                identity.secrets.iter().map(|secret| link::strip_links(&note.body()[secret.span.clone()])),
            );
        }
        names.extend(texts.iter().flat_map(|text| proper_names(text)));
        Some(Self { names, texts })
    }
}

/// Finds phrases among the content words of a draft. A position counts content words only.
struct PhraseIndex<'a> {
    draft: &'a Draft<'a>,
    /// For each position, the index of its word in the draft.
    word_indices: Vec<usize>,
    positions_by_word: HashMap<&'a str, Vec<usize>>,
}

impl<'a> PhraseIndex<'a> {
    fn new(draft: &'a Draft<'a>) -> Self {
        let mut word_indices = Vec::new();
        let mut positions_by_word: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, word) in draft.words.iter().enumerate().filter(|(_, word)| !is_function_word(word)) {
            positions_by_word.entry(word).or_default().push(word_indices.len());
            word_indices.push(index);
        }
        Self { draft, word_indices, positions_by_word }
    }

    /// Returns each position at which the phrase starts.
    fn find(&self, phrase: &[String]) -> Vec<usize> {
        let Some(starts) = phrase.first().and_then(|word| self.positions_by_word.get(word.as_str())) else {
            return Vec::new();
        };
        let matches_at = |start: &usize| {
            let indices = self.word_indices[*start..].iter().take(phrase.len());
            indices.map(|&index| &self.draft.words[index]).eq(phrase)
        };
        starts.iter().copied().filter(matches_at).collect()
    }

    /// True if the word at `position` is capitalised. Every word is capitalised at the start of a sentence,
    /// so there it must also be too long to be an everyday word.
    fn is_written_as_name(&self, position: usize) -> bool {
        let (draft, word) = (self.draft, self.word_indices[position]);
        let starts_sentence = word == 0 || draft.gap_before(word).contains(['.', '!', '?', '\n', '"', '“']);
        draft.slice(word..word + 1).starts_with(char::is_uppercase)
            && (!starts_sentence || draft.words[word].len() > 7)
    }

    fn quote(&self, positions: Range<usize>) -> String {
        self.draft.quote(self.word_indices[positions.start]..self.word_indices[positions.end - 1] + 1)
    }
}

fn content_words(text: &str) -> Vec<String> {
    words::words(text).into_iter().filter(|word| !is_function_word(word)).collect()
}

/// Returns the capitalised words of five letters or more that are in the middle of a sentence.
fn proper_names(text: &str) -> Vec<String> {
    let mut names = Vec::new();
    for line in text.lines().filter(|line| !line.starts_with('#')) {
        for span in words::spans(line) {
            let is_mid_sentence = line[..span.start]
                .strip_suffix(' ')
                .is_some_and(|before| before.ends_with(|c: char| c.is_alphabetic() || c == ','));
            let word = &line[span];
            if is_mid_sentence && word.len() > 4 && word.starts_with(char::is_uppercase) {
                names.push(word.to_owned());
            }
        }
    }
    names.sort();
    names.dedup();
    names
}
