//! Reads a session's number and date from a name such as `Arc 2 - Session 4 - The Docks`.

use std::ops::Range;

use super::date::WrittenDate;
use super::phrases::Phrases;
use super::words::{CHAPTER, COUNTERS, EPISODE, FILLERS, NEXT, NUMBER_MARKS, NUMBER_WORDS, PART};
use super::words::{SESSION, SESSION_FOLDERS, SIDE_NOTE, WRITE_UP};
use crate::markdown::words::{folded, spans};

const MAX_NUMBER: u32 = 99_999;
const YEARS: Range<u32> = 1900..2100;
/// What stands between the parts of a name.
const SEPARATORS: [char; 12] = ['-', '–', '—', ':', '：', '|', ',', '.', '_', '·', ' ', '#'];

/// A text's folded words, with digits split from letters: `S04` is `s` and `04`.
pub(super) struct Tokens<'a> {
    text: &'a str,
    pub words: Vec<String>,
    spans: Vec<Range<usize>>,
}

impl<'a> Tokens<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut pieces: Vec<Range<usize>> = Vec::new();
        for span in spans(text) {
            let mut was_digit = None;
            for (offset, character) in text[span.clone()].char_indices() {
                let (start, is_digit) = (span.start + offset, character.is_numeric());
                let end = start + character.len_utf8();
                match pieces.last_mut() {
                    Some(piece) if was_digit == Some(is_digit) => piece.end = end,
                    _ => pieces.push(start..end),
                }
                was_digit = Some(is_digit);
            }
        }
        Self { text, words: pieces.iter().map(|piece| folded(&text[piece.clone()])).collect(), spans: pieces }
    }

    pub fn digits(&self, index: usize) -> Option<u32> {
        self.words.get(index)?.parse().ok()
    }

    /// The punctuation between a token and the one before it.
    pub fn gap_before(&self, index: usize) -> &'a str {
        &self.text[self.spans[index - 1].end..self.spans[index].start]
    }

    /// The bytes of the text that these tokens cover.
    pub fn span_of(&self, tokens: &Range<usize>) -> Range<usize> {
        self.spans[tokens.start].start..self.spans[tokens.end - 1].end
    }

    /// A number that the text marks as a session's, as in `Session 4`, and the tokens that spell both.
    pub fn stated_number(&self) -> Option<(u32, Range<usize>)> {
        (self.number_after(&SESSION))
            .or_else(|| self.number_before_session())
            .or_else(|| self.number_before_counter())
            .or_else(|| self.abbreviated_number())
    }

    /// What would be the number in the name of a note that is known to be a session.
    pub fn likely_number(&self) -> Option<(u32, Range<usize>)> {
        self.number_after(&EPISODE).or_else(|| self.leading_number())
    }

    /// Reads `4`, `four` or `IV`.
    fn number(&self, index: usize) -> Option<u32> {
        let word = self.words.get(index)?;
        let in_words = || NUMBER_WORDS.iter().position(|name| name == word).map(|number| number as u32);
        let spelt = || in_words().or_else(|| roman(&self.text[self.spans[index].clone()]));
        // In "Session - One More Job" the word belongs to the title.
        let may_be_spelt = index > 0 && self.gap_before(index).len() == 1;
        let number = if may_be_spelt { self.digits(index).or_else(spelt) } else { self.digits(index) };
        number.filter(|&number| number <= MAX_NUMBER)
    }

    /// The first number that follows one of `phrases`, and the tokens from the phrase to the number.
    fn number_after(&self, phrases: &Phrases) -> Option<(u32, Range<usize>)> {
        (0..self.words.len()).find_map(|start| {
            let mut index = start + phrases.length_at_start(&self.words[start..])?;
            index += NUMBER_MARKS.length_at_start(&self.words[index..]).unwrap_or(0);
            Some((self.number(index)?, start..index + 1))
        })
    }

    /// Reads `4. Sitzung` and `4th session`.
    fn number_before_session(&self) -> Option<(u32, Range<usize>)> {
        let number = self.digits(0).filter(|number| *number <= MAX_NUMBER && !YEARS.contains(number))?;
        let index = 1 + NUMBER_MARKS.length_at_start(&self.words[1..]).unwrap_or(0);
        let end = index + SESSION.length_at_start(&self.words[index..])?;
        // In "02 Session Notes" the number only sorts the name, and is not a session's.
        let is_whole = end == self.words.len() || self.gap_before(end) != " ";
        is_whole.then_some((number, 0..end))
    }

    /// Reads `第4回`, `第十二回` and `4회차`.
    fn number_before_counter(&self) -> Option<(u32, Range<usize>)> {
        (1..self.words.len()).find_map(|counter| {
            let end = counter + COUNTERS.length_at_start(&self.words[counter..])?;
            let prefix = self.words[..counter].iter().rposition(|word| word == "第");
            let number = match prefix {
                Some(prefix) if prefix + 2 == counter && self.digits(prefix + 1).is_some() => {
                    self.digits(prefix + 1)
                }
                Some(prefix) => chinese_number(&self.words[prefix + 1..counter]),
                None if self.words[counter] == "회" => self.digits(counter - 1),
                None => None,
            };
            Some((number.filter(|&number| number <= MAX_NUMBER)?, prefix.unwrap_or(counter - 1)..end))
        })
    }

    /// Reads `S04` and `S02E04` at the start. `S4` could be a room on a map.
    fn abbreviated_number(&self) -> Option<(u32, Range<usize>)> {
        if self.words.first()? != "s" || self.digits(1).is_none() {
            return None;
        }
        if self.words.get(2).is_some_and(|word| word == "e") && self.digits(3).is_some() {
            return Some((self.number(3)?, 0..4));
        }
        (self.words[1].len() > 1).then_some((self.number(1)?, 0..2))
    }

    /// Reads `004` and `12 - The Docks`.
    fn leading_number(&self) -> Option<(u32, Range<usize>)> {
        let number = self.digits(0).filter(|number| *number <= MAX_NUMBER)?;
        let is_year = YEARS.contains(&number) && !self.words[0].starts_with('0');
        (!is_year).then_some((number, 0..1))
    }
}

