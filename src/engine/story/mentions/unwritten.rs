//! Tells names from ordinary words, and works out the pattern of a name that has no note.

use std::cmp::Reverse;
use std::ops::Range;

use super::index::NameIndex;
use super::pattern::{Name, Pattern};
use crate::markdown::words::name_key;
use crate::search::proper_names::terms::{NameTerm, link_key};
use crate::search::proper_names::{Case, Words, is_distinctive};

/// How often the rarest word of a full name, and the commonest, may occur for each use of the full name.
/// Words that occur more often than that are taken for separate names.
const MAX_USES_OF_RAREST_PART: u32 = 3;
const MAX_USES_OF_COMMONEST_PART: u32 = 100;

/// A word of a name that can stand for all of it.
#[derive(Debug, Clone)]
pub struct Part {
    /// The folded base form, of which the story's other uses of the word are inflections.
    pub key: String,
    pub spelling: String,
}

/// A subject that has no note.
pub struct Unwritten {
    pub name: String,
    pub pattern: Pattern,
}

/// Two or more parts that the story has side by side.
struct FullName {
    spelling: String,
    parts: Vec<Part>,
    /// False if the parts may be side by side by chance, as in "she gives Vex Percy's gun".
    is_established: bool,
}

impl NameIndex<'_> {
    /// The words of a run that the story uses as names. With `is_asked_for`, someone has said that the run
    /// is a name, so a word need only have a capital somewhere.
    pub fn parts_in(&self, words: &Words<'_>, run: Range<usize>, is_asked_for: bool) -> Vec<Part> {
        let mut parts = Vec::new();
        for index in run.filter(|&index| is_asked_for || words.is_capitalised(index)) {
            let (key, spelling) = (self.commonest_form(words, index), words.spelling(index));
            let is_short_name = key.chars().count() == 2 && words.title(index).is_none();
            let could_be_name = is_distinctive(&key) || (is_short_name && words.is_capitalised(index));
            if !could_be_name {
                continue;
            }
            let usage = self.usage(&key, spelling);
            let as_name = usage.as_name + u32::from(is_asked_for || words.words[index].case == Case::Name);
            let needed = if self.inflection.capitalises_nouns && !is_asked_for { 2 } else { 1 };
            if usage.capitalised > 0 && as_name >= needed.max(usage.as_ordinary_word) {
                parts.push(Part { key, spelling: spelling.to_owned() });
            }
        }
        parts
    }

    /// True for a word that could be a name, but that the story does not have.
    pub fn is_unknown(&self, words: &Words<'_>, index: usize) -> bool {
        let key = self.commonest_form(words, index);
        let usage = self.usage(&key, words.spelling(index));
        is_distinctive(&key) && usage.capitalised + usage.as_ordinary_word == 0
    }

    /// Of the names that a word may be a form of, the one that explains most of the story's words.
    fn commonest_form(&self, words: &Words<'_>, index: usize) -> String {
        let mut forms = words.forms(index);
        // Where no ending follows an apostrophe, Vex'ahlia is a name in itself.
        if forms.len() > 1 && self.inflection.has_endings() {
            forms.sort_by_cached_key(|form| Reverse(self.total(NameTerm::Capitalised(form))));
        }
        forms.swap_remove(0)
    }

    /// The subject that `name` means, given those of its words that are names.
    pub fn unwritten(&self, name: &str, name_parts: &[Part]) -> Unwritten {
        let mut pattern = Pattern { link_keys: vec![link_key(name)], ..Pattern::default() };
        let words = Words::read(name, &self.inflection);
        pattern.title = if words.words.is_empty() { None } else { words.title(0) };
        if name_parts.is_empty() || words.words.len() > 1 {
            pattern.names.extend(self.whole_name(name, name.starts_with(char::is_uppercase)));
        }
        let [only] = name_parts else {
            self.add_unshared_parts(&mut pattern, name_parts);
            return Unwritten { name: name.to_owned(), pattern };
        };
        pattern.names.push(Name::new(&only.spelling, vec![only.key.clone()], true));
        let part_words = Words::read(&only.spelling, &self.inflection);
        if let Some(head) = part_words.before_apostrophe(0).filter(|head| *head != only.key) {
            pattern.names.push(Name::new(&head, vec![head.clone()], true));
        }
        let Some((full_name, parts)) = self.only_full_name(only) else {
            return Unwritten { name: name.to_owned(), pattern };
        };
        pattern.link_keys.push(link_key(&full_name));
        self.add_unshared_parts(&mut pattern, &parts);
        Unwritten { name: full_name, pattern }
    }

    /// "Wren Tallow" for "Wren", unless the story has a second Wren.
    fn only_full_name(&self, part: &Part) -> Option<(String, Vec<Part>)> {
        let full_name = self.full_names(&part.key).into_iter().find(|name| name.is_established)?;
        let keys: Vec<String> = full_name.parts.iter().map(|part| part.key.clone()).collect();
        let place = keys.iter().position(|key| *key == part.key)?;
        let is_taken = Pattern::default().is_other_note(&name_key(&full_name.spelling), self.view);
        (!is_taken && !self.has_namesake(&keys, place)).then_some((full_name.spelling, full_name.parts))
    }

    /// The full names that contain `word`. Those that start with it come first, and within each group the
    /// most used.
    fn full_names(&self, word: &str) -> Vec<FullName> {
        let mut spellings = self.full_names_with(word);
        spellings.sort_by_key(|(_, uses)| Reverse(*uses));
        let mut names: Vec<FullName> =
            spellings.iter().filter_map(|(spelling, uses)| self.read_full_name(spelling, *uses)).collect();
        names.sort_by_key(|name| name.parts[0].key != word);
        names
    }

    fn read_full_name(&self, spelling: &str, uses: u32) -> Option<FullName> {
        let words = Words::read(spelling, &self.inflection);
        // Read alone, a name is in Title Case, so only the story's use of each word counts.
        let parts = self.parts_in(&words, 0..words.words.len(), false);
        let [first, .., last] = &parts[..] else { return None };
        let starts_with_genitive = words.capitalises_nouns()
            && first.key != name_key(&first.spelling)
            && self.total(NameTerm::Capitalised(&first.key))
                > self.total(NameTerm::Capitalised(&name_key(&first.spelling)));
        if starts_with_genitive {
            return None;
        }
        let name = spelling
            .get(spelling.find(&first.spelling)?..spelling.rfind(&last.spelling)? + last.spelling.len())?;
        let counts = || parts.iter().map(|part| self.usage(&part.key, &part.spelling).capitalised);
        let is_usual = counts().min()? <= uses.saturating_mul(MAX_USES_OF_RAREST_PART)
            && counts().max()? <= uses.saturating_mul(MAX_USES_OF_COMMONEST_PART);
        let is_linked = self.links_starting(&first.key).iter().any(|text| text == name);
        let is_established = is_linked || is_usual;
        Some(FullName { spelling: name.to_owned(), is_established, parts })
    }

    fn add_unshared_parts(&self, pattern: &mut Pattern, parts: &[Part]) {
        let keys: Vec<String> = parts.iter().map(|part| part.key.clone()).collect();
        for (place, part) in parts.iter().enumerate() {
            if !self.has_namesake(&keys, place) && !self.is_part_of_other_note(&part.key, pattern) {
                pattern.names.push(Name::part(&part.spelling, &keys, place));
            }
        }
    }

    /// True if the story has the word at `place` in another name: Sylas Briarwood beside Delilah Briarwood.
    /// Huntmaster Vanessa and Vanessa Cyndrial count as one person, since their other words are on opposite
    /// sides of "Vanessa".
    fn has_namesake(&self, keys: &[String], place: usize) -> bool {
        let differ = |own: &[String], other: &[Part]| {
            !own.is_empty() && !other.is_empty() && other.iter().all(|part| !own.contains(&part.key))
        };
        self.full_names(&keys[place]).iter().any(|FullName { parts, is_established, .. }| {
            let Some(at) = parts.iter().position(|part| part.key == keys[place]) else { return false };
            differ(&keys[..place], &parts[..at])
                || (*is_established && differ(&keys[place + 1..], &parts[at + 1..]))
        })
    }
}
