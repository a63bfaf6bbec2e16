//! Where in the ledger a session ends.

use rustc_hash::FxHashSet;

use crate::engine::history::History;
use crate::model::EventId;
use crate::storage::change::Event;
use crate::storage::change::event::END_SESSION;

/// Divides the ledger into what had happened by the end of a session, and what had not.
pub struct Cutoff<'a> {
    pub history: &'a History,
    pub session: i64,
    /// The `end-session` that closed it, if one did.
    pub ending: Option<&'a Event>,
    /// Events after the cutoff, including undos. An event of session 3 that was undone in session 5
    /// still applies as of session 3.
    pub later_events: FxHashSet<EventId>,
}

impl<'a> Cutoff<'a> {
    pub fn at_end_of(history: &'a History, session: i64) -> Self {
        let ending = history
            .in_effect()
            .rev()
            .filter(|header| header.session == session)
            .filter_map(|header| history.event(header))
            .find(|event| event.calls.iter().any(|call| call.tool == END_SESSION));
        let last_kept = match ending {
            Some(ending) => history.position(&ending.id),
            None => history.headers().iter().rposition(|header| header.session <= session),
        };
        let after = &history.headers()[last_kept.map_or(0, |position| position + 1)..];
        // A merge of two branches can put a later session's event before the cutoff.
        let out_of_order = history.in_effect().filter(|header| header.session > session);
        let later_events = after.iter().chain(out_of_order).map(|header| header.id.clone()).collect();
        Self { history, session, ending, later_events }
    }

    /// The events between the session's end and the start of the next.
    pub fn downtime(&self) -> impl Iterator<Item = &'a EventId> {
        let of_session = self.history.headers().iter().filter(|header| header.session == self.session);
        of_session.map(|header| &header.id).filter(|id| self.later_events.contains(*id))
    }

    /// Whether the line with this block id was written after the cutoff. `None` if no event wrote it.
    pub fn is_line_later(&self, block_id: &str) -> Option<bool> {
        let [header] = self.history.headers_matching(block_id)[..] else { return None };
        Some(self.later_events.contains(&header.id))
    }
}
