//! The write that accepts a suggestion or turns it down.
//!
//! It is not in the list of commands, so no caller can name it. The terminal and the checklist use it.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::commands::history::apply;
use crate::commands::knowledge::catch_up::Suggestion;
use crate::engine::command::call::Call;
use crate::engine::command::{CommandDefinition, CommandSpec, Group, Role, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::storage::change::event::DECIDE_SUGGESTION;

static DEFINITION: CommandDefinition =
    CommandDefinition::write::<DecideSuggestion>(Group::History).with_role(Role::Decision);

#[derive(Deserialize, JsonSchema)]
struct DecideSuggestion {
    id: String,
    accept: bool,
    /// Only the GM is offered it.
    hidden: bool,
    /// What is turned down. Only the GM is told, because no change would tie it to a note that is hidden later.
    summary: Option<String>,
    /// The suggested `{tool, args}`. It is passed as a file, so that it is neither escaped nor logged twice.
    call: Option<Value>,
    /// The session by which the call's lines are dated, if not by today.
    session: Option<i64>,
}

/// The call that accepts `suggestion`. With `is_hidden`, it may see secrets, and the narrator's log leaves it out.
pub fn accept(suggestion: &Suggestion, is_hidden: bool) -> Result<Call> {
    let call = json!({"tool": suggestion.tool, "args": suggestion.args});
    let session = suggestion.by_model.then_some(suggestion.session);
    let args =
        json!({"id": suggestion.id, "accept": true, "hidden": is_hidden, "call": call, "session": session});
    Call::new(&DEFINITION, &args)
}

pub fn turn_down(id: &str, summary: Option<&str>, is_hidden: bool) -> Result<Call> {
    Call::new(&DEFINITION, &json!({"id": id, "accept": false, "hidden": is_hidden, "summary": summary}))
}

impl WriteCommand for DecideSuggestion {
    const SPEC: CommandSpec = CommandSpec::new(DECIDE_SUGGESTION, &[], "").with_file("call");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        // `watch` may have carried out the same ticked box since the caller read the checklist.
        if transaction.gm_view().decided_suggestions()?.get(&self.id).is_some_and(Option::is_some) {
            return Err(Error::new(Code::RuledOut, "the suggestion has been decided already")
                .with_hint("`log` shows what came of it"));
        }
        if self.hidden {
            transaction.mark_secret();
        }
        if let Some(summary) = &self.summary {
            transaction.with_gm_access(|transaction| transaction.report_effect(format!("It was: {summary}")));
        }
        let calls = apply::parse(self.call.as_slice())?;
        // Names are resolved in the view that made the suggestion, whoever accepts it.
        let caller_is_gm = std::mem::replace(&mut transaction.gm, self.hidden);
        transaction.source_session = self.session;
        let planned = calls.iter().try_for_each(|call| call.plan(transaction));
        transaction.source_session = None;
        transaction.gm = caller_is_gm;
        if planned.is_err() && self.hidden && !caller_is_gm {
            return Err(Error::new(
                Code::RuledOut,
                "a suggestion that touches a secret cannot be carried out",
            )
            .with_hint("the checklist says why, beside its box"));
        }
        planned?;
        Ok(format!("{} suggestion {}", if self.accept { "Accepted" } else { "Turned down" }, self.id))
    }
}
