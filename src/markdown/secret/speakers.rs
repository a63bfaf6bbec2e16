//! Finds the sections that record talk at the table. There, `GM:` says who speaks and marks no secret.

use std::cmp::Reverse;
use std::ops::Range;

use super::LinePrefix;
use crate::markdown::outline::Outline;
use crate::markdown::secret_words::is_just_the_gm;
use crate::markdown::words::words;

const MAX_SPEAKER_BYTES: usize = 32;
const SENTENCE_ENDS: [char; 7] = ['.', '!', '?', '"', '”', '»', '…'];
const WORDS_FOR_YOU: [&str; 10] = ["you", "your", "ihr", "euch", "du", "vous", "veis", "ves", "вы", "ты"];
const WORDS_FOR_I: [&str; 11] = ["i", "we", "my", "ich", "wir", "je", "j", "nous", "yo", "я", "мы"];

/// Each section that is titled as a transcript, or reads as one.
pub fn transcripts(text: &str, outline: &Outline) -> Vec<Range<usize>> {
    let headings = &outline.headings;
    let titled = headings.iter().filter(|heading| heading.title.to_lowercase().contains("transcript"));
    let opening = 0..headings.first().map_or(text.len(), |first| first.span.start);
    let contents = headings.iter().map(|heading| heading.span.end..heading.content_end).chain([opening]);
    let talk = contents.filter(|content| reads_as_talk(&text[content.clone()]));
    let mut spans: Vec<_> = titled.map(|heading| heading.span.end..heading.end).chain(talk).collect();
    // Of two sections that overlap, one is inside the other.
    spans.sort_by_key(|span| (span.start, Reverse(span.end)));
    spans.dedup_by(|span, outer| span.end <= outer.end);
    spans
}

/// True if the GM and others each speak twice or more in whole sentences, the GM says "you", and someone
/// else says "I". A list of people with `Role:` and `GM:` lines must not pass, since those are secrets.
fn reads_as_talk(text: &str) -> bool {
    let turns = text.lines().filter_map(|line| {
        let (speaker, speech) = LinePrefix::of(line).text.split_once(':')?;
        (speaker.len() <= MAX_SPEAKER_BYTES)
            .then(|| (speaker, speech.trim_end_matches(['*', '_', ' ', '\r'])))
    });
    let (gm, others): (Vec<_>, Vec<_>) = turns.partition(|(speaker, _)| is_just_the_gm(speaker));
    let speaks = |turns: &[(&str, &str)], pronouns: &[&str]| {
        let sentences = turns.iter().filter(|(_, speech)| speech.ends_with(SENTENCE_ENDS)).count();
        let has_pronoun = |speech: &str| words(speech).iter().any(|word| pronouns.contains(&word.as_str()));
        sentences >= 2
            && sentences * 4 >= turns.len() * 3
            && turns.iter().any(|(_, speech)| has_pronoun(speech))
    };
    speaks(&gm, &WORDS_FOR_YOU) && speaks(&others, &WORDS_FOR_I)
}
