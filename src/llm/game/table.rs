//! A campaign as a game holds it, in the terminal or in a chat program: who may do what, the transcript and
//! the sessions.

use crate::commands::receipt::Receipt;
use crate::commands::world::end_session::EndSession;
use crate::commands::world::start_session::StartSession;
use crate::engine::visibility::Audience;
use crate::error::{Caller, Code, Error, Result};
use crate::llm::briefing;
use crate::llm::turn::Turn;
use crate::vault::Vault;
use crate::vault::turns::Words;

#[derive(Clone)]
pub struct Table {
    /// For what the models do, which the review policy binds. It never has the GM's view.
    pub vault: Vault,
    /// For what the player decides, in the narrator's view.
    pub player: Vault,
}

impl Table {
    /// `vault` is the player's own. If it is an agent's, no proposal can be decided.
    pub fn new(vault: &Vault) -> Self {
        let player = vault.with_audience(Audience::Narrator);
        let vault = if matches!(vault.audience(), Audience::Gm) { &player } else { vault };
        Self { vault: vault.for_agent().for_caller(Caller::Reader), player }
    }

    pub fn player_name(&self) -> Result<Option<String>> {
        self.vault.with_view(|view| Ok(briefing::player_name(view)))
    }

    /// Puts a turn's text in the transcript in the session's note, in place of what the turn had there.
    pub fn transcribe(&self, turn: &Turn) -> Result<()> {
        let words = Words { message: &turn.message, reply: turn.reply(), replier: turn.speaker.as_deref() };
        self.vault.transcribe(&turn.transcript_id(), words, false).map(drop)
    }

    /// True if a dry run with harmless words succeeds. That shows whether a refusal was caused by a turn's
    /// own text.
    pub fn can_transcribe(&self) -> bool {
        let words = Words { message: "Hello.", reply: "Hello.", replier: None };
        self.vault.transcribe("trial/text", words, true).is_ok()
    }

    /// Takes a turn's text out of the transcript.
    pub fn strike(&self, turn: &Turn) -> Result<Receipt> {
        self.vault.transcribe(&turn.transcript_id(), Words::default(), false)
    }

    /// The number of the session that is running, or that ended last.
    pub fn session(&self) -> Result<i64> {
        self.player.with_view(|view| Ok(view.now().session))
    }

    pub fn has_session_ended(&self) -> Result<bool> {
        self.player.with_view(|view| Ok(view.sessions().is_downtime()))
    }

    /// Fails unless the turn's session is still running. The turns of any other session cannot be changed.
    pub fn ensure_is_of_running_session(&self, turn: &Turn) -> Result<()> {
        if self.has_session_ended()? || self.session()? != turn.session {
            let message = format!("the turn was played in session {}, which has ended", turn.session);
            return Err(Error::new(Code::RuledOut, message).with_hint("play on from here"));
        }
        Ok(())
    }

    pub fn start_session(&self) -> Result<Receipt> {
        self.player.run(StartSession::default())
    }

    pub fn ensure_session_is_running(&self) -> Result<()> {
        if self.has_session_ended()? {
            return Err(Error::new(Code::RuledOut, "the session has ended already")
                .with_hint("your next message starts a new one"));
        }
        Ok(())
    }

    /// `summary` may be empty.
    pub fn end_session(&self, summary: String) -> Result<Receipt> {
        self.player.run(EndSession { summary: Some(summary), ..EndSession::default() })
    }
}
