//! The commands that are not tools, because they keep running (`watch`) or work outside the notes (`man`).

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::parser::example_help;
use super::{completions, doctor, files, git, init, manual, watch};
use crate::vault::tool_info::{AS_OF, past_is_for_reading};
use crate::{Reply, Result};

#[cfg(any(feature = "mcp", feature = "narrator"))]
pub const MODELS_GROUP: &str = "Play with a model";
pub const SET_UP_GROUP: &str = "Set up";
/// The commands that have no meaning as of an earlier session.
const ONLY_FOR_TODAY: [&str; 8] =
    ["turn", "play", "serve", "init", "doctor", "watch", "git-setup", "merge-file"];

/// A command that exists only on the command line.
pub struct BuiltinCommand {
    pub name: &'static str,
    /// The heading of `--help` that it is listed under.
    pub group: &'static str,
    /// A one-line summary, sometimes followed by paragraphs.
    pub about: &'static str,
    /// What follows the command's name in its example.
    pub example: &'static str,
    pub add_arguments: fn(Command) -> Command,
    /// Returns the reply to print, or `None` if the command has done its own printing.
    pub run: fn(&ArgMatches) -> Result<Option<Reply>>,
}

pub static ALL: &[BuiltinCommand] = &[
    #[cfg(feature = "mcp")]
    super::mcp::COMMAND,
    #[cfg(feature = "narrator")]
    super::turn::COMMAND,
    #[cfg(feature = "narrator")]
    super::play::COMMAND,
    #[cfg(feature = "serve")]
    super::serve::COMMAND,
    files::DASHBOARD,
    files::EXPORT,
    init::COMMAND,
    files::ADOPT,
    doctor::COMMAND,
    git::SETUP,
    git::MERGE_FILE,
    watch::COMMAND,
    completions::COMMAND,
    manual::COMMAND,
];

impl BuiltinCommand {
    pub fn find(name: &str) -> Option<&'static Self> {
        ALL.iter().find(|builtin| builtin.name == name)
    }

    /// Refuses `--as-of` for a command that changes the campaign or follows it as it changes.
    pub fn ensure_takes_flags(&self, matches: &ArgMatches) -> Result<()> {
        if matches.contains_id(AS_OF) && ONLY_FOR_TODAY.contains(&self.name) {
            return Err(past_is_for_reading());
        }
        Ok(())
    }

    pub fn to_clap(&self) -> Command {
        let summary = self.about.lines().next().unwrap_or_default();
        let command = Command::new(self.name).about(summary).long_about(self.about);
        (self.add_arguments)(command).after_help(example_help(self.name, self.example))
    }
}

/// A flag that takes no value.
pub fn flag(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

/// A positional argument that holds a path.
pub fn path_arg(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).value_name(name.to_uppercase()).value_parser(value_parser!(PathBuf)).help(help)
}
