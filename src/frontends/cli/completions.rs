//! Shell completions. The shell runs the binary at each Tab, so the names come from the current campaign.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Arg, ArgMatches, Command};
use clap_complete::env::Shells;
use clap_complete::{ArgValueCandidates, ArgValueCompleter, CompleteEnv, CompletionCandidate, PathCompleter};

use super::builtin::{BuiltinCommand, SET_UP_GROUP};
use super::{environment, parser};
use crate::markdown::words::{name_key, slug};
use crate::model::{Kind, Vocabulary};
use crate::vault::tool_info::Argument;
use crate::{Audience, Error, Reply, Result, Tool, Vault};

/// The completion script sets this variable when it runs the binary.
const COMPLETE_VARIABLE: &str = "PALIMPSEST_COMPLETE";
/// The commands whose `name` argument is a new name, so that no existing one should be offered.
const COMMANDS_THAT_COIN_A_NAME: [&str; 6] =
    ["create-entity", "create-front", "add-thread", "start-project", "record-fact", "add-mark"];

pub const COMMAND: BuiltinCommand = BuiltinCommand {
    name: "completions",
    group: SET_UP_GROUP,
    about: "Print the script that completes commands, flags and names in a shell\n\n\
            Put it in your shell's start-up file, and again after an upgrade. Secret names complete only after `--gm`.",
    example: "bash >> ~/.bashrc",
    add_arguments,
    run: registration_script,
};

fn add_arguments(command: Command) -> Command {
    let shells: Vec<&str> = Shells::builtins().names().collect();
    command.arg(
        Arg::new("shell")
            .value_name("SHELL")
            .required(true)
            .help(format!("Your shell ({})", shells.join(", ")))
            .value_parser(shells),
    )
}

fn registration_script(matches: &ArgMatches) -> Result<Option<Reply>> {
    let shells = Shells::builtins();
    let mut script = Vec::new();
    if let Some(shell) = matches.get_one::<String>("shell").and_then(|name| shells.completer(name)) {
        shell
            .write_registration(COMPLETE_VARIABLE, "palimpsest", "palimpsest", "palimpsest", &mut script)
            .map_err(|cause| Error::io("write", "the script", &cause))?;
    }
    Ok(Some(Reply::from_text(&String::from_utf8_lossy(&script))))
}

/// If a shell's completion script started this process, prints the candidates and returns true.
pub fn complete_if_requested(args: &[OsString]) -> bool {
    if env::var_os(COMPLETE_VARIABLE).is_none() {
        return false;
    }
    let current_folder = env::current_dir().ok();
    CompleteEnv::with_factory(root_with_completers)
        .var(COMPLETE_VARIABLE)
        .try_complete(args, current_folder.as_deref())
        .unwrap_or(true)
}

fn root_with_completers() -> Command {
    add_completers(parser::full_root()).mut_subcommands(add_completers)
}

fn add_completers(command: Command) -> Command {
    let name = command.get_name().to_owned();
    let tool_arguments = Tool::find(&name).map(|tool| tool.arguments()).unwrap_or_default();
    command.mut_args(|arg| add_completer(arg, &name, &tool_arguments))
}

fn add_completer(arg: Arg, command_name: &str, tool_arguments: &[Argument]) -> Arg {
    let argument_name = arg.get_id().as_str();
    let tool_argument = tool_arguments.iter().find(|argument| argument.name == argument_name);
    if let Some(argument) = tool_argument.filter(|argument| !argument.choices.is_empty()) {
        return arg.add(fixed_candidates(argument.choices.clone()));
    }
    match (command_name, argument_name) {
        (_, "type") => arg.add(fixed_candidates(Kind::ALL.iter().map(ToString::to_string).collect())),
        (_, "calls" | "data" | "file") => arg.add(ArgValueCompleter::new(PathCompleter::file())),
        ("approve" | "reject", "id") => arg.add(ArgValueCandidates::new(proposal_candidates)),
        _ => match note_kinds(command_name, argument_name) {
            Some(kinds) => arg.add(ArgValueCandidates::new(move || note_candidates(kinds))),
            None => arg,
        },
    }
}

