//! `init`, with its flags and the questions that it asks in a terminal.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use clap::{Arg, ArgAction, ArgMatches, Command};
use serde_json::{Value, json};

use super::builtin::{BuiltinCommand, SET_UP_GROUP, flag, path_arg};
use super::{environment, git, locate};
use crate::model::settings::SETTINGS_FILE;
use crate::vault::new_game::{GameReport, NewGame};
use crate::{Reply, Result, Vault};

pub const COMMAND: BuiltinCommand = BuiltinCommand {
    name: "init",
    group: SET_UP_GROUP,
    about: "Start a campaign, or add what one lacks\n\n\
            In a terminal, and with no flags, it asks what game a new campaign is for. \
            It replaces no file, and sets up union merging for the ledger in .gitattributes. \
            In a git repository it offers `git-setup`.",
    example: "--demo seagate",
    add_arguments,
    run: init,
};

fn add_arguments(command: Command) -> Command {
    let text =
        |name: &'static str, help: &'static str| Arg::new(name).long(name).value_name("TEXT").help(help);
    command
        .arg(path_arg("dir", "Where; the current folder if left out"))
        .arg(flag("demo", "Write a copy of Seagate, the demo campaign"))
        .arg(flag("solo", "You play alone: a model's changes apply at once, and you can undo them"))
        .arg(flag("table", "There is a GM, who approves a model's weightier changes").conflicts_with("solo"))
        .arg(text("premise", "What the game is about").conflicts_with("demo"))
        .arg(text("tone", "How it should feel").conflicts_with("demo"))
        .arg(
            text("limits", "What must stay out of it; can be repeated")
                .action(ArgAction::Append)
                .conflicts_with("demo"),
        )
        .arg(text("pc", "The player's character, whom the story follows").value_name("NAME"))
}

fn init(matches: &ArgMatches) -> Result<Option<Reply>> {
    let folder = locate::explicit_folder(matches).unwrap_or_else(|| ".".into());
    let mut game = game_from_flags(matches);
    if game == NewGame::default() && may_ask(matches, &folder) {
        game = ask_about_game();
    }
    let mut reply = if matches.get_flag("demo") { Vault::init_demo(&folder)? } else { Vault::init(&folder)? };
    if game != NewGame::default() {
        let report = environment::vault_in(&folder, matches)?.set_up_game(&game)?;
        add_to_reply(&mut reply, report, &game, &folder);
    }
    git::offer_setup(&Vault::open(folder)?, reply, matches, true).map(Some)
}

fn non_blank(text: &str) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn game_from_flags(matches: &ArgMatches) -> NewGame {
    let text = |name: &str| matches.get_one::<String>(name).and_then(|text| non_blank(text));
    let is_solo = matches.get_flag("solo");
    NewGame {
        is_solo: (is_solo || matches.get_flag("table")).then_some(is_solo),
        premise: text("premise"),
        tone: text("tone"),
        limits: matches
            .get_many::<String>("limits")
            .into_iter()
            .flatten()
            .filter_map(|text| non_blank(text))
            .collect(),
        pc: text("pc"),
    }
}

fn may_ask(matches: &ArgMatches, folder: &Path) -> bool {
    let is_new = [SETTINGS_FILE, "canon"].iter().all(|name| !folder.join(name).exists());
    let has_person = io::stdin().is_terminal() && io::stderr().is_terminal();
    is_new && has_person && ["json", "demo", "agent"].iter().all(|name| !matches.get_flag(name))
}

fn ask_about_game() -> NewGame {
    let _ = writeln!(io::stderr(), "Press Enter to skip a question. Every answer can be changed later.");
    let is_solo = loop {
        let Some(answer) = ask("Is this a solo game, or a table with a GM? [solo/table]") else { break None };
        match answer.to_lowercase().as_str() {
            "s" | "solo" => break Some(true),
            "t" | "table" => break Some(false),
            _ => {}
        }
    };
    NewGame {
        is_solo,
        premise: ask("What is it about?"),
        tone: ask("What is its tone?"),
        limits: Vec::from_iter(ask("What must stay out of it?")),
        pc: ask("What is the player's character called?"),
    }
}

/// Asks on stderr. Returns `None` for a blank answer, and at the end of the input.
fn ask(question: &str) -> Option<String> {
    let _ = write!(io::stderr(), "{question} ");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).ok()?;
    non_blank(&answer)
}

fn add_to_reply(reply: &mut Reply, report: GameReport, game: &NewGame, folder: &Path) {
    if report.lines.is_empty() {
        return;
    }
    let can_play = cfg!(feature = "narrator") && game.is_solo == Some(true);
    let next = match (&game.pc, can_play) {
        (Some(_), true) => "play",
        (Some(_), false) => "status",
        (None, _) => "context",
    };
    let advice = if folder == Path::new(".") {
        format!("Try `palimpsest {next}`.")
    } else {
        format!("The campaign is in {}. Go there, and try `palimpsest {next}`.", folder.display())
    };
    reply.text = format!("{}\n{advice}", report.lines.join("\n"));
    reply.json["status"] = json!(report.status());
    if let Some(files) = reply.json["files"].as_array_mut() {
        for path in report.files.into_iter().map(Value::from) {
            if !files.contains(&path) {
                files.push(path);
            }
        }
    }
}
