//! Under `policy: solo`, tells the player of each change that `automatic` would have held back.

use super::rules::WaitReason;
use crate::engine::transaction::Transaction;
use crate::error::{Hint, hint};

impl WaitReason {
    /// True if a call waits for this reason even in a solo game. Those are the rules that guard something other
    /// than the story: the player's limits, and secrets from an agent that was not trusted with them.
    pub(super) fn holds_in_solo(self, agent_sees_secrets: bool) -> bool {
        self == Self::LimitsChange || (self == Self::SecrecyChanges && !agent_sees_secrets)
    }

    fn past_tense(self) -> Option<&'static str> {
        Some(match self {
            Self::SecrecyChanges => "something came out of hiding, or went into it",
            Self::ConfidenceSpreads => "a confidential fact came out",
            Self::ViewWidens => "a character sees more of the notes",
            Self::AnonymousArrival => "someone anonymous arrived",
            Self::Death => "someone died",
            Self::TierJump => "a tier moved by two or more",
            Self::LongTimeSkip => "over a week passed",
            Self::ProseReplaced => "a person's prose was replaced",
            _ => return None,
        })
    }
}

/// Adds a line to the receipt of the call that was planned last.
pub fn tell_player(transaction: &mut Transaction, reasons: &[WaitReason]) {
    let mut done: Vec<&str> = reasons.iter().filter_map(|reason| reason.past_tense()).collect();
    done.dedup();
    if done.is_empty() {
        return;
    }
    let mut notice = format!("Applied without asking: {}.", done.join("; "));
    if !transaction.metadata.is_dry_run {
        let undo = Hint::new(
            "{} takes it back.",
            [hint::tool("undo").on("event", transaction.metadata.event.short())],
        );
        notice = Hint::from(notice).joined(" ", undo).render(&transaction.caller);
    }
    transaction.for_last_call(|transaction| transaction.report_effect(notice));
}
