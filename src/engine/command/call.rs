//! One call of a command, with its arguments checked against the schema.

use serde_json::{Value, json};

use super::{CommandDefinition, Role, arguments};
use crate::engine::bookkeeping::references;
use crate::engine::history::{self, History};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::fields::{self, Lookup};
use crate::markdown::{Fields, literal, plain};
use crate::storage::change::CallRecord;
use crate::storage::ledger;

pub const REASON: &str = "reason";
pub const SECRET: &str = "secret";
pub const BECAUSE: &str = "because";
pub const UNSURE: &str = "unsure";
pub const TURN: &str = "turn";
pub const REQUEST_ID: &str = "request_id";
pub const DRY_RUN: &str = "dry_run";
pub const AS_OF: &str = "as_of";
/// The arguments that all writes share, and `as_of`, which all reads share. They are not fields of a
/// command's struct.
const SHARED: [&str; 8] = [REASON, SECRET, BECAUSE, UNSURE, TURN, REQUEST_ID, DRY_RUN, AS_OF];
/// The arguments whose words go into a property, which a brief reads as markdown.
const PROSE_PROPERTIES: [&str; 13] = [
    "condition",
    "dark_future",
    "description",
    "effect",
    "if_filled",
    "if_ignored",
    "impulse",
    "next_step",
    "note",
    "notes",
    "situation",
    "stakes",
    "title",
];
/// The arguments that a caller gives as markdown, so their markup is not escaped.
const MARKDOWN: [&str; 5] = ["body", "append", "quote", "replace", "with"];
/// The arguments that give properties as they are to be stored, so a complete comment in one is deliberate,
/// and is kept.
const RAW_PROPERTIES: [&str; 3] = ["set", "add", "remove"];

/// How much of the ledger's end is searched for a cause before all of it is read.
const RECENT_CAUSE_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone)]
pub struct Call {
    pub definition: &'static CommandDefinition,
    pub args: Fields,
}

impl Call {
    pub fn new(definition: &'static CommandDefinition, args: &Value) -> Result<Self> {
        if definition.read.is_none() && args.value(AS_OF).is_some() {
            return Err(past_is_for_reading());
        }
        let args = arguments::fit(definition.spec, &definition.shared_schema(), args)?;
        for key in [REASON, TURN, REQUEST_ID] {
            if args.contains_key(key) && args.text(key).is_none_or(|text| plain::one_line(&text).is_empty()) {
                let error = Error::new(Code::InvalidValue, format!("`{key}` is blank"));
                return Err(error.in_argument(key).with_hint("give it a few words"));
            }
        }
        Ok(Self { definition, args })
    }

    /// The call as a proposal stores it.
    pub fn to_json(&self) -> Value {
        json!({"tool": self.definition.spec.name, "args": self.args_without(&[TURN, REQUEST_ID, DRY_RUN, UNSURE])})
    }

    /// True if the command's switch, such as `--fix` or `--all`, was passed.
    pub fn is_switched(&self) -> bool {
        self.definition.switch.is_some_and(|flag| self.args.flag(flag))
    }

    pub fn is_write(&self) -> bool {
        self.definition.read.is_none() || self.is_switched()
    }

    pub fn is_dry_run(&self) -> bool {
        self.args.flag(DRY_RUN)
    }

    /// The session whose end a read asks about, if not today.
    pub fn as_of(&self) -> Option<i64> {
        self.args.int(AS_OF)
    }

    pub fn is_unsure(&self) -> bool {
        self.args.flag(UNSURE)
    }

    /// The arguments that are fields of the command's struct.
    pub fn command_args(&self) -> Value {
        self.args_without(&SHARED)
    }

    /// The command's arguments, escaped so that text which ends up in a property is not read as markup.
    fn args_for_notes(&self) -> Value {
        let mut args = self.command_args();
        for (key, value) in args.as_object_mut().into_iter().flatten() {
            let key = key.as_str();
            if PROSE_PROPERTIES.contains(&key) {
                literal::change_strings(value, &literal::property);
            } else if RAW_PROPERTIES.contains(&key) {
                literal::change_strings(value, &literal::without_open_comment);
            } else if !MARKDOWN.contains(&key) && self.definition.spec.file != Some(key) {
                literal::change_strings(value, &literal::without_comments);
            }
        }
        args
    }

    /// The arguments as the ledger records them. An imported file is left out.
    pub fn logged_args(&self) -> Value {
        self.args_without(&[&SHARED, self.definition.spec.file.as_slice()].concat())
    }

