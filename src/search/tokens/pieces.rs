//! Splits text where o200k does before it merges bytes: words, short numbers, punctuation, space.

use unicode_general_category::{GeneralCategory as Category, get_general_category};

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Upper,
    Lower,
    Caseless,
    RowFlag,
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
        Category::NonspacingMark | Category::SpacingMark | Category::EnclosingMark => RowFlag,
        Category::DecimalNumber | Category::LetterNumber | Category::OtherNumber => Number,
        _ if c.is_whitespace() => Space,
        _ => Other,
    }
}

pub fn split(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let length =
            word(text, first).or_else(|| number(text)).or_else(|| marks(text)).unwrap_or_else(|| space(text));
        let piece;
        (piece, text) = text.split_at(length);
        Some(piece)
    })
}

/// Where the run of these classes that starts at `from` ends.
fn run(text: &str, from: usize, classes: &[Class]) -> usize {
    text[from..].find(|c| !classes.contains(&class(c))).map_or(text.len(), |at| from + at)
}

fn word(text: &str, first: char) -> Option<usize> {
    let leads = matches!(class(first), RowFlag | Space | Other) && first != '\r' && first != '\n';
    let starts = || leads.then_some(first.len_utf8()).into_iter().chain([0]);
    let capitals = |start: usize| run(text, start, &[Upper, Caseless, RowFlag]);
    let ending_small = |start: usize| {
        let middle = capitals(start);
        let end = run(text, middle, &[Lower, Caseless, RowFlag]);
        let last_caseless = || text[start..middle].char_indices().rfind(|&(_, c)| class(c) != Upper);
        if end > middle { Some(end) } else { last_caseless().map(|(at, c)| start + at + c.len_utf8()) }
    };
    let all_capitals = |start: usize| Some(capitals(start)).filter(|&end| end > start);
    let end = starts().find_map(ending_small).or_else(|| starts().find_map(all_capitals))?;
    let follows =
        |tail: &&str| text[end..].get(..tail.len()).is_some_and(|next| next.eq_ignore_ascii_case(tail));
    Some(end + ["'s", "'t", "'re", "'ve", "'m", "'ll", "'d"].into_iter().find(follows).map_or(0, str::len))
}

fn number(text: &str) -> Option<usize> {
    text.char_indices()
        .take(3)
        .take_while(|&(_, c)| class(c) == Number)
        .last()
        .map(|(at, c)| at + c.len_utf8())
}

fn marks(text: &str) -> Option<usize> {
    let start = usize::from(text.starts_with(' '));
    let end = run(text, start, &[RowFlag, Other]);
    (end > start).then(|| text.len() - text[end..].trim_start_matches(['\r', '\n', '/']).len())
}

fn space(text: &str) -> usize {
    let end = run(text, 0, &[Space]);
    match (text[..end].rfind(['\r', '\n']), text[..end].char_indices().next_back()) {
        (Some(line_end), _) => line_end + 1,
        // The last space belongs to the word after it.
        (None, Some((last, _))) if last > 0 && end < text.len() => last,
        _ => end,
    }
}
