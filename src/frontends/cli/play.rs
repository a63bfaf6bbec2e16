//! `play`: the loop of a game in the terminal, and its slash commands.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::{Arg, ArgMatches, value_parser};
use serde_json::json;

use super::console::{Console, Typed};
use super::own::{MODELS, Own};
use super::print::Printer;
use super::{endpoints, surroundings};
use crate::commands::shared::brief::DEFAULT_BUDGET;
use crate::engine::visibility::Audience;
use crate::error::{Code, Error, Result};
use crate::llm::backlog::Backlog;
use crate::llm::game::{Game, Show};
use crate::llm::turns::Turns;
use crate::llm::update::Updater;
use crate::markdown::plain::printable;
use crate::vault::{Reply, Vault};

const HELP: &str = "\
Say what you do, or:
  /regenerate  ask for another reply
  /switch [N]  go to the next version of the reply, or to version N
  /update      read the reply's state now, and retry any update that failed
  /undo        take the last turn back, words and state
  /status      the day, the scene and the clocks
  /review      the changes that wait for the GM
  /quit        or Ctrl-D. Ctrl-C stops a reply, and keeps what has come.";

pub const COMMAND: Own = Own {
    name: "play",
    group: MODELS,
    about: "Play in the terminal, with a model for narrator\n\n\
            Each reply goes into the session's note, and its state is read behind it. `/help` lists the commands.",
    example: "--url http://localhost:8080/v1",
    arguments: |command| {
        let budget = Arg::new("budget").long("budget").value_name("N").value_parser(value_parser!(usize));
        command.arg(budget.help("The most tokens for the context (2000)")).args(endpoints::arguments())
    },
    run: |matches| run(matches).map(|()| None),
};

const PRINTER: Printer = Printer { json: false };

struct Table {
    game: Game,
    vault: Vault,
    console: Console,
}

fn run(matches: &ArgMatches) -> Result<()> {
    if matches.get_flag("json") {
        return Err(Error::new(Code::Usage, "`play` is for a person, and prints no JSON")
            .with_hint("a program can use `turn`"));
    }
    let vault = surroundings::agents_vault(matches)?;
    let (narrator, reader) = (endpoints::narrator(matches)?, endpoints::reader(matches)?);
    let interrupted = Arc::new(AtomicBool::new(false));
    let signal = interrupted.clone();
    // Without a handler Ctrl-C ends the process, and even that loses only the reply on its way.
    let _ = ctrlc::set_handler(move || signal.store(true, Ordering::SeqCst));
    let mut console = Console::open(Turns::of(vault.root()).made_folder()?.join("history"))?;
    let mut notify = console.notifier();
    let backlog = Backlog::new(Updater::new(&vault, reader), move |outcome| notify(&notice(outcome)));
    let budget = *matches.get_one("budget").unwrap_or(&DEFAULT_BUDGET);
    let game = Game::resume(&vault, narrator, backlog, budget, interrupted);
    let mut table = Table { game, vault, console };
    table.open()?;
    loop {
        match table.console.read()? {
            Typed::End => break,
            Typed::Line(line) if matches!(line.as_str(), "/quit" | "/exit" | "/q") => break,
            Typed::Line(line) => table.obey(&line).unwrap_or_else(|error| PRINTER.error(&error)),
        }
    }
    table.game.catch_up();
    table.wait();
    table
        .game
        .settle()
        .or_else(|error| say(&format!("Leaving while {}; the next game goes on with it.", error.message())))
}

/// What a player is told of an update: nothing, if nothing changed.
fn notice(outcome: Result<Reply>) -> String {
    match outcome {
        Ok(reply) if reply.json["status"] == "unchanged" => String::new(),
        Ok(reply) => reply.json["summary"].as_str().unwrap_or_default().to_owned(),
        Err(error) if error.code() == Code::Forbidden => String::new(),
        Err(error) => format!("The state was not updated: {}. /update tries again.", error.message()),
    }
}

fn say(text: &str) -> Result<()> {
    PRINTER.out(&json!(null), text).map(drop)
}

