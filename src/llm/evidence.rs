//! Looks up a model's quotations and names in the text of a turn.

use super::claim::Objection;
use super::turn::TurnText;
use crate::markdown::words::words;

/// One word, such as "gold", could be found in any turn and shows nothing. "She dies" is enough.
pub const MIN_QUOTE_WORDS: usize = 2;
/// A quotation may leave words out at any of these. Models do so at an ellipsis, and also where they join
/// two halves of a speech.
const BREAKS: &str = ".…⋯!?,;:\"“”„«»—[]\n。！？，、；：「」『』";
const SENTENCE_ENDS: &str = ".…!?\"“”«»\n。！？「」";
const EMPHASIS: [char; 3] = ['*', '_', '~'];

/// A turn's message and reply, prepared for looking up words whatever their case, markup and punctuation.
pub struct Evidence {
    /// Each text twice: with marks of emphasis read as word breaks, and with them removed, so that `*un*done`
    /// matches `undone`.
    normalized_texts: Vec<String>,
    /// The sentences that are shorter than a quotation should be, such as `Dead.`
    short_sentences: Vec<String>,
}

impl Evidence {
    pub fn new(turn: TurnText<'_>) -> Self {
        let texts = [turn.message, turn.reply];
        let spellings = |text: &&str| [normalize(text), normalize(&text.replace(EMPHASIS, ""))];
        let sentences = texts.iter().flat_map(|text| text.split(|c| SENTENCE_ENDS.contains(c)));
        Self {
            normalized_texts: texts.iter().flat_map(spellings).collect(),
            short_sentences: sentences.filter(|text| !is_long_enough(text)).map(normalize).collect(),
        }
    }

    fn contains(&self, phrase: &str) -> bool {
        let phrase = normalize(phrase);
        let phrase = if phrase.contains(runs_words_together) { phrase.trim() } else { &phrase };
        self.normalized_texts.iter().any(|text| text.contains(phrase))
    }

    /// How many words of a name are in the turn, and how many it has.
    pub(super) fn count_words_of(&self, name: &str) -> (usize, usize) {
        let mut words = words(name);
        words.retain(|word| word != "the");
        (words.iter().filter(|word| self.contains(word)).count(), words.len())
    }

    /// Why `quote` proves nothing, or `None` if it is good.
    pub(super) fn objection_to_quote(&self, quote: &str) -> Option<Objection> {
        let mut pieces = vec![quote];
        if !self.contains(quote) {
            pieces = quote.split(|c| BREAKS.contains(c)).collect();
        }
        pieces.retain(|piece| !words(piece).is_empty());
        if !pieces.iter().all(|piece| self.contains(piece)) {
            return Some(Objection::QuoteNotInTurn);
        }
        let shows_something =
            |piece: &&str| is_long_enough(piece) || self.short_sentences.contains(&normalize(piece));
        (!pieces.iter().any(shows_something)).then_some(Objection::QuoteTooShort)
    }
}

fn is_long_enough(text: &str) -> bool {
    words(text).len() >= MIN_QUOTE_WORDS || text.contains(runs_words_together)
}

/// True for Tibetan, Burmese and Khmer, in which [`words`] takes a whole phrase for one word.
fn runs_words_together(c: char) -> bool {
    matches!(c, '\u{f00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
}

/// Turns `The door, please!` into ` the door please `. The outer spaces make a search match only whole words.
fn normalize(text: &str) -> String {
    format!(" {} ", words(text).join(" "))
}
