//! Finds the notes that a message mentions by name, alias or trigger. Each of these is indexed as one
//! term, and each run of the message's words is looked up, in each form that it may be inflected from.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::analysis::is_function_word;
use super::inflection::Inflection;
use super::lore_keys;
use super::passage::Document;
use super::proper_names::is_distinctive;
use super::rank::Corpus;
use super::shard::IndexPart;
use crate::markdown::words::{self, is_unspaced};
use crate::model::Kind;

const MAX_TRIGGER_WORDS: usize = 16;
const MAX_TRIGGER_BYTES: usize = 500;
/// In a longer message, only this many words at the end are matched.
const MAX_MESSAGE_WORDS: usize = 4000;

/// Starts a term that matches only a capitalised word: "Will" mentions someone, and "will" does not.
const CAPITALISED_PREFIX: char = '^';
/// Starts a term for one word of a person's name. It matches only if nobody else's name has that word.
const NAME_PART_PREFIX: char = '~';
/// Starts a term for the first words of a phrase, which says that reading on may find a match.
const OPENING_PREFIX: char = '>';
/// Starts a term for a word whose inflected forms match in lower case too.
const ANY_CASE_PREFIX: char = '*';
/// In lower case, a form of a person's name that is shorter than this is likely to be another word.
const MIN_ANY_CASE_NAME_CHARS: usize = 6;

const DETERMINERS: [&str; 11] =
    ["the", "a", "an", "my", "our", "your", "his", "her", "their", "that", "this"];
const KOREAN_PARTICLES: [&str; 24] = [
    "은", "는", "이", "가", "을", "를", "의", "에", "와", "과", "도", "만", "로", "으로", "한테", "께", "랑",
    "부터", "까지", "처럼", "보다", "하고", "님", "씨",
];

/// The terms to index for a note, by which a message can mention it.
pub fn terms(document: &Document, inflection: &Inflection) -> Vec<String> {
    let mut terms: Vec<String> =
        document.other_names.iter().map(|name| phrase_term(words::words(name), false)).collect();
    let name = words::words(&document.name);
    if document.kind.is_person() && name.len() > 1 && !name[0].starts_with(is_unspaced) {
        let name_parts = name.iter().filter(|word| is_distinctive(word));
        terms.extend(name_parts.map(|word| format!("{NAME_PART_PREFIX}{word}")));
    }
    // A note with no type is often named with an everyday word, such as "Rules".
    terms.push(phrase_term(name, matches!(document.kind, Kind::Note | Kind::Index)));
    terms.retain(|term| !term.is_empty() && term.len() < MAX_TRIGGER_BYTES);
    let openings: Vec<String> = terms.iter().flat_map(|term| opening_terms(term)).collect();
    if inflection.has_endings() {
        terms.extend(any_case_terms(document));
    }
    terms.extend(openings);
    terms.extend(lore_keys::terms(&document.keys));
    terms
}

fn opening_terms(phrase: &str) -> impl Iterator<Item = String> {
    phrase.match_indices(' ').map(|(end, _)| format!("{OPENING_PREFIX}{}", &phrase[..end]))
}

fn any_case_terms(document: &Document) -> impl Iterator<Item = String> {
    let has_type = !matches!(document.kind, Kind::Note | Kind::Index);
    let names = document.other_names.iter().chain(has_type.then_some(&document.name));
    names.filter_map(|name| {
        let [word] = &words::words(name)[..] else { return None };
        let is_personal = document.kind.is_person() && name.starts_with(char::is_uppercase);
        let min_chars = if is_personal { MIN_ANY_CASE_NAME_CHARS } else { 4 };
        (word.chars().count() >= min_chars && word.len() < MAX_TRIGGER_BYTES)
            .then(|| format!("{ANY_CASE_PREFIX}{word}"))
    })
}

fn phrase_term(mut words: Vec<String>, needs_capital: bool) -> String {
    // A name of two words keeps its article, so that "well, I ask" does not mention The Well.
    if words.len() > 2 && words[0] == "the" {
        words.remove(0);
    }
    words.truncate(MAX_TRIGGER_WORDS);
    match words.as_slice() {
        [word] if word.is_ascii() && (needs_capital || is_function_word(word)) => {
            format!("{CAPITALISED_PREFIX}{word}")
        }
        _ => words.join(" "),
    }
}

/// One note that a message mentions.
#[derive(Debug, Clone)]
pub struct Match {
    /// The note's number in the corpus.
    pub note: usize,
    /// Where the message first mentions it.
    pub span: Range<usize>,
}

/// The notes that a message mentions, in the order of their first mention. If one match lies inside
/// another, only the longer counts.
pub fn matches(corpus: &Corpus, message: &str, inflection: &Inflection) -> Vec<Match> {
    let mut spans: Vec<Range<usize>> = words::spans(message).collect();
    spans.drain(..spans.len().saturating_sub(MAX_MESSAGE_WORDS));
    let words = spans.iter().map(|span| words::folded(&message[span.clone()])).collect();
    let matcher = Matcher { corpus, inflection, message, spans, words };

    let mut matches = Vec::new();
    let mut seen_notes = FxHashSet::default();
    let mut last_match_end = 0;
    for start in 0..matcher.words.len() {
        let Some((end, notes)) = matcher.longest_match(start).filter(|(end, _)| *end > last_match_end) else {
            continue;
        };
        let new_notes = notes.into_iter().filter(|&note| seen_notes.insert(note));
        matches.extend(new_notes.map(|note| Match { note, span: matcher.span_of(start..end) }));
        last_match_end = end;
    }
    matches
}

