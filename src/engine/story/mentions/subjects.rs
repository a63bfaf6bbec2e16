//! Works out the pattern of a note, or of a name that has no note.

use std::ops::Range;

use super::index::NameIndex;
use super::pattern::{Name, Pattern};
use crate::engine::record::Record;
use crate::markdown::words::{is_unspaced, name_key};
use crate::search::Row;
use crate::search::proper_names::terms::{NameTerm, link_key};
use crate::search::proper_names::{Case, Words, is_distinctive};
use crate::search::row::NameKind;

/// What follows one of these in a note's name describes it: "Holya - Townmaster", "Pip (ferryman)".
const DESCRIPTION_STARTS: [&str; 6] = [" - ", " – ", " — ", " (", ", ", ": "];

/// A note's name as the story would use it.
pub fn short_name(name: &str) -> &str {
    let end = DESCRIPTION_STARTS.iter().filter_map(|start| name.find(start)).min();
    end.filter(|&end| end > 0).map_or(name, |end| &name[..end])
}

/// A word of a name that can stand for all of it.
#[derive(Debug, Clone)]
pub struct Part {
    /// Folded, and in the form that the story's other uses of it are forms of.
    pub key: String,
    pub spelling: String,
}

/// A subject that has no note.
pub struct Unwritten {
    pub name: String,
    pub pattern: Pattern,
}

