//! The calls in the ledger, which show that a change was recorded even where the notes do not.

use crate::engine::visibility::View;
use crate::error::Result;
use crate::markdown::words::name_key;

/// The calls that are in effect.
pub struct Recorded(Vec<PastCall>);

pub struct PastCall {
    tool: String,
    pub session: i64,
    /// The call's reason, folded. It is empty if there was none.
    pub reason: String,
    /// The call's summary, folded.
    pub summary: String,
}

impl Recorded {
    pub fn read(view: &View<'_>) -> Result<Self> {
        let mut calls = Vec::new();
        for event in view.history()?.events(None, None).filter(|event| !event.undone) {
            calls.extend(event.calls.into_iter().map(|call| PastCall {
                tool: call.tool,
                session: event.session,
                reason: call.reason.as_deref().map(name_key).unwrap_or_default(),
                summary: name_key(&call.summary),
            }));
        }
        Ok(Self(calls))
    }

    pub fn calls_of<'a>(&'a self, tool: &'a str) -> impl Iterator<Item = &'a PastCall> {
        self.0.iter().filter(move |call| call.tool == tool)
    }

    /// True if a tool was called with this sentence as its reason.
    pub fn has(&self, tool: &str, sentence: &str) -> bool {
        let reason = name_key(sentence);
        self.calls_of(tool).any(|call| call.reason == reason)
    }
}
