//! Splits text in any script into words, and normalises words and names for comparison.
//!
//! To fold a word is to put it in lower case and drop its accents: `Éowyn` becomes `eowyn`.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const MAX_STEM_BYTES: usize = 80;

/// True for Thai, Lao, Chinese, Japanese and Korean. Spaces do not show where words end in these
/// scripts, so each character counts as a word.
pub fn is_unspaced(c: char) -> bool {
    matches!(u32::from(c),
        0x0e00..=0x0eff | 0x3005..=0x3007 | 0x3040..=0x30ff | 0x3400..=0x9fff | 0xac00..=0xd7af
        | 0xf900..=0xfaff | 0xff66..=0xff9f | 0x20000..=0x3ffff)
}

/// True for the first consonant of a Korean syllable that is stored as separate letters.
fn is_leading_jamo(c: char) -> bool {
    matches!(c, '\u{1100}'..='\u{115f}')
}

fn is_one_character_word(c: char) -> bool {
    !c.is_ascii() && (is_unspaced(c) || is_leading_jamo(c))
}

/// True for a mark, a Korean vowel or final consonant, or a voicing sign: each belongs to the
/// character before it.
fn extends_character(c: char) -> bool {
    is_combining_mark(c) || matches!(c, '\u{1160}'..='\u{11ff}' | 'ﾞ' | 'ﾟ')
}

fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '’' | '‘' | 'ʼ')
}

fn is_word_char(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric();
    }
    let is_emoji_part = matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{20e3}' | 'ℹ');
    (c.is_alphanumeric() || is_combining_mark(c)) && !is_emoji_part && !is_apostrophe(c)
}

fn push_folded(word: &str, output: &mut String) {
    if word.is_ascii() {
        let start = output.len();
        output.push_str(word);
        output[start..].make_ascii_lowercase();
        return;
    }
    let is_accent = |c: &char| matches!(c, '\u{300}'..='\u{36f}');
    for c in word.nfkd().flat_map(char::to_lowercase).filter(|c| !is_accent(c)).nfc() {
        match c {
            'ß' => output.push_str("ss"),
            'æ' => output.push_str("ae"),
            'œ' => output.push_str("oe"),
            'ø' => output.push('o'),
            'ł' => output.push('l'),
            'đ' => output.push('d'),
            'ı' => output.push('i'),
            'ς' => output.push('σ'),
            _ => output.push(c),
        }
    }
}

/// The byte range of each word. The `s` of a possessive, as in `Elara's`, is left out.
pub fn spans(text: &str) -> impl Iterator<Item = Range<usize>> + '_ {
    let mut position = 0;
    std::iter::from_fn(move || {
        loop {
            let word = next_word(text, position)?;
            position = word.end;
            if !is_possessive_s(text, &word) {
                return Some(word);
            }
        }
    })
}

