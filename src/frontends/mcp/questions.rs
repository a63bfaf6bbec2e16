//! Asks the person at the host to decide proposals, through elicitation.
//!
//! The answer comes from the host and never from a tool's arguments, so a model cannot give it. Nothing here
//! holds the campaign's lock or the request queue while the person thinks.

use std::collections::{BTreeSet, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rmcp::model::{CallToolResponse, ClientResult, ElicitRequest, InputRequiredResult, ServerRequest};
use rmcp::service::PeerRequestOptions;
use serde_json::{Value, json};

use super::form::Form;
use super::{Context, ProtocolResult, message_from_json};
use crate::markdown::fields::Lookup;
use crate::{Code, Error, Reply, Result, Tool, Vault};

/// Hosts commonly give a call a minute. A model that sees its call time out may repeat the change.
const ANSWER_TIME_LIMIT: Duration = Duration::from_secs(50);
/// A host need not come back with an answer, so only this many questions are kept.
const MAX_OPEN_QUESTIONS: usize = 64;
/// The name of the form among the `inputRequests`.
const FORM_KEY: &str = "proposals";

/// A call that waits for the person's answer.
pub struct Question {
    pub tool: Tool,
    pub form: Form,
    /// The receipt of a write, which has been committed. `None` for a brief, which is made after the answer.
    pub receipt: Option<Reply>,
}

/// What one server has asked.
#[derive(Default)]
pub struct Questions {
    /// The ids of proposals that have come up before. A `context` call does not ask about them again.
    seen: Mutex<BTreeSet<String>>,
    /// Each question that went out as an `input_required` result, with its `requestState`.
    open: Mutex<VecDeque<(String, Question)>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// True if the host has declared that it can show a form.
pub fn host_can_ask(context: &Context) -> bool {
    let elicitation = context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
    elicitation.is_some_and(|elicitation| elicitation.supports_form())
}

/// True for protocol versions before 2026-07-28, in which a server may send requests to the host.
pub fn host_takes_requests(context: &Context) -> bool {
    context.protocol_version().is_none_or(|version| version.has_initialize())
}

impl Questions {
    /// The form for the waiting proposals that the person has not been asked about.
    pub fn before_brief(&self, vault: &Vault) -> Option<Form> {
        let mut ids = vault.proposal_ids().ok()?;
        let mut seen = locked(&self.seen);
        ids.retain(|id| seen.insert(id.clone()));
        Form::new(vault, &ids)
    }

    /// The form for the proposals that a write made. When a session starts or ends, the form covers every
    /// waiting proposal.
    pub fn after_write(&self, vault: &Vault, tool: Tool, receipt: &Reply) -> Option<Form> {
        receipt.json.text("event")?;
        let ids = match tool.name() {
            "start_session" | "end_session" => vault.proposal_ids().ok()?,
            _ => receipt.json.texts("proposals"),
        };
        locked(&self.seen).extend(ids.iter().cloned());
        Form::new(vault, &ids)
    }

    /// Answers the call with its question. The host makes the call again, with the person's answer.
    pub fn send_as_result(&self, question: Question) -> ProtocolResult<CallToolResponse> {
        let request = message_from_json(question.form.request())?;
        let random = || RandomState::new().hash_one(0);
        let state = format!("{:016x}{:016x}", random(), random());
        let mut open = locked(&self.open);
        if open.len() == MAX_OPEN_QUESTIONS {
            open.pop_front();
        }
        open.push_back((state.clone(), question));
        Ok(InputRequiredResult::new(Some([(FORM_KEY.to_owned(), request)].into()), Some(state)).into())
    }

    /// Closes the question that went out with `state`, so that it is answered only once.
    pub fn take(&self, state: &str, tool: Tool) -> Result<Question> {
        let mut open = locked(&self.open);
        let position =
            open.iter().position(|(other, question)| other == state && question.tool.name() == tool.name());
        position.and_then(|position| open.remove(position)).map(|(_, question)| question).ok_or_else(|| {
            Error::new(Code::UnknownEvent, "that question is not open, so this answer decided nothing")
                .with_hint("do not repeat a change, since it was made before the question; `context` shows what waits")
        })
    }
}

/// The person's answer among the `inputResponses` of a repeated call.
pub fn answer_in(responses: Option<rmcp::model::InputResponses>) -> Value {
    responses.and_then(|mut responses| responses.remove(FORM_KEY)).unwrap_or_default()
}

/// Sends the form as a request, and waits. Gives null if the host fails or the person takes too long.
pub async fn ask(context: &Context, form: &Form) -> Value {
    let Ok(request) = message_from_json::<ElicitRequest>(form.request()) else { return Value::Null };
    let options = PeerRequestOptions::with_timeout(ANSWER_TIME_LIMIT);
    let sent = context.peer.send_request_with_option(ServerRequest::ElicitRequest(request), options).await;
    let Ok(sent) = sent else { return Value::Null };
    match sent.await_response().await {
        Ok(ClientResult::ElicitResult(answer)) => json!(answer),
        _ => Value::Null,
    }
}
