//! Writes a caller's words into a note so that they cannot act as markup, and reads them back as they were
//! typed.
//!
//! Markup is broken up with a word joiner (U+2060), which has no width. Unlike a backslash it works in a
//! property too, and cannot be confused with what a person wrote. The few marks that act alone, such as
//! `*`, also get markdown's own backslash. Links stay links.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;

use super::outline::{Outline, any_span_contains};
use super::secret::{self, LinePrefix, SecretSpan};
use super::secret_words::SecretRules;
use super::{line_end, link, plain, words};

pub const JOINER: char = '\u{2060}';
/// The marks that need a backslash.
const LONE_MARKS: [char; 5] = ['*', '_', '`', '~', '\\'];
/// A line such as `Visibility: GM` is a marker only inside a section, so text is judged under this heading.
const ANY_HEADING: &str = "## Text\n\n";
/// Limits the rounds of [`without_secrets`]. Each round breaks twice as many words of a marker as the last.
const MAX_ROUNDS: u32 = 6;
/// No heading's `#` marks, and no entity such as `&amp;`, are longer.
const MAX_MARK_BYTES: usize = 64;

/// Undoes every escape of this module.
pub fn as_typed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || !text.contains(JOINER) {
        return text.into();
    }
    let mut pieces = text.split(JOINER);
    let mut typed = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        typed += piece.strip_prefix('\\').filter(|rest| rest.starts_with(LONE_MARKS)).unwrap_or(piece);
    }
    typed.into()
}

/// Replaces each string in a value for which `change` gives another.
pub fn change_strings(value: &mut Value, change: &impl Fn(&str) -> Cow<'_, str>) {
    match value {
        Value::String(text) => {
            if let Cow::Owned(changed) = change(text) {
                *text = changed;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| change_strings(item, change)),
        Value::Object(map) => map.values_mut().for_each(|item| change_strings(item, change)),
        _ => {}
    }
}

/// Escapes text for a property. It gets no backslashes, because Obsidian shows a property as it is.
pub fn property(text: &str) -> Cow<'_, str> {
    let needs_joiner = |before: &str, rest: &str| {
        is_inside_markup(before, rest) || (is_lone_mark(before, rest) && !rest.starts_with('\\'))
    };
    let text = with_pairs_broken(&escaped(as_typed(text).trim(), |_, _| false, needs_joiner));
    with_labels_broken(with_opening_broken(text).into())
}

/// In a property too, a label such as `Secret:` hides what follows it.
fn with_labels_broken(text: Cow<'_, str>) -> Cow<'_, str> {
    if secret::labelled_spans_in_value(&text).is_empty() {
        return text;
    }
    escaped(&text, |_, _| false, |before, rest| rest.starts_with(':') && is_live_colon(before, rest)).into()
}

/// Adds the backslashes that markdown needs to text that [`property`] has escaped.
pub fn as_markdown(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || !text.contains(JOINER) {
        return text.into();
    }
    let with_backslash =
        |text: String, mark: char| text.replace(&format!("{JOINER}{mark}"), &format!("{JOINER}\\{mark}"));
    LONE_MARKS.into_iter().filter(|mark| *mark != '\\').fold(text.to_owned(), with_backslash).into()
}

/// Escapes only what could hide part of a property's text: a comment, a label, HTML or BBCode.
pub fn without_comments(text: &str) -> Cow<'_, str> {
    with_labels_broken(without_comments_and_pairs(text))
}

fn without_comments_and_pairs(text: &str) -> Cow<'_, str> {
    if text.contains(['<', '['])
        && secret::spans_in_value(text).iter().any(|span| text[span.clone()].starts_with(['<', '[']))
    {
        return escaped(text, |_, _| false, is_inside_markup).into();
    }
    if !text.contains(['%', '<', '[']) || secret::spans_in_value(text).is_empty() {
        return text.into();
    }
    with_pairs_broken(&escaped(text, |_, _| false, is_inside_markup)).into()
}

/// In a property, `[gm]` and the like open a secret even if nothing closes them.
fn with_pairs_broken(text: &str) -> String {
    if secret::spans_in_value(text).is_empty() {
        return text.to_owned();
    }
    let follows_bracket =
        |before: &str, rest: &str| before.ends_with('[') && !before.ends_with("[[") && !rest.starts_with('[');
    escaped(text, |_, _| false, follows_bracket)
}

/// False for the colon of an address, and for one that a joiner has made into plain text.
pub fn is_live_colon(before: &str, rest: &str) -> bool {
    !before.ends_with(JOINER) && !rest.starts_with("://")
}

/// Like [`without_comments`], but only if a comment is left open. Closed comments are taken to be intended.
pub fn without_open_comment(text: &str) -> Cow<'_, str> {
    let probe = format!("{text} ");
    let is_open = Outline::read(&probe).comments.last().is_some_and(|comment| comment.end == probe.len());
    if is_open { without_comments(text) } else { text.into() }
}

