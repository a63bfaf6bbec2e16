//! One thing that a session's prose implies, with the call that would record it.

use serde::Serialize;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use crate::markdown::words::name_key;

/// What a suggestion is about. Within a session, suggestions come in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SuggestionKind {
    /// A name that has no note.
    NewName,
    /// A name that is nearly that of a note.
    Namesake,
    /// Someone took part in the session.
    Appeared,
    /// A promise or a debt.
    Promise,
    /// Something changed hands.
    Item,
    /// Someone seems to have died.
    Death,
    /// A quest or a thread seems to be done.
    QuestDone,
    /// Days went by.
    Time,
    /// Where the party ended.
    Place,
    /// Any other change that a model found.
    Change,
}

impl Suggestion {
    /// What follows the summary to say who found it. It is empty for a cue.
    pub(crate) fn source_remark(&self) -> &'static str {
        match (self.by_model, self.unsure) {
            (false, _) => "",
            (true, false) => " (by a model)",
            (true, true) => " (by a model, unsure)",
        }
    }
}

impl SuggestionKind {
    /// A heading for the suggestions of this kind.
    pub fn title(self) -> &'static str {
        match self {
            Self::NewName => "New names",
            Self::Namesake => "Other spellings",
            Self::Appeared => "Who appeared",
            Self::Death => "Deaths",
            Self::Promise => "Promises and debts",
            Self::Item => "Things that changed hands",
            Self::QuestDone => "Quests that seem done",
            Self::Time => "Time that passed",
            Self::Place => "Where the party ended",
            Self::Change => "Changes that a model found",
        }
    }
}

/// Something that a session's notes imply and that no note records yet.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Suggestion {
    /// Eight hex digits. They depend on what is suggested, so rewording the note does not change them.
    pub id: String,
    /// What it is about.
    pub kind: SuggestionKind,
    /// The session's number.
    pub session: i64,
    /// The session note, relative to the campaign.
    pub path: String,
    /// The sentence that implies it, as plain text.
    pub sentence: String,
    /// What the call would do, in one line.
    pub summary: String,
    /// The tool that would record it, as `apply` takes it.
    pub tool: String,
    /// The tool's arguments. `reason` is the sentence, and `secret` is set if the sentence is secret.
    pub args: Value,
    /// The ids of earlier suggestions that make a note which this call names.
    pub needs: Vec<String>,
    /// True if a model found it. Then `sentence` is the model's quotation.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_model: bool,
    /// True if a model found it, and a person must decide even under `policy: solo`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unsure: bool,
}

/// The id of the suggestion of this kind about `subject`.
pub fn id_of(kind: SuggestionKind, subject: &str) -> String {
    let key = format!("{} {}", serde_json::json!(kind), name_key(subject));
    format!("{:08x}", xxh3_64(key.as_bytes()) as u32)
}
