//! Tells whether two names are one name, spelt in two ways.

use crate::markdown::words::name_key;

/// Shorter names that differ by a letter are often two people, as Vex and Vax are.
const LETTERS_FOR_ONE_TYPO: usize = 5;
const LETTERS_FOR_TWO_TYPOS: usize = 9;

/// True for Davrith and Davirith, and for Meyer's End and Mire's End. It is false for names that are the same,
/// for a plural, and for names that differ in a number, in their first letter or in more than one word.
pub fn is_other_spelling(a: &str, b: &str) -> bool {
    let (a, b) = (name_key(a), name_key(b));
    if a == b || a.chars().next() != b.chars().next() {
        return false;
    }
    if a.replace(' ', "") == b.replace(' ', "") {
        return true;
    }
    let word_count = a.split(' ').count();
    let mut differing = a.split(' ').zip(b.split(' ')).filter(|(a, b)| a != b);
    let (Some((first, second)), None) = (differing.next(), differing.next()) else { return false };
    let is_plural = first.strip_suffix('s') == Some(second) || second.strip_suffix('s') == Some(first);
    let is_numbered = first.contains(char::is_numeric) || second.contains(char::is_numeric);
    if word_count != b.split(' ').count() || is_plural || is_numbered {
        return false;
    }
    let letters = first.chars().count().min(second.chars().count());
    let allowed_typos =
        usize::from(letters >= LETTERS_FOR_ONE_TYPO) + usize::from(letters >= LETTERS_FOR_TWO_TYPOS);
    // If the other words agree, this word may differ in any vowels, since it may have been written down by
    // ear.
    let sounds_alike = word_count > 1 && allowed_typos > 0 && consonants(first).eq(consonants(second));
    first.chars().next() == second.chars().next()
        && (sounds_alike || strsim::osa_distance(first, second) <= allowed_typos)
}

pub fn consonants(word: &str) -> impl Iterator<Item = char> + '_ {
    word.chars().filter(|letter| !"aeiouy".contains(*letter))
}
