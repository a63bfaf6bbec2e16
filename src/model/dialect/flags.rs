//! Properties that give a status as yes or no, such as `complete: true`, `deceased: no` and `active: false`.

use serde_json::Value;

use super::languages::{self, ALIVE, FLAG};
use super::mapping::Subject;
use crate::markdown::fields::{self, Key};
use crate::markdown::words::same_name;
use crate::model::{Kind, Property, Settings, Status, Vocabulary};

/// A longer value is not looked up as a word for yes or no.
const MAX_FLAG_BYTES: usize = 12;

/// What a flag says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flag {
    /// The note has this status if the flag is true.
    Is(Status),
    /// The person is dead if the flag is false.
    Alive,
    /// The note is dormant or inactive if the flag is false.
    Active,
}

impl Flag {
    fn with_meaning(meaning: &str) -> Option<Self> {
        if meaning == ALIVE {
            return Some(Self::Alive);
        }
        Status::parse(meaning)
            .map(|status| if status == Status::Active { Self::Active } else { Self::Is(status) })
    }

    /// What `status_flags` calls it.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Is(status) => status.word(),
            Self::Alive => ALIVE,
            Self::Active => Status::Active.word(),
        }
    }

    /// The flag's value in a note with this status.
    pub fn value_for(self, status: Status) -> bool {
        match self {
            Self::Is(meant) => meant == status,
            Self::Alive => !status.is_gone(),
            Self::Active => status.is_live(),
        }
    }

    /// The status that the flag gives to a note of this type, unless it leaves the note in play.
    pub fn status(self, value: bool, kind: Kind) -> Option<Status> {
        match (self, value) {
            (Self::Is(status), true) => Some(status),
            (Self::Alive, false) => Some(Status::Deceased),
            (Self::Active, false) if Kind::CLOCKED.contains(&kind) || kind == Kind::Front => {
                Some(Status::Dormant)
            }
            (Self::Active, false) => Some(Status::Inactive),
            _ => None,
        }
    }

    /// False for `complete` on a person, and for `deceased` on a quest.
    fn suits(self, kind: Kind) -> bool {
        match self {
            Self::Is(Status::Deceased) | Self::Alive => kind.is_person(),
            Self::Is(status) => Status::allowed(kind).contains(&status),
            Self::Active => true,
        }
    }
}

/// A boolean, or a word for yes or no in any known language.
pub fn yes_or_no(value: &Value) -> Option<bool> {
    if value.as_str().is_some_and(|text| text.len() > MAX_FLAG_BYTES) {
        return None;
    }
    fields::flag(value).or_else(|| match value.as_str()?.trim() {
        "✅" | "✔" | "✔️" | "☑" | "[x]" => Some(true),
        "❌" | "☐" | "[ ]" => Some(false),
        word => languages::meaning(FLAG, word).map(|meaning| meaning == "true"),
    })
}

impl Settings {
    /// The flag that this key stands for when its value is yes or no. Besides the keys in `status_flags`, any
    /// word for a closed status is a flag (`done`, `tot`), and so is a language's usual word for alive or
    /// active.
    pub fn flag_named(&self, key: &str, subject: Subject<'_>) -> Option<Flag> {
        if self.secrets.is_secret_property(key) {
            return None;
        }
        let mut entries = self.mapping.flags.iter();
        if let Some(entry) = entries.find(|entry| same_name(&entry.theirs, key) && entry.is_for(subject)) {
            return Flag::with_meaning(&entry.ours);
        }
        let key = self.our_key(key, subject).unwrap_or(key);
        if matches!(Property::parse(key), Some(Property::Complete | Property::Completed)) {
            return Some(Flag::Is(Status::Resolved));
        }
        if matches!(Property::parse(key), Some(Property::Dead | Property::Deceased)) {
            return Some(Flag::Is(Status::Deceased));
        }
        let group = Property::Status.key();
        let key = key.strip_prefix("is_").or(key.strip_prefix("is-")).unwrap_or(key);
        let is_usual = |word: &&languages::Word| {
            languages::usual_word(word.language, group, word.meaning).is_some_and(|usual| {
                usual.feminine.unwrap_or(usual.text) == word.feminine.unwrap_or(word.text)
            })
        };
        let flag = match self.status_of_word(key)? {
            Status::Active => Flag::with_meaning(languages::find(group, key).find(is_usual)?.meaning)?,
            status if status.is_closed() => Flag::Is(status),
            _ => return None,
        };
        let is_in_story =
            !matches!(subject.kind, Kind::Note | Kind::Index | Kind::Session | Kind::Scene | Kind::Mode);
        (is_in_story && flag.suits(subject.kind)).then_some(flag)
    }

    /// The flags that `status_flags` lists for a note like `subject`, each with its key.
    pub fn listed_flags<'a>(&'a self, subject: Subject<'a>) -> impl Iterator<Item = (&'a str, Flag)> {
        let entries = self.mapping.flags.iter().filter(move |entry| entry.is_for(subject));
        let public = entries.filter(|entry| !self.secrets.is_secret_property(&entry.theirs));
        let flags =
            public.filter_map(|entry| Some((entry.theirs.as_str(), Flag::with_meaning(&entry.ours)?)));
        flags.filter(move |(_, flag)| flag.suits(subject.kind))
    }
}
