//! Takes back what a turn did, so that a new version can replace it. A session stays started or ended.

use serde_json::{Value, json};

use super::proposal::Proposal;
use super::rules::WaitReason;
use crate::engine::campaign::Campaign;
use crate::engine::command::call::{Call, REASON, SECRET, UNSURE};
use crate::engine::history::History;
use crate::engine::history::turns::{has_waiting_proposal, only_moves_session, session_calls};
use crate::engine::history::undo::{UndoScope, changes_canon, undo};
use crate::engine::transaction::Transaction;
use crate::error::{Caller, Code, Error, Hint, Result, hint};
use crate::model::EventId;
use crate::model::settings::Policy;
use crate::storage::change::event::{END_SESSION, START_SESSION, UNDO};
use crate::storage::change::{Actor, CallRecord, Event};
use crate::storage::ledger;

/// The events of the transaction's turn that are still in effect.
pub struct EarlierVersion {
    turn: String,
    history: History,
    events: Vec<Event>,
}

/// Takes back what the transaction's turn did before, for `new_calls` to replace it. The event that made the
/// proposal at the path `spared` stays.
pub fn take_back_turn(transaction: &mut Transaction, new_calls: &[Call], spared: Option<&str>) -> Result<()> {
    let Some(mut earlier) = EarlierVersion::find(transaction)? else { return Ok(()) };
    earlier.keep_session_events(new_calls);
    match spared {
        Some(path) => earlier.events.retain(|event| event.direct_changes().all(|change| change.note != path)),
        None => earlier.ensure_is_of_this_session(transaction)?,
    }
    earlier.undo(transaction)
}

impl EarlierVersion {
    /// Returns `None` if the transaction has no turn, or one that is new.
    pub fn find(transaction: &Transaction) -> Result<Option<Self>> {
        let Some(turn) = transaction.turn.clone() else { return Ok(None) };
        let root = transaction.campaign().root();
        if ledger::recent_events_containing(root, &format!("\"turn\":{}", json!(turn)), u64::MAX)?.is_empty()
        {
            return Ok(None);
        }
        let history = History::load(root)?;
        let events = history.events_of_turn(&turn).into_iter().cloned().collect();
        Ok(Some(Self { turn, history, events }))
    }

    /// True if `apply` has put the turn's words in the transcript.
    pub fn has_words(&self) -> bool {
        self.events.iter().any(Event::saves_exchange)
    }

    /// Makes way for `calls`, the new version from `batch`. If the new version must wait for the GM, this
    /// returns the reason, and takes back nothing but proposals. `policy` is `None` for a person.
    pub fn replace(
        mut self,
        transaction: &mut Transaction,
        batch: &Call,
        calls: &mut Vec<Call>,
        policy: Option<Policy>,
    ) -> Result<Option<WaitReason>> {
        self.repeat_session_calls(batch, calls)?;
        self.keep_session_events(calls);
        self.ensure_is_of_this_session(transaction)?;
        let reason = policy.and_then(|policy| self.reason_to_wait(transaction, policy));
        if reason.is_some() {
            self.events.retain(|event| {
                has_waiting_proposal(transaction.campaign(), event) && !event.saves_exchange()
            });
        }
        if reason == Some(WaitReason::ReplacesEarlierTurn) {
            // The id may have been reused by mistake, so what the turn itself proposed stays too.
            self.events.retain(|event| is_waiting_replacement(transaction.campaign(), event));
        }
        self.undo(transaction)?;
        Ok(reason)
    }

    fn reason_to_wait(&self, transaction: &Transaction, policy: Policy) -> Option<WaitReason> {
        let campaign = transaction.campaign();
        let stands = |event: &Event| changes_canon(event) || has_waiting_proposal(campaign, event);
        if (self.has_words() || self.events.iter().any(stands))
            && self.history.has_later_turn(campaign, &self.turn)
        {
            return Some(WaitReason::ReplacesEarlierTurn);
        }
        let is_the_agents = |event: &Event| policy != Policy::Review && event.actor == Actor::Agent;
        let is_decided = self.events.iter().any(|event| changes_canon(event) && !is_the_agents(event));
        is_decided.then_some(WaitReason::ReplacesDecidedTurn)
    }

