//! Finds the notes that a message calls up, by looking its runs of words up in the index.

use std::ops::Range;

use super::analysis::is_function_word;
use super::passage::Document;
use super::rank::Corpus;
use super::shard::Part;
use crate::markdown::words::{self, is_unspaced};
use crate::model::Kind;

const LONGEST_TRIGGER: usize = 16;
/// Only the end of a very long message is matched.
const MOST_WORDS: usize = 4000;

/// Leads a term that matches only a capitalised word: "Will" calls someone up, "will" does not.
const CAPITAL: char = '^';
/// Leads one word of a longer name, which counts only if no one else shares it.
const PART: char = '~';

const DETERMINERS: [&str; 11] =
    ["the", "a", "an", "my", "our", "your", "his", "her", "their", "that", "this"];
const TITLES: [&str; 24] = [
    "captain",
    "lord",
    "lady",
    "sir",
    "dame",
    "king",
    "queen",
    "prince",
    "princess",
    "duke",
    "father",
    "mother",
    "brother",
    "sister",
    "master",
    "mistress",
    "doctor",
    "professor",
    "inspector",
    "mrs",
    "miss",
    "old",
    "young",
    "man",
];
const KOREAN_PARTICLES: [&str; 24] = [
    "은", "는", "이", "가", "을", "를", "의", "에", "와", "과", "도", "만", "로", "으로", "한테", "께", "랑",
    "부터", "까지", "처럼", "보다", "하고", "님", "씨",
];

/// The terms under which a note can be called up.
pub fn terms(document: &Document) -> Vec<String> {
    let mut terms: Vec<String> =
        document.other_names.iter().map(|name| term(words::words(name), false)).collect();
    let name = words::words(&document.name);
    if document.kind.is_person() && name.len() > 1 && !name[0].starts_with(is_unspaced) {
        let is_part = |word: &&String| {
            word.chars().count() > 2 && !is_function_word(word) && !TITLES.contains(&word.as_str())
        };
        terms.extend(name.iter().filter(is_part).map(|word| format!("{PART}{word}")));
    }
    terms.push(term(name, matches!(document.kind, Kind::Note | Kind::Index)));
    terms.retain(|term| !term.is_empty() && term.len() < 500);
    terms
}

/// "the mapmaker" keeps its article, so that "The Well" is not called up by "well, I ask".
fn term(mut words: Vec<String>, common: bool) -> String {
    if words.len() > 2 && words[0] == "the" {
        words.remove(0);
    }
    words.truncate(LONGEST_TRIGGER);
    match words.as_slice() {
        [word] if word.is_ascii() && (common || is_function_word(word)) => format!("{CAPITAL}{word}"),
        _ => words.join(" "),
    }
}

/// A note of the corpus, and the words of the message that call it up.
#[derive(Debug, Clone)]
pub struct Match {
    pub note: usize,
    pub span: Range<usize>,
}

/// In order of first mention. Where one match lies inside another, the longer wins.
pub fn matches(corpus: &Corpus, message: &str) -> Vec<Match> {
    let mut spans: Vec<Range<usize>> = words::spans(message).collect();
    spans.drain(..spans.len().saturating_sub(MOST_WORDS));
    let words: Vec<String> = spans.iter().map(|span| words::folded(&message[span.clone()])).collect();
    let holders = |term: &str| corpus.holders(Part::Triggers, term);
    let mut found: Vec<Match> = Vec::new();
    let mut covered = 0;
    for start in 0..words.len() {
        let longest = (start + 1..=words.len().min(start + LONGEST_TRIGGER))
            .rev()
            .take_while(|&end| end > covered)
            .find_map(|end| {
                let span = spans[start].start..spans[end - 1].end;
                if !is_whole(message, span.clone()) {
                    return None;
                }
                let mut notes = holders(&words[start..end].join(" "));
                if end == start + 1 {
                    let word = &words[start];
                    let capital = message[span.clone()].starts_with(char::is_uppercase);
                    let opens = message[..span.start]
                        .trim_end()
                        .chars()
                        .next_back()
                        .is_none_or(|c| ".!?\"“".contains(c));
                    let determined = start > 0 && DETERMINERS.contains(&words[start - 1].as_str());
                    if determined || words.len() == 1 || (capital && !opens) {
                        notes.extend(holders(&format!("the {word}")));
                    }
                    if capital && !(opens && is_function_word(word) && words.len() > 1) || words.len() == 1 {
                        notes.extend(holders(&format!("{CAPITAL}{word}")));
                    }
                    if notes.is_empty() && capital {
                        notes = Some(holders(&format!("{PART}{word}")))
                            .filter(|sharers| sharers.len() == 1)
                            .unwrap_or_default();
                    }
                }
                (!notes.is_empty()).then_some((end, span, notes))
            });
        if let Some((end, span, notes)) = longest {
            covered = end;
            found.extend(notes.into_iter().map(|note| Match { note, span: span.clone() }));
        }
    }
    let mut seen = rustc_hash::FxHashSet::default();
    found.retain(|found| seen.insert(found.note));
    found
}

/// Whether a match is a whole word, in the scripts where spaces do not say so.
fn is_whole(message: &str, span: Range<usize>) -> bool {
    let (text, before, after) = (&message[span.clone()], &message[..span.start], &message[span.end..]);
    let katakana = |c: char| matches!(c, 'ァ'..='ヺ' | 'ー');
    let hangul = |c: char| matches!(c, '가'..='힣');
    let splits_katakana = (text.starts_with(katakana) && before.ends_with(katakana))
        || (text.ends_with(katakana) && after.starts_with(katakana));
    // A short Korean name is easily part of another word, unless a particle follows it.
    let short = text.ends_with(hangul) && text.chars().count() < 3;
    let has_particle = KOREAN_PARTICLES.iter().any(|particle| after.starts_with(particle));
    let inside_korean = short && !has_particle && (after.starts_with(hangul) || before.ends_with(hangul));
    !splits_katakana && !inside_korean
}
