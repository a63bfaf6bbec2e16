//! What `turn` and `play` need of a vault beyond its tools.

use serde_json::json;

use super::Vault;
use crate::draft::Draft;
use crate::error::Result;
use crate::moment::Moment;
use crate::registry::call::Call;
use crate::registry::{self, transcribe};
use crate::view::{Audience, View};

impl Vault {
    pub(crate) fn now(&self) -> Moment {
        (self.options.clock)()
    }

    pub(crate) fn fresh_id(&self) -> String {
        crate::change::event::next_id(self.now().milliseconds(), self.options.entropy(), None)
    }

    /// Looks at the campaign as it would be with these turns taken back, as far as they can be.
    pub(crate) fn look_without<T>(
        &self,
        turns: &[&str],
        read: impl FnOnce(&View<'_>) -> Result<T>,
    ) -> Result<T> {
        self.with_campaign(|campaign, _| {
            let mut draft = Draft::rehearsal(campaign.clone(), false);
            for turn in turns {
                let mut trial = draft.clone();
                trial.turn = Some((*turn).to_owned());
                if registry::take_back_turn(&mut trial, |_| true, "").is_ok() {
                    draft = trial;
                }
            }
            read(&self.view_of(draft.campaign())?)
        })
    }

    /// Puts a player's message and its reply in the session's note, in place of what `turn` put there.
    pub(crate) fn transcribe(&self, turn: &str, words: Option<(&str, &str)>) -> Result<()> {
        let (message, reply) = words.unwrap_or_default();
        let speaker = if let Audience::Character(name) = &self.audience { Some(name) } else { None };
        let args = json!({"turn": turn, "speaker": speaker, "message": message, "reply": reply});
        self.with_audience(Audience::Narrator)
            .write(&Call { entry: &transcribe::ENTRY, args: args.as_object().cloned().unwrap_or_default() })
            .map(drop)
    }
}
