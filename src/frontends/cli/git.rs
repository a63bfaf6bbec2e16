//! The commands for merging with git: `git-setup`, and the driver that it installs.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::{Arg, ArgMatches, Command};
use serde_json::json;

use super::builtin::{BuiltinCommand, SET_UP_GROUP, path_arg};
use super::environment;
use super::files::confirm;
use super::print::print_text;
use crate::vault::git::MergeRequest;
use crate::{Error, Reply, Result, Vault};

pub const SETUP: BuiltinCommand = BuiltinCommand {
    name: "git-setup",
    group: SET_UP_GROUP,
    about: "Have git merge notes property by property\n\n\
            It adds rules to .gitattributes, and a merge driver to this clone's config. \
            Run it once in each clone. After a merge, `check --fix --gm` adds up what both sides spent and ticked.",
    example: "",
    add_arguments: |command| command,
    run: |matches| set_up(&environment::vault(matches)?).map(Some),
};

fn set_up(vault: &Vault) -> Result<Reply> {
    vault.set_up_git(&std::env::current_exe().map_err(|cause| Error::io("find", "this program", &cause))?)
}

/// Follows the reply of `init` or `adopt` with an offer of `git-setup`, in a clone that lacks it.
pub fn offer_setup(vault: &Vault, mut reply: Reply, matches: &ArgMatches, may_ask: bool) -> Result<Reply> {
    if matches.get_flag("json") || !vault.lacks_merge_driver() {
        return Ok(reply);
    }
    let advice = "To merge it between machines or GMs, run `palimpsest git-setup`.";
    if may_ask && io::stdin().is_terminal() {
        print_text(&reply.text)?;
        let is_wanted = confirm("Set up git to merge this campaign's notes?");
        reply.text = if is_wanted { set_up(vault)?.text } else { advice.to_owned() };
    } else {
        reply.text += &format!("\n{advice}");
    }
    Ok(reply)
}

pub const MERGE_FILE: BuiltinCommand = BuiltinCommand {
    name: "merge-file",
    group: SET_UP_GROUP,
    about: "Merge two versions of a note; git runs this after `git-setup`\n\n\
            The result replaces OURS. It fails if it had to leave conflict markers.",
    example: "base.md ours.md theirs.md canon/pcs/jake.md",
    add_arguments: add_merge_arguments,
    run: merge_file,
};

fn add_merge_arguments(command: Command) -> Command {
    command
        .arg(path_arg("base", "The file as it was when the branches parted").required(true))
        .arg(path_arg("ours", "Our version").required(true))
        .arg(path_arg("theirs", "Their version").required(true))
        .arg(path_arg("path", "Where the file is in the repository; else OURS"))
        .arg(Arg::new("label").value_name("LABEL").help("Git's name for their side"))
}

fn merge_file(matches: &ArgMatches) -> Result<Option<Reply>> {
    let file = |name: &str| matches.get_one::<PathBuf>(name).cloned();
    let [base, ours, theirs] = ["base", "ours", "theirs"].map(|name| file(name).unwrap_or_default());
    let path = file("path").unwrap_or_else(|| ours.clone());
    let request = MergeRequest { base, ours, theirs, path, their_names: their_names(matches) };
    if request.run()? {
        return Ok(None);
    }
    let path = request.path.to_string_lossy();
    let text = format!("The two sides disagree in {path}: choose between the marked lines.");
    Ok(Some(Reply {
        json: json!({"path": path, "conflict": true}),
        text,
        warnings: Vec::new(),
        failed: true,
    }))
}

/// `git merge` names the other commit in a variable. In a rebase or a cherry-pick, the label starts with that
/// commit.
fn their_names(matches: &ArgMatches) -> Vec<String> {
    let variables =
        std::env::vars_os().filter_map(|(name, _)| Some(name.to_str()?.strip_prefix("GITHEAD_")?.to_owned()));
    let label = matches.get_one::<String>("label").and_then(|label| match label.as_str() {
        "Stashed changes" => Some("refs/stash"),
        label => label.split([' ', ':']).next(),
    });
    variables.chain(label.map(str::to_owned)).collect()
}
