//! What a request means, and what must change in the campaign because of it.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// What a client may say about a request in its headers. A blank value counts as none.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Hints {
    /// SillyTavern's `{{lastGenerationType}}`: `normal`, `swipe`, `regenerate`, `continue`, `impersonate` or `quiet`
    pub generation: Option<String>,
    /// The character who is to reply
    pub speaker: Option<String>,
    /// The player's name in the chat
    pub user: Option<String>,
    /// The index of the chat's last message, the greeting being 0
    pub last_message: Option<usize>,
}

/// Ties a reply to the request that it answers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RequestId(pub u64);

/// Names one recording of an exchange. An exchange that is taken back and kept again gets a new id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ExchangeId(pub u64);

impl fmt::Display for ExchangeId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}

/// Names a chat, with all its branches.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ChatId(pub u64);

/// What a request asks for.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Kind {
    /// The story's next reply, another try at the last one, or more of it
    Play,
    /// The player's latest message is a `!command`.
    Command {
        /// The line as typed, with its `!`
        text: String,
        /// True if this very message has been answered before: a swipe, or the next speaker of a group
        is_repeat: bool,
    },
    /// A title, a summary, an impersonation or a test
    #[default]
    NotPlay,
}

/// A reply that the player kept, and what it answered.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exchange {
    /// The id by which `Changes::take_back` refers to it
    pub id: ExchangeId,
    /// The chat that holds it
    pub chat: ChatId,
    /// The player's words. Empty after an empty send, and for a group's later speakers.
    pub message: String,
    /// The reply as the chat holds it, without a name prefix or a reasoning block
    pub reply: String,
    /// Who replied, in a group chat
    pub speaker: Option<String>,
    /// The player's name in the chat, if the client gave it
    pub player: Option<String>,
    /// Set when the player returns to a branch, and the client has trimmed this exchange away. It is the same
    /// as the one with this id, which was taken back. `message` and `reply` are empty: use that one's text.
    #[serde(default)]
    pub restores: Option<ExchangeId>,
}

/// What must change in the campaign: first `take_back`, then `keep`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Changes {
    /// Exchanges that were kept and do not stand any more, newest first
    pub take_back: Vec<ExchangeId>,
    /// Exchanges to record, oldest first
    pub keep: Vec<Exchange>,
}

/// Why the state was left as it is. `Display` says it to the player.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    /// The history has replies, and none of them is known.
    UnknownHistory,
    /// The request opens as a known chat does.
    NewChatOrFirstTurn,
    /// The client trimmed every reply away.
    NoHistory,
    /// The history repeats itself, so it fits a swipe as well as a new turn.
    SeveralPlaces,
    /// The oldest messages of a trimmed history are not the ones that were seen there.
    ChangeOutOfReach,
    /// Messages are missing from the middle, in the way that hiding or trimming leaves them out.
    HiddenOrDeleted,
    /// A `!command` arrived together with other new text in the player's role.
    CommandOrNote,
    /// The whole prompt is one message, with no names to tell the speakers apart.
    SingleMessage,
}

impl fmt::Display for Doubt {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::UnknownHistory => {
                "this chat is followed from here on; if the notes lack its earlier turns, `palimpsest import` adds them"
            }
            Self::NewChatOrFirstTurn => {
                "this is a new chat, or an old one taken back to an early message; the old turns stay. \
                To undo the changes of one, run `palimpsest undo --turn ID` with the id from its `Kept` line, newest first"
            }
            Self::NoHistory => "the request holds no earlier reply, so it counts as the chat's next turn",
            Self::SeveralPlaces => "the chat repeats itself, so this counts as a swipe and not as a new turn",
            Self::ChangeOutOfReach => "the oldest message in the request has changed; its turn stays as it was",
            Self::HiddenOrDeleted => "earlier messages were hidden, trimmed or deleted; their turns stay",
            Self::CommandOrNote => {
                "a command came with other new text and may be an injected note, so it was not run; send it again"
            }
            Self::SingleMessage => {
                "the prompt is a single message, so no turn is recorded; turn off prompt post-processing"
            }
        })
    }
}

/// One message of the story.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line {
    /// True for the player's words, and false for a reply
    pub is_player: bool,
    /// The text, without a name prefix or a reasoning block
    pub text: String,
}

/// What a request means.
#[derive(Debug, Clone, Default)]
pub struct Interpretation {
    /// To be passed to `Chats::served` with the reply
    pub request: RequestId,
    /// The chat that the request belongs to, unless it is not play
    pub chat: Option<ChatId>,
    /// What it asks for
    pub kind: Kind,
    /// True if it is not play because the model is to write the player's next message
    pub is_impersonation: bool,
    /// Who is to reply, in a group chat
    pub speaker: Option<String>,
    /// The character who is to reply, in any chat, if the client named them
    pub character: Option<String>,
    /// The player's name in the chat
    pub player: Option<String>,
    /// The player's words that are to be answered. Empty for an empty send.
    pub latest: String,
    /// The last few messages of the story, oldest first and `latest` included, without notes or commands
    pub recent: Vec<Line>,
    /// The indexes of the messages from the chat's first to its last. Injected notes may lie among them.
    pub history: Range<usize>,
    /// The indexes of earlier commands and their answers, ascending. The model must not see them.
    pub strip: Vec<usize>,
    /// Messages in which a command or its answer is fused with other text: the index, and the text that is left
    pub rewrite: Vec<(usize, String)>,
    /// What was unclear about the request, if anything
    pub doubt: Option<Doubt>,
    /// What must change in the campaign
    pub changes: Changes,
}