/// The first word at or after `from`.
#[inline]
fn next_word(text: &str, from: usize) -> Option<Range<usize>> {
    // Most text is ASCII, and scanning bytes is several times faster than decoding characters.
    let bytes = text.as_bytes();
    let is_ascii_separator = |byte: &&u8| byte.is_ascii() && !byte.is_ascii_alphanumeric();
    let from = from + bytes[from..].iter().take_while(is_ascii_separator).count();
    let (distance, first) = text[from..].char_indices().find(|&(_, c)| is_word_char(c))?;
    let start = from + distance;
    let mut end = start + first.len_utf8();
    if is_one_character_word(first) {
        return Some(start..end_of_run(text, end, extends_character));
    }
    end += bytes[end..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    if bytes.get(end).is_some_and(|byte| !byte.is_ascii()) {
        end = end_of_run(text, end, |c| is_word_char(c) && !is_one_character_word(c));
    }
    Some(start..end)
}

fn end_of_run(text: &str, from: usize, is_in_run: impl Fn(char) -> bool) -> usize {
    text[from..].find(|c| !is_in_run(c)).map_or(text.len(), |length| from + length)
}

fn is_possessive_s(text: &str, word: &Range<usize>) -> bool {
    matches!(text.as_bytes()[word.clone()], [b's' | b'S'])
        && text[..word.start].strip_suffix(is_apostrophe).is_some_and(|owner| owner.ends_with(is_word_char))
}

/// The word in lower case and without its accents.
pub fn folded(word: &str) -> String {
    let mut folded = String::with_capacity(word.len());
    push_folded(word, &mut folded);
    folded
}

/// Each word of the text, folded.
pub fn words(text: &str) -> Vec<String> {
    spans(text).map(|span| folded(&text[span])).collect()
}

/// True if `words` has all of `phrase`, in order and with nothing between. An empty phrase is never found.
pub fn has_phrase(words: &[String], phrase: &[String]) -> bool {
    !phrase.is_empty() && words.windows(phrase.len()).any(|run| run == phrase)
}

/// The form in which names are compared: `The Salty-Sigil` becomes `salty sigil`, and `Tamsin's`
/// becomes `tamsins`.
pub fn name_key(name: &str) -> String {
    let mut key = if name.is_ascii() { joined_ascii_words(name) } else { joined_words(name) };
    if key.is_empty() {
        // A name made of emoji alone is still a name.
        return name.split_whitespace().collect();
    }
    if key.starts_with("the ") {
        key.drain(.."the ".len());
    }
    key
}

/// The folded words with one space between them. An apostrophe does not end a word.
fn joined_words(name: &str) -> String {
    let name = name.replace(is_apostrophe, "");
    let mut joined = String::with_capacity(name.len());
    for word in name.split(|c| !is_word_char(c)).filter(|word| !word.is_empty()) {
        if !joined.is_empty() {
            joined.push(' ');
        }
        push_folded(word, &mut joined);
    }
    joined
}

/// [`joined_words`] for ASCII, in one pass.
fn joined_ascii_words(name: &str) -> String {
    let mut joined = String::with_capacity(name.len());
    let mut needs_space = false;
    for byte in name.bytes() {
        if byte.is_ascii_alphanumeric() {
            if needs_space {
                joined.push(' ');
                needs_space = false;
            }
            joined.push(char::from(byte.to_ascii_lowercase()));
        } else if byte != b'\'' {
            needs_space = !joined.is_empty();
        }
    }
    joined
}

/// True if two names have the same [`name_key`].
pub fn same_name(a: &str, b: &str) -> bool {
    // A name key ends in the name's last ASCII letters and digits, so comparing those from the end tells most
    // names apart without allocating. The starts cannot be compared, since "the" is dropped.
    fn last_letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().rev().take_while(u8::is_ascii).filter(u8::is_ascii_alphanumeric)
    }
    let end_alike = last_letters(a).zip(last_letters(b)).all(|(a, b)| a.eq_ignore_ascii_case(&b));
    end_alike && (a == b || name_key(a) == name_key(b))
}

/// A file stem such as `tamsins-price`. Latin letters lose their accents; other scripts keep theirs.
pub fn slug(name: &str) -> String {
    let name: String = name.nfc().filter(|&c| !is_apostrophe(c)).collect();
    let mut parts = Vec::new();
    for word in name.split(|c| !is_word_char(c)).filter(|word| !word.is_empty()) {
        let folded = folded(word);
        parts.push(if folded.is_ascii() { folded } else { word.to_lowercase() });
    }
    safe_stem(&parts.join("-"))
}

/// A file stem that keeps the name's spelling, as far as every file system and Obsidian allow.
pub fn title_stem(name: &str) -> String {
    let is_banned = |c: char| c.is_control() || "/\\:*?\"<>|#^[]%".contains(c);
    let name: String = name.nfc().map(|c| if is_banned(c) { ' ' } else { c }).collect();
    safe_stem(&name.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// The names to try until one is free: `stem`, `stem-2`, `stem-3` and so on, without end.
pub fn numbered_names(stem: &str) -> impl Iterator<Item = String> + use<> {
    let stem = stem.to_owned();
    (1_u64..).map(move |number| if number == 1 { stem.clone() } else { format!("{stem}-{number}") })
}

/// Shortens a stem, and changes one that is empty or that Windows reserves.
fn safe_stem(stem: &str) -> String {
    let stem = stem[..stem.floor_char_boundary(MAX_STEM_BYTES)].trim_matches(['.', ' ', '-']);
    if stem.is_empty() {
        "note".to_owned()
    } else if is_windows_device_name(stem) {
        format!("{}-note", stem.replace('.', "-"))
    } else {
        stem.to_owned()
    }
}

fn is_windows_device_name(stem: &str) -> bool {
    let name = stem.split('.').next().unwrap_or_default().to_lowercase();
    let port_number = name.strip_prefix("com").or(name.strip_prefix("lpt"));
    matches!(name.as_str(), "con" | "prn" | "aux" | "nul")
        || port_number.is_some_and(|number| matches!(number.as_bytes(), [b'0'..=b'9']))
}

/// True for a stem like `salty-sigil` or `marlena`, and false for one like `Salty Sigil` or `Marlena`.
pub fn is_slug(stem: &str) -> bool {
    !stem.contains(' ') && (stem.contains(['-', '_']) || !stem.contains(char::is_uppercase))
}
