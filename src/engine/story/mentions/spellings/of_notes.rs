//! The spellings that are found by starting from a note: in a person's own note, and of a place's longer name.

use std::collections::BTreeMap;

use super::{Known, MAX_ALIKE, MAX_NOTES_OPENED, Spellings, has_proper_name};
use crate::engine::story::mentions::index::NameIndex;
use crate::engine::story::mentions::short_name;
use crate::markdown::words::name_key;
use crate::model::NotePath;
use crate::model::spelling::{consonants, is_other_spelling};
use crate::search::proper_names::terms::NameTerm;
use crate::search::proper_names::{Words, is_distinctive};

impl NameIndex<'_> {
    /// The index has only the names in the story, so each person's own note is read for misspellings of their
    /// name.
    pub(super) fn add_spellings_in_own_notes(&self, known: &Known<'_>, found: &mut Vec<Spellings>) {
        for (key, row) in known.iter().filter_map(|(key, row)| Some((*key, (*row)?))) {
            let Some(note) = self.view.record(&row.path).filter(|note| note.kind.is_person()) else {
                continue;
            };
            let mut name = short_name(&note.name).split(' ');
            let Some(usual) = name.find(|word| name_key(word) == key && is_distinctive(key)) else {
                continue;
            };
            let initial = &usual[..usual.ceil_char_boundary(1)];
            for word in note.body.split(|c: char| !c.is_alphabetic()) {
                let is_other = word.starts_with(initial) && word != usual && is_other_spelling(word, usual);
                if !is_other
                    || !self.is_misspelling(known, key, word)
                    || note.body.contains(&word.to_lowercase())
                {
                    continue;
                }
                let is_theirs =
                    |group: &Spellings| group.usual == usual && group.note.as_ref() == Some(&row.path);
                let at = found.iter().position(is_theirs).unwrap_or_else(|| {
                    found.push(Spellings {
                        usual: usual.to_owned(),
                        note: Some(row.path.clone()),
                        others: Vec::new(),
                    });
                    found.len() - 1
                });
                if found[at].others.iter().all(|(other, _)| other != word) {
                    found[at].others.push((word.to_owned(), row.path.clone()));
                }
            }
        }
    }

    fn is_misspelling(&self, known: &Known<'_>, usual_key: &str, word: &str) -> bool {
        let key = name_key(word);
        is_distinctive(&key)
            && !known.contains_key(key.as_str())
            && !self.differ_on_purpose(usual_key, &key)
            && self.usage(&key, word).as_ordinary_word == 0
    }

    /// A name of several words, one of which was written down by ear: Meyer's End for Mire's End.
    pub(super) fn spellings_of_places(
        &self,
        known: &Known<'_>,
        uses: &BTreeMap<String, u32>,
    ) -> Vec<Spellings> {
        let mut by_sound: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for word in uses.keys().filter(|word| !known.contains_key(word.as_str())) {
            by_sound.entry(consonants(word).collect()).or_default().push(word);
        }
        let mut found = Vec::new();
        for row in self.view.rows().filter(|row| has_proper_name(row) && !row.kind.is_person()) {
            let usual = short_name(row.name());
            let words = Words::read(usual, &self.inflection);
            let mut others = Vec::new();
            for (at, word) in words.words.iter().enumerate().filter(|_| words.words.len() > 1) {
                let alike = by_sound.get(&consonants(&words.key(at)).collect::<String>());
                for key in alike.into_iter().flatten().take(MAX_ALIKE) {
                    let name = [&usual[..word.span.start], key, &usual[word.span.end..]].concat();
                    if is_other_spelling(&name, usual)
                        && !self.differ_in_ending(&words.key(at), key)
                        && self.usage(key, key).as_ordinary_word == 0
                    {
                        others.extend(self.first_use_of_phrase(key, &name));
                    }
                }
            }
            others.retain(|(other, _)| row.names().all(|(_, name)| name != name_key(other)));
            if !others.is_empty() {
                found.push(Spellings { usual: usual.to_owned(), note: Some(row.path.clone()), others });
            }
        }
        found
    }

    /// In a language with endings, two words that start alike are taken for forms of one.
    fn differ_in_ending(&self, a: &str, b: &str) -> bool {
        self.inflection.has_endings() && self.differ_on_purpose(a, b)
    }

    /// How a phrase that has the word `key` is spelt in the first note that has it.
    fn first_use_of_phrase(&self, key: &str, phrase: &str) -> Option<(String, NotePath)> {
        let wanted = Words::read(phrase, &self.inflection).keys();
        self.notes(NameTerm::Capitalised(key)).into_iter().take(MAX_NOTES_OPENED).find_map(|note| {
            let note = self.view.record(&self.searcher.row(note).path)?;
            note.blocks().iter().find_map(|block| {
                let words = Words::read(&block.text, &self.inflection);
                let start = words.keys().windows(wanted.len()).position(|keys| keys == wanted)?;
                Some((
                    block.text[words.span_of(&(start..start + wanted.len()))].to_owned(),
                    note.path.clone(),
                ))
            })
        })
    }
}
