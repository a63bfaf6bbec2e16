//! Builds the clap commands from the tools' schemas, so that a flag and its JSON argument cannot differ.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::builtin::{self, BuiltinCommand};
use super::{input, overview};
use crate::vault::tool_info::{AS_OF, Argument, ArgumentType};
use crate::{Tool, tools};

/// The arguments that `--help` lists under a heading of their own, since every write takes them.
const COMMON_WRITE_ARGUMENTS: [&str; 5] = ["because", "unsure", "turn", "request_id", "dry_run"];
/// The flags that every command takes.
const GLOBAL_FLAGS: [&str; 9] =
    ["-h", "--help", "-C", "--campaign", "--json", "--gm", "--agent", "--as", "--as-of"];

/// The commands under one heading of `--help`.
pub struct CommandGroup {
    pub title: &'static str,
    pub commands: Vec<Command>,
}

/// Parses a command line, the program's name included.
pub fn parse(args: &[OsString]) -> Result<ArgMatches, clap::Error> {
    minimal_root(args).unwrap_or_else(full_root).try_get_matches_from(args)
}

/// A parser with only the subcommand that `args` call, since each subcommand costs a schema to build.
///
/// Returns `None` if clap may need them all: to list them in `--help`, or to suggest one for a typo.
fn minimal_root(args: &[OsString]) -> Option<Command> {
    let mut args = args.iter().skip(1).map(OsString::as_os_str).map(OsStr::to_str);
    loop {
        match args.next()?? {
            "--version" | "-V" => return Some(bare_root()),
            "--json" | "--gm" | "--agent" => {}
            "-C" | "--campaign" | "--as" | "--as-of" => {
                args.next();
            }
            flag if ["-C", "--campaign=", "--as=", "--as-of="]
                .iter()
                .any(|prefix| flag.starts_with(prefix)) => {}
            name => return Some(bare_root().subcommand(subcommand_named(name)?)),
        }
    }
}

fn subcommand_named(name: &str) -> Option<Command> {
    if let Some(builtin) = BuiltinCommand::find(name) {
        return Some(builtin.to_clap());
    }
    tools().find(|tool| tool.name() == name || dashed(tool.name()) == name).map(tool_command)
}

/// The parser with every subcommand.
pub fn full_root() -> Command {
    let groups = command_groups();
    let overview = overview::text(&groups);
    bare_root()
        .subcommands(tools().map(tool_command))
        .subcommands(builtin::ALL.iter().map(BuiltinCommand::to_clap))
        .help_template(format!(
            "{{about}}\n\n{{usage-heading}} {{usage}}\n{overview}\nOptions\n{{options}}\n"
        ))
}

/// The parser with the global flags and no subcommand. [`minimal_root`] must know each of these flags.
fn bare_root() -> Command {
    let global_flag = |name, help| builtin::flag(name, help).global(true);
    let campaign = Arg::new("campaign")
        .short('C')
        .long("campaign")
        .value_name("DIR")
        .value_parser(value_parser!(PathBuf))
        .global(true)
        .help("The campaign's folder, if you are not in it. PALIMPSEST_CAMPAIGN can name it too");
    let character = Arg::new("as")
        .long("as")
        .value_name("NAME")
        .global(true)
        .help("See only what this character could know");
    let session = Arg::new(AS_OF)
        .long("as-of")
        .value_name("N")
        .value_parser(value_parser!(i64))
        .allow_negative_numbers(true)
        .global(true)
        .help("Read the campaign as it stood at the end of session N");
    Command::new("palimpsest")
        .bin_name("palimpsest")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .arg_required_else_help(true)
        .subcommand_required(true)
        .next_help_heading("Everywhere")
        .arg(campaign)
        .arg(global_flag("json", "Print the answer, or the error, as JSON"))
        .arg(global_flag("gm", "See secrets"))
        .arg(character)
        .arg(session)
        .arg(global_flag(
            "agent",
            "Say that a model is calling, so that its changes may wait for your approval",
        ))
}

/// The example that ends a command's help.
pub fn example_help(command_name: &str, args: &str) -> String {
    format!("Example:\n  palimpsest {command_name} {args}").trim_end().to_owned()
}

