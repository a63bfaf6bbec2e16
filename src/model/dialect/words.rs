//! Translates one key or one word, from the vault's to ours and back.

use super::languages::{self, ALIVE, ENGLISH, KEY, Word};
use super::mapping::{Entry, Subject, WORD_SETTINGS, built_in_meaning};
use super::struck::standing;
use crate::markdown::fields::{Key, Lookup, same_key};
use crate::markdown::words::{name_key, same_name};
use crate::model::{Kind, Property, Settings, Status, Vocabulary, iron_vault};

/// The key and the old word that a new value will replace. They show which language to write in.
#[derive(Debug, Clone, Copy, Default)]
pub struct Replaced<'a> {
    pub key: &'a str,
    pub word: &'a str,
}

/// The property with this key, if it holds one of a fixed set of words.
pub fn word_property(key: &str) -> Option<Property> {
    WORD_SETTINGS.iter().map(|(property, _)| *property).find(|property| same_key(*property, key))
}

/// Splits `Dead (session 3)` into `Dead` and ` (session 3)`.
pub fn split_remark(text: &str) -> (&str, &str) {
    let starts = [text.find(['(', ',', ';', '—', '–', '（', '，']), text.find(" - "), text.find(". ")];
    let word = text[..starts.into_iter().flatten().min().unwrap_or(text.len())].trim_end();
    text.split_at(word.len())
}

impl Settings {
    /// Our name for a key that the vault has its own name for: `role` for `occupation`, `status` for `Estado`.
    /// Returns `None` for any other key. A secret property is never translated.
    pub fn our_key(&self, key: &str, subject: Subject<'_>) -> Option<&str> {
        let mut entries = self.mapping.keys.iter();
        let listed = entries.find(|entry| same_name(&entry.theirs, key) && entry.is_for(subject));
        let ours = listed
            .map(|entry| entry.ours.as_str())
            .or_else(|| iron_vault::our_key(key, subject.fields))
            .or_else(|| built_in_key(key, subject))?;
        (!same_key(ours, key) && self.are_public([key, ours])).then_some(ours)
    }

