//! Lets this package's own tests look inside the command line.

use std::ffi::OsString;

use clap::Command;
use serde_json::Value;

use super::environment::{Caller, CallerDefaults};
use super::{input, parser, usage_error};
use crate::{Audience, Result, Tool};

/// Parses the arguments after the program's name, ignoring the environment. Returns the tool's name, its
/// JSON arguments, the audience, and whether the caller is an agent.
pub fn parse(args: &[String]) -> Result<(String, Value, Audience, bool)> {
    let mut command_line = vec![OsString::from("palimpsest")];
    command_line.extend(args.iter().map(OsString::from));
    let matches = parser::parse(&command_line).map_err(|clap_error| usage_error(&clap_error))?;
    let (name, command_matches) = matches.subcommand().unwrap_or(("", &matches));
    let tool = Tool::find(name)?;
    let caller = Caller::from_flags(command_matches, CallerDefaults::default())?;
    Ok((
        tool.name().to_owned(),
        input::tool_arguments(tool, command_matches)?,
        caller.audience,
        caller.is_agent,
    ))
}

/// A line for each command, flag and positional argument, such as `command undo --turn VALUE`.
pub fn spellings() -> Vec<String> {
    let mut lines = Vec::new();
    add_spellings("palimpsest", &parser::full_root(), &mut lines);
    lines
}

/// Each argument that has no help, written as `COMMAND ARGUMENT`.
pub fn undescribed_arguments() -> Vec<String> {
    let (root, mut undescribed) = (parser::full_root(), Vec::new());
    let mut commands = vec![&root];
    while let Some(command) = commands.pop() {
        let lacks_help =
            |arg: &&clap::Arg| arg.get_help().is_none_or(|help| help.to_string().trim().is_empty());
        let arguments = command.get_arguments().filter(lacks_help);
        undescribed.extend(arguments.map(|arg| format!("{} {}", command.get_name(), arg.get_id())));
        commands.extend(command.get_subcommands());
    }
    undescribed
}

fn add_spellings(name: &str, command: &Command, lines: &mut Vec<String>) {
    lines.push(format!("command {name}"));
    for (index, arg) in command.get_positionals().enumerate() {
        lines.push(format!("command {name} {}: {}", arg.get_index().unwrap_or(index + 1), arg.get_id()));
    }
    for arg in command.get_arguments() {
        let value = if arg.get_action().takes_values() { " VALUE" } else { "" };
        if let Some(long) = arg.get_long() {
            lines.push(format!("command {name} --{long}{value}"));
        }
        if let Some(short) = arg.get_short() {
            lines.push(format!("command {name} -{short}{value}"));
        }
    }
    for subcommand in command.get_subcommands() {
        let full_name = format!("{name} {}", subcommand.get_name());
        add_spellings(full_name.trim_start_matches("palimpsest "), subcommand, lines);
    }
}
