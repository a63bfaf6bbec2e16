//! `adopt`, `dashboard` and `export`.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use clap::{Arg, ArgMatches};

use super::own::{Own, SET_UP, flag, path};
use super::print::Printer;
use super::surroundings;
use crate::engine::command::Group;
use crate::error::Result;
use crate::vault::{FileOptions, Reply};

pub const ADOPT: Own = Own {
    name: "adopt",
    group: SET_UP,
    about: "Propose settings that fit a vault as it is kept\n\n\
            It finds the folders and tags that mean a type, templates and compendia, status words and likely secrets. \
            It asks before it writes, adds only to palimpsest.md, and moves nothing.",
    example: "~/Vaults/Strahd",
    arguments: |command| {
        command
            .arg(path(
                "dir",
                "The vault; else the campaign that other commands would use, or the current folder",
            ))
            .arg(flag("yes", "Write without asking").short('y'))
    },
    run: adopt,
};

fn adopt(matches: &ArgMatches) -> Result<Option<Reply>> {
    let vault = surroundings::vault_to_be(matches)?;
    if matches.get_flag("yes") {
        return vault.adopt(&FileOptions::default()).map(Some);
    }
    let proposal = vault.adopt(&FileOptions::default().dry_run(true))?;
    if matches.get_flag("json") || !std::io::stdin().is_terminal() || proposal.json["status"] == "unchanged" {
        return Ok(Some(proposal));
    }
    let last_line =
        |reply: Reply| Reply { text: reply.text.lines().last().unwrap_or_default().to_owned(), ..reply };
    Printer { json: false }.out(&proposal.json, proposal.text.rsplit_once('\n').unwrap_or_default().0)?;
    let (_, mut answer) = (write!(std::io::stderr(), "\nPut this in palimpsest.md? [y/N] "), String::new());
    let agrees = std::io::stdin().read_line(&mut answer).is_ok()
        && ["y", "yes"].contains(&answer.trim().to_lowercase().as_str());
    Ok(Some(last_line(if agrees { vault.adopt(&FileOptions::default())? } else { proposal })))
}

pub const DASHBOARD: Own = Own {
    name: "dashboard",
    group: Group::Files.title(),
    about: "Write Bases and a map to look at in Obsidian\n\n\
            They go in dashboard/, without secrets; with `--gm`, in _gm/dashboard/ with them. \
            They are never read as canon, and a file that someone has edited is left alone.",
    example: "",
    arguments: |command| command.arg(dry_run()),
    run: |matches| surroundings::vault_to_share(matches)?.dashboard(&options(matches)).map(Some),
};

pub const EXPORT: Own = Own {
    name: "export",
    group: Group::Files.title(),
    about: "Write a SillyTavern lorebook, or a vault for one player\n\n\
            A lorebook holds what the narrator sees, unless `--gm` or `--as` is given. \
            `player` needs `--as`, and writes just what that character knows.",
    example: "player ../for-sam --as jake",
    arguments: |command| {
        command
            .arg(
                Arg::new("format")
                    .value_name("FORMAT")
                    .required(true)
                    .value_parser(["lorebook", "player"])
                    .help("lorebook or player"),
            )
            .arg(
                path("dest", "A .json file for a lorebook; a folder outside the campaign for a player")
                    .required(true),
            )
            .arg(flag("force", "Replace a lorebook that is there"))
            .arg(dry_run())
    },
    run: |matches| {
        let (vault, dest) = (
            surroundings::vault_to_share(matches)?,
            matches.get_one::<PathBuf>("dest").cloned().unwrap_or_default(),
        );
        match matches.get_one::<String>("format").is_some_and(|format| format == "player") {
            true => vault.export_player(dest, &options(matches)).map(Some),
            false => {
                vault.export_lorebook(dest, &options(matches).force(matches.get_flag("force"))).map(Some)
            }
        }
    },
};

fn dry_run() -> Arg {
    flag("dry-run", "Say what would be written, and write nothing")
}

fn options(matches: &ArgMatches) -> FileOptions {
    FileOptions::default().dry_run(matches.get_flag("dry-run"))
}
