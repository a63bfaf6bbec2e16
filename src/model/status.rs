//! Whether someone or something is still in play.

use super::vocabulary::vocabulary;
use super::{Kind, Vocabulary};
use crate::markdown::words::name_key;

vocabulary! {
    /// A note's standing in the story.
    Status {
        Active "active", Inactive "inactive", Deceased "deceased", Destroyed "destroyed",
        Rescued "rescued", Unknown "unknown", Retired "retired", Dormant "dormant",
        Resolved "resolved", Failed "failed",
    }
}

impl Status {
    /// The status that a word or a common synonym means. A remark after the word is ignored, so
    /// `Dead (session 3)` is deceased.
    pub(crate) fn from_word(word: &str) -> Option<Self> {
        let before_remark = word.split(['(', ',', '—']).next().unwrap_or_default();
        Self::from_name_key(&name_key(word)).or_else(|| Self::from_name_key(&name_key(before_remark)))
    }

    fn from_name_key(key: &str) -> Option<Self> {
        match key {
            "alive" | "living" | "open" | "ongoing" | "in progress" => Some(Self::Active),
            "dead" | "killed" | "slain" => Some(Self::Deceased),
            "missing" => Some(Self::Unknown),
            "complete" | "completed" | "done" | "closed" | "finished" => Some(Self::Resolved),
            "abandoned" => Some(Self::Failed),
            "paused" | "on hold" => Some(Self::Dormant),
            _ => Self::parse(key),
        }
    }

    /// The statuses that a command may give to a note of this type.
    pub(crate) fn allowed(kind: Kind) -> &'static [Self] {
        use Status::*;
        if Kind::CLOCKED.contains(&kind) {
            &[Active, Dormant, Resolved, Failed]
        } else if kind == Kind::Front {
            Self::ALL
        } else {
            &[Active, Inactive, Deceased, Destroyed, Rescued, Unknown, Retired]
        }
    }

    /// The words to put after a name. A bare "unknown" there would read as "no one knows who this is".
    pub(crate) fn label(self, kind: Kind) -> &'static str {
        match self {
            Self::Unknown if kind.is_person() || kind == Kind::Item => "whereabouts unknown",
            Self::Unknown => "status unknown",
            _ => self.word(),
        }
    }

    /// True if dead or destroyed.
    pub(crate) fn is_gone(self) -> bool {
        matches!(self, Self::Deceased | Self::Destroyed)
    }

    /// True if taking part in the story at present.
    pub(crate) fn is_live(self) -> bool {
        matches!(self, Self::Active | Self::Rescued)
    }

    /// True for a thread that has ended, whatever its outcome.
    pub(crate) fn is_closed(self) -> bool {
        matches!(self, Self::Resolved | Self::Failed | Self::Retired) || self.is_gone()
    }
}
