//! `turn` and its subcommands.

use clap::{Arg, ArgMatches, Command, value_parser};

use super::command::example;
use super::own::{MODELS, Own, flag};
use super::{endpoints, input, surroundings};
use crate::engine::visibility::Audience;
use crate::error::{Code, Error, Result};
use crate::llm::turns::{Turn, Turns};
use crate::llm::update::Updater;
use crate::llm::{report, score};
use crate::vault::Reply;

pub const COMMAND: Own = Own {
    name: "turn",
    group: MODELS,
    about: "Have a model read a player's message and a narrator's reply, and write down what changed\n\n\
            The changes go through the review policy as one turn. The same words are read only once. \
            New words under a turn id that has been used replace that turn.",
    example: r#"--message "I pay her" --reply "Marlena takes the five gold.""#,
    arguments,
    run: |matches| run(matches).map(Some),
};

fn arguments(command: Command) -> Command {
    let text = |name: &'static str, help: &'static str| {
        Arg::new(name).long(name).value_name("TEXT").allow_hyphen_values(true).help(help)
    };
    let inner = |name: &'static str, args: &str| {
        Command::new(name).after_help(example(&format!("turn {name}"), args))
    };
    let id = |help: &'static str| Arg::new("id").value_name("ID").help(help);
    let limit = |help: &'static str| {
        Arg::new("limit").long("limit").value_name("N").value_parser(value_parser!(usize)).help(help)
    };
    command
        .arg(text("message", "The player's words"))
        .arg(text("reply", "The narrator's words; else standard input"))
        .arg(text("turn", "The turn's id; else one made from its words").value_name("ID"))
        .arg(flag("dry-run", "Show the diff, and change nothing"))
        .args(endpoints::arguments())
        .disable_help_subcommand(true)
        .subcommands([
            inner("activity", "")
                .about("List recent updates, and all that failed or were interrupted")
                .arg(limit("How many recent ones (20)")),
            inner("retry", "5-12")
                .about("Read a turn again")
                .arg(id("The last that failed or was interrupted, if left out")),
            inner("show", "5-12")
                .about("Print all that was sent, read, dropped and proposed for a turn")
                .arg(id("The last, if left out")),
            inner("score", "--url http://localhost:8080/v1")
                .about("Score the state reader on labelled turns of the demo campaign")
                .arg(Arg::new("file").value_name("FILE").help("Other turns than the 30 built in"))
                .arg(limit("Only the first so many")),
        ])
}

fn run(matches: &ArgMatches) -> Result<Reply> {
    let (name, own) = matches.subcommand().unwrap_or(("", matches));
    let text = |key: &str| own.get_one::<String>(key).map(String::as_str);
    if name == "score" {
        let set =
            text("file").map_or(Ok(score::LABELLED.to_owned()), |file| input::read(Some(file), "file"))?;
        let (limit, bar) = (*own.get_one("limit").unwrap_or(&usize::MAX), indicatif::ProgressBar::new(0));
        let answer = score::score(endpoints::reader(own)?, &set, limit, |done, all| {
            bar.set_length(all as u64);
            bar.set_position(done as u64);
        });
        bar.finish_and_clear();
        return Ok(Reply::of(answer?, Vec::new()));
    }
    let vault = surroundings::agents_vault(own)?;
    if let Audience::Character(_) = vault.audience() {
        let error = Error::new(Code::Forbidden, "turns are read in the narrator's view");
        return Err(error.in_argument("as").with_hint("leave `--as` out"));
    }
    let turns = Turns::of(vault.root());
    let updater = || endpoints::reader(own).map(|endpoint| Updater::new(&vault, endpoint));
    match name {
        "activity" => {
            Ok(Reply::of(report::activity(&turns, *own.get_one("limit").unwrap_or(&20)), Vec::new()))
        }
        "show" => Ok(Reply::of(report::show(&turns.find(text("id"), |_| true)?), Vec::new())),
        "retry" => updater()?.again(&turns.find(text("id"), Turn::needs_retry)?.id),
        _ => {
            let updater = updater()?;
            let reply = text("reply")
                .filter(|reply| *reply != "-")
                .map_or_else(|| input::read(None, "reply"), |reply| Ok(reply.to_owned()))?;
            updater.take(text("turn"), text("message").unwrap_or_default(), &reply, own.get_flag("dry-run"))
        }
    }
}