impl Table {
    fn open(&self) -> Result<()> {
        let heading = self.game.perspective()?.with_view(|view| {
            let place = view.scenes().current().place.map(|place| format!(" · {place}")).unwrap_or_default();
            Ok(format!("{}{place} · /help lists the commands", view.describe().when()))
        })?;
        say(&heading)?;
        self.game.last().map_or(Ok(()), |last| match last.reply() {
            "" => say(&format!("\n> {}\n\nThat has no reply yet; /regenerate asks for one.", last.message)),
            reply => say(&format!("\n> {}\n\n{reply}", last.message)),
        })
    }

    fn wait(&self) {
        if self.game.is_behind() {
            let _ = say("The state is catching up…");
        }
    }

    fn obey(&mut self, line: &str) -> Result<()> {
        let Some(command) = line.strip_prefix('/') else {
            return self.tell(|game, show| game.say(line, show));
        };
        let (name, rest) = command.split_once(' ').unwrap_or((command, ""));
        match name {
            "help" | "?" => say(HELP),
            "regenerate" => {
                self.take_back()?;
                self.tell(|game, show| game.narrate(show).map(drop))
            }
            "switch" => self.switch(rest.trim()),
            "update" => {
                if self.game.update()? {
                    Ok(())
                } else {
                    say("The state is up to date.")
                }
            }
            "undo" => {
                let is_whole = self.take_back()?;
                self.game.forget()?;
                say(if is_whole {
                    "The turn has been taken back."
                } else {
                    "Its words are gone; its changes stand until the GM approves that."
                })
            }
            "status" => self.read(&self.game.perspective()?, "status").map(drop),
            "review" => {
                match self.read(&self.vault.with_audience(Audience::Narrator), "review")?.json["proposals"][0]
                    .is_null()
                {
                    true => Ok(()),
                    false => say(
                        "The GM decides, with `palimpsest approve ID` or `reject ID` in another terminal.",
                    ),
                }
            }
            _ => Err(Error::new(Code::Usage, format!("there is no command `/{name}`"))
                .with_hint("/help lists them")),
        }
    }

    fn read(&self, vault: &Vault, tool: &str) -> Result<Reply> {
        self.wait();
        self.game.settle()?;
        let reply = vault.call(tool, json!({}))?;
        PRINTER.reply(&reply).map(|()| reply)
    }

    /// False if the GM had a hand in the turn, so that taking it back is only proposed.
    fn take_back(&mut self) -> Result<bool> {
        self.wait();
        let Some(reply) = self.game.take_back()? else { return Ok(true) };
        let is_whole = reply.json["proposals"].is_null();
        say(&format!("  · {}", notice(Ok(reply)))).map(|()| is_whole)
    }

    fn switch(&mut self, number: &str) -> Result<()> {
        let (count, chosen) = self.game.last().map_or((0, 0), |last| (last.versions.len(), last.chosen));
        let wanted = if number.is_empty() {
            Some((chosen + 1) % count.max(1))
        } else {
            number.parse().ok().and_then(|number: usize| number.checked_sub(1))
        };
        let wanted = wanted.filter(|wanted| *wanted < count && *wanted != chosen).ok_or_else(|| {
            Error::new(Code::InvalidValue, "there is no such other version of the reply")
                .with_hint(format!("there are {count}, and /regenerate adds one"))
        })?;
        self.take_back()?;
        self.game.switch(wanted)?;
        say(&format!(
            "Version {} of {count}\n\n{}",
            wanted + 1,
            self.game.last().map_or("", |last| last.reply())
        ))
    }

    /// Shows a reply as it comes. Notices wait until it is whole.
    fn tell(&mut self, narrate: impl FnOnce(&mut Game, Show<'_>) -> Result<()>) -> Result<()> {
        let (floor, mut out) = (self.console.floor(), std::io::stdout());
        let _held = floor.lock();
        // Blank lines are held back, since those before the plan would trail the story.
        let mut blank = String::from("\n");
        let told = narrate(&mut self.game, &mut |text| {
            let text = printable(text);
            if !text.trim().is_empty() {
                let _ = write!(out, "{}{}", std::mem::take(&mut blank), text.trim_end())
                    .and_then(|()| out.flush());
            }
            blank += &text[text.trim_end().len()..];
        });
        let _ = writeln!(out, "\n");
        told
    }
}
