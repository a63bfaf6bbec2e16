//! The turns of play in the ledger: which are still in effect, in what order, and which id is free.

use rustc_hash::FxHashMap;

use super::History;
use super::undo::changes_canon;
use crate::engine::campaign::Campaign;
use crate::engine::visibility::View;
use crate::model::EventId;
use crate::storage::change::event::{END_SESSION, START_SESSION, UNDO};
use crate::storage::change::{CallRecord, Event};
use crate::storage::ledger::{self, EventHeader};

/// The transcript of the turn `12` is stored under the turn id `12/text`.
const TRANSCRIPT_SUFFIX: &str = "/text";

/// The calls of an event that start or end a session.
pub fn session_calls(event: &Event) -> impl Iterator<Item = &CallRecord> {
    event.calls.iter().filter(|call| [START_SESSION, END_SESSION].contains(&call.tool.as_str()))
}

/// True for an event that starts or ends a session, and does nothing else.
pub fn only_moves_session(event: &Event) -> bool {
    let own_calls = event.calls.iter().filter(|call| call.tool != UNDO).count();
    own_calls > 0 && session_calls(event).count() == own_calls
}

impl View<'_> {
    /// An id such as `5-13` that no turn has had. Between sessions it has the next session's number, since
    /// the turn is likely to start that session. `None` for a view from which nothing can be changed.
    pub fn next_turn_id(&self) -> Option<String> {
        let can_write = self.character().is_none() && self.as_of().is_none();
        let session = || self.now().session + i64::from(self.sessions().is_downtime());
        can_write.then(|| ledger::next_turn_id(self.campaign.root(), session()))
    }
}

impl History {
    /// True if a turn that began after this one is still in effect.
    pub fn has_later_turn(&self, campaign: &Campaign, turn: &str) -> bool {
        let mut turns: FxHashMap<&str, Vec<&EventHeader>> = FxHashMap::default();
        for header in self.in_effect() {
            if let Some(id) = &header.turn {
                turns.entry(without_suffix(id)).or_default().push(header);
            }
        }
        let Some(own_start) = turns.get(without_suffix(turn)).and_then(|own| start_of(own)) else {
            return false;
        };
        turns.iter().any(|(id, headers)| {
            start_of(headers) > Some(own_start) && self.is_turn_in_effect(campaign, id, headers)
        })
    }

    /// True if the turn is still in effect. That depends on its changes or, if it never had any, on whether
    /// its words are still in the transcript.
    fn is_turn_in_effect(&self, campaign: &Campaign, turn: &str, headers: &[&EventHeader]) -> bool {
        let is_state = |header: &EventHeader| header.turn.as_deref() == Some(turn);
        let had_changes = self.headers().iter().any(is_state);
        let counted = headers.iter().filter(|header| is_state(header) || !had_changes);
        counted.filter_map(|header| self.event(header)).any(|event| {
            (changes_canon(event) && !only_moves_session(event))
                || has_waiting_proposal(campaign, event)
                || event.saves_exchange()
        })
    }
}

fn without_suffix(turn: &str) -> &str {
    turn.strip_suffix(TRANSCRIPT_SUFFIX).unwrap_or(turn)
}

/// The id of a turn's earliest event. A replaced turn keeps its place in the order, so the events of its
/// earlier versions count too.
fn start_of<'a>(headers: &[&'a EventHeader]) -> Option<&'a EventId> {
    headers.iter().flat_map(|header| header.reverts.iter().chain([&header.id])).min()
}

/// True if the event did nothing but make proposals, and none of them has been decided.
pub fn has_waiting_proposal(campaign: &Campaign, event: &Event) -> bool {
    let mut paths = event.state_changes().map(|change| &change.note).peekable();
    !changes_canon(event)
        && paths.peek().is_some()
        && paths.all(|path| matches!(campaign.file(path), Ok(Some(_))))
}
