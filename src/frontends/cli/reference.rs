//! Generates `docs/commands.md` from the commands themselves.

use clap::{Arg, ArgAction, Command};

use super::parser::command_groups;
use crate::vault::tool_info::problem_codes;
use crate::{Code, Tool};

const INTRODUCTION: &str = include_str!("reference.md");

/// The text of the reference page.
pub fn page() -> String {
    let mut page = INTRODUCTION.to_owned();
    for group in command_groups() {
        page += &format!("\n## {}\n", group.title);
        for command in &group.commands {
            page += &command_section(command.get_name(), command);
            for subcommand in command.get_subcommands() {
                page += &command_section(
                    &format!("{} {}", command.get_name(), subcommand.get_name()),
                    subcommand,
                );
            }
        }
    }
    page += "\n## Problem codes\n\nWhat `check` reports.\n\n| Code | Severity | Meaning |\n|---|---|---|\n";
    for (code, severity, meaning) in problem_codes() {
        page += &format!("| `{code}` | {} | {meaning} |\n", format!("{severity:?}").to_lowercase());
    }
    page += "\n## Error codes\n\n| Code | Exit status | Meaning |\n|---|---|---|\n";
    for code in Code::ALL {
        page += &format!("| `{}` | {} | {} |\n", code.as_str(), code.exit_status(), code.meaning());
    }
    page
}

fn command_section(name: &str, command: &Command) -> String {
    let about = command.get_long_about().or(command.get_about()).unwrap_or_default();
    let mut section = format!("\n### {name}\n\n{about}\n");
    let rows: String =
        command.get_arguments().filter(|arg| is_specific_to(name, arg)).map(argument_row).collect();
    if !rows.is_empty() {
        section += &format!("\n| Argument | Meaning |\n|---|---|\n{rows}");
    }
    let after_help = command.get_after_help().unwrap_or_default().to_string();
    if let Some(example) = after_help.lines().last() {
        section += &format!("\n```sh\n{}\n```\n", example.trim());
    }
    section
}

/// False for an argument that means the same in every write, which the introduction explains once.
fn is_specific_to(command_name: &str, arg: &Arg) -> bool {
    match arg.get_id().as_str() {
        "secret" => Tool::find(command_name).is_ok_and(|tool| tool.has_custom_secret_help()),
        "reason" => arg.is_required_set(),
        _ => arg.get_help_heading().is_none(),
    }
}

fn argument_row(arg: &Arg) -> String {
    let value_name = arg.get_value_names().and_then(<[_]>::first).map_or("", |name| name.as_str());
    let usage = match arg.get_long() {
        Some(flag) => format!("--{flag} {value_name}"),
        None => value_name.to_owned(),
    };
    let repeats = if matches!(arg.get_action(), ArgAction::Append) { "…" } else { "" };
    let required = if arg.is_required_set() { " (required)" } else { "" };
    format!("| `{}`{repeats}{required} | {} |\n", usage.trim_end(), arg.get_help().unwrap_or_default())
}
