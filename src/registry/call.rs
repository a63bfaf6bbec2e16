//! One call to a tool, with its arguments checked.

use serde_json::{Value, json};

use super::{Entry, Role, arguments};
use crate::change::CallRecord;
use crate::draft::Draft;
use crate::error::{Code, Error, Result};
use crate::history::{self, History};
use crate::note::Fields;
use crate::note::fields::{self, Lookup};
use crate::store::ledger;
use crate::tools::shared::references;

/// The arguments that every write takes, as opposed to a tool's own.
const SHARED: [&str; 7] = ["reason", "secret", "because", "unsure", "turn", "request_id", "dry_run"];

#[derive(Debug, Clone)]
pub struct Call {
    pub entry: &'static Entry,
    pub args: Fields,
}

impl Call {
    pub fn new(tool: &str, args: &Value) -> Result<Self> {
        let entry = super::find(tool)?;
        let args = arguments::fit(entry.spec, &entry.schema(), args)?;
        match ["reason", "turn", "request_id"].into_iter().find(|key| {
            args.contains_key(*key)
                && args.text(key).is_none_or(|text| crate::note::plain::one_line(&text).is_empty())
        }) {
            Some(key) => Err(Error::new(Code::InvalidValue, format!("`{key}` is blank"))
                .in_argument(key)
                .with_hint("give it a few words")),
            None => Ok(Self { entry, args }),
        }
    }

    /// Reads `{"tool", "args"}`: a call that can be part of a batch.
    pub fn from_json(call: &Value) -> Result<Self> {
        let shape = || {
            Error::new(Code::Usage, "a call is an object with `tool` and `args`").with_hint(
                r#"write it like {"tool": "advance_clock", "args": {"thread": "…", "reason": "…"}}"#,
            )
        };
        let is_known = |key: &String| ["tool", "args"].iter().any(|known| fields::same_key(known, key));
        let tool = call
            .text("tool")
            .filter(|_| call.as_object().is_some_and(|call| call.keys().all(is_known)))
            .ok_or_else(shape)?;
        let call = Self::new(&tool, call.raw("args").unwrap_or_default())?;
        if !call.is_write() || call.entry.role != Role::Story {
            return Err(Error::new(
                Code::Usage,
                format!("`{}` cannot be part of a batch", call.entry.spec.name),
            )
            .with_hint("call it by itself"));
        }
        match ["turn", "request_id", "dry_run"].into_iter().find(|key| call.args.contains_key(*key)) {
            Some(key) => Err(Error::new(Code::Usage, format!("`{key}` belongs to the whole batch"))
                .in_argument(key)
                .with_hint("pass it to `apply`")),
            None => Ok(call),
        }
    }

    /// As a proposal keeps it.
    pub fn to_json(&self) -> Value {
        let mut args = self.args.clone();
        args.retain(|key, _| !["turn", "request_id", "dry_run", "unsure"].contains(&key.as_str()));
        json!({"tool": self.entry.spec.name, "args": args})
    }

    pub fn is_switched(&self) -> bool {
        self.entry.switch.is_some_and(|flag| self.args.flag(flag))
    }

    pub fn is_write(&self) -> bool {
        self.entry.read.is_none() || self.is_switched()
    }

    pub fn own_args(&self) -> Value {
        self.args_without(None)
    }

    pub fn logged_args(&self) -> Value {
        self.args_without(self.entry.spec.file)
    }

    fn args_without(&self, other: Option<&str>) -> Value {
        self.args
            .iter()
            .filter(|(key, _)| !SHARED.contains(&key.as_str()) && other != Some(key))
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect()
    }

    pub fn plan(&self, draft: &mut Draft) -> Result<()> {
        let Some(plan) = self.entry.plan else { return Ok(()) };
        self.link_causes(draft)?;
        let record = CallRecord {
            tool: self.entry.spec.name.to_owned(),
            args: self.logged_args(),
            reason: self.args.text("reason"),
            secret: self.args.flag("secret"),
            ..CallRecord::default()
        };
        let (before, first) = (draft.campaign().clone(), draft.changes().len());
        let pin = |draft: &mut Draft| {
            if self.entry.role == Role::Story {
                references::pin_hidden(draft, &before, first)
            } else {
                Ok(())
            }
        };
        draft
            .call(record, |draft| {
                plan(draft, self.own_args()).and_then(|summary| pin(draft).map(|()| summary))
            })
            .map_err(|error| self.place(error))
    }

    fn link_causes(&self, draft: &mut Draft) -> Result<()> {
        for typed in self.args.texts("because") {
            let root = draft.campaign().root();
            let recent = ledger::recent_holding(root, &history::id_part(&typed), 1 << 20)?;
            let cause = history::one_event(recent.iter(), &typed).map(|event| event.id.clone());
            let cause = cause.or_else(|_| History::load(root)?.find(&typed).map(|event| event.id.clone()));
            draft.because.push(cause.map_err(|error| error.in_argument("because"))?);
        }
        Ok(())
    }

    /// Gives an error that names no file the argument whose value it quotes, or else the first.
    pub fn place(&self, error: Error) -> Error {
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
            .entry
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