    /// The key under which a note gets one of our properties that it does not have yet: `occupation` for
    /// `role`, if `property_words` says so, and otherwise the key itself.
    pub fn their_key<'a>(&'a self, key: &'a str, subject: Subject<'_>) -> &'a str {
        let entries = self.mapping.keys.iter().filter(|entry| same_key(&entry.ours, key));
        let usable = entries.filter(|entry| self.are_public([key, &entry.theirs]));
        let listed = || narrowest(usable, subject).map_or(key, |entry| &entry.theirs);
        iron_vault::their_key(key, subject.fields).unwrap_or_else(listed)
    }

    fn are_public(&self, keys: [&str; 2]) -> bool {
        !keys.iter().any(|key| self.secrets.is_secret_property(key))
    }

    /// Our word for a status, a priority or a disposition: `deceased` for `Muerta` or `💀 Dead (session 3)`.
    /// The vault's own words come before the built-in ones.
    pub fn our_word(&self, property: Property, word: &str) -> Option<&str> {
        let meaning_of = |word: &str| {
            let key = name_key(word);
            let mut entries = self.words_for(property);
            let listed = entries.find(|entry| entry.name_key == key).map(|entry| entry.ours.as_str());
            listed
                .or_else(|| built_in_meaning(property, &key))
                .or_else(|| languages::meaning(property.key(), &key))
        };
        let word = standing(word);
        let meaning = meaning_of(word).or_else(|| meaning_of(split_remark(word).0))?;
        Some(if meaning == ALIVE { Status::Active.word() } else { meaning })
    }

    /// The vault's word for one of ours. That is the one in the settings; or else the one in the language of
    /// what it replaces (`muerta` in place of `viva`); or else ours.
    pub fn their_word(
        &self,
        property: Property,
        ours: &str,
        subject: Subject<'_>,
        replaced: Replaced<'_>,
    ) -> String {
        let group = property.key();
        let old = self.likeliest(languages::find(group, split_remark(replaced.word).0), replaced.key);
        let in_old_gender = |word: &Word| word.feminine.filter(|_| old.is_some_and(Word::is_feminine));
        let is_person = subject.kind.is_person();
        // `Vivo=active` does not suit a quest, and `Open=active` does not suit a person.
        let suits = |entry: &&Entry| {
            let is_alive = languages::meaning(group, &entry.theirs) == Some(ALIVE);
            let is_known = languages::meaning(group, &entry.theirs)
                .or(built_in_meaning(property, &entry.theirs))
                .is_some();
            ours != Status::Active.word() || !entry.is_for_all() || !is_known || is_alive == is_person
        };
        let entries = self.words_for(property).filter(|entry| entry.ours == ours).filter(suits);
        if let Some(entry) = narrowest(entries, subject) {
            let feminine = languages::find(group, &entry.theirs).find_map(in_old_gender);
            return feminine.map_or_else(|| entry.theirs.clone(), |word| cased_like(word, &entry.theirs));
        }
        let is_old_english = old.is_none() && built_in_meaning(property, replaced.word).is_some();
        let key_word = || {
            self.likeliest(languages::find(KEY, replaced.key), "")
                .filter(|_| !same_key(replaced.key, property))
        };
        let language =
            old.or_else(|| if is_old_english { None } else { key_word() }).map(|word| word.language);
        let meaning = if is_person && ours == Status::Active.word() { ALIVE } else { ours };
        let foreign = language.filter(|language| *language != ENGLISH);
        let word = foreign.and_then(|language| languages::usual_word(language, group, meaning));
        word.map_or(ours, |word| in_old_gender(word).unwrap_or(word.text)).to_owned()
    }

    /// The word in a value, if it would do for every note with that meaning: `Muerto` for `💀 Muerta (day 3)`.
    /// "Murdered" and "abandoned" would not, since they say more than deceased and failed.
    pub fn general_word(&self, property: Property, text: &str) -> Option<String> {
        let word = split_remark(standing(text)).0.trim_matches(|c: char| !c.is_alphanumeric());
        let known = self.likeliest(languages::find(property.key(), word), "");
        let usual = known.and_then(|known| languages::usual_word(known.language, known.group, known.meaning));
        if let Some((known, usual)) = known.zip(usual).filter(|(known, _)| known.is_feminine()) {
            return (known.feminine == usual.feminine).then(|| cased_like(usual.text, word));
        }
        let is_general = property != Property::Status
            || matches!(self.status_of_word(word)?, Status::Active | Status::Resolved)
            || ["dead", "paused", "on hold"].iter().any(|other| same_name(other, word))
            || usual.is_some_and(|usual| same_name(usual.text, word));
        is_general.then(|| word.to_owned())
    }

    /// True if a setting has an entry for this word, given as a name key, that applies to `subject`.
    pub fn lists(&self, setting: &str, word: &str, subject: Subject<'_>) -> bool {
        let is_listed = |entry: &Entry| entry.name_key == word && entry.is_for(subject);
        match WORD_SETTINGS.iter().find(|(_, name)| *name == setting) {
            Some((property, _)) => self.words_for(*property).any(is_listed),
            None => self.mapping.keys.iter().chain(&self.mapping.flags).any(is_listed),
        }
    }

    /// Of the words that several languages spell alike, the one in the vault's language, or else in `key`'s.
    pub(super) fn likeliest(
        &self,
        words: impl Iterator<Item = &'static Word>,
        key: &str,
    ) -> Option<&'static Word> {
        words.min_by_key(|word| {
            let has_key = languages::find(KEY, key).any(|other| other.language == word.language);
            let is_vault_language =
                word.language == self.language && (word.language != ENGLISH || word_property(key).is_some());
            (!is_vault_language, !has_key)
        })
    }

    fn words_for(&self, property: Property) -> impl Iterator<Item = &Entry> {
        self.mapping.words.iter().filter(move |(other, _)| *other == property).map(|(_, entry)| entry)
    }
}

/// Our name for a key in `languages.txt`. A place's `equipment` is not an inventory, and `coins` gives way to
/// `gp`.
fn built_in_key(key: &str, subject: Subject<'_>) -> Option<&'static str> {
    let word = languages::find(KEY, key).next()?;
    let is_beside_gp =
        || word.meaning == Property::Gold.key() && !subject.fields.list(Property::Gp).is_empty();
    let is_other = word.language == ENGLISH && (!Kind::ACTORS.contains(&subject.kind) || is_beside_gp());
    (!is_other).then_some(word.meaning)
}

/// The first entry whose `for` clause matches `subject`, or else the first that is for all notes.
fn narrowest<'a>(entries: impl Iterator<Item = &'a Entry>, subject: Subject<'_>) -> Option<&'a Entry> {
    entries.filter(|entry| entry.is_for(subject)).min_by_key(|entry| entry.is_for_all())
}

/// `word` in capitals, or with a capital first letter, if `model` is written so.
pub fn cased_like(word: &str, model: &str) -> String {
    let mut letters = model.chars().filter(|c| c.is_alphabetic());
    if !letters.next().is_some_and(char::is_uppercase) {
        return word.to_owned();
    }
    if letters.clone().next().is_some() && letters.all(char::is_uppercase) {
        return word.to_uppercase();
    }
    let mut chars = word.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}
