//! The one list of commands.

use serde_json::Value;

use super::history::{apply, approve, reject, review};
use super::receipt::{Decisions, Receipt};
use super::typed::{Command, Runner, SharedArguments, to_call};
use super::{files::public::*, history::public::*, knowledge::public::*, look::public::*};
use super::{people::public::*, threads::public::*, world::public::*};
use crate::engine::command::call::Call;
use crate::engine::command::{CommandDefinition, Group, ReadCommand, Role, WriteCommand};
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::{fields, plain};

/// Makes [`COMMANDS`] from the list below, and implements [`Command`] for each struct in it. After `=>`
/// come any [`CommandDefinition`] methods that adjust the command.
macro_rules! commands {
    ($($group:ident { $($sort:ident $name:ident $(=> $($method:ident $(::<$of:ty>)? ($($arg:expr),*)),+)?;)* })*) => {
        /// Every command, in the order of `--help`.
        pub static COMMANDS: &[CommandDefinition] =
            &[$($(definition!($sort $name, Group::$group) $($(.$method $(::<$of>)? ($($arg),*))+)?,)*)*];
        $($(implement_command!($sort $name);)*)*
    };
}

macro_rules! definition {
    (read $name:ident, $group:expr) => {
        CommandDefinition::read::<$name>($group)
    };
    (batch $name:ident, $group:expr) => {
        CommandDefinition::batch::<$name>(apply::SPEC, $group, apply::unpack)
    };
    ($write_or_decision:ident $name:ident, $group:expr) => {
        CommandDefinition::write::<$name>($group)
    };
}

macro_rules! implement_command {
    (read $name:ident) => {
        impl Command for $name {
            type Output = <$name as ReadCommand>::Output;

            fn run_on(self, runner: &impl Runner, shared: SharedArguments) -> Result<Self::Output> {
                runner.run_read(&self, &to_call(&self, <$name as ReadCommand>::SPEC, shared)?)
            }
        }
    };
    (write $name:ident) => {
        implement_command!($name, <$name as WriteCommand>::SPEC, run_write, Receipt);
    };
    (decision $name:ident) => {
        implement_command!($name, <$name as WriteCommand>::SPEC, run_decision, Decisions);
    };
    (batch $name:ident) => {
        implement_command!($name, apply::SPEC, run_write, Receipt);
    };
    ($name:ident, $spec:expr, $run:ident, $output:ty) => {
        impl Command for $name {
            type Output = $output;

            fn run_on(self, runner: &impl Runner, shared: SharedArguments) -> Result<$output> {
                runner.$run(&to_call(&self, $spec, shared)?)
            }
        }
    };
}

commands! {
    Look {
        read GetContext;
        read Status;
        read Recap;
        read Search;
        read Show;
        read Dossier;
        read List;
        read ResolveName;
        read GetNpcRelationships;
        read ListTools;
        read Prompt;
    }
    People {
        write CreateEntity;
        write UpdateEntity;
        write RenameEntity;
        write MergeEntity;
        write UpdatePc;
        write AdjustResource => buffering_appends();
        write MoveItem;
        write UpdateRelationship => buffering_appends();
        write LinkEntities;
        write PromoteCompanion;
        write AddMark;
        write RetirePc;
    }
    Threads {
        write AddThread => buffering_appends();
        write UpdateThread;
        write ResolveThread;
        write SetClock;
        write AdvanceClock => buffering_appends();
        write CreateFront;
        write LinkThreadToFront;
        write AdvanceFront;
    }
    World {
        write SetScene;
        write AdvanceTime => buffering_appends();
        write RecordEvent => buffering_appends();
        write StartSession;
        write EndSession;
        write StartProject;
        write WorkOnProject => buffering_appends();
        write SpendTimeWith;
    }
    Knowledge {
        write RecordFact => buffering_appends();
        write Learn;
        write Reveal;
        read Knows;
        read WhoKnows;
        read CheckReply;
        read Prep;
        read CatchUp;
        read Secrets;
    }
    History {
        read Log;
        read Why;
        read Diff;
        write Undo => with_role(Role::Reversal);
        write Redo => with_role(Role::Reversal);
        batch Apply;
        read Review => expanding("sync", review::decided);
        decision Approve => expanding("all", approve::all);
        decision Reject => expanding("all", reject::all);
        read Tidy => writing_with::<Tidy>("apply");
    }
    Files {
        read Check => writing_with::<Check>("fix"), reporting_problems();
        write Import;
    }
}

/// The command of this name, spelt with `_` or `-`.
pub fn find(name: &str) -> Result<&'static CommandDefinition> {
    if let Some(command) = COMMANDS.iter().find(|command| fields::same_key(command.spec.name, name.trim())) {
        return Ok(command);
    }
    let name = plain::shortened(name, 60);
    let names = COMMANDS.iter().map(|command| command.spec.name);
    let nearest = names.min_by_key(|known| strsim::osa_distance(known, &name)).unwrap_or_default();
    Err(Error::new(Code::UnknownTool, format!("no tool is named `{name}`")).with_hint(
        Hint::from(format!("did you mean `{nearest}`?"))
            .joined(" ", Hint::new("{} lists them", [hint::tool("tools")])),
    ))
}

/// Looks a command up by name, and checks the arguments against its schema.
pub fn parse_call(name: &str, args: &Value) -> Result<Call> {
    Call::new(find(name)?, args)
}
