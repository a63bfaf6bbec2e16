//! What a call says beside its summary: warnings, effects, follow-ups and causes.

use std::sync::Arc;

use serde_json::Value;

use super::Transaction;
use crate::engine::visibility::View;
use crate::error::{Hint, hint};
use crate::markdown::plain;
use crate::model::chronicle;
use crate::storage::change::CallRecord;
use crate::storage::change::event::Remark;
use crate::storage::ledger;

/// The code of a remark that reports an effect.
pub const EFFECT: &str = "effect";
/// How far back in the ledger a cause is looked for.
const CAUSE_SEARCH_BYTES: u64 = 256 << 10;

/// Builds a warning's text from the state of the campaign, or gives `None` if there is nothing to warn of.
type Wording = dyn Fn(&View<'_>) -> Option<String> + Send + Sync;

/// A warning that a later call of the batch may make untrue.
#[derive(Clone)]
pub(super) struct StandingWarning {
    call: usize,
    message: String,
    is_for_gm: bool,
    wording: Arc<Wording>,
}

impl Transaction {
    pub(super) fn add_remark(
        &mut self,
        code: &str,
        message: &str,
        offer: Option<(String, Value)>,
        secret: bool,
    ) {
        let remark = Remark { code: code.to_owned(), message: plain::one_line(message), offer, secret };
        if let Some(call) = self.calls.get_mut(self.flags.call)
            && !call.remarks.contains(&remark)
        {
            call.remarks.push(remark);
        }
    }

    fn remarks_are_secret(&self) -> bool {
        self.has_gm_access() || self.is_secret()
    }

    pub fn warn(&mut self, code: &str, message: String) {
        self.add_remark(code, &message, None, self.remarks_are_secret());
    }

    /// Warns of a condition that a later call may change. `wording` runs again when planning ends, so that
    /// the warning is still true after the whole batch.
    pub fn warn_while(
        &mut self,
        code: &str,
        wording: impl Fn(&View<'_>) -> Option<String> + Send + Sync + 'static,
    ) {
        let view = self.view_for_messages();
        let is_for_gm = view.is_gm();
        let Some(message) = wording(&view).map(|message| plain::one_line(&message)) else { return };
        self.warn(code, message.clone());
        let warning =
            StandingWarning { call: self.flags.call, message, is_for_gm, wording: Arc::new(wording) };
        self.standing_warnings.push_back_mut(warning);
    }

    /// Rewords or drops each warning of [`Self::warn_while`]. One that was rolled back has no remark to change.
    pub(super) fn update_standing_warnings(&mut self) {
        for warning in &std::mem::take(&mut self.standing_warnings) {
            let view = if warning.is_for_gm { self.gm_view() } else { self.narrator_view() };
            let message = (warning.wording)(&view);
            let Some(CallRecord { remarks, .. }) = self.calls.get_mut(warning.call) else { continue };
            let Some(index) = remarks.iter().position(|remark| remark.message == warning.message) else {
                continue;
            };
            match message {
                Some(message) => remarks[index].message = plain::one_line(&message),
                None => drop(remarks.remove(index)),
            }
        }
    }

    /// A warning that ends in advice, as far as the caller can follow it.
    pub fn advise(&mut self, code: &str, message: String, advice: Hint) {
        self.warn(code, Hint::from(message).and(advice).render(&self.caller));
    }

    /// Tells a narrator that text which they have just written is secret, and so is gone from their view.
    /// The warning is public though the call may be secret, since it says nothing of the text.
    pub fn warn_of_unreadable_secret(&mut self) {
        let is_deliberate = self.secrecy_requested() && !self.is_models_call;
        if self.gm || is_deliberate {
            return;
        }
        let fact = hint::tool("record_fact").flag("confidential");
        let message = Hint::from("the narrator cannot read secret text back")
            .and("to remember something that the characters do not know, use a confidential fact")
            .joined(": ", Hint::new("{}", [fact]));
        self.add_remark("unreadable-secret", &message.render(&self.caller), None, false);
    }

    /// Reports something that the call caused and its summary does not say, such as a clock that ticked.
    pub fn report_effect(&mut self, effect: String) {
        self.warn(EFFECT, effect);
    }

    /// Suggests a call to make next, which will name this event as its cause.
    pub fn suggest(&mut self, why: String, tool: &str, mut args: Value) {
        args["because"] = self.metadata.event.clone().into();
        self.add_remark("follow-up", &why, Some((tool.to_owned(), args)), self.remarks_are_secret());
    }

    /// Records the event that wrote a Chronicle line as a cause of this one, if it is recent.
    pub fn link_cause(&mut self, line: Option<&chronicle::Line>) {
        let Some(block_id) = line.and_then(|line| line.block_id.as_deref()?.split('-').next()) else {
            return;
        };
        let id_ending = block_id.to_uppercase();
        let events = ledger::recent_events_containing(self.campaign().root(), &id_ending, CAUSE_SEARCH_BYTES)
            .unwrap_or_default();
        self.because.extend(events.into_iter().map(|event| event.id).find(|id| id.ends_with(&id_ending)));
    }
}