impl NameIndex<'_> {
    pub fn pattern_of_note(&self, note: &Record) -> Pattern {
        let mut pattern = Pattern { note: Some(note.path.clone()), ..Pattern::default() };
        let Some(row) = self.view.row(&note.path) else { return pattern };
        let link_names = row.names().filter(|(how, _)| *how < NameKind::Trigger);
        pattern.link_keys = link_names.map(|(_, key)| key.to_owned()).collect();
        let is_person = note.kind.is_person();
        let name = if is_person { short_name(&note.name) } else { &note.name };
        for spelling in [name, note.id()] {
            pattern.names.extend(self.whole_name(spelling, true));
        }
        if !self.is_shared(short_name(&note.name), row) && !note.kind.is_thread() {
            pattern.names.extend(self.whole_name(short_name(&note.name), true));
        }
        for other_name in self.other_names(row).iter().filter(|name| !self.is_shared(name, row)) {
            pattern.names.extend(self.whole_name(other_name, other_name.starts_with(char::is_uppercase)));
        }
        if is_person {
            self.add_parts_of_person(&mut pattern, name);
        }
        pattern.names.dedup_by(|a, b| a.words == b.words && a.needs_capital == b.needs_capital);
        pattern
    }

    /// Its triggers and aliases. An alias can be a disguise, so a character gets only their own.
    fn other_names(&self, row: &Row) -> Vec<String> {
        let Some(file) = self.view.campaign.file_of(row) else { return Vec::new() };
        let identity = self.view.campaign.identity_of(row, &file);
        let knows_aliases = self.view.character().is_none_or(|who| who.path == row.path);
        let aliases = if knows_aliases { &identity.aliases[..] } else { &[] };
        [aliases, &identity.triggers].concat()
    }

    /// True if another note that this audience sees goes by the same name.
    fn is_shared(&self, name: &str, row: &Row) -> bool {
        self.view.campaign.named(&name_key(name)).iter().any(|(how, other)| {
            let is_known = *how != NameKind::Alias || self.view.character().is_none();
            other.path != row.path && is_known && self.view.can_see(other)
        })
    }

    /// One word needs its capital if `is_proper`, so that Rose is not named whenever the sun rose.
    fn whole_name(&self, spelling: &str, is_proper: bool) -> Option<Name> {
        let mut words = Words::read(spelling, &self.inflection).keys();
        if words.len() > 1 && words[0] == "the" {
            words.remove(0);
        }
        let has_case = spelling.contains(|c: char| c.is_lowercase() || c.is_uppercase());
        let needs_capital = is_proper && has_case && words.len() == 1;
        (!words.is_empty()).then(|| Name::new(spelling, words, needs_capital))
    }

    fn add_parts_of_person(&self, pattern: &mut Pattern, name: &str) {
        let words = Words::read(name, &self.inflection);
        if name.starts_with(is_unspaced) || words.words.is_empty() {
            return;
        }
        pattern.title = words.title(0);
        let indexes: Vec<usize> =
            (0..words.words.len()).filter(|&index| is_distinctive(&words.key(index))).collect();
        let keys: Vec<String> = indexes.iter().map(|&index| words.key(index)).collect();
        for (place, &index) in indexes.iter().enumerate() {
            let mut parts = vec![Name::part(words.spelling(index), &keys, place)];
            parts.extend(
                words.before_apostrophe(index).map(|head| Name::new(&head, vec![head.clone()], true)),
            );
            parts.retain(|part| {
                !self.is_part_of_other_note(&part.words[0], pattern)
                    && !self.usage(&part.words[0], &part.spelling).is_ordinary()
            });
            pattern.names.extend(parts);
        }
    }

    fn is_part_of_other_note(&self, word: &str, pattern: &Pattern) -> bool {
        let is_other = |row: &&Row| Some(&row.path) != pattern.note.as_ref() && self.view.can_see(row);
        let has_word = |row: &&Row| name_key(short_name(row.name())).split(' ').any(|other| other == word);
        pattern.is_other_note(word, self.view)
            || self.view.campaign.people_with_name_part(word).iter().any(|row| is_other(row) && has_word(row))
    }

    /// The words of a run that the story uses as names. With `is_asked_for`, someone has said that the run
    /// is a name, so a word need only have a capital somewhere.
    pub fn parts_in(&self, words: &Words<'_>, run: Range<usize>, is_asked_for: bool) -> Vec<Part> {
        let mut parts = Vec::new();
        for index in run.filter(|&index| is_asked_for || words.is_capitalised(index)) {
            let (key, spelling) = (self.commonest_form(words, index), words.spelling(index));
            let is_short_name = key.chars().count() == 2 && words.title(index).is_none();
            if !is_distinctive(&key) && !(is_short_name && words.is_capitalised(index)) {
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
            forms.sort_by_cached_key(|form| std::cmp::Reverse(self.total(NameTerm::Capitalised(form))));
        }
        forms.swap_remove(0)
    }

    /// The subject that `name` means, given those of its words that are names.
    pub fn unwritten(&self, name: &str, said: &[Part]) -> Unwritten {
        let mut pattern = Pattern { link_keys: vec![link_key(name)], ..Pattern::default() };
        let words = Words::read(name, &self.inflection);
        pattern.title = if words.words.is_empty() { None } else { words.title(0) };
        if said.is_empty() || words.words.len() > 1 {
            pattern.names.extend(self.whole_name(name, name.starts_with(char::is_uppercase)));
        }
        let [only] = said else {
            self.add_unshared_parts(&mut pattern, said);
            return Unwritten { name: name.to_owned(), pattern };
        };
        pattern.names.push(Name::new(&only.spelling, vec![only.key.clone()], true));
        let said_word = Words::read(&only.spelling, &self.inflection);
        if let Some(head) = said_word.before_apostrophe(0).filter(|head| *head != only.key) {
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
        let mut full_names = self.full_names(&part.key);
        full_names.retain(|(_, parts)| parts.len() > 1);
        let (name, parts) = full_names.first()?;
        let keys: Vec<String> = parts.iter().map(|part| part.key.clone()).collect();
        let place = keys.iter().position(|key| *key == part.key)?;
        let is_taken = Pattern::default().is_other_note(&name_key(name), self.view);
        (!is_taken && !self.has_namesake(&keys, place)).then(|| (name.clone(), parts.clone()))
    }

    /// The longer names that have a word, from their first part to their last. The best comes first: one in
    /// which the word is the first name, and then the most used.
    fn full_names(&self, word: &str) -> Vec<(String, Vec<Part>)> {
        let mut spellings = self.full_names_with(word);
        spellings.sort_by_key(|(_, notes)| std::cmp::Reverse(*notes));
        let mut names = Vec::new();
        for (spelling, _) in spellings {
            let words = Words::read(&spelling, &self.inflection);
            // Read alone, a name is in Title Case, so only the story's use of each word counts.
            let parts = self.parts_in(&words, 0..words.words.len(), false);
            let start = parts.first().and_then(|first| spelling.find(&first.spelling)).unwrap_or(0);
            let end =
                parts.last().and_then(|last| Some(spelling.rfind(&last.spelling)? + last.spelling.len()));
            names.push((spelling[start..end.unwrap_or(spelling.len())].to_owned(), parts));
        }
        names.sort_by_key(|(_, parts)| parts.first().is_none_or(|first| first.key != word));
        names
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
    /// Huntmaster Vanessa is no other than Vanessa Cyndrial, since they differ on different sides of it.
    fn has_namesake(&self, keys: &[String], place: usize) -> bool {
        let differ = |own: &[String], other: &[Part]| {
            !own.is_empty() && !other.is_empty() && other.iter().all(|part| !own.contains(&part.key))
        };
        self.full_names(&keys[place]).iter().any(|(_, parts)| {
            let Some(at) = parts.iter().position(|part| part.key == keys[place]) else { return false };
            differ(&keys[..place], &parts[..at]) || differ(&keys[place + 1..], &parts[at + 1..])
        })
    }
}
