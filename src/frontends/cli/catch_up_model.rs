//! `catch-up --url`: states the cost, has a model read the sessions, and then offers the suggestions.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};

use clap::builder::RangedU64ValueParser;
use clap::{Arg, ArgMatches, Command};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;

use super::builtin::flag;
use super::print::{Printer, print_text};
use super::{catch_up, endpoints};
use crate::llm::catch_up::{DEFAULT_PART_TOKENS, Outcome, SessionReader};
use crate::markdown::fields::Lookup;
use crate::{Code, Error, Reply, Result, Tool, Vault};

const TOOL: &str = "catch_up";
/// Only a flag asks for a model. An endpoint in the environment does not, since reading may cost money.
const ASKING_FLAGS: [&str; 4] = ["url", "reader-url", "read", "dry-run"];

/// Adds the flags for a model, if this is `catch-up`.
pub fn add_arguments(tool: Tool, command: Command) -> Command {
    if tool.name() != TOOL {
        return command;
    }
    command.args(arguments().into_iter().map(|arg| arg.help_heading("With a model")))
}

fn arguments() -> Vec<Arg> {
    let part_tokens = Arg::new("part-tokens")
        .long("part-tokens")
        .value_name("N")
        .value_parser(RangedU64ValueParser::<usize>::new().range(1000..=200_000))
        .help("How much of a session to send in one request (10000)");
    let reading_flags = [
        flag("read", "Have the model at PALIMPSEST_URL read the sessions, as --url does"),
        flag("dry-run", "Only say what reading would cost"),
        flag("yes", "Accept that cost without being asked"),
        part_tokens,
    ];
    reading_flags.into_iter().chain(endpoints::arguments()).collect()
}

/// True if the command is `catch-up`, and a model is to read. A flag such as `--model` is an error without
/// one of [`ASKING_FLAGS`].
pub fn is_asked(tool: Tool, matches: &ArgMatches) -> Result<bool> {
    if tool.name() != TOOL {
        return Ok(false);
    }
    let is_given = |name: &str| matches.value_source(name) == Some(clap::parser::ValueSource::CommandLine);
    if ASKING_FLAGS.into_iter().any(is_given) {
        return Ok(true);
    }
    match arguments().iter().map(Arg::get_id).find(|id| is_given(id.as_str())) {
        Some(id) => Err(Error::new(Code::Usage, format!("`--{id}` is for reading with a model"))
            .with_hint("add `--url URL`, or `--read` to use PALIMPSEST_URL")),
        None => Ok(false),
    }
}

pub fn run(vault: &Vault, tool: Tool, args: Value, matches: &ArgMatches) -> Result<Option<Reply>> {
    let (printer, session) = (Printer::from_flags(matches), args.int("session"));
    if session.is_none() && args.value("session").is_some() {
        // If `session` is not a number, the ordinary call reports the error.
        return vault.call(TOOL, args).map(Some);
    }
    let part_tokens = matches.get_one("part-tokens").copied().unwrap_or(DEFAULT_PART_TOKENS);
    let reader = SessionReader::new(vault, session, part_tokens)?;
    if matches.get_flag("dry-run") {
        return Ok(Some(reader.cost()));
    }
    let endpoint = endpoints::reader(matches)?;
    if !is_cost_accepted(&reader, matches.get_flag("yes"))? {
        return Ok(None);
    }
    let (is_solo, total) = (reader.is_solo, reader.request_count());
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left");
    let bar =
        ProgressBar::new(total as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let outcome = reader.read(&endpoint, |session, done| {
        if bar.is_hidden() {
            let _ = writeln!(io::stderr(), "Request {} of {total}: session {session}", done + 1);
        }
        bar.set_message(format!("Session {session}"));
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    let mut outcome = outcome?;
    if is_solo && vault.ensure_may_decide().is_ok() {
        accept_sure_changes(vault, session, &mut outcome)?;
    }

    let outcome = outcome.to_reply();
    if printer == Printer::Text && !outcome.text.is_empty() {
        print_text(&outcome.text)?;
    }
    if catch_up::should_ask(vault, tool, &args, printer) && catch_up::ask_about_each(vault, &args)? {
        return Ok(None);
    }
    let mut reply = vault.call(TOOL, args)?;
    reply.json["reading"] = outcome.json;
    reply.text.insert_str(0, if outcome.text.is_empty() { "" } else { "\n" });
    Ok(Some(reply))
}

/// Says the cost on stderr. Outside a terminal no one can be asked, so only `--yes` accepts it.
fn is_cost_accepted(reader: &SessionReader, has_yes_flag: bool) -> Result<bool> {
    let cost = reader.cost().text;
    let must_ask = reader.request_count() > 0 && !has_yes_flag;
    if must_ask && !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
        return Err(
            Error::new(Code::Usage, format!("nothing was sent. {cost}")).with_hint("add `--yes` to go ahead")
        );
    }
    let _ = writeln!(io::stderr(), "{cost}");
    if !must_ask {
        return Ok(true);
    }
    let _ = write!(io::stderr(), "Go ahead? [y/N]: ");
    let mut line = String::new();
    Ok(io::stdin().read_line(&mut line).is_ok() && matches!(line.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// Accepts the changes that the model is sure of. A change stays a suggestion if it is unsure, is refused, or
/// needs one that was not accepted.
fn accept_sure_changes(vault: &Vault, session: Option<i64>, outcome: &mut Outcome) -> Result<()> {
    let offers = vault.offers(session)?;
    let mut accepted = BTreeSet::new();
    for offer in &offers {
        let suggestion = &offer.suggestion;
        if !suggestion.by_model
            || suggestion.unsure
            || !suggestion.needs.iter().all(|id| accepted.contains(id))
        {
            continue;
        }
        match vault.decide_offer(offer, true) {
            Ok(_) => {
                accepted.insert(&suggestion.id);
                outcome.applied.push(suggestion.summary.clone());
            }
            Err(error) if error.code().exit_status() <= 2 => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