fn roman(word: &str) -> Option<u32> {
    const UNITS: [&str; 10] = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"];
    let units = word.trim_start_matches('X');
    Some((10 * (word.len() - units.len()) + UNITS.iter().position(|unit| *unit == units)?) as u32)
}

/// Reads the numerals from `一` to `九十九`.
fn chinese_number(numerals: &[String]) -> Option<u32> {
    let digit =
        |numeral: &String| "〇一二三四五六七八九".chars().position(|digit| numeral.starts_with(digit));
    let number = match numerals {
        [ten] if ten == "十" => 10,
        [units] => digit(units)?,
        [ten, units] if ten == "十" => 10 + digit(units)?,
        [tens, ten] if ten == "十" => 10 * digit(tens)?,
        [tens, ten, units] if ten == "十" => 10 * digit(tens)? + digit(units)?,
        _ => return None,
    };
    Some(number as u32)
}

/// What the name of a note or a folder says.
#[derive(Debug, Default)]
pub struct SessionName {
    /// The session's number, if the name says that it is one: `Session 4`.
    pub stated_number: Option<u32>,
    /// True if the name opens with the stated number.
    pub opens_with_number: bool,
    /// What would be the number if the note is known to be a session: `004` or `Episode 4`.
    pub likely_number: Option<u32>,
    /// The first number that is not a part's, as in `Day 4`. It may not be the session's.
    pub other_number: Option<u32>,
    pub chapter: Option<u32>,
    pub part: Option<u32>,
    pub date: Option<WrittenDate>,
    /// The name without the session's number and date.
    pub title: String,
}

