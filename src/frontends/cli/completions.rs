//! Shell completions. The shell asks the binary at each Tab, so names are those of the campaign at hand.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Arg, Command};
use clap_complete::env::Shells;
use clap_complete::{ArgValueCandidates, ArgValueCompleter, CompleteEnv, CompletionCandidate, PathCompleter};
use serde_json::json;

use super::own::{Own, SET_UP};
use super::{command, surroundings};
use crate::commands::registry;
use crate::engine::command::Answer;
use crate::engine::review::proposal::Proposal;
use crate::engine::visibility::{Audience, View};
use crate::error::Error;
use crate::markdown::fields::Lookup;
use crate::markdown::words::{name_key, slug};
use crate::model::{Kind, Vocabulary};
use crate::vault::Reply;

const VARIABLE: &str = "PALIMPSEST_COMPLETE";

pub const COMMAND: Own = Own {
    name: "completions",
    group: SET_UP,
    about: "Print the script that completes commands, flags and names in a shell\n\n\
            Put it in your shell's start-up file, and again after an upgrade. Secret names complete only after `--gm`.",
    example: "bash >> ~/.bashrc",
    arguments: |command| {
        let shells: Vec<&str> = Shells::builtins().names().collect();
        command.arg(
            Arg::new("shell").value_name("SHELL").required(true).help(shells.join(", ")).value_parser(shells),
        )
    },
    run: |matches| {
        let (shells, mut script) = (Shells::builtins(), Vec::new());
        if let Some(shell) = matches.get_one::<String>("shell").and_then(|name| shells.completer(name)) {
            let written =
                shell.write_registration(VARIABLE, "palimpsest", "palimpsest", "palimpsest", &mut script);
            written.map_err(|cause| Error::io("write", "the script", &cause))?;
        }
        let script = String::from_utf8_lossy(&script);
        Ok(Some(Reply::of(Answer::new(json!({"text": script}), script.as_ref()), Vec::new())))
    },
};

/// Answers a shell, if that is who is asking.
pub fn answer(args: &[OsString]) -> bool {
    let completing = CompleteEnv::with_factory(|| {
        command::root(&[]).mut_args(|argument| offering("", argument)).mut_subcommands(with_names)
    });
    completing.var(VARIABLE).try_complete(args, std::env::current_dir().ok().as_deref()).unwrap_or(true)
}

fn with_names(command: Command) -> Command {
    let name = command.get_name().to_owned();
    command.mut_args(|argument| offering(&name, argument))
}

fn offering(command: &str, argument: Arg) -> Arg {
    let key = argument.get_id().as_str();
    let listed = registry::find(command)
        .map(|entry| entry.schema()["properties"][key].texts("enum"))
        .unwrap_or_default();
    let kinds: &'static [Kind] = match (command, key) {
        _ if !listed.is_empty() => return offering_words(argument, listed),
        (_, "type") => return offering_words(argument, Kind::ALL.iter().map(ToString::to_string).collect()),
        (_, "calls" | "data" | "file") => return argument.add(ArgValueCompleter::new(PathCompleter::file())),
        ("approve" | "reject", "id") => {
            return argument.add(ArgValueCandidates::new(|| {
                from_campaign(|view| {
                    Proposal::all(view.campaign())
                        .iter()
                        .map(|one| CompletionCandidate::new(&one.id))
                        .collect()
                })
            }));
        }
        ("advance-time", _)
        | (
            "create-entity" | "create-front" | "add-thread" | "start-project" | "record-fact" | "add-mark",
            "name",
        ) => return argument,
        (_, "thread") => Kind::CLOCKED,
        (_, "front") => &[Kind::Front],
        (_, "project") => &[Kind::Project],
        (_, "fact") => &[Kind::Fact],
        (_, "item") => &[Kind::Item],
        (_, "mode") => &[Kind::Mode],
        (_, "location") => &[Kind::Location],
        (_, "pc" | "heir" | "focus") => &[Kind::Pc],
        (_, "as" | "present" | "nearby" | "enter" | "leave") => Kind::PEOPLE,
        (
            _,
            "npc" | "who" | "toward" | "from" | "to" | "by" | "owner" | "owed_by" | "owed_to" | "known_by"
            | "told_by" | "told_to",
        ) => Kind::ACTORS,
        (_, "name" | "into" | "a" | "b" | "about" | "involves") => Kind::ANY,
        _ => return argument,
    };
    argument.add(ArgValueCandidates::new(move || {
        from_campaign(|view| {
            let rows = view.rows().filter(|row| row.kind.is_among(kinds));
            rows.map(|row| {
                CompletionCandidate::new(typeable(view.shortest_reference(row)))
                    .help(Some(row.name().to_owned().into()))
            })
            .collect()
        })
    }))
}

/// A name's slug resolves as the name does, and needs no quotes in any shell.
fn typeable(handle: String) -> String {
    Some(slug(&handle))
        .filter(|slug| !handle.contains('/') && name_key(slug) == name_key(&handle))
        .unwrap_or(handle)
}

fn offering_words(argument: Arg, words: Vec<String>) -> Arg {
    argument.add(ArgValueCandidates::new(move || words.iter().map(CompletionCandidate::new).collect()))
}

/// The line is half typed and cannot be parsed, so its flags are only looked for. Any error is silence.
fn from_campaign(list: impl FnOnce(&View<'_>) -> Vec<CompletionCandidate>) -> Vec<CompletionCandidate> {
    let words: Vec<String> = std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    let after = words
        .windows(2)
        .rfind(|pair| ["-C", "--campaign"].contains(&pair[0].as_str()))
        .map(|pair| pair[1].trim_matches(['"', '\'']));
    let folder = after.map(|folder| match folder.strip_prefix("~/").zip(dirs::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => PathBuf::from(folder),
    });
    let audience = if words.iter().any(|word| word == "--gm") { Audience::Gm } else { Audience::Narrator };
    let vault = surroundings::campaign(folder.as_ref())
        .and_then(|folder| surroundings::open(&folder, (audience, false)));
    vault.and_then(|vault| vault.with_view(|view| Ok(list(view)))).unwrap_or_default()
}