/// Escapes markdown so that it cannot open or close a comment or a code fence.
pub fn without_comments_and_fences(text: &str) -> String {
    let is_fence = |before: &str, rest: &str| rest.starts_with('`') || is_in_run(before, rest, '~');
    escaped(&as_typed(text), is_fence, is_inside_comment_mark)
}

/// True for a line that would break a note unless it has a backslash before it.
pub fn is_rule_or_conflict_marker(line: &str) -> bool {
    let is_rule = line.trim().len() >= 2 && line.trim().chars().all(|c| c == '-' || c == '=');
    is_rule || line.starts_with("<<<<<<<") || line.starts_with(">>>>>>>")
}

/// Escapes text as one line, to go after other text on the same line.
pub fn inline(text: &str) -> String {
    escaped(&plain::one_line(&as_typed(text)), is_lone_mark, is_inside_markup)
}

/// Like [`inline`], but the result also cannot start a heading, a list, a quote or a table.
pub fn line(text: &str) -> String {
    with_opening_broken(inline(text))
}

/// Escapes text of several lines. Paragraphs and bullets stay, and so does emphasis unless it looks like a
/// secret's label.
pub fn paragraphs(text: &str, rules: &SecretRules) -> String {
    let text = as_typed(text);
    let text = plain::printable(text.trim());
    let with_marks_escaped = |needs_backslash: fn(&str, &str) -> bool| {
        let escape_line = |line: &str| {
            let prefix = LinePrefix::of(line);
            let words = if prefix.quotes == 0 { prefix.text } else { line.trim_start() };
            let bullet = &line[..line.len() - words.len()];
            bullet.to_owned() + &with_opening_broken(escaped(words, needs_backslash, is_inside_markup))
        };
        text.lines().map(escape_line).collect::<Vec<_>>().join("\n")
    };
    let emphasised =
        with_marks_escaped(|before, rest| !rest.starts_with(['*', '_']) && is_lone_mark(before, rest));
    if secrets_in(&format!("{ANY_HEADING}{emphasised}"), rules).is_empty() {
        return emphasised;
    }
    without_secrets("", with_marks_escaped(is_lone_mark), rules)
}

/// Breaks up the words of each marker that would make a secret of `text` after `prefix`, such as "Secret:".
/// It asks the rules themselves, so it covers every marker, a campaign's own included.
pub fn without_secrets(prefix: &str, text: String, rules: &SecretRules) -> String {
    let prefix = format!("{ANY_HEADING}{prefix}");
    let source = format!("{prefix}{text}");
    let mut broken = source.clone();
    let mut cuts: Vec<usize> = Vec::new();
    for round in 0..=MAX_ROUNDS {
        let secrets = secrets_in(&broken, rules);
        if secrets.is_empty() {
            break;
        }
        let joiners: Vec<_> =
            cuts.iter().zip(0..).map(|(cut, earlier)| cut + earlier * JOINER.len_utf8()).collect();
        let in_source =
            |offset: usize| offset - JOINER.len_utf8() * joiners.partition_point(|at| *at < offset);
        let mut new_cuts = Vec::new();
        for secret in secrets {
            let start = if secret.marker.is_empty() { secret.span.start } else { secret.marker.start };
            let end = if secret.marker.is_empty() { line_end(&broken, start) } else { secret.marker.end };
            let marker = in_source(start).max(prefix.len())..in_source(end).max(prefix.len());
            new_cuts.extend(cuts_in(&source, marker).take(1 << round));
        }
        if round + 1 >= MAX_ROUNDS {
            // One marker can hide the next, so a text with very many has all its words broken.
            new_cuts.extend(cuts_in(&source, prefix.len()..source.len()));
        }
        cuts.extend(new_cuts);
        cuts.sort_unstable();
        cuts.dedup();
        let (starts, ends) = ([&[0], &cuts[..]].concat(), [&cuts[..], &[source.len()]].concat());
        let pieces: Vec<&str> =
            starts.into_iter().zip(ends).map(|(start, end)| &source[start..end]).collect();
        broken = pieces.join(&JOINER.to_string());
    }
    broken.split_off(prefix.len())
}

/// True if [`without_secrets`] has broken a word such as 秘密. In such a script each character is already a
/// word, so a joiner splits nothing, and the secret rules must call this to notice it.
pub fn has_broken_unspaced_word(text: &str) -> bool {
    !text.is_ascii()
        && text.match_indices(JOINER).any(|(at, joiner)| {
            text[..at].ends_with(words::is_unspaced)
                && text[at + joiner.len()..].starts_with(words::is_unspaced)
        })
}

