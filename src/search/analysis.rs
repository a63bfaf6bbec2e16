//! Turns text into the terms that are indexed and searched for.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};
use tantivy::tokenizer::{Language, RawTokenizer, Stemmer, StopWordFilter, TextAnalyzer};

use crate::markdown::words::{self, is_unspaced};

const LONGEST_TERM: usize = 64;

/// English words that shape a question or a sentence without saying what it is about.
const FUNCTION_WORDS: &str = "a about am an and any are as at be because been being but by can could d did \
    didn do does doing don for from had has have he her hers him his how i if in into is it its ll m me \
    my of on or our re s shall she should so some such t than that the their them then there these they \
    this those to us ve was we were what when where which while who whom whose why will with would you your";

pub fn is_function_word(folded: &str) -> bool {
    static ALL: LazyLock<FxHashSet<&str>> = LazyLock::new(|| FUNCTION_WORDS.split(' ').collect());
    ALL.contains(folded)
}

/// The stemmer's language for a `language` setting, if there is one for it.
pub fn language(name: &str) -> Option<Language> {
    let mut letters = name.chars();
    let capitalised: String = letters.next()?.to_uppercase().chain(letters).collect();
    serde_json::from_value(capitalised.into()).ok()
}

pub struct Analyzer {
    stemmer: Option<TextAnalyzer>,
    stop_words: Option<TextAnalyzer>,
    english: bool,
    /// A campaign has few distinct words, and stemming is most of the cost of indexing.
    known: FxHashMap<Box<str>, Box<str>>,
}

impl Analyzer {
    pub fn new(name: &str) -> Self {
        let language = language(name);
        let english = language == Some(Language::English);
        let raw = || TextAnalyzer::builder(RawTokenizer::default());
        Self {
            stemmer: language.map(|language| raw().filter(Stemmer::new(language)).build()),
            stop_words: language
                .filter(|_| !english)
                .and_then(StopWordFilter::new)
                .map(|stop| raw().filter(stop).build()),
            english,
            known: FxHashMap::default(),
        }
    }

    /// Scripts without spaces give each character and each pair of neighbours.
    pub fn each_term(&mut self, text: &str, mut take: impl FnMut(&str)) {
        let mut previous: Option<(usize, String)> = None;
        for span in words::spans(text).filter(|span| span.len() <= LONGEST_TERM) {
            let word = &text[span.clone()];
            if let Some(term) = self.known.get(word) {
                if !term.is_empty() {
                    take(term);
                }
                continue;
            }
            let folded = words::folded(word);
            if folded.starts_with(is_unspaced) {
                take(&folded);
                if let Some((_, first)) = previous.take().filter(|(end, _)| *end == span.start) {
                    take(&(first + &folded));
                }
                previous = Some((span.end, folded));
            } else {
                let term = self.term(word, folded);
                if !term.is_empty() {
                    take(&term);
                }
                self.known.insert(word.into(), term.into());
            }
        }
    }

    /// Empty for a stop word.
    fn term(&mut self, word: &str, folded: String) -> String {
        let first = |analyzer: &mut TextAnalyzer, word: &str| {
            analyzer.token_stream(word).next().map(|token| token.text.clone())
        };
        let stopped =
            self.stop_words.as_mut().is_some_and(|filter| first(filter, &word.to_lowercase()).is_none());
        if stopped || (self.english && is_function_word(&folded)) {
            return String::new();
        }
        let base = if self.english { crate::search::irregular::base(&folded) } else { &folded };
        self.stemmer.as_mut().and_then(|stemmer| first(stemmer, base)).unwrap_or(folded).replace(' ', "")
    }
}
