//! The commands that write files outside the story: `adopt`, `dashboard` and `export`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::{Arg, ArgMatches, Command};

use super::builtin::{BuiltinCommand, SET_UP_GROUP, flag, path_arg};
use super::print::print_text;
use super::{environment, git};
use crate::vault::tool_info::Group;
use crate::{FileOptions, Reply, Result, Vault};

pub const ADOPT: BuiltinCommand = BuiltinCommand {
    name: "adopt",
    group: SET_UP_GROUP,
    about: "Propose settings that fit a vault as it is kept\n\n\
            It finds the folders and tags that mean a type, templates and compendia, status words and likely secrets. \
            It asks before it writes, adds only to palimpsest.md, and moves nothing.",
    example: "~/Vaults/Strahd",
    add_arguments: |command| {
        let dir_help = "The vault; else the campaign that other commands would use, or the current folder";
        command.arg(path_arg("dir", dir_help)).arg(flag("yes", "Write without asking").short('y'))
    },
    run: adopt,
};

fn adopt(matches: &ArgMatches) -> Result<Option<Reply>> {
    let vault = environment::vault_for_adoption(matches)?;
    let reply = propose_settings(&vault, matches)?;
    git::offer_setup(&vault, reply, matches, !matches.get_flag("yes")).map(Some)
}

fn propose_settings(vault: &Vault, matches: &ArgMatches) -> Result<Reply> {
    if matches.get_flag("yes") {
        return vault.adopt(&FileOptions::default());
    }
    let preview = vault.adopt(&FileOptions::default().dry_run(true))?;
    let can_ask = !matches.get_flag("json") && io::stdin().is_terminal();
    if !can_ask || preview.is_unchanged() {
        return Ok(preview);
    }
    // The reply lists the findings, and its last line says whether they were written. The question goes between.
    let (findings, _) = preview.text.rsplit_once('\n').unwrap_or_default();
    print_text(findings)?;
    let mut reply =
        if confirm("Put this in palimpsest.md?") { vault.adopt(&FileOptions::default())? } else { preview };
    reply.text = reply.text.lines().last().unwrap_or_default().to_owned();
    Ok(reply)
}

/// Asks a question on stderr. Returns true only for `y` or `yes`.
pub fn confirm(question: &str) -> bool {
    let _ = write!(io::stderr(), "\n{question} [y/N] ");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).is_ok() && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}

pub const DASHBOARD: BuiltinCommand = BuiltinCommand {
    name: "dashboard",
    group: Group::Files.title(),
    about: "Write tonight's prep, the story so far, Bases and a map to look at in Obsidian\n\n\
            They go in dashboard/, without secrets; with `--gm`, in _gm/dashboard/ with them. \
            They are never read as canon, and a file that someone has edited is left alone.",
    example: "",
    add_arguments: |command| command.arg(dry_run_flag()),
    run: |matches| environment::vault_for_export(matches)?.dashboard(&file_options(matches)).map(Some),
};

pub const EXPORT: BuiltinCommand = BuiltinCommand {
    name: "export",
    group: Group::Files.title(),
    about: "Write a SillyTavern lorebook, or a vault for one player\n\n\
            A lorebook holds what the narrator sees, unless `--gm` or `--as` is given. \
            `player` needs `--as`, and writes just what that character knows.",
    example: "player ../for-sam --as jake",
    add_arguments: add_export_arguments,
    run: export,
};

fn add_export_arguments(command: Command) -> Command {
    let format = Arg::new("format")
        .value_name("FORMAT")
        .value_parser(["lorebook", "player"])
        .help("lorebook or player");
    let destination =
        path_arg("dest", "A .json file for a lorebook; a folder outside the campaign for a player");
    command
        .arg(format.required(true))
        .arg(destination.required(true))
        .arg(flag("force", "Replace a lorebook that is there"))
        .arg(dry_run_flag())
}

fn export(matches: &ArgMatches) -> Result<Option<Reply>> {
    let vault = environment::vault_for_export(matches)?;
    let destination = matches.get_one::<PathBuf>("dest").cloned().unwrap_or_default();
    let options = file_options(matches);
    if matches.get_one::<String>("format").is_some_and(|format| format == "player") {
        return vault.export_player(destination, &options).map(Some);
    }
    vault.export_lorebook(destination, &options.force(matches.get_flag("force"))).map(Some)
}

fn dry_run_flag() -> Arg {
    flag("dry-run", "Say what would be written, and write nothing")
}

fn file_options(matches: &ArgMatches) -> FileOptions {
    FileOptions::default().dry_run(matches.get_flag("dry-run"))
}
