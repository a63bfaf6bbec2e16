//! Words and names in any script, with case, accents and punctuation folded away.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Scripts whose words need no spaces between them; each of their characters stands alone.
pub fn is_unspaced(c: char) -> bool {
    matches!(u32::from(c),
        0x0e00..=0x0eff | 0x3005..=0x3007 | 0x3040..=0x30ff | 0x3400..=0x9fff | 0xac00..=0xd7af
        | 0xf900..=0xfaff | 0xff66..=0xff9f | 0x20000..=0x3ffff)
}

fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '’' | '‘' | 'ʼ')
}

fn is_word_char(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric();
    }
    let emoji_part = matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{20e3}' | 'ℹ');
    (c.is_alphanumeric() || is_combining_mark(c)) && !emoji_part && !is_apostrophe(c)
}

/// Appends a word in lower case, without its accents.
fn fold_word(word: &str, folded: &mut String) {
    if word.is_ascii() {
        folded.extend(word.chars().map(|c| c.to_ascii_lowercase()));
        return;
    }
    let is_accent = |c: &char| matches!(c, '\u{300}'..='\u{36f}');
    for c in word.nfkd().flat_map(char::to_lowercase).filter(|c| !is_accent(c)).nfc() {
        match c {
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            _ => folded.push(c),
        }
    }
}

/// Where each word stands. A possessive `'s` is no word.
pub fn spans(text: &str) -> impl Iterator<Item = Range<usize>> + '_ {
    let (bytes, mut end) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        loop {
            // Most text is ASCII, and bytes are several times quicker to pass over than characters.
            end += bytes[end..]
                .iter()
                .take_while(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric())
                .count();
            let (start, first) =
                text[end..].char_indices().find(|&(_, c)| is_word_char(c)).map(|(at, c)| (end + at, c))?;
            let is_jamo_lead = |c: char| matches!(c, '\u{1100}'..='\u{115f}');
            let alone = !first.is_ascii() && (is_unspaced(first) || is_jamo_lead(first));
            let joins = |c: char| match alone {
                true => is_combining_mark(c) || matches!(c, '\u{1160}'..='\u{11ff}' | 'ﾞ' | 'ﾟ'),
                false => is_word_char(c) && !is_unspaced(c) && !is_jamo_lead(c),
            };
            end = start + first.len_utf8();
            end += if alone {
                0
            } else {
                bytes[end..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count()
            };
            if bytes.get(end).is_some_and(|byte| !byte.is_ascii()) {
                end = text[end..].find(|c| !joins(c)).map_or(text.len(), |at| end + at);
            }
            let possessive = end == start + 1
                && first.eq_ignore_ascii_case(&'s')
                && (text[..start].strip_suffix(is_apostrophe)).is_some_and(|s| s.ends_with(is_word_char));
            if !possessive {
                return Some(start..end);
            }
        }
    })
}

pub fn folded(word: &str) -> String {
    let mut folded = String::with_capacity(word.len());
    fold_word(word, &mut folded);
    folded
}

pub fn words(text: &str) -> Vec<String> {
    spans(text).map(|span| folded(&text[span])).collect()
}

/// The form in which two names are compared.
pub fn name_key(name: &str) -> String {
    let joined = name.replace(is_apostrophe, "");
    let mut key = String::with_capacity(joined.len());
    for word in joined.split(|c| !is_word_char(c)).filter(|word| !word.is_empty()) {
        if !key.is_empty() {
            key.push(' ');
        }
        fold_word(word, &mut key);
    }
    match key.strip_prefix("the ") {
        Some(rest) => rest.to_owned(),
        // A name made of emoji alone is still a name.
        None if key.is_empty() => name.split_whitespace().collect(),
        None => key,
    }
}

const MAX_STEM_BYTES: usize = 80;

/// A file stem such as `tamsins-price`.
pub fn slug(name: &str) -> String {
    let name: String = name.nfc().filter(|&c| !is_apostrophe(c)).collect();
    let words = name.split(|c| !is_word_char(c)).filter(|word| !word.is_empty());
    let ascii_if_latin =
        |word: &str| Some(folded(word)).filter(|f| f.is_ascii()).unwrap_or(word.to_lowercase());
    safe_stem(&words.map(ascii_if_latin).collect::<Vec<_>>().join("-"))
}

/// A file stem that keeps the name's own spelling, as far as every file system and Obsidian allow.
pub fn title_stem(name: &str) -> String {
    let banned = |c: char| c.is_control() || "/\\:*?\"<>|#^[]%".contains(c);
    let name: String = name.nfc().map(|c| if banned(c) { ' ' } else { c }).collect();
    safe_stem(&name.split_whitespace().collect::<Vec<_>>().join(" "))
}

fn safe_stem(stem: &str) -> String {
    let stem = stem[..stem.floor_char_boundary(MAX_STEM_BYTES)].trim_matches(['.', ' ', '-']);
    let first = stem.split('.').next().unwrap_or_default().to_lowercase();
    let numbered =
        |prefix: &str| first.strip_prefix(prefix).is_some_and(|n| n.len() == 1 && n.parse::<u8>().is_ok());
    if stem.is_empty() {
        "note".to_owned()
    } else if ["con", "prn", "aux", "nul"].contains(&first.as_str()) || numbered("com") || numbered("lpt") {
        format!("{}-note", stem.replace('.', "-"))
    } else {
        stem.to_owned()
    }
}

/// Whether a stem looks made for a file system rather than for a reader.
pub fn is_slug(stem: &str) -> bool {
    !stem.contains(' ') && (stem.contains(['-', '_']) || !stem.contains(char::is_uppercase))
}