impl SessionName {
    pub fn parse(name: &str) -> Self {
        let whole = Tokens::of(name);
        // Most notes' names have no number at all, and every note's name comes here.
        let may_spell_a_number = || SESSION.occurs_in(&whole.words) || EPISODE.occurs_in(&whole.words);
        if !name.contains(|c: char| c.is_numeric() || c == '第') && !may_spell_a_number() {
            return Self { title: name.trim_matches(SEPARATORS).to_owned(), ..Self::default() };
        }
        let date = WrittenDate::find(&whole);
        let undated = date.as_ref().map(|(_, tokens)| without(&whole, tokens));
        let tokens = undated.as_deref().map_or(whole, Tokens::of);

        let (stated, likely) = (tokens.stated_number(), tokens.likely_number());
        let marker = stated.as_ref().or(likely.as_ref()).map(|(_, marker)| marker.clone());
        let part = tokens.number_after(&PART);
        let is_other = |index: &usize| part.as_ref().is_none_or(|(_, part)| !part.contains(index));
        // A part that stands before the session, as in "Part 2 - Session 1", is a chapter.
        let (mut chapter, mut part_number) = (tokens.number_after(&CHAPTER).map(|(number, _)| number), None);
        if let Some((number, at)) = &part {
            let is_first = marker.as_ref().is_some_and(|marker| at.end <= marker.start);
            *(if is_first { &mut chapter } else { &mut part_number }) = Some(*number);
        }
        if marker == Some(0..4) && tokens.words[0] == "s" {
            chapter = tokens.digits(1);
        }
        let suffix = marker.as_ref().and_then(|marker| part_suffix(&tokens, marker.end));
        let title = match &marker {
            Some(marker) => without(&tokens, &(marker.start..marker.end + usize::from(suffix.is_some()))),
            None => tokens.text.to_owned(),
        };
        Self {
            stated_number: stated.as_ref().map(|(number, _)| *number),
            opens_with_number: stated.is_some_and(|(_, marker)| marker.start == 0),
            likely_number: likely.map(|(number, _)| number),
            other_number: (0..tokens.words.len())
                .filter(is_other)
                .find_map(|index| tokens.digits(index).filter(|number| *number < YEARS.start)),
            chapter,
            part: part_number.or(suffix),
            date: date.map(|(date, _)| date),
            title: title.replace("()", "").replace("[]", "").trim_matches(SEPARATORS).to_owned(),
        }
    }

    /// The title without a remark such as `Wrap-Up` or `Part 2`.
    pub fn bare_title(&self) -> String {
        let is_remark = |part: &&str| {
            let tokens = Tokens::of(part);
            let is_part_number =
                tokens.number_after(&PART).is_some_and(|(_, at)| at.len() == tokens.words.len());
            is_part_number
                || significant_words(part).is_empty()
                || is_only(part, &WRITE_UP)
                || is_only(part, &SIDE_NOTE)
        };
        self.title.split(" - ").filter(|part| !is_remark(part)).collect::<Vec<_>>().join(" - ")
    }

    /// True if a part of the title says nothing but one of `phrases`: "The Docks - Plan", and not "The Duke's Plan".
    pub fn is_marked(&self, phrases: &Phrases) -> bool {
        let parts = self.title.split(['(', ')', '[', ']', '–', '—', ':', ',']);
        let mut parts = parts.flat_map(|part| part.split(" - ")).map(str::trim);
        parts.any(|part| !opens_with_article(part) && is_only(part, phrases))
    }
}

/// The part in `Session 4b` or `Session 4.5`, given the token after the number.
fn part_suffix(tokens: &Tokens<'_>, index: usize) -> Option<u32> {
    match (tokens.words.get(index)?.as_bytes(), tokens.gap_before(index)) {
        ([letter @ b'a'..=b'd'], "") => Some(u32::from(letter - b'a') + 1),
        (_, ".") => tokens.digits(index),
        _ => None,
    }
}

fn without(tokens: &Tokens<'_>, range: &Range<usize>) -> String {
    let before = tokens.text[..tokens.spans[range.start].start].trim_end_matches(SEPARATORS);
    let after = tokens.text[tokens.spans[range.end - 1].end..].trim_start_matches(SEPARATORS);
    if before.is_empty() || after.is_empty() || before.ends_with(['(', '[']) {
        return format!("{before}{after}");
    }
    format!("{before} - {after}")
}

/// True for "The Plan", which is a title where "Plan" is a label.
pub(super) fn opens_with_article(text: &str) -> bool {
    const ARTICLES: [&str; 10] = ["the", "a", "an", "der", "die", "das", "le", "la", "el", "il"];
    let first_word = text.split([' ', '-']).next().unwrap_or_default();
    ARTICLES.iter().any(|article| article.eq_ignore_ascii_case(first_word))
}

/// The words of a name or a heading, without numbers, fillers and the word for a session.
pub(super) fn significant_words(text: &str) -> Vec<String> {
    let mut words = Tokens::of(text).words;
    words.retain(|word| !word.starts_with(char::is_numeric));
    FILLERS.removed_from(&SESSION_FOLDERS.removed_from(&SESSION.removed_from(&words)))
}

/// True if the text says one of `phrases` and nothing else of note, as "Next Session Prep" does.
pub(super) fn is_only(text: &str, phrases: &Phrases) -> bool {
    let words = Tokens::of(text).words;
    phrases.occurs_in(&words)
        && NEXT.removed_from(&significant_words(&phrases.removed_from(&words).join(" "))).is_empty()
}
