//! Builds the clap commands from the tools' schemas, so that a flag and its JSON argument cannot differ.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Arg, ArgAction, Command, value_parser};
use serde_json::Value;

use super::own::{self, Own};
use crate::commands::registry::COMMANDS;
use crate::engine::command::CommandDefinition;
use crate::markdown::fields::Lookup;

const FOR_WRITES: &str = "Every write";

fn dashed(name: &str) -> String {
    name.replace('_', "-")
}

/// Only the commands that `args` mention are built, unless it is help or a slip that is wanted.
pub fn root(args: &[OsString]) -> Command {
    let is_named = |entry: &&CommandDefinition| {
        args.iter().skip(1).any(|arg| *arg == *dashed(entry.spec.name) || arg == entry.spec.name)
    };
    let named: Vec<&CommandDefinition> = COMMANDS.iter().filter(is_named).collect();
    let asks_for_help = args.iter().any(|arg| ["help", "--help", "-h"].iter().any(|word| arg == word));
    let is_given = |word: &str| args.iter().skip(1).any(|arg| arg == word);
    let is_own = own::ALL.iter().map(|own| own.name).chain(["--version", "-V"]).any(is_given);
    let is_whole = (named.is_empty() && !is_own) || asks_for_help;
    let entries = if is_whole { COMMANDS.iter().collect() } else { named };
    let flag = |name: &'static str, help: &'static str| own::flag(name, help).global(true);
    let root = Command::new("palimpsest")
        .bin_name("palimpsest")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .arg_required_else_help(true)
        .subcommand_required(true)
        .next_help_heading("Everywhere")
        .arg(
            Arg::new("campaign")
                .short('C')
                .long("campaign")
                .value_name("DIR")
                .value_parser(value_parser!(PathBuf))
                .global(true)
                .help("The campaign's folder; else PALIMPSEST_CAMPAIGN, else the nearest one upward"),
        )
        .arg(flag("json", "Print one JSON value, errors too"))
        .arg(flag("gm", "See secrets"))
        .arg(
            Arg::new("as")
                .long("as")
                .value_name("NAME")
                .global(true)
                .help("See only what this character could know"),
        )
        .arg(flag("agent", "The caller is a model, so the review policy applies"))
        .subcommands(entries.into_iter().map(of_tool))
        .subcommands(own::ALL.iter().filter(|own| is_whole || is_given(own.name)).map(Own::command));
    if is_whole {
        root.help_template(format!(
            "{{about}}\n\n{{usage-heading}} {{usage}}\n{}\nOptions\n{{options}}\n",
            overview()
        ))
    } else {
        root
    }
}

pub fn example(name: &str, args: &str) -> String {
    format!("Example:\n  palimpsest {name} {args}").trim_end().to_owned()
}

/// Every command, under the title of its group.
pub fn groups() -> Vec<(&'static str, Vec<Command>)> {
    let tools = COMMANDS.iter().map(|entry| (entry.group.title(), of_tool(entry)));
    let mut groups: Vec<(&str, Vec<Command>)> = Vec::new();
    for (title, command) in tools.chain(own::ALL.iter().map(|own| (own.group, own.command()))) {
        match groups.iter_mut().find(|(known, _)| *known == title) {
            Some((_, commands)) => commands.push(command),
            None => groups.push((title, vec![command])),
        }
    }
    groups
}

fn overview() -> String {
    let line = |command: &Command| {
        format!("  {:22} {}\n", command.get_name(), command.get_about().unwrap_or_default())
    };
    let group = |(title, commands): &(&str, Vec<Command>)| {
        format!("\n{title}\n{}", commands.iter().map(line).collect::<String>())
    };
    groups().iter().map(group).collect()
}

fn of_tool(entry: &CommandDefinition) -> Command {
    let (schema, name) = (entry.schema(), dashed(entry.spec.name));
    let description = schema.text("description").unwrap_or_default();
    let mut command = Command::new(name.clone())
        .about(description.lines().next().unwrap_or_default().to_owned())
        .long_about(description);
    if name != entry.spec.name {
        command = command.alias(entry.spec.name);
    }
    let required = schema.texts("required");
    let arguments = schema["properties"].as_object().into_iter().flatten().map(|(key, own)| {
        let from_stdin = crate::frontends::cli::input::reads_stdin(entry, key);
        let argument = Arg::new(key.clone()).help(help(own)).required(required.contains(key) && !from_stdin);
        let argument = match entry.spec.positional.iter().position(|own| own == key) {
            Some(place) => argument
                .index(place + 1)
                .value_name(if key == "calls" || entry.spec.file == Some(key) {
                    "FILE".to_owned()
                } else {
                    key.to_uppercase()
                })
                .allow_hyphen_values(true)
                .value_parser(not_an_option),
            None => as_flag(argument.long(dashed(key)), key, own),
        };
        let is_shared = ["because", "unsure", "turn", "request_id", "dry_run"].contains(&key.as_str());
        if is_shared { argument.help_heading(FOR_WRITES) } else { argument }
    });
    command.args(arguments).after_help(example(&name, entry.spec.example))
}

fn help(schema: &Value) -> String {
    let words = Some(schema.texts("enum").join(", ")).filter(|words| !words.is_empty());
    words.into_iter().chain(schema.text("description")).collect::<Vec<_>>().join("; ")
}

fn as_flag(argument: Arg, key: &str, schema: &Value) -> Arg {
    let (action, value) = match schema["type"].as_str().unwrap_or_default() {
        "boolean" => return argument.action(ArgAction::SetTrue),
        "object" => (ArgAction::Append, "PATH=VALUE"),
        "array" if key == "because" => (ArgAction::Append, "EVENT"),
        "array" => (ArgAction::Append, "TEXT"),
        "integer" | "number" => (ArgAction::Set, "N"),
        _ => (ArgAction::Set, "TEXT"),
    };
    argument.action(action).value_name(value).value_parser(not_a_flag).allow_hyphen_values(true)
}

/// Text may start with a dash, but `--reason --dry-run` is a forgotten reason, and must not be written.
fn not_a_flag(text: &str) -> Result<String, String> {
    match ["--dry-run", "--secret", "--json", "--gm", "--agent", "--unsure", "--reason"].contains(&text) {
        true => Err("that is a flag, so the value before it is missing".to_owned()),
        false => Ok(text.to_owned()),
    }
}

/// A bullet or a negative number is a value; a lone word after dashes is a misspelt flag.
fn not_an_option(text: &str) -> Result<String, String> {
    let is_flag = text.starts_with('-')
        && text.trim_start_matches('-').starts_with(|c: char| c.is_ascii_alphabetic())
        && !text.contains(' ');
    if is_flag { Err("there is no such flag".to_owned()) } else { Ok(text.to_owned()) }
}