    fn args_without(&self, keys: &[&str]) -> Value {
        let args = self.args.iter().filter(|(key, _)| !keys.contains(&key.as_str()));
        args.map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    /// The calls inside a batch. Each inherits the batch's reason, causes and `unsure`, unless it has its own.
    pub fn unpack(&self) -> Result<Vec<Self>> {
        let Some(unpack) = self.definition.unpack else { return Ok(Vec::new()) };
        let mut calls = unpack(self.command_args())?;
        for (key, value) in
            [UNSURE, BECAUSE, REASON].into_iter().filter_map(|key| self.args.get_key_value(key))
        {
            for call in &mut calls {
                call.args.entry(key).or_insert_with(|| value.clone());
            }
        }
        Ok(calls)
    }

    /// Makes the call's edits in the transaction.
    pub fn plan(&self, transaction: &mut Transaction) -> Result<()> {
        self.plan_with_buffers(transaction)?;
        transaction.flush_appends()
    }

    fn plan_with_buffers(&self, transaction: &mut Transaction) -> Result<()> {
        let Some(plan_command) = self.definition.plan else { return Ok(()) };
        self.link_causes(transaction)?;
        let record = CallRecord {
            tool: self.definition.spec.name.to_owned(),
            args: self.logged_args(),
            reason: self.args.text(REASON),
            secret: self.args.flag(SECRET),
            ..CallRecord::default()
        };
        let plan = |transaction: &mut Transaction| {
            let (before, first_change) = (transaction.campaign().clone(), transaction.changes().len());
            let summary = plan_command(transaction, self.args_for_notes())?;
            if self.definition.role == Role::Story {
                references::pin(transaction, &before, first_change)?;
            }
            Ok(summary)
        };
        let result = if self.definition.buffers_appends {
            transaction.call_with_buffered_appends(record, plan)
        } else {
            transaction.call(record, plan)
        };
        result.map_err(|error| self.locate_error(error))
    }

    fn link_causes(&self, transaction: &mut Transaction) -> Result<()> {
        for typed in self.args.texts(BECAUSE) {
            let root = transaction.campaign().root();
            let recent =
                ledger::recent_events_containing(root, &history::id_part(&typed), RECENT_CAUSE_BYTES)?;
            let cause = history::find_event(recent.iter(), &typed).map(|event| event.id.clone());
            let cause = cause.or_else(|_| History::load(root)?.find(&typed).map(|event| event.id.clone()));
            transaction.because.push(cause.map_err(|error| error.in_argument(BECAUSE))?);
        }
        Ok(())
    }

    /// Points an error that names no file at an argument: the one whose name or value the message
    /// quotes, or else the first positional one.
    pub fn locate_error(&self, error: Error) -> Error {
        if error.path().is_some() {
            return error;
        }
        let is_quoted = |text: &str| error.message().contains(&format!("`{}`", text.trim()));
        let is_value_quoted = |value: &Value| match value {
            Value::Object(map) => {
                map.iter().any(|(key, value)| is_quoted(key) || is_quoted(&fields::display(value)))
            }
            _ => fields::list(value).iter().any(|item| is_quoted(&fields::display(item))),
        };
        let quoted = self
            .args
            .iter()
            .find(|(key, value)| *key != REASON && (is_value_quoted(value) || is_quoted(key)));
        let first =
            self.definition.spec.positional.first().copied().filter(|first| self.args.contains_key(*first));
        match quoted.map(|(key, _)| key.as_str()).or(first) {
            Some(argument) => error.in_argument(argument),
            None => error,
        }
    }
}

/// The error for a write that is given `as_of`.
pub fn past_is_for_reading() -> Error {
    Error::new(Code::Forbidden, "an earlier session can be read, but not changed")
        .in_argument(AS_OF)
        .with_hint(Hint::new("leave {} out to change the campaign as it is today", [hint::argument(AS_OF)]))
}

/// Plans one call of a batch, and names it in any error. The calls must be planned in order.
pub fn plan_in_batch(transaction: &mut Transaction, calls: &[Call], index: usize) -> Result<()> {
    let call = &calls[index];
    let result =
        if index + 1 == calls.len() { call.plan(transaction) } else { call.plan_with_buffers(transaction) };
    result.map_err(|error| error.during(format_args!("call {} ({})", index + 1, call.definition.spec.name)))
}
