//! `mcp`.

use clap::{Arg, ArgAction};

use super::own::{MODELS, Own};
use super::surroundings;
use crate::frontends::mcp::{self, Menu};

pub const COMMAND: Own = Own {
    name: "mcp",
    group: MODELS,
    about: "Serve the tools to an MCP host, on standard input and output\n\n\
            The host is always an agent: it cannot approve or reject, and sees secrets only with `--gm`.",
    example: "-C ~/seagate --tools +log,+knows",
    arguments: |command| {
        let tools =
            Arg::new("tools").long("tools").value_name("LIST").action(ArgAction::Append).value_delimiter(',');
        command.arg(
            tools
                .allow_hyphen_values(true)
                .help("Only these tools, or `all`; `+NAME` and `-NAME` adjust the default list"),
        )
    },
    run: |matches| {
        let vault = surroundings::agents_vault(matches)?;
        let words: Vec<String> = matches.get_many("tools").into_iter().flatten().cloned().collect();
        let menu = Menu::new(&words, vault.audience())?;
        // Settings that cannot be trusted, or a character who does not exist, show in the host's log at once.
        vault.with_view(|_| Ok(()))?;
        mcp::serve(&vault, menu, tokio::io::stdin(), tokio::io::stdout()).map(|()| None)
    },
};
