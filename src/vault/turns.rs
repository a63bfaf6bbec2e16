//! What `turn`, `play` and `serve` need of a vault beyond its tools.

use serde_json::{Value, json};

use super::Vault;
use crate::commands::history::undo_turns;
use crate::commands::receipt::Receipt;
use crate::commands::world::transcribe;
use crate::engine::command::CommandDefinition;
use crate::engine::command::call::{Call, DRY_RUN};
use crate::engine::review::turns::take_back_turn;
use crate::engine::transaction::Transaction;
use crate::engine::visibility::{Audience, View};
use crate::error::Result;
use crate::model::moment::Moment;

/// What a turn puts in the transcript. With no message and no reply, nothing is added.
#[derive(Clone, Copy, Default)]
pub struct Words<'a> {
    pub message: &'a str,
    pub reply: &'a str,
    /// Who gave the reply, if not the narrator.
    pub replier: Option<&'a str>,
}

impl Vault {
    pub(crate) fn now(&self) -> Moment {
        (self.options.clock)()
    }

    pub(crate) fn fresh_id(&self) -> crate::model::EventId {
        crate::storage::change::event::next_id(self.now().milliseconds(), self.options.entropy(), None)
    }

    /// Looks at the campaign as it would be with these turns taken back, as far as they can be.
    pub(crate) fn look_without<T>(
        &self,
        turns: &[&str],
        read: impl FnOnce(&View<'_>) -> Result<T>,
    ) -> Result<T> {
        self.with_campaign(|campaign, _| {
            let mut transaction = Transaction::preview(campaign.clone(), false);
            for turn in turns {
                transaction.turn = Some((*turn).to_owned());
                // A turn that cannot be taken back stays as it is.
                let _ = transaction.attempt(|transaction| take_back_turn(transaction, &[], None));
            }
            read(&self.view_of(transaction.campaign())?)
        })
    }

    /// Puts a player's message and its reply in the session's note, in place of what `turn` put there.
    pub(crate) fn transcribe(&self, turn: &str, words: Words<'_>, dry_run: bool) -> Result<Receipt> {
        let Words { message, reply, replier } = words;
        let speaker = if let Audience::Character(name) = &self.audience { Some(name) } else { None };
        let mut args = json!({"turn": turn, "speaker": speaker, "message": message, "reply": reply});
        if let Some(replier) = replier {
            args["replier"] = replier.into();
        }
        if dry_run {
            args[DRY_RUN] = true.into();
        }
        self.with_audience(Audience::Narrator).write_unlisted(&transcribe::ENTRY, &args)
    }

    /// Takes back all that these turns did and proposed, as one commit or not at all.
    pub(crate) fn undo_turns(&self, turns: &[String]) -> Result<Receipt> {
        self.write_unlisted(&undo_turns::ENTRY, &json!({"turns": turns}))
    }

    /// Runs a command that is not in the registry.
    fn write_unlisted(&self, definition: &'static CommandDefinition, args: &Value) -> Result<Receipt> {
        self.write(&Call { definition, args: args.as_object().cloned().unwrap_or_default() })
    }

    /// The same campaign, whose reads do not wait for an agent that is writing through a clone of this vault.
    /// Such a read may see half of that commit, as Obsidian may.
    pub(crate) fn reading_past_own_agents(&self) -> Self {
        Self { reads_past_own_agents: true, ..self.clone() }
    }
}