/// Every command, in the order and the groups of `--help`.
pub fn command_groups() -> Vec<CommandGroup> {
    let tool_commands = tools().map(|tool| (tool.group().title(), tool_command(tool)));
    let builtin_commands = builtin::ALL.iter().map(|builtin| (builtin.group, builtin.to_clap()));
    let mut groups: Vec<CommandGroup> = Vec::new();
    for (title, command) in tool_commands.chain(builtin_commands) {
        match groups.iter_mut().find(|group| group.title == title) {
            Some(group) => group.commands.push(command),
            None => groups.push(CommandGroup { title, commands: vec![command] }),
        }
    }
    groups
}

/// A JSON name as the command line spells it: `advance_clock` becomes `advance-clock`.
fn dashed(name: &str) -> String {
    name.replace('_', "-")
}

fn tool_command(tool: Tool) -> Command {
    let name = dashed(tool.name());
    let description = tool.description();
    let mut command = Command::new(name.clone())
        .about(description.lines().next().unwrap_or_default().to_owned())
        .long_about(description);
    if name != tool.name() {
        command = command.alias(tool.name());
    }
    let command = command.args(input::own_arguments(tool).iter().map(|argument| tool_arg(tool, argument)));
    #[cfg(feature = "narrator")]
    let command = super::catch_up_model::add_arguments(tool, command);
    command.after_help(example_help(&name, tool.example()))
}

fn tool_arg(tool: Tool, argument: &Argument) -> Arg {
    let name = argument.name.as_str();
    let is_required = argument.is_required && !input::defaults_to_stdin(tool, name);
    let mut arg = Arg::new(name.to_owned()).help(argument_help(argument)).required(is_required);
    if COMMON_WRITE_ARGUMENTS.contains(&name) {
        arg = arg.help_heading("Every write");
    }
    let Some(position) = tool.positional().iter().position(|positional| *positional == name) else {
        return as_flag(tool, arg, argument);
    };
    let is_file = name == input::BATCH_ARGUMENT || tool.file_argument() == Some(name);
    arg.index(position + 1)
        .value_name(if is_file { "FILE".to_owned() } else { name.to_uppercase() })
        .allow_hyphen_values(true)
        .value_parser(parse_positional_value)
}

/// The description and then the allowed values: `How urgent it is (low, high)`.
fn argument_help(argument: &Argument) -> String {
    let choices = argument.choices.join(", ");
    match &argument.description {
        Some(description) if choices.is_empty() => description.clone(),
        Some(description) => format!("{} ({choices})", description.trim_end_matches('.')),
        None => String::new(),
    }
}

fn as_flag(tool: Tool, arg: Arg, argument: &Argument) -> Arg {
    let arg = arg.long(dashed(&argument.name));
    let (action, value_name) = match argument.value_type {
        ArgumentType::Boolean => return arg.action(ArgAction::SetTrue),
        ArgumentType::Object => (ArgAction::Append, "PATH=VALUE"),
        ArgumentType::Array if argument.name == "because" => (ArgAction::Append, "EVENT"),
        ArgumentType::Array => (ArgAction::Append, "TEXT"),
        ArgumentType::Integer | ArgumentType::Number => (ArgAction::Set, "N"),
        ArgumentType::Text => (ArgAction::Set, "TEXT"),
    };
    arg.action(action)
        .value_name(value_name)
        .value_parser(move |text: &str| parse_flag_value(tool, text))
        .allow_hyphen_values(true)
}

/// A flag's value may start with a dash. But in `--reason --dry-run` the reason was forgotten, and taking
/// `--dry-run` as the reason would make a real write.
fn parse_flag_value(tool: Tool, text: &str) -> Result<String, String> {
    let is_own_flag = |name: &str| tool.arguments().iter().any(|argument| dashed(&argument.name) == name);
    if GLOBAL_FLAGS.contains(&text) || text.strip_prefix("--").is_some_and(is_own_flag) {
        return Err("that is a flag, so the value before it is missing".to_owned());
    }
    Ok(text.to_owned())
}

/// `-3` and `- a bullet` are values, but a single word after dashes, such as `--dryrun`, is a misspelt flag.
fn parse_positional_value(text: &str) -> Result<String, String> {
    let looks_like_flag = text.starts_with('-')
        && text.trim_start_matches('-').starts_with(|c: char| c.is_ascii_alphabetic())
        && !text.contains(' ');
    if looks_like_flag {
        return Err("there is no such flag".to_owned());
    }
    Ok(text.to_owned())
}
