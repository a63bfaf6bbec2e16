//! `play`: the loop of a game in the terminal, and its slash commands.

use std::io::{self, Write};
use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::{Arg, ArgMatches, Command, value_parser};
use serde_json::json;

use super::builtin::{BuiltinCommand, MODELS_GROUP};
use super::console::Console;
use super::endpoints;
use super::environment::{self, Lifetime};
use super::print::{Printer, print_text};
use crate::llm::backlog::Backlog;
use crate::llm::game::{Game, OnText};
use crate::llm::receipt::TurnReceipt;
use crate::llm::turn::Turn;
use crate::llm::turn_store::TurnStore;
use crate::llm::update::Updater;
use crate::markdown::plain::printable;
use crate::{Audience, Code, Error, Reply, Result, Vault};

const HELP: &str = "\
Say what you do, or:
  /regenerate  ask for another reply
  /switch [N]  go to the next version of the reply, or to version N
  /update      read the reply's state now, and retry any update that failed
  /undo        take the last turn back, words and state
  /status      the day, the scene and the clocks
  /review      the changes that wait for the GM
  /quit        or Ctrl-D. Ctrl-C stops a reply, and keeps what has come.";

pub const COMMAND: BuiltinCommand = BuiltinCommand {
    name: "play",
    group: MODELS_GROUP,
    about: "Play in the terminal, with a model for narrator\n\n\
            Each reply goes into the session's note, and its state is read behind it. `/help` lists the commands.",
    example: "--url http://localhost:8080/v1",
    add_arguments,
    run,
};

fn add_arguments(command: Command) -> Command {
    let budget = Arg::new("budget").long("budget").value_name("N").value_parser(value_parser!(usize));
    command.arg(budget.help("The most tokens for the context (2000)")).args(endpoints::arguments())
}

fn run(matches: &ArgMatches) -> Result<Option<Reply>> {
    if matches.get_flag("json") {
        return Err(Error::new(Code::Usage, "`play` is for a person, and prints no JSON")
            .with_hint("a program can use `turn`"));
    }
    let mut terminal = TerminalGame::start(matches)?;
    terminal.print_opening()?;
    while let Some(line) = terminal.console.read_line()? {
        if matches!(line.as_str(), "/quit" | "/exit" | "/q") {
            break;
        }
        if let Err(error) = terminal.handle_line(&line) {
            Printer::Text.error(&error);
        }
    }
    terminal.game.queue_last_reply();
    if let Err(error) = terminal.wait_for_backlog() {
        print_text(&format!("Leaving while {}; the next game goes on with it.", error.message()))?;
    }
    Ok(None)
}

/// What the player is told when a turn's state has been read. Returns `None` if nothing changed.
fn update_notice(outcome: Result<TurnReceipt>) -> Option<String> {
    match outcome {
        Ok(receipt) if receipt.is_unchanged() => None,
        Ok(receipt) => Some(receipt.batch.summary),
        // Under the manual policy every update is refused, which is no news.
        Err(error) if error.code() == Code::Forbidden => None,
        Err(error) => Some(format!("The state was not updated: {}. /update tries again.", error.message())),
    }
}

/// Returns a flag that each Ctrl-C sets.
fn catch_ctrl_c() -> Arc<AtomicBool> {
    let interrupted = Arc::new(AtomicBool::new(false));
    let handler_flag = interrupted.clone();
    // If no handler can be set, Ctrl-C ends the process. That loses only the reply that is arriving.
    let _ = ctrlc::set_handler(move || handler_flag.store(true, Ordering::SeqCst));
    interrupted
}

struct TerminalGame {
    game: Game,
    vault: Vault,
    console: Console,
}

impl TerminalGame {
    fn start(matches: &ArgMatches) -> Result<Self> {
        let vault = environment::agent_vault(matches, Lifetime::Long)?;
        let narrator = endpoints::narrator(matches)?;
        let reader = endpoints::reader(matches)?;
        let interrupted = catch_ctrl_c();
        let mut console = Console::open(TurnStore::new(vault.root()).create_folder()?.join("history"))?;
        let mut print_notice = console.notice_printer();
        let backlog = Backlog::start(Updater::new(&vault, reader), move |outcome| {
            if let Some(notice) = update_notice(outcome) {
                print_notice(&notice);
            }
        });
        let game = Game::resume(&vault, narrator, backlog, matches.get_one("budget").copied(), interrupted);
        Ok(Self { game, vault, console })
    }

    /// Prints the day and the place, and the last turn of the previous game.
    fn print_opening(&self) -> Result<()> {
        print_text(&format!("{} · /help lists the commands", self.game.time_and_place()?))?;
        let Some(turn) = self.game.last_turn() else { return Ok(()) };
        let reply = match turn.reply() {
            "" => "That has no reply yet; /regenerate asks for one.",
            reply => reply,
        };
        print_text(&format!("\n> {}\n\n{reply}", turn.message))
    }

