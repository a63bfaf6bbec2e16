//! The commands that are not tools: they run on, or work outside the notes.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::command::example;
use super::{completions, files, manual, surroundings, watch};
use crate::error::Result;
use crate::vault::{Reply, Vault};

#[cfg(any(feature = "mcp", feature = "narrator"))]
pub const MODELS: &str = "Play with a model";
pub const SET_UP: &str = "Set up";

pub struct Own {
    pub name: &'static str,
    pub group: &'static str,
    /// A line, and sometimes paragraphs after it.
    pub about: &'static str,
    pub example: &'static str,
    pub arguments: fn(Command) -> Command,
    /// Gives no reply if it has done its own printing.
    pub run: fn(&ArgMatches) -> Result<Option<Reply>>,
}

pub static ALL: &[Own] = &[
    #[cfg(feature = "mcp")]
    crate::frontends::cli::mcp::COMMAND,
    #[cfg(feature = "narrator")]
    crate::frontends::cli::turn::COMMAND,
    #[cfg(feature = "narrator")]
    crate::frontends::cli::play::COMMAND,
    files::DASHBOARD,
    files::EXPORT,
    INIT,
    files::ADOPT,
    watch::COMMAND,
    completions::COMMAND,
    manual::COMMAND,
];

impl Own {
    pub fn command(&self) -> Command {
        let command = Command::new(self.name)
            .about(self.about.lines().next().unwrap_or_default())
            .long_about(self.about);
        (self.arguments)(command).after_help(example(self.name, self.example))
    }
}

pub fn flag(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

pub fn path(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).value_name(name.to_uppercase()).value_parser(value_parser!(PathBuf)).help(help)
}

const INIT: Own = Own {
    name: "init",
    group: SET_UP,
    about: "Start a campaign, or add what one lacks\n\n\
            It replaces no file, and sets up union merging for the ledger in .gitattributes.",
    example: "--demo seagate",
    arguments: |command| {
        command
            .arg(path("dir", "Where; the current folder if left out"))
            .arg(flag("demo", "Write a copy of Seagate, the demo campaign"))
    },
    run: |matches| {
        let folder = surroundings::named_folder(matches).unwrap_or_else(|| ".".into());
        if matches.get_flag("demo") { Vault::init_demo(folder) } else { Vault::init(folder) }.map(Some)
    },
};
