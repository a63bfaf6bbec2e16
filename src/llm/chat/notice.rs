//! What a chat game reports to whoever runs it.

use std::time::Duration;

use super::brief::BriefReport;
use super::matching::Doubt;
use crate::commands::receipt::Receipt;
use crate::error::Error;
use crate::llm::receipt::TurnReceipt;

/// Something that happened in a chat game. A `turn` is an id that `turn show` takes.
#[derive(Debug)]
pub enum Notice {
    /// A request went to the model with a brief.
    Briefed(BriefReport),
    /// A request could not be placed in a chat, so the state was left as it is.
    CannotTell(Doubt),
    /// A turn came after the end of a session.
    SessionStarted(Box<Receipt>),
    /// A kept turn has been read, and its changes are committed.
    Read {
        turn: String,
        /// The first words of the player's message, or of the reply if there was none.
        opening: String,
        receipt: Box<TurnReceipt>,
        /// True if an earlier reading of the same turn was used, and no model was asked.
        is_reused: bool,
    },
    /// A kept turn has the message that an imported chat ends with, as after a swipe of that chat's last reply.
    AlsoImported { opening: String, path: String },
    /// A turn is out of the transcript and the state.
    TakenBack { turn: String, opening: String },
    /// A turn has left the chat, and its changes could not be undone.
    StateKept { turn: String, opening: String, why: Error },
    /// Taking turns back left something that a person had edited. The warning says what and where.
    EditKept { warning: String },
    /// Without `retry_in`, the turn is passed over until `!update` or the next start. If the review policy
    /// forbids every change, it is not tried again.
    ReaderFailed { turn: String, error: Error, retry_in: Option<Duration> },
    /// The transcript, or the memory of the chats, could not be written or read. The error says what follows.
    Trouble(Error),
}
