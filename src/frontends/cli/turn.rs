//! `turn` and its subcommands.

use std::time::Duration;

use clap::{Arg, ArgMatches, Command, value_parser};
use indicatif::ProgressBar;

use super::builtin::{BuiltinCommand, MODELS_GROUP, flag};
use super::environment::{self, Lifetime};
use super::parser::example_help;
use super::print::print_progress;
use super::{endpoints, input};
use crate::llm::turn::Turn;
use crate::llm::turn_store::TurnStore;
use crate::llm::update::Updater;
use crate::llm::{report, score};
use crate::{Audience, Code, Error, Reply, Result, Vault};

const DEFAULT_ACTIVITY_LIMIT: usize = 20;

pub const COMMAND: BuiltinCommand = BuiltinCommand {
    name: "turn",
    group: MODELS_GROUP,
    about: "Have a model read a player's message and a narrator's reply, and write down what changed\n\n\
            The changes go through the review policy as one turn. The same words are read only once. \
            New words under a turn id that has been used replace that turn.",
    example: r#"--message "I pay her" --reply "Marlena takes the five gold.""#,
    add_arguments,
    run: |matches| run(matches).map(Some),
};

fn add_arguments(command: Command) -> Command {
    command
        .arg(text_arg("message", "The player's words"))
        .arg(text_arg("reply", "The narrator's words; else standard input"))
        .arg(text_arg("turn", "The turn's id; else one made from its words").value_name("ID"))
        .arg(flag("dry-run", "Show the diff, and change nothing"))
        .args(endpoints::arguments())
        .disable_help_subcommand(true)
        .subcommands([
            subcommand("activity", "")
                .about("List recent updates, and all that failed or were interrupted")
                .arg(limit_arg("How many recent ones (20)")),
            subcommand("retry", "5-12")
                .about("Read a turn again")
                .arg(id_arg("The last that failed or was interrupted, if left out")),
            subcommand("show", "5-12")
                .about("Print all that was sent, read, dropped and proposed for a turn")
                .arg(id_arg("The last, if left out")),
            subcommand("score", "--url http://localhost:8080/v1")
                .about("Score the state reader on labelled turns")
                .arg(Arg::new("file").value_name("FILE").help("Other turns than those built in"))
                .arg(limit_arg("Only the first so many"))
                .arg(count_arg("minutes", "Start no turn after this long, and score those that were read"))
                .arg(count_arg("jobs", "How many turns to read at once (1)")),
        ])
}

fn subcommand(name: &'static str, example: &str) -> Command {
    Command::new(name).after_help(example_help(&format!("turn {name}"), example))
}

fn text_arg(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name("TEXT").allow_hyphen_values(true).help(help)
}

fn id_arg(help: &'static str) -> Arg {
    Arg::new("id").value_name("ID").help(help)
}

fn limit_arg(help: &'static str) -> Arg {
    Arg::new("limit").long("limit").value_name("N").value_parser(value_parser!(usize)).help(help)
}

fn count_arg(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name("N").value_parser(value_parser!(u16).range(1..)).help(help)
}

fn text_of<'a>(matches: &'a ArgMatches, name: &str) -> Option<&'a str> {
    matches.get_one::<String>(name).map(String::as_str)
}

fn run(matches: &ArgMatches) -> Result<Reply> {
    match matches.subcommand() {
        Some(("activity", matches)) => activity(matches),
        Some(("retry", matches)) => retry(matches),
        Some(("show", matches)) => show(matches),
        Some(("score", matches)) => score_reader(matches),
        _ => read_turn(matches),
    }
}

fn open_vault(matches: &ArgMatches) -> Result<Vault> {
    let vault = environment::agent_vault(matches, Lifetime::Short)?;
    if let Audience::Character(_) = vault.audience() {
        return Err(Error::new(Code::Forbidden, "turns are read in the narrator's view")
            .in_argument("as")
            .with_hint("leave `--as` out"));
    }
    Ok(vault)
}

fn read_turn(matches: &ArgMatches) -> Result<Reply> {
    let updater = Updater::new(&open_vault(matches)?, endpoints::reader(matches)?);
    let reply = match text_of(matches, "reply") {
        None | Some("-") => input::read_text(None, "reply")?,
        Some(reply) => reply.to_owned(),
    };
    let message = text_of(matches, "message").unwrap_or_default();
    updater.read_external_turn(text_of(matches, "turn"), message, &reply, matches.get_flag("dry-run"))
}

fn activity(matches: &ArgMatches) -> Result<Reply> {
    let store = TurnStore::new(open_vault(matches)?.root());
    let limit = matches.get_one("limit").copied().unwrap_or(DEFAULT_ACTIVITY_LIMIT);
    Ok(report::activity(&store, limit))
}

fn retry(matches: &ArgMatches) -> Result<Reply> {
    let vault = open_vault(matches)?;
    let updater = Updater::new(&vault, endpoints::reader(matches)?);
    let turn = TurnStore::new(vault.root()).find_or_last(text_of(matches, "id"), Turn::needs_retry)?;
    Ok(updater.read_stored_turn(&turn.id)?.to_reply())
}

fn show(matches: &ArgMatches) -> Result<Reply> {
    let store = TurnStore::new(open_vault(matches)?.root());
    Ok(report::details(&store.find_or_last(text_of(matches, "id"), |_| true)?))
}

fn score_reader(matches: &ArgMatches) -> Result<Reply> {
    let labelled_turns = match text_of(matches, "file") {
        Some(file) => input::read_text(Some(file), "file")?,
        None => score::BUILT_IN_TURNS.to_owned(),
    };
    let count = |name: &str| matches.get_one::<u16>(name).copied();
    let limits = score::Limits {
        turns: matches.get_one("limit").copied().unwrap_or(usize::MAX),
        time: count("minutes").map(|minutes| Duration::from_secs(60 * u64::from(minutes))),
        jobs: count("jobs").unwrap_or(1).into(),
    };
    let endpoint = endpoints::reader(matches)?;
    let bar = ProgressBar::new(0);
    let result = score::score(&endpoint, &labelled_turns, &limits, |score, total| {
        bar.set_length(total as u64);
        bar.inc(1);
        bar.suspend(|| print_progress(&score.summary()));
    });
    bar.finish_and_clear();
    result
}
