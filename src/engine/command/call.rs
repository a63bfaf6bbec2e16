//! One call to a tool, with its arguments checked.

use serde_json::{Value, json};

use super::{CommandDefinition, Role, arguments};
use crate::engine::bookkeeping::references;
use crate::engine::history::{self, History};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::Fields;
use crate::markdown::fields::{self, Lookup};
use crate::storage::change::CallRecord;
use crate::storage::ledger;

/// The arguments that every write takes, as opposed to a tool's own.
const SHARED: [&str; 7] = ["reason", "secret", "because", "unsure", "turn", "request_id", "dry_run"];

#[derive(Debug, Clone)]
pub struct Call {
    pub definition: &'static CommandDefinition,
    pub args: Fields,
}

impl Call {
    pub fn new(entry: &'static CommandDefinition, args: &Value) -> Result<Self> {
        let args = arguments::fit(entry.spec, &entry.schema(), args)?;
        match ["reason", "turn", "request_id"].into_iter().find(|key| {
            args.contains_key(*key)
                && args.text(key).is_none_or(|text| crate::markdown::plain::one_line(&text).is_empty())
        }) {
            Some(key) => Err(Error::new(Code::InvalidValue, format!("`{key}` is blank"))
                .in_argument(key)
                .with_hint("give it a few words")),
            None => Ok(Self { definition: entry, args }),
        }
    }

    /// As a proposal keeps it.
    pub fn to_json(&self) -> Value {
        let mut args = self.args.clone();
        args.retain(|key, _| !["turn", "request_id", "dry_run", "unsure"].contains(&key.as_str()));
        json!({"tool": self.definition.spec.name, "args": args})
    }

    pub fn is_switched(&self) -> bool {
        self.definition.switch.is_some_and(|flag| self.args.flag(flag))
    }

    pub fn is_write(&self) -> bool {
        self.definition.read.is_none() || self.is_switched()
    }

    pub fn command_args(&self) -> Value {
        self.args_without(None)
    }

    pub fn logged_args(&self) -> Value {
        self.args_without(self.definition.spec.file)
    }

    fn args_without(&self, other: Option<&str>) -> Value {
        self.args
            .iter()
            .filter(|(key, _)| !SHARED.contains(&key.as_str()) && other != Some(key))
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect()
    }

    pub fn plan(&self, transaction: &mut Transaction) -> Result<()> {
        let Some(plan) = self.definition.plan else { return Ok(()) };
        self.link_causes(transaction)?;
        let record = CallRecord {
            tool: self.definition.spec.name.to_owned(),
            args: self.logged_args(),
            reason: self.args.text("reason"),
            secret: self.args.flag("secret"),
            ..CallRecord::default()
        };
        let (before, first) = (transaction.campaign().clone(), transaction.changes().len());
        let pin = |transaction: &mut Transaction| {
            if self.definition.role == Role::Story {
                references::pin_hidden(transaction, &before, first)
            } else {
                Ok(())
            }
        };
        transaction
            .call(record, |transaction| {
                plan(transaction, self.command_args()).and_then(|summary| pin(transaction).map(|()| summary))
            })
            .map_err(|error| self.locate_error(error))
    }

    fn link_causes(&self, transaction: &mut Transaction) -> Result<()> {
        for typed in self.args.texts("because") {
            let root = transaction.campaign().root();
            let recent = ledger::recent_holding(root, &history::id_part(&typed), 1 << 20)?;
            let cause = history::one_event(recent.iter(), &typed).map(|event| event.id.clone());
            let cause = cause.or_else(|_| History::load(root)?.find(&typed).map(|event| event.id.clone()));
            transaction.because.push(cause.map_err(|error| error.in_argument("because"))?);
        }
        Ok(())
    }

    /// Gives an error that names no file the argument whose value it quotes, or else the first.
    pub fn locate_error(&self, error: Error) -> Error {
        let quotes = |value: &Value| {
            let parts: Vec<String> = match value {
                Value::Object(map) => {
                    map.iter().flat_map(|(key, value)| [key.clone(), fields::display(value)]).collect()
                }
                _ => fields::list(value).iter().map(fields::display).collect(),
            };
            parts.iter().any(|part| error.message().contains(&format!("`{}`", part.trim())))
        };
        let quoted = self.args.iter().find(|(key, value)| {
            *key != "reason" && (quotes(value) || error.message().contains(&format!("`{key}`")))
        });
        let argument = quoted.map(|(key, _)| key.as_str()).or(self
            .definition
            .spec
            .positional
            .first()
            .copied()
            .filter(|first| self.args.contains_key(*first)));
        match argument.filter(|_| error.path().is_none()) {
            Some(argument) => error.in_argument(argument),
            None => error,
        }
    }
}

/// Plans one call of a batch, and names it in any error.
pub fn plan_in_batch(transaction: &mut Transaction, calls: &[Call], index: usize) -> Result<()> {
    calls[index].plan(transaction).map_err(|error| {
        error.during(format_args!("call {} ({})", index + 1, calls[index].definition.spec.name))
    })
}
