//! Turns text into the terms that are indexed and searched for: folded, stemmed, and without stop words.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};
use tantivy::tokenizer::{Language, RawTokenizer, Stemmer, StopWordFilter, TextAnalyzer};

use super::irregular;
use crate::markdown::words::{self, is_unspaced};

/// Longer words are not indexed.
const MAX_WORD_BYTES: usize = 64;

/// English words that say nothing about a sentence's topic.
const FUNCTION_WORDS: &str = "a about am an and any are as at be because been being but by can could d did \
    didn do does doing don for from had has have he her hers him his how i if in into is it its ll m me \
    my of on or our re s shall she should so some such t than that the their them then there these they \
    this those to us ve was we were what when where which while who whom whose why will with would you your";

/// True for an English stop word such as `the` or `would`.
pub fn is_function_word(folded: &str) -> bool {
    static ALL: LazyLock<FxHashSet<&str>> = LazyLock::new(|| FUNCTION_WORDS.split(' ').collect());
    ALL.contains(folded)
}

/// The stemmer's language for a `language` setting such as `german`, if tantivy has one.
pub fn language(name: &str) -> Option<Language> {
    // `Language` can be made from a name only through serde.
    let mut letters = name.chars();
    let capitalised: String = letters.next()?.to_uppercase().chain(letters).collect();
    serde_json::from_value(capitalised.into()).ok()
}

pub struct Analyzer {
    stemmer: Option<TextAnalyzer>,
    /// tantivy's stop words. English uses [`FUNCTION_WORDS`] instead.
    stop_word_filter: Option<TextAnalyzer>,
    is_english: bool,
    /// The term for each word seen so far, or an empty one for a stop word. A campaign has few
    /// distinct words, and stemming is most of the cost of indexing.
    term_cache: FxHashMap<Box<str>, Box<str>>,
}

impl Analyzer {
    pub fn new(language_name: &str) -> Self {
        let language = language(language_name);
        let is_english = language == Some(Language::English);
        let stop_words = if is_english { None } else { language.and_then(StopWordFilter::new) };
        let builder = || TextAnalyzer::builder(RawTokenizer::default());
        Self {
            stemmer: language.map(|language| builder().filter(Stemmer::new(language)).build()),
            stop_word_filter: stop_words.map(|filter| builder().filter(filter).build()),
            is_english,
            term_cache: FxHashMap::default(),
        }
    }

    /// Calls `visit` with each term of the text, in order. In a script without spaces, each character
    /// is a term and so is each pair of neighbouring characters.
    pub fn each_term(&mut self, text: &str, mut visit: impl FnMut(&str)) {
        // The last character of such a script, with the offset of its end.
        let mut previous_character: Option<(usize, String)> = None;
        for span in words::spans(text).filter(|span| span.len() <= MAX_WORD_BYTES) {
            let word = &text[span.clone()];
            if let Some(term) = self.term_cache.get(word) {
                if !term.is_empty() {
                    visit(term);
                }
                continue;
            }
            let folded = words::folded(word);
            if folded.starts_with(is_unspaced) {
                visit(&folded);
                if let Some((end, previous)) = previous_character.take()
                    && end == span.start
                {
                    visit(&(previous + &folded));
                }
                previous_character = Some((span.end, folded));
            } else {
                let term = self.term_for(word, folded);
                if !term.is_empty() {
                    visit(&term);
                }
                self.term_cache.insert(word.into(), term.into());
            }
        }
    }

    pub fn terms(&mut self, text: &str) -> Vec<String> {
        let mut terms = Vec::new();
        self.each_term(text, |term| terms.push(term.to_owned()));
        terms
    }

    /// Returns the word's stem, or an empty string for a stop word.
    fn term_for(&mut self, word: &str, folded: String) -> String {
        let is_stop_word = match &mut self.stop_word_filter {
            Some(filter) => first_token(filter, &word.to_lowercase()).is_none(),
            None => self.is_english && is_function_word(&folded),
        };
        if is_stop_word {
            return String::new();
        }
        let base_form = if self.is_english { irregular::base_form(&folded) } else { &folded };
        let stem = self.stemmer.as_mut().and_then(|stemmer| first_token(stemmer, base_form));
        // Folding a ligature can produce a space, which the index would take for the end of the term.
        stem.unwrap_or(folded).replace(' ', "")
    }
}

fn first_token(analyzer: &mut TextAnalyzer, word: &str) -> Option<String> {
    analyzer.token_stream(word).next().map(|token| token.text.clone())
}
