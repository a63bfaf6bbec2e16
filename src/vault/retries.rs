//! Recognises a call that has been made before, by its request id.

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::Vault;
use crate::engine::command::Role;
use crate::engine::command::call::{self, Call};
use crate::engine::history::History;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::Lookup;
use crate::storage::change::{Event, Op};
use crate::storage::ledger;

/// How far back in the ledger a retry is recognised: some ten thousand events.
const RETRY_BYTES: u64 = 8 << 20;

impl Vault {
    /// The event that the call's request id made before, unless it has been undone. It fails if the id
    /// was given to a different call.
    pub(super) fn earlier_attempt(&self, call: &Call) -> Result<Option<Event>> {
        let Some(request_id) = call.args.text(call::REQUEST_ID) else { return Ok(None) };
        let needle = format!("\"request_id\":{}", json!(request_id));
        let candidates = ledger::recent_events_containing(&self.root, &needle, RETRY_BYTES)?;
        let Some(event) = candidates.into_iter().find(|event| event.request_id.as_ref() == Some(&request_id))
        else {
            return Ok(None);
        };
        let is_same_call = match &event.request_hash {
            Some(hash) => Some(hash) == request_hash(call)?.as_ref(),
            None => has_same_calls(&event, call)?,
        };
        if !is_same_call {
            let error = Error::new(Code::InvalidValue, "that request id belongs to another call");
            return Err(error
                .in_argument(call::REQUEST_ID)
                .with_hint("nothing was changed; give each call an id of its own"));
        }
        let mentions = ledger::recent_events_containing(&self.root, &event.id, RETRY_BYTES)?;
        let was_ever_undone = mentions.iter().any(|later| later.reverts.contains(&event.id));
        if was_ever_undone && !History::load(&self.root)?.is_in_effect(&event) {
            return Ok(None);
        }
        Ok(Some(event))
    }
}

/// A hash of all that a call asks for, if it has a request id. The order of its arguments does not count.
pub(super) fn request_hash(call: &Call) -> Result<Option<String>> {
    if !call.args.contains_key(call::REQUEST_ID) {
        return Ok(None);
    }
    let mut request = Value::from_iter(calls_in(call)?.iter().map(Call::to_json));
    request = json!([call.definition.spec.name, call.args.text(call::TURN), request]);
    request.sort_all_objects();
    Ok(Some(format!("{:016x}", xxh3_64(request.to_string().as_bytes()))))
}

/// The calls of a batch, or else the call itself.
fn calls_in(call: &Call) -> Result<Vec<Call>> {
    if call.definition.role == Role::Batch { call.unpack() } else { Ok(vec![call.clone()]) }
}

/// For an event that was stored without a hash: true if it made or proposed each of the calls.
fn has_same_calls(event: &Event, call: &Call) -> Result<bool> {
    let was_made = |call: &Call| {
        event
            .calls
            .iter()
            .any(|made| made.tool == call.definition.spec.name && made.args == call.logged_args())
    };
    let was_proposed = |call: &Call| {
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        let stored_call = squeezed(&call.to_json().to_string());
        event.changes.iter().any(|change| {
            matches!(&change.op, Op::File { after: Some(text), .. } if squeezed(text).contains(&stored_call))
        })
    };
    Ok(calls_in(call)?.iter().all(|call| was_made(call) || was_proposed(call)))
}
