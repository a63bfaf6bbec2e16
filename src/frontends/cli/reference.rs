//! Writes `docs/commands.md` from the commands themselves.

use clap::{Arg, Command};

use super::command;
use crate::commands::registry;
use crate::error::Code;

const OPENING: &str = include_str!("reference.md");

/// The text of the reference page.
pub fn page() -> String {
    let mut page = OPENING.to_owned();
    for (title, commands) in command::groups() {
        page += &format!("\n## {title}\n");
        for command in &commands {
            page += &section(command.get_name(), command);
            let name = |inner: &Command| format!("{} {}", command.get_name(), inner.get_name());
            page.extend(command.get_subcommands().map(|inner| section(&name(inner), inner)));
        }
    }
    page += "\n## Problem codes\n\nWhat `check` reports.\n\n| Code | Severity | Meaning |\n|---|---|---|\n";
    for (code, severity, meaning) in
        crate::commands::files::check::CHECKS.iter().flat_map(|check| check.codes)
    {
        page += &format!("| `{code}` | {} | {meaning} |\n", format!("{severity:?}").to_lowercase());
    }
    page += "\n## Error codes\n\n| Code | Exit status | Meaning |\n|---|---|---|\n";
    page.extend(
        Code::ALL
            .iter()
            .map(|code| format!("| `{}` | {} | {} |\n", code.as_str(), code.exit_status(), code.meaning())),
    );
    page
}

fn section(name: &str, command: &Command) -> String {
    let has_own_secret = registry::find(name).is_ok_and(|entry| entry.spec.secret.is_some());
    let is_own = |argument: &&Arg| match argument.get_id().as_str() {
        "secret" => has_own_secret,
        "reason" => argument.is_required_set(),
        _ => argument.get_help_heading().is_none(),
    };
    let row = |argument: &Arg| {
        let value = argument
            .get_value_names()
            .and_then(|names| names.first())
            .map(ToString::to_string)
            .unwrap_or_default();
        let spelt = argument.get_long().map_or(value.clone(), |long| format!("--{long} {value}"));
        let repeats = if matches!(argument.get_action(), clap::ArgAction::Append) { "…" } else { "" };
        let help = argument.get_help().map(ToString::to_string).unwrap_or_default();
        format!(
            "| `{}`{repeats}{} | {help} |\n",
            spelt.trim_end(),
            if argument.is_required_set() { " (required)" } else { "" }
        )
    };
    let rows: String = command.get_arguments().filter(is_own).map(row).collect();
    let table = if rows.is_empty() { rows } else { format!("\n| Argument | Meaning |\n|---|---|\n{rows}") };
    let example = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let example = example.lines().last().map(|line| format!("\n```sh\n{}\n```\n", line.trim()));
    let about = command.get_long_about().or(command.get_about()).map(ToString::to_string).unwrap_or_default();
    format!("\n### {name}\n\n{about}\n{table}{}", example.unwrap_or_default())
}
