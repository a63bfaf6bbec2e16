//! Writes `docs/commands.md` from the commands themselves.

use clap::{Arg, Command};

use super::command;
use crate::error::Code;
use crate::registry::ENTRIES;

const OPENING: &str = include_str!("reference.md");

/// The text of the reference page.
pub fn page() -> String {
    let mut page = OPENING.to_owned();
    for group in ENTRIES.chunk_by(|a, b| a.group == b.group) {
        page += &format!("\n## {}\n", group[0].group.title());
        page.extend(group.iter().map(|entry| section(&command::of_tool(entry), entry.spec.secret.is_some())));
    }
    page += "\n## Set up\n";
    page.extend(command::own_commands().iter().map(|own| section(own, false)));
    page += "\n## Error codes\n\n| Code | Exit status | Meaning |\n|---|---|---|\n";
    page.extend(
        Code::ALL
            .iter()
            .map(|code| format!("| `{}` | {} | {} |\n", code.as_str(), code.exit_status(), code.meaning())),
    );
    page
}

fn section(command: &Command, has_own_secret: bool) -> String {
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
    let about = command.get_long_about().map(ToString::to_string).unwrap_or_default();
    format!(
        "\n### {}\n\n{about}\n{table}\n```sh\n{}\n```\n",
        command.get_name(),
        example.lines().last().unwrap_or_default().trim()
    )
}
