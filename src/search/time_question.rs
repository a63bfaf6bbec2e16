//! Recognises the questions that a keyword search cannot answer, such as "what happened last session?".

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::analysis::is_function_word;
use super::time_cues;
use crate::markdown::words::{self, is_unspaced};

/// A longer query is a piece of text to find, which may well have "last session" in it.
const MAX_WORDS: usize = 16;
/// In a script without spaces, about this many characters make a word.
const CHARACTERS_PER_WORD: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WhichSession {
    First,
    Last,
    Numbered(i64),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Asks {
    Session(WhichSession),
    FirstMeeting,
    LastMeeting,
    StillOpen,
}

#[derive(Debug, Clone)]
pub struct TimeQuestion {
    /// What the question may ask, the likeliest first.
    pub readings: Vec<Asks>,
    /// Its other words: "Marlena say" for "What did Marlena say last session?".
    pub topic: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Cue {
    Session,
    Last,
    First,
    LastTime,
    See,
    Meet,
    When,
    StillOpen,
    Framing,
}

const CUES: [(Cue, &str); 9] = [
    (Cue::Session, time_cues::SESSION),
    (Cue::Last, time_cues::LAST),
    (Cue::First, time_cues::FIRST),
    (Cue::LastTime, time_cues::LAST_TIME),
    (Cue::See, time_cues::SEE),
    (Cue::Meet, time_cues::MEET),
    (Cue::When, time_cues::WHEN),
    (Cue::StillOpen, time_cues::STILL_OPEN),
    (Cue::Framing, time_cues::FRAMING),
];

/// A cue's folded words.
type Phrase = (Cue, Vec<String>);

/// The phrases, by their first word.
static PHRASES: LazyLock<FxHashMap<String, Vec<Phrase>>> = LazyLock::new(|| {
    let mut phrases: FxHashMap<String, Vec<_>> = FxHashMap::default();
    for (cue, list) in CUES {
        for phrase in list.split(',').map(words::words) {
            phrases.entry(phrase[0].clone()).or_default().push((cue, phrase));
        }
    }
    phrases
});

/// A query's folded words, with the cues among them.
struct Query {
    words: Vec<String>,
    /// Each range is of `words`.
    cues: Vec<(Cue, Range<usize>)>,
}

impl TimeQuestion {
    pub fn read(text: &str) -> Option<Self> {
        let max_words = if text.contains(is_unspaced) { MAX_WORDS * CHARACTERS_PER_WORD } else { MAX_WORDS };
        if words::spans(text).nth(max_words).is_some() {
            return None;
        }
        let query = Query::new(text);
        let session = query.session();
        let topic = query.topic(matches!(session, Some(WhichSession::Numbered(_))));

        let mut readings = Vec::new();
        if query.has(Cue::StillOpen) {
            readings.push(Asks::StillOpen);
        }
        readings.extend(session.map(Asks::Session));
        if query.has(Cue::LastTime) && topic.is_empty() {
            readings.push(Asks::Session(WhichSession::Last));
        }
        if !topic.is_empty() {
            readings.extend(query.meeting(&topic));
        }
        if readings.is_empty() { None } else { Some(Self { readings, topic: joined(&topic) }) }
    }
}

impl Query {
    fn new(text: &str) -> Self {
        let words = words::words(text);
        let mut cues = Vec::new();
        for (start, word) in words.iter().enumerate() {
            for (cue, phrase) in PHRASES.get(word).into_iter().flatten() {
                if words[start..].starts_with(phrase) {
                    cues.push((*cue, start..start + phrase.len()));
                }
            }
        }
        Self { words, cues }
    }

    fn places_of(&self, wanted: Cue) -> impl Iterator<Item = &Range<usize>> {
        self.cues.iter().filter(move |(cue, _)| *cue == wanted).map(|(_, place)| place)
    }

    fn has(&self, cue: Cue) -> bool {
        self.places_of(cue).next().is_some()
    }

    /// The session in "session 4", "the 4th session", "last session" or "la sesión anterior".
    fn session(&self) -> Option<WhichSession> {
        self.places_of(Cue::Session).find_map(|session| {
            // One word may stand between, as in "the last game session".
            let is_beside = |cue| {
                self.places_of(cue).any(|place| {
                    place.start == session.end || (place.end..=place.end + 1).contains(&session.start)
                })
            };
            let number_at = |index: usize| number_in(self.words.get(index)?);
            let number = number_at(session.end).or_else(|| number_at(session.start.checked_sub(1)?));
            match number {
                Some(number) => Some(WhichSession::Numbered(number)),
                None if is_beside(Cue::Last) => Some(WhichSession::Last),
                None if is_beside(Cue::First) => Some(WhichSession::First),
                None => None,
            }
        })
    }

    fn meeting(&self, topic: &[&str]) -> Option<Asks> {
        /// "What happened with Wren Tallow last time?" has a name and little else.
        const MAX_NAME_WORDS: usize = 3;
        let is_about_a_name = topic.len() <= MAX_NAME_WORDS;
        let is_about_meeting =
            (self.has(Cue::See) || self.has(Cue::Meet)) && (self.has(Cue::When) || is_about_a_name);
        if is_about_meeting && self.has(Cue::First) {
            return Some(Asks::FirstMeeting);
        }
        if (is_about_meeting && self.has(Cue::Last)) || (is_about_a_name && self.has(Cue::LastTime)) {
            return Some(Asks::LastMeeting);
        }
        // In "What did Ada do when she met Wren?", "when" joins two clauses and asks nothing.
        let has_topic = |words: &[String]| words.iter().any(|word| topic.contains(&word.as_str()));
        let asks_when = self
            .places_of(Cue::When)
            .any(|when| !has_topic(&self.words[..when.start]) || !has_topic(&self.words[when.end..]));
        let asks_how_we_met = asks_when && self.has(Cue::Meet) && is_about_a_name;
        asks_how_we_met.then_some(Asks::FirstMeeting)
    }

    /// The words that are not cues, and not the session's number.
    fn topic(&self, has_session_number: bool) -> Vec<&str> {
        let is_cue = |index: usize| self.cues.iter().any(|(_, place)| place.contains(&index));
        let is_topic =
            |word: &str| !(is_function_word(word) || (has_session_number && number_in(word).is_some()));
        let others = self.words.iter().enumerate().filter(|(index, _)| !is_cue(*index));
        others.map(|(_, word)| word.as_str()).filter(|word| is_topic(word)).collect()
    }
}

/// The number in "4", "04" or "4th", or in an English word up to twelve.
fn number_in(word: &str) -> Option<i64> {
    let spelt = |list: &str| list.split(',').position(|number| number == word).map(|number| number as i64);
    let digits = word.trim_end_matches(char::is_alphabetic);
    digits.parse().ok().or_else(|| spelt(time_cues::NUMBERS)).or_else(|| spelt(time_cues::ORDINALS))
}

/// Characters of a script without spaces are put together again, since their pairs are terms too.
fn joined(words: &[&str]) -> String {
    let mut text = String::new();
    for word in words {
        let continues_run = text.ends_with(is_unspaced) && word.starts_with(is_unspaced);
        if !text.is_empty() && !continues_run {
            text.push(' ');
        }
        text += word;
    }
    text
}
