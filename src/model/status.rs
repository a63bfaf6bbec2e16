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
    pub fn from_word(word: &str) -> Option<Self> {
        let key = name_key(word);
        let known = |word: &str| match word {
            "alive" | "living" | "open" | "ongoing" | "in progress" => Some(Self::Active),
            "dead" | "killed" | "slain" => Some(Self::Deceased),
            "missing" => Some(Self::Unknown),
            "complete" | "completed" | "done" | "closed" | "finished" => Some(Self::Resolved),
            "abandoned" => Some(Self::Failed),
            "paused" | "on hold" => Some(Self::Dormant),
            _ => Self::parse(word),
        };
        // "Dead (session 3)" is dead.
        known(&key).or_else(|| known(&name_key(word.split(['(', ',', '—']).next()?)))
    }

    /// The statuses that a tool may give to a note of this type.
    pub fn allowed(kind: Kind) -> &'static [Self] {
        use Status::*;
        match kind {
            _ if Kind::CLOCKED.contains(&kind) => &[Active, Dormant, Resolved, Failed],
            Kind::Front => Self::ALL,
            _ => &[Active, Inactive, Deceased, Destroyed, Rescued, Unknown, Retired],
        }
    }

    /// Dead or destroyed.
    pub fn is_gone(self) -> bool {
        matches!(self, Self::Deceased | Self::Destroyed)
    }

    /// In play now.
    pub fn is_live(self) -> bool {
        matches!(self, Self::Active | Self::Rescued)
    }

    /// Of a thread: settled for good or ill.
    pub fn is_closed(self) -> bool {
        matches!(self, Self::Resolved | Self::Failed | Self::Retired) || self.is_gone()
    }
}
