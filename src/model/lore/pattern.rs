//! Keys that are JavaScript regular expressions, such as `/dragons?/i`. They are translated for an engine
//! whose time is linear in the text, so no pattern can hang a brief.

use std::fmt;

use regex::{Regex, RegexBuilder};
use regex_syntax::hir::{Hir, HirKind};

const MAX_PATTERN_BYTES: usize = 4000;
const MAX_COMPILED_BYTES: usize = 1 << 20;
const FLAGS: [char; 6] = ['g', 'i', 'm', 's', 'u', 'y'];
const LOOKAROUNDS: [&str; 4] = ["?=", "?!", "?<=", "?<!"];

/// Why a pattern cannot be run.
#[derive(Debug, Clone, Copy)]
pub enum Fault {
    Lookaround,
    Backreference,
    /// SillyTavern starts each message with `\x01` and its speaker's name.
    Speaker,
    TooLarge,
    Malformed,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Lookaround => "it has a lookahead or lookbehind",
            Self::Backreference => "it has a backreference",
            Self::Speaker => "its `\\x01` asks who is speaking",
            Self::TooLarge => "it is too large",
            Self::Malformed => "it is malformed",
        })
    }
}

pub fn is_pattern(key: &str) -> bool {
    source_and_flags(key).is_some()
}

/// As in SillyTavern, a key with a bare `/` inside it or with an unknown flag is only words.
fn source_and_flags(key: &str) -> Option<(&str, &str)> {
    let (source, flags) = key.strip_prefix('/')?.rsplit_once('/')?;
    let has_bare_slash = source.match_indices('/').any(|(at, _)| !source[..at].ends_with('\\'));
    let has_known_flags = flags.chars().all(|flag| FLAGS.contains(&flag));
    (!source.is_empty() && !has_bare_slash && has_known_flags).then_some((source, flags))
}

/// The text as a part of a pattern that matches only that text.
pub fn escape(text: &str) -> String {
    let needs_backslash = |c: char| "\\^$.*+?()[]{}|/".contains(c);
    text.chars().flat_map(|c| needs_backslash(c).then_some('\\').into_iter().chain([c])).collect()
}

pub fn compile(key: &str) -> Result<Regex, Fault> {
    let (source, flags) = source_and_flags(key).ok_or(Fault::Malformed)?;
    let mut source = translate(source, flags.contains('u'))?;
    if flags.contains('y') {
        source = format!(r"\A(?:{source})");
    }
    let compiled = RegexBuilder::new(&source)
        .case_insensitive(flags.contains('i'))
        .multi_line(flags.contains('m'))
        .dot_matches_new_line(flags.contains('s'))
        .crlf(true)
        .size_limit(MAX_COMPILED_BYTES)
        .build();
    compiled.map_err(|error| match error {
        regex::Error::CompiledTooBig(_) => Fault::TooLarge,
        _ => Fault::Malformed,
    })
}

/// Pieces of text, at least one of which is in every match, ignoring letter case. `/dra(ke|gon)/` gives
/// `dra`. A pattern with no fixed text gives one empty string, and a pattern that cannot be read gives an
/// empty list.
pub fn required_texts(key: &str) -> Vec<String> {
    let source =
        source_and_flags(key).and_then(|(source, flags)| translate(source, flags.contains('u')).ok());
    source
        .and_then(|source| regex_syntax::parse(&source).ok())
        .map(|tree| required_in(&tree))
        .unwrap_or_default()
}

fn required_in(tree: &Hir) -> Vec<String> {
    let shortest = |texts: &Vec<String>| texts.iter().map(String::len).min();
    match tree.kind() {
        HirKind::Literal(literal) => vec![String::from_utf8_lossy(&literal.0).into_owned()],
        HirKind::Capture(group) => required_in(&group.sub),
        HirKind::Repetition(repeated) if repeated.min > 0 => required_in(&repeated.sub),
        HirKind::Alternation(choices) => choices.iter().flat_map(required_in).collect(),
        HirKind::Concat(parts) => parts.iter().map(required_in).max_by_key(shortest).unwrap_or_default(),
        _ => vec![String::new()],
    }
}

