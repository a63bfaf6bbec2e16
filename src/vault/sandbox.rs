//! A copy of the campaign in memory, on which calls can be tried one after another. Nothing is ever committed.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::Vault;
use crate::commands::history::apply;
use crate::engine::transaction::Transaction;
use crate::engine::visibility::View;
use crate::error::{Code, Error, Result};
use crate::markdown::fields;
use crate::model::{Kind, NotePath};
use crate::storage::change::Op;

pub struct Sandbox {
    transaction: Transaction,
    /// For each note that a call has made or renamed, that call's id.
    makers: HashMap<NotePath, String>,
}

impl Vault {
    pub(crate) fn sandbox(&self) -> Result<Sandbox> {
        self.with_campaign(|campaign, _| {
            Ok(Sandbox { transaction: Transaction::preview(campaign.clone(), false), makers: HashMap::new() })
        })
    }
}

impl Sandbox {
    /// The campaign after the calls so far, without its secrets.
    pub fn view(&self) -> View<'_> {
        self.transaction.narrator_view()
    }

    /// The ids of the calls that made the notes which `args` name.
    pub fn makers_of_names_in(&self, args: &Value) -> Vec<String> {
        let view = self.view();
        let arguments = args.as_object().into_iter().flatten().filter(|(name, _)| *name != "reason");
        let names = arguments.flat_map(|(_, value)| fields::list(value)).filter_map(Value::as_str);
        let notes = names.filter_map(|name| view.resolve_if_known(name, Kind::ANY).ok().flatten());
        let mut ids: Vec<String> = notes.filter_map(|note| self.makers.get(&note.path).cloned()).collect();
        ids.sort();
        ids.dedup();
        ids
    }

    /// Makes a call, and returns its summary, or `None` if it changes nothing. A refused call leaves no trace.
    pub fn try_call(&mut self, id: &str, tool: &str, args: &Value) -> Result<Option<String>> {
        let calls = apply::parse(&[json!({"tool": tool, "args": args})])?;
        let (first_call, first_change) = (self.transaction.calls().len(), self.transaction.changes().len());
        let summary = self.transaction.attempt(|transaction| {
            let planned = calls.iter().try_for_each(|call| call.plan(transaction));
            planned.map_err(|error| transaction.redact_error(error))?;
            match transaction.calls().get(first_call).filter(|call| !call.secret) {
                Some(call) => Ok(call.summary.clone()),
                None => Err(Error::new(Code::Forbidden, "only the GM can make this change")),
            }
        })?;
        let changes = &self.transaction.changes()[first_change..];
        for change in changes.iter().filter(|change| !change.is_bookkeeping) {
            if matches!(change.op, Op::File { before: None, .. } | Op::Move { .. }) {
                self.makers.insert(change.path_after().clone(), id.to_owned());
            }
        }
        Ok(changes.iter().any(|change| !change.secret).then_some(summary))
    }
}
