//! Commands as Rust values, for [`Vault::run`](crate::Vault::run).

use serde::Serialize;
use serde_json::Value;

use super::receipt::{Decisions, Receipt};
use super::registry;
use crate::engine::command::call::{self, Call};
use crate::engine::command::{CommandSpec, ReadCommand};
use crate::error::Result;
use crate::markdown::Fields;
use crate::model::EventId;

/// Something that [`Vault::run`](crate::Vault::run) can run. Only this crate can implement it.
pub trait Command: Sized {
    /// What running it gives: a [`Receipt`] for most writes, and a type of its own for each read.
    type Output;

    #[doc(hidden)]
    fn run_on(self, runner: &impl Runner, shared: SharedArguments) -> Result<Self::Output>;

    /// Says why the change is made. The reason goes into the note's Chronicle, and some writes need one.
    fn with_reason(self, reason: impl Into<String>) -> WithOptions<Self> {
        WithOptions::new(self).reason(reason)
    }
}

/// A write, with the arguments that all writes share. A command that does not take one of them refuses it.
#[derive(Debug, Clone)]
#[must_use]
pub struct WithOptions<T> {
    command: T,
    shared: Fields,
}

impl<T> WithOptions<T> {
    /// The command, with no option set.
    pub fn new(command: T) -> Self {
        Self { command, shared: Fields::new() }
    }

    fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.shared.insert(key.to_owned(), value.into());
        self
    }

    /// Says why the change is made.
    pub fn reason(self, reason: impl Into<String>) -> Self {
        self.with(call::REASON, reason.into())
    }

    /// Keeps the reason, and any note that the command makes, from the narrator.
    pub fn secret(self) -> Self {
        self.with(call::SECRET, true)
    }

    /// Names the events that caused this one.
    pub fn because(self, causes: impl IntoIterator<Item = EventId>) -> Self {
        self.with(call::BECAUSE, Value::from_iter(causes))
    }

    /// Makes an agent's change wait for the GM.
    pub fn unsure(self) -> Self {
        self.with(call::UNSURE, true)
    }

    /// Names the turn that the change belongs to.
    pub fn turn(self, turn: impl Into<String>) -> Self {
        self.with(call::TURN, turn.into())
    }

    /// Makes a retry with the same id return the first receipt.
    pub fn request_id(self, id: impl Into<String>) -> Self {
        self.with(call::REQUEST_ID, id.into())
    }

    /// Gives the diff, and changes nothing.
    pub fn dry_run(self) -> Self {
        self.with(call::DRY_RUN, true)
    }
}

impl<T: Command> Command for WithOptions<T> {
    type Output = T::Output;

    fn run_on(mut self, runner: &impl Runner, shared: SharedArguments) -> Result<T::Output> {
        self.shared.extend(shared.0);
        self.command.run_on(runner, SharedArguments(self.shared))
    }
}

/// Other crates cannot name this type, which is what keeps them from implementing [`Command`].
#[derive(Default)]
pub struct SharedArguments(Fields);

/// The three ways in which a vault runs a command.
pub trait Runner {
    fn run_read<T: ReadCommand>(&self, command: &T, call: &Call) -> Result<T::Output>;
    fn run_write(&self, call: &Call) -> Result<Receipt>;
    fn run_decision(&self, call: &Call) -> Result<Decisions>;
}

/// The call that a command's struct stands for. It passes the same checks as one that came as JSON.
pub(super) fn to_call<T: Serialize + Default>(
    command: &T,
    spec: CommandSpec,
    shared: SharedArguments,
) -> Result<Call> {
    let definition = registry::find(spec.name)?;
    let (schema, defaults) = (definition.shared_schema(), serde_json::json!(T::default()));
    let is_required =
        |key: &str| schema["required"].as_array().is_some_and(|keys| keys.iter().any(|other| other == key));
    let Value::Object(mut args) = serde_json::json!(command) else { unreachable!("a command is a struct") };
    // The ledger records only the arguments that were given.
    args.retain(|key, value| is_required(key) || defaults.get(key) != Some(value));
    args.extend(shared.0);
    Call::new(definition, &args.into())
}