/// A message split into words. A "run" is a range of indices into those words.
struct Matcher<'a> {
    corpus: &'a Corpus,
    inflection: &'a Inflection,
    message: &'a str,
    spans: Vec<Range<usize>>,
    /// Folded.
    words: Vec<String>,
}

impl Matcher<'_> {
    fn span_of(&self, run: Range<usize>) -> Range<usize> {
        self.spans[run.start].start..self.spans[run.end - 1].end
    }

    fn notes_with(&self, term: &str) -> Vec<usize> {
        self.corpus.notes_with(IndexPart::Triggers, term)
    }

    /// The end of the longest run from `start` that names any note, and the notes that it names.
    fn longest_match(&self, start: usize) -> Option<(usize, Vec<usize>)> {
        let is_whole = |end: usize| is_whole_word(self.message, self.span_of(start..end));
        let mut longest = None;
        // Each way to read the words so far. The words as they are written come first.
        let mut phrases = self.inflection.base_forms_in_phrase(&self.words[start]);
        for last in start + 1..self.words.len().min(start + MAX_TRIGGER_WORDS) {
            phrases.retain(|phrase| !self.notes_with(&format!("{OPENING_PREFIX}{phrase}")).is_empty());
            if phrases.is_empty() {
                break;
            }
            let forms = self.inflection.base_forms_in_phrase(&self.words[last]);
            let longer =
                phrases.iter().flat_map(|phrase| forms.iter().map(move |form| format!("{phrase} {form}")));
            phrases = longer.collect();
            let notes = phrases.iter().map(|phrase| self.notes_with(phrase)).find(|notes| !notes.is_empty());
            if let Some(notes) = notes
                && is_whole(last + 1)
            {
                longest = Some((last + 1, notes));
            }
        }
        if longest.is_some() || !is_whole(start + 1) {
            return longest;
        }
        let mut notes = self.notes_named_by_word(start);
        if notes.is_empty() {
            notes = self.notes_named_by_inflected_word(start);
        }
        (!notes.is_empty()).then_some((start + 1, notes))
    }

    /// Варваре mentions Варвара. It is tried only if no note has the word as it stands.
    fn notes_named_by_inflected_word(&self, index: usize) -> Vec<usize> {
        let forms = self.inflection.base_forms(&self.words[index]).split_off(1);
        let notes_with_prefix = |prefix: &str| {
            let mut notes: Vec<_> =
                forms.iter().flat_map(|form| self.notes_with(&format!("{prefix}{form}"))).collect();
            notes.sort_unstable();
            notes.dedup();
            notes
        };
        if !self.message[self.spans[index].start..].starts_with(char::is_uppercase) {
            return notes_with_prefix(&ANY_CASE_PREFIX.to_string());
        }
        let notes = [notes_with_prefix(""), notes_with_prefix(&CAPITALISED_PREFIX.to_string())].concat();
        if !notes.is_empty() {
            return notes;
        }
        let people = notes_with_prefix(&NAME_PART_PREFIX.to_string());
        let is_shared_as_it_stands =
            !self.notes_with(&format!("{NAME_PART_PREFIX}{}", self.words[index])).is_empty();
        if people.len() == 1 && !is_shared_as_it_stands { people } else { Vec::new() }
    }

    /// A single word may be an everyday one, so the text around it decides what it can match.
    fn notes_named_by_word(&self, index: usize) -> Vec<usize> {
        let (word, start) = (&self.words[index], self.spans[index].start);
        let is_whole_message = self.words.len() == 1;
        let is_capitalised = self.message[start..].starts_with(char::is_uppercase);
        let text_before = self.message[..start].trim_end();
        let starts_sentence = text_before.is_empty() || text_before.ends_with(['.', '!', '?', '"', '“']);
        let follows_determiner = index > 0 && DETERMINERS.contains(&self.words[index - 1].as_str());

        let mut notes = self.notes_with(word);
        // "our mapmaker" and "I ask Mapmaker" both mention The Mapmaker.
        if is_whole_message || follows_determiner || (is_capitalised && !starts_sentence) {
            notes.extend(self.notes_with(&format!("the {word}")));
        }
        // "Will you come?" does not mention Will.
        if is_whole_message || (is_capitalised && !(starts_sentence && is_function_word(word))) {
            notes.extend(self.notes_with(&format!("{CAPITALISED_PREFIX}{word}")));
        }
        if notes.is_empty() && is_capitalised {
            let people = self.notes_with(&format!("{NAME_PART_PREFIX}{word}"));
            if people.len() == 1 {
                return people;
            }
        }
        notes
    }
}

/// False if the span is only part of a Japanese or Korean word. Spaces do not show that in these scripts.
pub fn is_whole_word(message: &str, span: Range<usize>) -> bool {
    let (before, text, after) = (&message[..span.start], &message[span.clone()], &message[span.end..]);
    let is_katakana = |c: char| matches!(c, 'ァ'..='ヺ' | 'ー');
    let is_hangul = |c: char| matches!(c, '가'..='힣');
    let splits_katakana = (text.starts_with(is_katakana) && before.ends_with(is_katakana))
        || (text.ends_with(is_katakana) && after.starts_with(is_katakana));
    // A short Korean name is easily part of another word, unless a particle follows it.
    let splits_hangul = text.ends_with(is_hangul)
        && text.chars().count() < 3
        && (after.starts_with(is_hangul) || before.ends_with(is_hangul))
        && !KOREAN_PARTICLES.iter().any(|particle| after.starts_with(particle));
    !splits_katakana && !splits_hangul
}
