//! `mcp`: starts the MCP server on standard input and output.

use std::io;

use clap::{Arg, ArgAction, ArgMatches, Command};

use super::builtin::{BuiltinCommand, MODELS_GROUP};
use super::environment::{self, Lifetime};
use crate::frontends::mcp::{self, ServedTools};
use crate::{Reply, Result};

pub const COMMAND: BuiltinCommand = BuiltinCommand {
    name: "mcp",
    group: MODELS_GROUP,
    about: "Serve the tools to an MCP host, on standard input and output\n\n\
            The model is always an agent: it cannot approve or reject, and sees secrets only with `--gm`. \
            A host that has elicitation asks its user to decide each proposal.",
    example: "-C ~/seagate --tools +log,+knows",
    add_arguments,
    run,
};

fn add_arguments(command: Command) -> Command {
    command.arg(tools_argument()).arg(
        Arg::new("no-elicitation")
            .long("no-elicitation")
            .action(ArgAction::SetTrue)
            .help("Never ask the person at the host to decide a proposal"),
    )
}

pub fn tools_argument() -> Arg {
    Arg::new("tools")
        .long("tools")
        .value_name("LIST")
        .action(ArgAction::Append)
        .value_delimiter(',')
        .allow_hyphen_values(true)
        .help("Only these tools, or `all`; `+NAME` and `-NAME` adjust the default list")
}

fn run(matches: &ArgMatches) -> Result<Option<Reply>> {
    let vault = environment::agent_vault(matches, Lifetime::Long)?;
    let selectors: Vec<String> = matches.get_many("tools").unwrap_or_default().cloned().collect();
    let mut tools = ServedTools::select(&selectors, vault.audience())?;
    if vault.is_in_the_past() {
        tools.remove_writes();
    }
    if matches.get_flag("no-elicitation") {
        tools.remove_questions();
    }
    // Bad settings or an unknown `--as` should show in the host's log at once, and not at the first call.
    vault.ensure_readable()?;
    mcp::serve(&vault, tools, io::stdin(), io::stdout())?;
    Ok(None)
}