/// The types of note that an argument can name, or `None` if it does not name an existing note.
fn note_kinds(command_name: &str, argument_name: &str) -> Option<&'static [Kind]> {
    // The `to` of `advance-time` is a time of day.
    if command_name == "advance-time" {
        return None;
    }
    Some(match argument_name {
        "name" if COMMANDS_THAT_COIN_A_NAME.contains(&command_name) => return None,
        "thread" => Kind::CLOCKED,
        "front" => &[Kind::Front],
        "project" => &[Kind::Project],
        "fact" => &[Kind::Fact],
        "item" => &[Kind::Item],
        "mode" => &[Kind::Mode],
        "location" => &[Kind::Location],
        "pc" | "heir" | "focus" => &[Kind::Pc],
        "as" | "present" | "nearby" | "enter" | "leave" => Kind::PEOPLE,
        "npc" | "who" | "toward" | "from" | "to" | "by" | "owner" | "owed_by" | "owed_to" | "known_by"
        | "told_by" | "told_to" => Kind::ACTORS,
        "name" | "into" | "a" | "b" | "about" | "involves" => Kind::ANY,
        _ => return None,
    })
}

fn fixed_candidates(choices: Vec<String>) -> ArgValueCandidates {
    ArgValueCandidates::new(move || choices.iter().map(CompletionCandidate::new).collect())
}

/// Offers nothing on an error, since a message would garble the line that is being typed.
fn proposal_candidates() -> Vec<CompletionCandidate> {
    let ids = open_vault().and_then(|vault| vault.proposal_ids()).unwrap_or_default();
    ids.iter().map(CompletionCandidate::new).collect()
}

/// Offers nothing on an error, like [`proposal_candidates`].
fn note_candidates(kinds: &[Kind]) -> Vec<CompletionCandidate> {
    let notes = open_vault().and_then(|vault| vault.note_references(kinds)).unwrap_or_default();
    notes
        .into_iter()
        .map(|note| CompletionCandidate::new(easiest_spelling(note.reference)).help(Some(note.name.into())))
        .collect()
}

/// Turns `The Salty Sigil` into `the-salty-sigil`, which needs no quotes in any shell. A path stays as it
/// is, and so does a name whose slug would not find the same note.
fn easiest_spelling(reference: String) -> String {
    let slug = slug(&reference);
    let finds_same_note = !reference.contains('/') && name_key(&slug) == name_key(&reference);
    if finds_same_note { slug } else { reference }
}

/// clap cannot parse a half-typed line, so this looks for `-C` and `--gm` among its words.
fn open_vault() -> Result<Vault> {
    let args: Vec<String> = env::args_os().map(|arg| arg.to_string_lossy().into_owned()).collect();
    let campaign_flag = args.windows(2).rfind(|pair| pair[0] == "-C" || pair[0] == "--campaign");
    let folder = campaign_flag.map(|pair| expand_home(&unquote(&pair[1])));
    let audience = if args.iter().any(|arg| arg == "--gm") { Audience::Gm } else { Audience::Narrator };
    environment::vault_for_completion(folder.as_ref(), audience)
}

/// Some shells pass a word as it was typed, such as `"My Vault"` or `My\ Vault`, and others unquote it.
fn unquote(word: &str) -> String {
    // On Windows a backslash separates folders, and escapes nothing.
    if !cfg!(windows)
        && let Some([unquoted]) = shlex::split(word).as_deref()
    {
        return unquoted.clone();
    }
    word.trim_matches(['"', '\'']).to_owned()
}

fn expand_home(path: &str) -> PathBuf {
    match (path.strip_prefix("~/"), dirs::home_dir()) {
        (Some(relative), Some(home)) => home.join(relative),
        _ => PathBuf::from(path),
    }
}
