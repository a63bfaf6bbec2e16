//! What `turn` and `play` need of a vault beyond its tools.

use serde_json::json;

use super::Vault;
use crate::commands::world::transcribe;
use crate::engine::command::call::Call;
use crate::engine::review::turns::take_back_turn;
use crate::engine::transaction::Transaction;
use crate::engine::visibility::{Audience, View};
use crate::error::Result;
use crate::model::moment::Moment;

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
    pub(crate) fn transcribe(&self, turn: &str, exchange: Option<(&str, &str)>) -> Result<()> {
        let (message, reply) = exchange.unwrap_or_default();
        let speaker = if let Audience::Character(name) = &self.audience { Some(name) } else { None };
        let args = json!({"turn": turn, "speaker": speaker, "message": message, "reply": reply});
        self.with_audience(Audience::Narrator)
            .write(&Call {
                definition: &transcribe::ENTRY,
                args: args.as_object().cloned().unwrap_or_default(),
            })
            .map(drop)
    }
}
