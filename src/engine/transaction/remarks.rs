//! What a call says beside its summary: warnings, effects, follow-ups and causes.

use serde_json::Value;

use super::Transaction;
use crate::model::chronicle;
use crate::storage::change::event::Remark;
use crate::storage::ledger;

impl Transaction {
    pub(in crate::engine) fn remark(
        &mut self,
        code: &str,
        message: String,
        offer: Option<(String, Value)>,
        secret: bool,
    ) {
        let remark = Remark {
            code: code.to_owned(),
            message: crate::markdown::plain::one_line(&message),
            offer,
            secret,
        };
        if let Some(call) = self.calls.get_mut(self.flags.call).filter(|call| !call.remarks.contains(&remark))
        {
            call.remarks.push(remark);
        }
    }

    pub fn warn(&mut self, code: &str, message: String) {
        self.remark(code, message, None, self.flags.unseen || self.is_secret());
    }

    /// Reports something that came of the call, beyond its summary.
    pub fn report_effect(&mut self, effect: String) {
        self.warn("effect", effect);
    }

    /// Offers a call that may be worth making next, with this event for its cause.
    pub fn suggest(&mut self, why: String, tool: &str, mut args: Value) {
        args["because"] = self.metadata.event.clone().into();
        self.remark("follow-up", why, Some((tool.to_owned(), args)), self.flags.unseen || self.is_secret());
    }

    /// Links the event that wrote a Chronicle line as a cause of this one, if it is recent.
    pub fn link_cause(&mut self, line: Option<&chronicle::Line>) {
        let Some(block) = line.and_then(|line| line.block.as_deref()?.split('-').next()) else { return };
        let ending = block.to_uppercase();
        let events = ledger::recent_holding(self.campaign.root(), &ending, 256 << 10).unwrap_or_default();
        self.because.extend(events.into_iter().map(|event| event.id).find(|id| id.ends_with(&ending)));
    }
}
