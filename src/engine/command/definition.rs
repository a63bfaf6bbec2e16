//! A command with its type erased, so that all commands fit in one list and can be called by name.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::call::Call;
use super::{Answer, CommandSpec, Form, ReadCommand, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::engine::visibility::View;
use crate::error::{Code, Error, Hint, Result, hint};

type Read = fn(&View<'_>, Value, Form) -> Result<Answer>;
type Plan = fn(&mut Transaction, Value) -> Result<String>;
/// Lists the calls that a flag such as `approve --all` stands for. Each is its own commit.
type Expand = fn(&View<'_>) -> Vec<(&'static str, Value)>;
/// Reads the calls inside a batch from its arguments.
type Unpack = fn(Value) -> Result<Vec<Call>>;

/// A heading of `--help`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Look,
    People,
    Threads,
    World,
    Knowledge,
    History,
    Files,
}

impl Group {
    pub const fn title(self) -> &'static str {
        match self {
            Self::Look => "Look things up",
            Self::People => "People, places and things",
            Self::Threads => "Threads, clocks and fronts",
            Self::World => "Scene, time and sessions",
            Self::Knowledge => "Knowledge and secrets",
            Self::History => "History and review",
            Self::Files => "Check and exchange",
        }
    }
}

/// How batches and the review policy treat a write.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// An ordinary change to the story. It can be part of a batch, and can wait as a proposal.
    Story,
    /// `apply`, which holds other calls.
    Batch,
    /// `undo` and `redo`. They cannot be part of a batch, and never wait as a proposal.
    Reversal,
    /// `approve` and `reject`, which only a person may call.
    Decision,
    /// Saves what was said at the table. That changes no state, so the policy does not apply.
    Transcript,
}

#[derive(Debug)]
pub struct CommandDefinition {
    pub spec: CommandSpec,
    pub group: Group,
    pub role: Role,
    pub read: Option<Read>,
    pub plan: Option<Plan>,
    pub unpack: Option<Unpack>,
    /// The flag that turns a read into a write (`check --fix`), or one call into many (`approve --all`).
    pub switch: Option<&'static str>,
    pub expand: Option<Expand>,
    /// True for `check`: its result already lists the campaign's problems, and is printed after the
    /// receipt when it also writes.
    pub reports_problems: bool,
    /// True if the command reads no line that an earlier call may have appended, so that a batch of such
    /// calls can buffer those lines.
    pub buffers_appends: bool,
    /// The schema of the command's struct, without the arguments that all writes share.
    pub(in crate::engine) struct_schema: fn() -> Value,
}

/// Reads a command from arguments that have already been checked against its schema.
pub fn parse<T: DeserializeOwned>(args: Value) -> Result<T> {
    serde_json::from_value(args).map_err(|cause| {
        Error::new(Code::Usage, cause.to_string()).with_hint(
            Hint::new("{} gives each tool's arguments", [hint::shell("tools --json")])
                .otherwise("check the tool's arguments"),
        )
    })
}

fn schema_of<T: JsonSchema>() -> Value {
    let settings =
        schemars::generate::SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

impl CommandDefinition {
    const fn new<T: JsonSchema>(spec: CommandSpec, group: Group) -> Self {
        Self {
            spec,
            group,
            role: Role::Story,
            read: None,
            plan: None,
            unpack: None,
            switch: None,
            expand: None,
            reports_problems: false,
            buffers_appends: false,
            struct_schema: schema_of::<T>,
        }
    }

    pub const fn read<T: ReadCommand>(group: Group) -> Self {
        let read: Read = |view, args, form| Ok(Answer::render_as(&parse::<T>(args)?.read(view)?, form));
        Self { read: Some(read), ..Self::new::<T>(T::SPEC, group) }
    }

    pub const fn write<T: WriteCommand>(group: Group) -> Self {
        let plan: Plan = |transaction, args| parse::<T>(args)?.plan(transaction);
        Self { plan: Some(plan), ..Self::new::<T>(T::SPEC, group) }
    }

    pub const fn batch<T: JsonSchema>(spec: CommandSpec, group: Group, unpack: Unpack) -> Self {
        Self { role: Role::Batch, unpack: Some(unpack), ..Self::new::<T>(spec, group) }
    }

    pub const fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    /// Makes a read command write when the flag `switch` is passed.
    pub const fn writing_with<T: WriteCommand>(self, switch: &'static str) -> Self {
        Self { plan: Self::write::<T>(self.group).plan, switch: Some(switch), ..self }
    }

    pub const fn buffering_appends(self) -> Self {
        Self { buffers_appends: true, ..self }
    }

    pub const fn reporting_problems(self) -> Self {
        Self { reports_problems: true, ..self }
    }

    /// Makes the flag `switch` stand for the calls that `expand` lists.
    pub const fn expanding(self, switch: &'static str, expand: Expand) -> Self {
        Self { role: Role::Decision, switch: Some(switch), expand: Some(expand), ..self }
    }

    /// True if any call of this command can change the campaign.
    pub fn writes(&self) -> bool {
        self.read.is_none() || self.switch.is_some()
    }
}