    fn handle_line(&mut self, line: &str) -> Result<()> {
        let Some(command) = line.strip_prefix('/') else {
            return self.print_narration(|game, on_text| game.play_turn(line, on_text));
        };
        let (name, argument) = command.split_once(' ').unwrap_or((command, ""));
        match name {
            "help" | "?" => print_text(HELP),
            "regenerate" => self.regenerate(),
            "switch" => self.switch_version(argument.trim()),
            "update" => self.update(),
            "undo" => self.undo(),
            "status" => self.print_tool_reply(&self.game.narrator_vault()?, "status"),
            "review" => self.review(),
            _ => Err(Error::new(Code::Usage, format!("there is no command `/{name}`"))
                .with_hint("/help lists them")),
        }
    }

    fn regenerate(&mut self) -> Result<()> {
        self.revert_last_state()?;
        self.print_narration(|game, on_text| game.add_reply_version(on_text).map(drop))
    }

    /// `number` counts from 1. If it is empty, the next version is chosen.
    fn switch_version(&mut self, number: &str) -> Result<()> {
        let (count, current) =
            self.game.last_turn().map_or((0, 0), |turn| (turn.versions.len(), turn.chosen));
        let index = if number.is_empty() {
            Some((current + 1) % count.max(1))
        } else {
            number.parse().ok().and_then(|number: usize| number.checked_sub(1))
        };
        let Some(index) = index.filter(|&index| index < count && index != current) else {
            return Err(Error::new(Code::InvalidValue, "there is no such other version of the reply")
                .with_hint(format!("there are {count}, and /regenerate adds one")));
        };
        self.revert_last_state()?;
        self.game.choose_version(index)?;
        let reply = self.game.last_turn().map_or("", Turn::reply);
        print_text(&format!("Version {} of {count}\n\n{reply}", index + 1))
    }

    fn update(&mut self) -> Result<()> {
        let had_work = self.game.update_now()?;
        if had_work { Ok(()) } else { print_text("The state is up to date.") }
    }

    fn undo(&mut self) -> Result<()> {
        let is_reverted = self.revert_last_state()?;
        self.game.remove_last_turn()?;
        print_text(if is_reverted {
            "The turn has been taken back."
        } else {
            "Its words are gone; its changes stand until the GM approves that."
        })
    }

    fn review(&self) -> Result<()> {
        let vault = self.vault.with_audience(Audience::Narrator);
        self.print_tool_reply(&vault, "review")?;
        if vault.proposal_ids()?.is_empty() {
            return Ok(());
        }
        print_text("The GM decides, with `palimpsest approve ID` or `reject ID` in another terminal.")
    }

    /// Calls a read that takes no arguments, once every turn's state has been read.
    fn print_tool_reply(&self, vault: &Vault, tool: &str) -> Result<()> {
        self.wait_for_backlog()?;
        Printer::Text.reply(&vault.call(tool, json!({}))?)
    }

    /// Reverts what the last reply did to the state. Returns false if that could only be proposed, because
    /// the GM had a hand in the turn.
    fn revert_last_state(&mut self) -> Result<bool> {
        self.wait_for_backlog()?;
        let Some(receipt) = self.game.revert_last_state()? else { return Ok(true) };
        print_text(&format!("  · {}", receipt.summary))?;
        Ok(receipt.proposals.is_empty())
    }

    /// Like [`Game::wait_for_backlog`], but tells the player why there is a pause.
    fn wait_for_backlog(&self) -> Result<()> {
        if self.game.has_backlog() {
            let _ = print_text("The state is catching up…");
        }
        self.game.wait_for_backlog()
    }

    /// Runs `narrate`, and prints the reply as it arrives. Notices wait until the reply has ended.
    fn print_narration(&mut self, narrate: impl FnOnce(&mut Game, OnText<'_>) -> Result<()>) -> Result<()> {
        let output_lock = self.console.output_lock();
        let _guard = output_lock.lock();
        let mut printer = StreamPrinter { pending_whitespace: "\n".to_owned() };
        let result = narrate(&mut self.game, &mut |piece| printer.print(piece));
        let _ = writeln!(io::stdout(), "\n");
        result
    }
}

/// Prints a reply piece by piece.
struct StreamPrinter {
    /// Printed only once more text follows. Otherwise the blank lines before the narrator's hidden plan
    /// would trail the story.
    pending_whitespace: String,
}

impl StreamPrinter {
    fn print(&mut self, piece: &str) {
        let piece = printable(piece);
        let (text, trailing_whitespace) = piece.split_at(piece.trim_end().len());
        if !text.is_empty() {
            let mut stdout = io::stdout();
            let _ = write!(stdout, "{}{text}", mem::take(&mut self.pending_whitespace));
            let _ = stdout.flush();
        }
        self.pending_whitespace += trailing_whitespace;
    }
}
