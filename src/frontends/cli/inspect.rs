//! The command line as this package's own tests see it.

use std::ffi::OsString;

use clap::Command;

use super::{command, input, surroundings, usage_error};
use crate::commands::registry;
use crate::error::Result;

/// What a command line asks for: the tool, its JSON arguments, the audience, and whether an agent calls.
pub fn parse(words: &[String]) -> Result<(String, serde_json::Value, crate::Audience, bool)> {
    let args: Vec<OsString> = ["palimpsest".to_owned()].iter().chain(words).map(OsString::from).collect();
    let matches = command::root(&args).try_get_matches_from(&args).map_err(|usage| usage_error(&usage))?;
    let (name, own) = matches.subcommand().unwrap_or(("", &matches));
    let (entry, (audience, is_agent)) = (registry::find(name)?, surroundings::caller(own, false, |_| false)?);
    Ok((entry.spec.name.to_owned(), input::arguments(entry, own)?, audience, is_agent))
}

/// A line for each command, flag and positional argument.
pub fn spellings() -> Vec<String> {
    fn of(name: &str, command: &Command) -> Vec<String> {
        let mut lines = vec![format!("command {name}")];
        for (place, argument) in command.get_positionals().enumerate() {
            lines.push(format!(
                "command {name} {}: {}",
                argument.get_index().unwrap_or(place + 1),
                argument.get_id()
            ));
        }
        for argument in command.get_arguments() {
            let value = if argument.get_action().takes_values() { " VALUE" } else { "" };
            let flags = [
                argument.get_long().map(|long| format!("--{long}")),
                argument.get_short().map(|short| format!("-{short}")),
            ];
            lines.extend(flags.into_iter().flatten().map(|flag| format!("command {name} {flag}{value}")));
        }
        let inner = command.get_subcommands().flat_map(|inner| {
            of(format!("{name} {}", inner.get_name()).trim_start_matches("palimpsest "), inner)
        });
        lines.into_iter().chain(inner).collect()
    }
    of("palimpsest", &command::root(&[]))
}