    /// An event is taken back whole. So if one started or ended a session among other things, the new version
    /// must do that again, and that call must not wait as `unsure`.
    fn repeat_session_calls(&self, batch: &Call, calls: &mut Vec<Call>) -> Result<()> {
        for event in &self.events {
            let old_calls: Vec<&CallRecord> = session_calls(event).collect();
            let is_repeated = |old: &&CallRecord| position_of(calls, &old.tool).is_some();
            if only_moves_session(event) && !old_calls.iter().any(is_repeated) {
                continue;
            }
            let ends_then_starts = old_calls.len() > 1 && old_calls[0].tool == END_SESSION;
            for old in old_calls {
                if let Some(position) = position_of(calls, &old.tool) {
                    calls[position].args.shift_remove(UNSURE);
                    continue;
                }
                let position = match (old.tool == START_SESSION, ends_then_starts) {
                    (true, true) => position_of(calls, END_SESSION).map_or(0, |end| end + 1),
                    (true, false) => 0,
                    (false, true) => position_of(calls, START_SESSION).unwrap_or(0),
                    (false, false) => calls.len(),
                };
                calls.splice(position..position, call_again(batch, old)?);
            }
        }
        Ok(())
    }

    /// Leaves out each event that started or ended a session, unless `new_calls` do the same.
    fn keep_session_events(&mut self, new_calls: &[Call]) {
        self.events
            .retain(|event| session_calls(event).all(|old| position_of(new_calls, &old.tool).is_some()));
    }

    /// A host that counts its turns from 1 in each chat reuses ids, and must not undo a turn of an earlier
    /// session that way.
    fn ensure_is_of_this_session(&self, transaction: &Transaction) -> Result<()> {
        let session = transaction.narrator_view().now().session;
        let Some(old) = self.events.iter().find(|event| event.session < session) else { return Ok(()) };
        let message = format!("the turn `{}` was played in session {}", self.turn, old.session);
        let hint = Hint::from(new_turn_advice(transaction))
            .and(Hint::new("{} takes an old one back", [hint::tool("undo").flag("turn")]));
        Err(Error::new(Code::InvalidValue, message).in_argument("turn").with_hint(hint))
    }

    fn undo(self, transaction: &mut Transaction) -> Result<()> {
        if self.events.is_empty() {
            return Ok(());
        }
        let ids: Vec<EventId> = self.events.into_iter().map(|event| event.id).collect();
        let record =
            CallRecord { tool: UNDO.to_owned(), args: json!({"turn": self.turn}), ..CallRecord::default() };
        let scope = UndoScope { whole_turn: true, ..UndoScope::default() };
        transaction.call(record, |transaction| undo(transaction, self.history, &ids, scope))
    }
}

/// True if the event did nothing but propose a new version of its turn, and that still waits.
pub fn is_waiting_replacement(campaign: &Campaign, event: &Event) -> bool {
    if !has_waiting_proposal(campaign, event) || event.saves_exchange() {
        return false;
    }
    let mut replacements = Proposal::all(campaign);
    replacements.retain(|proposal| proposal.contents.as_ref().is_ok_and(|proposed| proposed.replaces_turn));
    let is_replacement = |path: &str| replacements.iter().any(|proposal| proposal.path() == path);
    event.direct_changes().all(|change| is_replacement(&change.note))
}

/// Tells an agent what becomes of the proposal `id`, a new version of the transaction's turn.
pub fn explain_waiting_replacement(transaction: &mut Transaction, id: &str) {
    if transaction.caller == Caller::Reader {
        return;
    }
    let undo = hint::tool("undo").with("turn", transaction.turn.clone());
    let advice = Hint::from(format!(
        "The old version stands until the player decides, with Palimpsest's approve or reject command or by \
         setting the status in the note {id}. Sending the turn again replaces the proposal"
    ));
    let advice = advice.and(Hint::new("{} withdraws it", [undo])).render(&transaction.caller);
    transaction.report_effect(advice);
}

/// What to do if an id was reused by mistake.
pub fn new_turn_advice(transaction: &Transaction) -> String {
    let id = transaction.narrator_view().next_turn_id().unwrap_or_default();
    format!("give a new turn an id that has never been used, such as `{id}`")
}

fn position_of(calls: &[Call], tool: &str) -> Option<usize> {
    calls.iter().position(|call| call.definition.spec.name == tool)
}

/// Reads a logged call as a part of `batch`, since the engine has no list of commands.
fn call_again(batch: &Call, old: &CallRecord) -> Result<Vec<Call>> {
    let Some(unpack) = batch.definition.unpack else { return Ok(Vec::new()) };
    let mut args = old.args.as_object().cloned().unwrap_or_default();
    // The earlier call has made the git commit already.
    args.shift_remove("commit");
    args.extend(old.reason.clone().map(|reason| (REASON.to_owned(), reason.into())));
    args.extend(old.secret.then(|| (SECRET.to_owned(), Value::Bool(true))));
    unpack(json!({"calls": [{"tool": old.tool, "args": args}]}))
}
