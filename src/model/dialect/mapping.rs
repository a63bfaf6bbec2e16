//! The settings that give a vault's own keys and words their meaning: `property_words`, `status_words`,
//! `priority_words`, `disposition_words` and `status_flags`.

use super::languages::ALIVE;
use crate::markdown::Fields;
use crate::markdown::fields::{Key, Lookup, normalised_key, same_key};
use crate::markdown::words::{name_key, same_name};
use crate::model::thread::Priority;
use crate::model::tier::Disposition;
use crate::model::{Kind, Property, Status, Vocabulary};

pub const PROPERTY_WORDS: &str = "property_words";
pub const STATUS_FLAGS: &str = "status_flags";
/// The properties that hold one of a fixed set of words, each with the setting that lists the vault's own.
pub const WORD_SETTINGS: [(Property, &str); 3] = [
    (Property::Status, "status_words"),
    (Property::Priority, "priority_words"),
    (Property::Disposition, "disposition_words"),
];
/// These properties decide who may read a note. They are only ever read from the frontmatter, under these
/// very keys.
pub const NEVER_TRANSLATED: [Property; 7] = [
    Property::Secret,
    Property::Spoiler,
    Property::Visibility,
    Property::Confidential,
    Property::Draft,
    Property::Tags,
    Property::Tag,
];

/// The note whose keys and words are being translated.
#[derive(Debug, Clone, Copy)]
pub struct Subject<'a> {
    pub kind: Kind,
    /// Its frontmatter, as it is written.
    pub fields: &'a Fields,
}

/// The notes that an entry is for.
#[derive(Debug, Clone)]
enum Scope {
    All,
    /// `for npc`
    Kind(Kind),
    /// `for iron-vault-kind=clock`
    Having(String, String),
}

/// One entry of a setting, such as `occupation=role for npc`.
#[derive(Debug, Clone)]
pub struct Entry {
    /// The vault's key or word, as the setting spells it.
    pub theirs: String,
    pub ours: String,
    pub(super) name_key: String,
    scope: Scope,
}

impl Entry {
    fn parse(text: &str) -> Option<Self> {
        let (theirs, rest) = text.split_once('=')?;
        let (ours, scope) = match rest.split_once(" for ") {
            None => (rest, Scope::All),
            Some((ours, scope)) => match scope.split_once('=') {
                Some((key, value)) => (ours, Scope::Having(key.trim().into(), value.trim().into())),
                None => (ours, Scope::Kind(Kind::from_argument(scope).ok()?)),
            },
        };
        let (theirs, ours) = (theirs.trim().to_owned(), ours.trim().to_owned());
        let is_whole = !theirs.is_empty() && !ours.is_empty();
        is_whole.then(|| Self { name_key: name_key(&theirs), theirs, ours, scope })
    }

    pub fn is_for(&self, subject: Subject<'_>) -> bool {
        match &self.scope {
            Scope::All => true,
            Scope::Kind(kind) => *kind == subject.kind,
            Scope::Having(key, value) => subject.fields.texts(key).iter().any(|text| same_name(text, value)),
        }
    }

    pub fn is_for_all(&self) -> bool {
        matches!(self.scope, Scope::All)
    }
}

/// The entries of each setting. Of two entries with one meaning, the first is the one that gets written.
#[derive(Debug, Clone, Default)]
pub struct Mapping {
    pub(super) keys: Vec<Entry>,
    pub(super) words: Vec<(Property, Entry)>,
    pub(super) flags: Vec<Entry>,
}

impl Mapping {
    pub fn has_keys(&self) -> bool {
        !self.keys.is_empty()
    }

    /// Every setting that [`Self::add`] takes.
    pub fn settings() -> impl Iterator<Item = &'static str> {
        [PROPERTY_WORDS, STATUS_FLAGS].into_iter().chain(WORD_SETTINGS.map(|(_, setting)| setting))
    }

    /// Adds an entry to a setting. A preset adds its own in the same way, after the vault's:
    /// `add("property_words", "progress=clock_filled for iron-vault-kind=clock")`.
    ///
    /// The error is what is wrong with the entry, and how to put it right.
    pub fn add(&mut self, setting: &str, text: &str) -> Result<(), (String, String)> {
        let property = WORD_SETTINGS.iter().find(|(_, name)| *name == setting).map(|(property, _)| *property);
        let (noun, example) = match property {
            Some(Property::Status) => ("status", "Morto=deceased"),
            Some(Property::Priority) => ("priority", "Hot=urgent"),
            Some(_) => ("disposition", "Smitten=ally"),
            None if setting == STATUS_FLAGS => ("status", "erledigt=resolved"),
            None => ("property", "occupation=role"),
        };
        let malformed = || (format!("`{text}` names no {noun}"), format!("write it like `{example}`"));
        let mut entry = Entry::parse(text).ok_or_else(|| {
            let (message, fix) = malformed();
            match text.rsplit_once(" for ").filter(|(pair, _)| Entry::parse(pair).is_some()) {
                Some((_, kind)) => (
                    format!("`{kind}` in `{text}` is no type of note"),
                    format!("{fix}, or `{example} for npc`"),
                ),
                None => (message, fix),
            }
        })?;
        if let Some(property) = property {
            entry.ours = built_in_meaning(property, &entry.ours).ok_or_else(malformed)?.to_owned();
            self.words.push((property, entry));
        } else if setting == STATUS_FLAGS {
            let meaning = if same_key(&entry.ours, ALIVE) {
                Some(ALIVE)
            } else {
                built_in_meaning(Property::Status, &entry.ours)
            };
            entry.ours = meaning.ok_or_else(malformed)?.to_owned();
            self.flags.push(entry);
        } else {
            let is_named = |property: &&Property| {
                same_key(&entry.ours, **property) || same_key(&entry.theirs, **property)
            };
            if let Some(property) = NEVER_TRANSLATED.iter().find(is_named) {
                let fix = "take the entry out; `secret_properties` and `secret_tags` say what is secret";
                return Err((format!("`{}` cannot go by another name", property.key()), fix.to_owned()));
            }
            entry.ours = normalised_key(&entry.ours);
            self.keys.push(entry);
        }
        Ok(())
    }
}

/// Our word for `word`, if it is ours in another spelling, or a common English word for a status.
pub(super) fn built_in_meaning(property: Property, word: &str) -> Option<&'static str> {
    match property {
        Property::Status => Status::from_word(word).map(Status::word),
        Property::Priority => Priority::parse(&name_key(word)).map(Priority::word),
        Property::Disposition => Disposition::parse(&name_key(word)).map(Disposition::word),
        _ => None,
    }
}
