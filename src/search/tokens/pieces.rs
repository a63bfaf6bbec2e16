//! Splits text into the pieces that o200k encodes one by one: words, short numbers, punctuation and
//! white space. This is the tokenizer's regular expression written as code, so nothing is compiled
//! at run time.

use unicode_general_category::{GeneralCategory as Category, get_general_category};

const CONTRACTIONS: [&str; 7] = ["'s", "'t", "'re", "'ve", "'m", "'ll", "'d"];

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Upper,
    Lower,
    /// A letter of a script without capitals.
    Caseless,
    /// A combining mark, such as an accent.
    Mark,
    Number,
    Space,
    Other,
}
use Class::*;

fn class(c: char) -> Class {
    match get_general_category(c) {
        Category::UppercaseLetter | Category::TitlecaseLetter => Upper,
        Category::LowercaseLetter => Lower,
        Category::ModifierLetter | Category::OtherLetter => Caseless,
        Category::NonspacingMark | Category::SpacingMark | Category::EnclosingMark => Mark,
        Category::DecimalNumber | Category::LetterNumber | Category::OtherNumber => Number,
        _ if c.is_whitespace() => Space,
        _ => Other,
    }
}

pub fn split(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let length = word_length(text, first)
            .or_else(|| number_length(text))
            .or_else(|| punctuation_length(text))
            .unwrap_or_else(|| space_length(text));
        let (piece, rest) = text.split_at(length);
        text = rest;
        Some(piece)
    })
}

/// The end of the run of characters in these `classes` that starts at `from`.
fn end_of_run(text: &str, from: usize, classes: &[Class]) -> usize {
    text[from..].find(|c| !classes.contains(&class(c))).map_or(text.len(), |length| from + length)
}

/// A word takes one space or punctuation mark before it, and a contraction after it.
fn word_length(text: &str, first: char) -> Option<usize> {
    let may_be_prefix = matches!(class(first), Mark | Space | Other) && first != '\r' && first != '\n';
    let starts: &[usize] = if may_be_prefix { &[first.len_utf8(), 0] } else { &[0] };
    let end = starts.iter().find_map(|&start| end_of_lower_case_word(text, start));
    let end = end.or_else(|| starts.iter().find_map(|&start| end_of_upper_case_word(text, start)))?;
    let follows =
        |suffix: &&str| text[end..].get(..suffix.len()).is_some_and(|next| next.eq_ignore_ascii_case(suffix));
    Some(end + CONTRACTIONS.into_iter().find(follows).map_or(0, str::len))
}

/// Any number of capitals and then at least one small letter. Caseless letters and marks count as both.
fn end_of_lower_case_word(text: &str, start: usize) -> Option<usize> {
    let capitals_end = end_of_run(text, start, &[Upper, Caseless, Mark]);
    let end = end_of_run(text, capitals_end, &[Lower, Caseless, Mark]);
    if end > capitals_end {
        return Some(end);
    }
    let (offset, last_caseless) =
        text[start..capitals_end].char_indices().rfind(|&(_, c)| class(c) != Upper)?;
    Some(start + offset + last_caseless.len_utf8())
}

fn end_of_upper_case_word(text: &str, start: usize) -> Option<usize> {
    let end = end_of_run(text, start, &[Upper, Caseless, Mark]);
    (end > start).then_some(end)
}

/// One to three digits.
fn number_length(text: &str) -> Option<usize> {
    let digits = text.chars().take(3).take_while(|&c| class(c) == Number);
    let length: usize = digits.map(char::len_utf8).sum();
    (length > 0).then_some(length)
}

/// Punctuation takes one space before it, and any line endings and slashes after it.
fn punctuation_length(text: &str) -> Option<usize> {
    let start = usize::from(text.starts_with(' '));
    let end = end_of_run(text, start, &[Mark, Other]);
    (end > start).then(|| text.len() - text[end..].trim_start_matches(['\r', '\n', '/']).len())
}

/// White space, up to its last line ending if it has one.
fn space_length(text: &str) -> usize {
    let end = end_of_run(text, 0, &[Space]);
    if let Some(line_ending) = text[..end].rfind(['\r', '\n']) {
        return line_ending + 1;
    }
    // The last space belongs to the word after it.
    let last_space = text[..end].char_indices().next_back().map_or(0, |(offset, _)| offset);
    if last_space > 0 && end < text.len() { last_space } else { end }
}