/// The places at which the words of a marker can be broken, last word first.
fn cuts_in(text: &str, marker: Range<usize>) -> impl Iterator<Item = usize> {
    let marker_text = &text[marker.clone()];
    let words: Vec<_> = words::spans(marker_text).collect();
    words.into_iter().rev().flat_map(move |word| {
        // `SarahGM` is read as two words too, and `GMNotes`.
        marker_text[word.clone()].char_indices().rev().filter_map(move |(offset, letter)| {
            let (start, end) = (word.start + offset, word.start + offset + letter.len_utf8());
            let before = &marker_text[word.start..start];
            let is_hump = letter.is_uppercase()
                && (before.ends_with(char::is_lowercase)
                    || marker_text[end..].starts_with(char::is_lowercase));
            let is_first = letter.is_alphabetic() && !before.ends_with(char::is_alphabetic);
            (is_first || is_hump).then_some(marker.start + end)
        })
    })
}

fn secrets_in(text: &str, rules: &SecretRules) -> Vec<SecretSpan> {
    secret::spans(text, &Outline::read(text), rules)
}

fn with_opening_broken(line: String) -> String {
    let is_rule = !line.is_empty() && line.chars().all(|mark| matches!(mark, '-' | '=' | ' '));
    let opens_block = is_rule
        || line.starts_with(['>', '|'])
        || (line.starts_with('[') && !line.starts_with("[["))
        || LinePrefix::of(&line).bullet;
    if opens_block { format!("{JOINER}{line}") } else { line }
}

/// Adds joiners and backslashes. Each of the two tests is given the text before a character, and the text
/// from that character on.
fn escaped(
    text: &str,
    needs_backslash: impl Fn(&str, &str) -> bool,
    needs_joiner: impl Fn(&str, &str) -> bool,
) -> String {
    let links: Vec<_> = link::find(text).into_iter().map(|link| link.span).collect();
    let mut output = String::with_capacity(text.len());
    for (offset, character) in text.char_indices() {
        let (before, rest) = text.split_at(offset);
        let is_in_link = any_span_contains(&links, offset);
        if needs_backslash(before, rest) && (character == '`' || !is_in_link) {
            output.extend([JOINER, '\\']);
        } else if needs_joiner(before, rest) {
            output.push(JOINER);
        }
        output.push(character);
    }
    output
}

fn is_in_run(before: &str, rest: &str, mark: char) -> bool {
    rest.strip_prefix(mark).is_some_and(|after| after.starts_with(mark) || before.ends_with(mark))
}

fn is_lone_mark(before: &str, rest: &str) -> bool {
    let mut characters = rest.chars();
    let (character, next) = (characters.next(), characters.next());
    match character {
        Some('*' | '`') => true,
        Some('_') => !(before.ends_with(char::is_alphanumeric) && next.is_some_and(char::is_alphanumeric)),
        Some('~') => is_in_run(before, rest, '~'),
        Some('\\') => before.ends_with('\\') || next.is_none_or(|next| next.is_ascii_punctuation()),
        _ => false,
    }
}

fn is_inside_comment_mark(before: &str, rest: &str) -> bool {
    (before.ends_with('%') && rest.starts_with('%'))
        || (before.ends_with('<') && rest.starts_with("!--"))
        || (before.ends_with("--") && rest.starts_with('>'))
}

/// True between the two characters that open a tag, a heading, HTML, a field, a block id, a callout, a
/// footnote, an embed, a highlight, a spoiler or a template's blank.
fn is_inside_markup(before: &str, rest: &str) -> bool {
    let mut earlier = before.chars().rev();
    let (Some(last), Some(next)) = (earlier.next(), rest.chars().next()) else { return false };
    let starts_word = earlier.next().is_none_or(|previous| !previous.is_alphanumeric());
    match last {
        '#' => {
            let opens_heading = before.len() <= MAX_MARK_BYTES
                && before.trim_start_matches('#').is_empty()
                && matches!(next, '#' | ' ');
            // A number alone, as in "Guard #2", is not a tag.
            let after_digits = rest.trim_start_matches(|c: char| c.is_ascii_digit());
            let is_tag =
                after_digits.starts_with(|c: char| c.is_alphabetic() || matches!(c, '_' | '-' | '/'));
            opens_heading || (is_tag && starts_word && !before.ends_with("[[#"))
        }
        '^' => next == '[' || (starts_word && next.is_alphanumeric() && !before.ends_with("#^")),
        '<' => next.is_alphabetic() || matches!(next, '!' | '/' | '?' | '%'),
        '[' => matches!(next, '!' | '^' | '/'),
        '!' => next == '[',
        '>' => next == '!',
        ']' => next.is_alphanumeric() && !before.ends_with("]]"),
        '&' => rest[..rest.floor_char_boundary(MAX_MARK_BYTES)]
            .split(' ')
            .next()
            .is_some_and(|word| word.len() > 2 && word.contains(';')),
        ':' | '=' | '|' | '{' => next == last,
        _ => is_inside_comment_mark(before, rest),
    }
}