/// Rewrites what the two syntaxes read differently.
fn translate(source: &str, is_unicode: bool) -> Result<String, Fault> {
    if source.len() > MAX_PATTERN_BYTES {
        return Err(Fault::TooLarge);
    }
    let mut reader = Reader { rest: source, is_unicode, is_in_class: false };
    let mut translated = String::new();
    while let Some(next) = reader.next_char() {
        // In a class, a hyphen after `\w` or after another hyphen makes no range.
        let follows_no_single_char = translated.ends_with([']', '-']) && !translated.ends_with("\\]");
        match (next, reader.is_in_class) {
            ('\\', _) => translated += &reader.escape()?,
            ('[', false) if reader.skip("^]") => translated += "(?s:.)",
            ('[', false) if reader.skip("]") => translated += r"[^\s\S]",
            ('[', false) | (']', true) => {
                reader.is_in_class = !reader.is_in_class;
                translated.push(next);
            }
            ('[' | '&' | '~', true) => translated.extend(['\\', next]),
            ('-', true) if follows_no_single_char => translated += r"\-",
            ('(', false) if LOOKAROUNDS.iter().any(|mark| reader.rest.starts_with(mark)) => {
                return Err(Fault::Lookaround);
            }
            ('{', false) if !starts_with_count(reader.rest) => translated += r"\{",
            _ => translated.push(next),
        }
    }
    Ok(translated)
}

/// True for what follows the `{` of `{2}`, `{2,}` or `{2,5}`.
fn starts_with_count(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
        && text.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',').starts_with('}')
}

struct Reader<'a> {
    rest: &'a str,
    /// The flag `u`, without which `\p` is only a letter.
    is_unicode: bool,
    is_in_class: bool,
}

impl Reader<'_> {
    fn next_char(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn skip(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn hex(&mut self, digits: usize) -> Result<u16, Fault> {
        let (number, rest) = self.rest.split_at_checked(digits).ok_or(Fault::Malformed)?;
        self.rest = rest;
        u16::from_str_radix(number, 16).map_err(|_| Fault::Malformed)
    }

    /// Reads what follows a backslash. JavaScript's `\w`, `\d` and `\b` know only ASCII.
    fn escape(&mut self) -> Result<String, Fault> {
        let letter = self.next_char().ok_or(Fault::Malformed)?;
        let character = match letter {
            'w' => return Ok("[0-9A-Za-z_]".to_owned()),
            'W' => return Ok("[^0-9A-Za-z_]".to_owned()),
            'd' => return Ok("[0-9]".to_owned()),
            'D' => return Ok("[^0-9]".to_owned()),
            's' | 'S' => return Ok(format!(r"[\{letter}]")),
            'b' | 'B' if !self.is_in_class => return Ok(format!(r"(?-u:\{letter})")),
            'n' | 'r' | 't' | 'f' | 'v' => return Ok(format!(r"\{letter}")),
            'p' | 'P' | 'u' if self.is_unicode && self.rest.starts_with('{') => {
                let (braced, rest) = self.rest.split_once('}').ok_or(Fault::Malformed)?;
                self.rest = rest;
                return Ok(format!(r"\{letter}{braced}}}"));
            }
            '1'..='9' => return Err(Fault::Backreference),
            'k' if self.rest.starts_with('<') => return Err(Fault::Backreference),
            'b' => '\u{8}',
            '0' => '\0',
            'c' => char::from(
                self.next_char().filter(char::is_ascii_alphabetic).ok_or(Fault::Malformed)? as u8 % 32,
            ),
            'x' => self.utf16(2)?,
            'u' => self.utf16(4)?,
            other => other,
        };
        if character == '\u{1}' && !self.is_in_class {
            return Err(Fault::Speaker);
        }
        Ok(format!(r"\x{{{:x}}}", u32::from(character)))
    }

    /// Reads a character's code in hex. An emoji, for example, is written as two UTF-16 surrogates.
    fn utf16(&mut self, digits: usize) -> Result<char, Fault> {
        let mut units = vec![self.hex(digits)?];
        if (0xD800..0xDC00).contains(&units[0]) && self.skip(r"\u") {
            units.push(self.hex(4)?);
        }
        char::decode_utf16(units).next().and_then(Result::ok).ok_or(Fault::Malformed)
    }
}
